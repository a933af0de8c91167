/* runtime/group/bundles.h: how rows cross the shuffle when their aggregates cannot be combined, but their
 * groups are few.
 *
 * A bundle is up to a batch of one group's rows, in input order, as a block within a TEXT. Its key is stored
 * and sorted once, and its values are narrowed. A bundle never spans two splits, so a stable shuffle keeps
 * the order of a group's rows. The stage that makes them is in runtime/combiner.h. */
#pragma once

#include "runtime/group/states.h"

/* The group keys in comparator order, the number of rows, and the bundle. */
Schema bundled_schema(Arena *arena, const Job *job);

/* Adds the rows of `bundles` to groups[bundle], or to group 0 if `groups` is NULL. Advances *position. */
MUST_CHECK bool states_add_bundles(States *states, const Batch *bundles, const uint32_t *groups,
                                   uint64_t *position, Error *err);
