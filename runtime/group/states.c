#include "runtime/group/states.h"

#define MOST_SHIPPED_WORDS 8

static size_t flat_size(const Aggregate *aggregate)
{
    return aggregate->state_size - aggregate->text_count * sizeof(Text);
}

static bool ships_as_text(const Aggregate *aggregate)
{
    return flat_size(aggregate) > MOST_SHIPPED_WORDS * sizeof(uint64_t);
}

Schema combined_schema(Arena *arena, const Job *job)
{
    ARRAY(Type) types = { 0 };
    for (uint32_t key = 0; key < job->group_keys; key++)
        ARRAY_PUSH(arena, types, job->mapped.types[job->comparator.items[key].column]);
    for (uint32_t i = 0; i < job->aggregates.count; i++) {
        const Aggregate *aggregate = job->aggregates.items[i].aggregate;
        for (uint32_t text = 0; text < aggregate->text_count + ships_as_text(aggregate); text++)
            ARRAY_PUSH(arena, types, TYPE(TYPE_TEXT));
        for (size_t at = 0; !ships_as_text(aggregate) && at < flat_size(aggregate); at += sizeof(uint64_t))
            ARRAY_PUSH(arena, types, TYPE(TYPE_BIGINT));
    }
    return (Schema){ .count = types.count, .types = types.items };
}

void states_grow(States *states, uint32_t count)
{
    if (count <= states->count)
        return;
    if (!states->arrays)
        states->arrays = MEMORY_NEW(Buffer, states->job->aggregates.count);
    for (uint32_t i = 0; i < states->job->aggregates.count; i++) {
        size_t extra =
            (size_t)(count - states->count) * states->job->aggregates.items[i].aggregate->state_size;
        memset(buffer_reserve(&states->arrays[i], extra), 0, extra);
        states->arrays[i].size += extra;
    }
    states->count = count;
}

void states_truncate(States *states, uint32_t count)
{
    for (uint32_t i = 0; states->arrays && i < states->job->aggregates.count; i++)
        states->arrays[i].size = (size_t)count * states->job->aggregates.items[i].aggregate->state_size;
    states->count = count;
    if (count == 0)
        arena_reset(&states->arena);
}

void states_free(States *states)
{
    for (uint32_t i = 0; states->arrays && i < states->job->aggregates.count; i++)
        buffer_free(&states->arrays[i]);
    memory_free(states->arrays);
    arena_free(&states->arena);
    *states = (States){ .job = states->job };
}

size_t states_size(const States *states)
{
    size_t size = states->arena.size;
    for (uint32_t i = 0; states->arrays && i < states->job->aggregates.count; i++)
        size += states->arrays[i].capacity;
    return size;
}

size_t states_room(const Job *job)
{
    size_t size = 0;
    for (uint32_t i = 0; i < job->aggregates.count; i++)
        size += job->aggregates.items[i].aggregate->state_size;
    return size;
}

/* Where one aggregate's states lie. `offset` is the size of those before it. */
static Rooms rooms_of(const States *states, uint32_t index, size_t offset)
{
    if (states->rooms.first)
        return (Rooms){ states->rooms.first + offset, .stride = states->rooms.stride };
    return (Rooms){ states->arrays[index].data,
                    .stride = states->job->aggregates.items[index].aggregate->state_size };
}

static const uint8_t *true_rows(const Vector *condition, uint32_t count, Arena *scratch)
{
    if (!condition->nulls)
        return condition->values;
    uint8_t *flags = arena_copy(scratch, condition->values, count);
    for (uint32_t row = 0; row < count; row++)
        flags[row] &= !condition->nulls[row];
    return flags;
}

/* An update's own loop is too long for many of its cache misses to overlap. */
static void prefetch_states(const Buffer *array, size_t state_size, const uint32_t *groups, size_t count)
{
    if (!groups || array->size <= CACHED_BYTES)
        return;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        prefetch(array->data + groups[i] * state_size);
}

bool states_update(States *states, const Batch *batch, const uint32_t *groups, uint64_t position,
                   Arena *scratch, Error *err)
{
    for (uint32_t i = 0, offset = 0; i < states->job->aggregates.count; i++) {
        const AggregateCall *call = &states->job->aggregates.items[i];
        Rooms rooms = rooms_of(states, i, offset);
        offset += call->aggregate->state_size;
        Vector *args = ARENA_RAW(scratch, Vector, call->args.count);
        for (uint32_t arg = 0; arg < call->args.count; arg++)
            args[arg] = batch->columns[call->args.items[arg]];
        AggregateContext context = {
            .arena = &states->arena, .position = position, .err = err, .stride = rooms.stride
        };
        if (call->filter != NO_COLUMN)
            context.filter = true_rows(&batch->columns[call->filter], batch->count, scratch);
        if (!states->rooms.first)
            prefetch_states(&states->arrays[i], rooms.stride, groups, batch->count);
        if (!aggregate_update(call->aggregate, rooms.first, groups, args, batch->count, &context))
            return false;
    }
    return true;
}

/* Copies a word or a Text. */
static ALWAYS_INLINE void copy_part(char *to, const char *from, size_t width)
{
    if (width == sizeof(uint64_t))
        memcpy(to, from, sizeof(uint64_t));
    else
        memcpy(to, from, sizeof(Text));
}

/* The bytes at the start of a state that are shipped as columns of their own. */
static size_t columnar_size(const Aggregate *aggregate)
{
    return aggregate->state_size - (ships_as_text(aggregate) ? flat_size(aggregate) : 0);
}

void states_ship(const States *states, const uint32_t *groups, uint32_t count, Arena *scratch,
                 Vector *columns)
{
    for (uint32_t i = 0, offset = 0; i < states->job->aggregates.count; i++) {
        const Aggregate *aggregate = states->job->aggregates.items[i].aggregate;
        Rooms rooms = rooms_of(states, i, offset);
        size_t size = aggregate->state_size, at = 0;
        offset += size;
        for (size_t width; at < columnar_size(aggregate); at += width, columns++) {
            bool is_text = at < aggregate->text_count * sizeof(Text);
            *columns = vector_new(scratch, TYPE(is_text ? TYPE_TEXT : TYPE_BIGINT), count);
            width = type_width(columns->type);
            char *values = columns->values;
            for (size_t row = 0; row < count; row++)
                copy_part(values + row * width, rooms.first + groups[row] * rooms.stride + at, width);
        }
        if (at == size)
            continue;
        *columns = vector_new(scratch, TYPE(TYPE_TEXT), count);
        for (size_t row = 0; row < count; row++)
            ((Text *)columns->values)[row] =
                text_long(rooms.first + groups[row] * rooms.stride + at, size - at);
        columns++;
    }
}

bool states_merge(States *states, const Vector *columns, const uint32_t *groups, uint32_t count,
                  Arena *scratch, Error *err)
{
    if (!groups)
        groups = ARENA_NEW(scratch, uint32_t, count);
    for (uint32_t i = 0; i < states->job->aggregates.count; i++) {
        const Aggregate *aggregate = states->job->aggregates.items[i].aggregate;
        size_t size = aggregate->state_size, at = 0;
        char *sources = arena_alloc(scratch, count * size);
        for (size_t width; at < columnar_size(aggregate); at += width, columns++) {
            width = type_width(columns->type);
            const char *values = columns->values;
            for (size_t row = 0; row < count; row++)
                copy_part(sources + row * size + at, values + row * width, width);
        }
        for (size_t row = 0; at < size && row < count; row++)
            memcpy(sources + row * size + at, ((const Text *)columns->values)[row].pointer, size - at);
        columns += at < size;
        AggregateContext context = { .arena = &states->arena, .err = err };
        if (!aggregate_merge(aggregate, states->arrays[i].data, groups, sources, count, &context))
            return false;
    }
    return true;
}

bool states_finish(States *states, uint32_t count, Arena *scratch, Vector *columns, Error *err)
{
    for (uint32_t i = 0; i < states->job->aggregates.count; i++)
        if (!aggregate_finish(states->job->aggregates.items[i].aggregate, states->arrays[i].data, count,
                              scratch, &columns[i], err))
            return false;
    return true;
}
