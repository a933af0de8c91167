/* formats/scan/kernels_avx512.c: the kernels for AVX-512. */
#include "base/simd.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define LANES 8
#define TARGET TARGET_AVX512
#define KERNELS kernels_avx512
#define INTRINSIC(name) _mm512_##name
#include "formats/scan/lanes.h"

typedef __m512i Register;
typedef __m512i Block;

#include "formats/scan/lanes_x86.inc"

TARGET static ALWAYS_INLINE Block block_load(const char *bytes)
{
    return _mm512_loadu_si512(bytes);
}

TARGET static ALWAYS_INLINE uint64_t block_equal(Block block, char byte)
{
    return _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8(byte));
}

TARGET static ALWAYS_INLINE Block block_or(Block a, Block b)
{
    return a | b;
}

TARGET static ALWAYS_INLINE bool block_has_high_bit(Block block)
{
    return _mm512_movepi8_mask(block);
}

TARGET static ALWAYS_INLINE void store_sixteen(uint32_t *out, __m128i offsets, uint32_t base)
{
    _mm512_storeu_si512(out, _mm512_add_epi32(_mm512_cvtepu8_epi32(offsets), _mm512_set1_epi32((int)base)));
}

TARGET static ALWAYS_INLINE void store_positions(uint32_t *out, uint64_t mask, size_t count, uint32_t base,
                                                 uint32_t usual_count)
{
    (void)usual_count;
    const Lanes counting = 0x0706050403020100 + (Lanes){ 0, 1, 2, 3, 4, 5, 6, 7 } * EVERY_BYTE(8);
    /* Merging into the source avoids a false dependency on the destination in AMD's zeroing form. */
    __m512i offsets = _mm512_mask_compress_epi8((__m512i)counting, mask, (__m512i)counting);
    store_sixteen(out, _mm512_castsi512_si128(offsets), base);
    if (count <= 16)
        return;
    store_sixteen(out + 16, _mm512_extracti32x4_epi32(offsets, 1), base);
    if (count <= 32)
        return;
    store_sixteen(out + 32, _mm512_extracti32x4_epi32(offsets, 2), base);
    store_sixteen(out + 48, _mm512_extracti32x4_epi32(offsets, 3), base);
}

TARGET static ALWAYS_INLINE __m512i join_halves(__m256i low, __m256i high)
{
    return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

TARGET static ALWAYS_INLINE Lanes lanes_load_strided(const uint32_t *words, size_t stride)
{
    return (Lanes)join_halves(load_four_strided(words, stride),
                              load_four_strided(words + 4 * stride, stride));
}

TARGET static ALWAYS_INLINE __m512i load_four_fields(const char *text, const uint32_t *offsets, size_t stride)
{
    return join_halves(load_two_fields(text, offsets, stride),
                       load_two_fields(text, offsets + 4 * stride, stride));
}

TARGET static ALWAYS_INLINE WordPair lanes_load_pairs(const char *text, const uint32_t *offsets,
                                                      size_t stride)
{
    return interleave(load_four_fields(text, offsets, stride),
                      load_four_fields(text, offsets + stride, stride));
}

TARGET static ALWAYS_INLINE void lanes_store_pairs(int64_t *out, WordPair pair)
{
    __m512i first = (__m512i)pair.first, second = (__m512i)pair.second;
    __m512i low = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
    __m512i high = _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15);
    _mm512_storeu_si512(out, _mm512_permutex2var_epi64(first, low, second));
    _mm512_storeu_si512(out + 8, _mm512_permutex2var_epi64(first, high, second));
}

TARGET static ALWAYS_INLINE void lanes_store_bytes(uint8_t *out, Lanes lanes)
{
    _mm_storel_epi64((__m128i *)out, _mm512_cvtepi64_epi8((__m512i)lanes));
}

TARGET static ALWAYS_INLINE bool lanes_any(Lanes lanes)
{
    return _mm512_test_epi64_mask((__m512i)lanes, (__m512i)lanes) != 0;
}

TARGET static ALWAYS_INLINE uint64_t lanes_signs(Lanes lanes)
{
    return _mm512_movepi64_mask((__m512i)lanes);
}

TARGET static ALWAYS_INLINE Lanes lanes_of_bits(uint64_t bits)
{
    return (Lanes)_mm512_movm_epi64((__mmask8)bits);
}

TARGET static ALWAYS_INLINE Lanes lanes_power_of_ten(Lanes exponents)
{
    __m512i powers = _mm512_setr_epi64(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000);
    return (Lanes)_mm512_permutexvar_epi64((__m512i)exponents, powers);
}

#include "formats/scan/kernels.inc"
#endif
