/* planner/rewrite/grouping_sets.c: GROUPING SETS, ROLLUP and CUBE as one plain GROUP BY.
 *
 * Each row is repeated for every set, with NULL for the keys outside the set and the set's index as one more
 * key. An empty set has a group even if there are no rows, so it gets a filler row, which every aggregate's
 * filter leaves out. Where the aggregates allow it, the rows are first grouped by all the keys, and only
 * those groups are repeated. */
#include "planner/rewrite/rewrite.h"

static bool set_holds(Positions set, uint32_t key)
{
    for (uint32_t i = 0; i < set.count; i++)
        if (set.items[i] == key)
            return true;
    return false;
}

/* Defines a column for each key, and the index. */
static Relation *repeat_rows(Planner *planner, const Relation *grouping)
{
    Arena *arena = planner->arena;
    Relation *expand = build_node(planner, REL_EXPAND, grouping->input);
    ExprList keys = { 0 };
    for (uint32_t k = 0; k < grouping->exprs.count; k++) {
        ColumnId key = relation_compute(planner, &expand->input, grouping->exprs.items[k]);
        ARRAY_PUSH(arena, keys, build_column(planner, key));
        ARRAY_PUSH(arena, expand->defines, column_like(planner, grouping->defines.items[k]));
    }
    ARRAY_PUSH(arena, expand->defines, column_add(planner->columns, "set", TYPE(TYPE_BIGINT)));
    for (uint32_t s = 0; s < grouping->grouping_sets.count; s++) {
        for (uint32_t k = 0; k < keys.count; k++) {
            bool held = set_holds(grouping->grouping_sets.items[s], k);
            ARRAY_PUSH(arena, expand->exprs, held ? keys.items[k] : build_null(planner, keys.items[k]->type));
        }
        ARRAY_PUSH(arena, expand->exprs, expr_integer(arena, s));
    }
    return expand;
}

/* A row for each empty set: NULL in every one of `columns` but `index`. */
static Relation *filler_rows(Planner *planner, const Relation *grouping, ColumnIds columns, ColumnId index)
{
    Relation *filler = build_node(planner, REL_VALUES, NULL);
    filler->defines = columns_like(planner, columns);
    for (uint32_t s = 0; s < grouping->grouping_sets.count; s++) {
        if (grouping->grouping_sets.items[s].count)
            continue;
        filler->row_count++;
        for (uint32_t i = 0; i < columns.count; i++) {
            const Expr *null = build_null(planner, planner->columns->types.items[columns.items[i]]);
            ARRAY_PUSH(planner->arena, filler->exprs,
                       columns.items[i] == index ? expr_integer(planner->arena, s) : null);
        }
    }
    return filler;
}

/* The aggregates' inputs are computed below the union, so that none is ever computed for a filler row. */
static void add_fillers(Planner *planner, Relation *grouping, ColumnId index)
{
    Arena *arena = planner->arena;
    const Expr *real = expr_boolean(arena, true);
    for (uint32_t i = 0; i < grouping->aggregates.count; i++) {
        BoundAggregate *aggregate = &grouping->aggregates.items[i];
        if (!aggregate->filter)
            aggregate->filter = real;
    }
    Relation *set = build_node(planner, REL_SET, NULL);
    Relation *rows = build_node(planner, REL_PROJECT, grouping->input);
    ExprSlots slots = relation_expr_slots(arena, grouping);
    for (uint32_t i = 0; i < slots.count; i++) {
        const Expr *expr = *slots.items[i];
        uint32_t at = 0;
        while (at < rows->exprs.count && !expr_equal(rows->exprs.items[at], expr))
            at++;
        if (at == rows->exprs.count)
            ARRAY_PUSH(arena, set->defines,
                       column_like(planner, project_add(planner, rows, expr_label(planner, expr), expr)));
        if (expr->kind == EXPR_COLUMN && expr->column == index)
            index = rows->defines.items[at];
        *slots.items[i] = build_column(planner, set->defines.items[at]);
    }
    Relation *filler = filler_rows(planner, grouping, rows->defines, index);
    set->all = true;
    ARRAY_PUSH(arena, set->branches, (Branch){ rows, rows->defines });
    ARRAY_PUSH(arena, set->branches, (Branch){ filler, filler->defines });
    relation_unshare(arena, set);
    grouping->input = set;
}

Relation *expand_grouping_sets(Planner *planner, Relation *relation)
{
    rewrite_children(planner, relation, expand_grouping_sets);
    if (!relation->grouping_sets.count)
        return relation;
    ColumnId defined_index = relation->defines.items[--relation->defines.count];
    Relation *result = group_finely_first(planner, relation);
    Relation *expand = repeat_rows(planner, relation);
    uint32_t key_count = relation->exprs.count;
    ColumnId index = expand->defines.items[key_count];
    for (uint32_t k = 0; k < key_count; k++)
        relation->exprs.items[k] = build_column(planner, expand->defines.items[k]);
    aggregate_insert_key(planner, relation, key_count, defined_index, build_column(planner, index));
    relation->input = expand;

    bool has_empty_set = false;
    for (uint32_t s = 0; s < relation->grouping_sets.count; s++)
        has_empty_set |= !relation->grouping_sets.items[s].count;
    if (has_empty_set)
        add_fillers(planner, relation, index);
    relation->grouping_sets.count = 0;
    return result;
}
