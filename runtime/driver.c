/* runtime/driver.c: what spans a plan's jobs: their order, its loops, and how long each dataset lives. */
#include "runtime/driver.h"

#include "runtime/engine.h"
#include "runtime/reducer.h"
#include "runtime/store/extent.h"
#include "runtime/store/table.h"

/* A small budget gets fewer threads, since each needs buffers of its own. */
#define MEMORY_PER_THREAD (16 * MIB)
#define LEAST_THREADS 4
#define LEAST_STAGE_MEMORY (16 * KIB)

typedef struct Driver {
    Run *run;
    const Plan *plan;
    uint32_t threads;
    Dataset *datasets;
    uint32_t *last_reader; /* For each dataset, the last job that needs it. */
    Broadcasts broadcasts;
} Driver;

static void visit_inputs(Driver *driver, uint32_t index,
                         void (*visit)(Driver *driver, uint32_t job, DatasetId dataset))
{
    const Job *job = &driver->plan->jobs.items[index];
    for (uint32_t i = 0; i <= job->inputs.count; i++) {
        if (i < job->inputs.count && job->inputs.items[i].kind == INPUT_DATASET)
            visit(driver, index, job->inputs.items[i].dataset);
        const Pipeline *pipeline = job_pipeline(job, i);
        for (uint32_t at = 0; at < pipeline->count; at++)
            if (pipeline->items[at].kind == OP_PROBE)
                visit(driver, index, pipeline->items[at].dataset);
    }
}

static void note_reader(Driver *driver, uint32_t job, DatasetId dataset)
{
    driver->last_reader[dataset] = job;
}

/* A dataset that is about to change. */
static Dataset *for_writing(Driver *driver, DatasetId dataset)
{
    broadcasts_forget(&driver->broadcasts, dataset);
    return &driver->datasets[dataset];
}

static void drop_if_done(Driver *driver, uint32_t job, DatasetId dataset)
{
    if (driver->last_reader[dataset] == job)
        dataset_clear(for_writing(driver, dataset));
}

static bool can_restart(const Plan *plan)
{
    for (const Job *job = plan->jobs.items; job < plan->jobs.items + plan->jobs.count; job++)
        for (uint32_t i = 0; i < job->inputs.count; i++)
            if (job->inputs.items[i].kind == INPUT_FILES && !source_can_restart(job->inputs.items[i].source))
                return false;
    return true;
}

/* A group that proves too large has the statement planned again, so the pipes that are read up to then must
 * be kept whole, as if for a second scan. */
static void prepare_for_restart(const Run *run, const Job *job)
{
    bool may_restart = false;
    for (const Job *later = job; later < run->plan->jobs.items + run->plan->jobs.count; later++)
        may_restart |= job_may_outgrow_memory(later, *run->lessons);
    for (uint32_t i = 0; may_restart && i < job->inputs.count; i++)
        if (job->inputs.items[i].kind == INPUT_FILES)
            source_expect_scans(job->inputs.items[i].source, 2);
}

static bool run_job(Driver *driver, uint32_t index, Error *err)
{
    Run *run = driver->run;
    const Job *job = &driver->plan->jobs.items[index];
    run->progress.job = index;
    /* Half the budget is for tasks, and a task has two large stages at most. */
    TaskContext context = { .settings = run->settings,
                            .memory = MAX(run->settings->memory / 4 / driver->threads, LEAST_STAGE_MEMORY),
                            .lessons = *run->lessons,
                            .counters = run->counters[index] };
    prepare_for_restart(run, job);
    if (!can_restart(driver->plan)) /* It is too late to learn anything. */
        context.lessons = (PlanLessons){ true, true };
    JobRun job_run = { job,      driver->datasets,          &driver->broadcasts, driver->threads,
                       &context, .progress = &run->progress };
    if (job->output_kind == OUTPUT_RESULT) {
        job_run.sink = run->sink;
        job_run.rows = run->rows;
    } else {
        job_run.rows = for_writing(driver, job->dataset);
        dataset_clear(job_run.rows);
    }
    bool ok = cancel_check(err);
    if (run->run_job)
        ok = ok && run->run_job(&job_run, err);
    else
        ok = ok &&
             broadcasts_prepare(&driver->broadcasts, job, driver->datasets, run->settings, &context.lessons,
                                err) &&
             local_run_job(&job_run, err);
    run->counters[index] = context.counters;
    if (ok && job == run->shown_job && !run->run_job)
        dataset_share(run->shown_rows, job_run.rows);
    if (!ok)
        *run->lessons = context.lessons;
    if (!ok && err->kind == ERR_RESTART && !can_restart(driver->plan))
        err->kind = ERR_DATA;
    return ok;
}

/* The outermost loop that starts at `job` and lies within `outer`, which may be NULL. */
static const Loop *loop_at(const Plan *plan, uint32_t job, const Loop *outer)
{
    const Loop *found = NULL;
    for (const Loop *loop = plan->loops.items; loop < plan->loops.items + plan->loops.count; loop++) {
        bool is_inside = !outer || (loop != outer && loop->end_job <= outer->end_job);
        if (loop->first_job == job && is_inside && (!found || loop->end_job > found->end_job))
            found = loop;
    }
    return found;
}

static bool run_jobs(Driver *driver, const Loop *within, Error *err);

/* Writes the blocks from `first` on again as full ones. Each small round has left a block of its own, which
 * takes far more memory than its rows. */
static bool join_small_blocks(Driver *driver, const Loop *loop, size_t first, Error *err)
{
    const Schema *schema = &driver->plan->jobs.items[loop->end_job - 1].output;
    Dataset *all = &driver->datasets[loop->all], joined = { 0 };
    BlockWriter writer = { .settings = driver->run->settings };
    Table table = { 0 };
    bool ok = true;
    for (size_t at = first, taken; ok && at < all->count; at += taken) {
        taken = blocks_that_fit(all->blocks + at, all->count - at, BATCH_ROWS, MIB);
        ok = table_load(&table, schema, all->blocks + at, taken, 0, err) &&
             dataset_append(&joined, &writer, &table.rows, err);
    }
    table_free(&table);
    block_writer_close(&writer);
    dataset_truncate(all, first);
    dataset_move(all, &joined);
    return ok;
}

static bool run_loop(Driver *driver, const Loop *loop, Error *err)
{
    const Dataset *all = &driver->datasets[loop->all], *working = &driver->datasets[loop->working];
    dataset_clear(for_writing(driver, loop->all));
    for (size_t settled = 0; working->rows;) {
        dataset_share(for_writing(driver, loop->all), working);
        if (all->rows >= loop->enough_rows)
            break;
        bool holds_rows = !driver->run->run_job;
        if (holds_rows && all->count - settled >= BATCH_ROWS) {
            if (working->count == 1 && !join_small_blocks(driver, loop, settled, err))
                return false;
            settled = all->count;
        }
        if (!run_jobs(driver, loop, err))
            return false;
        dataset_clear(for_writing(driver, loop->working));
        dataset_move(&driver->datasets[loop->working], for_writing(driver, loop->produced));
    }
    return true;
}

/* One round of a loop, or the whole plan if that is NULL. */
static bool run_jobs(Driver *driver, const Loop *within, Error *err)
{
    uint32_t end = within ? within->end_job : driver->plan->jobs.count;
    for (uint32_t job = within ? within->first_job : 0, next; job < end; job = next) {
        const Loop *loop = loop_at(driver->plan, job, within);
        if (loop ? !run_loop(driver, loop, err) : !run_job(driver, job, err))
            return false;
        next = loop ? loop->end_job : job + 1;
        for (uint32_t done = job; !within && done < next; done++)
            visit_inputs(driver, done, drop_if_done);
    }
    return true;
}

bool run_plan(Run *run, Error *err)
{
    const Plan *plan = run->plan;
    size_t affordable = MAX(run->settings->memory / MEMORY_PER_THREAD, LEAST_THREADS);
    Driver driver = { .run = run,
                      .plan = plan,
                      .threads = (uint32_t)MIN(run->settings->threads, affordable),
                      .datasets = MEMORY_NEW(Dataset, plan->dataset_count),
                      .last_reader = MEMORY_NEW(uint32_t, plan->dataset_count) };
    for (uint32_t job = 0; job < plan->jobs.count; job++)
        visit_inputs(&driver, job, note_reader);
    run->rows = run->keep_rows ? MEMORY_NEW(Dataset, 1) : NULL;

    bool ok = run_jobs(&driver, NULL, err);

    if (!ok) {
        dataset_free(run->rows);
        run->rows = NULL;
    }
    broadcasts_free(&driver.broadcasts);
    for (DatasetId dataset = 0; dataset < plan->dataset_count; dataset++)
        dataset_clear(&driver.datasets[dataset]);
    memory_free(driver.datasets);
    memory_free(driver.last_reader);
    extents_trim(driver.threads);
    return ok;
}
