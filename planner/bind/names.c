/* planner/bind/names.c: what a name in an expression means.
 *
 * In order: a parameter of the lambda or SQL function that it is in; a column of FROM; an alias in the select
 * list; the one select item that calls a function of that name; then the same in each enclosing query. A
 * function's body never sees its caller's names. */
#include "planner/bind/binder.h"

#define HINT_COLUMNS 12

static Item *find_caller(const Context *context, const char *name)
{
    Item *found = NULL;
    for (uint32_t i = 0; i < context->alias_count; i++) {
        Item *item = &context->block->items.items[i];
        if (!item->ast || item->ast->kind != AST_CALL || !names_equal(item->ast->text, name))
            continue;
        if (found)
            return NULL;
        found = item;
    }
    return found;
}

Item *find_alias(const Context *context, const char *name)
{
    uint64_t hash = name_hash(name);
    for (uint32_t i = context->alias_count; i-- > 0;) {
        Item *item = &context->block->items.items[i];
        if (item->hash == hash && item->has_alias && names_equal(item->name, name))
            return item;
    }
    return NULL;
}

Item *find_item(const Context *context, const AstExpr *column)
{
    if (column->kind != AST_COLUMN || column->table)
        return NULL;
    Item *item = find_alias(context, column->text);
    return item ? item : find_caller(context, column->text);
}

bool is_local_name(const Context *context, const AstExpr *column)
{
    uint32_t found[2];
    return rows_find(context->scope, column->table, column->text, found) || find_item(context, column);
}

/* In the select list and ORDER BY an item is computed once. Elsewhere its expression is bound again. */
static const Expr *bind_alias(const Context *context, Item *item, Span span)
{
    if (item->key && context->allowed & ALLOW_AGGREGATES)
        return item->key;
    if (item->expr && context->steps == &context->block->item_steps) {
        context->block->aggregate_uses += item->has_aggregate;
        return item->expr = evaluate_once(context, item->expr);
    }
    const Expr *expr = bind_item(context, item);
    if (expr && expr->is_volatile) {
        bind_error(context, span, "\"%s\" cannot be used in %s, since it would be computed anew", item->name,
                   context->clause);
        return bind_hint(context, "Compute it in a subquery.");
    }
    return expr;
}

/* In `SELECT sum(n) AS n ... GROUP BY k HAVING n > 1` the column n has no value, so the alias is meant. */
static bool is_out_of_reach(const Context *context, ColumnId id)
{
    if (!(context->allowed & ALLOW_AGGREGATES) || !block_is_grouped(context->block))
        return false;
    const ExprList *keys = &context->block->aggregate.exprs;
    for (uint32_t i = 0; i < keys->count; i++) {
        if (expr_reads_range(keys->items[i], id, id + 1))
            return false;
    }
    return true;
}

static const Expr *bind_local_name(const Context *context, const AstExpr *ast)
{
    uint32_t found[2], count = rows_find(context->scope, ast->table, ast->text, found);
    if (count == 0)
        return bind_alias(context, find_item(context, ast), ast->span);
    const ScopeColumn *column = &context->scope->columns.items[found[0]];
    Item *item = ast->table || !(context->allowed & ALLOW_AGGREGATES) ? NULL : find_alias(context, ast->text);
    if (item && is_out_of_reach(context, column->id))
        return bind_alias(context, item, ast->span);
    if (count == 1)
        return column_at(context, column->id, ast->span);
    const ScopeColumn *other = &context->scope->columns.items[found[1]];
    bind_error(context, ast->span, "column \"%s\" is ambiguous", ast->text);
    if (!column->table || !other->table || names_equal(column->table, other->table))
        return bind_hint(context, "Give each table a name of its own with AS.");
    return bind_hint(context, "Write %s.%s or %s.%s.", column->table, column->name, other->table,
                     other->name);
}

const Expr *import_from(Outer *outer, const Context *inner, const Expr *expr)
{
    const Context *home = outer->context;
    if (expr && home->allowed & ALLOW_AGGREGATES && home->block->has_keys)
        expr = regroup(home, expr);
    if (!expr || !expr->reads_column)
        return expr;
    for (Outer *link = inner->outer; link != outer->next; link = link->next)
        link->crossed = true;
    Imports *imports = &outer->imports;
    for (uint32_t i = 0; i < imports->exprs.count; i++) {
        if (expr_equal(imports->exprs.items[i], expr))
            return column_at(inner, imports->ids.items[i], expr->span);
    }
    ColumnId id = expr->kind == EXPR_COLUMN ? expr->column : new_column_for(inner, NULL, expr);
    PUSH(inner, imports->ids, id);
    PUSH(inner, imports->exprs, expr);
    return column_at(inner, id, expr->span);
}

bool is_imported(const Context *context, ColumnId id)
{
    for (const Outer *link = context->outer; link; link = link->next) {
        for (uint32_t i = 0; i < link->imports.ids.count; i++) {
            if (link->imports.ids.items[i] == id)
                return true;
        }
    }
    return false;
}

/* The contexts whose names `context` sees, innermost first. */
static const Context *next_context(const Context *context, Outer **link)
{
    if (context->in_body)
        return NULL;
    *link = *link ? (*link)->next : context->outer;
    while (*link && !(*link)->context)
        *link = (*link)->next;
    return *link ? (*link)->context : NULL;
}

static void offer_names(const Context *context, const char *table, NearestName *columns, NearestName *tables)
{
    if (context->in_body) {
        frame_offer_names(context->frame, columns);
        return;
    }
    for (uint32_t i = 0; context->scope && i < context->scope->columns.count; i++) {
        const ScopeColumn *column = &context->scope->columns.items[i];
        if (!table || (column->table && names_equal(column->table, table)))
            nearest_name_offer(columns, column->name);
        if (table && column->table)
            nearest_name_offer(tables, column->table);
    }
    for (uint32_t i = 0; !table && i < context->alias_count; i++) {
        if (context->block->items.items[i].has_alias)
            nearest_name_offer(columns, context->block->items.items[i].name);
    }
}

static void *hint_columns(const Context *context, const char *table)
{
    Buffer list = { 0 };
    uint32_t count = 0;
    for (uint32_t i = 0; context->scope && i < context->scope->columns.count && count <= HINT_COLUMNS; i++) {
        const ScopeColumn *column = &context->scope->columns.items[i];
        if (column->hidden || (table && !(column->table && names_equal(column->table, table))))
            continue;
        buffer_printf(&list, "%s%.30s", count ? ", " : "", count < HINT_COLUMNS ? column->name : "..");
        count++;
    }
    if (count)
        bind_hint(context, "The columns are %s.", buffer_string(&list));
    buffer_free(&list);
    return NULL;
}

void *no_such_column(const Context *context, const AstExpr *ast)
{
    NearestName columns = { .wanted = ast->text }, tables = { .wanted = ast->table };
    Outer *link = NULL;
    for (const Context *at = context; at; at = next_context(at, &link))
        offer_names(at, ast->table, &columns, &tables);
    if (ast->table && !(tables.best && names_equal(tables.best, ast->table))) {
        bind_error(context, ast->span, "table \"%s\" is not in the FROM clause", ast->table);
        return bind_suggest(context, tables.best);
    }
    bind_error(context, ast->span, "column \"%s\" does not exist", ast->text);
    if (columns.best)
        return bind_suggest(context, columns.best);
    if (context->in_body)
        return bind_hint(context, "A function sees only its parameters.");
    if (!ast->table && ast->span.source[ast->span.start] == '"')
        return bind_hint(context, "Double quotes enclose a name; text goes within single quotes.");
    return hint_columns(context, ast->table);
}

static const Expr *bind_special_name(const Context *context, const AstExpr *ast)
{
    if (ast->table)
        return no_such_column(context, ast);
    if (names_equal(ast->text, "current_date"))
        return make_call(context, "current_date", (ExprList){ 0 }, ast->span);
    if (names_equal(ast->text, "current_timestamp") || names_equal(ast->text, "localtimestamp"))
        return make_call(context, "now", (ExprList){ 0 }, ast->span);
    if (names_equal(ast->text, "grouping__id"))
        return bind_grouping(context, ast);
    if (names_equal(ast->text, "input__file__name"))
        return bind_column(context, &(AstExpr){ .kind = AST_COLUMN, .text = "filename", .span = ast->span });
    return no_such_column(context, ast);
}

const Expr *bind_column(const Context *context, const AstExpr *ast)
{
    bool is_parameter = context->frame && !ast->table && frame_has_parameter(context->frame, ast->text);
    Outer *link = NULL;
    for (const Context *at = context; at; at = next_context(at, &link)) {
        const Expr *expr;
        if (!bind_lambda_parameter(at, ast, &expr)) {
            if (is_parameter ? !at->in_body : at->in_body || !is_local_name(at, ast))
                continue;
            Context outside = *at; /* An alias's expression does not see a lambda around its use. */
            outside.lambda = NULL;
            expr = is_parameter ? bind_argument(at, ast->text) : bind_local_name(&outside, ast);
        }
        return link ? import_from(link, context, expr) : expr;
    }
    return bind_special_name(context, ast);
}
