/* base/usual_moments.h: prints a batch of dates or timestamps at once, if their years have four digits. That
 * is three times as fast as format_date() on each. */
#pragma once

#include "base/vector.h"

/* False, with nothing done, for any other vector. */
bool format_usual_moments(Arena *arena, const Vector *vector, Text *texts, uint32_t count);
