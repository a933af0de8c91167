/* cli/shell_commands.h: the shell's commands, which start with a full stop. */
#pragma once

#include "cli/session.h"

typedef struct ShellCommand {
    const char *name, *argument, *summary;
    /* It runs this, or sets that; with neither it leaves the shell. */
    bool (*run)(Session *session, const char *argument, Error *err);
    const char *option;
} ShellCommand;

extern const ShellCommand shell_commands[]; /* Ended by a row without a name. */

/* Runs a line such as ".mode csv". */
MUST_CHECK bool shell_command_run(Session *session, const char *line, bool *leave, Error *err);
