#include "runtime/task/map_task.h"

#include "runtime/combiner.h"
#include "runtime/store/table.h"
#include "runtime/task/pipeline.h"

#define ROW_POSITION_BITS 35 /* Below the split's number. */

struct Mapper {
    const MapInput *input;
    TaskContext *task;
    Stage *first, *combiner, *output; /* Without a combiner, the last two are the same. */
    Stage *lazy;                      /* The first stage, if it can choose which fields to parse. */
    SplitReader *reader;
    Table table;
    Arena scratch;
};

static Stage *combiner_new(const Job *job, TaskContext *task, Stage *output)
{
    if (job->combiner == COMBINE_NONE)
        return output;
    if (job->combiner == COMBINE_BUNDLE)
        return bundler_new(job, task, output);
    return job->combiner == COMBINE_TOP ? top_combiner_new(job, task, output)
                                        : aggregate_combiner_new(job, task, output);
}

Mapper *mapper_new(const MapInput *input, TaskContext *task, Stage *output)
{
    const Pipeline *pipeline = &input->input->mapper;
    Mapper *mapper = MEMORY_NEW(Mapper, 1);
    *mapper = (Mapper){ .input = input, .task = task, .output = output };
    mapper->combiner = combiner_new(input->job, task, output);
    Stage *first = pipeline_new(pipeline, input->input->schema.count, input->broadcasts, task,
                                counting_stage_new(&task->counters.map_output_rows, mapper->combiner));
    mapper->first = counting_stage_new(&task->counters.map_input_rows, first);
    if (input->scan) {
        mapper->reader = reader_new(input->scan);
        mapper->lazy = first->push_lazy ? first : NULL;
    }
    mapper->table.columns = input->input->columns.items;
    return mapper;
}

static bool fetch_field(void *reader, uint32_t column, const uint32_t *rows, uint32_t count, Arena *scratch,
                        Vector *vector, Error *err)
{
    return reader_column(reader, column, rows, count, scratch, vector, err);
}

static bool push_records(Mapper *mapper, uint32_t count, Error *err)
{
    if (mapper->lazy) {
        mapper->task->counters.map_input_rows += count;
        return mapper->lazy->push_lazy(mapper->lazy, &(LazyBatch){ count, mapper->reader, fetch_field }, err);
    }
    arena_reset(&mapper->scratch);
    Batch batch = batch_new(&mapper->scratch, mapper->input->input->schema.count, count);
    for (uint32_t column = 0; column < batch.width; column++)
        if (!reader_column(mapper->reader, column, NULL, count, &mapper->scratch, &batch.columns[column],
                           err))
            return false;
    return mapper->first->push(mapper->first, &batch, err);
}

static bool read_files(Mapper *mapper, Split *split, Error *err)
{
    bool ok = reader_start(mapper->reader, split, err);
    for (uint32_t count = 1; ok && count;)
        ok = task_goes_on(mapper->task, err) && reader_next(mapper->reader, &count, err) &&
             (count == 0 || push_records(mapper, count, err));
    reader_stop(mapper->reader);
    return ok;
}

static Vector listed_column(Arena *scratch, const JobInput *input, uint32_t column, uint64_t first,
                            uint32_t count)
{
    Vector vector = vector_new(scratch, input->schema.types[column], count);
    if (input->kind == INPUT_RANGE) {
        uint64_t *values = vector.values, step = (uint64_t)input->step,
                 start = (uint64_t)input->start + first * step;
        for (uint64_t row = 0; row < count; row++)
            values[row] = start + row * step;
        return vector;
    }
    for (uint32_t row = 0; row < count; row++)
        vector_set(scratch, &vector, count, row,
                   &input->values[(first + row) * input->schema.count + column]);
    return vector;
}

/* VALUES and range(). */
static bool read_listed(Mapper *mapper, const MapSplit *split, Error *err)
{
    const JobInput *input = mapper->input->input;
    for (uint64_t done = 0; done < split->count; done += BATCH_ROWS) {
        arena_reset(&mapper->scratch);
        Batch batch =
            batch_new(&mapper->scratch, input->schema.count, (uint32_t)MIN(split->count - done, BATCH_ROWS));
        for (uint32_t column = 0; column < batch.width; column++)
            batch.columns[column] =
                listed_column(&mapper->scratch, input, column, split->first + done, batch.count);
        if (!task_goes_on(mapper->task, err) || !mapper->first->push(mapper->first, &batch, err))
            return false;
    }
    return true;
}

static bool read_split(Mapper *mapper, const MapSplit *split, Error *err)
{
    const MapInput *input = mapper->input;
    if (input->scan)
        return read_files(mapper, split->of_files, err);
    if (input->dataset)
        return blocks_push(input->dataset->blocks + split->first, split->count, &input->input->schema,
                           &mapper->table, mapper->first, err);
    return read_listed(mapper, split, err);
}

bool mapper_run(Mapper *mapper, const MapSplit *split, Error *err)
{
    mapper->task->position = split->number << ROW_POSITION_BITS;
    mapper->task->counters.map_tasks++;
    Stage *lasting = mapper->input->job->combiner == COMBINE_BUNDLE ? mapper->output : mapper->combiner;
    return read_split(mapper, split, err) && stages_flush(mapper->first, lasting, err);
}

bool mapper_drain(Mapper *mapper, Error *err)
{
    return stages_flush(mapper->combiner, mapper->output, err);
}

void mapper_free(Mapper *mapper)
{
    stages_free(mapper->first, mapper->output);
    reader_free(mapper->reader);
    table_free(&mapper->table);
    arena_free(&mapper->scratch);
    memory_free(mapper);
}
