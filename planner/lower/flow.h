/* planner/lower/flow.h: rows on their way through a job that is still being built.
 *
 * Lowering a relation gives a flow. Row-wise operators are appended to it: to the mappers until the job has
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

typedef struct Flow {
    Job job;
    Pipeline pending;  /* For every mapper, or for the finisher. */
    ColumnIds columns; /* What each position holds. One column may be in several. */
    Orderings order;   /* The rows are known to be sorted so. */
} Flow;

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

Flow *flow_new(Lowering *lowering, JobInput input, ColumnIds columns);
/* Reads the positions `read` of a dataset as `columns`. */
Flow *flow_of_dataset(Lowering *lowering, DatasetId dataset, const char *name, Positions read,
                      ColumnIds columns);
bool flow_is_limited(const Flow *flow);

/* Appends an operator that yields `columns`. */
void flow_add(Lowering *lowering, Flow *flow, Operator op, ColumnIds columns);
/* Makes the rows hold exactly `exprs`, which are known as `columns` from then on. */
void flow_yield(Lowering *lowering, Flow *flow, ExprList exprs, ColumnIds columns);
void flow_select(Lowering *lowering, Flow *flow, ColumnIds columns);

/* Adds the flow's job to the plan, and returns it for the caller to name its output. */
Job *flow_close(Lowering *lowering, Flow *flow);
DatasetId flow_store(Lowering *lowering, Flow *flow); /* Closes it into a new dataset. */
/* Closes the job, and goes on in a new one that reads its rows. */
void flow_next_job(Lowering *lowering, Flow *flow);
/* Ends the mappers here, in a new job if need be, so that the job can take a shuffle or more inputs. */
void flow_end_mappers(Lowering *lowering, Flow *flow);
/* Says what the job's reducer yields. */
void flow_set_reduced(Lowering *lowering, Flow *flow, ColumnIds columns);
