/* base/thread.h: starts the threads that are to work beside their maker. */
#pragma once

#include <pthread.h>

#include "base/common.h"

/* False if the system has no thread to give. */
MUST_CHECK bool thread_start(pthread_t *thread, void *(*work)(void *context), void *context);
