#include "formats/gzip/codes.h"

#define LONGEST_MATCH_SYMBOL 285
#define LAST_DISTANCE_SYMBOL 29

void code_build(Code *code, const uint8_t *lengths, uint32_t count)
{
    uint16_t places[LONGEST_CODE + 2] = { 0 };
    memset(code->counts, 0, sizeof code->counts);
    for (uint32_t i = 0; i < count; i++)
        code->counts[lengths[i]]++;
    code->unused = 1;
    for (int length = 1; length <= LONGEST_CODE; length++) {
        places[length + 1] = places[length] + code->counts[length];
        code->unused = 2 * code->unused - code->counts[length];
    }
    places[0] = places[LONGEST_CODE + 1];
    for (uint32_t i = 0; i < count; i++)
        code->symbols[places[lengths[i]]++] = (uint16_t)i;
}

int code_decode(const Code *code, uint64_t bits, uint64_t *position)
{
    /* `rank` is how far the bits so far lie past the first code of their length. */
    for (uint32_t length = 1, rank = 0, shorter = 0; length <= LONGEST_CODE; length++, bits >>= 1) {
        rank = 2 * rank + (bits & 1);
        if (rank < code->counts[length]) {
            *position += length;
            return code->symbols[shorter + rank];
        }
        rank -= code->counts[length];
        shorter += code->counts[length];
    }
    return -1;
}

Range length_range(int symbol)
{
    int index = symbol - END_OF_BLOCK - 1, extra = MAX(index / 4 - 1, 0);
    if (index < 0 || symbol >= LONGEST_MATCH_SYMBOL)
        return (Range){ symbol == LONGEST_MATCH_SYMBOL ? 258 : 0, 0 };
    return (Range){ (uint16_t)(3 + ((index - 4 * extra) << extra)), (uint16_t)extra };
}

Range distance_range(int symbol)
{
    int extra = MAX(symbol / 2 - 1, 0);
    if (symbol < 0 || symbol > LAST_DISTANCE_SYMBOL)
        return (Range){ 0 };
    return (Range){ (uint16_t)(1 + ((symbol - 2 * extra) << extra)), (uint16_t)extra };
}

/* A symbol, with its code as it lies in the input. */
typedef struct Spelt {
    uint16_t symbol, bits, length;
} Spelt;

/* Lists the symbols of at most `longest` bits, the shortest first. */
static uint32_t spell_symbols(const Code *code, uint16_t longest, Spelt *spelt)
{
    uint32_t count = 0, bits = 0;
    for (uint16_t length = 1; length <= longest; length++) {
        for (uint32_t i = 0; i < code->counts[length]; i++, count++) {
            spelt[count] = (Spelt){ code->symbols[count], (uint16_t)bits, length };
            /* Counts up from the far end, since a code's first bit is its highest. */
            uint32_t carry = 1U << bit_width(~bits & ((1U << length) - 1)) >> 1;
            bits = (bits & (carry - 1)) | carry;
        }
    }
    return count;
}

/* Sets every entry of a table of `width` bits that starts with the code. */
static void fill_steps(Step *steps, uint32_t width, uint32_t bits, uint32_t length, Step step)
{
    for (uint32_t at = bits; at < 1U << width; at += 1U << length)
        steps[at] = step;
}

static Step distance_step(Spelt spelt)
{
    Range range = distance_range(spelt.symbol);
    return range.base ? make_step(spelt.length, range.extra_bits, make_token(0, 0, range.base))
                      : STEP_UNKNOWN;
}

/* A length's symbol stands for whole matches where its extra bits and a distance's code fit too. */
static void fill_matches(BlockCodes *codes, Spelt spelt)
{
    Range range = length_range(spelt.symbol);
    uint32_t width = spelt.length + range.extra_bits;
    Step alone = make_step(spelt.length, range.extra_bits, make_token(0, range.base, 1)) | STEP_LENGTH_ONLY;
    for (uint32_t rest = 0; range.base && rest < 1U << (STEP_BITS - spelt.length); rest++) {
        uint32_t extra = rest & ((1U << range.extra_bits) - 1);
        Step distance = codes->distance_steps[(rest >> range.extra_bits) % (1 << DISTANCE_BITS)];
        Step whole = make_step(width, 0, make_token(0, range.base + extra, 1)) + distance;
        codes->steps[spelt.bits | rest << spelt.length] = (uint16_t)whole >> 8 <= STEP_BITS ? whole : alone;
    }
}

/* Goes down, since what follows a literal lies lower in the table and must not be a pair yet. */
static void pair_literals(Step *steps)
{
    for (uint32_t at = 1 << STEP_BITS; at-- > 0;) {
        Step first = steps[at], second = steps[at >> step_code_bits(first)];
        Step literal = step_literals(second), pair = first + second + (literal << 24) - (literal << 16);
        bool is_literal = token_literals(step_token(first), 0);
        steps[at] = (is_literal & ((uint16_t)pair >> 8 <= STEP_BITS)) ? pair : first;
    }
}

void block_codes_make_steps(BlockCodes *codes)
{
    Spelt spelt[LITERAL_SYMBOLS];
    fill_steps(codes->distance_steps, DISTANCE_BITS, 0, 0, STEP_UNKNOWN);
    for (uint32_t i = 0, count = spell_symbols(&codes->distances, DISTANCE_BITS, spelt); i < count; i++)
        fill_steps(codes->distance_steps, DISTANCE_BITS, spelt[i].bits, spelt[i].length,
                   distance_step(spelt[i]));
    fill_steps(codes->steps, STEP_BITS, 0, 0, STEP_UNKNOWN);
    for (uint32_t i = 0, count = spell_symbols(&codes->literals, STEP_BITS, spelt); i < count; i++) {
        Step literal = make_step(spelt[i].length, 0, make_token(1, 0, 1)) | (Step)spelt[i].symbol << 16;
        if (spelt[i].symbol < END_OF_BLOCK)
            fill_steps(codes->steps, STEP_BITS, spelt[i].bits, spelt[i].length, literal);
        else
            fill_matches(codes, spelt[i]);
    }
    pair_literals(codes->steps);
}
