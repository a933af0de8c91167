/* planner/lower/shuffles.c: aggregates, windows, sorts and limits: each is a choice of key, combiner and
 * reducer. A shuffle carries its keys first, then only what is read after it. */
#include "planner/lower/lower.h"

/* What a job is given by its shuffle, gathered before it is known which job that is. */
typedef struct Shuffle {
    RowLayout row;
    Orderings keys;
    Positions positions; /* Of the keys. */
    uint32_t group_keys;
} Shuffle;

static void add_key(Lowering *lowering, Shuffle *shuffle, Ordering key)
{
    ARRAY_PUSH(lowering->arena, shuffle->keys, key);
    ARRAY_PUSH(lowering->arena, shuffle->positions, layout_place(lowering, &shuffle->row, key.expr));
}

/* `directions` may be NULL: all ascending. */
static Shuffle shuffle_by(Lowering *lowering, ExprList group, const SortOrder *directions, Orderings within)
{
    Shuffle shuffle = { .group_keys = group.count };
    for (uint32_t i = 0; i < group.count; i++)
        add_key(lowering, &shuffle,
                (Ordering){ group.items[i], directions ? directions[i] : (SortOrder){ 0 } });
    for (uint32_t i = 0; i < within.count; i++)
        add_key(lowering, &shuffle, within.items[i]);
    return shuffle;
}

static Positions place_all(Lowering *lowering, Shuffle *shuffle, ExprList exprs)
{
    Positions positions = { 0 };
    for (uint32_t i = 0; i < exprs.count; i++)
        ARRAY_PUSH(lowering->arena, positions, layout_place(lowering, &shuffle->row, exprs.items[i]));
    return positions;
}

static uint32_t place_optional(Lowering *lowering, Shuffle *shuffle, const Expr *expr)
{
    return expr ? layout_place(lowering, &shuffle->row, expr) : NO_COLUMN;
}

static Job *start_shuffle(Lowering *lowering, Flow *flow, const Shuffle *shuffle, ReducerKind reducer)
{
    flow_yield(lowering, flow, shuffle->row.exprs, shuffle->row.columns);
    flow_end_mappers(lowering, flow);
    Job *job = &flow->job;
    job->partitioner = PARTITION_RANGE;
    job->reducer = reducer;
    job->group_keys = shuffle->group_keys;
    for (uint32_t i = 0; i < shuffle->keys.count; i++)
        ARRAY_PUSH(lowering->arena, job->comparator,
                   (SortKey){ shuffle->positions.items[i], shuffle->keys.items[i].order });
    flow->order = shuffle->keys;
    return job;
}

/* For EXPLAIN: "ageband(age)" reads better than the CASE that it stands for. */
static void name_computed_keys(Lowering *lowering, const Shuffle *shuffle, const Relation *relation)
{
    const char **names = lowering->planner->columns->names.items;
    for (uint32_t i = 0; i < relation->exprs.count; i++) {
        const char **name = &names[shuffle->row.columns.items[shuffle->positions.items[i]]];
        const char *written = names[relation->defines.items[i]];
        if (relation->exprs.items[i]->kind != EXPR_COLUMN && strlen(written) < strlen(*name))
            *name = written;
    }
}

static CombinerKind choose_combiner(const Relation *grouping)
{
    enum { MOST_BUNDLED_GROUPS = 4096, LEAST_BUNDLE_ROWS = 32 };
    if (grouping->order.count)
        return COMBINE_NONE;
    bool combinable = true;
    for (uint32_t i = 0; i < grouping->aggregates.count; i++)
        combinable &= grouping->aggregates.items[i].aggregate->combinable;
    if (combinable)
        return COMBINE_AGGREGATE;
    bool has_few_groups = grouping->rows >= 1 && grouping->rows <= MOST_BUNDLED_GROUPS &&
                          grouping->rows * LEAST_BUNDLE_ROWS <= grouping->input->rows;
    return grouping->exprs.count && has_few_groups ? COMBINE_BUNDLE : COMBINE_NONE;
}

void lower_aggregate(Lowering *lowering, Flow *flow, const Relation *relation)
{
    Shuffle shuffle = shuffle_by(lowering, relation->exprs, relation->key_orders, relation->order);
    name_computed_keys(lowering, &shuffle, relation);
    uint32_t count = relation->aggregates.count;
    AggregateCall *calls = ARENA_NEW(lowering->arena, AggregateCall, count);
    for (uint32_t i = 0; i < count; i++) {
        const BoundAggregate *bound = &relation->aggregates.items[i];
        calls[i].aggregate = bound->aggregate;
        calls[i].args = place_all(lowering, &shuffle, bound->args);
        calls[i].filter = place_optional(lowering, &shuffle, bound->filter);
    }
    Job *job = start_shuffle(lowering, flow, &shuffle, REDUCE_AGGREGATE);
    job->combiner = choose_combiner(relation);
    job->any_order = relation->any_order;
    job->aggregates.items = calls;
    job->aggregates.count = count;
    flow_set_reduced(lowering, flow, relation->defines);
    flow->order = (Orderings){ 0 };
}

void lower_window(Lowering *lowering, Flow *flow, const Relation *relation)
{
    const BoundWindow *windows = relation->windows.items;
    Shuffle shuffle = shuffle_by(lowering, windows[0].partition, NULL, windows[0].order);
    uint32_t count = relation->windows.count;
    WindowCall *calls = ARENA_NEW(lowering->arena, WindowCall, count);
    for (uint32_t i = 0; i < count; i++) {
        calls[i].function = windows[i].function;
        calls[i].args = place_all(lowering, &shuffle, windows[i].args);
        calls[i].filter = place_optional(lowering, &shuffle, windows[i].filter);
        calls[i].start = place_optional(lowering, &shuffle, windows[i].start);
        calls[i].end = place_optional(lowering, &shuffle, windows[i].end);
    }
    layout_place_columns(lowering, &shuffle.row,
                         ids_within(lowering->arena, relation->needed, relation->input->needed));
    Job *job = start_shuffle(lowering, flow, &shuffle, REDUCE_WINDOW);
    job->windows.items = calls;
    job->windows.count = count;
    if (relation->limit != NO_LIMIT) {
        job->combiner = COMBINE_TOP;
        job->top_count = relation->limit;
    }
    flow_set_reduced(lowering, flow, ids_concat(lowering->arena, shuffle.row.columns, relation->defines));
}

void lower_sort(Lowering *lowering, Flow *flow, const Relation *relation)
{
    Orderings leading = { flow->order.items, MIN(flow->order.count, relation->order.count), 0 };
    if (!relation->group_keys && same_order(leading, relation->order))
        return;
    Shuffle shuffle = shuffle_by(lowering, (ExprList){ 0 }, NULL, relation->order);
    shuffle.group_keys = relation->group_keys;
    layout_place_columns(lowering, &shuffle.row, relation->needed);
    start_shuffle(lowering, flow, &shuffle, REDUCE_IDENTITY);
}

void lower_limit(Lowering *lowering, Flow *flow, const Relation *relation)
{
    if (flow_is_limited(flow))
        flow_next_job(lowering, flow);
    Job *job = &flow->job;
    job->offset = relation->offset;
    job->limit = relation->limit;
    bool is_top = job->partitioner == PARTITION_RANGE && job->reducer == REDUCE_IDENTITY &&
                  !job->group_keys && job->limit && job->limit < NO_LIMIT - job->offset;
    for (uint32_t i = 0; i < flow->pending.count; i++)
        is_top &= flow->pending.items[i].kind == OP_PROJECT;
    if (is_top) {
        job->combiner = COMBINE_TOP;
        job->top_count = job->offset + job->limit;
    }
}
