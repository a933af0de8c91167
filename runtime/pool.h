/* runtime/pool.h: the worker threads, started when first needed and kept for the life of the process. */
#pragma once

#include "base/common.h"

/* Calls work(context, worker) for each worker from 0 to count - 1 at once, and waits for all. Worker 0 is the
 * caller. Must not be nested, unless `count` is 1. */
void pool_run(uint32_t count, void (*work)(void *context, uint32_t worker), void *context);
