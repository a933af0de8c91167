/* grammar/script.h: reads SQL text one statement at a time. */
#pragma once

#include "base/error.h"
#include "base/settings.h"

typedef struct AstStatement AstStatement;

/* Start with { .text, .settings }. The text ends with a NUL and, like the trees, must outlive what they
 * define. */
typedef struct Script {
    const char *text;
    const Settings *settings; /* For the dialect and its ${variables}. */
    size_t position;
    const AstStatement *pending; /* The rest of a Hive statement with several INSERTs. */
} Script;

/* Parses the next statement into `arena`; *statement is NULL at the end. Skips a leading #! line. */
MUST_CHECK bool script_next(Script *script, Arena *arena, const AstStatement **statement, Error *err);
/* Whether it yields rows for standard output or -o, as EXPLAIN, COPY and CREATE do not. */
bool statement_has_result(const AstStatement *statement);
bool statement_is_load(const AstStatement *statement); /* Of a plug-in. */
/* The words that show `text` to be a Hive script, such as "LATERAL VIEW", or NULL. */
const char *script_hive_evidence(const char *text);
/* Whether `text` ends with a semicolon, outside quotes and comments. */
bool script_is_complete(const char *text, Dialect dialect);
const char *const *script_keywords(void); /* Ended by NULL. */
