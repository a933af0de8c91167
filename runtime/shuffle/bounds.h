/* runtime/shuffle/bounds.h: finds where integer codes fall among some ascending bounds. */
#pragma once

#include "base/arena.h"

/* Sets below[i] to the number of bounds that are less than codes[i]. All are below 2^62, and there is at
 * least one bound. */
void count_bounds_below(const uint64_t *bounds, size_t bound_count, const uint64_t *codes, size_t count,
                        Arena *scratch, uint16_t *below);
