/* udf/scalar/split.c: cutting text at a literal separator. */
#include "base/simd.h"
#include "udf/scalar/characters.h"
#include "udf/scalar/families.h"
#include "udf/scalar/list_builder.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

/* Room for a list of the pieces of `size` bytes, and for the whole blocks that are stored past their end. */
static size_t scratch_items(size_t size)
{
    return size + 1 + 64;
}

/* Both versions copy `text` to `kept` without its separators, note in `ends` how many bytes were kept before
 * each separator, and return how many separators there were. */
static uint32_t squeeze_by_sixteen(Bytes text, char separator, char *kept, uint32_t *ends)
{
    uint32_t count = 0;
    for (size_t at = 0; at < text.size; at += 16) {
        uint32_t found = match_sixteen(text.data + at, separator) & ((1U << MIN(text.size - at, 16U)) - 1);
        memcpy(kept + at - count, text.data + at, 16);
        for (; found; found &= found - 1) {
            size_t place = at + (size_t)__builtin_ctz(found);
            ends[count] = (uint32_t)place - count;
            memcpy(kept + place - count, text.data + place + 1, 16);
            count++;
        }
    }
    return count;
}

#if defined(__x86_64__)
/* Has no branch that depends on a word's length. */
TARGET_AVX512 static uint32_t squeeze_by_sixty_four(Bytes text, char separator, char *kept, uint32_t *ends)
{
    const __m512i counting =
        _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
                         0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    uint32_t count = 0;
    for (size_t at = 0; at < text.size; at += 64) {
        uint64_t inside = _bzhi_u64(UINT64_MAX, (unsigned)MIN(text.size - at, 64U));
        __m512i bytes = _mm512_maskz_loadu_epi8(inside, text.data + at);
        uint64_t found = _mm512_mask_cmpeq_epi8_mask(inside, bytes, _mm512_set1_epi8(separator));
        _mm512_storeu_si512(kept + at - count, _mm512_maskz_compress_epi8(~found, bytes));

        __m512i before = _mm512_sub_epi8(_mm512_maskz_compress_epi8(found, counting), counting);
        __m512i base = _mm512_set1_epi32((int)(at - count));
        uint32_t total = count + (uint32_t)__builtin_popcountll(found);
        do {
            _mm512_storeu_si512(ends + count,
                                _mm512_add_epi32(_mm512_cvtepu8_epi32(_mm512_castsi512_si128(before)), base));
            before = _mm512_alignr_epi32(before, before, 4);
        } while ((count += 16) < total);
        count = total;
    }
    return count;
}
#endif

static uint32_t squeeze(Bytes text, char separator, char *kept, uint32_t *ends)
{
#if defined(__x86_64__)
    if (simd_level == SIMD_AVX512)
        return squeeze_by_sixty_four(text, separator, kept, ends);
#endif
    return squeeze_by_sixteen(text, separator, kept, ends);
}

/* Copies whole blocks, so both sides need their slack. */
static inline char *copy_in_blocks(char *out, const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += MEMORY_SLACK)
        memcpy(out + at, (const char *)bytes + at, MEMORY_SLACK);
    return out + size;
}

/* Writes the layout of base/list.h directly. */
static void split_at_byte(ScalarCall *call, char separator)
{
    const Text *texts = call_texts(call, 0);
    Text *results = call->result.values;
    size_t longest = 0;
    for (uint32_t i = 0; i < call->count; i++)
        longest = MAX(longest, text_length(&texts[i]));
    char *kept = memory_alloc(scratch_items(longest));
    uint32_t *ends = memory_alloc(scratch_items(longest) * sizeof *ends);

    for (uint32_t i = 0; i < call->count; i++) {
        Bytes text = bytes_of(&texts[i]);
        uint32_t count = squeeze(text, separator, kept, ends) + 1;
        uint32_t bytes = ends[count - 1] = (uint32_t)text.size - (count - 1);
        size_t size = sizeof count + count * (1 + sizeof *ends) + bytes;
        char *list = arena_bytes(call->arena, size), *flags = list + sizeof count;
        memcpy(list, &count, sizeof count);
        for (uint32_t at = 0; at < count; at += 32)
            memset(flags + at, 0, 32);
        copy_in_blocks(copy_in_blocks(flags + count, ends, count * sizeof *ends), kept, bytes);
        results[i] = text_view(list, size);
    }
    memory_free(kept);
    memory_free(ends);
}

/* Takes the next piece off `rest`, and says whether another follows. An empty separator cuts out characters.
 */
static ALWAYS_INLINE bool next_piece(Bytes *rest, Bytes separator, Bytes *piece)
{
    size_t end = separator.size ? bytes_find(*rest, separator) : utf8_skip(*rest, 1);
    bool more = end < rest->size;
    *piece = (Bytes){ rest->data, MIN(end, rest->size) };
    if (more)
        *rest = bytes_from(*rest, end + separator.size);
    return more;
}

static bool run_split(ScalarCall *call)
{
    const Text *separators = call_texts(call, 1);
    if (call->args[1].constant && text_length(separators) == 1) {
        split_at_byte(call, separators->bytes[0]);
        return true;
    }
    ListBuilder pieces = list_builder(call);
    for (uint32_t i = 0; i < call->count; i++) {
        Bytes rest = bytes_of(&call_texts(call, 0)[i]), piece;
        for (bool more = true; more;) {
            more = next_piece(&rest, bytes_of(&separators[i]), &piece);
            list_add_text(&pieces, text_of(piece), false);
        }
        if (!list_finish(&pieces, i))
            return false;
    }
    return true;
}

static int64_t count_pieces(Bytes text, Bytes separator)
{
    int64_t count = 1;
    for (Bytes piece; next_piece(&text, separator, &piece);)
        count++;
    return count;
}

/* The piece with this number, counted from 1 or from -1. False if there is none. */
static bool find_piece(Bytes text, Bytes separator, int64_t number, Bytes *piece)
{
    if (number < 0)
        number += count_pieces(text, separator) + 1;
    while (number > 0 && next_piece(&text, separator, piece) && number > 1)
        number--;
    return number == 1;
}

static bool run_split_part(ScalarCall *call)
{
    Text *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        Bytes piece;
        bool found = find_piece(bytes_of(&call_texts(call, 0)[i]), bytes_of(&call_texts(call, 1)[i]),
                                call_integers(call, 2)[i], &piece);
        results[i] = found ? text_of(piece) : (Text){ 0 };
    }
    return true;
}

static bool run_substring_index(ScalarCall *call)
{
    Text *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        Bytes text = bytes_of(&call_texts(call, 0)[i]), separator = bytes_of(&call_texts(call, 1)[i]), piece;
        int64_t count = call_integers(call, 2)[i];
        if (!count || !separator.size)
            text.size = 0;
        else if (find_piece(text, separator, count, &piece))
            text = count > 0 ? (Bytes){ text.data, (size_t)(piece.data - text.data) + piece.size }
                             : bytes_from(text, (size_t)(piece.data - text.data));
        results[i] = text_of(text);
    }
    return true;
}

#define NUMBERED .args = { TYPE_TEXT, TYPE_TEXT, TYPE_BIGINT }, .result = TYPE_TEXT

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "split", .aliases = "string_split str_split string_to_array", .args = { TYPE_TEXT, TYPE_TEXT },
      .result = TYPE_TEXT_LIST, .run = run_split,
      .help = { "text, separator", "The list of the pieces between separators.", "split('a-b-c', '-')",
                "[a, b, c]" } },
    { .name = "split_part", NUMBERED, .run = run_split_part,
      .help = { "text, separator, n", "The nth piece, or '' if there is none. A negative n counts from the end.",
                "split_part('a-b-c', '-', 2)", "b" } },
    { .name = "substring_index", NUMBERED, .run = run_substring_index,
      .help = { "text, separator, n", "The first n pieces, or the last -n, with their separators.",
                "substring_index('www.example.org', '.', -2)", "example.org" } },
};
/* clang-format on */

const ScalarFamily split_functions = { "text", rows, COUNT_OF(rows) };
