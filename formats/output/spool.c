#include "formats/output/spool.h"

#include "base/cancel.h"

#define MOST_IN_MEMORY (32 * MIB)
#define REPLAY_BYTES (256 * KIB)

Spool spool_new(const Settings *settings)
{
    return (Spool){ .settings = settings, .file.descriptor = -1 };
}

static bool add_to_file(Spool *spool, const char *bytes, size_t size, Error *err)
{
    if (spool->file.descriptor < 0 && !file_open_temporary(&spool->file, spool->settings->temp_dir, err))
        return false;
    spool->file_size += size;
    return file_write(&spool->file, bytes, size, err);
}

bool spool_add(Spool *spool, const char *bytes, size_t size, Error *err)
{
    if (!spool->file_size && spool->held.size + size <= MIN(spool->settings->memory / 16, MOST_IN_MEMORY)) {
        buffer_append(&spool->held, bytes, size);
        return true;
    }
    bool ok = add_to_file(spool, spool->held.data, spool->held.size, err);
    buffer_free(&spool->held);
    return ok && add_to_file(spool, bytes, size, err);
}

bool spool_replay(Spool *spool, SpoolReader *reader, void *context, Error *err)
{
    if (!spool->file_size)
        return !spool->held.size || reader(context, spool->held.data, spool->held.size, err);
    char *bytes = buffer_reserve(&spool->held, REPLAY_BYTES);
    size_t got = 0;
    for (uint64_t offset = 0; offset < spool->file_size; offset += got) {
        if (!cancel_check(err) || !file_read_at(&spool->file, bytes, REPLAY_BYTES, offset, &got, err))
            return false;
        if (!got)
            return error_set(err, ERR_IO, NO_SPAN, "a temporary file in '%s' was cut short",
                             spool->file.path);
        if (!reader(context, bytes, got, err))
            return false;
    }
    return true;
}

void spool_free(Spool *spool)
{
    file_close(&spool->file);
    buffer_free(&spool->held);
    spool->file_size = 0;
}
