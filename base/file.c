#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/compare.h"
#include "base/fault.h"

/* A system call that tests can fail. A signal repeats it, unless the signal asked the statement to stop. */
#define SEAM(call)                                                                                           \
    __extension__({                                                                                          \
        ssize_t seam_result;                                                                                 \
        do                                                                                                   \
            seam_result = fault_strikes(FAULT_IO) ? -1 : (call);                                             \
        while (seam_result < 0 && errno == EINTR && !cancel_requested());                                    \
        seam_result;                                                                                         \
    })

static const RemoteFiles *remote_files;

void file_set_remote(const RemoteFiles *remote)
{
    remote_files = remote;
}

bool path_is_remote(const char *path)
{
    size_t scheme = strspn(path, "abcdefghijklmnopqrstuvwxyz0123456789+-.");
    return scheme > 0 && strncmp(path + scheme, "://", 3) == 0;
}

static bool failed(Error *err, const char *action, const char *path)
{
    return (errno != EINTR || cancel_check(err)) && error_from_errno(err, action, path);
}

static FileInfo info_from(const struct stat *status)
{
    FileKind kind = S_ISREG(status->st_mode)   ? FILE_REGULAR
                    : S_ISDIR(status->st_mode) ? FILE_FOLDER
                                               : FILE_STREAM;
    return (FileInfo){ kind, (uint64_t)status->st_size,
                       hash_mix(hash_mix(HASH_SEED, status->st_dev), status->st_ino) };
}

bool file_info(const char *path, FileInfo *info, Error *err)
{
    if (path_is_remote(path)) {
        if (remote_files)
            return remote_files->info(path, info, err);
        error_set(err, ERR_IO, NO_SPAN, "cannot reach '%s' with the local engine", path);
        return error_hint(err, "Add --engine hadoop or --engine spark, or give a local path.");
    }
    struct stat status;
    bool exists = SEAM(stat(path, &status)) == 0;
    *info = exists ? info_from(&status) : (FileInfo){ .kind = FILE_MISSING };
    return exists || errno == ENOENT || errno == ENOTDIR || failed(err, "read", path);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const FolderEntry *)a)->name, ((const FolderEntry *)b)->name);
}

static bool add_entry(Arena *arena, const char *path, const struct dirent64 *entry, FolderListing *listing,
                      Error *err)
{
    if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
        return true;
    FileInfo info = { .kind = entry->d_type == DT_DIR ? FILE_FOLDER : FILE_REGULAR };
    bool known = entry->d_type == DT_DIR || entry->d_type == DT_REG;
    if (!known && !file_info(arena_printf(arena, "%s/%s", path, entry->d_name), &info, err))
        return false;
    ARRAY_PUSH(arena, *listing, (FolderEntry){ arena_strdup(arena, entry->d_name), info.kind });
    return true;
}

/* Without opendir's extra system call and buffer, which count in a table of thousands of folders. */
static bool read_entries(Arena *arena, const char *path, int folder, FolderListing *listing, Error *err)
{
    _Alignas(struct dirent64) char entries[16 * KIB];
    ssize_t size;
    while ((size = SEAM(getdents64(folder, entries, sizeof entries))) > 0)
        for (const char *at = entries; at < entries + size; at += ((const struct dirent64 *)at)->d_reclen)
            if (!add_entry(arena, path, (const struct dirent64 *)at, listing, err))
                return false;
    return size == 0 || failed(err, "list", path);
}

bool folder_list(Arena *arena, const char *path, FolderListing *listing, Error *err)
{
    *listing = (FolderListing){ 0 };
    bool ok;
    if (remote_files && path_is_remote(path)) {
        ok = remote_files->list(arena, path, listing, err);
    } else {
        int folder = (int)SEAM(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        if (folder < 0)
            return failed(err, "list", path);
        ok = read_entries(arena, path, folder, listing, err);
        close(folder);
    }
    if (listing->count > 1)
        qsort(listing->items, listing->count, sizeof(FolderEntry), by_name);
    return ok;
}

bool file_open(File *file, const char *path, FileInfo *info, Error *err)
{
    *file = (File){ .descriptor = -1, .path = path };
    if (path_is_remote(path))
        return file_info(path, info ? info : &(FileInfo){ 0 }, err);
    file->descriptor = (int)SEAM(open(path, O_RDONLY | O_CLOEXEC));
    if (file->descriptor < 0)
        return failed(err, "open", path);
    if (!info)
        return true;
    struct stat status;
    if (SEAM(fstat(file->descriptor, &status)) < 0) {
        failed(err, "read", path);
        file_close(file);
        return false;
    }
    *info = info_from(&status);
    return true;
}

bool file_open_output(File *file, const char *path, int flags, Error *err)
{
    *file = (File){ (int)SEAM(open(path, flags | O_WRONLY | O_CLOEXEC, 0666)), path };
    return file->descriptor >= 0 || failed(err, "write", path);
}

/* For a file system without O_TMPFILE, such as NFS. */
static int open_and_unlink(const char *folder)
{
    Arena arena = { 0 };
    char *path = arena_printf(&arena, "%s/mrsql-XXXXXX", folder);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    arena_free(&arena);
    return descriptor;
}

bool file_open_temporary(File *file, const char *folder, Error *err)
{
    *file = (File){ (int)SEAM(open(folder, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600)), folder };
    if (file->descriptor < 0 && errno == EOPNOTSUPP)
        file->descriptor = open_and_unlink(folder);
    if (file->descriptor >= 0)
        return true;
    failed(err, "make a temporary file in", folder);
    return error_hint(err, "Choose another folder with --temp-dir.");
}

bool file_read_at(const File *file, void *bytes, size_t size, uint64_t offset, size_t *got, Error *err)
{
    if (file->descriptor < 0 && remote_files)
        return remote_files->read_at(file->path, bytes, size, offset, got, err);
    for (*got = 0; *got < size;) {
        ssize_t count =
            SEAM(pread(file->descriptor, (char *)bytes + *got, size - *got, (off_t)(offset + *got)));
        if (count <= 0)
            return count == 0 || failed(err, "read", file->path);
        *got += (size_t)count;
    }
    return true;
}

bool file_read(const File *file, void *bytes, size_t size, size_t *got, Error *err)
{
    ssize_t count = SEAM(read(file->descriptor, bytes, size));
    *got = count < 0 ? 0 : (size_t)count;
    return count >= 0 || failed(err, "read", file->path);
}

bool file_write(const File *file, const void *bytes, size_t size, Error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = SEAM(write(file->descriptor, (const char *)bytes + done, size - done));
        if (count < 0)
            return failed(err, "write", file->path);
        done += (size_t)count;
    }
    return true;
}

bool file_write_at(const File *file, const void *bytes, size_t size, uint64_t offset, Error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            SEAM(pwrite(file->descriptor, (const char *)bytes + done, size - done, (off_t)(offset + done)));
        if (count < 0)
            return failed(err, "write", file->path);
        done += (size_t)count;
    }
    return true;
}

bool file_sync(const File *file, Error *err)
{
    /* EINVAL: it is a pipe or a device, which has nothing to flush. */
    return SEAM(fsync(file->descriptor)) == 0 || errno == EINVAL || failed(err, "write", file->path);
}

bool file_close_output(File *file, Error *err)
{
    bool ok = close(file->descriptor) == 0 && !fault_strikes(FAULT_IO);
    file->descriptor = -1;
    return ok || failed(err, "write", file->path);
}

void file_close(File *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}
