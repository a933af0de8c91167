/* runtime/store/block.h: rows as bytes without pointers: the one format of memory, spill files and shuffles.
 *
 * A 32-bit offset for each column and one for the end, and then each column in turn:
 *
 *     one byte: the width of a cell, and flags | a NULL flag for each row, if any is NULL | cells
 *
 * Integers that fit 64 bits start with their minimum, and their cells are distances from it in 0, 1, 2, 4 or
 * 8 bytes. A text cell is as many bytes as the longest string, and a length; if all are equal, one Text
 * stands for them. If some string is not inline, the cells are instead 32-bit offsets, one more than the
 * rows, into the bytes that follow. Anything else is stored as it lies in a vector, after padding that aligns
 * its cells where the block was written. Nothing else is aligned. */
#pragma once

#include "base/vector.h"

/* The bytes of the batch's text that is not inline. */
uint64_t block_long_bytes(const Batch *batch);
size_t block_size_bound(const Batch *batch, uint64_t long_bytes);
size_t block_encode(const Batch *batch, char *out); /* Returns the size. */

/* Rows [first, first + count) of an encoded block of `rows` rows. */
typedef struct BlockRows {
    const char *bytes;
    uint32_t rows, first, count;
    const uint32_t *columns; /* Which to decode; NULL for all. */
} BlockRows;

/* Appends them to `target`, whose vectors have room for `capacity` rows. NULL arrays are made in `arena` when
 * first needed. Long text borrows from the block. */
void block_decode(BlockRows block, Batch *target, uint32_t capacity, Arena *arena);
/* The same rows as a batch of their own, which reads doubles, intervals and booleans in place. */
Batch block_view(BlockRows block, const Type *types, uint32_t width, Arena *arena);
/* Starts to load these columns into the cache. */
void block_prefetch(const char *bytes, const uint32_t *columns, uint32_t count);
