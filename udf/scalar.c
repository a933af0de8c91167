/* udf/scalar.c: what all scalar functions share: the steps of binding, the NULL rule, and errors. */
#include "udf/scalar.h"

#include <stdio.h>

#include "base/convert.h"
#include "udf/evaluator.h"
#include "udf/expr_private.h"
#include "udf/scalar/characters.h"

#define QUOTED_CHARACTERS 80

ScalarBinding binding_new(Arena *arena, const ScalarFunction *function, const Expr *const *args,
                          uint32_t count, Span span, Error *err)
{
    const Expr **copy = ARENA_RAW(arena, const Expr *, count);
    for (uint32_t i = 0; i < count; i++)
        copy[i] = args[i];
    return (ScalarBinding){ .arena = arena,
                            .function = function,
                            .args = copy,
                            .arg_count = count,
                            .span = span,
                            .err = err,
                            .flags = function->flags,
                            .run = function->run };
}

const Expr *expr_from_binding(const ScalarBinding *binding)
{
    Expr node = { .kind = EXPR_CALL,
                  .type = binding->result,
                  .span = binding->span,
                  .function = binding->function,
                  .bound = binding->bound,
                  .arg_count = binding->arg_count,
                  .args = binding->args,
                  .absorbed = binding->absorbed,
                  .flags = binding->flags,
                  .run = binding->run,
                  .body = binding->body };
    return expr_within_depth(expr_fold_call(binding->arena, expr_node(binding->arena, node)), binding->err);
}

bool binding_cast(ScalarBinding *binding, uint32_t arg, Type type)
{
    const Expr *expr = binding->args[arg];
    Span span = expr->span.source ? expr->span : binding->span;
    binding->args[arg] = expr_cast(binding->arena, expr, type, CAST_EXACT, span, binding->err);
    return binding->args[arg] != NULL;
}

bool binding_replace(ScalarBinding *binding, const Expr *replacement)
{
    binding->replacement = replacement;
    return replacement != NULL;
}

bool bind_identity(ScalarBinding *binding)
{
    return binding_replace(binding, binding->args[0]);
}

bool binding_call(ScalarBinding *binding, const char *name, const Expr *const *args, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!args[i])
            return false;
    return binding_replace(binding,
                           expr_call(binding->arena, name, args, count, binding->span, binding->err));
}

const Expr *binding_unary(ScalarBinding *binding, const char *name, const Expr *a)
{
    return a ? expr_unary(binding->arena, name, a, binding->span, binding->err) : NULL;
}

const Expr *binding_binary(ScalarBinding *binding, const char *name, const Expr *a, const Expr *b)
{
    return a && b ? expr_binary(binding->arena, name, a, b, binding->span, binding->err) : NULL;
}

const Value *binding_constant(const ScalarBinding *binding, uint32_t arg)
{
    if (arg >= binding->arg_count || binding->args[arg]->kind != EXPR_CONSTANT)
        return NULL;
    return binding->args[arg]->value.is_null ? NULL : &binding->args[arg]->value;
}

PRINTF_LIKE(4, 0)
static void fail(Error *err, ErrorKind kind, Span span, const char *format, va_list arguments)
{
    char message[sizeof err->message];
    vsnprintf(message, sizeof message, format, arguments);
    error_set(err, kind, span, "%s", message);
}

bool call_fail(ScalarCall *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(call->err, ERR_DATA, call->span, format, arguments);
    va_end(arguments);
    return false;
}

bool binding_fail(ScalarBinding *binding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(binding->err, ERR_BIND, binding->span, format, arguments);
    va_end(arguments);
    return false;
}

const char *value_quoted(Arena *arena, const Value *value)
{
    Buffer text = { 0 };
    format_value(&text, value);
    Bytes whole = { buffer_string(&text), text.size };
    size_t shown = utf8_skip(whole, QUOTED_CHARACTERS);
    const char *quote = value->type.id == TYPE_TEXT && !value->is_null ? "'" : "";
    const char *quoted = arena_printf(arena, "%s%.*s%s%s", quote, (int)shown, whole.data,
                                      shown < whole.size ? "..." : "", quote);
    buffer_free(&text);
    return quoted;
}

const char *call_quoted(ScalarCall *call, uint32_t arg, uint32_t row)
{
    Value value = vector_get(&call->args[arg], call->args[arg].constant ? 0 : row);
    return value_quoted(call->arena, &value);
}

void call_set_null(ScalarCall *call, uint32_t row)
{
    vector_make_nulls(call->arena, &call->result, call->count)[row] = 1;
    memset(vector_at(&call->result, row), 0, type_width(call->result.type));
}

bool call_check_length(ScalarCall *call, Int128 bytes)
{
    return bytes <= (Int128)MAX_RECORD_BYTES ||
           call_fail(call, "the result of %s would be longer than %zu MiB", call->function->name,
                     MAX_RECORD_BYTES / MIB);
}

/* Each value is taken a row late, since loading bytes that were only just stored in pieces stalls. */
bool run_writer(ScalarCall *call)
{
    Text *results = call->result.values;
    Buffer outs[2] = { 0 };
    buffer_reserve(&outs[0], FORMAT_ROOM);
    buffer_reserve(&outs[1], FORMAT_ROOM);
    bool ok = true;
    for (uint32_t i = 0; ok && i <= call->count; i++) {
        Buffer *out = &outs[i % 2], *last = &outs[(i + 1) % 2];
        out->size = 0;
        if (i < call->count)
            ok = call->function->write(call, i, out) && call_check_length(call, out->size);
        if (i > 0)
            results[i - 1] = last->size <= TEXT_INLINE_MAX ? text_view(last->data, last->size)
                                                           : text_copy(call->arena, last->data, last->size);
    }
    buffer_free(&outs[0]);
    buffer_free(&outs[1]);
    return ok;
}

void release_evaluator(void *state)
{
    evaluator_free(state);
}

/* Either may be absent, and neither is written to. */
static uint8_t *nulls_union(Arena *arena, uint8_t *a, uint8_t *b, uint32_t count)
{
    if (!a || !b || a == b)
        return a ? a : b;
    uint8_t *either = ARENA_RAW(arena, uint8_t, count);
    for (uint32_t i = 0; i < count; i++)
        either[i] = a[i] | b[i];
    return either;
}

static bool run_rows(const Expr *expr, ScalarCall *call, const Vector *args, uint32_t count)
{
    call->args = args;
    call->count = count;
    call->result = vector_new(call->arena, expr->type, count);
    return expr->run(call);
}

/* Gathers the rows without a NULL, runs on those, and spreads the results out again. */
static bool run_around_nulls(const Expr *expr, ScalarCall *call, const Vector *args, uint32_t count,
                             const uint8_t *nulls)
{
    uint8_t *present = ARENA_RAW(call->arena, uint8_t, count);
    for (uint32_t i = 0; i < count; i++)
        present[i] = !nulls[i];
    uint32_t *rows = ARENA_RAW(call->arena, uint32_t, count);
    uint32_t kept = rows_where(present, count, rows);
    Vector *dense = ARENA_RAW(call->arena, Vector, call->arg_count);
    for (uint32_t i = 0; i < call->arg_count; i++) {
        dense[i] = args[i];
        dense[i].nulls = NULL;
        if (kept < count && !args[i].constant)
            dense[i] = vector_gather(call->arena, &dense[i], rows, kept);
    }
    if (kept == count)
        return run_rows(expr, call, dense, count);

    Vector result = { .type = expr->type,
                      .values = arena_zalloc(call->arena, count * type_width(expr->type)),
                      .nulls = arena_copy(call->arena, nulls, count) };
    if (kept) {
        if (!run_rows(expr, call, dense, kept))
            return false;
        vector_scatter(call->arena, &result, count, &call->result, rows, kept);
    }
    call->result = result;
    return true;
}

static bool run_with_null_rule(const Expr *expr, ScalarCall *call, const Vector *args, uint32_t count)
{
    uint8_t *nulls = NULL;
    for (uint32_t i = 0; i < call->arg_count && !(expr->flags & FN_SEES_NULLS); i++)
        nulls = nulls_union(call->arena, nulls, args[i].nulls, count);
    if (!nulls)
        return run_rows(expr, call, args, count);
    if (!(expr->flags & FN_CHEAP) || !run_rows(expr, call, args, count))
        return run_around_nulls(expr, call, args, count, nulls);
    call->result.nulls = nulls_union(call->arena, call->result.nulls, nulls, count);
    call->result.constant = false;
    return true;
}

bool scalar_apply(const Expr *expr, const Vector *args, uint32_t count, Arena *arena, void **state,
                  Vector *result, Error *err)
{
    ScalarCall call = { .function = expr->function,
                        .bound = expr->bound,
                        .span = expr->span,
                        .arg_count = expr->arg_count - expr->absorbed,
                        .arena = arena,
                        .state = state,
                        .err = err };
    /* A file's name and a partition's columns are the same in every row: compute one. */
    bool repeats = count > 1 && !(expr->flags & FN_VOLATILE);
    for (uint32_t i = 0; i < call.arg_count; i++)
        repeats &= args[i].constant;
    if (!run_with_null_rule(expr, &call, args, repeats ? 1 : count))
        return false;
    *result = call.result;
    if (repeats) {
        Value value = vector_get(&call.result, 0);
        *result = vector_repeat(arena, &value, count);
    }
    return true;
}
