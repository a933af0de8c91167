/* udf/plugins/scalar.c: a plug-in's scalar function as a row of the registry. */
#include "udf/plugins/adapter.h"

static bool run_scalar(ScalarCall *scalar)
{
    const MrsqlScalar *described = scalar->function->data;
    PluginCall call;
    plugin_call_start(&call, described->name, scalar->span, scalar->arena, scalar->err);
    plugin_call_set_args(&call, scalar->args, scalar->arg_count, scalar->count);
    vector_make_nulls(scalar->arena, &scalar->result, scalar->count);
    plugin_call_set_result(&call, 0, &scalar->result, scalar->count);
    return plugin_call_end(&call, described->run(&call.shown)) &&
           plugin_check_result(&call, &scalar->result, scalar->count);
}

const ScalarFunction *plugin_scalar_row(Arena *arena, const MrsqlScalar *scalar)
{
    _Static_assert(MRSQL_MAX_COLUMNS <= SCALAR_MAX_PARAMETERS, "every argument has a parameter");
    ScalarFunction *row = ARENA_NEW(arena, ScalarFunction, 1);
    *row = (ScalarFunction){
        .name = scalar->name,
        .result = plugin_type(scalar->result).id,
        .flags = FN_CAN_FAIL | (scalar->flags & MRSQL_SEES_NULLS ? FN_SEES_NULLS : 0) |
                 (scalar->flags & MRSQL_VOLATILE ? FN_VOLATILE : 0),
        .run = run_scalar,
        .data = scalar,
        .help = { "", scalar->summary ? scalar->summary : "", "", "" },
    };
    for (uint32_t arg = 0; arg < plugin_type_count(scalar->args); arg++)
        row->args[arg] = plugin_type(scalar->args[arg]).id;
    return row;
}
