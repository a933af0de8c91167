#include "formats/output/staging.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/fault.h"
#include "formats/output/remove_tree.h"

#define MOST_LINKS 40
#define HIDDEN_STEM_BYTES 64
#define HIDDEN_SUFFIX_DIGITS 16

/* What a dying process must remove. It is never freed, so that a signal on another thread may read it. */
static char unfinished[PATH_MAX];
static atomic_bool has_unfinished;

static const char *parent_of(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? arena_strndup(arena, path, MAX((size_t)(slash - path), 1)) : ".";
}

static const char *without_end_slashes(Arena *arena, const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && (path[length - 1] == '/' || !strncmp(path + length - 2, "/.", 2)))
        length--;
    return arena_strndup(arena, path, length);
}

/* Where the path's last name leads, even if nothing is there yet. NULL if it leads to an open descriptor. */
static const char *follow_links(Arena *arena, const char *path)
{
    for (int links = 0;; links++) {
        char next[PATH_MAX];
        path = without_end_slashes(arena, path);
        ssize_t length = readlink(path, next, sizeof next - 1);
        if (length < 0 || links == MOST_LINKS)
            return path;
        next[length] = '\0';
        struct statfs system;
        if (statfs(parent_of(arena, path), &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
            return NULL;
        path = next[0] == '/' ? arena_strdup(arena, next)
                              : arena_printf(arena, "%s/%s", parent_of(arena, path), next);
    }
}

bool path_is_stream(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return !S_ISDIR(status.st_mode);
    Arena arena = { 0 };
    bool is_descriptor = !follow_links(&arena, path);
    arena_free(&arena);
    return is_descriptor;
}

static bool failed(const Staging *staging, Error *err)
{
    return error_from_errno(err, "write", staging->path);
}

static bool may_proceed(void)
{
    return !fault_strikes(FAULT_IO);
}

/* Finds the target, and a hidden name in the nearest folder above it that exists. */
static bool locate(Staging *staging, const char *path, Error *err)
{
    Arena *arena = &staging->arena;
    *staging = NO_STAGING;
    staging->path = path;
    staging->target = follow_links(arena, path);
    if (!staging->target)
        return error_set(err, ERR_IO, NO_SPAN, "cannot write a job folder to the descriptor '%s'", path);
    staging->replaces = stat(staging->target, &staging->old) == 0;
    if (staging->replaces ? access(staging->target, W_OK) != 0 : errno != ENOENT)
        return failed(staging, err);

    const char *folder = parent_of(arena, staging->target);
    while (access(folder, F_OK) != 0 && errno == ENOENT && strcmp(folder, ".") != 0) {
        if (strcmp(basename(folder), "..") == 0) /* Making its parents would change where the path leads. */
            return failed(staging, err);
        folder = parent_of(arena, folder);
    }
    unsigned long long suffix;
    if (getrandom(&suffix, sizeof suffix, 0) < 0)
        return failed(staging, err);
    staging->hidden = arena_printf(arena, "%s/.%.*s.mrsql-%0*llx", folder, HIDDEN_STEM_BYTES,
                                   basename(staging->target), HIDDEN_SUFFIX_DIGITS, suffix);
    errno = ENAMETOOLONG;
    return strlen(staging->hidden) < sizeof unfinished || failed(staging, err);
}

/* Called before the hidden name is made, so that no signal finds it unrecorded. */
static void record_name(Staging *staging)
{
    memcpy(unfinished, staging->hidden, strlen(staging->hidden) + 1);
    staging->has_name = true;
    atomic_store(&has_unfinished, true);
}

/* Removes the hidden files and folders for this path that no living process holds. */
static void remove_leftovers(Staging *staging)
{
    const char *folder = parent_of(&staging->arena, staging->hidden), *name = basename(staging->hidden);
    size_t length = strlen(name);
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        if (strlen(entry->d_name) != length ||
            memcmp(entry->d_name, name, length - HIDDEN_SUFFIX_DIGITS) != 0)
            continue;
        int leftover = openat(dirfd(entries), entry->d_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (leftover < 0)
            continue;
        if (flock(leftover, LOCK_EX | LOCK_NB) == 0)
            remove_tree(dirfd(entries), entry->d_name);
        close(leftover);
    }
    if (entries)
        closedir(entries);
}

/* Done before any data is written, so that private data is never readable by more users than it was. */
static bool claim(Staging *staging, Error *err)
{
    int descriptor = staging->file.descriptor;
    const struct stat *old = &staging->old;
    staging->file.path = staging->path;
    flock(descriptor, LOCK_EX | LOCK_NB);
    if (!staging->replaces)
        return true;
    mode_t mode = old->st_mode & (S_ISDIR(old->st_mode) ? ALLPERMS : ACCESSPERMS);
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0 && fchown(descriptor, (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3; /* Another group gets no more than everyone had. */
    /* EPERM: the file system has no modes. */
    return fchmod(descriptor, mode) == 0 || errno == EPERM || failed(staging, err);
}

bool staging_open_file(Staging *staging, const char *path, Error *err)
{
    if (!locate(staging, path, err))
        return false;
    if (staging->replaces && S_ISDIR(staging->old.st_mode)) {
        error_set(err, ERR_IO, NO_SPAN, "will not replace the folder '%s' with a file", path);
        return error_hint(err, "Name a file, or end the path with / to write a job folder.");
    }
    Error attempt;
    if (file_open_output(&staging->file, parent_of(&staging->arena, staging->hidden), O_TMPFILE, &attempt))
        return claim(staging, err);
    if (errno != EOPNOTSUPP) /* As on NFS, where a file needs a name. */
        return failed(staging, err);
    remove_leftovers(staging);
    record_name(staging);
    return file_open_output(&staging->file, staging->hidden, O_CREAT | O_EXCL, &attempt)
               ? claim(staging, err)
               : failed(staging, err);
}

/* The working folder would vanish from under the user's shell, and a mount point cannot be renamed. */
static bool is_pinned(Staging *staging)
{
    struct stat working;
    struct statx status;
    return (stat(".", &working) == 0 && working.st_dev == staging->old.st_dev &&
            working.st_ino == staging->old.st_ino) ||
           (statx(AT_FDCWD, staging->target, 0, 0, &status) == 0 &&
            status.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

bool staging_open_folder(Staging *staging, const char *path, Error *err)
{
    if (!locate(staging, path, err))
        return false;
    if (staging->replaces && is_pinned(staging)) {
        error_set(err, ERR_IO, NO_SPAN, "cannot replace '%s': it is the working folder or a mount point",
                  path);
        return error_hint(err, "Name a new folder inside it.");
    }
    staging->is_folder = true;
    remove_leftovers(staging);
    record_name(staging);
    if (!may_proceed() || mkdir(staging->hidden, staging->replaces ? S_IRWXU : ACCESSPERMS) != 0)
        return failed(staging, err);
    return file_open(&staging->file, staging->hidden, NULL, err) && claim(staging, err);
}

/* Makes each folder that `path` names before a slash, from byte `start` on. */
static bool make_parents(char *path, size_t start)
{
    for (char *slash = strchr(path + start + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        bool made = may_proceed() && (mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST);
        *slash = '/';
        if (!made)
            return false;
    }
    return true;
}

bool staging_create(Staging *staging, const char *name, File *file, Error *err)
{
    Arena arena = { 0 };
    Error attempt;
    char *path = arena_printf(&arena, "%s/%s", staging->hidden, name);
    bool ok = make_parents(path, strlen(staging->hidden)) &&
              file_open_output(file, path, O_CREAT | O_EXCL, &attempt);
    if (!ok) {
        int cause = errno;
        const char *shown = arena_printf(&arena, "%s/%s", without_end_slashes(&arena, staging->path), name);
        errno = cause;
        error_from_errno(err, "write", shown);
    }
    file->path = staging->path;
    arena_free(&arena);
    return ok;
}

bool staging_holds(const Staging *staging, const char *name)
{
    return faccessat(staging->file.descriptor, name, F_OK, 0) == 0;
}

bool staging_sync_all(Staging *staging, Error *err)
{
    return (may_proceed() && syncfs(staging->file.descriptor) == 0) || failed(staging, err);
}

bool staging_adopt(Staging *staging, const char *built, Error *err)
{
    record_name(staging);
    if (!may_proceed() || rename(built, staging->hidden) != 0)
        return failed(staging, err);
    file_close(&staging->file);
    return file_open(&staging->file, staging->hidden, NULL, err) && claim(staging, err);
}

static bool give_name(Staging *staging, Error *err)
{
    record_name(staging);
    const char *self = arena_printf(&staging->arena, "/proc/self/fd/%d", staging->file.descriptor);
    return (may_proceed() && linkat(AT_FDCWD, self, AT_FDCWD, staging->hidden, AT_SYMLINK_FOLLOW) == 0) ||
           failed(staging, err);
}

/* Leaves what was replaced under the hidden name. */
static bool exchange_folders(Staging *staging)
{
    if (renameat2(AT_FDCWD, staging->hidden, AT_FDCWD, staging->target, RENAME_EXCHANGE) == 0)
        return true;
    if (errno != EINVAL)
        return false;
    /* NFS and its like cannot exchange. For a moment the path is missing, but it is never partly written. */
    const char *aside = arena_printf(&staging->arena, "%s.old", staging->hidden);
    if (rename(staging->target, aside) != 0)
        return false;
    bool moved = rename(staging->hidden, staging->target) == 0;
    int cause = errno;
    rename(aside, moved ? staging->hidden : staging->target);
    errno = cause;
    return moved;
}

bool staging_commit(Staging *staging, Error *err)
{
    Arena *arena = &staging->arena;
    if (!file_sync(&staging->file, err))
        return false;
    if (!staging->is_folder &&
        !((staging->has_name || give_name(staging, err)) && file_close_output(&staging->file, err)))
        return false;
    const char *folder = parent_of(arena, staging->target);
    if (access(folder, F_OK) != 0 && !make_parents(arena_strdup(arena, staging->target), 0))
        return failed(staging, err);
    if (!may_proceed())
        return failed(staging, err);
    /* A plain rename replaces a file or an empty folder, and nothing else. */
    if (rename(staging->hidden, staging->target) != 0 &&
        !(staging->is_folder && (errno == ENOTEMPTY || errno == EEXIST) && exchange_folders(staging)))
        return failed(staging, err);

    /* The output is in place, whether or not its new name can be flushed too. */
    int parent = open(folder, O_RDONLY | O_CLOEXEC);
    if (parent >= 0) {
        fsync(parent);
        close(parent);
    }
    return true;
}

void staging_close(Staging *staging)
{
    if (staging->has_name) {
        remove_tree(AT_FDCWD, staging->hidden);
        atomic_store(&has_unfinished, false);
    }
    file_close(&staging->file);
    arena_free(&staging->arena);
    *staging = NO_STAGING;
}

void staging_abandon_all(void)
{
    if (atomic_load(&has_unfinished))
        remove_tree(AT_FDCWD, unfinished);
}
