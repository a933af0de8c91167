/* base/memory.h: the heap, and the one budget that large buffers are charged to.
 *
 * Allocation never returns NULL: a failure ends the process through fatal(). The budget never refuses either;
 * whoever keeps data that can spill asks memory_used() and spills. Safe on any thread. */
#pragma once

#include "base/common.h"

/* Every allocation is followed by this many readable and writable bytes, so that kernels may load and store
 * whole words and vectors at the end of a buffer. */
#define MEMORY_SLACK 64

/* Random access to a table that is larger than this gains from prefetching. */
#define CACHED_BYTES (512 * KIB)

void *memory_alloc(size_t size); /* Aligned to 16 bytes; on huge pages from 2 MiB. */
void *memory_zalloc(size_t size);
void *memory_resize(void *memory, size_t size);      /* Accepts NULL. */
void memory_free(void *memory);                      /* Accepts NULL. */
void memory_return_pages(void *memory, size_t size); /* Of part of an allocation, whose contents are lost. */
char *memory_strdup(const char *text);

#define MEMORY_NEW(T, count) ((T *)memory_zalloc(sizeof(T) * (size_t)(count)))

void memory_set_budget(size_t bytes);
size_t memory_budget(void);
size_t memory_used(void);
/* Accounts for memory that was mapped some other way. */
void memory_charge(ptrdiff_t bytes);
