/* formats/stream/pipe.c: keeps what a pipe has sent, first in memory and then in a temporary file. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "formats/stream/layer.h"

/* Tasks read ahead of what the driver has checked. */
#define KEPT_BYTES (PIPE_RESTART_BYTES + 32 * MIB)
#define BLOCK_BYTES (256 * KIB)
#define BLOCK_LIMIT (PIPE_RESTART_BYTES / BLOCK_BYTES)
#define BUDGET_SHARE 16
/* Long enough that a busy machine does not pass for a slow writer, since a pause ends the chance
 * to restart. */
#define PAUSE_MS 200
#define POLL_MS 50
#define KERNEL_BUFFER_BYTES (1 << 20)

struct Pipe {
    Pipe *next;
    uint64_t identity;
    char *path, *temp_dir;
    File file;
    pthread_mutex_t lock;
    uint64_t received;
    bool ended;
    bool forgot; /* Something that was received is not kept. */
    int expected_scans;
    char *blocks[BLOCK_LIMIT];
    size_t memory_limit; /* Whole blocks. What comes after is in `spool`. */
    File spool;
};

static Pipe *open_pipes;

/* Opening a FIFO would wait for its writer, deaf to a cancellation; poll() waits instead. */
static int open_descriptor(const char *path)
{
    if (strcmp(path, STDIN_PATH) == 0)
        return STDIN_FILENO;
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor >= 0)
        fcntl(descriptor, F_SETFL, 0);
    return descriptor;
}

Pipe *pipe_open(const char *path, uint64_t identity, const Settings *settings, Error *err)
{
    for (Pipe *pipe = open_pipes; pipe; pipe = pipe->next)
        if (pipe->identity == identity)
            return pipe;
    if (!strcmp(path, STDIN_PATH) && (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY) {
        error_set(err, ERR_IO, NO_SPAN, "standard input is closed, or has been read as the script");
        error_hint(err, "To read data from it, give the SQL with -e or in a file.");
        return NULL;
    }
    int descriptor = open_descriptor(path);
    if (descriptor < 0) {
        error_from_errno(err, "open", path);
        return NULL;
    }
    fcntl(descriptor, F_SETPIPE_SZ,
          KERNEL_BUFFER_BYTES); /* Fewer context switches; a refusal does no harm. */
    Pipe *pipe = MEMORY_NEW(Pipe, 1);
    pipe->identity = identity;
    pipe->path = memory_strdup(path);
    pipe->temp_dir = memory_strdup(settings->temp_dir);
    pipe->file = (File){ descriptor, pipe->path };
    pipe->spool.descriptor = -1;
    pipe->memory_limit =
        MIN(BLOCK_LIMIT, MAX(1, settings->memory / BUDGET_SHARE / BLOCK_BYTES)) * BLOCK_BYTES;
    pthread_mutex_init(&pipe->lock, NULL);
    pipe->next = open_pipes;
    return open_pipes = pipe;
}

void pipe_expect_scans(Pipe *pipe, int change)
{
    pipe->expected_scans += change;
}

bool pipe_can_rewind(Pipe *pipe)
{
    pthread_mutex_lock(&pipe->lock);
    bool can_rewind = !pipe->forgot;
    pthread_mutex_unlock(&pipe->lock);
    return can_rewind;
}

static void forget(Pipe *pipe)
{
    for (size_t i = 0; i < BLOCK_LIMIT; i++) {
        memory_free(pipe->blocks[i]);
        pipe->blocks[i] = NULL;
    }
    file_close(&pipe->spool);
    pipe->forgot = true;
}

static bool store(Pipe *pipe, const char *bytes, size_t size, Error *err)
{
    uint64_t offset = pipe->received;
    while (size && offset < pipe->memory_limit) {
        char **block = &pipe->blocks[offset / BLOCK_BYTES];
        if (!*block)
            *block = memory_alloc(BLOCK_BYTES);
        size_t part = MIN(size, BLOCK_BYTES - offset % BLOCK_BYTES);
        memcpy(*block + offset % BLOCK_BYTES, bytes, part);
        bytes += part;
        offset += part;
        size -= part;
    }
    if (size && pipe->spool.descriptor < 0 && !file_open_temporary(&pipe->spool, pipe->temp_dir, err))
        return false;
    return !size || file_write_at(&pipe->spool, bytes, size, offset - pipe->memory_limit, err);
}

/* A plan that reads the pipe once can do without the copy, so a full disk only costs it the chance to
 * restart. */
static bool keep(Pipe *pipe, const char *bytes, size_t size, Error *err)
{
    if (pipe->forgot)
        return true;
    bool needed = pipe->expected_scans > 1;
    Error ignored;
    if ((needed || pipe->received < KEPT_BYTES) && store(pipe, bytes, size, needed ? err : &ignored))
        return true;
    forget(pipe);
    return !needed;
}

static bool read_kept(const Pipe *pipe, uint64_t offset, Transfer *transfer)
{
    if (pipe->forgot) {
        error_set(transfer->err, ERR_IO, NO_SPAN,
                  "cannot read '%s' again: it is a pipe, and its start is gone", pipe->path);
        return error_hint(transfer->err, "Save it to a file, or store it with CREATE TABLE ... AS.");
    }
    size_t size = MIN(transfer->room, pipe->received - offset);
    if (offset < pipe->memory_limit) {
        size = MIN(size, BLOCK_BYTES - offset % BLOCK_BYTES);
        memcpy(transfer->bytes, pipe->blocks[offset / BLOCK_BYTES] + offset % BLOCK_BYTES, size);
    } else if (!file_read_at(&pipe->spool, transfer->bytes, size, offset - pipe->memory_limit, &size,
                             transfer->err)) {
        return false;
    }
    transfer_advance(transfer, size);
    return true;
}

static int64_t milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* The waits add up, so that a steady trickle pauses too. */
static bool has_input(const Pipe *pipe, Transfer *transfer)
{
    struct pollfd request = { .fd = pipe->file.descriptor, .events = POLLIN };
    int64_t start = milliseconds_now();
    int ready = poll(&request, 1, transfer->waited_ms < PAUSE_MS ? POLL_MS : 0);
    bool failed = ready < 0 && errno != EINTR; /* Reading then names the cause. */
    transfer->waited_ms += (int)MIN(milliseconds_now() - start, PAUSE_MS);
    return ready > 0 || failed;
}

static bool receive(Pipe *pipe, Transfer *transfer, StreamStatus *status)
{
    if (!has_input(pipe, transfer)) {
        *status = transfer->waited_ms < PAUSE_MS ? STREAM_MORE : STREAM_PAUSED;
        return true;
    }
    size_t got;
    if (!file_read(&pipe->file, transfer->bytes, transfer->room, &got, transfer->err))
        return false;
    bool ok = keep(pipe, transfer->bytes, got, transfer->err);
    pipe->received += got;
    pipe->ended = got == 0;
    transfer_advance(transfer, got);
    return ok;
}

bool pipe_read(Pipe *pipe, uint64_t offset, Transfer *transfer, StreamStatus *status)
{
    bool ok = true;
    pthread_mutex_lock(&pipe->lock);
    if (offset < pipe->received)
        ok = read_kept(pipe, offset, transfer);
    else if (pipe->ended)
        *status = STREAM_ENDED;
    else
        ok = receive(pipe, transfer, status);
    pthread_mutex_unlock(&pipe->lock);
    return ok;
}
