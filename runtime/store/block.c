#include "runtime/store/block.h"

#include "base/simd.h"

#define PREFETCHED_BYTES 4096 /* Of a column; the processor then follows the rest by itself. */

enum { WIDTH_BITS = 0x1F, HAS_BASE = 0x20, HAS_LONG_TEXT = 0x40, HAS_NULLS = 0x80 };

typedef uint16_t Loose16 __attribute__((aligned(1)));
typedef uint32_t Loose32 __attribute__((aligned(1)));
typedef uint64_t Loose64 __attribute__((aligned(1)));

uint64_t block_long_bytes(const Batch *batch)
{
    uint64_t total = 0;
    for (uint32_t column = 0; column < batch->width; column++) {
        const Text *texts = batch->columns[column].values;
        if (!vector_has_long_text(&batch->columns[column], batch->count))
            continue;
        for (uint32_t i = 0; i < batch->count; i++)
            total += texts[i].long_length & -(uint32_t)text_is_long(&texts[i]);
    }
    return total;
}

size_t block_size_bound(const Batch *batch, uint64_t long_bytes)
{
    /* The largest cell is a NULL flag, an offset and 15 bytes of text. */
    size_t size = 1 + sizeof(uint32_t) + long_bytes;
    for (uint32_t column = 0; column < batch->width; column++)
        size += sizeof(uint32_t) + 1 + sizeof(uint64_t) + /* A base, or else padding. */
                batch->count * (sizeof(uint32_t) + type_width(batch->columns[column].type));
    return size;
}

/* Writes the minimum and the cells, and returns their width. */
SIMD_KERNEL(unsigned, encode_integers, (const int64_t *restrict values, size_t count, char *restrict out),
            (values, count, out))
{
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, values[i]);
        most = MAX(most, values[i]);
    }
    uint64_t base = (uint64_t)least, range = (uint64_t)most - base;
    store_word(out, base);
    out += sizeof base;
    if (range == 0)
        return 0;
    if (range <= UINT8_MAX) {
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)out)[i] = (uint8_t)((uint64_t)values[i] - base);
        return 1;
    }
    if (range <= UINT16_MAX) {
        for (size_t i = 0; i < count; i++)
            ((Loose16 *)out)[i] = (uint16_t)((uint64_t)values[i] - base);
        return 2;
    }
    if (range <= UINT32_MAX) {
        for (size_t i = 0; i < count; i++)
            ((Loose32 *)out)[i] = (uint32_t)((uint64_t)values[i] - base);
        return 4;
    }
    for (size_t i = 0; i < count; i++)
        ((Loose64 *)out)[i] = (uint64_t)values[i] - base;
    return 8;
}

SIMD_KERNEL(void, decode_integers,
            (const char *restrict cells, unsigned width, uint64_t base, size_t count,
             uint64_t *restrict values),
            (cells, width, base, count, values))
{
    if (width == 0)
        for (size_t i = 0; i < count; i++)
            values[i] = base;
    else if (width == 1)
        for (size_t i = 0; i < count; i++)
            values[i] = base + ((const uint8_t *)cells)[i];
    else if (width == 2)
        for (size_t i = 0; i < count; i++)
            values[i] = base + ((const Loose16 *)cells)[i];
    else if (width == 4)
        for (size_t i = 0; i < count; i++)
            values[i] = base + ((const Loose32 *)cells)[i];
    else
        for (size_t i = 0; i < count; i++)
            values[i] = base + ((const Loose64 *)cells)[i];
}

/* False if some value does not fit. */
SIMD_KERNEL(bool, narrow_wides, (const int64_t *restrict halves, size_t count, int64_t *restrict values),
            (halves, count, values))
{
    int64_t misfit = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = halves[2 * i];
        misfit |= halves[2 * i + 1] ^ (halves[2 * i] >> 63);
    }
    return !misfit;
}

SIMD_KERNEL(void, widen, (const int64_t *restrict values, size_t count, int64_t *restrict halves),
            (values, count, halves))
{
    for (size_t i = 0; i < count; i++) {
        halves[2 * i] = values[i];
        halves[2 * i + 1] = values[i] >> 63;
    }
}

typedef struct TextFacts {
    uint8_t greatest_tag;
    bool all_equal;
} TextFacts;

SIMD_KERNEL(TextFacts, survey_texts, (const Text *texts, size_t count), (texts, count))
{
    uint64_t greatest = 0, varying = 0;
    for (size_t i = 0; i < count; i++) {
        greatest = MAX(greatest, texts[i].words[1]);
        varying |= (texts[i].words[0] ^ texts->words[0]) | (texts[i].words[1] ^ texts->words[1]);
    }
    return (TextFacts){ (uint8_t)(greatest >> 56), !varying };
}

/* Each cell is written whole, over the start of the next. */
static void encode_short_texts(const Text *restrict texts, size_t count, size_t width, char *restrict cell)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++, cell += width) {
        memcpy(cell, &texts[i], sizeof(Text));
        cell[width - 1] = (char)texts[i].tag;
    }
}

static void decode_short_texts(const char *restrict cell, size_t stride, size_t width, size_t count,
                               Text *restrict texts)
{
    typedef uint64_t Words __attribute__((vector_size(sizeof(Text)), aligned(1)));
    Words keep = *(const Words *)text_keep_masks[width - 1];
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++, cell += stride) {
        *(Words *)&texts[i] = *(const Words *)cell & keep;
        texts[i].tag = (uint8_t)cell[width - 1];
    }
}

/* Short and long strings often alternate, so no branch tells them apart. */
static char *encode_long_texts(const Text *texts, uint32_t count, char *out)
{
    Loose32 *ends = (Loose32 *)out;
    char *heap = out + (count + 1) * sizeof *ends;
    uint32_t size = ends[0] = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t is_long = (uint64_t)((int64_t)texts[i].words[1] >> 63);
        uint32_t length = (uint32_t)(texts[i].words[1] >> (~is_long & 56));
        const char *bytes = (const char *)((texts[i].words[0] & is_long) | ((uintptr_t)&texts[i] & ~is_long));
        if (length <= MEMORY_SLACK) /* A fixed size is copied without a call or a branch. */
            memcpy(heap + size, bytes, MEMORY_SLACK);
        else
            memcpy(heap + size, bytes, length);
        ends[i + 1] = size += length;
    }
    return heap + size;
}

SIMD_KERNEL(void, decode_long_texts,
            (const Loose32 *ends, const char *heap, uint32_t count, Text *restrict texts),
            (ends, heap, count, texts))
{
    uint8_t is_short[BATCH_ROWS];
    for (size_t i = 0; i < count; i++) {
        Text text = text_long(heap + ends[i], ends[i + 1] - ends[i]);
        texts[i].words[0] = text.words[0]; /* Word by word, it vectorises. */
        texts[i].words[1] = text.words[1];
    }
    for (size_t i = 0; i < count; i++)
        is_short[i] = ends[i + 1] - ends[i] <= TEXT_INLINE_MAX;
    uint32_t rows[BATCH_ROWS + MEMORY_SLACK / sizeof(uint32_t)];
    for (uint32_t i = 0, found = rows_where(is_short, count, rows); i < found; i++)
        texts[rows[i]] =
            text_view(heap + ends[rows[i]], (ends[rows[i] + 1] - ends[rows[i]]) & TEXT_INLINE_MAX);
}

static char *encode_texts(const Text *texts, uint32_t count, char *out, uint8_t *header)
{
    TextFacts facts = survey_texts(texts, count);
    if (facts.greatest_tag == TEXT_LONG_TAG) {
        *header |= HAS_LONG_TEXT | sizeof(uint32_t);
        return encode_long_texts(texts, count, out);
    }
    if (facts.all_equal)
        return mempcpy(out, texts, sizeof(Text));
    size_t width = facts.greatest_tag + 1U;
    *header |= (uint8_t)width;
    encode_short_texts(texts, count, width, out);
    return out + count * width;
}

/* Writes the cells, adds their width and flags to *header, and returns their end. */
static char *encode_cells(const Vector *vector, uint32_t count, char *out, uint8_t *header)
{
    Storage storage = type_storage(vector->type);
    if (storage == STORAGE_TEXT)
        return encode_texts(vector->values, count, out, header);
    int64_t narrowed[BATCH_ROWS];
    if (storage == STORAGE_INT64 ||
        (storage == STORAGE_INT128 && narrow_wides(vector->values, count, narrowed))) {
        size_t width = encode_integers(storage == STORAGE_INT64 ? vector->values : narrowed, count, out);
        *header |= HAS_BASE | (uint8_t)width;
        return out + sizeof(uint64_t) + count * width;
    }
    *header |= (uint8_t)type_width(vector->type);
    return mempcpy(out, vector->values, count * type_width(vector->type));
}

/* Whether a vector can use the cells where they lie, once they are aligned to a word. */
static bool is_stored_plain(Type type)
{
    Storage storage = type_storage(type);
    return storage != STORAGE_TEXT && storage != STORAGE_INT64 && storage != STORAGE_INT128;
}

size_t block_encode(const Batch *batch, char *out)
{
    Loose32 *offsets = (Loose32 *)out;
    char *next = (char *)(offsets + batch->width + 1);
    for (uint32_t column = 0; column < batch->width; column++) {
        const Vector *vector = &batch->columns[column];
        bool has_nulls = vector->nulls && memchr(vector->nulls, 1, batch->count);
        if (is_stored_plain(vector->type)) {
            store_word(next, 0);
            next += -((uintptr_t)next + 1 + (has_nulls ? batch->count : 0)) % sizeof(uint64_t);
        }
        offsets[column] = (uint32_t)(next - out);
        uint8_t *header = (uint8_t *)next++;
        *header = has_nulls ? HAS_NULLS : 0;
        if (has_nulls)
            next = mempcpy(next, vector->nulls, batch->count);
        next = encode_cells(vector, batch->count, next, header);
    }
    return offsets[batch->width] = (uint32_t)(next - out);
}

/* Where the parts of one encoded column lie. */
typedef struct EncodedColumn {
    uint8_t header;
    const char *nulls, *cells, *heap;
    uint64_t base;
} EncodedColumn;

static ALWAYS_INLINE EncodedColumn column_at(BlockRows block, uint32_t index)
{
    const char *bytes =
        block.bytes + ((const Loose32 *)block.bytes)[block.columns ? block.columns[index] : index];
    size_t rows = block.rows;
    EncodedColumn column = { .header = (uint8_t)*bytes, .nulls = bytes + 1 };
    column.cells = column.nulls + (column.header & HAS_NULLS ? rows : 0);
    if (column.header & HAS_BASE) {
        column.base = load_word(column.cells);
        column.cells += sizeof column.base;
    }
    column.heap = column.cells + (rows + 1) * sizeof(uint32_t);
    return column;
}

static void decode_cells(const EncodedColumn *column, BlockRows block, Type type, void *values)
{
    size_t width = column->header & WIDTH_BITS;
    const char *cells = column->cells + block.first * width;
    if (column->header & HAS_BASE) {
        int64_t narrowed[BATCH_ROWS];
        bool is_wide = type_storage(type) == STORAGE_INT128;
        decode_integers(cells, (unsigned)width, column->base, block.count, is_wide ? narrowed : values);
        if (is_wide)
            widen(narrowed, block.count, values);
    } else if (column->header & HAS_LONG_TEXT) {
        decode_long_texts((const Loose32 *)cells, column->heap, block.count, values);
    } else if (width == type_width(type)) {
        memcpy(values, cells, block.count * width);
    } else {
        decode_short_texts(cells, width, width ? width : sizeof(Text), block.count, values);
    }
}

void block_decode(BlockRows block, Batch *target, uint32_t capacity, Arena *arena)
{
    for (uint32_t i = 0; i < target->width; i++) {
        EncodedColumn column = column_at(block, i);
        Vector *vector = &target->columns[i];
        if (column.header & HAS_NULLS)
            memcpy(vector_make_nulls(arena, vector, capacity) + target->count, column.nulls + block.first,
                   block.count);
        decode_cells(&column, block, vector->type, vector_at(vector, target->count));
    }
    target->count += block.count;
}

Batch block_view(BlockRows block, const Type *types, uint32_t width, Arena *arena)
{
    Batch batch = batch_new(arena, width, block.count);
    for (uint32_t i = 0; i < width; i++) {
        EncodedColumn column = column_at(block, i);
        Vector *vector = &batch.columns[i];
        if (is_stored_plain(types[i]) && (uintptr_t)column.cells % sizeof(uint64_t) == 0) {
            *vector = (Vector){ .type = types[i],
                                .values = (char *)column.cells + block.first * type_width(types[i]) };
        } else {
            *vector = vector_new(arena, types[i], block.count);
            decode_cells(&column, block, types[i], vector->values);
        }
        if (column.header & HAS_NULLS)
            vector->nulls = arena_copy(arena, column.nulls + block.first, block.count);
    }
    return batch;
}

void block_prefetch(const char *bytes, const uint32_t *columns, uint32_t count)
{
    const Loose32 *offsets = (const Loose32 *)bytes;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t start = offsets[columns[i]], end = MIN(offsets[columns[i] + 1], start + PREFETCHED_BYTES);
        for (uint32_t at = start; at < end; at += 64)
            prefetch(bytes + at);
    }
}
