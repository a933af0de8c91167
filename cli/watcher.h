/* cli/watcher.h: runs the statements on a thread of their own, while the first thread watches for signals
 * and a closed pipe and draws the progress line.
 *
 * SIGINT, SIGTERM and SIGHUP cancel the running statement. Once it has tidied up, or half a second later with
 * its unfinished files removed, the process dies of that signal. */
#pragma once

#include "base/common.h"

/* Returns what `body` returns, unless a signal ends the process. */
int watcher_run(int (*body)(void *context), void *context);

typedef enum Activity {
    ACTIVITY_WAITING,  /* For SQL: there is nothing to tidy up. */
    ACTIVITY_RUNNING,  /* A statement. */
    ACTIVITY_PRINTING, /* A query, which is cancelled if nobody is left to read standard output. */
} Activity;

void watcher_set_activity(Activity activity);
/* For the shell: from now on SIGINT only cancels the statement. */
void watcher_survive_interrupts(void);
bool watcher_saw_closed_pipe(void);
bool watcher_saw_fatal_signal(void);
_Noreturn void die_of_signal(int number);
