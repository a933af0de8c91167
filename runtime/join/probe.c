#include "runtime/join/probe.h"

#include "base/cancel.h"

#define MOST_NODES_WALKED 10000
#define WARMED_LINKS 10

static bool keeps_left(const Join *join)
{
    return join->kind == JOIN_LEFT || join->kind == JOIN_FULL || join->kind == JOIN_SINGLE;
}

/* Gathers, unless the rows are the batch's own in their order. */
static void gather_left(Probe *probe, const Pairs *pairs, const uint32_t *positions, uint32_t width,
                        Vector *columns)
{
    const Batch *left = probe->left;
    bool in_place = !memcmp(pairs->left, every_row, pairs->count * sizeof(uint32_t));
    for (uint32_t i = 0; i < width; i++) {
        const Vector *column = &left->columns[positions[i]];
        columns[i] = in_place ? *column : vector_gather(&probe->scratch, column, pairs->left, pairs->count);
    }
}

static Vector gather_from_table(Probe *probe, const Pairs *pairs, uint32_t position)
{
    const Vector *column = &probe->table->rows.columns[position];
    size_t width = type_width(column->type);
    bool is_large = probe->table->rows.count > JOIN_CACHED_ROWS;
    for (uint32_t i = 0; is_large && i < pairs->count; i++)
        prefetch((const char *)column->values + pairs->right[i] * width);
    Vector gathered = vector_gather(&probe->scratch, column, pairs->right, pairs->count);
    if (is_large && vector_has_long_text(&gathered, pairs->count))
        for (uint32_t i = 0; i < pairs->count; i++)
            text_prefetch((const Text *)gathered.values + i);
    return gathered;
}

static void gather_right(Probe *probe, const Pairs *pairs, const uint32_t *positions, uint32_t width,
                         Vector *columns)
{
    uint8_t *missing = NULL, any = 0;
    if (width && keeps_left(probe->join)) {
        missing = arena_alloc(&probe->scratch, pairs->count);
        for (uint32_t i = 0, count = pairs->count; i < count; i++)
            any |= missing[i] = pairs->right[i] == 0;
    }
    for (uint32_t i = 0; i < width; i++) {
        columns[i] = gather_from_table(probe, pairs, positions[i]);
        if (any && !columns[i].nulls)
            columns[i].nulls = missing;
    }
}

/* Yields the pairs, and empties them. */
static bool emit_pairs(Probe *probe, Pairs *pairs, Error *err)
{
    const Join *join = probe->join;
    uint32_t left_width = join->left_columns.count;
    uint32_t right_width = join_tests_existence(join) ? join->kind == JOIN_MARK : join->right_columns.count;
    arena_reset(&probe->scratch);
    Batch result = batch_new(&probe->scratch, left_width + right_width, pairs->count);
    if (probe->left)
        gather_left(probe, pairs, join->left_columns.items, left_width, result.columns);
    for (uint32_t i = 0; !probe->left && i < left_width; i++) {
        Value null = value_null(join->left.types[join->left_columns.items[i]]);
        result.columns[i] = vector_repeat(&probe->scratch, &null, pairs->count);
    }
    if (join->kind == JOIN_MARK)
        result.columns[left_width] = (Vector){ .type = TYPE(TYPE_BOOL), .values = probe->matched };
    else
        gather_right(probe, pairs, join->right_columns.items, right_width, result.columns + left_width);
    pairs->count = 0;
    return stage_emit(&probe->stage, &result, err);
}

/* Keeps the candidates for which the residual holds. */
static bool filter_candidates(Probe *probe, Error *err)
{
    Pairs *pairs = &probe->candidates;
    if (!probe->residual || !pairs->count)
        return true;
    arena_reset(&probe->scratch);
    uint32_t left_width = probe->join->left.count;
    Batch both = batch_new(&probe->scratch, left_width + probe->join->right.count, pairs->count);
    for (uint32_t i = 0; i < both.width; i++) {
        if (probe->residual_reads[i] && i < left_width)
            gather_left(probe, pairs, &i, 1, &both.columns[i]);
        else if (probe->residual_reads[i])
            both.columns[i] = gather_from_table(probe, pairs, i - left_width);
    }
    uint32_t *kept = ARENA_RAW(&probe->scratch, uint32_t, pairs->count), count;
    if (!evaluator_select(probe->residual, &both, &probe->scratch, kept, &count, err))
        return false;
    for (uint32_t i = 0; count < pairs->count && i < count; i++) {
        pairs->left[i] = pairs->left[kept[i]];
        pairs->right[i] = pairs->right[kept[i]];
    }
    pairs->count = count;
    return true;
}

static uint32_t take_in_range(Probe *probe, uint32_t row, uint32_t count, uint32_t limit)
{
    Pairs *pairs = &probe->candidates;
    RangeIndex index = *probe->table->ranges;
    uint32_t place = probe->cursors[row], end = probe->search.ends[row];
    int64_t most = probe->search.limits[row];
    for (; place && count < limit; count++, place = range_index_seek(&index, place + 1, end, most)) {
        pairs->left[count] = row;
        pairs->right[count] = index.rows[place];
    }
    probe->cursors[row] = place;
    return count;
}

/* Every place up to `end` is a candidate. `rows` is NULL if the places are the rows themselves. */
static uint32_t take_in_order(Probe *probe, uint32_t row, const uint32_t *rows, uint32_t end, uint32_t count,
                              uint32_t limit)
{
    uint32_t first = probe->cursors[row], rest = first ? end - first : 0;
    uint32_t taken = MIN(rest, limit - count);
    uint32_t *restrict left = probe->candidates.left + count, *restrict right =
                                                                  probe->candidates.right + count;
    for (uint32_t i = 0; i < taken; i++) {
        left[i] = row;
        right[i] = first + i;
    }
    if (rows)
        memcpy(right, rows + first, taken * sizeof *right);
    probe->cursors[row] = taken < rest ? first + taken : 0;
    return count + taken;
}

/* Adds the row's next candidates, up to a total of `limit`. Returns the new total. */
static inline uint32_t take_candidates(Probe *probe, uint32_t row, uint32_t count, uint32_t limit)
{
    const RangeIndex *ranges = probe->table->ranges;
    if (ranges && probe->join->bounds.count > 1)
        return take_in_range(probe, row, count, limit);
    if (ranges)
        return take_in_order(probe, row, ranges->rows, probe->search.ends[row], count, limit);
    if (!probe->join->keys.count)
        return take_in_order(probe, row, NULL, probe->table->rows.count + 1, count, limit);
    Pairs *pairs = &probe->candidates;
    const uint32_t *next = probe->table->next;
    uint32_t cursor = probe->cursors[row];
    for (; cursor && count < limit; count++, cursor = next[cursor]) {
        pairs->left[count] = row;
        pairs->right[count] = cursor;
    }
    probe->cursors[row] = cursor;
    return count;
}

/* Tries a few candidates of each undecided row in turn, so that a row's first match ends its search. */
static bool search_for_any_match(Probe *probe, Error *err)
{
    uint32_t undecided[BATCH_ROWS], count = probe->left->count;
    memcpy(undecided, every_row, count * sizeof(uint32_t));
    for (;;) {
        uint32_t kept = 0, total = 0;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t row = undecided[kept] = undecided[i];
            kept += (probe->cursors[row] != 0) & !probe->matched[row];
        }
        count = kept;
        if (!count)
            return true;
        for (uint32_t i = 0, share = BATCH_ROWS / count; i < count; i++)
            total = take_candidates(probe, undecided[i], total, total + share);
        probe->candidates.count = total;
        if (!cancel_check(err) || !filter_candidates(probe, err))
            return false;
        for (uint32_t i = 0; i < probe->candidates.count; i++)
            probe->matched[probe->candidates.left[i]] = 1;
    }
}

/* Returns whether some row has now matched twice. */
static bool mark_found(uint8_t *restrict matched, const uint32_t *restrict cursors, uint32_t count)
{
    uint8_t again = 0;
    for (uint32_t row = 0; row < count; row++) {
        uint8_t found = cursors[row] != 0;
        again |= matched[row] & found;
        matched[row] |= found;
    }
    return again;
}

/* Makes `ready` the flagged rows of the batch, each with its cursor. */
static void select_rows(Probe *probe, const uint8_t *flags)
{
    Pairs *ready = &probe->ready;
    uint32_t count = probe->left->count;
    if (!memchr(flags, 0, count)) {
        ready->count = count;
        memcpy(ready->left, every_row, count * sizeof(uint32_t));
        memcpy(ready->right, probe->cursors, count * sizeof(uint32_t));
        return;
    }
    count = ready->count = rows_where(flags, count, ready->left);
    for (uint32_t i = 0; i < count; i++)
        ready->right[i] = probe->cursors[ready->left[i]];
}

static bool join_by_existence(Probe *probe, Error *err)
{
    if (!probe->residual)
        mark_found(probe->matched, probe->cursors, probe->left->count);
    else if (!search_for_any_match(probe, err))
        return false;
    if (!probe->is_last_lot)
        return true;
    uint8_t flags[BATCH_ROWS + MEMORY_SLACK];
    uint8_t is_anti = probe->join->kind == JOIN_ANTI, is_mark = probe->join->kind == JOIN_MARK;
    for (uint32_t row = 0, count = probe->left->count; row < count; row++)
        flags[row] = (probe->matched[row] ^ is_anti) | is_mark;
    select_rows(probe, flags);
    return emit_pairs(probe, &probe->ready, err);
}

static bool refuse_second_match(const Probe *probe, Error *err)
{
    error_set(err, ERR_DATA, probe->join->span,
              "more than one row returned by a subquery used as an expression");
    return error_hint(err, "Add LIMIT 1 or an aggregate to it, or compare with IN.");
}

static void mark_right(Probe *probe, const Pairs *pairs)
{
    for (uint32_t i = 0; probe->right_matched && i < pairs->count; i++)
        probe->right_matched[pairs->right[i]] = 1;
}

/* The usual case: no row has more than one candidate, and a candidate is a match. */
static bool join_unique(Probe *probe, Error *err)
{
    if (mark_found(probe->matched, probe->cursors, probe->left->count) && probe->join->kind == JOIN_SINGLE)
        return refuse_second_match(probe, err);
    uint8_t flags[BATCH_ROWS + MEMORY_SLACK], pads = keeps_left(probe->join) && probe->is_last_lot;
    for (uint32_t row = 0, count = probe->left->count; row < count; row++)
        flags[row] = (probe->cursors[row] != 0) | (pads & !probe->matched[row]);
    select_rows(probe, flags);
    mark_right(probe, &probe->ready);
    return emit_pairs(probe, &probe->ready, err);
}

static inline bool add_ready(Probe *probe, uint32_t left, uint32_t right, Error *err)
{
    Pairs *ready = &probe->ready;
    ready->left[ready->count] = left;
    ready->right[ready->count++] = right;
    return ready->count < BATCH_ROWS || emit_pairs(probe, ready, err);
}

/* The rows before `end` will have no more matches: pads those that had none. */
static inline bool settle_rows(Probe *probe, uint32_t end, Error *err)
{
    for (; probe->settled < end; probe->settled++)
        if (!probe->matched[probe->settled] && !add_ready(probe, probe->settled, 0, err))
            return false;
    return true;
}

static bool accept_candidates(Probe *probe, Error *err)
{
    Pairs *pairs = &probe->candidates;
    mark_right(probe, pairs);
    if (!keeps_left(probe->join) && pairs->count >= BATCH_ROWS / 2 && !probe->ready.count)
        return emit_pairs(probe, pairs, err);
    bool is_single = probe->join->kind == JOIN_SINGLE;
    for (uint32_t i = 0; i < pairs->count; i++) {
        uint32_t row = pairs->left[i];
        if (is_single && probe->matched[row])
            return refuse_second_match(probe, err);
        probe->matched[row] = 1;
        if (!settle_rows(probe, row, err) || !add_ready(probe, row, pairs->right[i], err))
            return false;
    }
    return true;
}

/* Following one chain waits for each link in turn. Following all of a batch's side by side brings them into
 * the cache at once. */
static void warm_chains(const Probe *probe)
{
    const uint32_t *next = probe->table->next;
    uint32_t cursors[BATCH_ROWS], count = probe->left->count, any = 1;
    memcpy(cursors, probe->cursors, count * sizeof *cursors);
    for (uint32_t link = 0; any && link < WARMED_LINKS; link++) {
        any = 0;
        for (uint32_t row = 0; row < count; row++)
            any |= cursors[row] = next[cursors[row]];
    }
    prefetch(&next[any & 1]); /* Keeps the compiler from dropping the loads. */
}

static bool join_many(Probe *probe, Error *err)
{
    uint32_t count = probe->left->count;
    probe->settled = keeps_left(probe->join) && probe->is_last_lot ? 0 : count;
    if (probe->table->rows.count > JOIN_CACHED_ROWS && !probe->table->ranges)
        warm_chains(probe);
    for (uint32_t row = 0; row < count;) {
        uint32_t total = 0;
        for (; row < count && total < BATCH_ROWS; row += !probe->cursors[row])
            total = take_candidates(probe, row, total, BATCH_ROWS);
        probe->candidates.count = total;
        if (!cancel_check(err) || !filter_candidates(probe, err) || !accept_candidates(probe, err))
            return false;
    }
    return settle_rows(probe, count, err) && emit_pairs(probe, &probe->ready, err);
}

/* Each cursor is the first row of the table with its row's keys. */
static bool join_found(Probe *probe, const Batch *left, Error *err)
{
    probe->left = left;
    probe->ready.count = 0;
    if (probe->table->ranges)
        range_search_start(probe->table, left, probe->cursors, &probe->search);
    if (join_tests_existence(probe->join))
        return join_by_existence(probe, err);
    return probe->residual || probe->table->has_chains ? join_many(probe, err) : join_unique(probe, err);
}

bool probe_batch(Probe *probe, const Batch *left, Error *err)
{
    join_table_find(probe->table, left, probe->cursors);
    return join_found(probe, left, err);
}

bool probe_emit_unmatched(Probe *probe, Error *err)
{
    probe->left = NULL;
    for (uint32_t row = 1; row <= probe->table->rows.count; row++)
        if (!probe->right_matched[row] && !add_ready(probe, 0, row, err))
            return false;
    return cancel_check(err) && emit_pairs(probe, &probe->ready, err);
}

static bool push_left(Stage *stage, const Batch *batch, Error *err)
{
    Probe *probe = (Probe *)stage;
    memset(probe->matched, 0, batch->count);
    return probe_batch(probe, batch, err);
}

static bool is_left_key(const Join *join, uint32_t column)
{
    for (uint32_t i = 0; i < join->keys.count; i++)
        if (join->keys.items[i].left == column)
            return true;
    return false;
}

/* Fetches the keys, and the other columns only for the rows whose keys are in the table. */
static bool push_left_lazily(Stage *stage, const LazyBatch *lazy, Error *err)
{
    Probe *probe = (Probe *)stage;
    Arena *arena = &probe->fetched;
    arena_reset(arena);
    Batch left = batch_new(arena, probe->join->left.count, lazy->count);
    for (uint32_t i = 0; i < left.width; i++)
        if (is_left_key(probe->join, i) &&
            !lazy->fetch(lazy->owner, i, NULL, left.count, arena, &left.columns[i], err))
            return false;
    join_table_find(probe->table, &left, probe->cursors);
    memset(probe->matched, 0, left.count);
    mark_found(probe->matched, probe->cursors, left.count);
    uint32_t *rows = NULL;
    if (memchr(probe->matched, 0, left.count)) {
        rows = ARENA_RAW(arena, uint32_t, left.count + MEMORY_SLACK);
        left.count = rows_where(probe->matched, left.count, rows);
        for (uint32_t i = 0; i < left.count; i++)
            probe->cursors[i] = probe->cursors[rows[i]];
    }
    for (uint32_t i = 0; i < left.width && left.count; i++) {
        if (rows && left.columns[i].values)
            left.columns[i] = vector_gather(arena, &left.columns[i], rows, left.count);
        if (!left.columns[i].values &&
            !lazy->fetch(lazy->owner, i, rows, left.count, arena, &left.columns[i], err))
            return false;
    }
    memset(probe->matched, 0, left.count);
    return !left.count || join_found(probe, &left, err);
}

static void free_probe(Stage *stage)
{
    Probe *probe = (Probe *)stage;
    evaluator_free(probe->residual);
    memory_free(probe->residual_reads);
    arena_free(&probe->scratch);
    arena_free(&probe->fetched);
    memory_free(probe);
}

/* False if `budget` runs out, as it can where nodes are shared many times over. */
static bool mark_columns_read(const Expr *expr, uint8_t *reads, uint32_t *budget)
{
    if (expr->kind == EXPR_COLUMN)
        reads[expr->column] = 1;
    for (uint32_t i = 0; i < expr->arg_count; i++)
        if (--*budget == 0 || !mark_columns_read(expr->args[i], reads, budget))
            return false;
    return true;
}

Probe *probe_new(const Join *join, const JoinTable *table, Stage *next)
{
    Probe *probe = MEMORY_NEW(Probe, 1);
    probe->stage = (Stage){ .push = push_left, .free = free_probe, .next = next };
    probe->join = join;
    probe->table = table;
    probe->is_last_lot = true;
    if (join->residual) {
        uint32_t width = join->left.count + join->right.count, budget = MOST_NODES_WALKED;
        probe->residual = evaluator_new(&join->residual, 1);
        probe->residual_reads = memory_zalloc(width);
        if (!mark_columns_read(join->residual, probe->residual_reads, &budget))
            memset(probe->residual_reads, 1, width);
    }
    return probe;
}

Stage *probe_stage_new(const Join *join, const JoinTable *table, Stage *next)
{
    assert(!join_keeps_right(join));
    Stage *stage = &probe_new(join, table, next)->stage;
    if (join->kind == JOIN_INNER || join->kind == JOIN_SEMI)
        stage->push_lazy = push_left_lazily;
    return stage;
}
