/* cli/completion.c: completes names from the grammar, the registry and the catalog, and paths from
 * the disk. */
#include "cli/completion.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/buffer.h"
#include "cli/shell_commands.h"
#include "cli/terminal.h"
#include "udf/registry.h"

typedef struct Search {
    Arena *arena;
    const char *prefix;
    NameList found;
} Search;

static bool is_name_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte & 0x80;
}

/* The line editor would send anything else to the terminal as it is. */
static bool is_printable(const char *text)
{
    Buffer shown = { 0 };
    append_visible(&shown, text, strlen(text));
    bool unchanged = !strcmp(buffer_string(&shown), text);
    buffer_free(&shown);
    return unchanged;
}

static const char *with_doubled(Arena *arena, const char *text, char quote)
{
    char *doubled = arena_zalloc(arena, 2 * strlen(text) + 1), *next = doubled;
    for (; *text; text++) {
        if (*text == quote)
            *next++ = quote;
        *next++ = *text;
    }
    return doubled;
}

static bool matches(const Search *search, const char *word)
{
    return !strncasecmp(word, search->prefix, strlen(search->prefix)) && is_printable(word);
}

static void offer_keyword(Search *search, const char *keyword)
{
    if (!matches(search, keyword))
        return;
    char *word = arena_strdup(search->arena, keyword);
    bool lower = islower((unsigned char)*search->prefix);
    for (char *letter = word; *letter; letter++)
        *letter = (char)(lower ? tolower((unsigned char)*letter) : toupper((unsigned char)*letter));
    ARRAY_PUSH(search->arena, search->found, word);
}

static void offer_name(Search *search, const char *name)
{
    if (!matches(search, name))
        return;
    bool plain = !isdigit((unsigned char)*name);
    for (const char *byte = name; *byte; byte++)
        plain = plain && is_name_byte(*byte);
    if (!plain)
        name = arena_printf(search->arena, "\"%s\"", with_doubled(search->arena, name, '"'));
    ARRAY_PUSH(search->arena, search->found, name);
}

/* Samples the file as a query would. A pipe is left alone, since its rows would be lost. */
static void offer_columns(Search *search, const char *path, const Settings *settings)
{
    FileInfo info;
    Error ignored;
    if (path_is_remote(path) || !file_info(path, &info, &ignored) ||
        (info.kind != FILE_REGULAR && info.kind != FILE_FOLDER))
        return;
    notes_set_handler(NULL);
    Source *source = source_open(&(SourceRequest){ .paths = { &path, 1, 1 } }, settings, &ignored);
    for (uint32_t i = 0; source && i < source->column_count; i++)
        offer_name(search, arena_strdup(search->arena, source->columns[i].name));
    source_close(source);
}

/* Whether the last word of [line, end) is FROM or JOIN. */
static bool follows_from(const char *line, const char *end)
{
    while (end > line && isspace((unsigned char)end[-1]))
        end--;
    const char *word = end;
    while (word > line && is_name_byte(word[-1]))
        word--;
    return end - word == 4 && (!strncasecmp(word, "from", 4) || !strncasecmp(word, "join", 4));
}

static void find_columns(Search *search, const char *line, const Session *session)
{
    const Settings *settings = &session->options->settings;
    for (uint32_t i = 0; i < session->data_paths.count; i++)
        offer_columns(search, session->data_paths.items[i], settings);
    for (const char *open = strchr(line, '\''), *close; open && (close = strchr(open + 1, '\''));
         open = strchr(close + 1, '\''))
        if (follows_from(line, open))
            offer_columns(search, arena_strndup(search->arena, open + 1, (size_t)(close - open - 1)),
                          settings);
}

static void find_names(Search *search, const char *whole, const Session *session, bool only_tables)
{
    NameList names = catalog_names(session->catalog, only_tables, search->arena);
    for (uint32_t i = 0; i < names.count; i++)
        offer_name(search, names.items[i]);
    if (only_tables && search->found.count)
        return;
    find_columns(search, whole, session);
    if (!*search->prefix)
        return;
    for (const char *const *keyword = script_keywords(); *keyword; keyword++)
        offer_keyword(search, *keyword);
    FunctionHelpList functions = registry_help(search->arena);
    for (uint32_t i = 0; i < functions.count; i++)
        offer_name(search, functions.items[i].name);
}

/* `quote` closes a file's name, and is doubled within it. It is 0 for a bare path. */
static void find_paths(Search *search, const char *path, char quote)
{
    Arena *arena = search->arena;
    const char *slash = strrchr(path, '/');
    search->prefix = slash ? slash + 1 : path;
    const char *folder = slash ? arena_strndup(arena, path, (size_t)(search->prefix - path)) : ".";
    FolderListing listing = { 0 };
    Error ignored;
    if (!folder_list(arena, folder, &listing, &ignored))
        return;
    for (const FolderEntry *entry = listing.items; entry < listing.items + listing.count; entry++) {
        const char *name = with_doubled(arena, entry->name, quote);
        if (matches(search, name) && (*name != '.' || *search->prefix == '.'))
            ARRAY_PUSH(arena, search->found,
                       arena_printf(arena, "%s%c", name, entry->kind == FILE_FOLDER ? '/' : quote));
    }
}

/* The text of the string that is still open at the end of `line`, or NULL. */
static const char *open_string(const char *line)
{
    const char *start = NULL;
    bool open = false;
    for (const char *quote = line; (quote = strchr(quote, '\'')); quote++) {
        open = !open;
        if (open && (quote == line || quote[-1] != '\''))
            start = quote + 1;
    }
    return open ? start : NULL;
}

static int compare_words(const void *left, const void *right)
{
    return strcasecmp(*(const char *const *)left, *(const char *const *)right);
}

static void sort_without_repeats(NameList *words)
{
    if (words->count < 2)
        return;
    qsort(words->items, words->count, sizeof *words->items, compare_words);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < words->count; i++)
        if (strcmp(words->items[i], words->items[kept - 1]) != 0)
            words->items[kept++] = words->items[i];
    words->count = kept;
}

Completions complete_line(const char *line, const char *whole, const Session *session, Arena *arena)
{
    Search search = { .arena = arena, .prefix = line };
    const char *space = strchr(line, ' '), *string = open_string(line);
    if (*line == '.' && space) {
        find_paths(&search, space + 1, 0);
    } else if (*line == '.') {
        for (const ShellCommand *command = shell_commands; command->name; command++)
            if (matches(&search, command->name))
                ARRAY_PUSH(arena, search.found, command->name);
    } else if (string) {
        find_paths(&search, string, '\'');
    } else {
        search.prefix = strchr(line, '\0');
        while (search.prefix > line && is_name_byte(search.prefix[-1]))
            search.prefix--;
        find_names(&search, whole, session, follows_from(line, search.prefix));
    }
    sort_without_repeats(&search.found);
    return (Completions){ .typed = strlen(search.prefix), .words = search.found };
}
