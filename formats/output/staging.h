/* formats/output/staging.h: a local file or folder that is built out of sight and then takes its path in one
 * step, so that whenever the process dies, the path holds the old output or the new.
 *
 * A file has no name until it is complete. A folder has a hidden name beside its path, and is locked while in
 * use; one that a killed process left is removed by the next run for that path. Links in the path are
 * followed, never replaced. Missing parent folders are made only on success. */
#pragma once

#include <sys/stat.h>

#include "base/file.h"

typedef struct Staging {
    Arena arena;
    const char *path;   /* As the user gave it. */
    const char *target; /* With links followed. */
    const char *hidden; /* What it is built under. */
    bool is_folder, has_name, replaces;
    struct stat old; /* Of what it replaces. */
    File file;       /* The staged file, open for writing; or the staged folder. */
} Staging;

#define NO_STAGING ((Staging){ .file.descriptor = -1 })

/* Whether the path must be written in place: a device, a FIFO, or an open descriptor such as /dev/stdout. */
bool path_is_stream(const char *path);

MUST_CHECK bool staging_open_file(Staging *staging, const char *path, Error *err);
MUST_CHECK bool staging_open_folder(Staging *staging, const char *path, Error *err);
/* Creates `name` in the staged folder, and the folders that it lies in. */
MUST_CHECK bool staging_create(Staging *staging, const char *name, File *file, Error *err);
bool staging_holds(const Staging *staging, const char *name);
/* Flushes the whole file system: cheaper than flushing very many files one by one. */
MUST_CHECK bool staging_sync_all(Staging *staging, Error *err);
/* Takes a file or folder that was built elsewhere on the same file system, in place of the empty
 * staged one. */
MUST_CHECK bool staging_adopt(Staging *staging, const char *built, Error *err);
/* Flushes the staged file or folder itself, and moves it into place. */
MUST_CHECK bool staging_commit(Staging *staging, Error *err);
void staging_close(Staging *staging); /* Removes what was not committed, or was replaced. */
void staging_abandon_all(void);       /* Safe in a signal handler. */
