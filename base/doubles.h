/* base/doubles.h: exact conversions between doubles and decimal digits, for base/convert.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ShortestDigits {
    uint64_t digits; /* At most 17, perhaps with zeros at the end. */
    int exponent;    /* Of ten. */
} ShortestDigits;

/* The fewest digits that read back as `value`, which is finite and positive. */
ShortestDigits double_shortest(double value);
/* The nearest double; false unless all of the text is a number. A leading "+" is not taken. */
bool double_read(const char *first, const char *last, double *value);

#ifdef __cplusplus
}
#endif
