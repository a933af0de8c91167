#include "runtime/local/reduce_phase.h"

#include "base/clock.h"
#include "runtime/local/phase.h"
#include "runtime/reducer.h"
#include "runtime/shuffle/layout.h"
#include "runtime/shuffle/shuffle.h"
#include "runtime/store/extent.h"
#include "runtime/task/pipeline.h"
#include "runtime/task/reduce_task.h"

#define MOST_TASK_ROWS 65536 /* Where a partition may be cut. */
#define JOIN_PARTITION_BYTES MIB
#define JOIN_PARTITION_ROWS 262144
#define MOST_JOIN_PARTITIONS 512

typedef struct ReducePhase {
    const JobRun *run;
    Arena arena;
    ARRAY(Partition) partitions;
    ARRAY(Stage *) surveys;
    size_t next, per_task;
    uint32_t hashed_keys;
} ReducePhase;

/* Rows that a plain sort finds equal are in order already, and need not meet in one task. */
static void add_in_stretches(ReducePhase *phase, Dataset *rows)
{
    for (size_t at = 0; at < rows->count;) {
        Partition stretch = { .is_sorted = true };
        while (at < rows->count && stretch.rows.rows < MOST_TASK_ROWS)
            dataset_adopt(&stretch.rows, rows->blocks[at++]);
        ARRAY_PUSH(&phase->arena, phase->partitions, stretch);
    }
    rows->count = 0;
}

static bool sort_on_all_threads(const JobRun *run, Dataset *rows, Error *err)
{
    Job sort = *run->job;
    sort.reducer = REDUCE_IDENTITY;
    sort.group_keys = sort.finisher.count = 0;
    JobRun sorting = *run;
    sorting.job = &sort;
    Dataset unsorted[2] = { *rows };
    *rows = (Dataset){ 0 };
    Output output = { &sort.mapped, run->context->settings, .rows = rows, .limit = NO_LIMIT };
    bool ok = reduce_phase_run(&sorting, unsorted, &output, err);
    output_close(&output);
    dataset_clear(unsorted);
    return ok;
}

/* Adds a task for each stretch of the sorted rows, which it empties. */
static bool share_windows(ReducePhase *phase, Dataset *rows, Error *err)
{
    const JobRun *run = phase->run;
    Stage *survey = window_survey_new(run->job, run->context);
    ARRAY_PUSH(&phase->arena, phase->surveys, survey);
    uint64_t each = run->context->settings->split_size ? BATCH_ROWS : MOST_TASK_ROWS;
    for (uint64_t first = 0; first < rows->rows; first += each)
        ARRAY_PUSH(&phase->arena, phase->partitions,
                   (Partition){ .survey = survey, .first = first, .end = MIN(first + each, rows->rows) });
    return window_survey_take(survey, rows, err);
}

/* Whether one task for so many of the job's rows would keep the other threads waiting. */
static bool is_too_large(const JobRun *run, uint64_t rows, uint64_t all_rows)
{
    uint64_t least = run->context->settings->split_size ? BATCH_ROWS : 4 * MOST_TASK_ROWS;
    return run->threads > 1 && rows > MAX(least, all_rows / run->threads / 2);
}

/* Takes the rows, unless it fails. */
static bool add_partition(ReducePhase *phase, Dataset *rows, bool is_sorted, uint64_t all_rows, Error *err)
{
    const Job *job = phase->run->job;
    bool is_plain_sort = job->reducer == REDUCE_IDENTITY && job->group_keys == 0;
    if (is_sorted && is_plain_sort) {
        add_in_stretches(phase, rows);
        return true;
    }
    bool is_shared = !is_plain_sort && job->combiner != COMBINE_AGGREGATE &&
                     job->combiner != COMBINE_BUNDLE && is_too_large(phase->run, rows->rows, all_rows);
    if (is_shared && !is_sorted && !sort_on_all_threads(phase->run, rows, err))
        return false;
    if (is_shared && job->reducer == REDUCE_WINDOW && windows_can_be_shared(job))
        return share_windows(phase, rows, err);
    ARRAY_PUSH(&phase->arena, phase->partitions,
               (Partition){ *rows, .is_sorted = is_sorted || is_shared, .hashed_keys = phase->hashed_keys });
    *rows = (Dataset){ 0 };
    return true;
}

/* Groups that may come in any order need only meet, and long text meets a quarter sooner in the order of its
 * hash. Numbers and short text sort faster as they are. */
static uint32_t keys_worth_hashing(const Job *job, const Dataset *rows)
{
    for (uint32_t i = 0; job->any_order && rows->long_bytes && i < job->group_keys; i++)
        if (job->mapped.types[job->comparator.items[i].column].id == TYPE_TEXT)
            return job->group_keys;
    return 0;
}

static bool partition_by_range(ReducePhase *phase, Dataset *rows, Error *err)
{
    const JobRun *run = phase->run;
    phase->hashed_keys = keys_worth_hashing(run->job, rows);
    ShuffleLayout layout = shuffle_layout(&phase->arena, run->job, false);
    Partitioner partitioner = { .schema = &layout.schema,
                                .keys = layout.keys,
                                .key_count = layout.partition_keys,
                                .hashed_keys = phase->hashed_keys };
    Shuffled shuffled = { 0 };
    uint64_t all_rows = rows->rows;
    bool ok = partitioner_sample(&partitioner, rows, shuffle_fan_out(&layout.schema, rows, run->context),
                                 false, err) &&
              shuffle(rows, &partitioner, run->context, run->threads, &shuffled, err);
    run->context->counters.spilled_bytes += shuffled.spilled_bytes;
    for (uint32_t i = 0; ok && i < shuffled.count; i++) {
        bool is_sorted = partition_has_one_key(&partitioner, i) && layout.partition_keys == layout.key_count;
        if (shuffled.partitions[i].rows || shuffled.count == 1) /* An aggregate of no rows is a row. */
            ok = add_partition(phase, &shuffled.partitions[i], is_sorted, all_rows, err);
    }
    shuffled_free(&shuffled);
    partitioner_free(&partitioner);
    return ok;
}

/* The order of a join's rows follows from this, so it must not depend on threads or splits. */
static uint32_t join_fan_out(const Join *join, const Dataset mapped[2], size_t memory)
{
    if (join->keys.count == 0)
        return 1;
    uint64_t table_bytes = MAX(MIN(JOIN_PARTITION_BYTES, memory / 32), 16 * KIB);
    uint64_t by_size = decoded_size(&join->right, mapped[1].rows, mapped[1].long_bytes) / table_bytes;
    return (uint32_t)MIN(1 + MAX(by_size, mapped[0].rows / JOIN_PARTITION_ROWS), MOST_JOIN_PARTITIONS);
}

static bool partition_by_hash(ReducePhase *phase, Dataset mapped[2], Error *err)
{
    const JobRun *run = phase->run;
    uint32_t count = join_fan_out(run->job->join, mapped, run->context->settings->memory);
    Shuffled sides[2] = { 0 };
    bool ok = true;
    for (int side = 0; ok && side < 2; side++) {
        ShuffleLayout layout = shuffle_layout(&phase->arena, run->job, side);
        Partitioner partitioner = { &layout.schema, layout.keys, layout.key_count, count, .by_hash = true };
        ok = shuffle(&mapped[side], &partitioner, run->context, run->threads, &sides[side], err);
        run->context->counters.spilled_bytes += sides[side].spilled_bytes;
    }
    for (uint32_t i = 0; ok && i < count; i++) {
        ARRAY_PUSH(&phase->arena, phase->partitions,
                   (Partition){ .rows = sides[0].partitions[i], .right = sides[1].partitions[i] });
        sides[0].partitions[i] = sides[1].partitions[i] = (Dataset){ 0 };
    }
    shuffled_free(&sides[0]);
    shuffled_free(&sides[1]);
    return ok;
}

static bool claim(void *self, MapSplit *split, bool *exists, Error *err)
{
    (void)err;
    ReducePhase *phase = self;
    *split = (MapSplit){ .first = phase->next,
                         .count = MIN(phase->per_task, phase->partitions.count - phase->next) };
    phase->next += split->count;
    *exists = split->count > 0;
    return true;
}

static void *open_reducer(void *self, TaskContext *task, Stage *output)
{
    const JobRun *run = ((ReducePhase *)self)->run;
    return reducer_new(run->job, run->broadcasts, task, output);
}

static bool run_reducer(void *self, void *reducer, const MapSplit *split, Error *err)
{
    ReducePhase *phase = self;
    bool ok = reducer_run(reducer, phase->partitions.items + split->first, split->count, err);
    phase->run->progress->reduced++;
    return ok;
}

static void close_reducer(void *reducer)
{
    reducer_free(reducer);
}

static bool reduce_partitions(ReducePhase *phase, Output *output, Error *err)
{
    const JobRun *run = phase->run;
    uint32_t count = MAX(phase->partitions.count, 1);
    phase->per_task =
        pipeline_starts_programs(&run->job->finisher) ? (count + run->threads - 1) / run->threads : 1;
    uint32_t tasks = (uint32_t)((count + phase->per_task - 1) / phase->per_task);
    run->progress->reduced = 0;
    run->progress->reduce_total = tasks;
    PhaseWork work = {
        .self = phase, .claim = claim, .open = open_reducer, .run = run_reducer, .close = close_reducer
    };
    return phase_run(&work, MIN(run->threads, tasks), output, run->context, err) == PHASE_DONE;
}

bool reduce_phase_run(const JobRun *run, Dataset mapped[2], Output *output, Error *err)
{
    ReducePhase phase = { .run = run };
    double start = clock_seconds();
    JobCounters before = run->context->counters;
    bool ok = run->job->reducer == REDUCE_JOIN ? partition_by_hash(&phase, mapped, err)
                                               : partition_by_range(&phase, mapped, err);
    double shuffled = clock_seconds();
    ok = ok && reduce_partitions(&phase, output, err);
    run->context->counters.shuffle_seconds = before.shuffle_seconds + shuffled - start;
    run->context->counters.reduce_seconds = before.reduce_seconds + clock_seconds() - shuffled;
    for (uint32_t i = 0; i < phase.partitions.count; i++) {
        dataset_clear(&phase.partitions.items[i].rows);
        dataset_clear(&phase.partitions.items[i].right);
    }
    for (uint32_t i = 0; i < phase.surveys.count; i++)
        phase.surveys.items[i]->free(phase.surveys.items[i]);
    arena_free(&phase.arena);
    return ok;
}
