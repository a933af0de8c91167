/* udf/scalar/moments.h: what the functions of dates, timestamps and intervals share. */
#pragma once

#include "base/weeks.h"
#include "udf/scalar.h"
#include "udf/scalar/division.h"

#define MICROS_PER_MINUTE (60 * MICROS_PER_SECOND)
#define MICROS_PER_HOUR (60 * MICROS_PER_MINUTE)

typedef enum Unit {
    /* Lengths, from the longest. */
    UNIT_MILLENNIUM,
    UNIT_CENTURY,
    UNIT_DECADE,
    UNIT_YEAR,
    UNIT_QUARTER,
    UNIT_MONTH,
    UNIT_WEEK,
    UNIT_DAY,
    UNIT_HOUR,
    UNIT_MINUTE,
    UNIT_SECOND,
    UNIT_MILLISECOND,
    UNIT_MICROSECOND,
    /* Other parts of a date. */
    UNIT_ISO_YEAR,
    UNIT_YEAR_WEEK,
    UNIT_DAY_OF_YEAR,
    UNIT_WEEKDAY,
    UNIT_ISO_WEEKDAY,
    UNIT_EPOCH,
    UNIT_JULIAN,
    UNIT_ERA,
    UNIT_COUNT,
} Unit;

typedef struct UnitInfo {
    const char *function;  /* The one that extracts it. */
    const char *spellings; /* Each between spaces. */
    int32_t months;        /* Its length is either this, */
    int64_t micros;        /* or this, or it has none. */
} UnitInfo;

extern const UnitInfo units[UNIT_COUNT];

/* Reads the unit that the first argument names, which must be a constant. */
MUST_CHECK bool binding_unit(ScalarBinding *binding, Unit *unit);

/* The dates of an argument that is a DATE or a TIMESTAMP. */
const int64_t *call_dates(const ScalarCall *call, uint32_t arg);

/* These store a result, or fail if it lies beyond the calendar. */
MUST_CHECK bool call_out_of_range(ScalarCall *call);

static inline bool store_date(ScalarCall *call, uint32_t row, Int128 date)
{
    ((int64_t *)call->result.values)[row] = (int64_t)date;
    return (date >= -DATE_LIMIT && date <= DATE_LIMIT) || call_out_of_range(call);
}

static inline bool store_timestamp(ScalarCall *call, uint32_t row, Int128 timestamp)
{
    ((int64_t *)call->result.values)[row] = (int64_t)timestamp;
    return (timestamp >= -DATE_LIMIT * MICROS_PER_DAY && timestamp < (DATE_LIMIT + 1) * MICROS_PER_DAY) ||
           call_out_of_range(call);
}

static inline int64_t time_of_day(int64_t timestamp)
{
    return timestamp - timestamp_date(timestamp) * MICROS_PER_DAY;
}

/* Months since the start of year 0. */
static inline int64_t month_number(CivilDate date)
{
    return (int64_t)date.year * 12 + date.month - 1;
}

/* The given day of that month, or its last. For a month beyond the calendar, some date beyond it. */
int64_t date_in_month(Int128 month_number, int32_t day);
