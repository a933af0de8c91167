/* planner/rewrite/sorts.c: drops the sorts that nobody can observe, and fuses a sort into the aggregate
 * beneath it.
 *
 * Groups come in key order and sorts are stable, so sorting groups by some of their keys equals grouping with
 * those keys first. Once all the keys are used there are no ties, and further sort keys change nothing. */
#include "planner/rewrite/rewrite.h"

static void drop_constant_keys(Relation *sort)
{
    uint32_t kept = sort->group_keys;
    for (uint32_t i = kept; i < sort->order.count; i++)
        if (sort->order.items[i].expr->kind != EXPR_CONSTANT)
            sort->order.items[kept++] = sort->order.items[i];
    sort->order.count = kept;
}

static uint32_t key_index(const Relation *grouping, const Expr *expr)
{
    for (uint32_t i = 0; expr->kind == EXPR_COLUMN && i < grouping->exprs.count; i++)
        if (grouping->defines.items[i] == expr->column)
            return i;
    return NO_COLUMN;
}

static void move_key(Relation *grouping, uint32_t from, uint32_t to)
{
    ColumnId id = grouping->defines.items[from];
    const Expr *key = grouping->exprs.items[from];
    for (uint32_t i = from; i > to; i--) {
        grouping->defines.items[i] = grouping->defines.items[i - 1];
        grouping->exprs.items[i] = grouping->exprs.items[i - 1];
    }
    grouping->defines.items[to] = id;
    grouping->exprs.items[to] = key;
}

/* Returns whether `grouping` now yields its groups in `order`. */
static bool order_groups(Planner *planner, Relation *grouping, Orderings order)
{
    uint32_t key_count = grouping->exprs.count, placed = 0;
    bool *used = ARENA_NEW(planner->arena, bool, key_count);
    for (uint32_t i = 0; i < order.count && placed < key_count; i++) {
        uint32_t key = key_index(grouping, order.items[i].expr);
        if (key == NO_COLUMN)
            return false;
        placed += !used[key];
        used[key] = true;
    }
    grouping->key_orders = ARENA_NEW(planner->arena, SortOrder, key_count);
    for (uint32_t i = 0, next = 0; next < placed; i++) {
        uint32_t key = key_index(grouping, order.items[i].expr);
        if (key < next)
            continue;
        move_key(grouping, key, next);
        grouping->key_orders[next++] = order.items[i].order;
    }
    return true;
}

static bool fuse_into_aggregate(Planner *planner, const Relation *sort)
{
    Relation *below = sort->input;
    while (below->kind == REL_PROJECT || below->kind == REL_FILTER ||
           (below->kind == REL_JOIN && below->broadcast && below->join != JOIN_INNER &&
            below->join != JOIN_LEFT))
        below = below->input;
    return below->kind == REL_AGGREGATE && !sort->group_keys && order_groups(planner, below, sort->order);
}

static bool minds_input_order(const Relation *relation, bool observed)
{
    switch (relation->kind) {
    case REL_AGGREGATE:
        for (uint32_t i = 0; i < relation->aggregates.count; i++)
            if (relation->aggregates.items[i].aggregate->order_matters)
                return true;
        return false;
    case REL_LIMIT:
    case REL_WINDOW:
    case REL_TRANSFORM:
        return true;
    default:
        return observed;
    }
}

static Relation *simplify(Planner *planner, Relation *relation, bool observed)
{
    while (relation->kind == REL_SORT) {
        drop_constant_keys(relation);
        if (observed && relation->order.count && !at_most_one_row(relation) &&
            !fuse_into_aggregate(planner, relation))
            break;
        relation = relation->input;
    }
    relation->any_order = !observed;
    for (uint32_t i = 0; i < relation_child_count(relation); i++) {
        Relation **child = relation_child(relation, i);
        bool only_tested = child == &relation->right && !join_yields_right(relation->join);
        *child = simplify(planner, *child, !only_tested && minds_input_order(relation, observed));
    }
    return relation;
}

Relation *simplify_sorts(Planner *planner, Relation *relation)
{
    return simplify(planner, relation, true);
}
