/* udf/scalar/date_span.c: the distance between two moments, and the start of the period that holds one. */
#include "base/simd.h"
#include "udf/scalar/families.h"
#include "udf/scalar/moments.h"

#define A_MONDAY (10959 * MICROS_PER_DAY) /* 2000-01-03 */
#define A_JANUARY (2000 * 12)

static Unit unit_of(const ScalarCall *call)
{
    return *(const Unit *)call->bound;
}

static CivilDate civil_of(int64_t timestamp)
{
    return civil_from_date(timestamp_date(timestamp));
}

static bool bind_length_unit(ScalarBinding *binding)
{
    Unit *unit = ARENA_NEW(binding->arena, Unit, 1);
    if (!binding_unit(binding, unit))
        return false;
    if (*unit >= UNIT_DAY_OF_YEAR && *unit <= UNIT_ISO_WEEKDAY)
        *unit = UNIT_DAY;
    else if (*unit == UNIT_YEAR_WEEK || *unit == UNIT_EPOCH)
        *unit = *unit == UNIT_EPOCH ? UNIT_SECOND : UNIT_WEEK;
    if (*unit > UNIT_MICROSECOND)
        return binding_fail(binding, "%s cannot count in %s", binding->function->name, units[*unit].function);
    if (*unit == UNIT_MICROSECOND && binding->result.id == TYPE_BIGINT)
        binding->flags |= FN_CAN_FAIL;
    binding->bound = unit;
    return true;
}

SIMD_KERNEL(void, months_of_dates, (const int64_t *dates, int64_t *restrict months, uint32_t count),
            (dates, months, count))
{
    for (size_t i = 0; i < count; i++)
        months[i] = month_number(civil_from_date(dates[i]));
}

/* Which unit holds each moment, counted from 1970 or, for months and longer, from the year 0. Decades and
 * longer count towards that year from both sides. */
static void number_periods(const ScalarCall *call, uint32_t arg, UnitInfo unit, int64_t *numbers)
{
    int64_t months[BATCH_ROWS];
    if (!unit.months) {
        divide_column(call_integers(call, arg), unit.micros, ROUND_DOWN, numbers, call->count);
        return;
    }
    months_of_dates(call_dates(call, arg), months, call->count);
    for (uint32_t i = 0; unit.months > 12 && i < call->count; i++)
        months[i] = 12 * floor_divide(months[i], 12);
    divide_column(months, unit.months, unit.months > 12 ? ROUND_TO_ZERO : ROUND_DOWN, numbers, call->count);
}

SIMD_KERNEL(void, periods_to_dates, (int32_t months, int64_t *numbers, uint32_t count),
            (months, numbers, count))
{
    for (size_t i = 0; i < count; i++) {
        uint32_t month = (uint32_t)((int32_t)numbers[i] * months + 12 * 400 * CALENDAR_CYCLES);
        numbers[i] = date_from_civil(
            (CivilDate){ (int32_t)(month / 12) - 400 * CALENDAR_CYCLES, (int32_t)(month % 12) + 1, 1 });
    }
}

static bool run_truncate(ScalarCall *call)
{
    bool weeks = unit_of(call) == UNIT_WEEK;
    UnitInfo unit = units[weeks ? UNIT_DAY : unit_of(call)];
    int64_t *starts = call->result.values, micros = unit.months ? MICROS_PER_DAY : unit.micros;
    number_periods(call, 1, unit, starts);
    if (unit.months)
        periods_to_dates(unit.months, starts, call->count);
    for (uint32_t i = 0, count = call->count; i < count; i++)
        if (!store_timestamp(call, i,
                             (Int128)(weeks ? date_iso_thursday(starts[i]) - 3 : starts[i]) * micros))
            return false;
    return true;
}

static bool run_truncate_interval(ScalarCall *call)
{
    UnitInfo unit = units[unit_of(call)];
    int32_t days = (int32_t)(unit.micros / MICROS_PER_DAY);
    Interval *results = call->result.values;
    const Interval *wholes = call->args[1].values;
    for (size_t i = 0, count = call->count; i < count; i++) {
        Interval whole = wholes[i];
        if (unit.months == 1)
            results[i] = (Interval){ whole.months, 0, 0 };
        else if (unit.months)
            results[i] = (Interval){ whole.months - whole.months % unit.months, 0, 0 };
        else if (days)
            results[i] = (Interval){ whole.months, whole.days - whole.days % days, 0 };
        else
            results[i] = (Interval){ whole.months, whole.days, whole.micros - whole.micros % unit.micros };
    }
    return true;
}

static bool run_time_bucket(ScalarCall *call)
{
    const Interval *widths = call->args[0].values;
    const int64_t *origins = call->arg_count > 2 ? call_integers(call, 2) : NULL;
    bool of_dates = call->result.type.id == TYPE_DATE;
    for (uint32_t i = 0; i < call->count; i++) {
        int64_t months = widths[i].months, scale = of_dates ? MICROS_PER_DAY : 1,
                timestamp = call_integers(call, 1)[i] * scale;
        Int128 width = interval_length(widths[i]), start;
        if (width <= 0 || (months && (widths[i].days || widths[i].micros)))
            return call_fail(call, "a bucket must be positive, and either months or shorter units, not %s",
                             call_quoted(call, 0, i));
        if (months) {
            int64_t origin = origins ? month_number(civil_of(origins[i] * scale)) : A_JANUARY;
            int64_t month =
                origin + floor_divide(month_number(civil_of(timestamp)) - origin, months) * months;
            start = (Int128)date_in_month(month, 1) * MICROS_PER_DAY;
        } else {
            Int128 origin = origins ? origins[i] * scale : A_MONDAY;
            start = origin + divide_rounding(timestamp - origin, width, ROUND_DOWN) * width;
        }
        if (of_dates ? !store_date(call, i, divide_rounding(start, MICROS_PER_DAY, ROUND_DOWN))
                     : !store_timestamp(call, i, start))
            return false;
    }
    return true;
}

static bool run_boundaries(ScalarCall *call)
{
    int64_t starts[BATCH_ROWS], *results = call->result.values;
    bool weeks = unit_of(call) == UNIT_WEEK; /* These are any seven days. */
    UnitInfo unit = units[weeks ? UNIT_DAY : unit_of(call)];
    number_periods(call, 1, unit, starts);
    number_periods(call, 2, unit, results);
    for (uint32_t i = 0, count = call->count; i < count; i++) {
        if (__builtin_sub_overflow(results[i], starts[i], &results[i]))
            return call_out_of_range(call);
        results[i] = weeks ? results[i] / 7 : results[i];
    }
    return true;
}

/* `start` is not after `end`. From 31 January to the last of February is a whole month. */
static int64_t whole_months(int64_t start, int64_t end)
{
    CivilDate from = civil_of(start), to = civil_of(end);
    int32_t due_day = MIN(from.day, days_in_month(to.year, to.month));
    bool early = to.day < due_day || (to.day == due_day && time_of_day(end) < time_of_day(start));
    return month_number(to) - month_number(from) - early;
}

static bool run_whole_units(ScalarCall *call)
{
    const int64_t *starts = call_integers(call, 1), *ends = call_integers(call, 2);
    int64_t *results = call->result.values;
    UnitInfo unit = units[unit_of(call)];
    for (uint32_t i = 0; i < call->count; i++) {
        int64_t start = starts[i], end = ends[i];
        Int128 count =
            unit.months ? (start <= end ? whole_months(start, end) : -whole_months(end, start)) / unit.months
                        : divide_rounding((Int128)end - start, unit.micros, ROUND_TO_ZERO);
        if (!fits_int64(count))
            return call_out_of_range(call);
        results[i] = (int64_t)count;
    }
    return true;
}

static bool run_days_between(ScalarCall *call)
{
    const uint64_t *a = call->args[0].values, *b = call->args[1].values;
    uint64_t *results = call->result.values;
    for (uint32_t i = 0, count = call->count; i < count; i++)
        results[i] = a[i] - b[i];
    return true;
}

static bool bind_datediff(ScalarBinding *binding)
{
    return binding_cast(binding, 0, TYPE(TYPE_DATE)) && binding_cast(binding, 1, TYPE(TYPE_DATE)) &&
           binding_call(binding, "-", binding->args, 2);
}

static bool run_time_between(ScalarCall *call)
{
    const int64_t *a = call_integers(call, 0), *b = call_integers(call, 1);
    Interval *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        Int128 micros = (Int128)a[i] - b[i], days = divide_rounding(micros, MICROS_PER_DAY, ROUND_TO_ZERO);
        results[i] = (Interval){ 0, (int32_t)days, (int64_t)(micros - days * MICROS_PER_DAY) };
    }
    return true;
}

static bool run_age(ScalarCall *call)
{
    const int64_t *a = call_integers(call, 0), *b = call_integers(call, 1);
    Interval *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        int64_t start = MIN(a[i], b[i]), end = MAX(a[i], b[i]),
                micros = time_of_day(end) - time_of_day(start);
        CivilDate from = civil_of(start), to = civil_of(end);
        int32_t days = to.day - from.day - (micros < 0), sign = a[i] < b[i] ? -1 : 1;
        int32_t months = (int32_t)(month_number(to) - month_number(from)) - (days < 0);
        days += days < 0 ? days_in_month(from.year, from.month) : 0;
        micros += micros < 0 ? MICROS_PER_DAY : 0;
        results[i] = (Interval){ sign * months, sign * days, sign * micros };
    }
    return true;
}

static bool bind_age(ScalarBinding *binding)
{
    if (binding->arg_count == 2)
        return true;
    const Expr *args[] = { expr_call(binding->arena, "today", NULL, 0, binding->span, binding->err),
                           binding->args[0] };
    return binding_call(binding, "age", args, 2);
}

static bool run_months_between(ScalarCall *call)
{
    const int64_t *a = call_integers(call, 0), *b = call_integers(call, 1);
    double *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        CivilDate to = civil_of(a[i]), from = civil_of(b[i]);
        bool both_last =
            to.day == days_in_month(to.year, to.month) && from.day == days_in_month(from.year, from.month);
        int64_t rest = (to.day - from.day) * MICROS_PER_DAY + time_of_day(a[i]) - time_of_day(b[i]);
        Int128 places = (Int128)(month_number(to) - month_number(from)) * 100000000;
        if (to.day != from.day && !both_last)
            places += divide_rounding(rest * 100, 31 * 86400, ROUND_HALF_AWAY);
        results[i] = (double)places / 1e8;
    }
    return true;
}

#define PAIR .args = { TYPE_TIMESTAMP, TYPE_TIMESTAMP }
#define COUNTS                                                                                               \
    .args = { TYPE_TEXT, TYPE_TIMESTAMP, TYPE_TIMESTAMP }, .result = TYPE_BIGINT, .bind = bind_length_unit
static bool bind_shifted_bucket(ScalarBinding *binding)
{
    const Expr *width = binding->args[0], *offset = binding->args[2];
    const Expr *start =
        binding_binary(binding, "time_bucket", width, binding_binary(binding, "-", binding->args[1], offset));
    return binding_replace(binding, binding_binary(binding, "+", start, offset));
}

#define BUCKET(type)                                                                                         \
    .args = { TYPE_INTERVAL, (type), (type) }, .optional = 1, .result = (type), .flags = FN_CAN_FAIL,        \
    .run = run_time_bucket

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "-", .args = { TYPE_DATE, TYPE_DATE }, .result = TYPE_BIGINT, .flags = FN_CHEAP,
      .run = run_days_between,
      .help = { NULL, "The days between.", "DATE '2024-03-01' - DATE '2024-02-01'", "29" } },
    { .name = "-", PAIR, .result = TYPE_INTERVAL, .run = run_time_between,
      .help = { NULL, "The time between, in days and less.", "TIMESTAMP '2024-03-02 06:00:00' - DATE '2024-03-01'",
                "1 day 06:00:00" } },
    { .name = "date_diff", .aliases = "datediff", COUNTS, .run = run_boundaries,
      .help = { "unit, start, end", "How many times a new unit begins between two moments.",
                "date_diff('month', DATE '2024-01-31', DATE '2024-02-01')", "1" } },
    { .name = "date_diff", PAIR, .result = TYPE_BIGINT, .bind = bind_datediff,
      .help = { "end, start", "The days from start to end.", "datediff('2024-03-01', '2024-02-01')", "29" } },
    { .name = "date_sub", .aliases = "datesub", COUNTS, .run = run_whole_units,
      .help = { "unit, start, end", "How many whole units lie between two moments.",
                "date_sub('month', DATE '2024-01-31', DATE '2024-02-01')", "0" } },
    { .name = "age", PAIR, .optional = 1, .result = TYPE_INTERVAL, .bind = bind_age, .run = run_age,
      .help = { "end, start", "The time between in years, months and days; with one argument, until today.",
                "age(DATE '2024-03-15', DATE '2000-01-10')", "24 years 2 months 5 days" } },
    { .name = "months_between", PAIR, .result = TYPE_DOUBLE, .run = run_months_between,
      .help = { "end, start", "The months between, with other days as 31sts of a month.",
                "months_between('2024-03-31', '2024-02-29')", "1.0" } },
    { .name = "date_trunc", .aliases = "datetrunc", .args = { TYPE_TEXT, TYPE_TIMESTAMP },
      .result = TYPE_TIMESTAMP, .flags = FN_CAN_FAIL, .bind = bind_length_unit, .run = run_truncate,
      .help = { "unit, moment", "The start of the unit that holds the moment. Weeks start on Monday.",
                "date_trunc('month', DATE '2024-03-15')", "2024-03-01 00:00:00" } },
    { .name = "date_trunc", .args = { TYPE_TEXT, TYPE_INTERVAL }, .result = TYPE_INTERVAL,
      .bind = bind_length_unit, .run = run_truncate_interval,
      .help = { "unit, interval", "The interval without what is less than the unit.",
                "date_trunc('hour', INTERVAL '1 day 02:30:00')", "1 day 02:00:00" } },
    { .name = "time_bucket", .aliases = "date_bin", BUCKET(TYPE_TIMESTAMP),
      .help = { "width, moment, origin", "The start of the period of this width that holds the moment.",
                "time_bucket(INTERVAL 15 MINUTE, TIMESTAMP '2024-03-15 13:50:00')", "2024-03-15 13:45:00" } },
    { .name = "time_bucket", .args = { TYPE_INTERVAL, TYPE_TIMESTAMP, TYPE_INTERVAL }, .result = TYPE_TIMESTAMP,
      .bind = bind_shifted_bucket,
      .help = { "width, moment, offset", "The same, with periods that start so much later.",
                "time_bucket(INTERVAL 1 DAY, TIMESTAMP '2024-03-15 05:00:00', INTERVAL 6 HOUR)",
                "2024-03-14 06:00:00" } },
    { .name = "time_bucket", BUCKET(TYPE_DATE),
      .help = { "width, date, origin", "The start of the period of this width that holds the date.",
                "time_bucket(INTERVAL 6 MONTH, DATE '2024-09-15')", "2024-07-01" } },
};
/* clang-format on */

const ScalarFamily date_span_functions = { "dates", rows, COUNT_OF(rows) };
