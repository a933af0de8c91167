/* planner/bind/hive.c: the part of Hive's meaning that udf/hive.sql cannot spell: other names for functions
 * of any number of arguments, what depends on an argument's type, and implicit conversions that give NULL
 * where ours raise an error. */
#include "planner/bind/binder.h"

static const NamedText other_names[] = {
    { "concat", "concat_strict" }, { "greatest", "greatest_strict" }, { "least", "least_strict" },
    { "hash", "hive_hash" },       { "stddev", "stddev_pop" },        { "std", "stddev_pop" },
    { "variance", "var_pop" },     { "substring", "substr" },         { "ceiling", "ceil" },
};

static const char *const comparisons[] = {
    "=", "<>", "<", "<=", ">", ">=", "in", "is_distinct_from", "is_not_distinct_from", NULL,
};
static const char *const on_numbers[] = {
    "+",           "-",       "*",          "/",
    "%",           "sum",     "avg",        "stddev_pop",
    "stddev_samp", "var_pop", "var_samp",   "covar_pop",
    "covar_samp",  "corr",    "percentile", "percentile_approx",
    "abs",         "round",   NULL,
};
static const char *const on_a_moment[] = {
    "year",     "quarter",  "month",      "day",      "dayofmonth",  "weekofyear",
    "date_add", "date_sub", "add_months", "last_day", "date_format", NULL,
};
static const char *const on_two_moments[] = { "datediff", "months_between", NULL };
static const char *const divisions[] = { "/", "//", "%", "pmod", NULL };
static const char *const choices[] = { "if", "nvl", "nvl2", "coalesce", NULL };

const char *hive_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(other_names); i++) {
        if (names_equal(other_names[i].name, name))
            return other_names[i].text;
    }
    return name;
}

const char *hive_item_name(const Context *context, const AstExpr *ast)
{
    bool explodes = ast->kind == AST_CALL && is_unnest(ast->text);
    return explodes ? "col" : arena_printf(context->binder->arena, "_c%u", context->block->items.count);
}

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names && !names_equal(*names, name))
        names++;
    return *names;
}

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

/* Text that is no date gives NULL. */
static bool read_moments(const Context *context, const char *name, ExprList args, Span span)
{
    uint32_t moments = is_one_of(name, on_two_moments) ? 2 : is_one_of(name, on_a_moment);
    moments = args.count <= 2 ? MIN(moments, args.count) : 0;
    if (names_equal(name, "in") && (has_type(args, TYPE_DATE) || has_type(args, TYPE_TIMESTAMP)))
        moments = args.count;
    for (uint32_t i = 0; i < moments; i++) {
        if (args.items[i]->type.id == TYPE_TEXT &&
            !(args.items[i] = make_cast(context, args.items[i], TYPE(TYPE_TIMESTAMP), span)))
            return false;
    }
    return true;
}

/* As a choice among numbers, '007' stays text and makes the others text. */
void hive_keep_text(const Context *context, ExprList args)
{
    for (uint32_t i = 0; i < args.count; i++) {
        if (args.items[i]->is_literal)
            args.items[i] = expr_constant(context->binder->arena, args.items[i]->value, args.items[i]->span);
    }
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

static const Expr *call_leniently(const Context *context, const char *name, ExprList args, Span span)
{
    Binder *binder = context->binder;
    const Expr *call = expr_call(binder->arena, name, args.items, args.count, span, binder->err);
    if (call && !relax_casts(context, call, args, span))
        return call;
    if (!call) { /* Hive gives a text function any value as text. */
        if (!args.count || args.items[0]->type.id == TYPE_TEXT || args.items[0]->type.id == TYPE_LIST ||
            is_one_of(name, comparisons) || is_one_of(name, on_numbers))
            return NULL;
        args.items[0] = make_cast(context, args.items[0], TYPE(TYPE_TEXT), span);
    }
    return args.items[0] ? expr_call(binder->arena, name, args.items, args.count, span, binder->err) : NULL;
}

static const Expr *null_if_zero(const Context *context, const Expr *divisor, Span span)
{
    Binder *binder = context->binder;
    return expr_binary(binder->arena, "nullif",
                       divisor->is_volatile ? evaluate_once(context, divisor) : divisor,
                       expr_integer(binder->arena, 0), span, binder->err);
}

static bool extracts_weekday(const char *name, ExprList args)
{
    const Expr *unit = args.count == 2 ? args.items[0] : NULL;
    return unit && unit->is_literal && names_equal(name, "date_part") &&
           text_length(&unit->value.text) == strlen("dayofweek") &&
           strncasecmp(text_data(&unit->value.text), "dayofweek", strlen("dayofweek")) == 0;
}

const Expr *hive_call(const Context *context, const char *name, ExprList args, Span span)
{
    if (!hive_coerce(context, name, args, span) || !read_moments(context, name, args, span))
        return NULL;
    if (is_one_of(name, choices))
        hive_keep_text(context, args);
    if (args.count == 2 && is_one_of(name, divisions) &&
        !(args.items[1] = null_if_zero(context, args.items[1], span)))
        return NULL;
    if (args.count == 2 && names_equal(name, "regexp_matches") && /* RLIKE */
        !(args.items[1] = make_unary(context, "regexp_from_java", args.items[1], span)))
        return NULL;
    if (args.count && args.items[0]->type.id == TYPE_DOUBLE && names_equal(name, "round"))
        name = "round_java";
    const Expr *call = call_leniently(context, name, args, span);
    if (!extracts_weekday(name, args))
        return call;
    return make_binary(context, "+", call, expr_integer(context->binder->arena, 1), span);
}

/* Like round(), a cast to DECIMAL goes by the digits that a DOUBLE prints as. As a moment, an integer counts
 * milliseconds and any other number seconds. */
const Expr *hive_before_cast(const Context *context, const Expr *expr, Type type, Span span)
{
    if (!expr)
        return NULL;
    if (expr->type.id == TYPE_DOUBLE && type.id == TYPE_DECIMAL)
        return make_binary(context, "round_java", expr, expr_integer(context->binder->arena, type.scale),
                           span);
    if (type_is_number(expr->type) && type.id == TYPE_TIMESTAMP)
        return make_unary(context, expr->type.id == TYPE_BIGINT ? "epoch_ms" : "to_timestamp", expr, span);
    if (expr->type.id == TYPE_TIMESTAMP && type.id == TYPE_DOUBLE)
        return make_unary(context, "epoch", expr, span);
    return expr;
}

/* Groups come in key order, and in Hive's order NULL is first. */
Relation *hive_order_groups(const Context *context, Relation *groups, ColumnIds keys)
{
    Relation *sort = new_relation(context, REL_SORT, groups, groups->span);
    for (uint32_t i = 0; i < keys.count; i++)
        PUSH(context, sort->order,
             (Ordering){ column_at(context, keys.items[i], sort->span), { .nulls_first = true } });
    return keys.count ? sort : groups;
}
