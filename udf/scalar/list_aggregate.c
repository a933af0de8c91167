/* udf/scalar/list_aggregate.c: any aggregate over the elements of each list, with a group for every row. */
#include "base/list.h"
#include "udf/aggregate.h"
#include "udf/evaluator.h"
#include "udf/scalar/families.h"

typedef struct ListAggregate {
    const Aggregate *aggregate;
    ExprList args; /* Over one column, the elements. */
} ListAggregate;

static void *new_states(ScalarCall *call)
{
    const ListAggregate *bound = call->bound;
    if (!*call->state)
        *call->state = evaluator_new(bound->args.items, bound->args.count);
    return arena_zalloc(call->arena, (size_t)call->count * bound->aggregate->state_size);
}

/* Feeds up to a batch of elements, after `position` others. `groups` has the row of each. */
static bool feed(ScalarCall *call, void *states, Vector elements, const uint32_t *groups, uint32_t count,
                 uint64_t position)
{
    const ListAggregate *bound = call->bound;
    Vector *args = ARENA_NEW(call->arena, Vector, bound->args.count);
    Batch batch = { .count = count, .width = 1, .columns = &elements };
    AggregateContext context = { .arena = call->arena, .position = position, .err = call->err };
    return evaluator_run(*call->state, &batch, call->arena, args, call->err) &&
           aggregate_update(bound->aggregate, states, groups, args, count, &context);
}

static bool finish(ScalarCall *call, void *states)
{
    const ListAggregate *bound = call->bound;
    return aggregate_finish(bound->aggregate, states, call->count, call->arena, &call->result, call->err);
}

static bool run_aggregate(ScalarCall *call)
{
    void *states = new_states(call);
    FlatLists flat =
        lists_flatten(call->arena, type_element(call->args[0].type), call_texts(call, 0), call->count);
    const uint32_t *groups = flat_owners(call->arena, &flat, call->count);
    for (size_t first = 0; first < flat.total; first += BATCH_ROWS)
        if (!feed(call, states, vector_slice(&flat.elements, first), groups + first,
                  (uint32_t)MIN(flat.total - first, BATCH_ROWS), first))
            return false;
    return finish(call, states);
}

static bool run_across_arguments(ScalarCall *call)
{
    void *states = new_states(call);
    for (uint64_t arg = 0; arg < call->arg_count; arg++)
        if (!feed(call, states, call->args[arg], every_row, call->count, arg * BATCH_ROWS))
            return false;
    return finish(call, states);
}

/* list_sum([a, b, c]) is how SQL sums across a row. Its elements become the arguments, and no list is made.
 */
static void spread_written_list(ScalarBinding *binding)
{
    const Expr *list = binding->args[0];
    if (!expr_is_call(list, "list_value") || list->arg_count < 2)
        return;
    binding->arg_count = list->arg_count + binding->absorbed;
    const Expr **args = ARENA_RAW(binding->arena, const Expr *, binding->arg_count);
    for (uint32_t i = 0; i < binding->arg_count; i++)
        args[i] = i < list->arg_count ? list->args[i] : binding->args[1 + i - list->arg_count];
    binding->args = args;
    binding->flags |= FN_SEES_NULLS;
    binding->run = run_across_arguments;
}

/* A row names its aggregate in `data`, or takes the name and further constants as arguments. */
static bool bind_aggregate(ScalarBinding *binding)
{
    for (uint32_t i = 1; i < binding->arg_count; i++)
        if (!binding_constant(binding, i))
            return binding_fail(binding, "the arguments of %s after the list must be constants",
                                binding->function->name);
    const Value *given = binding_constant(binding, 1);
    const char *name = given
                           ? arena_strndup(binding->arena, text_data(&given->text), text_length(&given->text))
                           : binding->function->data;
    if (registry_kind(name) != FUNCTION_AGGREGATE)
        return binding_fail(binding, "\"%s\" is not an aggregate function", name);

    ListAggregate *bound = ARENA_NEW(binding->arena, ListAggregate, 1);
    ARRAY_PUSH(binding->arena, bound->args,
               expr_column(binding->arena, 0, type_element(binding->args[0]->type), binding->span));
    for (uint32_t i = 2; i < binding->arg_count; i++)
        ARRAY_PUSH(binding->arena, bound->args, binding->args[i]);
    bound->aggregate = aggregate_bind(binding->arena, name, &bound->args, binding->span, binding->err);
    if (!bound->aggregate)
        return false;
    binding->result = bound->aggregate->type;
    binding->bound = bound;
    binding->absorbed = binding->arg_count - 1;
    spread_written_list(binding);
    return true;
}

#define AGGREGATE                                                                                            \
    .result = TYPE_ANY, .bind = bind_aggregate, .run = run_aggregate, .release = release_evaluator
#define OF(aggregate) .args = { TYPE_LIST }, AGGREGATE, .flags = FN_CAN_FAIL, .data = (aggregate)

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "list_aggregate", .aliases = "list_aggr array_aggregate array_aggr aggregate",
      .args = { TYPE_LIST, TYPE_TEXT, TYPE_ANY }, .optional = 1, AGGREGATE, .flags = FN_CAN_FAIL | FN_VARIADIC,
      .help = { "list, name, argument", "The named aggregate of the elements.",
                "list_aggregate([1, 2, 3], 'string_agg', '+')", "1+2+3" } },
    { .name = "list_sum", OF("sum"),
      .help = { "list", "The sum of the elements.", "list_sum([1, 2, NULL])", "3" } },
    { .name = "list_avg", OF("avg"), .help = { "list", "The mean of the elements.", "list_avg([1, 2])", "1.5" } },
    { .name = "list_min", OF("min"), .help = { "list", "The smallest element.", "list_min([2, 1, 3])", "1" } },
    { .name = "list_max", OF("max"), .help = { "list", "The largest element.", "list_max([2, 3, 1])", "3" } },
    { .name = "list_count", OF("count"),
      .help = { "list", "The number of elements that are not NULL.", "list_count([1, NULL])", "1" } },
    { .name = "list_median", OF("median"),
      .help = { "list", "The median of the elements.", "list_median([1, 9, 2])", "2.0" } },
    { .name = "list_mode", OF("mode"),
      .help = { "list", "The most frequent element.", "list_mode([1, 2, 2])", "2" } },
    { .name = "list_product", OF("product"),
      .help = { "list", "The product of the elements.", "list_product([2, 3])", "6.0" } },
    { .name = "list_any_value", OF("any_value"),
      .help = { "list", "The first element that is not NULL.", "list_any_value([NULL, 2, 3])", "2" } },
    { .name = "list_bool_and", OF("bool_and"),
      .help = { "list", "Whether every element is true.", "list_bool_and([true, false])", "false" } },
    { .name = "list_bool_or", OF("bool_or"),
      .help = { "list", "Whether some element is true.", "list_bool_or([true, false])", "true" } },
    { .name = "list_stddev_samp", OF("stddev_samp"),
      .help = { "list", "The standard deviation of a sample.", "list_stddev_samp([1, 3, 5])", "2.0" } },
    { .name = "list_stddev_pop", OF("stddev_pop"),
      .help = { "list", "The standard deviation of a whole population.", "list_stddev_pop([1, 3])", "1.0" } },
    { .name = "list_var_samp", OF("var_samp"),
      .help = { "list", "The variance of a sample.", "list_var_samp([1, 3, 5])", "4.0" } },
    { .name = "list_var_pop", OF("var_pop"),
      .help = { "list", "The variance of a whole population.", "list_var_pop([1, 5])", "4.0" } },
};
/* clang-format on */

const ScalarFamily list_aggregate_functions = { "lists", rows, COUNT_OF(rows) };
