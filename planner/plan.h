/* planner/plan.h: a statement as a graph of MapReduce jobs. This is all that the runtime sees of the planner.
 *
 *     inputs -> mapper -> combiner -> partitioner -> comparator -> reducer -> finisher -> output
 *
 * A plan never changes. Columns are positions in the batch that a stage receives. Input order is the order of
 * a job's inputs, then of the rows in each; the shuffle's sort is stable, and a job's output is in reducer
 * order. */
#pragma once

#include "formats/sink.h"
#include "formats/source.h"
#include "udf/table_function.h"
#include "udf/window.h"

#define NO_COLUMN UINT32_MAX
#define NO_LIMIT UINT64_MAX

typedef struct Dataset Dataset; /* Rows that the runtime holds. */
typedef uint32_t DatasetId;     /* Names the rows that one job leaves for others. */
typedef ARRAY(uint32_t) Positions;

typedef enum JoinKind {
    JOIN_INNER,
    JOIN_LEFT,
    JOIN_RIGHT, /* RIGHT and FULL cannot be broadcast. */
    JOIN_FULL,
    JOIN_SEMI,
    JOIN_ANTI,
    JOIN_MARK,   /* Every left row, with a BOOLEAN that is never NULL: whether it has a match. */
    JOIN_SINGLE, /* As LEFT, but a second match is an error. */
} JoinKind;

typedef struct JoinKey {
    uint32_t left, right; /* Of one type. */
    bool nulls_match;
} JoinKey;

/* A comparison that the residual makes of two columns of one type. It spares the table trying every row. */
typedef struct JoinBound {
    uint32_t left, right;
    bool right_is_greater;                    /* Else less. Either may allow equal values. */
    bool left_null_passes, right_null_passes; /* `x IS NULL OR ...`: a range without an end. */
} JoinBound;

typedef ARRAY(JoinBound) JoinBounds;

/* The right side is put in a table, and the left side probes it. The result is `left_columns`, then
 * `right_columns` or the mark. */
typedef struct Join {
    JoinKind kind;
    Span span;
    Schema left, right;
    ARRAY(JoinKey) keys;  /* May be none. */
    const Expr *residual; /* Over the left columns followed by the right ones. May be NULL. */
    JoinBounds bounds;    /* At most two. */
    Positions left_columns, right_columns;
} Join;

typedef enum OperatorKind {
    OP_FILTER,  /* Keeps the rows for which each of `exprs`, in turn, is true; yields the columns `kept`. */
    OP_PROJECT, /* Yields `exprs`. */
    OP_EXPAND,  /* Yields each row once for every output.count of `exprs`: grouping sets. */
    /* Yields `kept`, then an element of each of the lists `exprs` (shorter ones padded with NULL), then the
     * ordinal from 1 if asked for. */
    OP_UNNEST,
    OP_TABLE_FUNCTION, /* Yields `kept`, then the columns of `call` on the arguments `exprs`. */
    OP_PROBE,     /* Joins the rows, as the left side, with the broadcast `dataset`. Keeps their order. */
    OP_TRANSFORM, /* Streams every column through `command`; yields TEXT columns. */
} OperatorKind;

typedef struct Operator {
    OperatorKind kind;
    Schema output;
    Span span;
    ExprList exprs;
    Positions kept;
    bool outer;   /* OP_UNNEST: an empty or NULL list yields one row of NULLs. */
    bool ordinal; /* OP_UNNEST */
    const TableCall *call;
    const Join *join;
    DatasetId dataset;
    const char *command;
} Operator;

typedef ARRAY(Operator) Pipeline;

typedef enum InputKind {
    INPUT_FILES,
    INPUT_DATASET, /* Another job's output. */
    INPUT_STORED,  /* A table made by an earlier statement. */
    INPUT_VALUES,
    INPUT_RANGE, /* One BIGINT column: `row_count` values from `start`, `step` apart. */
} InputKind;

typedef struct JobInput {
    InputKind kind;
    Schema schema;
    const char *name; /* For EXPLAIN. */
    Source *source;
    Positions files;
    ARRAY(ScanColumn) scan_columns;
    DatasetId dataset;
    const Dataset *stored;
    Positions columns;   /* Those read from a dataset or stored table. */
    const Value *values; /* Row by row. */
    uint64_t row_count;  /* Of values or a range. */
    int64_t start, step;
    Pipeline mapper;
    bool is_right; /* It feeds the right side of REDUCE_JOIN. */
} JobInput;

typedef struct SortKey {
    uint32_t column;
    SortOrder order;
} SortKey;

typedef enum CombinerKind {
    COMBINE_NONE,
    COMBINE_AGGREGATE, /* For REDUCE_AGGREGATE, when every aggregate is combinable. */
    COMBINE_BUNDLE,    /* Otherwise, if the groups seem few: packs each group's rows under one key. */
    /* Drops rows that `top_count` others of their group are known to precede. It lets more through, so what
     * follows must still rank or limit them. */
    COMBINE_TOP,
} CombinerKind;

typedef enum PartitionerKind {
    PARTITION_NONE,  /* A map-only job. */
    PARTITION_RANGE, /* On the group keys, or on all keys for REDUCE_IDENTITY; bounds come from a sample. */
    PARTITION_HASH,  /* On the keys of REDUCE_JOIN. */
} PartitionerKind;

typedef enum ReducerKind {
    REDUCE_IDENTITY,  /* Yields the rows, sorted. With group keys, a group stays within one task. */
    REDUCE_AGGREGATE, /* Yields the group keys in comparator order, then the aggregates. One row if no keys.
                       */
    REDUCE_WINDOW,    /* Yields the rows, then the windows. Keys after the group's are the window's order. */
    REDUCE_JOIN,
} ReducerKind;

typedef struct AggregateCall {
    const Aggregate *aggregate;
    Positions args;
    uint32_t filter; /* A BOOLEAN column, or NO_COLUMN. */
} AggregateCall;

typedef struct WindowCall {
    WindowFunction function;
    Positions args;
    uint32_t filter;
    /* For an edge that is PRECEDING or FOLLOWING. Under ROWS and GROUPS a BIGINT distance; under RANGE the
     * value of the last sort key at which the frame starts or ends, of that key's type. */
    uint32_t start, end;
} WindowCall;

typedef enum OutputKind { OUTPUT_DATASET, OUTPUT_RESULT } OutputKind;

typedef struct Job {
    ARRAY(JobInput) inputs;
    Schema mapped; /* What every mapper yields; for REDUCE_JOIN, see the join's two sides. */
    CombinerKind combiner;
    uint64_t top_count;
    PartitionerKind partitioner;
    ARRAY(SortKey) comparator; /* NULLs equal each other. */
    uint32_t group_keys;       /* How many leading keys of the comparator make a group. */
    ReducerKind reducer;
    bool any_order; /* REDUCE_AGGREGATE: nothing depends on the order of the groups. */
    ARRAY(AggregateCall) aggregates;
    ARRAY(WindowCall) windows;
    const Join *join;
    Schema reduced;
    Pipeline finisher; /* After the reducer. */
    Schema output;
    uint64_t offset, limit; /* Over the whole output. */
    OutputKind output_kind;
    DatasetId dataset;
    bool is_broadcast; /* Some OP_PROBE holds its dataset in memory. */
} Job;

/* A recursive query. Before the jobs [first_job, end_job) first run, `working` holds the seed rows. Each
 * round appends `working` to `all`, runs the jobs, which may read both, and makes their `produced` the new
 * `working`, until that is empty. Later jobs read `all`. Loops may nest. */
typedef struct Loop {
    uint32_t first_job, end_job;
    DatasetId working, produced, all;
    uint64_t enough_rows; /* It also ends once `all` has this many. May be NO_LIMIT. */
} Loop;

/* For each column, about how many different values it has; 0 if nothing says that they repeat. */
typedef ARRAY(double) DistinctCounts;

typedef struct Plan {
    ARRAY(Job) jobs; /* In running order; the last has OUTPUT_RESULT. */
    ARRAY(Loop) loops;
    uint32_t dataset_count;
    ResultShape result;
    DistinctCounts distinct;  /* Of the result. A table that stores it keeps them, for later plans. */
    const char *partitioning; /* The PARTITION BY clause in words, or NULL. */
} Plan;

/* What a run has learnt about its plan. With ERR_RESTART, the next plan for the statement must heed it. */
typedef struct PlanLessons {
    /* A broadcast side did not fit: join on the reduce side, unless the side is known to be a single row. */
    bool avoid_broadcast;
    bool avoid_large_states; /* One group's values did not fit: find quantiles by sorting. */
} PlanLessons;

/* What one job did, for --stats and EXPLAIN ANALYZE. */
typedef struct JobCounters {
    uint64_t map_tasks, input_bytes, map_input_rows, map_output_rows, combine_output_rows;
    uint64_t shuffled_bytes, spilled_bytes;
    uint64_t reduce_tasks, reduce_groups, largest_reduce_rows, output_rows;
    double map_seconds, shuffle_seconds, reduce_seconds;
    double write_seconds; /* Part of those, on one thread at a time. */
} JobCounters;
