/* udf/aggregates/collecting.c: DISTINCT and ORDER BY inside an aggregate. A group's rows are kept, thinned
 * and sorted, and then fed to the inner aggregate. Of equal rows, DISTINCT keeps the first. */
#include "udf/aggregates/kept.h"
#include "udf/aggregates/tally.h"

typedef struct Collecting {
    const Aggregate *inner;
    bool distinct;
    const SortOrder *orders;
    uint32_t order_count;
} Collecting;

/* Adds the rows `chosen`, in that order, to one state of `inner`. */
static bool feed_rows(const Aggregate *inner, void *state, const Vector *args, const uint32_t *chosen,
                      uint32_t count, AggregateContext *context)
{
    for (uint32_t at = 0; at < count; at += BATCH_ROWS) {
        uint32_t some = MIN(BATCH_ROWS, count - at);
        const Vector *batch = aggregate_gather_args(context->arena, inner, args, chosen + at, some);
        context->position = at;
        if (!aggregate_update(inner, state, NULL, batch, some, context))
            return false;
    }
    return true;
}

static bool finish_one(const Aggregate *inner, void *state, Arena *arena, Value *value, Error *err)
{
    Vector result;
    if (!aggregate_finish(inner, state, 1, arena, &result, err))
        return false;
    *value = vector_get(&result, 0);
    return true;
}

/* The inner aggregate of the rows `chosen`, which this sorts. */
static bool summarise_chosen(GroupRows rows, uint32_t *chosen, uint32_t count, Value *value, Error *err)
{
    const Collecting *collecting = rows.aggregate->bound;
    const Aggregate *inner = collecting->inner;
    if (collecting->order_count && count > 1)
        rows_sort(rows.arena, rows.args + inner->arg_count, collecting->orders, collecting->order_count,
                  chosen, count);
    if (inner->kernels->summarise) {
        const Vector *args =
            count ? aggregate_gather_args(rows.arena, inner, rows.args, chosen, count) : rows.args;
        return inner->kernels->summarise((GroupRows){ inner, args, count, rows.arena, false }, value, err);
    }
    void *state = arena_zalloc(rows.arena, inner->state_size);
    AggregateContext context = { .arena = rows.arena, .err = err };
    return feed_rows(inner, state, rows.args, chosen, count, &context) &&
           finish_one(inner, state, rows.arena, value, err);
}

static bool collecting_summarise(GroupRows rows, Value *value, Error *err)
{
    const Collecting *collecting = rows.aggregate->bound;
    if (!collecting->distinct)
        return summarise_chosen(rows, rows_numbered(rows.arena, rows.count), rows.count, value, err);
    RowKinds kinds = rows_classify(rows.arena, rows.args, collecting->inner->arg_count, rows.count);
    return summarise_chosen(rows, kinds.first_row, kinds.count, value, err);
}

/* DISTINCT over a sliding frame. count reads the tally alone; an aggregate that can be combined in any order
 * keeps a tree of states over the kinds; any other is given the first row of each kind every time. */
typedef struct DistinctSlider {
    Slider slider;
    GroupRows rows;
    const Aggregate *inner;
    Tally tally;
    char *tree;       /* Node n merges nodes 2n and 2n + 1. The kinds are the second half. */
    uint8_t *stale;   /* For each node. */
    uint32_t *firsts; /* From `firsts_start`, ascending: the first row held of each kind. */
    uint32_t firsts_start;
} DistinctSlider;

static void count_add(Slider *slider, uint32_t row)
{
    tally_add(&((DistinctSlider *)slider)->tally, row);
}

static void count_remove(Slider *slider, uint32_t row)
{
    tally_remove(&((DistinctSlider *)slider)->tally, row);
}

static bool count_value(Slider *slider, Arena *scratch, Value *value, Error *err)
{
    (void)scratch, (void)err;
    *value = (Value){ TYPE(TYPE_BIGINT), .integer = ((DistinctSlider *)slider)->tally.kinds_held };
    return true;
}

static void mark_stale(DistinctSlider *distinct, uint32_t kind)
{
    for (size_t node = (size_t)distinct->tally.kinds.count + kind; node && !distinct->stale[node]; node /= 2)
        distinct->stale[node] = 1;
}

static void tree_add(Slider *slider, uint32_t row)
{
    DistinctSlider *distinct = (DistinctSlider *)slider;
    uint32_t kind = tally_add(&distinct->tally, row);
    if (distinct->tally.held[kind] == 1)
        mark_stale(distinct, kind);
}

static void tree_remove(Slider *slider, uint32_t row)
{
    DistinctSlider *distinct = (DistinctSlider *)slider;
    uint32_t kind = tally_remove(&distinct->tally, row);
    if (distinct->tally.held[kind] == 0)
        mark_stale(distinct, kind);
}

/* Recurses to the tree's depth, which is at most 32. */
static bool tree_refresh(DistinctSlider *distinct, size_t node, AggregateContext *context)
{
    if (!distinct->stale[node])
        return true;
    distinct->stale[node] = 0;
    const Aggregate *inner = distinct->inner;
    const RowKinds *kinds = &distinct->tally.kinds;
    void *state = memset(distinct->tree + node * inner->state_size, 0, inner->state_size);
    if (node >= kinds->count) {
        size_t kind = node - kinds->count;
        return !distinct->tally.held[kind] ||
               feed_rows(inner, state, distinct->rows.args, &kinds->first_row[kind], 1, context);
    }
    return tree_refresh(distinct, 2 * node, context) && tree_refresh(distinct, 2 * node + 1, context) &&
           aggregate_merge(inner, state, NULL, distinct->tree + 2 * node * inner->state_size, 2, context);
}

static bool tree_value(Slider *slider, Arena *scratch, Value *value, Error *err)
{
    DistinctSlider *distinct = (DistinctSlider *)slider;
    AggregateContext context = { .arena = scratch, .err = err }; /* These states keep nothing there. */
    return tree_refresh(distinct, 1, &context) &&
           finish_one(distinct->inner, distinct->tree + distinct->inner->state_size, scratch, value, err);
}

static void firsts_add(Slider *slider, uint32_t row)
{
    DistinctSlider *distinct = (DistinctSlider *)slider;
    Tally *tally = &distinct->tally;
    if (tally->rows_held == 0)
        distinct->firsts_start = 0;
    if (tally->held[tally_add(tally, row)] == 1)
        distinct->firsts[distinct->firsts_start + tally->kinds_held - 1] = row;
}

static void firsts_remove(Slider *slider, uint32_t row)
{
    DistinctSlider *distinct = (DistinctSlider *)slider;
    Tally *tally = &distinct->tally;
    uint32_t kind = tally_remove(tally, row);
    if (tally->held[kind] == 0) {
        distinct->firsts_start++;
        return;
    }
    uint32_t *firsts = distinct->firsts + distinct->firsts_start, at = 0;
    for (; at + 1 < tally->kinds_held && firsts[at + 1] < tally->first_held[kind]; at++)
        firsts[at] = firsts[at + 1];
    firsts[at] = tally->first_held[kind];
}

static bool firsts_value(Slider *slider, Arena *scratch, Value *value, Error *err)
{
    const DistinctSlider *distinct = (DistinctSlider *)slider;
    Arena work = { 0 };
    GroupRows rows = distinct->rows;
    rows.arena = &work;
    uint32_t count = distinct->tally.kinds_held;
    uint32_t *chosen = arena_copy(&work, distinct->firsts + distinct->firsts_start, count * sizeof *chosen);
    bool ok = summarise_chosen(rows, chosen, count, value, err);
    if (ok && !value->is_null && type_storage(value->type) == STORAGE_TEXT)
        value->text = text_keep(scratch, &value->text);
    arena_free(&work);
    return ok;
}

static Slider *distinct_slider_new(GroupRows rows)
{
    const Aggregate *inner = ((const Collecting *)rows.aggregate->bound)->inner;
    DistinctSlider *distinct = ARENA_NEW(rows.arena, DistinctSlider, 1);
    distinct->rows = rows;
    distinct->inner = inner;
    distinct->tally = tally_new(rows.arena, rows.args, inner->arg_count, rows.count);
    if (strcmp(inner->name, "count") == 0) {
        distinct->slider = (Slider){ count_add, count_remove, count_value };
    } else if (inner->combinable && !inner->order_matters && inner->text_count == 0) {
        size_t nodes = 2 * (size_t)MAX(distinct->tally.kinds.count, 1);
        distinct->slider = (Slider){ tree_add, tree_remove, tree_value };
        distinct->tree = arena_zalloc(rows.arena, nodes * inner->state_size);
        distinct->stale = arena_zalloc(rows.arena, nodes);
    } else {
        distinct->slider = (Slider){ firsts_add, firsts_remove, firsts_value };
        distinct->firsts = ARENA_RAW(rows.arena, uint32_t, rows.count);
    }
    return &distinct->slider;
}

const Aggregate *aggregate_collecting(Arena *arena, const Aggregate *inner, bool distinct,
                                      const SortOrder *orders, uint32_t order_count)
{
    static const AggregateKernels ordered_kernels = { .state_size = sizeof(Piece),
                                                      .update = kept_update,
                                                      .finish = kept_finish,
                                                      .summarise = collecting_summarise };
    static const AggregateKernels distinct_kernels = { .state_size = sizeof(Piece),
                                                       .update = kept_update,
                                                       .finish = kept_finish,
                                                       .summarise = collecting_summarise,
                                                       .slider_new = distinct_slider_new };
    if (order_count == 0 && (!distinct || inner->ignores_duplicates))
        return inner;
    Collecting collecting = { inner, distinct, arena_copy(arena, orders, order_count * sizeof *orders),
                              order_count };
    Aggregate *outer = arena_copy(arena, inner, sizeof *inner);
    outer->kernels = distinct ? &distinct_kernels : &ordered_kernels;
    outer->arg_count = inner->arg_count + order_count;
    outer->bound = arena_copy(arena, &collecting, sizeof collecting);
    outer->state_size = sizeof(Piece);
    outer->text_count = 0;
    outer->combinable = false;
    outer->ignores_duplicates = distinct;
    /* A NULL sort key leaves no row out. count skips NULLs without being strict. */
    outer->strict_args = strcmp(inner->name, "count") == 0
                             ? inner->arg_count > 0
                             : inner->strict_args & ((UINT32_C(1) << inner->arg_count) - 1);
    return outer;
}
