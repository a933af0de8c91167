#include "runtime/task/reduce_task.h"

#include "runtime/reducer.h"
#include "runtime/shuffle/layout.h"
#include "runtime/shuffle/shuffle.h"
#include "runtime/sort/sort.h"
#include "runtime/task/pipeline.h"

#define LEAST_FAN_OUT 4

struct Reducer {
    const Job *job;
    TaskContext *task;
    ShuffleLayout layout;
    uint32_t hashed_keys; /* Of the partition at hand. */
    Stage *first, *output;
    const Stage *survey; /* What the borrower borrows. */
    Stage *borrower;
    Table table;
    Arena arena, sort_scratch, batch_scratch;
};

Reducer *reducer_new(const Job *job, const Broadcasts *broadcasts, TaskContext *task, Stage *output)
{
    Reducer *reducer = MEMORY_NEW(Reducer, 1);
    *reducer = (Reducer){ .job = job, .task = task, .output = output };
    reducer->layout = shuffle_layout(&reducer->arena, job, false);
    reducer->first = pipeline_new(&job->finisher, job->reduced.count, broadcasts, task, output);
    if (job->reducer == REDUCE_AGGREGATE)
        reducer->first = aggregate_reducer_new(job, task, reducer->first);
    if (job->reducer == REDUCE_WINDOW)
        reducer->first = window_reducer_new(job, task, reducer->first);
    return reducer;
}

static bool sort_in_memory(Reducer *reducer, const Dataset *rows, Error *err)
{
    const ShuffleLayout *layout = &reducer->layout;
    if (!table_load(&reducer->table, &layout->schema, rows->blocks, rows->count, 0, err))
        return false;
    const Batch *all = &reducer->table.rows;
    arena_reset(&reducer->sort_scratch);
    Keys keys = keys_of(&reducer->sort_scratch, all, layout->keys, layout->key_count);
    keys = keys_scrambled(&reducer->sort_scratch, keys, reducer->hashed_keys, all->count);
    const uint32_t *order = sort_rows(&reducer->sort_scratch, keys, all->count);
    for (uint32_t at = 0; at < all->count; at += BATCH_ROWS) {
        arena_reset(&reducer->batch_scratch);
        Batch batch =
            batch_gather(&reducer->batch_scratch, all, order + at, MIN(all->count - at, BATCH_ROWS));
        if (!task_goes_on(reducer->task, err) || !reducer->first->push(reducer->first, &batch, err))
            return false;
    }
    return true;
}

static bool push_in_order(Reducer *reducer, Dataset *rows, bool is_sorted, Error *err);

/* Bounds are drawn at random and get partitions of their own, so the recursion is as shallow
 * as quicksort's. */
static bool shuffle_again(Reducer *reducer, Dataset *rows, Error *err)
{
    const ShuffleLayout *layout = &reducer->layout;
    table_free(&reducer->table);
    arena_free(&reducer->sort_scratch);
    Partitioner partitioner = { .schema = &layout->schema,
                                .keys = layout->keys,
                                .key_count = layout->key_count,
                                .hashed_keys = reducer->hashed_keys };
    uint32_t fan_out = shuffle_fan_out(&layout->schema, rows, reducer->task);
    Shuffled shuffled = { 0 };
    bool ok = partitioner_sample(&partitioner, rows, MAX(fan_out, LEAST_FAN_OUT), true, err) &&
              shuffle(rows, &partitioner, reducer->task, 1, &shuffled, err);
    reducer->task->counters.spilled_bytes += shuffled.spilled_bytes;
    for (uint32_t i = 0; ok && i < shuffled.count; i++)
        ok = push_in_order(reducer, &shuffled.partitions[i], partition_has_one_key(&partitioner, i), err);
    shuffled_free(&shuffled);
    partitioner_free(&partitioner);
    return ok;
}

static bool push_in_order(Reducer *reducer, Dataset *rows, bool is_sorted, Error *err)
{
    const Schema *schema = &reducer->layout.schema;
    bool ok;
    if (is_sorted || rows->rows <= 1)
        ok = blocks_push(rows->blocks, rows->count, schema, &reducer->table, reducer->first, err);
    else if (rows->rows <= sortable_rows(schema, rows, reducer->task->memory))
        ok = sort_in_memory(reducer, rows, err);
    else
        ok = shuffle_again(reducer, rows, err);
    dataset_clear(rows);
    return ok;
}

static bool join_partition(Reducer *reducer, Partition *partition, Error *err)
{
    bool ok =
        join_reduce(reducer->job->join, partition->rows.blocks, partition->rows.count,
                    partition->right.blocks, partition->right.count, reducer->task, reducer->first, err);
    dataset_clear(&partition->rows);
    dataset_clear(&partition->right);
    return ok;
}

static void drop_borrower(Reducer *reducer)
{
    if (reducer->borrower)
        reducer->borrower->free(reducer->borrower);
}

static bool emit_stretch(Reducer *reducer, const Partition *stretch, Error *err)
{
    /* Rows of earlier partitions come first. */
    if (!reducer->first->flush(reducer->first, err))
        return false;
    if (stretch->survey != reducer->survey) {
        drop_borrower(reducer);
        reducer->survey = stretch->survey;
        reducer->borrower = window_borrower_new(stretch->survey, reducer->task, reducer->first->next);
    }
    return window_emit_stretch(reducer->borrower, stretch->first, stretch->end, err);
}

static bool reduce_partition(Reducer *reducer, Partition *partition, Error *err)
{
    if (partition->survey)
        return emit_stretch(reducer, partition, err);
    if (reducer->job->reducer == REDUCE_JOIN)
        return join_partition(reducer, partition, err);
    reducer->hashed_keys = partition->hashed_keys;
    return push_in_order(reducer, &partition->rows, partition->is_sorted, err);
}

bool reducer_run(Reducer *reducer, Partition *partitions, size_t count, Error *err)
{
    uint64_t rows = 0;
    for (Partition *partition = partitions; partition < partitions + count; partition++) {
        rows += partition->rows.rows + partition->right.rows + (partition->end - partition->first);
        if (!reduce_partition(reducer, partition, err))
            return false;
    }
    JobCounters *counters = &reducer->task->counters;
    counters->reduce_tasks++;
    counters->largest_reduce_rows = MAX(counters->largest_reduce_rows, rows);
    return stages_flush(reducer->first, reducer->output, err);
}

void reducer_free(Reducer *reducer)
{
    drop_borrower(reducer);
    stages_free(reducer->first, reducer->output);
    table_free(&reducer->table);
    arena_free(&reducer->arena);
    arena_free(&reducer->sort_scratch);
    arena_free(&reducer->batch_scratch);
    memory_free(reducer);
}
