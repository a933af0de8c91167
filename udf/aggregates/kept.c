#include "udf/aggregates/kept.h"

uint32_t find_runs(AggregateInput in, uint32_t starts[static BATCH_ROWS + 1])
{
    uint8_t changes[BATCH_ROWS];
    uint32_t found[BATCH_ROWS + MEMORY_SLACK / sizeof(uint32_t)];
    changes[0] = 1;
    for (size_t i = 1; i < in.count; i++)
        changes[i] = in.groups[i] != in.groups[i - 1];
    uint32_t runs = rows_where(changes, in.count, found);
    memcpy(starts, found, runs * sizeof *starts);
    starts[runs] = in.count;
    return runs;
}

void piece_append(Piece *state, Piece piece, Arena *arena)
{
    piece.earlier = state->source ? arena_copy(arena, state, sizeof *state) : NULL;
    *state = piece;
}

size_t pieces_total(const Piece *state)
{
    size_t total = 0;
    for (const Piece *piece = state; piece; piece = piece->earlier)
        total += piece->count;
    return total;
}

bool kept_update(void *states, AggregateInput in)
{
    Arena *arena = in.context->arena;
    Vector *copies = ARENA_RAW(arena, Vector, in.aggregate->arg_count);
    for (uint32_t arg = 0; arg < in.aggregate->arg_count; arg++)
        copies[arg] = vector_copy(arena, &in.args[arg], in.count);
    uint32_t starts[BATCH_ROWS + 1], runs = find_runs(in, starts);
    for (uint32_t run = 0; run < runs; run++) {
        Piece piece = { .source = copies, .first = starts[run], .count = starts[run + 1] - starts[run] };
        piece_append(state_of(states, in, starts[run]), piece, arena);
    }
    return true;
}

static Vector join_pieces(Arena *arena, const Piece *state, uint32_t arg, uint32_t total)
{
    const Vector *latest = (const Vector *)state->source + arg;
    if (!state->earlier)
        return vector_slice(latest, state->first);
    Vector joined = vector_new(arena, latest->type, total);
    size_t at = total;
    for (const Piece *piece = state; piece; piece = piece->earlier) {
        Vector slice = vector_slice((const Vector *)piece->source + arg, piece->first);
        at -= piece->count;
        memcpy(vector_at(&joined, at), slice.values, piece->count * type_width(slice.type));
        if (slice.nulls)
            memcpy(vector_make_nulls(arena, &joined, total) + at, slice.nulls, piece->count);
    }
    return joined;
}

static bool summarise_group(const Piece *state, AggregateOutput out, Arena *work, Value *value)
{
    const Aggregate *aggregate = out.aggregate;
    size_t total = pieces_total(state);
    if (total > INT32_MAX)
        return error_set(out.err, ERR_DATA, aggregate->span, "%s cannot take a group of %zu values",
                         aggregate->name, total);
    Vector *args = ARENA_NEW(work, Vector, aggregate->arg_count);
    for (uint32_t arg = 0; total && arg < aggregate->arg_count; arg++)
        args[arg] = join_pieces(work, state, arg, (uint32_t)total);
    GroupRows rows = { aggregate, args, (uint32_t)total, work, .is_copy = state->earlier != NULL };
    return aggregate->kernels->summarise(rows, value, out.err);
}

bool kept_finish(const void *states, AggregateOutput out)
{
    Arena work = { 0 };
    bool ok = true;
    for (size_t i = 0; ok && i < out.count; i++) {
        Value value = value_null(out.aggregate->type);
        ok = summarise_group((const Piece *)states + i, out, &work, &value);
        aggregate_output_value(out, i, &value);
        arena_reset(&work);
    }
    arena_free(&work);
    return ok;
}
