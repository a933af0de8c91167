/* udf/plugins/load.c: opens a plug-in and registers its functions. Everything is checked first, so a faulty
 * plug-in adds nothing. */
#include <dlfcn.h>

#include "udf/plugins/adapter.h"

typedef struct Inspection {
    const char *path;
    Span span;
    Error *err;
    Arena *arena;
    ARRAY(const char *) names;
} Inspection;

static Arena lasting_arena;
static ARRAY(void *) loaded_libraries;

static bool refuse(const Inspection *inspection, const char *name, const char *fault)
{
    return error_set(inspection->err, ERR_BIND, inspection->span, "function \"%s\" of plug-in '%s' %s", name,
                     inspection->path, fault);
}

static bool check_name(Inspection *inspection, const char *name)
{
    if (!*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        return refuse(inspection, name, "needs a name of lower-case letters, digits and underscores");
    if (registry_kind(name) != FUNCTION_UNKNOWN)
        return refuse(inspection, name, "has the name of a function that already exists");
    for (uint32_t i = 0; i < inspection->names.count; i++)
        if (strcmp(inspection->names.items[i], name) == 0)
            return refuse(inspection, name, "is defined twice");
    ARRAY_PUSH(inspection->arena, inspection->names, name);
    return true;
}

static bool check_type(const Inspection *inspection, const char *name, MrsqlType type)
{
    return plugin_type(type).id != TYPE_NULL || refuse(inspection, name, "has a missing or unknown type");
}

static bool check_args(const Inspection *inspection, const char *name,
                       const MrsqlType args[MRSQL_MAX_COLUMNS])
{
    for (uint32_t arg = 0; arg < plugin_type_count(args); arg++)
        if (!check_type(inspection, name, args[arg]))
            return false;
    return true;
}

static bool check_scalar(Inspection *inspection, const MrsqlScalar *scalars, const MrsqlScalar *scalar)
{
    bool is_overload = false;
    for (const MrsqlScalar *earlier = scalars; earlier < scalar; earlier++) {
        if (strcmp(earlier->name, scalar->name) != 0)
            continue;
        if (memcmp(earlier->args, scalar->args, sizeof scalar->args) == 0)
            return refuse(inspection, scalar->name, "is defined twice");
        is_overload = true;
    }
    if (!scalar->run)
        return refuse(inspection, scalar->name, "lacks `run`");
    return (is_overload || check_name(inspection, scalar->name)) &&
           check_args(inspection, scalar->name, scalar->args) &&
           check_type(inspection, scalar->name, scalar->result);
}

static bool check_aggregate(Inspection *inspection, const MrsqlAggregate *aggregate)
{
    if (!aggregate->update || !aggregate->merge || !aggregate->finish)
        return refuse(inspection, aggregate->name, "lacks `update`, `merge` or `finish`");
    if (aggregate->state_size == 0 || aggregate->state_size > MRSQL_MAX_STATE_SIZE)
        return refuse(inspection, aggregate->name, "needs a `state_size` from 1 to MRSQL_MAX_STATE_SIZE");
    return check_name(inspection, aggregate->name) &&
           check_args(inspection, aggregate->name, aggregate->args) &&
           check_type(inspection, aggregate->name, aggregate->result);
}

static bool check_table(Inspection *inspection, const MrsqlTable *table)
{
    if (!table->run || !table->columns[0].name)
        return refuse(inspection, table->name, "lacks `run` or `columns`");
    for (size_t i = 0; i < MRSQL_MAX_COLUMNS && table->columns[i].name; i++)
        if (!check_type(inspection, table->name, table->columns[i].type))
            return false;
    return check_name(inspection, table->name) && check_args(inspection, table->name, table->args);
}

static bool check_plugin(Inspection *inspection, const MrsqlPlugin *plugin)
{
    if (!plugin) {
        error_set(inspection->err, ERR_BIND, inspection->span,
                  "'%s' is not a plug-in: it does not define the symbol mrsql_plugin", inspection->path);
        return error_hint(inspection->err,
                          "Define `const MrsqlPlugin mrsql_plugin`, as mrsql_plugin.h describes.");
    }
    if (plugin->version != MRSQL_PLUGIN_VERSION) {
        error_set(inspection->err, ERR_BIND, inspection->span,
                  "plug-in '%s' is for version %u of the interface, but this mrsql has version %d",
                  inspection->path, plugin->version, MRSQL_PLUGIN_VERSION);
        return error_hint(inspection->err, "Build it again with the mrsql_plugin.h of this mrsql.");
    }
    bool ok = true;
    for (const MrsqlScalar *scalar = plugin->scalars; ok && scalar && scalar->name; scalar++)
        ok = check_scalar(inspection, plugin->scalars, scalar);
    for (const MrsqlAggregate *aggregate = plugin->aggregates; ok && aggregate && aggregate->name;
         aggregate++)
        ok = check_aggregate(inspection, aggregate);
    for (const MrsqlTable *table = plugin->tables; ok && table && table->name; table++)
        ok = check_table(inspection, table);
    return ok;
}

static bool register_plugin(const MrsqlPlugin *plugin, Error *err)
{
    bool ok = true;
    for (const MrsqlScalar *scalar = plugin->scalars; ok && scalar && scalar->name; scalar++)
        ok = registry_add_scalar(plugin_scalar_row(&lasting_arena, scalar), err);
    for (const MrsqlAggregate *aggregate = plugin->aggregates; ok && aggregate && aggregate->name;
         aggregate++)
        ok = registry_add_aggregate(plugin_aggregate_row(&lasting_arena, aggregate), err);
    for (const MrsqlTable *table = plugin->tables; ok && table && table->name; table++)
        ok = registry_add_table(plugin_table_row(&lasting_arena, table), err);
    return ok;
}

static bool is_loaded(const void *library)
{
    for (uint32_t i = 0; i < loaded_libraries.count; i++)
        if (loaded_libraries.items[i] == library)
            return true;
    return false;
}

static bool load(Inspection *inspection)
{
    /* With a slash in it, the name is a path and never a library to search for. */
    const char *path =
        arena_printf(inspection->arena, "%s%s", strchr(inspection->path, '/') ? "" : "./", inspection->path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return error_set(inspection->err, ERR_IO, inspection->span, "cannot load plug-in %s", dlerror());
    if (is_loaded(library))
        return true;
    const MrsqlPlugin *plugin = dlsym(library, "mrsql_plugin");
    if (!check_plugin(inspection, plugin)) {
        dlclose(library);
        return false;
    }
    ARRAY_PUSH(&lasting_arena, loaded_libraries, library);
    return register_plugin(plugin, inspection->err);
}

bool registry_load_plugin(const char *path, Span span, Error *err)
{
    Arena arena = { 0 };
    bool ok = load(&(Inspection){ .path = path, .span = span, .err = err, .arena = &arena });
    arena_free(&arena);
    return ok;
}
