/* planner/rewrite/sets.c: leaves UNION ALL as the only set operation.
 *
 *     a UNION b      =  the groups of a UNION ALL b
 *     a INTERSECT b  =  those groups that have rows from both sides
 *     a EXCEPT b     =  those groups that have rows from the first side only
 *
 * For the ALL forms each side first numbers its equal rows, which makes them distinct: the k-th copy of a row
 * is on a side exactly if that side has at least k. */
#include "planner/rewrite/rewrite.h"

static void add_copy_numbers(Planner *planner, Relation *set)
{
    for (uint32_t b = 0; b < set->branches.count; b++) {
        Branch *branch = &set->branches.items[b];
        ExprList row = build_columns(planner, branch->columns);
        ColumnId number =
            relation_add_window(planner, &branch->relation, "row_number", NULL, row, (Orderings){ 0 });
        ARRAY_PUSH(planner->arena, branch->columns, number);
    }
    ARRAY_PUSH(planner->arena, set->defines, column_add(planner->columns, "copy", TYPE(TYPE_BIGINT)));
}

static const Expr *add_sides(Planner *planner, Relation *set)
{
    for (uint32_t b = 0; b < set->branches.count; b++) {
        Branch *branch = &set->branches.items[b];
        ColumnId side = relation_compute(planner, &branch->relation, expr_integer(planner->arena, b));
        ARRAY_PUSH(planner->arena, branch->columns, side);
    }
    ColumnId side = column_add(planner->columns, "side", TYPE(TYPE_BIGINT));
    ARRAY_PUSH(planner->arena, set->defines, side);
    return build_column(planner, side);
}

Relation *expand_set_operations(Planner *planner, Relation *relation)
{
    rewrite_children(planner, relation, expand_set_operations);
    if (relation->kind != REL_SET || (relation->set == SET_UNION && relation->all))
        return relation;
    SetKind kind = relation->set;
    if (relation->all)
        add_copy_numbers(planner, relation);
    relation->set = SET_UNION;
    relation->all = true;

    Relation *groups = build_node(planner, REL_AGGREGATE, relation);
    groups->defines = relation->defines;
    relation->defines = columns_like(planner, groups->defines);
    groups->exprs = build_columns(planner, relation->defines);
    if (kind == SET_UNION)
        return groups;

    const Expr *side = add_sides(planner, relation);
    const Expr *last =
        build_column(planner, aggregate_add(planner, groups, build_aggregate(planner, "max", side)));
    if (kind == SET_EXCEPT)
        return build_filter(
            planner, groups,
            build_list(planner, build_binary(planner, "=", last, expr_integer(planner->arena, 0))));
    const Expr *first =
        build_column(planner, aggregate_add(planner, groups, build_aggregate(planner, "min", side)));
    return build_filter(planner, groups, build_list(planner, build_binary(planner, "<", first, last)));
}

static Branch distinct_rows(Planner *planner, Branch branch)
{
    Relation *groups = build_grouping(planner, branch.relation, build_columns(planner, branch.columns));
    return (Branch){ groups, ids_concat(planner->arena, groups->defines, (ColumnIds){ 0 }) };
}

/* Under UNION, a round yields only the rows that no round has yielded before. */
void expand_recursive_unions(Planner *planner)
{
    SharedList list = planner_shared(planner);
    for (uint32_t i = 0; i < list.count; i++) {
        Shared *shared = list.items[i];
        if (!shared->step.relation || !shared->distinct)
            continue;
        shared->body = distinct_rows(planner, shared->body);
        shared->step = distinct_rows(planner, shared->step);
        Relation *seen = build_reader(planner, shared, columns_like(planner, shared->body.columns));
        seen->kind = REL_WORKING;
        seen->reads_all = true;
        shared->step.relation = build_join(planner, JOIN_ANTI, shared->step.relation, seen,
                                           build_same(planner, shared->step.columns, seen->defines));
    }
}
