/* runtime/reducer.h: the stages that take a partition's rows in comparator order. A group may span batches,
 * but never tasks. */
#pragma once

#include "runtime/stage.h"

Stage *aggregate_reducer_new(const Job *job, TaskContext *task, Stage *next);
Stage *window_reducer_new(const Job *job, TaskContext *task, Stage *next);

/* Threads can share the windows of one partition. A survey takes its sorted rows, and is not
 * flushed. A borrower on each thread then yields stretches of them: ascending, and starting at multiples of
 * BATCH_ROWS. That does not pay if each would have to keep a whole partition's values for an aggregate. */
bool windows_can_be_shared(const Job *job);
Stage *window_survey_new(const Job *job, TaskContext *task);
MUST_CHECK bool window_survey_take(Stage *survey, Dataset *rows, Error *err);
Stage *window_borrower_new(const Stage *survey, TaskContext *task, Stage *next);
MUST_CHECK bool window_emit_stretch(Stage *borrower, uint64_t first, uint64_t end, Error *err);

/* Whether the reducer may yet ask for a plan with PlanLessons.avoid_large_states. */
bool job_may_outgrow_memory(const Job *job, PlanLessons lessons);

/* Finds where keys change in a stream of sorted batches. Zeroed, it has seen no row. */
typedef struct KeyWatch {
    Arena arena;
    Value *last; /* The keys of the previous batch's last row. */
} KeyWatch;

/* Sets changed[row] to 1 where `keys` differ from the row before, as they do for the very first; else
 * to 0. */
void key_watch_mark(KeyWatch *watch, const SortKey *keys, uint32_t key_count, const Batch *batch,
                    uint8_t *changed);
void key_watch_reset(KeyWatch *watch); /* Frees what it holds. */
