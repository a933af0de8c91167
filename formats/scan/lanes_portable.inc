/* formats/scan/lanes_portable.inc: the primitives that plain C and NEON share. It defines what each does. */

/* The word at each of words[0], words[stride], ... */
static ALWAYS_INLINE Lanes lanes_load_strided(const uint32_t *words, size_t stride)
{
    Lanes lanes = { 0 };
    for (int i = 0; i < LANES; i++)
        lanes[i] = (int64_t)load_word(words + i * stride);
    return lanes;
}

/* The 16 bytes at each of text + offsets[0], text + offsets[stride], ... */
static ALWAYS_INLINE WordPair lanes_load_pairs(const char *text, const uint32_t *offsets, size_t stride)
{
    WordPair pair = { { 0 }, { 0 } };
    for (int i = 0; i < LANES; i++) {
        pair.first[i] = (int64_t)load_word(text + offsets[i * stride]);
        pair.second[i] = (int64_t)load_word(text + offsets[i * stride] + 8);
    }
    return pair;
}

static ALWAYS_INLINE void lanes_store_pairs(int64_t *out, WordPair pair)
{
    for (size_t i = 0; i < LANES; i++) {
        out[2 * i] = pair.first[i];
        out[2 * i + 1] = pair.second[i];
    }
}

/* Each lane is below 128. */
static ALWAYS_INLINE void lanes_store_bytes(uint8_t *out, Lanes lanes)
{
    for (int i = 0; i < LANES; i++)
        out[i] = (uint8_t)lanes[i];
}

static ALWAYS_INLINE bool lanes_any(Lanes lanes)
{
    int64_t any = 0;
    for (int i = 0; i < LANES; i++)
        any |= lanes[i];
    return any != 0;
}

/* Both shifts give 0 for a count that is negative or above 63. */
static ALWAYS_INLINE Lanes lanes_shift_up(Lanes lanes, Lanes bits)
{
    return (Lanes)((UnsignedLanes)lanes << (UnsignedLanes)(bits & 63)) & ((bits & ~63) == 0);
}

static ALWAYS_INLINE Lanes lanes_shift_down(Lanes lanes, Lanes bits)
{
    return (Lanes)((UnsignedLanes)lanes >> (UnsignedLanes)(bits & 63)) & ((bits & ~63) == 0);
}

/* Multiplies the low halves. */
static ALWAYS_INLINE Lanes lanes_multiply_32(Lanes a, Lanes b)
{
    return wrapping_product(a & UINT32_MAX, b & UINT32_MAX);
}

/* Of bytes that are 0 or 1. */
static ALWAYS_INLINE Lanes lanes_sum_bytes(Lanes lanes)
{
    return shifted_down(wrapping_product(lanes, lanes_of(EVERY_BYTE(1))), 56);
}

/* Eight digits from 0 to 9, as four numbers of two digits. */
static ALWAYS_INLINE Lanes lanes_join_digits(Lanes digits)
{
    return shifted_down(wrapping_product(digits, lanes_of(10 << 8 | 1)), 8) & 0x00FF00FF00FF00FF;
}

/* Those four as two numbers of four digits. */
static ALWAYS_INLINE Lanes lanes_join_pairs(Lanes pairs)
{
    return shifted_down(wrapping_product(pairs, lanes_of(100 << 16 | 1)), 16) & 0x0000FFFF0000FFFF;
}

/* 10 to the power of the low three bits. */
static ALWAYS_INLINE Lanes lanes_power_of_ten(Lanes exponents)
{
    for (int i = 0; i < LANES; i++)
        exponents[i] = (int64_t)powers_of_ten[exponents[i] & 7];
    return exponents;
}

/* Bit i is the top bit of lane i. */
static ALWAYS_INLINE uint64_t lanes_signs(Lanes lanes)
{
    uint64_t signs = 0;
    for (int i = 0; i < LANES; i++)
        signs |= (uint64_t)lanes[i] >> 63 << i;
    return signs;
}

/* Lane i is all ones if bit i is set. */
static ALWAYS_INLINE Lanes lanes_of_bits(uint64_t bits)
{
    Lanes lanes = { 0 };
    for (int i = 0; i < LANES; i++)
        lanes[i] = -(int64_t)(bits >> i & 1);
    return lanes;
}
