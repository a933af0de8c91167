/* formats/source/folders.c: turns the key=value folders of the files' paths into columns. */
#include <stdlib.h>

#include "base/names.h"
#include "formats/source/listing.h"
#include "formats/source/state.h"
#include "formats/spelling.h"

#define NULL_FOLDER "__HIVE_DEFAULT_PARTITION__"

typedef struct Pair {
    const char *key, *value; /* The value is NULL for SQL's NULL. */
} Pair;

/* A run of files that lie in one folder. */
typedef struct Folder {
    ARRAY(Pair) pairs;
    uint32_t first_file, end_file;
} Folder;

typedef ARRAY(Folder) Folders;

static const char *unescape(const char *text, size_t length, Arena *arena)
{
    char *plain = arena_strndup(arena, text, length), *out = plain;
    for (const char *at = plain; *at; out++) {
        bool is_escape =
            *at == '%' && strspn(at + 1, "0123456789ABCDEFabcdef") >= 2 && strncmp(at, "%00", 3) != 0;
        *out = is_escape ? (char)strtol((char[]){ at[1], at[2], '\0' }, NULL, 16) : *at;
        at += is_escape ? 3 : 1;
    }
    *out = '\0';
    return plain;
}

static void read_pairs(const char *path, Folder *folder, Arena *arena)
{
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1) {
        const char *equals = memchr(path, '=', (size_t)(slash - path));
        if (!equals || equals == path)
            continue;
        const char *value = unescape(equals + 1, (size_t)(slash - equals - 1), arena);
        ARRAY_PUSH(arena, folder->pairs,
                   (Pair){ unescape(path, (size_t)(equals - path), arena),
                           *value && strcmp(value, NULL_FOLDER) != 0 ? value : NULL });
    }
}

static Folders find_folders(const Source *source, Arena *arena)
{
    Folders folders = { 0 };
    size_t previous_length = 0;
    for (uint32_t i = 0; i < source->file_count; i++) {
        const char *path = source->files[i].path;
        size_t length = (size_t)(path_base_name(path) - path);
        if (!i || length != previous_length || memcmp(path, source->files[i - 1].path, length) != 0) {
            Folder folder = { .first_file = i };
            read_pairs(path, &folder, arena);
            ARRAY_PUSH(arena, folders, folder);
        }
        folders.items[folders.count - 1].end_file = i + 1;
        previous_length = length;
    }
    return folders;
}

/* The innermost folder wins. */
static const char *value_of(const Folder *folder, const char *key)
{
    for (uint32_t i = folder->pairs.count; i-- > 0;)
        if (names_equal(folder->pairs.items[i].key, key))
            return folder->pairs.items[i].value;
    return NULL;
}

static const Type *type_given_by_name(const SourceRequest *request, const char *key)
{
    for (uint32_t i = 0; i < request->types.count; i++)
        if (request->types.items[i].name && names_equal(request->types.items[i].name, key))
            return &request->types.items[i].type;
    return NULL;
}

/* A folder's value is never NULL by its spelling, so such a word makes the column text. */
static void infer_type(Source *source, Folders folders, SourceColumn *column)
{
    static const SourceRequest standard = { 0 };
    Arena *arena = &source->state->arena;
    Evidence evidence = evidence_new_standard(source->request.all_text ? &TYPE(TYPE_TEXT) : NULL);
    for (uint32_t i = 0; i < folders.count; i++) {
        const char *text = value_of(&folders.items[i], column->name);
        if (!text)
            continue;
        Word word = { text, strlen(text) };
        if (word_kind(&standard, word) == WORD_NULL || word_trim(word).length != word.length)
            evidence_force_text(&evidence, word, arena);
        else
            evidence_add(&evidence, &standard, word, arena);
    }
    evidence_conclude(&evidence, &standard, MARK_POINT, arena, column);
    column->doubt = DOUBT_NONE;
}

static SourceColumn declared_column(const char *name, Type type)
{
    return (SourceColumn){ .name = name,
                           .type = type,
                           .origin = COLUMN_FOLDER,
                           .spelling = { .decimal_mark = '.', .declared = true } };
}

/* A field of the same name holds the same values, and stays. */
static void add_found_columns(Source *source, Folders folders, ColumnList *columns, Arena *scratch)
{
    Arena *arena = &source->state->arena;
    NameSet taken = { 0 };
    for (uint32_t i = 0; i < columns->count; i++)
        name_set_add(&taken, columns->items[i].name, scratch);
    for (uint32_t i = 0; i < folders.count; i++) {
        for (uint32_t at = 0; at < folders.items[i].pairs.count; at++) {
            const char *key = folders.items[i].pairs.items[at].key;
            if (name_set_find(&taken, key) != NAME_ABSENT)
                continue;
            name_set_add(&taken, key, scratch);
            const Type *type = type_given_by_name(&source->request, key);
            SourceColumn column = declared_column(arena_strdup(arena, key), type ? *type : TYPE(TYPE_TEXT));
            if (!type)
                infer_type(source, folders, &column);
            ARRAY_PUSH(arena, *columns, column);
        }
    }
}

static bool read_value(Source *source, const Folder *folder, const SourceColumn *column, Value *value,
                       Error *err)
{
    Arena *arena = &source->state->arena;
    const char *text = value_of(folder, column->name);
    *value = value_null(column->type);
    if (!text)
        return true;
    if (column->type.id == TYPE_TEXT) {
        *value = (Value){ .type = column->type, .text = text_copy(arena, text, strlen(text)) };
        return true;
    }
    if (spelling_read(source, column, text, strlen(text), arena, value))
        return true;
    *value = value_null(column->type);
    return source->request.hive ||
           error_set(err, ERR_DATA, NO_SPAN,
                     "folder value \"%s\" in '%s' is not a %s, as column \"%s\" needs", text,
                     source->files[folder->first_file].path, type_name(column->type).text, column->name);
}

static bool assign_values(Source *source, Folders folders, SourceColumn *keys, uint32_t key_count, Error *err)
{
    for (uint32_t i = 0; key_count && i < folders.count; i++) {
        const Folder *folder = &folders.items[i];
        Value *values = ARENA_NEW(&source->state->arena, Value, key_count);
        for (uint32_t key = 0; key < key_count; key++) {
            keys[key].distinct = folders.count;
            if (!read_value(source, folder, &keys[key], &values[key], err))
                return false;
        }
        for (uint32_t file = folder->first_file; file < folder->end_file; file++)
            source->files[file].folder_values = values;
    }
    return true;
}

bool add_folder_columns(Source *source, ColumnList *columns, Error *err)
{
    Arena scratch = { 0 };
    const DeclaredColumns *declared = &source->request.folder_columns;
    Folders folders = find_folders(source, &scratch);
    uint32_t first = columns->count;
    for (uint32_t i = 0; i < declared->count; i++)
        ARRAY_PUSH(&source->state->arena, *columns,
                   declared_column(declared->items[i].name, declared->items[i].type));
    if (!declared->count && !source->request.hive)
        add_found_columns(source, folders, columns, &scratch);
    bool ok = assign_values(source, folders, columns->items + first, columns->count - first, err);
    arena_free(&scratch);
    return ok;
}
