/* cluster/pass.h: what the submitter and the tasks tell each other, and where.
 *
 *     STAGING/program/      this program, its libraries and plug-ins
 *     STAGING/S/statement   a Shipment, for the Sth run of a plan
 *     STAGING/S/P/pass      a Pass
 *     STAGING/S/P/tasks     its TaskSpecs, with where their input lies, as TaskInput.java reads them
 *     STAGING/S/P/out/      what the committer has accepted: rows-N and report-N of task N
 *
 * A task starts in a folder that holds the file "in", and leaves "out". In a pass with a shuffle, a task in
 * the role "route" turns a TaskSpec into a file of keyed blocks, and one in the role "finish" turns a
 * reducer's blocks into a folder to commit. In any other pass there is only "finish", which starts from a
 * TaskSpec. */
#pragma once

#include "base/wire.h"
#include "cluster/segment.h"
#include "formats/scan.h"
#include "runtime/shuffle/partitioner.h"

#define MOST_REDUCERS 4096
#define TASK_BITS 20
#define MOST_TASKS (1 << TASK_BITS)
#define RESULT_NAME "result" /* The file or folder that a write pass leaves beside its reports. */

typedef struct ShippedFile {
    const char *name;
    Bytes content;
} ShippedFile;

typedef struct Shipment {
    Bytes recipe;
    const char *folder; /* The submitter's working folder, if the nodes share its files; else NULL. */
    NameList plugins;   /* In STAGING/program. */
    ARRAY(ShippedFile) files;
} Shipment;

typedef enum PassKind { PASS_WHOLE, PASS_MAP, PASS_REDUCE, PASS_WRITE } PassKind;

typedef struct Broadcasted {
    DatasetId dataset;
    Segments rows;
} Broadcasted;

typedef struct Pass {
    PassKind kind;
    PassId id;
    uint32_t job;
    PlanLessons lessons;
    ARRAY(Broadcasted) broadcasts;
    uint32_t reducers; /* 0 if there is no shuffle. */
    Segments sample;   /* From which every task draws the same range bounds. */
    Destination destination;
} Pass;

typedef struct TaskSpec {
    uint32_t number; /* In its pass. */
    uint32_t input;
    uint64_t split_number;
    bool is_scanned;       /* The submitter has read the files: see scanned_steps(). */
    uint64_t first, count; /* The rows of VALUES or a range(). */
    Bytes split;           /* Of files. */
    Segments sides[2];
} TaskSpec;

/* A fault in the data does not fail a task, since a retry would only meet it again. */
typedef struct TaskReport {
    bool ok;
    Error err;
    uint32_t script; /* Where the error's span lies, counted from 1; or 0. */
    JobCounters counters;
    PlanLessons lessons;
    Segments rows;
    Bytes split; /* With its outcome. */
    NameList notes;
    PartList parts;
    BytesList mappers; /* In a whole pass, the first reducer hands on every map task's report, in order. */
} TaskReport;

void shipment_wire(Wire *wire, Shipment *shipment);
void pass_wire(Wire *wire, Pass *pass);
void task_spec_wire(Wire *wire, TaskSpec *spec);
void task_report_wire(Wire *wire, TaskReport *report);

/* The rows that cross the pass's shuffle and their keys, without bounds. `side` is 1 for a join's right. */
Partitioner pass_partitioner(const Pass *pass, const Plan *plan, uint32_t side, Arena *arena);
/* How many of a job's first rows its OFFSET and LIMIT can need. */
uint64_t rows_wanted(const Job *job);

/* Where only the submitter can read an input's files, it also runs this many of the mapper's operators. */
uint32_t scanned_steps(const JobInput *input);
const Schema *scanned_schema(const JobInput *input);
/* The same scan, in the submitter and in every task. */
Scan *shipped_scan_open(const JobInput *input, const Settings *settings);
