/* planner/lower/stream.c: builds one job at a time, and turns column ids into positions. */
#include "planner/lower/stream.h"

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

Stream *stream_new(Lowering *lowering, JobInput input, ColumnIds columns)
{
    Stream *stream = ARENA_NEW(lowering->arena, Stream, 1);
    input.schema = schema_of(lowering, columns);
    stream->job.inputs.items = arena_copy(lowering->arena, &input, sizeof input);
    stream->job.inputs.count = stream->job.inputs.capacity = 1;
    stream->job.limit = NO_LIMIT;
    stream->columns = columns;
    return stream;
}

Stream *stream_of_dataset(Lowering *lowering, DatasetId dataset, const char *name, Positions read,
                          ColumnIds columns)
{
    JobInput input = { .kind = INPUT_DATASET, .dataset = dataset, .name = name, .columns = read };
    return stream_new(lowering, input, columns);
}

bool stream_is_limited(const Stream *stream)
{
    return stream->job.offset || stream->job.limit != NO_LIMIT;
}

void stream_add(Lowering *lowering, Stream *stream, Operator op, ColumnIds columns)
{
    op.output = schema_of(lowering, columns);
    ARRAY_PUSH(lowering->arena, stream->pending, op);
    stream->columns = columns;
}

/* Folds a projection of plain columns into the operator before it. Returns false if it must stand alone. */
static bool absorb_selection(Lowering *lowering, Stream *stream, ExprList selected, ColumnIds columns)
{
    bool identity = selected.count == stream->columns.count;
    for (uint32_t i = 0; i < selected.count; i++) {
        if (selected.items[i]->kind != EXPR_COLUMN)
            return false;
        identity &= selected.items[i]->column == i;
    }
    if (identity) {
        stream->columns = columns;
        return true;
    }
    if (!stream->pending.count)
        return false;
    const Operator *last = &stream->pending.items[stream->pending.count - 1];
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
    stream->pending.count--;
    stream_add(lowering, stream, merged, columns);
    return true;
}

void stream_yield(Lowering *lowering, Stream *stream, ExprList exprs, ColumnIds columns)
{
    /* A job's limit follows its finisher, which thus sees rows that the query does not have. */
    for (uint32_t i = 0; i < exprs.count && stream_is_limited(stream); i++)
        if (expr_can_fail(exprs.items[i]))
            stream_next_job(lowering, stream);
    ExprList placed = exprs_over(lowering, stream->columns, exprs);
    if (!absorb_selection(lowering, stream, placed, columns))
        stream_add(lowering, stream, (Operator){ .kind = OP_PROJECT, .exprs = placed }, columns);
}

void stream_select(Lowering *lowering, Stream *stream, ColumnIds columns)
{
    stream_yield(lowering, stream, build_columns(lowering->planner, columns), columns);
}

static void flush_to_mappers(Lowering *lowering, Stream *stream)
{
    for (uint32_t i = 0; i < stream->job.inputs.count && stream->pending.count; i++) {
        Pipeline *mapper = &stream->job.inputs.items[i].mapper;
        if (stream->job.inputs.count == 1 && !mapper->count)
            *mapper = stream->pending;
        else
            for (uint32_t op = 0; op < stream->pending.count; op++)
                ARRAY_PUSH(lowering->arena, *mapper, stream->pending.items[op]);
    }
    stream->pending = (Pipeline){ 0 };
    stream->job.mapped = stream->job.reduced = schema_of(lowering, stream->columns);
}

Job *stream_close(Lowering *lowering, Stream *stream)
{
    if (stream->job.partitioner == PARTITION_NONE)
        flush_to_mappers(lowering, stream);
    stream->job.finisher = stream->pending;
    stream->job.output = schema_of(lowering, stream->columns);
    Plan *plan = lowering->plan;
    ARRAY_PUSH(lowering->arena, plan->jobs, stream->job);
    return &plan->jobs.items[plan->jobs.count - 1];
}

DatasetId stream_store(Lowering *lowering, Stream *stream)
{
    return stream_close(lowering, stream)->dataset = lowering->plan->dataset_count++;
}

void stream_next_job(Lowering *lowering, Stream *stream)
{
    Positions all = { 0 };
    for (uint32_t i = 0; i < stream->columns.count; i++)
        ARRAY_PUSH(lowering->arena, all, i);
    Stream *next = stream_of_dataset(lowering, stream_store(lowering, stream), NULL, all, stream->columns);
    next->order = stream->order;
    *stream = *next;
}

void stream_end_mappers(Lowering *lowering, Stream *stream)
{
    if (stream->job.partitioner != PARTITION_NONE || stream_is_limited(stream))
        stream_next_job(lowering, stream);
    flush_to_mappers(lowering, stream);
    stream->order = (Orderings){ 0 };
}

void stream_set_reduced(Lowering *lowering, Stream *stream, ColumnIds columns)
{
    stream->columns = columns;
    stream->job.reduced = schema_of(lowering, columns);
}
