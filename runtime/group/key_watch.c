#include "base/compare.h"
#include "base/simd.h"
#include "runtime/reducer.h"

static bool rows_differ(const Vector *vector, uint32_t row)
{
    bool is_null = vector_is_null(vector, row);
    if (is_null || vector_is_null(vector, row - 1))
        return is_null != vector_is_null(vector, row - 1);
    if (vector->type.id == TYPE_TEXT)
        return !text_equal(vector_at(vector, row), vector_at(vector, row - 1));
    return compare_values(vector->type, vector_at(vector, row), vector_at(vector, row - 1)) != 0;
}

/* Marks the rows whose bits differ from those before. Returns the OR of the last words. */
SIMD_KERNEL(uint64_t, mark_new_bits,
            (const uint64_t *restrict words, bool is_wide, size_t count, uint8_t *restrict marks),
            (words, is_wide, count, marks))
{
    uint64_t any = 0;
    if (!is_wide) {
        for (size_t i = 1; i < count; i++)
            marks[i] = words[i] != words[i - 1];
        return any;
    }
    for (size_t i = 1; i < count; i++) {
        marks[i] = ((words[2 * i] ^ words[2 * i - 2]) | (words[2 * i + 1] ^ words[2 * i - 1])) != 0;
        any |= words[2 * i + 1];
    }
    return any;
}

static void mark_changes(const Vector *vector, uint32_t count, uint8_t *restrict changed)
{
    uint8_t marks[BATCH_ROWS];
    Storage storage = type_storage(vector->type);
    bool bits_decide = false;
    if (vector->nulls || storage == STORAGE_BYTE) {
        memset(marks, 1, count);
    } else {
        bool has_long =
            mark_new_bits(vector->values, type_width(vector->type) > sizeof(uint64_t), count, marks) >> 63;
        bits_decide = storage == STORAGE_INT64 || storage == STORAGE_INT128 ||
                      (vector->type.id == TYPE_TEXT && !has_long);
    }
    if (bits_decide)
        for (uint32_t row = 1; row < count; row++)
            changed[row] |= marks[row];
    else
        for (uint32_t row = 1; row < count; row++)
            changed[row] = changed[row] || (marks[row] && rows_differ(vector, row));
}

static bool differs_from(const Value *last, const Vector *vector)
{
    if (last->is_null || vector_is_null(vector, 0))
        return last->is_null != vector_is_null(vector, 0);
    return compare_values(vector->type, &last->wide, vector->values) != 0;
}

void key_watch_mark(KeyWatch *watch, const SortKey *keys, uint32_t key_count, const Batch *batch,
                    uint8_t *changed)
{
    memset(changed, 0, batch->count);
    changed[0] = !watch->last;
    for (uint32_t key = 0; key < key_count; key++) {
        changed[0] = changed[0] || differs_from(&watch->last[key], &batch->columns[keys[key].column]);
        mark_changes(&batch->columns[keys[key].column], batch->count, changed);
    }
    arena_reset(&watch->arena);
    watch->last = ARENA_RAW(&watch->arena, Value, key_count);
    for (uint32_t key = 0; key < key_count; key++) {
        Value *last = &watch->last[key];
        *last = vector_get(&batch->columns[keys[key].column], batch->count - 1);
        if (type_storage(last->type) == STORAGE_TEXT)
            last->text = text_keep(&watch->arena, &last->text);
    }
}

void key_watch_reset(KeyWatch *watch)
{
    arena_free(&watch->arena);
    watch->last = NULL;
}
