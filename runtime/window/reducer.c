/* runtime/window/reducer.c: the stage that adds windows to sorted rows.
 *
 * Rows are gathered into pages. Whenever a page fills, the rows of the partitions that have ended are passed
 * on a slice at a time, and the pages that no open partition touches are dropped.
 *
 * Rows that are too many for one thread are surveyed by a reducer that reads only their keys, and keeps only
 * the marks. Each thread then borrows those, and passes on stretches of the rows. */
#include "runtime/reducer.h"

#include "base/cancel.h"
#include "runtime/store/table.h"
#include "runtime/window/functions.h"

typedef struct WindowReducer {
    Stage stage;
    const Job *job;
    Pages pages;
    Slice slice;
    KeyWatch watches[BOUNDARY_KINDS];
    bool needs_peers, only_surveys;
    Dataset surveyed;
    Window *windows;
    int64_t emitted; /* The first row not passed on yet. */
} WindowReducer;

static bool is_ranking(WindowKind kind)
{
    return kind >= WINDOW_ROW_NUMBER && kind <= WINDOW_NTILE;
}

static bool needs_peers(const WindowFunction *function)
{
    if (is_ranking(function->kind))
        return function->kind != WINDOW_ROW_NUMBER && function->kind != WINDOW_NTILE;
    if (function->exclusion == EXCLUDE_GROUP || function->exclusion == EXCLUDE_TIES)
        return true;
    return function->kind != WINDOW_LAG && function->kind != WINDOW_LEAD && function->unit != FRAME_ROWS &&
           (function->start != EDGE_UNBOUNDED || function->end != EDGE_UNBOUNDED);
}

static bool compute_window(Window *window, Slice *slice, Vector *result, Error *err)
{
    WindowKind kind = window->call->function.kind;
    if (kind == WINDOW_AGGREGATE)
        return window_aggregate(window, slice, result, err);
    return is_ranking(kind) ? window_rank(window, slice, result, err)
                            : window_navigate(window, slice, result, err);
}

static bool emit_slice(WindowReducer *reducer, uint32_t count, Error *err)
{
    Slice *slice = &reducer->slice;
    uint32_t width = reducer->job->mapped.count, window_count = reducer->job->windows.count;
    slice_begin(slice, reducer->emitted, count);
    Batch rows = batch_new(&slice->scratch, width + window_count, count);
    memcpy(rows.columns, slice->columns, width * sizeof(Vector));
    bool ok = cancel_check(err);
    for (uint32_t i = 0; ok && i < window_count; i++)
        ok = compute_window(&reducer->windows[i], slice, &rows.columns[width + i], err);
    if (reducer->pages.fault.kind != ERR_NONE) {
        *err = reducer->pages.fault;
        ok = false;
    }
    ok = ok && stage_emit(&reducer->stage, &rows, err);
    slice_end(slice);
    reducer->emitted += count;
    return ok;
}

static bool emit_until(WindowReducer *reducer, int64_t end, Error *err)
{
    while (reducer->emitted < end)
        if (!emit_slice(reducer, (uint32_t)(MIN(page_end(reducer->emitted), end) - reducer->emitted), err))
            return false;
    return true;
}

static bool page_filled(WindowReducer *reducer, Error *err)
{
    Pages *pages = &reducer->pages;
    if (reducer->only_surveys)
        return pages_spill(pages, err);
    /* Small partitions wait for their page's last one, so that batches stay full. A large one goes at once,
     * so that its pages are not held together with the next one's. */
    bool small = page_of(pages->end) - pages->first_page <= PAGES_ALWAYS_HELD;
    int64_t end = small ? page_of(pages->complete) * BATCH_ROWS : pages->complete;
    if (!emit_until(reducer, end, err))
        return false;
    int64_t needed = reducer->emitted == pages->complete
                         ? reducer->emitted
                         : reducer->slice.enclosing[BOUNDARY_PARTITION].open_start;
    pages_drop_before(pages, needed);
    return pages_spill_if_short(pages, err);
}

static void mark_boundaries(WindowReducer *reducer, const Batch *batch, uint8_t *partitions, uint8_t *peers)
{
    const Job *job = reducer->job;
    uint32_t order_keys = job->comparator.count - job->group_keys;
    key_watch_mark(&reducer->watches[BOUNDARY_PARTITION], job->comparator.items, job->group_keys, batch,
                   partitions);
    if (!reducer->needs_peers || order_keys == 0) {
        memcpy(peers, partitions, batch->count);
        return;
    }
    key_watch_mark(&reducer->watches[BOUNDARY_PEERS], job->comparator.items + job->group_keys, order_keys,
                   batch, peers);
    for (size_t i = 0, count = batch->count; i < count; i++)
        peers[i] |= partitions[i];
}

static bool window_push(Stage *stage, const Batch *batch, Error *err)
{
    WindowReducer *reducer = (WindowReducer *)stage;
    Pages *pages = &reducer->pages;
    uint8_t partitions[BATCH_ROWS + MEMORY_SLACK], peers[BATCH_ROWS + MEMORY_SLACK];
    mark_boundaries(reducer, batch, partitions, peers);
    pages->task->counters.reduce_groups += rows_flagged(partitions, batch->count);
    const uint8_t *const marks[] = { [BOUNDARY_PARTITION] = partitions, [BOUNDARY_PEERS] = peers };
    for (uint32_t first = 0, count; first < batch->count; first += count) {
        count = MIN(batch->count - first, BATCH_ROWS - place_in_page(pages->end));
        pages_append(pages, batch, marks, first, count);
        if (place_in_page(pages->end) == 0 && !page_filled(reducer, err))
            return false;
    }
    return true;
}

static void forget_rows(WindowReducer *reducer)
{
    pages_restart(&reducer->pages);
    reducer->emitted = reducer->pages.end;
    reducer->slice.enclosing[BOUNDARY_PARTITION].open_start = reducer->emitted;
    for (Boundary boundary = 0; boundary < BOUNDARY_KINDS; boundary++)
        key_watch_reset(&reducer->watches[boundary]);
}

static bool window_flush(Stage *stage, Error *err)
{
    WindowReducer *reducer = (WindowReducer *)stage;
    reducer->pages.complete = reducer->pages.end;
    bool ok = emit_until(reducer, reducer->pages.end, err);
    forget_rows(reducer);
    return ok;
}

static void window_free(Stage *stage)
{
    WindowReducer *reducer = (WindowReducer *)stage;
    forget_rows(reducer);
    for (Window *window = reducer->windows; window < reducer->windows + reducer->job->windows.count;
         window++) {
        arena_free(&window->folder.arena);
        arena_free(&window->last.arena);
        arena_free(&window->loaded.arena);
    }
    arena_free(&reducer->slice.scratch);
    dataset_clear(&reducer->surveyed);
    pages_close(&reducer->pages);
    memory_free(reducer);
}

static WindowReducer *new_reducer(const Job *job, const Schema *kept, TaskContext *task, Stage *next)
{
    WindowReducer *reducer = MEMORY_NEW(WindowReducer, 1);
    reducer->stage = (Stage){ .push = window_push, .flush = window_flush, .free = window_free, .next = next };
    reducer->job = job;
    Pages *pages = reducer->slice.pages = &reducer->pages;
    pages_open(pages, kept, task);
    const SortKey *last_key =
        job->comparator.count > job->group_keys ? &job->comparator.items[job->comparator.count - 1] : NULL;
    reducer->windows = ARENA_NEW(&pages->arena, Window, job->windows.count);
    for (uint32_t i = 0; i < job->windows.count; i++) {
        const WindowCall *call = &job->windows.items[i];
        reducer->needs_peers |= needs_peers(&call->function);
        reducer->windows[i] = (Window){
            .call = call,
            .finder = { .call = call, .key = last_key },
            .folder = { .call = call,
                        .pages = pages,
                        .args = ARENA_NEW(&pages->arena, Vector, call->args.count) },
            .last.start = NO_ROW,
        };
    }
    return reducer;
}

Stage *window_reducer_new(const Job *job, TaskContext *task, Stage *next)
{
    return &new_reducer(job, &job->mapped, task, next)->stage;
}

bool windows_can_be_shared(const Job *job)
{
    for (uint32_t i = 0; i < job->windows.count; i++) {
        const WindowFunction *function = &job->windows.items[i].function;
        bool is_unbounded = function->start == EDGE_UNBOUNDED || function->end == EDGE_UNBOUNDED;
        if (function->kind == WINDOW_AGGREGATE && !function->aggregate->combinable && is_unbounded)
            return false;
    }
    return true;
}

Stage *window_survey_new(const Job *job, TaskContext *task)
{
    WindowReducer *reducer = new_reducer(job, &(Schema){ 0 }, task, NULL);
    reducer->only_surveys = true;
    return &reducer->stage;
}

bool window_survey_take(Stage *survey, Dataset *rows, Error *err)
{
    WindowReducer *reducer = (WindowReducer *)survey;
    const Job *job = reducer->job;
    Schema keys = { .types = job->mapped.types };
    for (uint32_t i = 0; i < (reducer->needs_peers ? job->comparator.count : job->group_keys); i++)
        keys.count = MAX(keys.count, job->comparator.items[i].column + 1);
    dataset_move(&reducer->surveyed, rows);
    Table scratch = { 0 };
    bool ok = blocks_push(reducer->surveyed.blocks, reducer->surveyed.count, &keys, &scratch, survey, err);
    table_free(&scratch);
    return ok;
}

Stage *window_borrower_new(const Stage *survey, TaskContext *task, Stage *next)
{
    const WindowReducer *lender = (const WindowReducer *)survey;
    WindowReducer *reducer = new_reducer(lender->job, &lender->job->mapped, task, next);
    pages_borrow(&reducer->pages, &lender->surveyed, &lender->pages);
    return &reducer->stage;
}

/* Leaves the reducer as if it had passed on the rows before `row`. */
static void skip_to(WindowReducer *reducer, int64_t row)
{
    Pages *pages = &reducer->pages;
    Enclosing *enclosing = reducer->slice.enclosing;
    for (Boundary boundary = 0; boundary < BOUNDARY_KINDS; boundary++)
        enclosing[boundary].open_start = pages_previous_mark(pages, boundary, row);
    int64_t rank = pages_count_marks(pages, BOUNDARY_PEERS, enclosing[BOUNDARY_PARTITION].open_start, row);
    for (uint32_t i = 0; i < reducer->job->windows.count; i++)
        reducer->windows[i].dense_rank = rank;
    reducer->emitted = row;
}

bool window_emit_stretch(Stage *borrower, uint64_t first, uint64_t end, Error *err)
{
    WindowReducer *reducer = (WindowReducer *)borrower;
    if ((int64_t)first > reducer->emitted)
        skip_to(reducer, (int64_t)first);
    return emit_until(reducer, (int64_t)end, err);
}
