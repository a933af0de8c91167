#include "base/vector.h"

#include "base/set_bits.h"
#include "base/simd.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define FOUR_FROM(n) (n), (n) + 1, (n) + 2, (n) + 3
#define SIXTEEN_FROM(n) FOUR_FROM(n), FOUR_FROM((n) + 4), FOUR_FROM((n) + 8), FOUR_FROM((n) + 12)
#define RUN_64_FROM(n) SIXTEEN_FROM(n), SIXTEEN_FROM((n) + 16), SIXTEEN_FROM((n) + 32), SIXTEEN_FROM((n) + 48)
#define RUN_256_FROM(n) RUN_64_FROM(n), RUN_64_FROM((n) + 64), RUN_64_FROM((n) + 128), RUN_64_FROM((n) + 192)

_Static_assert(BATCH_ROWS == 1024, "every_row is spelled out");
const uint32_t every_row[BATCH_ROWS] = { RUN_256_FROM(0), RUN_256_FROM(256), RUN_256_FROM(512),
                                         RUN_256_FROM(768) };

/* These take the width as a constant, so that each memcpy is one move. */
static ALWAYS_INLINE void gather_as(size_t width, char *target, const char *source, const uint32_t *rows,
                                    uint32_t count)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        memcpy(target + i * width, source + rows[i] * width, width);
}

static ALWAYS_INLINE void scatter_as(size_t width, char *target, const char *source, const uint32_t *rows,
                                     uint32_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy(target + rows[i] * width, source + i * width, width);
}

static ALWAYS_INLINE void repeat_as(size_t width, char *restrict target, const char *restrict value,
                                    uint32_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy(target + i * width, value, width);
}

#define WITH_CONSTANT_WIDTH(function, width, ...)                                                            \
    ((width) == 8    ? function(8, __VA_ARGS__)                                                              \
     : (width) == 16 ? function(16, __VA_ARGS__)                                                             \
                     : function(1, __VA_ARGS__))

Vector vector_new(Arena *arena, Type type, uint32_t count)
{
    return (Vector){ .type = type, .values = arena_alloc(arena, count * type_width(type)) };
}

Vector vector_repeat(Arena *arena, const Value *value, uint32_t count)
{
    Vector vector = vector_new(arena, value->type, count);
    size_t width = type_width(value->type);
    vector.constant = true;
    if (value->is_null) {
        memset(vector.values, 0, count * width);
        vector.nulls = memset(arena_alloc(arena, count), 1, count);
    } else {
        WITH_CONSTANT_WIDTH(repeat_as, width, vector.values, (const char *)&value->wide, count);
    }
    return vector;
}

uint8_t *vector_make_nulls(Arena *arena, Vector *vector, uint32_t count)
{
    if (!vector->nulls)
        vector->nulls = arena_zalloc(arena, count);
    return vector->nulls;
}

Value vector_get(const Vector *vector, size_t row)
{
    Value value = { .type = vector->type, .is_null = vector_is_null(vector, row), .wide = 0 };
    if (!value.is_null)
        WITH_CONSTANT_WIDTH(repeat_as, type_width(vector->type), (char *)&value.wide, vector_at(vector, row),
                            1);
    return value;
}

void vector_set(Arena *arena, Vector *vector, uint32_t count, uint32_t row, const Value *value)
{
    Int128 bytes = value->is_null ? 0 : value->wide;
    WITH_CONSTANT_WIDTH(repeat_as, type_width(vector->type), vector_at(vector, row), (const char *)&bytes, 1);
    if (value->is_null || vector->nulls)
        vector_make_nulls(arena, vector, count)[row] = value->is_null;
}

Vector vector_slice(const Vector *vector, size_t first_row)
{
    Vector slice = *vector;
    slice.values = vector_at(vector, first_row);
    slice.nulls = vector->nulls ? vector->nulls + first_row : NULL;
    return slice;
}

Vector vector_gather(Arena *arena, const Vector *vector, const uint32_t *rows, uint32_t count)
{
    Vector result = vector_new(arena, vector->type, count);
    result.constant = vector->constant;
    WITH_CONSTANT_WIDTH(gather_as, type_width(vector->type), result.values, vector->values, rows, count);
    if (vector->nulls) {
        result.nulls = arena_alloc(arena, count);
        gather_as(1, (char *)result.nulls, (const char *)vector->nulls, rows, count);
    }
    return result;
}

void vector_scatter(Arena *arena, Vector *target, uint32_t target_count, const Vector *source,
                    const uint32_t *rows, uint32_t count)
{
    WITH_CONSTANT_WIDTH(scatter_as, type_width(target->type), target->values, source->values, rows, count);
    if (!source->nulls && !target->nulls)
        return;
    uint8_t *nulls = vector_make_nulls(arena, target, target_count);
    for (uint32_t i = 0; i < count; i++)
        nulls[rows[i]] = vector_is_null(source, i);
}

Vector vector_copy(Arena *arena, const Vector *vector, uint32_t count)
{
    Vector copy = *vector;
    copy.values = arena_copy(arena, vector->values, count * type_width(vector->type));
    copy.nulls = vector->nulls ? arena_copy(arena, vector->nulls, count) : NULL;
    if (type_storage(vector->type) == STORAGE_TEXT) {
        Text *texts = copy.values;
        for (uint32_t i = 0; i < count; i++)
            if (text_is_long(&texts[i]))
                texts[i] = text_keep(arena, &texts[i]);
    }
    return copy;
}

Batch batch_new(Arena *arena, uint32_t width, uint32_t count)
{
    return (Batch){ .count = count, .width = width, .columns = ARENA_NEW(arena, Vector, width) };
}

Batch batch_slice(Arena *arena, const Batch *batch, uint32_t first_row, uint32_t count)
{
    Batch slice = batch_new(arena, batch->width, count);
    for (uint32_t i = 0; i < batch->width; i++)
        slice.columns[i] = vector_slice(&batch->columns[i], first_row);
    return slice;
}

Batch batch_gather(Arena *arena, const Batch *batch, const uint32_t *rows, uint32_t count)
{
    Batch result = batch_new(arena, batch->width, count);
    for (uint32_t i = 0; i < batch->width; i++)
        result.columns[i] = vector_gather(arena, &batch->columns[i], rows, count);
    return result;
}

#if defined(__x86_64__)
TARGET_AVX512 static uint32_t rows_where_by_sixteen(const uint8_t *flags, uint32_t count, uint32_t *rows)
{
    __m512i numbers = _mm512_loadu_si512(every_row);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i += 16) {
        __m128i some = _mm_loadu_si128((const __m128i *)(flags + i));
        __mmask16 chosen = _mm_test_epi8_mask(some, some);
        _mm512_storeu_si512(rows + kept, _mm512_maskz_compress_epi32(chosen, numbers));
        kept += (uint32_t)__builtin_popcount(chosen);
        numbers = _mm512_add_epi32(numbers, _mm512_set1_epi32(16));
    }
    return kept;
}
#endif

SIMD_KERNEL(uint32_t, rows_where_by_eight, (const uint8_t *flags, uint32_t count, uint32_t *rows),
            (flags, count, rows))
{
    const uint64_t low_bits = UINT64_C(0x7F7F7F7F7F7F7F7F);
    uint32_t *out = rows;
    EightNumbers first = { 0 };
    for (uint32_t i = 0; i < count; i += 8) {
        uint64_t word = load_word(flags + i), tops = (((word & low_bits) + low_bits) | word) & ~low_bits;
        out = store_set_bits(out, (uint8_t)(tops * UINT64_C(0x0002040810204081) >> 56), &first);
    }
    return (uint32_t)(out - rows);
}

uint32_t rows_where(const uint8_t *flags, uint32_t count, uint32_t *rows)
{
    uint32_t (*by_vectors)(const uint8_t *, uint32_t, uint32_t *) = rows_where_by_eight;
#if defined(__x86_64__)
    if (simd_level == SIMD_AVX512)
        by_vectors = rows_where_by_sixteen;
#endif
    uint32_t row = count & ~15U, kept = by_vectors(flags, row, rows);
    for (; row < count; row++) {
        rows[kept] = row; /* Always store: a branch here mispredicts on mixed data. */
        kept += flags[row] != 0;
    }
    return kept;
}

SIMD_KERNEL(uint32_t, add_flags, (const uint8_t *flags, uint32_t count), (flags, count))
{
    uint16_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += flags[i];
    return total;
}

uint32_t rows_flagged(const uint8_t *flags, uint32_t count)
{
    return add_flags(flags, count);
}
