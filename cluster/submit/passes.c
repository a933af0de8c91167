/* cluster/submit/passes.c: describes a pass in the staging folder, runs it, and reads what came of it. */
#include "cluster/submit/submission.h"

#include "base/clock.h"
#include "cluster/channel.h"
#include "cluster/whole_file.h"

#define SPLIT_BYTES (128 * MIB)  /* The usual block of HDFS. */
#define REDUCER_BYTES (64 * MIB) /* Blocks are denser than text. */
#define ROW_COST 4               /* In bytes: a constant column takes none, but its rows are work too. */

static const char *const pass_names[] = {
    [PASS_WHOLE] = "map and reduce", [PASS_MAP] = "map", [PASS_REDUCE] = "reduce", [PASS_WRITE] = "write"
};

uint64_t split_bytes(const Submission *submission)
{
    return submission->settings->split_size ? submission->settings->split_size : SPLIT_BYTES;
}

void deal_segments(Submission *submission, TaskSpec pattern, Segments segments, uint32_t side,
                   PlannedTasks *tasks)
{
    Arena *arena = &submission->arena;
    uint64_t share = MIN(split_bytes(submission), REDUCER_BYTES);
    for (uint32_t at = 0; at < segments.count;) {
        Segment *first = &segments.items[at];
        PlannedTask task = { .spec = pattern,
                             .place = { rows_path(arena, submission->broker->staging, first->id, first->task),
                                        first->offset, first->size } };
        task.spec.sides[side].items = first;
        for (uint64_t cost = 0; at < segments.count && cost < share; at++) {
            cost += MAX(segments.items[at].size, (uint64_t)segments.items[at].rows * ROW_COST);
            task.spec.sides[side].count++;
        }
        ARRAY_PUSH(arena, *tasks, task);
    }
}

uint32_t pass_reducers(Submission *submission, const Pass *pass, uint64_t bytes)
{
    if (!pass_partitioner(pass, submission->statement->plan, 0, &submission->arena).key_count)
        return 1;
    return submission->chosen_reducers ? submission->chosen_reducers
                                       : (uint32_t)MIN(1 + bytes / REDUCER_BYTES, MOST_REDUCERS);
}

static bool put(Submission *submission, const char *folder, const char *name, Buffer *bytes, Error *err)
{
    const char *path = arena_printf(&submission->arena, "%s/%s", folder, name);
    bool ok = broker_put(submission->broker, path, bytes_of(bytes), err);
    buffer_free(bytes);
    return ok;
}

static bool put_pass(Submission *submission, const char *folder, Pass *pass, Error *err)
{
    Buffer bytes = { 0 };
    pass_wire(&(Wire){ .out = &bytes }, pass);
    return put(submission, folder, "pass", &bytes, err);
}

static bool put_tasks(Submission *submission, const char *folder, PlannedTask *tasks, uint32_t count,
                      Error *err)
{
    Buffer list = { 0 }, spec = { 0 };
    append_java_int(&list, count);
    for (uint32_t i = 0; i < count; i++) {
        const SplitPlace *place = &tasks[i].place;
        const char *path = place->path && path_is_remote(place->path) ? place->path : "";
        tasks[i].spec.number = i;
        spec.size = 0;
        task_spec_wire(&(Wire){ .out = &spec }, &tasks[i].spec);
        append_java_word(&list, spec.data, spec.size);
        append_java_word(&list, path, strlen(path));
        append_java_long(&list, place->offset);
        append_java_long(&list, place->size);
    }
    buffer_free(&spec);
    return put(submission, folder, "tasks", &list, err);
}

TaskReport report_from(Submission *submission, Bytes bytes)
{
    TaskReport report;
    Wire wire = wire_reader(bytes.data, bytes.size, &submission->arena);
    task_report_wire(&wire, &report);
    return report;
}

/* The engine sees no fault where each node has written to a disk of its own, but a report is then missing. */
static bool read_reports(Submission *submission, const char *output, uint32_t count, TaskReports *reports,
                         Error *err)
{
    Arena *arena = &submission->arena;
    *reports = (TaskReports){ 0 };
    for (uint32_t i = 0; i < count; i++) {
        Bytes bytes;
        if (!whole_file_read(arena_printf(arena, "%s/report-%u", output, i), arena, &bytes, err))
            return error_hint(
                err, "Every node must share that folder. If they do not, use a URI such as hdfs://.");
        ARRAY_PUSH(arena, *reports, report_from(submission, bytes));
    }
    return true;
}

typedef struct Watched {
    Submission *submission;
    const Pass *pass;
    double start;
} Watched;

static void show_progress(void *context, double mapped, double reduced)
{
    const Watched *watched = context;
    const Pass *pass = watched->pass;
    Progress *progress = watched->submission->progress;
    if (mapped < 1)
        watched->submission->map_seconds = clock_seconds() - watched->start;
    if (pass->kind == PASS_MAP || pass->kind == PASS_WHOLE)
        progress->input_bytes = (uint64_t)(mapped * (double)progress->input_total);
    if (pass->kind == PASS_REDUCE || (pass->kind == PASS_WHOLE && mapped >= 1)) {
        progress->reduce_total = MAX(pass->reducers, 1);
        progress->reduced = (uint32_t)(reduced * pass->reducers);
    }
}

bool pass_run(Submission *submission, Pass *pass, PlannedTask *tasks, uint32_t count, const char *output,
              TaskReports *reports, Error *err)
{
    Arena *arena = &submission->arena;
    if (count > MOST_TASKS) {
        error_set(err, ERR_DATA, NO_SPAN, "a job has more than %d splits, which is the limit", MOST_TASKS);
        return error_hint(err, "Choose a larger --split-size.");
    }
    submission->map_seconds = 0;
    pass->id = submission->next;
    submission->next.pass++;
    const char *folder = pass_folder(arena, submission->broker->staging, pass->id);
    EngineJob job = { .name = arena_printf(arena, "mrsql job %u of %u: %s", pass->job + 1,
                                           submission->statement->plan->jobs.count, pass_names[pass->kind]),
                      .pass = folder,
                      .output = output ? output : arena_printf(arena, "%s/out", folder),
                      .reducers = pass->reducers,
                      .on_progress = show_progress,
                      .context = &(Watched){ submission, pass, clock_seconds() } };
    return put_pass(submission, folder, pass, err) && put_tasks(submission, folder, tasks, count, err) &&
           broker_run(&job, err) &&
           read_reports(submission, job.output, pass->reducers ? pass->reducers : count, reports, err);
}

bool pass_run_over(Submission *submission, Pass *pass, const Segments sides[2], uint32_t reducers,
                   const char *output, TaskReports *reports, Error *err)
{
    pass->sample = (Segments){ 0 };
    pass->reducers = reducers > 1 && sides[0].count + sides[1].count > 0 ? reducers : 0;
    if (!pass->reducers)
        return pass_run(submission, pass, &(PlannedTask){ .spec.sides = { sides[0], sides[1] } }, 1, output,
                        reports, err);
    Partitioner partitioner = pass_partitioner(pass, submission->statement->plan, 0, &submission->arena);
    if (!partitioner.by_hash &&
        !rows_sample(submission, partitioner.schema, sides[0], reducers, &pass->sample, err))
        return false;
    PlannedTasks tasks = { 0 };
    for (uint32_t side = 0; side < 2; side++)
        deal_segments(submission, (TaskSpec){ 0 }, sides[side], side, &tasks);
    return pass_run(submission, pass, tasks.items, tasks.count, output, reports, err);
}

void report_absorb(const TaskReport *report, TaskContext *context)
{
    for (uint32_t i = 0; i < report->notes.count; i++)
        note("%s", report->notes.items[i]);
    context->lessons.avoid_broadcast |= report->lessons.avoid_broadcast;
    context->lessons.avoid_large_states |= report->lessons.avoid_large_states;

    const JobCounters *more = &report->counters;
    JobCounters *total = &context->counters;
    total->map_tasks += more->map_tasks;
    total->input_bytes += more->input_bytes;
    total->map_input_rows += more->map_input_rows;
    total->map_output_rows += more->map_output_rows;
    total->combine_output_rows += more->combine_output_rows;
    total->shuffled_bytes += more->shuffled_bytes;
    total->spilled_bytes += more->spilled_bytes;
    total->reduce_groups += more->reduce_groups;
    total->reduce_tasks += more->reduce_tasks;
    total->largest_reduce_rows = MAX(total->largest_reduce_rows, more->largest_reduce_rows);
}

bool report_check(const Submission *submission, const TaskReport *report, Error *err)
{
    if (report->ok)
        return true;
    *err = report->err;
    err->span.source = report->script ? submission->statement->scripts.items[report->script - 1] : NULL;
    return false;
}
