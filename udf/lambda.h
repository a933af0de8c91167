/* udf/lambda.h: calls of list_transform, list_filter and list_reduce.
 *
 * The planner sees an ordinary call. Its arguments are the list, the value that list_reduce starts from,
 * and then whatever the lambda reads from outside itself. The body is kept apart in Expr.body, over a batch
 * of its own with a row for each element: first the parameters, then the call's arguments after the list. */
#pragma once

#include "udf/expr.h"

typedef enum LambdaColumn { LAMBDA_ELEMENT, LAMBDA_INDEX, LAMBDA_TOTAL, LAMBDA_PARAMETERS } LambdaColumn;

typedef enum LambdaKind { LAMBDA_NONE, LAMBDA_TRANSFORM, LAMBDA_FILTER, LAMBDA_REDUCE } LambdaKind;

LambdaKind lambda_kind(const char *name); /* Of the function with this name. */

typedef struct Lambda {
    uint32_t first_column; /* The parameters are the LAMBDA_PARAMETERS columns from here. */
    const Expr *body;      /* For list_reduce, of the type of LAMBDA_TOTAL. */
} Lambda;

/* `args` is the list, and perhaps an initial value. Returns NULL on failure. */
const Expr *expr_lambda_call(Arena *arena, const char *name, ExprList args, Lambda lambda, Span span,
                             Error *err);
bool lambda_has_initial(const Expr *call); /* Otherwise list_reduce starts from the first element. */
