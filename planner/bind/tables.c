/* planner/bind/tables.c: what a name in FROM means. In order: a table of WITH, a view or table of the
 * catalog, standard input, a file of that name. */
#include "planner/bind/binder.h"

void use_names(Binder *binder, const AstStatement *statement)
{
    for (uint32_t i = 0; i < statement->mentions.count; i++) {
        if (statement->mentions.items[i]->kind == AST_COLUMN)
            ARRAY_PUSH(binder->arena, binder->used_names, statement->mentions.items[i]->text);
    }
}

void *no_such_table(const Context *context, AstName name)
{
    const Catalog *catalog = context->binder->catalog;
    NearestName nearest = { .wanted = name.text };
    find_cte(context, name.text, &nearest);
    for (uint32_t i = 0; i < catalog->tables.count; i++)
        nearest_name_offer(&nearest, catalog->tables.items[i]->name);
    bind_error(context, name.span, "table \"%s\" does not exist", name.text);
    return nearest.best ? bind_suggest(context, nearest.best)
                        : bind_hint(context, "To read a file, put its path within single quotes.");
}

static bool expand_view(const Context *context, Table *table, Span span, Rows *rows)
{
    Binder *binder = context->binder;
    if (table->is_expanding)
        return bind_error(context, span, "view \"%s\" is defined in terms of itself", table->name);
    Context own = { .binder = binder, .dialect = table->view->dialect };
    const char *database = binder->catalog->database;
    uint32_t used_count = binder->used_names.count;
    use_names(binder, table->view);
    binder->catalog->database = table->database;
    table->is_expanding = true;
    bool ok = bind_query(&own, table->view->query, NULL, rows) &&
              rows_rename(&own, rows, &table->view->column_names);
    table->is_expanding = false;
    binder->catalog->database = database;
    binder->used_names.count = used_count;
    if (ok)
        rows_make_unique(context, rows);
    return ok;
}

static Rows read_stored(const Context *context, const Table *table, Span span)
{
    Rows rows = { .relation = new_relation(context, table->rows ? REL_STORED : REL_VALUES, NULL, span) };
    rows.relation->name = table->name;
    rows.relation->stored = table->rows;
    rows.relation->row_count = table->stored.row_count;
    rows.relation->distinct = table->stored.distinct;
    for (uint32_t i = 0; i < table->columns.count; i++) {
        const DeclaredColumn *column = &table->columns.items[i];
        PUSH(context, rows.relation->defines, new_column(context, column->name, column->type));
        rows_add(context, &rows, column->name, rows.relation->defines.items[i]);
    }
    return rows;
}

/* Keeps the declared columns and the hidden ones, and gives a loaded partition its values. */
static bool keep_declared(const Context *context, const Table *table, const Location *location, Span span,
                          Rows *rows)
{
    Rows kept = { .relation = rows->relation };
    ExprList exprs = { 0 };
    uint32_t field_count = table->columns.count - table->partition_count, found[2];
    for (uint32_t i = 0; i < table->columns.count; i++) {
        const DeclaredColumn *column = &table->columns.items[i];
        const Expr *expr;
        if (i >= field_count && location->partition.count)
            expr = text_constant(context, location->partition.items[i - field_count]);
        else if (rows_find(rows, NULL, column->name, found))
            expr = column_at(context, rows->columns.items[found[0]].id, span);
        else
            return bind_error(context, span, "the files of table \"%s\" have no column \"%s\"", table->name,
                              column->name);
        if (!(expr = make_cast(context, expr, column->type, span)))
            return false;
        PUSH(context, exprs, expr);
        rows_add(context, &kept, column->name, 0);
    }
    rows_replace(context, &kept, exprs);
    for (uint32_t i = 0; i < rows->columns.count; i++) {
        if (rows->columns.items[i].hidden)
            PUSH(context, kept.columns, rows->columns.items[i]);
    }
    *rows = kept;
    return true;
}

static bool read_location(const Context *context, const Table *table, const Location *location,
                          const AstTable *ast, Rows *rows)
{
    SourceRequest request = table->layout;
    uint32_t field_count = table->columns.count - table->partition_count;
    request.span = ast->span;
    request.paths = location->paths;
    request.columns = (DeclaredColumns){ table->columns.items, field_count, field_count };
    if (table->partition_count && !location->partition.count)
        request.folder_columns = (DeclaredColumns){ table->columns.items + field_count,
                                                    table->partition_count, table->partition_count };
    if (!read_files(context, request, &ast->alias.columns, rows))
        return false;
    rows->relation->name = table->name;
    return !table->columns.count || keep_declared(context, table, location, ast->span, rows);
}

bool read_table(const Context *context, Table *table, const AstTable *ast, Rows *rows)
{
    if (table->view)
        return expand_view(context, table, ast->span, rows);
    uint32_t count = 0;
    Rows *parts = ARENA_NEW(context->binder->arena, Rows, table->locations.count + 1);
    for (; count < table->locations.count; count++) {
        if (!read_location(context, table, &table->locations.items[count], ast, &parts[count]))
            return false;
    }
    if (table->rows || count == 0)
        parts[count++] = read_stored(context, table, ast->span);
    *rows = parts[0];
    if (count == 1)
        return true;
    for (uint32_t i = 0; i < count; i++)
        rows_drop_hidden(&parts[i]);
    return combine_rows(context, &(AstQuery){ .kind = AST_UNION, .all = true, .span = ast->span }, parts,
                        count, rows);
}

static bool looks_like_path(const char *name)
{
    static const char *const endings[] = { ".csv", ".tsv", ".txt", ".tbl", ".log",
                                           ".gz",  ".zst", ".bz2", ".xz" };
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++) {
        if (names_equal(ending, endings[i]))
            return true;
    }
    return strchr(name, '/');
}

bool bind_table_name(const Context *context, const AstTable *ast, Rows *rows, const char **name)
{
    Binder *binder = context->binder;
    const char *path = ast->name.text, *dot = strchr(path, '.');
    *name = dot ? dot + 1 : path;
    Cte *cte = find_cte(context, path, NULL);
    if (cte)
        return read_cte(context, cte, ast->span, rows);
    Table *table = catalog_find_table(binder->catalog, path);
    if (table)
        return read_table(context, table, ast, rows);
    if (names_equal(path, "stdin"))
        path = "-";
    else if (!looks_like_path(path))
        return no_such_table(context, ast->name);
    SourceRequest request = { .span = ast->span };
    ARRAY_PUSH(&binder->catalog->statement_arena, request.paths, path);
    *name = path_stem(binder->arena, path);
    return read_files(context, request, &ast->alias.columns, rows);
}
