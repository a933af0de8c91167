/* udf/scalar/interval.c: making intervals, and arithmetic on them. Months, days and time are kept apart,
 * except that a fraction of a month becomes days at 30 to the month, and a fraction of a day becomes time. */
#include <math.h>

#include "base/simd.h"
#include "udf/scalar/exact.h"
#include "udf/scalar/families.h"
#include "udf/scalar/moments.h"

static inline bool store_interval(ScalarCall *call, uint32_t row, Int128 months, Int128 days, Int128 micros)
{
    Interval interval = { (int32_t)months, (int32_t)days, (int64_t)micros };
    ((Interval *)call->result.values)[row] = interval;
    return (interval.months == months && interval.days == days && interval.micros == micros) ||
           call_out_of_range(call);
}

static bool store_fractional(ScalarCall *call, uint32_t row, double months, double days, double micros)
{
    if (!(fabs(months) < 0x1p31 && fabs(days) < 0x1p31 && fabs(micros) < 0x1p63))
        return call_out_of_range(call);
    /* Rounding to millionths of a day keeps a third of a month from being a little under ten days. */
    double spilled = nearbyint((months - trunc(months)) * 30 * 1e6) / 1e6;
    int64_t time = llrint((spilled - trunc(spilled) + days - trunc(days)) * MICROS_PER_DAY);
    return store_interval(call, row, (int64_t)months,
                          (int64_t)days + (int64_t)spilled + time / MICROS_PER_DAY,
                          (Int128)llrint(micros) + time % MICROS_PER_DAY);
}

/* A unit fills one field of an interval. False if some count overflows it. */
SIMD_KERNEL(bool, intervals_of,
            (const int64_t *counts, UnitInfo unit, Interval *restrict results, uint32_t count),
            (counts, unit, results, count))
{
    int64_t days = unit.micros / MICROS_PER_DAY, micros = unit.micros % MICROS_PER_DAY;
    int64_t most = micros ? INT64_MAX / micros : INT32_MAX / (unit.months + days),
            least = micros ? INT64_MIN / micros : INT32_MIN / (unit.months + days);
    uint64_t misfits = 0;
    for (size_t i = 0; i < count; i++)
        misfits += (counts[i] < least) | (counts[i] > most);
    if (misfits)
        return false;
    if (micros)
        for (size_t i = 0; i < count; i++) {
            store_word(&results[i], 0);
            results[i].micros = counts[i] * micros;
        }
    else
        for (size_t i = 0; i < count; i++)
            results[i] =
                (Interval){ (int32_t)counts[i] * unit.months, (int32_t)counts[i] * (int32_t)days, 0 };
    return true;
}

static bool run_from_count(ScalarCall *call)
{
    return intervals_of(call_integers(call, 0), units[call->function->variant], call->result.values,
                        call->count) ||
           call_out_of_range(call);
}

static bool run_from_fraction(ScalarCall *call)
{
    UnitInfo unit = units[call->function->variant];
    int64_t days = unit.micros / MICROS_PER_DAY, micros = unit.micros % MICROS_PER_DAY;
    for (uint32_t i = 0; i < call->count; i++) {
        double count = call_doubles(call, 0)[i];
        if (!store_fractional(call, i, count * unit.months, count * (double)days, count * (double)micros))
            return false;
    }
    return true;
}

static bool bind_from_number(ScalarBinding *binding)
{
    Type type = binding->args[0]->type;
    bool is_whole = type.id == TYPE_BIGINT || (type.id == TYPE_DECIMAL && type.scale == 0);
    binding->run = is_whole ? run_from_count : run_from_fraction;
    return binding_cast(binding, 0, TYPE(is_whole ? TYPE_BIGINT : TYPE_DOUBLE));
}

static ALWAYS_INLINE bool sum_overflows(Interval a, Interval b, bool subtracts, Interval *sum)
{
    if (subtracts)
        return __builtin_sub_overflow(a.months, b.months, &sum->months) ||
               __builtin_sub_overflow(a.days, b.days, &sum->days) ||
               __builtin_sub_overflow(a.micros, b.micros, &sum->micros);
    return __builtin_add_overflow(a.months, b.months, &sum->months) ||
           __builtin_add_overflow(a.days, b.days, &sum->days) ||
           __builtin_add_overflow(a.micros, b.micros, &sum->micros);
}

/* With one argument, that is taken from nothing. The variant is the last argument's sign. */
static bool run_sum(ScalarCall *call)
{
    const Interval *firsts = call->args[0].values, *lasts = call->args[call->arg_count - 1].values;
    Interval *results = call->result.values;
    bool subtracts = call->function->variant < 0, has_first = call->arg_count == 2;
    for (uint32_t i = 0, count = call->count; i < count; i++)
        if (sum_overflows(has_first ? firsts[i] : (Interval){ 0 }, lasts[i], subtracts, &results[i]))
            return call_out_of_range(call);
    return true;
}

/* The variant is true for a division. */
static bool run_scale(ScalarCall *call)
{
    uint32_t number = call->args[0].type.id == TYPE_INTERVAL;
    const Interval *intervals = call->args[1 - number].values;
    bool divides = call->function->variant;
    for (uint32_t i = 0; i < call->count; i++) {
        Interval a = intervals[i];
        double factor = call_doubles(call, number)[i];
        bool ok = true;
        if (divides && factor == 0) {
            call_set_null(call, i);
        } else if (divides) {
            ok = store_fractional(call, i, a.months / factor, a.days / factor, (double)a.micros / factor);
        } else if (fabs(factor) < 0x1p63 && factor == (double)(int64_t)factor) {
            Int128 whole = (int64_t)factor;
            ok = store_interval(call, i, a.months * whole, a.days * whole, a.micros * whole);
        } else {
            ok = store_fractional(call, i, a.months * factor, a.days * factor, (double)a.micros * factor);
        }
        if (!ok)
            return false;
    }
    return true;
}

#define INTERVAL .result = TYPE_INTERVAL, .flags = FN_CAN_FAIL
#define FROM(unit) .args = { TYPE_ANY }, INTERVAL, .bind = bind_from_number, .variant = (unit)

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "+", .args = { TYPE_INTERVAL, TYPE_INTERVAL }, INTERVAL, .run = run_sum, .variant = 1,
      .help = { NULL, "Adds.", "INTERVAL 1 DAY + INTERVAL 2 HOUR", "1 day 02:00:00" } },
    { .name = "-", .args = { TYPE_INTERVAL, TYPE_INTERVAL }, INTERVAL, .run = run_sum, .variant = -1,
      .help = { NULL, "Subtracts.", "INTERVAL 1 YEAR - INTERVAL 2 MONTH", "10 months" } },
    { .name = "-", .args = { TYPE_INTERVAL }, INTERVAL, .run = run_sum, .variant = -1,
      .help = { NULL, "Negates.", "-INTERVAL 2 DAY", "-2 days" } },
    { .name = "*", .args = { TYPE_INTERVAL, TYPE_DOUBLE }, INTERVAL, .run = run_scale,
      .help = { NULL, "Multiplies.", "INTERVAL 1 DAY * 1.5", "1 day 12:00:00" } },
    { .name = "*", .args = { TYPE_DOUBLE, TYPE_INTERVAL }, INTERVAL, .run = run_scale,
      .help = { NULL, "Multiplies.", "3 * INTERVAL 20 MINUTE", "01:00:00" } },
    { .name = "/", .args = { TYPE_INTERVAL, TYPE_DOUBLE }, INTERVAL, .run = run_scale, .variant = true,
      .help = { NULL, "Divides. Division by zero gives NULL.", "INTERVAL 1 MONTH / 3", "10 days" } },
    { .name = "to_millennia", FROM(UNIT_MILLENNIUM),
      .help = { "n", "An interval of n millennia.", "to_millennia(1)", "1000 years" } },
    { .name = "to_centuries", FROM(UNIT_CENTURY),
      .help = { "n", "An interval of n centuries.", "to_centuries(2)", "200 years" } },
    { .name = "to_decades", FROM(UNIT_DECADE),
      .help = { "n", "An interval of n decades.", "to_decades(2)", "20 years" } },
    { .name = "to_years", FROM(UNIT_YEAR), .help = { "n", "An interval of n years.", "to_years(2)", "2 years" } },
    { .name = "to_quarters", FROM(UNIT_QUARTER),
      .help = { "n", "An interval of n quarters.", "to_quarters(2)", "6 months" } },
    { .name = "to_months", FROM(UNIT_MONTH),
      .help = { "n", "An interval of n months.", "to_months(14)", "1 year 2 months" } },
    { .name = "to_weeks", FROM(UNIT_WEEK), .help = { "n", "An interval of n weeks.", "to_weeks(2)", "14 days" } },
    { .name = "to_days", FROM(UNIT_DAY), .help = { "n", "An interval of n days.", "to_days(40)", "40 days" } },
    { .name = "to_hours", FROM(UNIT_HOUR),
      .help = { "n", "An interval of n hours.", "to_hours(30)", "30:00:00" } },
    { .name = "to_minutes", FROM(UNIT_MINUTE),
      .help = { "n", "An interval of n minutes.", "to_minutes(90)", "01:30:00" } },
    { .name = "to_seconds", FROM(UNIT_SECOND),
      .help = { "n", "An interval of n seconds.", "to_seconds(1.5)", "00:00:01.5" } },
    { .name = "to_milliseconds", FROM(UNIT_MILLISECOND),
      .help = { "n", "An interval of n milliseconds.", "to_milliseconds(250)", "00:00:00.25" } },
    { .name = "to_microseconds", FROM(UNIT_MICROSECOND),
      .help = { "n", "An interval of n microseconds.", "to_microseconds(5)", "00:00:00.000005" } },
};
/* clang-format on */

const ScalarFamily interval_functions = { "dates", rows, COUNT_OF(rows) };
