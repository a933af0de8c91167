#include "runtime/sort/keys.h"

#include "base/compare.h"
#include "base/list.h"
#include "base/simd.h"

#define SIGN_BIT (UINT64_C(1) << 63)

/* A word beyond the first 15 bytes, without a branch on the length. */
static ALWAYS_INLINE uint64_t later_text_word(const Text *text, size_t start, bool is_odd)
{
    int64_t long_length = text->long_length & -(int64_t)text_is_long(text);
    int64_t left = MAX(long_length - (int64_t)start, 0);
    const char *bytes = left ? text->pointer + start : text->bytes;
    uint64_t word = load_word(bytes + (is_odd ? 8 : 0)) & text_keep_masks[MIN(left, TEXT_INLINE_MAX)][is_odd];
    return __builtin_bswap64(word) | (is_odd ? (uint64_t)MIN(left, KEY_TEXT_GOES_ON) : 0);
}

static ALWAYS_INLINE uint64_t wide_word(Int128 value, uint32_t word)
{
    return word == 0 ? (uint64_t)(value >> 64) ^ SIGN_BIT : (uint64_t)value;
}

static ALWAYS_INLINE uint64_t word_of(Storage storage, const void *values, size_t row, uint32_t word)
{
    switch (storage) {
    case STORAGE_BYTE:
        return ((const uint8_t *)values)[row];
    case STORAGE_INT64:
        return ((const uint64_t *)values)[row] ^ SIGN_BIT;
    case STORAGE_DOUBLE:
        return double_rank(((const double *)values)[row]);
    case STORAGE_INT128:
        return wide_word(((const Int128 *)values)[row], word);
    case STORAGE_INTERVAL:
        return wide_word(interval_length(((const Interval *)values)[row]), word);
    default:
        break;
    }
    const Text *text = (const Text *)values + row;
    if (word > 1)
        return later_text_word(text, (size_t)(word / 2) * TEXT_INLINE_MAX, word % 2);
    if (!text_is_long(text))
        return __builtin_bswap64(text->words[word]);
    uint64_t bytes = __builtin_bswap64(load_word(text->pointer + word * sizeof bytes));
    return word == 0 ? bytes : (bytes & ~UINT64_C(0xFF)) | KEY_TEXT_GOES_ON;
}

static ALWAYS_INLINE void words_of(Storage storage, const void *restrict values, uint32_t word,
                                   const uint32_t *rows, size_t count, uint64_t *restrict words)
{
    if (rows)
        for (size_t i = 0; i < count; i++)
            words[i] = word_of(storage, values, rows[i], word);
    else
        for (size_t i = 0; i < count; i++)
            words[i] = word_of(storage, values, i, word);
}

SIMD_KERNEL(void, value_words,
            (const Vector *vector, uint32_t word, const uint32_t *rows, size_t count, uint64_t *words),
            (vector, word, rows, count, words))
{
    Storage storage = type_storage(vector->type);
    if (storage == STORAGE_INT64) /* The commonest keys get loops without the switch. */
        words_of(STORAGE_INT64, vector->values, 0, rows, count, words);
    else if (storage == STORAGE_DOUBLE)
        words_of(STORAGE_DOUBLE, vector->values, 0, rows, count, words);
    else if (storage == STORAGE_TEXT && word == 0)
        words_of(STORAGE_TEXT, vector->values, 0, rows, count, words);
    else if (storage == STORAGE_TEXT && word == 1)
        words_of(STORAGE_TEXT, vector->values, 1, rows, count, words);
    else if (storage == STORAGE_TEXT)
        words_of(STORAGE_TEXT, vector->values, word, rows, count, words);
    else
        words_of(storage, vector->values, word, rows, count, words);
}

void key_words(const KeyColumn *key, uint32_t word, const uint32_t *rows, uint32_t count, uint64_t *words)
{
    value_words(&key->vector, word, rows, count, words);
    const uint8_t *nulls = key->vector.nulls;
    for (uint32_t i = 0; nulls && i < count; i++)
        words[i] &= (uint64_t)nulls[rows ? rows[i] : i] - 1;
}

uint32_t key_skip_shared_words(const KeyColumn *key, uint32_t word, const uint32_t *rows, uint32_t count)
{
    size_t start = (size_t)(word / 2) * TEXT_INLINE_MAX, end = SIZE_MAX;
    const Text *first = NULL;
    for (uint32_t i = 0; i < count && end >= start + TEXT_INLINE_MAX; i++) {
        uint32_t row = rows ? rows[i] : i;
        if (vector_is_null(&key->vector, row))
            continue;
        const Text *text = (const Text *)key->vector.values + row;
        first = first ? first : text;
        end = MIN(end, text->long_length - 1); /* The words that say where it ends are not skipped. */
        if (memcmp(first->pointer + start, text->pointer + start, end - start) == 0)
            continue;
        for (end = start; first->pointer[end] == text->pointer[end];)
            end++;
    }
    return (uint32_t)(end / TEXT_INLINE_MAX * 2);
}

/* Two zeros end it, so a zero within it is followed by a one. */
static void spell_text(Buffer *out, const char *bytes, size_t length)
{
    const char *end = bytes + length;
    for (const char *zero; (zero = memchr(bytes, 0, (size_t)(end - bytes))); bytes = zero + 1) {
        buffer_append(out, bytes, (size_t)(zero + 1 - bytes));
        buffer_append_char(out, 1);
    }
    buffer_append(out, bytes, (size_t)(end - bytes));
    buffer_append(out, "\0", 2);
}

/* Appends bytes that compare as the value does, and that no other value's bytes start with. */
static void spell_in_order(Buffer *out, Value value)
{
    enum { END, ELEMENT, NULL_ELEMENT };
    if (value.type.id == TYPE_LIST) {
        Type type = type_element(value.type);
        for (uint32_t i = 0; i < list_count(&value.text); i++) {
            Value element = list_get(&value.text, type, i);
            buffer_append_char(out, element.is_null ? NULL_ELEMENT : ELEMENT);
            if (!element.is_null)
                spell_in_order(out, element);
        }
        buffer_append_char(out, END);
    } else if (value.type.id == TYPE_TEXT) {
        spell_text(out, text_data(&value.text), text_length(&value.text));
    } else {
        for (uint32_t word = 0; word < key_word_count(value.type); word++) {
            uint64_t bytes = __builtin_bswap64(word_of(type_storage(value.type), &value.wide, 0, word));
            buffer_append(out, &bytes, sizeof bytes);
        }
    }
}

static Vector lists_as_text(Arena *arena, const Vector *lists, uint32_t count)
{
    Vector vector = vector_new(arena, TYPE(TYPE_TEXT), count);
    vector.nulls = lists->nulls;
    Buffer bytes = { 0 };
    for (uint32_t row = 0; row < count; row++) {
        bytes.size = 0;
        spell_in_order(&bytes, vector_get(lists, row));
        ((Text *)vector.values)[row] = text_copy(arena, bytes.data, bytes.size);
    }
    buffer_free(&bytes);
    return vector;
}

Keys keys_of(Arena *arena, const Batch *rows, const SortKey *keys, uint32_t count)
{
    KeyColumn *columns = ARENA_RAW(arena, KeyColumn, count);
    for (uint32_t i = 0; i < count; i++) {
        const Vector *vector = &rows->columns[keys[i].column];
        columns[i].vector =
            vector->type.id == TYPE_LIST ? lists_as_text(arena, vector, rows->count) : *vector;
        columns[i].order = keys[i].order;
    }
    return (Keys){ columns, count };
}

Keys keys_scrambled(Arena *arena, Keys keys, uint32_t hashed, uint32_t rows)
{
    if (!hashed)
        return keys;
    KeyColumn *columns = ARENA_RAW(arena, KeyColumn, 1 + keys.count);
    columns[0] = (KeyColumn){ .vector = vector_new(arena, TYPE(TYPE_BIGINT), rows) };
    memcpy(columns + 1, keys.columns, keys.count * sizeof *columns);
    uint64_t *hashes = columns[0].vector.values;
    for (size_t row = 0; row < rows; row++)
        hashes[row] = HASH_SEED;
    for (uint32_t key = 0; key < hashed; key++)
        hash_vector(&keys.columns[key].vector, rows, hashes);
    return (Keys){ columns, 1 + keys.count };
}

int keys_compare(Keys keys, uint32_t a, uint32_t b)
{
    for (uint32_t i = 0; i < keys.count; i++) {
        const KeyColumn *key = &keys.columns[i];
        int a_null = vector_is_null(&key->vector, a), b_null = vector_is_null(&key->vector, b);
        if (a_null != b_null)
            return key->order.nulls_first ? b_null - a_null : a_null - b_null;
        if (a_null)
            continue;
        const Text *texts = key->vector.values;
        int order =
            key->vector.type.id == TYPE_TEXT
                ? text_compare(&texts[a], &texts[b])
                : compare_values(key->vector.type, vector_at(&key->vector, a), vector_at(&key->vector, b));
        if (order)
            return key->order.descending ? -order : order;
    }
    return 0;
}
