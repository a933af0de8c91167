/* runtime/shuffle/layout.h: what crosses a job's shuffle, which a combiner may have changed. */
#pragma once

#include "planner/plan.h"

typedef struct ShuffleLayout {
    Schema schema;
    const SortKey *keys;
    uint32_t key_count;
    uint32_t partition_keys; /* Rows that are equal on this many leading keys go to one reduce task. */
} ShuffleLayout;

/* `is_right` picks the side of a join. */
ShuffleLayout shuffle_layout(Arena *arena, const Job *job, bool is_right);
