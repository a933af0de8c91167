/* udf/aggregates/extreme.c: min and max.
 *
 * A number's state is the highest rank seen, and min inverts the ranks. So the zeroed state loses to every
 * value, and the loops have no branch. */
#include "base/simd.h"
#include "udf/aggregates/function.h"
#include "udf/aggregates/rank.h"

typedef struct HighestRank {
    uint64_t rank;
    uint8_t seen;
} HighestRank;

static bool wants_max(const Aggregate *aggregate)
{
    return aggregate_variant(aggregate) == EXTREME_MAX;
}

static uint64_t rank_flip(const Aggregate *aggregate)
{
    return wants_max(aggregate) ? 0 : UINT64_MAX;
}

static ALWAYS_INLINE void raise_rank(HighestRank *highest, uint64_t rank)
{
    highest->rank = MAX(highest->rank, rank);
    highest->seen = 1;
}

static ALWAYS_INLINE void update_ranks(HighestRank *states, AggregateInput in, bool is_double)
{
    const uint64_t *words = in.args[0].values;
    uint64_t flip = rank_flip(in.aggregate);
#pragma GCC unroll 4
    for (size_t i = 0; i < in.count; i++)
        raise_rank(state_of(states, in, i), rank_of_word(words[i], is_double) ^ flip);
}

static bool rank_update(void *states, AggregateInput in)
{
    if (in.aggregate->input.id == TYPE_DOUBLE)
        update_ranks(states, in, true);
    else
        update_ranks(states, in, false);
    return true;
}

static ALWAYS_INLINE uint64_t highest_rank_as(const uint64_t *words, uint32_t count, uint64_t flip,
                                              bool is_double)
{
    uint64_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t rank = rank_of_word(words[i], is_double) ^ flip;
        highest = MAX(highest, rank);
    }
    return highest;
}

SIMD_KERNEL(uint64_t, highest_rank, (const Vector *values, uint32_t count, uint64_t flip),
            (values, count, flip))
{
    return values->type.id == TYPE_DOUBLE ? highest_rank_as(values->values, count, flip, true)
                                          : highest_rank_as(values->values, count, flip, false);
}

static bool rank_update_one(void *state, AggregateInput in)
{
    raise_rank(state, highest_rank(&in.args[0], in.count, rank_flip(in.aggregate)));
    return true;
}

static bool rank_merge(void *states, AggregateSources from)
{
    const HighestRank *sources = from.states;
    for (size_t i = 0; i < from.count; i++) {
        HighestRank *highest = (HighestRank *)states + from.groups[i];
        highest->rank = MAX(highest->rank, sources[i].rank);
        highest->seen |= sources[i].seen;
    }
    return true;
}

static bool rank_finish(const void *states, AggregateOutput out)
{
    const HighestRank *highest = states;
    uint64_t flip = rank_flip(out.aggregate);
    bool is_double = out.aggregate->input.id == TYPE_DOUBLE;
    for (size_t i = 0; i < out.count; i++) {
        ((uint64_t *)out.values)[i] = highest[i].seen ? word_of_rank(highest[i].rank ^ flip, is_double) : 0;
        out.nulls[i] = !highest[i].seen;
    }
    return true;
}

typedef struct BestText {
    Text text;
    bool seen;
} BestText;

static ALWAYS_INLINE bool text_improves(const BestText *best, const Text *text, int better)
{
    return !best->seen || text_compare(text, &best->text) == better;
}

static bool text_update(void *states, AggregateInput in)
{
    const Text *texts = in.args[0].values;
    int better = wants_max(in.aggregate) ? 1 : -1;
    bool borrowed = false;
    for (size_t i = 0; i < in.count; i++) {
        BestText *best = state_of(states, in, i);
        if (text_improves(best, &texts[i], better)) {
            *best = (BestText){ texts[i], true };
            borrowed |= text_is_long(&texts[i]);
        }
    }
    if (borrowed)
        aggregate_keep_borrowed(&((BestText *)states)->text, texts, in);
    return true;
}

static bool text_merge(void *states, AggregateSources from)
{
    const BestText *sources = from.states;
    int better = wants_max(from.aggregate) ? 1 : -1;
    for (size_t i = 0; i < from.count; i++) {
        BestText *best = (BestText *)states + from.groups[i];
        if (sources[i].seen && text_improves(best, &sources[i].text, better))
            *best = (BestText){ text_keep(from.context->arena, &sources[i].text), true };
    }
    return true;
}

static bool text_finish(const void *states, AggregateOutput out)
{
    const BestText *best = states;
    for (size_t i = 0; i < out.count; i++) {
        ((Text *)out.values)[i] = best[i].text;
        out.nulls[i] = !best[i].seen;
    }
    return true;
}

static bool extreme_bind(AggregateBinding *binding)
{
    static const AggregateKernels rank_kernels = { .state_size = sizeof(HighestRank),
                                                   .update = rank_update,
                                                   .update_one = rank_update_one,
                                                   .merge = rank_merge,
                                                   .finish = rank_finish };
    static const AggregateKernels text_kernels = {
        .state_size = sizeof(BestText), .update = text_update, .merge = text_merge, .finish = text_finish
    };
    if (binding->args->count == 2)
        return aggregate_bind_leading(binding, wants_max(binding->aggregate));
    Type type = aggregate_arg_type(binding, 0);
    binding->aggregate->ignores_duplicates = true;
    if (type_has_rank(type))
        return aggregate_use(binding, &rank_kernels, type);
    if (type.id != TYPE_TEXT)
        return aggregate_bind_best_row(binding);
    binding->aggregate->text_count = 1;
    return aggregate_use(binding, &text_kernels, type);
}

static const AggregateFunction rows[] = {
    { { .name = "min",
        .parameters = "value [, count]",
        .min_args = 1,
        .max_args = 2,
        .summary = "The smallest value, or a list of that many of the smallest.",
        .example = "min(s) FROM (VALUES ('reduce'), ('map')) t(s)",
        .example_result = "map" },
      .bind = extreme_bind,
      .variant = EXTREME_MIN },
    { { .name = "max",
        .parameters = "value [, count]",
        .min_args = 1,
        .max_args = 2,
        .summary = "The largest value, or a list of that many of the largest.",
        .example = "max(n, 2) FROM range(5) t(n)",
        .example_result = "[4, 3]" },
      .bind = extreme_bind,
      .variant = EXTREME_MAX },
};

const AggregateFamily extreme_aggregates = { rows, COUNT_OF(rows) };
