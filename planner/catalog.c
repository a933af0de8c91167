/* planner/catalog.c: keeps the definitions of one run. The statements that change them are
 * in planner/bind/. */
#include "planner/catalog.h"

#include "base/names.h"
#include "planner/bind/definitions.h"
#include "udf/prelude.h"

#define SEEN_COLUMNS_MAX 1000

static Source *open_locally(void *context, const SourceRequest *request, const Settings *settings, Error *err)
{
    (void)context;
    return source_open(request, settings, err);
}

void catalog_set_source_opener(Catalog *catalog, SourceOpener open, void *context)
{
    catalog->open = open;
    catalog->open_context = context;
}

Catalog *catalog_new(const Settings *settings, void (*release)(Dataset *rows))
{
    Catalog *catalog = MEMORY_NEW(Catalog, 1);
    catalog->settings = settings;
    catalog->release = release;
    catalog->open = open_locally;
    return catalog;
}

void catalog_free(Catalog *catalog)
{
    catalog_end_statement(catalog);
    for (uint32_t i = 0; i < catalog->tables.count; i++)
        catalog->release(catalog->tables.items[i]->rows);
    arena_free(&catalog->arena);
    memory_free(catalog);
}

const char *path_stem(Arena *arena, const char *path)
{
    if (strcmp(path, "-") == 0)
        return "stdin";
    size_t end = strlen(path);
    while (end > 1 && path[end - 1] == '/')
        end--;
    size_t start = end;
    while (start > 0 && path[start - 1] != '/')
        start--;
    const char *dot = end > start ? memchr(path + start + 1, '.', end - start - 1) : NULL;
    return arena_strndup(arena, path + start, dot ? (size_t)(dot - path) - start : end - start);
}

const char *catalog_full_name(Catalog *catalog, const char *name)
{
    const char *dot = strchr(name, '.');
    if (!dot && catalog->database)
        return catalog_full_name(catalog,
                                 arena_printf(&catalog->statement_arena, "%s.%s", catalog->database, name));
    const char *database = dot ? arena_strndup(&catalog->statement_arena, name, (size_t)(dot - name)) : "";
    return names_equal(database, "default") || names_equal(database, "main") ? dot + 1 : name;
}

static Table *find_exactly(const Catalog *catalog, const char *name)
{
    for (uint32_t i = 0; i < catalog->tables.count; i++) {
        if (names_equal(catalog->tables.items[i]->name, name))
            return catalog->tables.items[i];
    }
    return NULL;
}

Table *catalog_find_table(Catalog *catalog, const char *name)
{
    return find_exactly(catalog, catalog_full_name(catalog, name));
}

void catalog_drop_table(Catalog *catalog, Table *table)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < catalog->tables.count; i++) {
        if (catalog->tables.items[i] != table)
            catalog->tables.items[kept++] = catalog->tables.items[i];
    }
    catalog->tables.count = kept;
    catalog->release(table->rows);
}

void catalog_put_table(Catalog *catalog, Table *table)
{
    Table *old = find_exactly(catalog, table->name);
    if (old)
        catalog_drop_table(catalog, old);
    ARRAY_PUSH(&catalog->arena, catalog->tables, table);
}

bool catalog_add_file(Catalog *catalog, const char *path, Error *err)
{
    Arena *arena = &catalog->arena;
    const char *name = path_stem(arena, path);
    const Table *other = find_exactly(catalog, name);
    if (other) {
        error_set(err, ERR_USAGE, NO_SPAN, "'%s' and '%s' would both be the table \"%s\"",
                  other->locations.items[0].paths.items[0], path, name);
        return error_hint(err, "Name the files in the query instead: FROM 'path'.");
    }
    Table *table = ARENA_NEW(arena, Table, 1);
    *table = (Table){ .name = name };
    ARRAY_PUSH(arena, table->locations, (Location){ 0 });
    ARRAY_PUSH(arena, table->locations.items[0].paths, arena_strdup(arena, path));
    catalog_put_table(catalog, table);
    return true;
}

/* Rows that are appended are taken to share their values with those before. */
static void keep_distinct_counts(Catalog *catalog, DistinctCounts *kept, DistinctCounts added, bool appends)
{
    while (kept->count < added.count)
        ARRAY_PUSH(&catalog->arena, *kept, 0);
    for (uint32_t i = 0; i < added.count; i++) {
        double before = appends ? kept->items[i] : added.items[i];
        kept->items[i] = before && added.items[i] ? MAX(before, added.items[i]) : 0;
    }
}

void catalog_store(Catalog *catalog, const Action *action, Dataset *rows, StoredFacts facts)
{
    Table *table = catalog->pending;
    if (find_exactly(catalog, table->name) != table)
        catalog_put_table(catalog, table);
    else if (!action->append_to)
        catalog->release(table->rows);
    if (catalog->pending_replaces)
        table->locations.count = 0;
    table->rows = rows;
    table->stored.row_count = facts.row_count;
    keep_distinct_counts(catalog, &table->stored.distinct, facts.distinct, action->append_to != NULL);
}

const SqlFunctions *catalog_prelude(Catalog *catalog, Dialect dialect)
{
    SqlFunctions *functions = &catalog->preludes[dialect];
    if (functions->count)
        return functions;
    Script script = { .text = dialect == DIALECT_HIVE ? hive_prelude_sql : prelude_sql,
                      .settings = &(Settings){ 0 } };
    for (;;) {
        const AstStatement *statement;
        Error err;
        if (!script_next(&script, &catalog->arena, &statement, &err))
            fatal(err.message);
        if (!statement)
            return functions;
        for (uint32_t i = 0; i < statement->overloads.count; i++)
            ARRAY_PUSH(
                &catalog->arena, *functions,
                (SqlFunction){ statement->name.text, &statement->overloads.items[i], .is_prelude = true });
    }
}

static void remember_columns(Catalog *catalog, const Source *source)
{
    NameList *seen = &catalog->seen_columns;
    for (uint32_t i = 0; i < source->column_count && seen->count < SEEN_COLUMNS_MAX; i++) {
        uint32_t at = 0;
        while (at < seen->count && strcmp(seen->items[at], source->columns[i].name) != 0)
            at++;
        if (at == seen->count)
            ARRAY_PUSH(&catalog->arena, *seen, arena_strdup(&catalog->arena, source->columns[i].name));
    }
}

void catalog_answer(Catalog *catalog, NameList texts)
{
    ARRAY_PUSH(&catalog->statement_arena, catalog->answers, texts);
}

void catalog_end_statement(Catalog *catalog)
{
    for (uint32_t i = 0; i < catalog->sources.count; i++) {
        remember_columns(catalog, catalog->sources.items[i].source);
        source_close(catalog->sources.items[i].source);
    }
    memset(&catalog->sources, 0, sizeof catalog->sources);
    memset(&catalog->answers, 0, sizeof catalog->answers);
    arena_free(&catalog->statement_arena);
}

NameList catalog_names(const Catalog *catalog, bool only_tables, Arena *arena)
{
    NameList names = { 0 };
    for (uint32_t i = 0; i < catalog->tables.count; i++) {
        const Table *table = catalog->tables.items[i];
        ARRAY_PUSH(arena, names, table->name);
        for (uint32_t column = 0; !only_tables && column < table->columns.count; column++)
            ARRAY_PUSH(arena, names, table->columns.items[column].name);
    }
    if (only_tables)
        return names;
    for (uint32_t i = 0; i < catalog->functions.count; i++)
        ARRAY_PUSH(arena, names, catalog->functions.items[i].name);
    for (uint32_t i = 0; i < catalog->seen_columns.count; i++)
        ARRAY_PUSH(arena, names, catalog->seen_columns.items[i]);
    return names;
}
