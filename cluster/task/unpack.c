/* cluster/task/unpack.c: the node's end of cluster/submit/shipping.c. */
#include "cluster/task/task.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cluster/whole_file.h"
#include "udf/registry.h"

static bool unpack_file(const ShippedFile *file, const char *folder, Arena *arena, Error *err)
{
    char *path = arena_printf(arena, "%s/%s", folder, file->name);
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0700) != 0 && errno != EEXIST)
            return error_from_errno(err, "make", path);
    }
    return whole_file_write(path, file->content, err) &&
           (chmod(path, 0700) == 0 || error_from_errno(err, "write", path));
}

/* A node may have a folder of the same name that is not the submitter's. */
static bool enter_shared_folder(const Shipment *shipment)
{
    bool is_shared = shipment->folder && chdir(shipment->folder) == 0;
    for (uint32_t i = 0; is_shared && i < shipment->files.count; i++)
        is_shared = access(shipment->files.items[i].name, R_OK) == 0;
    return is_shared;
}

bool unpack_shipment(Task *task, const Shipment *shipment, Error *err)
{
    for (uint32_t i = 0; i < shipment->plugins.count; i++) {
        const char *path =
            arena_printf(&task->arena, "%s/program/%s", task->scratch, shipment->plugins.items[i]);
        if (!registry_load_plugin(path, NO_SPAN, err))
            return false;
    }
    if (enter_shared_folder(shipment))
        return true;
    const char *folder = task_path(task, "work");
    if (mkdir(folder, 0700) != 0 || chdir(folder) != 0)
        return error_from_errno(err, "make", folder);
    for (uint32_t i = 0; i < shipment->files.count; i++)
        if (!unpack_file(&shipment->files.items[i], folder, &task->arena, err))
            return false;
    return true;
}
