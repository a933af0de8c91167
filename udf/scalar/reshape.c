/* udf/scalar/reshape.c: padding, repeating, reversing and normalising text. */
#include <stdlib.h>
#include <utf8proc.h>

#include "udf/scalar/characters.h"
#include "udf/scalar/families.h"

/* Appends `size` bytes of `unit` repeated, doubling what is already there. */
static void append_cycle(Buffer *out, Bytes unit, size_t size)
{
    char *start = buffer_reserve(out, size);
    size_t done = unit.size == 1 ? size : MIN(unit.size, size);
    unit.size == 1 ? memset(start, unit.data[0], size) : memcpy(start, unit.data, done);
    for (; done < size; done *= 2)
        memcpy(start + done, start, MIN(done, size - done));
    out->size += size;
}

static bool write_repeat(ScalarCall *call, uint32_t row, Buffer *out)
{
    Bytes text = bytes_of(&call_texts(call, 0)[row]);
    Int128 size = (Int128)text.size * MAX(call_integers(call, 1)[row], 0);
    if (!call_check_length(call, size))
        return false;
    append_cycle(out, text, (size_t)size);
    return true;
}

static bool bind_space(ScalarBinding *binding)
{
    return binding_call(
        binding, "repeat",
        (const Expr *[]){ expr_literal(binding->arena, " ", 1, binding->span), binding->args[0] }, 2);
}

/* The variant is true to pad on the left. */
static bool write_padded(ScalarCall *call, uint32_t row, Buffer *out)
{
    const Text *value = &call_texts(call, 0)[row];
    Bytes text = bytes_of(value),
          fill = call->arg_count > 2 ? bytes_of(&call_texts(call, 2)[row]) : (Bytes){ " ", 1 };
    size_t width = (size_t)MAX(call_integers(call, 1)[row], 0), length = text_characters(value);
    if (length >= width) {
        buffer_append(out, text.data, utf8_skip(text, width));
        return true;
    }
    size_t missing = width - length, per_fill = utf8_count(fill);
    if (!per_fill)
        return call_fail(call, "%s cannot pad with empty text", call->function->name);
    Int128 size = per_fill == fill.size
                      ? (Int128)missing
                      : (Int128)(missing / per_fill) * fill.size + utf8_skip(fill, missing % per_fill);
    if (!call_check_length(call, size))
        return false;
    if (call->function->variant)
        append_cycle(out, fill, (size_t)size);
    buffer_append(out, text.data, text.size);
    if (!call->function->variant)
        append_cycle(out, fill, (size_t)size);
    return true;
}

/* Where the grapheme at `at` ends: a letter with its accents, or an emoji with its modifiers. */
static size_t grapheme_end(Bytes text, size_t at)
{
    int32_t state = 0, before = utf8_decode(text, &at);
    for (size_t after = at; at < text.size; at = after) {
        int32_t next = utf8_decode(text, &after);
        if (utf8proc_grapheme_break_stateful(before, next, &state))
            break;
        before = next;
    }
    return at;
}

static bool run_count_graphemes(ScalarCall *call)
{
    int64_t *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        const Text *value = &call_texts(call, 0)[i];
        Bytes text = bytes_of(value);
        size_t plain = text_is_ascii(value) ? text.size : 0;
        results[i] = (int64_t)plain;
        for (size_t at = plain; at < text.size; at = grapheme_end(text, at))
            results[i]++;
    }
    return true;
}

static bool write_reversed(ScalarCall *call, uint32_t row, Buffer *out)
{
    const Text *value = &call_texts(call, 0)[row];
    Bytes text = bytes_of(value);
    char *end = buffer_reserve(out, text.size) + text.size;
    out->size = text.size;
    if (text_is_ascii(value)) {
        for (size_t i = 0; i < text.size; i++)
            *--end = text.data[i];
        return true;
    }
    for (size_t start = 0, next; start < text.size; start = next) {
        next = grapheme_end(text, start);
        memcpy(end - next, text.data + start, next - start);
    }
    return true;
}

static bool write_capitalised(ScalarCall *call, uint32_t row, Buffer *out)
{
    Bytes text = bytes_of(&call_texts(call, 0)[row]);
    bool in_word = false;
    for (size_t at = 0; at < text.size;) {
        char c = text.data[at];
        if ((uint8_t)c < 0x80) {
            buffer_append_char(out, (char)(is_ascii_letter(c) && !in_word ? c & ~0x20 : ascii_lower(c)));
            in_word = is_ascii_letter(c) || is_digit(c) || (in_word && c == '\'');
            at++;
            continue;
        }
        int32_t code_point = utf8_decode(text, &at);
        utf8_append(out, in_word ? utf8proc_tolower(code_point) : utf8proc_totitle(code_point));
        utf8proc_category_t category = utf8proc_category(code_point);
        in_word = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
    }
    return true;
}

/* The variant is utf8proc's options. */
static bool run_normalise(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    Text *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        results[i] = texts[i];
        if (text_is_ascii(&texts[i]))
            continue;
        uint8_t *mapped;
        ptrdiff_t size = utf8proc_map((const uint8_t *)text_data(&texts[i]), text_length(&texts[i]), &mapped,
                                      (utf8proc_option_t)call->function->variant);
        if (size < 0)
            return call_fail(call, "cannot normalise %s: %s", call_quoted(call, 0, i), utf8proc_errmsg(size));
        results[i] = text_copy(call->arena, (const char *)mapped, (size_t)size);
        free(mapped);
    }
    return true;
}

#define PAD                                                                                                  \
    .args = { TYPE_TEXT, TYPE_BIGINT, TYPE_TEXT }, .optional = 1, .flags = FN_CAN_FAIL, WRITES(write_padded)
#define NORMALISE .args = { TYPE_TEXT }, .result = TYPE_TEXT, .run = run_normalise

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "repeat", .args = { TYPE_TEXT, TYPE_BIGINT }, .flags = FN_CAN_FAIL, WRITES(write_repeat),
      .help = { "text, n", "The text n times over.", "repeat('ab', 3)", "ababab" } },
    { .name = "space", .args = { TYPE_BIGINT }, .result = TYPE_TEXT, .bind = bind_space,
      .help = { "n", "n spaces.", "length(space(3))", "3" } },
    { .name = "lpad", PAD, .variant = true,
      .help = { "text, width, fill", "Pads on the left to a width, or cuts to it.", "lpad('7', 3, '0')", "007" } },
    { .name = "rpad", PAD, .variant = false,
      .help = { "text, width, fill", "Pads on the right to a width, or cuts to it.", "rpad('ab', 5, '.')",
                "ab..." } },
    { .name = "reverse", .args = { TYPE_TEXT }, WRITES(write_reversed),
      .help = { "text", "The text backwards.", "reverse('café')", "éfac" } },
    { .name = "length_grapheme", .args = { TYPE_TEXT }, .result = TYPE_BIGINT, .run = run_count_graphemes,
      .help = { "text", "The number of characters as a reader sees them.", "length_grapheme('e' || chr(769))",
                "1" } },
    { .name = "initcap", .args = { TYPE_TEXT }, WRITES(write_capitalised),
      .help = { "text", "Each word with a capital, and the rest in lower case.", "initcap('émile ZOLA')",
                "Émile Zola" } },
    { .name = "strip_accents", NORMALISE, .variant = UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_STRIPMARK,
      .help = { "text", "The text without its accents.", "strip_accents('Ångström')", "Angstrom" } },
    { .name = "nfc_normalize", NORMALISE, .variant = UTF8PROC_STABLE | UTF8PROC_COMPOSE,
      .help = { "text", "The text in Unicode's composed form.", "length(nfc_normalize('e' || chr(769)))", "1" } },
};
/* clang-format on */

const ScalarFamily reshape_functions = { "text", rows, COUNT_OF(rows) };
