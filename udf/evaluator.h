/* udf/evaluator.h: runs expressions over batches. An evaluator belongs to one thread, and computes once what
 * its expressions have in common. */
#pragma once

#include "udf/expr.h"

typedef struct Evaluator Evaluator;

/* Borrows the expressions, whose columns are positions in the batches to come. Cheap: a job of one row makes
 * one. */
Evaluator *evaluator_new(const Expr *const *exprs, uint32_t count);
/* Fills one result for each expression, for 1 to BATCH_ROWS rows. Only the columns that the expressions name
 * are touched. Results borrow from `input`, `scratch` and the evaluator, and must not be written to. */
MUST_CHECK bool evaluator_run(Evaluator *evaluator, const Batch *input, Arena *scratch, Vector *results,
                              Error *err);
/* For an evaluator of one BOOLEAN expression: the rows where it is true, ascending. `rows` is from
 * an arena. */
MUST_CHECK bool evaluator_select(Evaluator *evaluator, const Batch *input, Arena *scratch, uint32_t *rows,
                                 uint32_t *count, Error *err);
void evaluator_free(Evaluator *evaluator); /* Accepts NULL. */
