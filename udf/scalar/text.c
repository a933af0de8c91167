/* udf/scalar/text.c: measuring, cutting and joining text. Positions count characters from 1; a part of a long
 * text borrows its bytes. */
#include <utf8proc.h>

#include "udf/scalar/characters.h"
#include "udf/scalar/families.h"
#include "udf/scalar/text.h"

Text text_substring(const Text *text, Int128 first, Int128 end)
{
    size_t size = text_length(text);
    size_t from = (size_t)MIN(MAX(first, 0), (Int128)size),
           to = (size_t)MIN(MAX(end, (Int128)from), (Int128)size);
    if (!text_is_long(text) && text_is_ascii(text))
        return text_slice(text, from, to - from);
    Bytes rest = bytes_from(bytes_of(text), utf8_skip(bytes_of(text), from));
    return text_view(rest.data, to == size ? rest.size : utf8_skip(rest, to - from));
}

static bool run_length(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    int64_t *results = call->result.values;
    for (uint32_t i = 0, count = call->count; i < count; i++)
        results[i] = (int64_t)text_characters(&texts[i]);
    return true;
}

static bool run_size(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    int64_t *results = call->result.values, units = call->function->variant;
    for (uint32_t i = 0, count = call->count; i < count; i++)
        results[i] = units * text_length(&texts[i]);
    return true;
}

static bool run_substring(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    const int64_t *starts = call_integers(call, 1),
                  *lengths = call->arg_count > 2 ? call_integers(call, 2) : NULL;
    Text *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        Int128 first = starts[i] < 0 ? (Int128)text_characters(&texts[i]) + starts[i] : starts[i] - 1;
        Int128 end = lengths ? first + lengths[i] : INT64_MAX;
        results[i] = text_substring(&texts[i], MIN(first, end), MAX(first, end));
    }
    return true;
}

static bool run_left(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    const int64_t *counts = call_integers(call, 1);
    Text *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++)
        results[i] = text_substring(
            &texts[i], 0, counts[i] < 0 ? (Int128)text_characters(&texts[i]) + counts[i] : counts[i]);
    return true;
}

static bool run_right(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    const int64_t *counts = call_integers(call, 1);
    Text *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        Int128 first = (counts[i] < 0 ? 0 : (Int128)text_characters(&texts[i])) - counts[i];
        results[i] = text_substring(&texts[i], first, INT64_MAX);
    }
    return true;
}

static bool run_case(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    Text *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++)
        results[i] = text_to_case(call->arena, &texts[i], call->function->variant);
    return true;
}

enum { TRIM_START = 1, TRIM_END = 2 };

/* Whether the character in [at, end) is one of `set`, or with no set, a space. */
static ALWAYS_INLINE bool is_trimmed(Bytes text, size_t at, size_t end, const Text *set)
{
    if (set)
        return bytes_find(bytes_of(set), (Bytes){ text.data + at, end - at }) != NOT_FOUND;
    if (end - at == 1)
        return text.data[at] == ' ';
    return utf8proc_category(utf8_decode(text, &at)) == UTF8PROC_CATEGORY_ZS;
}

static bool run_trim(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    Text *results = call->result.values;
    int sides = call->function->variant;
    for (uint32_t i = 0; i < call->count; i++) {
        const Text *set = call->arg_count > 1 ? &call_texts(call, 1)[i] : NULL;
        Bytes text = bytes_of(&texts[i]);
        while ((sides & TRIM_START) && text.size && is_trimmed(text, 0, utf8_next(text, 0), set))
            text = bytes_from(text, utf8_next(text, 0));
        while ((sides & TRIM_END) && text.size) {
            size_t last = text.size - 1;
            while (last && utf8_continues(text.data[last]))
                last--;
            if (!is_trimmed(text, last, text.size, set))
                break;
            text.size = last;
        }
        results[i] = text_of(text);
    }
    return true;
}

/* NULL arguments, if the function sees any, are left out. */
static bool run_concat(ScalarCall *call)
{
    uint32_t count = call->count;
    size_t *sizes = ARENA_NEW(call->arena, size_t, count), total = 0, longest = 0;
    for (uint32_t arg = 0; arg < call->arg_count; arg++)
        for (uint32_t i = 0; i < count; i++)
            sizes[i] += vector_is_null(&call->args[arg], i) ? 0 : text_length(&call_texts(call, arg)[i]);
    for (uint32_t i = 0; i < count; i++) {
        total += sizes[i];
        longest = MAX(longest, sizes[i]);
    }
    if (!call_check_length(call, longest))
        return false;

    char *bytes = arena_bytes(call->arena, total), *out = bytes;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t arg = 0; arg < call->arg_count; arg++)
            if (!vector_is_null(&call->args[arg], i))
                out = text_write(out, &call_texts(call, arg)[i]);
    /* A pass of its own, since loading bytes that were only just stored in pieces stalls. */
    Text *results = call->result.values;
    for (uint32_t i = 0; i < count; bytes += sizes[i++])
        results[i] = text_view(bytes, sizes[i]);
    return true;
}

static bool bind_concat(ScalarBinding *binding)
{
    bool has_list = false;
    for (uint32_t i = 0; i < binding->arg_count; i++)
        has_list |= binding->args[i]->type.id == TYPE_LIST;
    if (has_list && binding->args[0]->type.id != TYPE_TEXT &&
        binding->args[binding->arg_count - 1]->type.id != TYPE_TEXT)
        return binding_call(binding, binding->flags & FN_SEES_NULLS ? "list_concat" : "list_concat_strict",
                            binding->args, binding->arg_count);
    for (uint32_t i = 0; i < binding->arg_count; i++)
        if (!binding_cast(binding, i, TYPE(TYPE_TEXT)))
            return false;
    return true;
}

static bool run_code_point(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    int64_t *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        size_t at = 0;
        results[i] = text_length(&texts[i]) ? utf8_decode(bytes_of(&texts[i]), &at) : call->function->variant;
    }
    return true;
}

#define ONE_TEXT .args = { TYPE_TEXT }
#define TRIM .args = { TYPE_TEXT, TYPE_TEXT }, .optional = 1, .result = TYPE_TEXT, .run = run_trim
#define CONCAT .result = TYPE_TEXT, .bind = bind_concat, .run = run_concat

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "length", .aliases = "len char_length character_length", ONE_TEXT, .result = TYPE_BIGINT,
      .run = run_length, .help = { "text", "The number of characters.", "length('naïve')", "5" } },
    { .name = "strlen", .aliases = "octet_length", ONE_TEXT, .result = TYPE_BIGINT, .flags = FN_CHEAP,
      .run = run_size, .variant = 1, .help = { "text", "The number of bytes.", "strlen('naïve')", "6" } },
    { .name = "bit_length", ONE_TEXT, .result = TYPE_BIGINT, .flags = FN_CHEAP, .run = run_size, .variant = 8,
      .help = { "text", "The number of bits.", "bit_length('abc')", "24" } },
    { .name = "substring", .aliases = "substr", .args = { TYPE_TEXT, TYPE_BIGINT, TYPE_BIGINT }, .optional = 1,
      .result = TYPE_TEXT, .run = run_substring,
      .help = { "text, start, length", "Part of the text. A negative start counts from the end.",
                "substring('mapreduce', 4, 3)", "red" } },
    { .name = "left", .args = { TYPE_TEXT, TYPE_BIGINT }, .result = TYPE_TEXT, .run = run_left,
      .help = { "text, n", "The first n characters, or all but the last -n.", "left('mapreduce', 3)", "map" } },
    { .name = "right", .args = { TYPE_TEXT, TYPE_BIGINT }, .result = TYPE_TEXT, .run = run_right,
      .help = { "text, n", "The last n characters, or all but the first -n.", "right('mapreduce', -3)",
                "reduce" } },
    { .name = "lower", .aliases = "lcase", ONE_TEXT, .result = TYPE_TEXT, .run = run_case, .variant = false,
      .help = { "text", "The text in lower case.", "lower('ÉCOLE')", "école" } },
    { .name = "upper", .aliases = "ucase", ONE_TEXT, .result = TYPE_TEXT, .run = run_case, .variant = true,
      .help = { "text", "The text in upper case.", "upper('école')", "ÉCOLE" } },
    { .name = "trim", .aliases = "btrim", TRIM, .variant = TRIM_START | TRIM_END,
      .help = { "text, characters", "Removes spaces, or these characters, from both ends.",
                "trim('--a-b-', '-')", "a-b" } },
    { .name = "ltrim", TRIM, .variant = TRIM_START,
      .help = { "text, characters", "Removes spaces, or these characters, from the start.",
                "ltrim('00420', '0')", "420" } },
    { .name = "rtrim", TRIM, .variant = TRIM_END,
      .help = { "text, characters", "Removes spaces, or these characters, from the end.", "rtrim('1.500', '0')",
                "1.5" } },
    { .name = "||", .args = { TYPE_ANY, TYPE_ANY }, CONCAT,
      .help = { NULL, "Joins two values as text, or two lists. NULL if either is.", "'part-' || 7", "part-7" } },
    { .name = "concat", .args = { TYPE_ANY }, CONCAT, .flags = FN_VARIADIC | FN_SEES_NULLS,
      .help = { "x", "Joins values as text, leaving out NULLs.", "concat('a', NULL, 1)", "a1" } },
    { .name = "concat_strict", .args = { TYPE_ANY }, CONCAT, .flags = FN_VARIADIC,
      .help = { "x", "Joins values as text. NULL if any is.", "concat_strict('a', 1)", "a1" } },
    { .name = "ascii", ONE_TEXT, .result = TYPE_BIGINT, .run = run_code_point, .variant = 0,
      .help = { "text", "The first character's code point, or 0 if there is none.", "ascii('A')", "65" } },
    { .name = "unicode", .aliases = "ord", ONE_TEXT, .result = TYPE_BIGINT, .run = run_code_point,
      .variant = -1,
      .help = { "text", "The first character's code point, or -1 if there is none.", "unicode('€')", "8364" } },
};
/* clang-format on */

const ScalarFamily text_functions = { "text", rows, COUNT_OF(rows) };
