/* base/usual_digits.h: the shortest digits of doubles from 1e-6 to 1e16, a vector at a time. Whatever it is
 * unsure of is left to double_shortest(), with which it otherwise agrees. */
#pragma once

#include "base/common.h"

/* A value's digits, padded with zeros to 17: the first, and apart from it two halves of eight. */
typedef struct Leading {
    int digit;
    int power; /* Of ten. */
} Leading;

/* Takes up to a batch. Signs are ignored. A digit of 0 stands for no answer. */
void find_usual_digits(const double *values, uint32_t count, Leading *leading, uint64_t *halves);
