/* udf/scalar/list_aggregate.c: any aggregate over the elements of each list, with a group for every row. */
#include "base/list.h"
#include "udf/aggregate.h"
#include "udf/evaluator.h"
#include "udf/scalar/families.h"

typedef struct ListAggregate {
    const Aggregate *aggregate;
    ExprList args; /* Over one column, the elements. */
} ListAggregate;

/* Elements on their way to the aggregate, a batch at a time. */
typedef struct Feed {
    ScalarCall *call;
    void *states;
    Vector elements;
    uint32_t groups[BATCH_ROWS], count;
    AggregateContext context;
} Feed;

static bool flush(Feed *feed)
{
    ScalarCall *call = feed->call;
    const ListAggregate *bound = call->bound;
    Batch batch = { .count = feed->count, .width = 1, .columns = &feed->elements };
    Vector *args = ARENA_NEW(call->arena, Vector, bound->args.count);
    bool ok = !feed->count || (evaluator_run(*call->state, &batch, call->arena, args, call->err) &&
                               aggregate_update(bound->aggregate, feed->states, feed->groups, args,
                                                feed->count, &feed->context));
    feed->context.position += feed->count;
    feed->count = 0;
    return ok;
}

static bool run_aggregate(ScalarCall *call)
{
    const ListAggregate *bound = call->bound;
    if (!*call->state)
        *call->state = evaluator_new(bound->args.items, bound->args.count);
    Feed feed = { .call = call,
                  .states = arena_zalloc(call->arena, (size_t)call->count * bound->aggregate->state_size),
                  .elements = vector_new(call->arena, type_element(call->args[0].type), BATCH_ROWS),
                  .context = { .arena = call->arena, .err = call->err } };
    vector_make_nulls(call->arena, &feed.elements, BATCH_ROWS);
    for (uint32_t i = 0; i < call->count; i++) {
        const Text *list = &call_texts(call, 0)[i];
        for (uint32_t done = 0, total = list_count(list); done < total;) {
            uint32_t step = MIN(total - done, BATCH_ROWS - feed.count);
            list_read(list, done, step, &feed.elements, feed.count);
            for (done += step; step; step--)
                feed.groups[feed.count++] = i;
            if (feed.count == BATCH_ROWS && !flush(&feed))
                return false;
        }
    }
    return flush(&feed) && aggregate_finish(bound->aggregate, feed.states, call->count, call->arena,
                                            &call->result, call->err);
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
    return true;
}

#define AGGREGATE                                                                                            \
    .result = TYPE_ANY, .bind = bind_aggregate, .run = run_aggregate, .release = release_evaluator
#define OF(aggregate) .args = { TYPE_LIST }, AGGREGATE, .flags = FN_CAN_FAIL, .data = (aggregate)

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "list_aggregate", .aliases = "list_aggr array_aggregate",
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
};
/* clang-format on */

const ScalarFamily list_aggregate_functions = { "lists", rows, COUNT_OF(rows) };
