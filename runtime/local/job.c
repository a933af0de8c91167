/* runtime/local/job.c: the local engine: a job's map phases, one for each input, then its reduce phase. */
#include "base/clock.h"
#include "runtime/local/map_phase.h"
#include "runtime/local/reduce_phase.h"
#include "runtime/reducer.h"

static void start_progress(const JobRun *run)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < run->job->inputs.count; i++) {
        const JobInput *input = &run->job->inputs.items[i];
        if (input->kind == INPUT_FILES && input->files.count)
            total += (uint64_t)(input->source->bytes * input->files.count / input->source->file_count);
    }
    run->progress->input_bytes = 0;
    run->progress->input_total = total;
    run->progress->reduced = run->progress->reduce_total = 0;
}

/* The number of the input after which no file is left to check. */
static uint32_t end_of_files(const Job *job)
{
    uint32_t end = job->inputs.count;
    while (end && job->inputs.items[end - 1].kind != INPUT_FILES)
        end--;
    return end;
}

/* `sides` has an output for the right side of a join too. */
static bool map_inputs(const JobRun *run, Output *sides, Error *err)
{
    double start = clock_seconds();
    uint64_t splits = 0;
    uint32_t unchecked = end_of_files(run->job);
    bool ok = true;
    for (uint32_t i = 0; ok && i < run->job->inputs.count && !output_is_full(sides); i++) {
        const JobInput *input = &run->job->inputs.items[i];
        sides->is_final = i >= unchecked;
        ok = map_phase_run(run, input, &splits, &sides[input->is_right], err);
    }
    run->context->counters.map_seconds += clock_seconds() - start;
    return ok;
}

static void count_shuffled(JobCounters *counters, const Job *job, const Dataset *rows)
{
    for (size_t i = 0; i < rows->count; i++)
        counters->shuffled_bytes += rows->blocks[i].size;
    if (job->combiner != COMBINE_NONE)
        counters->combine_output_rows += rows->rows;
}

static bool map_and_reduce(const JobRun *run, Output *output, Error *err)
{
    Dataset mapped[2] = { 0 };
    Output sides[2] = { { .rows = &mapped[0], .limit = NO_LIMIT },
                        { .rows = &mapped[1], .limit = NO_LIMIT } };
    bool ok = map_inputs(run, sides, err);
    for (int side = 0; side < 2; side++)
        count_shuffled(&run->context->counters, run->job, &mapped[side]);
    output->is_final = !job_may_outgrow_memory(run->job, run->context->lessons);
    ok = ok && reduce_phase_run(run, mapped, output, err);
    dataset_clear(&mapped[0]);
    dataset_clear(&mapped[1]);
    return ok;
}

bool local_run_job(const JobRun *run, Error *err)
{
    const Job *job = run->job;
    start_progress(run);
    Output output = { &job->output, run->context->settings, run->sink, run->rows,
                      job->offset,  .limit = job->limit };
    bool ok =
        output_is_full(&output) || (job->partitioner == PARTITION_NONE ? map_inputs(run, &output, err)
                                                                       : map_and_reduce(run, &output, err));
    run->context->counters.output_rows += output_row_count(&output);
    run->context->counters.write_seconds += output.write_seconds;
    output_close(&output);
    return ok;
}
