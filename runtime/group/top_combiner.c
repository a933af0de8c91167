/* runtime/group/top_combiner.c: drops the rows that cannot be among their group's first N.
 *
 * It holds no rows. For each group it keeps a heap of the N least key prefixes seen, and lets a row through
 * unless its prefix exceeds them all; of n rows in random order about N ln(n / N) pass. Order is kept, so
 * ties stay stable. A prefix is the first few words of the keys, cut short with zeros after any word that
 * does not tell the whole story: a greater prefix therefore always means a later row. */
#include "base/simd.h"
#include "runtime/combiner.h"
#include "runtime/group/key_table.h"
#include "runtime/sort/keys.h"

#define MOST_WORDS 4
#define MOST_KEPT_FOR_GROUPS 128

typedef struct TopCombiner {
    Stage stage;
    const Job *job;
    const TaskContext *task;
    size_t words, heap_words; /* In a prefix; in a group's heap, whose root is the greatest. */
    KeyTable *groups;         /* NULL if all rows are one group. */
    Buffer heaps;
    Arena scratch;
    bool gave_up;
    uint64_t seen, passed; /* Since the heaps were emptied. */
} TopCombiner;

static uint64_t null_word(const KeyColumn *key)
{
    return key->order.nulls_first ? 0 : UINT64_MAX;
}

SIMD_KERNEL(void, invert, (uint64_t * words, size_t count), (words, count))
{
    for (size_t i = 0; i < count; i++)
        words[i] = ~words[i];
}

static void ordered_words(const KeyColumn *key, uint32_t word, const uint32_t *rows, uint32_t count,
                          uint64_t *words)
{
    key_words(key, word, rows, count, words);
    if (key->order.descending)
        invert(words, count);
    for (uint32_t i = 0; key->vector.nulls && i < count; i++)
        if (key->vector.nulls[rows ? rows[i] : i])
            words[i] = null_word(key);
}

static uint64_t *prefixes_of(TopCombiner *top, Keys keys, const uint32_t *rows, uint32_t count)
{
    uint64_t *prefixes = ARENA_RAW(&top->scratch, uint64_t, count * top->words), words[BATCH_ROWS];
    uint8_t *cut = arena_zalloc(&top->scratch, count);
    for (uint32_t at = 0, key = 0, word = 0; at < top->words; at++) {
        const KeyColumn *column = &keys.columns[key];
        ordered_words(column, word, rows, count, words);
        uint64_t goes_on = column->vector.type.id == TYPE_TEXT && word == 1 ? KEY_TEXT_GOES_ON : 0;
        uint64_t flip = column->order.descending ? UINT64_MAX : 0;
        bool is_last = ++word == key_word_count(column->vector.type);
        for (uint32_t i = 0; i < count; i++) {
            prefixes[i * top->words + at] = cut[i] ? 0 : words[i];
            cut[i] |= is_last && (words[i] == null_word(column) || ((words[i] ^ flip) & goes_on));
        }
        key += is_last;
        word = is_last ? 0 : word;
    }
    return prefixes;
}

static bool precedes(const uint64_t *a, const uint64_t *b, size_t words)
{
    size_t at = 0;
    while (at + 1 < words && a[at] == b[at])
        at++;
    return a[at] < b[at];
}

static void copy_prefix(uint64_t *to, const uint64_t *from, size_t words)
{
    for (size_t at = 0; at < MOST_WORDS && at < words; at++)
        to[at] = from[at];
}

static void replace_greatest(const TopCombiner *top, uint64_t *heap, const uint64_t *prefix)
{
    size_t words = top->words, at = 0;
    for (size_t child = words; child < top->heap_words; child = 2 * at + words) {
        if (child + words < top->heap_words && precedes(heap + child, heap + child + words, words))
            child += words;
        if (!precedes(prefix, heap + child, words))
            break;
        copy_prefix(heap + at, heap + child, words);
        at = child;
    }
    copy_prefix(heap + at, prefix, words);
}

/* Finds each row's heap. A new one is full of the greatest prefix, which stops nothing. */
static void find_groups(TopCombiner *top, const Batch *batch, uint32_t *groups)
{
    if (top->groups)
        key_table_assign(top->groups, batch, groups);
    else
        memset(groups, 0, batch->count * sizeof *groups);
    size_t count = top->groups ? key_table_count(top->groups) : 1;
    size_t extra = count * top->heap_words * sizeof(uint64_t) - top->heaps.size;
    memset(buffer_reserve(&top->heaps, extra), 0xFF, extra);
    top->heaps.size += extra;
}

static uint32_t choose_rows(TopCombiner *top, const Batch *batch, uint32_t *rows)
{
    const Job *job = top->job;
    uint32_t groups[BATCH_ROWS];
    find_groups(top, batch, groups);
    uint64_t *heaps = (uint64_t *)top->heaps.data, first_words[BATCH_ROWS];
    size_t words = top->words, heap_words = top->heap_words;
    Keys keys = keys_of(&top->scratch, batch, job->comparator.items + job->group_keys,
                        job->comparator.count - job->group_keys);
    ordered_words(keys.columns, 0, NULL, batch->count, first_words);
    uint8_t may_enter[BATCH_ROWS];
#pragma GCC unroll 4
    for (size_t row = 0, count = batch->count; row < count; row++)
        may_enter[row] = first_words[row] <= heaps[groups[row] * heap_words];
    uint32_t count = rows_where(may_enter, batch->count, rows);

    /* The whole batch enters the heaps before any of it is judged, or input in reverse order would
     * all pass. */
    const uint64_t *prefixes = prefixes_of(top, keys, rows, count);
    for (uint32_t i = count; i-- > 0;)
        if (precedes(prefixes + i * words, heaps + groups[rows[i]] * heap_words, words))
            replace_greatest(top, heaps + groups[rows[i]] * heap_words, prefixes + i * words);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        rows[kept] = rows[i];
        kept += !precedes(heaps + groups[rows[i]] * heap_words, prefixes + i * words, words);
    }
    return kept;
}

static void stay_within_memory(TopCombiner *top)
{
    if (!top->groups || top->heaps.capacity + key_table_size(top->groups) <= MIN(top->task->memory, 64 * MIB))
        return;
    top->gave_up = 2 * top->passed > top->seen;
    top->seen = top->passed = 0;
    key_table_clear(top->groups);
    buffer_free(&top->heaps);
}

static bool keep_top(Stage *stage, const Batch *batch, Error *err)
{
    TopCombiner *top = (TopCombiner *)stage;
    if (top->gave_up)
        return stage_emit(stage, batch, err);
    arena_reset(&top->scratch);
    uint32_t rows[BATCH_ROWS + MEMORY_SLACK], count = choose_rows(top, batch, rows);
    top->seen += batch->count;
    top->passed += count;
    stay_within_memory(top);
    Batch kept = batch_gather(&top->scratch, batch, rows, count);
    return stage_emit(stage, &kept, err);
}

static void free_top(Stage *stage)
{
    TopCombiner *top = (TopCombiner *)stage;
    key_table_free(top->groups);
    buffer_free(&top->heaps);
    arena_free(&top->scratch);
    memory_free(top);
}

Stage *top_combiner_new(const Job *job, TaskContext *task, Stage *next)
{
    size_t words = 0;
    for (uint32_t key = job->group_keys; key < job->comparator.count; key++)
        words += key_word_count(job->mapped.types[job->comparator.items[key].column]);
    words = MIN(words, MOST_WORDS);
    uint64_t most =
        job->group_keys ? MOST_KEPT_FOR_GROUPS : MIN(task->memory, 4 * MIB) / (MOST_WORDS * sizeof(uint64_t));
    TopCombiner *top = MEMORY_NEW(TopCombiner, 1);
    *top = (TopCombiner){ .stage = { .push = keep_top, .free = free_top, .next = next },
                          .job = job,
                          .task = task,
                          .words = words,
                          .heap_words = words * job->top_count,
                          .groups = job->group_keys ? key_table_new(job) : NULL,
                          .gave_up = words == 0 || job->top_count == 0 || job->top_count > most };
    return &top->stage;
}
