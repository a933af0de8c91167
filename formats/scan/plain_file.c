/* formats/scan/plain_file.c: notices a file that is cut or replaced while it is read. */
#include "formats/scan/plain_file.h"

static bool fail_changed(const char *path, const char *how, Error *err)
{
    error_set(err, ERR_IO, NO_SPAN, "'%s' was %s while it was being read", path, how);
    return error_hint(err, "Run the query again once the file is complete.");
}

bool plain_file_open(File *file, const char *path, const FileInfo *expected, Error *err)
{
    FileInfo info;
    if (!file_open(file, path, &info, err))
        return false;
    if (info.identity == expected->identity && info.size >= expected->size)
        return true;
    file_close(file);
    return fail_changed(path, info.identity == expected->identity ? "cut short" : "replaced", err);
}

bool plain_file_read(const File *file, char *bytes, size_t size, uint64_t offset, Error *err)
{
    size_t got;
    if (!file_read_at(file, bytes, size, offset, &got, err))
        return false;
    return got == size || fail_changed(file->path, "cut short", err);
}
