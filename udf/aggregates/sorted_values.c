/* udf/aggregates/sorted_values.c: the four ways in which a quantile gets at its sorted values: by selection,
 * by sorting, from a sliding frame, and from rows that come with their ranks. */
#include <math.h>

#include "base/simd.h"
#include "udf/aggregates/kept.h"
#include "udf/aggregates/quantile.h"
#include "udf/aggregates/rank.h"
#include "udf/aggregates/rows.h"
#include "udf/aggregates/select.h"

#define MOST_SELECTIONS 16 /* For more fractions than this, one sort is cheaper. */

static Cell cell_at(const Vector *values, size_t row)
{
    return cell_load(values->values, type_width(values->type), row);
}

typedef struct Selection {
    SortedValues values;
    uint64_t *ranks, *spare;
    bool is_double;
} Selection;

SIMD_KERNEL(void, turn_into_ranks, (uint64_t * words, uint32_t count, bool is_double),
            (words, count, is_double))
{
    for (size_t i = 0; is_double && i < count; i++)
        words[i] = rank_of_word(words[i], true);
    for (size_t i = 0; !is_double && i < count; i++)
        words[i] = rank_of_word(words[i], false);
}

static void selection_read(SortedValues *values, uint64_t low, uint64_t high, Cell pair[2])
{
    const Selection *selection = (Selection *)values;
    uint64_t ranks[2];
    select_pair(selection->ranks, (uint32_t)values->count, (uint32_t)low, (uint32_t)high, selection->spare,
                ranks);
    for (int i = 0; i < 2; i++)
        pair[i] = (Cell){ .wide = word_of_rank(ranks[i], selection->is_double) };
}

static void selection_deviate(SortedValues *values, double centre)
{
    Selection *selection = (Selection *)values;
    for (size_t i = 0; i < values->count; i++) {
        uint64_t word = word_of_rank(selection->ranks[i], selection->is_double);
        double value = selection->is_double ? double_with_bits(word) : (double)(int64_t)word;
        selection->ranks[i] = double_rank(fabs(value - centre));
    }
    selection->is_double = true;
}

typedef struct Sorting {
    SortedValues values;
    const Vector *unsorted;
    const uint32_t *order;
} Sorting;

static void sorting_read(SortedValues *values, uint64_t low, uint64_t high, Cell pair[2])
{
    const Sorting *sorting = (Sorting *)values;
    pair[0] = cell_at(sorting->unsorted, sorting->order[low]);
    pair[1] = cell_at(sorting->unsorted, sorting->order[high]);
}

static bool quantile_summarise(GroupRows rows, Value *value, Error *err)
{
    (void)err;
    const Aggregate *aggregate = rows.aggregate;
    const Quantiles *quantiles = aggregate->bound;
    if (type_has_rank(aggregate->input) && quantiles->count <= MOST_SELECTIONS) {
        uint64_t *words = rows.args->values;
        Selection selection = { { rows.count, selection_read, selection_deviate },
                                rows.is_copy ? words
                                             : arena_copy(rows.arena, words, rows.count * sizeof *words),
                                ARENA_RAW(rows.arena, uint64_t, rows.count + 1),
                                aggregate->input.id == TYPE_DOUBLE };
        turn_into_ranks(selection.ranks, rows.count, selection.is_double);
        *value = quantile_result(aggregate, &selection.values, rows.arena);
    } else {
        Sorting sorting = { { rows.count, .read = sorting_read },
                            rows.args,
                            rows_ascending(rows.arena, rows.args, rows.count) };
        *value = quantile_result(aggregate, &sorting.values, rows.arena);
    }
    return true;
}

/* All the rows are sorted once. A bit says which places the frame holds, and a Fenwick tree counts the bits
 * by words. */
typedef struct QuantileSlider {
    Slider slider;
    const Aggregate *aggregate;
    Sorting all;
    uint32_t *place_of, *tree;
    uint64_t *held_bits;
    uint32_t words, held;
} QuantileSlider;

typedef struct HeldValues {
    SortedValues values;
    QuantileSlider *slider;
} HeldValues;

static void toggle_row(QuantileSlider *quantile, uint32_t row, uint32_t change)
{
    uint32_t place = quantile->place_of[row];
    quantile->held_bits[place / 64] ^= UINT64_C(1) << place % 64;
    for (uint32_t node = place / 64 + 1; node <= quantile->words; node += node & -node)
        quantile->tree[node] += change;
    quantile->held += change;
}

static void slider_add(Slider *slider, uint32_t row)
{
    toggle_row((QuantileSlider *)slider, row, 1);
}

static void slider_remove(Slider *slider, uint32_t row)
{
    toggle_row((QuantileSlider *)slider, row, UINT32_MAX);
}

/* The place among all the rows of the held value that has `below` held values before it. */
static uint32_t held_place(const QuantileSlider *quantile, uint32_t below)
{
    uint32_t word = 0;
    for (uint32_t step = quantile->words / 2; step; step /= 2) {
        uint32_t passed = quantile->tree[word + step], pass = -(uint32_t)(passed <= below);
        below -= passed & pass;
        word += step & pass;
    }
    uint64_t bits = quantile->held_bits[word];
    for (; below; below--)
        bits &= bits - 1;
    return 64 * word + (uint32_t)__builtin_ctzll(bits);
}

static void held_read(SortedValues *values, uint64_t low, uint64_t high, Cell pair[2])
{
    QuantileSlider *quantile = ((HeldValues *)values)->slider;
    uint32_t low_place = held_place(quantile, (uint32_t)low);
    sorting_read(&quantile->all.values, low_place,
                 high == low ? low_place : held_place(quantile, (uint32_t)high), pair);
}

static bool slider_value(Slider *slider, Arena *scratch, Value *value, Error *err)
{
    (void)err;
    QuantileSlider *quantile = (QuantileSlider *)slider;
    HeldValues held = { { quantile->held, .read = held_read }, quantile };
    *value = quantile_result(quantile->aggregate, &held.values, scratch);
    return true;
}

static Slider *quantile_slider_new(GroupRows rows)
{
    QuantileSlider *quantile = ARENA_NEW(rows.arena, QuantileSlider, 1);
    quantile->slider = (Slider){ slider_add, slider_remove, slider_value };
    quantile->aggregate = rows.aggregate;
    quantile->all =
        (Sorting){ .unsorted = rows.args, .order = rows_ascending(rows.arena, rows.args, rows.count) };
    quantile->place_of = ARENA_RAW(rows.arena, uint32_t, rows.count);
    for (uint32_t place = 0; place < rows.count; place++)
        quantile->place_of[quantile->all.order[place]] = place;
    quantile->words = UINT32_C(1) << bit_width(rows.count / 64);
    quantile->tree = ARENA_NEW(rows.arena, uint32_t, quantile->words + 1);
    quantile->held_bits = ARENA_NEW(rows.arena, uint64_t, quantile->words);
    return &quantile->slider;
}

const AggregateKernels quantile_kernels = { .state_size = sizeof(Piece),
                                            .update = kept_update,
                                            .finish = kept_finish,
                                            .summarise = quantile_summarise,
                                            .slider_new = quantile_slider_new };

/* With ranked rows, a state is two cells for each fraction and then one for the count. Exactly one row of a
 * group fills each of those, so merging takes whichever is not zero. */
typedef struct RankedValues {
    SortedValues values;
    const Cell *next;
} RankedValues;

static size_t ranked_cells(const Aggregate *aggregate)
{
    return aggregate->state_size / sizeof(Cell);
}

static void ranked_keep(const Aggregate *aggregate, Cell *cells, size_t index, Cell cell, Arena *arena)
{
    cells[index] = cell;
    if (index < aggregate->text_count)
        cells[index].text = text_keep(arena, &cell.text);
}

static bool ranked_update(void *states, AggregateInput in)
{
    size_t width = ranked_cells(in.aggregate);
    const int64_t *places = in.args[1].values, *counts = in.args[2].values;
    for (size_t i = 0; i < in.count; i++) {
        Cell *cells = state_of(states, in, i);
        cells[width - 1].integer = counts[i];
        for (size_t fraction = 0; fraction < width / 2; fraction++) {
            QuantilePlace wanted = quantile_place(in.aggregate, (uint32_t)fraction, (uint64_t)counts[i]);
            if ((uint64_t)places[i] == wanted.low + 1)
                ranked_keep(in.aggregate, cells, 2 * fraction, cell_at(in.args, i), in.context->arena);
            if ((uint64_t)places[i] == wanted.high + 1)
                ranked_keep(in.aggregate, cells, 2 * fraction + 1, cell_at(in.args, i), in.context->arena);
        }
    }
    return true;
}

static bool ranked_merge(void *states, AggregateSources from)
{
    size_t width = ranked_cells(from.aggregate);
    for (size_t i = 0; i < from.count; i++) {
        const Cell *source = (const Cell *)from.states + i * width;
        for (size_t index = 0; index < width; index++)
            if (source[index].wide)
                ranked_keep(from.aggregate, (Cell *)states + from.groups[i] * width, index, source[index],
                            from.context->arena);
    }
    return true;
}

static void ranked_read(SortedValues *values, uint64_t low, uint64_t high, Cell pair[2])
{
    (void)low, (void)high; /* The fractions are asked for in order. */
    RankedValues *ranked = (RankedValues *)values;
    pair[0] = *ranked->next++;
    pair[1] = *ranked->next++;
}

static bool ranked_finish(const void *states, AggregateOutput out)
{
    size_t width = ranked_cells(out.aggregate);
    for (size_t i = 0; i < out.count; i++) {
        const Cell *cells = (const Cell *)states + i * width;
        RankedValues ranked = { { (uint64_t)cells[width - 1].integer, .read = ranked_read }, cells };
        Value value = quantile_result(out.aggregate, &ranked.values, out.scratch);
        aggregate_output_value(out, i, &value);
    }
    return true;
}

static bool goes_by_rank(const Aggregate *aggregate)
{
    return aggregate->kernels == &quantile_kernels && aggregate_variant(aggregate) != QUANTILE_DEVIATION;
}

bool aggregate_can_use_windows(const Aggregate *aggregate)
{
    return goes_by_rank(aggregate) || (aggregate->arg_count == 1 && !strcmp(aggregate->name, "mode"));
}

const Aggregate *aggregate_by_rank(Arena *arena, const Aggregate *quantile)
{
    static const AggregateKernels kernels = { .update = ranked_update,
                                              .merge = ranked_merge,
                                              .finish = ranked_finish };
    if (!goes_by_rank(quantile))
        return NULL;
    uint32_t cells = 2 * ((const Quantiles *)quantile->bound)->count;
    Aggregate *ranked = arena_copy(arena, quantile, sizeof *quantile);
    ranked->kernels = &kernels;
    ranked->arg_count = 3;
    ranked->state_size = (cells + 1) * sizeof(Cell);
    ranked->text_count = type_storage(quantile->input) == STORAGE_TEXT ? cells : 0;
    ranked->combinable = true;
    return ranked;
}
