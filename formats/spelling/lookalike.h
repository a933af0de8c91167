/* formats/spelling/lookalike.h: text that is no number, but stands where one would. */
#pragma once

#include "formats/spelling/word.h"

/* A mark for a missing number: .. or : or - or ?, or a spreadsheet's #DIV/0! */
bool is_placeholder(Word word);
/* A number with a sign, unit or flag: $5, 12%, (1.50), 1.50-, <1, 4.5 p */
bool is_amount(Word word);
