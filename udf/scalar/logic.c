/* udf/scalar/logic.c: NOT, the tests for NULL, and the functions that choose between values or
 * raise errors. */
#include "udf/scalar/characters.h"
#include "udf/scalar/families.h"

static void copy_flags(uint8_t *restrict results, const uint8_t *flags, uint8_t negated, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        results[i] = flags[i] ^ negated;
}

static bool run_not(ScalarCall *call)
{
    copy_flags(call->result.values, call->args[0].values, 1, call->count);
    return true;
}

static bool run_null_test(ScalarCall *call)
{
    uint8_t negated = (uint8_t)call->function->variant;
    if (call->args[0].nulls)
        copy_flags(call->result.values, call->args[0].nulls, negated, call->count);
    else
        memset(call->result.values, negated, call->count);
    return true;
}

static bool run_first(ScalarCall *call)
{
    call->result = call->args[0];
    return true;
}

static bool bind_lazy(ScalarBinding *binding)
{
    return binding_replace(binding,
                           expr_lazy(binding->arena, (ExprKind)binding->function->variant, binding->args,
                                     binding->arg_count, binding->span, binding->err));
}

static bool bind_nvl2(ScalarBinding *binding)
{
    binding->args[0] = binding_unary(binding, "is_not_null", binding->args[0]);
    return binding_call(binding, "if", binding->args, 3);
}

static bool bind_nullif(ScalarBinding *binding)
{
    const Expr *value = binding->args[0];
    const Expr *args[] = { expr_call(binding->arena, "=", binding->args, 2, binding->span, binding->err),
                           expr_constant(binding->arena, value_null(value->type), binding->span), value };
    return binding_call(binding, "if", args, 3);
}

static bool run_error(ScalarCall *call)
{
    Bytes message = bytes_of(call_texts(call, 0));
    return call_fail(call, "%.*s", (int)utf8_skip(message, sizeof call->err->message / 4 - 1), message.data);
}

static bool bind_typeof(ScalarBinding *binding)
{
    TypeName name = type_name(binding->args[0]->type);
    Value value = { .type = TYPE(TYPE_TEXT),
                    .text = text_copy(binding->arena, name.text, strlen(name.text)) };
    return binding_replace(binding, expr_constant(binding->arena, value, binding->span));
}

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "not", .args = { TYPE_BOOL }, .result = TYPE_BOOL, .flags = FN_CHEAP, .run = run_not,
      .help = { "x", "The opposite; NULL for NULL.", "NOT 1 > 2", "true" } },
    { .name = "is_null", .aliases = "isnull", .args = { TYPE_ANY }, .result = TYPE_BOOL,
      .flags = FN_CHEAP | FN_SEES_NULLS, .run = run_null_test, .variant = false,
      .help = { "x", "Whether x is NULL.", "NULL IS NULL", "true" } },
    { .name = "is_not_null", .aliases = "isnotnull", .args = { TYPE_ANY }, .result = TYPE_BOOL,
      .flags = FN_CHEAP | FN_SEES_NULLS, .run = run_null_test, .variant = true,
      .help = { "x", "Whether x has a value.", "'' IS NOT NULL", "true" } },
    { .name = "coalesce", .aliases = "ifnull nvl", .args = { TYPE_ANY }, .result = TYPE_ANY,
      .flags = FN_VARIADIC, .bind = bind_lazy, .variant = EXPR_COALESCE,
      .help = { "x", "The first argument that is not NULL.", "coalesce(NULL, 2, 3)", "2" } },
    { .name = "if", .aliases = "iif", .args = { TYPE_ANY, TYPE_ANY, TYPE_ANY }, .result = TYPE_ANY,
      .bind = bind_lazy, .variant = EXPR_CASE,
      .help = { "condition, a, b", "a if the condition is true, else b.", "if(1 > 2, 'yes', 'no')", "no" } },
    { .name = "nvl2", .args = { TYPE_ANY, TYPE_ANY, TYPE_ANY }, .result = TYPE_ANY, .bind = bind_nvl2,
      .help = { "x, a, b", "a if x is not NULL, else b.", "nvl2(NULL, 'some', 'none')", "none" } },
    { .name = "nullif", .args = { TYPE_ANY, TYPE_ANY }, .result = TYPE_ANY, .bind = bind_nullif,
      .help = { "a, b", "NULL if a equals b, else a.", "nullif(3, 0)", "3" } },
    { .name = "try", .args = { TYPE_ANY }, .result = TYPE_ANY, .flags = FN_CATCHES,
      .help = { "x", "x, or NULL for a row where computing it is an error.", "try(ln(0)) IS NULL", "true" } },
    { .name = "error", .args = { TYPE_TEXT }, .result = TYPE_NULL, .flags = FN_CAN_FAIL, .run = run_error,
      .help = { "message", "Stops the query with this message.", "if(2 > 1, 'fine', error('impossible'))",
                "fine" } },
    { .name = "as_written", .args = { TYPE_TEXT }, .result = TYPE_TEXT, .run = run_first,
      .help = { "column", "A file's number or date as the file spells it. Any other value as text.",
                "as_written(1.50)", "1.50" } },
    { .name = "typeof", .args = { TYPE_ANY }, .result = TYPE_TEXT, .bind = bind_typeof,
      .help = { "x", "The name of x's type.", "typeof(1 / 2)", "DOUBLE" } },
};
/* clang-format on */

const ScalarFamily logic_functions = { "conditions", rows, COUNT_OF(rows) };
