/* base/weeks.h: where a date lies in its week and its year. */
#pragma once

#include "base/calendar.h"

static inline int64_t floor_divide(int64_t value, int64_t positive_divisor)
{
    return value / positive_divisor - (value % positive_divisor < 0);
}

/* 0 for a Sunday, 6 for a Saturday. */
static inline int32_t date_weekday(int64_t date)
{
    return (int32_t)(date + 4 - 7 * floor_divide(date + 4, 7));
}

/* 1 for a Monday, 7 for a Sunday. */
static inline int32_t date_iso_weekday(int64_t date)
{
    return date_weekday(date - 1) + 1;
}

static inline int32_t date_day_of_year(int64_t date)
{
    return (int32_t)(date - date_from_civil((CivilDate){ civil_from_date(date).year, 1, 1 })) + 1;
}

/* An ISO 8601 week belongs to the year that its Thursday is in. */
static inline int64_t date_iso_thursday(int64_t date)
{
    return date + 4 - date_iso_weekday(date);
}

static inline int32_t date_iso_year(int64_t date)
{
    return civil_from_date(date_iso_thursday(date)).year;
}

static inline int32_t date_iso_week(int64_t date)
{
    return (date_day_of_year(date_iso_thursday(date)) + 6) / 7;
}
