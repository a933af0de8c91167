/* udf/expr_lazy.c: builds AND, OR, COALESCE and CASE, leaving out the arguments that constants decide. */
#include "udf/expr_private.h"

/* From this many equalities on, one probe of a set beats testing each. */
#define EQUALITIES_FOR_SET 8

static bool is_boolean_constant(const Expr *expr, bool value)
{
    return expr->kind == EXPR_CONSTANT && !expr->value.is_null && expr->value.boolean == value;
}

static ExprList connective_args(Arena *arena, ExprKind kind, const Expr *const *args, uint32_t count)
{
    bool decisive = kind == EXPR_OR;
    ExprList kept = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        if (is_boolean_constant(args[i], decisive)) {
            kept.count = 0;
            ARRAY_PUSH(arena, kept, args[i]);
            break;
        }
        if (args[i]->kind == kind) {
            for (uint32_t k = 0; k < args[i]->arg_count; k++)
                ARRAY_PUSH(arena, kept, args[i]->args[k]);
        } else if (!is_boolean_constant(args[i], !decisive)) {
            ARRAY_PUSH(arena, kept, args[i]);
        }
    }
    if (!kept.count)
        ARRAY_PUSH(arena, kept, expr_boolean(arena, !decisive));
    return kept;
}

static ExprList coalesce_args(Arena *arena, const Expr *const *args, uint32_t count)
{
    ExprList kept = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        if (expr_is_null_constant(args[i]))
            continue;
        ARRAY_PUSH(arena, kept, args[i]);
        if (args[i]->kind == EXPR_CONSTANT)
            break;
    }
    if (!kept.count)
        ARRAY_PUSH(arena, kept, args[0]);
    return kept;
}

static ExprList case_args(Arena *arena, const Expr *const *args, uint32_t count)
{
    ExprList kept = { 0 };
    const Expr *otherwise = args[count - 1];
    for (uint32_t i = 0; i + 1 < count; i += 2) {
        if (is_boolean_constant(args[i], true)) {
            otherwise = args[i + 1];
            break;
        }
        if (args[i]->kind != EXPR_CONSTANT) {
            ARRAY_PUSH(arena, kept, args[i]);
            ARRAY_PUSH(arena, kept, args[i + 1]);
        }
    }
    ARRAY_PUSH(arena, kept, otherwise);
    return kept;
}

const Expr *expr_lazy_node(Arena *arena, ExprKind kind, Type type, const Expr *const *args, uint32_t count,
                           Span span)
{
    ExprList kept = kind == EXPR_CASE       ? case_args(arena, args, count)
                    : kind == EXPR_COALESCE ? coalesce_args(arena, args, count)
                                            : connective_args(arena, kind, args, count);
    if (kept.count == 1)
        return kept.items[0];
    return expr_node(
        arena,
        (Expr){ .kind = kind, .type = type, .span = span, .args = kept.items, .arg_count = kept.count });
}

/* x = 1 OR x = 2 OR ... is x IN (1, 2, ...). */
static const Expr *equalities_as_set(Arena *arena, const Expr *any, Error *err)
{
    if (any->kind != EXPR_OR || any->arg_count < EQUALITIES_FOR_SET)
        return any;
    const Expr **items = ARENA_RAW(arena, const Expr *, any->arg_count + 1);
    for (uint32_t i = 0; i < any->arg_count; i++) {
        const Expr *test = any->args[i];
        if (!expr_is_call(test, "=") || test->args[1]->kind != EXPR_CONSTANT ||
            !expr_equal(test->args[0], any->args[0]->args[0]))
            return any;
        items[0] = test->args[0];
        items[i + 1] = test->args[1];
    }
    return expr_call(arena, "in", items, any->arg_count + 1, any->span, err);
}

static bool make_condition(Arena *arena, const Expr **expr, Span span, Error *err)
{
    *expr = expr_cast(arena, *expr, TYPE(TYPE_BOOL), CAST_STRICT, (*expr)->span.source ? (*expr)->span : span,
                      err);
    return *expr != NULL;
}

/* `count` is odd: the last argument is the ELSE. */
static bool type_case(Arena *arena, const Expr **args, uint32_t count, Span span, Error *err)
{
    uint32_t branches = count / 2;
    const Expr **results = ARENA_RAW(arena, const Expr *, branches + 1);
    for (uint32_t i = 0; i <= branches; i++)
        results[i] = args[MIN(2 * i + 1, count - 1)];
    if (!exprs_unify_listed(arena, results, branches + 1, span, err))
        return false;
    for (uint32_t i = 0; i <= branches; i++)
        args[MIN(2 * i + 1, count - 1)] = results[i];
    for (uint32_t i = 0; i + 1 < count; i += 2)
        if (!make_condition(arena, &args[i], span, err))
            return false;
    return true;
}

const Expr *expr_lazy(Arena *arena, ExprKind kind, const Expr *const *args, uint32_t count, Span span,
                      Error *err)
{
    const Expr **typed = ARENA_RAW(arena, const Expr *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        typed[i] = args[i];

    Type type = TYPE(TYPE_BOOL);
    if (kind == EXPR_AND || kind == EXPR_OR) {
        for (uint32_t i = 0; i < count; i++)
            if (!make_condition(arena, &typed[i], span, err))
                return NULL;
    } else {
        if (kind == EXPR_CASE ? count % 2 == 0 : count == 0)
            typed[count++] = expr_constant(arena, value_null(TYPE(TYPE_NULL)), span);
        if (kind == EXPR_CASE ? !type_case(arena, typed, count, span, err)
                              : !exprs_unify_listed(arena, typed, count, span, err))
            return NULL;
        type = typed[count - 1]->type;
    }
    const Expr *expr = expr_within_depth(expr_lazy_node(arena, kind, type, typed, count, span), err);
    return expr ? equalities_as_set(arena, expr, err) : NULL;
}
