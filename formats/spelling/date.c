/* formats/spelling/date.c: a date is three parts, each a number or a month's name; the time of day after it
 * is left to the standard parser. */
#include "formats/spelling/date.h"

#include "base/calendar.h"
#include "base/convert.h"

#define LONGEST_DATE 80
#define MICROS_PER_HALF_DAY (MICROS_PER_DAY / 2)
#define MICROS_PER_HOUR (MICROS_PER_DAY / 24)

typedef struct Part {
    int32_t value;
    int32_t digits; /* 0 for a month's name. */
} Part;

/* Takes one of the names, whole or cut to three letters, and returns its number from 1; else 0. */
static int32_t take_name(Word *rest, const char *const *names, size_t count)
{
    size_t length = 0;
    while (length < rest->length && is_letter(rest->text[length]))
        length++;
    Word name = { rest->text, word_is((Word){ rest->text, length }, "sept") ? 3 : length };
    for (size_t i = 0; name.length >= 3 && i < count; i++) {
        if (name.length == 3 ? strncasecmp(name.text, names[i], 3) == 0 : word_is(name, names[i])) {
            *rest = word_from(*rest, length);
            return (int32_t)i + 1;
        }
    }
    return 0;
}

static bool take_part(Word *rest, Part *part)
{
    *part = (Part){ 0 };
    for (; part->digits < 4 && rest->length && is_digit(*rest->text); part->digits++) {
        part->value = part->value * 10 + (*rest->text - '0');
        *rest = word_from(*rest, 1);
    }
    if (!part->digits)
        return (part->value = take_name(rest, month_names, COUNT_OF(month_names))) != 0;
    static const char *const ordinals[] = { "st", "nd", "rd", "th" };
    if (part->digits <= 2)
        word_take_any(rest, ordinals, COUNT_OF(ordinals));
    return part->digits != 3;
}

/* Returns the mark, or 0 if there is none. */
static char take_separator(Word *rest)
{
    static const char *const units[] = { "年", "月", "년", "월" };
    char mark = rest->length ? *rest->text : 0;
    if (mark == '-' || mark == '/' || mark == '.' || mark == ',' || mark == ' ')
        *rest = word_from(*rest, 1);
    else if (mark & 0x80 && word_take_any(rest, units, COUNT_OF(units)))
        mark = '-';
    else
        return 0;
    word_take(rest, " ");
    return mark;
}

/* Three parts, with one kind of mark between them unless the month is named. */
static bool take_parts(Word *rest, Part parts[3], char *mark)
{
    if (rest->length && is_letter(*rest->text) && take_name(rest, weekday_names, COUNT_OF(weekday_names)))
        take_separator(rest);
    if (!take_part(rest, &parts[0]))
        return false;
    *mark = take_separator(rest);
    if (!take_part(rest, &parts[1]))
        return false;
    char second = take_separator(rest);
    if (!take_part(rest, &parts[2]))
        return false;
    if (rest->length && !word_take(rest, "日") && !word_take(rest, "일") && *mark == '.')
        word_take(rest, ".");
    if (!parts[1].digits)
        return !*mark == !second;
    return parts[0].digits ? *mark && *mark == second && *mark != ' ' && *mark != ',' : *mark && second;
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

static bool is_on_calendar(CivilDate date)
{
    return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
           date.day <= days_in_month(date.year, date.month);
}

static bool take_date(Word *rest, DateOrder order, int64_t *days)
{
    Part parts[3];
    char mark;
    CivilDate date;
    if (!take_parts(rest, parts, &mark) || !arrange(parts, order, &date) || !is_on_calendar(date))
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
    if (!word_take(&time, "T") && !word_take(&time, " ") && !word_take(&time, ", ") && !word_take(&time, ":"))
        return false;
    word_take_ending(&time, " GMT");
    bool is_pm = word_take_ending(&time, "pm"), twelve_hours = is_pm || word_take_ending(&time, "am");
    time = word_trim(time);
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
    if (has_time && !read_time(word, &time))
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

bool is_short_date(Word word)
{
    Part parts[3];
    char mark;
    int64_t time;
    if (word.length > LONGEST_DATE || !take_parts(&word, parts, &mark) || parts[0].digits == 4 ||
        parts[2].digits != 2 || (word.length && !read_time(word, &time)))
        return false;
    /* 1.2.10 is more likely a version. */
    if (mark != '/' && parts[0].digits && parts[1].digits && parts[0].digits + parts[1].digits < 4)
        return false;
    parts[2] = (Part){ .value = 2000, .digits = 4 };
    CivilDate date;
    return (arrange(parts, DATE_DAY_FIRST, &date) && is_on_calendar(date)) ||
           (arrange(parts, DATE_MONTH_FIRST, &date) && is_on_calendar(date));
}
