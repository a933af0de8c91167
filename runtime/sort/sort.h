/* runtime/sort/sort.h: a stable radix sort of rows that are in memory.
 *
 * Each row becomes one integer: its key's code, then its place. Sorting those orders the rows as far as the
 * codes tell; each run of equal codes is then sorted in the same way on the rest of its keys. */
#pragma once

#include "runtime/sort/keys.h"

/* What sort_rows() takes from the arena for each row. */
#define SORT_BYTES_PER_ROW 24

/* The numbers of the rows from 0 to `count`, in order. Allocated in `arena`. */
uint32_t *sort_rows(Arena *arena, Keys keys, uint32_t count);
