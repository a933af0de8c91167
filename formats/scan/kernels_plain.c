/* formats/scan/kernels_plain.c: the kernels for any processor, a word at a time. */
#include "base/convert.h"

#define LANES 1
#define TARGET
#define KERNELS kernels_plain
#include "formats/scan/lanes.h"

typedef struct Block {
    uint64_t words[BLOCK_BYTES / 8];
} Block;

static ALWAYS_INLINE Block block_load(const char *bytes)
{
    Block block;
    memcpy(&block, bytes, sizeof block);
    return block;
}

static ALWAYS_INLINE uint64_t block_equal(Block block, char byte)
{
    const uint64_t low_bits = EVERY_BYTE(0x7F);
    uint64_t mask = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < COUNT_OF(block.words); i++) {
        uint64_t word = block.words[i] ^ (uint64_t)EVERY_BYTE(byte);
        uint64_t zeros = ~(((word & low_bits) + low_bits) | word | low_bits);
        /* The product collects each byte's top bit in the top byte. */
        mask |= zeros * UINT64_C(0x0002040810204081) >> 56 << 8 * i;
    }
    return mask;
}

static ALWAYS_INLINE Block block_or(Block a, Block b)
{
    for (size_t i = 0; i < COUNT_OF(a.words); i++)
        a.words[i] |= b.words[i];
    return a;
}

static ALWAYS_INLINE bool block_has_high_bit(Block block)
{
    uint64_t all = 0;
    for (size_t i = 0; i < COUNT_OF(block.words); i++)
        all |= block.words[i];
    return all & (uint64_t)EVERY_BYTE(0x80);
}

static ALWAYS_INLINE void store_positions(uint32_t *out, uint64_t mask, size_t count, uint32_t base,
                                          uint32_t usual_count)
{
    (void)count;
    (void)usual_count;
    store_positions_by_bits(out, mask, base, 4);
}

#include "formats/scan/lanes_portable.inc"

#include "formats/scan/kernels.inc"
