/* udf/expr_private.h: what the files that build expressions share, and the rest of the program does
 * not need. */
#pragma once

#include "udf/expr.h"

/* A copy of `node` and of its array of arguments, with its summaries worked out. */
Expr *expr_node(Arena *arena, Expr node);
/* `expr`, or NULL if the walks that recurse over it would need too much stack. */
const Expr *expr_within_depth(const Expr *expr, Error *err);
/* The value of a call whose arguments are constants. Any other call, or one that fails, is returned as
 * it is. */
const Expr *expr_fold_call(Arena *arena, const Expr *call);
/* A node of a lazy kind over arguments that have their final types, less those that constants decide. */
const Expr *expr_lazy_node(Arena *arena, ExprKind kind, Type type, const Expr *const *args, uint32_t count,
                           Span span);

/* The narrowest DECIMAL that holds every value of a BIGINT or DECIMAL expression. */
Type expr_decimal_type(const Expr *expr);
/* A constant text as the number, DATE or TIMESTAMP that it spells, or NULL. */
const Expr *expr_spelled_number(Arena *arena, const Expr *text);
const Expr *expr_spelled_moment(Arena *arena, const Expr *text);

static inline bool expr_is_null_constant(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && expr->value.is_null;
}

static inline bool expr_is_text_constant(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && expr->type.id == TYPE_TEXT && !expr->value.is_null;
}

static inline bool type_is_exact(Type type)
{
    return type.id == TYPE_BIGINT || type.id == TYPE_DECIMAL;
}
