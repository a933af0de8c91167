/* udf/aggregates/pick.c: the aggregates that pick one row's value: first, last, arg_min and their like.
 *
 * A state holds its row's position, which settles ties. So the result does not depend on how the rows were
 * split over tasks, nor on the order in which states are merged. */
#include "base/compare.h"
#include "udf/aggregates/function.h"

#define NO_ROW 0

typedef struct Pick {
    Cell value;
    uint64_t claim; /* From the row's position: the highest claim wins. */
    bool is_null;
} Pick;

/* A text key comes first, so that the state starts with its texts. Any other comes last. */
typedef struct KeyedLayout {
    Type key_type;
    size_t key_offset, pick_offset;
} KeyedLayout;

static bool wants_max(const Aggregate *aggregate)
{
    return aggregate_variant(aggregate) & EXTREME_MAX;
}

static bool holds_text(Type type)
{
    return type_storage(type) == STORAGE_TEXT;
}

/* Stores field by field: a Pick that is built apart and then copied stalls on its own stores. */
static ALWAYS_INLINE void pick_row(Pick *pick, const Vector *values, size_t width, size_t row, uint64_t claim)
{
    pick->claim = claim;
    pick->is_null = vector_is_null(values, row);
    if (width == sizeof(int64_t))
        pick->value.integer = ((const int64_t *)values->values)[row];
    else if (pick->is_null)
        pick->value.wide = 0;
    else
        pick->value = cell_load(values->values, width, row);
}

static void pick_copy(Pick *pick, const Pick *source, AggregateSources from)
{
    *pick = *source;
    if (holds_text(from.aggregate->type))
        pick->value.text = text_keep(from.context->arena, &source->value.text);
}

static bool finish_picks(const char *first_pick, AggregateOutput out)
{
    size_t width = type_width(out.aggregate->type);
    for (size_t i = 0; i < out.count; i++) {
        const Pick *pick = (const Pick *)(first_pick + i * out.aggregate->state_size);
        cell_store(out.values, width, i, pick->value);
        out.nulls[i] = pick->is_null || pick->claim == NO_ROW;
    }
    return true;
}

/* first, last and any_value. */

static bool end_update(void *states, AggregateInput in)
{
    Vector values = in.args[0];
    size_t width = type_width(values.type);
    uint64_t position = in.context->position + 1, flip = wants_max(in.aggregate) ? 0 : UINT64_MAX;
    bool changed = false;
    for (size_t i = 0; i < in.count; i++) {
        uint64_t claim = (position + in.origins[i]) ^ flip;
        Pick *pick = state_of(states, in, i);
        if (claim > pick->claim) {
            pick_row(pick, &values, width, i, claim);
            changed = true;
        }
    }
    if (changed && holds_text(values.type))
        aggregate_keep_borrowed(&((Pick *)states)->value.text, values.values, in);
    return true;
}

static bool end_update_one(void *state, AggregateInput in)
{
    uint32_t row = wants_max(in.aggregate) ? in.count - 1 : 0;
    Vector value = vector_slice(&in.args[0], row);
    return end_update(
        state, (AggregateInput){ in.aggregate, &value, in.groups, in.origins + row, 1, in.context, 0 });
}

static bool end_merge(void *states, AggregateSources from)
{
    Pick *picks = states;
    const Pick *sources = from.states;
    for (size_t i = 0; i < from.count; i++)
        if (sources[i].claim > picks[from.groups[i]].claim)
            pick_copy(&picks[from.groups[i]], &sources[i], from);
    return true;
}

static bool end_finish(const void *states, AggregateOutput out)
{
    return finish_picks(states, out);
}

static void start_binding(AggregateBinding *binding)
{
    Aggregate *aggregate = binding->aggregate;
    aggregate->order_matters = true;
    aggregate->text_count = holds_text(aggregate_arg_type(binding, 0));
    if (aggregate_variant(aggregate) & EXTREME_KEEPS_NULL)
        aggregate->strict_args &= ~1U;
}

static bool end_bind(AggregateBinding *binding)
{
    static const AggregateKernels kernels = { .state_size = sizeof(Pick),
                                              .update = end_update,
                                              .update_one = end_update_one,
                                              .merge = end_merge,
                                              .finish = end_finish };
    start_binding(binding);
    return aggregate_use(binding, &kernels, aggregate_arg_type(binding, 0));
}

/* arg_min and arg_max. */

static ALWAYS_INLINE int compare_keys(Type type, Storage storage, Cell a, Cell b)
{
    if (storage == STORAGE_INT64 || storage == STORAGE_BYTE)
        return (a.integer > b.integer) - (a.integer < b.integer);
    if (storage == STORAGE_DOUBLE)
        return (double_rank(a.real) > double_rank(b.real)) - (double_rank(a.real) < double_rank(b.real));
    if (storage == STORAGE_INT128)
        return (a.wide > b.wide) - (a.wide < b.wide);
    return type.id == TYPE_TEXT ? text_compare(&a.text, &b.text) : compare_values(type, &a, &b);
}

/* `order` is positive if the new key is the better one. */
static ALWAYS_INLINE bool displaces(const Pick *pick, int order, uint64_t claim)
{
    return order > 0 || pick->claim == NO_ROW || (order == 0 && claim > pick->claim);
}

/* A quick test that settles nearly every row. */
static ALWAYS_INLINE bool is_surely_worse(Storage storage, bool wants_greater, const void *keys, size_t row,
                                          const Cell *best)
{
    if (storage == STORAGE_INT64)
        return wants_greater ? ((const int64_t *)keys)[row] < best->integer
                             : ((const int64_t *)keys)[row] > best->integer;
    return storage == STORAGE_DOUBLE && (wants_greater ? ((const double *)keys)[row] < best->real
                                                       : ((const double *)keys)[row] > best->real);
}

static ALWAYS_INLINE bool update_keyed_as(Storage storage, char *states, const Vector *keys,
                                          AggregateInput in)
{
    KeyedLayout layout = *(const KeyedLayout *)in.aggregate->bound;
    size_t key_width = type_width(layout.key_type), width = type_width(in.aggregate->type);
    const void *key_values = keys->values;
    int sign = wants_max(in.aggregate) ? 1 : -1;
    bool changed = false;
    for (size_t i = 0; i < in.count; i++) {
        char *state = state_of(states, in, i);
        Cell *best = (Cell *)(state + layout.key_offset);
        Pick *pick = (Pick *)(state + layout.pick_offset);
        if (LIKELY(is_surely_worse(storage, sign > 0, key_values, i, best) && pick->claim != NO_ROW))
            continue;
        Cell key = cell_load(key_values, key_width, i);
        uint64_t claim = ~(in.context->position + in.origins[i]);
        if (displaces(pick, sign * compare_keys(layout.key_type, storage, key, *best), claim)) {
            *best = key;
            pick_row(pick, &in.args[0], width, i, claim);
            changed = true;
        }
    }
    return changed;
}

static bool keyed_update(void *states, AggregateInput in)
{
    const KeyedLayout *layout = in.aggregate->bound;
    const Vector *keys = &in.args[in.aggregate->arg_count - 1];
    Storage storage = type_storage(keys->type);
    bool changed = storage == STORAGE_INT64    ? update_keyed_as(STORAGE_INT64, states, keys, in)
                   : storage == STORAGE_DOUBLE ? update_keyed_as(STORAGE_DOUBLE, states, keys, in)
                                               : update_keyed_as(storage, states, keys, in);
    if (changed && holds_text(keys->type))
        aggregate_keep_borrowed((Text *)((char *)states + layout->key_offset), keys->values, in);
    if (changed && holds_text(in.aggregate->type))
        aggregate_keep_borrowed((Text *)((char *)states + layout->pick_offset), in.args[0].values, in);
    return true;
}

static bool keyed_merge(void *states, AggregateSources from)
{
    KeyedLayout layout = *(const KeyedLayout *)from.aggregate->bound;
    Storage storage = type_storage(layout.key_type);
    size_t state_size = from.aggregate->state_size;
    int sign = wants_max(from.aggregate) ? 1 : -1;
    for (size_t i = 0; i < from.count; i++) {
        char *state = (char *)states + from.groups[i] * state_size;
        const char *source = (const char *)from.states + i * state_size;
        Cell *best = (Cell *)(state + layout.key_offset), key = *(const Cell *)(source + layout.key_offset);
        Pick *pick = (Pick *)(state + layout.pick_offset);
        const Pick *offer = (const Pick *)(source + layout.pick_offset);
        if (offer->claim == NO_ROW ||
            !displaces(pick, sign * compare_keys(layout.key_type, storage, key, *best), offer->claim))
            continue;
        if (storage == STORAGE_TEXT)
            key.text = text_keep(from.context->arena, &key.text);
        *best = key;
        pick_copy(pick, offer, from);
    }
    return true;
}

static bool keyed_finish(const void *states, AggregateOutput out)
{
    const KeyedLayout *layout = out.aggregate->bound;
    return finish_picks((const char *)states + layout->pick_offset, out);
}

bool aggregate_bind_best_row(AggregateBinding *binding)
{
    static const AggregateKernels kernels = { .state_size = sizeof(Pick) + sizeof(Cell),
                                              .update = keyed_update,
                                              .merge = keyed_merge,
                                              .finish = keyed_finish };
    KeyedLayout *layout = ARENA_NEW(binding->arena, KeyedLayout, 1);
    layout->key_type = aggregate_arg_type(binding, binding->args->count - 1);
    start_binding(binding);
    if (holds_text(layout->key_type)) {
        layout->pick_offset = sizeof(Cell);
        binding->aggregate->text_count++;
    } else {
        layout->key_offset = sizeof(Pick);
    }
    binding->aggregate->bound = layout;
    return aggregate_use(binding, &kernels, aggregate_arg_type(binding, 0));
}

static bool keyed_bind(AggregateBinding *binding)
{
    if (binding->args->count == 3)
        return aggregate_bind_leading(binding, wants_max(binding->aggregate));
    return aggregate_bind_best_row(binding);
}

#define STAFF "FROM (VALUES ('ann', 3), (NULL, 1), ('bob', 2), (NULL, 4)) t(name, pay)"

static const AggregateFunction rows[] = {
    { { .name = "first",
        .aliases = "arbitrary",
        .parameters = "value",
        .min_args = 1,
        .max_args = 1,
        .summary = "The first row's value, NULL or not.",
        .example = "first(n) FROM range(3, 7) t(n)",
        .example_result = "3" },
      .bind = end_bind,
      .variant = EXTREME_MIN | EXTREME_KEEPS_NULL },
    { { .name = "last",
        .parameters = "value",
        .min_args = 1,
        .max_args = 1,
        .summary = "The last row's value, NULL or not.",
        .example = "last(n) FROM range(3, 7) t(n)",
        .example_result = "6" },
      .bind = end_bind,
      .variant = EXTREME_MAX | EXTREME_KEEPS_NULL },
    { { .name = "any_value",
        .parameters = "value",
        .min_args = 1,
        .max_args = 1,
        .summary = "The first value that is not NULL.",
        .example = "any_value(n) FROM (VALUES (NULL), (2), (3)) t(n)",
        .example_result = "2" },
      .bind = end_bind,
      .variant = EXTREME_MIN },
    { { .name = "arg_min",
        .aliases = "argmin min_by",
        .parameters = "value, key [, count]",
        .min_args = 2,
        .max_args = 3,
        .summary = "The value with the smallest key, or a list of that many. Skips NULL values; the first "
                   "row wins a tie.",
        .example = "arg_min(name, pay) " STAFF,
        .example_result = "bob" },
      .bind = keyed_bind,
      .variant = EXTREME_MIN },
    { { .name = "arg_max",
        .aliases = "argmax max_by",
        .parameters = "value, key [, count]",
        .min_args = 2,
        .max_args = 3,
        .summary = "The value with the largest key, or a list of that many. Skips NULL values; the first row "
                   "wins a tie.",
        .example = "arg_max(name, pay) " STAFF,
        .example_result = "ann" },
      .bind = keyed_bind,
      .variant = EXTREME_MAX },
    { { .name = "arg_min_null",
        .parameters = "value, key",
        .min_args = 2,
        .max_args = 2,
        .summary = "The value with the smallest key, NULL or not.",
        .example = "arg_min_null(name, pay) IS NULL " STAFF,
        .example_result = "true" },
      .bind = keyed_bind,
      .variant = EXTREME_MIN | EXTREME_KEEPS_NULL },
    { { .name = "arg_max_null",
        .parameters = "value, key",
        .min_args = 2,
        .max_args = 2,
        .summary = "The value with the largest key, NULL or not.",
        .example = "arg_max_null(name, pay) IS NULL " STAFF,
        .example_result = "true" },
      .bind = keyed_bind,
      .variant = EXTREME_MAX | EXTREME_KEEPS_NULL },
};

const AggregateFamily pick_aggregates = { rows, COUNT_OF(rows) };
