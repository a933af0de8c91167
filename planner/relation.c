/* planner/relation.c: what the binder and the rewrites both do with the parts of a relation. */
#include "planner/relation.h"

bool same_value(const Expr *a, const Expr *b)
{
    return a && b ? !a->is_volatile && expr_equal(a, b) : a == b;
}

bool same_values(ExprList a, ExprList b)
{
    bool same = a.count == b.count;
    for (uint32_t i = 0; same && i < a.count; i++)
        same = same_value(a.items[i], b.items[i]);
    return same;
}

bool same_order(Orderings a, Orderings b)
{
    bool same = a.count == b.count;
    for (uint32_t i = 0; same && i < a.count; i++) {
        SortOrder left = a.items[i].order, right = b.items[i].order;
        same = left.descending == right.descending && left.nulls_first == right.nulls_first &&
               same_value(a.items[i].expr, b.items[i].expr);
    }
    return same;
}

void aggregate_collect_rows(Arena *arena, BoundAggregate *bound)
{
    SortOrder *orders = ARENA_NEW(arena, SortOrder, bound->order.count + 1);
    for (uint32_t i = 0; i < bound->order.count; i++) {
        ARRAY_PUSH(arena, bound->args, bound->order.items[i].expr);
        orders[i] = bound->order.items[i].order;
    }
    bound->aggregate =
        aggregate_collecting(arena, bound->aggregate, bound->distinct, orders, bound->order.count);
    bound->distinct = false;
    bound->order.count = 0;
}
