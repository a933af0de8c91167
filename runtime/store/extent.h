/* runtime/store/extent.h: the space that blocks lie in, and the one place that decides to spill.
 *
 * A writer fills one extent at a time. A new extent is memory while less than half the budget is in use; the
 * other half is for running tasks. Otherwise it is a range of the process's one spill file, which has no
 * name. An extent is recycled when its writer has moved on and its last block is released. */
#pragma once

#include "runtime/dataset.h"

/* Where to encode a block of at most `size` bytes, or NULL on failure. */
char *extent_reserve(BlockWriter *writer, size_t size, Error *err);
/* Ends the block that was encoded there. The caller holds it. */
Block extent_commit(BlockWriter *writer, size_t size);

/* The block's bytes, read into `scratch` if it was spilled; NULL on failure. */
const char *block_bytes(const Block *block, Arena *scratch, Error *err);
const char *block_in_memory(const Block *block); /* NULL if it was spilled. */
void block_hold(const Block *block);
void block_release(Block *block); /* Accepts one that was released. */

/* Gives recycled memory back to the system. */
void extents_trim(uint32_t threads);
