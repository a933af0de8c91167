/* grammar/syntax_error.h: words the error for a token that the parser refuses. */
#pragma once

#include "grammar/tokens.h"

/* Returns false. `before` is the token that precedes `refused`, and has no text at a statement's start. */
bool explain_syntax_error(Arena *arena, const Token *refused, const Token *before, Error *err);
