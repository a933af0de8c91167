/* cluster/submit/job.c: one job of the plan as passes on the engine. */
#include "base/clock.h"
#include "cluster/channel.h"
#include "cluster/submit/inputs.h"

#define FIRST_WAVE 4 /* Under a LIMIT, a few map tasks are tried before many. */
#define WAVE_GROWTH 16
#define MOST_TOP_ROWS 10000 /* From each map task, for one reducer. */

typedef struct ClusterJob {
    Submission *submission;
    const Job *job;
    TaskContext *context;
    Pass pass;
    Inputs inputs;
    Segments output;
} ClusterJob;

static bool is_listed(const Pass *pass, DatasetId dataset)
{
    for (uint32_t i = 0; i < pass->broadcasts.count; i++)
        if (pass->broadcasts.items[i].dataset == dataset)
            return true;
    return false;
}

/* Tasks check the size of their tables too, but only after each has fetched them. */
static bool list_broadcast(ClusterJob *self, const Operator *probe, const Dataset *rows, Error *err)
{
    PlanLessons *lessons = &self->context->lessons;
    uint64_t size = decoded_size(&probe->join->right, rows->rows, rows->long_bytes);
    if (size > self->submission->settings->memory / 2 && !lessons->avoid_broadcast) {
        lessons->avoid_broadcast = true;
        return error_set(err, ERR_RESTART, probe->join->span, "one side of a join does not fit in memory");
    }
    Broadcasted side = { .dataset = probe->dataset };
    if (!segments_of_dataset(rows, &self->submission->arena, &side.rows, err))
        return false;
    ARRAY_PUSH(&self->submission->arena, self->pass.broadcasts, side);
    return true;
}

static bool list_broadcasts(ClusterJob *self, const Dataset *datasets, Error *err)
{
    for (uint32_t index = 0; index <= self->job->inputs.count; index++) {
        const Pipeline *pipeline = job_pipeline(self->job, index);
        for (uint32_t i = 0; i < pipeline->count; i++) {
            const Operator *op = &pipeline->items[i];
            if (op->kind == OP_PROBE && !is_listed(&self->pass, op->dataset) &&
                !list_broadcast(self, op, &datasets[op->dataset], err))
                return false;
        }
    }
    return true;
}

/* What a map pass has yielded so far. */
typedef struct Mapped {
    Segments sides[2];
    uint64_t rows, wanted;
} Mapped;

static bool accept_mapped(ClusterJob *self, PlannedTask *task, TaskReport report, Mapped *mapped, Error *err)
{
    for (;;) {
        uint64_t rows = mapped->rows + segments_rows(report.rows);
        Confirmation outcome = inputs_confirm(&self->inputs, task, &report, rows >= mapped->wanted, err);
        if (outcome == SPLIT_CONFIRMED) {
            bool is_right = self->job->inputs.items[task->spec.input].is_right;
            segments_append(&self->submission->arena, &mapped->sides[is_right], report.rows);
            mapped->rows = rows;
        }
        if (outcome != SPLIT_MISSED)
            return outcome != SPLIT_FAILED;
        TaskReports again;
        if (!pass_run(self->submission, &self->pass, task, 1, NULL, &again, err))
            return false;
        report = again.items[0];
    }
}

static bool run_map_passes(ClusterJob *self, Mapped *mapped, Error *err)
{
    double start = clock_seconds();
    PlannedTasks tasks = self->inputs.tasks;
    self->pass.kind = PASS_MAP;
    self->pass.reducers = 0;
    uint64_t wave = mapped->wanted == NO_LIMIT ? tasks.count : FIRST_WAVE;
    for (uint32_t next = 0; next < tasks.count && mapped->rows < mapped->wanted; wave *= WAVE_GROWTH) {
        TaskReports reports;
        if (!pass_run(self->submission, &self->pass, tasks.items + next,
                      (uint32_t)MIN(wave, tasks.count - next), NULL, &reports, err))
            return false;
        for (uint32_t i = 0; i < reports.count && mapped->rows < mapped->wanted; i++)
            if (!accept_mapped(self, &tasks.items[next++], reports.items[i], mapped, err))
                return false;
    }
    inputs_finish(&self->inputs);
    self->context->counters.map_seconds += clock_seconds() - start;
    return true;
}

static bool accept_reduced(ClusterJob *self, TaskReports reports, Error *err)
{
    uint64_t rows = 0, wanted = rows_wanted(self->job);
    for (uint32_t i = 0; i < reports.count && rows < wanted; i++) {
        const TaskReport *report = &reports.items[i];
        report_absorb(report, self->context);
        segments_append(&self->submission->arena, &self->output, report->rows);
        rows += segments_rows(report->rows);
        if (rows < wanted && !report_check(self->submission, report, err))
            return false;
    }
    return true;
}

static bool remove_passes(ClusterJob *self, PassId first, PassId end, Error *err)
{
    Submission *submission = self->submission;
    for (PassId id = first; id.pass < end.pass; id.pass++)
        if (!CHANNEL_TELL(err, "remove", pass_folder(&submission->arena, submission->broker->staging, id)))
            return false;
    return true;
}

/* `reducers` is 0 if the mapped rows are to decide. */
static bool map_then_reduce(ClusterJob *self, uint32_t reducers, Error *err)
{
    Submission *submission = self->submission;
    PassId first = submission->next;
    Mapped mapped = { .wanted = NO_LIMIT };
    if (!run_map_passes(self, &mapped, err))
        return false;
    double start = clock_seconds();
    self->pass.kind = PASS_REDUCE;
    if (!reducers)
        reducers = pass_reducers(submission, &self->pass, segments_size(mapped.sides[0]));
    TaskReports reports;
    bool ok = pass_run_over(submission, &self->pass, mapped.sides, reducers, NULL, &reports, err) &&
              accept_reduced(self, reports, err) && remove_passes(self, first, self->pass.id, err);
    self->context->counters.reduce_seconds += clock_seconds() - start;
    return ok;
}

/* If a split has missed its first record, the reducers had wrong rows: the job then runs as two passes,
 * between which a split can be read again. */
static bool run_whole_pass(ClusterJob *self, uint32_t reducers, Error *err)
{
    double start = clock_seconds();
    JobCounters *counters = &self->context->counters, before = *counters;
    PlannedTasks tasks = self->inputs.tasks;
    self->pass.kind = PASS_WHOLE;
    self->pass.reducers = reducers;
    TaskReports reports;
    if (!pass_run(self->submission, &self->pass, tasks.items, tasks.count, NULL, &reports, err))
        return false;
    BytesList mappers = reports.items[0].mappers;
    assert(mappers.count == tasks.count);
    for (uint32_t i = 0; i < tasks.count; i++) {
        TaskReport report = report_from(self->submission, mappers.items[i]);
        Confirmation outcome = inputs_confirm(&self->inputs, &tasks.items[i], &report, false, err);
        if (outcome == SPLIT_FAILED)
            return false;
        if (outcome != SPLIT_CONFIRMED) {
            *counters = before;
            return inputs_split(&self->inputs, err) && map_then_reduce(self, reducers, err);
        }
    }
    inputs_finish(&self->inputs);
    double seconds = clock_seconds() - start, mapping = MIN(self->submission->map_seconds, seconds);
    counters->map_seconds += mapping;
    counters->reduce_seconds += seconds - mapping;
    return accept_reduced(self, reports, err);
}

/* The number of reducers if they need no range bounds; else 0. It does not depend on the splits, since the
 * order of a join's rows follows from it. */
static uint32_t reducers_without_bounds(ClusterJob *self)
{
    const Job *job = self->job;
    bool keeps_few = job->combiner == COMBINE_TOP && !job->group_keys && job->top_count <= MOST_TOP_ROWS;
    uint32_t reducers = pass_reducers(self->submission, &self->pass, keeps_few ? 0 : self->inputs.bytes);
    return reducers == 1 || job->reducer == REDUCE_JOIN ? reducers : 0;
}

static bool run_passes(ClusterJob *self, Error *err)
{
    if (self->job->partitioner == PARTITION_NONE) {
        Mapped mapped = { .wanted = rows_wanted(self->job) };
        bool ok = run_map_passes(self, &mapped, err);
        self->output = mapped.sides[0];
        return ok;
    }
    uint32_t reducers = reducers_without_bounds(self);
    return reducers && self->inputs.tasks.count ? run_whole_pass(self, reducers, err)
                                                : map_then_reduce(self, reducers, err);
}

bool submission_run_job(Submission *submission, const JobRun *run, Error *err)
{
    const Job *job = run->job;
    if (job->limit == 0)
        return true;
    arena_reset(&submission->arena);
    ClusterJob self = { .submission = submission,
                        .job = job,
                        .context = run->context,
                        .pass = { .job = (uint32_t)(job - submission->statement->plan->jobs.items),
                                  .lessons = run->context->lessons },
                        .inputs = { .submission = submission, .run = run } };
    if (!list_broadcasts(&self, run->datasets, err) || !inputs_open(&self.inputs, err))
        return false;
    run->progress->input_total = self.inputs.bytes;
    run->progress->input_bytes = 0;
    run->progress->reduced = 0;
    run->progress->reduce_total = 0;
    bool ok = inputs_split(&self.inputs, err) && run_passes(&self, err) &&
              rows_trim(submission, job, &self.output, err) &&
              segments_to_dataset(self.output, run->rows, submission->settings, err);
    run->context->counters.output_rows += segments_rows(self.output);
    inputs_close(&self.inputs);
    return ok;
}
