/* planner/bind/hive.c: the part of Hive's meaning that udf/hive.sql cannot spell: other names for functions
 * of any number of arguments, and implicit conversions that give NULL where ours raise an error. */
#include "planner/bind/binder.h"

static const NamedText other_names[] = {
    { "concat", "concat_strict" },
    { "greatest", "greatest_strict" },
    { "least", "least_strict" },
    { "regexp_replace", "regexp_replace_java" },
    { "stddev", "stddev_pop" },
    { "std", "stddev_pop" },
    { "variance", "var_pop" },
    { "substring", "substr" },
    { "ceiling", "ceil" },
    { "rand", "random" },
    { "array_contains", "list_contains" },
    { "percentile_approx", "quantile_cont" },
    { "current_timestamp", "now" },
};

const char *hive_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(other_names); i++) {
        if (names_equal(other_names[i].name, name))
            return other_names[i].text;
    }
    return name;
}

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names && !names_equal(*names, name))
        names++;
    return *names;
}

static const char *const comparisons[] = {
    "=", "<>", "<", "<=", ">", ">=", "in", "is_distinct_from", "is_not_distinct_from", NULL,
};
static const char *const on_numbers[] = {
    "+",           "-",       "*",        "/",         "%",          "sum",  "avg",        "stddev_pop",
    "stddev_samp", "var_pop", "var_samp", "covar_pop", "covar_samp", "corr", "percentile", "quantile_cont",
    NULL,
};
static const char *const divisions[] = { "/", "//", "%", "pmod", NULL };

static bool has_type(ExprList args, TypeId id)
{
    for (uint32_t i = 0; i < args.count; i++) {
        if (args.items[i]->type.id == id)
            return true;
    }
    return false;
}

/* Text that meets a number, or stands where one is needed, is a DOUBLE; NULL if it is no number. */
bool hive_coerce(const Context *context, const char *name, ExprList args, Span span)
{
    bool compares = is_one_of(name, comparisons);
    bool needs_numbers =
        compares ? has_type(args, TYPE_BIGINT) || has_type(args, TYPE_DECIMAL) || has_type(args, TYPE_DOUBLE)
                 : is_one_of(name, on_numbers) && !has_type(args, TYPE_INTERVAL);
    for (uint32_t i = 0; needs_numbers && i < args.count; i++) {
        const Expr *arg = args.items[i];
        if (arg->type.id != TYPE_TEXT)
            continue;
        /* A literal that is a number is compared exactly, in the other side's type. */
        const Expr *number = make_cast(context, arg, TYPE(TYPE_DOUBLE), span);
        if (!number)
            return false;
        if (!(compares && arg->is_literal && !number->value.is_null))
            args.items[i] = number;
    }
    return true;
}

/* Replaces each of `args` that `call` converts from text by a conversion that cannot fail. */
static bool relax_casts(const Context *context, const Expr *call, ExprList args, Span span)
{
    bool changed = false;
    for (uint32_t i = 0; i < MIN(args.count, call->arg_count); i++) {
        const Expr *used = call->args[i];
        if (args.items[i]->type.id != TYPE_TEXT || !expr_is_call(used, "cast") ||
            used->args[0] != args.items[i])
            continue;
        const Expr *relaxed = make_cast(context, args.items[i], used->type, span);
        args.items[i] = relaxed ? relaxed : args.items[i];
        changed = true;
    }
    return changed;
}

const Expr *hive_call(const Context *context, const char *name, ExprList args, Span span)
{
    Arena *arena = context->binder->arena;
    Error *err = context->binder->err;
    if (!hive_coerce(context, name, args, span))
        return NULL;
    if (args.count == 2 && is_one_of(name, divisions)) {
        const Expr *divisor =
            args.items[1]->is_volatile ? evaluate_once(context, args.items[1]) : args.items[1];
        if (!(args.items[1] = expr_binary(arena, "nullif", divisor, expr_integer(arena, 0), span, err)))
            return NULL;
    }
    const Expr *call = expr_call(arena, name, args.items, args.count, span, err);
    if (call && !relax_casts(context, call, args, span))
        return call;
    if (!call) { /* Hive gives a text function any value as text. */
        if (!args.count || args.items[0]->type.id == TYPE_TEXT || args.items[0]->type.id == TYPE_LIST ||
            is_one_of(name, comparisons) || is_one_of(name, on_numbers))
            return NULL;
        args.items[0] = make_cast(context, args.items[0], TYPE(TYPE_TEXT), span);
    }
    return args.items[0] ? expr_call(arena, name, args.items, args.count, span, err) : NULL;
}
