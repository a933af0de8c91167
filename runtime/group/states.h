/* runtime/group/states.h: the states of all of a job's aggregates, for a number of groups.
 *
 * States cross a shuffle as ordinary columns: each Text that a state starts with, then each of its other
 * words as a BIGINT, which blocks then narrow; or, if there are many words, all of them as one TEXT. */
#pragma once

#include "runtime/group/key_table.h"

/* Start with { .job }. */
typedef struct States {
    const Job *job;
    Buffer *arrays; /* One for each aggregate. */
    uint32_t count; /* Of groups. */
    /* If set, it holds each group's states one after another, in place of `arrays`. Such states are only
     * updated and shipped. */
    Rooms rooms;
    Arena arena; /* What the states point to. */
} States;

void states_grow(States *states, uint32_t count); /* New groups have seen no row. */
void states_truncate(States *states, uint32_t count);
void states_free(States *states); /* Leaves them empty. */
size_t states_size(const States *states);
size_t states_room(const Job *job); /* The bytes of one group's states. */

/* Adds a mapper's rows to groups[row], or to group 0 if `groups` is NULL. */
MUST_CHECK bool states_update(States *states, const Batch *batch, const uint32_t *groups, uint64_t position,
                              Arena *scratch, Error *err);
/* Adds states that were shipped as `columns`, in the same way. */
MUST_CHECK bool states_merge(States *states, const Vector *columns, const uint32_t *groups, uint32_t count,
                             Arena *scratch, Error *err);
/* Fills `columns` with the states of these groups. */
void states_ship(const States *states, const uint32_t *groups, uint32_t count, Arena *scratch,
                 Vector *columns);
/* Fills one column for each aggregate with the results of the first `count` groups. */
MUST_CHECK bool states_finish(States *states, uint32_t count, Arena *scratch, Vector *columns, Error *err);

/* What the job's combiner yields: the group keys in comparator order, then the shipped states. */
Schema combined_schema(Arena *arena, const Job *job);
