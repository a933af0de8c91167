/* base/convert.h: values to and from their standard spelling, which is that of CAST. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

extern const Int128 powers_of_ten[DECIMAL_MAX_DIGITS + 1];

/* Each reads exactly `length` bytes, with no surrounding blanks, and is false if they are not such a value or
 * are out of range. Numbers take a sign. */
bool parse_bool(const char *text, size_t length, uint8_t *value);
bool parse_int64(const char *text, size_t length, int64_t *value); /* Digits only. */
bool parse_double(const char *text, size_t length, double *value);
/* Takes an exponent too. Rounds half away from zero to the type's scale, and says whether that
 * lost anything. */
bool parse_decimal(const char *text, size_t length, Type type, Int128 *value, bool *rounded);
/* Year (four digits or more), month and day, between dashes or slashes. No time may follow. */
bool parse_date(const char *text, size_t length, int64_t *value);
/* A date, and perhaps a time. An offset converts it to UTC; digits past the microsecond are cut. */
bool parse_timestamp(const char *text, size_t length, int64_t *value);
/* A date, or the date that a timestamp starts with, whatever its offset. */
bool parse_written_date(const char *text, size_t length, int64_t *value);
bool parse_interval(const char *text, size_t length, Interval *value);

/* Each returns the end of what it wrote, and may scribble on all of FORMAT_ROOM bytes. No NUL is added. */
#define FORMAT_ROOM 96
char *format_int64(char *out, int64_t value);
char *format_decimal(char *out, Int128 value, unsigned scale);
char *format_double(char *out, double value); /* The fewest digits that read back the same. */
char *format_date(char *out, int64_t value);
char *format_timestamp(char *out, int64_t value);
char *format_interval(char *out, Interval value);
/* Writes up to BATCH_ROWS values end to end, and gives their lengths. */
void format_doubles(char *out, const double *values, uint32_t count, uint8_t *lengths);

void format_value(Buffer *out, const Value *value); /* Of any type; NULL is "NULL". */
/* A vector of any type as TEXT, with the same NULLs. */
Vector format_vector(Arena *arena, const Vector *vector, uint32_t count);
