/* udf/scalar/text.c: measuring, cutting and joining text. Positions count characters from 1; a part of a long
 * text borrows its bytes. */
#include <utf8proc.h>

#include "base/simd.h"
#include "udf/scalar/characters.h"
#include "udf/scalar/families.h"
#include "udf/scalar/text.h"

Text text_substring(const Text *text, int64_t first, int64_t end)
{
    int64_t size = text_length(text);
    size_t from = (size_t)MIN(MAX(first, 0), size), to = (size_t)MIN(MAX(end, (int64_t)from), size);
    if (!text_is_long(text) && text_is_ascii(text))
        return text_slice(text, from, to - from);
    Bytes rest = bytes_from(bytes_of(text), utf8_skip(bytes_of(text), from));
    return text_view(rest.data, to == (size_t)size ? rest.size : utf8_skip(rest, to - from));
}

/* A batch of such texts is plain words, for which the loops below vectorise. */
SIMD_KERNEL(bool, all_short_ascii, (const Text *texts, size_t count), (texts, count))
{
    const uint64_t *words = (const uint64_t *)texts;
    uint64_t bits = 0;
    for (size_t i = 0; i < 2 * count; i++)
        bits |= words[i];
    return !(bits & HIGH_BITS); /* The tag of a long text has its high bit set too. */
}

/* The bytes [first, end) of each short text; `first` is at most `end`, and that at most TEXT_INLINE_MAX. */
static void slice_short_texts(const Text *texts, uint32_t count, size_t first, size_t end,
                              Text *restrict results)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = MAX(MIN(texts[i].tag, end), first) - first;
        results[i] = text_view(texts[i].bytes + first, length & TEXT_INLINE_MAX);
    }
}

static bool run_length(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    int64_t *results = call->result.values;
    uint32_t count = call->count;
    bool are_plain = all_short_ascii(texts, count);
    for (uint32_t i = 0; i < count; i++)
        results[i] = are_plain ? texts[i].tag : (int64_t)text_characters(&texts[i]);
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

typedef enum Cut { CUT_MIDDLE, CUT_LEFT, CUT_RIGHT } Cut;

typedef struct Stretch {
    int64_t first, end;
    bool needs_length;
} Stretch;

/* The characters that a call asks for, in a text of this length. */
static ALWAYS_INLINE Stretch stretch_for(Cut cut, int64_t place, int64_t size, int64_t length)
{
    if (cut == CUT_LEFT)
        return (Stretch){ 0, place < 0 ? length + place : place, place < 0 };
    if (cut == CUT_RIGHT)
        return (Stretch){ (place < 0 ? 0 : length) - place, FARTHEST_POSITION, place >= 0 };
    int64_t first = place < 0 ? length + place : place - 1;
    return (Stretch){ MIN(first, first + size), MAX(first, first + size), place < 0 };
}

static bool run_cut(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    const int64_t *places = call_integers(call, 1),
                  *sizes = call->arg_count > 2 ? call_integers(call, 2) : NULL;
    Text *results = call->result.values;
    Cut cut = (Cut)call->function->variant;
    bool is_fixed = call->args[1].constant && call->args[call->arg_count - 1].constant;
    for (uint32_t i = 0, count = call->count; i < count; i++) {
        int64_t place = clamp_position(places[i]),
                size = sizes ? clamp_position(sizes[i]) : 2 * FARTHEST_POSITION;
        Stretch stretch = stretch_for(cut, place, size, 0);
        if (stretch.needs_length) {
            stretch = stretch_for(cut, place, size, (int64_t)text_characters(&texts[i]));
        } else if (i == 0 && is_fixed && all_short_ascii(texts, count)) {
            slice_short_texts(texts, count, (size_t)MIN(MAX(stretch.first, 0), TEXT_INLINE_MAX),
                              (size_t)MIN(MAX(stretch.end, 0), TEXT_INLINE_MAX), results);
            break;
        }
        results[i] = text_substring(&texts[i], stretch.first, stretch.end);
    }
    return true;
}

/* The length in a text's last byte is no letter. */
SIMD_KERNEL(void, flip_short_texts,
            (const uint64_t *words, size_t count, uint8_t first, uint64_t *restrict results),
            (words, count, first, results))
{
    for (size_t i = 0; i < 2 * count; i++)
        results[i] = flip_letters(words[i], first);
}

static bool run_case(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    Text *results = call->result.values;
    bool upper = call->function->variant;
    if (all_short_ascii(texts, call->count))
        flip_short_texts(call->args[0].values, call->count, upper ? 'a' : 'A', call->result.values);
    else
        for (uint32_t i = 0; i < call->count; i++)
            results[i] = text_to_case(call->arena, &texts[i], upper);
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

/* An argument's texts, with the empty one for NULL. */
static const Text *texts_or_empty(ScalarCall *call, uint32_t arg)
{
    const uint8_t *nulls = call->args[arg].nulls;
    if (!nulls)
        return call_texts(call, arg);
    Text *texts = arena_copy(call->arena, call_texts(call, arg), call->count * sizeof *texts);
    for (uint32_t i = 0; i < call->count; i++)
        texts[i] = nulls[i] ? (Text){ 0 } : texts[i];
    return texts;
}

/* Where every result is short, it is built in registers, in half the time. */
static void append_short_texts(Text *restrict results, const Text *texts, uint32_t count)
{
    const Uint128 bytes_only = ~(Uint128)0 >> 8;
    for (size_t i = 0; i < count; i++) {
        Uint128 joined, added;
        memcpy(&joined, &results[i], sizeof joined);
        memcpy(&added, &texts[i], sizeof added);
        joined += ((added & bytes_only) << (8 * results[i].tag & 127)) + (added & ~bytes_only);
        memcpy(&results[i], &joined, sizeof joined);
    }
}

/* NULL arguments, if the function sees any, are left out. */
static bool run_concat(ScalarCall *call)
{
    uint32_t count = call->count, width = call->arg_count;
    const Text **columns = ARENA_RAW(call->arena, const Text *, width);
    size_t *sizes = ARENA_NEW(call->arena, size_t, count), total = 0, longest = 0;
    for (uint32_t arg = 0; arg < width; arg++) {
        const Text *texts = columns[arg] = texts_or_empty(call, arg);
        for (uint32_t i = 0; i < count; i++)
            sizes[i] += text_length(&texts[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        total += sizes[i];
        longest = MAX(longest, sizes[i]);
    }
    if (!call_check_length(call, longest))
        return false;
    Text *results = call->result.values;
    if (longest <= TEXT_INLINE_MAX) {
        memcpy(results, columns[0], count * sizeof *results);
        for (uint32_t arg = 1; arg < width; arg++)
            append_short_texts(results, columns[arg], count);
        return true;
    }
    char *bytes = arena_bytes(call->arena, total), *out = bytes;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t arg = 0; arg < width; arg++)
            out = text_write(out, &columns[arg][i]);
    /* A pass of its own, since loading bytes that were only just stored in pieces stalls. */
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
      .result = TYPE_TEXT, .run = run_cut, .variant = CUT_MIDDLE,
      .help = { "text, start, length", "Part of the text. A negative start counts from the end.",
                "substring('mapreduce', 4, 3)", "red" } },
    { .name = "left", .args = { TYPE_TEXT, TYPE_BIGINT }, .result = TYPE_TEXT, .run = run_cut,
      .variant = CUT_LEFT,
      .help = { "text, n", "The first n characters, or all but the last -n.", "left('mapreduce', 3)", "map" } },
    { .name = "right", .args = { TYPE_TEXT, TYPE_BIGINT }, .result = TYPE_TEXT, .run = run_cut,
      .variant = CUT_RIGHT,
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
