/* planner/bind/insert.c: INSERT and COPY ... FROM.
 *
 * A table without a LOCATION keeps new rows in the runtime until the run ends. One with a LOCATION is a
 * folder that others read, so its rows are written there: see locations.c. */
#include "planner/bind/binder.h"

Table *find_writable_table(const Context *context, AstName name)
{
    Table *table = catalog_find_table(context->binder->catalog, name.text);
    if (!table)
        return no_such_table(context, name);
    if (table->view || !table->columns.count)
        return bind_error(context, name.span, "\"%s\" is a %s, and this needs a table made by CREATE TABLE",
                          name.text, table->view ? "view" : "file");
    return table;
}

static bool find_declared(const Context *context, const Table *table, AstName name, uint32_t *index)
{
    NearestName nearest = { .wanted = name.text };
    for (*index = 0; *index < table->columns.count; ++*index) {
        if (names_equal(table->columns.items[*index].name, name.text))
            return true;
        nearest_name_offer(&nearest, table->columns.items[*index].name);
    }
    bind_error(context, name.span, "column \"%s\" does not exist in table \"%s\"", name.text, table->name);
    return bind_suggest(context, nearest.best);
}

const AstExpr **partition_values(const Context *context, const AstStatement *statement, const Table *table)
{
    const AstExpr **values = ARENA_NEW(context->binder->arena, const AstExpr *, table->partition_count + 1);
    uint32_t first = table->columns.count - table->partition_count;
    for (uint32_t i = 0; i < statement->options.count; i++) {
        const AstItem *given = &statement->options.items[i];
        uint32_t index;
        if (!find_declared(context, table, given->name, &index))
            return NULL;
        if (index < first)
            return bind_error(context, given->name.span, "\"%s\" is not a partition column",
                              given->name.text);
        values[index - first] = given->expr;
    }
    return values;
}

bool conform_rows(const Context *context, const Table *table, Rows *rows, Span span)
{
    ExprList exprs = rows_exprs(context, rows);
    for (uint32_t i = 0; i < exprs.count; i++) {
        const DeclaredColumn *column = &table->columns.items[i];
        const Expr *value = make_cast(context, exprs.items[i], column->type, span);
        if (i < table->fields.count && table->fields.items[i].not_null) {
            const char *message =
                arena_printf(context->binder->arena, "column \"%s\" cannot be NULL", column->name);
            value = make_pair(context, EXPR_COALESCE, value,
                              make_unary(context, "error", text_constant(context, message), span), span);
        }
        if (!(exprs.items[i] = make_cast(context, value, column->type, span)))
            return false;
    }
    rows_replace(context, rows, exprs);
    return true;
}

void store_rows(const Context *context, Table *table, Rows *rows, bool replace, Action *action)
{
    Catalog *catalog = context->binder->catalog;
    catalog->pending = table;
    catalog->pending_replaces = replace;
    action->kind = ACTION_STORE;
    action->name = table->name;
    action->append_to = replace ? NULL : table->rows;
    action->query = new_query(context);
    finish_query(context, rows, action->query);
}

/* The columns that the statement's query gives, in its order; and where each lies in the table. */
static bool list_targets(const Context *context, const AstStatement *statement, const Table *table,
                         const AstExpr **fixed, Positions *positions, DeclaredColumns *targets)
{
    uint32_t first = table->columns.count - table->partition_count;
    bool *taken = ARENA_NEW(context->binder->arena, bool, table->columns.count);
    const AstNames *names = &statement->column_names;
    for (uint32_t i = 0; i < (names->count ? names->count : table->columns.count); i++) {
        uint32_t index = i;
        if (names->count && !find_declared(context, table, names->items[i], &index))
            return false;
        if (taken[index])
            return bind_error(context, names->items[i].span, "column \"%s\" is named twice",
                              names->items[i].text);
        taken[index] = true;
        if (index >= first && fixed[index - first])
            continue;
        PUSH(context, *positions, index);
        PUSH(context, *targets, table->columns.items[index]);
    }
    return true;
}

static bool read_copied(const Context *context, const AstStatement *statement, DeclaredColumns targets,
                        Rows *rows)
{
    Arena *arena = &context->binder->catalog->statement_arena;
    SourceRequest request = { .span = statement->value->span, .columns = targets };
    request.columns.items = arena_copy(arena, targets.items, targets.count * sizeof *targets.items);
    if (!constant_texts(context, statement->value, "the path", &request.paths))
        return false;
    for (uint32_t i = 0; i < statement->options.count; i++) {
        const AstItem *option = &statement->options.items[i];
        bool says_csv = names_equal(option->name.text, "format") && option->expr && option->expr->text &&
                        names_equal(option->expr->text, "csv");
        if (!says_csv && !set_read_option(context, option->name, option->expr, &request))
            return false;
    }
    if (!read_files(context, request, NULL, rows))
        return false;
    rows->columns.count = targets.count;
    return true;
}

static bool bind_given(const Context *context, const AstStatement *statement, DeclaredColumns targets,
                       Rows *rows)
{
    const AstQuery *query = statement->query;
    if (!query)
        return read_copied(context, statement, targets, rows);
    bool is_bare_values =
        query->kind == AST_VALUES && !query->with.tables.count && ast_tail_is_empty(&query->tail);
    if (!(is_bare_values ? bind_values(context, query, &targets, rows)
                         : bind_query(context, query, NULL, rows)))
        return false;
    return rows->columns.count == targets.count ||
           bind_error(context, statement->name.span, "INSERT needs %u columns, but is given %u",
                      targets.count, rows->columns.count);
}

/* The new rows, with all the table's columns. */
static bool bind_new_rows(const Context *context, const AstStatement *statement, const Table *table,
                          const AstExpr **fixed, Rows *rows)
{
    Positions positions = { 0 };
    DeclaredColumns targets = { 0 };
    Rows given;
    if (!list_targets(context, statement, table, fixed, &positions, &targets) ||
        !bind_given(context, statement, targets, &given))
        return false;
    uint32_t first = table->columns.count - table->partition_count;
    ExprList exprs = { 0 };
    *rows = (Rows){ .relation = given.relation };
    for (uint32_t i = 0; i < table->columns.count; i++) {
        const DeclaredColumn *column = &table->columns.items[i];
        PUSH(context, exprs,
             i >= first && fixed[i - first] ? bind_constant(context, fixed[i - first], column->name)
                                            : null_constant(context, column->type));
        if (!exprs.items[i])
            return false;
        rows_add(context, rows, column->name, 0);
    }
    for (uint32_t i = 0; i < positions.count; i++)
        exprs.items[positions.items[i]] = column_at(context, given.columns.items[i].id, statement->name.span);
    rows_replace(context, rows, exprs);
    return conform_rows(context, table, rows, statement->name.span);
}

/* INSERT OVERWRITE replaces only the partitions that it names or writes to: this adds the old rows of the
 * others. */
static bool keep_other_partitions(const Context *context, const AstStatement *statement, Table *table,
                                  const AstExpr **fixed, Rows *rows)
{
    Span span = statement->name.span;
    uint32_t first = table->columns.count - table->partition_count;
    Rows old, written;
    if (!read_table(context, table, &(AstTable){ .span = span }, &old) ||
        !bind_new_rows(context, statement, table, fixed, &written))
        return false;
    rows_drop_hidden(&old);
    Relation *others = old.relation = new_relation(context, REL_JOIN, old.relation, span);
    others->join = JOIN_ANTI;
    others->right = one_row(context, span);
    for (uint32_t i = first; i < table->columns.count; i++) {
        const Expr *value = column_at(context, written.columns.items[i].id, span);
        if (fixed[i - first])
            value = make_cast(context, bind_constant(context, fixed[i - first], "a partition"), value->type,
                              span);
        else
            others->right = written.relation;
        const Expr *same = make_binary(context, "is_not_distinct_from",
                                       column_at(context, old.columns.items[i].id, span), value, span);
        if (!same)
            return false;
        PUSH(context, others->exprs, same);
    }
    return combine_rows(context, &(AstQuery){ .kind = AST_UNION, .all = true, .span = span },
                        (Rows[]){ old, *rows }, 2, rows);
}

bool bind_insert(const Context *context, const AstStatement *statement, Action *action)
{
    Table *table = find_writable_table(context, statement->name);
    if (!table)
        return false;
    if (table->location && !statement->query)
        return bind_error(context, statement->name.span,
                          "COPY into a table that has a LOCATION is not supported");
    const AstExpr **fixed =
        partition_values(context, statement->query ? statement : &(AstStatement){ 0 }, table);
    Rows rows;
    if (!fixed || !bind_new_rows(context, statement, table, fixed, &rows))
        return false;
    if (table->location)
        return write_location(context, statement, table, &rows, action);
    if (statement->replace && table->partition_count && (table->rows || table->locations.count) &&
        !keep_other_partitions(context, statement, table, fixed, &rows))
        return false;
    store_rows(context, table, &rows, statement->replace, action);
    return true;
}
