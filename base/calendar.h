/* base/calendar.h: the proleptic Gregorian calendar. */
#pragma once

#include "base/type.h"

typedef struct CivilDate {
    int32_t year, month, day; /* Months and days count from 1. */
} CivilDate;

/* Every DATE lies within this many days of 1970, and so converts to a TIMESTAMP. */
#define DATE_LIMIT INT64_C(106751990)

static inline int32_t days_in_month(int32_t year, int32_t month)
{
    if (month == 2)
        return 28 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
    return 30 + ((month ^ (month >> 3)) & 1);
}

/* Both conversions count from a 1 March that lies whole 400-year cycles before any DATE: nothing is negative,
 * and a leap day ends its year. */
#define CALENDAR_CYCLES 800
#define CALENDAR_DAY_SHIFT (719468 + 146097 * CALENDAR_CYCLES)

static inline int64_t date_from_civil(CivilDate date)
{
    uint32_t year = (uint32_t)(date.year + 400 * CALENDAR_CYCLES - (date.month <= 2));
    uint32_t month = (uint32_t)(date.month + (date.month <= 2 ? 9 : -3));
    uint32_t days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5;
    return (int64_t)days + date.day - 1 - CALENDAR_DAY_SHIFT;
}

/* Small numbers are divided by a multiplication that stays within 32 bits, which vectorises in one step. */
static inline CivilDate civil_from_date(int64_t date)
{
    uint32_t quarters = 4 * (uint32_t)(date + CALENDAR_DAY_SHIFT) + 3;
    uint32_t in_century = quarters % 146097 / 4;
    uint32_t years = (in_century * 91867 + 80000) >> 25; /* (4 * in_century + 3) / 1461 */
    uint32_t year = quarters / 146097 * 100 + years;
    uint32_t in_year = in_century - years * 1461 / 4;
    uint32_t month = (in_year * 535 + 332) >> 14;   /* (5 * in_year + 2) / 153 */
    uint32_t days_before = (month * 979 + 16) >> 5; /* (153 * month + 2) / 5 */
    return (CivilDate){ .year = (int32_t)(year + (month >= 10)) - 400 * CALENDAR_CYCLES,
                        .month = (int32_t)(month >= 10 ? month - 9 : month + 3),
                        .day = (int32_t)(in_year - days_before + 1) };
}

static inline int64_t timestamp_date(int64_t timestamp)
{
    return timestamp / MICROS_PER_DAY - (timestamp % MICROS_PER_DAY < 0);
}
