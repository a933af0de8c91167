/* udf/aggregates/select.h: finds the k-th smallest of some integers, without sorting them. */
#pragma once

#include "base/common.h"

/* Writes what would be at places `low` and `high` if `ranks` were sorted; `high` is `low` or the next place.
 * Takes linear time on any input. `spare` has room for `count` + 1. */
void select_pair(const uint64_t *ranks, uint32_t count, uint32_t low, uint32_t high, uint64_t *spare,
                 uint64_t pair[2]);
