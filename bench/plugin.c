/* bench/plugin.c: twins of two built-in functions, to time a plug-in against them. */
#include <mrsql_plugin.h>

static bool run_abs(MrsqlCall *call)
{
    const int64_t *values = call->args[0].values;
    int64_t *results = call->results[0].values;
    uint64_t signs = 0;
    for (uint32_t row = 0, count = call->count; row < count; row++) {
        uint64_t negative = (uint64_t)values[row] >> 63,
                 size = ((uint64_t)values[row] ^ -negative) + negative;
        results[row] = (int64_t)size;
        signs |= size;
    }
    return signs <= INT64_MAX || call->fail(call, "the result is out of range");
}

/* As the built-in does, it flips the sign bit, so that a state of zeros loses to every value. */
#define SIGN (UINT64_C(1) << 63)

typedef struct Highest {
    uint64_t value;
    bool seen;
} Highest;

static void raise_to(Highest *highest, uint64_t value, bool seen)
{
    highest->value = value > highest->value ? value : highest->value;
    highest->seen |= seen;
}

static bool update_max(MrsqlCall *call)
{
    const MrsqlCall copy = *call; /* Which the stores below cannot change, so it stays in registers. */
    const int64_t *values = copy.args[0].values;
    for (uint32_t row = 0; row < copy.count; row++)
        raise_to(mrsql_state(&copy, row), (uint64_t)values[row] ^ SIGN, true);
    return true;
}

static bool merge_max(MrsqlCall *call, void *state, const void *other)
{
    (void)call;
    const Highest *more = other;
    raise_to(state, more->value, more->seen);
    return true;
}

static bool finish_max(MrsqlCall *call, const void *state, uint32_t row)
{
    const Highest *highest = state;
    ((int64_t *)call->results[0].values)[row] = (int64_t)(highest->value ^ SIGN);
    call->results[0].nulls[row] = !highest->seen;
    return true;
}

static const MrsqlScalar scalars[] = {
    { .name = "plugin_abs", .args = { MRSQL_BIGINT }, .result = MRSQL_BIGINT, .run = run_abs },
    { 0 },
};

static const MrsqlAggregate aggregates[] = {
    { .name = "plugin_max",
      .args = { MRSQL_BIGINT },
      .result = MRSQL_BIGINT,
      .state_size = sizeof(Highest),
      .update = update_max,
      .merge = merge_max,
      .finish = finish_max },
    { 0 },
};

const MrsqlPlugin mrsql_plugin = { .version = MRSQL_PLUGIN_VERSION,
                                   .scalars = scalars,
                                   .aggregates = aggregates };
