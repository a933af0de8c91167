/* planner/bind/doubts.c: refuses the uses of a text column that would be silently wrong if, as seems likely,
 * it holds numbers or dates that could not be read as such. */
#include "base/convert.h"
#include "planner/bind/binder.h"

const SourceColumn *doubt_of(const Context *context, const Expr *expr)
{
    const SourceColumn *origin = origin_of(context, expr);
    return origin && origin->doubt ? origin : NULL;
}

static bool refuse(const Context *context, const Expr *expr, const SourceColumn *origin)
{
    const char *written = span_text(context, expr->span);
    if (!strcasestr(written, origin->name) || strchr(written, '('))
        written = arena_printf(context->binder->arena, "\"%s\"", origin->name);
    bind_error(context, expr->span, "column \"%s\" %s", origin->name, origin->problem);
    if (origin->doubt != DOUBT_STRAYS)
        return bind_hint(context, "%s CAST(%s AS TEXT) takes it as text.", origin->remedy, written);
    return bind_hint(context, "%s TRY_CAST(%s AS DOUBLE) orders it as numbers, and CAST(%s AS TEXT) as text.",
                     origin->remedy, written, written);
}

bool check_orderable(const Context *context, const Expr *expr)
{
    const SourceColumn *origin = doubt_of(context, expr);
    return !origin || refuse(context, expr, origin);
}

static bool is_date(const Expr *expr)
{
    int64_t micros;
    if (expr->is_literal)
        return parse_timestamp(text_data(&expr->value.text), text_length(&expr->value.text), &micros);
    return expr->type.id == TYPE_DATE || expr->type.id == TYPE_TIMESTAMP;
}

/* Whether `expr` is `column` made into what its doubt is about. */
static bool is_guess(const Expr *expr, const Expr *column, Doubt doubt)
{
    return expr_is_call(expr, "cast") &&
           (expr->args[0] == column ? (doubt == DOUBT_DATE ? is_date(expr) : type_is_number(expr->type))
                                    : is_guess(expr->args[0], column, doubt));
}

bool check_conversions(const Context *context, ExprList given, ExprList converted)
{
    for (uint32_t i = 0; i < given.count; i++) {
        const SourceColumn *origin = doubt_of(context, given.items[i]);
        for (uint32_t at = 0; origin && origin->doubt != DOUBT_STRAYS && at < converted.count; at++)
            if (is_guess(converted.items[at], given.items[i], origin->doubt))
                return refuse(context, given.items[i], origin);
    }
    return true;
}

/* `result` is the call of `name` on `given`, or NULL if that failed. */
bool check_doubtful_uses(const Context *context, const char *name, ExprList given, const Expr *result)
{
    if (!result)
        return true;
    bool orders = (name[0] == '<' || name[0] == '>') && strcmp(name, "<>") != 0;
    bool compares = given.count > 1 && (strchr("=<>", name[0]) || strcmp(name, "in") == 0);
    for (uint32_t i = 0; compares && i < given.count; i++) {
        const SourceColumn *origin = doubt_of(context, given.items[i]);
        if (origin && origin->doubt == DOUBT_DATE && (orders || is_date(given.items[i ? 0 : 1])))
            return refuse(context, given.items[i], origin);
    }
    return check_conversions(context, given, (ExprList){ &result, 1, 1 }) &&
           check_conversions(context, given, (ExprList){ (const Expr **)result->args, result->arg_count, 0 });
}

/* CAST(text AS TEXT) says that text is meant. The result is a value that the checks above do
 * not recognise. */
const Expr *vouch_for_text(const Context *context, const Expr *expr)
{
    if (expr->is_literal)
        return expr_constant(context->binder->arena, expr->value, expr->span);
    if (!doubt_of(context, expr))
        return expr;
    return make_binary(context, "||", expr, text_constant(context, ""), expr->span);
}
