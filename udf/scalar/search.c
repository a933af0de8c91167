/* udf/scalar/search.c: finding and replacing literal text. */
#include "base/simd.h"
#include "udf/scalar/characters.h"
#include "udf/scalar/families.h"

#define SIFTED_BYTES 64

static ALWAYS_INLINE Bytes needle_at(const ScalarCall *call, uint32_t row)
{
    return bytes_of(&call_texts(call, 1)[call->args[1].constant ? 0 : row]);
}

/* Short texts are first sifted, without a branch, for the needle's two ends at the right distance.
 * On texts of about 30 bytes, that halves the time. */
SIMD_KERNEL(void, contain_needle,
            (const Text *texts, uint32_t count, Bytes needle, uint8_t *restrict results),
            (texts, count, needle, results))
{
    size_t last = needle.size - 1;
    char head = needle.data[0], tail = needle.data[last];
    for (uint32_t i = 0; i < count; i++) {
        Bytes text = bytes_of(&texts[i]);
        if (text.size >= SIFTED_BYTES) {
            results[i] = bytes_find(text, needle) != NOT_FOUND;
            continue;
        }
        uint64_t tails = match_sixty_four(text.data, tail) & ((UINT64_C(1) << text.size) - 1);
        results[i] = (match_sixty_four(text.data, head) & tails >> last) != 0;
        if (last > 1 && results[i])
            results[i] = bytes_find(text, needle) != NOT_FOUND;
    }
}

static bool run_contains(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    uint8_t *restrict results = call->result.values;
    Bytes needle = needle_at(call, 0);
    if (call->args[1].constant && needle.size && needle.size < SIFTED_BYTES) {
        contain_needle(texts, call->count, needle, results);
        return true;
    }
    for (uint32_t i = 0; i < call->count; i++)
        results[i] = bytes_find(bytes_of(&texts[i]), needle_at(call, i)) != NOT_FOUND;
    return true;
}

/* The variant is true for the end of the text. */
static bool run_affix(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    uint8_t *restrict results = call->result.values;
    bool at_end = call->function->variant;
    bool is_constant = call->args[1].constant;
    Bytes affix = needle_at(call, 0);
    for (uint32_t i = 0, count = call->count; i < count; i++) {
        Bytes text = bytes_of(&texts[i]);
        if (!is_constant)
            affix = needle_at(call, i);
        bool fits = text.size >= affix.size;
        const char *start = text.data + (at_end && fits ? text.size - affix.size : 0);
        if (affix.size <= sizeof(uint64_t))
            results[i] =
                fits & !((load_word(start) ^ load_word(affix.data)) & text_keep_masks[affix.size][0]);
        else
            results[i] = fits && memcmp(start, affix.data, affix.size) == 0;
    }
    return true;
}

static int64_t position_of(Bytes text, size_t from, Bytes needle)
{
    size_t offset = bytes_find(bytes_from(text, from), needle);
    return offset == NOT_FOUND ? 0 : (int64_t)utf8_count((Bytes){ text.data, from + offset }) + 1;
}

static bool run_position(ScalarCall *call)
{
    int64_t *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++)
        results[i] = position_of(bytes_of(&call_texts(call, 0)[i]), 0, needle_at(call, i));
    return true;
}

static bool run_locate(ScalarCall *call)
{
    int64_t *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        Bytes text = bytes_of(&call_texts(call, 1)[i]);
        int64_t start = call->arg_count > 2 ? call_integers(call, 2)[i] : 1;
        results[i] = start < 1 ? 0
                               : position_of(text, utf8_skip(text, (uint64_t)start - 1),
                                             bytes_of(&call_texts(call, 0)[i]));
    }
    return true;
}

static bool write_replace(ScalarCall *call, uint32_t row, Buffer *out)
{
    Bytes rest = bytes_of(&call_texts(call, 0)[row]), old = needle_at(call, row);
    Bytes replacement = bytes_of(&call_texts(call, 2)[row]);
    for (size_t at; old.size && out->size <= MAX_RECORD_BYTES && (at = bytes_find(rest, old)) != NOT_FOUND;) {
        buffer_append(out, rest.data, at);
        buffer_append(out, replacement.data, replacement.size);
        rest = bytes_from(rest, at + old.size);
    }
    buffer_append(out, rest.data, rest.size);
    return true;
}

/* What translate makes of one character. */
static Bytes translated(Bytes character, Bytes from, Bytes to)
{
    int64_t position = position_of(from, 0, character);
    if (!position)
        return character;
    character = bytes_from(to, utf8_skip(to, (uint64_t)position - 1));
    return (Bytes){ character.data, utf8_skip(character, 1) };
}

/* Where `from` and `to` are constants, `bound` has a Text for each ASCII character. */
static bool write_translate(ScalarCall *call, uint32_t row, Buffer *out)
{
    Bytes text = bytes_of(&call_texts(call, 0)[row]), from = needle_at(call, row),
          to = bytes_of(&call_texts(call, 2)[row]);
    const Text *table = call->bound;
    char *end = buffer_reserve(out, 4 * text.size + sizeof(Text));
    for (size_t at = 0; at < text.size;) {
        if (table && (uint8_t)text.data[at] < ASCII_CHARACTERS) {
            end = text_write(end, &table[(uint8_t)text.data[at++]]);
            continue;
        }
        Bytes character = { text.data + at, utf8_next(text, at) - at },
              partner = translated(character, from, to);
        end = mempcpy(end, partner.data, MIN(partner.size, 4U));
        at += character.size;
    }
    out->size = (size_t)(end - out->data);
    return true;
}

static bool bind_translate(ScalarBinding *binding)
{
    const Value *from = binding_constant(binding, 1), *to = binding_constant(binding, 2);
    if (!from || !to)
        return true;
    Text *table = ARENA_NEW(binding->arena, Text, ASCII_CHARACTERS);
    for (int c = 0; c < ASCII_CHARACTERS; c++) {
        Bytes partner =
            translated((Bytes){ &(char){ (char)c }, 1 }, bytes_of(&from->text), bytes_of(&to->text));
        table[c] = text_copy(binding->arena, partner.data, MIN(partner.size, 4U));
    }
    binding->bound = table;
    return true;
}

static bool run_find_in_set(ScalarCall *call)
{
    int64_t *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        Bytes wanted = bytes_of(&call_texts(call, 0)[i]), rest = needle_at(call, i);
        results[i] = 0;
        for (int64_t item = 1;; item++) {
            size_t comma = bytes_find(rest, (Bytes){ ",", 1 });
            if (MIN(comma, rest.size) == wanted.size && bytes_start_with(rest, wanted))
                results[i] = item;
            if (results[i] || comma == NOT_FOUND)
                break;
            rest = bytes_from(rest, comma + 1);
        }
    }
    return true;
}

#define TWO_TEXTS .args = { TYPE_TEXT, TYPE_TEXT }, .flags = FN_SINGLE_CONSTANT
#define REWRITE .args = { TYPE_TEXT, TYPE_TEXT, TYPE_TEXT }, .result = TYPE_TEXT, .run = run_writer

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "contains", TWO_TEXTS, .result = TYPE_BOOL, .run = run_contains,
      .help = { "text, part", "Whether the part occurs in the text.", "contains('mapper', 'pp')", "true" } },
    { .name = "starts_with", .aliases = "prefix", TWO_TEXTS, .result = TYPE_BOOL, .run = run_affix,
      .variant = false,
      .help = { "text, part", "Whether the text begins with the part.", "starts_with('mapper', 'map')",
                "true" } },
    { .name = "ends_with", .aliases = "suffix", TWO_TEXTS, .result = TYPE_BOOL, .run = run_affix,
      .variant = true,
      .help = { "text, part", "Whether the text ends with the part.", "ends_with('a.csv', '.tsv')", "false" } },
    { .name = "strpos", .aliases = "instr position", TWO_TEXTS, .result = TYPE_BIGINT, .run = run_position,
      .help = { "text, part", "Where the part first occurs, or 0.", "strpos('mapper', 'p')", "3" } },
    { .name = "locate", .args = { TYPE_TEXT, TYPE_TEXT, TYPE_BIGINT }, .optional = 1, .result = TYPE_BIGINT,
      .run = run_locate,
      .help = { "part, text, start", "Where the part first occurs from a position on, or 0.",
                "locate('a', 'banana', 3)", "4" } },
    { .name = "find_in_set", TWO_TEXTS, .result = TYPE_BIGINT, .run = run_find_in_set,
      .help = { "item, items", "The item's place among comma-separated items, or 0.",
                "find_in_set('b', 'ab,b,c')", "2" } },
    { .name = "replace", REWRITE, .write = write_replace,
      .help = { "text, old, new", "Replaces every occurrence.", "replace('1,234,567', ',', '')", "1234567" } },
    { .name = "translate", REWRITE, .bind = bind_translate, .write = write_translate,
      .help = { "text, from, to", "Replaces each character of from by its partner in to, or drops it.",
                "translate('1.234,5', ',.', '.')", "1234.5" } },
};
/* clang-format on */

const ScalarFamily search_functions = { "text", rows, COUNT_OF(rows) };
