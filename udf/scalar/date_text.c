/* udf/scalar/date_text.c: timestamps to and from text by a pattern, which is always the second argument. */
#include "base/list.h"
#include "base/time_pattern.h"
#include "udf/scalar/characters.h"
#include "udf/scalar/families.h"
#include "udf/scalar/moments.h"

#define JAVA_DEFAULT "yyyy-MM-dd HH:mm:ss"

static bool compile(Arena *arena, const Text *text, const ScalarFunction *function, TimePattern *pattern,
                    Span span, Error *err)
{
    const char *fault = time_pattern_compile(arena, text_data(text), text_length(text),
                                             (TimeSyntax)function->variant, pattern);
    return !fault ||
           error_set(err, ERR_DATA, span, "invalid pattern %s: %s",
                     value_quoted(arena, &(Value){ .type = TYPE(TYPE_TEXT), .text = *text }), fault);
}

/* The row's pattern: the one that was bound, or else compiled into `own`. NULL on failure. */
static const TimePattern *pattern_at(ScalarCall *call, uint32_t row, TimePattern *own)
{
    if (call->bound)
        return call->bound;
    return compile(call->arena, &call_texts(call, 1)[row], call->function, own, call->span, call->err) ? own
                                                                                                       : NULL;
}

static bool bind_pattern(ScalarBinding *binding)
{
    const Value *text = binding_constant(binding, 1);
    if (!text) {
        binding->flags |= FN_CAN_FAIL;
        return true;
    }
    TimePattern *pattern = ARENA_NEW(binding->arena, TimePattern, 1);
    binding->bound = pattern;
    binding->absorbed = 1;
    return compile(binding->arena, &text->text, binding->function, pattern, binding->span, binding->err);
}

static bool write_formatted(ScalarCall *call, uint32_t row, Buffer *out)
{
    TimePattern own = { 0 };
    const TimePattern *pattern = pattern_at(call, row, &own);
    if (!pattern)
        return false;
    char *start = buffer_reserve(out, pattern->room);
    out->size = (size_t)(time_pattern_format(pattern, call_integers(call, 0)[row], start) - start);
    return true;
}

static bool refuse_text(ScalarCall *call, uint32_t row)
{
    if (strcmp(call->function->name, "strptime") != 0) {
        call_set_null(call, row);
        return true;
    }
    call_fail(call, "%s is not a timestamp that fits the pattern", call_quoted(call, 0, row));
    return error_hint(call->err, "try_strptime gives NULL for such text.");
}

static bool run_parse(ScalarCall *call)
{
    int64_t *results = call->result.values;
    TimePattern own = { 0 };
    for (uint32_t i = 0; i < call->count; i++) {
        const TimePattern *pattern = pattern_at(call, i, &own);
        Bytes text = bytes_of(&call_texts(call, 0)[i]);
        if (!pattern ||
            (!time_pattern_parse(pattern, text.data, text.size, &results[i]) && !refuse_text(call, i)))
            return false;
        if (call->result.type.id == TYPE_BIGINT)
            results[i] = floor_divide(results[i], MICROS_PER_SECOND);
    }
    return true;
}

/* strptime(x, [a, b]) is coalesce(try_strptime(x, a), strptime(x, b)). */
static bool bind_pattern_list(ScalarBinding *binding)
{
    const Value *list = binding_constant(binding, 1);
    uint32_t count = list ? list_count(&list->text) : 0;
    if (!count)
        return binding_fail(binding, "the list of patterns must be constant and not empty");
    const Expr **tries = ARENA_RAW(binding->arena, const Expr *, count);
    for (uint32_t i = 0; i < count; i++) {
        const Expr *pattern =
            expr_constant(binding->arena, list_get(&list->text, TYPE(TYPE_TEXT), i), binding->span);
        tries[i] = binding_binary(binding, i + 1 < count ? "try_strptime" : binding->function->name,
                                  binding->args[0], pattern);
    }
    return binding_call(binding, "coalesce", tries, count);
}

/* A column whose type was inferred may have been read as dates already, and its text is then gone. */
static bool bind_parsing(ScalarBinding *binding)
{
    TypeId given = binding->args[0]->type.id;
    if (given == TYPE_DATE || given == TYPE_TIMESTAMP)
        return binding_cast(binding, 0, TYPE(TYPE_TIMESTAMP)) && bind_identity(binding);
    return binding_cast(binding, 0, TYPE(TYPE_TEXT)) &&
           (binding->args[1]->type.id == TYPE_LIST ? bind_pattern_list(binding) : bind_pattern(binding));
}

static bool bind_swapped(ScalarBinding *binding)
{
    return binding_call(binding, "strftime", (const Expr *[]){ binding->args[1], binding->args[0] }, 2);
}

static bool bind_from_unixtime(ScalarBinding *binding)
{
    const Expr *args[] = { binding_unary(binding, "to_timestamp", binding->args[0]),
                           binding->arg_count > 1 ? binding->args[1]
                                                  : expr_literal(binding->arena, JAVA_DEFAULT,
                                                                 strlen(JAVA_DEFAULT), binding->span) };
    return binding_call(binding, "date_format", args, 2);
}

static bool bind_unix_timestamp(ScalarBinding *binding)
{
    const Expr *moment = binding->args[0];
    if (moment->type.id == TYPE_DATE ||
        moment->type.id == TYPE_TIMESTAMP) /* Inference has read it already. */
        return binding_call(binding, "unix_timestamp", &moment, 1);
    if (binding->arg_count == 2)
        return binding_cast(binding, 0, TYPE(TYPE_TEXT)) && bind_pattern(binding);
    moment = expr_cast(binding->arena, moment, TYPE(TYPE_TIMESTAMP), CAST_TRY, binding->span, binding->err);
    return binding_call(binding, "unix_timestamp", &moment, 1);
}

#define FORMATS                                                                                              \
    .args = { TYPE_TIMESTAMP, TYPE_TEXT }, .result = TYPE_TEXT, .bind = bind_pattern, .run = run_writer,     \
    .write = write_formatted
#define PARSES                                                                                               \
    .args = { TYPE_ANY, TYPE_TEXT }, .result = TYPE_TIMESTAMP, .bind = bind_parsing, .run = run_parse
#define PARSES_ANY .args = { TYPE_ANY, TYPE_TEXT_LIST }, .result = TYPE_TIMESTAMP, .bind = bind_parsing

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "strftime", FORMATS,
      .help = { "moment, pattern", "The moment as text, by a pattern of % fields.",
                "strftime(DATE '2024-03-05', '%a %-d %B %Y')", "Tue 5 March 2024" } },
    { .name = "strftime", .args = { TYPE_TEXT, TYPE_TIMESTAMP }, .result = TYPE_TEXT, .bind = bind_swapped,
      .help = { "pattern, moment", "The same, with the pattern first.", "strftime('%Y-%m', DATE '2024-03-05')",
                "2024-03" } },
    { .name = "strptime", PARSES, .flags = FN_CAN_FAIL,
      .help = { "text, pattern", "Reads a timestamp by a pattern of % fields. An offset converts it to UTC.",
                "strptime('05/Mar/2024:13:45', '%d/%b/%Y:%H:%M')", "2024-03-05 13:45:00" } },
    { .name = "strptime", PARSES_ANY,
      .help = { "text, patterns", "Reads a timestamp by the first pattern that fits.",
                "strptime('5.3.2024', ['%d/%m/%Y', '%d.%m.%Y'])", "2024-03-05 00:00:00" } },
    { .name = "try_strptime", PARSES,
      .help = { "text, pattern", "strptime, with NULL for text that does not fit.",
                "try_strptime('31/02/2024', '%d/%m/%Y') IS NULL", "true" } },
    { .name = "try_strptime", PARSES_ANY,
      .help = { "text, patterns", "strptime, with NULL for text that fits no pattern.",
                "try_strptime('2024', ['%d/%m/%Y', '%Y'])", "2024-01-01 00:00:00" } },
    { .name = "date_format", FORMATS, .variant = TIME_JAVA,
      .help = { "moment, pattern", "The moment as text, by a Java pattern.",
                "date_format('2024-03-05', 'EEE d MMMM yyyy')", "Tue 5 March 2024" } },
    { .name = "from_unixtime", .args = { TYPE_DOUBLE, TYPE_TEXT }, .optional = 1, .result = TYPE_TEXT,
      .bind = bind_from_unixtime,
      .help = { "seconds, pattern", "Seconds since 1970 as text in UTC, by a Java pattern.",
                "from_unixtime(1700000000, 'yyyy-MM-dd HH')", "2023-11-14 22" } },
    { .name = "unix_timestamp", .args = { TYPE_ANY, TYPE_TEXT }, .optional = 1, .result = TYPE_BIGINT,
      .bind = bind_unix_timestamp, .run = run_parse, .variant = TIME_JAVA,
      .help = { "text, pattern", "Reads text by a Java pattern, as seconds since 1970. NULL if it does not fit.",
                "unix_timestamp('19700102', 'yyyyMMdd')", "86400" } },
};
/* clang-format on */

const ScalarFamily date_text_functions = { "dates", rows, COUNT_OF(rows) };
