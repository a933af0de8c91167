/* cluster/task/reduce.c: one reducer's rows, through the local engine's own reduce phase on one thread. */
#include "cluster/task/task.h"

#include "runtime/local/reduce_phase.h"

static bool any_failed(BytesList reports, Arena *arena)
{
    for (uint32_t i = 0; i < reports.count; i++) {
        TaskReport report;
        Wire wire = wire_reader(reports.items[i].data, reports.items[i].size, arena);
        task_report_wire(&wire, &report);
        if (!report.ok)
            return true;
    }
    return false;
}

bool task_reduce(Task *task, Dataset *rows, Error *err)
{
    const Job *job = task->job;
    Dataset lanes[LANE_COUNT] = { 0 };
    if (!task_fetch_lanes(task, lanes, err) ||
        !dataset_bytes(&lanes[LANE_REPORTS], &task->arena, &task->report.mappers, err))
        return false;
    if (any_failed(task->report.mappers, &task->arena))
        return true; /* The submitter reads those reports first. */
    Broadcasts broadcasts = { 0 };
    if (!task_fetch_broadcasts(task, &job->finisher, &broadcasts, err))
        return false;
    Progress unwatched = { 0 };
    JobRun run = {
        .job = job, .broadcasts = &broadcasts, .threads = 1, .context = &task->context, .progress = &unwatched
    };
    Output output = {
        .schema = &job->output, .settings = &task->settings, .rows = rows, .limit = rows_wanted(job)
    };
    uint64_t row_count = lanes[LANE_ROWS].rows + lanes[LANE_RIGHT].rows;
    bool ok = reduce_phase_run(&run, lanes, &output, err);
    output_close(&output);
    /* The user knows the engine's reducers, not the pieces that each is cut into here. */
    task->context.counters.reduce_tasks = 1;
    task->context.counters.largest_reduce_rows = row_count;
    return ok;
}
