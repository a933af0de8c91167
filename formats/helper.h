/* formats/helper.h: one piece of work on a thread of its own, for work that far outweighs starting one. */
#pragma once

#include "base/thread.h"

/* Zeroed is idle. */
typedef struct Helper {
    pthread_t thread;
    bool is_running;
} Helper;

/* If the system has no thread to give, the work is done before this returns. */
static inline void helper_start(Helper *helper, void *(*work)(void *context), void *context)
{
    helper->is_running = thread_start(&helper->thread, work, context);
    if (!helper->is_running)
        work(context);
}

static inline void helper_await(Helper *helper)
{
    if (helper->is_running)
        pthread_join(helper->thread, NULL);
    helper->is_running = false;
}
