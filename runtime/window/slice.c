#include "runtime/window/slice.h"

void slice_begin(Slice *slice, int64_t first, uint32_t count)
{
    Pages *pages = slice->pages;
    pages->pinned = page_of(first);
    const Vector *columns = pages_columns(pages, first);
    slice->first = first;
    slice->count = count;
    slice->columns = ARENA_RAW(&slice->scratch, Vector, pages->schema.count);
    for (uint32_t i = 0; i < pages->schema.count; i++)
        slice->columns[i] = vector_slice(&columns[i], place_in_page(first));
}

void slice_end(Slice *slice)
{
    for (Boundary boundary = 0; boundary < BOUNDARY_KINDS; boundary++) {
        Enclosing *enclosing = &slice->enclosing[boundary];
        const uint8_t *marks = slice_marks(slice, boundary), *latest = memrchr(marks, 1, slice->count);
        if (latest)
            enclosing->open_start = slice->first + (latest - marks);
        enclosing->starts = enclosing->ends = NULL;
    }
    arena_reset(&slice->scratch);
}

const uint8_t *slice_marks(const Slice *slice, Boundary boundary)
{
    return slice->columns[pages_mark_column(slice->pages, boundary)].values;
}

/* These two loops choose by masks, since a branch mispredicts on small partitions. */
const int64_t *slice_starts(Slice *slice, Boundary boundary)
{
    Enclosing *enclosing = &slice->enclosing[boundary];
    if (enclosing->starts)
        return enclosing->starts;
    const uint8_t *marks = slice_marks(slice, boundary);
    int64_t *starts = slice_new_rows(slice), start = enclosing->open_start, first = slice->first;
    for (int64_t i = 0, count = slice->count; i < count; i++) {
        int64_t marked = (first + i) & -(int64_t)marks[i];
        starts[i] = start = MAX(start, marked);
    }
    return enclosing->starts = starts;
}

const int64_t *slice_ends(Slice *slice, Boundary boundary)
{
    Enclosing *enclosing = &slice->enclosing[boundary];
    if (enclosing->ends)
        return enclosing->ends;
    int64_t *ends = slice_new_rows(slice), first = slice->first;
    if (enclosing->known_end < first + slice->count)
        enclosing->known_end = pages_next_mark(slice->pages, boundary, first + slice->count);
    const uint8_t *marks = slice_marks(slice, boundary);
    uint64_t end = (uint64_t)enclosing->known_end;
    for (int64_t i = slice->count; i-- > 0;) {
        uint64_t marked = (uint64_t)(first + i) | ((uint64_t)marks[i] - 1);
        ends[i] = (int64_t)end;
        end = MIN(end, marked);
    }
    return enclosing->ends = ends;
}

static ALWAYS_INLINE int64_t is_flagged(const Flags *flags, int64_t row)
{
    const Vector *column = &pages_columns(flags->pages, row)[flags->column];
    return flags->by_value ? ((const uint8_t *)column->values)[place_in_page(row)]
                           : !vector_is_null(column, place_in_page(row));
}

static FlagCursor cursor_in_partition(const Flags *flags, const FlagCursor *cursor)
{
    int64_t start = flags->partition_start;
    return cursor->partition_start == start ? *cursor : (FlagCursor){ start, start, 0 };
}

int64_t flags_count_before(const Flags *flags, FlagCursor *cursor, int64_t row)
{
    FlagCursor at = cursor_in_partition(flags, cursor);
    while (at.row < row)
        at.passed += is_flagged(flags, at.row++);
    while (at.row > row)
        at.passed -= is_flagged(flags, --at.row);
    *cursor = at;
    return at.passed;
}

int64_t flags_find(const Flags *flags, FlagCursor *cursor, int64_t index)
{
    FlagCursor at = cursor_in_partition(flags, cursor);
    while (at.passed > index && at.row > flags->partition_start)
        at.passed -= is_flagged(flags, --at.row);
    for (; at.row < flags->partition_end; at.row++) {
        int64_t flagged = is_flagged(flags, at.row);
        if (at.passed + flagged > index)
            break;
        at.passed += flagged;
    }
    *cursor = at;
    return at.row;
}
