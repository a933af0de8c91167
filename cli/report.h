/* cli/report.h: what mrsql says on standard error. Text from files and queries never reaches the terminal as
 * control characters. Safe on any thread. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Shows the error's line of SQL with a caret. `script_path` names the span's script, and may be NULL. */
void report_error(const Error *err, const char *script_path);
void report_note(const char *text);
/* Writes and frees lines that are safe to show. */
void report_lines(Buffer *lines);
