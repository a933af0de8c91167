/* udf/heading.h: the names, argument counts and help that begin the row of an aggregate, window or table
 * function. */
#pragma once

#include "udf/expr.h"

typedef struct FunctionHeading {
    const char *name;       /* In lower case. */
    const char *aliases;    /* Between spaces. May be NULL. */
    const char *parameters; /* As in "value [, separator]". */
    uint8_t min_args, max_args;
    const char *summary, *example, *example_result;
} FunctionHeading;

bool heading_has_name(const FunctionHeading *heading, const char *name);
void heading_add_help(const FunctionHeading *heading, FunctionKind kind, Arena *arena,
                      FunctionHelpList *list);
MUST_CHECK bool heading_check_count(const FunctionHeading *heading, uint32_t count, Span span, Error *err);
/* For a new function: fails if any function has its name. */
MUST_CHECK bool heading_check_unused(const FunctionHeading *heading, Error *err);

/* Replaces an argument by its cast, which refuses to round to an integer. */
MUST_CHECK bool argument_cast(Arena *arena, ExprList *args, uint32_t arg, Type type, Error *err);
