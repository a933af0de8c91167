/* base/time_pattern.h: timestamps to and from text by a pattern, spelled as for strftime or as in Java.
 * Names are English and the zone is UTC, whatever the locale. A compiled pattern is safe on any thread. */
#pragma once

#include "base/arena.h"

typedef enum TimeSyntax { TIME_STRFTIME, TIME_JAVA } TimeSyntax;

typedef enum TimeField {
    TIME_LITERAL,
    /* Numbers. */
    TIME_YEAR,
    TIME_SHORT_YEAR,
    TIME_MONTH,
    TIME_DAY,
    TIME_DAY_OF_YEAR,
    TIME_HOUR,
    TIME_HOUR_OF_HALF, /* 1 to 12 */
    TIME_MINUTE,
    TIME_SECOND,
    TIME_FRACTION,
    TIME_WEEKDAY,
    TIME_ISO_WEEKDAY,
    TIME_ISO_WEEK,
    TIME_ISO_YEAR,
    TIME_SUNDAY_WEEK, /* From 0, before the year's first Sunday. */
    TIME_MONDAY_WEEK,
    TIME_JAVA_WEEK, /* Starts on Sunday; week 1 holds 1 January. */
    TIME_JAVA_WEEK_YEAR,
    TIME_EPOCH,
    /* Words. A name of width 3 is shortened. */
    TIME_MONTH_NAME,
    TIME_WEEKDAY_NAME,
    TIME_HALF_DAY,
    TIME_OFFSET,
    TIME_ZONE,
    TIME_FIELD_COUNT,
} TimeField;

typedef struct TimeItem {
    uint8_t field; /* A TimeField. */
    uint8_t width; /* The fewest digits to write. */
    char literal;
} TimeItem;

typedef struct TimePattern {
    TimeSyntax syntax;
    ARRAY(TimeItem) items;
    size_t room; /* What time_pattern_format() may scribble on. */
} TimePattern;

extern const char *const month_names[12];
extern const char *const weekday_names[7]; /* From Sunday. */

/* Returns what is wrong with the text, or NULL. `pattern` is zeroed, or was compiled in this arena before. */
const char *time_pattern_compile(Arena *arena, const char *text, size_t length, TimeSyntax syntax,
                                 TimePattern *pattern);
/* Returns the end of what it wrote. */
char *time_pattern_format(const TimePattern *pattern, int64_t timestamp, char *out);
/* False unless the text is a real moment and fills the pattern. Java's syntax lets more text follow. */
bool time_pattern_parse(const TimePattern *pattern, const char *text, size_t length, int64_t *timestamp);
