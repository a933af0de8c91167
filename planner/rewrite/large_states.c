/* planner/rewrite/large_states.c: for a run that has met a group too large for memory, computes quantiles and
 * modes from windows, which spill, and aggregates whose states are small.
 *
 *     quantile(x)  picks its values by each row's rank in the group, and the group's count
 *     mode(x)      is the x of the first row among those whose x has the highest count
 *
 * The windows reorder a group's rows, so the rows are numbered first if their order matters. */
#include "planner/rewrite/rewrite.h"

static const Expr *add_window(Planner *planner, Relation *grouping, const char *name, const Expr *arg,
                              ExprList partition, Orderings order)
{
    return build_column(planner, relation_add_window(planner, &grouping->input, name, arg, partition, order));
}

/* The aggregate's argument as a column, NULL where its filter fails. */
static const Expr *take_argument(Planner *planner, Relation *grouping, BoundAggregate *aggregate)
{
    const Expr *value = aggregate->args.items[0];
    if (aggregate->filter)
        value = build_if(planner, aggregate->filter, value, build_null(planner, value->type));
    aggregate->filter = NULL;
    return aggregate->args.items[0] =
               build_column(planner, relation_compute(planner, &grouping->input, value));
}

static void pick_by_rank(Planner *planner, Relation *grouping, BoundAggregate *aggregate,
                         const Aggregate *by_rank)
{
    const Expr *value = take_argument(planner, grouping, aggregate);
    Orderings ascending = { 0 };
    ARRAY_PUSH(planner->arena, ascending, (Ordering){ .expr = value });
    const Expr *rank = add_window(planner, grouping, "row_number", NULL, grouping->exprs, ascending);
    const Expr *count = add_window(planner, grouping, "count", value, grouping->exprs, (Orderings){ 0 });
    ARRAY_PUSH(planner->arena, aggregate->args, rank);
    ARRAY_PUSH(planner->arena, aggregate->args, count);
    aggregate->aggregate = by_rank;
}

static void pick_most_frequent(Planner *planner, Relation *grouping, BoundAggregate *aggregate,
                               const Expr *number)
{
    const Expr *value = take_argument(planner, grouping, aggregate);
    ExprList alike = exprs_concat(planner->arena, grouping->exprs, build_list(planner, value));
    const Expr *count = add_window(planner, grouping, "count", value, alike, (Orderings){ 0 });
    Orderings order = { 0 };
    ARRAY_PUSH(planner->arena, order, (Ordering){ count, { .descending = true } });
    ARRAY_PUSH(planner->arena, order, (Ordering){ .expr = number });
    const Expr *place = add_window(planner, grouping, "row_number", NULL, grouping->exprs, order);
    *aggregate = build_aggregate(planner, "max", value);
    aggregate->filter = build_binary(planner, "=", place, expr_integer(planner->arena, 1));
}

static bool minds_order(const Relation *grouping)
{
    for (uint32_t i = 0; i < grouping->aggregates.count; i++)
        if (grouping->aggregates.items[i].aggregate->order_matters)
            return true;
    return false;
}

Relation *bound_large_states(Planner *planner, Relation *relation)
{
    rewrite_children(planner, relation, bound_large_states);
    bool any = false;
    for (uint32_t i = 0; i < relation->aggregates.count; i++)
        any |= aggregate_can_use_windows(relation->aggregates.items[i].aggregate);
    if (!any)
        return relation;
    for (uint32_t i = 0; i < relation->exprs.count; i++)
        relation->exprs.items[i] =
            build_column(planner, relation_compute(planner, &relation->input, relation->exprs.items[i]));
    /* Pruning drops the numbering if nothing reads it. */
    const Expr *number = add_window(planner, relation, "row_number", NULL, relation->exprs, relation->order);
    for (uint32_t i = 0; i < relation->aggregates.count; i++) {
        BoundAggregate *aggregate = &relation->aggregates.items[i];
        const Aggregate *by_rank = aggregate_by_rank(planner->arena, aggregate->aggregate);
        if (by_rank)
            pick_by_rank(planner, relation, aggregate, by_rank);
        else if (aggregate_can_use_windows(aggregate->aggregate))
            pick_most_frequent(planner, relation, aggregate, number);
    }
    relation->order = (Orderings){ 0 };
    if (minds_order(relation))
        ARRAY_PUSH(planner->arena, relation->order, (Ordering){ .expr = number });
    return relation;
}
