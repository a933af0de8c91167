#include "base/cancel.h"

#include <stdatomic.h>

static atomic_bool requested;

void cancel_request(void)
{
    atomic_store(&requested, true);
}

void cancel_clear(void)
{
    atomic_store(&requested, false);
}

bool cancel_requested(void)
{
    return atomic_load_explicit(&requested, memory_order_relaxed);
}

bool cancel_check(Error *err)
{
    return !cancel_requested() || error_set(err, ERR_CANCELLED, NO_SPAN, "interrupted");
}
