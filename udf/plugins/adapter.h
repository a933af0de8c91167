/* udf/plugins/adapter.h: turns a plug-in's functions into rows of the registry. Columns have one layout on
 * both sides, so a call copies no argument. */
#pragma once

#include "udf/aggregates/function.h"
#include "udf/mrsql_plugin.h"
#include "udf/scalar.h"
#include "udf/table_function.h"

/* The arena must last for good. The descriptions have been checked. */
const ScalarFunction *plugin_scalar_row(Arena *arena, const MrsqlScalar *scalar);
const AggregateFunction *plugin_aggregate_row(Arena *arena, const MrsqlAggregate *aggregate);
const TableFunction *plugin_table_row(Arena *arena, const MrsqlTable *table);

typedef struct PluginCall {
    MrsqlCall shown; /* All that the plug-in sees. */
    const char *name;
    Span span;
    Arena *arena; /* For result text. */
    Error *err;
    bool has_failed;
    MrsqlColumn args[MRSQL_MAX_COLUMNS], results[MRSQL_MAX_COLUMNS];
} PluginCall;

void plugin_call_start(PluginCall *call, const char *name, Span span, Arena *arena, Error *err);
void plugin_call_set_args(PluginCall *call, const Vector *args, uint32_t arg_count, uint32_t count);
/* Clears `count` rows of `result`, which must have NULL flags, and shows it to the plug-in. */
void plugin_call_set_result(PluginCall *call, uint32_t index, const Vector *result, uint32_t count);
/* Given what the plug-in returned, says whether it succeeded, and sees to a message if not. */
MUST_CHECK bool plugin_call_end(PluginCall *call, bool returned);
/* Brings a result within what the engine relies on: flags of 0 or 1, and dates in range. */
MUST_CHECK bool plugin_check_result(PluginCall *call, Vector *result, uint32_t count);

Type plugin_type(MrsqlType type);
uint32_t plugin_type_count(const MrsqlType types[MRSQL_MAX_COLUMNS]);
FunctionHeading plugin_heading(Arena *arena, const char *name, const char *summary,
                               const MrsqlType args[MRSQL_MAX_COLUMNS]);
MUST_CHECK bool plugin_cast_args(Arena *arena, ExprList *args, const MrsqlType *types, Error *err);
