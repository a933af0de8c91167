/* planner/lower/shared.c: a Shared is computed once, into a dataset, when its first reader is lowered.
 *
 * A recursive one becomes a Loop. Whatever its step reads that is the same in every round is computed before
 * the loop, so no file is read twice, and no dataset that is read later depends on there being a round. */
#include "planner/lower/lower.h"

static void compute_shared(Lowering *lowering, Shared *shared);

/* Whether it reads the rows of the loop around it. A recursion within reads only its own. */
static bool tree_varies(Planner *planner, Relation *relation)
{
    Shared *shared = relation->shared;
    if (relation->kind == REL_SHARED && shared->visit != planner->visit) {
        shared->visit = planner->visit;
        shared->varies = tree_varies(planner, shared->body.relation);
    }
    for (uint32_t i = 0; i < relation_child_count(relation); i++)
        if (tree_varies(planner, *relation_child(relation, i)))
            return true;
    return relation->kind == REL_WORKING || (relation->kind == REL_SHARED && shared->varies);
}

static void hoist_invariants(Lowering *lowering, Relation **slot)
{
    Planner *planner = lowering->planner;
    Relation *relation = *slot;
    if (tree_varies(planner, relation)) {
        for (uint32_t i = 0; i < relation_child_count(relation); i++)
            hoist_invariants(lowering, relation_child(relation, i));
        if (relation->kind == REL_SHARED)
            hoist_invariants(lowering, &relation->shared->body.relation);
        return;
    }
    if (relation->kind != REL_SHARED) {
        Shared *shared = build_shared(planner, NULL, relation);
        shared->needed = relation->needed;
        *slot = build_reader(planner, shared, shared->body.columns);
        (*slot)->needed = relation->needed;
    }
    compute_shared(lowering, (*slot)->shared);
}

static void compute_recursion(Lowering *lowering, Shared *shared)
{
    Plan *plan = lowering->plan;
    shared->working = flow_store(lowering, lower_branch(lowering, &shared->body));
    shared->dataset = plan->dataset_count++;
    lowering->planner->visit++;
    hoist_invariants(lowering, &shared->step.relation);
    Loop loop = { .first_job = plan->jobs.count,
                  .working = shared->working,
                  .all = shared->dataset,
                  .enough_rows = shared->limit ? shared->limit : NO_LIMIT };
    loop.produced = flow_store(lowering, lower_branch(lowering, &shared->step));
    loop.end_job = plan->jobs.count;
    ARRAY_PUSH(lowering->arena, plan->loops, loop);
}

static void compute_shared(Lowering *lowering, Shared *shared)
{
    if (shared->is_lowered)
        return;
    shared->is_lowered = true;
    if (shared->step.relation) {
        compute_recursion(lowering, shared);
        return;
    }
    shared->dataset =
        flow_store(lowering, lower_branch(lowering, &(Branch){ shared->body.relation, shared->needed }));
}

Flow *lower_shared(Lowering *lowering, const Relation *reader)
{
    Shared *shared = reader->shared;
    compute_shared(lowering, shared);
    ColumnIds columns = { 0 }, sources = { 0 };
    Positions read = { 0 };
    for (uint32_t i = 0; i < reader->defines.count; i++)
        if (set_has(reader->needed, reader->defines.items[i])) {
            ARRAY_PUSH(lowering->arena, columns, reader->defines.items[i]);
            ARRAY_PUSH(lowering->arena, sources, shared->body.columns.items[i]);
            ARRAY_PUSH(lowering->arena, read, i);
        }
    if (!shared->step.relation) /* A seed may name one column twice, so a recursion goes by position. */
        read = positions_in(lowering, shared->needed, sources, NULL);
    bool last_round = reader->kind == REL_WORKING && !reader->reads_all;
    return flow_of_dataset(lowering, last_round ? shared->working : shared->dataset, shared->name, read,
                           columns);
}
