/* formats/source/listing.h: from the paths that a query names to the files of its table. */
#pragma once

#include "formats/source.h"

typedef ARRAY(SourceFile) FileList;

/* Adds the files of one path, in the order of their names: a file, all that a folder holds, or what a glob
 * matches. A folder may add none; any other path that adds none is an error. */
MUST_CHECK bool list_files(Arena *arena, const char *path, uint32_t threads, FileList *files, Error *err);
const char *path_base_name(const char *path);
