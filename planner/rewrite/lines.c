/* planner/rewrite/lines.c: the rows of a sorted result pass through the shuffle as their lines of output.
 *
 *     write(sort(rows))  =  write(sort(keys, line(rows)))
 *
 * A shuffle moves each column by itself, so one text costs less than many narrow values: a sort of
 * 200 columns is four times as fast. Under a LIMIT it would
 * format rows that are never written. */
#include "formats/output/cells.h"
#include "planner/rewrite/rewrite.h"
#include "udf/scalar.h"

#define LEAST_GAINED_COLUMNS 3
#define TEXT_KEY_COLUMNS 3 /* What a text key costs, in narrow columns. */

static bool run_line(ScalarCall *call)
{
    if (!*call->state)
        *call->state = MEMORY_NEW(Buffer, 1);
    Batch rows = { call->count, call->arg_count, (Vector *)call->args };
    return lines_of_batch(call->bound, &rows, call->arena, *call->state, call->result.values, call->err);
}

static void release_lines(void *buffer)
{
    buffer_free(buffer);
    memory_free(buffer);
}

static const ScalarFunction line_function = {
    .name = "line", .result = TYPE_TEXT, .flags = FN_SEES_NULLS, .run = run_line, .release = release_lines
};

/* The sort's keys travel anyway, and would then travel twice. */
static bool lines_pay(const Relation *sort, ColumnIds columns)
{
    int64_t gain = columns.count;
    for (uint32_t k = 0; k < sort->order.count; k++) {
        const Expr *key = sort->order.items[k].expr;
        for (uint32_t i = 0; key->kind == EXPR_COLUMN && i < columns.count; i++)
            if (columns.items[i] == key->column)
                gain -= key->type.id == TYPE_TEXT ? TEXT_KEY_COLUMNS : 1;
    }
    return gain >= LEAST_GAINED_COLUMNS;
}

void sort_as_lines(Planner *planner, ResultShape *shape)
{
    Branch *result = &planner->query->result;
    Relation *sort = result->relation;
    const Destination *destination = planner->options->destination;
    ColumnIds written = { result->columns.items, shape->columns.count, shape->columns.count };
    if (!destination || sort->kind != REL_SORT || !lines_pay(sort, written))
        return;
    RowFormat *format = ARENA_NEW(planner->arena, RowFormat, 1);
    Error refusal; /* The sink will give it. */
    if (!row_format_init(format, planner->arena, destination, &shape->columns, &refusal) ||
        !format->is_compact)
        return;

    ScalarBinding binding = binding_new(planner->arena, &line_function, build_columns(planner, written).items,
                                        written.count, NO_SPAN, planner->err);
    binding.result = TYPE(TYPE_TEXT);
    binding.bound = format;
    sort->input = build_node(planner, REL_PROJECT, sort->input);
    ColumnIds columns = { 0 };
    ARRAY_PUSH(planner->arena, columns,
               project_add(planner, sort->input, "line", expr_from_binding(&binding)));
    for (uint32_t i = written.count; i < result->columns.count; i++)
        ARRAY_PUSH(planner->arena, columns, result->columns.items[i]);
    result->columns = columns;
    shape->as_lines = true;
}
