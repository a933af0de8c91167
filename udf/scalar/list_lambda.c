/* udf/scalar/list_lambda.c: the functions that apply a lambda to the elements of a list. The elements of a
 * whole batch of lists are evaluated together, so a short list costs no more for each than a long one. */
#include "base/cancel.h"
#include "base/list.h"
#include "udf/evaluator.h"
#include "udf/lambda.h"
#include "udf/scalar/families.h"
#include "udf/scalar/list_builder.h"

typedef struct BoundLambda {
    const Expr *body;
    bool has_initial;
} BoundLambda;

/* The elements of the call's lists. A NULL list has none, and makes the result NULL. */
static FlatLists flatten_argument(ScalarCall *call)
{
    const Vector *given = &call->args[0];
    Text *lists = arena_copy(call->arena, given->values, call->count * sizeof *lists);
    for (uint32_t i = 0; given->nulls && i < call->count; i++)
        lists[i] = given->nulls[i] ? (Text){ 0 } : lists[i];
    return lists_flatten(call->arena, type_element(given->type), lists, call->count);
}

/* The body's values for up to a batch of `elements`, which lie in the lists of `rows`. */
static bool evaluate_body(ScalarCall *call, const FlatLists *flat, const uint32_t *elements,
                          const uint32_t *rows, uint32_t count, Vector *result)
{
    Arena *scratch = call->arena;
    const BoundLambda *lambda = call->bound;
    if (!*call->state)
        *call->state = evaluator_new(&lambda->body, 1);
    Batch batch = batch_new(scratch, LAMBDA_PARAMETERS + call->arg_count - 1, count);
    batch.columns[LAMBDA_ELEMENT] = vector_gather(scratch, &flat->elements, elements, count);
    batch.columns[LAMBDA_INDEX] = vector_new(scratch, TYPE(TYPE_BIGINT), count);
    int64_t *indexes = batch.columns[LAMBDA_INDEX].values;
    for (uint32_t i = 0; i < count; i++)
        indexes[i] = elements[i] - flat->starts[rows[i]] + 1;
    if (call->function->variant == LAMBDA_REDUCE)
        batch.columns[LAMBDA_TOTAL] = vector_gather(scratch, &call->result, rows, count);
    for (uint32_t arg = 1; arg < call->arg_count; arg++)
        batch.columns[LAMBDA_PARAMETERS + arg - 1] = vector_gather(scratch, &call->args[arg], rows, count);
    return cancel_check(call->err) && evaluator_run(*call->state, &batch, scratch, result, call->err);
}

static bool evaluate_each(ScalarCall *call, const FlatLists *flat, Vector *results)
{
    const uint32_t *rows = flat_owners(call->arena, flat, call->count);
    *results = vector_new(call->arena, ((const BoundLambda *)call->bound)->body->type, flat->total);
    for (size_t first = 0; first < flat->total; first += BATCH_ROWS) {
        uint32_t elements[BATCH_ROWS], count = (uint32_t)MIN(flat->total - first, BATCH_ROWS);
        for (uint32_t i = 0; i < count; i++)
            elements[i] = (uint32_t)first + i;
        Vector some;
        if (!evaluate_body(call, flat, elements, rows + first, count, &some))
            return false;
        vector_scatter(call->arena, results, flat->total, &some, elements, count);
    }
    return true;
}

/* Leaves the elements that passed their test. */
static void keep_passed(ScalarCall *call, FlatLists *flat, const Vector *tests)
{
    uint32_t *kept = ARENA_RAW(call->arena, uint32_t, flat->total), count = 0;
    const uint8_t *passed = tests->values;
    for (uint32_t i = 0, k = 0; i < call->count; i++) {
        for (uint32_t end = flat->starts[i + 1]; k < end; k++) {
            kept[count] = k;
            count += passed[k] & !vector_is_null(tests, k);
        }
        flat->starts[i + 1] = count;
    }
    flat->elements = vector_gather(call->arena, &flat->elements, kept, count);
}

static bool run_each(ScalarCall *call)
{
    FlatLists flat = flatten_argument(call);
    Vector values;
    if (!evaluate_each(call, &flat, &values))
        return false;
    if (call->function->variant == LAMBDA_FILTER)
        keep_passed(call, &flat, &values);
    else
        flat.elements = values;
    call->result.nulls = call->args[0].nulls;
    return call_store_lists(call, &flat);
}

/* Starts the totals in the result. Without an initial value, the second argument is the first element. */
static void start_totals(ScalarCall *call)
{
    vector_scatter(call->arena, &call->result, call->count, &call->args[1], every_row, call->count);
    for (uint32_t i = 0; i < call->count; i++)
        if (vector_is_null(&call->args[0], i))
            call_set_null(call, i);
}

/* Round n takes the nth element of every list that has one. */
static bool run_reduce(ScalarCall *call)
{
    FlatLists flat = flatten_argument(call);
    start_totals(call);
    uint32_t rows[BATCH_ROWS], elements[BATCH_ROWS] = { 0 }, count = call->count;
    memcpy(rows, every_row, count * sizeof *rows);
    for (uint32_t round = !((const BoundLambda *)call->bound)->has_initial;; round++) {
        uint32_t left = 0;
        for (uint32_t i = 0; i < count; i++) {
            rows[left] = rows[i];
            elements[left] = flat.starts[rows[i]] + round;
            left += elements[left] < flat.starts[rows[left] + 1];
        }
        count = left;
        Vector totals;
        if (count == 0 || !evaluate_body(call, &flat, elements, rows, count, &totals))
            return count == 0;
        vector_scatter(call->arena, &call->result, call->count, &totals, rows, count);
    }
}

static bool reads_parameter(const Expr *expr, Lambda lambda)
{
    for (uint32_t i = 0; expr->reads_column && i < expr->arg_count; i++)
        if (reads_parameter(expr->args[i], lambda))
            return true;
    return expr->kind == EXPR_COLUMN && expr->column - lambda.first_column < LAMBDA_PARAMETERS;
}

/* `expr` over the lambda's own columns. A part that reads no parameter joins `args`, and is then computed
 * once for each list; unless it might fail, on a row whose elements never reach it. */
static const Expr *capture(Arena *arena, const Expr *expr, Lambda lambda, ExprList *args)
{
    if (!expr->reads_column)
        return expr;
    if (!expr->can_fail && !expr->is_volatile && !reads_parameter(expr, lambda)) {
        uint32_t arg = 1;
        while (arg < args->count && !expr_equal(args->items[arg], expr))
            arg++;
        if (arg == args->count)
            ARRAY_PUSH(arena, *args, expr);
        return expr_column(arena, LAMBDA_PARAMETERS + arg - 1, expr->type, expr->span);
    }
    if (expr->kind == EXPR_COLUMN)
        return expr_column(arena, expr->column - lambda.first_column, expr->type, expr->span);
    const Expr **parts = ARENA_RAW(arena, const Expr *, expr->arg_count);
    for (uint32_t i = 0; i < expr->arg_count; i++)
        parts[i] = capture(arena, expr->args[i], lambda, args);
    return expr_with_args(arena, expr, parts);
}

/* Makes the second argument the total before the first round. */
static bool start_reduction(Arena *arena, ExprList *args, Type total, Span span, Error *err)
{
    if (args->count == 1)
        ARRAY_PUSH(arena, *args, expr_unary(arena, "list_first", args->items[0], span, err));
    if (args->items[1])
        args->items[1] = expr_cast(arena, args->items[1], total, CAST_EXACT, span, err);
    return args->items[1];
}

/* A second row for list_reduce, so that calls with and without an initial value never compare equal. */
static const ScalarFunction reduce_from_initial = { .name = "list_reduce",
                                                    .flags = FN_SEES_NULLS,
                                                    .run = run_reduce,
                                                    .release = release_evaluator,
                                                    .variant = LAMBDA_REDUCE };

const Expr *expr_lambda_call(Arena *arena, const char *name, ExprList args, Lambda lambda, Span span,
                             Error *err)
{
    BoundLambda *bound = ARENA_NEW(arena, BoundLambda, 1);
    bound->has_initial = args.count > 1;
    const ScalarFunction *function =
        bound->has_initial ? &reduce_from_initial : registry_find_scalar(name)->function;
    Type result = function->variant == LAMBDA_FILTER ? args.items[0]->type : lambda.body->type;
    if (function->variant == LAMBDA_TRANSFORM && result.depth == UINT8_MAX) {
        error_set(err, ERR_BIND, span, "lists are nested more than %d deep", UINT8_MAX);
        return NULL;
    }
    if (function->variant == LAMBDA_REDUCE && !start_reduction(arena, &args, result, span, err))
        return NULL;
    if (function->variant == LAMBDA_FILTER &&
        !(lambda.body = expr_cast(arena, lambda.body, TYPE(TYPE_BOOL), CAST_STRICT, span, err)))
        return NULL;
    bound->body = capture(arena, lambda.body, lambda, &args);
    ScalarBinding binding = binding_new(arena, function, args.items, args.count, span, err);
    binding.result = function->variant == LAMBDA_TRANSFORM ? type_list_of(result) : result;
    binding.flags |= (bound->body->can_fail ? FN_CAN_FAIL : 0) | (bound->body->is_volatile ? FN_VOLATILE : 0);
    binding.bound = bound;
    binding.body = bound->body;
    return expr_from_binding(&binding);
}

bool lambda_has_initial(const Expr *call)
{
    return ((const BoundLambda *)call->bound)->has_initial;
}

static bool refuse_plain_call(ScalarBinding *binding)
{
    binding_fail(binding, "the second argument of %s must be a lambda", binding->function->name);
    return error_hint(binding->err, "For example: %s.", binding->function->help.example);
}

LambdaKind lambda_kind(const char *name)
{
    const ScalarOverload *overload = registry_find_scalar(name);
    return overload && overload->function->bind == refuse_plain_call ? (LambdaKind)overload->function->variant
                                                                     : LAMBDA_NONE;
}

#define APPLIES(kind)                                                                                        \
    .result = TYPE_LIST, .flags = FN_SEES_NULLS, .bind = refuse_plain_call, .release = release_evaluator,    \
    .variant = (kind)

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "list_transform", .aliases = "array_transform list_apply array_apply apply",
      .args = { TYPE_LIST, TYPE_ANY }, APPLIES(LAMBDA_TRANSFORM), .run = run_each,
      .help = { "list, lambda", "The lambda's value for each element; also written [x + 1 FOR x IN list].",
                "list_transform([5, 7], lambda x, i: x * i)", "[5, 14]" } },
    { .name = "list_filter", .aliases = "array_filter filter", .args = { TYPE_LIST, TYPE_ANY },
      APPLIES(LAMBDA_FILTER), .run = run_each,
      .help = { "list, lambda", "The elements for which the lambda is true.",
                "list_filter([1, 2, 3], lambda x: x <> 2)", "[1, 3]" } },
    { .name = "list_reduce", .aliases = "array_reduce reduce", .args = { TYPE_LIST, TYPE_ANY, TYPE_ANY },
      .optional = 1, APPLIES(LAMBDA_REDUCE), .run = run_reduce,
      .help = { "list, lambda, initial", "Folds the elements from the first. NULL if there is nothing to fold.",
                "list_reduce([2, 3, 4], lambda total, x: total * x)", "24" } },
};
/* clang-format on */

const ScalarFamily list_lambda_functions = { "lists", rows, COUNT_OF(rows) };
