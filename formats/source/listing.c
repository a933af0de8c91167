/* formats/source/listing.c: walks folders and globs, a level at a time.
 *
 * The walk holds a list of places. Each round replaces every unfinished place by what lies in it, keeping
 * their order, so a level of thousands of folders can be shared among threads. A last round finds
 * the sizes. */
#include "formats/source/listing.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/names.h"
#include "formats/helper.h"
#include "formats/stream/pipe.h"

#define PLACES_PER_THREAD 128
#define LOOP_CHECK_DEPTH 8
#define MAX_ALTERNATIVES 4096

typedef struct Place {
    const char *path; /* Empty for the working folder. */
    FileInfo info;    /* Only its kind, until the last round. */
    uint32_t matched; /* How many of the pattern's components lead here. */
} Place;

typedef ARRAY(Place) Places;

typedef struct Pattern {
    NameList components; /* None to take all that a folder holds. */
    bool any_depth;      /* One of them is ** */
} Pattern;

/* One thread's part of a round. */
typedef struct Share {
    const Pattern *pattern; /* NULL in the last round. */
    Place *places;
    uint32_t count;
    Arena arena;
    Places found;
    Helper helper;
    bool ok;
    Error err;
} Share;

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool has_wildcard(const char *text)
{
    return strpbrk(text, "*?[") != NULL;
}

static const char *join(Arena *arena, const char *folder, const char *name)
{
    size_t length = strlen(folder);
    char *path = arena_bytes(arena, length + strlen(name) + 2);
    char *end = stpcpy(path, folder);
    if (length && folder[length - 1] != '/')
        *end++ = '/';
    stpcpy(end, name);
    return path;
}

/* Hadoop keeps markers, checksums and unfinished output under such names. */
static bool is_hidden(const char *name)
{
    return *name == '.' || *name == '_';
}

static bool name_matches(const char *component, const char *name)
{
    if (is_hidden(name) && *name != *component)
        return false;
    return strcmp(component, "*") == 0 || strcmp(component, name) == 0 || fnmatch(component, name, 0) == 0;
}

static void add_place(Share *share, const Place *parent, const FolderEntry *entry, uint32_t matched)
{
    const Pattern *pattern = share->pattern;
    bool is_last = matched == pattern->components.count;
    /* Under ** a folder is walked anyway. */
    if (entry->kind == FILE_FOLDER ? is_last && pattern->any_depth : !is_last)
        return;
    Place place = { join(&share->arena, parent->path, entry->name), { .kind = entry->kind }, matched };
    ARRAY_PUSH(&share->arena, share->found, place);
}

static void offer_entry(Share *share, const Place *parent, const FolderEntry *entry)
{
    const NameList *components = &share->pattern->components;
    uint32_t at = parent->matched;
    if (at == components->count || strcmp(components->items[at], "**") == 0) {
        if (!is_hidden(entry->name))
            add_place(share, parent, entry, at);
        at++;
    }
    if (at < components->count && name_matches(components->items[at], entry->name))
        add_place(share, parent, entry, at + 1);
}

static bool expand_folder(Share *share, const Place *folder)
{
    const NameList *components = &share->pattern->components;
    if (folder->matched < components->count && !has_wildcard(components->items[folder->matched])) {
        const char *name = components->items[folder->matched];
        FileInfo info;
        if (!file_info(join(&share->arena, folder->path, name), &info, &share->err))
            return false;
        if (info.kind != FILE_MISSING)
            add_place(share, folder, &(FolderEntry){ name, info.kind }, folder->matched + 1);
        return true;
    }
    FolderListing listing;
    if (!folder_list(&share->arena, *folder->path ? folder->path : ".", &listing, &share->err))
        return false;
    for (uint32_t i = 0; i < listing.count; i++)
        offer_entry(share, folder, &listing.items[i]);
    return true;
}

static void *expand_share(void *argument)
{
    Share *share = argument;
    share->ok = true;
    for (uint32_t i = 0; share->ok && i < share->count; i++) {
        if (!share->pattern)
            share->ok = cancel_check(&share->err) &&
                        file_info(share->places[i].path, &share->places[i].info, &share->err);
        else if (share->places[i].info.kind == FILE_FOLDER)
            share->ok = cancel_check(&share->err) && expand_folder(share, &share->places[i]);
        else
            ARRAY_PUSH(&share->arena, share->found, share->places[i]);
    }
    return NULL;
}

static bool expand_level(Arena *arena, const Pattern *pattern, uint32_t threads, Places *places, Error *err)
{
    uint32_t count = MAX(1, MIN(threads, places->count / PLACES_PER_THREAD));
    Share *shares = MEMORY_NEW(Share, count);
    for (uint32_t i = 0, first = 0; i < count; first += shares[i++].count) {
        Share *share = &shares[i];
        share->pattern = pattern;
        share->places = places->items + first;
        share->count = (places->count - first) / (count - i);
        if (i > 0)
            helper_start(&share->helper, expand_share, share);
    }
    expand_share(shares);
    bool ok = true;
    Places next = { 0 };
    for (Share *share = shares; share < shares + count; share++) {
        helper_await(&share->helper);
        if (ok && !share->ok)
            *err = share->err;
        ok = ok && share->ok;
        for (uint32_t i = 0; ok && i < share->found.count; i++) {
            Place place = share->found.items[i];
            place.path = arena_strdup(arena, place.path);
            ARRAY_PUSH(arena, next, place);
        }
        arena_free(&share->arena);
    }
    memory_free(shares);
    *places = pattern ? next : *places;
    return ok;
}

/* A link to a folder above would repeat files without end. */
static bool refuse_loop(Arena *arena, const char *path, Error *err)
{
    FileInfo folder, above;
    if (!file_info(path, &folder, err))
        return false;
    char *ancestor = arena_strdup(arena, path);
    for (char *slash; folder.identity && (slash = strrchr(ancestor, '/')) && slash > ancestor;) {
        *slash = '\0';
        if (!file_info(ancestor, &above, err))
            return false;
        if (above.identity == folder.identity)
            return error_set(err, ERR_IO, NO_SPAN, "cannot list '%s': a link in it leads back to it",
                             ancestor);
    }
    return true;
}

static bool walk(Arena *arena, const char *root, const Pattern *pattern, uint32_t threads, FileList *files,
                 Error *err)
{
    Places places = { 0 };
    ARRAY_PUSH(arena, places, (Place){ root, { .kind = FILE_FOLDER }, 0 });
    for (uint32_t depth = 0;; depth++) {
        uint32_t at = 0;
        while (at < places.count && places.items[at].info.kind != FILE_FOLDER)
            at++;
        if (at == places.count)
            break;
        const Place *folder = &places.items[at];
        bool is_open_ended = pattern->any_depth || !pattern->components.count ||
                             depth >= pattern->components.count + LOOP_CHECK_DEPTH;
        if (depth >= LOOP_CHECK_DEPTH && is_open_ended && !refuse_loop(arena, folder->path, err))
            return false;
        if (!expand_level(arena, pattern, threads, &places, err))
            return false;
    }
    if (!expand_level(arena, NULL, threads, &places, err))
        return false;
    for (uint32_t i = 0; i < places.count; i++)
        ARRAY_PUSH(arena, *files, (SourceFile){ .path = places.items[i].path, .info = places.items[i].info });
    return true;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const SourceFile *)a)->path, ((const SourceFile *)b)->path);
}

/* Two ** or two alternatives can reach one file by two routes. */
static void sort_and_drop_repeats(FileList *files, uint32_t first)
{
    if (files->count - first < 2)
        return;
    qsort(files->items + first, files->count - first, sizeof(SourceFile), by_path);
    uint32_t kept = first + 1;
    for (uint32_t i = kept; i < files->count; i++)
        if (by_path(&files->items[i], &files->items[kept - 1]) != 0)
            files->items[kept++] = files->items[i];
    files->count = kept;
}

static bool match_glob(Arena *arena, const char *glob, uint32_t threads, FileList *files, Error *err)
{
    size_t fixed = strcspn(glob, "*?[");
    while (fixed && glob[fixed - 1] != '/')
        fixed--;
    Pattern pattern = { 0 };
    char *rest = arena_strdup(arena, glob + fixed), *state;
    for (char *name = strtok_r(rest, "/", &state); name; name = strtok_r(NULL, "/", &state)) {
        bool any_depth = strcmp(name, "**") == 0;
        bool repeats = any_depth && pattern.components.count &&
                       strcmp(pattern.components.items[pattern.components.count - 1], name) == 0;
        if (!repeats)
            ARRAY_PUSH(arena, pattern.components, name);
        pattern.any_depth |= any_depth;
    }
    if (pattern.any_depth && strcmp(pattern.components.items[pattern.components.count - 1], "**") == 0)
        ARRAY_PUSH(arena, pattern.components, "*");
    const char *root = arena_strndup(arena, glob, fixed);
    FileInfo info;
    if (!file_info(fixed ? root : ".", &info, err))
        return false;
    return info.kind != FILE_FOLDER || walk(arena, root, &pattern, threads, files, err);
}

/* "x{a,b}" becomes "xa" and "xb", innermost braces first. */
static bool expand_braces(Arena *arena, const char *path, NameList *globs, Error *err)
{
    NameList pending = { 0 };
    ARRAY_PUSH(arena, pending, path);
    for (uint32_t i = 0; i < pending.count; i++) {
        const char *glob = pending.items[i], *open = strrchr(glob, '{');
        const char *close = open ? strchr(open, '}') : NULL;
        if (!close)
            ARRAY_PUSH(arena, *globs, glob);
        for (const char *at = open; close && at < close;) {
            int length = (int)strcspn(++at, ",}");
            ARRAY_PUSH(arena, pending,
                       arena_printf(arena, "%.*s%.*s%s", (int)(open - glob), glob, length, at, close + 1));
            at += length;
        }
        if (pending.count > MAX_ALTERNATIVES)
            return error_set(err, ERR_IO, NO_SPAN, "the pattern '%s' has too many alternatives", path);
    }
    return true;
}

static bool report_missing(Arena *arena, const char *path, Error *err)
{
    if (has_wildcard(path))
        return error_set(err, ERR_IO, NO_SPAN, "no file matches '%s'", path);
    NearestName nearest = { .wanted = path_base_name(path) };
    const char *folder = arena_strndup(arena, path, (size_t)(nearest.wanted - path));
    FolderListing listing;
    if (folder_list(arena, *folder ? folder : ".", &listing, err))
        for (uint32_t i = 0; i < listing.count; i++)
            nearest_name_offer(&nearest, listing.items[i].name);
    error_set(err, ERR_IO, NO_SPAN, "file '%s' does not exist", path);
    return nearest.best && error_hint(err, "Did you mean '%s%s'?", folder, nearest.best);
}

static bool list_matches(Arena *arena, const char *path, uint32_t threads, FileList *files, Error *err)
{
    NameList globs = { 0 };
    uint32_t first = files->count;
    if (!expand_braces(arena, path, &globs, err))
        return false;
    for (uint32_t i = 0; i < globs.count; i++)
        if (!match_glob(arena, globs.items[i], threads, files, err))
            return false;
    if (globs.count > 1 || strstr(path, "**"))
        sort_and_drop_repeats(files, first);
    return files->count > first || report_missing(arena, path, err);
}

/* Standard input that is redirected from the start of a file can be split like any other file. */
static SourceFile standard_input(void)
{
    SourceFile input = { .path = STDIN_PATH };
    Error ignored;
    if (!file_info(STDIN_PATH, &input.info, &ignored) || input.info.kind != FILE_REGULAR ||
        lseek(STDIN_FILENO, 0, SEEK_CUR) != 0 || access(STDIN_PATH, R_OK) != 0)
        input.info.kind = FILE_STREAM;
    return input;
}

bool list_files(Arena *arena, const char *path, uint32_t threads, FileList *files, Error *err)
{
    if (strcmp(path, "-") == 0 || strcmp(path, STDIN_PATH) == 0) {
        ARRAY_PUSH(arena, *files, standard_input());
        return true;
    }
    if (!*path)
        return error_set(err, ERR_IO, NO_SPAN, "the path of a table is empty");
    const char *home = getenv("HOME");
    if (home && strncmp(path, "~/", 2) == 0)
        path = join(arena, home, path + 2);
    FileInfo info;
    if (!file_info(path, &info, err))
        return false;
    if (info.kind == FILE_MISSING)
        return list_matches(arena, path, threads, files, err);
    if (info.kind == FILE_FOLDER)
        return walk(arena, path, &(Pattern){ 0 }, threads, files, err);
    ARRAY_PUSH(arena, *files, (SourceFile){ .path = path, .info = info });
    return true;
}
