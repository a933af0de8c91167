#include "runtime/store/block.h"

#include "base/simd.h"

enum { WIDTH_BITS = 0x1F, HAS_BASE = 0x20, HAS_LONG_TEXT = 0x40, HAS_NULLS = 0x80 };

typedef uint16_t Loose16 __attribute__((aligned(1)));
typedef uint32_t Loose32 __attribute__((aligned(1)));
typedef uint64_t Loose64 __attribute__((aligned(1)));

uint64_t block_long_bytes(const Batch *batch)
{
    uint64_t total = 0;
    for (uint32_t column = 0; column < batch->width; column++) {
        const Text *texts = batch->columns[column].values;
        if (type_storage(batch->columns[column].type) != STORAGE_TEXT ||
            texts_combined_tag(texts, batch->count) != TEXT_LONG_TAG)
            continue;
        for (uint32_t i = 0; i < batch->count; i++)
            total += texts[i].long_length & -(uint32_t)text_is_long(&texts[i]);
    }
    return total;
}

size_t block_size_bound(const Batch *batch, uint64_t long_bytes)
{
    size_t size = 1 + long_bytes;
    for (uint32_t column = 0; column < batch->width; column++)
        size += 1 + sizeof(uint64_t) + batch->count * (1 + type_width(batch->columns[column].type));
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

SIMD_KERNEL(void, unfold_short_texts, (const Loose64 *restrict cells, size_t count, Text *restrict texts),
            (cells, count, texts))
{
    for (size_t i = 0; i < count; i++) {
        texts[i].words[0] = text_unfolded(cells[i]).words[0];
        texts[i].words[1] = text_unfolded(cells[i]).words[1];
    }
}

static char *encode_long_texts(const Text *texts, uint32_t count, char *out)
{
    char *cells = out + sizeof(uint64_t), *heap = cells + count * sizeof(Text);
    memcpy(cells, texts, count * sizeof(Text));
    uint32_t long_rows[BATCH_ROWS], long_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        long_rows[long_count] = i;
        long_count += text_is_long(&texts[i]);
    }
    uint64_t size = 0;
    for (uint32_t i = 0; i < long_count; i++) {
        const Text *text = &texts[long_rows[i]];
        store_word(cells + long_rows[i] * sizeof(Text), size);
        if (text->long_length <= MEMORY_SLACK) /* A fixed size is copied without a call or a branch. */
            memcpy(heap + size, text->pointer, MEMORY_SLACK);
        else
            memcpy(heap + size, text->pointer, text->long_length);
        size += text->long_length;
    }
    store_word(out, size);
    return heap + size;
}

SIMD_KERNEL(void, point_into_heap, (Text * texts, size_t count, uintptr_t heap), (texts, count, heap))
{
    for (size_t i = 0; i < count; i++)
        texts[i].words[0] += heap & (uint64_t)((int64_t)texts[i].words[1] >> 63);
}

/* Writes the cells, adds their width and flags to *header, and returns their end. */
static char *encode_cells(const Vector *vector, uint32_t count, char *out, uint8_t *header)
{
    size_t width = type_width(vector->type);
    Storage storage = type_storage(vector->type);
    uint8_t tags = storage == STORAGE_TEXT ? texts_fold(vector->values, count, out) : 0;
    if (tags == TEXT_LONG_TAG) {
        *header |= HAS_LONG_TEXT | sizeof(Text);
        return encode_long_texts(vector->values, count, out);
    }
    if (storage == STORAGE_INT64) {
        *header |= HAS_BASE;
        width = encode_integers(vector->values, count, out);
        out += sizeof(uint64_t);
    } else if (storage == STORAGE_TEXT && tags == 0) {
        width = 0;
    } else if (storage == STORAGE_TEXT && tags <= TEXT_FOLDED_MAX) {
        width = sizeof(uint64_t);
    } else {
        memcpy(out, vector->values, count * width);
    }
    *header |= (uint8_t)width;
    return out + count * width;
}

size_t block_encode(const Batch *batch, char *out)
{
    char *next = out;
    for (uint32_t column = 0; column < batch->width; column++) {
        const Vector *vector = &batch->columns[column];
        uint8_t *header = (uint8_t *)next++;
        *header = vector->nulls && memchr(vector->nulls, 1, batch->count) ? HAS_NULLS : 0;
        if (*header)
            next = mempcpy(next, vector->nulls, batch->count);
        next = encode_cells(vector, batch->count, next, header);
    }
    return (size_t)(next - out);
}

/* Where the parts of one encoded column lie. */
typedef struct EncodedColumn {
    uint8_t header;
    const char *nulls, *cells, *heap, *end;
    uint64_t base;
} EncodedColumn;

static ALWAYS_INLINE EncodedColumn column_at(const char *bytes, size_t rows)
{
    EncodedColumn column = { .header = (uint8_t)*bytes, .nulls = bytes + 1 };
    column.cells = column.nulls + (column.header & HAS_NULLS ? rows : 0);
    if (column.header & (HAS_BASE | HAS_LONG_TEXT)) {
        column.base = load_word(column.cells);
        column.cells += sizeof column.base;
    }
    column.heap = column.cells + rows * (column.header & WIDTH_BITS);
    column.end = column.heap + (column.header & HAS_LONG_TEXT ? column.base : 0);
    return column;
}

static void decode_cells(const EncodedColumn *column, BlockRows block, Type type, void *values)
{
    size_t width = column->header & WIDTH_BITS;
    const char *cells = column->cells + block.first * width;
    if (column->header & HAS_BASE)
        decode_integers(cells, (unsigned)width, column->base, block.count, values);
    else if (width == type_width(type))
        memcpy(values, cells, block.count * width);
    else if (width == 0)
        memset(values, 0, block.count * sizeof(Text));
    else
        unfold_short_texts((const Loose64 *)cells, block.count, values);
    if (column->header & HAS_LONG_TEXT)
        point_into_heap(values, block.count, (uintptr_t)column->heap);
}

void block_decode(BlockRows block, Batch *target, uint32_t capacity, Arena *arena)
{
    EncodedColumn column = { 0 };
    uint32_t at = UINT32_MAX;
    for (uint32_t i = 0; i < target->width; i++) {
        uint32_t wanted = block.columns ? block.columns[i] : i;
        if (wanted < at) {
            column = column_at(block.bytes, block.rows);
            at = 0;
        }
        for (; at < wanted; at++)
            column = column_at(column.end, block.rows);
        Vector *vector = &target->columns[i];
        if (column.header & HAS_NULLS)
            memcpy(vector_make_nulls(arena, vector, capacity) + target->count, column.nulls + block.first,
                   block.count);
        decode_cells(&column, block, vector->type, vector_at(vector, target->count));
    }
    target->count += block.count;
}
