/* formats/scan/kernels_neon.c: the kernels for 64-bit ARM. */
#include "base/convert.h"

#if defined(__aarch64__)
#include <arm_neon.h>

#define LANES 2
#define TARGET
#define KERNELS kernels_neon
#include "formats/scan/lanes.h"

/* Byte i is in lane i / 4 of part i % 4, so that shifts and inserts can pack the comparisons into a mask. */
typedef uint8x16x4_t Block;

static ALWAYS_INLINE Block block_load(const char *bytes)
{
    return vld4q_u8((const uint8_t *)bytes);
}

static ALWAYS_INLINE uint64_t block_equal(Block block, char byte)
{
    uint8x16_t wanted = vdupq_n_u8((uint8_t)byte);
    uint8x16_t low = vsriq_n_u8(vceqq_u8(block.val[1], wanted), vceqq_u8(block.val[0], wanted), 1);
    uint8x16_t high = vsriq_n_u8(vceqq_u8(block.val[3], wanted), vceqq_u8(block.val[2], wanted), 1);
    uint8x16_t nibbles = vsriq_n_u8(high, low, 2);
    nibbles = vsriq_n_u8(nibbles, nibbles, 4);
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(nibbles), 4)), 0);
}

static ALWAYS_INLINE Block block_or(Block a, Block b)
{
    return (Block){ { a.val[0] | b.val[0], a.val[1] | b.val[1], a.val[2] | b.val[2], a.val[3] | b.val[3] } };
}

static ALWAYS_INLINE bool block_has_high_bit(Block block)
{
    return vmaxvq_u8(block.val[0] | block.val[1] | block.val[2] | block.val[3]) & 0x80;
}

static ALWAYS_INLINE void store_positions(uint32_t *out, uint64_t mask, size_t count, uint32_t base,
                                          uint32_t usual_count)
{
    (void)count;
    if (usual_count <= 2)
        store_positions_by_bits(out, mask, base, 4);
    else
        store_positions_by_bits(out, mask, base, 8);
}

#include "formats/scan/lanes_portable.inc"

#include "formats/scan/kernels.inc"
#endif
