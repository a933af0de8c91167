/* formats/gzip/codes.h: the Huffman codes of one deflate block (RFC 1951). Bits come lowest first. */
#pragma once

#include "formats/gzip/token.h"

#define LONGEST_CODE 15
#define END_OF_BLOCK 256
#define LITERAL_SYMBOLS 288 /* Literals, the end of the block, and the lengths of matches. */
#define DISTANCE_SYMBOLS 32
#define STEP_BITS 12
#define DISTANCE_BITS 9

typedef struct Code {
    uint16_t counts[LONGEST_CODE + 1]; /* Of the symbols of each length. */
    uint16_t symbols[LITERAL_SYMBOLS]; /* In the order of their codes. */
    int32_t unused;                    /* Negative if the lengths ask for more codes than there are. */
} Code;

void code_build(Code *code, const uint8_t *lengths, uint32_t count);
/* The symbol that `bits` start with, or -1. Adds its length to *position. */
int code_decode(const Code *code, uint64_t bits, uint64_t *position);

/* A length or a distance is its symbol's base plus some extra bits. A symbol that is neither has base 0. */
typedef struct Range {
    uint16_t base, extra_bits;
} Range;

Range length_range(int symbol);
Range distance_range(int symbol);

/* What the next STEP_BITS bits start with: a literal, a match, or a literal and one of those. Two steps add
 * up as words.
 *
 *     bits 0-7    how many bits it takes
 *     bits 8-15   how many of those are codes; the rest are extra bits, to be added to the token
 *     bits 16-31  its literals
 *     bits 32-63  its token, with the count of its literals */
typedef uint64_t Step;

/* Flags among the count of code bits. */
#define STEP_LENGTH_ONLY (0x40 << 8) /* The extra bits are a length's, and a distance's step follows. */
#define STEP_UNKNOWN (0x80 << 8)     /* The code is too long for the table, or ends the block. */

static inline Step make_step(uint32_t code_bits, uint32_t extra_bits, Token token)
{
    return (code_bits + extra_bits) | code_bits << 8 | (Step)token << 32;
}

static inline unsigned step_bits(Step step)
{
    return (uint8_t)step;
}

static inline unsigned step_code_bits(Step step)
{
    return step >> 8 & 0x3F;
}

static inline uint16_t step_literals(Step step)
{
    return (uint16_t)(step >> 16);
}

static inline Token step_token(Step step)
{
    return (Token)(step >> 32);
}

typedef struct BlockCodes {
    Code literals, distances;
    Step steps[1 << STEP_BITS];
    Step distance_steps[1 << DISTANCE_BITS];
} BlockCodes;

void block_codes_make_steps(BlockCodes *codes);
