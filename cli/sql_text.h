/* cli/sql_text.h: a script's text, from -e, a file, standard input or the shell. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct SqlText {
    const char *path; /* NULL if it was typed. */
    const char *text;
} SqlText;

typedef ARRAY(SqlText) SqlTexts;

/* Reads a whole script into `arena`, less any byte order mark. The path "-" is standard input. */
MUST_CHECK bool sql_text_load(SqlText *sql, const char *path, Arena *arena, Error *err);
bool path_is_hive_script(const char *path);
/* Whether an argument is a script rather than data: by its ending, or by a #! line that names mrsql. */
bool path_is_script(const char *path);
