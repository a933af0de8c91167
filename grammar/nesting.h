/* grammar/nesting.h: the one error for SQL that is nested beyond MAX_NESTING, whoever finds it. */
#pragma once

#include "base/error.h"

static inline bool error_too_deep(Error *err, Span span)
{
    return error_set(err, ERR_SYNTAX, span, "the SQL is nested more than %d levels deep", MAX_NESTING);
}
