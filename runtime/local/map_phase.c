#include "runtime/local/map_phase.h"

#include "runtime/local/phase.h"
#include "runtime/task/pipeline.h"

#define TRUSTED_BYTES (64 * MIB)     /* Once so much input fits its types, rows may be shown. */
#define BYTES_PER_WORKER (256 * KIB) /* With less to do, starting a thread does not pay. */
#define ROWS_PER_WORKER 4096
#define PIPE_ROWS (4 << 20) /* A guess, for each thread. */
#define TASKS_PER_WORKER 8
#define MOST_TASK_ROWS 65536
#define PROGRAM_BYTES (64 * MIB) /* Of input, for each start of a TRANSFORM's program. */
#define PROGRAM_ROWS (1 << 20)

typedef struct MapPhase {
    const JobRun *run;
    MapInput input;
    Output *output;
    uint64_t *splits;
    uint64_t next, task_rows; /* For inputs other than files. */
    uint64_t bytes;
} MapPhase;

static bool claim(void *self, MapSplit *split, bool *exists, Error *err)
{
    MapPhase *phase = self;
    *split = (MapSplit){ .number = (*phase->splits)++, .first = phase->next };
    if (phase->input.scan && !scan_next_split(phase->input.scan, &split->of_files, err))
        return false;
    const Dataset *dataset = phase->input.dataset;
    if (dataset && phase->next < dataset->count)
        split->count = blocks_that_fit(dataset->blocks + phase->next, dataset->count - phase->next,
                                       phase->task_rows, PROGRAM_BYTES);
    else if (!dataset && !phase->input.scan)
        split->count = MIN(phase->task_rows, phase->input.input->row_count - phase->next);
    phase->next += split->count;
    *exists = split->of_files || split->count;
    return true;
}

static void *open_mapper(void *self, TaskContext *task, Stage *output)
{
    return mapper_new(&((MapPhase *)self)->input, task, output);
}

static bool run_mapper(void *self, void *mapper, const MapSplit *split, Error *err)
{
    (void)self;
    return mapper_run(mapper, split, err);
}

static bool drain_mapper(void *mapper, Error *err)
{
    return mapper_drain(mapper, err);
}

static void close_mapper(void *mapper)
{
    mapper_free(mapper);
}

static bool confirm(void *self, const MapSplit *split)
{
    return scan_confirm(((MapPhase *)self)->input.scan, split->of_files);
}

static bool will_confirm(void *self, const MapSplit *split)
{
    return scan_starts_right(((MapPhase *)self)->input.scan, split->of_files);
}

static bool committed(void *self, const MapSplit *split, Error *err)
{
    MapPhase *phase = self;
    SplitFacts facts = split_facts(split->of_files);
    phase->bytes += facts.bytes;
    phase->run->progress->input_bytes += facts.bytes;
    Sink *sink = phase->output->sink;
    return !sink || (phase->bytes < TRUSTED_BYTES && !facts.paused) || sink_release(sink, err);
}

static void explain(void *self, const MapSplit *split, Error *err)
{
    scan_explain_failure(((MapPhase *)self)->input.scan, split->of_files, err);
}

static void discard(void *self, MapSplit *split)
{
    split_free(((MapPhase *)self)->input.scan, split->of_files);
}

static void interrupt(void *self)
{
    scan_interrupt(((MapPhase *)self)->input.scan);
}

static PhaseWork mapping(MapPhase *phase)
{
    return (PhaseWork){ .self = phase,
                        .claim = claim,
                        .open = open_mapper,
                        .run = run_mapper,
                        .close = close_mapper,
                        .drain = drain_mapper };
}

static uint32_t workers_for(const JobRun *run, double amount, double per_worker)
{
    return run->context->settings->split_size ? run->threads
                                              : (uint32_t)MIN(run->threads, 1 + amount / per_worker);
}

/* A split that guessed its start wrongly is read again; with a combiner, so are all that came before it. */
static bool map_until_confirmed(MapPhase *phase, const PhaseWork *work, uint32_t workers, Error *err)
{
    const JobRun *run = phase->run;
    bool from_start = run->job->combiner != COMBINE_NONE;
    size_t blocks_before = from_start ? phase->output->rows->count : 0;
    JobCounters counters_before = run->context->counters;
    for (;;) {
        PhaseEnd end = phase_run(work, workers, phase->output, run->context, err);
        if (end != PHASE_REJECTED)
            return end == PHASE_DONE;
        scan_stop_guessing(phase->input.scan, from_start);
        if (from_start) {
            dataset_truncate(phase->output->rows, blocks_before);
            run->context->counters = counters_before;
            run->progress->input_bytes -= phase->bytes;
            phase->bytes = 0;
        }
    }
}

static bool map_files(MapPhase *phase, Error *err)
{
    const JobRun *run = phase->run;
    const JobInput *input = phase->input.input;
    Source *source = input->source;
    bool is_pipe = source->file_count && source->files[0].info.kind == FILE_STREAM;
    uint32_t workers = is_pipe ? run->threads : workers_for(run, source->bytes, BYTES_PER_WORKER);
    run->context->expected_rows = is_pipe ? PIPE_ROWS : (uint64_t)source->rows / workers;
    Settings settings = *run->context->settings;
    if (pipeline_starts_programs(&input->mapper)) {
        size_t share = is_pipe ? run->context->memory : (size_t)source->bytes / workers + BYTES_PER_WORKER;
        settings.split_size = MIN(MAX(share, MIB), PROGRAM_BYTES);
    }
    phase->input.scan = scan_open(source, input->files.items, input->files.count, input->scan_columns.items,
                                  input->scan_columns.count, &settings);
    if (!phase->output->sink && phase->output->limit == NO_LIMIT)
        scan_allow_large_splits(phase->input.scan);
    PhaseWork work = mapping(phase);
    work.confirm = confirm;
    work.will_confirm = will_confirm;
    work.committed = committed;
    work.explain = explain;
    work.discard = discard;
    work.interrupt = interrupt;
    bool ok = map_until_confirmed(phase, &work, workers, err);
    if (ok)
        scan_finish(phase->input.scan);
    scan_close(phase->input.scan);
    run->context->counters.input_bytes += phase->bytes;
    return ok;
}

static bool map_rows(MapPhase *phase, Error *err)
{
    const JobRun *run = phase->run;
    uint64_t rows = phase->input.dataset ? phase->input.dataset->rows : phase->input.input->row_count;
    uint32_t workers = workers_for(run, (double)rows, ROWS_PER_WORKER);
    run->context->expected_rows = rows / workers;
    size_t split_size = run->context->settings->split_size;
    uint64_t usual = MIN(MAX(rows / workers / TASKS_PER_WORKER, BATCH_ROWS), MOST_TASK_ROWS);
    phase->task_rows = split_size ? MIN(MAX(split_size, rows / BATCH_ROWS), usual) : usual;
    if (pipeline_starts_programs(&phase->input.input->mapper))
        phase->task_rows = MIN(MAX(rows / workers + BATCH_ROWS, MOST_TASK_ROWS), PROGRAM_ROWS);
    PhaseWork work = mapping(phase);
    workers = (uint32_t)MIN(workers, rows / phase->task_rows + 1);
    return phase_run(&work, workers, phase->output, run->context, err) == PHASE_DONE;
}

bool map_phase_run(const JobRun *run, const JobInput *input, uint64_t *splits, Output *output, Error *err)
{
    MapPhase phase = { .run = run,
                       .input = { run->job, input, .broadcasts = run->broadcasts },
                       .output = output,
                       .splits = splits };
    if (input->kind == INPUT_FILES)
        return map_files(&phase, err);
    if (input->kind == INPUT_DATASET || input->kind == INPUT_STORED)
        phase.input.dataset = input->kind == INPUT_STORED ? input->stored : &run->datasets[input->dataset];
    return map_rows(&phase, err);
}
