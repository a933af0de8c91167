#include "base/compare.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/list.h"

#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))
#define NULL_WORD UINT64_C(0xB7E151628AED2A6B)

static int compare_lists(Type element, const Text *a, const Text *b)
{
    if (text_equal(a, b))
        return 0;
    uint32_t a_count = list_count(a), b_count = list_count(b);
    for (uint32_t i = 0; i < MIN(a_count, b_count); i++) {
        Value left = list_get(a, element, i), right = list_get(b, element, i);
        int order = left.is_null || right.is_null ? left.is_null - right.is_null
                                                  : compare_values(element, &left.wide, &right.wide);
        if (order)
            return order;
    }
    return ORDER_OF(a_count, b_count);
}

static Int128 load_wide(const void *bytes)
{
    Int128 value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

int compare_values(Type type, const void *a, const void *b)
{
    switch (type_storage(type)) {
    case STORAGE_BYTE:
        return ORDER_OF(*(const uint8_t *)a, *(const uint8_t *)b);
    case STORAGE_INT64:
        return ORDER_OF(*(const int64_t *)a, *(const int64_t *)b);
    case STORAGE_INT128:
        return ORDER_OF(load_wide(a), load_wide(b));
    case STORAGE_DOUBLE:
        return ORDER_OF(double_rank(*(const double *)a), double_rank(*(const double *)b));
    case STORAGE_INTERVAL:
        return ORDER_OF(interval_length(*(const Interval *)a), interval_length(*(const Interval *)b));
    default:
        return type.id == TYPE_LIST ? compare_lists(type_element(type), a, b) : text_compare(a, b);
    }
}

uint64_t hash_bytes(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

static uint64_t hash_wide(uint64_t hash, Int128 value)
{
    return hash_mix(hash_mix(hash, (uint64_t)value), (uint64_t)(value >> 64));
}

static uint64_t hash_list(uint64_t hash, Type element, const Text *list)
{
    uint32_t count = list_count(list);
    for (uint32_t i = 0; i < count; i++) {
        Value value = list_get(list, element, i);
        uint8_t is_null = value.is_null;
        hash_vector(&(Vector){ .type = element, .values = &value.wide, .nulls = &is_null }, 1, &hash);
    }
    return hash_mix(hash, count);
}

static ALWAYS_INLINE uint64_t hash_value(Storage storage, const Vector *vector, uint32_t row, uint64_t hash)
{
    switch (storage) {
    case STORAGE_BYTE:
        return hash_mix(hash, ((const uint8_t *)vector->values)[row]);
    case STORAGE_INT64:
        return hash_mix(hash, ((const uint64_t *)vector->values)[row]);
    case STORAGE_INT128:
        return hash_wide(hash, ((const Int128 *)vector->values)[row]);
    case STORAGE_DOUBLE:
        return hash_mix(hash, double_rank(((const double *)vector->values)[row]));
    case STORAGE_INTERVAL:
        return hash_wide(hash, interval_length(((const Interval *)vector->values)[row]));
    default:
        break;
    }
    const Text *text = (const Text *)vector->values + row;
    if (vector->type.id == TYPE_LIST)
        return hash_list(hash, type_element(vector->type), text);
    if (text_is_long(text))
        return hash_mix(hash, hash_bytes(text->pointer, text->long_length));
    return hash_mix(hash_mix(hash, text->words[0]), text->words[1]);
}

static ALWAYS_INLINE void hash_rows(Storage storage, Vector vector, uint32_t count, uint64_t *hashes)
{
    for (uint32_t row = 0; row < count; row++)
        hashes[row] = vector_is_null(&vector, row) ? hash_mix(hashes[row], NULL_WORD)
                                                   : hash_value(storage, &vector, row, hashes[row]);
}

void hash_vector(const Vector *vector, uint32_t count, uint64_t *hashes)
{
    Storage storage = type_storage(vector->type);
    if (storage == STORAGE_INT64) /* The commonest keys get loops without the switch. */
        hash_rows(STORAGE_INT64, *vector, count, hashes);
    else if (storage == STORAGE_TEXT)
        hash_rows(STORAGE_TEXT, *vector, count, hashes);
    else
        hash_rows(storage, *vector, count, hashes);
}
