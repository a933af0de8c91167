/* planner/rewrite/decorrelate.c: turns every dependent join into an ordinary one, outermost first.
 *
 * Most subqueries read the outer row only in filters, which can be lifted into the join:
 *
 *     l JOIN LATERAL filter(p, r)                 =  l JOIN r ON p
 *     l JOIN LATERAL aggregate(filter(l.a = r.b, r))  =  l LEFT JOIN (aggregate r by b) ON l.a = b
 *
 * The lifted filter must guard nothing that can fail. An aggregate with one inequality goes to running.c, and
 * all other subqueries to domain.c. */
#include "planner/rewrite/conjuncts.h"
#include "planner/rewrite/rewrite.h"

typedef struct Lifter {
    Planner *planner;
    ColumnSet outer;
    ExprList lifted;
    bool applying; /* False for the trial that precedes the change. */
} Lifter;

static bool node_can_fail(Planner *planner, Relation *relation)
{
    ExprSlots slots = relation_expr_slots(planner->arena, relation);
    for (uint32_t i = 0; i < slots.count; i++)
        if (expr_can_fail(*slots.items[i]))
            return true;
    return false;
}

static bool node_is_correlated(Planner *planner, Relation *relation, ColumnSet outer)
{
    return ids_within(planner->arena, node_reads(planner->arena, relation), outer).count != 0;
}

/* Lifts the correlated conjuncts of a filter or inner join, and with them those that they guard. */
static bool lift_conjuncts(Lifter *lifter, Relation *relation)
{
    ExprList kept = { 0 };
    for (uint32_t i = 0; i < relation->exprs.count; i++) {
        const Expr *conjunct = relation->exprs.items[i];
        if (!expr_reads_any(conjunct, lifter->outer) &&
            (conjunct_is_safe(conjunct) || !lifter->lifted.count)) {
            ARRAY_PUSH(lifter->planner->arena, kept, conjunct);
            continue;
        }
        if (expr_can_fail(conjunct) && !can_only_overflow(conjunct) && !lifter->lifted.count)
            return false;
        ARRAY_PUSH(lifter->planner->arena, lifter->lifted, conjunct);
    }
    if (lifter->applying)
        relation->exprs = kept;
    return true;
}

static bool lift(Lifter *lifter, Relation *relation)
{
    Planner *planner = lifter->planner;
    if (!tree_reads_any(planner->arena, relation, lifter->outer))
        return true;
    bool is_join = relation->kind == REL_JOIN;
    if (relation->kind == REL_FILTER || (is_join && relation->join == JOIN_INNER && !relation->dependent))
        return lift(lifter, relation->input) && (!is_join || lift(lifter, relation->right)) &&
               lift_conjuncts(lifter, relation);
    /* A single join raises its error for left rows too that the lifted filter would have dropped. */
    bool row_by_row = relation->kind == REL_PROJECT || relation->kind == REL_SORT ||
                      relation->kind == REL_UNNEST ||
                      (is_join && relation->join != JOIN_FULL && relation->join != JOIN_SINGLE &&
                       !tree_reads_any(planner->arena, relation->right, lifter->outer));
    return row_by_row && !node_is_correlated(planner, relation, lifter->outer) &&
           !node_can_fail(planner, relation) && lift(lifter, relation->input);
}

/* After a trial that has succeeded. */
static void apply_lift(Lifter *lifter, Relation *relation)
{
    lifter->lifted.count = 0;
    lifter->applying = true;
    lift(lifter, relation);
}

/* EXISTS asks only whether there is a row, which a sort or a positive LIMIT does not change. */
static void simplify_existence(Relation *join)
{
    if (join_yields_right(join->join) || join->any || join->exprs.count)
        return;
    for (const Relation *top = join->right; top->kind == REL_SORT || top->kind == REL_PROJECT ||
                                            (top->kind == REL_LIMIT && top->limit && !top->offset);
         top = join->right)
        join->right = top->input;
}

/* Whether each conjunct compares an outer value with an inner one. Counts those that do so by order. */
static bool compare_with_outer(const Lifter *lifter, uint32_t *inequalities)
{
    for (uint32_t i = 0; i < lifter->lifted.count; i++) {
        const Expr *conjunct = lifter->lifted.items[i];
        *inequalities += is_inequality(conjunct);
        if (!(is_equality(conjunct) || is_inequality(conjunct)) ||
            operand_from(conjunct, lifter->outer) < 0 || !can_only_overflow(conjunct))
            return false;
    }
    return true;
}

static Relation *join_by_keys(Planner *planner, Relation *left, Relation *grouping, const Lifter *lifter)
{
    for (uint32_t i = 0; i < lifter->lifted.count; i++) {
        const Expr *equality = lifter->lifted.items[i];
        int inner = !operand_from(equality, lifter->outer);
        const Expr *value = equality->args[inner];
        ColumnId key = column_add(planner->columns, expr_label(planner, value), value->type);
        aggregate_insert_key(planner, grouping, i, key, value);
        lifter->lifted.items[i] = with_operand(planner, equality, inner, key);
    }
    return join_groups(planner, left, grouping, lifter->lifted);
}

/* A subquery of projections over an aggregate without keys yields exactly one row, so the projections can
 * follow the join. Returns NULL for any other. */
static Relation *join_scalar_aggregate(Planner *planner, Relation *join, ColumnSet outer)
{
    if (!join_yields_right(join->join) || (join->exprs.count && join->join != JOIN_INNER))
        return NULL;
    Relation **slot = &join->right;
    while ((*slot)->kind == REL_PROJECT || ((*slot)->kind == REL_FILTER && join->join == JOIN_INNER))
        slot = &(*slot)->input;
    Relation *grouping = *slot;
    Lifter lifter = { .planner = planner, .outer = outer };
    uint32_t inequalities = 0;
    if (grouping->kind != REL_AGGREGATE || grouping->exprs.count ||
        node_is_correlated(planner, grouping, outer) || node_can_fail(planner, grouping) ||
        !lift(&lifter, grouping->input) || !compare_with_outer(&lifter, &inequalities) ||
        inequalities > aggregates_can_run(grouping))
        return NULL;
    apply_lift(&lifter, grouping->input);
    grouping->input = decorrelate(planner, grouping->input);
    *slot = inequalities ? join_running(planner, join->input, grouping, lifter.lifted, outer)
                         : join_by_keys(planner, join->input, grouping, &lifter);
    return build_filter(planner, join->right, join->exprs);
}

/* A lateral subquery without FROM computes columns of the outer row. Returns NULL for any other. */
static Relation *join_one_row(Planner *planner, Relation *join)
{
    bool inner = join->join == JOIN_INNER;
    if (!join_yields_right(join->join) || (join->exprs.count && !inner))
        return NULL;
    Relation **slot = &join->right;
    while ((*slot)->kind == REL_PROJECT ||
           (inner && ((*slot)->kind == REL_FILTER || (*slot)->kind == REL_UNNEST ||
                      (*slot)->kind == REL_TABLE_FUNCTION)))
        slot = &(*slot)->input;
    if ((*slot)->kind != REL_VALUES || (*slot)->row_count != 1 || (*slot)->defines.count)
        return NULL;
    *slot = join->input;
    return build_filter(planner, join->right, join->exprs);
}

/* Which is an error for a subquery that serves as a value. */
static bool can_match_twice(const Relation *relation)
{
    return relation->kind == REL_JOIN && relation->join == JOIN_SINGLE && !at_most_one_row(relation->right);
}

static bool tree_can_fail(Planner *planner, Relation *relation)
{
    for (uint32_t i = 0; i < relation_child_count(relation); i++)
        if (tree_can_fail(planner, *relation_child(relation, i)))
            return true;
    return node_can_fail(planner, relation) || can_match_twice(relation);
}

/* The x of `x IN (...)` becomes a key, which is computed for every row. */
static void guard_compared_value(Planner *planner, Relation *join, const Expr *guard)
{
    const Expr *value = join->any->args[0];
    if (join->any->kind != EXPR_CALL || !expr_can_fail(value))
        return;
    const Expr *guarded = build_if(planner, guard, value, build_null(planner, value->type));
    join->any = with_operand(planner, join->any, 0, relation_compute(planner, &join->input, guarded));
}

/* Returns what takes the join's place, or NULL if it stays. */
static Relation *untie(Planner *planner, Relation *join, ColumnSet outer, const Expr *guard)
{
    if (guard && tree_can_fail(planner, join->right)) {
        join_over_domain(planner, join, outer, build_list(planner, guard));
        return NULL;
    }
    Relation *replacement = join_one_row(planner, join);
    if (replacement || (replacement = join_scalar_aggregate(planner, join, outer)))
        return replacement;
    Lifter lifter = { .planner = planner, .outer = outer };
    if (lift(&lifter, join->right)) {
        apply_lift(&lifter, join->right);
        join->exprs = exprs_concat(planner->arena, lifter.lifted, join->exprs);
    } else {
        join_over_domain(planner, join, outer, (ExprList){ 0 });
    }
    return NULL;
}

Relation *decorrelate(Planner *planner, Relation *relation)
{
    if (relation->kind != REL_JOIN) {
        rewrite_children(planner, relation, decorrelate);
        return relation;
    }
    Arena *arena = planner->arena;
    const Expr *guard = relation->guard ? conjunct_tried(planner, relation->guard) : NULL;
    bool guards_matches = can_match_twice(relation);
    relation->guard = NULL;
    relation->input = decorrelate(planner, relation->input);
    if (guard && relation->any && relation->any->arg_count)
        guard_compared_value(planner, relation, guard);
    if (relation->dependent) {
        relation->dependent = false;
        simplify_existence(relation);
        ColumnSet outer =
            ids_within(arena, tree_reads(arena, relation->right), relation_columns(arena, relation->input));
        Relation *replacement = outer.count ? untie(planner, relation, outer, guard) : NULL;
        if (replacement)
            return replacement;
    }
    if (guards_matches)
        relation->exprs = exprs_concat(arena, relation->exprs, build_list(planner, guard));
    relation->right = decorrelate(planner, relation->right);
    return relation;
}
