/* grammar/hive.c: Hive's own spellings, built into the nodes that the default dialect has. */
#include "grammar/hive.h"

#include <stdlib.h>

#include "base/names.h"

/* What follows the last dot of a Java class. */
static const char *class_name(Token token)
{
    const char *dot = strrchr(token.text, '.');
    return dot ? dot + 1 : token.text;
}

void ast_stored_as(Builder *builder, Token format)
{
    if (!names_equal(format.text, "textfile") && strcmp(class_name(format), "TextInputFormat") != 0)
        ast_error(builder, format.span, "STORED AS %.40s is not supported: only TEXTFILE is",
                  class_name(format));
}

void ast_serde(Builder *builder, AstStorage *storage, Token serde)
{
    const char *name = class_name(serde);
    storage->is_hive = true;
    storage->is_csv = strcmp(name, "OpenCSVSerde") == 0;
    if (storage->is_csv || strcmp(name, "LazySimpleSerDe") == 0 || strcmp(name, "MultiDelimitSerDe") == 0)
        return;
    ast_error(builder, serde.span, "ROW FORMAT SERDE %.60s is not supported", name);
    if (strcmp(name, "RegexSerDe") == 0)
        error_hint(builder->err, "A view over read_regex(path, pattern) does the same.");
}

void ast_properties(Builder *builder, AstStorage *storage, AstItems properties)
{
    for (uint32_t i = 0; i < properties.count; i++)
        ARRAY_PUSH(builder->arena, storage->properties, properties.items[i]);
}

AstStatement *ast_for_each_partition(AstStatement *first, AstStatementKind kind, AstName table)
{
    for (AstStatement *each = first; each; each = each->next) {
        each->kind = kind;
        each->name = table;
    }
    return first;
}

/* stack(2, a, b, c, d) has the columns [a, c] and [b, d]. */
static AstExprs stacked_columns(Builder *builder, const AstExpr *call)
{
    AstExprs columns = { 0 };
    const AstExpr *first = call->args.items[0];
    uint32_t values = call->args.count - 1;
    unsigned long rows = first->kind == AST_NUMBER ? strtoul(first->text, NULL, 10) : 0;
    if (rows == 0 || rows > values) {
        ast_error(builder, first->span,
                  "stack needs its number of rows first, and then at least so many values");
        return columns;
    }
    uint32_t width = (uint32_t)((values + rows - 1) / rows);
    for (uint32_t column = 0; column < width; column++) {
        AstExprs cells = { 0 };
        for (uint32_t at = column; at < rows * width; at += width)
            ARRAY_PUSH(builder->arena, cells,
                       at < values ? call->args.items[1 + at] : ast_node(builder, AST_NULL, call->span));
        ARRAY_PUSH(builder->arena, columns, ast_call(builder, "list_value", cells, call->span));
    }
    return columns;
}

/* parse_url_tuple(url, 'HOST', 'QUERY:id') has the columns [parse_url(url, 'HOST')] and
 * [parse_url(url, 'QUERY', 'id')]. */
static AstExprs url_columns(Builder *builder, const AstExpr *call)
{
    AstExprs columns = { 0 };
    for (uint32_t i = 1; i < call->args.count; i++) {
        AstExpr *part = call->args.items[i], *key = NULL;
        const char *colon = part->kind == AST_STRING ? strchr(part->text, ':') : NULL;
        if (colon) {
            key = arena_copy(builder->arena, part, sizeof *part);
            part->length = (uint32_t)(colon - part->text);
            key->text = colon + 1;
            key->length -= part->length + 1;
        }
        AstExpr *value = ast_operator(builder, "parse_url", call->span, call->args.items[0], part, key);
        ARRAY_PUSH(builder->arena, columns,
                   ast_call(builder, "list_value", ast_one(builder, value), call->span));
    }
    return columns;
}

AstTable *ast_lateral_view(Builder *builder, AstJoinKind kind, AstTable *left, AstTable *view)
{
    AstExpr *call = view->expr;
    bool stacks = names_equal(call->text, "stack");
    if (call->args.count > 1 && (stacks || names_equal(call->text, "parse_url_tuple"))) {
        call->args = stacks ? stacked_columns(builder, call) : url_columns(builder, call);
        call->text = "unnest";
        for (uint32_t i = view->alias.columns.count; i < call->args.count; i++)
            ARRAY_PUSH(
                builder->arena, view->alias.columns,
                (AstName){ arena_printf(builder->arena, "%s%u", stacks ? "col" : "c", i), call->span });
    }
    return left ? ast_join(builder, kind, left, view) : view;
}

AstExpr *ast_name_columns(Builder *builder, AstExpr *call, AstNames names)
{
    if (call->kind == AST_CALL)
        ast_modifiers(builder, call)->columns = names;
    else
        ast_error(builder, call->span, "only a table function takes a list of names");
    return call;
}

static bool yields_columns(const AstExpr *item)
{
    return item->kind == AST_CALL &&
           ((item->modifiers && item->modifiers->columns.count) || names_equal(item->text, "posexplode") ||
            names_equal(item->text, "stack") || names_equal(item->text, "parse_url_tuple"));
}

void ast_move_table_function(Builder *builder, AstSelect *select)
{
    if (select->items.count != 1 || !yields_columns(select->items.items[0].expr))
        return;
    AstItem *item = &select->items.items[0];
    AstExpr *call = item->expr;
    AstTable *view = ast_table_call(builder, (Token){ .text = call->text }, call->args, call->span);
    view->alias.name = (AstName){ "lateral view", call->span };
    if (call->modifiers)
        view->alias.columns = call->modifiers->columns;
    else if (item->name.text)
        ARRAY_PUSH(builder->arena, view->alias.columns, item->name);
    select->from = ast_lateral_view(builder, AST_INNER, select->from, view);
    *item = (AstItem){ .expr = ast_star(builder, view->alias.name.text, call->span) };
}
