/* formats/scan/kernels_avx2.c: the kernels for AVX2. */
#include "base/set_bits.h"
#include "base/simd.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define LANES 4
#define TARGET TARGET_AVX2
#define KERNELS kernels_avx2
#define INTRINSIC(name) _mm256_##name
#include "formats/scan/lanes.h"

typedef __m256i Register;

typedef struct Block {
    __m256i low, high;
} Block;

#include "formats/scan/lanes_x86.inc"

TARGET static ALWAYS_INLINE Block block_load(const char *bytes)
{
    return (Block){ _mm256_loadu_si256((const __m256i *)bytes),
                    _mm256_loadu_si256((const __m256i *)bytes + 1) };
}

TARGET static ALWAYS_INLINE uint64_t block_equal(Block block, char byte)
{
    __m256i wanted = _mm256_set1_epi8(byte);
    uint64_t low = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(block.low, wanted));
    uint64_t high = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(block.high, wanted));
    return low | high << 32;
}

TARGET static ALWAYS_INLINE Block block_or(Block a, Block b)
{
    return (Block){ a.low | b.low, a.high | b.high };
}

TARGET static ALWAYS_INLINE bool block_has_high_bit(Block block)
{
    return _mm256_movemask_epi8(block.low | block.high);
}

TARGET static ALWAYS_INLINE void store_positions(uint32_t *out, uint64_t mask, size_t count, uint32_t base,
                                                 uint32_t usual_count)
{
    (void)count;
    if (usual_count <= 2) {
        store_positions_by_bits(out, mask, base, 4);
    } else if (usual_count <= 6) {
        store_positions_by_bits(out, mask, base, 8);
    } else {
        EightNumbers bases = (EightNumbers){ 0 } + base;
#pragma GCC unroll 8
        for (uint32_t bit = 0; bit < BLOCK_BYTES; bit += 8)
            out = store_set_bits(out, (uint8_t)(mask >> bit), &bases);
    }
}

TARGET static ALWAYS_INLINE Lanes lanes_load_strided(const uint32_t *words, size_t stride)
{
    return (Lanes)load_four_strided(words, stride);
}

TARGET static ALWAYS_INLINE WordPair lanes_load_pairs(const char *text, const uint32_t *offsets,
                                                      size_t stride)
{
    return interleave(load_two_fields(text, offsets, stride),
                      load_two_fields(text, offsets + stride, stride));
}

TARGET static ALWAYS_INLINE void lanes_store_pairs(int64_t *out, WordPair pair)
{
    WordPair rows = interleave((__m256i)pair.first, (__m256i)pair.second);
    __m256i even = (__m256i)rows.first, odd = (__m256i)rows.second;
    _mm256_storeu_si256((__m256i *)out, _mm256_permute2x128_si256(even, odd, 0x20));
    _mm256_storeu_si256((__m256i *)out + 1, _mm256_permute2x128_si256(even, odd, 0x31));
}

TARGET static ALWAYS_INLINE void lanes_store_bytes(uint8_t *out, Lanes lanes)
{
    __m256i halves = _mm256_permutevar8x32_epi32((__m256i)lanes, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0));
    int bytes =
        _mm_cvtsi128_si32(_mm_shuffle_epi8(_mm256_castsi256_si128(halves), _mm_set1_epi32(0x0C080400)));
    memcpy(out, &bytes, sizeof bytes);
}

TARGET static ALWAYS_INLINE bool lanes_any(Lanes lanes)
{
    return !_mm256_testz_si256((__m256i)lanes, (__m256i)lanes);
}

TARGET static ALWAYS_INLINE uint64_t lanes_signs(Lanes lanes)
{
    return (uint32_t)_mm256_movemask_pd((__m256d)lanes);
}

TARGET static ALWAYS_INLINE Lanes lanes_of_bits(uint64_t bits)
{
    return (lanes_of((int64_t)bits) & (Lanes){ 1, 2, 4, 8 }) != 0;
}

TARGET static ALWAYS_INLINE Lanes lanes_power_of_ten(Lanes exponents)
{
    __m256i powers = _mm256_setr_epi32(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000);
    return (Lanes)_mm256_permutevar8x32_epi32(powers, (__m256i)exponents) & UINT32_MAX;
}

#include "formats/scan/kernels.inc"
#endif
