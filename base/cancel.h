/* base/cancel.h: one flag that asks the running statement to stop. Long loops and waits poll it. */
#pragma once

#include "base/error.h"

void cancel_request(void); /* Safe in a signal handler. */
void cancel_clear(void);
bool cancel_requested(void);
MUST_CHECK bool cancel_check(Error *err); /* False, with ERR_CANCELLED, once a stop was requested. */
