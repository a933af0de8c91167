/* A plug-in that reaches the corners of the interface. Macros on the command line put faults into it. */
#include <mrsql_plugin.h>

#ifndef VERSION
#define VERSION MRSQL_PLUGIN_VERSION
#endif
#ifndef TABLE_NAME
#define TABLE_NAME "prefixes"
#endif
#ifndef STATE_SIZE
#define STATE_SIZE sizeof(int64_t)
#endif
#ifndef PREFIX_TYPE
#define PREFIX_TYPE MRSQL_TEXT
#endif

static bool describe_integer(MrsqlCall *call)
{
    static const char long_answer[] = "an integer, and not a NULL";
    MrsqlText *results = call->results[0].values;
    for (uint32_t row = 0; row < call->count; row++) {
        bool is_null = call->args[0].nulls && call->args[0].nulls[row];
        results[row] = is_null ? call->make_text(call, "null", 4)
                               : call->make_text(call, long_answer, sizeof long_answer - 1);
    }
    return true;
}

static bool describe_text(MrsqlCall *call)
{
    for (uint32_t row = 0; row < call->count; row++)
        call->results[0].nulls[row] = 0xFF;
    return true;
}

static bool as_date(MrsqlCall *call)
{
    for (uint32_t row = 0; row < call->count; row++)
        ((int64_t *)call->results[0].values)[row] = ((const int64_t *)call->args[0].values)[row];
    return true;
}

static bool give_up(MrsqlCall *call)
{
    (void)call;
    return false;
}

static void least_init(void *state)
{
    *(int64_t *)state = INT64_MAX;
}

static bool least_merge(MrsqlCall *call, void *state, const void *other)
{
    int64_t *least = state, value = *(const int64_t *)other;
    if (value < 0)
        return call->fail(call, "%d is negative", (int)value);
    *least = value < *least ? value : *least;
    return true;
}

static bool least_update(MrsqlCall *call)
{
    for (uint32_t row = 0; row < call->count; row++)
        if (!least_merge(call, mrsql_state(call, row), (const int64_t *)call->args[0].values + row))
            return false;
    return true;
}

static bool least_finish(MrsqlCall *call, const void *state, uint32_t row)
{
    ((int64_t *)call->results[0].values)[row] = *(const int64_t *)state;
    return true;
}

static bool prefixes(MrsqlCall *call)
{
    const MrsqlText *texts = call->args[0].values;
    for (uint32_t origin = 0, row; origin < call->count; origin++) {
        for (size_t length = 1; length <= mrsql_text_length(&texts[origin]); length++) {
            if (!call->add_row(call, origin, &row))
                return false;
            ((MrsqlText *)call->results[0].values)[row] =
                call->make_text(call, mrsql_text_data(&texts[origin]), length);
        }
    }
    return true;
}

static const MrsqlScalar scalars[] = {
    { .name = "kind_of",
      .args = { MRSQL_BIGINT },
      .result = MRSQL_TEXT,
      .flags = MRSQL_SEES_NULLS,
      .run = describe_integer },
    { .name = "kind_of", .args = { MRSQL_TEXT }, .result = MRSQL_TEXT, .run = describe_text },
    { .name = "as_date", .args = { MRSQL_BIGINT }, .result = MRSQL_DATE, .run = as_date },
    { .name = "give_up", .result = MRSQL_BIGINT, .run = give_up },
    { 0 },
};

static const MrsqlAggregate aggregates[] = {
    { .name = "least_natural",
      .args = { MRSQL_BIGINT },
      .result = MRSQL_BIGINT,
      .state_size = STATE_SIZE,
      .init = least_init,
      .update = least_update,
      .merge = least_merge,
      .finish = least_finish },
    { 0 },
};

static const MrsqlTable tables[] = {
    { .name = TABLE_NAME, .args = { MRSQL_TEXT }, .columns = { { "prefix", PREFIX_TYPE } }, .run = prefixes },
    { 0 },
};

const MrsqlPlugin mrsql_plugin = { VERSION, scalars, aggregates, tables };
