/* cli/progress.h: one line on a terminal that says how far a slow query has come. Safe on any thread. */
#pragma once

#include "runtime/driver.h"

double clock_seconds(void);

/* Does nothing unless standard error is a terminal. Borrows `run` until progress_stop(). */
void progress_start(const Run *run);
void progress_draw(void);  /* Call it now and then. It draws nothing in a run's first half second. */
void progress_erase(void); /* Makes way for a message, until the next draw. */
void progress_stop(void);
