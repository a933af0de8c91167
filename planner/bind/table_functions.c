/* planner/bind/table_functions.c: the functions in FROM that make rows from values: unnest, range, and those
 * of udf/table_function.h. */
#include "base/convert.h"
#include "planner/bind/binder.h"
#include "udf/catalogue.h"

bool is_unnest(const char *name)
{
    return names_equal(name, "unnest") || names_equal(name, "explode");
}

static void define(const Context *context, Rows *rows, const char *name, Type type)
{
    ColumnId id = new_column(context, name, type);
    PUSH(context, rows->relation->defines, id);
    rows_add(context, rows, name, id);
}

static bool unnest_lists(const Context *context, const AstTable *ast, bool outer, Rows *rows)
{
    const AstExpr *call = ast->expr;
    bool counts = names_equal(call->text, "posexplode");
    const char *name = counts ? "val" : names_equal(call->text, "explode") ? "col" : "unnest";
    Relation *unnest = rows->relation = new_relation(context, REL_UNNEST, NULL, ast->span);
    if (call->args.count == 0 || (counts && call->args.count > 1))
        return bind_error(context, ast->span, "%s takes one list", call->text);
    for (uint32_t i = 0; i < call->args.count; i++) {
        const Expr *list = bind_list(context, call->args.items[i], "unnest");
        if (!list)
            return false;
        PUSH(context, unnest->exprs, list);
        define(context, rows, name, type_element(list->type));
    }
    rows_make_unique(context, rows);
    unnest->outer = outer;
    unnest->ordinal = counts || ast->ordinality;
    if (unnest->ordinal)
        define(context, rows, counts ? "pos" : "ordinality", TYPE(TYPE_BIGINT));
    if (!counts)
        return true;
    /* Hive puts the position first, and counts from 0. */
    ExprList exprs = rows_exprs(context, rows);
    const Expr *swapped[] = { make_binary(context, "-", exprs.items[1],
                                          expr_integer(context->binder->arena, 1), ast->span),
                              exprs.items[0] };
    rows->columns.count = 0;
    rows_add(context, rows, "pos", 0);
    rows_add(context, rows, "val", 0);
    rows_replace(context, rows, (ExprList){ swapped, 2, 2 });
    return true;
}

static bool are_integers(ExprList args)
{
    for (uint32_t i = 0; i < args.count; i++) {
        const Expr *arg = args.items[i];
        if (arg->kind != EXPR_CONSTANT || arg->type.id != TYPE_BIGINT || arg->value.is_null)
            return false;
    }
    return args.count >= 1 && args.count <= 3;
}

/* range(end), range(start, end[, step]); generate_series includes the end. Unlike a function, it can be
 * split. */
static bool make_range(const Context *context, const AstTable *ast, ExprList args, Rows *rows)
{
    bool includes_end = names_equal(ast->expr->text, "generate_series");
    Relation *range = rows->relation = new_relation(context, REL_RANGE, NULL, ast->span);
    range->name = includes_end ? "generate_series" : "range";
    range->start = args.count > 1 ? args.items[0]->value.integer : 0;
    range->step = args.count > 2 ? args.items[2]->value.integer : 1;
    if (range->step == 0)
        return bind_error(context, ast->expr->args.items[2]->span, "the step of %s cannot be 0", range->name);
    Int128 direction = range->step < 0 ? -1 : 1;
    Int128 length =
        ((Int128)args.items[args.count > 1]->value.integer - range->start) * direction + includes_end;
    Int128 count = length <= 0 ? 0 : (length - 1) / (range->step * direction) + 1;
    if (count > INT64_MAX)
        return bind_error(context, ast->span, "this %s has too many rows to count", range->name);
    range->row_count = (uint64_t)count;
    define(context, rows, range->name, TYPE(TYPE_BIGINT));
    return true;
}

static bool call_function(const Context *context, const AstTable *ast, Rows *rows)
{
    Binder *binder = context->binder;
    const char *name = ast->expr->text;
    if (!table_function_exists(name))
        return registry_kind(name) == FUNCTION_UNKNOWN
                   ? no_such_table_function(context, ast->expr)
                   : bind_error(context, ast->span, "\"%s\" is not a table function", name);
    if (ast->ordinality)
        return bind_error(context, ast->span, "WITH ORDINALITY is not supported with %s, only with unnest",
                          name);
    ExprList args = { 0 };
    if (!bind_exprs(context, &ast->expr->args, &args))
        return false;
    bool is_range = names_equal(name, "range") || names_equal(name, "generate_series");
    for (uint32_t i = 0; is_range && i < args.count; i++) {
        const Expr *arg = args.items[i];
        int64_t integer;
        if (arg->is_literal &&
            parse_int64(text_data(&arg->value.text), text_length(&arg->value.text), &integer))
            args.items[i] = expr_integer(binder->arena, integer);
    }
    if (is_range && are_integers(args) && !context->scope->columns.count)
        return make_range(context, ast, args, rows);
    const TableCall *call =
        table_function_bind(binder->arena, name, &args, blamed(context, ast->span), binder->err);
    if (!call)
        return false;
    rows->relation = new_relation(context, REL_TABLE_FUNCTION, NULL, ast->span);
    rows->relation->call = call;
    rows->relation->exprs = args;
    for (uint32_t i = 0; i < call->columns.count; i++)
        define(context, rows, call->columns.names[i], call->columns.types[i]);
    return true;
}

bool bind_table_function(const Context *context, const AstTable *ast, const Rows *left, bool outer,
                         Rows *rows)
{
    Steps steps = { 0 };
    Context arguments = context_for(context, "a table function", &steps, 0);
    arguments.scope = left;
    *rows = (Rows){ 0 };
    bool unnests = is_unnest(ast->expr->text) || names_equal(ast->expr->text, "posexplode");
    if (!(unnests ? unnest_lists(&arguments, ast, outer, rows) : call_function(&arguments, ast, rows)))
        return false;
    Relation *bottom = rows->relation->kind == REL_PROJECT ? rows->relation->input : rows->relation;
    if (bottom->kind != REL_RANGE)
        bottom->input = add_steps(context, left->relation, steps);
    /* In `unnest(words) AS word`, the alias names the column too. */
    if (rows->columns.count == 1 && ast->alias.name.text && !ast->alias.columns.count) {
        rows_add(context, rows, ast->alias.name.text, rows->columns.items[0].id);
        rows->columns.items[1].hidden = true;
    }
    return true;
}
