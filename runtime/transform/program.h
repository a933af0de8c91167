/* runtime/transform/program.h: a user's shell command, on three pipes that one thread serves.
 *
 * Writing never blocks while the command has something to say, so no volume can deadlock. The command runs in
 * a process group of its own, which lets a failed or cancelled query end every process that it started. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

typedef enum ProgramStream { PROGRAM_INPUT, PROGRAM_OUTPUT, PROGRAM_ERRORS, PROGRAM_STREAMS } ProgramStream;

/* Zero it, and set the first two members. */
typedef struct Program {
    const char *command;
    Span span;
    pid_t process;              /* 0 unless it has started and not been waited for. */
    int pipes[PROGRAM_STREAMS]; /* -1 once closed. */
    Buffer output;              /* The caller takes away what it has used. */
    Buffer errors;              /* Only the end of a long story is kept. */
} Program;

MUST_CHECK bool program_start(Program *program, Error *err);

static inline bool program_is_open(const Program *program, ProgramStream stream)
{
    return program->pipes[stream] >= 0;
}

/* Waits a little for the pipes, then writes what it can of `input` from *sent on and reads what there is.
 * Closes the input if the command has stopped reading. */
MUST_CHECK bool program_exchange(Program *program, const Buffer *input, size_t *sent, Error *err);
void program_close(Program *program, ProgramStream stream);
/* Once the output has ended: fails unless the command ends with status 0. */
MUST_CHECK bool program_wait(Program *program, Error *err);
void program_free(Program *program); /* Kills a command that is still running. */
