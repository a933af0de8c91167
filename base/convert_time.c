/* base/convert_time.c: dates, timestamps and intervals to and from text. */
#include <strings.h>

#include "base/calendar.h"
#include "base/convert.h"
#include "base/digits.h"

#define MICROS_PER_MINUTE (60 * MICROS_PER_SECOND)
#define MICROS_PER_HOUR (60 * MICROS_PER_MINUTE)
#define YEAR_LIMIT 300000 /* Beyond every DATE, and within what the calendar can count. */

typedef struct Cursor {
    const char *at, *end;
} Cursor;

static bool take(Cursor *cursor, char c)
{
    bool found = cursor->at < cursor->end && *cursor->at == c;
    cursor->at += found;
    return found;
}

static bool take_word(Cursor *cursor, const char *word)
{
    size_t length = strlen(word);
    bool found = length <= (size_t)(cursor->end - cursor->at) && !strncasecmp(cursor->at, word, length);
    cursor->at += found ? length : 0;
    return found;
}

static void skip_spaces(Cursor *cursor)
{
    while (take(cursor, ' ')) {
    }
}

static bool take_number(Cursor *cursor, int fewest, int most, int64_t *value)
{
    int count = 0;
    for (*value = 0; count < most && cursor->at < cursor->end && is_digit(*cursor->at); count++)
        *value = *value * 10 + (*cursor->at++ - '0');
    return count >= fewest;
}

/* Reads ".25" as 250,000 millionths; 0 if no point is next. */
static int64_t take_fraction(Cursor *cursor)
{
    int64_t millionths = 0;
    if (take(cursor, '.'))
        for (int64_t unit = 100000; cursor->at < cursor->end && is_digit(*cursor->at); unit /= 10)
            millionths += unit * (*cursor->at++ - '0');
    return millionths;
}

static bool take_date(Cursor *cursor, int64_t *date)
{
    int64_t year, month, day;
    bool negative = take(cursor, '-');
    if (!take_number(cursor, 4, 6, &year) || year > YEAR_LIMIT || cursor->at == cursor->end)
        return false;
    char separator = *cursor->at++;
    if ((separator != '-' && separator != '/') || !take_number(cursor, 1, 2, &month) ||
        !take(cursor, separator) || !take_number(cursor, 1, 2, &day))
        return false;
    if (negative)
        year = -year;
    else if (cursor->at < cursor->end && year > 0 && take_word(cursor, " (BC)"))
        year = 1 - year;
    if (month < 1 || month > 12 || day < 1 || day > days_in_month((int32_t)year, (int32_t)month))
        return false;
    *date = date_from_civil((CivilDate){ (int32_t)year, (int32_t)month, (int32_t)day });
    return *date >= -DATE_LIMIT && *date <= DATE_LIMIT;
}

/* Reads ":MM[:SS[.fraction]]". */
static bool take_within_hour(Cursor *cursor, int64_t *micros)
{
    int64_t minutes, seconds = 0, fraction = 0;
    if (!take(cursor, ':') || !take_number(cursor, 1, 2, &minutes))
        return false;
    if (take(cursor, ':')) {
        if (!take_number(cursor, 1, 2, &seconds))
            return false;
        fraction = take_fraction(cursor);
    }
    *micros = minutes * MICROS_PER_MINUTE + seconds * MICROS_PER_SECOND + fraction;
    return minutes < 60 && seconds < 60;
}

/* Reads "Z", "UTC" or "+HH[[:]MM]" as the time east of UTC. */
static bool take_zone(Cursor *cursor, int64_t *micros)
{
    int64_t hours, minutes = 0;
    take(cursor, ' ');
    if (take(cursor, 'Z') || take_word(cursor, "UTC") || take_word(cursor, "GMT"))
        return true;
    bool west = take(cursor, '-');
    if ((!west && !take(cursor, '+')) || !take_number(cursor, 2, 2, &hours))
        return false;
    if ((take(cursor, ':') || cursor->at < cursor->end) && !take_number(cursor, 2, 2, &minutes))
        return false;
    *micros = (hours * 60 + minutes) * (west ? -MICROS_PER_MINUTE : MICROS_PER_MINUTE);
    return hours < 24 && minutes < 60;
}

bool parse_date(const char *text, size_t length, int64_t *value)
{
    Cursor cursor = { text, text + length };
    return take_date(&cursor, value) && cursor.at == cursor.end;
}

/* Eight bytes laid out as `layout`, in which 0 is any digit. Byte n of *pairs becomes the number in bytes n
 * and n + 1. */
static ALWAYS_INLINE bool read_pairs(const char *text, const char *layout, uint8_t pairs[8])
{
    const uint64_t each = UINT64_C(0x0101010101010101), expected = load_word(layout);
    uint64_t digits = load_word(text) ^ expected, marks = expected ^ ASCII_ZEROS;
    uint64_t at_marks = ((marks + 0x7F * each) >> 7 & each) * 0xFF;
    store_word(pairs, digits * 10 + (digits >> 8));
    return !((digits & at_marks) | ((digits | (digits + 0x76 * each)) & 0x80 * each));
}

/* The usual spelling, in a third of the time that the cursor takes. */
static bool read_plain_timestamp(const char *text, size_t length, int64_t *value)
{
    uint8_t start[8], middle[8], clock[8];
    if (length != strlen("0000-00-00 00:00:00") || !read_pairs(text, "0000-00-", start) ||
        !read_pairs(text + 8, "00 00:00", middle) || !read_pairs(text + 11, "00:00:00", clock))
        return false;
    CivilDate date = { start[0] * 100 + start[2], start[5], middle[0] };
    if (date.month < 1 || date.month > 12 || date.day < 1 ||
        date.day > days_in_month(date.year, date.month) || clock[0] > 23 || clock[3] > 59 || clock[6] > 59)
        return false;
    *value = date_from_civil(date) * MICROS_PER_DAY +
             (clock[0] * 3600 + clock[3] * 60 + clock[6]) * MICROS_PER_SECOND;
    return true;
}

bool parse_timestamp(const char *text, size_t length, int64_t *value)
{
    if (read_plain_timestamp(text, length, value))
        return true;
    Cursor cursor = { text, text + length };
    int64_t date, hours = 0, micros = 0, zone = 0;
    if (!take_date(&cursor, &date))
        return false;
    if (take(&cursor, ' ') || take(&cursor, 'T')) {
        skip_spaces(&cursor);
        if (!take_number(&cursor, 1, 2, &hours) || !take_within_hour(&cursor, &micros))
            return false;
        if (cursor.at < cursor.end && !take_zone(&cursor, &zone))
            return false;
    }
    micros += hours * MICROS_PER_HOUR;
    return cursor.at == cursor.end && micros <= MICROS_PER_DAY &&
           !__builtin_add_overflow(date * MICROS_PER_DAY, micros - zone, value) &&
           magnitude_of(timestamp_date(*value)) <= DATE_LIMIT;
}

bool parse_written_date(const char *text, size_t length, int64_t *value)
{
    if (!read_plain_timestamp(text, length, value))
        return parse_date(text, length, value) ||
               (parse_timestamp(text, length, value) && take_date(&(Cursor){ text, text + length }, value));
    *value = timestamp_date(*value);
    return true;
}

typedef struct IntervalUnit {
    const char *names; /* Each between spaces. */
    Interval size;
} IntervalUnit;

static const IntervalUnit interval_units[] = {
    { " millennium millenniums millennia mil mils ", { .months = 12000 } },
    { " century centuries cent c ", { .months = 1200 } },
    { " decade decades dec decs ", { .months = 120 } },
    { " year years yr yrs y ", { .months = 12 } },
    { " quarter quarters ", { .months = 3 } },
    { " month months mon mons ", { .months = 1 } },
    { " week weeks w ", { .days = 7 } },
    { " day days d ", { .days = 1 } },
    { " hour hours hr hrs h ", { .micros = MICROS_PER_HOUR } },
    { " minute minutes min mins m ", { .micros = MICROS_PER_MINUTE } },
    { " second seconds sec secs s ", { .micros = MICROS_PER_SECOND } },
    { " millisecond milliseconds msec msecs ms ", { .micros = 1000 } },
    { " microsecond microseconds usec usecs us ", { .micros = 1 } },
};

static const Interval *take_unit(Cursor *cursor)
{
    char name[20] = " ";
    size_t length = 1;
    skip_spaces(cursor);
    while (cursor->at < cursor->end && (unsigned char)((*cursor->at | 0x20) - 'a') < 26 &&
           length < sizeof name - 2)
        name[length++] = (char)(*cursor->at++ | 0x20);
    name[length] = ' ';
    for (size_t i = 0; i < COUNT_OF(interval_units); i++)
        if (strstr(interval_units[i].names, name))
            return &interval_units[i].size;
    return NULL;
}

/* Wide enough that no text can overflow it. */
typedef struct IntervalSum {
    Int128 months, days, micros;
} IntervalSum;

/* Adds "1.5 days" or "-10:30:00". What a fraction leaves over passes to the next smaller field, but years
 * count whole months only. */
static bool take_interval_term(Cursor *cursor, IntervalSum *sum)
{
    const int64_t million = 1000000;
    int sign = take(cursor, '-') ? -1 : 1;
    int64_t whole, rest;
    if (sign > 0)
        take(cursor, '+');
    if (!take_number(cursor, 1, 18, &whole))
        return false;
    if (cursor->at < cursor->end && *cursor->at == ':') {
        if (!take_within_hour(cursor, &rest))
            return false;
        sum->micros += sign * ((Int128)whole * MICROS_PER_HOUR + rest);
        return true;
    }
    Int128 amount = sign * ((Int128)whole * million + take_fraction(cursor));
    const Interval *unit = take_unit(cursor);
    if (!unit)
        return false;
    Int128 months = amount * unit->months;
    Int128 days = amount * unit->days + (unit->months < 12 ? months % million * 30 : 0);
    sum->months += months / million;
    sum->days += days / million;
    sum->micros += (amount * unit->micros + days % million * MICROS_PER_DAY) / million;
    return true;
}

bool parse_interval(const char *text, size_t length, Interval *value)
{
    Cursor cursor = { text, text + length };
    IntervalSum sum = { 0 };
    take(&cursor, '@');
    skip_spaces(&cursor);
    do {
        if (!take_interval_term(&cursor, &sum))
            return false;
        take(&cursor, ',');
        skip_spaces(&cursor);
        if (take_word(&cursor, "ago")) {
            sum = (IntervalSum){ -sum.months, -sum.days, -sum.micros };
            break;
        }
    } while (cursor.at < cursor.end);
    *value = (Interval){ (int32_t)sum.months, (int32_t)sum.days, (int64_t)sum.micros };
    return cursor.at == cursor.end && value->months == sum.months && value->days == sum.days &&
           value->micros == sum.micros;
}

/* Writes "<separator>AA<separator>BB". */
static char *write_two_pairs(char *out, char separator, uint64_t first, uint64_t second)
{
    uint64_t pairs = digits_of_pairs(first | second << 32) | ASCII_ZEROS;
    store_word(out,
               (pairs & 0xFFFF) << 8 | (pairs & UINT64_C(0xFFFF00000000)) | (uint64_t)separator * 0x1000001);
    return out + 6;
}

char *format_date(char *out, int64_t value)
{
    CivilDate date = civil_from_date(value);
    out = digits_write(out, (uint64_t)(date.year > 0 ? date.year : 1 - date.year), 4);
    out = write_two_pairs(out, '-', (uint64_t)date.month, (uint64_t)date.day);
    return date.year > 0 ? out : mempcpy(out, " (BC)", 5);
}

static char *write_clock(char *out, uint64_t micros)
{
    uint64_t seconds = micros / MICROS_PER_SECOND, fraction = micros % MICROS_PER_SECOND;
    out = seconds < 100 * UINT64_C(3600) ? digits_write(out, seconds / 3600, 2)
                                         : format_int64(out, (int64_t)(seconds / 3600));
    out = write_two_pairs(out, ':', seconds / 60 % 60, seconds % 60);
    if (!fraction)
        return out;
    *out = '.';
    return digits_write(out + 1, fraction, 6) - __builtin_clzll(digits_of(fraction)) / 8;
}

char *format_timestamp(char *out, int64_t value)
{
    int64_t micros = value % MICROS_PER_DAY;
    out = format_date(out, timestamp_date(value));
    *out++ = ' ';
    return write_clock(out, (uint64_t)(micros < 0 ? micros + MICROS_PER_DAY : micros));
}

/* Writes "3 days " or, for none, nothing. */
static char *write_count(char *out, int64_t count, const char *unit)
{
    if (!count)
        return out;
    out = stpcpy(format_int64(out, count), unit);
    return stpcpy(out, magnitude_of(count) == 1 ? " " : "s ");
}

char *format_interval(char *out, Interval value)
{
    out = write_count(out, value.months / 12, " year");
    out = write_count(out, value.months % 12, " month");
    out = write_count(out, value.days, " day");
    if (!value.micros && (value.months || value.days))
        return out - 1;
    *out = '-';
    return write_clock(out + (value.micros < 0), magnitude_of(value.micros));
}
