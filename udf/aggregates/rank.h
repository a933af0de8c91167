/* udf/aggregates/rank.h: values of up to eight bytes as unsigned integers that order as they do. */
#pragma once

#include "base/compare.h"

#define RANK_SIGN (UINT64_C(1) << 63)

static inline bool type_has_rank(Type type)
{
    return type_width(type) == 8;
}

/* `word` is the bytes of a double or of an integer. */
static inline uint64_t rank_of_word(uint64_t word, bool is_double)
{
    return is_double ? double_rank(double_with_bits(word)) : word ^ RANK_SIGN;
}

static inline uint64_t word_of_rank(uint64_t rank, bool is_double)
{
    return is_double && rank < RANK_SIGN ? ~rank : rank ^ RANK_SIGN;
}
