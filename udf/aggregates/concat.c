/* udf/aggregates/concat.c: group_concat.
 *
 * An update writes its whole batch as separator, value, separator, value. A group that arrives in one run is
 * then finished without a copy: its result is its piece, less the first separator. */
#include "udf/aggregates/kept.h"
#include "udf/scalar/characters.h"

static size_t total_length(const Text *texts, uint32_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += text_length(&texts[i]);
    return total;
}

static bool concat_update(void *states, AggregateInput in)
{
    Arena *arena = in.context->arena;
    const Text *texts = in.args[0].values;
    Text separator = *(const Text *)in.aggregate->bound;
    char *joined =
        arena_bytes(arena, total_length(texts, in.count) + (size_t)in.count * text_length(&separator));
    size_t offsets[BATCH_ROWS + 1];
    char *out = joined; /* What spills over is overwritten, or lies in the arena's free space. */
    for (size_t i = 0; i < in.count; i++) {
        offsets[i] = (size_t)(out - joined);
        out = text_write(text_write(out, &separator), &texts[i]);
    }
    offsets[in.count] = (size_t)(out - joined);

    uint32_t starts[BATCH_ROWS + 1], runs = find_runs(in, starts);
    for (uint32_t run = 0; run < runs; run++) {
        size_t first = offsets[starts[run]];
        Piece piece = { .source = joined, .first = first, .count = offsets[starts[run + 1]] - first };
        piece_append(state_of(states, in, starts[run]), piece, arena);
    }
    return true;
}

static const char *join_bytes(Arena *arena, const Piece *state, size_t total)
{
    if (!state->earlier)
        return (const char *)state->source + state->first;
    char *joined = arena_bytes(arena, total);
    for (const Piece *piece = state; piece; piece = piece->earlier) {
        total -= piece->count;
        memcpy(joined + total, (const char *)piece->source + piece->first, piece->count);
    }
    return joined;
}

static bool concat_finish(const void *states, AggregateOutput out)
{
    Text *results = out.values;
    size_t separator = text_length(out.aggregate->bound);
    for (size_t i = 0; i < out.count; i++) {
        const Piece *state = (const Piece *)states + i;
        size_t total = pieces_total(state);
        if (total > INT32_MAX)
            return error_set(out.err, ERR_DATA, out.aggregate->span, "the result of %s is larger than 2 GiB",
                             out.aggregate->name);
        out.nulls[i] = !state->source;
        results[i] = state->source
                         ? text_view(join_bytes(out.scratch, state, total) + separator, total - separator)
                         : (Text){ 0 };
    }
    return true;
}

static bool concat_bind(AggregateBinding *binding)
{
    static const AggregateKernels kernels = { .state_size = sizeof(Piece),
                                              .update = concat_update,
                                              .finish = concat_finish };
    Value separator = { .type = TYPE(TYPE_TEXT), .text = text_copy(binding->arena, ",", 1) };
    if (binding->args->count == 2 && !(aggregate_cast(binding, 1, TYPE(TYPE_TEXT)) &&
                                       aggregate_take_constant(binding, "separator", &separator)))
        return false;
    if (separator.is_null) {
        binding->args->items[0] = expr_constant(binding->arena, separator, binding->aggregate->span);
        separator.text = (Text){ 0 };
    }
    binding->aggregate->bound = arena_copy(binding->arena, &separator.text, sizeof(Text));
    binding->aggregate->order_matters = true;
    return aggregate_cast(binding, 0, TYPE(TYPE_TEXT)) && aggregate_use(binding, &kernels, TYPE(TYPE_TEXT));
}

static const AggregateFunction rows[] = {
    { { .name = "group_concat",
        .aliases = "string_agg listagg",
        .parameters = "value [, separator]",
        .min_args = 1,
        .max_args = 2,
        .summary = "Joins the values as text, in input order, with commas or the separator between them.",
        .example = "group_concat(n, '-') FROM range(3) t(n)",
        .example_result = "0-1-2" },
      .bind = concat_bind },
};

const AggregateFamily concat_aggregates = { rows, COUNT_OF(rows) };
