/* planner/bind/written.c: a file's column of inferred type has a value, and the text that the file holds for
 * it. This tells which of the two a query means; planner/rewrite/verbatim.c fetches the text. */
#include "planner/bind/binder.h"
#include "udf/scalar.h"

static bool has_own_spelling(const Context *context, const Expr *expr)
{
    const SourceColumn *origin = origin_of(context, expr);
    return origin && column_is_inferred(origin) && origin->type.id != TYPE_TEXT;
}

/* Whether a number or date in that place can only be taken as text. */
static bool takes_only_text(const char *name, uint32_t arg)
{
    bool takes_text = false;
    for (const ScalarOverload *each = registry_find_scalar(name); each; each = each->next) {
        if (arg >= scalar_parameter_count(each->function) || each->function->args[arg] == TYPE_LIST)
            continue;
        if (each->function->args[arg] != TYPE_TEXT)
            return false;
        takes_text = true;
    }
    return takes_text;
}

const Expr *as_written(const Context *context, const Expr *expr)
{
    if (!has_own_spelling(context, expr) || column_is_plain_integer(origin_of(context, expr)))
        return expr;
    return expr_unary(context->binder->arena, "as_written", expr, expr->span, context->binder->err);
}

/* Whoever writes replace(price, ',', '.') is looking at the file, not at the type that was inferred. */
void pass_as_written(const Context *context, const char *name, ExprList args)
{
    for (uint32_t i = 0; i < args.count; i++)
        if (has_own_spelling(context, args.items[i]) && takes_only_text(name, i))
            args.items[i] = as_written(context, args.items[i]);
}

/* CAST(day AS DATE) binds to the column itself if that is a DATE already, and would then be copied to the
 * output as 1/31/2024. The result here is the same value, but no copy. */
const Expr *keep_computed(const Context *context, const AstExpr *ast, const Expr *expr)
{
    if (!expr || !ast || ast->kind == AST_COLUMN || !has_own_spelling(context, expr))
        return expr;
    const Expr *args[] = { make_unary(context, "is_null", expr, expr->span), expr, expr };
    return make_lazy(context, EXPR_CASE, (ExprList){ args, COUNT_OF(args), 0 }, expr->span);
}
