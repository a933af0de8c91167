/* udf/aggregates/list.c: the aggregates that make a list of their values. */
#include "base/list.h"
#include "udf/aggregates/kept.h"

/* Hive's two leave out NULLs, and give an empty list for no rows. */
enum { LIST_PLAIN, LIST_HIVE, LIST_HIVE_SET };

typedef struct ListRule {
    int64_t limit;
    bool never_null;
} ListRule;

static bool list_summarise(GroupRows rows, Value *value, Error *err)
{
    (void)err;
    const ListRule *rule = rows.aggregate->bound;
    value->is_null = rows.count == 0 && !rule->never_null;
    value->text = list_pack(rows.arena, rows.args, 0, (uint32_t)MIN(rows.count, rule->limit));
    return true;
}

static void use_list(AggregateBinding *binding, ListRule rule)
{
    static const AggregateKernels kernels = {
        .state_size = sizeof(Piece), .update = kept_update, .finish = kept_finish, .summarise = list_summarise
    };
    binding->aggregate->bound = arena_copy(binding->arena, &rule, sizeof rule);
    binding->aggregate->order_matters = true;
    aggregate_use(binding, &kernels, type_list_of(aggregate_arg_type(binding, 0)));
}

/* Makes the aggregate that is bound so far the inner one of a collecting aggregate. */
static void collect_first(AggregateBinding *binding, bool distinct, const SortOrder *order)
{
    const Aggregate *inner = arena_copy(binding->arena, binding->aggregate, sizeof *inner);
    *binding->aggregate = *aggregate_collecting(binding->arena, inner, distinct, order, order != NULL);
}

static bool list_bind(AggregateBinding *binding)
{
    int variant = aggregate_variant(binding->aggregate);
    use_list(binding, (ListRule){ INT64_MAX, variant != LIST_PLAIN });
    if (variant == LIST_PLAIN)
        binding->aggregate->strict_args = 0;
    if (variant == LIST_HIVE_SET)
        collect_first(binding, true, NULL);
    return true;
}

bool aggregate_bind_leading(AggregateBinding *binding, bool descending)
{
    ExprList *args = binding->args;
    int64_t limit;
    if (!aggregate_take_count(binding, &limit))
        return false;
    const Expr *key = args->items[args->count - 1];
    args->count = 1;
    use_list(binding, (ListRule){ limit, false });
    ARRAY_PUSH(binding->arena, *args, key);
    collect_first(binding, false, &(SortOrder){ .descending = descending });
    binding->aggregate->strict_args = UINT32_MAX;
    return true;
}

#define WITH_A_NULL "FROM (VALUES (2), (NULL), (1), (2)) t(n)"

static const AggregateFunction rows[] = {
    { { .name = "list",
        .aliases = "array_agg",
        .parameters = "value",
        .min_args = 1,
        .max_args = 1,
        .summary = "A list of the values in input order, NULLs too.",
        .example = "list(n) " WITH_A_NULL,
        .example_result = "[2, NULL, 1, 2]" },
      .bind = list_bind,
      .variant = LIST_PLAIN },
    { { .name = "collect_list",
        .parameters = "value",
        .min_args = 1,
        .max_args = 1,
        .summary = "A list of the values that are not NULL, in input order.",
        .example = "collect_list(n) " WITH_A_NULL,
        .example_result = "[2, 1, 2]" },
      .bind = list_bind,
      .variant = LIST_HIVE },
    { { .name = "collect_set",
        .parameters = "value",
        .min_args = 1,
        .max_args = 1,
        .summary = "A list of the different values that are not NULL, as they first appear.",
        .example = "collect_set(n) " WITH_A_NULL,
        .example_result = "[2, 1]" },
      .bind = list_bind,
      .variant = LIST_HIVE_SET },
};

const AggregateFamily list_aggregates = { rows, COUNT_OF(rows) };
