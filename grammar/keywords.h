/* grammar/keywords.h: which words, and runs of words, are keywords. */
#pragma once

#include "grammar/lexer.h"

/* Turns a LEX_WORD into the longest keyword or phrase that starts with it, or else into TK_ID. */
Lexeme keyword_match(Lexeme word, Dialect dialect);
/* Every word of them that a user would type, in capitals, ended by NULL. */
const char *const *keyword_list(void);
