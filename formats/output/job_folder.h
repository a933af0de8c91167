/* formats/output/job_folder.h: the names inside a job folder, and the rule for replacing one. Reads through
 * base/file.h and changes nothing, so it serves remote folders too. */
#pragma once

#include "base/buffer.h"
#include "formats/sink.h"

#define JOB_SUCCESS_NAME "_SUCCESS"

/* "<folder>part-r-00000<ending>" */
const char *job_folder_part_name(Arena *arena, const char *folder, uint32_t part, const char *ending);
/* Appends "name=value/", escaped as Hive does. */
void job_folder_append_key(Buffer *path, const char *name, const Value *value);

/* Whether whatever is at `path` may be replaced: it is missing, an empty folder, or holds nothing but a
 * finished job's output. Unless `may_drop`, each of its name=value folders must hold one of the `parts`. */
MUST_CHECK bool job_folder_check(const char *path, bool may_drop, const PartSummary *parts, uint32_t count,
                                 Error *err);
