/* planner/lower/joins.c: a join as a probe of a broadcast dataset, or as a job that shuffles both sides. */
#include "planner/lower/lower.h"

static uint32_t position_of(Lowering *lowering, ColumnIds row, ColumnId id)
{
    return positions_in(lowering, row, (ColumnIds){ &id, 1, 1 }, NULL).items[0];
}

/* Describes the join of rows laid out as `left` and `right`, and lists what it yields. */
static const Join *describe_join(Lowering *lowering, const Relation *relation, ColumnIds left,
                                 ColumnIds right, ColumnIds *yielded)
{
    Arena *arena = lowering->arena;
    Join *join = ARENA_NEW(arena, Join, 1);
    *join = (Join){ .kind = relation->join,
                    .span = relation->span,
                    .left = schema_of(lowering, left),
                    .right = schema_of(lowering, right) };
    for (uint32_t i = 0; i < relation->keys.count; i++) {
        JoinKey key = relation->keys.items[i];
        key.left = position_of(lowering, left, key.left);
        key.right = position_of(lowering, right, key.right);
        ARRAY_PUSH(arena, join->keys, key);
    }
    for (uint32_t i = 0; i < relation->bounds.count; i++) {
        JoinBound bound = relation->bounds.items[i];
        bound.left = position_of(lowering, left, bound.left);
        bound.right = position_of(lowering, right, bound.right);
        ARRAY_PUSH(arena, join->bounds, bound);
    }
    if (relation->exprs.count)
        join->residual = build_lazy(lowering->planner, EXPR_AND,
                                    exprs_over(lowering, ids_concat(arena, left, right), relation->exprs));
    join->left_columns = positions_in(lowering, left, relation->needed, yielded);
    if (join_yields_right(relation->join))
        join->right_columns = positions_in(lowering, right, relation->needed, yielded);
    *yielded = ids_concat(arena, *yielded, relation->defines);
    return join;
}

/* The job whose whole output `flow` merely reads, or NULL. */
static Job *job_read_as_is(Lowering *lowering, const Flow *flow)
{
    const JobInput *input = &flow->job.inputs.items[0];
    if (flow->job.inputs.count > 1 || input->kind != INPUT_DATASET || input->mapper.count ||
        flow->pending.count || flow->job.partitioner != PARTITION_NONE || flow_is_limited(flow))
        return NULL;
    for (uint32_t i = 0; i < input->columns.count; i++)
        if (input->columns.items[i] != i)
            return NULL;
    for (uint32_t j = lowering->plan->jobs.count; j-- > 0;) {
        Job *job = &lowering->plan->jobs.items[j];
        if (job->dataset == input->dataset)
            return job->output.count == input->columns.count ? job : NULL;
    }
    return NULL;
}

static DatasetId broadcast(Lowering *lowering, Flow *side, bool varies)
{
    Job *job = varies ? NULL : job_read_as_is(lowering, side);
    if (!job) {
        flow_store(lowering, side);
        job = &lowering->plan->jobs.items[lowering->plan->jobs.count - 1];
    }
    job->is_broadcast = true;
    return job->dataset;
}

static Flow *lower_side(Lowering *lowering, Relation *side)
{
    Flow *flow = lower(lowering, side);
    if (flow->columns.count != side->needed.count)
        flow_select(lowering, flow, side->needed);
    return flow;
}

static Flow *lower_probe(Lowering *lowering, const Relation *relation)
{
    Flow *right = lower_side(lowering, relation->right);
    Operator probe = { .kind = OP_PROBE, .span = relation->span };
    probe.dataset = broadcast(lowering, right, relation->right->kind == REL_WORKING);
    Flow *left = lower(lowering, relation->input);
    if (flow_is_limited(left))
        flow_next_job(lowering, left);
    ColumnIds yielded = { 0 };
    probe.join = describe_join(lowering, relation, left->columns, right->columns, &yielded);
    flow_add(lowering, left, probe, yielded);
    return left;
}

static Flow *lower_reduce_join(Lowering *lowering, const Relation *relation)
{
    Flow *left = lower_side(lowering, relation->input);
    flow_end_mappers(lowering, left);
    Flow *right = lower_side(lowering, relation->right);
    flow_end_mappers(lowering, right);
    Job *job = &left->job;
    for (uint32_t i = 0; i < right->job.inputs.count; i++) {
        right->job.inputs.items[i].is_right = true;
        ARRAY_PUSH(lowering->arena, job->inputs, right->job.inputs.items[i]);
    }
    ColumnIds yielded = { 0 };
    job->partitioner = PARTITION_HASH;
    job->reducer = REDUCE_JOIN;
    job->join = describe_join(lowering, relation, left->columns, right->columns, &yielded);
    flow_set_reduced(lowering, left, yielded);
    return left;
}

Flow *lower_join(Lowering *lowering, const Relation *relation)
{
    return relation->broadcast ? lower_probe(lowering, relation) : lower_reduce_join(lowering, relation);
}
