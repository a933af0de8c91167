#include "base/wire.h"

#include "base/error.h"

static const char *take(Wire *wire, size_t size)
{
    if (size > (size_t)(wire->end - wire->next))
        fatal("a message between two processes was cut short");
    wire->next += size;
    return wire->next - size;
}

void wire_plain(Wire *wire, void *bytes, size_t size)
{
    if (wire->out)
        buffer_append(wire->out, bytes, size);
    else if (size)
        memcpy(bytes, take(wire, size), size);
}

void wire_bytes(Wire *wire, const char **bytes, size_t *size)
{
    WIRE(wire, *size);
    if (wire->out)
        buffer_append(wire->out, *bytes, *size);
    else
        *bytes = take(wire, *size);
}

void wire_string(Wire *wire, const char **text)
{
    const char *bytes = wire->out ? *text : NULL;
    size_t size = bytes ? strlen(bytes) + 1 : 0;
    wire_bytes(wire, &bytes, &size);
    if (!wire->out)
        *text = size ? arena_strndup(wire->arena, bytes, size - 1) : NULL;
}

void *wire_items(Wire *wire, const void *items, size_t count, size_t item_size)
{
    size_t size = count * item_size;
    if (!wire->out)
        return size ? arena_copy(wire->arena, take(wire, size), size) : NULL;
    buffer_append(wire->out, items, size);
    return (void *)items;
}
