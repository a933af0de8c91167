/* planner/lower/stream.h: rows on their way through a job that is still being built.
 *
 * Lowering a relation gives a stream. Row-wise operators are appended to it: to the mappers until the job has
 * a shuffle, and to the finisher after. A job is closed, and its rows become a dataset, only when they need a
 * second shuffle or have met a LIMIT. */
#pragma once

#include "planner/rewrite/build.h"

typedef struct Lowering {
    Planner *planner;
    Arena *arena;
    Plan *plan;
    Positions
        position_of; /* Scratch, for each column id. An entry counts only if it points back to the id. */
} Lowering;

typedef struct Stream {
    Job job;
    Pipeline pending;  /* For every mapper, or for the finisher. */
    ColumnIds columns; /* What each position holds. One column may be in several. */
    Orderings order;   /* The rows are known to be sorted so. */
} Stream;

/* The row that a stage is to be given, as expressions over column ids. */
typedef struct RowLayout {
    ExprList exprs;
    ColumnIds columns;
    Positions computed; /* Those that are not plain columns. */
} RowLayout;

/* The position of `expr`, which is added unless it is there. Finish one layout before starting another. */
uint32_t layout_place(Lowering *lowering, RowLayout *layout, const Expr *expr);
void layout_place_columns(Lowering *lowering, RowLayout *layout, ColumnIds ids);

Schema schema_of(Lowering *lowering, ColumnIds ids);
/* Where each of `ids` is in `row`; those that are absent are left out, and the others listed in *found. */
Positions positions_in(Lowering *lowering, ColumnIds row, ColumnIds ids, ColumnIds *found);
/* The expressions with positions in `row` for their column ids. */
ExprList exprs_over(Lowering *lowering, ColumnIds row, ExprList exprs);

Stream *stream_new(Lowering *lowering, JobInput input, ColumnIds columns);
/* Reads the positions `read` of a dataset as `columns`. */
Stream *stream_of_dataset(Lowering *lowering, DatasetId dataset, const char *name, Positions read,
                          ColumnIds columns);
bool stream_is_limited(const Stream *stream);

/* Appends an operator that yields `columns`. */
void stream_add(Lowering *lowering, Stream *stream, Operator op, ColumnIds columns);
/* Makes the rows hold exactly `exprs`, which are known as `columns` from then on. */
void stream_yield(Lowering *lowering, Stream *stream, ExprList exprs, ColumnIds columns);
void stream_select(Lowering *lowering, Stream *stream, ColumnIds columns);

/* Adds the stream's job to the plan, and returns it for the caller to name its output. */
Job *stream_close(Lowering *lowering, Stream *stream);
DatasetId stream_store(Lowering *lowering, Stream *stream); /* Closes it into a new dataset. */
/* Closes the job, and goes on in a new one that reads its rows. */
void stream_next_job(Lowering *lowering, Stream *stream);
/* Ends the mappers here, in a new job if need be, so that the job can take a shuffle or more inputs. */
void stream_end_mappers(Lowering *lowering, Stream *stream);
/* Says what the job's reducer yields. */
void stream_set_reduced(Lowering *lowering, Stream *stream, ColumnIds columns);
