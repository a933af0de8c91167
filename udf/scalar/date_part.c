/* udf/scalar/date_part.c: the parts of a date, timestamp or interval. */
#include "base/simd.h"
#include "base/time_pattern.h"
#include "udf/scalar/families.h"
#include "udf/scalar/moments.h"

#define JULIAN_DAY_OF_1970 2440588

/* The year, month, day, day of the year or weekday, in 32-bit steps that vectorise. */
SIMD_KERNEL(void, basic_parts, (Unit unit, const int64_t *dates, int64_t *restrict results, uint32_t count),
            (unit, dates, results, count))
{
    if (unit == UNIT_WEEKDAY)
        for (size_t i = 0; i < count; i++)
            results[i] = (uint32_t)(dates[i] + CALENDAR_DAY_SHIFT + 3) % 7;
    else if (unit == UNIT_DAY_OF_YEAR)
        for (size_t i = 0; i < count; i++)
            results[i] = date_day_of_year(dates[i]);
    else if (unit == UNIT_YEAR)
        for (size_t i = 0; i < count; i++)
            results[i] = civil_from_date(dates[i]).year;
    else if (unit == UNIT_MONTH)
        for (size_t i = 0; i < count; i++)
            results[i] = civil_from_date(dates[i]).month;
    else
        for (size_t i = 0; i < count; i++)
            results[i] = civil_from_date(dates[i]).day;
}

/* The first century is the years 1 to 100, and the one before it is -1. */
static int64_t ordinal_period(int64_t year, int64_t length)
{
    return year > 0 ? (year - 1) / length + 1 : year / length - 1;
}

/* The basic part that another is worked out from, or the unit itself. */
static Unit basis_of(Unit unit)
{
    if (unit <= UNIT_YEAR || unit == UNIT_ERA)
        return UNIT_YEAR;
    return unit == UNIT_QUARTER ? UNIT_MONTH : unit == UNIT_ISO_WEEKDAY ? UNIT_WEEKDAY : unit;
}

static int64_t derived_part(Unit unit, int64_t basis)
{
    switch (unit) {
    case UNIT_MILLENNIUM:
        return ordinal_period(basis, 1000);
    case UNIT_CENTURY:
        return ordinal_period(basis, 100);
    case UNIT_DECADE:
        return basis / 10;
    case UNIT_QUARTER:
        return (basis + 2) / 3;
    case UNIT_ISO_WEEKDAY:
        return basis ? basis : 7;
    default:
        return basis > 0;
    }
}

/* An ISO week, and so its year, goes by its Thursday. */
static void iso_parts(Unit unit, const int64_t *dates, int64_t *results, uint32_t count)
{
    int64_t thursdays[BATCH_ROWS] = { 0 }, years[BATCH_ROWS];
    basic_parts(UNIT_WEEKDAY, dates, thursdays, count);
    for (size_t i = 0; i < count; i++)
        thursdays[i] = dates[i] + 4 - derived_part(UNIT_ISO_WEEKDAY, thursdays[i]);
    basic_parts(UNIT_YEAR, thursdays, years, count);
    basic_parts(UNIT_DAY_OF_YEAR, thursdays, results, count);
    for (size_t i = 0; i < count; i++) {
        int64_t week = (results[i] + 6) / 7;
        results[i] = unit == UNIT_WEEK       ? week
                     : unit == UNIT_ISO_YEAR ? years[i]
                                             : years[i] * 100 + (years[i] > 0 ? week : -week);
    }
}

static void calendar_parts(Unit unit, const int64_t *dates, int64_t *results, uint32_t count)
{
    if (unit == UNIT_WEEK || unit == UNIT_ISO_YEAR || unit == UNIT_YEAR_WEEK) {
        iso_parts(unit, dates, results, count);
        return;
    }
    basic_parts(basis_of(unit), dates, results, count);
    for (size_t i = 0; basis_of(unit) != unit && i < count; i++)
        results[i] = derived_part(unit, results[i]);
}

static ALWAYS_INLINE int64_t clock_part(Unit unit, int64_t micros)
{
    switch (unit) {
    case UNIT_HOUR:
        return micros / MICROS_PER_HOUR;
    case UNIT_MINUTE:
        return micros / MICROS_PER_MINUTE % 60;
    case UNIT_SECOND:
        return micros / MICROS_PER_SECOND % 60;
    case UNIT_MILLISECOND:
        return micros / 1000 % 60000;
    default:
        return micros % MICROS_PER_MINUTE;
    }
}

static bool is_clock_unit(Unit unit)
{
    return unit >= UNIT_HOUR && unit <= UNIT_MICROSECOND;
}

/* The units since 1970, less those before the day, hour or minute that the part counts within. */
static void clock_parts(Unit unit, const int64_t *timestamps, int64_t *results, uint32_t count)
{
    int64_t within = units[MIN(unit - 1, UNIT_MINUTE)].micros, factor = within / units[unit].micros,
            whole[BATCH_ROWS];
    divide_column(timestamps, units[unit].micros, ROUND_DOWN, results, count);
    divide_column(timestamps, within, ROUND_DOWN, whole, count);
    for (size_t i = 0; i < count; i++)
        results[i] -= whole[i] * factor;
}

static bool run_moment_part(ScalarCall *call)
{
    Unit unit = (Unit)call->function->variant;
    if (is_clock_unit(unit))
        clock_parts(unit, call_integers(call, 0), call->result.values, call->count);
    else
        calendar_parts(unit, call_dates(call, 0), call->result.values, call->count);
    return true;
}

static bool run_interval_part(ScalarCall *call)
{
    Unit unit = (Unit)call->function->variant;
    const Interval *intervals = call->args[0].values;
    int64_t *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        int32_t months = intervals[i].months;
        if (unit <= UNIT_YEAR)
            results[i] = months / units[unit].months;
        else if (unit <= UNIT_MONTH)
            results[i] = unit == UNIT_MONTH ? months % 12 : months % 12 / 3 + 1;
        else
            results[i] = unit == UNIT_DAY ? intervals[i].days : clock_part(unit, intervals[i].micros);
    }
    return true;
}

static bool bind_part(ScalarBinding *binding)
{
    Unit unit = (Unit)binding->function->variant;
    TypeId type = binding->args[0]->type.id;
    if (type == TYPE_INTERVAL) {
        binding->run = run_interval_part;
        return (unit <= UNIT_MICROSECOND && unit != UNIT_WEEK) ||
               binding_fail(binding, "an INTERVAL has no %s", binding->function->name);
    }
    return (type == TYPE_DATE && !is_clock_unit(unit)) || binding_cast(binding, 0, TYPE(TYPE_TIMESTAMP));
}

static bool bind_date_part(ScalarBinding *binding)
{
    Unit unit;
    return binding_unit(binding, &unit) && binding_call(binding, units[unit].function, binding->args + 1, 1);
}

SIMD_KERNEL(void, micros_to_seconds, (const int64_t *micros, double *restrict results, uint32_t count),
            (micros, results, count))
{
    for (size_t i = 0; i < count; i++)
        results[i] = (double)micros[i] / MICROS_PER_SECOND;
}

static bool run_epoch(ScalarCall *call)
{
    micros_to_seconds(call_integers(call, 0), call->result.values, call->count);
    return true;
}

static bool run_julian(ScalarCall *call)
{
    const int64_t *timestamps = call_integers(call, 0);
    double *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++)
        results[i] = (double)time_of_day(timestamps[i]) / MICROS_PER_DAY +
                     (double)(timestamp_date(timestamps[i]) + JULIAN_DAY_OF_1970);
    return true;
}

/* A year is 365.25 days here, and any further month 30. */
SIMD_KERNEL(void, intervals_to_seconds, (const Interval *intervals, double *restrict results, uint32_t count),
            (intervals, results, count))
{
    for (size_t i = 0; i < count; i++) {
        int64_t months = intervals[i].months, years = intervals[i].months / 12;
        int64_t quarter_days = 21 * years + 4 * (30 * months + intervals[i].days);
        results[i] = (double)(quarter_days * 21600) + (double)intervals[i].micros / MICROS_PER_SECOND;
    }
}

static bool run_interval_epoch(ScalarCall *call)
{
    intervals_to_seconds(call->args[0].values, call->result.values, call->count);
    return true;
}

/* Unlike epoch(), this takes every month as 30 days, as DuckDB does. */
static bool run_interval_count(ScalarCall *call)
{
    const Interval *intervals = call->args[0].values;
    int64_t *results = call->result.values;
    bool in_millis = call->function->variant == UNIT_MILLISECOND;
    for (uint32_t i = 0; i < call->count; i++) {
        int64_t days = (int64_t)intervals[i].months * 30 + intervals[i].days;
        Int128 length = in_millis ? (Int128)days * (MICROS_PER_DAY / 1000) + intervals[i].micros / 1000
                                  : interval_length(intervals[i]);
        if (!fits_int64(length))
            return call_out_of_range(call);
        results[i] = (int64_t)length;
    }
    return true;
}

static bool run_epoch_count(ScalarCall *call)
{
    int64_t micros = units[call->function->variant].micros;
    if (micros == 1)
        call->result.values = call->args[0].values;
    else
        divide_column(call_integers(call, 0), micros, ROUND_DOWN, call->result.values, call->count);
    return true;
}

static bool run_name(ScalarCall *call)
{
    Unit unit = (Unit)call->function->variant;
    bool is_month = unit == UNIT_MONTH;
    Text names[13], *results = call->result.values;
    for (int i = 0; i < (is_month ? 12 : 7); i++) {
        const char *name = is_month ? month_names[i] : weekday_names[i];
        names[i + is_month] = text_copy(call->arena, name, strlen(name));
    }
    int64_t parts[BATCH_ROWS];
    calendar_parts(unit, call_dates(call, 0), parts, call->count);
    for (uint32_t i = 0, count = call->count; i < count; i++)
        results[i] = names[parts[i]];
    return true;
}

#define PART(unit)                                                                                           \
    .args = { TYPE_ANY }, .result = TYPE_BIGINT, .bind = bind_part, .run = run_moment_part, .variant = (unit)
#define MOMENT .args = { TYPE_TIMESTAMP }
#define LENGTH_IN(unit)                                                                                      \
    .args = { TYPE_INTERVAL }, .result = TYPE_BIGINT, .flags = FN_CAN_FAIL, .run = run_interval_count,       \
    .variant = (unit)

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "date_part", .aliases = "datepart", .args = { TYPE_TEXT, TYPE_ANY }, .result = TYPE_BIGINT,
      .bind = bind_date_part,
      .help = { "unit, moment", "A part of a date, timestamp or interval; also written extract(unit FROM moment).",
                "date_part('month', DATE '2024-03-15')", "3" } },
    { .name = "millennium", PART(UNIT_MILLENNIUM),
      .help = { "moment", "The millennium; the third began in 2001.", "millennium(DATE '2024-03-15')", "3" } },
    { .name = "century", PART(UNIT_CENTURY),
      .help = { "moment", "The century; the 21st began in 2001.", "century(DATE '2024-03-15')", "21" } },
    { .name = "decade", PART(UNIT_DECADE),
      .help = { "moment", "The year divided by ten.", "decade(DATE '2024-03-15')", "202" } },
    { .name = "year", PART(UNIT_YEAR), .help = { "moment", "The year.", "year(DATE '2024-03-15')", "2024" } },
    { .name = "quarter", PART(UNIT_QUARTER),
      .help = { "moment", "The quarter, 1 to 4.", "quarter(DATE '2024-04-01')", "2" } },
    { .name = "month", PART(UNIT_MONTH),
      .help = { "moment", "The month, 1 to 12.", "month(DATE '2024-03-15')", "3" } },
    { .name = "week", .aliases = "weekofyear", PART(UNIT_WEEK),
      .help = { "moment", "The ISO 8601 week, 1 to 53.", "week(DATE '2021-01-01')", "53" } },
    { .name = "day", .aliases = "dayofmonth", PART(UNIT_DAY),
      .help = { "moment", "The day of the month.", "day(DATE '2024-03-15')", "15" } },
    { .name = "hour", PART(UNIT_HOUR),
      .help = { "moment", "The hour, 0 to 23.", "hour(TIMESTAMP '2024-03-15 13:45:30')", "13" } },
    { .name = "minute", PART(UNIT_MINUTE),
      .help = { "moment", "The minute.", "minute(TIMESTAMP '2024-03-15 13:45:30')", "45" } },
    { .name = "second", PART(UNIT_SECOND),
      .help = { "moment", "The whole second.", "second(TIMESTAMP '2024-03-15 13:45:30.25')", "30" } },
    { .name = "millisecond", PART(UNIT_MILLISECOND),
      .help = { "moment", "Milliseconds since the minute began.", "millisecond(TIMESTAMP '2024-03-15 13:45:30.25')",
                "30250" } },
    { .name = "microsecond", PART(UNIT_MICROSECOND),
      .help = { "moment", "Microseconds since the minute began.", "microsecond(TIMESTAMP '2024-03-15 13:45:01.5')",
                "1500000" } },
    { .name = "isoyear", PART(UNIT_ISO_YEAR),
      .help = { "moment", "The year that the ISO week belongs to.", "isoyear(DATE '2021-01-01')", "2020" } },
    { .name = "yearweek", PART(UNIT_YEAR_WEEK),
      .help = { "moment", "The ISO year times 100, plus the week.", "yearweek(DATE '2021-01-01')", "202053" } },
    { .name = "dayofyear", PART(UNIT_DAY_OF_YEAR),
      .help = { "moment", "The day of the year, 1 to 366.", "dayofyear(DATE '2024-03-01')", "61" } },
    { .name = "dayofweek", .aliases = "weekday", PART(UNIT_WEEKDAY),
      .help = { "moment", "0 for Sunday to 6 for Saturday.", "dayofweek(DATE '2024-03-17')", "0" } },
    { .name = "isodow", PART(UNIT_ISO_WEEKDAY),
      .help = { "moment", "1 for Monday to 7 for Sunday.", "isodow(DATE '2024-03-17')", "7" } },
    { .name = "era", PART(UNIT_ERA),
      .help = { "moment", "1 from the year 1 on, else 0.", "era(DATE '2024-03-15')", "1" } },
    { .name = "epoch", MOMENT, .result = TYPE_DOUBLE, .flags = FN_CHEAP, .run = run_epoch,
      .help = { "moment", "Seconds since 1970.", "epoch(TIMESTAMP '1970-01-02 00:00:00.5')", "86400.5" } },
    { .name = "epoch", .args = { TYPE_INTERVAL }, .result = TYPE_DOUBLE, .run = run_interval_epoch,
      .help = { "interval", "The length in seconds.", "epoch(INTERVAL 90 MINUTE)", "5400.0" } },
    { .name = "epoch_ms", MOMENT, .result = TYPE_BIGINT, .run = run_epoch_count, .variant = UNIT_MILLISECOND,
      .help = { "moment", "Milliseconds since 1970.", "epoch_ms(DATE '1970-01-02')", "86400000" } },
    { .name = "epoch_us", MOMENT, .result = TYPE_BIGINT, .run = run_epoch_count, .variant = UNIT_MICROSECOND,
      .help = { "moment", "Microseconds since 1970.", "epoch_us(DATE '1970-01-02')", "86400000000" } },
    { .name = "epoch_ms", LENGTH_IN(UNIT_MILLISECOND),
      .help = { "interval", "The length in milliseconds.", "epoch_ms(INTERVAL 2 SECOND)", "2000" } },
    { .name = "epoch_us", LENGTH_IN(UNIT_MICROSECOND),
      .help = { "interval", "The length in microseconds.", "epoch_us(INTERVAL 2 SECOND)", "2000000" } },
    { .name = "unix_timestamp", .aliases = "to_unix_timestamp", MOMENT, .result = TYPE_BIGINT,
      .run = run_epoch_count, .variant = UNIT_SECOND,
      .help = { "moment", "Whole seconds since 1970.", "unix_timestamp(DATE '1970-01-02')", "86400" } },
    { .name = "julian", MOMENT, .result = TYPE_DOUBLE, .run = run_julian,
      .help = { "moment", "The Julian day number, with the time as a fraction.", "julian(DATE '2000-01-01')",
                "2451545.0" } },
    { .name = "monthname", MOMENT, .result = TYPE_TEXT, .run = run_name, .variant = UNIT_MONTH,
      .help = { "moment", "The month's English name.", "monthname(DATE '2024-03-15')", "March" } },
    { .name = "dayname", MOMENT, .result = TYPE_TEXT, .run = run_name, .variant = UNIT_WEEKDAY,
      .help = { "moment", "The weekday's English name.", "dayname(DATE '2024-03-15')", "Friday" } },
};
/* clang-format on */

const ScalarFamily date_part_functions = { "dates", rows, COUNT_OF(rows) };
