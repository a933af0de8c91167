/* planner/bind/calls.c: what name(...) means. In order: the script's own function, Hive's in that dialect, a
 * built-in or plug-in one, the prelude's. A prelude is parsed only when the search reaches it. */
#include "planner/bind/binder.h"

static const char *const unsupported_functions[] = {
    "map",          "str_to_map", "map_keys",        "map_values",  "named_struct",
    "struct_pack",  "row",        "reflect",         "java_method", "inline",
    "stack",        "json_tuple", "get_json_object", "read_json",   "read_json_auto",
    "read_parquet", "read_xlsx",  "parse_url_tuple",
};

static void offer_functions(const SqlFunctions *functions, NearestName *nearest)
{
    for (uint32_t i = 0; i < functions->count; i++)
        nearest_name_offer(nearest, functions->items[i].name);
}

void *no_such_function(const Context *context, const AstExpr *call)
{
    Catalog *catalog = context->binder->catalog;
    if (names_equal(call->text, "columns"))
        return bind_error(
            context, call->span,
            "COLUMNS is not supported here: an item or a condition may hold one set of columns");
    for (size_t i = 0; i < COUNT_OF(unsupported_functions); i++) {
        if (names_equal(call->text, unsupported_functions[i]))
            return bind_error(context, call->span, "%s() is not supported", unsupported_functions[i]);
    }
    NearestName nearest = { .wanted = call->text };
    offer_functions(&catalog->functions, &nearest);
    offer_functions(catalog_prelude(catalog, DIALECT_MRSQL), &nearest);
    offer_functions(catalog_prelude(catalog, context->dialect), &nearest);
    if (nearest.best && names_equal(nearest.best, call->text))
        return bind_error(context, call->span, "function \"%s\" does not take %u %s", call->text,
                          call->args.count, call->args.count == 1 ? "argument" : "arguments");
    const char *built_in = registry_nearest(call->text);
    if (built_in)
        nearest_name_offer(&nearest, built_in);
    bind_error(context, call->span, "function \"%s\" does not exist", call->text);
    return bind_suggest(context, nearest.best);
}

bool check_allowed(const Context *context, unsigned what, const AstExpr *call)
{
    if (context->allowed & what)
        return true;
    const char *thing = what == ALLOW_AGGREGATES ? "an aggregate"
                        : what == ALLOW_WINDOWS  ? "a window function"
                                                 : "unnest";
    bind_error(context, call->span, "%s is not allowed in %s", thing, context->clause);
    if (what == ALLOW_AGGREGATES && strcmp(context->clause, "WHERE") == 0)
        return bind_hint(context, "HAVING filters groups.");
    if (what == ALLOW_WINDOWS &&
        (strcmp(context->clause, "WHERE") == 0 || strcmp(context->clause, "HAVING") == 0))
        return bind_hint(context, "QUALIFY filters on a window.");
    return false;
}

bool bind_arguments(const Context *context, const AstExpr *call, ExprList *args)
{
    const AstExpr *only = call->args.count == 1 ? call->args.items[0] : NULL;
    if (only && only->kind == AST_STAR && !only->table && names_equal(call->text, "count"))
        return true;
    return bind_exprs(context, &call->args, args);
}

static const SqlFunction *find_override(const Context *context, const char *name, const AstExpr *call)
{
    Catalog *catalog = context->binder->catalog;
    if (context->blame)
        return NULL; /* A prelude means the built-in functions. */
    const SqlFunction *function = find_function(&catalog->functions, call->text, call->args.count);
    if (!function && context->dialect == DIALECT_HIVE)
        function = find_function(catalog_prelude(catalog, DIALECT_HIVE), name, call->args.count);
    return function;
}

static const Expr *bind_scalar(const Context *context, const char *name, const AstExpr *call,
                               const SqlFunction *function)
{
    if (call->modifiers)
        return bind_error(context, call->span, "\"%s\" is not an aggregate or a window function", call->text);
    if (function)
        return inline_function(context, function, call);
    if (is_unnest(name))
        return bind_unnest(context, call);
    if (names_equal(name, "grouping") || names_equal(name, "grouping_id"))
        return bind_grouping(context, call);
    if (takes_lambda(name, call))
        return bind_lambda_call(context, name, call);
    ExprList args = { 0 };
    return bind_arguments(context, call, &args) ? make_call(context, name, args, call->span) : NULL;
}

const Expr *bind_call(const Context *context, const AstExpr *ast)
{
    const char *name = context->dialect == DIALECT_HIVE ? hive_name(ast->text) : ast->text;
    const SqlFunction *function = find_override(context, name, ast);
    if (function || is_unnest(name) || names_equal(name, "grouping") || names_equal(name, "grouping_id"))
        return bind_scalar(context, name, ast, function);
    FunctionKind kind = registry_kind(name);
    if ((kind == FUNCTION_AGGREGATE || kind == FUNCTION_WINDOW) && ast->modifiers && ast->modifiers->window)
        return bind_window(context, name, ast);
    switch (kind) {
    case FUNCTION_SCALAR:
        return bind_scalar(context, name, ast, NULL);
    case FUNCTION_AGGREGATE:
        return bind_aggregate(context, name, ast);
    case FUNCTION_WINDOW:
        return bind_error(context, ast->span, "the window function \"%s\" needs an OVER clause", ast->text);
    case FUNCTION_TABLE:
        return bind_error(context, ast->span, "\"%s\" is a table function, and belongs in FROM", ast->text);
    default:
        function =
            find_function(catalog_prelude(context->binder->catalog, DIALECT_MRSQL), name, ast->args.count);
        return function ? bind_scalar(context, name, ast, function) : no_such_function(context, ast);
    }
}
