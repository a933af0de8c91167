/* planner/rewrite/aggregates.c: leaves no aggregate with a DISTINCT or ORDER BY of its own.
 *
 *     f(DISTINCT x) GROUP BY k  =  f(x) GROUP BY k, over the groups of (k, x)
 *
 * With several such argument lists, or other aggregates that have no partials, each row is repeated once for
 * each kind, under a tag. An ORDER BY that all the aggregates can live with becomes the shuffle's secondary
 * sort. What is left collects its group's rows in memory. */
#include "planner/rewrite/rewrite.h"

static void drop_needless_modifiers(BoundAggregate *aggregate)
{
    if (aggregate->aggregate->ignores_duplicates)
        aggregate->distinct = false;
    if (!aggregate->aggregate->order_matters)
        aggregate->order.count = 0;
}

static void collect_rows(Planner *planner, BoundAggregate *aggregate)
{
    Arena *arena = planner->arena;
    SortOrder *orders = ARENA_NEW(arena, SortOrder, aggregate->order.count);
    for (uint32_t i = 0; i < aggregate->order.count; i++) {
        ARRAY_PUSH(arena, aggregate->args, aggregate->order.items[i].expr);
        orders[i] = aggregate->order.items[i].order;
    }
    Type *types = ARENA_NEW(arena, Type, aggregate->args.count);
    for (uint32_t i = 0; i < aggregate->args.count; i++)
        types[i] = aggregate->args.items[i]->type;
    aggregate->aggregate = aggregate_collecting(arena, aggregate->aggregate, types, aggregate->distinct,
                                                orders, aggregate->order.count);
    aggregate->distinct = false;
    aggregate->order.count = 0;
}

/* The order that every aggregate asks for that minds one; none if they differ. */
static Orderings agreed_order(const Relation *grouping)
{
    const Orderings *agreed = NULL;
    for (uint32_t i = 0; i < grouping->aggregates.count; i++) {
        const BoundAggregate *aggregate = &grouping->aggregates.items[i];
        if (!aggregate->aggregate->order_matters)
            continue;
        if (agreed && !orderings_match(*agreed, aggregate->order))
            return (Orderings){ 0 };
        agreed = &aggregate->order;
    }
    return agreed ? *agreed : (Orderings){ 0 };
}

static void settle_orders(Planner *planner, Relation *grouping)
{
    grouping->order = agreed_order(grouping);
    for (uint32_t i = 0; i < grouping->aggregates.count; i++) {
        BoundAggregate *aggregate = &grouping->aggregates.items[i];
        if (grouping->order.count)
            aggregate->order = (Orderings){ 0 };
        if (aggregate->order.count || (aggregate->distinct && aggregate->aggregate->order_matters))
            collect_rows(planner, aggregate);
    }
}

/* The DISTINCT aggregates that have the same arguments and filter. */
typedef struct DistinctKind {
    ExprList inputs;    /* The arguments, then the filter if there is one. */
    uint32_t first_key; /* Where those are among the first level's added keys. */
} DistinctKind;

typedef struct TwoLevels {
    ARRAY(DistinctKind) kinds;
    uint32_t *kind_of; /* For each DISTINCT aggregate. */
    ExprList inputs;   /* Of all kinds. */
    bool has_plain, needs_tags;
} TwoLevels;

static bool lists_equal(ExprList a, ExprList b)
{
    for (uint32_t i = 0; i < a.count && a.count == b.count; i++)
        if (!expr_equal(a.items[i], b.items[i]))
            return false;
    return a.count == b.count;
}

static TwoLevels find_kinds(Planner *planner, const Relation *grouping)
{
    Arena *arena = planner->arena;
    TwoLevels levels = { .kind_of = ARENA_NEW(arena, uint32_t, grouping->aggregates.count) };
    for (uint32_t i = 0; i < grouping->aggregates.count; i++) {
        const BoundAggregate *aggregate = &grouping->aggregates.items[i];
        levels.has_plain |= !aggregate->distinct;
        levels.needs_tags |= !aggregate->distinct && !aggregate_has_partials(aggregate);
        if (!aggregate->distinct)
            continue;
        ExprList inputs = exprs_concat(arena, aggregate->args, build_list(planner, aggregate->filter));
        uint32_t k = 0;
        while (k < levels.kinds.count && !lists_equal(levels.kinds.items[k].inputs, inputs))
            k++;
        levels.kind_of[i] = k;
        if (k < levels.kinds.count)
            continue;
        ARRAY_PUSH(arena, levels.kinds, (DistinctKind){ inputs, levels.inputs.count });
        levels.inputs = exprs_concat(arena, levels.inputs, inputs);
    }
    return levels;
}

/* A copy of each row for each kind, with only that kind's inputs, and a last one for the plain aggregates.
 * Defines the inputs and then the tag, which is the copy's index. */
static Relation *repeat_for_kinds(Planner *planner, Relation *input, const TwoLevels *levels)
{
    Arena *arena = planner->arena;
    Relation *expand = build_node(planner, REL_EXPAND, input);
    for (uint32_t i = 0; i < levels->inputs.count; i++) {
        const Expr *expr = levels->inputs.items[i];
        ARRAY_PUSH(arena, expand->defines,
                   column_add(planner->columns, expr_label(planner, expr), expr->type));
    }
    ARRAY_PUSH(arena, expand->defines, column_add(planner->columns, "tag", TYPE(TYPE_BIGINT)));
    for (uint32_t k = 0; k < levels->kinds.count + levels->has_plain; k++) {
        DistinctKind kind = k < levels->kinds.count ? levels->kinds.items[k] : (DistinctKind){ 0 };
        for (uint32_t i = 0; i < levels->inputs.count; i++) {
            const Expr *expr = levels->inputs.items[i];
            bool own = i >= kind.first_key && i < kind.first_key + kind.inputs.count;
            ARRAY_PUSH(arena, expand->exprs, own ? expr : build_null(planner, expr->type));
        }
        ARRAY_PUSH(arena, expand->exprs, expr_integer(arena, k));
    }
    return expand;
}

static const Expr *only_for_tag(Planner *planner, const Expr *filter, const Expr *tag, uint32_t value)
{
    const Expr *tagged = build_binary(planner, "=", tag, expr_integer(planner->arena, value));
    return filter ? build_pair(planner, EXPR_AND, tagged, filter) : tagged;
}

/* The first level computes a plain aggregate, and the second hands its one value on. If there are no rows at
 * all, `result` supplies the value. */
static void move_plain_down(Planner *planner, Relation *result, uint32_t index, const Expr *tags[2],
                            uint32_t plain_tag)
{
    Relation *second = result->input;
    BoundAggregate *aggregate = &second->aggregates.items[index];
    const Expr *nothing = aggregate_of_nothing(planner, aggregate->aggregate);
    aggregate->filter = only_for_tag(planner, aggregate->filter, tags[0], plain_tag);
    ColumnId value = aggregate_add(planner, second->input, *aggregate);
    *aggregate = build_aggregate(planner, "max", build_column(planner, value));
    aggregate->filter = only_for_tag(planner, NULL, tags[1], plain_tag);
    if (second->exprs.count || nothing->value.is_null)
        return;
    ColumnId id = second->defines.items[index];
    second->defines.items[index] = column_like(planner, id);
    project_define(
        planner, result, id,
        build_pair(planner, EXPR_COALESCE, build_column(planner, second->defines.items[index]), nothing));
}

static Relation *split_distinct(Planner *planner, Relation *second, const TwoLevels *levels)
{
    bool tagged = levels->kinds.count > 1 || levels->needs_tags;
    Relation *rows = tagged ? repeat_for_kinds(planner, second->input, levels) : second->input;
    ExprList added = tagged ? build_columns(planner, rows->defines) : levels->inputs;
    Relation *first = build_grouping(planner, rows, exprs_concat(planner->arena, second->exprs, added));
    ExprList keys = build_columns(planner, first->defines);
    first->order = second->order;
    second->order = (Orderings){ 0 };
    second->input = first;
    for (uint32_t i = 0; i < second->exprs.count; i++)
        second->exprs.items[i] = keys.items[i];

    const Expr *tags[2] = { tagged ? added.items[added.count - 1] : NULL,
                            tagged ? keys.items[keys.count - 1] : NULL };
    Relation *result = build_node(planner, REL_PROJECT, second);
    for (uint32_t i = 0; i < second->aggregates.count; i++) {
        BoundAggregate *aggregate = &second->aggregates.items[i];
        if (!aggregate->distinct) {
            if (tagged)
                move_plain_down(planner, result, i, tags, levels->kinds.count);
            else
                aggregate_from_partials(planner, result, i,
                                        build_column(planner, aggregate_add(planner, first, *aggregate)));
            continue;
        }
        const Expr **inputs =
            keys.items + second->exprs.count + levels->kinds.items[levels->kind_of[i]].first_key;
        for (uint32_t a = 0; a < aggregate->args.count; a++)
            aggregate->args.items[a] = inputs[a];
        if (aggregate->filter)
            aggregate->filter = inputs[aggregate->args.count];
        if (tagged)
            aggregate->filter = only_for_tag(planner, aggregate->filter, tags[1], levels->kind_of[i]);
        aggregate->distinct = false;
    }
    return result;
}

Relation *expand_aggregates(Planner *planner, Relation *relation)
{
    rewrite_children(planner, relation, expand_aggregates);
    if (relation->kind != REL_AGGREGATE)
        return relation;
    for (uint32_t i = 0; i < relation->aggregates.count; i++)
        drop_needless_modifiers(&relation->aggregates.items[i]);
    settle_orders(planner, relation);
    TwoLevels levels = find_kinds(planner, relation);
    return levels.kinds.count ? split_distinct(planner, relation, &levels) : relation;
}
