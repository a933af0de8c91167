/* cli/shell.c: gathers lines until they make a statement, and runs it. */
#include "cli/shell.h"

#include <ctype.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/cancel.h"
#include "cli/help.h"
#include "cli/line_editor.h"
#include "cli/shell_commands.h"
#include "cli/watcher.h"

static bool is_blank_or_comment(const char *line)
{
    line += strspn(line, " \t\r\n");
    return !*line || (!strncmp(line, "--", 2) && strchr(line, '\n') == strrchr(line, '\n'));
}

static bool is_command(const char *entry)
{
    return entry[0] == '.';
}

/* Reads a command or whole statements. False at the end of input. */
static bool read_entry(LineEditor *editor, Dialect dialect, Buffer *entry)
{
    entry->size = 0;
    for (;;) {
        const char *line;
        LineOutcome outcome = line_editor_read(editor, entry->size ? "  ...> " : "mrsql> ", &line);
        if (outcome == LINE_END_OF_INPUT)
            return false;
        if (outcome == LINE_INTERRUPTED)
            entry->size = 0;
        else if (entry->size || !is_blank_or_comment(line))
            buffer_append_string(entry, line);
        if (is_command(buffer_string(entry)) || script_is_complete(buffer_string(entry), dialect))
            break;
    }
    while (isspace((unsigned char)entry->data[entry->size - 1]))
        entry->size--;
    return true;
}

/* Returns whether to go on. */
static bool run_entry(Session *session, const char *entry)
{
    Error err;
    bool done, leave = false;
    if (is_command(entry)) {
        done = shell_command_run(session, entry, &leave, &err);
    } else {
        session_add(session, (SqlText){ .text = arena_strdup(&session->arena, entry) });
        done = session_run(session, &err);
    }
    if (watcher_saw_fatal_signal() || (!done && err.kind == ERR_CLOSED_PIPE))
        return false;
    if (!done) {
        if (err.kind == ERR_CANCELLED)
            fputs("\nCancelled.\n", stderr);
        else
            session_report(session, &err);
        session_skip_rest(session);
    }
    return !leave;
}

void shell_run(Session *session)
{
    Options *options = session->options;
    watcher_survive_interrupts();
    LineEditor *editor = line_editor_open(session->catalog);
    if (!options->quiet)
        fputs("mrsql " MRSQL_VERSION ". End a statement with a semicolon. Type .help for more.\n", stderr);

    Buffer entry = { 0 };
    Dialect dialect = options->hive == CHOICE_YES ? DIALECT_HIVE : DIALECT_MRSQL;
    while (read_entry(editor, dialect, &entry)) {
        line_editor_remember(editor, buffer_string(&entry));
        cancel_clear();
        options->settings.dialect = dialect;
        if (!run_entry(session, buffer_string(&entry)))
            break;
    }
    buffer_free(&entry);
    line_editor_close(editor);
}
