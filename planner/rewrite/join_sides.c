/* planner/rewrite/join_sides.c: shrinks a large side of a join before it is hashed, shuffled or grouped.
 *
 *     EXISTS (r WHERE l.k = r.k AND l.x < r.y)  =  EXISTS (r grouped by k WHERE l.k = k AND l.x < max(y))
 *     l JOIN r ON l.k = r.k                     =  l JOIN (r SEMI JOIN l ON l.k = r.k) ON l.k = r.k
 *
 * The second holds for any join that drops the unmatched rows of r, and beneath a grouping of r by k. It pays
 * where r cannot simply stream past a table of l. */
#include "planner/rewrite/conjuncts.h"
#include "planner/rewrite/estimate.h"
#include "planner/rewrite/rewrite.h"

/* If some value passes an inequality, then the least or the greatest does. */
static const Expr *test_extremes(Planner *planner, Relation *groups, const Expr *inequality, int operand)
{
    bool either = expr_is_call(inequality, "<>");
    ExprList tests = { 0 };
    for (int greatest = 0; greatest <= 1; greatest++) {
        if (!either && greatest != (is_less(inequality) == operand))
            continue;
        BoundAggregate extreme =
            build_aggregate(planner, greatest ? "max" : "min", inequality->args[operand]);
        ARRAY_PUSH(planner->arena, tests,
                   with_operand(planner, inequality, operand, aggregate_add(planner, groups, extreme)));
    }
    return build_lazy(planner, EXPR_OR, tests);
}

static void keep_extremes(Planner *planner, Relation *join)
{
    ColumnSet right = relation_columns(planner->arena, join->right);
    ExprList keys = { 0 }, conditions = { 0 };
    const Expr *inequality = NULL;
    for (uint32_t i = 0; i < join->exprs.count; i++) {
        const Expr *condition = join->exprs.items[i];
        int operand = conjunct_is_safe(condition) ? operand_from(condition, right) : -1;
        if (operand >= 0 && is_equality(condition))
            ARRAY_PUSH(planner->arena, keys, condition->args[operand]);
        else if (operand >= 0 && (is_inequality(condition) || expr_is_call(condition, "<>")) && !inequality)
            inequality = condition;
        else
            return;
    }
    Relation *groups = build_grouping(planner, join->right, keys);
    estimate_node(planner, groups);
    if (!inequality || groups->rows > join->right->rows * WORTHWHILE_SHARE * WORTHWHILE_SHARE)
        return;
    for (uint32_t i = 0; i < join->exprs.count; i++) {
        const Expr *condition = join->exprs.items[i];
        if (condition != inequality)
            ARRAY_PUSH(planner->arena, conditions,
                       with_operand(planner, condition, operand_from(condition, right),
                                    groups->defines.items[conditions.count]));
    }
    ARRAY_PUSH(planner->arena, conditions,
               test_extremes(planner, groups, inequality, operand_from(inequality, right)));
    join->right = groups;
    join->exprs = conditions;
}

/* The equalities that can be tested beneath `node`, as they read there. */
static ExprList equalities_beneath(Planner *planner, const Relation *node, ExprList equalities)
{
    ColumnIds keys = { .items = node->defines.items,
                       .count = node->kind == REL_AGGREGATE ? node->exprs.count : 0 };
    Substitution beneath = substitution_new(planner->arena, keys, node->exprs.items);
    ColumnSet defined = set_of(planner->arena, node->defines);
    ExprList passed = { 0 };
    for (uint32_t i = 0; i < equalities.count; i++) {
        const Expr *equality = expr_substitute(planner->arena, equalities.items[i], &beneath);
        if (conjunct_is_safe(equality) && !expr_reads_any(equality, defined))
            ARRAY_PUSH(planner->arena, passed, equality);
    }
    return passed;
}

/* The input of the lowest grouping in *side that some of *equalities pass, to which they are narrowed; or
 * `side`. */
static Relation **beneath_groupings(Planner *planner, Relation **side, ExprList *equalities)
{
    ExprList passed = *equalities;
    for (Relation *node = *side;
         node->kind == REL_PROJECT || node->kind == REL_FILTER || node->kind == REL_AGGREGATE;
         node = node->input) {
        passed = equalities_beneath(planner, node, passed);
        if (node->kind == REL_AGGREGATE && passed.count) {
            side = &node->input;
            *equalities = passed;
        }
    }
    return side;
}

static void estimate_down_to(Planner *planner, Relation *top, const Relation *bottom)
{
    if (top != bottom)
        estimate_down_to(planner, top->input, bottom);
    estimate_node(planner, top);
}

static void filter_by_keys(Planner *planner, Relation *join, Relation **large, Relation **small)
{
    ColumnSet columns = relation_columns(planner->arena, *large);
    ExprList equalities = { 0 };
    for (uint32_t i = 0; i < join->exprs.count; i++)
        if (is_equality(join->exprs.items[i]) && conjunct_is_safe(join->exprs.items[i]) &&
            operand_from(join->exprs.items[i], columns) >= 0)
            ARRAY_PUSH(planner->arena, equalities, join->exprs.items[i]);
    Relation **slot = beneath_groupings(planner, large, &equalities);
    if (!equalities.count || (slot == large && join->join == JOIN_INNER) || (*slot)->rows < LARGE_ROWS)
        return;
    Relation *test = build_join(planner, JOIN_SEMI, *slot, *small, equalities);
    estimate_node(planner, test);
    if (MAX(test->rows, (*small)->rows) > (*slot)->rows * WORTHWHILE_SHARE ||
        !fits_broadcast(planner, *small))
        return;
    test->right = relation_twice(planner, small);
    *slot = test;
    estimate_down_to(planner, *large, test);
}

Relation *shrink_join_sides(Planner *planner, Relation *relation)
{
    rewrite_children(planner, relation, shrink_join_sides);
    if (relation->kind != REL_JOIN || relation->join == JOIN_FULL || relation->broadcast)
        return relation;
    if (!join_yields_right(relation->join))
        keep_extremes(planner, relation);
    filter_by_keys(planner, relation, &relation->right, &relation->input);
    if (relation->join == JOIN_INNER)
        filter_by_keys(planner, relation, &relation->input, &relation->right);
    return relation;
}
