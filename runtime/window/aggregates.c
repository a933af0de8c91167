/* runtime/window/aggregates.c: any aggregate over any frames, in a constant number of steps a row.
 *
 * Neighbouring rows with the same frame share one result. Frames that move forward are then cut at a pivot,
 * which stays put while it can. Each frame owns only the rows, left of the pivot, that the next frame lacks,
 * and the rows, right of it, that the previous frame lacks. With pivot 3:
 *
 *     frame [0, 3)   owns 0       and nothing
 *     frame [1, 4)   owns 1       and 3
 *     frame [2, 5)   owns 2       and 4          frame [3, 6) needs a new pivot, 6
 *
 * One update gives each side's rows to their owners. Merging the left sides backwards and the right sides
 * forwards completes them, and a last merge joins the two. Nothing is ever subtracted, so min and max work,
 * and a sum of doubles does not drift. Frames that start with their partition have no left side.
 *
 * An aggregate that cannot be merged slides over a copy of the rows, or else is given each frame whole. */
#include "runtime/window/functions.h"

/* Merges states[i] into states[i + 1] wherever continues[i + 1]. The state after the last is a dump. */
static bool scan_states(const Aggregate *aggregate, char *states, const uint8_t *continues, uint32_t count,
                        AggregateContext *context)
{
    uint32_t targets[BATCH_ROWS];
    for (uint32_t i = 1; i < count; i++)
        targets[i - 1] = count - ((count - i) & -(uint32_t)continues[i]);
    return aggregate_merge(aggregate, states, targets, states, count - 1, context);
}

static char *fold_and_scan(Window *window, Frames owned, const uint8_t *continues, bool reversed,
                           AggregateContext *context)
{
    char *states = fold_stretches(&window->folder, owned, reversed, context);
    const Aggregate *aggregate = window->call->function.aggregate;
    return states && scan_states(aggregate, states, continues, owned.count, context) ? states : NULL;
}

static char *fold_running(Window *window, Frames frames, AggregateContext *context)
{
    int64_t owned_from[BATCH_ROWS];
    uint8_t continues[BATCH_ROWS];
    owned_from[0] = frames.starts[0];
    for (size_t i = 1; i < frames.count; i++) {
        int64_t start = frames.starts[i], reached = frames.ends[i - 1];
        continues[i] = (start == frames.starts[i - 1]) & (frames.ends[i] >= reached);
        owned_from[i] = start + ((reached - start) & -(int64_t)continues[i]);
    }
    return fold_and_scan(window, (Frames){ owned_from, frames.ends, frames.count }, continues, false,
                         context);
}

static char *fold_moving(Window *window, Frames frames, AggregateContext *context)
{
    int64_t left_to[BATCH_ROWS], right_from[BATCH_ROWS], pivot = frames.ends[0];
    uint8_t continues[BATCH_ROWS], continues_back[BATCH_ROWS];
    uint32_t mirror[BATCH_ROWS], count = frames.count;
    right_from[0] = pivot;
    for (size_t i = 1; i < count; i++) {
        int64_t start = frames.starts[i], end = frames.ends[i];
        bool stays = (start >= frames.starts[i - 1]) & (end >= frames.ends[i - 1]) & (start < pivot);
        int64_t mask = -(int64_t)stays;
        continues[i] = continues_back[count - i] = stays;
        left_to[i - 1] = pivot + ((start - pivot) & mask);
        right_from[i] = end + ((frames.ends[i - 1] - end) & mask);
        pivot = end + ((pivot - end) & mask);
    }
    left_to[count - 1] = pivot;
    for (uint32_t i = 0; i < count; i++)
        mirror[i] = count - 1 - i;
    char *left =
        fold_and_scan(window, (Frames){ frames.starts, left_to, count }, continues_back, true, context);
    char *right =
        left ? fold_and_scan(window, (Frames){ right_from, frames.ends, count }, continues, false, context)
             : NULL;
    return right && aggregate_merge(window->call->function.aggregate, right, mirror, left, count, context)
               ? right
               : NULL;
}

/* Copies as many rows again beyond [start, end), so that a row is copied only a few times in all. */
static bool load_rows(Window *window, Pages *pages, int64_t start, int64_t end, Error *err)
{
    const WindowCall *call = window->call;
    Arena *arena = &window->loaded.arena;
    if (end - start > INT32_MAX / 2)
        return error_set(err, ERR_DATA, call->function.span, "a frame is too large for %s",
                         call->function.name);
    end = MIN(end + (end - start), pages->complete);
    uint32_t count = (uint32_t)(end - start);
    arena_reset(arena);
    Vector *args = ARENA_NEW(arena, Vector, call->args.count), filter = { 0 };
    for (uint32_t arg = 0; arg < call->args.count; arg++)
        args[arg] = pages_copy(pages, call->args.items[arg], start, end, arena);
    if (call->filter != NO_COLUMN)
        filter = pages_copy(pages, call->filter, start, end, arena);
    const uint8_t *flags =
        fold_filter(call, filter.values ? &filter : NULL, args, count, arena_alloc(arena, count));
    window->loaded.start = start;
    window->loaded.end = end;
    window->loaded.frame = sliding_frame_new(arena, call->function.aggregate, args, flags, count);
    return true;
}

static bool slide_over(Window *window, Slice *slice, Frames frames, Vector *results, Error *err)
{
    int64_t start = INT64_MAX, end = 0;
    for (size_t i = 0; i < frames.count; i++) {
        start = MIN(start, frames.starts[i]);
        end = MAX(end, frames.ends[i]);
    }
    bool covered = window->loaded.frame && start >= window->loaded.start && end <= window->loaded.end;
    if (!covered && !load_rows(window, slice->pages, start, end, err))
        return false;
    *results = vector_new(&slice->scratch, window->call->function.type, frames.count);
    for (uint32_t i = 0; i < frames.count; i++) {
        Value value;
        if (!sliding_frame_value(window->loaded.frame, (uint32_t)(frames.starts[i] - window->loaded.start),
                                 (uint32_t)(frames.ends[i] - window->loaded.start), &slice->scratch, &value,
                                 err))
            return false;
        vector_set(&slice->scratch, results, frames.count, i, &value);
    }
    return true;
}

static bool aggregate_frames(Window *window, Slice *slice, Frames frames, Vector *results, Error *err)
{
    const WindowFunction *function = &window->call->function;
    bool overlap = !frames_are_partitions(&window->finder);
    if (overlap && aggregate_can_slide(function->aggregate))
        return slide_over(window, slice, frames, results, err);
    AggregateContext context = { .arena = &slice->scratch, .err = err };
    char *states = !overlap || !function->aggregate->combinable
                       ? fold_stretches(&window->folder, frames, false, &context)
                   : function->start == EDGE_UNBOUNDED ? fold_running(window, frames, &context)
                                                       : fold_moving(window, frames, &context);
    return states &&
           aggregate_finish(function->aggregate, states, frames.count, &slice->scratch, results, err);
}

/* The part of each frame that lies in [from, to). A NULL bound is none. */
static Frames clip_frames(Slice *slice, Frames frames, const int64_t *from, const int64_t *to)
{
    int64_t *starts = slice_new_rows(slice), *ends = slice_new_rows(slice);
    for (size_t i = 0; i < frames.count; i++) {
        int64_t start = frames.starts[i], end = frames.ends[i];
        starts[i] = from ? MIN(MAX(from[i], start), end) : start;
        ends[i] = to ? MIN(MAX(to[i], start), end) : end;
    }
    return (Frames){ starts, ends, frames.count };
}

/* EXCLUDE leaves the rows before a gap and those after it; and between the two, for TIES, the row itself. */
static bool aggregate_around_gaps(Window *window, Slice *slice, Frames frames, Vector *results, Error *err)
{
    const WindowFunction *function = &window->call->function;
    int64_t rows[BATCH_ROWS + 1];
    uint32_t same[BATCH_ROWS];
    rows[0] = slice->first;
    for (uint32_t i = 0; i < frames.count; i++) {
        rows[i + 1] = rows[i] + 1;
        same[i] = i;
    }
    bool one_row = function->exclusion == EXCLUDE_CURRENT_ROW;
    Frames pieces[3];
    uint32_t count = 0;
    pieces[count++] = clip_frames(slice, frames, NULL, one_row ? rows : slice_starts(slice, BOUNDARY_PEERS));
    if (function->exclusion == EXCLUDE_TIES)
        pieces[count++] = clip_frames(slice, frames, rows, rows + 1);
    pieces[count++] =
        clip_frames(slice, frames, one_row ? rows + 1 : slice_ends(slice, BOUNDARY_PEERS), NULL);

    AggregateContext context = { .arena = &slice->scratch, .err = err };
    char *states = fold_moving(window, pieces[0], &context);
    for (uint32_t i = 1; states && i < count; i++) {
        const char *later = fold_moving(window, pieces[i], &context);
        if (!later || !aggregate_merge(function->aggregate, states, same, later, frames.count, &context))
            return false;
    }
    return states &&
           aggregate_finish(function->aggregate, states, frames.count, &slice->scratch, results, err);
}

static Value value_kept(Arena *arena, Value value)
{
    if (!value.is_null && type_storage(value.type) == STORAGE_TEXT)
        value.text = text_keep(arena, &value.text);
    return value;
}

static uint32_t count_like_last(const Window *window, Frames frames)
{
    uint32_t count = 0;
    while (count < frames.count && frames.starts[count] == window->last.start &&
           frames.ends[count] == window->last.end)
        count++;
    return count;
}

/* The frames from `first` on, without repeats. frame_of[i] becomes the index of row i's, or 0
 * before `first`. */
static Frames drop_repeats(Slice *slice, Frames frames, uint32_t first, uint32_t *frame_of)
{
    int64_t *starts = slice_new_rows(slice), *ends = slice_new_rows(slice), start = NO_ROW, end = NO_ROW;
    uint32_t count = 0;
    memset(frame_of, 0, first * sizeof *frame_of);
    for (size_t i = first; i < frames.count; i++) {
        count += (frames.starts[i] != start) | (frames.ends[i] != end);
        starts[count - 1] = start = frames.starts[i];
        ends[count - 1] = end = frames.ends[i];
        frame_of[i] = count - 1;
    }
    return (Frames){ starts, ends, count };
}

bool window_aggregate(Window *window, Slice *slice, Vector *result, Error *err)
{
    Frames frames;
    if (!frames_find(&window->finder, slice, &frames, err))
        return false;
    if (window->call->function.exclusion)
        return aggregate_around_gaps(window, slice, frames, result, err);
    uint32_t known = count_like_last(window, frames), count = frames.count, frame_of[BATCH_ROWS];
    if (known == count) {
        *result = vector_repeat(&slice->scratch, &window->last.value, count);
        return true;
    }
    Frames different = drop_repeats(slice, frames, known, frame_of);
    if (!aggregate_frames(window, slice, different, result, err))
        return false;
    if (different.count < count)
        *result = vector_gather(&slice->scratch, result, frame_of, count);
    if (known) {
        Value earlier = value_kept(&slice->scratch, window->last.value);
        for (uint32_t i = 0; i < known; i++)
            vector_set(&slice->scratch, result, count, i, &earlier);
    }
    arena_reset(&window->last.arena);
    window->last.start = frames.starts[count - 1];
    window->last.end = frames.ends[count - 1];
    window->last.value = value_kept(&window->last.arena, vector_get(result, count - 1));
    return true;
}
