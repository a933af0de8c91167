/* base/wire.h: state as bytes, for another process that runs this same binary.
 *
 * One function describes both directions, so they cannot drift apart:
 *
 *     static void wire_column(Wire *wire, Column *column)
 *     {
 *         WIRE(wire, column->type);
 *         wire_string(wire, &column->name);
 *     }
 *
 * Writing never changes what it is given. Bytes that end too soon are fatal. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

typedef struct Wire {
    Buffer *out; /* Set to write. To read, set the rest. */
    const char *next, *end;
    Arena *arena; /* Holds the strings and arrays that are read. */
} Wire;

static inline Wire wire_reader(const char *bytes, size_t size, Arena *arena)
{
    return (Wire){ .next = bytes, .end = bytes + size, .arena = arena };
}

void wire_plain(Wire *wire, void *bytes, size_t size);
void wire_string(Wire *wire, const char **text); /* It may be NULL. */
/* Bytes of any kind. Those that are read borrow from the wire. */
void wire_bytes(Wire *wire, const char **bytes, size_t *size);
void *wire_items(Wire *wire, const void *items, size_t count, size_t item_size);

/* Copies a value as it lies in memory. Any pointer in it must be wired afterwards. */
#define WIRE(wire, value) wire_plain(wire, &(value), sizeof(value))
/* The same for `count` items, whose count is known on both sides. */
#define WIRE_ITEMS(wire, items, count) ((items) = wire_items(wire, items, count, sizeof *(items)))
/* The same for an ARRAY. */
#define WIRE_ARRAY(wire, array)                                                                              \
    (WIRE(wire, (array).count), (array).capacity = (wire)->out ? (array).capacity : (array).count,           \
     WIRE_ITEMS(wire, (array).items, (array).count))
