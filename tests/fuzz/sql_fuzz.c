/* tests/fuzz/sql_fuzz.c: any text is parsed, bound, planned and explained in both dialects, or refused with a
 * message. No plan is run, and the only file that a statement can read is a small table served from here. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "planner/catalog.h"

static const char tables[] =
    "CREATE VIEW t AS FROM (VALUES (1, 'x', 2.5, DATE '2024-01-31', [1, 2]), "
    "(NULL, 'a longer string than fits inline', NULL, NULL, [])) AS v(a, b, c, d, l)";

static const char rows[] = "a,b,c,d\n1,x,2.50,2024-01-31\n,\"y, z\",1e3,\n";
static char table_path[32];

int LLVMFuzzerInitialize(void)
{
    int descriptor = memfd_create("table", 0);
    if (write(descriptor, rows, strlen(rows)) < 0)
        abort();
    snprintf(table_path, sizeof table_path, "/proc/self/fd/%d", descriptor);
    return 0;
}

/* The linker sends every call of source_open() here, so that a fuzzed path never reaches the disk. */
Source *__real_source_open(const SourceRequest *, const Settings *, Error *); // NOLINT(*-reserved-identifier)

Source *__wrap_source_open(const SourceRequest *request, const Settings *settings, // NOLINT(*-identifier)
                           Error *err)
{
    static const char *paths[] = { table_path };
    SourceRequest redirected = *request;
    redirected.paths = (NameList){ paths, 1, 1 };
    return __real_source_open(&redirected, settings, err);
}

static void release_nothing(Dataset *stored)
{
    assert(!stored);
}

static bool plan_statement(Catalog *catalog, const AstStatement *statement, const Settings *settings,
                           Error *err)
{
    Arena arena = { 0 };
    Action action = { 0 };
    bool planned = catalog_bind(catalog, statement, &arena, &action, err);
    if (planned && action.query) {
        PlanOptions options = { .settings = settings, .destination = &action.destination };
        const Plan *plan = plan_query(action.query, &options, err);
        Buffer text = { 0 };
        for (ExplainFormat format = EXPLAIN_TEXT; plan && format <= EXPLAIN_JSON; format++)
            plan_explain(&text, plan, NULL, format);
        buffer_free(&text);
        planned = plan != NULL;
    }
    catalog_end_statement(catalog);
    arena_free(&arena);
    return planned;
}

static void plan_script(Catalog *catalog, const char *text, const Settings *settings, Arena *trees)
{
    Script script = { .text = text, .settings = settings };
    Error err = { 0 };
    const AstStatement *statement;
    while (script_next(&script, trees, &statement, &err)) {
        if (!statement)
            return;
        if (!plan_statement(catalog, statement, settings, &err))
            break;
    }
    assert(err.kind != ERR_NONE && *err.message);
    assert(!err.span.source || (err.span.start <= err.span.end && err.span.end <= strlen(err.span.source)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* An exact allocation, so that a read past the NUL is caught. */
    char *text = strndup((const char *)data, size);
    memory_set_budget(256 * MIB);
    /* LOAD would run foreign code. */
    if (text && !strcasestr(text, "load")) {
        script_hive_evidence(text);
        for (Dialect dialect = DIALECT_MRSQL; dialect <= DIALECT_HIVE; dialect++) {
            Settings settings = {
                .threads = 1, .memory = memory_budget(), .temp_dir = "/tmp", .dialect = dialect
            };
            Arena trees = { 0 };
            Catalog *catalog = catalog_new(&settings, release_nothing);
            script_is_complete(text, dialect);
            plan_script(catalog, tables, &settings, &trees);
            plan_script(catalog, text, &settings, &trees);
            catalog_free(catalog);
            arena_free(&trees);
        }
    }
    free(text);
    return 0;
}
