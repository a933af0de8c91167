/* udf/scalar/hive.c: the kernels behind Hive's hash(), its round() of a DOUBLE and its
 * regular expressions. */
#include <math.h>
#include <stdlib.h>

#include "udf/scalar/characters.h"
#include "udf/scalar/exact.h"
#include "udf/scalar/families.h"

#define EXACT_POWERS_OF_TEN 22 /* The last that a double holds. */

/* Java's hashCode() of an Integer, or of a Long beyond that range. */
static uint32_t hash_of_word(int64_t word)
{
    return word == (int32_t)word ? (uint32_t)word : (uint32_t)((uint64_t)word >> 32) ^ (uint32_t)word;
}

static uint32_t hash_of_value(const Vector *vector, uint32_t row)
{
    if (vector_is_null(vector, row))
        return 0;
    if (vector->type.id == TYPE_BOOL)
        return ((const uint8_t *)vector->values)[row];
    if (vector->type.id != TYPE_TEXT)
        return hash_of_word((int64_t)load_word((const char *)vector->values + row * sizeof(int64_t)));
    Bytes text = bytes_of((const Text *)vector->values + row);
    uint32_t hash = 0;
    for (size_t i = 0; i < text.size; i++)
        hash = 31 * hash + (uint32_t)(int8_t)text.data[i];
    return hash;
}

static bool run_hash(ScalarCall *call)
{
    int64_t *results = call->result.values;
    for (uint32_t row = 0; row < call->count; row++) {
        uint32_t hash = 0;
        for (uint32_t arg = 0; arg < call->arg_count; arg++)
            hash = 31 * hash + hash_of_value(&call->args[arg], row);
        results[row] = (int32_t)hash;
    }
    return true;
}

static bool bind_hash(ScalarBinding *binding)
{
    for (uint32_t i = 0; i < binding->arg_count; i++) {
        TypeId id = binding->args[i]->type.id;
        bool as_in_hive = id == TYPE_BOOL || id == TYPE_BIGINT || id == TYPE_DOUBLE || id == TYPE_DATE;
        if (!as_in_hive && !binding_cast(binding, i, TYPE(TYPE_TEXT)))
            return false;
    }
    return true;
}

/* The double nearest to a decimal tie prints as that tie, so it rounds away from zero even if it lies a
 * little short of it. Dividing two exact numbers finds that double. */
static double round_as_printed(double value, int64_t places)
{
    if (places < -EXACT_POWERS_OF_TEN)
        return 0;
    double size = fabs(value), factor = (double)powers_of_ten[MIN(llabs(places), EXACT_POWERS_OF_TEN)];
    double units = floor(places < 0 ? size / factor : size * factor);
    if (places > EXACT_POWERS_OF_TEN || !(units < 0x1p52))
        return value;
    units += size >= (places < 0 ? (units + 0.5) * factor : (units + 0.5) / factor);
    return units == 0 ? 0 : copysign(places < 0 ? units * factor : units / factor, value);
}

static bool run_round(ScalarCall *call)
{
    double *results = call->result.values;
    for (uint32_t row = 0; row < call->count; row++)
        results[row] = round_as_printed(call_doubles(call, 0)[row],
                                        call->arg_count > 1 ? call_integers(call, 1)[row] : 0);
    return true;
}

/* Java's \p{Name} classes, which hold only ASCII, as PCRE2 spells them within brackets. */
static const char *const java_classes[][2] = {
    { "Alnum", "alnum" },   { "Alpha", "alpha" }, { "ASCII", "ascii" }, { "Blank", "blank" },
    { "Cntrl", "cntrl" },   { "Digit", "digit" }, { "Graph", "graph" }, { "Lower", "lower" },
    { "Print", "print" },   { "Punct", "punct" }, { "Space", "space" }, { "Upper", "upper" },
    { "XDigit", "xdigit" },
};

static bool take(Bytes *text, const char *start)
{
    size_t length = strlen(start);
    if (text->size < length || memcmp(text->data, start, length) != 0)
        return false;
    *text = (Bytes){ text->data + length, text->size - length };
    return true;
}

static bool translate_class(Bytes *java, bool in_brackets, Buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(java_classes); i++) {
        Bytes rest = *java;
        bool negated = take(&rest, "\\P{");
        if ((negated || take(&rest, "\\p{")) && take(&rest, java_classes[i][0]) && take(&rest, "}")) {
            buffer_printf(out, in_brackets ? "[:%s%s:]" : "[[:%s%s:]]", negated ? "^" : "",
                          java_classes[i][1]);
            *java = rest;
            return true;
        }
    }
    return false;
}

static void copy_bytes(Bytes *text, size_t count, Buffer *out)
{
    buffer_append(out, text->data, count);
    *text = (Bytes){ text->data + count, text->size - count };
}

/* `java` starts with a backslash, and something follows it. */
static void translate_escape(Bytes *java, bool in_brackets, Buffer *out)
{
    bool is_class = strchr("dDsSwWpP", java->data[1]);
    const char *quote_end = memmem(java->data, java->size, "\\E", 2);
    if (java->data[1] == 'Q') {
        copy_bytes(java, quote_end ? (size_t)(quote_end - java->data) : java->size, out);
    } else if (java->size >= strlen("\\u0000") && take(java, "\\u")) {
        buffer_append_string(out, "\\x{");
        copy_bytes(java, 4, out);
        buffer_append_char(out, '}');
    } else if (!translate_class(java, in_brackets, out)) {
        copy_bytes(java, 2, out);
    }
    if (in_brackets && is_class && take(java, "-")) /* Java takes it as a character, as in [\w-.]. */
        buffer_append_string(out, "\\-");
}

static bool write_java_pattern(ScalarCall *call, uint32_t row, Buffer *out)
{
    Bytes java = bytes_of(&call_texts(call, 0)[row]);
    for (bool in_brackets = false; java.size;) {
        if (java.size > 1 && *java.data == '\\') {
            translate_escape(&java, in_brackets, out);
        } else if (in_brackets && (*java.data == '[' || take(&java, "&&"))) {
            return call_fail(call, "[ and && within brackets are not supported, in the pattern %s",
                             call_quoted(call, 0, row));
        } else {
            in_brackets = *java.data == '[' || (in_brackets && *java.data != ']');
            copy_bytes(&java, 1, out);
        }
    }
    return true;
}

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "hive_hash", .args = { TYPE_ANY }, .result = TYPE_BIGINT, .flags = FN_VARIADIC | FN_SEES_NULLS,
      .bind = bind_hash, .run = run_hash,
      .help = { "x", "Hive 2's hash(). A DECIMAL, TIMESTAMP or list is hashed as its text.",
                "hive_hash('ab', 2)", "96257" } },
    { .name = "round_java", .args = { TYPE_DOUBLE, TYPE_BIGINT }, .optional = 1, .result = TYPE_DOUBLE,
      .run = run_round,
      .help = { "x, places", "Rounds the digits that a DOUBLE prints as, as Hive does.",
                "round_java(201 / 200, 2)", "1.01" } },
    { .name = "regexp_from_java", .args = { TYPE_TEXT }, .result = TYPE_TEXT, .flags = FN_CAN_FAIL,
      .run = run_writer, .write = write_java_pattern,
      .help = { "pattern", "A Java regular expression, spelled for PCRE2.", "regexp_from_java('\\p{Punct}')",
                "[[:punct:]]" } },
};
/* clang-format on */

const ScalarFamily hive_functions = { "Hive", rows, COUNT_OF(rows) };
