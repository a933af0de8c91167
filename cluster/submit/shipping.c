#include "cluster/submit/shipping.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>

#include "cluster/whole_file.h"
#include "runtime/task/broadcasts.h"

#define SHELL_SEPARATORS " \t\n'\"`|&;<>()="

typedef struct Loaded {
    Arena *arena;
    NameList paths;
} Loaded;

/* The C library belongs to the node: it works only with its own loader and its own iconv modules. */
static bool is_system_library(const char *path)
{
    static const char *const starts[] = { "ld-",      "ld64",          "libc.so", "libm.so",
                                          "libdl.so", "libpthread.so", "librt.so" };
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (!strncmp(last_name(path), starts[i], strlen(starts[i])))
            return true;
    return !strchr(path, '/') || strstr(path, "/gconv/");
}

static int note_library(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    Loaded *loaded = context;
    if (!is_system_library(info->dlpi_name))
        ARRAY_PUSH(loaded->arena, loaded->paths, arena_strdup(loaded->arena, info->dlpi_name));
    return 0;
}

static bool is_plugin(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    bool found = library && dlsym(library, "mrsql_plugin");
    if (library)
        dlclose(library);
    return found;
}

static bool is_listed(NameList list, const char *text)
{
    for (uint32_t i = 0; i < list.count; i++)
        if (!strcmp(list.items[i], text))
            return true;
    return false;
}

static bool upload(const Broker *broker, const char *path, const char *name, Error *err)
{
    Arena arena = { 0 };
    Bytes file;
    bool ok = whole_file_read(path, &arena, &file, err) &&
              broker_put(broker, arena_printf(&arena, "%s/program/%s", broker->staging, name), file, err);
    arena_free(&arena);
    return ok;
}

bool ship_program(ShippedProgram *shipped, const Broker *broker, Error *err)
{
    if (!shipped->has_program && !upload(broker, "/proc/self/exe", "mrsql", err))
        return false;
    shipped->has_program = true;
    Arena *arena = &shipped->arena;
    Loaded loaded = { .arena = arena };
    dl_iterate_phdr(note_library, &loaded);
    for (uint32_t i = 0; i < loaded.paths.count; i++) {
        const char *path = loaded.paths.items[i];
        if (is_listed(shipped->libraries, path))
            continue;
        bool plugin = is_plugin(path);
        const char *name =
            plugin ? arena_printf(arena, "plugin-%u.so", shipped->plugins.count) : last_name(path);
        if (!upload(broker, path, name, err))
            return false;
        ARRAY_PUSH(arena, shipped->libraries, path);
        if (plugin)
            ARRAY_PUSH(arena, shipped->plugins, name);
    }
    return true;
}

/* Only then can a task have it under the same name. */
static bool is_file_below_here(const char *path)
{
    struct stat status;
    return *path != '/' && strncmp(path, "../", 3) != 0 && !strstr(path, "/../") &&
           stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool add_file(Shipment *shipment, const char *path, Arena *arena, Error *err)
{
    for (uint32_t i = 0; i < shipment->files.count; i++)
        if (!strcmp(shipment->files.items[i].name, path))
            return true;
    ShippedFile file = { .name = path };
    if (!whole_file_read(path, arena, &file.content, err))
        return false;
    ARRAY_PUSH(arena, shipment->files, file);
    return true;
}

static bool add_commands_files(Shipment *shipment, const Pipeline *pipeline, Arena *arena, Error *err)
{
    for (uint32_t i = 0; i < pipeline->count; i++) {
        const Operator *op = &pipeline->items[i];
        for (char *rest = op->kind == OP_TRANSFORM ? arena_strdup(arena, op->command) : NULL; rest;) {
            const char *word = strsep(&rest, SHELL_SEPARATORS);
            if (is_file_below_here(word) && !add_file(shipment, word, arena, err))
                return false;
        }
    }
    return true;
}

bool ship_files(Shipment *shipment, const Plan *plan, const char *more, Arena *arena, Error *err)
{
    for (const Job *job = plan->jobs.items; job < plan->jobs.items + plan->jobs.count; job++)
        for (uint32_t i = 0; i <= job->inputs.count; i++)
            if (!add_commands_files(shipment, job_pipeline(job, i), arena, err))
                return false;
    for (char *rest = more ? arena_strdup(arena, more) : NULL; rest;) {
        const char *path = strsep(&rest, ",");
        if (!is_file_below_here(path))
            return error_set(err, ERR_USAGE, NO_SPAN,
                             "cannot ship '%s': it is not a file in or below the working folder", path);
        if (!add_file(shipment, path, arena, err))
            return false;
    }
    return true;
}
