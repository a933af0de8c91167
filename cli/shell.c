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

/* What a newcomer types first. */
static bool is_bare_command(const char *line)
{
    size_t length = strcspn(line, " ;\n");
    return length == 4 && !line[length + strspn(line + length, " ;\n")] &&
           (!strncmp(line, "help", 4) || !strncmp(line, "exit", 4) || !strncmp(line, "quit", 4));
}

/* Reads a command or whole statements. False at the end of input. */
static bool read_entry(LineEditor *editor, Dialect dialect, Buffer *entry)
{
    entry->size = 0;
    for (;;) {
        const char *line;
        const char *prompt = entry->size ? "  ...> " : dialect == DIALECT_HIVE ? " hive> " : "mrsql> ";
        LineOutcome outcome = line_editor_read(editor, prompt, &line);
        if (outcome == LINE_END_OF_INPUT)
            return false;
        if (outcome == LINE_INTERRUPTED)
            entry->size = 0;
        else if (!entry->size && is_bare_command(line))
            buffer_printf(entry, ".%s", line);
        else if (entry->size || !is_blank_or_comment(line))
            buffer_append_string(entry, line);
        if (is_command(buffer_string(entry)) || script_is_complete(buffer_string(entry), dialect))
            break;
    }
    while (isspace((unsigned char)entry->data[entry->size - 1]))
        entry->size--;
    return true;
}

/* What is typed is one script, so it keeps the dialect that a statement shows. */
static void follow_dialect(Options *options, const char *entry)
{
    const char *evidence = options->hive == CHOICE_AUTO ? script_hive_evidence(entry) : NULL;
    if (!evidence)
        return;
    options->hive = CHOICE_YES;
    note("the shell now reads Hive because of %s; .dialect mrsql goes back", evidence);
}

static Dialect shell_dialect(const Options *options)
{
    return options->hive == CHOICE_YES ? DIALECT_HIVE : DIALECT_MRSQL;
}

/* Returns whether to go on. */
static bool run_entry(Session *session, const char *entry)
{
    Error err;
    bool done, leave = false;
    if (is_command(entry)) {
        done = shell_command_run(session, entry, &leave, &err);
    } else {
        follow_dialect(session->options, entry);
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
    LineEditor *editor = line_editor_open(session);
    if (!options->quiet)
        fputs("mrsql " MRSQL_VERSION ". End a statement with a semicolon. Type .help for more.\n", stderr);

    Buffer entry = { 0 };
    while (read_entry(editor, shell_dialect(options), &entry)) {
        line_editor_remember(editor, buffer_string(&entry));
        cancel_clear();
        session_hear_notes(session);
        if (!run_entry(session, buffer_string(&entry)))
            break;
    }
    buffer_free(&entry);
    line_editor_close(editor);
}
