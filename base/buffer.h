/* base/buffer.h: growing bytes on the heap. A zeroed Buffer is empty; set `size` to 0 to reuse one. */
#pragma once

#include "base/memory.h"

typedef struct Buffer {
    char *data;
    size_t size, capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t extra);

/* Makes room for `extra` more bytes and returns where they go. The caller then advances `size`. */
static inline char *buffer_reserve(Buffer *buffer, size_t extra)
{
    if (UNLIKELY(extra >= buffer->capacity - buffer->size))
        buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

static inline void buffer_append(Buffer *buffer, const void *bytes, size_t size)
{
    if (size)
        memcpy(buffer_reserve(buffer, size), bytes, size);
    buffer->size += size;
}

static inline void buffer_append_char(Buffer *buffer, char c)
{
    *buffer_reserve(buffer, 1) = c;
    buffer->size++;
}

void buffer_append_string(Buffer *buffer, const char *text);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
const char *buffer_string(Buffer *buffer); /* The contents, ended by a NUL that `size` does not count. */
void buffer_free(Buffer *buffer);
