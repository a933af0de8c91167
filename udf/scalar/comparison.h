/* udf/scalar/comparison.h: comparing two vectors row by row, in the order of base/compare.h. */
#pragma once

#include "base/vector.h"

/* A comparison is the set of outcomes for which it is true. */
enum { IF_LESS = 1, IF_EQUAL = 2, IF_GREATER = 4 };

/* Of a constant `right`, only the first row is read. Results for NULL rows mean nothing. */
void compare_vectors(unsigned outcomes, const Vector *left, const Vector *right, uint32_t count,
                     uint8_t *results);
