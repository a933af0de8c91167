/* udf/plugins/call.c: the services that a plug-in's function is given, and the checks on what it returns. */
#include <stdio.h>

#include "base/calendar.h"
#include "udf/plugins/adapter.h"

_Static_assert(MRSQL_BATCH_ROWS == BATCH_ROWS && sizeof(MrsqlText) == sizeof(Text) &&
                   offsetof(MrsqlText, far.length) == offsetof(Text, long_length),
               "the plug-in header describes the engine's own layout");

static __attribute__((format(printf, 2, 3))) bool fail(MrsqlCall *shown, const char *format, ...)
{
    PluginCall *call = (PluginCall *)shown;
    if (call->has_failed)
        return false;
    char message[sizeof call->err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    call->has_failed = true;
    return error_set(call->err, ERR_DATA, call->span, "%s: %s", call->name, message);
}

static MrsqlText make_text(MrsqlCall *shown, const char *bytes, size_t length)
{
    MrsqlText result = { 0 };
    if (length > INT32_MAX) {
        fail(shown, "a text is larger than 2 GiB");
    } else if (length) {
        Text text = text_copy(((PluginCall *)shown)->arena, bytes, length);
        memcpy(&result, &text, sizeof result);
    }
    return result;
}

static bool refuse_row(MrsqlCall *shown, uint32_t origin, uint32_t *row)
{
    (void)origin;
    *row = 0;
    return fail(shown, "only a table function can add rows");
}

void plugin_call_start(PluginCall *call, const char *name, Span span, Arena *arena, Error *err)
{
    call->shown = (MrsqlCall){ .args = call->args,
                               .results = call->results,
                               .make_text = make_text,
                               .fail = fail,
                               .add_row = refuse_row };
    call->name = name;
    call->span = span;
    call->arena = arena;
    call->err = err;
    call->has_failed = false;
}

void plugin_call_set_args(PluginCall *call, const Vector *args, uint32_t arg_count, uint32_t count)
{
    call->shown.count = count;
    for (uint32_t arg = 0; arg < arg_count; arg++)
        call->args[arg] = (MrsqlColumn){ args[arg].values, args[arg].nulls };
}

void plugin_call_set_result(PluginCall *call, uint32_t index, const Vector *result, uint32_t count)
{
    call->results[index] = (MrsqlColumn){ memset(result->values, 0, count * type_width(result->type)),
                                          memset(result->nulls, 0, count) };
}

bool plugin_call_end(PluginCall *call, bool returned)
{
    return returned ? !call->has_failed : fail(&call->shown, "the plug-in failed without saying why");
}

/* Returns whether any flag is set. */
static bool tidy_flags(uint8_t *flags, uint32_t count)
{
    uint8_t any = 0;
    for (size_t i = 0; i < count; i++) {
        flags[i] = flags[i] != 0;
        any |= flags[i];
    }
    return any;
}

bool plugin_check_result(PluginCall *call, Vector *result, uint32_t count)
{
    if (!tidy_flags(result->nulls, count))
        result->nulls = NULL;
    if (result->type.id == TYPE_BOOL)
        tidy_flags(result->values, count);
    if (result->type.id != TYPE_DATE && result->type.id != TYPE_TIMESTAMP)
        return true;
    int64_t *times = result->values;
    for (size_t i = 0; i < count; i++) {
        times[i] = vector_is_null(result, i) ? 0 : times[i];
        int64_t date = result->type.id == TYPE_DATE ? times[i] : timestamp_date(times[i]);
        if (date < -DATE_LIMIT || date > DATE_LIMIT)
            return fail(&call->shown, "a result is out of range for %s", type_name(result->type).text);
    }
    return true;
}

Type plugin_type(MrsqlType type)
{
    static const TypeId ids[] = {
        [MRSQL_BOOLEAN] = TYPE_BOOL, [MRSQL_BIGINT] = TYPE_BIGINT, [MRSQL_DOUBLE] = TYPE_DOUBLE,
        [MRSQL_TEXT] = TYPE_TEXT,    [MRSQL_DATE] = TYPE_DATE,     [MRSQL_TIMESTAMP] = TYPE_TIMESTAMP,
    };
    return TYPE((size_t)type < COUNT_OF(ids) ? ids[type] : TYPE_NULL);
}

uint32_t plugin_type_count(const MrsqlType types[MRSQL_MAX_COLUMNS])
{
    uint32_t count = 0;
    while (count < MRSQL_MAX_COLUMNS && types[count])
        count++;
    return count;
}

FunctionHeading plugin_heading(Arena *arena, const char *name, const char *summary,
                               const MrsqlType args[MRSQL_MAX_COLUMNS])
{
    uint8_t count = (uint8_t)plugin_type_count(args);
    const char *parameters = "";
    for (uint32_t arg = 0; arg < count; arg++)
        parameters = arena_printf(arena, "%s%s%s", parameters, arg ? ", " : "",
                                  type_name(plugin_type(args[arg])).text);
    return (FunctionHeading){ .name = name,
                              .parameters = parameters,
                              .min_args = count,
                              .max_args = count,
                              .summary = summary ? summary : "",
                              .example = "",
                              .example_result = "" };
}

bool plugin_cast_args(Arena *arena, ExprList *args, const MrsqlType *types, Error *err)
{
    for (uint32_t arg = 0; arg < args->count; arg++)
        if (!argument_cast(arena, args, arg, plugin_type(types[arg]), err))
            return false;
    return true;
}
