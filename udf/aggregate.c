/* udf/aggregate.c: what all aggregates share when they run: FILTER, the NULL rule, and the choice of loop. */
#include "udf/aggregates/function.h"

#include "base/simd.h"

#define LONG_RUN 32 /* Rows of one group from which its vectorised loop pays. */

static const uint32_t one_group[BATCH_ROWS];

SIMD_KERNEL(uint32_t, count_changes, (const uint32_t *groups, uint32_t count), (groups, count))
{
    uint32_t changes = 0;
    for (size_t i = 1; i < count; i++)
        changes += groups[i] != groups[i - 1];
    return changes;
}

static bool has_long_runs(const uint32_t *groups, uint32_t count)
{
    /* Two looks rule out nearly every batch of mixed groups. */
    if (count < LONG_RUN || groups[count / 3] != groups[count / 3 + 1] ||
        groups[count / 2] != groups[count / 2 + 1])
        return false;
    return (count_changes(groups, count) + 1) * LONG_RUN <= count;
}

static uint32_t run_end(const uint32_t *groups, uint32_t start, uint32_t count)
{
    uint32_t end = start + 1;
    while (end + 8 <= count && memcmp(groups + end - 1, groups + end, 8 * sizeof *groups) == 0)
        end += 8;
    while (end < count && groups[end] == groups[start])
        end++;
    return end;
}

static bool update_runs(char *states, AggregateInput in, Arena *scratch)
{
    const Aggregate *aggregate = in.aggregate;
    Vector *args = ARENA_RAW(scratch, Vector, aggregate->arg_count);
    for (uint32_t start = 0, end; start < in.count; start = end) {
        end = run_end(in.groups, start, in.count);
        for (uint32_t arg = 0; arg < aggregate->arg_count; arg++)
            args[arg] = vector_slice(&in.args[arg], start);
        AggregateInput run = { aggregate, args, one_group, in.origins + start, end - start, in.context, 0 };
        if (!aggregate->kernels->update_one(state_of(states, in, start), run))
            return false;
    }
    return true;
}

static bool update_dense(void *states, AggregateInput in, Arena *scratch)
{
    const AggregateKernels *kernels = in.aggregate->kernels;
    if (kernels->update_one && in.groups == one_group && in.count >= LONG_RUN)
        return kernels->update_one(states, in);
    if (kernels->update_one && has_long_runs(in.groups, in.count))
        return update_runs(states, in, scratch);
    return kernels->update(states, in);
}

static bool is_strict(const Aggregate *aggregate, uint32_t arg)
{
    return arg < 32 && aggregate->strict_args >> arg & 1;
}

const uint8_t *aggregate_counted_rows(Arena *arena, const Aggregate *aggregate, const Vector *args,
                                      const uint8_t *filter, uint32_t count)
{
    for (uint32_t arg = 0; arg < aggregate->arg_count; arg++) {
        const uint8_t *nulls = args[arg].nulls;
        if (!nulls || !is_strict(aggregate, arg))
            continue;
        uint8_t *counted = arena_alloc(arena, count);
        for (size_t i = 0; i < count; i++)
            counted[i] = (filter ? filter[i] : 1) & ~nulls[i];
        filter = counted;
    }
    return filter;
}

const Vector *aggregate_gather_args(Arena *arena, const Aggregate *aggregate, const Vector *args,
                                    const uint32_t *rows, uint32_t count)
{
    Vector *gathered = ARENA_RAW(arena, Vector, aggregate->arg_count);
    for (uint32_t arg = 0; arg < aggregate->arg_count; arg++) {
        Vector source = args[arg];
        source.nulls = is_strict(aggregate, arg) ? NULL : source.nulls;
        gathered[arg] = vector_gather(arena, &source, rows, count);
    }
    return gathered;
}

static AggregateInput keep_counted(AggregateInput in, const uint8_t *counted, Arena *scratch)
{
    uint32_t *rows = ARENA_RAW(scratch, uint32_t, in.count + MEMORY_SLACK / sizeof *rows);
    in.count = rows_where(counted, in.count, rows);
    in.origins = rows;
    in.args = aggregate_gather_args(scratch, in.aggregate, in.args, rows, in.count);
    if (in.groups != one_group) {
        uint32_t *groups = ARENA_RAW(scratch, uint32_t, in.count);
        for (size_t i = 0; i < in.count; i++)
            groups[i] = in.groups[rows[i]];
        in.groups = groups;
    }
    return in;
}

bool aggregate_update(const Aggregate *aggregate, void *states, const uint32_t *groups, const Vector *args,
                      uint32_t count, AggregateContext *context)
{
    /* Two wide arguments fit here, so that the usual update never reaches the heap. */
    _Alignas(16) char room[48 * BATCH_ROWS + MEMORY_SLACK];
    Arena scratch = { .next = room, .end = room + sizeof room - MEMORY_SLACK };
    AggregateInput in = { aggregate,
                          args,
                          groups ? groups : one_group,
                          every_row,
                          count,
                          context,
                          MAX(context->stride, aggregate->state_size) };
    const uint8_t *counted = aggregate_counted_rows(&scratch, aggregate, args, context->filter, count);
    if (counted && memchr(counted, 0, count))
        in = keep_counted(in, counted, &scratch);
    bool ok = in.count == 0 || update_dense(states, in, &scratch);
    arena_free(&scratch);
    return ok;
}

bool aggregate_merge(const Aggregate *aggregate, void *states, const uint32_t *groups, const void *sources,
                     uint32_t count, AggregateContext *context)
{
    assert(groups || count <= BATCH_ROWS);
    AggregateSources from = { aggregate, sources, groups ? groups : one_group, count, context };
    return aggregate->kernels->merge(states, from);
}

bool aggregate_finish(const Aggregate *aggregate, void *states, uint32_t count, Arena *scratch,
                      Vector *result, Error *err)
{
    *result = vector_new(scratch, aggregate->type, count);
    uint8_t *nulls = arena_zalloc(scratch, count);
    AggregateOutput out = { aggregate, result->values, nulls, count, scratch, err };
    if (!aggregate->kernels->finish(states, out))
        return false;
    result->nulls = memchr(nulls, 1, count) ? nulls : NULL;
    return true;
}

void aggregate_keep_borrowed(Text *kept, const Text *texts, AggregateInput in)
{
    for (size_t i = 0; i < in.count; i++) {
        if (!text_is_long(&texts[i]))
            continue;
        Text *text = state_of(kept, in, i);
        if (text_is_long(text) && text->pointer == texts[i].pointer)
            *text = text_keep(in.context->arena, text);
    }
}

void aggregate_output_value(AggregateOutput out, size_t row, const Value *value)
{
    Type type = out.aggregate->type;
    Cell cell = { .wide = value->is_null ? 0 : value->wide };
    if (type_storage(type) == STORAGE_TEXT)
        cell.text = text_keep(out.scratch, &cell.text);
    cell_store(out.values, type_width(type), row, cell);
    out.nulls[row] = value->is_null;
}
