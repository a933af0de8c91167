/* formats/gzip/token.h: some literals and then a match, which may be empty.
 *
 *     bits 0-14   the match's distance, less 1
 *     bits 15-23  its length
 *     bits 24-31  how many literals there have been, modulo 256; fewer than 256 are this token's */
#pragma once

#include "base/common.h"

typedef uint32_t Token;

static inline Token make_token(uint32_t literal_count, uint32_t length, uint32_t distance)
{
    return (literal_count << 24) + (length << 15) + distance - 1;
}

static inline uint32_t token_distance(Token token)
{
    return (token & 0x7FFF) + 1;
}

static inline uint32_t token_length(Token token)
{
    return token >> 15 & 0x1FF;
}

static inline uint32_t token_literals(Token token, uint32_t literals_before)
{
    return (uint8_t)((token >> 24) - literals_before);
}
