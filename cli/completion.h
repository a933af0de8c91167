/* cli/completion.h: what the word before the cursor could become. */
#pragma once

#include "cli/session.h"

typedef struct Completions {
    size_t typed;   /* How many bytes before the cursor the words replace. */
    NameList words; /* In order, each spelled as the line needs it. */
} Completions;

/* `line` is the start of `whole`, up to the cursor. Inside a string or after .read the words are paths; after
 * FROM or JOIN, tables; elsewhere also keywords, functions, and the columns of the files that the session or
 * the line names. */
Completions complete_line(const char *line, const char *whole, const Session *session, Arena *arena);
