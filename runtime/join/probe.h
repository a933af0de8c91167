/* runtime/join/probe.h: joins batches of left rows with a table. The table may be only one lot of the right
 * side: what depends on all of a left row's matches then waits for the last lot. */
#pragma once

#include "runtime/join/join_table.h"
#include "udf/evaluator.h"

/* Left rows of the current batch, each with a row of the table or with 0. */
typedef struct Pairs {
    uint32_t count;
    uint32_t left[BATCH_ROWS + MEMORY_SLACK], right[BATCH_ROWS];
} Pairs;

typedef struct Probe {
    Stage stage;
    const Join *join;
    const JoinTable *table;
    bool is_last_lot;
    uint8_t *right_matched; /* For each row of the table, if the join keeps those without a match. */
    /* For each row of the batch: before probe_batch(), whether an earlier lot matched it; after, whether any
     * has.
     */
    uint8_t matched[BATCH_ROWS + MEMORY_SLACK];

    Evaluator *residual;
    uint8_t *residual_reads; /* For each column of both sides. */
    Arena scratch, fetched;
    const Batch *left;
    uint32_t cursors[BATCH_ROWS]; /* For each row of the batch, its next candidate. */
    RangeSearch search;           /* If the table has ranges. The cursors are then places in those. */
    uint32_t settled;             /* The rows before it are in `ready`, or gone. */
    Pairs candidates, ready;
} Probe;

/* Freed through its stage. */
Probe *probe_new(const Join *join, const JoinTable *table, Stage *next);
MUST_CHECK bool probe_batch(Probe *probe, const Batch *left, Error *err);
/* Yields the table's rows that no left row matched. */
MUST_CHECK bool probe_emit_unmatched(Probe *probe, Error *err);
