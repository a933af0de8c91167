/* cluster/task/map.c: one split through the mapper and the combiner. */
#include "cluster/task/task.h"

#include "cluster/whole_file.h"
#include "runtime/task/map_task.h"

typedef struct Collector {
    Stage stage;
    Dataset *rows;
    BlockWriter writer;
    uint64_t limit;
} Collector;

static bool collect(Stage *stage, const Batch *batch, Error *err)
{
    Collector *collector = (Collector *)stage;
    return dataset_append_unflushed(collector->rows, &collector->writer, batch, err) &&
           (collector->rows->rows < collector->limit ||
            error_set(err, ERR_CANCELLED, NO_SPAN, "the limit is reached"));
}

static void count_mapped(Task *task, const Collector *collector)
{
    JobCounters *counters = &task->context.counters;
    counters->spilled_bytes += collector->writer.spilled_bytes;
    for (size_t i = 0; task->job->partitioner != PARTITION_NONE && i < collector->rows->count; i++)
        counters->shuffled_bytes += collector->rows->blocks[i].size;
    if (task->job->combiner != COMBINE_NONE)
        counters->combine_output_rows += collector->rows->rows;
}

static bool map_split(Task *task, const MapInput *input, const MapSplit *split, Dataset *rows, Error *err)
{
    const Job *job = task->job;
    Collector collector = { .stage = { .push = collect },
                            .rows = rows,
                            .writer = { .settings = &task->settings },
                            .limit = job->partitioner == PARTITION_NONE ? rows_wanted(job) : NO_LIMIT };
    Mapper *mapper = mapper_new(input, &task->context, &collector.stage);
    bool ok = (mapper_run(mapper, split, err) && mapper_drain(mapper, err)) || rows->rows >= collector.limit;
    mapper_free(mapper);
    count_mapped(task, &collector);
    return blocks_finish(&collector.writer, true, err) && ok;
}

static bool map_files(Task *task, MapInput *input, MapSplit *split, Dataset *rows, Error *err)
{
    const Source *source = input->input->source;
    input->scan = shipped_scan_open(input->input, &task->settings);
    Wire in = wire_reader(task->spec.split.data, task->spec.split.size, &task->arena);
    split_wire(input->scan, &split->of_files, &in);
    uint64_t bytes = split_facts(split->of_files).bytes;
    task->context.expected_rows = (uint64_t)(source->rows * (double)bytes / MAX(source->bytes, 1));
    task->context.counters.input_bytes = bytes;

    bool ok = map_split(task, input, split, rows, err);

    Buffer outcome = { 0 };
    split_wire(input->scan, &split->of_files, &(Wire){ .out = &outcome });
    task->report.split = bytes_of(&outcome);
    return ok;
}

static bool map_segments(Task *task, MapInput *input, MapSplit *split, Dataset *rows, Error *err)
{
    Dataset fetched = { 0 };
    if (!task_fetch(task, task->spec.sides[0], &fetched, err))
        return false;
    input->dataset = &fetched;
    split->count = fetched.count;
    task->context.expected_rows = fetched.rows;
    bool ok = map_split(task, input, split, rows, err);
    dataset_clear(&fetched);
    return ok;
}

static JobInput rest_after_scan(const JobInput *input)
{
    uint32_t done = scanned_steps(input);
    JobInput rest = { .kind = INPUT_DATASET, .schema = *scanned_schema(input), .is_right = input->is_right };
    if (done < input->mapper.count)
        rest.mapper = (Pipeline){ .items = input->mapper.items + done, .count = input->mapper.count - done };
    return rest;
}

bool task_map(Task *task, Dataset *rows, Error *err)
{
    const TaskSpec *spec = &task->spec;
    const JobInput *planned = &task->job->inputs.items[spec->input];
    JobInput source = spec->is_scanned ? rest_after_scan(planned) : *planned;
    Broadcasts broadcasts = { 0 };
    if (!task_fetch_broadcasts(task, &source.mapper, &broadcasts, err))
        return false;
    MapInput input = { .job = task->job, .input = &source, .broadcasts = &broadcasts };
    MapSplit split = { .number = spec->split_number, .first = spec->first, .count = spec->count };
    task->context.expected_rows = spec->count;
    bool is_listed = source.kind == INPUT_VALUES || source.kind == INPUT_RANGE;
    bool ok = source.kind == INPUT_FILES ? map_files(task, &input, &split, rows, err)
              : is_listed                ? map_split(task, &input, &split, rows, err)
                                         : map_segments(task, &input, &split, rows, err);
    broadcasts_free(&broadcasts);
    return ok;
}
