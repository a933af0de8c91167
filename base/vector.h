/* base/vector.h: values, columns of them, and batches of columns.
 *
 * A batch is dense: a filter gathers its survivors, so kernels loop over plain arrays. Vectors borrow their
 * memory, and a batch that is handed to a consumer is valid only during that call: copy what you keep.
 * A consumer never writes to it, since its vectors may be a stored table's own bytes. */
#pragma once

#include "base/text.h"
#include "base/type.h"

#define BATCH_ROWS 1024

typedef struct Value {
    Type type;
    bool is_null;
    union { /* Chosen by type_storage(). */
        uint8_t boolean;
        int64_t integer;
        Int128 wide;
        double real;
        Text text;
        Interval interval;
    };
} Value;

typedef struct Vector {
    Type type;
    bool constant;  /* A hint that every row is the same. All the rows are filled in regardless. */
    void *values;   /* Under a NULL lies any value that is safe to read. */
    uint8_t *nulls; /* 1 for a NULL row, else 0; or no array if no row is NULL. */
} Vector;

typedef struct Batch {
    uint32_t count; /* Rows: at most BATCH_ROWS in a pipeline. */
    uint32_t width; /* Columns: may be 0. */
    Vector *columns;
} Batch;

static inline bool vector_is_null(const Vector *vector, size_t row)
{
    return vector->nulls && vector->nulls[row];
}

/* The NULL flags of up to a batch of rows, whether or not the vector has any. */
static inline const uint8_t *null_flags(const Vector *vector)
{
    static const uint8_t none[BATCH_ROWS];
    return vector->nulls ? vector->nulls : none;
}

static inline void *vector_at(const Vector *vector, size_t row)
{
    return (char *)vector->values + row * type_width(vector->type);
}

static inline bool vector_has_long_text(const Vector *vector, size_t count)
{
    return type_storage(vector->type) == STORAGE_TEXT &&
           texts_combined_tag(vector->values, count) == TEXT_LONG_TAG;
}

static inline Value value_null(Type type)
{
    return (Value){ .type = type, .is_null = true };
}

Vector vector_new(Arena *arena, Type type, uint32_t count); /* Values not cleared; no NULLs. */
Vector vector_repeat(Arena *arena, const Value *value, uint32_t count);
/* The vector's NULL flags, made (all clear) if it has none. */
uint8_t *vector_make_nulls(Arena *arena, Vector *vector, uint32_t count);
Value vector_get(const Vector *vector, size_t row);
/* Stores a value or a NULL in a vector of `count` rows. Text stays borrowed. */
void vector_set(Arena *arena, Vector *vector, uint32_t count, uint32_t row, const Value *value);
Vector vector_slice(const Vector *vector, size_t first_row);
/* The rows `rows[0..count)`, in that order. Text stays borrowed. */
Vector vector_gather(Arena *arena, const Vector *vector, const uint32_t *rows, uint32_t count);
/* target[rows[i]] = source[i], in a target of `target_count` rows. */
void vector_scatter(Arena *arena, Vector *target, uint32_t target_count, const Vector *source,
                    const uint32_t *rows, uint32_t count);
Vector vector_copy(Arena *arena, const Vector *vector, uint32_t count); /* Copies long text too. */

Batch batch_new(Arena *arena, uint32_t width, uint32_t count); /* The columns are left to fill. */
Batch batch_slice(Arena *arena, const Batch *batch, uint32_t first_row, uint32_t count);
Batch batch_gather(Arena *arena, const Batch *batch, const uint32_t *rows, uint32_t count);

/* Writes the indexes of the non-zero flags to `rows` and returns how many there are. `rows` needs room for
 * `count` and MEMORY_SLACK. */
uint32_t rows_where(const uint8_t *flags, uint32_t count, uint32_t *rows);
uint32_t rows_flagged(const uint8_t *flags, uint32_t count); /* Of up to a batch, each 0 or 1. */
extern const uint32_t every_row[BATCH_ROWS];                 /* 0, 1, 2, ... */
