/* planner/rewrite/join_method.c: decides for each join which side is hashed, on which keys, and where.
 *
 * The smaller side goes on the right, though a small one stays where it was written, so that rows keep the
 * order that a reader expects. It is broadcast if it fits a share of the memory; else both sides are
 * shuffled.
 */
#include "planner/rewrite/conjuncts.h"
#include "planner/rewrite/estimate.h"
#include "planner/rewrite/rewrite.h"

#define SMALL_ROWS 4096

static bool reads_working(Relation *relation)
{
    for (uint32_t i = 0; i < relation_child_count(relation); i++)
        if (reads_working(*relation_child(relation, i)))
            return true;
    return relation->kind == REL_WORKING;
}

static bool should_swap(const Planner *planner, const Relation *join)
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
    return right->rows > SMALL_ROWS && estimate_bytes(planner, left) < estimate_bytes(planner, right);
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
    return relation;
}
