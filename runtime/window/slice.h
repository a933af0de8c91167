/* runtime/window/slice.h: the rows whose windows are being computed: part of one page, holding any number of
 * partitions or a stretch of one. Every window function works on a whole slice at once, so many tiny
 * partitions cost no more than one large one. */
#pragma once

#include "runtime/window/pages.h"

/* The partitions, or the peer groups, that a slice's rows lie in. */
typedef struct Enclosing {
    int64_t open_start, known_end; /* Of the one that held the last row of the slice before. */
    const int64_t *starts, *ends;  /* For each row; NULL until asked for. */
} Enclosing;

typedef struct Slice {
    Pages *pages;
    int64_t first;
    uint32_t count;
    Vector *columns; /* From the first row. */
    Arena scratch;   /* Lasts until the next slice. */
    Enclosing enclosing[BOUNDARY_KINDS];
} Slice;

/* Slices must follow one another, apart from a jump to the start of a partition. */
void slice_begin(Slice *slice, int64_t first, uint32_t count);
void slice_end(Slice *slice);

const uint8_t *slice_marks(const Slice *slice, Boundary boundary);
const int64_t *slice_starts(Slice *slice, Boundary boundary);
const int64_t *slice_ends(Slice *slice, Boundary boundary); /* The row after the last. */

static inline int64_t *slice_new_rows(Slice *slice)
{
    return ARENA_RAW(&slice->scratch, int64_t, slice->count);
}

/* Walks over the flagged rows of a partition. A step costs the distance from the last, so questions that move
 * forward cost constant time each. Zeroed, it is ready. */
typedef struct FlagCursor {
    int64_t partition_start, row;
    int64_t passed; /* Flagged rows in [partition_start, row). */
} FlagCursor;

typedef struct Flags {
    Pages *pages;
    uint32_t column;
    bool by_value; /* A row is flagged if the column is true; otherwise, if it is not NULL. */
    int64_t partition_start, partition_end;
} Flags;

int64_t flags_count_before(const Flags *flags, FlagCursor *cursor, int64_t row);
/* The flagged row that `index` others precede, or the partition's end if there are too few. */
int64_t flags_find(const Flags *flags, FlagCursor *cursor, int64_t index);
