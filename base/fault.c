#include "base/fault.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Calls left until each kind of fault; not positive if none is due. */
static _Atomic long countdown[2];
static int fault_signal;

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

void faults_arm(void)
{
    countdown[FAULT_ALLOC] = number_in("MRSQL_FAIL_ALLOC");
    countdown[FAULT_IO] = number_in("MRSQL_FAIL_IO");
    fault_signal = (int)number_in("MRSQL_FAIL_SIGNAL");
}

bool fault_strikes(FaultKind kind)
{
    if (LIKELY(atomic_load_explicit(&countdown[kind], memory_order_relaxed) <= 0) || countdown[kind]-- != 1)
        return false;
    if (fault_signal) {
        raise(fault_signal);
        return false;
    }
    errno = kind == FAULT_IO ? EIO : ENOMEM;
    return true;
}
