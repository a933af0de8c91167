/* udf/plugins/table.c: a plug-in's table function as a row of the registry. Its rows are passed on a batch at
 * a time while it runs, so it may yield any number. */
#include "base/cancel.h"
#include "udf/plugins/adapter.h"

typedef struct TableRun {
    PluginCall call;
    TableEmit emit;
    void *receiver;
    const uint32_t *given_rows; /* The argument rows that the plug-in was given. */
    Batch rows;
    uint32_t origins[BATCH_ROWS];
    Arena text;
} TableRun;

static bool emit_rows(TableRun *run)
{
    Vector columns[MRSQL_MAX_COLUMNS];
    Batch rows = { run->rows.count, run->rows.width, columns };
    for (uint32_t i = 0; i < rows.width; i++) {
        columns[i] = run->rows.columns[i];
        if (!plugin_check_result(&run->call, &columns[i], rows.count))
            return false;
    }
    run->call.has_failed = !cancel_check(run->call.err) ||
                           (rows.count && !run->emit(run->receiver, &rows, run->origins, run->call.err));
    return !run->call.has_failed;
}

static void clear_rows(TableRun *run)
{
    arena_reset(&run->text);
    run->rows.count = 0;
    for (uint32_t i = 0; i < run->rows.width; i++)
        plugin_call_set_result(&run->call, i, &run->rows.columns[i], BATCH_ROWS);
}

static bool add_row(MrsqlCall *shown, uint32_t origin, uint32_t *row)
{
    TableRun *run = (TableRun *)shown;
    *row = 0;
    if (run->call.has_failed || origin >= shown->count)
        return shown->fail(shown, "a row was added for argument row %u of %u", origin, shown->count);
    if (run->rows.count == BATCH_ROWS) {
        if (!emit_rows(run))
            return false;
        clear_rows(run);
    }
    *row = run->rows.count++;
    run->origins[*row] = run->given_rows[origin];
    return true;
}

static bool run_table(const TableCall *table, const Batch *args, TableEmit emit, void *receiver, Error *err)
{
    const MrsqlTable *described = table->function->data;
    Arena arena = { 0 };
    TableRun run = { .emit = emit, .receiver = receiver, .given_rows = every_row };
    Batch given =
        described->flags & MRSQL_SEES_NULLS ? *args : table_rows_without_nulls(&arena, args, &run.given_rows);
    plugin_call_start(&run.call, table->name, table->span, &run.text, err);
    plugin_call_set_args(&run.call, given.columns, given.width, given.count);
    run.call.shown.add_row = add_row;
    run.rows = batch_new(&arena, table->columns.count, 0);
    for (uint32_t i = 0; i < run.rows.width; i++) {
        run.rows.columns[i] = vector_new(&arena, table->columns.types[i], BATCH_ROWS);
        vector_make_nulls(&arena, &run.rows.columns[i], BATCH_ROWS);
    }
    clear_rows(&run);
    bool ok =
        given.count == 0 || (plugin_call_end(&run.call, described->run(&run.call.shown)) && emit_rows(&run));
    arena_free(&run.text);
    arena_free(&arena);
    return ok;
}

static bool bind_table(Arena *arena, TableCall *call, ExprList *args, Error *err)
{
    const MrsqlTable *described = call->function->data;
    Type *types = ARENA_NEW(arena, Type, MRSQL_MAX_COLUMNS);
    const char **names = ARENA_NEW(arena, const char *, MRSQL_MAX_COLUMNS);
    uint32_t count = 0;
    for (; count < MRSQL_MAX_COLUMNS && described->columns[count].name; count++) {
        names[count] = described->columns[count].name;
        types[count] = plugin_type(described->columns[count].type);
    }
    call->columns = (Schema){ count, types, names };
    return plugin_cast_args(arena, args, described->args, err);
}

const TableFunction *plugin_table_row(Arena *arena, const MrsqlTable *table)
{
    TableFunction row = { plugin_heading(arena, table->name, table->summary, table->args), bind_table,
                          run_table, table };
    return arena_copy(arena, &row, sizeof row);
}
