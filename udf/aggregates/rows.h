/* udf/aggregates/rows.h: sorting and matching the rows of one group, in memory. */
#pragma once

#include "udf/aggregate.h"

/* Sorts `rows`, which index `keys`, keeping equal rows in the order given. */
void rows_sort(Arena *arena, const Vector *keys, const SortOrder *orders, uint32_t key_count, uint32_t *rows,
               uint32_t count);
uint32_t *rows_numbered(Arena *arena, uint32_t count);                        /* 0, 1, 2, ... */
uint32_t *rows_ascending(Arena *arena, const Vector *values, uint32_t count); /* All the rows, sorted. */

/* Rows of one kind are equal in every column, NULLs too. Kinds are numbered as they first appear. */
typedef struct RowKinds {
    uint32_t count;
    uint32_t *kind_of;   /* For each row. */
    uint32_t *first_row; /* For each kind. */
} RowKinds;

RowKinds rows_classify(Arena *arena, const Vector *columns, uint32_t width, uint32_t count);
