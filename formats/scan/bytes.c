/* formats/scan/bytes.c: each byte is judged by itself and its predecessors, so that the loops vectorise. */
#include "formats/scan/bytes.h"

#include "base/byte_match.h"
#include "base/simd.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define STRETCH_BYTES 192 /* Whole vectors, yet few enough to count in a byte. */
#define UTF8_LOOK_BACK 3
#define VECTOR_BYTES 64

static ALWAYS_INLINE uint8_t count_in_stretch(const char *text, size_t size)
{
    uint8_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += (text[i] == '\n') | ((text[i] == '\r') & (text[i + 1] != '\n'));
    return count;
}

SIMD_KERNEL(size_t, count_followed, (const char *text, size_t size), (text, size))
{
    size_t count = 0, at = 0;
    for (; at + STRETCH_BYTES <= size; at += STRETCH_BYTES)
        count += count_in_stretch(text + at, STRETCH_BYTES);
    return count + count_in_stretch(text + at, size - at);
}

size_t count_line_ends(const char *text, size_t size)
{
    return size ? count_followed(text, size - 1) + (text[size - 1] == '\n' || text[size - 1] == '\r') : 0;
}

static ALWAYS_INLINE uint8_t excess(uint8_t byte, uint8_t bound)
{
    return MAX(byte, bound) - bound;
}

static ALWAYS_INLINE uint8_t least(uint8_t a, uint8_t b)
{
    return MIN(a, b);
}

/* Not zero if `byte` cannot follow the three before it. Written without comparisons, it is twice as fast. */
static ALWAYS_INLINE uint8_t is_misplaced(uint8_t third, uint8_t second, uint8_t last, uint8_t byte)
{
    /* In the top bit: a lead byte (from C0, E0 or F0 up) calls for a continuation; and this is one. */
    uint8_t must_continue = excess(last, 0x40) | excess(second, 0x60) | excess(third, 0x70);
    uint8_t continues = byte & ~(uint8_t)(byte + byte);
    /* Each is zero for what is forbidden. */
    uint8_t overlong =
        least(least((byte ^ 0xC0) & 0xFE, (last ^ 0xE0) | (byte & 0x20)), (last ^ 0xF0) | (byte & 0x30));
    uint8_t surrogate = (last ^ 0xED) | (~byte & 0x20);
    uint8_t too_large = (last ^ 0xF4) | ((uint8_t)(byte - 0x90) & 0x80);
    return ((must_continue ^ continues) & 0x80) | excess(byte, 0xF4) |
           (least(least(overlong, surrogate), least(too_large, 1)) ^ 1);
}

static ALWAYS_INLINE uint8_t misplaced_in_stretch(const uint8_t *bytes, size_t size)
{
    uint8_t any = 0;
    for (const uint8_t *at = bytes; at < bytes + size; at++)
        any |= is_misplaced(at[-3], at[-2], at[-1], at[0]);
    return any;
}

/* Of all but the first few bytes. The last vector overlaps the others, so that none is left to a
 * byte loop. */
SIMD_KERNEL(bool, any_misplaced, (const uint8_t *bytes, size_t size), (bytes, size))
{
    size_t vectors = (size - UTF8_LOOK_BACK) / VECTOR_BYTES;
    return misplaced_in_stretch(bytes + UTF8_LOOK_BACK, vectors * VECTOR_BYTES) |
           misplaced_in_stretch(bytes + size - VECTOR_BYTES, VECTOR_BYTES);
}

#if defined(__x86_64__)
/* What can be wrong with a pair of bytes. Three of its nibbles each allow some of these faults, and it has
 * those that all three allow (Keiser and Lemire). */
enum {
    LONE_LEAD = 1,
    LONE_TAIL = 2,
    OVERLONG_2 = 4,
    OVERLONG_3 = 8,
    SURROGATE = 16,
    WRONG_4_LOW = 32,  /* After F0, or F5 and up: 80 to 8F. */
    WRONG_4_HIGH = 64, /* After F4 and up: 90 to BF. */
    TWO_TAILS = 128,   /* Right only in a third or fourth place. */
    ANY_LOW = LONE_LEAD | LONE_TAIL | TWO_TAILS,
    ANY_TAIL = LONE_TAIL | OVERLONG_2 | TWO_TAILS,
    WRONG_4 = WRONG_4_LOW | WRONG_4_HIGH,
};

/* clang-format off */
static const uint8_t faults_by_nibble[3][16] = {
    { LONE_TAIL, LONE_TAIL, LONE_TAIL, LONE_TAIL, LONE_TAIL, LONE_TAIL, LONE_TAIL, LONE_TAIL,
      TWO_TAILS, TWO_TAILS, TWO_TAILS, TWO_TAILS,
      LONE_LEAD | OVERLONG_2, LONE_LEAD, LONE_LEAD | OVERLONG_3 | SURROGATE, LONE_LEAD | WRONG_4 },
    { ANY_LOW | OVERLONG_2 | OVERLONG_3 | WRONG_4_LOW, ANY_LOW | OVERLONG_2, ANY_LOW, ANY_LOW,
      ANY_LOW | WRONG_4_HIGH, ANY_LOW | WRONG_4, ANY_LOW | WRONG_4, ANY_LOW | WRONG_4,
      ANY_LOW | WRONG_4, ANY_LOW | WRONG_4, ANY_LOW | WRONG_4, ANY_LOW | WRONG_4,
      ANY_LOW | WRONG_4, ANY_LOW | WRONG_4 | SURROGATE, ANY_LOW | WRONG_4, ANY_LOW | WRONG_4 },
    { LONE_LEAD, LONE_LEAD, LONE_LEAD, LONE_LEAD, LONE_LEAD, LONE_LEAD, LONE_LEAD, LONE_LEAD,
      ANY_TAIL | OVERLONG_3 | WRONG_4_LOW, ANY_TAIL | OVERLONG_3 | WRONG_4_HIGH,
      ANY_TAIL | SURROGATE | WRONG_4_HIGH, ANY_TAIL | SURROGATE | WRONG_4_HIGH,
      LONE_LEAD, LONE_LEAD, LONE_LEAD, LONE_LEAD },
};
/* clang-format on */

TARGET_AVX2 static ALWAYS_INLINE __m256i allowed_faults(size_t table, __m256i nibbles)
{
    return _mm256_shuffle_epi8(
        _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)faults_by_nibble[table])),
        nibbles & _mm256_set1_epi8(15));
}

TARGET_AVX2 static ALWAYS_INLINE __m256i faults_at(const uint8_t *at)
{
    __m256i last = _mm256_loadu_si256((const void *)(at - 1));
    __m256i faults = allowed_faults(0, _mm256_srli_epi16(last, 4)) & allowed_faults(1, last) &
                     allowed_faults(2, _mm256_srli_epi16(_mm256_loadu_si256((const void *)at), 4));
    __m256i must_continue =
        _mm256_subs_epu8(_mm256_loadu_si256((const void *)(at - 2)), _mm256_set1_epi8(0x60)) |
        _mm256_subs_epu8(_mm256_loadu_si256((const void *)(at - 3)), _mm256_set1_epi8(0x70));
    return faults ^ (must_continue & _mm256_set1_epi8((char)TWO_TAILS));
}

/* As any_misplaced(), in under half its time with AVX2. A byte that is never valid may show only at the next.
 */
TARGET_AVX2 static bool any_misplaced_by_table(const uint8_t *bytes, size_t size)
{
    __m256i any = faults_at(bytes + size - sizeof any);
    for (size_t at = UTF8_LOOK_BACK; at + sizeof any <= size; at += sizeof any)
        any |= faults_at(bytes + at);
    return !_mm256_testz_si256(any, any);
}
#endif

static bool has_fault_within(const uint8_t *bytes, size_t size)
{
#if defined(__x86_64__)
    if (simd_level == SIMD_AVX2)
        return any_misplaced_by_table(bytes, size);
#endif
    return any_misplaced(bytes, size);
}

static size_t count_ascii(const char *text, size_t size)
{
    size_t at = 0;
    while (at + 8 <= size && !(load_word(text + at) & HIGH_BITS))
        at += 8;
    while (at < size && (uint8_t)text[at] < 0x80)
        at++;
    return at;
}

/* Takes whatever lies outside the text for ASCII. */
static size_t find_misplaced(const uint8_t *bytes, size_t size, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        uint8_t third = i >= 3 ? bytes[i - 3] : 0, second = i >= 2 ? bytes[i - 2] : 0;
        uint8_t last = i >= 1 ? bytes[i - 1] : 0, byte = i < size ? bytes[i] : 0;
        if ((third | second | last | byte) >= 0x80 && is_misplaced(third, second, last, byte))
            return i;
    }
    return SIZE_MAX;
}

size_t find_invalid_utf8(const char *text, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)text;
    size_t from = count_ascii(text, size);
    if (from == size)
        return SIZE_MAX;
    if (size >= UTF8_LOOK_BACK + VECTOR_BYTES && find_misplaced(bytes, size, 0, UTF8_LOOK_BACK) == SIZE_MAX &&
        !has_fault_within(bytes, size))
        from = size - 1;
    return find_misplaced(bytes, size, from, size + 1);
}
