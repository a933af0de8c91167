#include "formats/output/outlet.h"

#include "base/cancel.h"
#include "formats/helper.h"

#define CHUNK_BYTES (512 * KIB)
#define SHARED_CHUNK_BYTES (64 * KIB) /* When so many outlets are open that their chunks would add up. */
#define MANY_OUTLETS 16
#define MEMORY_PER_HELPER (32 * MIB)

typedef struct Chunk {
    const Codec *codec;
    Outlet *outlet;
    Buffer plain, packed;
    Helper helper;
    bool ok;
} Chunk;

struct Compressor {
    size_t chunk_bytes;
    uint32_t capacity, oldest, count;
    Chunk ring[];
};

Compressor *compressor_new(const Codec *codec, uint32_t outlets, const Settings *settings)
{
    uint32_t capacity = (uint32_t)MIN(settings->threads, settings->memory / MEMORY_PER_HELPER) + 1;
    Compressor *compressor = memory_zalloc(sizeof(Compressor) + capacity * sizeof(Chunk));
    compressor->chunk_bytes = outlets > MANY_OUTLETS ? SHARED_CHUNK_BYTES : CHUNK_BYTES;
    compressor->capacity = capacity;
    for (uint32_t i = 0; i < capacity; i++)
        compressor->ring[i].codec = codec;
    return compressor;
}

static void *compress_chunk(void *context)
{
    Chunk *chunk = context;
    chunk->packed.size = 0;
    chunk->ok = chunk->codec->compress(&chunk->plain, &chunk->packed);
    return NULL;
}

void compressor_free(Compressor *compressor)
{
    for (uint32_t i = 0; compressor && i < compressor->capacity; i++) {
        helper_await(&compressor->ring[i].helper);
        buffer_free(&compressor->ring[i].plain);
        buffer_free(&compressor->ring[i].packed);
    }
    memory_free(compressor);
}

static bool put_oldest(Compressor *compressor, Error *err)
{
    Chunk *chunk = &compressor->ring[compressor->oldest];
    helper_await(&chunk->helper);
    compressor->oldest = (compressor->oldest + 1) % compressor->capacity;
    compressor->count--;
    if (!chunk->ok)
        return error_set(err, ERR_IO, NO_SPAN, "cannot compress the output: out of memory");
    return cancel_check(err) &&
           chunk->outlet->put(chunk->outlet->target, chunk->packed.data, chunk->packed.size, err);
}

static bool submit_chunk(Outlet *outlet, bool on_helper, Error *err)
{
    Compressor *compressor = outlet->compressor;
    if (compressor->count == compressor->capacity && !put_oldest(compressor, err))
        return false;
    Chunk *chunk = &compressor->ring[(compressor->oldest + compressor->count++) % compressor->capacity];
    Buffer spare = chunk->plain;
    chunk->plain = outlet->chunk;
    chunk->outlet = outlet;
    outlet->chunk = spare;
    outlet->chunk.size = 0;
    outlet->has_chunks = true;
    if (on_helper)
        helper_start(&chunk->helper, compress_chunk, chunk);
    else
        compress_chunk(chunk);
    return true;
}

bool outlet_write(Outlet *outlet, const char *bytes, size_t size, Error *err)
{
    if (!outlet->compressor)
        return !size || outlet->put(outlet->target, bytes, size, err);
    size_t full = outlet->compressor->chunk_bytes;
    while (size) {
        size_t taken = MIN(size, full - outlet->chunk.size);
        buffer_append(&outlet->chunk, bytes, taken);
        bytes += taken;
        size -= taken;
        if (outlet->chunk.size == full && !submit_chunk(outlet, true, err))
            return false;
    }
    return true;
}

bool outlet_finish(Outlet *outlet, Error *err)
{
    if (!outlet->compressor)
        return true;
    buffer_reserve(&outlet->chunk, 0); /* Even an empty file is a stream, and libraries refuse NULL. */
    bool ok = (outlet->has_chunks && !outlet->chunk.size) || submit_chunk(outlet, false, err);
    while (ok && outlet->compressor->count)
        ok = put_oldest(outlet->compressor, err);
    outlet->has_chunks = false;
    return ok;
}

void outlet_free(Outlet *outlet)
{
    buffer_free(&outlet->chunk);
}
