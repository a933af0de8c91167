/* cluster/whole_file.h: small files, read or written in one go. */
#pragma once

#include "cluster/cluster.h"

/* The path may be remote. The bytes are followed by a NUL. */
MUST_CHECK bool whole_file_read(const char *path, Arena *arena, Bytes *bytes, Error *err);
/* Makes a new local file. */
MUST_CHECK bool whole_file_write(const char *path, Bytes bytes, Error *err);

static inline Bytes bytes_of(const Buffer *buffer)
{
    return (Bytes){ buffer->data, buffer->size };
}

/* The path's last name, with the slashes after it. */
const char *last_name(const char *path);
