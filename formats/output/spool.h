/* formats/output/spool.h: bytes that must wait, in memory up to a limit and then in a temporary file. */
#pragma once

#include "base/buffer.h"
#include "base/file.h"
#include "base/settings.h"

typedef struct Spool {
    const Settings *settings;
    File file;
    uint64_t file_size;
    Buffer held; /* All of the bytes, unless the file has them. */
} Spool;

typedef bool SpoolReader(void *context, const char *bytes, size_t size, Error *err);

Spool spool_new(const Settings *settings);
MUST_CHECK bool spool_add(Spool *spool, const char *bytes, size_t size, Error *err);
/* Hands over all the bytes, in order, cut anywhere. The spool is then only fit to be freed. */
MUST_CHECK bool spool_replay(Spool *spool, SpoolReader *reader, void *context, Error *err);
void spool_free(Spool *spool);
