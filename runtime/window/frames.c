#include "runtime/window/frames.h"

#include "base/compare.h"

/* One edge of the frames. An end is the row after the frame, so it is a start that lets equals pass too. */
typedef struct Edge {
    FrameEdge kind;
    bool is_end;
    const Vector *offsets;
    EdgeCursor *cursor;
    Span span;
} Edge;

bool frames_are_partitions(const FrameFinder *finder)
{
    const WindowFunction *function = &finder->call->function;
    bool all_peers = !finder->key && function->unit != FRAME_ROWS;
    return (function->start == EDGE_UNBOUNDED || (all_peers && function->start == EDGE_CURRENT_ROW)) &&
           (function->end == EDGE_UNBOUNDED || (all_peers && function->end == EDGE_CURRENT_ROW));
}

static const int64_t *edge_of(Slice *slice, Boundary boundary, Edge edge)
{
    return edge.is_end ? slice_ends(slice, boundary) : slice_starts(slice, boundary);
}

static bool check_distances(Edge edge, uint32_t count, Error *err)
{
    const int64_t *distances = edge.offsets->values;
    if (edge.offsets->nulls && memchr(edge.offsets->nulls, 1, count))
        return error_set(err, ERR_DATA, edge.span, "the distance to a frame's edge is NULL");
    int64_t signs = 0;
    for (size_t i = 0; i < count; i++)
        signs |= distances[i];
    return signs >= 0 || error_set(err, ERR_DATA, edge.span, "the distance to a frame's edge is negative");
}

static int64_t signed_distance(Edge edge, size_t i)
{
    int64_t distance = MIN(((const int64_t *)edge.offsets->values)[i], FARTHEST);
    return (edge.kind == EDGE_PRECEDING ? -distance : distance) + edge.is_end;
}

static void find_by_rows(Slice *slice, Edge edge, int64_t *rows)
{
    const int64_t *starts = slice_starts(slice, BOUNDARY_PARTITION),
                  *ends = slice_ends(slice, BOUNDARY_PARTITION);
    int64_t first = slice->first;
    for (size_t i = 0, count = slice->count; i < count; i++) {
        int64_t row = first + (int64_t)i + signed_distance(edge, i);
        row = MAX(row, starts[i]);
        rows[i] = MIN(row, ends[i]);
    }
}

static void find_by_groups(Slice *slice, Edge edge, int64_t *rows)
{
    const int64_t *starts = slice_starts(slice, BOUNDARY_PARTITION),
                  *ends = slice_ends(slice, BOUNDARY_PARTITION);
    for (size_t i = 0; i < slice->count; i++) {
        Flags peers = { slice->pages, pages_mark_column(slice->pages, BOUNDARY_PEERS), true, starts[i],
                        ends[i] };
        int64_t group =
            flags_count_before(&peers, &edge.cursor->current_group, slice->first + (int64_t)i + 1) - 1;
        int64_t wanted = group + signed_distance(edge, i);
        rows[i] = flags_find(&peers, &edge.cursor->wanted_group, MAX(wanted, 0));
    }
}

typedef struct RangeSearch {
    Pages *pages;
    SortKey key;
    bool is_integer, equals_pass;
    const void *bound;
} RangeSearch;

static ALWAYS_INLINE bool lies_before_edge(const RangeSearch *search, int64_t row)
{
    const Vector *keys = &pages_columns(search->pages, row)[search->key.column];
    if (vector_is_null(keys, place_in_page(row)))
        return search->key.order.nulls_first;
    int sign;
    if (search->is_integer) {
        int64_t key = ((const int64_t *)keys->values)[place_in_page(row)],
                bound = *(const int64_t *)search->bound;
        sign = (key > bound) - (key < bound);
    } else {
        sign = compare_values(keys->type, vector_at(keys, place_in_page(row)), search->bound);
    }
    return (search->key.order.descending ? -sign : sign) < search->equals_pass;
}

/* The edge lies in [low, high]. Steps double outwards from `guess`, so a near edge is found in a few. */
static int64_t search_edge(const RangeSearch *search, int64_t low, int64_t high, int64_t guess)
{
    guess = MIN(MAX(guess, low), high);
    int64_t step = 1;
    if (guess < high && lies_before_edge(search, guess)) {
        for (; guess + step < high && lies_before_edge(search, guess + step); step *= 2)
            guess += step;
        low = guess + 1;
        high = MIN(guess + step, high);
    } else {
        for (; guess - step >= low && !lies_before_edge(search, guess - step); step *= 2)
            guess -= step;
        low = MAX(guess - step + 1, low);
        high = guess;
    }
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (lies_before_edge(search, middle))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool find_by_range(Slice *slice, SortKey key, Edge edge, int64_t *rows, Error *err)
{
    const int64_t *starts = slice_starts(slice, BOUNDARY_PARTITION),
                  *ends = slice_ends(slice, BOUNDARY_PARTITION);
    const Vector *keys = &slice->columns[key.column];
    RangeSearch search = { slice->pages, key, type_storage(keys->type) == STORAGE_INT64, edge.is_end, NULL };
    for (size_t i = 0; i < slice->count; i++) {
        if (vector_is_null(keys, i)) { /* No distance leads from NULL to anything but other NULLs. */
            rows[i] = edge_of(slice, BOUNDARY_PEERS, edge)[i];
            continue;
        }
        if (vector_is_null(edge.offsets, i))
            return error_set(err, ERR_DATA, edge.span, "the distance to a frame's edge is NULL");
        search.bound = vector_at(edge.offsets, i);
        rows[i] = edge.cursor->found = search_edge(&search, starts[i], ends[i], edge.cursor->found);
    }
    return true;
}

/* Returns NULL on failure. */
static const int64_t *find_edge(const FrameFinder *finder, Slice *slice, Edge edge, Error *err)
{
    FrameUnit unit = finder->call->function.unit;
    if (edge.kind == EDGE_UNBOUNDED)
        return edge_of(slice, BOUNDARY_PARTITION, edge);
    if (edge.kind == EDGE_CURRENT_ROW && unit != FRAME_ROWS)
        return edge_of(slice, BOUNDARY_PEERS, edge);
    int64_t *rows = slice_new_rows(slice);
    if (edge.kind == EDGE_CURRENT_ROW) {
        for (int64_t i = 0, count = slice->count, first = slice->first + edge.is_end; i < count; i++)
            rows[i] = first + i;
        return rows;
    }
    edge.offsets = &slice->columns[edge.is_end ? finder->call->end : finder->call->start];
    if (unit == FRAME_RANGE)
        return find_by_range(slice, *finder->key, edge, rows, err) ? rows : NULL;
    if (!check_distances(edge, slice->count, err))
        return NULL;
    if (unit == FRAME_ROWS)
        find_by_rows(slice, edge, rows);
    else
        find_by_groups(slice, edge, rows);
    return rows;
}

static bool is_offset(FrameEdge edge)
{
    return edge == EDGE_PRECEDING || edge == EDGE_FOLLOWING;
}

bool frames_find(FrameFinder *finder, Slice *slice, Frames *frames, Error *err)
{
    const WindowFunction *function = &finder->call->function;
    Edge start = { .kind = function->start, .cursor = &finder->start, .span = function->span };
    Edge end = { .kind = function->end, .is_end = true, .cursor = &finder->end, .span = function->span };
    const int64_t *starts = find_edge(finder, slice, start, err);
    const int64_t *ends = starts ? find_edge(finder, slice, end, err) : NULL;
    *frames = (Frames){ starts, ends, slice->count };
    if (ends && (is_offset(start.kind) || is_offset(end.kind))) {
        int64_t *raised = slice_new_rows(slice);
        for (size_t i = 0, count = slice->count; i < count; i++)
            raised[i] = MAX(starts[i], ends[i]);
        frames->ends = raised;
    }
    return ends != NULL;
}
