/* cli/completion.h: what the word before the cursor could become. */
#pragma once

#include "planner/catalog.h"

typedef struct Completions {
    size_t typed;   /* How many bytes before the cursor the words replace. */
    NameList words; /* In order, each spelled as the line needs it. */
} Completions;

/* `line` ends at the cursor. Inside a string or after .read the words are paths; elsewhere keywords,
 * functions, tables and columns. */
Completions complete_line(const char *line, const Catalog *catalog, Arena *arena);
