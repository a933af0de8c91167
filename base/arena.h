/* base/arena.h: memory that is freed by lifetime (statement, task, batch), and arrays that grow in it.
 * A zeroed Arena is empty and ready. One thread at a time. */
#pragma once

#include <stdarg.h>

#include "base/memory.h"

typedef struct ArenaChunk ArenaChunk;

typedef struct Arena {
    char *next, *end;
    ArenaChunk *chunks;
    size_t size; /* Bytes held. */
} Arena;

void *arena_grow(Arena *arena, size_t size);

/* Unaligned bytes, for text. Like all arena memory, they are followed by MEMORY_SLACK addressable bytes. */
static inline char *arena_bytes(Arena *arena, size_t size)
{
    if (UNLIKELY(size >= (size_t)(arena->end - arena->next)))
        return arena_grow(arena, size);
    char *bytes = arena->next;
    arena->next += size;
    return bytes;
}

void *arena_alloc(Arena *arena, size_t size); /* Aligned to 16 bytes, not cleared. */
void *arena_zalloc(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
/* Copies `length` bytes and adds a NUL. */
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_strdup(Arena *arena, const char *text);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
void arena_reset(Arena *arena); /* Forgets the contents and keeps the memory. */
void arena_free(Arena *arena);  /* Leaves it empty and ready. */
/* Just before arena_free(), several threads may each give a share of a large arena back to the system. */
void arena_return_pages(const Arena *arena, uint32_t share, uint32_t shares);

#define ARENA_NEW(arena, T, count) ((T *)arena_zalloc(arena, sizeof(T) * (size_t)(count)))
#define ARENA_RAW(arena, T, count) ((T *)arena_alloc(arena, sizeof(T) * (size_t)(count)))

/* A growing array; zeroed is empty. Pushing may move the items. */
#define ARRAY(T)                                                                                             \
    struct {                                                                                                 \
        T *items;                                                                                            \
        uint32_t count, capacity;                                                                            \
    }

void *array_make_room(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t item_size);

#define ARRAY_PUSH(arena, array, ...)                                                                        \
    __extension__({                                                                                          \
        __typeof__(*(array).items) pushed_item = __VA_ARGS__;                                                \
        (array).items =                                                                                      \
            array_make_room(arena, (array).items, (array).count, &(array).capacity, sizeof pushed_item);     \
        (array).items[(array).count++] = pushed_item;                                                        \
    })
