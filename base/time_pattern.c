/* base/time_pattern.c: compiles both spellings of a pattern to one row of items, and writes by it. */
#include "base/time_pattern.h"

#include "base/convert.h"
#include "base/digits.h"
#include "base/weeks.h"

#define ITEM_ROOM 16

const char *const month_names[12] = { "January", "February", "March",     "April",   "May",      "June",
                                      "July",    "August",   "September", "October", "November", "December" };
const char *const weekday_names[7] = { "Sunday",   "Monday", "Tuesday", "Wednesday",
                                       "Thursday", "Friday", "Saturday" };

/* clang-format off */
static const TimeItem strftime_items[128] = {
    ['Y'] = { TIME_YEAR, 4, 0 },         ['y'] = { TIME_SHORT_YEAR, 2, 0 },   ['m'] = { TIME_MONTH, 2, 0 },
    ['d'] = { TIME_DAY, 2, 0 },          ['e'] = { TIME_DAY, 1, 0 },          ['j'] = { TIME_DAY_OF_YEAR, 3, 0 },
    ['H'] = { TIME_HOUR, 2, 0 },         ['I'] = { TIME_HOUR_OF_HALF, 2, 0 }, ['M'] = { TIME_MINUTE, 2, 0 },
    ['S'] = { TIME_SECOND, 2, 0 },       ['g'] = { TIME_FRACTION, 3, 0 },     ['f'] = { TIME_FRACTION, 6, 0 },
    ['n'] = { TIME_FRACTION, 9, 0 },     ['w'] = { TIME_WEEKDAY, 1, 0 },      ['u'] = { TIME_ISO_WEEKDAY, 1, 0 },
    ['V'] = { TIME_ISO_WEEK, 2, 0 },     ['G'] = { TIME_ISO_YEAR, 4, 0 },     ['U'] = { TIME_SUNDAY_WEEK, 2, 0 },
    ['W'] = { TIME_MONDAY_WEEK, 2, 0 },  ['s'] = { TIME_EPOCH, 1, 0 },        ['B'] = { TIME_MONTH_NAME, 0, 0 },
    ['b'] = { TIME_MONTH_NAME, 3, 0 },   ['h'] = { TIME_MONTH_NAME, 3, 0 },   ['A'] = { TIME_WEEKDAY_NAME, 0, 0 },
    ['a'] = { TIME_WEEKDAY_NAME, 3, 0 }, ['p'] = { TIME_HALF_DAY, 0, 0 },     ['z'] = { TIME_OFFSET, 2, 0 },
    ['Z'] = { TIME_ZONE, 0, 0 },
};

static const uint8_t java_fields[128] = {
    ['y'] = TIME_YEAR,      ['Y'] = TIME_JAVA_WEEK_YEAR, ['M'] = TIME_MONTH,        ['L'] = TIME_MONTH,
    ['d'] = TIME_DAY,       ['D'] = TIME_DAY_OF_YEAR,    ['H'] = TIME_HOUR,         ['h'] = TIME_HOUR_OF_HALF,
    ['m'] = TIME_MINUTE,    ['s'] = TIME_SECOND,         ['S'] = TIME_FRACTION,     ['u'] = TIME_ISO_WEEKDAY,
    ['w'] = TIME_JAVA_WEEK, ['a'] = TIME_HALF_DAY,       ['E'] = TIME_WEEKDAY_NAME, ['Z'] = TIME_OFFSET,
    ['X'] = TIME_OFFSET,    ['z'] = TIME_ZONE,
};
/* clang-format on */

static void add_literal(Arena *arena, TimePattern *pattern, char c)
{
    ARRAY_PUSH(arena, pattern->items, (TimeItem){ .literal = c });
}

static const char *shorthand(char letter)
{
    switch (letter) {
    case 'c':
        return "%Y-%m-%d %H:%M:%S";
    case 'x':
    case 'F':
        return "%Y-%m-%d";
    case 'X':
    case 'T':
        return "%H:%M:%S";
    default:
        return NULL;
    }
}

static const char *compile_strftime(Arena *arena, const char *at, const char *end, TimePattern *pattern)
{
    while (at < end) {
        if (*at++ != '%') {
            add_literal(arena, pattern, at[-1]);
            continue;
        }
        bool unpadded = at < end && *at == '-';
        at += unpadded;
        if (at == end)
            return "it ends with a lone %";
        char letter = *at++;
        TimeItem item = strftime_items[(uint8_t)letter < 128 ? letter : 0];
        const char *longer = shorthand(letter);
        if (letter == '%') {
            add_literal(arena, pattern, '%');
        } else if (longer) {
            compile_strftime(arena, longer, longer + strlen(longer), pattern);
        } else if (item.field == TIME_LITERAL) {
            return arena_printf(arena, "%%%c is not a field", letter > ' ' && letter <= '~' ? letter : '?');
        } else {
            item.width = unpadded && item.field < TIME_FRACTION ? 1 : item.width;
            ARRAY_PUSH(arena, pattern->items, item);
        }
    }
    return NULL;
}

static TimeItem java_item(char letter, size_t repeats)
{
    TimeItem item = { java_fields[(uint8_t)letter], (uint8_t)MIN(repeats, 8U), 0 };
    if ((letter == 'y' || letter == 'Y') && repeats == 2)
        item.field = TIME_SHORT_YEAR;
    if (item.field == TIME_MONTH && repeats >= 3)
        item.field = TIME_MONTH_NAME;
    if (item.field == TIME_MONTH_NAME || item.field == TIME_WEEKDAY_NAME)
        item.width = repeats > 3 ? 0 : 3;
    if (item.field == TIME_OFFSET)
        item.width = letter == 'Z' ? 4 : 0;
    if (item.field == TIME_ZONE)
        item.width = 3;
    return item;
}

static const char *compile_java(Arena *arena, const char *at, const char *end, TimePattern *pattern)
{
    bool quoted = false;
    while (at < end) {
        char c = *at++;
        if (c == '\'' && (at == end || *at != '\'')) {
            quoted = !quoted;
        } else if (quoted || (uint8_t)((c | 0x20) - 'a') >= 26) {
            add_literal(arena, pattern, c);
            at += c == '\'';
        } else {
            size_t repeats = 1;
            for (; at < end && *at == c; at++)
                repeats++;
            if (!java_fields[(uint8_t)c])
                return arena_printf(arena, "%c is not a field; letters that are text go in single quotes", c);
            ARRAY_PUSH(arena, pattern->items, java_item(c, repeats));
        }
    }
    return quoted ? "a quote is never closed" : NULL;
}

const char *time_pattern_compile(Arena *arena, const char *text, size_t length, TimeSyntax syntax,
                                 TimePattern *pattern)
{
    pattern->syntax = syntax;
    pattern->items.count = 0;
    const char *fault =
        (syntax == TIME_JAVA ? compile_java : compile_strftime)(arena, text, text + length, pattern);
    pattern->room = FORMAT_ROOM;
    for (uint32_t i = 0; i < pattern->items.count; i++)
        pattern->room += pattern->items.items[i].field == TIME_LITERAL ? 1 : ITEM_ROOM;
    return fault;
}

typedef struct Moment {
    int64_t date;
    CivilDate civil;
    uint32_t second_of_day, micros;
} Moment;

static int64_t field_value(const Moment *moment, TimeField field)
{
    int64_t date = moment->date;
    switch (field) {
    case TIME_YEAR:
        return moment->civil.year;
    case TIME_SHORT_YEAR:
        return (int64_t)(magnitude_of(moment->civil.year) % 100);
    case TIME_MONTH:
        return moment->civil.month;
    case TIME_DAY:
        return moment->civil.day;
    case TIME_DAY_OF_YEAR:
        return date_day_of_year(date);
    case TIME_HOUR:
        return moment->second_of_day / 3600;
    case TIME_HOUR_OF_HALF:
        return (moment->second_of_day / 3600 + 11) % 12 + 1;
    case TIME_MINUTE:
        return moment->second_of_day / 60 % 60;
    case TIME_SECOND:
        return moment->second_of_day % 60;
    case TIME_WEEKDAY:
        return date_weekday(date);
    case TIME_ISO_WEEKDAY:
        return date_iso_weekday(date);
    case TIME_ISO_WEEK:
        return date_iso_week(date);
    case TIME_ISO_YEAR:
        return date_iso_year(date);
    case TIME_SUNDAY_WEEK:
        return (date_day_of_year(date) + 6 - date_weekday(date)) / 7;
    case TIME_MONDAY_WEEK:
        return (date_day_of_year(date) + 7 - date_iso_weekday(date)) / 7;
    case TIME_JAVA_WEEK:
        return (date_day_of_year(date + 6 - date_weekday(date)) + 6) / 7;
    case TIME_JAVA_WEEK_YEAR:
        return civil_from_date(date + 6 - date_weekday(date)).year;
    default:
        return date * 86400 + moment->second_of_day;
    }
}

static char *write_word(char *out, const char *word, unsigned width)
{
    return mempcpy(out, word, width ? width : strlen(word));
}

static char *write_item(char *out, const Moment *moment, TimeItem item)
{
    switch ((TimeField)item.field) {
    case TIME_FRACTION:
        memcpy(digits_write(out, moment->micros, 6), "000", 4);
        return out + item.width;
    case TIME_MONTH_NAME:
        return write_word(out, month_names[moment->civil.month - 1], item.width);
    case TIME_WEEKDAY_NAME:
        return write_word(out, weekday_names[date_weekday(moment->date)], item.width);
    case TIME_HALF_DAY:
        return write_word(out, moment->second_of_day < 43200 ? "AM" : "PM", 2);
    case TIME_OFFSET:
        return item.width ? write_word(out, "+0000", item.width + 1U) : write_word(out, "Z", 1);
    case TIME_ZONE:
        return mempcpy(out, "UTC", item.width);
    default: {
        int64_t value = field_value(moment, item.field);
        if (item.width == 2 && (uint64_t)value < 100) {
            store_word(out, digits_of_pairs((uint64_t)value) | ASCII_ZEROS);
            return out + 2;
        }
        return (uint64_t)value < EIGHT_DIGITS ? digits_write(out, (uint64_t)value, item.width)
                                              : format_int64(out, value);
    }
    }
}

char *time_pattern_format(const TimePattern *pattern, int64_t timestamp, char *out)
{
    int64_t date = timestamp_date(timestamp);
    uint64_t micros = (uint64_t)timestamp - (uint64_t)date * MICROS_PER_DAY;
    Moment moment = { date, civil_from_date(date), (uint32_t)(micros / MICROS_PER_SECOND),
                      (uint32_t)(micros % MICROS_PER_SECOND) };
    for (const TimeItem *item = pattern->items.items; item < pattern->items.items + pattern->items.count;
         item++) {
        if (item->field == TIME_LITERAL)
            *out++ = item->literal;
        else
            out = write_item(out, &moment, *item);
    }
    return out;
}
