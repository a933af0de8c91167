/* cli/shell_commands.c: one row for each command feeds the dispatch, .help and completion. */
#include "cli/shell_commands.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/names.h"
#include "cli/statement.h"

static bool show_help(Session *session, const char *argument, Error *err)
{
    (void)session;
    (void)argument;
    Buffer text = { 0 };
    buffer_append_string(&text, "End a statement with a semicolon. Tab completes names and paths, Ctrl-R\n"
                                "searches the history, and Ctrl-C cancels a query.\n\n"
                                "  SELECT * FROM 'data.csv' LIMIT 5;\n"
                                "  DESCRIBE 'data.csv';\n"
                                "  SHOW FUNCTIONS LIKE '%date%';\n\n");
    for (const ShellCommand *command = shell_commands; command->name; command++)
        buffer_printf(&text, "%-10s%-8s%s\n", command->name, command->argument, command->summary);
    bool printed = print_to_stdout(buffer_string(&text), err);
    buffer_free(&text);
    return printed;
}

static bool read_script(Session *session, const char *path, Error *err)
{
    SqlText script;
    if (!sql_text_load(&script, path, &session->arena, err))
        return false;
    session_add(session, script);
    return session_run(session, err);
}

static bool show_tables(Session *session, const char *argument, Error *err)
{
    (void)argument;
    session_add(session, (SqlText){ .text = "SHOW TABLES" });
    return session_run(session, err);
}

const ShellCommand shell_commands[] = {
    { ".help", "", "show this", .run = show_help },
    { ".read", "FILE", "run a script", .run = read_script },
    { ".tables", "", "list the tables and views", .run = show_tables },
    { ".mode", "FORMAT", "table, tsv, csv, excel, json, jsonl or markdown", .option = "format" },
    { ".dialect", "NAME", "mrsql or hive", .option = "dialect" },
    { ".header", "on|off", "print a header row", .option = "print-header" },
    { ".timer", "on|off", "print each statement's time", .option = "timer" },
    { ".stats", "on|off", "print each job's counters", .option = "stats" },
    { ".quit", "", "leave, as Ctrl-D does", .run = NULL },
    { ".exit", "", "the same", .run = NULL },
    { 0 },
};

static const char *trimmed(Arena *arena, const char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length && (isspace((unsigned char)text[length - 1]) || text[length - 1] == ';'))
        length--;
    bool quoted = length >= 2 && strchr("'\"", *text) && text[length - 1] == *text;
    return quoted ? arena_strndup(arena, text + 1, length - 2) : arena_strndup(arena, text, length);
}

bool shell_command_run(Session *session, const char *line, bool *leave, Error *err)
{
    size_t length = strcspn(line, " \t\n;");
    NearestName nearest = { .wanted = arena_strndup(&session->arena, line, length) };
    const char *argument = trimmed(&session->arena, line + length);
    for (const ShellCommand *command = shell_commands; command->name; command++) {
        if (!strcmp(command->name, nearest.wanted)) {
            if (*command->argument && !*argument)
                return error_set(err, ERR_USAGE, NO_SPAN, "usage: %s %s", command->name, command->argument);
            if (command->option)
                return option_apply(session->options, option_named(command->option), argument, NO_SPAN, err);
            *leave = !command->run;
            return *leave || command->run(session, argument, err);
        }
        nearest_name_offer(&nearest, command->name);
    }
    error_set(err, ERR_USAGE, NO_SPAN, "unknown command %s", nearest.wanted);
    if (nearest.best)
        return error_hint(err, "Did you mean %s?", nearest.best);
    return error_hint(err, ".help lists the commands.");
}
