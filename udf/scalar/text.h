/* udf/scalar/text.h: cutting text by characters, which subscripts share with substring. */
#pragma once

#include "base/text.h"

#define FARTHEST_POSITION (INT64_C(1) << 40) /* Beyond any text or list, and far from overflowing. */

static inline int64_t clamp_position(int64_t position)
{
    return MIN(MAX(position, -FARTHEST_POSITION), FARTHEST_POSITION);
}

/* Those of the characters [first, end), counted from 0, that exist. `text` lies in a vector. */
Text text_substring(const Text *text, int64_t first, int64_t end);
