#include "formats/detect/types.h"

#include "base/convert.h"
#include "formats/spelling/date.h"
#include "formats/spelling/lookalike.h"
#include "formats/spelling/number.h"

#define MONEY_PLACES 4
#define LONGEST_LABEL 32

typedef struct Notation {
    char decimal_mark, group_mark;
} Notation;

/* Each is a reading, whose bit is its index. The first that every value allows is chosen. */
static const Notation notations[] = { { '.', 0 }, { '.', ',' }, { '.', ' ' }, { '.', '\'' },
                                      { ',', 0 }, { ',', '.' }, { ',', ' ' }, { ',', '\'' } };

enum {
    READ_STANDARD = 1 << 0,
    READ_PLAIN_COMMA = 1 << 4,
    READ_POINTS = 0x0F,
    READ_COMMAS = 0xF0,
    READ_NUMBERS = READ_POINTS | READ_COMMAS,
    READ_BOOLEAN = 1 << 8,
    READ_ORDERLESS = 1 << 9, /* Dates that need no DateOrder. */
    READ_DAY_FIRST = 1 << 10,
    READ_MONTH_FIRST = 1 << 11,
    READ_EITHER_ORDER = READ_DAY_FIRST | READ_MONTH_FIRST,
    READ_DATES = READ_ORDERLESS | READ_EITHER_ORDER,
    READ_DATE_FORMAT = 1 << 12,
    READ_TIMESTAMP_FORMAT = 1 << 13,
    READ_FORMATS = READ_DATE_FORMAT | READ_TIMESTAMP_FORMAT,
    READ_SHORT_DATE = 1 << 14, /* Only ever text. */
};

/* A mark of 0 stands for any. */
static uint32_t readings_with(char decimal_mark, char group_mark)
{
    uint32_t readings = decimal_mark == '.' ? READ_POINTS : decimal_mark == ',' ? READ_COMMAS : READ_NUMBERS;
    for (size_t i = 0; group_mark && i < COUNT_OF(notations); i++)
        if (notations[i].group_mark != group_mark)
            readings &= ~(1U << i);
    return readings;
}

static Evidence evidence_with(uint32_t readings, const Type *declared)
{
    Evidence evidence = { .readings = readings, .shortest = SIZE_MAX, .is_declared = declared != NULL };
    if (!declared)
        return evidence;
    evidence.declared_type = *declared;
    if (declared->id == TYPE_DATE || declared->id == TYPE_TIMESTAMP)
        evidence.readings &= READ_DATES | READ_FORMATS;
    else
        evidence.readings &= type_is_number(*declared) ? READ_NUMBERS : 0;
    return evidence;
}

Evidence evidence_new_standard(const Type *declared)
{
    return evidence_with(READ_STANDARD | READ_BOOLEAN | READ_ORDERLESS, declared);
}

Evidence evidence_new(const SourceRequest *request, const Type *declared)
{
    if (request->hive)
        return evidence_new_standard(declared);
    if (request->all_text && !declared)
        return evidence_with(0, &TYPE(TYPE_TEXT));
    uint32_t readings = READ_BOOLEAN | READ_ORDERLESS;
    readings |= readings_with(request->decimal_separator ? *request->decimal_separator : 0,
                              request->thousands ? *request->thousands : 0);
    readings |= request->date_format ? READ_DATE_FORMAT : 0;
    readings |= request->timestamp_format ? READ_TIMESTAMP_FORMAT : 0;
    /* Whoever gives a format does not want the opposite order guessed. */
    if (!(readings & READ_FORMATS))
        readings |= READ_EITHER_ORDER | READ_SHORT_DATE;
    return evidence_with(readings, declared);
}

static void widen(NumberWidths *widths, const Number *number)
{
    int64_t ignored;
    widths->whole_digits = MAX(widths->whole_digits, number->whole_digits);
    widths->places = MAX(widths->places, number->places);
    widths->has_point |= number->has_point;
    widths->has_exponent |= number->has_exponent;
    widths->has_special |= number->is_special;
    widths->has_precise |= number->is_precise;
    widths->has_groups |= number->group_mark != 0;
    widths->exceeds_bigint |= number->whole_digits > DECIMAL_NARROW_DIGITS &&
                              !parse_int64(number->standard, number->length, &ignored);
}

static bool is_usable(const Evidence *evidence, const Number *number)
{
    double ignored;
    return (!number->is_code || evidence->is_declared) &&
           (!number->has_exponent || parse_double(number->standard, number->length, &ignored));
}

/* The notations in which the word is a number. */
static uint32_t add_number(Evidence *evidence, Word word)
{
    uint32_t readings = 0;
    Number number;
    if (number_scan(word, '.', &number) && is_usable(evidence, &number)) {
        widen(&evidence->by_point, &number);
        evidence->has_finite |= !number.is_special;
        evidence->has_last_zero |= number.has_point && word.text[word.length - 1] == '0';
        evidence->has_bare_integer |= !number.has_point && number.whole_digits > 1;
        if (!number.has_point && number.group_mark != ',') {
            widen(&evidence->by_comma, &number);
            return readings_with(0, number.group_mark);
        }
        readings = readings_with('.', number.group_mark);
    }
    if ((!readings || (evidence->readings & READ_COMMAS)) && number_scan(word, ',', &number) &&
        is_usable(evidence, &number)) {
        widen(&evidence->by_comma, &number);
        evidence->has_finite = true;
        readings |= readings_with(',', number.group_mark);
    }
    return readings;
}

static uint32_t add_date(Evidence *evidence, Word word)
{
    Moment moment = { 0 };
    uint32_t readings = READ_DATES;
    if (!date_scan(word, DATE_ORDER_UNKNOWN, &moment)) {
        readings = (date_scan(word, DATE_DAY_FIRST, &moment) ? READ_DAY_FIRST : 0) |
                   (date_scan(word, DATE_MONTH_FIRST, &moment) ? READ_MONTH_FIRST : 0);
        evidence->needs_date_order |= readings != 0;
    }
    evidence->has_time |= moment.has_time;
    return moment.is_cut && !evidence->is_declared ? 0 : readings;
}

static uint32_t matching_formats(uint32_t wanted, const SourceRequest *request, Word word)
{
    Moment moment;
    uint32_t readings = 0;
    if ((wanted & READ_DATE_FORMAT) && date_scan_pattern(word, request->date_pattern, &moment) &&
        !moment.has_time)
        readings |= READ_DATE_FORMAT;
    if ((wanted & READ_TIMESTAMP_FORMAT) && date_scan_pattern(word, request->timestamp_pattern, &moment))
        readings |= READ_TIMESTAMP_FORMAT;
    return readings;
}

static void count_stray(Evidence *evidence, Word word, Arena *arena)
{
    evidence->placeholders += is_placeholder(word);
    evidence->amounts += is_amount(word);
    if (!evidence->has_code && looks_like_number(word))
        evidence->has_code = true;
    else if (!evidence->stray)
        evidence->stray = word_excerpt(arena, word);
}

static bool starts_with_year(Word date)
{
    return is_digit(date.text[0]) && is_digit(date.text[1]) && is_digit(date.text[2]);
}

static void count_date(Evidence *evidence, Word word, bool is_date, Arena *arena)
{
    if (is_date || looks_like_date(word))
        evidence->unsorted_dates += !starts_with_year(word);
    else if (!evidence->no_date)
        evidence->no_date = word_excerpt(arena, word);
}

static uint32_t readings_of(Evidence *evidence, const SourceRequest *request, Word word, Arena *arena)
{
    uint32_t readings = add_number(evidence, word);
    evidence->numbers += readings != 0;
    if (!readings && (evidence->readings & READ_DATES))
        readings = add_date(evidence, word);
    if (!readings && (evidence->readings & READ_SHORT_DATE) && is_short_date(word))
        readings = READ_SHORT_DATE;
    if ((evidence->readings & READ_BOOLEAN) && word_is_boolean(word))
        readings = READ_BOOLEAN;
    if (!(readings & READ_NUMBERS))
        count_stray(evidence, word, arena);
    count_date(evidence, word, readings & READ_DATES, arena);
    bool has_two_meanings = readings == READ_EITHER_ORDER || readings == READ_SHORT_DATE ||
                            ((readings & READ_POINTS) && (readings & READ_COMMAS) &&
                             !(readings & READ_STANDARD && readings & READ_PLAIN_COMMA));
    if (has_two_meanings && !evidence->example)
        evidence->example = word_excerpt(arena, word);
    return readings | matching_formats(evidence->readings, request, word);
}

void evidence_add(Evidence *evidence, const SourceRequest *request, Word field, Arena *arena)
{
    if ((evidence->is_declared && !evidence->readings) || word_is_null(request, field))
        return;
    Word word = word_trim(field);
    if (word.length < field.length && word.length <= LONGEST_LABEL && !evidence->padded)
        evidence->padded = word_excerpt(arena, field);
    uint32_t readings = ~(uint32_t)READ_BOOLEAN;
    if (!word_is_missing(word)) {
        evidence->values++;
        evidence->shortest = MIN(evidence->shortest, word.length);
        evidence->longest = MAX(evidence->longest, word.length);
        readings = readings_of(evidence, request, word, arena);
    }
    if (evidence->readings & readings)
        evidence->readings &= readings;
    else if (evidence->readings && !evidence->is_declared) /* Else the scan reports the value. */
        evidence_force_text(evidence, word, arena);
}

void evidence_force_text(Evidence *evidence, Word field, Arena *arena)
{
    evidence->readings = 0;
    evidence->misfit = word_excerpt(arena, field);
}

char evidence_decimal_mark(const Evidence *evidence)
{
    uint32_t readings = evidence->readings & READ_NUMBERS;
    if (!readings || !evidence->values)
        return 0;
    if (!(readings & READ_POINTS))
        return ',';
    return readings & READ_COMMAS ? 0 : '.';
}

static bool has_open_date_order(const Evidence *evidence)
{
    return evidence->needs_date_order && (evidence->readings & READ_EITHER_ORDER) == READ_EITHER_ORDER;
}

/* Every mark in the column stands before three digits, as in 1,234 or 1.234. */
static bool has_open_mark(const Evidence *evidence, TableMark table_mark)
{
    if (!(evidence->readings & READ_POINTS) || !(evidence->readings & READ_COMMAS))
        return false;
    /* Whoever writes 4.500 for four and a half would write 800.000 too. */
    bool suggests_groups = evidence->has_last_zero && evidence->has_bare_integer;
    return evidence->by_comma.has_point || suggests_groups
               ? table_mark <= MARK_LIKELY_POINT
               : evidence->by_point.has_point && table_mark == MARK_UNKNOWN;
}

bool evidence_is_open(const Evidence *evidence, TableMark table_mark)
{
    return evidence->readings &&
           (!evidence->values || has_open_date_order(evidence) || has_open_mark(evidence, table_mark));
}

static Type exact_type(const NumberWidths *widths)
{
    int32_t digits = widths->whole_digits + widths->places;
    if (digits > DECIMAL_MAX_DIGITS || widths->has_special)
        return TYPE(TYPE_TEXT);
    return type_decimal(digits > DECIMAL_NARROW_DIGITS ? DECIMAL_MAX_DIGITS : DECIMAL_NARROW_DIGITS,
                        (unsigned)widths->places);
}

static Type number_type(const NumberWidths *widths)
{
    bool is_plain = !widths->has_exponent && !widths->has_special;
    if (is_plain && !widths->has_point && !widths->exceeds_bigint)
        return TYPE(TYPE_BIGINT);
    return widths->has_precise || (is_plain && widths->places <= MONEY_PLACES) ? exact_type(widths)
                                                                               : TYPE(TYPE_DOUBLE);
}

static Notation choose_notation(const Evidence *evidence, TableMark table_mark)
{
    uint32_t readings = evidence->readings & READ_NUMBERS;
    bool marks_matter = evidence->by_point.has_point || evidence->by_comma.has_point || evidence->is_declared;
    if (table_mark == MARK_COMMA && marks_matter && (readings & READ_COMMAS))
        readings &= READ_COMMAS;
    return notations[__builtin_ctz(readings)];
}

static const char *describe_notation(Notation notation, const NumberWidths *widths, Arena *arena)
{
    if (!widths->has_groups)
        return notation.decimal_mark == ',' ? "decimal comma" : NULL;
    return arena_printf(arena, "digits grouped by \"%c\"%s", notation.group_mark,
                        notation.decimal_mark == ',' ? ", decimal comma" : "");
}

static void set_doubt(SourceColumn *column, Doubt doubt, const char *problem, const char *remedy)
{
    column->doubt = doubt;
    column->remark = column->problem = problem;
    column->remedy = remedy;
}

static void conclude_number(const Evidence *evidence, TableMark table_mark, Arena *arena,
                            SourceColumn *column)
{
    if (has_open_mark(evidence, table_mark)) {
        set_doubt(column, DOUBT_NUMBER,
                  arena_printf(arena,
                               "is ambiguous as a number: the mark in '%s' may part decimals or thousands",
                               evidence->example),
                  "Say which with read_csv's decimal_separator = '.' or ','.");
        return;
    }
    Notation notation = choose_notation(evidence, table_mark);
    const NumberWidths *widths = notation.decimal_mark == '.' ? &evidence->by_point : &evidence->by_comma;
    /* Equally long groups of digits, such as 612 345 678, name something rather than count it. */
    bool is_code = notation.group_mark == ' ' && !widths->has_point && widths->whole_digits >= 9 &&
                   evidence->shortest == evidence->longest &&
                   evidence->longest < 4 * (size_t)widths->whole_digits / 3 + 1;
    if (!evidence->is_declared && (is_code || !evidence->has_finite))
        return;
    column->type = number_type(widths);
    column->spelling.decimal_mark = notation.decimal_mark;
    column->spelling.group_mark = notation.group_mark;
    column->remark = column->type.id == TYPE_TEXT && !evidence->is_declared
                         ? "its numbers have more digits than a DECIMAL or a DOUBLE holds"
                         : describe_notation(notation, widths, arena);
}

static void doubt_date(const Evidence *evidence, const char *cause, const char *year, Arena *arena,
                       SourceColumn *column)
{
    set_doubt(
        column, DOUBT_DATE,
        arena_printf(arena, "is ambiguous as a date: %s in '%s'", cause, evidence->example),
        arena_printf(
            arena,
            "Give its format, such as '%%d/%%m/%s' or '%%m/%%d/%s', to strptime or as read_csv's dateformat.",
            year, year));
}

static void conclude_date(const Evidence *evidence, Arena *arena, SourceColumn *column)
{
    if (has_open_date_order(evidence)) {
        doubt_date(evidence, "no value tells the day from the month", "%Y", arena, column);
        return;
    }
    column->type = TYPE(evidence->has_time ? TYPE_TIMESTAMP : TYPE_DATE);
    if (!evidence->needs_date_order || (evidence->readings & READ_ORDERLESS))
        return;
    bool day_first = evidence->readings & READ_DAY_FIRST;
    column->spelling.date_order = day_first ? DATE_DAY_FIRST : DATE_MONTH_FIRST;
    column->remark = day_first ? "day first" : "month first";
}

static void conclude_format(const Evidence *evidence, const SourceRequest *request, SourceColumn *column)
{
    bool is_timestamp =
        (evidence->readings & READ_TIMESTAMP_FORMAT) &&
        (!(evidence->readings & READ_DATE_FORMAT) || evidence->declared_type.id == TYPE_TIMESTAMP);
    column->type = TYPE(is_timestamp ? TYPE_TIMESTAMP : TYPE_DATE);
    column->spelling.date_format = is_timestamp ? request->timestamp_pattern : request->date_pattern;
    column->remark = is_timestamp ? request->timestamp_format : request->date_format;
}

static bool are_nine_tenths(const Evidence *evidence, uint64_t count)
{
    return count && 10 * (count + evidence->has_label) >= 9 * (evidence->values - evidence->placeholders);
}

/* Whether its order as text would pass for that of numbers, and be wrong. */
static bool is_meant_as_numbers(const Evidence *evidence)
{
    if (evidence->has_code)
        return false;
    /* Amounts of one length, such as the postcode 1234 AB, sort the same either way. */
    uint64_t amounts = evidence->shortest < evidence->longest ? evidence->amounts : 0;
    return are_nine_tenths(evidence, evidence->numbers + amounts);
}

static void doubt_mixed_dates(const Evidence *evidence, Arena *arena, SourceColumn *column)
{
    const char *stray = evidence->no_date;
    if (stray)
        set_doubt(column, DOUBT_DATE, arena_printf(arena, "holds dates, but also '%s'", stray),
                  arena_printf(arena, "read_csv(..., nullstr = '%s') reads '%s' as NULL.", stray, stray));
    else
        set_doubt(
            column, DOUBT_DATE,
            arena_printf(arena, "holds dates, but '%s' cannot be read as the others are", evidence->misfit),
            "try_strptime reads those that fit a format.");
}

static void conclude_text(const Evidence *evidence, Arena *arena, SourceColumn *column)
{
    if (!evidence->misfit)
        return;
    const char *stray = evidence->stray;
    if (is_meant_as_numbers(evidence) && !stray)
        set_doubt(
            column, DOUBT_STRAYS,
            arena_printf(arena, "holds numbers, but '%s' is not written as the others are", evidence->misfit),
            "replace() can make their marks alike.");
    else if (is_meant_as_numbers(evidence))
        set_doubt(
            column, DOUBT_STRAYS,
            arena_printf(arena, "holds numbers, but also '%s', which is not a plain number", stray),
            is_amount(word_of(stray))
                ? "replace() can take a sign or unit off first."
                : arena_printf(arena, "read_csv(..., nullstr = '%s') reads '%s' as NULL.", stray, stray));
    else if (are_nine_tenths(evidence, evidence->unsorted_dates))
        doubt_mixed_dates(evidence, arena, column);
    Word misfit = word_of(evidence->misfit);
    const char *reason = looks_like_number(misfit) ? "would not be the same as one of its numbers"
                         : looks_like_date(misfit) ? "would not be the same as one of its dates"
                                                   : "is not a number or a date";
    column->remark = arena_printf(arena, "\"%s\" %s", evidence->misfit, reason);
}

void evidence_conclude(const Evidence *evidence, const SourceRequest *request, TableMark table_mark,
                       Arena *arena, SourceColumn *column)
{
    column->type = TYPE(TYPE_TEXT);
    column->spelling = (Spelling){ .decimal_mark = '.', .declared = evidence->is_declared };
    set_doubt(column, DOUBT_NONE, NULL, NULL);
    if (!evidence->values && !evidence->is_declared)
        column->remark = "no value was seen";
    else if (evidence->readings & READ_FORMATS)
        conclude_format(evidence, request, column);
    else if (evidence->readings & READ_NUMBERS)
        conclude_number(evidence, table_mark, arena, column);
    else if (evidence->readings & READ_DATES)
        conclude_date(evidence, arena, column);
    else if (evidence->readings & READ_BOOLEAN)
        column->type = TYPE(TYPE_BOOL);
    else if (evidence->readings & READ_SHORT_DATE)
        doubt_date(evidence, "the year has two digits", "%y", arena, column);
    else
        conclude_text(evidence, arena, column);
    if (evidence->is_declared) {
        column->type = evidence->declared_type;
        column->doubt = DOUBT_NONE;
    }
}
