/* cluster/submit/inputs.h: cuts a job's inputs into map tasks, and confirms their outcomes in order. */
#pragma once

#include "cluster/submit/submission.h"

typedef struct ClusterInput {
    Segments rows;   /* Unless tasks read files or make the rows up. */
    bool is_scanned; /* Only this process can read its files, and has. */
    Scan *scan;
    uint32_t corrections; /* Of the splits of one file. */
    const char *corrected_path;
} ClusterInput;

/* Set the first two, and zero the rest. */
typedef struct Inputs {
    Submission *submission;
    const JobRun *run;
    ClusterInput *each;
    PlannedTasks tasks;
    uint64_t bytes; /* An estimate of all that the tasks read. */
} Inputs;

MUST_CHECK bool inputs_open(Inputs *inputs, Error *err);
/* Makes the tasks afresh, with none confirmed. */
MUST_CHECK bool inputs_split(Inputs *inputs, Error *err);

typedef enum Confirmation {
    SPLIT_CONFIRMED,
    SPLIT_FAILED,
    SPLIT_MISSED, /* It guessed its first record wrongly. The task is corrected, and must run again. */
    SPLIT_EMPTY,  /* Likewise, but nothing is left of it. */
} Confirmation;

/* Call it for each task in order. A confirmed task may have failed: that is ignored if it `is_enough`. */
Confirmation inputs_confirm(Inputs *inputs, PlannedTask *task, const TaskReport *report, bool is_enough,
                            Error *err);
void inputs_finish(Inputs *inputs); /* Notes the rows that were skipped. */
void inputs_close(Inputs *inputs);
