/* runtime/group/aggregate_combiner.c: keeps a state for each key in a hash table, and ships them at the end.
 *
 * The table grows while new keys are likely to come again, and there is memory. Then it is frozen: it still
 * combines the rows whose keys it has, and each other row is shipped as a state of its own. Once it finds too
 * few, it is shipped and starts afresh; if it never found many, only after a rest. */
#include <math.h>

#include "runtime/combiner.h"
#include "runtime/group/key_table.h"
#include "runtime/group/states.h"

#define LARGEST_TABLE (128 * MIB)
/* Larger states lie apart from their keys, since half the slots or more are free. */
#define LARGEST_ROOM 64
#define GROWING_REVIEW 8192 /* New keys, at least. A growing table is reviewed each time that it is full. */
#define FROZEN_REVIEW 8192  /* Rows. */
#define WORTHY_REPEATS 4    /* A key pays for its place in a large table if it comes this often again. */
#define WORTHY_SHARE 4      /* A frozen table pays for its lookups if it finds one row in so many. */
#define REST_FACTOR 64      /* Rows to pass by, for each row that was tried in vain. */

typedef enum Mode { MODE_GROWING, MODE_FROZEN, MODE_RESTING } Mode;

/* The time since the last review. */
typedef struct Period {
    uint64_t rows, strangers; /* Those whose key the table lacked. */
} Period;

typedef struct AggregateCombiner {
    Stage stage;
    const Job *job;
    TaskContext *task;
    uint32_t width;
    KeyTable *keys; /* NULL without GROUP BY. */
    bool uses_rooms;
    States states;
    Arena scratch;
    Mode mode;
    Period period, previous;
    uint64_t growing_rows, resting_rows;
} AggregateCombiner;

static uint32_t group_count(const AggregateCombiner *combiner)
{
    return combiner->keys ? key_table_count(combiner->keys) : combiner->states.count;
}

/* Yields the states of `groups`, with the keys that `batch` starts with. */
static bool ship_states(AggregateCombiner *combiner, const uint32_t *groups, Batch *batch, Error *err)
{
    states_ship(&combiner->states, groups, batch->count, &combiner->scratch,
                batch->columns + combiner->job->group_keys);
    return stage_emit(&combiner->stage, batch, err);
}

static void enter_mode(AggregateCombiner *combiner, Mode mode)
{
    combiner->previous = mode == combiner->mode ? combiner->period : (Period){ 0 };
    combiner->mode = mode;
    combiner->period = (Period){ 0 };
}

static uint32_t list_groups(const AggregateCombiner *combiner, uint32_t *cursor, uint32_t *groups)
{
    if (combiner->keys)
        return key_table_list(combiner->keys, cursor, groups);
    *groups = 0;
    return (*cursor)++ < combiner->states.count;
}

static bool ship_table(Stage *stage, Error *err)
{
    AggregateCombiner *combiner = (AggregateCombiner *)stage;
    uint32_t groups[BATCH_ROWS];
    for (uint32_t cursor = 0, count; (count = list_groups(combiner, &cursor, groups));) {
        arena_reset(&combiner->scratch);
        Batch batch = batch_new(&combiner->scratch, combiner->width, count);
        if (combiner->keys)
            key_table_read(combiner->keys, groups, count, &combiner->scratch, batch.columns);
        if (!ship_states(combiner, groups, &batch, err))
            return false;
    }
    bool was_in_vain = combiner->keys && combiner->growing_rows < 2 * (uint64_t)group_count(combiner);
    combiner->resting_rows = combiner->growing_rows * REST_FACTOR;
    combiner->growing_rows = 0;
    if (combiner->keys)
        key_table_clear(combiner->keys);
    states_free(&combiner->states);
    combiner->period = (Period){ 0 };
    enter_mode(combiner, was_in_vain ? MODE_RESTING : MODE_GROWING);
    return true;
}

/* Loners get the states that follow the table's own. */
static uint32_t first_spare(const AggregateCombiner *combiner)
{
    return combiner->states.rooms.first ? combiner->states.rooms.end : group_count(combiner);
}

/* Ships the states that `rows` of the batch were given, and forgets them. */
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
    uint32_t first = first_spare(combiner), groups[BATCH_ROWS];
    for (uint32_t i = 0; i < count; i++)
        groups[i] = first + i;
    bool ok = ship_states(combiner, groups, &shipped, err);
    Rooms rooms = combiner->states.rooms;
    if (rooms.first)
        memset(rooms.first + first * rooms.stride, 0, (count - 1) * rooms.stride + states_room(job));
    else
        states_truncate(&combiner->states, first);
    return ok;
}

/* The share of rows that bring a new key falls at the rate at which such a key comes again. That says how
 * often the next ones will, in the rows that are left. */
static bool new_keys_will_repeat(const AggregateCombiner *combiner)
{
    Period before = combiner->previous, now = combiner->period;
    if (before.rows == 0)
        return true;
    const JobCounters *counters = &combiner->task->counters;
    double read = (double)MAX(counters->map_input_rows, 1), expected = (double)combiner->task->expected_rows;
    double rows_left = MAX(expected - read, read) * (double)counters->map_output_rows / read;
    double fall =
        log((double)before.strangers * (double)now.rows / ((double)before.rows * (double)now.strangers));
    return fall / ((double)(before.rows + now.rows) / 2) * rows_left >= WORTHY_REPEATS;
}

static bool review(AggregateCombiner *combiner, Error *err)
{
    const Period *period = &combiner->period;
    size_t size = states_size(&combiner->states) + (combiner->keys ? key_table_size(combiner->keys) : 0);
    size_t limit = MIN(combiner->task->memory, LARGEST_TABLE);
    if (size > limit && group_count(combiner))
        return ship_table(&combiner->stage, err);
    if (combiner->mode == MODE_RESTING && period->rows >= combiner->resting_rows) {
        enter_mode(combiner, MODE_GROWING);
    } else if (combiner->mode == MODE_FROZEN && period->rows >= FROZEN_REVIEW) {
        if ((period->rows - period->strangers) * WORTHY_SHARE < period->rows)
            return ship_table(&combiner->stage, err);
        enter_mode(combiner, MODE_FROZEN);
    } else if (combiner->mode == MODE_GROWING && combiner->keys && period->strangers >= GROWING_REVIEW &&
               key_table_is_full(combiner->keys)) {
        enter_mode(combiner,
                   3 * size <= limit && new_keys_will_repeat(combiner) ? MODE_GROWING : MODE_FROZEN);
    }
    return true;
}

/* Gives each row a state. Lists the loners, whose keys the table does not take, and returns how many. */
static uint32_t find_states(AggregateCombiner *combiner, const Batch *batch, uint32_t *groups,
                            uint32_t *loners)
{
    uint32_t count = 0, before = group_count(combiner);
    if (combiner->mode == MODE_GROWING) {
        key_table_assign(combiner->keys, batch, groups);
        combiner->growing_rows += batch->count;
    } else if (combiner->mode == MODE_FROZEN) {
        count = key_table_find(combiner->keys, batch, groups, loners);
    } else {
        count = batch->count;
        memcpy(loners, every_row, count * sizeof *loners);
    }
    if (combiner->uses_rooms && combiner->mode != MODE_RESTING)
        combiner->states.rooms = key_table_rooms(combiner->keys);
    else
        states_grow(&combiner->states, group_count(combiner) + count);
    for (uint32_t i = 0, first = first_spare(combiner); i < count; i++)
        groups[loners[i]] = first + i;
    combiner->period.rows += batch->count;
    combiner->period.strangers += group_count(combiner) - before + count;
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
    size_t room = states_room(job);
    *combiner = (AggregateCombiner){
        .stage = { .push = combine, .flush = ship_table, .free = free_combiner, .next = next },
        .job = job,
        .task = task,
        .uses_rooms = room <= LARGEST_ROOM,
        .states = { .job = job }
    };
    if (job->group_keys)
        combiner->keys = combiner->uses_rooms ? key_table_new_with_rooms(job, room) : key_table_new(job);
    combiner->width = combined_schema(&combiner->scratch, job).count;
    return &combiner->stage;
}
