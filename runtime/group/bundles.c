#include "runtime/group/bundles.h"

#include "runtime/combiner.h"
#include "runtime/group/key_table.h"
#include "runtime/shuffle/shuffle.h"
#include "runtime/store/block.h"

#define MOST_HELD_ROWS 131072
#define MOST_HELD_BYTES (16 * MIB)
#define MOST_BUNDLE_TEXT MIB

/* The mapper's columns that some aggregate reads. */
static Positions bundled_columns(Arena *arena, const Job *job)
{
    bool *is_read = ARENA_NEW(arena, bool, job->mapped.count);
    for (uint32_t i = 0; i < job->aggregates.count; i++) {
        const AggregateCall *call = &job->aggregates.items[i];
        for (uint32_t arg = 0; arg < call->args.count; arg++)
            is_read[call->args.items[arg]] = true;
        if (call->filter != NO_COLUMN)
            is_read[call->filter] = true;
    }
    Positions columns = { 0 };
    for (uint32_t column = 0; column < job->mapped.count; column++)
        if (is_read[column])
            ARRAY_PUSH(arena, columns, column);
    return columns;
}

/* No rows of those columns yet, but room for so many. */
static Batch empty_rows(Arena *arena, const Job *job, Positions columns, uint32_t capacity)
{
    Batch rows = batch_new(arena, columns.count, 0);
    for (uint32_t i = 0; i < columns.count; i++)
        rows.columns[i] = vector_new(arena, job->mapped.types[columns.items[i]], capacity);
    return rows;
}

Schema bundled_schema(Arena *arena, const Job *job)
{
    Type *types = ARENA_NEW(arena, Type, job->group_keys + 2);
    for (uint32_t key = 0; key < job->group_keys; key++)
        types[key] = job->mapped.types[job->comparator.items[key].column];
    types[job->group_keys] = TYPE(TYPE_BIGINT);
    types[job->group_keys + 1] = TYPE(TYPE_TEXT);
    return (Schema){ .count = job->group_keys + 2, .types = types };
}

typedef struct Bundler {
    Stage stage;
    const Job *job;
    Positions columns;
    uint32_t capacity;
    size_t most_text;
    KeyTable *keys;
    Batch held;
    uint16_t *groups; /* Of the rows held. */
    Arena arena, text, scratch, batch_scratch, bundle_scratch;
} Bundler;

/* Encodes as many of `rows` as one bundle takes, and says in *count how many that was. */
static Text make_bundle(Bundler *bundler, const uint32_t *rows, uint32_t *count)
{
    arena_reset(&bundler->bundle_scratch);
    Batch batch = batch_gather(&bundler->bundle_scratch, &bundler->held, rows, MIN(*count, BATCH_ROWS));
    uint64_t long_bytes;
    while ((long_bytes = block_long_bytes(&batch)) > MOST_BUNDLE_TEXT && batch.count > 1)
        batch.count /= 2;
    *count = batch.count;
    char *bytes = arena_alloc(&bundler->bundle_scratch, block_size_bound(&batch, long_bytes) + MEMORY_SLACK);
    return text_copy(&bundler->batch_scratch, bytes, block_encode(&batch, bytes));
}

/* Yields one batch of bundles, from place *at in `rows`, which it advances. */
static bool ship_bundles(Bundler *bundler, const uint32_t *rows, const uint32_t *ends, uint32_t *at,
                         Error *err)
{
    Arena *scratch = &bundler->batch_scratch;
    arena_reset(scratch);
    uint32_t key_count = bundler->job->group_keys, groups[BATCH_ROWS];
    Batch batch = batch_new(scratch, key_count + 2, 0);
    Vector sizes = batch.columns[key_count] = vector_new(scratch, TYPE(TYPE_BIGINT), BATCH_ROWS);
    Vector bundles = batch.columns[key_count + 1] = vector_new(scratch, TYPE(TYPE_TEXT), BATCH_ROWS);
    for (; batch.count < BATCH_ROWS && *at < bundler->held.count; batch.count++) {
        uint32_t group = bundler->groups[rows[*at]], count = ends[group] - *at;
        ((Text *)bundles.values)[batch.count] = make_bundle(bundler, rows + *at, &count);
        ((int64_t *)sizes.values)[batch.count] = count;
        groups[batch.count] = group;
        *at += count;
    }
    key_table_read(bundler->keys, groups, batch.count, scratch, batch.columns);
    return stage_emit(&bundler->stage, &batch, err);
}

static bool ship_held(Stage *stage, Error *err)
{
    Bundler *bundler = (Bundler *)stage;
    arena_reset(&bundler->scratch);
    uint32_t group_count = key_table_count(bundler->keys);
    uint32_t *ends = ARENA_NEW(&bundler->scratch, uint32_t, group_count);
    const uint32_t *rows =
        rows_by_partition(&bundler->scratch, bundler->groups, bundler->held.count, ends, group_count);
    bool ok = true;
    for (uint32_t at = 0; ok && at < bundler->held.count;)
        ok = ship_bundles(bundler, rows, ends, &at, err);
    bundler->held.count = 0;
    key_table_clear(bundler->keys);
    arena_reset(&bundler->text);
    return ok;
}

static void hold_column(Bundler *bundler, Vector *held, const Vector *added, uint32_t count)
{
    uint32_t first = bundler->held.count;
    Text *texts = memcpy(vector_at(held, first), added->values, count * type_width(held->type));
    if (added->nulls || held->nulls)
        memcpy(vector_make_nulls(&bundler->arena, held, bundler->capacity) + first, null_flags(added), count);
    for (uint32_t i = 0; type_storage(held->type) == STORAGE_TEXT && i < count; i++)
        texts[i] = text_keep(&bundler->text, &texts[i]);
}

static bool hold(Stage *stage, const Batch *batch, Error *err)
{
    Bundler *bundler = (Bundler *)stage;
    uint32_t groups[BATCH_ROWS];
    key_table_assign(bundler->keys, batch, groups);
    uint16_t *restrict held_groups = bundler->groups + bundler->held.count;
    for (size_t i = 0, count = batch->count; i < count; i++)
        held_groups[i] = (uint16_t)groups[i];
    for (uint32_t i = 0; i < bundler->columns.count; i++)
        hold_column(bundler, &bundler->held.columns[i], &batch->columns[bundler->columns.items[i]],
                    batch->count);
    bundler->held.count += batch->count;
    bool has_room = bundler->held.count + BATCH_ROWS <= bundler->capacity &&
                    key_table_count(bundler->keys) + BATCH_ROWS <= UINT16_MAX &&
                    bundler->text.size + key_table_size(bundler->keys) <= bundler->most_text;
    return has_room || ship_held(stage, err);
}

static void free_bundler(Stage *stage)
{
    Bundler *bundler = (Bundler *)stage;
    key_table_free(bundler->keys);
    arena_free(&bundler->arena);
    arena_free(&bundler->text);
    arena_free(&bundler->scratch);
    arena_free(&bundler->batch_scratch);
    arena_free(&bundler->bundle_scratch);
    memory_free(bundler);
}

Stage *bundler_new(const Job *job, TaskContext *task, Stage *next)
{
    Bundler *bundler = MEMORY_NEW(Bundler, 1);
    size_t room = MIN(task->memory / 4, MOST_HELD_BYTES);
    *bundler = (Bundler){
        .stage = { .push = hold, .flush = ship_held, .free = free_bundler, .next = next },
        .job = job,
        .capacity = (uint32_t)MIN(BATCH_ROWS + room / decoded_size(&job->mapped, 1, 0), MOST_HELD_ROWS),
        .most_text = room,
        .keys = key_table_new(job),
    };
    bundler->columns = bundled_columns(&bundler->arena, job);
    bundler->held = empty_rows(&bundler->arena, job, bundler->columns, bundler->capacity);
    bundler->groups = ARENA_RAW(&bundler->arena, uint16_t, bundler->capacity);
    return &bundler->stage;
}

/* Decodes as many bundles from *next as fill one batch, laid out as the mapper's rows are. */
static Batch open_bundles(Arena *scratch, const Job *job, const Batch *bundles, const uint32_t *groups,
                          uint32_t *next, uint32_t row_groups[static BATCH_ROWS])
{
    const int64_t *sizes = bundles->columns[job->group_keys].values;
    const Text *blocks = bundles->columns[job->group_keys + 1].values;
    Positions columns = bundled_columns(scratch, job);
    Batch rows = empty_rows(scratch, job, columns, BATCH_ROWS);
    for (; *next < bundles->count && rows.count + sizes[*next] <= BATCH_ROWS; ++*next) {
        uint32_t size = (uint32_t)sizes[*next], group = groups ? groups[*next] : 0;
        for (size_t i = 0; i < size; i++)
            row_groups[rows.count + i] = group;
        block_decode((BlockRows){ text_data(&blocks[*next]), size, 0, size, NULL }, &rows, BATCH_ROWS,
                     scratch);
    }
    Batch mapped = batch_new(scratch, job->mapped.count, rows.count);
    for (uint32_t i = 0; i < columns.count; i++)
        mapped.columns[columns.items[i]] = rows.columns[i];
    return mapped;
}

bool states_add_bundles(States *states, const Batch *bundles, const uint32_t *groups, uint64_t *position,
                        Error *err)
{
    Arena scratch = { 0 };
    bool ok = true;
    for (uint32_t next = 0; ok && next < bundles->count; arena_reset(&scratch)) {
        uint32_t row_groups[BATCH_ROWS];
        Batch rows = open_bundles(&scratch, states->job, bundles, groups, &next, row_groups);
        ok = states_update(states, &rows, row_groups, *position, &scratch, err);
        *position += rows.count;
    }
    arena_free(&scratch);
    return ok;
}
