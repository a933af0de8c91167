/* formats/spelling/date.h: dates as people write them, always with a four-digit year: 2024-01-31, 2024/1/31,
 * 31.01.2024, 1/31/2024, 31-Jan-2024, January 31st, 2024; each perhaps with a weekday and a time, which may
 * say AM or PM. */
#pragma once

#include "formats/spelling/word.h"

typedef struct Moment {
    int64_t micros;
    bool has_time;
    bool is_cut; /* It had digits past the microsecond. */
} Moment;

/* With DATE_ORDER_UNKNOWN, false for a date whose meaning depends on the order. */
bool date_scan(Word word, DateOrder order, Moment *moment);
bool date_scan_pattern(Word word, const TimePattern *pattern, Moment *moment); /* False for no pattern. */
bool looks_like_date(Word word);
bool is_short_date(Word word); /* It would be a date if its year had four digits. */
