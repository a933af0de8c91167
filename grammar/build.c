/* grammar/build.c: builds nodes, and spells the syntax that is only shorthand as what it stands for. */
#include "grammar/build.h"

#include <stdio.h>

#include "base/names.h"
#include "grammar/hive.h"

void ast_error(Builder *builder, Span span, const char *format, ...)
{
    if (builder->failed)
        return;
    char message[256];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    error_set(builder->err, ERR_SYNTAX, span, "%s", message);
    builder->failed = true;
}

void ast_refusal(Builder *builder, Span span, const char *feature)
{
    ast_error(builder, span, "%s is not supported", feature);
}

AstExpr *ast_node(Builder *builder, AstKind kind, Span span)
{
    AstExpr *node = ARENA_NEW(builder->arena, AstExpr, 1);
    node->kind = kind;
    node->span = span;
    return node;
}

AstExpr *ast_leaf(Builder *builder, AstKind kind, Token token)
{
    AstExpr *node = ast_node(builder, kind, token.span);
    size_t sigil = kind == AST_PARAMETER;
    node->text = token.text + sigil;
    node->length = token.length - (uint32_t)sigil;
    return node;
}

AstExpr *ast_column(Builder *builder, const char *table, Token name, Span span)
{
    AstExpr *node = ast_leaf(builder, AST_COLUMN, name);
    node->table = table;
    node->span = span;
    ARRAY_PUSH(builder->arena, builder->mentions, node);
    return node;
}

AstExpr *ast_list(Builder *builder, AstKind kind, AstExprs args, Span span)
{
    AstExpr *node = ast_node(builder, kind, span);
    node->args = args;
    return node;
}

AstNames ast_names(Builder *builder, Token first, AstNames rest)
{
    AstNames names = { 0 };
    ARRAY_PUSH(builder->arena, names, token_name(first));
    for (uint32_t i = 0; i < rest.count; i++)
        ARRAY_PUSH(builder->arena, names, rest.items[i]);
    return names;
}

AstExprs ast_one(Builder *builder, AstExpr *expr)
{
    AstExprs list = { 0 };
    ARRAY_PUSH(builder->arena, list, expr);
    return list;
}

AstExprs ast_fields(Builder *builder, AstExpr *expr)
{
    return expr->kind == AST_ROW ? expr->args : ast_one(builder, expr);
}

AstExpr *ast_operator(Builder *builder, const char *name, Span span, AstExpr *a, AstExpr *b, AstExpr *c)
{
    AstExpr *node = ast_node(builder, AST_OPERATOR, span);
    AstExpr *operands[] = { a, b, c };
    node->text = name;
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        if (operands[i])
            ARRAY_PUSH(builder->arena, node->args, operands[i]);
    }
    return node;
}

AstExpr *ast_binary(Builder *builder, const char *name, AstExpr *a, AstExpr *b)
{
    return ast_operator(builder, name, span_join(a->span, b->span), a, b, NULL);
}

AstExpr *ast_not(Builder *builder, bool negate, AstExpr *expr)
{
    return negate ? ast_operator(builder, "not", expr->span, expr, NULL, NULL) : expr;
}

/* The sign joins a number, so that the smallest BIGINT can be written. */
AstExpr *ast_negative(Builder *builder, Span span, AstExpr *expr)
{
    if (expr->kind != AST_NUMBER || expr->text[0] == '-')
        return ast_operator(builder, "-", span, expr, NULL, NULL);
    expr->text = arena_printf(builder->arena, "-%s", expr->text);
    expr->length++;
    expr->span = span;
    return expr;
}

AstExpr *ast_logic(Builder *builder, AstKind kind, AstExpr *a, AstExpr *b)
{
    AstExpr *node = a->kind == kind ? a : ast_list(builder, kind, ast_one(builder, a), a->span);
    ARRAY_PUSH(builder->arena, node->args, b);
    node->span.end = b->span.end;
    return node;
}

AstExpr *ast_like(Builder *builder, Token like, AstExpr *text, AstExpr *pattern, AstExpr *escape)
{
    bool takes_escape = strstr(like.operator_name, "like");
    Span span = span_join(text->span, (escape ? escape : pattern)->span);
    if (escape && !takes_escape)
        ast_error(builder, escape->span, "ESCAPE goes only with LIKE and ILIKE");
    bool may_hold_backslash = pattern->kind != AST_STRING || strchr(pattern->text, '\\');
    if (!escape && takes_escape && builder->dialect == DIALECT_HIVE && may_hold_backslash)
        escape = ast_leaf(builder, AST_STRING, (Token){ .text = "\\", .length = 1, .span = like.span });
    AstExpr *match = ast_operator(builder, like.operator_name, span, text, pattern, escape);
    return ast_not(builder, like.kind == TK_NOT_LIKE, match);
}

AstExpr *ast_prefixed(Builder *builder, AstKind kind, AstExpr *first, AstExprs rest, Span span)
{
    ARRAY_PUSH(builder->arena, rest, first);
    memmove(rest.items + 1, rest.items, (rest.count - 1) * sizeof(AstExpr *));
    rest.items[0] = first;
    return ast_list(builder, kind, rest, span);
}

AstExpr *ast_cast(Builder *builder, AstKind kind, AstExpr *expr, AstType type, Span span)
{
    AstExpr *node = ast_list(builder, kind, ast_one(builder, expr), span);
    node->type = arena_copy(builder->arena, &type, sizeof type);
    return node;
}

AstExpr *ast_subquery(Builder *builder, AstKind kind, AstQuery *query, Span span)
{
    AstExpr *node = ast_node(builder, kind, span);
    node->query = query;
    return node;
}

static const char *opposite(const char *comparison)
{
    static const char *const pairs[] = {
        "=", "<>", "<", ">=", ">", "<=", "is_not_distinct_from", "is_distinct_from",
    };
    size_t at = 0;
    while (strcmp(pairs[at], comparison) != 0)
        at++;
    return pairs[at ^ 1];
}

/* x < ALL (q) is NOT (x >= ANY (q)), NULLs included. */
AstExpr *ast_quantified(Builder *builder, AstExpr *value, const char *comparison, bool all, AstQuery *query)
{
    AstExpr *node = ast_subquery(builder, AST_ANY, query, span_join(value->span, query->span));
    node->args = ast_one(builder, value);
    node->text = all ? opposite(comparison) : comparison;
    return ast_not(builder, all, node);
}

AstExpr *ast_named(Builder *builder, Token name, AstExpr *value)
{
    AstExpr *node = ast_list(builder, AST_NAMED, ast_one(builder, value), span_join(name.span, value->span));
    node->text = name.text;
    return node;
}

AstExpr *ast_call(Builder *builder, const char *name, AstExprs args, Span span)
{
    AstExpr *node = ast_list(builder, AST_CALL, args, span);
    node->text = name;
    return node;
}

AstExpr *ast_method(Builder *builder, AstExpr *receiver, Token name, AstExprs args)
{
    AstExpr *call = ast_prefixed(builder, AST_CALL, receiver, args, receiver->span);
    call->text = name.text;
    return call;
}

/* arg_max(x, (a, b)) is any_value(x ORDER BY (a, b) DESC), which needs no value that is a row. */
static void order_by_row_key(Builder *builder, AstExpr *call)
{
    static const char *const names[] = { "arg_min", "arg_max", "argmin", "argmax", "min_by", "max_by" };
    for (size_t i = 0; i < COUNT_OF(names) && !call->modifiers; i++) {
        if (!names_equal(call->text, names[i]))
            continue;
        call->text = "any_value";
        ast_order_by(builder, &ast_modifiers(builder, call)->order,
                     (AstOrdering){ .expr = call->args.items[--call->args.count], .descending = i % 2 });
    }
}

AstExpr *ast_close_call(Builder *builder, AstExpr *call)
{
    call->span = span_so_far(builder, call->span);
    if (names_equal(call->text, "row") && call->args.count > 1 && !call->modifiers)
        return ast_list(builder, AST_ROW, call->args, call->span);
    if (call->args.count == 2 && call->args.items[1]->kind == AST_ROW)
        order_by_row_key(builder, call);
    return call;
}

AstModifiers *ast_modifiers(Builder *builder, AstExpr *call)
{
    if (call->kind != AST_CALL)
        ast_error(builder, call->span, "this is not an aggregate or a window function");
    if (!call->modifiers)
        call->modifiers = ARENA_NEW(builder->arena, AstModifiers, 1);
    call->span = span_so_far(builder, call->span);
    return call->modifiers;
}

AstExpr *ast_star(Builder *builder, const char *table, Span span)
{
    AstExpr *node = ast_node(builder, AST_STAR, span);
    node->table = table;
    node->star = ARENA_NEW(builder->arena, AstStar, 1);
    return node;
}

void ast_order_by(Builder *builder, AstOrderings *order, AstOrdering key)
{
    if (key.expr->kind != AST_ROW) {
        ARRAY_PUSH(builder->arena, *order, key);
        return;
    }
    Choice nulls_first = key.descending ? CHOICE_YES : CHOICE_NO; /* Within a row, NULL is the greatest. */
    for (uint32_t i = 0; i < key.expr->args.count; i++)
        ARRAY_PUSH(builder->arena, *order,
                   (AstOrdering){ key.expr->args.items[i], key.descending, nulls_first });
}

AstExprs ast_without_rows(Builder *builder, AstExprs keys)
{
    AstExprs fields = { 0 };
    for (uint32_t i = 0; i < keys.count; i++) {
        AstExprs own = ast_fields(builder, keys.items[i]);
        for (uint32_t k = 0; k < own.count; k++)
            ARRAY_PUSH(builder->arena, fields, own.items[k]);
    }
    return fields;
}

AstOrderings ast_ascending(Builder *builder, AstExprs keys)
{
    AstOrderings order = { 0 };
    for (uint32_t i = 0; i < keys.count; i++)
        ARRAY_PUSH(builder->arena, order, (AstOrdering){ .expr = keys.items[i] });
    return order;
}

AstTable *ast_table(Builder *builder, AstTableKind kind, Span span)
{
    AstTable *table = ARENA_NEW(builder->arena, AstTable, 1);
    table->kind = kind;
    table->span = span;
    return table;
}

/* Among a table function's arguments, `name = value` is an option. */
AstTable *ast_table_call(Builder *builder, Token name, AstExprs args, Span span)
{
    for (uint32_t i = 0; i < args.count; i++) {
        AstExpr *arg = args.items[i];
        if (arg->kind != AST_OPERATOR || strcmp(arg->text, "=") != 0)
            continue;
        AstExpr *option = arg->args.items[0];
        if (option->kind != AST_COLUMN || option->table)
            continue;
        option->kind = AST_NAMED;
        option->args = ast_one(builder, arg->args.items[1]);
        option->span = arg->span;
        args.items[i] = option;
    }
    AstTable *table = ast_table(builder, AST_TABLE_CALL, span);
    table->expr = ast_call(builder, name.text, args, span);
    return table;
}

AstTable *ast_join(Builder *builder, AstJoinKind kind, AstTable *left, AstTable *right)
{
    AstTable *join = ast_table(builder, AST_TABLE_JOIN, right->span);
    join->join = kind;
    join->left = left;
    join->right = right;
    return join;
}

AstTable *ast_pivot(Builder *builder, AstTable *input, AstPivot pivot, Span span)
{
    AstTable *table = ast_table(builder, AST_TABLE_PIVOT, span);
    table->left = input;
    table->pivot = arena_copy(builder->arena, &pivot, sizeof pivot);
    return table;
}

AstQuery *ast_query(Builder *builder, AstQueryKind kind, AstQuery *branch, Span span)
{
    AstQuery *query = ARENA_NEW(builder->arena, AstQuery, 1);
    query->kind = kind;
    query->span = span;
    if (branch)
        ARRAY_PUSH(builder->arena, query->branches, branch);
    return query;
}

/* `head` holds the select list, or is NULL for `*`; `rest` holds the clauses that follow FROM. */
AstQuery *ast_select(Builder *builder, AstSelect *head, AstTable *from, const AstSelect *rest, Span span)
{
    AstQuery *query = ast_query(builder, AST_SELECT, NULL, span);
    AstSelect *select = query->select = arena_copy(builder->arena, rest, sizeof *rest);
    select->from = from;
    if (!head) {
        ARRAY_PUSH(builder->arena, select->items, (AstItem){ .expr = ast_star(builder, NULL, from->span) });
        return query;
    }
    select->distinct = head->distinct;
    select->distinct_on = head->distinct_on;
    select->items = head->items;
    select->transform = head->transform;
    if (builder->dialect == DIALECT_HIVE)
        ast_move_table_function(builder, select);
    return query;
}

AstQuery *ast_select_all(Builder *builder, AstTable *from)
{
    return ast_select(builder, NULL, from, &(AstSelect){ 0 }, from->span);
}

/* The parser has read TRANSFORM(a, b) as a call. */
void ast_transform(Builder *builder, AstSelect *select, AstTransform *transform)
{
    const AstExpr *call = select->items.items[0].expr;
    if (select->items.count > 1 || call->kind != AST_CALL || !names_equal(call->text, "transform")) {
        ast_error(builder, transform->command->span, "USING must follow TRANSFORM(...) alone");
        return;
    }
    select->transform = transform;
    select->items.count = 0;
    for (uint32_t i = 0; i < call->args.count; i++)
        ARRAY_PUSH(builder->arena, select->items, (AstItem){ .expr = call->args.items[i] });
}

AstQuery *ast_parenthesized(Builder *builder, AstQuery *query, Span span)
{
    if (query->with.tables.count || !ast_tail_is_empty(&query->tail))
        return ast_query(builder, AST_NESTED, query, span);
    query->span = span;
    return query;
}

AstQuery *ast_set(Builder *builder, AstQueryKind kind, bool all, bool by_name, AstQuery *a, AstQuery *b)
{
    bool extends = kind == AST_UNION && a->kind == kind && a->all == all && a->by_name == by_name;
    AstQuery *set = extends ? a : ast_query(builder, kind, a, a->span);
    ARRAY_PUSH(builder->arena, set->branches, b);
    set->all = all;
    set->by_name = by_name;
    set->span.end = b->span.end;
    return set;
}

AstQuery *ast_with(Builder *builder, AstWith with, AstQuery *query)
{
    if (query->with.tables.count)
        query = ast_query(builder, AST_NESTED, query, query->span);
    query->with = with;
    return query;
}

/* Adds one clause. They may come in any order, but for LIMIT and OFFSET, which come last. */
void ast_tail(Builder *builder, AstTail *tail, const AstTail *clause)
{
    bool counts = clause->limit || clause->offset;
    bool orders = clause->order.count || clause->sort.count;
    if ((!counts && (tail->limit || tail->offset) && !clause->partitioning) ||
        (orders && (tail->order.count || tail->sort.count)) || (clause->limit && tail->limit) ||
        (clause->offset && tail->offset) ||
        ((clause->distribute.count || clause->partitioning) &&
         (tail->distribute.count || tail->partitioning)))
        ast_error(builder, builder->previous, "this clause is out of place, or repeats an earlier one");
    if (orders) {
        tail->order = clause->order;
        tail->sort = clause->sort;
    }
    if (clause->distribute.count)
        tail->distribute = clause->distribute;
    if (clause->partitioning)
        tail->partitioning = clause->partitioning;
    if (clause->limit)
        tail->limit = clause->limit;
    if (clause->offset)
        tail->offset = clause->offset;
}

AstStatement *ast_statement(Builder *builder, AstStatementKind kind, AstName name)
{
    AstStatement *statement = ARENA_NEW(builder->arena, AstStatement, 1);
    statement->kind = kind;
    statement->name = name;
    return statement;
}

AstStatement *ast_create(Builder *builder, AstStatementKind kind, AstName name, bool replace, bool lenient)
{
    AstStatement *statement = ast_statement(builder, kind, name);
    statement->replace = replace;
    statement->lenient = lenient;
    return statement;
}
