/* planner/lower/inputs.c: files, stored tables, VALUES and ranges as the inputs of a job. */
#include "planner/lower/lower.h"

static const Value *evaluate_rows(Planner *planner, const Relation *relation, Positions columns)
{
    Value *values = ARENA_NEW(planner->arena, Value, relation->row_count * columns.count), *next = values;
    for (uint64_t row = 0; row < relation->row_count; row++)
        for (uint32_t i = 0; i < columns.count && !planner->failed; i++) {
            const Expr *expr = relation->exprs.items[row * relation->defines.count + columns.items[i]];
            planner->failed = !expr_value(planner->arena, expr, next++, planner->err);
        }
    return values;
}

Flow *lower_table(Lowering *lowering, const Relation *relation)
{
    JobInput input = { .name = relation->name, .row_count = relation->row_count };
    ColumnIds columns = relation->defines;
    switch (relation->kind) {
    case REL_FILES:
        input.kind = INPUT_FILES;
        input.source = relation->source;
        input.files = relation->files;
        for (uint32_t i = 0; i < relation->scan_columns.count; i++)
            ARRAY_PUSH(lowering->arena, input.scan_columns, relation->scan_columns.items[i]);
        break;
    case REL_STORED:
        input.kind = INPUT_STORED;
        input.stored = relation->stored;
        columns = relation->needed;
        input.columns = positions_in(lowering, relation->defines, columns, NULL);
        break;
    case REL_VALUES:
        input.kind = INPUT_VALUES;
        columns = relation->needed;
        input.values = evaluate_rows(lowering->planner, relation,
                                     positions_in(lowering, relation->defines, columns, NULL));
        break;
    default:
        input.kind = INPUT_RANGE;
        input.start = relation->start;
        input.step = relation->step;
    }
    return flow_new(lowering, input, columns);
}
