#include "formats/output/remove_tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/common.h"

#define DEEPEST_FOLDER 200

static bool remove_entry(int parent, const char *name, int depth);

/* Returns whether it removed anything. */
static bool remove_contents(int folder, int depth)
{
    _Alignas(struct dirent64) char entries[1024];
    bool removed = false;
    lseek(folder, 0, SEEK_SET);
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size; at += ((const struct dirent64 *)(entries + at))->d_reclen) {
            const char *name = entries + at + offsetof(struct dirent64, d_name);
            if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
                removed |= remove_entry(folder, name, depth + 1);
        }
    }
    return removed;
}

static bool remove_entry(int parent, const char *name, int depth)
{
    if (unlinkat(parent, name, 0) == 0)
        return true;
    int folder = depth < DEEPEST_FOLDER ? openat(parent, name, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (folder < 0)
        return false;
    bool removed, progressed;
    do { /* When a signal ends the run, another thread may still be adding parts. */
        progressed = remove_contents(folder, depth);
        removed = unlinkat(parent, name, AT_REMOVEDIR) == 0;
    } while (!removed && progressed && errno == ENOTEMPTY);
    close(folder);
    return removed;
}

void remove_tree(int parent, const char *name)
{
    remove_entry(parent, name, 0);
}
