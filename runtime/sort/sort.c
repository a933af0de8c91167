#include "runtime/sort/sort.h"

#include "base/simd.h"
#include "runtime/sort/codes.h"

#define DIGIT_BITS 11
#define DENSE_BITS 17
#define MOST_PASSES 3
#define FEW_ITEMS 24 /* Up to here, insertion beats counting. */
#define FEW_ROWS 6   /* Up to here, comparing keys beats packing them. */

static void insert_items(uint64_t *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint64_t item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1] > item; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

typedef struct Disorder {
    uint64_t varying; /* The bits in which items differ. */
    size_t descents;
} Disorder;

SIMD_KERNEL(Disorder, disorder_of, (const uint64_t *items, size_t count), (items, count))
{
    uint64_t varying = 0, descents = 0;
    for (size_t i = 1; i < count; i++) {
        varying |= items[i] ^ items[i - 1];
        descents += (items[i] - items[i - 1]) >> 63;
    }
    return (Disorder){ varying, descents };
}

static void reverse_items(uint64_t *items, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        uint64_t item = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = item;
    }
}

static ALWAYS_INLINE void count_digits(unsigned passes, const uint64_t *items, size_t count, unsigned low,
                                       unsigned digit_bits, uint32_t (*counts)[1 << DIGIT_BITS])
{
    uint64_t mask = (UINT64_C(1) << digit_bits) - 1;
    for (size_t i = 0; i < count; i++)
        for (unsigned pass = 0; pass < passes; pass++)
            counts[pass][(items[i] >> (low + pass * digit_bits)) & mask]++;
}

/* One pass of a counting sort. `next` holds the count of each digit. */
static ALWAYS_INLINE void deal_items(const uint64_t *from, uint64_t *to, size_t count, unsigned shift,
                                     uint64_t mask, uint32_t *next)
{
    for (uint32_t digit = 0, start = 0; digit <= mask; digit++) {
        start += next[digit];
        next[digit] = start - next[digit];
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        to[next[(from[i] >> shift) & mask]++] = from[i];
}

/* Keys as dense as serial numbers take one pass. In two, their equal buckets would collide in the cache. */
SIMD_KERNEL(void, sort_dense, (uint64_t * items, uint64_t *spare, size_t count, unsigned low, unsigned bits),
            (items, spare, count, low, bits))
{
    uint64_t mask = (UINT64_C(1) << bits) - 1;
    uint32_t *counts = MEMORY_NEW(uint32_t, mask + 1);
    for (size_t i = 0; i < count; i++)
        counts[(items[i] >> low) & mask]++;
    deal_items(items, spare, count, low, mask, counts);
    memcpy(items, spare, count * sizeof *items);
    memory_free(counts);
}

/* Sorts on `bits` bits from `low` up, least significant digit first. */
SIMD_KERNEL(void, sort_on_bits,
            (uint64_t * items, uint64_t *spare, size_t count, unsigned low, unsigned bits),
            (items, spare, count, low, bits))
{
    unsigned widest = MIN(DIGIT_BITS, bit_width(count) + 1);
    unsigned passes = (bits + widest - 1) / widest, digit_bits = (bits + passes - 1) / passes;
    uint64_t mask = (UINT64_C(1) << digit_bits) - 1;
    uint32_t counts[MOST_PASSES][1 << DIGIT_BITS];
    for (unsigned pass = 0; pass < passes; pass++)
        memset(counts[pass], 0, sizeof(uint32_t) << digit_bits);
    if (passes == 1)
        count_digits(1, items, count, low, digit_bits, counts);
    else if (passes == 2)
        count_digits(2, items, count, low, digit_bits, counts);
    else
        count_digits(MOST_PASSES, items, count, low, digit_bits, counts);

    uint64_t *from = items, *to = spare;
    for (unsigned pass = 0; pass < passes; pass++) {
        deal_items(from, to, count, low + pass * digit_bits, mask, counts[pass]);
        to = from;
        from = to == items ? spare : items;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}

/* Finds the next run of two or more items, from *start, that agree above their `low` lowest bits. Returns its
 * length, or 0 at the end. */
static size_t next_tie(const uint64_t *items, size_t count, unsigned low, size_t *start)
{
    size_t at = *start;
    while (at + 1 < count && (items[at] ^ items[at + 1]) >> low)
        at++;
    *start = at;
    while (at + 1 < count && !((items[at] ^ items[at + 1]) >> low))
        at++;
    return at > *start ? at + 1 - *start : 0;
}

/* Sorts items whose lowest `place_bits` ascend already. Counting sorts only enough top bits to leave few
 * ties, and each level of recursion takes at least 10 of the 63. */
static void sort_items(uint64_t *items, uint64_t *spare, size_t count, unsigned place_bits)
{
    if (count <= FEW_ITEMS) {
        insert_items(items, count);
        return;
    }
    Disorder disorder = disorder_of(items, count);
    if (disorder.descents == count - 1)
        reverse_items(items, count);
    if (disorder.descents == count - 1 || disorder.descents == 0)
        return;
    unsigned bits = bit_width(disorder.varying >> place_bits);
    if (bits > DIGIT_BITS && bits <= MIN(bit_width(count), DENSE_BITS)) {
        sort_dense(items, spare, count, place_bits, bits);
        return;
    }
    unsigned digit_bits = MIN(DIGIT_BITS, bit_width(count) + 1);
    bool is_large = count >= 4096 && (bits <= MOST_PASSES * DIGIT_BITS || count > 200000);
    unsigned taken = MIN(bits, (is_large ? MOST_PASSES : 2) * digit_bits), low = place_bits + bits - taken;
    sort_on_bits(items, spare, count, low, taken);
    if (taken == bits)
        return;
    for (size_t start = 0, length; (length = next_tie(items, count, low, &start)); start += length)
        sort_items(items + start, spare, length, place_bits);
}

static void insert_rows(Keys keys, uint32_t *rows, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint32_t row = rows[i];
        size_t at = i;
        for (; at > 0 && keys_compare(keys, rows[at - 1], row) > 0; at--)
            rows[at] = rows[at - 1];
        rows[at] = row;
    }
}

/* A stretch of the order whose rows ascend, and are equal before `from`. */
typedef struct Tie {
    uint32_t start, count;
    KeyCursor from;
} Tie;

typedef struct Sorter {
    Arena *arena;
    Keys keys;
    uint32_t *order;
    uint64_t *items, *spare;
    unsigned row_bits;
    ARRAY(Tie) ties; /* A list of work, since long keys could tie to any depth. */
} Sorter;

SIMD_KERNEL(void, append_rows,
            (uint64_t *restrict items, const uint32_t *restrict rows, size_t count, unsigned bits),
            (items, rows, count, bits))
{
    for (size_t i = 0; i < count; i++)
        items[i] = items[i] << bits | rows[i];
}

SIMD_KERNEL(void, extract_rows,
            (const uint64_t *restrict items, uint32_t *restrict rows, size_t count, unsigned bits),
            (items, rows, count, bits))
{
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)(items[i] & ((UINT64_C(1) << bits) - 1));
}

static void break_tie(Sorter *sorter, Tie tie, bool is_every_row)
{
    uint32_t *rows = sorter->order + tie.start;
    uint64_t *items = sorter->items;
    unsigned row_bits = sorter->row_bits;
    Packing packing = pack_codes(sorter->keys, tie.from, is_every_row ? NULL : rows, tie.count, 62 - row_bits,
                                 items, sorter->spare);
    append_rows(items, rows, tie.count, row_bits);
    sort_items(items, sorter->spare, tie.count, row_bits);
    extract_rows(items, rows, tie.count, row_bits);
    if (packing.exact)
        return;
    Keys rest = { sorter->keys.columns + packing.rest.key, sorter->keys.count - packing.rest.key };
    for (size_t start = 0, length; (length = next_tie(items, tie.count, row_bits, &start)); start += length) {
        if (length <= FEW_ROWS)
            insert_rows(rest, rows + start, length);
        else
            ARRAY_PUSH(sorter->arena, sorter->ties,
                       (Tie){ tie.start + (uint32_t)start, (uint32_t)length, packing.rest });
    }
}

uint32_t *sort_rows(Arena *arena, Keys keys, uint32_t count)
{
    Sorter sorter = { .arena = arena,
                      .keys = keys,
                      .order = ARENA_RAW(arena, uint32_t, count),
                      .items = ARENA_RAW(arena, uint64_t, count),
                      .spare = ARENA_RAW(arena, uint64_t, count),
                      .row_bits = bit_width(count) };
    for (uint32_t row = 0; row < count; row++)
        sorter.order[row] = row;
    if (count > 1)
        break_tie(&sorter, (Tie){ .count = count }, true);
    while (sorter.ties.count)
        break_tie(&sorter, sorter.ties.items[--sorter.ties.count], false);
    return sorter.order;
}
