/* formats/scan/plain_file.h: reads a file that must stay as it was when the scan first saw it. Text that is
 * appended does no harm, and is not read. */
#pragma once

#include "base/file.h"

typedef struct FileVersion {
    FileInfo info;
    uint64_t ending; /* A hash of its last bytes, which tells appending from rewriting; 0 if not taken. */
    bool is_from_elsewhere; /* Another machine knows a shared file by another identity. */
} FileVersion;

MUST_CHECK bool plain_file_take_ending(const char *path, FileVersion *version, Error *err);
/* Leaves the file closed on failure. */
MUST_CHECK bool plain_file_open(File *file, const char *path, const FileVersion *expected, Error *err);
/* Reads exactly `size` bytes. */
MUST_CHECK bool plain_file_read(const File *file, char *bytes, size_t size, uint64_t offset, Error *err);
