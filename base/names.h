/* base/names.h: matching the names of columns, tables and functions, and suggesting the nearest. */
#pragma once

#include "base/common.h"

bool names_equal(const char *a, const char *b); /* Without regard to case, in any script. */
uint64_t name_hash(const char *name);           /* Equal for names that names_equal() accepts. */

/* Start with { .wanted = name }, offer every candidate, then read `best`: NULL if none was close. */
typedef struct NearestName {
    const char *wanted, *best;
    size_t distance;
} NearestName;

void nearest_name_offer(NearestName *nearest, const char *candidate);
