/* cli/sql_text.c: loads scripts, refusing at once what is binary or endless. */
#include "cli/sql_text.h"

#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"

#define MAX_SCRIPT_BYTES (64 * MIB)
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static bool read_script(const File *file, Buffer *text, Error *err)
{
    for (;;) {
        char *bytes = buffer_reserve(text, 16 * KIB);
        size_t got;
        if (!file_read(file, bytes, 16 * KIB, &got, err))
            return false;
        if (!got)
            return true;
        if (memchr(bytes, '\0', got)) {
            error_set(err, ERR_SYNTAX, NO_SPAN, "script '%s' holds a NUL byte", file->path);
            return error_hint(err, "A script is text, saved as UTF-8.");
        }
        text->size += got;
        if (text->size > MAX_SCRIPT_BYTES)
            return error_set(err, ERR_SYNTAX, NO_SPAN, "script '%s' is longer than the limit of %zu MiB",
                             file->path, MAX_SCRIPT_BYTES / MIB);
    }
}

bool sql_text_load(SqlText *sql, const char *path, Arena *arena, Error *err)
{
    bool from_stdin = !strcmp(path, "-");
    File file = { STDIN_FILENO, "stdin" };
    if (!from_stdin && !file_open(&file, path, NULL, err))
        return false;
    Buffer buffer = { 0 };
    bool loaded = read_script(&file, &buffer, err);
    if (loaded) {
        const char *text = buffer_string(&buffer);
        size_t mark = strlen(BYTE_ORDER_MARK);
        sql->path = arena_strdup(arena, file.path);
        sql->text = arena_strdup(arena, strncmp(text, BYTE_ORDER_MARK, mark) == 0 ? text + mark : text);
    }
    buffer_free(&buffer);
    file_close(&file);
    /* Standard input is used up. Opened the wrong way round, it fails a query instead of reading as empty. */
    return loaded && (!from_stdin || file_open_output(&file, "/dev/null", O_WRONLY, err));
}

static bool has_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot, ending);
}

bool path_is_hive_script(const char *path)
{
    return has_ending(path, ".hql");
}

static bool names_mrsql_as_interpreter(const char *path)
{
    /* The kernel only hands over a file that is executable, and opening a pipe would disturb it. */
    Error ignored;
    FileInfo info;
    File file;
    if (access(path, X_OK) != 0 || !file_info(path, &info, &ignored) || info.kind != FILE_REGULAR ||
        !file_open(&file, path, NULL, &ignored))
        return false;
    char start[256] = { 0 };
    size_t got;
    bool was_read = file_read_at(&file, start, sizeof start - 1, 0, &got, &ignored);
    file_close(&file);
    start[strcspn(start, "\n")] = '\0';
    return was_read && !strncmp(start, "#!", 2) && strstr(start, "mrsql");
}

bool path_is_script(const char *path)
{
    return has_ending(path, ".sql") || path_is_hive_script(path) || names_mrsql_as_interpreter(path);
}
