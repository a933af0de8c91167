/* planner/lower/flow.c: builds one job at a time, and turns column ids into positions. */
#include "planner/lower/flow.h"

static uint32_t *position_slot(Lowering *lowering, ColumnId id)
{
    while (lowering->position_of.count <= id)
        ARRAY_PUSH(lowering->arena, lowering->position_of, NO_COLUMN);
    return &lowering->position_of.items[id];
}

static uint32_t position_in(Lowering *lowering, ColumnIds row, ColumnId id)
{
    uint32_t position = *position_slot(lowering, id);
    return position < row.count && row.items[position] == id ? position : NO_COLUMN;
}

static void index_row(Lowering *lowering, ColumnIds row)
{
    for (uint32_t i = row.count; i-- > 0;)
        *position_slot(lowering, row.items[i]) = i;
}

uint32_t layout_place(Lowering *lowering, RowLayout *layout, const Expr *expr)
{
    Planner *planner = lowering->planner;
    uint32_t position = layout->exprs.count;
    ColumnId id = expr->column;
    if (expr->kind == EXPR_COLUMN) {
        if (position_in(lowering, layout->columns, id) != NO_COLUMN)
            return *position_slot(lowering, id);
    } else {
        for (uint32_t i = 0; i < layout->computed.count && !expr_is_volatile(expr); i++)
            if (expr_equal(layout->exprs.items[layout->computed.items[i]], expr))
                return layout->computed.items[i];
        id = column_add(planner->columns, expr_label(planner, expr), expr->type);
        ARRAY_PUSH(lowering->arena, layout->computed, position);
    }
    ARRAY_PUSH(lowering->arena, layout->exprs, expr);
    ARRAY_PUSH(lowering->arena, layout->columns, id);
    return *position_slot(lowering, id) = position;
}

void layout_place_columns(Lowering *lowering, RowLayout *layout, ColumnIds ids)
{
    for (uint32_t i = 0; i < ids.count; i++)
        layout_place(lowering, layout, build_column(lowering->planner, ids.items[i]));
}

Schema schema_of(Lowering *lowering, ColumnIds ids)
{
    const ColumnTable *table = lowering->planner->columns;
    Type *types = ARENA_NEW(lowering->arena, Type, ids.count);
    const char **names = ARENA_NEW(lowering->arena, const char *, ids.count);
    for (uint32_t i = 0; i < ids.count; i++) {
        types[i] = table->types.items[ids.items[i]];
        names[i] = table->names.items[ids.items[i]];
    }
    return (Schema){ ids.count, types, names };
}

Positions positions_in(Lowering *lowering, ColumnIds row, ColumnIds ids, ColumnIds *found)
{
    Positions positions = { 0 };
    index_row(lowering, row);
    for (uint32_t i = 0; i < ids.count; i++) {
        uint32_t position = position_in(lowering, row, ids.items[i]);
        assert(found || position != NO_COLUMN);
        if (position == NO_COLUMN)
            continue;
        ARRAY_PUSH(lowering->arena, positions, position);
        if (found)
            ARRAY_PUSH(lowering->arena, *found, ids.items[i]);
    }
    return positions;
}

typedef struct IndexedRow {
    Lowering *lowering;
    ColumnIds columns;
} IndexedRow;

static const Expr *column_by_position(const void *context, const Expr *column)
{
    const IndexedRow *row = context;
    uint32_t position = position_in(row->lowering, row->columns, column->column);
    assert(position != NO_COLUMN);
    return expr_column(row->lowering->arena, position, column->type, column->span);
}

ExprList exprs_over(Lowering *lowering, ColumnIds row, ExprList exprs)
{
    IndexedRow indexed = { lowering, row };
    ExprList placed = { 0 };
    index_row(lowering, row);
    for (uint32_t i = 0; i < exprs.count; i++)
        ARRAY_PUSH(lowering->arena, placed,
                   expr_replace(lowering->arena, exprs.items[i], column_by_position, &indexed));
    return placed;
}

Flow *flow_new(Lowering *lowering, JobInput input, ColumnIds columns)
{
    Flow *flow = ARENA_NEW(lowering->arena, Flow, 1);
    input.schema = schema_of(lowering, columns);
    flow->job.inputs.items = arena_copy(lowering->arena, &input, sizeof input);
    flow->job.inputs.count = flow->job.inputs.capacity = 1;
    flow->job.limit = NO_LIMIT;
    flow->columns = columns;
    return flow;
}

Flow *flow_of_dataset(Lowering *lowering, DatasetId dataset, const char *name, Positions read,
                      ColumnIds columns)
{
    JobInput input = { .kind = INPUT_DATASET, .dataset = dataset, .name = name, .columns = read };
    return flow_new(lowering, input, columns);
}

bool flow_is_limited(const Flow *flow)
{
    return flow->job.offset || flow->job.limit != NO_LIMIT;
}

void flow_add(Lowering *lowering, Flow *flow, Operator op, ColumnIds columns)
{
    op.output = schema_of(lowering, columns);
    ARRAY_PUSH(lowering->arena, flow->pending, op);
    flow->columns = columns;
}

/* Folds a projection of plain columns into the operator before it. Returns false if it must stand alone. */
static bool absorb_selection(Lowering *lowering, Flow *flow, ExprList selected, ColumnIds columns)
{
    bool identity = selected.count == flow->columns.count;
    for (uint32_t i = 0; i < selected.count; i++) {
        if (selected.items[i]->kind != EXPR_COLUMN)
            return false;
        identity &= selected.items[i]->column == i;
    }
    if (identity) {
        flow->columns = columns;
        return true;
    }
    if (!flow->pending.count)
        return false;
    const Operator *last = &flow->pending.items[flow->pending.count - 1];
    Operator merged = { .kind = last->kind, .span = last->span };
    if (last->kind == OP_FILTER)
        merged.exprs = last->exprs;
    for (uint32_t i = 0; i < selected.count; i++) {
        uint32_t position = selected.items[i]->column;
        if (last->kind == OP_FILTER)
            ARRAY_PUSH(lowering->arena, merged.kept, last->kept.items[position]);
        else if (last->kind == OP_PROJECT && !expr_is_volatile(last->exprs.items[position]))
            ARRAY_PUSH(lowering->arena, merged.exprs, last->exprs.items[position]);
        else
            return false;
    }
    if (last->kind != OP_FILTER && last->kind != OP_PROJECT)
        return false;
    flow->pending.count--;
    flow_add(lowering, flow, merged, columns);
    return true;
}

void flow_yield(Lowering *lowering, Flow *flow, ExprList exprs, ColumnIds columns)
{
    /* A job's limit follows its finisher, which thus sees rows that the query does not have. */
    for (uint32_t i = 0; i < exprs.count && flow_is_limited(flow); i++)
        if (expr_can_fail(exprs.items[i]))
            flow_next_job(lowering, flow);
    ExprList placed = exprs_over(lowering, flow->columns, exprs);
    if (!absorb_selection(lowering, flow, placed, columns))
        flow_add(lowering, flow, (Operator){ .kind = OP_PROJECT, .exprs = placed }, columns);
}

void flow_select(Lowering *lowering, Flow *flow, ColumnIds columns)
{
    flow_yield(lowering, flow, build_columns(lowering->planner, columns), columns);
}

static void flush_to_mappers(Lowering *lowering, Flow *flow)
{
    for (uint32_t i = 0; i < flow->job.inputs.count && flow->pending.count; i++) {
        Pipeline *mapper = &flow->job.inputs.items[i].mapper;
        if (flow->job.inputs.count == 1 && !mapper->count)
            *mapper = flow->pending;
        else
            for (uint32_t op = 0; op < flow->pending.count; op++)
                ARRAY_PUSH(lowering->arena, *mapper, flow->pending.items[op]);
    }
    flow->pending = (Pipeline){ 0 };
    flow->job.mapped = flow->job.reduced = schema_of(lowering, flow->columns);
}

Job *flow_close(Lowering *lowering, Flow *flow)
{
    if (flow->job.partitioner == PARTITION_NONE)
        flush_to_mappers(lowering, flow);
    flow->job.finisher = flow->pending;
    flow->job.output = schema_of(lowering, flow->columns);
    Plan *plan = lowering->plan;
    ARRAY_PUSH(lowering->arena, plan->jobs, flow->job);
    return &plan->jobs.items[plan->jobs.count - 1];
}

DatasetId flow_store(Lowering *lowering, Flow *flow)
{
    return flow_close(lowering, flow)->dataset = lowering->plan->dataset_count++;
}

void flow_next_job(Lowering *lowering, Flow *flow)
{
    Positions all = { 0 };
    for (uint32_t i = 0; i < flow->columns.count; i++)
        ARRAY_PUSH(lowering->arena, all, i);
    Flow *next = flow_of_dataset(lowering, flow_store(lowering, flow), NULL, all, flow->columns);
    next->order = flow->order;
    *flow = *next;
}

void flow_end_mappers(Lowering *lowering, Flow *flow)
{
    if (flow->job.partitioner != PARTITION_NONE || flow_is_limited(flow))
        flow_next_job(lowering, flow);
    flush_to_mappers(lowering, flow);
    flow->order = (Orderings){ 0 };
}

void flow_set_reduced(Lowering *lowering, Flow *flow, ColumnIds columns)
{
    flow->columns = columns;
    flow->job.reduced = schema_of(lowering, columns);
}
