/* base/time_pattern_parse.c: reads a timestamp by a compiled pattern. Fields that the pattern lacks are those
 * of 1900-01-01 00:00:00, or in Java's syntax, of 1970. */
#include <strings.h>

#include "base/digits.h"
#include "base/time_pattern.h"
#include "base/weeks.h"

typedef struct Reader {
    const char *at, *end;
    uint32_t seen; /* A bit for each TimeField. */
    int64_t fields[TIME_FIELD_COUNT];
} Reader;

typedef struct NumberRule {
    uint8_t digits, least;
    int64_t most;
} NumberRule;

static const NumberRule number_rules[] = {
    [TIME_YEAR] = { 4, 0, 9999 },        [TIME_SHORT_YEAR] = { 2, 0, 99 },
    [TIME_MONTH] = { 2, 1, 12 },         [TIME_DAY] = { 2, 1, 31 },
    [TIME_DAY_OF_YEAR] = { 3, 1, 366 },  [TIME_HOUR] = { 2, 0, 23 },
    [TIME_HOUR_OF_HALF] = { 2, 1, 12 },  [TIME_MINUTE] = { 2, 0, 59 },
    [TIME_SECOND] = { 2, 0, 59 },        [TIME_FRACTION] = { 9, 0, 999999999 },
    [TIME_WEEKDAY] = { 1, 0, 6 },        [TIME_ISO_WEEKDAY] = { 1, 1, 7 },
    [TIME_ISO_WEEK] = { 2, 1, 53 },      [TIME_ISO_YEAR] = { 4, 0, 9999 },
    [TIME_SUNDAY_WEEK] = { 2, 0, 53 },   [TIME_MONDAY_WEEK] = { 2, 0, 53 },
    [TIME_JAVA_WEEK] = { 2, 1, 53 },     [TIME_JAVA_WEEK_YEAR] = { 4, 0, 9999 },
    [TIME_EPOCH] = { 12, 0, INT64_MAX },
};

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static void skip_blanks(Reader *reader)
{
    while (reader->at < reader->end && is_blank(*reader->at))
        reader->at++;
}

static bool take(Reader *reader, char wanted)
{
    bool found = reader->at < reader->end && *reader->at == wanted;
    reader->at += found;
    return found;
}

static bool take_word(Reader *reader, const char *word, size_t length)
{
    bool found = (size_t)(reader->end - reader->at) >= length && (*reader->at | 0x20) == (*word | 0x20) &&
                 strncasecmp(reader->at, word, length) == 0;
    reader->at += found ? length : 0;
    return found;
}

/* Returns how many digits there were. */
static unsigned take_digits(Reader *reader, unsigned most, int64_t *value)
{
    const char *at = reader->at, *end = at + MIN((size_t)(reader->end - at), most);
    int64_t number = 0;
    for (; at < end && is_digit(*at); at++)
        number = number * 10 + (*at - '0');
    unsigned count = (unsigned)(at - reader->at);
    reader->at = at;
    *value = number;
    return count;
}

static void set_field(Reader *reader, TimeField field, int64_t value)
{
    reader->fields[field] = value;
    reader->seen |= 1U << field;
}

static bool has_field(const Reader *reader, TimeField field)
{
    return reader->seen >> field & 1;
}

static int64_t field_or(const Reader *reader, TimeField field, int64_t otherwise)
{
    return has_field(reader, field) ? reader->fields[field] : otherwise;
}

static bool read_number(Reader *reader, TimeField field)
{
    NumberRule rule = number_rules[field];
    int64_t value;
    unsigned digits = take_digits(reader, rule.digits, &value);
    if (!digits || value < rule.least || value > rule.most)
        return false;
    if (field == TIME_FRACTION) {
        for (; digits < rule.digits; digits++)
            value *= 10;
        value /= 1000;
    }
    if (field == TIME_SHORT_YEAR)
        set_field(reader, TIME_YEAR, value + (value < 69 ? 2000 : 1900));
    else if (field == TIME_ISO_WEEKDAY)
        set_field(reader, TIME_WEEKDAY, value % 7);
    else
        set_field(reader, field, value);
    return true;
}

/* Takes a name in full or in three letters, whichever the pattern asked for. */
static bool read_name(Reader *reader, const char *const *names, int count, TimeField field, int first)
{
    for (int i = 0; i < count; i++) {
        if (!take_word(reader, names[i], 3))
            continue;
        if (names[i][3])
            take_word(reader, names[i] + 3, strlen(names[i]) - 3);
        set_field(reader, field, first + i);
        return true;
    }
    return false;
}

/* Z, UTC or GMT, an offset such as -05:30, or both. */
static bool read_zone(Reader *reader)
{
    bool named = take_word(reader, "Z", 1) || take_word(reader, "UTC", 3) || take_word(reader, "GMT", 3);
    bool negative = take(reader, '-');
    if (!negative && !take(reader, '+'))
        return named;
    int64_t hours, minutes;
    if (take_digits(reader, 2, &hours) != 2)
        return false;
    bool has_colon = take(reader, ':');
    unsigned digits = take_digits(reader, 2, &minutes);
    set_field(reader, TIME_OFFSET, (negative ? -60 : 60) * (hours * 60 + minutes));
    return minutes < 60 && (digits == 2 || (!digits && !has_colon));
}

static bool read_item(Reader *reader, const TimeItem *item)
{
    switch ((TimeField)item->field) {
    case TIME_LITERAL:
        if (!is_blank(item->literal))
            return take(reader, item->literal);
        skip_blanks(reader);
        return true;
    case TIME_MONTH_NAME:
        return read_name(reader, month_names, 12, TIME_MONTH, 1);
    case TIME_WEEKDAY_NAME:
        return read_name(reader, weekday_names, 7, TIME_WEEKDAY, 0);
    case TIME_HALF_DAY:
        set_field(reader, TIME_HALF_DAY, take_word(reader, "PM", 2) ? 12 : 0);
        return reader->fields[TIME_HALF_DAY] || take_word(reader, "AM", 2);
    case TIME_OFFSET:
    case TIME_ZONE:
        return read_zone(reader);
    default:
        return read_number(reader, item->field);
    }
}

/* `first_weekday` opens a week; week 1 is the one that holds the given day of January. */
static int64_t date_in_week(const Reader *reader, int32_t year, int32_t january_day, int first_weekday,
                            TimeField week)
{
    int64_t anchor = date_from_civil((CivilDate){ year, 1, january_day });
    int64_t start =
        anchor - (date_weekday(anchor) + 7 - first_weekday) % 7 + 7 * (field_or(reader, week, 1) - 1);
    return start + (field_or(reader, TIME_WEEKDAY, first_weekday) + 7 - first_weekday) % 7;
}

static bool assemble_date(const Reader *reader, int32_t default_year, int64_t *date)
{
    int64_t week_year = field_or(reader, TIME_ISO_YEAR, field_or(reader, TIME_JAVA_WEEK_YEAR, default_year));
    CivilDate civil = { (int32_t)field_or(reader, TIME_YEAR, week_year),
                        (int32_t)field_or(reader, TIME_MONTH, 1), (int32_t)field_or(reader, TIME_DAY, 1) };
    *date = date_from_civil(civil);
    if (has_field(reader, TIME_DAY))
        return civil.day <= days_in_month(civil.year, civil.month);
    if (has_field(reader, TIME_DAY_OF_YEAR)) {
        *date = date_from_civil((CivilDate){ civil.year, 1, 1 }) + reader->fields[TIME_DAY_OF_YEAR] - 1;
        return civil_from_date(*date).year == civil.year;
    }
    if (has_field(reader, TIME_ISO_WEEK) || has_field(reader, TIME_ISO_YEAR))
        *date = date_in_week(reader, civil.year, 4, 1, TIME_ISO_WEEK);
    else if (has_field(reader, TIME_SUNDAY_WEEK))
        *date = date_in_week(reader, civil.year, 7, 0, TIME_SUNDAY_WEEK);
    else if (has_field(reader, TIME_MONDAY_WEEK))
        *date = date_in_week(reader, civil.year, 7, 1, TIME_MONDAY_WEEK);
    else if (has_field(reader, TIME_JAVA_WEEK))
        *date = date_in_week(reader, civil.year, 1, 0, TIME_JAVA_WEEK);
    return true;
}

bool time_pattern_parse(const TimePattern *pattern, const char *text, size_t length, int64_t *timestamp)
{
    Reader reader; /* Only the fields in `seen` are read, so the others are left as they are. */
    reader.at = text;
    reader.end = text + length;
    reader.seen = 0;
    skip_blanks(&reader);
    for (uint32_t i = 0; i < pattern->items.count; i++)
        if (!read_item(&reader, &pattern->items.items[i]))
            return false;
    skip_blanks(&reader);
    bool java = pattern->syntax == TIME_JAVA;
    int64_t date;
    if ((reader.at < reader.end && !java) || !assemble_date(&reader, java ? 1970 : 1900, &date))
        return false;

    int64_t hour = field_or(&reader, TIME_HOUR_OF_HALF, field_or(&reader, TIME_HOUR, 0));
    if (has_field(&reader, TIME_HALF_DAY) ? hour <= 12 : java && has_field(&reader, TIME_HOUR_OF_HALF))
        hour = hour % 12 + field_or(&reader, TIME_HALF_DAY, 0);
    int64_t seconds = date * 86400 + hour * 3600 + field_or(&reader, TIME_MINUTE, 0) * 60 +
                      field_or(&reader, TIME_SECOND, 0) - field_or(&reader, TIME_OFFSET, 0);
    *timestamp =
        field_or(&reader, TIME_EPOCH, seconds) * MICROS_PER_SECOND + field_or(&reader, TIME_FRACTION, 0);
    return true;
}
