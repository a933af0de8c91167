#include "runtime/local/phase.h"

#include <pthread.h>

#include "runtime/pool.h"

/* The oldest task writes its text while that is still in the cache. */
#define EARLY_WRITE_BYTES (256 * KIB)
#define MOST_WAITING_BYTES (64 * MIB)

typedef struct Task {
    uint64_t turn;
    MapSplit split;
    Share share;
    bool is_claimed, is_done, is_ok;
    Error err;
} Task;

typedef struct Phase Phase;

typedef struct Worker {
    Stage output;
    Phase *phase;
    TaskContext context;
    BlockWriter writer;
    Task *task;
    Task last; /* For what drain() yields. */
    bool filled_limit;
} Worker;

struct Phase {
    const PhaseWork *work;
    Output *output;
    Worker *workers;
    Task *tasks; /* A ring, by turn. */
    uint32_t window;

    pthread_mutex_t claim_lock; /* Held over claim(), which may be slow. Taken before `lock`. */
    uint64_t claimed;

    pthread_mutex_t lock;
    pthread_cond_t advanced;
    _Atomic uint64_t committed;
    bool is_committing, no_more_tasks;
    atomic_bool ended;
    PhaseEnd end;
    Task *failed;
};

static bool wait_for_turn(Phase *phase, const Task *task)
{
    pthread_mutex_lock(&phase->lock);
    while (phase->committed != task->turn && !phase->ended)
        pthread_cond_wait(&phase->advanced, &phase->lock);
    pthread_mutex_unlock(&phase->lock);
    return !phase->ended;
}

/* The oldest task has the output to itself. A later one waits for that once its text is as large as it may
 * hold. */
static bool write_early(Worker *worker, Error *err)
{
    Phase *phase = worker->phase;
    Task *task = worker->task;
    size_t size = share_text_size(&task->share);
    bool must = size >= MAX(MIN(worker->context.memory, MOST_WAITING_BYTES), EARLY_WRITE_BYTES);
    if (!must && (size < EARLY_WRITE_BYTES || phase->committed != task->turn))
        return true;
    const PhaseWork *work = phase->work;
    if (!wait_for_turn(phase, task) || (work->will_confirm && !work->will_confirm(work->self, &task->split)))
        return error_set(err, ERR_CANCELLED, NO_SPAN, "the task was abandoned");
    return output_take(phase->output, &task->share, err);
}

static bool collect(Stage *stage, const Batch *batch, Error *err)
{
    Worker *worker = (Worker *)stage;
    const Output *output = worker->phase->output;
    if (!task_goes_on(&worker->context, err) ||
        !share_add(&worker->task->share, output, &worker->writer, batch, err))
        return false;
    worker->filled_limit = share_fills_limit(&worker->task->share, output);
    return worker->filled_limit ? error_set(err, ERR_CANCELLED, NO_SPAN, "the task has yielded enough")
                                : write_early(worker, err);
}

static void discard(const PhaseWork *work, Task *task)
{
    if (task->is_claimed && work->discard)
        work->discard(work->self, &task->split);
    task->is_claimed = false;
}

/* False if the phase ends with this task. */
static bool commit(Phase *phase, Task *task)
{
    const PhaseWork *work = phase->work;
    if (task->is_claimed && work->confirm && !work->confirm(work->self, &task->split)) {
        phase->end = PHASE_REJECTED;
        return false;
    }
    /* Under a limit, rows that come before an error may be all that is needed, as they would be in a smaller
     * task. */
    bool may_fill = phase->output->limit != NO_LIMIT;
    bool is_taken = (task->is_ok || may_fill) && output_take(phase->output, &task->share, &task->err);
    if (is_taken && output_is_full(phase->output))
        return false;
    if (is_taken && task->is_ok &&
        (!work->committed || work->committed(work->self, &task->split, &task->err))) {
        discard(work, task);
        return true;
    }
    phase->end = PHASE_FAILED;
    phase->failed = task;
    return false;
}

/* `is_last` says that no later task need be started. */
static void finish(Phase *phase, Task *task, bool is_last)
{
    pthread_mutex_lock(&phase->lock);
    task->is_done = true;
    phase->no_more_tasks |= is_last;
    while (!phase->is_committing && !phase->ended &&
           (task = &phase->tasks[phase->committed % phase->window])->is_done) {
        phase->is_committing = true;
        pthread_mutex_unlock(&phase->lock);
        bool goes_on = commit(phase, task);
        if (!goes_on && phase->work->interrupt)
            phase->work->interrupt(phase->work->self);
        pthread_mutex_lock(&phase->lock);
        phase->is_committing = task->is_done = false;
        phase->ended = !goes_on;
        phase->committed++;
        pthread_cond_broadcast(&phase->advanced);
    }
    pthread_mutex_unlock(&phase->lock);
}

/* The next task, or NULL if there is none. If it could not be described, it is a task that has failed. */
static Task *claim(Phase *phase)
{
    pthread_mutex_lock(&phase->claim_lock);
    pthread_mutex_lock(&phase->lock);
    while (phase->claimed - phase->committed >= phase->window && !phase->ended)
        pthread_cond_wait(&phase->advanced, &phase->lock);
    bool exists = !phase->ended && !phase->no_more_tasks;
    pthread_mutex_unlock(&phase->lock);

    Task *task = &phase->tasks[phase->claimed % phase->window];
    if (exists) {
        task->turn = phase->claimed;
        task->is_ok = phase->work->claim(phase->work->self, &task->split, &exists, &task->err);
        task->is_claimed = task->is_ok && exists;
        exists |= !task->is_ok;
        phase->claimed += exists;
        if (!task->is_claimed) {
            pthread_mutex_lock(&phase->lock);
            phase->no_more_tasks = true;
            pthread_mutex_unlock(&phase->lock);
        }
    }
    pthread_mutex_unlock(&phase->claim_lock);
    return exists ? task : NULL;
}

static void serve(void *context, uint32_t number)
{
    Phase *phase = context;
    const PhaseWork *work = phase->work;
    Worker *worker = &phase->workers[number];
    void *runner = NULL;
    bool is_sound = true;
    for (Task *task; is_sound && (task = worker->task = claim(phase));) {
        if (!runner)
            runner = work->open(work->self, &worker->context, &worker->output);
        is_sound = task->is_ok && work->run(work->self, runner, &task->split, &task->err);
        task->is_ok = is_sound || worker->filled_limit;
        finish(phase, task, !is_sound);
    }
    worker->task = &worker->last;
    if (runner && is_sound && work->drain && !phase->ended)
        worker->last.is_ok = work->drain(runner, &worker->last.err);
    if (runner)
        work->close(runner);
}

static void add_context(TaskContext *total, const Worker *worker)
{
    const JobCounters *counters = &worker->context.counters;
    total->counters.map_tasks += counters->map_tasks;
    total->counters.map_input_rows += counters->map_input_rows;
    total->counters.map_output_rows += counters->map_output_rows;
    total->counters.reduce_tasks += counters->reduce_tasks;
    total->counters.reduce_groups += counters->reduce_groups;
    total->counters.largest_reduce_rows =
        MAX(total->counters.largest_reduce_rows, counters->largest_reduce_rows);
    total->counters.spilled_bytes += counters->spilled_bytes + worker->writer.spilled_bytes;
    total->lessons.avoid_large_states |= worker->context.lessons.avoid_large_states;
}

static void conclude(Phase *phase, uint32_t workers, TaskContext *context, Error *err)
{
    const PhaseWork *work = phase->work;
    if (phase->failed) {
        *err = phase->failed->err;
        if (phase->failed->is_claimed && work->explain)
            work->explain(work->self, &phase->failed->split, err);
    }
    for (Worker *worker = phase->workers; worker < phase->workers + workers; worker++) {
        if (!phase->ended &&
            !(worker->last.is_ok && output_take(phase->output, &worker->last.share, &worker->last.err))) {
            *err = worker->last.err;
            phase->end = PHASE_FAILED;
            phase->ended = true;
        }
        add_context(context, worker);
        share_free(&worker->last.share);
        block_writer_close(&worker->writer);
    }
    for (Task *task = phase->tasks; task < phase->tasks + phase->window; task++) {
        discard(work, task);
        share_free(&task->share);
    }
}

PhaseEnd phase_run(const PhaseWork *work, uint32_t workers, Output *output, TaskContext *context, Error *err)
{
    Phase phase = { .work = work,
                    .output = output,
                    .window = workers == 1 ? 1 : workers * (output->sink ? 2 : 4),
                    .claim_lock = PTHREAD_MUTEX_INITIALIZER,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .advanced = PTHREAD_COND_INITIALIZER };
    phase.workers = MEMORY_NEW(Worker, workers);
    phase.tasks = MEMORY_NEW(Task, phase.window);
    for (Worker *worker = phase.workers; worker < phase.workers + workers; worker++) {
        worker->output.push = collect;
        worker->phase = &phase;
        worker->context = *context;
        worker->context.counters = (JobCounters){ 0 };
        worker->context.abandoned = &phase.ended;
        worker->writer.settings = context->settings;
        worker->last.is_ok = true;
    }
    pool_run(workers, serve, &phase);
    conclude(&phase, workers, context, err);
    memory_free(phase.workers);
    memory_free(phase.tasks);
    return phase.end;
}
