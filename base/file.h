/* base/file.h: the seam that file I/O passes through, so that tests can fail any call and a cluster engine
 * can serve paths of its own. Calls retry when interrupted, and their errors name the path. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef enum FileKind { FILE_MISSING, FILE_REGULAR, FILE_FOLDER, FILE_STREAM /* pipe or device */ } FileKind;

typedef struct FileInfo {
    FileKind kind;
    uint64_t size;
    uint64_t identity; /* Changes when the file is replaced; 0 if unknown. */
} FileInfo;

typedef struct FolderEntry {
    const char *name;
    FileKind kind; /* Of what a link points to. */
} FolderEntry;

typedef ARRAY(FolderEntry) FolderListing;

typedef struct File {
    int descriptor;   /* -1 when closed, or when the path is remote. */
    const char *path; /* Borrowed. */
} File;

/* A missing path is no error here: its kind is FILE_MISSING. */
MUST_CHECK bool file_info(const char *path, FileInfo *info, Error *err);
/* By name. */
MUST_CHECK bool folder_list(Arena *arena, const char *path, FolderListing *listing, Error *err);

/* Opens for reading. `info`, if not NULL, describes what was opened. */
MUST_CHECK bool file_open(File *file, const char *path, FileInfo *info, Error *err);
/* Opens for writing with open(2)'s `flags`, such as O_CREAT | O_EXCL. */
MUST_CHECK bool file_open_output(File *file, const char *path, int flags, Error *err);
/* A private file without a name, which vanishes however the process ends. */
MUST_CHECK bool file_open_temporary(File *file, const char *folder, Error *err);

/* Reads all `size` bytes unless the file ends first. Safe on several threads at once. */
MUST_CHECK bool file_read_at(const File *file, void *bytes, size_t size, uint64_t offset, size_t *got,
                             Error *err);
/* One read from the current position: *got is 0 only at the end. */
MUST_CHECK bool file_read(const File *file, void *bytes, size_t size, size_t *got, Error *err);
MUST_CHECK bool file_write(const File *file, const void *bytes, size_t size, Error *err);
MUST_CHECK bool file_write_at(const File *file, const void *bytes, size_t size, uint64_t offset, Error *err);
MUST_CHECK bool file_sync(const File *file, Error *err);
MUST_CHECK bool file_close_output(File *file, Error *err);
void file_close(File *file); /* Accepts a closed file. */

/* Serves the paths that start with "scheme://". */
typedef struct RemoteFiles {
    bool (*info)(const char *path, FileInfo *info, Error *err);
    bool (*list)(Arena *arena, const char *path, FolderListing *listing, Error *err);
    bool (*read_at)(const char *path, void *bytes, size_t size, uint64_t offset, size_t *got, Error *err);
} RemoteFiles;

void file_set_remote(const RemoteFiles *remote);
bool path_is_remote(const char *path);
