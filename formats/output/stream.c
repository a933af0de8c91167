#include "formats/output/stream.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/sink.h"

static void (*stdout_handler)(void);

void sink_set_stdout_handler(void (*handler)(void))
{
    stdout_handler = handler;
}

OutputStream output_stream_new(const char *path, const Settings *settings)
{
    return (OutputStream){ .path = path, .file.descriptor = -1, .held = spool_new(settings) };
}

/* Opening /dev/stdout anew would lose the position that later statements, and the shell, write at. */
static bool is_standard_output(const char *path)
{
    struct stat named, standard;
    return !path || (stat(path, &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
                     named.st_dev == standard.st_dev && named.st_ino == standard.st_ino);
}

static bool start(OutputStream *stream, Error *err)
{
    stream->has_started = true;
    stream->is_standard = is_standard_output(stream->path);
    if (!stream->is_standard)
        return file_open_output(&stream->file, stream->path, O_APPEND | O_NOCTTY, err);
    stream->file = (File){ STDOUT_FILENO, stream->path ? stream->path : "standard output" };
    if (stdout_handler)
        stdout_handler();
    return true;
}

bool output_stream_put(void *context, const char *bytes, size_t size, Error *err)
{
    OutputStream *stream = context;
    if (!stream->is_released)
        return spool_add(&stream->held, bytes, size, err);
    return (stream->has_started || start(stream, err)) && file_write(&stream->file, bytes, size, err);
}

bool output_stream_release(OutputStream *stream, Error *err)
{
    if (stream->is_released)
        return true;
    stream->is_released = true;
    bool ok = spool_replay(&stream->held, output_stream_put, stream, err);
    spool_free(&stream->held);
    return ok;
}

bool output_stream_finish(OutputStream *stream, Error *err)
{
    return output_stream_release(stream, err) && (stream->has_started || start(stream, err)) &&
           (stream->is_standard || file_close_output(&stream->file, err));
}

void output_stream_free(OutputStream *stream)
{
    if (!stream->is_standard)
        file_close(&stream->file);
    spool_free(&stream->held);
}
