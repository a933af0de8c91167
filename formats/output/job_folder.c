#include "formats/output/job_folder.h"

#include <stdlib.h>

#include "base/cancel.h"
#include "base/convert.h"
#include "base/file.h"
#include "formats/output/destination.h"

#define PART_DIGITS 5

const char *job_folder_part_name(Arena *arena, const char *folder, uint32_t part, const char *ending)
{
    return arena_printf(arena, "%spart-r-%0*u%s", folder, PART_DIGITS, part, ending);
}

static void append_escaped(Buffer *path, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)text[i];
        if (c < ' ' || strchr("\x7F\"#%'*/:=?[\\]^{", c))
            buffer_printf(path, "%%%02X", c);
        else
            buffer_append_char(path, (char)c);
    }
}

void job_folder_append_key(Buffer *path, const char *name, const Value *value)
{
    if (*name == '_' || *name == '.') /* Readers would skip the folder as hidden. */
        buffer_printf(path, "%%%02X", *name++);
    append_escaped(path, name, strlen(name));
    buffer_append_char(path, '=');

    Value plain = *value;
    if (plain.type.id == TYPE_DOUBLE)
        plain.real += 0.0; /* -0.0 equals 0.0, and so shares its folder. */
    Buffer text = { 0 };
    if (!plain.is_null)
        format_value(&text, &plain);
    if (text.size)
        append_escaped(path, text.data, text.size);
    else
        buffer_append_string(path, "__HIVE_DEFAULT_PARTITION__");
    buffer_free(&text);
    buffer_append_char(path, '/');
}

/* A part, the success mark, or the checksum file that Hadoop keeps beside either. */
static bool is_job_file(const char *name)
{
    const char *end = name + strlen(name);
    if (name[0] == '.' && end - name > 5 && strcmp(end - 4, ".crc") == 0) {
        name++;
        end -= 4;
    }
    if ((size_t)(end - name) == strlen(JOB_SUCCESS_NAME) &&
        !memcmp(name, JOB_SUCCESS_NAME, (size_t)(end - name)))
        return true;
    if (strncmp(name, "part-", 5) != 0)
        return false;
    name += 5;
    if ((name[0] == 'r' || name[0] == 'm') && name[1] == '-')
        name += 2;
    size_t digits = strspn(name, "0123456789");
    return digits >= PART_DIGITS && is_part_ending(name + digits, (size_t)(end - name) - digits);
}

static bool is_key_folder(const FolderEntry *entry)
{
    return entry->kind == FILE_FOLDER && !strchr("_.=", entry->name[0]) && strchr(entry->name, '=');
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int by_prefix(const void *prefix, const void *name)
{
    return strncmp(prefix, *(const char *const *)name, strlen(prefix));
}

typedef struct Survey {
    Arena arena;
    const char *path;
    ARRAY(const char *) folders; /* Relative, each ended by a slash; the first is "". */
    bool is_finished, is_empty;
} Survey;

static bool survey_folder(Survey *survey, const char *folder, Error *err)
{
    Arena arena = { 0 };
    FolderListing listing = { 0 };
    const char *path = *folder ? arena_printf(&arena, "%s/%s", survey->path, folder) : survey->path;
    bool ok = cancel_check(err) && folder_list(&arena, path, &listing, err);
    for (uint32_t i = 0; ok && i < listing.count; i++) {
        const FolderEntry *entry = &listing.items[i];
        survey->is_empty = false;
        survey->is_finished |= !*folder && strcmp(entry->name, JOB_SUCCESS_NAME) == 0;
        if (is_key_folder(entry)) {
            ARRAY_PUSH(&survey->arena, survey->folders,
                       arena_printf(&survey->arena, "%s%s/", folder, entry->name));
        } else if (entry->kind != FILE_REGULAR || !is_job_file(entry->name)) {
            error_set(err, ERR_IO, NO_SPAN,
                      "will not replace '%s': it holds '%s%s', which is not a job's output", survey->path,
                      folder, entry->name);
            ok = error_hint(err, "Choose another folder, or move what it holds.");
        }
    }
    arena_free(&arena);
    return ok;
}

static bool check_none_dropped(Survey *survey, const PartSummary *parts, uint32_t count, Error *err)
{
    const char **names = ARENA_NEW(&survey->arena, const char *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        names[i] = parts[i].name;
    qsort(names, count, sizeof *names, by_text);
    for (uint32_t i = 1; i < survey->folders.count; i++) {
        if (!bsearch(survey->folders.items[i], names, count, sizeof *names, by_prefix)) {
            error_set(err, ERR_IO, NO_SPAN,
                      "will not replace '%s': this run does not write its partition '%s'", survey->path,
                      survey->folders.items[i]);
            return error_hint(err, "Add --overwrite to drop such partitions, or choose another folder.");
        }
    }
    return true;
}

bool job_folder_check(const char *path, bool may_drop, const PartSummary *parts, uint32_t count, Error *err)
{
    FileInfo info;
    if (!file_info(path, &info, err))
        return false;
    if (info.kind == FILE_MISSING)
        return true;
    if (info.kind != FILE_FOLDER) {
        error_set(err, ERR_IO, NO_SPAN, "will not replace the file '%s' with a job folder", path);
        return error_hint(err, "Choose another path, or add --merge to write the parts as one file.");
    }

    Survey survey = { .path = path, .is_empty = true };
    ARRAY_PUSH(&survey.arena, survey.folders, "");
    bool ok = true;
    for (uint32_t i = 0; ok && i < survey.folders.count; i++) {
        ok = survey_folder(&survey, survey.folders.items[i], err);
        if (ok && !survey.is_empty && !survey.is_finished) {
            error_set(err, ERR_IO, NO_SPAN,
                      "will not replace '%s': it has no " JOB_SUCCESS_NAME
                      " file, so it is not a finished job's output",
                      path);
            ok = error_hint(err, "Choose another folder, or remove this one.");
        }
    }
    ok = ok && (may_drop || check_none_dropped(&survey, parts, count, err));
    arena_free(&survey.arena);
    return ok;
}
