/* formats/scan/plain_file.c: notices a file that is cut or replaced while it is read. */
#include "formats/scan/plain_file.h"

#include "base/compare.h"

#define ENDING_BYTES KIB

static bool fail_changed(const char *path, const char *how, Error *err)
{
    error_set(err, ERR_IO, NO_SPAN, "'%s' was %s while it was being read", path, how);
    return error_hint(err, "Run the query again once the file is complete.");
}

static bool hash_ending(const File *file, uint64_t file_size, uint64_t *hash, Error *err)
{
    char bytes[ENDING_BYTES];
    size_t size = (size_t)MIN(file_size, sizeof bytes);
    if (!plain_file_read(file, bytes, size, file_size - size, err))
        return false;
    *hash = hash_bytes(bytes, size);
    return true;
}

bool plain_file_take_ending(const char *path, FileVersion *version, Error *err)
{
    File file;
    if (!plain_file_open(&file, path, version, err))
        return false;
    bool ok = hash_ending(&file, version->info.size, &version->ending, err);
    file_close(&file);
    return ok;
}

static bool check_version(const File *file, const FileInfo *info, const FileVersion *expected, Error *err)
{
    if (info->identity != expected->info.identity && !expected->is_from_elsewhere)
        return fail_changed(file->path, "replaced", err);
    if (info->size < expected->info.size)
        return fail_changed(file->path, "cut short", err);
    uint64_t ending = 0;
    if (expected->ending && !hash_ending(file, expected->info.size, &ending, err))
        return false;
    return ending == expected->ending || fail_changed(file->path, "rewritten", err);
}

bool plain_file_open(File *file, const char *path, const FileVersion *expected, Error *err)
{
    FileInfo info;
    if (!file_open(file, path, &info, err))
        return false;
    if (check_version(file, &info, expected, err))
        return true;
    file_close(file);
    return false;
}

bool plain_file_read(const File *file, char *bytes, size_t size, uint64_t offset, Error *err)
{
    size_t got;
    if (!file_read_at(file, bytes, size, offset, &got, err))
        return false;
    return got == size || fail_changed(file->path, "cut short", err);
}
