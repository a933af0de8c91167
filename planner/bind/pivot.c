/* planner/bind/pivot.c: PIVOT and UNPIVOT, each as the SELECT that it stands for.
 *
 *     PIVOT t ON k IN (1, 2) USING sum(v)
 *         SELECT * EXCLUDE (k, v), sum(v) FILTER (k = 1) AS "1", sum(v) FILTER (k = 2) AS "2" GROUP BY ALL
 *     UNPIVOT t ON a, b
 *         SELECT * EXCLUDE (a, b), unnest(['a', 'b']) AS name, unnest([a, b]) AS value, but for NULL values
 *
 * Without a list of values, the columns depend on the data: see questions.c. */
#include "grammar/build.h"
#include "planner/bind/binder.h"

static Builder builder_for(const Context *context)
{
    return (Builder){ .arena = context->binder->arena, .err = context->binder->err };
}

static AstExpr *text_node(Builder *builder, const char *text, Span span)
{
    return ast_leaf(builder, AST_STRING,
                    (Token){ .text = text, .length = (uint32_t)strlen(text), .span = span });
}

/* `name` is NULL before the first part. */
static const char *extend_name(const Context *context, const char *name, const char *part)
{
    return name ? arena_printf(context->binder->arena, "%s_%s", name, part) : part;
}

/* Adds the columns of `rows` that `ast` names to `columns`. */
static void list_mentions(const Context *context, const Rows *rows, AstExpr *ast, uint32_t depth,
                          AstExprs *columns)
{
    uint32_t found[2];
    if (!ast || depth > MAX_NESTING)
        return;
    if (ast->kind == AST_COLUMN && rows_find(rows, ast->table, ast->text, found) &&
        !rows->columns.items[found[0]].hidden)
        PUSH(context, *columns, ast);
    for (uint32_t i = 0; i < ast->args.count; i++)
        list_mentions(context, rows, ast->args.items[i], depth + 1, columns);
    if (ast->kind != AST_CALL || !ast->modifiers)
        return;
    list_mentions(context, rows, ast->modifiers->filter, depth + 1, columns);
    for (uint32_t i = 0; i < ast->modifiers->order.count; i++)
        list_mentions(context, rows, ast->modifiers->order.items[i].expr, depth + 1, columns);
}

/* In the order of their texts, as in DuckDB. */
static AstQuery *distinct_values(Builder *builder, AstTable *table, AstExpr *key)
{
    AstSelect head = { .distinct = true };
    AstExpr *text = ast_cast(builder, AST_CAST, key, (AstType){ "text", 0, key->span }, key->span);
    ARRAY_PUSH(builder->arena, head.items, (AstItem){ .expr = key });
    AstQuery *query = ast_select(builder, &head, table, &(AstSelect){ 0 }, key->span);
    query->tail.order = ast_ascending(builder, ast_one(builder, text));
    return query;
}

/* A value of IN (...) and the name of its column. A bare word there is a text. */
static bool list_value(const Context *context, AstExpr *ast, AstItems *values)
{
    Builder builder = builder_for(context);
    AstExprs written = ast_fields(&builder, ast->kind == AST_NAMED ? ast->args.items[0] : ast),
             fields = { 0 };
    const char *name = NULL;
    for (uint32_t i = 0; i < written.count; i++) {
        AstExpr *field = written.items[i];
        if (field->kind == AST_COLUMN)
            field = text_node(&builder, field->text, field->span);
        const char *text =
            field->kind == AST_NULL ? "NULL" : constant_text(context, field, "a PIVOT's value");
        if (!text)
            return false;
        name = extend_name(context, name, text);
        PUSH(context, fields, field);
    }
    AstExpr *value = fields.count == 1 ? fields.items[0] : ast_list(&builder, AST_ROW, fields, ast->span);
    PUSH(context, *values, (AstItem){ value, { ast->kind == AST_NAMED ? ast->text : name, ast->span } });
    return true;
}

/* `on` is `key IN (values)`, `key IN (query)` or a bare key. */
static bool find_values(const Context *context, AstTable *table, AstExpr *on, AstItems *values)
{
    Builder builder = builder_for(context);
    if (on->kind == AST_IN) {
        for (uint32_t i = 1; i < on->args.count; i++) {
            if (!list_value(context, on->args.items[i], values))
                return false;
        }
        return true;
    }
    NameList texts = { 0 };
    if (!ask_first(context, on->kind == AST_ANY ? on->query : distinct_values(&builder, table, on),
                   "the values of a PIVOT", &texts))
        return false;
    for (uint32_t i = 0; i < texts.count; i++)
        PUSH(context, *values,
             (AstItem){ text_node(&builder, texts.items[i], on->span), { texts.items[i], on->span } });
    return true;
}

/* Each cell is the condition that its rows meet, and its name. Gives each a cell for every value of `key`. */
static bool split_cells(const Context *context, AstExpr *key, AstItems values, AstItems *cells)
{
    Builder builder = builder_for(context);
    AstItems split = { 0 };
    if ((uint64_t)cells->count * values.count > MAX_COLUMNS)
        return bind_error(context, key->span, "this PIVOT would have more than %d columns", MAX_COLUMNS);
    for (uint32_t c = 0; c < cells->count; c++) {
        for (uint32_t v = 0; v < values.count; v++) {
            AstItem cell = cells->items[c];
            AstExpr *test =
                ast_operator(&builder, "is_not_distinct_from", key->span, key, values.items[v].expr, NULL);
            cell.expr = ast_prefixed(&builder, AST_AND, cell.expr, ast_one(&builder, test), key->span);
            cell.name.text = extend_name(context, cell.name.text, values.items[v].name.text);
            PUSH(context, split, cell);
        }
    }
    *cells = split;
    return true;
}

static bool add_cell_items(const Context *context, AstItems cells, AstItems aggregates, AstSelect *select)
{
    Builder builder = builder_for(context);
    for (uint32_t c = 0; c < cells.count; c++) {
        for (uint32_t a = 0; a < aggregates.count; a++) {
            AstItem item = aggregates.items[a];
            const char *name = cells.items[c].name.text;
            if (item.name.text || aggregates.count > 1 || !name)
                name = extend_name(context, name,
                                   item.name.text ? item.name.text : span_text(context, item.expr->span));
            AstExpr *cell = ast_prefixed(&builder, AST_PIVOT_CELL, item.expr,
                                         ast_one(&builder, cells.items[c].expr), item.expr->span);
            PUSH(context, select->items, (AstItem){ cell, { name, cell->span } });
            if (select->items.count > MAX_COLUMNS)
                return bind_error(context, cell->span, "this PIVOT would have more than %d columns",
                                  MAX_COLUMNS);
        }
    }
    return true;
}

static bool pivot(const Context *context, const AstTable *table, Rows *rows)
{
    const AstPivot *ast = table->pivot;
    Builder builder = builder_for(context);
    AstExpr *others = ast_star(&builder, NULL, table->span);
    AstItems cells = { 0 }, aggregates = ast->aggregates;
    PUSH(context, cells, (AstItem){ .expr = ast_node(&builder, AST_TRUE, table->span) });
    for (uint32_t i = 0; i < ast->on.count; i++) {
        AstExpr *on = ast->on.items[i].expr;
        AstExpr *key = on->kind == AST_IN || on->kind == AST_ANY ? on->args.items[0] : on;
        AstItems values = { 0 };
        if (!find_values(context, table->left, on, &values) || !split_cells(context, key, values, &cells))
            return false;
        list_mentions(context, rows, key, 0, &others->star->exclude);
    }
    if (!aggregates.count)
        PUSH(context, aggregates,
             (AstItem){ .expr = ast_call(&builder, "count", (AstExprs){ 0 }, table->span) });
    for (uint32_t i = 0; i < aggregates.count; i++)
        list_mentions(context, rows, aggregates.items[i].expr, 0, &others->star->exclude);
    AstSelect select = { .group_by_all = true };
    AstExprs keys = ast->group_by.count ? ast->group_by : ast_one(&builder, others);
    for (uint32_t i = 0; i < keys.count; i++)
        PUSH(context, select.items, (AstItem){ .expr = keys.items[i] });
    return add_cell_items(context, cells, aggregates, &select) &&
           bind_block(context, &select, &(AstTail){ 0 }, NULL, rows);
}

const Expr *bind_pivot_cell(const Context *context, const AstExpr *ast)
{
    Context below = context_for(context, "a PIVOT's ON", &context->block->input_steps, 0);
    Context cell = context_for(context, "PIVOT", context->steps, ALLOW_AGGREGATES);
    uint32_t uses = context->block->aggregate_uses;
    if (!(cell.only_rows = bind_condition(&below, ast->args.items[1])))
        return NULL;
    const Expr *value = bind_expr(&cell, ast->args.items[0]);
    if (value && context->block->aggregate_uses == uses) {
        bind_error(context, ast->span, "PIVOT needs an aggregate here");
        return bind_hint(context, "first(%s) takes the value of the first row.",
                         span_text(context, ast->span));
    }
    return value;
}

static AstItem unnested(Builder *builder, AstExprs elements, const char *name, Span span)
{
    AstExpr *list = ast_operator(builder, "list_value", span, NULL, NULL, NULL);
    list->args = elements;
    return (AstItem){ ast_call(builder, "unnest", ast_one(builder, list), span), { name, span } };
}

/* Adds an entry of ON to `lists`: its name to the first, and each of its fields to another. */
static bool stack_entry(const Context *context, AstItem entry, uint32_t width, AstExprs *lists)
{
    Builder builder = builder_for(context);
    AstExprs fields = ast_fields(&builder, entry.expr);
    const char *name = NULL;
    assert(width > 0);
    if (fields.count != width)
        return bind_error(context, entry.expr->span, "UNPIVOT names %u value %s, but this has %u", width,
                          width == 1 ? "column" : "columns", fields.count);
    for (uint32_t i = 0; i < width; i++) {
        AstExprs read = { 0 };
        list_mentions(context, context->scope, fields.items[i], 0, &read);
        name = extend_name(context, name, item_name(context, read.count ? read.items[0] : fields.items[i]));
        PUSH(context, lists[1 + i], fields.items[i]);
    }
    PUSH(context, lists[0], text_node(&builder, entry.name.text ? entry.name.text : name, entry.expr->span));
    return true;
}

static bool drop_null_values(const Context *context, uint32_t width, Rows *rows)
{
    ExprList columns = rows_exprs(context, rows);
    for (uint32_t i = columns.count - width; i < columns.count; i++) {
        const Expr *present = make_unary(context, "is_not_null", columns.items[i], rows->relation->span);
        if (!present)
            return false;
        rows->relation = add_filter(context, rows->relation, present);
    }
    return true;
}

static bool unpivot(const Context *around, const AstTable *table, Rows *rows)
{
    const AstPivot *ast = table->pivot;
    Builder builder = builder_for(around);
    Context context = *around;
    context.scope = rows;
    AstItems entries = { 0 };
    for (uint32_t i = 0; i < ast->on.count; i++) {
        if (!expand_columns(&context, ast->on.items[i], &entries))
            return false;
    }
    uint32_t width = ast->into.count ? ast->into.count - 1 : 1;
    AstExprs *lists = ARENA_NEW(builder.arena, AstExprs, 1 + width);
    AstExpr *others = ast_star(&builder, NULL, table->span);
    for (uint32_t i = 0; i < entries.count; i++) {
        if (!stack_entry(&context, entries.items[i], width, lists))
            return false;
        list_mentions(&context, rows, entries.items[i].expr, 0, &others->star->exclude);
    }
    AstSelect select = { 0 };
    PUSH(around, select.items, (AstItem){ .expr = others });
    for (uint32_t i = 0; i <= width; i++) {
        const char *name = ast->into.count ? ast->into.items[i].text : i ? "value" : "name";
        PUSH(around, select.items, unnested(&builder, lists[i], name, table->span));
    }
    return bind_block(around, &select, &(AstTail){ 0 }, NULL, rows) &&
           (ast->keeps_nulls || drop_null_values(around, width, rows));
}

bool bind_pivot(const Context *context, const AstTable *ast, Rows *rows)
{
    if (!bind_enter(context, ast->span, 1))
        return false;
    bool ok = bind_from(context, ast->left, rows) &&
              (ast->pivot->unpivots ? unpivot(context, ast, rows) : pivot(context, ast, rows));
    bind_leave(context);
    return ok;
}
