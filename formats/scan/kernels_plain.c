/* formats/scan/kernels_plain.c: the kernels for any processor, a word at a time. */
#include "base/convert.h"

#define LANES 1
#define TARGET
#define KERNELS kernels_plain
#include "formats/scan/lanes.h"

typedef const char *Block;

static ALWAYS_INLINE Block block_load(const char *bytes)
{
    return bytes;
}

/* The multiplication collects the top bit of each byte in the top byte. */
static ALWAYS_INLINE uint64_t word_high_bits(uint64_t word)
{
    return (word & (uint64_t)EVERY_BYTE(0x80)) * UINT64_C(0x0002040810204081) >> 56;
}

static uint64_t block_equal(Block block, char byte)
{
    const uint64_t low_bits = EVERY_BYTE(0x7F);
    uint64_t differing = 0;
#pragma GCC unroll 8
    for (int i = 0; i < BLOCK_BYTES; i += 8) {
        uint64_t word = load_word(block + i) ^ (uint64_t)EVERY_BYTE(byte);
        differing |= word_high_bits(((word & low_bits) + low_bits) | word) << i;
    }
    return ~differing;
}

/* Not zero if any byte is beyond ASCII. */
static ALWAYS_INLINE uint64_t block_high_bits(Block block)
{
    uint64_t all = 0;
    for (int i = 0; i < BLOCK_BYTES; i += 8)
        all |= load_word(block + i);
    return all & (uint64_t)EVERY_BYTE(0x80);
}

static ALWAYS_INLINE void store_positions(uint32_t *out, uint64_t mask, uint32_t count, uint32_t base,
                                          bool sparse)
{
    (void)count;
    (void)sparse;
    store_positions_by_bits(out, mask, base, 4);
}

#include "formats/scan/lanes_portable.inc"

#include "formats/scan/kernels.inc"
