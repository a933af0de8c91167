/* cli/line_editor.h: reads lines from the terminal with libedit: history, and completion on Tab. */
#pragma once

#include "cli/session.h"

typedef struct LineEditor LineEditor;

typedef enum LineOutcome { LINE_ENTERED, LINE_INTERRUPTED, LINE_END_OF_INPUT } LineOutcome;

/* Borrows the session, for the names to complete. */
LineEditor *line_editor_open(const Session *session);
/* *line ends with its line break, and is valid until the next call. */
LineOutcome line_editor_read(LineEditor *editor, const char *prompt, const char **line);
/* Adds an entry to the history, and saves that to $MRSQL_HISTORY or ~/.mrsql_history. */
void line_editor_remember(LineEditor *editor, const char *entry);
void line_editor_close(LineEditor *editor);
