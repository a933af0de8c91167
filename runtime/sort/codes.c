#include "runtime/sort/codes.h"

#include "base/simd.h"

typedef struct WordFacts {
    uint64_t least, most;
    uint64_t any, varying; /* The bits that are set in some word; and those that are not set in all. */
} WordFacts;

SIMD_KERNEL(WordFacts, survey, (const uint64_t *words, size_t count), (words, count))
{
    uint64_t least = UINT64_MAX, most = 0, any = 0, all = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, words[i]);
        most = MAX(most, words[i]);
        any |= words[i];
        all &= words[i];
    }
    return (WordFacts){ least, most, any, any ^ all };
}

/* `width` bits of (word - base), from bit `shift` up. */
typedef struct Field {
    uint64_t base;
    unsigned shift, width;
} Field;

SIMD_KERNEL(void, append_field,
            (uint64_t *restrict codes, const uint64_t *restrict words, size_t count, Field field,
             bool descending),
            (codes, words, count, field, descending))
{
    uint64_t mask = (UINT64_C(1) << field.width) - 1, flip = descending ? mask : 0;
    for (size_t i = 0; i < count; i++)
        codes[i] = codes[i] << field.width | ((((words[i] - field.base) >> field.shift) & mask) ^ flip);
}

/* The parts of a word that tell the rows apart, most significant first. Returns how many there are. */
static unsigned varying_fields(WordFacts facts, bool by_byte, Field fields[8])
{
    if (facts.varying == 0)
        return 0;
    if (!by_byte) {
        unsigned shift = (unsigned)__builtin_ctzll(facts.varying);
        fields[0] = (Field){ facts.least, shift, bit_width(facts.most - facts.least) - shift };
        return 1;
    }
    unsigned count = 0;
    for (unsigned shift = 64; shift > 0;) {
        shift -= 8;
        unsigned width = bit_width((facts.varying >> shift) & 0xFF);
        if (width)
            fields[count++] = (Field){ 0, shift, width };
    }
    return count;
}

/* A NULL's word is free, since the NULL flag has ordered it already: give it one that widens no field. */
static void blend_in_nulls(const uint8_t *nulls, const uint32_t *rows, uint32_t count, uint64_t *words)
{
    uint32_t donor = 0;
    while (donor + 1 < count && nulls[rows ? rows[donor] : donor])
        donor++;
    uint64_t word = words[donor];
    for (uint32_t i = 0; i < count; i++)
        words[i] |= word & -(uint64_t)nulls[rows ? rows[i] : i];
}

static void load_words(const KeyColumn *key, uint32_t step, const uint32_t *rows, uint32_t count,
                       uint64_t *words)
{
    const uint8_t *nulls = key->vector.nulls;
    if (step == 0) {
        for (uint32_t i = 0; i < count; i++)
            words[i] = nulls[rows ? rows[i] : i];
        return;
    }
    key_words(key, step - 1, rows, count, words);
    if (nulls)
        blend_in_nulls(nulls, rows, count, words);
}

static KeyCursor advance(KeyCursor at, Type type, WordFacts facts)
{
    bool more = at.step < key_word_count(type);
    if (type.id == TYPE_TEXT && !more)
        more = at.step % 2 == 1 || (facts.any & KEY_TEXT_GOES_ON);
    return more ? (KeyCursor){ at.key, at.step + 1 } : (KeyCursor){ at.key + 1, 0 };
}

Packing pack_codes(Keys keys, KeyCursor from, const uint32_t *rows, uint32_t count, unsigned room,
                   uint64_t *codes, uint64_t *words)
{
    Packing packing = { .rest = from };
    bool is_shared = true; /* The rows agree in the current key so far. */
    memset(codes, 0, count * sizeof *codes);
    while (packing.rest.key < keys.count) {
        const KeyColumn *key = &keys.columns[packing.rest.key];
        if (packing.rest.step == 0 && !key->vector.nulls)
            packing.rest.step++;
        bool is_null_flag = packing.rest.step == 0;
        load_words(key, packing.rest.step, rows, count, words);
        WordFacts facts = survey(words, count);
        Field fields[8];
        unsigned field_count = varying_fields(facts, key->vector.type.id == TYPE_TEXT, fields);
        for (unsigned i = 0; i < field_count; i++) {
            unsigned taken = MIN(fields[i].width, room - packing.bits), left_out = fields[i].width - taken;
            if (taken)
                append_field(codes, words, count,
                             (Field){ fields[i].base, fields[i].shift + left_out, taken },
                             is_null_flag ? key->order.nulls_first : key->order.descending);
            packing.bits += taken;
            if (left_out)
                return packing;
        }
        uint32_t step = packing.rest.step;
        is_shared &= is_null_flag || field_count == 0;
        packing.rest = advance(packing.rest, key->vector.type, facts);
        if (packing.rest.step == 0)
            is_shared = true;
        else if (is_shared && step >= 2 && step % 2 == 0)
            packing.rest.step = 1 + key_skip_shared_words(key, step, rows, count);
    }
    packing.exact = true;
    return packing;
}
