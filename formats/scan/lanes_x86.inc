/* formats/scan/lanes_x86.inc: the primitives that AVX2 and AVX-512 share; lanes_portable.inc says what each
 * does. Needs Register, and INTRINSIC() to give an intrinsic the register's width. */

/* Rows are fetched by single loads, here and in load_two_fields(). Gather instructions are microcoded on AMD,
 * and on Intel since the Downfall fix. */
TARGET static ALWAYS_INLINE __m256i load_four_strided(const uint32_t *words, size_t stride)
{
    __m256i lanes[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        lanes[i] = _mm256_set1_epi64x((int64_t)load_word(words + i * stride));
    return _mm256_blend_epi32(_mm256_blend_epi32(lanes[0], lanes[1], 0x0C),
                              _mm256_blend_epi32(lanes[2], lanes[3], 0xC0), 0xF0);
}

/* Rows 0 and 2. */
TARGET static ALWAYS_INLINE __m256i load_two_fields(const char *text, const uint32_t *offsets, size_t stride)
{
    return _mm256_loadu2_m128i((const __m128i *)(text + offsets[2 * stride]),
                               (const __m128i *)(text + offsets[0]));
}

TARGET static ALWAYS_INLINE WordPair interleave(Register a, Register b)
{
    return (WordPair){ (Lanes)INTRINSIC(unpacklo_epi64)(a, b), (Lanes)INTRINSIC(unpackhi_epi64)(a, b) };
}

TARGET static ALWAYS_INLINE Lanes lanes_shift_up(Lanes lanes, Lanes bits)
{
    return (Lanes)INTRINSIC(sllv_epi64)((Register)lanes, (Register)bits);
}

TARGET static ALWAYS_INLINE Lanes lanes_shift_down(Lanes lanes, Lanes bits)
{
    return (Lanes)INTRINSIC(srlv_epi64)((Register)lanes, (Register)bits);
}

TARGET static ALWAYS_INLINE Lanes lanes_multiply_32(Lanes a, Lanes b)
{
    return (Lanes)INTRINSIC(mul_epu32)((Register)a, (Register)b);
}

TARGET static ALWAYS_INLINE Lanes lanes_sum_bytes(Lanes lanes)
{
    return (Lanes)INTRINSIC(sad_epu8)((Register)lanes, (Register){ 0 });
}

TARGET static ALWAYS_INLINE Lanes lanes_join_digits(Lanes digits)
{
    return (Lanes)INTRINSIC(maddubs_epi16)((Register)digits, INTRINSIC(set1_epi16)(1 << 8 | 10));
}

TARGET static ALWAYS_INLINE Lanes lanes_join_pairs(Lanes pairs)
{
    return (Lanes)INTRINSIC(madd_epi16)((Register)pairs, INTRINSIC(set1_epi32)(1 << 16 | 100));
}
