/* udf/registry.c: finds functions by name. The index of scalar functions is built at the first look-up, so a
 * statement that calls none pays nothing for them. */
#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

#include "base/names.h"
#include "udf/catalogue.h"
#include "udf/scalar/characters.h"
#include "udf/scalar/families.h"

#define BUCKETS 512

typedef struct Entry {
    const char *name;
    const ScalarOverload *overloads;
    struct Entry *next;
} Entry;

static Arena index_arena;
static Entry *buckets[BUCKETS];
static pthread_once_t index_built = PTHREAD_ONCE_INIT;

static Entry **find_entry(const char *name)
{
    uint32_t hash = 0;
    for (const char *c = name; *c; c++)
        hash = 31 * hash + (uint8_t)ascii_lower(*c);
    Entry **entry = &buckets[hash % BUCKETS];
    while (*entry && strcasecmp((*entry)->name, name) != 0)
        entry = &(*entry)->next;
    return entry;
}

static Entry *add_entry(const char *name)
{
    Entry **entry = find_entry(name);
    if (!*entry) {
        *entry = ARENA_NEW(&index_arena, Entry, 1);
        (*entry)->name = name;
    }
    return *entry;
}

static void add_row(const ScalarFunction *function, const char *topic)
{
    Entry *entry = add_entry(function->name);
    ScalarOverload *overload = ARENA_NEW(&index_arena, ScalarOverload, 1);
    overload->function = function;
    overload->topic = topic;
    const ScalarOverload **end = &entry->overloads;
    while (*end)
        end = &((ScalarOverload *)*end)->next;
    *end = overload;

    for (const char *alias = function->aliases; alias && *alias; alias += strspn(alias, " ")) {
        size_t length = strcspn(alias, " ");
        add_entry(arena_strndup(&index_arena, alias, length))->overloads = entry->overloads;
        alias += length;
    }
}

static void build_index(void)
{
    for (const ScalarFamily *const *family = scalar_families; *family; family++)
        for (size_t i = 0; i < (*family)->count; i++)
            add_row(&(*family)->rows[i], (*family)->topic);
}

const ScalarOverload *registry_find_scalar(const char *name)
{
    pthread_once(&index_built, build_index);
    const Entry *entry = *find_entry(name);
    return entry ? entry->overloads : NULL;
}

FunctionKind registry_kind(const char *name)
{
    if (registry_find_scalar(name))
        return FUNCTION_SCALAR;
    if (aggregate_exists(name))
        return FUNCTION_AGGREGATE;
    if (window_exists(name))
        return FUNCTION_WINDOW;
    return table_function_exists(name) ? FUNCTION_TABLE : FUNCTION_UNKNOWN;
}

bool registry_add_scalar(const ScalarFunction *function, Error *err)
{
    const ScalarOverload *overload = registry_find_scalar(function->name);
    bool taken = !overload && registry_kind(function->name) != FUNCTION_UNKNOWN;
    for (; overload; overload = overload->next)
        taken |= !memcmp(overload->function->args, function->args, sizeof function->args);
    if (taken)
        return error_set(err, ERR_BIND, NO_SPAN, "function \"%s\" already exists", function->name);
    add_row(function, "plug-ins");
    return true;
}

uint32_t scalar_parameter_count(const ScalarFunction *function)
{
    return (uint32_t)strnlen((const char *)function->args, SCALAR_MAX_PARAMETERS);
}

static TypeName parameter_name(uint8_t parameter)
{
    switch (parameter) {
    case TYPE_ANY:
        return (TypeName){ "ANY" };
    case TYPE_DECIMAL:
        return (TypeName){ "DECIMAL" };
    case TYPE_LIST:
        return (TypeName){ "LIST" };
    case TYPE_TEXT_LIST:
        return type_name(type_list_of(TYPE(TYPE_TEXT)));
    default:
        return type_name(TYPE(parameter));
    }
}

const char *scalar_signature(Arena *arena, const ScalarFunction *function)
{
    uint32_t count = scalar_parameter_count(function);
    const char *name = function->name;
    if (!is_ascii_letter(name[0]) && !function->help.parameters && count && count <= 2) {
        TypeName last = parameter_name(function->args[count - 1]);
        return count == 1
                   ? arena_printf(arena, "%s%s", name, last.text)
                   : arena_printf(arena, "%s %s %s", parameter_name(function->args[0]).text, name, last.text);
    }
    const char *text = arena_printf(arena, "%s(", name);
    const char *labels = function->help.parameters ? function->help.parameters : "";
    for (uint32_t i = 0; i < count; i++) {
        int length = (int)strcspn(labels, ",");
        text = arena_printf(arena, "%s%s%s%.*s%s%s", text, i + function->optional == count ? "[" : "",
                            i ? ", " : "", length, labels, length ? " " : "",
                            parameter_name(function->args[i]).text);
        labels += length;
        labels += strspn(labels, ", ");
    }
    return arena_printf(arena, "%s%s%s)", text, function->flags & FN_VARIADIC ? ", ..." : "",
                        function->optional ? "]" : "");
}

static void entry_help(Arena *arena, const Entry *entry, FunctionHelpList *list)
{
    for (const ScalarOverload *overload = entry->overloads; overload; overload = overload->next) {
        const ScalarFunction *function = overload->function;
        FunctionHelp help = { FUNCTION_SCALAR,
                              entry->name,
                              scalar_signature(arena, function),
                              function->help.summary,
                              function->help.example,
                              function->help.example_result,
                              overload->topic };
        bool is_alias = strcmp(entry->name, function->name) != 0;
        if (is_alias)
            help.summary = alias_summary(arena, function->name);
        ARRAY_PUSH(arena, *list, help);
        if (is_alias)
            break;
    }
}

static int compare_help(const void *left, const void *right)
{
    const FunctionHelp *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->signature, b->signature);
}

FunctionHelpList registry_help(Arena *arena)
{
    pthread_once(&index_built, build_index);
    FunctionHelpList list = { 0 };
    for (size_t i = 0; i < BUCKETS; i++)
        for (const Entry *entry = buckets[i]; entry; entry = entry->next)
            entry_help(arena, entry, &list);
    aggregates_help(arena, &list);
    windows_help(arena, &list);
    table_functions_help(arena, &list);
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, compare_help);
    return list;
}

const char *registry_nearest(const char *name)
{
    static _Thread_local char best[64];
    Arena arena = { 0 };
    FunctionHelpList list = registry_help(&arena);
    NearestName nearest = { .wanted = name };
    for (uint32_t i = 0; i < list.count; i++)
        if (is_ascii_letter(list.items[i].name[0]) && strlen(list.items[i].name) < sizeof best)
            nearest_name_offer(&nearest, list.items[i].name);
    if (nearest.best)
        memcpy(best, nearest.best, strlen(nearest.best) + 1);
    arena_free(&arena);
    return nearest.best ? best : NULL;
}
