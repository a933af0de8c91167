/* udf/aggregates/bits.c: AND, OR and XOR over booleans and over the bits of integers.
 * An AND is kept as the OR of the inverted values, so that the zeroed state is neutral. */
#include "udf/aggregates/function.h"

enum { FOLD_AND, FOLD_OR, FOLD_XOR };

typedef struct Bits {
    uint64_t bits;
    uint8_t seen;
} Bits;

static uint64_t inversion(const Aggregate *aggregate)
{
    if (aggregate_variant(aggregate) != FOLD_AND)
        return 0;
    return aggregate->type.id == TYPE_BOOL ? 1 : UINT64_MAX;
}

static ALWAYS_INLINE void bits_absorb(Bits *state, Bits source, bool exclusive)
{
    state->bits = exclusive ? state->bits ^ source.bits : state->bits | source.bits;
    state->seen |= source.seen;
}

static ALWAYS_INLINE void update_bits(Bits *states, AggregateInput in, size_t width, bool exclusive)
{
    const void *values = in.args[0].values;
    uint64_t invert = inversion(in.aggregate);
    for (size_t i = 0; i < in.count; i++)
        bits_absorb(state_of(states, in, i),
                    (Bits){ (uint64_t)cell_load(values, width, i).integer ^ invert, 1 }, exclusive);
}

static bool bits_update(void *states, AggregateInput in)
{
    if (in.aggregate->type.id == TYPE_BOOL)
        update_bits(states, in, 1, false);
    else if (aggregate_variant(in.aggregate) == FOLD_XOR)
        update_bits(states, in, 8, true);
    else
        update_bits(states, in, 8, false);
    return true;
}

static bool bits_update_one(void *state, AggregateInput in)
{
    const uint64_t *words = in.args[0].values, invert = inversion(in.aggregate);
    bool exclusive = aggregate_variant(in.aggregate) == FOLD_XOR;
    uint64_t bits = 0;
    if (in.aggregate->type.id == TYPE_BOOL)
        bits = memchr(words, !invert, in.count) != NULL;
    else if (exclusive)
        for (size_t i = 0; i < in.count; i++)
            bits ^= words[i];
    else
        for (size_t i = 0; i < in.count; i++)
            bits |= words[i] ^ invert;
    bits_absorb(state, (Bits){ bits, 1 }, exclusive);
    return true;
}

static bool bits_merge(void *states, AggregateSources from)
{
    bool exclusive = aggregate_variant(from.aggregate) == FOLD_XOR;
    for (size_t i = 0; i < from.count; i++)
        bits_absorb((Bits *)states + from.groups[i], ((const Bits *)from.states)[i], exclusive);
    return true;
}

static bool bits_finish(const void *states, AggregateOutput out)
{
    const Bits *folded = states;
    size_t width = type_width(out.aggregate->type);
    uint64_t invert = inversion(out.aggregate);
    for (size_t i = 0; i < out.count; i++) {
        cell_store(out.values, width, i, (Cell){ .wide = folded[i].bits ^ invert });
        out.nulls[i] = !folded[i].seen;
    }
    return true;
}

static bool bind_as(AggregateBinding *binding, Type type)
{
    static const AggregateKernels kernels = { .state_size = sizeof(Bits),
                                              .update = bits_update,
                                              .update_one = bits_update_one,
                                              .merge = bits_merge,
                                              .finish = bits_finish };
    binding->aggregate->ignores_duplicates = aggregate_variant(binding->aggregate) != FOLD_XOR;
    return aggregate_cast(binding, 0, type) && aggregate_use(binding, &kernels, type);
}

static bool boolean_bind(AggregateBinding *binding)
{
    return bind_as(binding, TYPE(TYPE_BOOL));
}

static bool integer_bind(AggregateBinding *binding)
{
    return bind_as(binding, TYPE(TYPE_BIGINT));
}

static const AggregateFunction rows[] = {
    { { .name = "bool_and",
        .aliases = "every",
        .parameters = "condition",
        .min_args = 1,
        .max_args = 1,
        .summary = "Tests whether the condition is true for every row where it is not NULL.",
        .example = "bool_and(n > 0) FROM range(3) t(n)",
        .example_result = "false" },
      .bind = boolean_bind,
      .variant = FOLD_AND },
    { { .name = "bool_or",
        .parameters = "condition",
        .min_args = 1,
        .max_args = 1,
        .summary = "Tests whether the condition is true for some row.",
        .example = "bool_or(n > 0) FROM range(3) t(n)",
        .example_result = "true" },
      .bind = boolean_bind,
      .variant = FOLD_OR },
    { { .name = "bit_and",
        .parameters = "integer",
        .min_args = 1,
        .max_args = 1,
        .summary = "The bits that are set in every value.",
        .example = "bit_and(n) FROM (VALUES (6), (12)) t(n)",
        .example_result = "4" },
      .bind = integer_bind,
      .variant = FOLD_AND },
    { { .name = "bit_or",
        .parameters = "integer",
        .min_args = 1,
        .max_args = 1,
        .summary = "The bits that are set in some value.",
        .example = "bit_or(n) FROM (VALUES (6), (12)) t(n)",
        .example_result = "14" },
      .bind = integer_bind,
      .variant = FOLD_OR },
    { { .name = "bit_xor",
        .parameters = "integer",
        .min_args = 1,
        .max_args = 1,
        .summary = "The bits that are set in an odd number of values.",
        .example = "bit_xor(n) FROM (VALUES (6), (12)) t(n)",
        .example_result = "10" },
      .bind = integer_bind,
      .variant = FOLD_XOR },
};

const AggregateFamily bit_aggregates = { rows, COUNT_OF(rows) };
