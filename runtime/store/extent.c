#include "runtime/store/extent.h"

#include <pthread.h>
#include <stdatomic.h>

#include "runtime/pool.h"

#define MEMORY_EXTENT (2 * MIB) /* One huge page. A writer starts smaller, and grows to this. */
#define SPILL_EXTENT (4 * MIB)
#define TRIMMED_PER_THREAD (8 * MIB)
#define WRITE_SIZE (256 * KIB)

struct Extent {
    _Atomic uint32_t holders;
    char *memory; /* NULL if it lies in the spill file. */
    uint64_t file_offset;
    size_t capacity, used;
    Extent *next_free;
};

/* Locked once for each extent, never for each block. */
static struct {
    pthread_mutex_t lock;
    Extent *free_memory; /* Reusing pages saves the kernel clearing them. */
    Extent *free_ranges;
    File file;
    uint64_t file_size;
    size_t spilled; /* Extents in use in the file, which is closed with the last. */
} store = { .lock = PTHREAD_MUTEX_INITIALIZER, .file = { .descriptor = -1 } };

static Extent *pop(Extent **list)
{
    Extent *extent = *list;
    if (extent)
        *list = extent->next_free;
    return extent;
}

static void push(Extent **list, Extent *extent)
{
    extent->next_free = *list;
    *list = extent;
}

static void destroy(Extent *extent)
{
    memory_free(extent->memory);
    memory_free(extent);
}

static void destroy_all(Extent **list)
{
    while (*list)
        destroy(pop(list));
}

static bool memory_is_short(size_t wanted)
{
    return memory_used() + wanted > memory_budget() / 2;
}

static Extent *memory_extent(size_t capacity)
{
    pthread_mutex_lock(&store.lock);
    Extent *extent = capacity == MEMORY_EXTENT ? pop(&store.free_memory) : NULL;
    while (!extent && store.free_memory && memory_is_short(capacity))
        destroy(pop(&store.free_memory));
    pthread_mutex_unlock(&store.lock);
    if (extent || memory_is_short(capacity))
        return extent;
    extent = MEMORY_NEW(Extent, 1);
    extent->memory = memory_alloc(capacity);
    extent->capacity = capacity;
    return extent;
}

static Extent *spill_extent(size_t size, const char *folder, Error *err)
{
    Extent *extent = NULL;
    pthread_mutex_lock(&store.lock);
    if (store.spilled || file_open_temporary(&store.file, folder, err)) {
        store.spilled++;
        extent = size <= SPILL_EXTENT ? pop(&store.free_ranges) : NULL;
        if (!extent) {
            extent = MEMORY_NEW(Extent, 1);
            extent->file_offset = store.file_size;
            extent->capacity = round_up(size, SPILL_EXTENT);
            store.file_size += extent->capacity;
        }
    }
    pthread_mutex_unlock(&store.lock);
    return extent;
}

static void extent_release(Extent *extent)
{
    if (!extent || atomic_fetch_sub(&extent->holders, 1) > 1)
        return;
    if (extent->memory && (extent->capacity != MEMORY_EXTENT || memory_is_short(0))) {
        destroy(extent);
        return;
    }
    pthread_mutex_lock(&store.lock);
    push(extent->memory ? &store.free_memory : &store.free_ranges, extent);
    if (!extent->memory && --store.spilled == 0) {
        destroy_all(&store.free_ranges);
        file_close(&store.file);
        store.file_size = 0;
    }
    pthread_mutex_unlock(&store.lock);
}

static bool start_extent(BlockWriter *writer, size_t size, Error *err)
{
    if (!block_writer_flush(writer, err))
        return false;
    extent_release(writer->extent);
    size_t usual = writer->bytes < MEMORY_EXTENT / 8 ? 2 * writer->bytes : MEMORY_EXTENT;
    writer->extent = memory_extent(MAX(size, usual));
    if (!writer->extent)
        writer->extent = spill_extent(size, writer->settings->temp_dir, err);
    if (!writer->extent)
        return false;
    writer->extent->holders = 1;
    writer->extent->used = 0;
    return true;
}

char *extent_reserve(BlockWriter *writer, size_t size, Error *err)
{
    bool fits = writer->extent && writer->extent->used + size <= writer->extent->capacity;
    if (!fits && !start_extent(writer, size, err))
        return NULL;
    if (writer->extent->memory)
        return writer->extent->memory + writer->extent->used;
    if (writer->unwritten.size >= WRITE_SIZE && !block_writer_flush(writer, err))
        return NULL;
    return buffer_reserve(&writer->unwritten, size);
}

Block extent_commit(BlockWriter *writer, size_t size)
{
    Extent *extent = writer->extent;
    Block block = { .extent = extent, .offset = (uint32_t)extent->used, .size = (uint32_t)size };
    block_hold(&block);
    extent->used += size;
    writer->bytes += size;
    if (!extent->memory) {
        writer->unwritten.size += size;
        writer->spilled_bytes += size;
    }
    return block;
}

static bool spill_failed(Error *err)
{
    return error_hint(err, "Rows that do not fit in memory go there. Choose another folder with --temp-dir.");
}

bool block_writer_flush(BlockWriter *writer, Error *err)
{
    if (writer->extent && writer->extent->memory) /* Another thread may now read a block's slack. */
        writer->extent->used += MEMORY_SLACK;
    size_t size = writer->unwritten.size;
    if (size == 0)
        return true;
    writer->unwritten.size = 0;
    uint64_t offset = writer->extent->file_offset + writer->extent->used - size;
    return file_write_at(&store.file, writer->unwritten.data, size, offset, err) || spill_failed(err);
}

void block_writer_close(BlockWriter *writer)
{
    extent_release(writer->extent);
    writer->extent = NULL;
    buffer_free(&writer->unwritten);
}

const char *block_in_memory(const Block *block)
{
    return block->extent->memory ? block->extent->memory + block->offset : NULL;
}

const char *block_bytes(const Block *block, Arena *scratch, Error *err)
{
    if (block->extent->memory)
        return block_in_memory(block);
    char *bytes = arena_bytes(scratch, block->size);
    size_t got;
    if (!file_read_at(&store.file, bytes, block->size, block->extent->file_offset + block->offset, &got, err))
        return NULL;
    if (got == block->size)
        return bytes;
    error_set(err, ERR_IO, NO_SPAN, "the spill file in '%s' was cut short", store.file.path);
    return NULL;
}

void block_hold(const Block *block)
{
    atomic_fetch_add_explicit(&block->extent->holders, 1, memory_order_relaxed);
}

void block_release(Block *block)
{
    extent_release(block->extent);
    block->extent = NULL;
}

static void destroy_free_memory(void *unused, uint32_t worker)
{
    (void)unused, (void)worker;
    for (;;) {
        pthread_mutex_lock(&store.lock);
        Extent *extent = pop(&store.free_memory);
        pthread_mutex_unlock(&store.lock);
        if (!extent)
            return;
        memory_return_pages(extent->memory, extent->capacity); /* Threads can unmap only one at a time. */
        destroy(extent);
    }
}

void extents_trim(uint32_t threads)
{
    pool_run((uint32_t)MIN(threads, memory_used() / TRIMMED_PER_THREAD), destroy_free_memory, NULL);
}
