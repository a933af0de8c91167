/* udf/expr_call.c: resolves a call to the overload that its arguments reach most cheaply, and binds it. */
#include "udf/expr_private.h"
#include "udf/scalar.h"

/* What it costs to pass an argument. Among overloads of equal cost, the first row wins. */
enum {
    COST_NONE = 0,
    COST_SAME_VALUE = 1, /* A NULL, or a BIGINT as a DECIMAL. */
    COST_WIDER = 2,
    COST_INEXACT = 3,
    COST_ANY = 4,
    COST_SPELLED = 5, /* Added for quoted text that spells the value. */
    COST_PARSED = 10,
    COST_PRINTED = 30,
    COST_NARROWED = 40,
    COST_IMPOSSIBLE = 1 << 20,
};

static int parsing_cost(int parameter)
{
    static const uint8_t preference[] = { TYPE_DOUBLE, TYPE_BIGINT,   TYPE_TIMESTAMP,
                                          TYPE_DATE,   TYPE_INTERVAL, TYPE_BOOL };
    for (size_t i = 0; i < COUNT_OF(preference); i++)
        if (preference[i] == parameter)
            return COST_PARSED + (int)i;
    return COST_IMPOSSIBLE;
}

static int type_cost(Type type, int parameter)
{
    if (type.id == parameter)
        return COST_NONE;
    if (parameter == TYPE_ANY)
        return COST_ANY;
    if (type.id == TYPE_NULL)
        return COST_SAME_VALUE;
    if (type.id == TYPE_LIST)
        return parameter == TYPE_TEXT_LIST ? COST_SAME_VALUE : COST_IMPOSSIBLE;
    if (type.id == TYPE_TEXT)
        return parsing_cost(parameter);
    switch (parameter) {
    case TYPE_TEXT: /* A column of postcodes or dates is not text merely because its type was inferred. */
        return COST_PRINTED;
    case TYPE_DECIMAL:
        return type.id == TYPE_BIGINT ? COST_SAME_VALUE : COST_IMPOSSIBLE;
    case TYPE_DOUBLE:
        return type_is_exact(type) ? COST_INEXACT : COST_IMPOSSIBLE;
    case TYPE_TIMESTAMP:
        return type.id == TYPE_DATE ? COST_WIDER : COST_IMPOSSIBLE;
    case TYPE_BIGINT:
        if (type.id == TYPE_DECIMAL && type.scale == 0)
            return COST_WIDER;
        return type_is_number(type) || type.id == TYPE_BOOL ? COST_NARROWED : COST_IMPOSSIBLE;
    case TYPE_BOOL:
        return type_is_number(type) ? COST_NARROWED : COST_IMPOSSIBLE;
    default:
        return COST_IMPOSSIBLE;
    }
}

/* What quoted text spells for a parameter of this kind, or the argument as it is. */
static const Expr *as_spelled(Arena *arena, const Expr *arg, int parameter)
{
    if (!expr_is_text_constant(arg))
        return arg;
    const Expr *spelled = NULL;
    if (parameter == TYPE_BIGINT || parameter == TYPE_DECIMAL || parameter == TYPE_DOUBLE) {
        spelled = expr_spelled_number(arena, arg);
    } else if (parameter == TYPE_DATE || parameter == TYPE_TIMESTAMP) {
        spelled = expr_spelled_moment(arena, arg);
    } else if (parameter == TYPE_INTERVAL && !expr_spelled_number(arena, arg)) {
        Error ignored;
        spelled = expr_cast(arena, arg, TYPE(TYPE_INTERVAL), CAST_TRY, arg->span, &ignored);
    }
    bool fits = spelled && !spelled->value.is_null && type_cost(spelled->type, parameter) < COST_IMPOSSIBLE;
    return fits ? spelled : arg;
}

static int parameter_of(const ScalarFunction *function, uint32_t arg)
{
    uint32_t last = scalar_parameter_count(function) - 1;
    return function->args[MIN(arg, last)];
}

static int overload_cost(Arena *arena, const ScalarFunction *function, const Expr *const *args,
                         uint32_t count)
{
    uint32_t parameters = scalar_parameter_count(function);
    if (count + function->optional < parameters || (count > parameters && !(function->flags & FN_VARIADIC)))
        return COST_IMPOSSIBLE;
    int total = 0;
    for (uint32_t i = 0; i < count; i++) {
        int parameter = parameter_of(function, i);
        const Expr *spelled = as_spelled(arena, args[i], parameter);
        int cost = type_cost(spelled->type, parameter) + (spelled != args[i] ? COST_SPELLED : 0);
        if (cost >= COST_IMPOSSIBLE)
            return COST_IMPOSSIBLE;
        total = MIN(total + cost, COST_IMPOSSIBLE - 1);
    }
    return total;
}

static Type parameter_type(int parameter, Type arg)
{
    switch (parameter) {
    case TYPE_ANY:
        return arg;
    case TYPE_DECIMAL:
        return arg.id == TYPE_NULL ? TYPE(TYPE_BIGINT) : arg;
    case TYPE_LIST:
        return arg.id == TYPE_NULL ? type_list_of(arg) : arg;
    case TYPE_TEXT_LIST:
        return type_list_of(TYPE(TYPE_TEXT));
    default:
        return TYPE((uint8_t)parameter);
    }
}

static const Expr *bind_overload(Arena *arena, const ScalarFunction *function, const Expr *const *args,
                                 uint32_t count, Span span, Error *err)
{
    ScalarBinding binding = binding_new(arena, function, args, count, span, err);
    for (uint32_t i = 0; i < count; i++) {
        int parameter = parameter_of(function, i);
        binding.args[i] = as_spelled(arena, args[i], parameter);
        if (!binding_cast(&binding, i, parameter_type(parameter, binding.args[i]->type)))
            return NULL;
    }
    binding.result = parameter_type(function->result, count ? binding.args[0]->type : TYPE(TYPE_NULL));
    if (function->bind && !function->bind(&binding))
        return NULL;
    return binding.replacement ? binding.replacement : expr_from_binding(&binding);
}

static void refuse_arguments(Arena *arena, const char *name, const ScalarOverload *overloads,
                             const Expr *const *args, uint32_t count, Span span, Error *err)
{
    Buffer text = { 0 };
    for (uint32_t i = 0; i < count; i++)
        buffer_printf(&text, "%s%s", i ? ", " : "", type_name(args[i]->type).text);
    bool is_operator = overloads->function->help.parameters == NULL;
    error_set(err, ERR_BIND, span, "%s \"%s\" does not take (%s)", is_operator ? "operator" : "function",
              name, buffer_string(&text));
    text.size = 0;
    for (const ScalarOverload *overload = overloads; overload; overload = overload->next)
        buffer_printf(&text, "%s%s", text.size ? "; " : "", scalar_signature(arena, overload->function));
    error_hint(err, "It takes: %s.", buffer_string(&text));
    buffer_free(&text);
}

const Expr *expr_call(Arena *arena, const char *name, const Expr *const *args, uint32_t count, Span span,
                      Error *err)
{
    const ScalarOverload *overloads = registry_find_scalar(name);
    if (!overloads) {
        error_set(err, ERR_BIND, span, "function \"%s\" does not exist", name);
        const char *nearest = registry_nearest(name);
        if (nearest)
            error_hint(err, "Did you mean \"%s\"?", nearest);
        return NULL;
    }
    const ScalarFunction *best = NULL;
    int least = COST_IMPOSSIBLE;
    for (const ScalarOverload *overload = overloads; overload && least; overload = overload->next) {
        int cost = overload_cost(arena, overload->function, args, count);
        if (cost < least) {
            least = cost;
            best = overload->function;
        }
    }
    if (best)
        return bind_overload(arena, best, args, count, span, err);
    refuse_arguments(arena, name, overloads, args, count, span, err);
    return NULL;
}

const Expr *expr_unary(Arena *arena, const char *name, const Expr *a, Span span, Error *err)
{
    return expr_call(arena, name, &a, 1, span, err);
}

const Expr *expr_binary(Arena *arena, const char *name, const Expr *a, const Expr *b, Span span, Error *err)
{
    return expr_call(arena, name, (const Expr *[]){ a, b }, 2, span, err);
}
