#include "cluster/channel.h"

#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#define MOST_READ_BYTES (4 * MIB) /* Bounds what the JVM allocates for one reply. */

static struct {
    pthread_mutex_t lock;
    File requests, replies;
    bool (*why_closed)(Error *err);
} channel = { .lock = PTHREAD_MUTEX_INITIALIZER, .requests.descriptor = -1, .replies.descriptor = -1 };

void append_java_int(Buffer *out, uint32_t value)
{
    value = htobe32(value);
    buffer_append(out, &value, sizeof value);
}

void append_java_long(Buffer *out, uint64_t value)
{
    value = htobe64(value);
    buffer_append(out, &value, sizeof value);
}

void append_java_word(Buffer *out, const char *bytes, size_t size)
{
    append_java_int(out, (uint32_t)size);
    buffer_append(out, bytes, size);
}

static bool fail_closed(Error *err)
{
    return channel.why_closed ? channel.why_closed(err)
                              : error_set(err, ERR_IO, NO_SPAN, "the task's JVM has gone");
}

static bool receive(void *bytes, size_t size, Error *err)
{
    for (size_t filled = 0, got; filled < size; filled += got)
        if (!file_read(&channel.replies, (char *)bytes + filled, size - filled, &got, err) || !got)
            return fail_closed(err);
    return true;
}

static bool receive_int(uint32_t *value, Error *err)
{
    if (!receive(value, sizeof *value, err))
        return false;
    *value = be32toh(*value);
    return true;
}

static bool send_request(const char *const *request, Error *err)
{
    uint32_t count = 0;
    while (request[count])
        count++;
    Buffer message = { 0 };
    append_java_int(&message, count);
    for (uint32_t i = 0; i < count; i++)
        append_java_word(&message, request[i], strlen(request[i]));
    bool sent = file_write(&channel.requests, message.data, message.size, err);
    buffer_free(&message);
    return sent || fail_closed(err);
}

/* Every word of the reply, and the size of the last, which alone may hold NULs. */
static bool exchange(const char *const *request, Arena *arena, NameList *words, uint32_t *last_size,
                     Error *err)
{
    uint32_t count = 0;
    pthread_mutex_lock(&channel.lock);
    bool ok = send_request(request, err) && receive_int(&count, err);
    while (ok && words->count < count && (ok = receive_int(last_size, err))) {
        char *word = arena_bytes(arena, (size_t)*last_size + 1);
        word[*last_size] = '\0';
        ARRAY_PUSH(arena, *words, word);
        ok = receive(word, *last_size, err);
    }
    pthread_mutex_unlock(&channel.lock);
    if (!ok)
        return false;
    assert(words->count > 0);
    if (strcmp(words->items[0], "ok") != 0)
        return error_set(err, ERR_IO, NO_SPAN, "%s", words->items[count - 1]);
    words->items++;
    words->count--;
    return true;
}

bool channel_ask(const char *const *request, Arena *arena, NameList *reply, Error *err)
{
    Arena own = { 0 };
    NameList words = { 0 };
    uint32_t last_size;
    bool ok = exchange(request, arena ? arena : &own, &words, &last_size, err);
    if (reply)
        *reply = words;
    arena_free(&own);
    return ok;
}

bool channel_fail_on(const char *action, const char *path, Error *err)
{
    Error cause = *err;
    return error_set(err, ERR_IO, NO_SPAN, "cannot %s '%s': %s", action, path, cause.message);
}

static FileKind kind_named(const char *name)
{
    return !strcmp(name, "file") ? FILE_REGULAR : !strcmp(name, "folder") ? FILE_FOLDER : FILE_MISSING;
}

static bool remote_info(const char *path, FileInfo *info, Error *err)
{
    Arena arena = { 0 };
    NameList reply;
    bool ok = channel_ask((const char *[]){ "info", path, NULL }, &arena, &reply, err);
    if (ok)
        *info = (FileInfo){ .kind = kind_named(reply.items[0]),
                            .size = strtoull(reply.items[1], NULL, 10),
                            .identity = strtoull(reply.items[2], NULL, 10) };
    arena_free(&arena);
    return ok || channel_fail_on("read", path, err);
}

static bool remote_list(Arena *arena, const char *path, FolderListing *listing, Error *err)
{
    NameList reply;
    if (!channel_ask((const char *[]){ "list", path, NULL }, arena, &reply, err))
        return channel_fail_on("list", path, err);
    for (uint32_t i = 0; i < reply.count; i += 2)
        ARRAY_PUSH(arena, *listing, (FolderEntry){ reply.items[i], kind_named(reply.items[i + 1]) });
    return true;
}

static bool remote_read_at(const char *path, void *bytes, size_t size, uint64_t offset, size_t *got,
                           Error *err)
{
    Arena arena = { 0 };
    bool ok = true;
    uint32_t asked = 0, given = 0;
    for (*got = 0; ok && *got < size && given == asked; *got += given) {
        arena_reset(&arena);
        asked = (uint32_t)MIN(size - *got, MOST_READ_BYTES);
        const char *request[] = { "read", path, arena_printf(&arena, "%" PRIu64, offset + *got),
                                  arena_printf(&arena, "%u", asked), NULL };
        NameList reply = { 0 };
        ok = exchange(request, &arena, &reply, &given, err);
        if (ok)
            memcpy((char *)bytes + *got, reply.items[0], given);
    }
    arena_free(&arena);
    return ok || channel_fail_on("read", path, err);
}

void channel_open(int requests, int replies, bool (*why_closed)(Error *err))
{
    static const RemoteFiles files = { remote_info, remote_list, remote_read_at };
    channel.requests = (File){ requests, "the pipe to the JVM" };
    channel.replies = (File){ replies, "the pipe from the JVM" };
    channel.why_closed = why_closed;
    fcntl(replies, F_SETPIPE_SZ, (int)MIB); /* Fewer switches between the two; a refusal does no harm. */
    file_set_remote(&files);
}

void channel_close(void)
{
    file_set_remote(NULL);
    file_close(&channel.requests);
    file_close(&channel.replies);
}
