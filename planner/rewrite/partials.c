/* planner/rewrite/partials.c: computes an aggregate in two steps, over finer groups first.
 *
 *     sum(x)    =  sum of the finer groups' sum(x)         likewise min and max
 *     count(x)  =  sum of the finer groups' count(x)
 *     avg(x)    =  sum(x) / count(x)
 *
 * So the right side of `l LEFT JOIN r ON l.k = r.k GROUP BY l.a` can be grouped by k before it is hashed.
 * That would be wrong for sum(coalesce(r.x, 1)), to which a padded row adds something. */
#include <math.h>

#include "base/convert.h"
#include "planner/rewrite/conjuncts.h"
#include "planner/rewrite/estimate.h"
#include "planner/rewrite/rewrite.h"

#define MOST_AVERAGED_SCALE 4 /* A sum of narrow values still fits 38 digits when that many are added. */

static bool is_named(const BoundAggregate *bound, const char *name)
{
    return strcmp(bound->aggregate->name, name) == 0;
}

bool aggregate_has_partials(const BoundAggregate *bound)
{
    return bound->args.count <= 1 && bound->aggregate->combinable &&
           (is_named(bound, "count") || is_named(bound, "sum") || is_named(bound, "min") ||
            is_named(bound, "max"));
}

void aggregate_from_partials(Planner *planner, Relation *result, uint32_t index, const Expr *partial)
{
    Relation *grouping = result->input;
    BoundAggregate *bound = &grouping->aggregates.items[index];
    Type type = bound->aggregate->type;
    bool counts = is_named(bound, "count");
    *bound = build_aggregate(planner, counts ? "sum" : bound->aggregate->name, partial);
    ColumnId *defined = &grouping->defines.items[grouping->exprs.count + index], id = *defined;
    *defined = column_add(planner->columns, planner->columns->names.items[id], bound->aggregate->type);
    const Expr *total = build_cast(planner, build_column(planner, *defined), type);
    project_define(planner, result, id,
                   counts ? build_pair(planner, EXPR_COALESCE, total, expr_integer(planner->arena, 0))
                          : total);
}

static bool is_plain_average(const BoundAggregate *bound)
{
    if (!is_named(bound, "avg"))
        return false;
    Type type = bound->args.items[0]->type;
    return type.id == TYPE_BIGINT || type.id == TYPE_DOUBLE ||
           (type.id == TYPE_DECIMAL && type.precision <= DECIMAL_NARROW_DIGITS &&
            type.scale <= MOST_AVERAGED_SCALE);
}

/* Both sides of the division are whole numbers, as they are within avg, so that it rounds only once. */
static void split_average(Planner *planner, Relation *result, uint32_t index)
{
    Relation *grouping = result->input;
    BoundAggregate *average = &grouping->aggregates.items[index];
    const Expr *value = average->args.items[0];
    BoundAggregate sum = build_aggregate(planner, "sum", value),
                   count = build_aggregate(planner, "count", value);
    sum.filter = count.filter = average->filter;
    *average = sum;
    ColumnId *defined = &grouping->defines.items[grouping->exprs.count + index], id = *defined;
    *defined = column_add(planner->columns, "sum", sum.aggregate->type);
    const Expr *total = build_column(planner, *defined),
               *rows = build_column(planner, aggregate_add(planner, grouping, count)),
               *unit = expr_integer(planner->arena, (int64_t)powers_of_ten[value->type.scale]);
    project_define(planner, result, id,
                   build_binary(planner, "/", build_binary(planner, "*", total, unit),
                                build_binary(planner, "*", rows, unit)));
}

Relation *group_finely_first(Planner *planner, Relation *grouping)
{
    for (uint32_t i = 0; i < grouping->aggregates.count; i++) {
        const BoundAggregate *bound = &grouping->aggregates.items[i];
        if (bound->distinct || bound->order.count ||
            !(aggregate_has_partials(bound) || is_plain_average(bound)))
            return grouping;
    }
    Relation *totals = build_node(planner, REL_PROJECT, grouping),
             *result = build_node(planner, REL_PROJECT, grouping);
    for (uint32_t i = 0; i < grouping->aggregates.count; i++)
        if (is_named(&grouping->aggregates.items[i], "avg"))
            split_average(planner, result, i);
    result->input = totals;
    Relation *fine = grouping->input = build_grouping(planner, grouping->input, grouping->exprs);
    grouping->exprs = build_columns(planner, fine->defines);
    for (uint32_t i = 0; i < grouping->aggregates.count; i++) {
        ColumnId partial = aggregate_add(planner, fine, grouping->aggregates.items[i]);
        aggregate_from_partials(planner, totals, i, build_column(planner, partial));
    }
    return result;
}

static bool only_aggregates_read(const Relation *grouping, ColumnSet right)
{
    for (uint32_t i = 0; i < grouping->exprs.count; i++)
        if (expr_reads_any(grouping->exprs.items[i], right))
            return false;
    for (uint32_t i = 0; i < grouping->aggregates.count; i++) {
        const BoundAggregate *bound = &grouping->aggregates.items[i];
        const Expr *arg = bound->args.count ? bound->args.items[0] : NULL;
        if (!aggregate_has_partials(bound) || bound->filter ||
            (arg && (arg->kind != EXPR_COLUMN || !set_has(right, arg->column))))
            return false;
    }
    return !grouping->order.count;
}

/* The right side's groups by the join's keys; NULL if some condition is no key, or the groups are
 * too many. */
static Relation *group_right_side(Planner *planner, const Relation *join, ColumnSet right)
{
    ExprList keys = { 0 };
    for (uint32_t i = 0; i < join->exprs.count; i++) {
        const Expr *condition = join->exprs.items[i];
        int operand =
            is_equality(condition) && conjunct_is_safe(condition) ? operand_from(condition, right) : -1;
        if (operand < 0)
            return NULL;
        ARRAY_PUSH(planner->arena, keys, condition->args[operand]);
    }
    Relation *groups = build_grouping(planner, join->right, keys);
    estimate_node(planner, groups);
    bool shrinks = fmin(groups->rows, join->input->rows) <= join->right->rows * WORTHWHILE_SHARE;
    return shrinks && join->right->rows >= LARGE_ROWS ? groups : NULL;
}

Relation *group_before_joins(Planner *planner, Relation *relation)
{
    rewrite_children(planner, relation, group_before_joins);
    Relation *join = relation->input;
    if (relation->kind != REL_AGGREGATE || join->kind != REL_JOIN || join->join != JOIN_LEFT)
        return relation;
    ColumnSet right = relation_columns(planner->arena, join->right);
    Relation *groups = only_aggregates_read(relation, right) ? group_right_side(planner, join, right) : NULL;
    if (!groups)
        return relation;
    join->right = groups;
    for (uint32_t i = 0; i < join->exprs.count; i++) {
        const Expr **condition = &join->exprs.items[i];
        *condition =
            with_operand(planner, *condition, operand_from(*condition, right), groups->defines.items[i]);
    }
    Relation *result = build_node(planner, REL_PROJECT, relation);
    for (uint32_t i = 0; i < relation->aggregates.count; i++) {
        BoundAggregate bound = relation->aggregates.items[i];
        const Expr *partial = build_column(planner, aggregate_add(planner, groups, bound));
        if (!bound.args.count) /* count(*) counts a padded row too. */
            partial = build_pair(planner, EXPR_COALESCE, partial, expr_integer(planner->arena, 1));
        aggregate_from_partials(planner, result, i, partial);
    }
    return result;
}
