/* formats/stream/pipe.h: input that can be read only once, made readable again.
 *
 * The start of a pipe is kept, for the sample and for restarts. All of it is kept if a plan reads it more
 * than once. A Pipe lasts as long as the process and is shared by every table that names it, so that a second
 * reader gets the same bytes or an error, never what the first one left over. */
#pragma once

#include "base/settings.h"
#include "formats/stream.h"

#define STDIN_PATH "/dev/stdin"
#define PIPE_RESTART_BYTES (64 * MIB) /* A statement can start again until this much is checked. */

typedef struct Pipe Pipe;
typedef struct Transfer Transfer;

/* `identity` tells that two paths are one pipe. One thread at a time. */
Pipe *pipe_open(const char *path, uint64_t identity, const Settings *settings, Error *err);
/* Adds to the number of scans to come, or takes from it. Call it when no task is running. */
void pipe_expect_scans(Pipe *pipe, int change);
bool pipe_can_rewind(Pipe *pipe);
/* Reads some bytes from `offset`, or pauses once the transfer has waited for a moment. Safe on any thread. */
MUST_CHECK bool pipe_read(Pipe *pipe, uint64_t offset, Transfer *transfer, StreamStatus *status);
