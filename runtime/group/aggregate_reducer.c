/* runtime/group/aggregate_reducer.c: turns each run of equal keys into one row.
 *
 * A batch is taken in two parts. The rows before its last group start complete the open group and any others,
 * which are finished together; then the states are emptied, and the rest of the rows open the next group. */
#include "runtime/group/bundles.h"
#include "runtime/reducer.h"
#include "runtime/shuffle/layout.h"

typedef struct AggregateReducer {
    Stage stage;
    const Job *job;
    TaskContext *task;
    ShuffleLayout layout;
    KeyWatch watch;
    States states;     /* Between batches, only the open group's, if there is one. */
    Vector *open_keys; /* One row. */
    Arena arena, open_arena, scratch;
    uint64_t position;
} AggregateReducer;

static bool add_rows(AggregateReducer *reducer, const Batch *batch, const uint32_t *groups, Error *err)
{
    if (batch->count == 0)
        return true;
    if (reducer->job->combiner == COMBINE_AGGREGATE)
        return states_merge(&reducer->states, batch->columns + reducer->job->group_keys, groups, batch->count,
                            &reducer->scratch, err);
    if (reducer->job->combiner == COMBINE_BUNDLE)
        return states_add_bundles(&reducer->states, batch, groups, &reducer->position, err);
    reducer->position += batch->count;
    return states_update(&reducer->states, batch, groups, reducer->position - batch->count, &reducer->scratch,
                         err);
}

/* Yields every group that has a state. `result` holds their keys already. */
static bool finish_groups(AggregateReducer *reducer, Batch *result, Error *err)
{
    reducer->task->counters.reduce_groups += result->count;
    bool ok = states_finish(&reducer->states, result->count, &reducer->scratch,
                            result->columns + reducer->job->group_keys, err) &&
              stage_emit(&reducer->stage, result, err);
    states_truncate(&reducer->states, 0);
    return ok;
}

/* `starts` are the rows at which groups start; those before the last are complete. */
static bool close_groups(AggregateReducer *reducer, const Batch *batch, const uint8_t *changed,
                         const uint32_t *starts, uint32_t start_count, Error *err)
{
    uint32_t open = reducer->states.count, count = open + start_count - 1, groups[BATCH_ROWS];
    if (count == 0)
        return true;
    Batch rows = *batch;
    rows.count = starts[start_count - 1];
    for (uint32_t row = 0, started = open; row < rows.count; row++) {
        started += changed[row];
        groups[row] = started - 1;
    }
    states_grow(&reducer->states, count);
    if (!add_rows(reducer, &rows, groups, err))
        return false;

    Batch result = batch_new(&reducer->scratch, reducer->job->reduced.count, count);
    for (uint32_t key = 0; key < reducer->job->group_keys; key++) {
        Vector *keys = &result.columns[key];
        *keys = vector_gather(&reducer->scratch, &batch->columns[reducer->layout.keys[key].column],
                              starts - open, count);
        if (open)
            vector_scatter(&reducer->scratch, keys, count, &reducer->open_keys[key], every_row, 1);
    }
    return finish_groups(reducer, &result, err);
}

static void open_group(AggregateReducer *reducer, const Batch *rows)
{
    arena_reset(&reducer->open_arena);
    for (uint32_t key = 0; key < reducer->job->group_keys; key++)
        reducer->open_keys[key] =
            vector_copy(&reducer->open_arena, &rows->columns[reducer->layout.keys[key].column], 1);
    states_grow(&reducer->states, 1);
}

static bool check_memory(AggregateReducer *reducer, Error *err)
{
    if (reducer->states.arena.size <= MAX(reducer->task->settings->memory / 4, 64 * KIB) ||
        !job_may_outgrow_memory(reducer->job, reducer->task->lessons))
        return true;
    reducer->task->lessons.avoid_large_states = true;
    return error_set(err, ERR_RESTART, NO_SPAN, "the values of one group do not fit in memory");
}

static bool reduce(Stage *stage, const Batch *batch, Error *err)
{
    AggregateReducer *reducer = (AggregateReducer *)stage;
    arena_reset(&reducer->scratch);
    uint8_t changed[BATCH_ROWS];
    key_watch_mark(&reducer->watch, reducer->layout.keys, reducer->job->group_keys, batch, changed);
    uint32_t places[1 + BATCH_ROWS], *starts = places + 1;
    places[0] = 0; /* Stands in for the open group's start. */
    uint32_t start_count = rows_where(changed, batch->count, starts);
    Batch rest = *batch;
    if (start_count) {
        if (!close_groups(reducer, batch, changed, starts, start_count, err))
            return false;
        rest = batch_slice(&reducer->scratch, batch, starts[start_count - 1],
                           batch->count - starts[start_count - 1]);
        open_group(reducer, &rest);
    }
    return add_rows(reducer, &rest, NULL, err) && check_memory(reducer, err);
}

bool job_may_outgrow_memory(const Job *job, PlanLessons lessons)
{
    for (uint32_t i = 0; i < job->aggregates.count && !lessons.avoid_large_states; i++)
        if (aggregate_can_use_windows(job->aggregates.items[i].aggregate))
            return true;
    return false;
}

static bool close_last_group(Stage *stage, Error *err)
{
    AggregateReducer *reducer = (AggregateReducer *)stage;
    key_watch_reset(&reducer->watch);
    if (reducer->states.count == 0 && reducer->job->group_keys)
        return true;
    states_grow(&reducer->states, 1);
    arena_reset(&reducer->scratch);
    Batch result = batch_new(&reducer->scratch, reducer->job->reduced.count, 1);
    memcpy(result.columns, reducer->open_keys, reducer->job->group_keys * sizeof(Vector));
    return finish_groups(reducer, &result, err);
}

static void free_reducer(Stage *stage)
{
    AggregateReducer *reducer = (AggregateReducer *)stage;
    key_watch_reset(&reducer->watch);
    states_free(&reducer->states);
    arena_free(&reducer->arena);
    arena_free(&reducer->open_arena);
    arena_free(&reducer->scratch);
    memory_free(reducer);
}

Stage *aggregate_reducer_new(const Job *job, TaskContext *task, Stage *next)
{
    AggregateReducer *reducer = MEMORY_NEW(AggregateReducer, 1);
    *reducer = (AggregateReducer){
        .stage = { .push = reduce, .flush = close_last_group, .free = free_reducer, .next = next },
        .job = job,
        .task = task,
        .states = { .job = job }
    };
    reducer->layout = shuffle_layout(&reducer->arena, job, false);
    reducer->open_keys = ARENA_NEW(&reducer->arena, Vector, job->group_keys);
    return &reducer->stage;
}
