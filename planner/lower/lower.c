/* planner/lower/lower.c: the row-wise relations, which become operators, and the choice of how to lower the
 * others. */
#include "planner/lower/lower.h"

/* Starts an operator that passes on, as `kept`, the needed columns of its input; they are listed
 * in *yielded. */
static Operator start_operator(Lowering *lowering, Flow *flow, const Relation *relation, OperatorKind kind,
                               ColumnIds *yielded)
{
    if (flow_is_limited(flow))
        flow_next_job(lowering, flow);
    Operator op = { .kind = kind,
                    .span = relation->span,
                    .outer = relation->outer,
                    .ordinal = relation->ordinal,
                    .call = relation->call };
    op.exprs = exprs_over(lowering, flow->columns, relation->exprs);
    op.kept = positions_in(lowering, flow->columns, relation->needed, yielded);
    return op;
}

static void lower_operator(Lowering *lowering, Flow *flow, const Relation *relation, OperatorKind kind)
{
    ColumnIds kept = { 0 };
    Operator op = start_operator(lowering, flow, relation, kind, &kept);
    flow_add(lowering, flow, op, ids_concat(lowering->arena, kept, relation->defines));
}

static void lower_expand(Lowering *lowering, Flow *flow, const Relation *relation)
{
    Arena *arena = lowering->arena;
    ColumnIds kept = { 0 };
    Operator op = start_operator(lowering, flow, relation, OP_EXPAND, &kept);
    ExprList passed = exprs_over(lowering, flow->columns, build_columns(lowering->planner, kept)),
             rows = { 0 };
    for (uint32_t i = 0; i < op.exprs.count; i++) {
        for (uint32_t k = 0; i % relation->defines.count == 0 && k < passed.count; k++)
            ARRAY_PUSH(arena, rows, passed.items[k]);
        ARRAY_PUSH(arena, rows, op.exprs.items[i]);
    }
    op.exprs = rows;
    op.kept = (Positions){ 0 };
    flow_add(lowering, flow, op, ids_concat(arena, kept, relation->defines));
}

static void lower_project(Lowering *lowering, Flow *flow, const Relation *relation)
{
    ColumnIds kept = { 0 };
    positions_in(lowering, flow->columns, relation->needed, &kept);
    flow_yield(lowering, flow,
               exprs_concat(lowering->arena, build_columns(lowering->planner, kept), relation->exprs),
               ids_concat(lowering->arena, kept, relation->defines));
}

static void lower_transform(Lowering *lowering, Flow *flow, const Relation *relation)
{
    Planner *planner = lowering->planner;
    if (flow_is_limited(flow))
        flow_next_job(lowering, flow);
    ColumnIds sent = { 0 };
    for (uint32_t i = 0; i < relation->exprs.count; i++) {
        const Expr *expr = relation->exprs.items[i];
        ARRAY_PUSH(lowering->arena, sent,
                   column_add(planner->columns, expr_label(planner, expr), expr->type));
    }
    flow_yield(lowering, flow, relation->exprs, sent);
    Operator op = { .kind = OP_TRANSFORM, .span = relation->span, .command = relation->command };
    flow_add(lowering, flow, op, relation->defines);
}

Flow *lower_branch(Lowering *lowering, const Branch *branch)
{
    Flow *flow = lower(lowering, branch->relation);
    flow_select(lowering, flow, branch->columns);
    return flow;
}

/* The branches become the inputs of one job. */
static Flow *lower_union(Lowering *lowering, const Relation *set)
{
    Flow *all = NULL;
    for (uint32_t b = 0; b < set->branches.count; b++) {
        Flow *branch = lower_branch(lowering, &set->branches.items[b]);
        flow_end_mappers(lowering, branch);
        for (uint32_t i = 0; all && i < branch->job.inputs.count; i++)
            ARRAY_PUSH(lowering->arena, all->job.inputs, branch->job.inputs.items[i]);
        if (!all)
            all = branch;
    }
    assert(all);
    all->columns = set->defines;
    return all;
}

static void lower_step(Lowering *lowering, Flow *flow, const Relation *relation)
{
    switch (relation->kind) {
    case REL_FILTER:
        lower_operator(lowering, flow, relation, OP_FILTER);
        break;
    case REL_UNNEST:
        lower_operator(lowering, flow, relation, OP_UNNEST);
        break;
    case REL_TABLE_FUNCTION:
        lower_operator(lowering, flow, relation, OP_TABLE_FUNCTION);
        break;
    case REL_EXPAND:
        lower_expand(lowering, flow, relation);
        break;
    case REL_PROJECT:
        lower_project(lowering, flow, relation);
        break;
    case REL_TRANSFORM:
        lower_transform(lowering, flow, relation);
        break;
    case REL_AGGREGATE:
        lower_aggregate(lowering, flow, relation);
        break;
    case REL_WINDOW:
        lower_window(lowering, flow, relation);
        break;
    case REL_SORT:
        lower_sort(lowering, flow, relation);
        break;
    default:
        lower_limit(lowering, flow, relation);
    }
}

Flow *lower(Lowering *lowering, Relation *relation)
{
    if (relation->kind == REL_SHARED || relation->kind == REL_WORKING)
        return lower_shared(lowering, relation);
    if (relation->kind == REL_JOIN)
        return lower_join(lowering, relation);
    if (relation->kind == REL_SET)
        return lower_union(lowering, relation);
    if (!relation->input)
        return lower_table(lowering, relation);
    Flow *flow = lower(lowering, relation->input);
    lower_step(lowering, flow, relation);
    return flow;
}
