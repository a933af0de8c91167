#include "base/memory.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/fault.h"

#define HUGE_PAGE (2 * MIB)
#define LARGEST_SMALL_PAGE (64 * KIB)
#define SLOW_PAGE_SECONDS 1e-3
#define CHARGED_FROM (4 * KIB) /* Smaller allocations stay off the shared counter. */

static size_t budget = SIZE_MAX;
static _Atomic ptrdiff_t used;
static atomic_bool huge_pages_are_scarce;

static ptrdiff_t charged_size(void *memory)
{
    size_t size = malloc_usable_size(memory);
    return size >= CHARGED_FROM ? (ptrdiff_t)size : 0;
}

static void *account(void *memory)
{
    if (!memory || fault_strikes(FAULT_ALLOC))
        fatal("out of memory");
    memory_charge(charged_size(memory));
    return memory;
}

/* A huge page that is at hand takes 0.1 ms, far less than its small pages. One that must first be compacted,
 * or fetched back from a hypervisor, takes 5 ms, and so will those after it: that made joins twice
 * as slow. */
static void ask_for_huge_pages(char *memory, size_t size)
{
    if (atomic_load_explicit(&huge_pages_are_scarce, memory_order_relaxed)) {
        /* A larger array is often filled by many threads, which share its faults. */
        if (size < 2 * HUGE_PAGE)
            madvise(memory, HUGE_PAGE, MADV_POPULATE_WRITE); /* Half the cost of a fault for each page. */
        return;
    }
    madvise(memory, size, MADV_HUGEPAGE);
    double start = clock_seconds();
    *(volatile char *)memory = 0;
    if (clock_seconds() - start > SLOW_PAGE_SECONDS) {
        atomic_store_explicit(&huge_pages_are_scarce, true, memory_order_relaxed);
        madvise(memory, size, MADV_NOHUGEPAGE);
    }
}

void *memory_alloc(size_t size)
{
    if (size < HUGE_PAGE)
        return account(malloc(size + MEMORY_SLACK));
    void *memory = NULL;
    if (size < PTRDIFF_MAX && posix_memalign(&memory, HUGE_PAGE, size + MEMORY_SLACK) == 0)
        ask_for_huge_pages(memory, size);
    return account(memory);
}

void *memory_zalloc(size_t size)
{
    void *memory = memory_alloc(size);
    if (size >= 2 * HUGE_PAGE)
        madvise(memory, size, MADV_POPULATE_WRITE);
    return memset(memory, 0, size);
}

void *memory_resize(void *memory, size_t size)
{
    if (!memory)
        return memory_alloc(size);
    size_t held = malloc_usable_size(memory) - MEMORY_SLACK;
    if (size < HUGE_PAGE ||
        held >= 8 * HUGE_PAGE) { /* realloc moves a very large block without copying it. */
        memory_charge(-charged_size(memory));
        return account(size < PTRDIFF_MAX ? realloc(memory, size + MEMORY_SLACK) : NULL);
    }
    void *moved = memcpy(memory_alloc(size), memory, MIN(size, held));
    memory_free(memory);
    return moved;
}

void memory_free(void *memory)
{
    memory_charge(-charged_size(memory));
    free(memory);
}

void memory_return_pages(void *memory, size_t size)
{
    size_t lead = -(uintptr_t)memory % LARGEST_SMALL_PAGE;
    if (size >= 2 * LARGEST_SMALL_PAGE)
        madvise((char *)memory + lead, (size - lead) / LARGEST_SMALL_PAGE * LARGEST_SMALL_PAGE,
                MADV_DONTNEED);
}

char *memory_strdup(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(memory_alloc(size), text, size);
}

void memory_set_budget(size_t bytes)
{
    budget = bytes;
    huge_pages_are_scarce = false;
    /* Left to itself, malloc raises this bound and then keeps freed buffers resident, outside the budget. */
    mallopt(M_MMAP_THRESHOLD, bytes < 512 * MIB ? 256 * KIB : HUGE_PAGE);
    mallopt(M_TRIM_THRESHOLD, bytes < 512 * MIB ? MIB : 16 * MIB);
}

size_t memory_budget(void)
{
    return budget;
}

size_t memory_used(void)
{
    return (size_t)atomic_load_explicit(&used, memory_order_relaxed);
}

void memory_charge(ptrdiff_t bytes)
{
    if (bytes)
        atomic_fetch_add_explicit(&used, bytes, memory_order_relaxed);
}
