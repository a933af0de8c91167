/* udf/scalar/list_text.h: reads the spelling of a list, such as `[1, 'a, b', NULL, [2]]`. */
#pragma once

#include "udf/scalar/characters.h"

/* Makes a list of the elements' texts, or is false if `text` is not a list. */
bool list_from_text(Arena *arena, Bytes text, Text *list);
