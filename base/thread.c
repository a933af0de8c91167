/* base/thread.c: Linux may queue a new thread behind its maker, and take 3 to 15 ms to move one of them to an
 * idle core. So each thread is born on a core of its own, which takes 0.3 ms, and is then free to move. */
#include "base/thread.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#define STACK_SIZE (16 * MIB) /* Address space only: room for the deepest expression and pipeline. */

/* Takes the allowed cores in turn, but for the caller's. False if there is no other. */
static bool choose_core(const cpu_set_t *allowed, cpu_set_t *chosen)
{
    static atomic_uint turn;
    if (CPU_COUNT(allowed) < 2)
        return false;
    unsigned core = (unsigned)sched_getcpu();
    for (unsigned steps = 1 + turn++ % (unsigned)(CPU_COUNT(allowed) - 1); steps;) {
        core = (core + 1) % CPU_SETSIZE;
        steps -= CPU_ISSET(core, allowed) != 0;
    }
    CPU_ZERO(chosen);
    CPU_SET(core, chosen);
    return true;
}

/* `cores` may be NULL. */
static bool start_on(const cpu_set_t *cores, pthread_t *thread, void *(*work)(void *context), void *context)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    if (cores)
        pthread_attr_setaffinity_np(&attributes, sizeof *cores, cores);
    bool started = pthread_create(thread, &attributes, work, context) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

bool thread_start(pthread_t *thread, void *(*work)(void *context), void *context)
{
    cpu_set_t allowed, chosen;
    if (sched_getaffinity(getpid(), sizeof allowed, &allowed) != 0 || !choose_core(&allowed, &chosen) ||
        !start_on(&chosen, thread, work, context)) /* A sandbox may forbid the choice. */
        return start_on(NULL, thread, work, context);
    pthread_setaffinity_np(*thread, sizeof allowed, &allowed);
    return true;
}
