/* planner/rewrite/join_method.c: decides for each join which side is hashed, on which keys and bounds, and
 * where.
 *
 * The smaller side goes on the right, though a small one stays where it was written, so that rows keep the
 * order that a reader expects. It is broadcast if it fits a share of the memory; else both sides are
 * shuffled. */
#include "planner/rewrite/conjuncts.h"
#include "planner/rewrite/estimate.h"
#include "planner/rewrite/rewrite.h"

#define SMALL_ROWS 4096
#define CHAIN_WEIGHT 2
#define GROUPS_WEIGHT 0.5
#define MAX_COMPARISONS 8

static bool reads_working(Relation *relation)
{
    for (uint32_t i = 0; i < relation_child_count(relation); i++)
        if (reads_working(*relation_child(relation, i)))
            return true;
    return relation->kind == REL_WORKING;
}

/* A sample misses values that repeat only a few times, so groups are often fewer than estimated. */
static bool yields_groups(const Relation *relation)
{
    while (relation->kind == REL_PROJECT || relation->kind == REL_FILTER)
        relation = relation->input;
    return relation->kind == REL_AGGREGATE;
}

/* Bytes, weighted by the rows that share a key: following their chains costs more than finding one row. */
static double hashing_cost(Planner *planner, const Relation *join, const Relation *side)
{
    double keys = 1;
    for (uint32_t i = 0; i < join->exprs.count; i++) {
        const Expr *condition = join->exprs.items[i];
        int operand = is_equality(condition) ? operand_from(condition, side->needed) : -1;
        keys *= operand < 0 ? 1 : distinct_values(planner, condition->args[operand]);
    }
    return estimate_bytes(planner, side) * (2 * keys < side->rows ? CHAIN_WEIGHT : 1) *
           (yields_groups(side) ? GROUPS_WEIGHT : 1);
}

static bool should_swap(Planner *planner, const Relation *join)
{
    Relation *left = join->input, *right = join->right;
    if (join->join != JOIN_INNER && join->join != JOIN_LEFT && join->join != JOIN_FULL)
        return false;
    if (join->join == JOIN_LEFT && fits_broadcast(planner, right))
        return false;
    /* In a recursive query, a table that is hashed once serves every round. */
    bool left_varies = reads_working(left), right_varies = reads_working(right);
    if (join->join == JOIN_INNER && left_varies != right_varies &&
        fits_broadcast(planner, left_varies ? right : left))
        return right_varies;
    return right->rows > SMALL_ROWS &&
           hashing_cost(planner, join, left) < hashing_cost(planner, join, right) &&
           (fits_broadcast(planner, left) || !fits_broadcast(planner, right));
}

/* A key is computed for every row of its side, guarded or not, so one that can fail is taken only for want of
 * another. */
static void extract_keys(Planner *planner, Relation *join)
{
    ColumnSet right = relation_columns(planner->arena, join->right);
    for (int risky = 0; risky <= 1 && !join->keys.count; risky++) {
        ExprList residual = { 0 };
        for (uint32_t i = 0; i < join->exprs.count; i++) {
            const Expr *condition = join->exprs.items[i];
            int operand = is_equality(condition) ? operand_from(condition, right) : -1;
            if (operand < 0 || !condition->args[!operand]->reads_column ||
                (risky ? join->keys.count != 0 : !can_only_overflow(condition))) {
                ARRAY_PUSH(planner->arena, residual, condition);
                continue;
            }
            JoinKey key = { .nulls_match = !expr_is_call(condition, "=") };
            key.left = relation_compute(planner, &join->input, condition->args[!operand]);
            key.right = relation_compute(planner, &join->right, condition->args[operand]);
            ARRAY_PUSH(planner->arena, join->keys, key);
        }
        join->exprs = residual;
    }
}

/* A condition that compares a value of each side by order. */
typedef struct Comparison {
    const Expr **condition;
    const Expr *call, *left, *right;
    bool right_is_greater, left_null_passes, right_null_passes;
} Comparison;

/* Also sees `operand IS NULL OR comparison`, as a range without an end is written. */
static bool read_comparison(const Expr **condition, ColumnSet right, Comparison *found)
{
    const Expr *call = *condition, *null_test = NULL;
    if (call->kind == EXPR_OR && call->arg_count == 2) {
        bool test_is_last = expr_is_call(call->args[1], "is_null");
        null_test = call->args[test_is_last];
        call = call->args[!test_is_last];
    }
    int operand = is_inequality(call) ? operand_from(call, right) : -1;
    if (operand < 0)
        return false;
    *found = (Comparison){ condition, call, call->args[!operand], call->args[operand],
                           .right_is_greater = is_less(call) == operand };
    if (null_test && expr_is_call(null_test, "is_null")) {
        found->left_null_passes = expr_equal(null_test->args[0], found->left);
        found->right_null_passes = expr_equal(null_test->args[0], found->right);
    }
    if (null_test && !found->left_null_passes && !found->right_null_passes)
        return false;
    return found->left->reads_column && can_only_overflow(call);
}

static bool enclose_one_value(const Comparison *a, const Comparison *b)
{
    return a->right_is_greater != b->right_is_greater &&
           (expr_equal(a->left, b->left) || expr_equal(a->right, b->right));
}

static void add_bound(Planner *planner, Relation *join, const Comparison *comparison)
{
    JoinBound bound = { .right_is_greater = comparison->right_is_greater,
                        .left_null_passes = comparison->left_null_passes,
                        .right_null_passes = comparison->right_null_passes };
    bound.left = relation_compute(planner, &join->input, comparison->left);
    bound.right = relation_compute(planner, &join->right, comparison->right);
    ARRAY_PUSH(planner->arena, join->bounds, bound);
    int operand = comparison->call->args[1] == comparison->right;
    const Expr *test = with_operand(planner, with_operand(planner, comparison->call, operand, bound.right),
                                    !operand, bound.left);
    if (bound.left_null_passes || bound.right_null_passes) {
        const Expr *open_end = test->args[bound.right_null_passes ? operand : !operand];
        test = build_pair(planner, EXPR_OR, build_unary(planner, "is_null", open_end), test);
    }
    *comparison->condition = test;
}

/* Two comparisons that enclose a value, as BETWEEN does, rule out the most rows. Else the first two serve. */
static void choose_bounds(Planner *planner, Relation *join)
{
    ColumnSet right = relation_columns(planner->arena, join->right);
    Comparison found[MAX_COMPARISONS];
    uint32_t count = 0, chosen[2] = { 0, 1 };
    for (uint32_t i = 0; i < join->exprs.count && count < MAX_COMPARISONS; i++)
        count += read_comparison(&join->exprs.items[i], right, &found[count]);
    for (uint32_t a = count; a-- > 0;)
        for (uint32_t b = count; --b > a;)
            if (enclose_one_value(&found[a], &found[b]))
                memcpy(chosen, (uint32_t[]){ a, b }, sizeof chosen);
    for (uint32_t i = 0; i < MIN(count, 2); i++)
        add_bound(planner, join, &found[chosen[i]]);
}

Relation *choose_join_methods(Planner *planner, Relation *relation)
{
    rewrite_children(planner, relation, choose_join_methods);
    if (relation->kind != REL_JOIN)
        return relation;
    if (!relation->broadcast && should_swap(planner, relation)) {
        Relation *left = relation->input;
        relation->input = relation->right;
        relation->right = left;
        if (relation->join == JOIN_LEFT)
            relation->join = JOIN_RIGHT;
    }
    if (relation->join != JOIN_RIGHT && relation->join != JOIN_FULL)
        relation->broadcast |= fits_broadcast(planner, relation->right);
    extract_keys(planner, relation);
    choose_bounds(planner, relation);
    return relation;
}
