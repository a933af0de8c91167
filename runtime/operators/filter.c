#include "runtime/operators/filter.h"

#include "udf/evaluator.h"

typedef struct Condition {
    Evaluator *evaluator;
    Positions fetches; /* The columns that no earlier condition needs. */
} Condition;

typedef struct Filter {
    Stage stage;
    const Operator *op;
    Condition *conditions; /* And one more, without an evaluator, that fetches what is left to yield. */
    uint32_t *last_use;    /* For each column, 1 + the last condition that needs it; 0 if none does. */
    Batch alive;
    const LazyBatch *input;
    const uint32_t *rows; /* Those of the input that are alive; NULL for all. */
    Arena arena, scratch;
} Filter;

static void note_use(Filter *filter, uint32_t condition, uint32_t column)
{
    if (!filter->last_use[column])
        ARRAY_PUSH(&filter->arena, filter->conditions[condition].fetches, column);
    filter->last_use[column] = condition + 1;
}

static void note_uses(Filter *filter, uint32_t condition, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        note_use(filter, condition, expr->column);
    for (uint32_t i = 0; i < expr->arg_count; i++)
        note_uses(filter, condition, expr->args[i]);
}

/* Narrows the columns that were fetched so far, and are needed again, to `kept`. */
static void keep_rows(Filter *filter, uint32_t condition, const uint32_t *kept, uint32_t count)
{
    for (uint32_t earlier = 0; earlier <= condition; earlier++) {
        const Positions *fetched = &filter->conditions[earlier].fetches;
        for (uint32_t i = 0; i < fetched->count; i++) {
            Vector *vector = &filter->alive.columns[fetched->items[i]];
            if (filter->last_use[fetched->items[i]] > condition + 1)
                *vector = vector_gather(&filter->scratch, vector, kept, count);
        }
    }
    filter->alive.count = count;
}

static bool yield(Filter *filter, Error *err)
{
    const Positions *kept = &filter->op->kept;
    Batch result = batch_new(&filter->scratch, kept->count, filter->alive.count);
    for (uint32_t i = 0; i < kept->count; i++)
        result.columns[i] = filter->alive.columns[kept->items[i]];
    return stage_emit(&filter->stage, &result, err);
}

static bool fetch_yielded(void *owner, uint32_t column, const uint32_t *rows, uint32_t count, Arena *scratch,
                          Vector *vector, Error *err)
{
    const Filter *filter = owner;
    column = filter->op->kept.items[column];
    const Vector *tested = &filter->alive.columns[column];
    if (tested->values) {
        *vector = rows ? vector_gather(scratch, tested, rows, count) : *tested;
        return true;
    }
    if (rows && filter->rows) {
        uint32_t *of_input = ARENA_RAW(scratch, uint32_t, count);
        for (uint32_t i = 0; i < count; i++)
            of_input[i] = filter->rows[rows[i]];
        rows = of_input;
    }
    return filter->input->fetch(filter->input->owner, column, rows ? rows : filter->rows, count, scratch,
                                vector, err);
}

static bool push_lazy(Stage *stage, const LazyBatch *batch, Error *err)
{
    Filter *filter = (Filter *)stage;
    Batch *alive = &filter->alive;
    filter->input = batch;
    filter->rows = NULL;
    alive->count = batch->count;
    arena_reset(&filter->scratch);
    for (uint32_t at = 0; alive->count; at++) {
        const Condition *condition = &filter->conditions[at];
        if (!condition->evaluator && stage->next->push_lazy)
            return stage->next->push_lazy(stage->next, &(LazyBatch){ alive->count, filter, fetch_yielded },
                                          err);
        for (uint32_t i = 0; i < condition->fetches.count; i++) {
            uint32_t column = condition->fetches.items[i];
            if (!batch->fetch(batch->owner, column, filter->rows, alive->count, &filter->scratch,
                              &alive->columns[column], err))
                return false;
        }
        if (!condition->evaluator)
            return yield(filter, err);
        uint32_t *kept = arena_alloc(&filter->scratch, alive->count * sizeof *kept + MEMORY_SLACK), count;
        if (!evaluator_select(condition->evaluator, alive, &filter->scratch, kept, &count, err))
            return false;
        if (count == alive->count)
            continue;
        keep_rows(filter, at, kept, count);
        for (uint32_t i = 0; filter->rows && i < count; i++)
            kept[i] = filter->rows[kept[i]];
        filter->rows = kept;
    }
    return true;
}

static bool fetch_from_batch(void *owner, uint32_t column, const uint32_t *rows, uint32_t count,
                             Arena *scratch, Vector *vector, Error *err)
{
    (void)err;
    const Vector *whole = &((const Batch *)owner)->columns[column];
    *vector = rows ? vector_gather(scratch, whole, rows, count) : *whole;
    return true;
}

static bool push(Stage *stage, const Batch *batch, Error *err)
{
    return push_lazy(stage, &(LazyBatch){ batch->count, (void *)batch, fetch_from_batch }, err);
}

static void free_filter(Stage *stage)
{
    Filter *filter = (Filter *)stage;
    for (uint32_t i = 0; i < filter->op->exprs.count; i++)
        evaluator_free(filter->conditions[i].evaluator);
    arena_free(&filter->arena);
    arena_free(&filter->scratch);
    memory_free(filter);
}

Stage *filter_stage_new(const Operator *op, uint32_t width, Stage *next)
{
    Filter *filter = MEMORY_NEW(Filter, 1);
    *filter = (Filter){ .stage = { .push = push, .push_lazy = push_lazy, .free = free_filter, .next = next },
                        .op = op };
    filter->conditions = ARENA_NEW(&filter->arena, Condition, op->exprs.count + 1);
    filter->last_use = ARENA_NEW(&filter->arena, uint32_t, width);
    filter->alive = batch_new(&filter->arena, width, 0);
    for (uint32_t i = 0; i < op->exprs.count; i++) {
        filter->conditions[i].evaluator = evaluator_new(&op->exprs.items[i], 1);
        note_uses(filter, i, op->exprs.items[i]);
    }
    for (uint32_t i = 0; i < op->kept.count; i++)
        note_use(filter, op->exprs.count, op->kept.items[i]);
    return &filter->stage;
}
