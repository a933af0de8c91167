/* runtime/operators/generate.c: turns each row into any number, by unnesting lists or calling a table
 * function. */
#include "base/list.h"
#include "runtime/operators/compute.h"
#include "udf/evaluator.h"

typedef struct Generate {
    Stage stage;
    const Operator *op;
    const TableCall *call; /* NULL if lists are made and then taken apart. */
    ExprList args;
    Evaluator *evaluator;
    const Batch *input;
    Arena arena, scratch, output_scratch;
} Generate;

/* Yields new rows beside the kept columns of the input rows that they came from. */
static bool yield(void *receiver, const Batch *rows, const uint32_t *origins, Error *err)
{
    Generate *generate = receiver;
    const Positions *kept = &generate->op->kept;
    Arena *scratch = &generate->output_scratch;
    arena_reset(scratch);
    Batch result = batch_new(scratch, kept->count + rows->width, rows->count);
    for (uint32_t i = 0; i < kept->count; i++)
        result.columns[i] =
            vector_gather(scratch, &generate->input->columns[kept->items[i]], origins, rows->count);
    for (uint32_t i = 0; i < rows->width; i++) {
        Vector *vector = &result.columns[kept->count + i];
        *vector = rows->columns[i];
        if (vector->nulls && !memchr(vector->nulls, 1, rows->count))
            vector->nulls = NULL;
    }
    return cancel_check(err) && stage_emit(&generate->stage, &result, err);
}

static uint32_t length_of(const Vector *lists, uint32_t row)
{
    return lists->type.id != TYPE_LIST || vector_is_null(lists, row)
               ? 0
               : list_count((const Text *)lists->values + row);
}

static void add_nulls(Vector *vector, uint32_t at, uint32_t count)
{
    memset(vector_at(vector, at), 0, count * type_width(vector->type));
    memset(vector->nulls + at, 1, count);
}

/* Adds `count` elements from `first` of each of one row's lists, of which the longest has `longest`. */
static void add_elements(const Operator *op, const Batch *lists, uint32_t row, uint32_t longest,
                         uint32_t first, uint32_t count, Batch *elements)
{
    for (uint32_t i = 0; i < lists->width; i++) {
        uint32_t length = length_of(&lists->columns[i], row),
                 present = MIN(length - MIN(length, first), count);
        if (present)
            list_read((const Text *)lists->columns[i].values + row, first, present, &elements->columns[i],
                      elements->count);
        if (present < count)
            add_nulls(&elements->columns[i], elements->count + present, count - present);
    }
    for (uint32_t i = 0; op->ordinal && i < count; i++) {
        ((int64_t *)elements->columns[lists->width].values)[elements->count + i] = first + i + 1;
        elements->columns[lists->width].nulls[elements->count + i] = longest == 0;
    }
    elements->count += count;
}

static bool unnest(Generate *generate, const Batch *lists, Error *err)
{
    const Operator *op = generate->op;
    Batch elements = batch_new(&generate->scratch, lists->width + op->ordinal, 0);
    for (uint32_t i = 0; i < elements.width; i++) {
        elements.columns[i] =
            vector_new(&generate->scratch, op->output.types[op->kept.count + i], BATCH_ROWS);
        vector_make_nulls(&generate->scratch, &elements.columns[i], BATCH_ROWS);
    }
    uint32_t origins[BATCH_ROWS];
    for (uint32_t row = 0; row < lists->count; row++) {
        uint32_t longest = 0;
        for (uint32_t i = 0; i < lists->width; i++)
            longest = MAX(longest, length_of(&lists->columns[i], row));
        for (uint32_t first = 0, total = MAX(longest, (uint32_t)op->outer), count; first < total;
             first += count) {
            count = MIN(total - first, BATCH_ROWS - elements.count);
            for (uint32_t i = 0; op->kept.count && i < count; i++)
                origins[elements.count + i] = row;
            add_elements(op, lists, row, longest, first, count, &elements);
            if (elements.count < BATCH_ROWS)
                continue;
            if (!yield(generate, &elements, origins, err))
                return false;
            elements.count = 0;
        }
    }
    return elements.count == 0 || yield(generate, &elements, origins, err);
}

static bool generate_rows(Stage *stage, const Batch *batch, Error *err)
{
    Generate *generate = (Generate *)stage;
    generate->input = batch;
    arena_reset(&generate->scratch);
    Batch args = batch_new(&generate->scratch, generate->args.count, batch->count);
    if (!evaluator_run(generate->evaluator, batch, &generate->scratch, args.columns, err))
        return false;
    return generate->call ? table_function_run(generate->call, &args, yield, generate, err)
                          : unnest(generate, &args, err);
}

static void free_generate(Stage *stage)
{
    Generate *generate = (Generate *)stage;
    evaluator_free(generate->evaluator);
    arena_free(&generate->arena);
    arena_free(&generate->scratch);
    arena_free(&generate->output_scratch);
    memory_free(generate);
}

Stage *generate_stage_new(const Operator *op, Stage *next)
{
    Generate *generate = MEMORY_NEW(Generate, 1);
    *generate =
        (Generate){ .stage = { .push = generate_rows, .free = free_generate, .next = next }, .op = op };
    if (op->kind == OP_UNNEST && op->exprs.count == 1 && !op->outer && !op->ordinal)
        generate->call = table_function_for_list(&generate->arena, op->exprs.items[0], &generate->args);
    if (!generate->call) {
        generate->call = op->call;
        generate->args = op->exprs;
    }
    generate->evaluator = evaluator_new(generate->args.items, generate->args.count);
    return &generate->stage;
}
