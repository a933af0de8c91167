/* udf/aggregates/tally.h: which kinds of row a sliding frame holds, how many of each, and where the
 * first is. */
#pragma once

#include "udf/aggregates/rows.h"

typedef struct Tally {
    RowKinds kinds;
    uint32_t *next_alike; /* For each row. */
    uint32_t *held;       /* For each kind. */
    uint32_t *first_held; /* For each kind that is held. */
    uint32_t rows_held, kinds_held;
} Tally;

Tally tally_new(Arena *arena, const Vector *columns, uint32_t width, uint32_t count);

/* Rows enter and leave as they do a Slider. Both return the row's kind. */
static inline uint32_t tally_add(Tally *tally, uint32_t row)
{
    uint32_t kind = tally->kinds.kind_of[row];
    if (tally->held[kind]++ == 0) {
        tally->first_held[kind] = row;
        tally->kinds_held++;
    }
    tally->rows_held++;
    return kind;
}

static inline uint32_t tally_remove(Tally *tally, uint32_t row)
{
    uint32_t kind = tally->kinds.kind_of[row];
    tally->first_held[kind] = tally->next_alike[row];
    tally->kinds_held -= --tally->held[kind] == 0;
    tally->rows_held--;
    return kind;
}
