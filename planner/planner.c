/* planner/planner.c: the order of the rewrites, and the last steps of a plan. */
#include "planner/planner.h"

#include <stdlib.h>

#include "planner/lower/lower.h"
#include "planner/rewrite/estimate.h"
#include "planner/rewrite/rewrite.h"

/* Leaves only the relations that jobs can run, apart from subqueries and the modifiers of aggregates. */
static void expand_shorthands(Planner *planner)
{
    rewrite_trees(planner, expand_asof_joins);
    rewrite_trees(planner, expand_set_operations);
    expand_recursive_unions(planner);
    rewrite_trees(planner, expand_grouping_sets);
    rewrite_trees(planner, group_windows);
}

/* Filters move first, so that a subquery's domain comes from the outer rows that pass them. */
static void remove_subqueries(Planner *planner)
{
    rewrite_trees(planner, push_filters);
    prune_columns(planner);
    rewrite_trees(planner, decorrelate);
    rewrite_trees(planner, push_filters);
    prune_columns(planner);
    rewrite_trees(planner, expand_marks);
}

static void choose_methods(Planner *planner)
{
    rewrite_trees(planner, expand_aggregates);
    if (planner->options->lessons.avoid_large_states)
        rewrite_trees(planner, bound_large_states);
    rewrite_trees(planner, aggregate_whole_windows);
    rewrite_trees(planner, order_joins);
    rewrite_trees(planner, group_before_joins);
    rewrite_trees(planner, hash_alternatives);
    prune_columns(planner); /* The size of a join's side depends on its columns. */
    rewrite_trees(planner, shrink_join_sides);
    prune_columns(planner);
    rewrite_trees(planner, choose_join_methods);
    rewrite_trees(planner, simplify_sorts);
}

static Schema result_schema(const BoundQuery *query, uint32_t width)
{
    Type *types = ARENA_NEW(query->columns->arena, Type, width);
    for (uint32_t i = 0; i < width; i++)
        types[i] = query->columns->types.items[query->result.columns.items[i]];
    return (Schema){ width, types, query->names };
}

static int compare_addresses(const void *a, const void *b)
{
    uintptr_t left = (uintptr_t) * (Source *const *)a, right = (uintptr_t) * (Source *const *)b;
    return (left > right) - (left < right);
}

static void announce_scans(Arena *arena, const Plan *plan, bool has_sequel)
{
    ARRAY(Source *) scans = { 0 };
    for (uint32_t j = 0; j < plan->jobs.count; j++)
        for (uint32_t i = 0; i < plan->jobs.items[j].inputs.count; i++)
            if (plan->jobs.items[j].inputs.items[i].kind == INPUT_FILES)
                ARRAY_PUSH(arena, scans, plan->jobs.items[j].inputs.items[i].source);
    if (scans.count)
        qsort((void *)scans.items, scans.count, sizeof(Source *), compare_addresses);
    for (uint32_t start = 0, end = 0; start < scans.count; start = end) {
        while (end < scans.count && scans.items[end] == scans.items[start])
            end++;
        source_expect_scans(scans.items[start], end - start + has_sequel);
    }
}

const Plan *plan_query(BoundQuery *query, const PlanOptions *options, Error *err)
{
    Arena *arena = query->columns->arena;
    Planner planner = {
        .arena = arena, .columns = query->columns, .query = query, .options = options, .err = err
    };
    Plan *plan = ARENA_NEW(arena, Plan, 1);
    Lowering lowering = { .planner = &planner, .arena = arena, .plan = plan };
    uint32_t width = query->result.columns.count;
    if (!normalize_query(&planner))
        return NULL;
    plan_parts(&planner, &plan->result);
    read_as_written(&planner);
    copy_verbatim(&planner, width);
    expand_shorthands(&planner);
    remove_subqueries(&planner);
    if (planner.failed)
        return NULL;
    choose_methods(&planner);
    plan->result.columns = result_schema(query, width);
    for (uint32_t i = 0; i < width; i++)
        ARRAY_PUSH(arena, plan->distinct, repeated_values(&planner, query->result.columns.items[i]));
    sort_as_lines(&planner, &plan->result);
    prune_columns(&planner);

    Job *last = flow_close(&lowering, lower_branch(&lowering, &query->result));
    if (planner.failed)
        return NULL;
    last->output_kind = OUTPUT_RESULT;
    plan->partitioning = query->partitioning;
    announce_scans(arena, plan, options->has_sequel);
    return plan;
}
