/* planner/bind/items.c: the select list: its names, its stars, and the terms of other clauses that refer to
 * it. */
#include <stdlib.h>

#include "planner/bind/binder.h"

static void add_item(const Context *context, Items *items, Item item)
{
    item.hash = name_hash(item.name);
    PUSH(context, *items, item);
}

static bool is_named(const ScopeColumn *column, const AstExpr *ast)
{
    return ast->kind == AST_COLUMN && names_equal(column->name, ast->text) &&
           (!ast->table || (column->table && names_equal(column->table, ast->table)));
}

static bool in_star(const ScopeColumn *column, const AstExpr *star)
{
    if (column->hidden)
        return false;
    return star->table ? column->table && names_equal(column->table, star->table) : !column->only_qualified;
}

/* What `ast`, a star, makes of `column`; no name if it leaves it out. */
static Item star_item(const Context *context, const AstExpr *ast, const ScopeColumn *column)
{
    const AstStar *star = ast->star;
    Item item = { .name = column->name,
                  .column = column,
                  .source = column_at(context, column->id, ast->span) };
    for (uint32_t i = 0; i < star->exclude.count; i++) {
        if (is_named(column, star->exclude.items[i]))
            return (Item){ 0 };
    }
    for (uint32_t i = 0; i < star->replace.count; i++) {
        if (names_equal(column->name, star->replace.items[i].name.text))
            item = (Item){ .ast = star->replace.items[i].expr, .name = column->name, .has_alias = true };
    }
    for (uint32_t i = 0; i < star->rename.count; i++) {
        if (is_named(column, star->rename.items[i].expr)) {
            item.name = star->rename.items[i].name.text;
            item.has_alias = true;
        }
    }
    return item;
}

bool check_in_star(const Context *context, const AstExpr *star, const AstExpr *name)
{
    if (name->kind != AST_COLUMN)
        return bind_error(context, name->span, "only a column can be renamed");
    for (uint32_t i = 0; i < context->scope->columns.count; i++) {
        const ScopeColumn *column = &context->scope->columns.items[i];
        if (in_star(column, star) && is_named(column, name))
            return true;
    }
    return no_such_column(context, name);
}

static bool check_star(const Context *context, const AstExpr *ast)
{
    const AstStar *star = ast->star;
    for (uint32_t i = 0; i < star->exclude.count; i++) {
        if (!check_in_star(context, ast, star->exclude.items[i]))
            return false;
    }
    for (uint32_t i = 0; i < star->replace.count + star->rename.count; i++) {
        bool renames = i >= star->replace.count;
        const AstItem *item =
            renames ? &star->rename.items[i - star->replace.count] : &star->replace.items[i];
        if (!item->name.text)
            return bind_error(context, item->expr->span, "AS and a column's name must follow this");
        AstExpr replaced = { .kind = AST_COLUMN, .text = item->name.text, .span = item->name.span };
        if (!check_in_star(context, ast, renames ? item->expr : &replaced))
            return false;
    }
    return true;
}

static bool expand_star(const Context *context, const AstExpr *ast, Items *items)
{
    bool found = false;
    if (!check_star(context, ast))
        return false;
    for (uint32_t i = 0; i < context->scope->columns.count; i++) {
        if (!in_star(&context->scope->columns.items[i], ast))
            continue;
        Item item = star_item(context, ast, &context->scope->columns.items[i]);
        if (item.name)
            add_item(context, items, item);
        found = true;
    }
    if (!found && ast->table)
        return bind_error(context, ast->span, "table \"%s\" is not in the FROM clause", ast->table);
    return found || bind_error(context, ast->span, "* needs a FROM clause with a column");
}

bool star_columns(const Context *context, const AstExpr *star, AstItems *columns)
{
    Items items = { 0 };
    if (!expand_star(context, star, &items))
        return false;
    for (uint32_t i = 0; i < items.count; i++) {
        const Item *item = &items.items[i];
        AstExpr column = { .kind = AST_COLUMN, .span = star->span };
        if (item->column) {
            column.table = item->column->table;
            column.text = item->column->name;
        }
        PUSH(context, *columns,
             (AstItem){ arena_copy(context->binder->arena, item->ast ? item->ast : &column, sizeof column),
                        { item->name, star->span } });
    }
    return true;
}

/* A column keeps the spelling that its table gives it. */
const char *item_name(const Context *context, const AstExpr *ast)
{
    uint32_t found[2];
    if (ast->kind != AST_COLUMN)
        return context->dialect == DIALECT_HIVE ? hive_item_name(context, ast)
                                                : span_text(context, ast->span);
    return rows_find(context->scope, ast->table, ast->text, found)
               ? context->scope->columns.items[found[0]].name
               : ast->text;
}

static bool list_item(const Context *context, AstItem written)
{
    AstItems repeats = { 0 };
    if (!expand_columns(context, written, &repeats))
        return false;
    for (uint32_t i = 0; i < repeats.count; i++) {
        const AstItem *ast = &repeats.items[i];
        add_item(context, &context->block->items,
                 (Item){ .ast = ast->expr,
                         .name = ast->name.text ? ast->name.text : item_name(context, ast->expr),
                         .has_alias = ast->name.text });
    }
    return true;
}

bool list_items(const Context *context)
{
    Block *block = context->block;
    const AstItems *items = &block->ast->items;
    for (uint32_t i = 0; i < items->count; i++) {
        const AstItem *ast = &items->items[i];
        if (!(ast->expr->kind == AST_STAR ? expand_star(context, ast->expr, &block->items)
                                          : list_item(context, *ast)))
            return false;
        if (block->items.count > MAX_COLUMNS)
            return bind_error(context, ast->expr->span, "a query can have at most %d columns", MAX_COLUMNS);
    }
    block->visible_count = block->items.count;
    return block->items.count || bind_error(context, items->count ? items->items[0].expr->span : NO_SPAN,
                                            "no column is left to select");
}

/* An item sees only the aliases before it, so none can lead back to itself. */
const Expr *bind_item(const Context *context, const Item *item)
{
    Context own = *context;
    own.alias_count = (uint32_t)(item - context->block->items.items);
    return item->ast ? bind_expr(&own, item->ast) : item->source;
}

bool find_position(const Context *context, const AstExpr *ast, Item **item)
{
    Block *block = context->block;
    char *end;
    *item = NULL;
    long long position = ast->kind == AST_NUMBER ? strtoll(ast->text, &end, 10) : 0;
    if (ast->kind != AST_NUMBER || *end)
        return true;
    if (position < 1 || position > block->visible_count)
        return bind_error(context, ast->span, "%s position %s is not in the select list, which has %u %s",
                          context->clause, ast->text, block->visible_count,
                          block->visible_count == 1 ? "column" : "columns");
    *item = &block->items.items[position - 1];
    return true;
}

/* Here a result's column comes before one of FROM. After UNION it may also be named as its branch
 * wrote it. */
static Item *find_result(const Context *context, const AstExpr *ast)
{
    Block *block = context->block;
    bool is_name = ast->kind == AST_COLUMN && (!ast->table || !block->ast->from);
    if (!is_name && block->ast->from)
        return NULL;
    const char *name = is_name ? ast->text : span_text(context, ast->span);
    Item *found = find_alias(context, name);
    if (found)
        return found;
    uint64_t hash = name_hash(name);
    for (uint32_t i = 0; i < block->visible_count; i++) {
        Item *item = &block->items.items[i];
        if (item->hash != hash || !names_equal(item->name, name))
            continue;
        if (found)
            return NULL;
        found = item;
    }
    return found;
}

bool bind_term(const Context *context, const AstExpr *ast, uint32_t *index)
{
    Block *block = context->block;
    Item *item;
    if (!find_position(context, ast, &item))
        return false;
    if (item || (item = find_result(context, ast))) {
        *index = (uint32_t)(item - block->items.items);
        return true;
    }
    const Expr *expr = bind_expr(context, ast);
    if (!expr)
        return false;
    for (*index = 0; *index < block->items.count; ++*index) {
        if (same_value(block->items.items[*index].expr, expr))
            return true;
    }
    add_item(context, &block->items, (Item){ .ast = ast, .name = item_name(context, ast), .expr = expr });
    return true;
}
