/* runtime/group/aggregate_combiner.c: keeps a state for each key in a hash table, and ships them when the
 * table is full or the input ends. When keys hardly repeat, the table only costs time: for a while each row
 * is then shipped as a state of its own. */
#include "runtime/combiner.h"
#include "runtime/group/key_table.h"
#include "runtime/group/states.h"

#define LARGEST_TABLE (128 * MIB)
#define FIRST_REVIEW 32768 /* Groups. The table is reviewed each time that it has doubled. */
#define BYPASS_FACTOR 64   /* Rows to pass by, for each row that was tried in vain. */

typedef struct AggregateCombiner {
    Stage stage;
    const Job *job;
    TaskContext *task;
    uint32_t width;
    KeyTable *keys; /* NULL without GROUP BY. */
    States states;
    Arena scratch;
    uint64_t rows; /* Since the table was empty. */
    uint64_t reviewed_rows, reviewed_groups;
    uint64_t rows_to_bypass;
} AggregateCombiner;

static bool ship_table(Stage *stage, Error *err)
{
    AggregateCombiner *combiner = (AggregateCombiner *)stage;
    for (uint32_t first = 0; first < combiner->states.count; first += BATCH_ROWS) {
        arena_reset(&combiner->scratch);
        Batch batch =
            batch_new(&combiner->scratch, combiner->width, MIN(combiner->states.count - first, BATCH_ROWS));
        if (combiner->keys)
            key_table_read(combiner->keys, first, batch.count, &combiner->scratch, batch.columns);
        states_ship(&combiner->states, first, batch.count, &combiner->scratch,
                    batch.columns + combiner->job->group_keys);
        if (!stage_emit(stage, &batch, err))
            return false;
    }
    if (combiner->keys)
        key_table_clear(combiner->keys);
    states_free(&combiner->states);
    combiner->rows = combiner->reviewed_rows = combiner->reviewed_groups = 0;
    return true;
}

static bool bypass(AggregateCombiner *combiner, const Batch *batch, uint64_t position, Error *err)
{
    const Job *job = combiner->job;
    combiner->rows_to_bypass -= MIN(combiner->rows_to_bypass, batch->count);
    states_grow(&combiner->states, batch->count);
    if (!states_update(&combiner->states, batch, every_row, position, &combiner->scratch, err))
        return false;
    Batch shipped = batch_new(&combiner->scratch, combiner->width, batch->count);
    for (uint32_t key = 0; key < job->group_keys; key++)
        shipped.columns[key] = batch->columns[job->comparator.items[key].column];
    states_ship(&combiner->states, 0, batch->count, &combiner->scratch, shipped.columns + job->group_keys);
    bool ok = stage_emit(&combiner->stage, &shipped, err);
    states_clear(&combiner->states);
    return ok;
}

/* If a share h of the latest rows found their key among g groups, there are about g / h keys in all.
 * Combining pays if rows find their keys already, or if each key is likely to come several times and all will
 * fit. */
static bool is_worth_growing(AggregateCombiner *combiner, size_t size, size_t limit)
{
    double groups = combiner->states.count, earlier = (double)combiner->reviewed_groups;
    double found = 1 - (groups - earlier) / (double)(combiner->rows - combiner->reviewed_rows);
    combiner->reviewed_rows = combiner->rows;
    combiner->reviewed_groups = combiner->states.count;
    double all_keys = (groups + earlier) / 2 / MAX(found, 1e-9);
    return found >= 0.5 || (4 * all_keys <= (double)combiner->task->expected_rows &&
                            all_keys / groups * (double)size <= (double)limit);
}

static bool review_table(AggregateCombiner *combiner, Error *err)
{
    size_t size = states_size(&combiner->states) + (combiner->keys ? key_table_size(combiner->keys) : 0);
    size_t limit = MIN(combiner->task->memory, LARGEST_TABLE);
    uint32_t groups = combiner->states.count;
    bool is_due = groups >= MAX(FIRST_REVIEW, 2 * combiner->reviewed_groups);
    if (size <= limit && (!is_due || is_worth_growing(combiner, size, limit)))
        return true;
    if (combiner->keys && combiner->rows < 2 * (uint64_t)groups)
        combiner->rows_to_bypass = combiner->rows * BYPASS_FACTOR;
    return ship_table(&combiner->stage, err);
}

static bool combine(Stage *stage, const Batch *batch, Error *err)
{
    AggregateCombiner *combiner = (AggregateCombiner *)stage;
    uint64_t position = combiner->task->position;
    combiner->task->position += batch->count;
    arena_reset(&combiner->scratch);
    if (combiner->rows_to_bypass)
        return bypass(combiner, batch, position, err);

    uint32_t groups[BATCH_ROWS];
    if (combiner->keys)
        key_table_assign(combiner->keys, batch, groups);
    states_grow(&combiner->states, combiner->keys ? key_table_count(combiner->keys) : 1);
    combiner->rows += batch->count;
    return states_update(&combiner->states, batch, combiner->keys ? groups : NULL, position,
                         &combiner->scratch, err) &&
           review_table(combiner, err);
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
