#include "runtime/task/pipeline.h"

#include "runtime/operators/compute.h"
#include "runtime/operators/filter.h"
#include "runtime/transform.h"

static Stage *stage_new(const Operator *op, uint32_t width, const Broadcasts *broadcasts, TaskContext *task,
                        Stage *next)
{
    switch (op->kind) {
    case OP_FILTER:
        return filter_stage_new(op, width, next);
    case OP_PROJECT:
    case OP_EXPAND:
        return project_stage_new(op, next);
    case OP_UNNEST:
    case OP_TABLE_FUNCTION:
        return generate_stage_new(op, next);
    case OP_PROBE:
        return probe_stage_new(op->join, broadcasts_find(broadcasts, op), next);
    default:
        return transform_stage_new(op, task, next);
    }
}

Stage *pipeline_new(const Pipeline *pipeline, uint32_t width, const Broadcasts *broadcasts, TaskContext *task,
                    Stage *end)
{
    Stage *first = end;
    for (uint32_t i = pipeline->count; i-- > 0;)
        first = stage_new(&pipeline->items[i], i ? pipeline->items[i - 1].output.count : width, broadcasts,
                          task, first);
    return first;
}

bool stages_flush(Stage *first, const Stage *end, Error *err)
{
    for (Stage *stage = first; stage != end; stage = stage->next)
        if (stage->flush && !stage->flush(stage, err))
            return false;
    return true;
}

void stages_free(Stage *first, const Stage *end)
{
    for (Stage *stage = first, *next; stage != end; stage = next) {
        next = stage->next;
        stage->free(stage);
    }
}

typedef struct Counting {
    Stage stage;
    uint64_t *count;
} Counting;

static bool count_rows(Stage *stage, const Batch *batch, Error *err)
{
    *((Counting *)stage)->count += batch->count;
    return stage_emit(stage, batch, err);
}

static void free_counting(Stage *stage)
{
    memory_free(stage);
}

Stage *counting_stage_new(uint64_t *count, Stage *next)
{
    Counting *counting = MEMORY_NEW(Counting, 1);
    *counting = (Counting){ { .push = count_rows, .free = free_counting, .next = next }, count };
    return &counting->stage;
}

bool pipeline_starts_programs(const Pipeline *pipeline)
{
    for (uint32_t i = 0; i < pipeline->count; i++)
        if (pipeline->items[i].kind == OP_TRANSFORM)
            return true;
    return false;
}
