/* udf/scalar/encoding.c: hexadecimal, base 64 and percent escapes. What decodes to invalid UTF-8 is an error,
 * since there is no type for raw bytes. */
#include "udf/scalar/encoding.h"

#include "udf/scalar/families.h"

static const char upper_digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void append_hex(Buffer *out, const void *bytes, size_t size, bool upper)
{
    char *at = buffer_reserve(out, 2 * size + sizeof(uint64_t));
    for (size_t i = 0; i < size; i += sizeof(uint32_t)) {
        uint32_t four;
        memcpy(&four, (const char *)bytes + i, sizeof four);
        store_word(at + 2 * i, hex_of_four(four, upper));
    }
    out->size += 2 * size;
}

static bool refuse_encoded(ScalarCall *call, uint32_t row)
{
    return call_fail(call, "%s cannot decode %s", call->function->name, call_quoted(call, 0, row));
}

static bool check_decoded(ScalarCall *call, uint32_t row, const Buffer *out)
{
    return utf8_is_valid((Bytes){ out->data, out->size }) ||
           call_fail(call, "%s of %s is not UTF-8 text", call->function->name, call_quoted(call, 0, row));
}

static bool write_character(ScalarCall *call, uint32_t row, Buffer *out)
{
    int64_t code_point = call_integers(call, 0)[row];
    if (!is_code_point(code_point))
        return call_fail(call, "%lld is not the code point of a character", (long long)code_point);
    utf8_append(out, (int32_t)code_point);
    return true;
}

static ALWAYS_INLINE void append_in_base(Buffer *out, uint64_t value, unsigned base, int64_t width)
{
    char digits[64], *start = digits + sizeof digits;
    do
        *--start = upper_digits[value % base];
    while ((value /= base) || digits + sizeof digits - start < width);
    buffer_append(out, start, (size_t)(digits + sizeof digits - start));
}

/* The variant is the base. A negative number shows its two's complement. */
static bool write_bits(ScalarCall *call, uint32_t row, Buffer *out)
{
    uint64_t value = (uint64_t)call_integers(call, 0)[row];
    call->function->variant == 16 ? append_in_base(out, value, 16, 0) : append_in_base(out, value, 2, 0);
    return true;
}

static bool write_in_base(ScalarCall *call, uint32_t row, Buffer *out)
{
    int64_t value = call_integers(call, 0)[row], base = call_integers(call, 1)[row];
    int64_t width = call->arg_count > 2 ? call_integers(call, 2)[row] : 0;
    if (value < 0 || base < 2 || base > 36 || width < 0 || width > 64)
        return call_fail(
            call, "to_base takes a number that is not negative, a base of 2 to 36 and a width of 0 to 64");
    append_in_base(out, (uint64_t)value, (unsigned)base, width);
    return true;
}

static bool write_hex(ScalarCall *call, uint32_t row, Buffer *out)
{
    Bytes text = bytes_of(&call_texts(call, 0)[row]);
    append_hex(out, text.data, text.size, true);
    return true;
}

static bool write_unhex(ScalarCall *call, uint32_t row, Buffer *out)
{
    Bytes text = bytes_of(&call_texts(call, 0)[row]);
    char *end = buffer_reserve(out, text.size / 2 + 1);
    for (size_t at = !(text.size % 2); at < text.size; at += 2) { /* An odd length lacks its first zero. */
        int high = at ? hex_digit_value(text.data[at - 1]) : 0, low = hex_digit_value(text.data[at]);
        if (high < 0 || low < 0)
            return refuse_encoded(call, row);
        *end++ = (char)(high * 16 + low);
    }
    out->size = (size_t)(end - out->data);
    return check_decoded(call, row, out);
}

/* The four digits of a word's first three bytes. */
static ALWAYS_INLINE void spell_base64(char *out, uint64_t word)
{
    uint64_t bits = __builtin_bswap64(word);
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; k++)
        out[k] = base64_digits[bits >> (58 - 6 * k) & 63];
}

static bool write_base64(ScalarCall *call, uint32_t row, Buffer *out)
{
    Bytes text = bytes_of(&call_texts(call, 0)[row]);
    char *start = buffer_reserve(out, text.size / 3 * 4 + 4), *at = start;
    size_t i = 0;
    for (; i + 3 <= text.size; i += 3, at += 4)
        spell_base64(at, load_word(text.data + i));
    if (i < text.size) {
        spell_base64(at, load_word(text.data + i) & text_keep_masks[text.size - i][0]);
        at[2] = text.size - i == 1 ? '=' : at[2];
        at[3] = '=';
        at += 4;
    }
    out->size = (size_t)(at - start);
    return true;
}

/* 0 to 63, or -1. Branches would mispredict at most digits. */
static int base64_value(char c)
{
    /* clang-format off */
    static const int8_t from_plus[] = {
        62, -1, -1, -1, 63, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, -1, -1, -1, -1, -1, -1, -1,
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25,
        -1, -1, -1, -1, -1, -1,
        26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51,
    };
    /* clang-format on */
    uint8_t place = (uint8_t)(c - '+');
    return place < sizeof from_plus ? from_plus[place] : -1;
}

static bool write_from_base64(ScalarCall *call, uint32_t row, Buffer *out)
{
    Bytes text = bytes_of(&call_texts(call, 0)[row]);
    if (text.size % 4)
        return refuse_encoded(call, row);
    for (int i = 0; i < 2 && text.size && text.data[text.size - 1] == '='; i++)
        text.size--;
    uint32_t bits = 0;
    char *end = buffer_reserve(out, text.size);
    for (size_t i = 0; i < text.size; i++) {
        int digit = base64_value(text.data[i]);
        if (digit < 0)
            return refuse_encoded(call, row);
        bits = bits << 6 | (uint32_t)digit;
        if (i % 4)
            *end++ = (char)(bits >> (6 - 2 * (i % 4)));
    }
    out->size = (size_t)(end - out->data);
    return check_decoded(call, row, out);
}

static bool write_url_encoded(ScalarCall *call, uint32_t row, Buffer *out)
{
    Bytes text = bytes_of(&call_texts(call, 0)[row]);
    char *end = buffer_reserve(out, 3 * text.size);
    for (size_t i = 0; i < text.size; i++) {
        uint8_t c = (uint8_t)text.data[i];
        bool plain =
            is_ascii_letter((char)c) || is_digit((char)c) || c == '-' || c == '.' || c == '_' || c == '~';
        *end++ = (char)(plain ? c : '%');
        if (!plain) {
            *end++ = upper_digits[c >> 4];
            *end++ = upper_digits[c & 15];
        }
    }
    out->size = (size_t)(end - out->data);
    return true;
}

static bool write_url_decoded(ScalarCall *call, uint32_t row, Buffer *out)
{
    Bytes text = bytes_of(&call_texts(call, 0)[row]);
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (c == '%' && i + 2 < text.size && hex_digit_value(text.data[i + 1]) >= 0 &&
            hex_digit_value(text.data[i + 2]) >= 0) {
            c = (char)(hex_digit_value(text.data[i + 1]) * 16 + hex_digit_value(text.data[i + 2]));
            i += 2;
        }
        buffer_append_char(out, c);
    }
    return out->size == text.size || check_decoded(call, row, out);
}

#define ENCODES(function) .args = { TYPE_TEXT }, WRITES(function)
#define DECODES(function) ENCODES(function), .flags = FN_CAN_FAIL

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "chr", .args = { TYPE_BIGINT }, .flags = FN_CAN_FAIL, WRITES(write_character),
      .help = { "code_point", "The character with this code point.", "chr(8364)", "€" } },
    { .name = "hex", .aliases = "to_hex", .args = { TYPE_BIGINT }, WRITES(write_bits), .variant = 16,
      .help = { "n", "The number in base 16.", "hex(255)", "FF" } },
    { .name = "hex", ENCODES(write_hex), .help = { "text", "The text's bytes in base 16.", "hex('é')", "C3A9" } },
    { .name = "unhex", .aliases = "from_hex", DECODES(write_unhex),
      .help = { "digits", "The text whose bytes these are.", "unhex('6869')", "hi" } },
    { .name = "bin", .aliases = "to_binary", .args = { TYPE_BIGINT }, WRITES(write_bits), .variant = 2,
      .help = { "n", "The number in base 2.", "bin(5)", "101" } },
    { .name = "to_base", .args = { TYPE_BIGINT, TYPE_BIGINT, TYPE_BIGINT }, .optional = 1, .flags = FN_CAN_FAIL,
      WRITES(write_in_base),
      .help = { "n, base, width", "The number in a base up to 36, padded with zeros.", "to_base(255, 16, 4)",
                "00FF" } },
    { .name = "base64", .aliases = "to_base64", ENCODES(write_base64),
      .help = { "text", "The text's bytes in base 64.", "base64('hi')", "aGk=" } },
    { .name = "from_base64", .aliases = "unbase64", DECODES(write_from_base64),
      .help = { "digits", "The text whose bytes these are.", "from_base64('aGk=')", "hi" } },
    { .name = "encode", .aliases = "decode", .args = { TYPE_TEXT }, .result = TYPE_TEXT, .bind = bind_identity,
      .help = { "text", "The text itself, which stands in for its bytes.", "decode(from_base64('aGk='))", "hi" } },
    { .name = "url_encode", ENCODES(write_url_encoded),
      .help = { "text", "Escapes the text for a URL.", "url_encode('a b/é')", "a%20b%2F%C3%A9" } },
    { .name = "url_decode", DECODES(write_url_decoded),
      .help = { "text", "Undoes a URL's percent escapes.", "url_decode('a%20b')", "a b" } },
};
/* clang-format on */

const ScalarFamily encoding_functions = { "encoding", rows, COUNT_OF(rows) };
