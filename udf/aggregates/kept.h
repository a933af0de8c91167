/* udf/aggregates/kept.h: the state of the aggregates that need all of a group's rows.
 *
 * An update copies its whole batch once, and gives each run of one group a piece that points into the copy.
 * Nothing is ever moved or doubled, and a group that arrives in one run needs no memory of its own. */
#pragma once

#include "udf/aggregates/function.h"

/* The state is the group's latest piece. */
typedef struct Piece {
    const void *source;  /* NULL until the group has a row. */
    size_t first, count; /* Rows of the vectors at `source`, or bytes. */
    const struct Piece *earlier;
} Piece;

/* Writes the first row of each run of one group to `starts`, then in.count. Returns the number of runs. */
uint32_t find_runs(AggregateInput in, uint32_t starts[static BATCH_ROWS + 1]);
void piece_append(Piece *state, Piece piece, Arena *arena);
size_t pieces_total(const Piece *state);

/* The kernels of an aggregate that then only supplies `summarise`. */
bool kept_update(void *states, AggregateInput in);
bool kept_finish(const void *states, AggregateOutput out);
