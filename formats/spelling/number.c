/* formats/spelling/number.c: rewrites a number in the standard spelling, and measures it on the way. */
#include "formats/spelling/number.h"

#include "base/digits.h"

#define MINUS_SIGN "\u2212"
#define DOUBLE_DIGITS 17         /* The most that a DOUBLE is ever written with. */
#define DOUBLE_INTEGER_DIGITS 15 /* It holds every integer of this many. */
#define TELEPHONE_DIGITS 7
#define LARGEST_EXPONENT 100000

typedef struct Reader {
    Word rest;
    Number *number;
} Reader;

static void put(Reader *reader, char c)
{
    reader->number->standard[reader->number->length++] = c;
}

static int32_t copy_digits(Reader *reader)
{
    size_t count = 0;
    while (count < reader->rest.length && is_digit(reader->rest.text[count]))
        put(reader, reader->rest.text[count++]);
    reader->rest = word_from(reader->rest, count);
    return (int32_t)count;
}

static char take_group_mark(Reader *reader, char decimal_mark)
{
    if (!reader->rest.length || *reader->rest.text == decimal_mark)
        return 0;
    if (word_take(&reader->rest, ","))
        return ',';
    if (word_take(&reader->rest, "."))
        return '.';
    if (word_take(&reader->rest, " ") || word_take(&reader->rest, "\u00A0") ||
        word_take(&reader->rest, "\u202F") || word_take(&reader->rest, "\u2009"))
        return ' ';
    return word_take(&reader->rest, "'") || word_take(&reader->rest, "\u2019") ? '\'' : 0;
}

/* Four groups of at most 255. */
static bool is_ip_address(const char *digits, int32_t count)
{
    if (count < 10 || count > 12)
        return false;
    for (int32_t end = count; end >= 3; end -= 3)
        if (memcmp(digits + end - 3, "255", 3) > 0)
            return false;
    return true;
}

/* Groups have three digits; between commas they may have two, as in India's 12,34,567. */
static bool copy_whole_part(Reader *reader, char decimal_mark)
{
    Number *number = reader->number;
    const char *digits = number->standard + number->length;
    int32_t count = copy_digits(reader), first_group = count, group = 3;
    for (char mark; (mark = take_group_mark(reader, decimal_mark)); count += group) {
        if (first_group < 1 || first_group > 3 || *digits == '0' ||
            (number->group_mark && number->group_mark != mark))
            return false;
        number->group_mark = mark;
        group = copy_digits(reader);
        if (group != 3 && (group != 2 || mark != ',' || first_group == 3))
            return false;
    }
    number->is_code = (count > 1 && *digits == '0') ||
                      (number->group_mark == '.' && !reader->rest.length && is_ip_address(digits, count));
    number->whole_digits = count;
    return group == 3;
}

static bool copy_exponent(Reader *reader)
{
    Number *number = reader->number;
    put(reader, 'e');
    bool negative = word_take(&reader->rest, "-");
    if (negative)
        put(reader, '-');
    else
        word_take(&reader->rest, "+");
    const char *digits = reader->rest.text;
    int32_t count = copy_digits(reader), exponent = 0;
    for (int32_t i = 0; i < count; i++)
        exponent = MIN(exponent * 10 + (digits[i] - '0'), LARGEST_EXPONENT);
    if (negative)
        exponent = -exponent;
    number->whole_digits = MAX(0, number->whole_digits + exponent);
    number->places = MAX(0, number->places - exponent);
    number->has_exponent = true;
    return count > 0;
}

static bool needs_every_digit(const Number *number)
{
    if (number->whole_digits + number->places <= DOUBLE_INTEGER_DIGITS)
        return false;
    int32_t significant = 0;
    for (size_t i = 0; i < number->length; i++)
        significant += is_digit(number->standard[i]) && (significant || number->standard[i] != '0');
    return significant > (number->has_point ? DOUBLE_DIGITS : DOUBLE_INTEGER_DIGITS);
}

static bool copy_special(Reader *reader)
{
    bool is_nan = word_is(reader->rest, "nan");
    if (!is_nan && !word_is(reader->rest, "inf") && !word_is(reader->rest, "infinity"))
        return false;
    for (const char *name = is_nan ? "nan" : "inf"; *name; name++)
        put(reader, *name);
    reader->number->is_special = true;
    return true;
}

bool number_scan(Word word, char decimal_mark, Number *number)
{
    if (word.length > NUMBER_LONGEST)
        return false;
    memset(&number->length, 0, sizeof *number - offsetof(Number, length));
    Reader reader = { word, number };
    bool has_plus = word_take(&reader.rest, "+");
    if (!has_plus && (word_take(&reader.rest, "-") || word_take(&reader.rest, MINUS_SIGN)))
        put(&reader, '-');
    if (!reader.rest.length || (!is_digit(*reader.rest.text) && *reader.rest.text != decimal_mark))
        return copy_special(&reader);
    bool below_one = *reader.rest.text == '0';
    if (!copy_whole_part(&reader, decimal_mark))
        return false;
    if (reader.rest.length && *reader.rest.text == decimal_mark) {
        reader.rest = word_from(reader.rest, 1);
        put(&reader, '.');
        number->has_point = true;
        number->places = copy_digits(&reader);
        if (!number->whole_digits && (!number->places || decimal_mark == ','))
            return false;
    }
    number->whole_digits -= below_one;
    if (!reader.rest.length) {
        number->is_code |= has_plus && !number->has_point && number->whole_digits >= TELEPHONE_DIGITS;
        number->is_precise = needs_every_digit(number);
        return true;
    }
    return word_take(&reader.rest, "e") && copy_exponent(&reader) && !reader.rest.length;
}

static bool is_hexadecimal(Word word)
{
    if (word.length < 3 || !word_starts_with(word, "0x"))
        return false;
    for (size_t i = 2; i < word.length; i++)
        if (!is_digit(word.text[i]) && (unsigned char)((word.text[i] | 0x20) - 'a') > 5)
            return false;
    return true;
}

bool looks_like_number(Word word)
{
    Number number;
    return number_scan(word, '.', &number) || number_scan(word, ',', &number) || is_hexadecimal(word);
}
