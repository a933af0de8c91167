/* runtime/transform/program.c: spawns the command, and moves bytes through its pipes with poll(). */
#include "runtime/transform/program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/fault.h"

#define PIPE_BYTES (256 * KIB)
#define KEPT_ERROR_BYTES (8 * KIB)
#define QUOTED_ERROR_BYTES 700
#define CANCEL_POLL_MS 100
#define HADOOP_REPORT "reporter:" /* Starts a counter or status line, which is meant for Hadoop alone. */

static bool fail_to(const Program *program, const char *action, Error *err)
{
    return error_set(err, ERR_IO, program->span, "cannot %s the TRANSFORM command: %s", action,
                     strerror(errno));
}

/* Returns an errno value. */
static int spawn_shell(Program *program, const int child_ends[PROGRAM_STREAMS])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int failure = 0;
    for (int stream = 0; !failure && stream < PROGRAM_STREAMS; stream++)
        failure = posix_spawn_file_actions_adddup2(&actions, child_ends[stream], stream);
    sigset_t none, ignored_here;
    sigemptyset(&none);
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    char *arguments[] = { "sh", "-c", "--", (char *)program->command, NULL };
    pid_t process = 0;
    if (!failure)
        failure = posix_spawn(&process, "/bin/sh", &actions, &attributes, arguments, environ);
    program->process = failure ? 0 : process;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static void close_pipes(Program *program)
{
    for (ProgramStream stream = 0; stream < PROGRAM_STREAMS; stream++)
        program_close(program, stream);
}

bool program_start(Program *program, Error *err)
{
    int child_ends[PROGRAM_STREAMS], failure = 0;
    for (ProgramStream stream = 0; stream < PROGRAM_STREAMS; stream++) {
        int ends[2] = { -1, -1 };
        if (!failure && (fault_strikes(FAULT_IO) || pipe2(ends, O_CLOEXEC) != 0))
            failure = errno;
        program->pipes[stream] = ends[stream == PROGRAM_INPUT];
        child_ends[stream] = ends[stream != PROGRAM_INPUT];
        if (!failure && fcntl(program->pipes[stream], F_SETFL, O_NONBLOCK) != 0)
            failure = errno;
        if (!failure &&
            stream != PROGRAM_ERRORS) /* Fewer switches between the two; a refusal does no harm. */
            fcntl(program->pipes[stream], F_SETPIPE_SZ, (int)PIPE_BYTES);
    }
    program->output.size = program->errors.size = 0;
    if (!failure)
        failure = spawn_shell(program, child_ends);
    for (ProgramStream stream = 0; stream < PROGRAM_STREAMS; stream++)
        if (child_ends[stream] >= 0)
            close(child_ends[stream]);
    if (!failure)
        return true;
    close_pipes(program);
    errno = failure;
    return fail_to(program, "start", err);
}

void program_close(Program *program, ProgramStream stream)
{
    if (program_is_open(program, stream))
        close(program->pipes[stream]);
    program->pipes[stream] = -1;
}

static bool would_wait(void)
{
    return errno == EAGAIN || errno == EINTR;
}

static bool read_stream(Program *program, ProgramStream stream, Buffer *into, Error *err)
{
    ssize_t got = fault_strikes(FAULT_IO)
                      ? -1
                      : read(program->pipes[stream], buffer_reserve(into, PIPE_BYTES), PIPE_BYTES);
    if (got < 0)
        return would_wait() || fail_to(program, "read from", err);
    into->size += (size_t)got;
    if (got == 0)
        program_close(program, stream);
    return true;
}

/* Drops Hadoop's report lines, and all but the end of the rest. */
static void trim_errors(Buffer *errors)
{
    size_t kept = 0;
    for (size_t at = 0, length; at < errors->size; at += length) {
        const char *line = errors->data + at, *end = memchr(line, '\n', errors->size - at);
        length = end ? (size_t)(end - line) + 1 : errors->size - at;
        if (end && strncmp(line, HADOOP_REPORT, strlen(HADOOP_REPORT)) == 0)
            continue;
        memmove(errors->data + kept, line, length);
        kept += length;
    }
    errors->size = MIN(kept, KEPT_ERROR_BYTES);
    memmove(errors->data, errors->data + kept - errors->size, errors->size);
}

static bool read_errors(Program *program, Error *err)
{
    bool ok = read_stream(program, PROGRAM_ERRORS, &program->errors, err);
    if (program->errors.size)
        trim_errors(&program->errors);
    return ok;
}

static bool write_input(Program *program, const Buffer *input, size_t *sent, Error *err)
{
    ssize_t put = fault_strikes(FAULT_IO)
                      ? -1
                      : write(program->pipes[PROGRAM_INPUT], input->data + *sent, input->size - *sent);
    if (put >= 0)
        *sent += (size_t)put;
    else if (errno == EPIPE)
        program_close(program, PROGRAM_INPUT);
    else if (!would_wait())
        return fail_to(program, "write to", err);
    return true;
}

static bool serve_pipes(Program *program, const Buffer *input, size_t *sent, int patience_ms, Error *err)
{
    struct pollfd pipes[PROGRAM_STREAMS];
    for (ProgramStream stream = 0; stream < PROGRAM_STREAMS; stream++)
        pipes[stream] = (struct pollfd){ .fd = program->pipes[stream],
                                         .events = stream == PROGRAM_INPUT ? POLLOUT : POLLIN };
    if (poll(pipes, PROGRAM_STREAMS, patience_ms) < 0)
        return would_wait() || fail_to(program, "wait for", err);
    return cancel_check(err) &&
           (!input || !pipes[PROGRAM_INPUT].revents || write_input(program, input, sent, err)) &&
           (!pipes[PROGRAM_OUTPUT].revents || read_stream(program, PROGRAM_OUTPUT, &program->output, err)) &&
           (!pipes[PROGRAM_ERRORS].revents || read_errors(program, err));
}

bool program_exchange(Program *program, const Buffer *input, size_t *sent, Error *err)
{
    return serve_pipes(program, input, sent, CANCEL_POLL_MS, err);
}

/* The last words matter most: a traceback ends with its cause. */
static const char *last_words(Buffer *errors)
{
    while (errors->size && errors->data[errors->size - 1] == '\n')
        errors->size--;
    const char *text = buffer_string(errors);
    if (errors->size <= QUOTED_ERROR_BYTES)
        return text;
    text += errors->size - QUOTED_ERROR_BYTES;
    const char *next_line = strchr(text, '\n');
    return next_line ? next_line + 1 : text;
}

static bool report_end(Program *program, int status, Error *err)
{
    const char *words = last_words(&program->errors);
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0) {
        if (*words)
            note("the TRANSFORM command said: %s", words);
        return true;
    }
    bool exited = WIFEXITED(status);
    return error_set(err, ERR_DATA, program->span, "the TRANSFORM command %s %d%s%s",
                     exited ? "failed with status" : "was killed by signal",
                     exited ? WEXITSTATUS(status) : WTERMSIG(status), *words ? ": " : "", words);
}

bool program_wait(Program *program, Error *err)
{
    int status = 0;
    pid_t ended = 0;
    for (int patience_ms = 1; (ended = waitpid(program->process, &status, WNOHANG)) == 0;) {
        if (!serve_pipes(program, NULL, NULL, patience_ms, err))
            return false;
        patience_ms = MIN(2 * patience_ms, CANCEL_POLL_MS);
    }
    program->process = 0;
    bool ok = ended > 0 ? !program_is_open(program, PROGRAM_ERRORS) || read_errors(program, err)
                        : fail_to(program, "wait for", err);
    close_pipes(program);
    return ok && report_end(program, status, err);
}

void program_free(Program *program)
{
    if (program->process) {
        kill(-program->process, SIGKILL);
        while (waitpid(program->process, NULL, 0) < 0 && errno == EINTR)
            continue;
        close_pipes(program);
    }
    buffer_free(&program->output);
    buffer_free(&program->errors);
}
