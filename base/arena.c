#include "base/arena.h"

#include <stdio.h>

#define FIRST_CHUNK (2 * KIB)
#define LARGEST_CHUNK (2 * MIB) /* Unless one request needs more. */
#define KEPT_AT_RESET (8 * MIB)

/* AddressSanitizer sees a use after a reset only if the memory is really freed. */
#ifdef __has_feature
#define FREES_AT_RESET __has_feature(address_sanitizer)
#else
#define FREES_AT_RESET false
#endif

struct ArenaChunk {
    ArenaChunk *older;
    size_t size;
    _Alignas(16) char bytes[];
};

static ArenaChunk *new_chunk(size_t size, ArenaChunk *older)
{
    ArenaChunk *chunk = memory_alloc(sizeof *chunk + size);
    *chunk = (ArenaChunk){ older, size };
    return chunk;
}

static void add_chunk(Arena *arena, size_t size)
{
    ArenaChunk *chunk = new_chunk(size, arena->chunks);
    *arena = (Arena){ chunk->bytes, chunk->bytes + size, chunk, arena->size + size };
}

void *arena_grow(Arena *arena, size_t size)
{
    size_t usual = MIN(MAX(arena->size, FIRST_CHUNK), LARGEST_CHUNK);
    if (size >= LARGEST_CHUNK && arena->chunks) { /* Small requests go on with the chunk at hand. */
        arena->chunks->older = new_chunk(size, arena->chunks->older);
        arena->size += size;
        return arena->chunks->older->bytes;
    }
    add_chunk(arena, MAX(round_up(size, 16), usual));
    arena->next += size;
    return arena->chunks->bytes;
}

void *arena_alloc(Arena *arena, size_t size)
{
    size_t padding = -(uintptr_t)arena->next & 15;
    if (size + padding >= (size_t)(arena->end - arena->next))
        return arena_grow(arena, size);
    char *memory = arena->next + padding;
    arena->next = memory + size;
    return memory;
}

void *arena_zalloc(Arena *arena, size_t size)
{
    return memset(arena_alloc(arena, size), 0, size);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_strndup(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_bytes(arena, length + 1);
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_strdup(Arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = arena_bytes(arena, size);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

void arena_reset(Arena *arena)
{
    if (FREES_AT_RESET)
        arena_free(arena);
    if (!arena->chunks)
        return;
    size_t size = arena->size;
    if (!arena->chunks->older && size <= KEPT_AT_RESET) {
        arena->next = arena->chunks->bytes;
        return;
    }
    /* One chunk of the whole size serves the next round without a call to malloc. */
    arena_free(arena);
    add_chunk(arena, MIN(size, KEPT_AT_RESET));
}

void arena_free(Arena *arena)
{
    for (ArenaChunk *chunk = arena->chunks, *older; chunk; chunk = older) {
        older = chunk->older;
        memory_free(chunk);
    }
    *arena = (Arena){ 0 };
}

void arena_return_pages(const Arena *arena, uint32_t share, uint32_t shares)
{
    for (ArenaChunk *chunk = arena->chunks; chunk; chunk = chunk->older)
        memory_return_pages(chunk->bytes + chunk->size / shares * share, chunk->size / shares);
}

void *array_make_room(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    *capacity = MAX(4, 2 * count);
    void *moved = arena_alloc(arena, *capacity * item_size);
    return count ? memcpy(moved, items, count * item_size) : moved;
}
