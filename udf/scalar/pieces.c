/* udf/scalar/pieces.c: a separator of one byte is found for a whole block of text at once. Each block starts
 * with a piece, and the end of the text counts as one more separator. */
#include "udf/scalar/pieces.h"

#include "base/simd.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define BLOCK_BYTES 63 /* The mask's last bit is kept for the end of the text. */

static uint32_t cut_one(Bytes *rest, Bytes separator, Text *pieces)
{
    Bytes piece;
    if (!next_piece(rest, separator, &piece))
        rest->data = NULL;
    *pieces = text_of(piece);
    return 1;
}

/* Where the block's pieces end, given where the 64 bytes from the start of `rest` are the separator. */
static ALWAYS_INLINE uint64_t piece_ends(Bytes rest, uint64_t separators)
{
    uint64_t end = UINT64_C(1) << MIN(rest.size, BLOCK_BYTES);
    return (separators & (end - 1)) | (rest.size <= BLOCK_BYTES ? end : 0);
}

static ALWAYS_INLINE Bytes after_pieces(Bytes rest, uint64_t ends)
{
    return bit_width(ends) > rest.size ? (Bytes){ NULL, 0 } : bytes_from(rest, bit_width(ends));
}

/* Both versions return 0 if no piece ends within the block. */
static uint32_t cut_block(Bytes *rest, char separator, Text *pieces)
{
    uint64_t ends = piece_ends(*rest, match_sixty_four(rest->data, separator));
    const char *block = rest->data;
    *rest = after_pieces(*rest, ends);
    uint32_t count = 0;
    for (size_t start = 0; ends; ends &= ends - 1) {
        size_t end = (size_t)__builtin_ctzll(ends);
        pieces[count++] = text_view(block + start, end - start);
        start = end + 1;
    }
    return count;
}

#if defined(__x86_64__)
/* Makes four inline strings with each permutation, and has no branch that depends on a word's length. On
 * words it takes half the time of cut_block(). */
TARGET_AVX512 static uint32_t cut_block_avx512(Bytes *rest, char separator, Text *pieces)
{
    const __m512i counting =
        _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
                         0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    const __m512i fifteen = _mm512_set1_epi8(TEXT_INLINE_MAX), within = _mm512_and_si512(counting, fifteen);
    const __mmask64 tags = 0x8000800080008000;
    const char *block = rest->data;
    __m512i bytes = _mm512_loadu_si512(block);
    uint64_t ends = piece_ends(*rest, _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(separator)));
    *rest = after_pieces(*rest, ends);
    __m512i starts = _mm512_maskz_compress_epi8(ends << 1 | 1, counting);
    __m512i sizes = _mm512_sub_epi8(_mm512_maskz_compress_epi8(ends, counting), starts);
    __m512i which = _mm512_and_si512(_mm512_srli_epi64(counting, 4), fifteen);
    uint32_t count = (uint32_t)__builtin_popcountll(ends);
    for (uint32_t first = 0; first < count; first += 12) {
#pragma GCC unroll 3
        for (uint32_t at = 0; at < 12; at += 4) {
            __m512i size = _mm512_permutexvar_epi8(which, sizes);
            __m512i places = _mm512_add_epi8(_mm512_permutexvar_epi8(which, starts), within);
            __m512i texts =
                _mm512_maskz_permutexvar_epi8(_mm512_cmplt_epu8_mask(within, size), places, bytes);
            _mm512_storeu_si512(pieces + first + at, _mm512_mask_mov_epi8(texts, tags, size));
            which = _mm512_add_epi8(which, _mm512_set1_epi8(4));
        }
    }
    uint64_t too_long = _bzhi_u64(_mm512_cmpgt_epu8_mask(sizes, fifteen), count);
    for (; too_long; too_long &= too_long - 1) {
        Text *piece = &pieces[__builtin_ctzll(too_long)];
        size_t end = (size_t)__builtin_ctzll(_pdep_u64(too_long, ends));
        *piece = text_long(block + end - piece->tag, piece->tag);
    }
    return count;
}
#endif

static ALWAYS_INLINE uint32_t cut_best_block(Bytes *rest, char separator, Text *pieces)
{
#if defined(__x86_64__)
    if (simd_level == SIMD_AVX512)
        return cut_block_avx512(rest, separator, pieces);
#endif
    return cut_block(rest, separator, pieces);
}

uint32_t cut_pieces(Bytes *rest, Bytes separator, Text *pieces, uint32_t room)
{
    uint32_t count = 0;
    while (rest->data && room - count >= PIECES_LEAST_ROOM) {
        uint32_t taken = separator.size == 1 ? cut_best_block(rest, separator.data[0], pieces + count) : 0;
        count += taken ? taken : cut_one(rest, separator, pieces + count);
    }
    return count;
}
