/* udf/scalar/text.h: cutting text by characters, which subscripts share with substring. */
#pragma once

#include "base/text.h"

/* Those of the characters [first, end), counted from 0, that exist. `text` lies in a vector. */
Text text_substring(const Text *text, Int128 first, Int128 end);
