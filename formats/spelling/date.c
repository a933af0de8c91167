/* formats/spelling/date.c: a date is three parts, each a number or a month's name; the time of day after it
 * is left to the standard parser. */
#include "formats/spelling/date.h"

#include "base/calendar.h"
#include "base/convert.h"
#include "base/digits.h"

#define LONGEST_DATE 80
#define MICROS_PER_HALF_DAY (MICROS_PER_DAY / 2)
#define MICROS_PER_HOUR (MICROS_PER_DAY / 24)

typedef struct Part {
    int32_t value;
    int32_t digits; /* 0 for a month's name. */
} Part;

static bool take_month_name(Word *rest, Part *part)
{
    size_t length = 0;
    while (length < rest->length && (unsigned char)((rest->text[length] | 0x20) - 'a') < 26)
        length++;
    Word name = { rest->text, word_is((Word){ rest->text, length }, "sept") ? 3 : length };
    for (size_t i = 0; name.length >= 3 && i < COUNT_OF(month_names); i++) {
        if (name.length == 3 ? strncasecmp(name.text, month_names[i], 3) == 0
                             : word_is(name, month_names[i])) {
            *part = (Part){ .value = (int32_t)i + 1 };
            *rest = word_from(*rest, length);
            return true;
        }
    }
    return false;
}

static bool take_part(Word *rest, Part *part)
{
    *part = (Part){ 0 };
    for (; part->digits < 4 && rest->length && is_digit(*rest->text); part->digits++) {
        part->value = part->value * 10 + (*rest->text - '0');
        *rest = word_from(*rest, 1);
    }
    return part->digits ? part->digits != 3 : take_month_name(rest, part);
}

/* Returns the mark, or 0 if there is none. */
static char take_separator(Word *rest)
{
    char mark = rest->length ? *rest->text : 0;
    if (mark != '-' && mark != '/' && mark != '.' && mark != ',' && mark != ' ')
        return word_take(rest, "年") || word_take(rest, "月") ? '-' : 0;
    *rest = word_from(*rest, 1);
    word_take(rest, " ");
    return mark;
}

static bool arrange(const Part parts[3], DateOrder order, CivilDate *date)
{
    if (parts[0].digits == 4) {
        *date = (CivilDate){ parts[0].value, parts[1].value, parts[2].value };
        return parts[1].digits <= 2 && parts[2].digits >= 1 && parts[2].digits <= 2;
    }
    if (parts[2].digits != 4 || parts[1].digits == 4 || (!parts[0].digits && !parts[1].digits))
        return false;
    if (!parts[0].digits || !parts[1].digits)
        order = parts[0].digits ? DATE_DAY_FIRST : DATE_MONTH_FIRST;
    bool day_first = order == DATE_DAY_FIRST;
    *date = (CivilDate){ parts[2].value, parts[day_first].value, parts[!day_first].value };
    return order != DATE_ORDER_UNKNOWN || date->month == date->day;
}

static bool take_date(Word *rest, DateOrder order, int64_t *days)
{
    Part parts[3];
    char first, second;
    if (!take_part(rest, &parts[0]) || !(first = take_separator(rest)) || !take_part(rest, &parts[1]) ||
        !(second = take_separator(rest)) || !take_part(rest, &parts[2]))
        return false;
    word_take(rest, "日");
    bool names_month = !parts[0].digits || !parts[1].digits;
    CivilDate date;
    if ((!names_month && (first != second || first == ' ' || first == ',')) ||
        !arrange(parts, order, &date) || date.month < 1 || date.month > 12 || date.day < 1 ||
        date.day > days_in_month(date.year, date.month))
        return false;
    *days = date_from_civil(date);
    return true;
}

static bool has_digits_past_micros(Word time)
{
    const char *point = memchr(time.text, '.', time.length), *end = time.text + time.length;
    for (const char *at = point ? point + 1 : end; at < end && is_digit(*at); at++)
        if (at - point > 6 && *at != '0')
            return true;
    return false;
}

static bool read_time(Word time, int64_t *micros)
{
    static const char epoch[] = "1970-01-01 ";
    Word ending = word_from(time, time.length - MIN(time.length, 2));
    bool is_pm = word_is(ending, "pm"), twelve_hours = is_pm || word_is(ending, "am");
    if (twelve_hours)
        time = word_trim((Word){ time.text, time.length - 2 });
    char standard[sizeof epoch + LONGEST_DATE + MEMORY_SLACK];
    memcpy(stpcpy(standard, epoch), time.text, time.length);
    if (!time.length || !is_digit(*time.text) ||
        !parse_timestamp(standard, strlen(epoch) + time.length, micros))
        return false;
    if (!twelve_hours)
        return true;
    if (*micros < 0 || *micros >= MICROS_PER_HALF_DAY + MICROS_PER_HOUR)
        return false;
    *micros = *micros % MICROS_PER_HALF_DAY + (is_pm ? MICROS_PER_HALF_DAY : 0);
    return true;
}

bool date_scan(Word word, DateOrder order, Moment *moment)
{
    int64_t days, time = 0;
    if (word.length < 8 || word.length > LONGEST_DATE || !take_date(&word, order, &days))
        return false;
    bool has_time = word.length > 0;
    if (has_time && (!(word_take(&word, "T") || word_take(&word, " ") || word_take(&word, ", ")) ||
                     !read_time(word, &time)))
        return false;
    *moment = (Moment){ days * MICROS_PER_DAY + time, has_time, has_time && has_digits_past_micros(word) };
    return true;
}

bool date_scan_pattern(Word word, const TimePattern *pattern, Moment *moment)
{
    int64_t micros;
    if (!pattern || !time_pattern_parse(pattern, word.text, word.length, &micros))
        return false;
    *moment = (Moment){ .micros = micros, .has_time = micros % MICROS_PER_DAY != 0 };
    return true;
}

bool looks_like_date(Word word)
{
    Moment moment;
    return date_scan(word, DATE_DAY_FIRST, &moment) || date_scan(word, DATE_MONTH_FIRST, &moment);
}
