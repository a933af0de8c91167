/* planner/rewrite/asof.c: an ASOF join is a join on ranges, each right row's ending where the next begins.
 *
 *     l ASOF JOIN r ON l.k = r.k AND l.t >= r.t  =  l JOIN r ON l.k = r.k AND l.t >= r.t AND NOT l.t >= next
 *
 * where next is lead(r.t) OVER (PARTITION BY r.k ORDER BY r.t), and the last range has no end. Of right rows
 * that tie, all but the last get an empty range. */
#include "planner/rewrite/conjuncts.h"
#include "planner/rewrite/rewrite.h"

static const char *negated_name(const Expr *inequality)
{
    if (is_less(inequality))
        return expr_is_call(inequality, "<") ? ">=" : ">";
    return expr_is_call(inequality, ">") ? "<=" : "<";
}

/* The one inequality, or NULL if the conditions are not of that form. */
static const Expr *split_conditions(Planner *planner, const Relation *join, ColumnSet right, ExprList *keys)
{
    const Expr *inequality = NULL;
    for (uint32_t i = 0; i < join->exprs.count; i++) {
        const Expr *condition = join->exprs.items[i];
        int operand = operand_from(condition, right);
        if (operand >= 0 && is_equality(condition))
            ARRAY_PUSH(planner->arena, *keys, condition->args[operand]);
        else if (operand >= 0 && is_inequality(condition) && !inequality)
            inequality = condition;
        else
            return NULL;
    }
    return inequality;
}

Relation *expand_asof_joins(Planner *planner, Relation *relation)
{
    rewrite_children(planner, relation, expand_asof_joins);
    if (!relation->asof)
        return relation;
    ColumnSet right = relation_columns(planner->arena, relation->right);
    ExprList keys = { 0 };
    const Expr *inequality = split_conditions(planner, relation, right, &keys);
    if (!inequality) {
        error_set(planner->err, ERR_BIND, relation->span,
                  "an ASOF JOIN compares its sides by one inequality, and otherwise only by equalities");
        planner->failed = true;
        return relation;
    }
    int operand = operand_from(inequality, right);
    Orderings order = { 0 };
    ARRAY_PUSH(planner->arena, order,
               (Ordering){ inequality->args[operand], { .descending = is_less(inequality) == operand } });
    ColumnId next =
        relation_add_window(planner, &relation->right, "lead", inequality->args[operand], keys, order);
    const Expr *const *args = with_operand(planner, inequality, operand, next)->args;
    ARRAY_PUSH(planner->arena, relation->exprs,
               build_pair(planner, EXPR_OR, build_unary(planner, "is_null", args[operand]),
                          build_binary(planner, negated_name(inequality), args[0], args[1])));
    return relation;
}
