/* udf/plugins/aggregate.c: a plug-in's aggregate as a row of the registry.
 *
 * The engine's states start as zeros. For a plug-in with an `init`, a state is followed by a word that says
 * whether that has run. */
#include "udf/plugins/adapter.h"

static const MrsqlAggregate *described_by(const Aggregate *aggregate)
{
    return aggregate->function->data;
}

static size_t started_offset(const Aggregate *aggregate)
{
    return aggregate->state_size - sizeof(uint64_t);
}

static bool needs_init(const Aggregate *aggregate, const char *state)
{
    return described_by(aggregate)->init && !state[started_offset(aggregate)];
}

static void *started(const Aggregate *aggregate, char *state)
{
    if (needs_init(aggregate, state)) {
        described_by(aggregate)->init(state);
        state[started_offset(aggregate)] = 1;
    }
    return state;
}

static bool plugin_update(void *states, AggregateInput in)
{
    const Aggregate *aggregate = in.aggregate;
    PluginCall call;
    plugin_call_start(&call, aggregate->name, aggregate->span, in.context->arena, in.context->err);
    plugin_call_set_args(&call, in.args, aggregate->arg_count, in.count);
    call.shown.states = states;
    call.shown.state_stride = in.stride;
    call.shown.groups = in.groups;
    if (described_by(aggregate)->init) {
        size_t offset = started_offset(aggregate);
        for (uint32_t i = 0; i < in.count; i++)
            if (UNLIKELY(!((char *)mrsql_state(&call.shown, i))[offset]))
                started(aggregate, mrsql_state(&call.shown, i));
    }
    return plugin_call_end(&call, described_by(aggregate)->update(&call.shown));
}

static bool plugin_merge(void *states, AggregateSources from)
{
    const Aggregate *aggregate = from.aggregate;
    PluginCall call;
    plugin_call_start(&call, aggregate->name, aggregate->span, from.context->arena, from.context->err);
    bool ok = true;
    for (size_t i = 0; ok && i < from.count; i++) {
        const char *source = (const char *)from.states + i * aggregate->state_size;
        char *state = (char *)states + (size_t)from.groups[i] * aggregate->state_size;
        if (!needs_init(aggregate, source))
            ok = described_by(aggregate)->merge(&call.shown, started(aggregate, state), source);
    }
    return plugin_call_end(&call, ok);
}

static bool plugin_finish(const void *states, AggregateOutput out)
{
    const Aggregate *aggregate = out.aggregate;
    Vector result = { .type = aggregate->type, .values = out.values, .nulls = out.nulls };
    PluginCall call;
    plugin_call_start(&call, aggregate->name, aggregate->span, out.scratch, out.err);
    plugin_call_set_result(&call, 0, &result, out.count);
    const void *fresh = NULL;
    bool ok = true;
    for (uint32_t i = 0; ok && i < out.count; i++) {
        const void *state = (const char *)states + (size_t)i * aggregate->state_size;
        if (needs_init(aggregate, state))
            state = fresh =
                fresh ? fresh : started(aggregate, arena_zalloc(out.scratch, aggregate->state_size));
        ok = described_by(aggregate)->finish(&call.shown, state, i);
    }
    return plugin_call_end(&call, ok) && plugin_check_result(&call, &result, out.count);
}

static bool plugin_bind(AggregateBinding *binding)
{
    static const AggregateKernels kernels = { .update = plugin_update,
                                              .merge = plugin_merge,
                                              .finish = plugin_finish };
    Aggregate *aggregate = binding->aggregate;
    const MrsqlAggregate *described = described_by(aggregate);
    if (!plugin_cast_args(binding->arena, binding->args, described->args, binding->err))
        return false;
    aggregate_use(binding, &kernels, plugin_type(described->result));
    aggregate->state_size =
        (uint32_t)(round_up(described->state_size, 8) + (described->init ? sizeof(uint64_t) : 0));
    if (described->flags & MRSQL_SEES_NULLS)
        aggregate->strict_args = 0;
    return true;
}

const AggregateFunction *plugin_aggregate_row(Arena *arena, const MrsqlAggregate *aggregate)
{
    AggregateFunction row = { plugin_heading(arena, aggregate->name, aggregate->summary, aggregate->args),
                              .bind = plugin_bind, .data = aggregate };
    return arena_copy(arena, &row, sizeof row);
}
