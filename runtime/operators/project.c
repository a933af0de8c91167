#include "runtime/operators/compute.h"
#include "udf/evaluator.h"

typedef struct Project {
    Stage stage;
    const Operator *op;
    Evaluator *evaluator;
    Arena scratch;
} Project;

static bool project_rows(Stage *stage, const Batch *batch, Error *err)
{
    Project *project = (Project *)stage;
    const Operator *op = project->op;
    arena_reset(&project->scratch);
    Vector *results = ARENA_RAW(&project->scratch, Vector, op->exprs.count);
    if (!evaluator_run(project->evaluator, batch, &project->scratch, results, err))
        return false;
    uint32_t at = 0;
    do {
        if (!stage_emit(stage, &(Batch){ batch->count, op->output.count, results + at }, err))
            return false;
        at += op->output.count;
    } while (at < op->exprs.count);
    return true;
}

static void free_project(Stage *stage)
{
    Project *project = (Project *)stage;
    evaluator_free(project->evaluator);
    arena_free(&project->scratch);
    memory_free(project);
}

Stage *project_stage_new(const Operator *op, Stage *next)
{
    Project *project = MEMORY_NEW(Project, 1);
    *project = (Project){ .stage = { .push = project_rows, .free = free_project, .next = next },
                          .op = op,
                          .evaluator = evaluator_new(op->exprs.items, op->exprs.count) };
    return &project->stage;
}
