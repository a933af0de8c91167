/* formats/stream/read_ahead.c: reads the stream below on a thread of its own, into a ring of buffers.
 *
 * A decoder that the workers took turns to run would lose its window from the cache at each turn. */
#include <pthread.h>

#include "base/thread.h"
#include "formats/stream/layer.h"

#define RING_SLOTS 8
#define SLOT_BYTES (256 * KIB)

typedef struct Slot {
    size_t size;
    bool is_last; /* The stream ended or failed after these bytes. */
    char bytes[SLOT_BYTES];
} Slot;

typedef struct ReadAhead {
    Stream stream;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t filled, emptied; /* Slots so far. */
    bool is_closing;
    bool has_failed; /* With `fault`; read once the last slot is seen. */
    Error fault;
    size_t taken; /* Of the oldest slot. */
    Slot ring[RING_SLOTS];
} ReadAhead;

static void advance(ReadAhead *self, uint64_t *count)
{
    pthread_mutex_lock(&self->lock);
    ++*count;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

/* NULL if the reader has gone. */
static Slot *await_free_slot(ReadAhead *self)
{
    pthread_mutex_lock(&self->lock);
    while (self->filled - self->emptied == RING_SLOTS && !self->is_closing)
        pthread_cond_wait(&self->changed, &self->lock);
    Slot *slot = self->is_closing ? NULL : &self->ring[self->filled % RING_SLOTS];
    pthread_mutex_unlock(&self->lock);
    return slot;
}

static void *fill_slots(void *context)
{
    ReadAhead *self = context;
    bool is_last = false;
    for (Slot *slot; !is_last && (slot = await_free_slot(self)); advance(self, &self->filled)) {
        StreamStatus status;
        if (!stream_read(self->stream.below, slot->bytes, SLOT_BYTES, &slot->size, &status, &self->fault))
            self->has_failed = true;
        slot->is_last = is_last = self->has_failed || status == STREAM_ENDED;
    }
    return NULL;
}

static bool pull_ahead(Stream *stream, Transfer *transfer, StreamStatus *status)
{
    ReadAhead *self = (ReadAhead *)stream;
    pthread_mutex_lock(&self->lock);
    while (self->filled == self->emptied)
        pthread_cond_wait(&self->changed, &self->lock);
    pthread_mutex_unlock(&self->lock);
    const Slot *slot = &self->ring[self->emptied % RING_SLOTS];
    if (self->taken < slot->size) {
        self->taken += transfer_copy(transfer, slot->bytes + self->taken, slot->size - self->taken);
    } else if (!slot->is_last) {
        self->taken = 0;
        advance(self, &self->emptied);
    } else if (self->has_failed) {
        *transfer->err = self->fault;
        return false;
    } else {
        *status = STREAM_ENDED;
    }
    return true;
}

static void release_ahead(Stream *stream)
{
    ReadAhead *self = (ReadAhead *)stream;
    pthread_mutex_lock(&self->lock);
    self->is_closing = true;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->thread, NULL);
}

Stream *read_ahead_layer(Stream *below)
{
    ReadAhead *self = memset(memory_alloc(sizeof *self), 0, offsetof(ReadAhead, ring));
    self->stream = (Stream){ .pull = pull_ahead,
                             .release = release_ahead,
                             .below = below,
                             .path = below->path,
                             .is_compressed = below->is_compressed };
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->changed, NULL);
    if (thread_start(&self->thread, fill_slots, self))
        return &self->stream;
    memory_free(self);
    return below;
}
