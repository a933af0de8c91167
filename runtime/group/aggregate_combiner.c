/* runtime/group/aggregate_combiner.c: keeps a state for each key in a hash table, and ships them at the end.
 *
 * The table grows while new keys are likely to come again, and there is memory. Then it is frozen: it still
 * combines the rows whose keys it has, and each other row is shipped as a state of its own. Once it finds too
 * few, it is shipped and starts afresh; if it never found many, only after a rest. */
#include "base/simd.h"
#include "runtime/combiner.h"
#include "runtime/group/key_table.h"
#include "runtime/group/states.h"

#define LARGEST_TABLE (128 * MIB)
#define FIRST_REVIEW 32768  /* Groups. A growing table is reviewed each time that it has doubled. */
#define FROZEN_REVIEW 65536 /* Rows. */
#define WORTHY_REPEATS 2    /* A key pays for its place in a large table if it comes this often again. */
#define WORTHY_SHARE 8      /* A frozen table pays for its lookups if it finds one row in so many. */
#define REST_FACTOR 64      /* Rows to pass by, for each row that was tried in vain. */

typedef enum Mode { MODE_GROWING, MODE_FROZEN, MODE_RESTING } Mode;

/* The time since the last review. */
typedef struct Period {
    uint32_t first_group; /* The first that it added. */
    uint64_t rows;
    uint64_t recent_rows; /* Those whose group is not below that. */
} Period;

typedef struct AggregateCombiner {
    Stage stage;
    const Job *job;
    TaskContext *task;
    uint32_t width;
    KeyTable *keys; /* NULL without GROUP BY. */
    States states;
    Arena scratch;
    Mode mode;
    Period period;
    uint64_t growing_rows, resting_rows;
} AggregateCombiner;

/* Yields the states from `first`, with the keys that `batch` starts with. */
static bool ship_states(AggregateCombiner *combiner, uint32_t first, Batch *batch, Error *err)
{
    states_ship(&combiner->states, first, batch->count, &combiner->scratch,
                batch->columns + combiner->job->group_keys);
    return stage_emit(&combiner->stage, batch, err);
}

static void enter_mode(AggregateCombiner *combiner, Mode mode)
{
    combiner->mode = mode;
    combiner->period = (Period){ .first_group = combiner->states.count };
}

static bool ship_table(Stage *stage, Error *err)
{
    AggregateCombiner *combiner = (AggregateCombiner *)stage;
    for (uint32_t first = 0; first < combiner->states.count; first += BATCH_ROWS) {
        arena_reset(&combiner->scratch);
        Batch batch =
            batch_new(&combiner->scratch, combiner->width, MIN(combiner->states.count - first, BATCH_ROWS));
        if (combiner->keys)
            key_table_read(combiner->keys, first, batch.count, &combiner->scratch, batch.columns);
        if (!ship_states(combiner, first, &batch, err))
            return false;
    }
    bool was_in_vain = combiner->keys && combiner->growing_rows < 2 * (uint64_t)combiner->states.count;
    combiner->resting_rows = combiner->growing_rows * REST_FACTOR;
    combiner->growing_rows = 0;
    if (combiner->keys)
        key_table_clear(combiner->keys);
    states_free(&combiner->states);
    enter_mode(combiner, was_in_vain ? MODE_RESTING : MODE_GROWING);
    return true;
}

/* Ships the states that `rows` of the batch were given after the table's own, and forgets them. */
static bool ship_loners(AggregateCombiner *combiner, const Batch *batch, const uint32_t *rows, uint32_t count,
                        Error *err)
{
    const Job *job = combiner->job;
    Batch shipped = batch_new(&combiner->scratch, combiner->width, count);
    for (uint32_t key = 0; key < job->group_keys; key++) {
        const Vector *keys = &batch->columns[job->comparator.items[key].column];
        shipped.columns[key] =
            count == batch->count ? *keys : vector_gather(&combiner->scratch, keys, rows, count);
    }
    uint32_t kept = combiner->states.count - count;
    bool ok = ship_states(combiner, kept, &shipped, err);
    states_truncate(&combiner->states, kept);
    return ok;
}

/* The keys of this period were each in the table for half of it, on average. How often they came again in
 * that time says how often the next ones will, in the rows that are left. */
static bool new_keys_will_repeat(const AggregateCombiner *combiner)
{
    const JobCounters *counters = &combiner->task->counters;
    double read = (double)MAX(counters->map_input_rows, 1), expected = (double)combiner->task->expected_rows;
    double rows_left = MAX(expected - read, read) * (double)counters->map_output_rows / read;
    double added = combiner->states.count - combiner->period.first_group;
    double repeats = (double)combiner->period.recent_rows - added;
    return repeats / (added / 2) * rows_left / (double)combiner->period.rows >= WORTHY_REPEATS;
}

static bool review(AggregateCombiner *combiner, Error *err)
{
    const Period *period = &combiner->period;
    size_t size = states_size(&combiner->states) + (combiner->keys ? key_table_size(combiner->keys) : 0);
    size_t limit = MIN(combiner->task->memory, LARGEST_TABLE);
    if (size > limit)
        return ship_table(&combiner->stage, err);
    if (combiner->mode == MODE_RESTING && period->rows >= combiner->resting_rows) {
        enter_mode(combiner, MODE_GROWING);
    } else if (combiner->mode == MODE_FROZEN && period->rows >= FROZEN_REVIEW) {
        if ((period->rows - period->recent_rows) * WORTHY_SHARE < period->rows)
            return ship_table(&combiner->stage, err);
        enter_mode(combiner, MODE_FROZEN);
    } else if (combiner->mode == MODE_GROWING &&
               combiner->states.count >= MAX(FIRST_REVIEW, 2 * period->first_group)) {
        enter_mode(combiner,
                   2 * size <= limit && new_keys_will_repeat(combiner) ? MODE_GROWING : MODE_FROZEN);
    }
    return true;
}

SIMD_KERNEL(uint32_t, count_from, (const uint32_t *groups, size_t count, uint32_t first),
            (groups, count, first))
{
    uint32_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += groups[i] >= first;
    return total;
}

/* Gives each row a state. Lists the loners, whose keys the table does not take, and returns how many. */
static uint32_t find_states(AggregateCombiner *combiner, const Batch *batch, uint32_t *groups,
                            uint32_t *loners)
{
    uint32_t count = 0;
    if (combiner->mode == MODE_GROWING) {
        key_table_assign(combiner->keys, batch, groups);
        combiner->growing_rows += batch->count;
    } else if (combiner->mode == MODE_FROZEN) {
        count = key_table_find(combiner->keys, batch, groups, loners);
    } else {
        count = batch->count;
        memcpy(loners, every_row, count * sizeof *loners);
    }
    uint32_t kept = key_table_count(combiner->keys);
    for (uint32_t i = 0; i < count; i++)
        groups[loners[i]] = kept + i;
    states_grow(&combiner->states, kept + count);
    combiner->period.rows += batch->count;
    combiner->period.recent_rows += count_from(groups, batch->count, combiner->period.first_group);
    return count;
}

static bool combine(Stage *stage, const Batch *batch, Error *err)
{
    AggregateCombiner *combiner = (AggregateCombiner *)stage;
    uint64_t position = combiner->task->position;
    combiner->task->position += batch->count;
    arena_reset(&combiner->scratch);
    uint32_t groups[BATCH_ROWS], loners[BATCH_ROWS], loner_count = 0;
    if (combiner->keys)
        loner_count = find_states(combiner, batch, groups, loners);
    else
        states_grow(&combiner->states, 1);
    return states_update(&combiner->states, batch, combiner->keys ? groups : NULL, position,
                         &combiner->scratch, err) &&
           (loner_count == 0 || ship_loners(combiner, batch, loners, loner_count, err)) &&
           review(combiner, err);
}

static void free_combiner(Stage *stage)
{
    AggregateCombiner *combiner = (AggregateCombiner *)stage;
    key_table_free(combiner->keys);
    states_free(&combiner->states);
    arena_free(&combiner->scratch);
    memory_free(combiner);
}

Stage *aggregate_combiner_new(const Job *job, TaskContext *task, Stage *next)
{
    AggregateCombiner *combiner = MEMORY_NEW(AggregateCombiner, 1);
    *combiner = (AggregateCombiner){
        .stage = { .push = combine, .flush = ship_table, .free = free_combiner, .next = next },
        .job = job,
        .task = task,
        .keys = job->group_keys ? key_table_new(job) : NULL,
        .states = { .job = job }
    };
    combiner->width = combined_schema(&combiner->scratch, job).count;
    return &combiner->stage;
}
