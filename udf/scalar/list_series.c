/* udf/scalar/list_series.c: range and generate_series as lists, by collecting the rows of their table
 * functions. */
#include "udf/evaluator.h"
#include "udf/scalar/families.h"
#include "udf/scalar/list_builder.h"
#include "udf/table_function.h"

typedef struct Series {
    const TableCall *table;
    ExprList args; /* Over the columns that are this call's arguments. */
} Series;

typedef struct Collector {
    ListBuilder list;
    uint32_t row; /* Whose list is being built. */
} Collector;

static bool finish_rows_before(Collector *collector, uint32_t row)
{
    for (; collector->row < row; collector->row++)
        if (!list_finish(&collector->list, collector->row))
            return false;
    return true;
}

static bool collect(void *receiver, const Batch *rows, const uint32_t *origins, Error *err)
{
    (void)err; /* It is the call's. */
    Collector *collector = receiver;
    for (uint32_t i = 0; i < rows->count; i++) {
        if (!finish_rows_before(collector, origins[i]))
            return false;
        list_add_row(&collector->list, &rows->columns[0], i);
    }
    return call_check_length(collector->list.call, (Int128)collector->list.count * sizeof(int64_t));
}

static bool run_series(ScalarCall *call)
{
    const Series *series = call->bound;
    if (!*call->state)
        *call->state = evaluator_new(series->args.items, series->args.count);
    Batch given = { call->count, call->arg_count, (Vector *)call->args };
    Batch args = batch_new(call->arena, series->args.count, call->count);
    Collector collector = { .list = list_builder(call) };
    return evaluator_run(*call->state, &given, call->arena, args.columns, call->err) &&
           table_function_run(series->table, &args, collect, &collector, call->err) &&
           finish_rows_before(&collector, call->count);
}

static bool bind_series(ScalarBinding *binding)
{
    Series *series = ARENA_NEW(binding->arena, Series, 1);
    for (uint32_t i = 0; i < binding->arg_count; i++)
        ARRAY_PUSH(binding->arena, series->args,
                   expr_column(binding->arena, i, binding->args[i]->type, binding->span));
    series->table = table_function_bind(binding->arena, binding->function->name, &series->args, binding->span,
                                        binding->err);
    if (!series->table)
        return false;
    binding->result = type_list_of(series->table->columns.types[0]);
    binding->bound = series;
    return true;
}

#define SERIES(table)                                                                                        \
    .args = { TYPE_ANY, TYPE_ANY, TYPE_ANY }, .optional = 2, .result = TYPE_LIST,                            \
    .flags = FN_CAN_FAIL | FN_HAS_ROWS, .bind = bind_series, .run = run_series,                              \
    .release = release_evaluator, .data = &(table)

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "range", SERIES(range_function),
      .help = { "start, stop, step", "The list of integers or times before the stop. One argument is the stop.",
                "range(1, 7, 2)", "[1, 3, 5]" } },
    { .name = "generate_series", SERIES(generate_series_function),
      .help = { "start, stop, step", "range, with the stop included.", "generate_series(1, 3)", "[1, 2, 3]" } },
};
/* clang-format on */

const ScalarFamily list_series_functions = { "lists", rows, COUNT_OF(rows) };
