/* planner/bind/doubts.c: refuses the uses of a text column that would be silently wrong if, as seems likely,
 * it holds numbers with a few stray values, or dates whose day and month cannot be told apart. */
#include "base/convert.h"
#include "planner/bind/binder.h"

const SourceColumn *doubt_of(const Context *context, const Expr *expr)
{
    const SourceColumn *origin = origin_of(context, expr);
    return origin && (origin->stray || origin->ambiguous_date) ? origin : NULL;
}

static bool refuse_date(const Context *context, const Expr *expr)
{
    const SourceColumn *origin = origin_of(context, expr);
    bind_error(context, expr->span,
               "column \"%s\" is ambiguous as a date: no value tells the day from the month", origin->name);
    return bind_hint(context,
                     "Say which comes first with strptime(%s, '%%d/%%m/%%Y') or read_csv's dateformat, "
                     "or use CAST(%s AS TEXT).",
                     origin->name, origin->name);
}

bool check_orderable(const Context *context, const Expr *expr)
{
    const SourceColumn *origin = origin_of(context, expr);
    if (origin && origin->ambiguous_date)
        return refuse_date(context, expr);
    if (!origin || !origin->stray)
        return true;
    bind_error(context, expr->span, "column \"%s\" holds numbers, but also '%.80s', which is not a number",
               origin->name, origin->stray);
    return bind_hint(context, "TRY_CAST(%s AS DOUBLE) orders it as numbers, and CAST(%s AS TEXT) as text.",
                     origin->name, origin->name);
}

static bool is_date(const Expr *expr)
{
    int64_t micros;
    if (expr->is_literal)
        return parse_timestamp(text_data(&expr->value.text), text_length(&expr->value.text), &micros);
    return expr->type.id == TYPE_DATE || expr->type.id == TYPE_TIMESTAMP;
}

static bool converts_to_date(const Expr *result, const Expr *column)
{
    if (expr_is_call(result, "cast"))
        return is_date(result) && result->args[0] == column;
    for (uint32_t i = 0; i < result->arg_count; i++) {
        if (expr_is_call(result->args[i], "cast") && converts_to_date(result->args[i], column))
            return true;
    }
    return false;
}

/* `result` is the call of `name` on `given`, or NULL if that failed. */
bool check_date_uses(const Context *context, const char *name, ExprList given, const Expr *result)
{
    for (uint32_t i = 0; result && i < given.count; i++) {
        const SourceColumn *origin = origin_of(context, given.items[i]);
        if (!origin || !origin->ambiguous_date)
            continue;
        bool orders = (name[0] == '<' || name[0] == '>') && strcmp(name, "<>") != 0;
        bool compares = given.count > 1 && (strchr("=<>", name[0]) || strcmp(name, "in") == 0);
        if (orders || (compares && is_date(given.items[i ? 0 : 1])) ||
            converts_to_date(result, given.items[i]))
            return refuse_date(context, given.items[i]);
    }
    return true;
}

/* CAST(text AS TEXT) says that text is meant. The result is a value that the checks above do not recognise.
 */
const Expr *vouch_for_text(const Context *context, const Expr *expr)
{
    if (expr->is_literal)
        return expr_constant(context->binder->arena, expr->value, expr->span);
    if (!doubt_of(context, expr))
        return expr;
    return make_binary(context, "||", expr, text_constant(context, ""), expr->span);
}
