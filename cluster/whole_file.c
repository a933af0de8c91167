#include "cluster/whole_file.h"

#include <fcntl.h>

bool whole_file_read(const char *path, Arena *arena, Bytes *bytes, Error *err)
{
    File file;
    FileInfo info;
    if (!file_open(&file, path, &info, err))
        return false;
    char *text = arena_zalloc(arena, info.size + 1);
    *bytes = (Bytes){ .data = text };
    bool ok = info.kind == FILE_MISSING ? error_set(err, ERR_IO, NO_SPAN, "file '%s' does not exist", path)
                                        : file_read_at(&file, text, info.size, 0, &bytes->size, err);
    file_close(&file);
    return ok;
}

bool whole_file_write(const char *path, Bytes bytes, Error *err)
{
    File file;
    bool ok = file_open_output(&file, path, O_CREAT | O_TRUNC, err) &&
              file_write(&file, bytes.data, bytes.size, err) && file_close_output(&file, err);
    file_close(&file);
    return ok;
}

const char *last_name(const char *path)
{
    const char *name = strchr(path, '\0');
    while (name > path && name[-1] == '/')
        name--;
    while (name > path && name[-1] != '/')
        name--;
    return name;
}
