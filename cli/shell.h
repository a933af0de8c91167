/* cli/shell.h: the interactive shell. Neither an error nor Ctrl-C ends it. */
#pragma once

#include "cli/session.h"

void shell_run(Session *session);
