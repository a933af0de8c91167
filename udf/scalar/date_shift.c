/* udf/scalar/date_shift.c: moving dates and timestamps, and making them from numbers or the clock. */
#include <math.h>
#include <stdatomic.h>
#include <time.h>

#include "udf/scalar/families.h"
#include "udf/scalar/moments.h"

/* The variant of a row that moves a moment is its direction. Either argument may be the moment. */
static bool run_add_days(ScalarCall *call)
{
    const int64_t *a = call_integers(call, 0), *b = call_integers(call, 1);
    int direction = call->function->variant;
    for (uint32_t i = 0, count = call->count; i < count; i++)
        if (!store_date(call, i, a[i] + (Int128)b[i] * direction))
            return false;
    return true;
}

static bool run_add_interval(ScalarCall *call)
{
    uint32_t moment = call->args[0].type.id == TYPE_INTERVAL;
    const int64_t *timestamps = call_integers(call, moment);
    const Interval *intervals = call->args[1 - moment].values;
    int64_t direction = call->function->variant;
    for (uint32_t i = 0; i < call->count; i++) {
        int64_t days = direction * intervals[i].days;
        if (intervals[i].months) {
            int64_t date = timestamp_date(timestamps[i]);
            CivilDate civil = civil_from_date(date);
            days += date_in_month(month_number(civil) + direction * intervals[i].months, civil.day) - date;
        }
        if (!store_timestamp(call, i,
                             timestamps[i] + (Int128)days * MICROS_PER_DAY +
                                 (Int128)direction * intervals[i].micros))
            return false;
    }
    return true;
}

static bool bind_shift(ScalarBinding *binding)
{
    if (binding->result.id == TYPE_DATE && !binding_cast(binding, 0, TYPE(TYPE_DATE)))
        return false;
    return binding_call(binding, binding->function->variant > 0 ? "+" : "-", binding->args, 2);
}

static bool run_add_months(ScalarCall *call)
{
    for (uint32_t i = 0; i < call->count; i++) {
        CivilDate civil = civil_from_date(timestamp_date(call_integers(call, 0)[i]));
        bool to_last_day = civil.day == days_in_month(civil.year, civil.month);
        Int128 month = (Int128)month_number(civil) + call_integers(call, 1)[i];
        if (!store_date(call, i, date_in_month(month, to_last_day ? 31 : civil.day)))
            return false;
    }
    return true;
}

static bool run_last_day(ScalarCall *call)
{
    const int64_t *dates = call_dates(call, 0);
    for (uint32_t i = 0, count = call->count; i < count; i++) {
        CivilDate civil = civil_from_date(dates[i]);
        if (!store_date(call, i, dates[i] + days_in_month(civil.year, civil.month) - civil.day))
            return false;
    }
    return true;
}

static bool bind_to_date(ScalarBinding *binding)
{
    return binding_cast(binding, 0, TYPE(TYPE_DATE)) && binding_replace(binding, binding->args[0]);
}

static bool date_from_args(ScalarCall *call, uint32_t row, int64_t *date)
{
    int64_t year = call_integers(call, 0)[row], month = call_integers(call, 1)[row],
            day = call_integers(call, 2)[row];
    *date = date_in_month((Int128)year * 12 + month - 1, 1);
    if (month < 1 || month > 12 || day < 1 || day > days_in_month((int32_t)(year % 400), (int32_t)month))
        return call_fail(call, "there is no date with year %lld, month %lld and day %lld", (long long)year,
                         (long long)month, (long long)day);
    *date += day - 1;
    return true;
}

static bool run_make_date(ScalarCall *call)
{
    for (uint32_t i = 0; i < call->count; i++) {
        int64_t date;
        if (!date_from_args(call, i, &date) || !store_date(call, i, date))
            return false;
    }
    return true;
}

static bool run_date_of_days(ScalarCall *call)
{
    const int64_t *days = call_integers(call, 0);
    uint64_t outside = 0;
    for (size_t i = 0, count = call->count; i < count; i++)
        outside |= ((uint64_t)days[i] + DATE_LIMIT) | (DATE_LIMIT - (uint64_t)days[i]);
    call->result.values = (void *)days;
    return !(outside >> 63) || call_out_of_range(call);
}

static bool run_make_timestamp(ScalarCall *call)
{
    for (uint32_t i = 0; i < call->count; i++) {
        int64_t date, hour = call_integers(call, 3)[i], minute = call_integers(call, 4)[i];
        double second = call_doubles(call, 5)[i];
        if (!date_from_args(call, i, &date))
            return false;
        if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || !(second >= 0 && second <= 60))
            return call_fail(call, "there is no time %lld:%lld:%g", (long long)hour, (long long)minute,
                             second);
        int64_t time =
            hour * MICROS_PER_HOUR + minute * MICROS_PER_MINUTE + llrint(second * MICROS_PER_SECOND);
        if (!store_timestamp(call, i, (Int128)date * MICROS_PER_DAY + time))
            return false;
    }
    return true;
}

static bool run_from_count(ScalarCall *call)
{
    int64_t micros = units[call->function->variant].micros;
    for (uint32_t i = 0; i < call->count; i++)
        if (!store_timestamp(call, i, (Int128)call_integers(call, 0)[i] * micros))
            return false;
    return true;
}

static bool run_from_seconds(ScalarCall *call)
{
    for (uint32_t i = 0; i < call->count; i++) {
        double micros = call_doubles(call, 0)[i] * MICROS_PER_SECOND;
        if (!store_timestamp(call, i, fabs(micros) < 0x1p63 ? llrint(micros) : INT64_MAX))
            return false;
    }
    return true;
}

static _Atomic int64_t statement_time;

void registry_set_time(int64_t timestamp)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    statement_time = timestamp ? timestamp : now.tv_sec * MICROS_PER_SECOND + now.tv_nsec / 1000;
}

/* Has no arguments, so it is folded to a constant as soon as it is bound. */
static bool run_now(ScalarCall *call)
{
    if (!statement_time)
        registry_set_time(0);
    int64_t *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++)
        results[i] = statement_time / units[call->function->variant].micros;
    return true;
}

#define DAYS .result = TYPE_DATE, .flags = FN_CHEAP | FN_CAN_FAIL, .run = run_add_days
#define INTERVAL .result = TYPE_TIMESTAMP, .flags = FN_CAN_FAIL, .run = run_add_interval
#define MAKES(type) .result = (type), .flags = FN_CAN_FAIL

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "+", .args = { TYPE_DATE, TYPE_BIGINT }, DAYS, .variant = 1,
      .help = { NULL, "So many days later.", "DATE '2024-02-28' + 2", "2024-03-01" } },
    { .name = "+", .args = { TYPE_BIGINT, TYPE_DATE }, DAYS, .variant = 1,
      .help = { NULL, "So many days later.", "2 + DATE '2023-02-28'", "2023-03-02" } },
    { .name = "-", .args = { TYPE_DATE, TYPE_BIGINT }, DAYS, .variant = -1,
      .help = { NULL, "So many days earlier.", "DATE '2024-03-01' - 1", "2024-02-29" } },
    { .name = "+", .args = { TYPE_TIMESTAMP, TYPE_INTERVAL }, INTERVAL, .variant = 1,
      .help = { NULL, "Later. Months come first, and stop at a month's last day.",
                "DATE '2024-01-31' + INTERVAL 1 MONTH", "2024-02-29 00:00:00" } },
    { .name = "+", .args = { TYPE_INTERVAL, TYPE_TIMESTAMP }, INTERVAL, .variant = 1,
      .help = { NULL, "Later.", "INTERVAL 1 HOUR + DATE '2024-01-31'", "2024-01-31 01:00:00" } },
    { .name = "-", .args = { TYPE_TIMESTAMP, TYPE_INTERVAL }, INTERVAL, .variant = -1,
      .help = { NULL, "Earlier.", "DATE '2024-01-01' - INTERVAL 1 SECOND", "2023-12-31 23:59:59" } },
    { .name = "date_add", .args = { TYPE_TIMESTAMP, TYPE_BIGINT }, .result = TYPE_DATE, .bind = bind_shift,
      .variant = 1,
      .help = { "moment, days", "The date so many days later.", "date_add('2024-02-28', 2)", "2024-03-01" } },
    { .name = "date_add", .args = { TYPE_TIMESTAMP, TYPE_INTERVAL }, .result = TYPE_TIMESTAMP,
      .bind = bind_shift, .variant = 1,
      .help = { "moment, interval", "The moment plus the interval.", "date_add(DATE '2024-02-28', INTERVAL 2 DAY)",
                "2024-03-01 00:00:00" } },
    { .name = "date_sub", .args = { TYPE_TIMESTAMP, TYPE_BIGINT }, .result = TYPE_DATE, .bind = bind_shift,
      .variant = -1,
      .help = { "moment, days", "The date so many days earlier.", "date_sub('2024-03-01', 2)", "2024-02-28" } },
    { .name = "date_sub", .args = { TYPE_TIMESTAMP, TYPE_INTERVAL }, .result = TYPE_TIMESTAMP,
      .bind = bind_shift, .variant = -1,
      .help = { "moment, interval", "The moment less the interval.", "date_sub(DATE '2024-03-01', INTERVAL 1 DAY)",
                "2024-02-29 00:00:00" } },
    { .name = "add_months", .args = { TYPE_TIMESTAMP, TYPE_BIGINT }, MAKES(TYPE_DATE), .run = run_add_months,
      .help = { "moment, months", "The date so many months later. A month's last day stays the last.",
                "add_months('2024-02-29', 1)", "2024-03-31" } },
    { .name = "last_day", .args = { TYPE_TIMESTAMP }, MAKES(TYPE_DATE), .run = run_last_day,
      .help = { "moment", "The last day of its month.", "last_day(DATE '2024-02-10')", "2024-02-29" } },
    { .name = "to_date", .aliases = "date", .args = { TYPE_ANY }, .result = TYPE_DATE, .bind = bind_to_date,
      .help = { "moment", "The date of a timestamp or text.", "to_date('2024-03-15 13:45:30')", "2024-03-15" } },
    { .name = "make_date", .args = { TYPE_BIGINT, TYPE_BIGINT, TYPE_BIGINT }, MAKES(TYPE_DATE),
      .run = run_make_date,
      .help = { "year, month, day", "The date with these parts.", "make_date(2024, 3, 15)", "2024-03-15" } },
    { .name = "make_date", .args = { TYPE_BIGINT }, MAKES(TYPE_DATE), .run = run_date_of_days,
      .help = { "days", "The date so many days after 1970 began.", "make_date(31)", "1970-02-01" } },
    { .name = "make_timestamp",
      .args = { TYPE_BIGINT, TYPE_BIGINT, TYPE_BIGINT, TYPE_BIGINT, TYPE_BIGINT, TYPE_DOUBLE },
      MAKES(TYPE_TIMESTAMP), .run = run_make_timestamp,
      .help = { "year, month, day, hour, minute, second", "The timestamp with these parts.",
                "make_timestamp(2024, 3, 15, 13, 45, 30.5)", "2024-03-15 13:45:30.5" } },
    { .name = "make_timestamp", .args = { TYPE_BIGINT }, MAKES(TYPE_TIMESTAMP), .run = run_from_count,
      .variant = UNIT_MICROSECOND,
      .help = { "microseconds", "The timestamp so long after 1970 began.", "make_timestamp(1500000)",
                "1970-01-01 00:00:01.5" } },
    { .name = "epoch_ms", .args = { TYPE_BIGINT }, MAKES(TYPE_TIMESTAMP), .run = run_from_count,
      .variant = UNIT_MILLISECOND,
      .help = { "milliseconds", "The timestamp so long after 1970 began.", "epoch_ms(1700000000000)",
                "2023-11-14 22:13:20" } },
    { .name = "make_timestamp_ms", .args = { TYPE_BIGINT }, MAKES(TYPE_TIMESTAMP), .run = run_from_count,
      .variant = UNIT_MILLISECOND,
      .help = { "milliseconds", "The timestamp so long after 1970 began.", "make_timestamp_ms(1500)",
                "1970-01-01 00:00:01.5" } },
    { .name = "to_timestamp", .args = { TYPE_DOUBLE }, MAKES(TYPE_TIMESTAMP), .run = run_from_seconds,
      .help = { "seconds", "The timestamp so long after 1970 began, in UTC.", "to_timestamp(1700000000)",
                "2023-11-14 22:13:20" } },
    { .name = "now", .aliases = "current_timestamp get_current_timestamp transaction_timestamp",
      .result = TYPE_TIMESTAMP, .run = run_now, .variant = UNIT_MICROSECOND,
      .help = { "", "When the statement began, in UTC.", "now() > DATE '2020-01-01'", "true" } },
    { .name = "current_date", .aliases = "today", .result = TYPE_DATE, .run = run_now, .variant = UNIT_DAY,
      .help = { "", "The date of now().", "today() = CAST(now() AS DATE)", "true" } },
    { .name = "unix_timestamp", .result = TYPE_BIGINT, .run = run_now, .variant = UNIT_SECOND,
      .help = { "", "now() in whole seconds since 1970.", "unix_timestamp() = unix_timestamp(now())", "true" } },
};
/* clang-format on */

const ScalarFamily date_shift_functions = { "dates", rows, COUNT_OF(rows) };
