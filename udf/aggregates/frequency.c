/* udf/aggregates/frequency.c: mode, approx_top_k and entropy, which go by how often each value occurs. */
#include <math.h>

#include "base/list.h"
#include "udf/aggregates/kept.h"
#include "udf/aggregates/select.h"
#include "udf/aggregates/tally.h"

static const uint32_t *count_kinds(GroupRows rows, const RowKinds *kinds)
{
    uint32_t *counts = ARENA_NEW(rows.arena, uint32_t, kinds->count);
    for (size_t row = 0; row < rows.count; row++)
        counts[kinds->kind_of[row]]++;
    return counts;
}

static bool mode_summarise(GroupRows rows, Value *value, Error *err)
{
    (void)err;
    RowKinds kinds = rows_classify(rows.arena, rows.args, 1, rows.count);
    const uint32_t *counts = count_kinds(rows, &kinds);
    uint32_t best = 0;
    for (uint32_t kind = 1; kind < kinds.count; kind++)
        best = counts[kind] > counts[best] ? kind : best;
    if (rows.count)
        *value = vector_get(rows.args, kinds.first_row[best]);
    return true;
}

/* A count, then the inverted first row, which settles ties. */
static uint64_t score_of(uint32_t count, uint32_t first_row)
{
    return (uint64_t)count << 32 | (uint32_t)~first_row;
}

/* A knock-out tree over the kinds' scores. */
typedef struct ModeSlider {
    Slider slider;
    const Vector *values;
    Tally tally;
    uint64_t *scores; /* Node n is the best of nodes 2n and 2n + 1. The kinds are the second half. */
} ModeSlider;

static void mode_rescore(ModeSlider *mode, uint32_t kind)
{
    size_t node = (size_t)mode->tally.kinds.count + kind;
    uint64_t score = score_of(mode->tally.held[kind], mode->tally.first_held[kind]);
    for (; node > 0 && mode->scores[node] != score; node /= 2) {
        mode->scores[node] = score;
        score = MAX(score, mode->scores[node ^ 1]);
    }
}

static void mode_add(Slider *slider, uint32_t row)
{
    ModeSlider *mode = (ModeSlider *)slider;
    mode_rescore(mode, tally_add(&mode->tally, row));
}

static void mode_remove(Slider *slider, uint32_t row)
{
    ModeSlider *mode = (ModeSlider *)slider;
    mode_rescore(mode, tally_remove(&mode->tally, row));
}

static bool mode_value(Slider *slider, Arena *scratch, Value *value, Error *err)
{
    (void)scratch, (void)err;
    const ModeSlider *mode = (ModeSlider *)slider;
    if (mode->tally.rows_held)
        *value = vector_get(mode->values, (uint32_t)~mode->scores[1]);
    return true;
}

static Slider *mode_slider_new(GroupRows rows)
{
    ModeSlider *mode = ARENA_NEW(rows.arena, ModeSlider, 1);
    mode->slider = (Slider){ mode_add, mode_remove, mode_value };
    mode->values = rows.args;
    mode->tally = tally_new(rows.arena, rows.args, 1, rows.count);
    mode->scores = ARENA_NEW(rows.arena, uint64_t, 2 * (size_t)mode->tally.kinds.count);
    return &mode->slider;
}

static bool mode_bind(AggregateBinding *binding)
{
    static const AggregateKernels kernels = { .state_size = sizeof(Piece),
                                              .update = kept_update,
                                              .finish = kept_finish,
                                              .summarise = mode_summarise,
                                              .slider_new = mode_slider_new };
    binding->aggregate->order_matters = true;
    return aggregate_use(binding, &kernels, aggregate_arg_type(binding, 0));
}

static bool top_summarise(GroupRows rows, Value *value, Error *err)
{
    (void)err;
    if (rows.count == 0)
        return true;
    RowKinds kinds = rows_classify(rows.arena, rows.args, 1, rows.count);
    const uint32_t *counts = count_kinds(rows, &kinds);
    uint64_t *scores = ARENA_RAW(rows.arena, uint64_t, kinds.count), least[2];
    for (uint32_t kind = 0; kind < kinds.count; kind++)
        scores[kind] = score_of(counts[kind], kinds.first_row[kind]);
    uint32_t wanted = (uint32_t)MIN(*(const int64_t *)rows.aggregate->bound, kinds.count), found = 0;
    select_pair(scores, kinds.count, kinds.count - wanted, kinds.count - wanted,
                ARENA_RAW(rows.arena, uint64_t, kinds.count + 1), least);
    Vector keys = vector_new(rows.arena, TYPE(TYPE_BIGINT), wanted);
    int64_t *inverted = keys.values; /* The best sorts first, and its lower half is its row. */
    for (uint32_t kind = 0; kind < kinds.count; kind++)
        if (scores[kind] >= least[0])
            inverted[found++] = (int64_t)~scores[kind];
    uint32_t *order = rows_ascending(rows.arena, &keys, wanted);
    for (uint32_t i = 0; i < wanted; i++)
        order[i] = (uint32_t)inverted[order[i]];
    Vector top = vector_gather(rows.arena, rows.args, order, wanted);
    *value = (Value){ rows.aggregate->type, .text = list_pack(rows.arena, &top, 0, wanted) };
    return true;
}

static bool top_bind(AggregateBinding *binding)
{
    static const AggregateKernels kernels = {
        .state_size = sizeof(Piece), .update = kept_update, .finish = kept_finish, .summarise = top_summarise
    };
    int64_t *count = ARENA_NEW(binding->arena, int64_t, 1);
    binding->aggregate->bound = count;
    binding->aggregate->order_matters = true;
    return aggregate_take_count(binding, count) &&
           aggregate_use(binding, &kernels, type_list_of(aggregate_arg_type(binding, 0)));
}

/* The entropy of n values is (weight(n) - the sum of weight(each value's count)) / n. Weights are in fixed
 * point, so that a slider takes away exactly what it added. */
#define WEIGHT_UNIT 0x1p56

static Int128 weight(uint32_t count)
{
    return count < 2 ? 0 : (Int128)(int64_t)(log2(count) * WEIGHT_UNIT) * count;
}

static Value entropy_from(Int128 weights, uint32_t count)
{
    return (Value){ TYPE(TYPE_DOUBLE),
                    .real = (double)(weight(count) - weights) / WEIGHT_UNIT / MAX(count, 1) };
}

static bool entropy_summarise(GroupRows rows, Value *value, Error *err)
{
    (void)err;
    RowKinds kinds = rows_classify(rows.arena, rows.args, 1, rows.count);
    const uint32_t *counts = count_kinds(rows, &kinds);
    Int128 weights = 0;
    for (uint32_t kind = 0; kind < kinds.count; kind++)
        weights += weight(counts[kind]);
    *value = entropy_from(weights, rows.count);
    return true;
}

typedef struct EntropySlider {
    Slider slider;
    Tally tally;
    Int128 weights;
} EntropySlider;

static void entropy_add(Slider *slider, uint32_t row)
{
    EntropySlider *entropy = (EntropySlider *)slider;
    uint32_t held = entropy->tally.held[tally_add(&entropy->tally, row)];
    entropy->weights += weight(held) - weight(held - 1);
}

static void entropy_remove(Slider *slider, uint32_t row)
{
    EntropySlider *entropy = (EntropySlider *)slider;
    uint32_t held = entropy->tally.held[tally_remove(&entropy->tally, row)];
    entropy->weights += weight(held) - weight(held + 1);
}

static bool entropy_value(Slider *slider, Arena *scratch, Value *value, Error *err)
{
    (void)scratch, (void)err;
    const EntropySlider *entropy = (EntropySlider *)slider;
    *value = entropy_from(entropy->weights, entropy->tally.rows_held);
    return true;
}

static Slider *entropy_slider_new(GroupRows rows)
{
    EntropySlider *entropy = ARENA_NEW(rows.arena, EntropySlider, 1);
    entropy->slider = (Slider){ entropy_add, entropy_remove, entropy_value };
    entropy->tally = tally_new(rows.arena, rows.args, 1, rows.count);
    return &entropy->slider;
}

static bool entropy_bind(AggregateBinding *binding)
{
    static const AggregateKernels kernels = { .state_size = sizeof(Piece),
                                              .update = kept_update,
                                              .finish = kept_finish,
                                              .summarise = entropy_summarise,
                                              .slider_new = entropy_slider_new };
    return aggregate_use(binding, &kernels, TYPE(TYPE_DOUBLE));
}

static const AggregateFunction rows[] = {
    { { .name = "mode",
        .parameters = "value",
        .min_args = 1,
        .max_args = 1,
        .summary = "The most frequent value; of several, the one that comes first.",
        .example = "mode(n) FROM (VALUES (1), (2), (2)) t(n)",
        .example_result = "2" },
      .bind = mode_bind },
    { { .name = "approx_top_k",
        .parameters = "value, count",
        .min_args = 2,
        .max_args = 2,
        .summary = "A list of that many of the most frequent values. The result is exact.",
        .example = "approx_top_k(n, 2) FROM (VALUES (1), (2), (3), (3)) t(n)",
        .example_result = "[3, 1]" },
      .bind = top_bind },
    { { .name = "entropy",
        .parameters = "value",
        .min_args = 1,
        .max_args = 1,
        .summary = "The Shannon entropy of the values, in bits.",
        .example = "entropy(n) FROM (VALUES (1), (2), (2), (3)) t(n)",
        .example_result = "1.5" },
      .bind = entropy_bind },
};

const AggregateFamily frequency_aggregates = { rows, COUNT_OF(rows) };
