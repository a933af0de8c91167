/* udf/table_function.h: functions that turn one row of arguments into any number of rows. */
#pragma once

#include "udf/heading.h"

/* One use of a table function. It does not change once bound. */
typedef struct TableCall {
    const TableFunction *function;
    const char *name;
    Schema columns;
    Span span;
} TableCall;

/* Resolves `name`, and casts `args` as needed. */
const TableCall *table_function_bind(Arena *arena, const char *name, ExprList *args, Span span, Error *err);

/* A call that yields the elements of `list` without making the list, and its arguments; or NULL. */
const TableCall *table_function_for_list(Arena *arena, const Expr *list, ExprList *args);

/* Receives up to BATCH_ROWS new rows, and for each the row of the arguments that it came from. */
typedef bool (*TableEmit)(void *receiver, const Batch *rows, const uint32_t *origins, Error *err);

MUST_CHECK bool table_function_run(const TableCall *call, const Batch *args, TableEmit emit, void *receiver,
                                   Error *err);

/* The row that describes a table function. */
struct TableFunction {
    FunctionHeading heading;
    bool (*bind)(Arena *arena, TableCall *call, ExprList *args, Error *err); /* Sets call->columns. */
    bool (*run)(const TableCall *call, const Batch *args, TableEmit emit, void *receiver, Error *err);
    const void *data;
};

/* The rows of `args` in which nothing is NULL. *rows becomes their numbers. */
Batch table_rows_without_nulls(Arena *arena, const Batch *args, const uint32_t **rows);

extern const TableFunction range_function, generate_series_function, string_to_table_function;
