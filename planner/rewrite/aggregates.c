/* planner/rewrite/aggregates.c: leaves no aggregate with a DISTINCT or ORDER BY of its own.
 *
 *     f(DISTINCT x) GROUP BY k  =  f(x) GROUP BY k, over the groups of (k, x)
 *
 * That serves one argument list, and any other aggregates that have partials. Where there are more kinds,
 * each groups the input by itself, and a last grouping brings their results together. An ORDER BY that all
 * the aggregates can live with becomes the shuffle's secondary sort. What is left collects its group's rows
 * in memory. */
#include "planner/rewrite/rewrite.h"

static void drop_needless_modifiers(BoundAggregate *aggregate)
{
    if (aggregate->aggregate->ignores_duplicates)
        aggregate->distinct = false;
    if (!aggregate->aggregate->order_matters)
        aggregate->order.count = 0;
}

/* The order that every aggregate asks for that minds one; none if they differ. */
static Orderings agreed_order(const Relation *grouping)
{
    const Orderings *agreed = NULL;
    for (uint32_t i = 0; i < grouping->aggregates.count; i++) {
        const BoundAggregate *aggregate = &grouping->aggregates.items[i];
        if (!aggregate->aggregate->order_matters)
            continue;
        if (agreed && !same_order(*agreed, aggregate->order))
            return (Orderings){ 0 };
        agreed = &aggregate->order;
    }
    return agreed ? *agreed : (Orderings){ 0 };
}

static void settle_orders(Planner *planner, Relation *grouping)
{
    grouping->order = agreed_order(grouping);
    for (uint32_t i = 0; i < grouping->aggregates.count; i++) {
        BoundAggregate *aggregate = &grouping->aggregates.items[i];
        if (grouping->order.count)
            aggregate->order = (Orderings){ 0 };
        if (aggregate->order.count || (aggregate->distinct && aggregate->aggregate->order_matters))
            aggregate_collect_rows(planner->arena, aggregate);
    }
}

static ExprList distinct_inputs(Planner *planner, const BoundAggregate *aggregate)
{
    return exprs_concat(planner->arena, aggregate->args, build_list(planner, aggregate->filter));
}

/* Sorts the aggregates into those that one pass can compute. */
typedef struct Kinds {
    ARRAY(ExprList) inputs; /* For each kind of DISTINCT aggregate: its arguments, then any filter. */
    uint32_t *of_aggregate;
    uint32_t count; /* One more than those, if the plain aggregates need a pass of their own. */
} Kinds;

static Kinds find_kinds(Planner *planner, const Relation *grouping)
{
    const BoundAggregate *aggregates = grouping->aggregates.items;
    Kinds kinds = { .of_aggregate = ARENA_NEW(planner->arena, uint32_t, grouping->aggregates.count) };
    bool plain_stand_apart = false;
    for (uint32_t i = 0; i < grouping->aggregates.count; i++) {
        if (!aggregates[i].distinct) {
            plain_stand_apart |= !aggregate_has_partials(&aggregates[i]);
            continue;
        }
        ExprList inputs = distinct_inputs(planner, &aggregates[i]);
        uint32_t *kind = &kinds.of_aggregate[i];
        while (*kind < kinds.inputs.count && !same_values(kinds.inputs.items[*kind], inputs))
            ++*kind;
        if (*kind == kinds.inputs.count)
            ARRAY_PUSH(planner->arena, kinds.inputs, inputs);
    }
    for (uint32_t i = 0; plain_stand_apart && i < grouping->aggregates.count; i++)
        if (!aggregates[i].distinct)
            kinds.of_aggregate[i] = kinds.inputs.count;
    kinds.count = kinds.inputs.count + plain_stand_apart;
    return kinds;
}

/* A count only asks whether its argument is NULL, so the first grouping need not hand on its text. */
static void count_without_text(Planner *planner, BoundAggregate *aggregate)
{
    if (strcmp(aggregate->aggregate->name, "count") != 0 || aggregate->args.items[0]->type.id != TYPE_TEXT)
        return;
    const Expr *counted = build_unary(planner, "is_not_null", aggregate->args.items[0]);
    if (aggregate->filter)
        counted = build_pair(planner, EXPR_AND, aggregate->filter, counted);
    *aggregate = build_aggregate(planner, "count", NULL);
    aggregate->filter = counted;
}

/* For a grouping of one kind, whose DISTINCT aggregates read `inputs`. */
static Relation *group_twice(Planner *planner, Relation *second, ExprList inputs)
{
    Relation *first =
        build_grouping(planner, second->input, exprs_concat(planner->arena, second->exprs, inputs));
    ExprList keys = build_columns(planner, first->defines);
    second->input = first;
    for (uint32_t i = 0; i < second->exprs.count; i++)
        second->exprs.items[i] = keys.items[i];

    Relation *result = build_node(planner, REL_PROJECT, second);
    const Expr **values = keys.items + second->exprs.count;
    for (uint32_t i = 0; i < second->aggregates.count; i++) {
        BoundAggregate *aggregate = &second->aggregates.items[i];
        if (!aggregate->distinct) {
            aggregate_from_partials(planner, result, i,
                                    build_column(planner, aggregate_add(planner, first, *aggregate)));
            continue;
        }
        for (uint32_t a = 0; a < aggregate->args.count; a++)
            aggregate->args.items[a] = values[a];
        if (aggregate->filter)
            aggregate->filter = values[aggregate->args.count];
        aggregate->distinct = false;
        count_without_text(planner, aggregate);
    }
    return result;
}

/* The keys and aggregates of `whole`, with NULL for those of other kinds. */
static Branch group_for_kind(Planner *planner, const Relation *whole, Relation *input, const Kinds *kinds,
                             uint32_t kind)
{
    Relation *part = build_grouping(planner, input, whole->exprs);
    Relation *result = build_node(planner, REL_PROJECT, part);
    for (uint32_t i = 0; i < whole->exprs.count; i++)
        project_add(planner, result, planner->columns->names.items[whole->defines.items[i]],
                    build_column(planner, part->defines.items[i]));
    for (uint32_t i = 0; i < whole->aggregates.count; i++) {
        BoundAggregate aggregate = whole->aggregates.items[i];
        project_define(planner, result, column_like(planner, whole->defines.items[whole->exprs.count + i]),
                       kinds->of_aggregate[i] == kind
                           ? build_column(planner, aggregate_add(planner, part, aggregate))
                           : build_null(planner, aggregate.aggregate->type));
    }
    relation_unshare(planner->arena, part);
    if (kind < kinds->inputs.count)
        result->input = group_twice(planner, part, kinds->inputs.items[kind]);
    else
        part->order = whole->order;
    return (Branch){ result, result->defines };
}

static void group_kinds_apart(Planner *planner, Relation *whole, const Kinds *kinds)
{
    for (uint32_t i = 0; i < whole->exprs.count; i++) /* Every kind must find the same groups. */
        if (expr_is_volatile(whole->exprs.items[i]))
            whole->exprs.items[i] =
                build_column(planner, relation_compute(planner, &whole->input, whole->exprs.items[i]));
    Relation *set = build_node(planner, REL_SET, NULL);
    set->all = true;
    set->defines = columns_like(planner, whole->defines);
    for (uint32_t kind = 0; kind < kinds->count; kind++) {
        Relation *input = kind + 1 < kinds->count ? relation_twice(planner, &whole->input) : whole->input;
        ARRAY_PUSH(planner->arena, set->branches, group_for_kind(planner, whole, input, kinds, kind));
    }
    relation_unshare(planner->arena, set);
    whole->input = set;
    whole->order = (Orderings){ 0 };
    ExprList columns = build_columns(planner, set->defines);
    for (uint32_t i = 0; i < whole->exprs.count; i++)
        whole->exprs.items[i] = columns.items[i];
    for (uint32_t i = 0; i < whole->aggregates.count; i++)
        whole->aggregates.items[i] = build_aggregate(planner, "max", columns.items[whole->exprs.count + i]);
}

Relation *expand_aggregates(Planner *planner, Relation *relation)
{
    rewrite_children(planner, relation, expand_aggregates);
    if (relation->kind != REL_AGGREGATE)
        return relation;
    for (uint32_t i = 0; i < relation->aggregates.count; i++)
        drop_needless_modifiers(&relation->aggregates.items[i]);
    settle_orders(planner, relation);
    Kinds kinds = find_kinds(planner, relation);
    if (kinds.count > 1)
        group_kinds_apart(planner, relation, &kinds);
    else if (kinds.inputs.count)
        return group_twice(planner, relation, kinds.inputs.items[0]);
    return relation;
}
