#include "udf/aggregates/tally.h"

Tally tally_new(Arena *arena, const Vector *columns, uint32_t width, uint32_t count)
{
    Tally tally = { .kinds = rows_classify(arena, columns, width, count) };
    tally.next_alike = ARENA_RAW(arena, uint32_t, count);
    tally.held = ARENA_NEW(arena, uint32_t, tally.kinds.count);
    tally.first_held = ARENA_NEW(arena, uint32_t, tally.kinds.count);
    for (uint32_t row = count; row-- > 0;) {
        uint32_t *following = &tally.first_held[tally.kinds.kind_of[row]];
        tally.next_alike[row] = *following;
        *following = row;
    }
    return tally;
}
