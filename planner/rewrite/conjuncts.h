/* planner/rewrite/conjuncts.h: reasoning about the conditions of filters and joins.
 *
 * A list of conjuncts is tested in order, so each guards those after it: one that can fail must see no row
 * that an earlier one, or the node beneath, would have dropped. */
#pragma once

#include "planner/rewrite/build.h"

/* Appends the conjuncts of `condition`, with what all the branches of an OR have in common taken out. */
void conjuncts_add(Planner *planner, ExprList *conjuncts, const Expr *condition);
/* Without repeats, and with the cheap and selective ones first. */
ExprList conjuncts_arrange(Planner *planner, ExprList conjuncts);

bool conjunct_is_safe(const Expr *conjunct); /* It may be tested on any row, any number of times. */
bool conjunct_is_never_true(const Expr *conjunct);
bool conjunct_rejects_nulls(const Expr *conjunct, ColumnSet columns); /* Not true if all these are NULL. */
const Expr *conjunct_tried(Planner *planner, const Expr *conjunct);   /* True, too, where it would fail. */
/* A safe condition on `columns` alone that `conjunct` implies, or NULL. */
const Expr *conjunct_implied(Planner *planner, const Expr *conjunct, ColumnSet columns);

/* Which argument of a call of two reads nothing but `side`, while the other reads none of it; or -1. */
int operand_from(const Expr *comparison, ColumnSet side);
const Expr *with_operand(Planner *planner, const Expr *comparison, int index, ColumnId column);

bool is_equality(const Expr *conjunct); /* = or IS NOT DISTINCT FROM, and not volatile. */
bool is_less(const Expr *conjunct);     /* < or <= */
/* <, <=, > or >= of one type that sorts as it compares, and not volatile. */
bool is_inequality(const Expr *conjunct);
/* Whether equal values pass all the same tests. Not so for 0.0 and -0.0, or a month and 30 days. */
bool equals_are_alike(Type type);
/* `a = b` for two columns of such a type. */
bool equates_columns(const Expr *conjunct);
/* It can fail only by arithmetic overflow. Such an expression may be a join key beside safe ones, as in
 * `a.id = b.id AND a.n = b.n + 1`, which would otherwise compare all pairs of one id. */
bool can_only_overflow(const Expr *expr);
