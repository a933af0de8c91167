#include "cluster/submit/output.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "cluster/channel.h"
#include "cluster/whole_file.h"
#include "formats/output/destination.h"
#include "formats/output/job_folder.h"

#define LOCAL_SCHEME "file://"

static bool hide_locally(ClusterOutput *output, Error *err)
{
    const char *path = output->destination.path;
    Staging *staging = &output->staging;
    if (!(output->is_folder ? staging_open_folder(staging, path, err)
                            : staging_open_file(staging, path, err)))
        return false;
    const char *here = *staging->hidden == '/' ? "" : getcwd(arena_bytes(&output->arena, PATH_MAX), PATH_MAX);
    if (!here)
        return error_from_errno(err, "write", path);
    output->hidden = arena_printf(&output->arena, "%s%s%s", here, *here ? "/" : "", staging->hidden);
    return true;
}

/* In the nearest folder above that exists, so that missing ones are made only on success. */
static bool hide_remotely(ClusterOutput *output, Error *err)
{
    const char *path = output->destination.path;
    FileInfo info;
    if (!file_info(path, &info, err))
        return false;
    if (!output->is_folder && info.kind == FILE_FOLDER) {
        error_set(err, ERR_IO, NO_SPAN, "will not replace the folder '%s' with a file", path);
        return error_hint(err, "Name a file, or end the path with / to write a job folder.");
    }
    char *folder = arena_strdup(&output->arena, path);
    const char *root = strchr(strstr(folder, "://") + strlen("://"), '/');
    if (!root || last_name(folder) <= root)
        return error_set(err, ERR_IO, NO_SPAN, "cannot replace '%s': it is the root of a file system", path);
    do {
        folder[last_name(folder) - folder] = '\0';
        if (!file_info(folder, &info, err))
            return false;
    } while (info.kind == FILE_MISSING && last_name(folder) > root);
    unsigned long long suffix;
    if (getrandom(&suffix, sizeof suffix, 0) < 0)
        return error_from_errno(err, "write", path);
    output->hidden = arena_printf(&output->arena, "%s.mrsql-%016llx", folder, suffix);
    return true;
}

bool cluster_output_open(ClusterOutput *output, const Destination *destination, const ResultShape *shape,
                         Error *err)
{
    *output = (ClusterOutput){ .destination = *destination, .staging = NO_STAGING };
    output->is_folder = destination_is_folder(destination, shape->part_count || shape->folder_keys.count);
    if (!strncmp(destination->path, LOCAL_SCHEME "/", strlen(LOCAL_SCHEME "/")))
        output->destination.path += strlen(LOCAL_SCHEME);
    const char *path = output->destination.path;
    /* Which name=value folders this run writes is known only at its end. */
    bool may_drop = destination->overwrite || shape->folder_keys.count;
    if (!destination_check(destination, output->is_folder, err) ||
        (output->is_folder && !job_folder_check(path, may_drop, NULL, 0, err)) ||
        !(path_is_remote(path) ? hide_remotely(output, err) : hide_locally(output, err)))
        return false;
    output->holder = arena_printf(&output->arena, "%s.job", output->hidden);
    return CHANNEL_TELL(err, "hold", output->holder) || channel_fail_on("write", path, err);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const PartSummary *)a)->name, ((const PartSummary *)b)->name);
}

/* NULL and the empty string share a name=value folder, so two writers may have given a part the same name. */
static bool needs_one_writer(Arena *arena, PartList parts)
{
    if (parts.count > MAX_PARTS) /* Which that writer refuses. */
        return true;
    if (parts.count < 2)
        return false;
    PartSummary *sorted = arena_copy(arena, parts.items, parts.count * sizeof *sorted);
    qsort(sorted, parts.count, sizeof *sorted, by_name);
    for (uint32_t i = 1; i < parts.count; i++)
        if (by_name(&sorted[i - 1], &sorted[i]) == 0)
            return true;
    return false;
}

static bool write_parts(Submission *submission, Pass *pass, Segments rows, uint32_t writers,
                        const char *folder, Arena *arena, PartList *parts, Error *err)
{
    TaskReports reports;
    if (!pass_run_over(submission, pass, (Segments[2]){ rows }, writers, folder, &reports, err))
        return false;
    *parts = (PartList){ 0 };
    for (const TaskReport *report = reports.items; report < reports.items + reports.count; report++) {
        report_absorb(report, &(TaskContext){ 0 });
        if (!report_check(submission, report, err))
            return false;
        for (uint32_t i = 0; i < report->parts.count; i++) {
            PartSummary part = report->parts.items[i];
            part.name = arena_strdup(arena, part.name);
            ARRAY_PUSH(arena, *parts, part);
        }
    }
    return true;
}

static bool take_path(ClusterOutput *output, const char *result, PartList parts, Error *err)
{
    const char *path = output->destination.path;
    if ((output->is_folder &&
         !job_folder_check(path, output->destination.overwrite, parts.items, parts.count, err)) ||
        !cancel_check(err))
        return false;
    if (!path_is_remote(path))
        return staging_adopt(&output->staging, result, err) && staging_commit(&output->staging, err);
    return CHANNEL_TELL(err, "replace", result, path,
                        arena_printf(&output->arena, "%s.old", output->hidden)) ||
           channel_fail_on("write", path, err);
}

bool cluster_output_write(ClusterOutput *output, Submission *submission, Segments rows, Arena *arena,
                          PartList *parts, Error *err)
{
    const Plan *plan = submission->statement->plan;
    Pass pass = { .kind = PASS_WRITE, .job = plan->jobs.count - 1, .destination = output->destination };
    uint32_t writers = output->is_folder ? pass_reducers(submission, &pass, segments_size(rows)) : 1;
    if (plan->result.part_count)
        writers = MIN(writers, plan->result.part_count);
    const char *folder = arena_printf(&output->arena, "%s/out", output->holder);
    if (!write_parts(submission, &pass, rows, writers, folder, arena, parts, err))
        return false;
    if (needs_one_writer(&output->arena, *parts) &&
        !(CHANNEL_TELL(err, "remove", folder) &&
          write_parts(submission, &pass, rows, 1, folder, arena, parts, err)))
        return false;
    return take_path(output, arena_printf(&output->arena, "%s/" RESULT_NAME, folder), *parts, err);
}

void cluster_output_close(ClusterOutput *output)
{
    if (output->holder)
        broker_discard(output->holder);
    staging_close(&output->staging);
    arena_free(&output->arena);
}
