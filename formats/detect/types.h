/* formats/detect/types.h: from a column's values to its type and spelling.
 *
 * Evidence holds the readings that every value so far allows, and how wide the numbers were. A value can only
 * strike readings and raise widths. So the order of the values does not matter, a late value is added just as
 * a sampled one is, and a column can be widened only a few times:
 *
 *     BIGINT -> DECIMAL of up to four places -> DOUBLE -> DECIMAL of more -> TEXT
 *     DATE -> TIMESTAMP -> TEXT */
#pragma once

#include "formats/spelling/word.h"

/* The numbers as they measure under one decimal mark. */
typedef struct NumberWidths {
    int32_t whole_digits, places;
    bool has_point, has_exponent, has_special, has_precise, has_groups, exceeds_bigint;
} NumberWidths;

typedef struct Evidence {
    uint32_t readings;
    NumberWidths by_point, by_comma;
    bool has_time, needs_date_order, has_finite, has_code;
    bool has_last_zero, has_bare_integer; /* As in 4.500, and 800. */
    bool has_label;                       /* One value is from a second header. */
    uint64_t values;                      /* Those that are not NULL. Among them: */
    uint64_t numbers, placeholders, amounts;
    uint64_t unsorted_dates; /* Those that do not start with their year. */
    size_t shortest, longest;
    const char *misfit;  /* The value that struck the last reading. */
    const char *stray;   /* The first that is no number at all. */
    const char *no_date; /* The first that is no date at all. */
    const char *example; /* The first that can be read in two ways. */
    const char *padded;  /* The first short one with spaces around it. */
    bool is_declared;    /* The user chose `declared_type`, and only the spelling is to be found. */
    Type declared_type;
} Evidence;

/* The decimal mark that the table as a whole shows, for columns that read both ways. */
typedef enum TableMark {
    MARK_UNKNOWN,
    MARK_LIKELY_POINT, /* Enough to read 1.234, but not 1,234. */
    MARK_POINT,
    MARK_COMMA,
} TableMark;

/* `declared` may be NULL. */
Evidence evidence_new(const SourceRequest *request, const Type *declared);
/* For a folder's name, which has only the standard spellings. */
Evidence evidence_new_standard(const Type *declared);
void evidence_add(Evidence *evidence, const SourceRequest *request, Word field, Arena *arena);
void evidence_force_text(Evidence *evidence, Word field, Arena *arena);

/* The decimal mark that this column proves, or 0. */
char evidence_decimal_mark(const Evidence *evidence);
/* Whether more values could settle what these leave open: there are none, or they read in two ways. */
bool evidence_is_open(const Evidence *evidence, TableMark table_mark);
/* Sets the column's type, spelling and remarks. */
void evidence_conclude(const Evidence *evidence, const SourceRequest *request, TableMark table_mark,
                       Arena *arena, SourceColumn *column);
