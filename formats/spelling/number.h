/* formats/spelling/number.h: numbers as people write them: 1,234.5 or 1.234,5 or 1 234,5 or 1'234.5. */
#pragma once

#include "formats/spelling/word.h"

#define NUMBER_LONGEST 400

typedef struct Number {
    char standard[NUMBER_LONGEST + MEMORY_SLACK]; /* The same number as CAST spells it. */
    size_t length;
    char group_mark;              /* 0 for none; a space stands for every kind of space. */
    int32_t whole_digits, places; /* What a DECIMAL needs before and after the point. */
    bool has_point, has_exponent;
    bool is_special; /* NaN or infinity. */
    bool is_precise; /* It has digits that a DOUBLE would lose. */
    /* Its spelling says more than its value: leading zeros, a telephone number, an IP address. */
    bool is_code;
} Number;

/* False if the word is no number with this decimal mark, '.' or ','. */
bool number_scan(Word word, char decimal_mark, Number *number);
/* Whether it is a number in any spelling, hexadecimal too. */
bool looks_like_number(Word word);
