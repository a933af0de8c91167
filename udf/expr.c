/* udf/expr.c: the nodes of expressions: making, comparing and folding them. */
#include "base/compare.h"
#include "udf/evaluator.h"
#include "udf/expr_private.h"
#include "udf/scalar.h"

/* One level of SQL may become a few nodes: a cast around a call around a CASE. */
#define MAX_EXPR_DEPTH (4 * MAX_NESTING)

static uint64_t own_hash(const Expr *expr)
{
    uint64_t hash = hash_mix(HASH_SEED, (uint64_t)expr->kind << 8 | expr->type.id);
    if (expr->kind == EXPR_COLUMN)
        return hash_mix(hash, expr->column);
    if (expr->kind == EXPR_CALL)
        return hash_mix(hash, hash_bytes(expr->function->name, strlen(expr->function->name)));
    if (expr->kind == EXPR_CONSTANT && !expr->value.is_null)
        hash_vector(&(Vector){ .type = expr->type, .values = (void *)&expr->value.wide }, 1, &hash);
    return hash;
}

Expr *expr_node(Arena *arena, Expr node)
{
    Expr *expr = arena_copy(arena, &node, sizeof node);
    if (node.arg_count)
        expr->args = arena_copy(arena, node.args, node.arg_count * sizeof(const Expr *));
    expr->depth = node.body ? node.body->depth + 1 : 1;
    expr->is_volatile = node.flags & FN_VOLATILE;
    expr->can_fail = node.flags & FN_CAN_FAIL;
    expr->may_fold = false;
    expr->reads_column = node.kind == EXPR_COLUMN;
    expr->hash = own_hash(expr);
    for (uint32_t i = 0; i < node.arg_count; i++) {
        const Expr *arg = node.args[i];
        expr->depth = MAX(expr->depth, arg->depth + 1);
        expr->is_volatile |= arg->is_volatile;
        expr->can_fail |= arg->can_fail && !(node.flags & FN_CATCHES);
        expr->may_fold |= arg->may_fold;
        expr->reads_column |= arg->reads_column;
        expr->hash = hash_mix(expr->hash, hash_mix(i, arg->hash));
    }
    return expr;
}

const Expr *expr_within_depth(const Expr *expr, Error *err)
{
    if (expr->depth <= MAX_EXPR_DEPTH)
        return expr;
    error_set(err, ERR_BIND, expr->span, "the expression is nested more than %d deep", MAX_NESTING);
    return NULL;
}

const Expr *expr_column(Arena *arena, uint32_t column, Type type, Span span)
{
    return expr_node(arena, (Expr){ .kind = EXPR_COLUMN, .type = type, .span = span, .column = column });
}

const Expr *expr_constant(Arena *arena, Value value, Span span)
{
    if (value.is_null || value.type.id == TYPE_NULL) {
        value.is_null = true;
        value.wide = 0;
    } else if (type_storage(value.type) == STORAGE_TEXT) {
        value.text = text_keep(arena, &value.text);
    }
    return expr_node(arena,
                     (Expr){ .kind = EXPR_CONSTANT, .type = value.type, .span = span, .value = value });
}

const Expr *expr_literal(Arena *arena, const char *text, size_t length, Span span)
{
    Value value = { .type = TYPE(TYPE_TEXT), .text = text_copy(arena, text, length) };
    return expr_node(
        arena,
        (Expr){
            .kind = EXPR_CONSTANT, .type = value.type, .span = span, .value = value, .is_literal = true });
}

const Expr *expr_integer(Arena *arena, int64_t value)
{
    return expr_constant(arena, (Value){ .type = TYPE(TYPE_BIGINT), .integer = value }, NO_SPAN);
}

const Expr *expr_boolean(Arena *arena, bool value)
{
    return expr_constant(arena, (Value){ .type = TYPE(TYPE_BOOL), .boolean = value }, NO_SPAN);
}

const Expr *expr_with_args(Arena *arena, const Expr *expr, const Expr *const *args)
{
    if (!expr->arg_count)
        return expr; /* A copy of random() would be a second draw. */
    Expr node = *expr;
    node.args = args;
    Expr *copy = expr_node(arena, node);
    copy->may_fold = true;
    return copy;
}

/* Stricter than SQL's equality: 0.0 and -0.0 print differently, as do one month and thirty days. */
static bool values_identical(const Value *a, const Value *b)
{
    if (a->is_null || b->is_null)
        return a->is_null == b->is_null;
    if (type_storage(a->type) == STORAGE_TEXT)
        return text_equal(&a->text, &b->text);
    return memcmp(&a->wide, &b->wide, type_width(a->type)) == 0;
}

bool expr_equal(const Expr *a, const Expr *b)
{
    if (a == b)
        return true;
    if (a->hash != b->hash || a->kind != b->kind || !type_equal(a->type, b->type))
        return false;
    if (a->kind == EXPR_COLUMN)
        return a->column == b->column;
    if (a->kind == EXPR_CONSTANT)
        return values_identical(&a->value, &b->value);
    if (a->function != b->function || a->arg_count != b->arg_count || (a->flags & FN_VOLATILE))
        return false;
    if (a->body && !expr_equal(a->body, b->body))
        return false;
    for (uint32_t i = 0; i < a->arg_count; i++)
        if (!expr_equal(a->args[i], b->args[i]))
            return false;
    return true;
}

bool expr_is_call(const Expr *expr, const char *name)
{
    return expr->kind == EXPR_CALL && strcmp(expr->function->name, name) == 0;
}

bool expr_is_volatile(const Expr *expr)
{
    return expr->is_volatile;
}

bool expr_can_fail(const Expr *expr)
{
    return expr->can_fail;
}

bool expr_is_strict(const Expr *expr)
{
    /* `1 IN (1, NULL)` is true although an argument is NULL. */
    for (uint32_t i = expr->arg_count - expr->absorbed; i < expr->arg_count; i++)
        if (expr_is_null_constant(expr->args[i]))
            return false;
    return expr->kind == EXPR_CALL && !(expr->flags & FN_SEES_NULLS);
}

const Expr *expr_fold_call(Arena *arena, const Expr *call)
{
    if (call->flags & FN_CATCHES)
        return call->args[0]->can_fail ? call : call->args[0];
    uint32_t count = call->arg_count - call->absorbed;
    bool all_constant = !(call->flags & FN_VOLATILE);
    for (uint32_t i = 0; i < count; i++) {
        if (expr_is_null_constant(call->args[i]) && !(call->flags & FN_SEES_NULLS))
            return expr_constant(arena, value_null(call->type), call->span);
        all_constant &= call->args[i]->kind == EXPR_CONSTANT;
    }
    if (!all_constant)
        return call;

    Vector *args = ARENA_NEW(arena, Vector, count), result;
    for (uint32_t i = 0; i < count; i++)
        args[i] = vector_repeat(arena, &call->args[i]->value, 1);
    void *state = NULL;
    Error ignored;
    if (!scalar_apply(call, args, 1, arena, &state, &result, &ignored))
        result.values = NULL;
    const Expr *folded = result.values ? expr_constant(arena, vector_get(&result, 0), call->span) : call;
    if (state)
        call->function->release(state);
    return folded;
}

const Expr *expr_fold(Arena *arena, const Expr *expr)
{
    if (!expr->may_fold)
        return expr;
    const Expr **args = ARENA_RAW(arena, const Expr *, expr->arg_count);
    for (uint32_t i = 0; i < expr->arg_count; i++)
        args[i] = expr_fold(arena, expr->args[i]);
    if (expr->kind != EXPR_CALL)
        return expr_lazy_node(arena, expr->kind, expr->type, args, expr->arg_count, expr->span);
    Expr node = *expr;
    node.args = args;
    return expr_fold_call(arena, expr_node(arena, node));
}

bool expr_value(Arena *arena, const Expr *expr, Value *value, Error *err)
{
    if (expr->kind == EXPR_CONSTANT) {
        *value = expr->value;
        return true;
    }
    Evaluator *evaluator = evaluator_new(&expr, 1);
    Vector result;
    bool ok = evaluator_run(evaluator, &(Batch){ .count = 1 }, arena, &result, err);
    if (ok)
        *value = expr_constant(arena, vector_get(&result, 0), NO_SPAN)->value;
    evaluator_free(evaluator);
    return ok;
}
