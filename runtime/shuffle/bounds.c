/* runtime/shuffle/bounds.c: the range of the bounds is cut into equal cells, and a table says how many bounds
 * lie before each cell. A binary search then has only the bounds of one cell to tell apart: usually one step
 * in place of nine, and never more than without the table. */
#include "runtime/shuffle/bounds.h"

#include "base/simd.h"
#include "base/vector.h"

#define MOST_CELL_BITS 13

typedef struct Cells {
    uint64_t least, range;
    unsigned shift;
} Cells;

static ALWAYS_INLINE size_t cell_of(Cells cells, uint64_t code)
{
    int64_t distance = MAX((int64_t)(code - cells.least), 0);
    return (size_t)MIN(distance, (int64_t)cells.range) >> cells.shift;
}

SIMD_KERNEL(void, find_cells,
            (Cells cells, const uint64_t *restrict codes, size_t count, uint16_t *restrict out),
            (cells, codes, count, out))
{
    for (size_t i = 0; i < count; i++)
        out[i] = (uint16_t)cell_of(cells, codes[i]);
}

/* Returns the most bounds that any cell holds. */
static size_t fill_cells(Cells cells, const uint64_t *bounds, size_t bound_count, uint16_t *before)
{
    size_t most = 0;
    for (size_t bound = 0, cell = 0; bound < bound_count; bound++) {
        for (size_t own = cell_of(cells, bounds[bound]); cell <= own; cell++)
            before[cell] = (uint16_t)bound;
        most = MAX(most, bound + 1 - before[cell - 1]);
    }
    return most;
}

void count_bounds_below(const uint64_t *bounds, size_t bound_count, const uint64_t *codes, size_t count,
                        Arena *scratch, uint16_t *below)
{
    Cells cells = { .least = bounds[0], .range = bounds[bound_count - 1] - bounds[0] };
    unsigned cell_bits = MIN(MIN(bit_width(count), MOST_CELL_BITS), bit_width(cells.range));
    cells.shift = bit_width(cells.range) - cell_bits;
    uint16_t *before = ARENA_RAW(scratch, uint16_t, (size_t)1 << cell_bits);
    size_t span = (size_t)1 << bit_width(fill_cells(cells, bounds, bound_count, before));
    uint64_t *padded = ARENA_RAW(scratch, uint64_t, bound_count + span);
    for (size_t i = 0; i < bound_count + span; i++)
        padded[i] = i < bound_count ? bounds[i] : INT64_MAX;

    for (size_t first = 0; first < count; first += BATCH_ROWS, codes += BATCH_ROWS, below += BATCH_ROWS) {
        size_t some = MIN(count - first, BATCH_ROWS);
        find_cells(cells, codes, some, below);
#pragma GCC unroll 4
        for (size_t i = 0; i < some; i++)
            below[i] = before[below[i]];
        for (size_t step = span / 2; step; step /= 2) {
            const uint64_t *pivots = padded + step - 1;
#pragma GCC unroll 4
            for (size_t i = 0; i < some; i++)
                below[i] += (uint16_t)(step & (size_t)((int64_t)(pivots[below[i]] - codes[i]) >> 63));
        }
    }
}
