/* udf/registry.h: every function that a query can call, built in or from a plug-in. There is one registry in
 * the process; it changes only between statements. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct ScalarFunction ScalarFunction;
typedef struct AggregateFunction AggregateFunction;
typedef struct TableFunction TableFunction;

typedef enum FunctionKind {
    FUNCTION_UNKNOWN,
    FUNCTION_SCALAR,
    FUNCTION_AGGREGATE,
    FUNCTION_WINDOW,
    FUNCTION_TABLE,
} FunctionKind;

FunctionKind registry_kind(const char *name);
const char *registry_nearest(const char *name); /* NULL if no name is close. */

/* These borrow the row for good. */
MUST_CHECK bool registry_add_scalar(const ScalarFunction *function, Error *err);
MUST_CHECK bool registry_add_aggregate(const AggregateFunction *function, Error *err);
MUST_CHECK bool registry_add_table(const TableFunction *function, Error *err);
MUST_CHECK bool registry_load_plugin(const char *path, Span span, Error *err);

typedef struct FunctionHelp {
    FunctionKind kind;
    const char *name, *signature, *summary, *example, *example_result;
    const char *topic; /* Of a scalar function, such as "text"; otherwise NULL. */
} FunctionHelp;

typedef ARRAY(FunctionHelp) FunctionHelpList;

FunctionHelpList registry_help(Arena *arena); /* In order of name. */

/* Fixes what now() returns until the next call: microseconds since 1970, or 0 for the clock's reading. */
void registry_set_time(int64_t timestamp);
