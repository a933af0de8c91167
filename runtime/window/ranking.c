/* runtime/window/ranking.c: the window functions that go by a row's place in its partition. */
#include <inttypes.h>

#include "runtime/window/functions.h"

static void number_rows(Slice *slice, int64_t *numbers)
{
    const int64_t *starts = slice_starts(slice, BOUNDARY_PARTITION);
    for (int64_t i = 0, count = slice->count, first = slice->first; i < count; i++)
        numbers[i] = first + i - starts[i] + 1;
}

static void rank_rows(Slice *slice, int64_t *ranks)
{
    const int64_t *starts = slice_starts(slice, BOUNDARY_PARTITION),
                  *peers = slice_starts(slice, BOUNDARY_PEERS);
    for (size_t i = 0, count = slice->count; i < count; i++)
        ranks[i] = peers[i] - starts[i] + 1;
}

static void rank_densely(Window *window, const Slice *slice, int64_t *ranks)
{
    const uint8_t *partitions = slice_marks(slice, BOUNDARY_PARTITION),
                  *peers = slice_marks(slice, BOUNDARY_PEERS);
    int64_t rank = window->dense_rank;
    for (size_t i = 0, count = slice->count; i < count; i++)
        ranks[i] = rank = (rank & ((int64_t)partitions[i] - 1)) + peers[i];
    window->dense_rank = rank;
}

static void find_shares(Slice *slice, bool with_peers, double *shares)
{
    const int64_t *starts = slice_starts(slice, BOUNDARY_PARTITION),
                  *ends = slice_ends(slice, BOUNDARY_PARTITION);
    const int64_t *reached =
        with_peers ? slice_ends(slice, BOUNDARY_PEERS) : slice_starts(slice, BOUNDARY_PEERS);
    for (size_t i = 0, count = slice->count; i < count; i++)
        shares[i] = (double)(reached[i] - starts[i]) / (double)MAX(ends[i] - starts[i] - !with_peers, 1);
}

/* When the rows do not divide evenly, the first tiles take one more each. */
static bool number_tiles(const WindowCall *call, Slice *slice, Vector *result, Error *err)
{
    const int64_t *starts = slice_starts(slice, BOUNDARY_PARTITION),
                  *ends = slice_ends(slice, BOUNDARY_PARTITION);
    const Vector *counts = &slice->columns[call->args.items[0]];
    int64_t *numbers = result->values;
    result->nulls = counts->nulls;
    for (uint32_t i = 0; i < slice->count; i++) {
        int64_t tiles = vector_is_null(counts, i) ? 1 : ((const int64_t *)counts->values)[i];
        if (tiles < 1)
            return error_set(err, ERR_DATA, call->function.span,
                             "ntile needs a count of at least 1, not %" PRId64, tiles);
        int64_t rows = ends[i] - starts[i], place = slice->first + i - starts[i];
        int64_t size = rows / tiles, larger = rows % tiles;
        numbers[i] = 1 + (place < larger * (size + 1) ? place / (size + 1) : (place - larger) / size);
    }
    return true;
}

bool window_rank(Window *window, Slice *slice, Vector *result, Error *err)
{
    WindowKind kind = window->call->function.kind;
    *result = vector_new(&slice->scratch, window->call->function.type, slice->count);
    if (kind == WINDOW_NTILE)
        return number_tiles(window->call, slice, result, err);
    if (kind == WINDOW_ROW_NUMBER)
        number_rows(slice, result->values);
    else if (kind == WINDOW_RANK)
        rank_rows(slice, result->values);
    else if (kind == WINDOW_DENSE_RANK)
        rank_densely(window, slice, result->values);
    else
        find_shares(slice, kind == WINDOW_CUME_DIST, result->values);
    return true;
}
