/* udf/scalar/date_part.c: the parts of a date, timestamp or interval. */
#include "base/simd.h"
#include "base/time_pattern.h"
#include "udf/scalar/families.h"
#include "udf/scalar/moments.h"

#define JULIAN_DAY_OF_1970 2440588

SIMD_KERNEL(void, civil_parts, (Unit unit, const int64_t *dates, int64_t *results, uint32_t count),
            (unit, dates, results, count))
{
    int32_t years = unit == UNIT_YEAR ? -1 : 0, months = unit == UNIT_MONTH ? -1 : 0,
            days = ~(years | months);
    for (uint32_t i = 0; i < count; i++) {
        CivilDate civil = civil_from_date(dates[i]);
        results[i] = (civil.year & years) | (civil.month & months) | (civil.day & days);
    }
}

/* The first century is the years 1 to 100, and the one before it is -1. */
static int64_t ordinal_period(int32_t year, int32_t length)
{
    return year > 0 ? (year - 1) / length + 1 : year / length - 1;
}

static int64_t calendar_part(Unit unit, int64_t date)
{
    switch (unit) {
    case UNIT_MILLENNIUM:
        return ordinal_period(civil_from_date(date).year, 1000);
    case UNIT_CENTURY:
        return ordinal_period(civil_from_date(date).year, 100);
    case UNIT_DECADE:
        return civil_from_date(date).year / 10;
    case UNIT_QUARTER:
        return (civil_from_date(date).month + 2) / 3;
    case UNIT_WEEK:
        return date_iso_week(date);
    case UNIT_ISO_YEAR:
        return date_iso_year(date);
    case UNIT_YEAR_WEEK: {
        int64_t year = date_iso_year(date);
        return year * 100 + (year > 0 ? date_iso_week(date) : -date_iso_week(date));
    }
    case UNIT_DAY_OF_YEAR:
        return date_day_of_year(date);
    case UNIT_WEEKDAY:
        return date_weekday(date);
    case UNIT_ISO_WEEKDAY:
        return date_iso_weekday(date);
    default:
        return civil_from_date(date).year > 0;
    }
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

static bool run_moment_part(ScalarCall *call)
{
    Unit unit = (Unit)call->function->variant;
    const int64_t *values = call_integers(call, 0);
    int64_t *results = call->result.values, dates[BATCH_ROWS];
    uint32_t count = call->count;
    if (is_clock_unit(unit)) {
        for (uint32_t i = 0; i < count; i++)
            results[i] = clock_part(unit, time_of_day(values[i]));
        return true;
    }
    if (call->args[0].type.id == TYPE_TIMESTAMP) {
        for (uint32_t i = 0; i < count; i++)
            dates[i] = timestamp_date(values[i]);
        values = dates;
    }
    if (unit == UNIT_YEAR || unit == UNIT_MONTH || unit == UNIT_DAY)
        civil_parts(unit, values, results, count);
    else
        for (uint32_t i = 0; i < count; i++)
            results[i] = calendar_part(unit, values[i]);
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

static bool run_epoch(ScalarCall *call)
{
    const int64_t *timestamps = call_integers(call, 0);
    double *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++)
        results[i] = (double)timestamps[i] / MICROS_PER_SECOND;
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
static bool run_interval_epoch(ScalarCall *call)
{
    const Interval *intervals = call->args[0].values;
    double *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        int32_t years = intervals[i].months / 12;
        double days = years * 365.25 + intervals[i].months % 12 * 30.0 + intervals[i].days;
        results[i] = days * 86400 + (double)intervals[i].micros / MICROS_PER_SECOND;
    }
    return true;
}

static bool run_epoch_count(ScalarCall *call)
{
    const int64_t *timestamps = call_integers(call, 0);
    int64_t *results = call->result.values, micros = units[call->function->variant].micros;
    for (uint32_t i = 0; i < call->count; i++)
        results[i] = floor_divide(timestamps[i], micros);
    return true;
}

static bool run_name(ScalarCall *call)
{
    bool is_month = call->function->variant == UNIT_MONTH;
    Text names[12], *results = call->result.values;
    for (int i = 0; i < (is_month ? 12 : 7); i++) {
        const char *name = is_month ? month_names[i] : weekday_names[i];
        names[i] = text_copy(call->arena, name, strlen(name));
    }
    for (uint32_t i = 0; i < call->count; i++) {
        int64_t date = timestamp_date(call_integers(call, 0)[i]);
        results[i] = names[is_month ? civil_from_date(date).month - 1 : date_weekday(date)];
    }
    return true;
}

#define PART(unit)                                                                                           \
    .args = { TYPE_ANY }, .result = TYPE_BIGINT, .bind = bind_part, .run = run_moment_part, .variant = (unit)
#define MOMENT .args = { TYPE_TIMESTAMP }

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
