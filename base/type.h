/* base/type.h: SQL's types, and how each is laid out in memory. A Type is small: pass it by value. */
#pragma once

#include "base/common.h"

typedef enum TypeId {
    TYPE_NULL, /* A bare NULL, which converts to anything. */
    TYPE_BOOL,
    TYPE_BIGINT,
    TYPE_DECIMAL, /* An integer count of 10^-scale. */
    TYPE_DOUBLE,
    TYPE_TEXT,
    TYPE_DATE,      /* Days since 1970-01-01. */
    TYPE_TIMESTAMP, /* Microseconds since then, without a time zone. */
    TYPE_INTERVAL,
    TYPE_LIST,
} TypeId;

typedef struct Type {
    uint8_t id;               /* A TypeId. */
    uint8_t precision, scale; /* Of a DECIMAL, or of a list's innermost DECIMAL. */
    uint8_t leaf, depth;      /* Of a list: the innermost TypeId, and how many lists surround it. */
} Type;

#define TYPE(type_id) ((Type){ .id = (type_id) })
#define DECIMAL_NARROW_DIGITS 18 /* Up to here a DECIMAL is an int64_t. */
#define DECIMAL_MAX_DIGITS 38

typedef enum Storage {
    STORAGE_BYTE,     /* uint8_t, 0 or 1: BOOLEAN and the NULL type */
    STORAGE_INT64,    /* BIGINT, DATE, TIMESTAMP, narrow DECIMAL */
    STORAGE_INT128,   /* wide DECIMAL */
    STORAGE_DOUBLE,   /* DOUBLE */
    STORAGE_TEXT,     /* Text: TEXT, and lists as base/list.h packs them */
    STORAGE_INTERVAL, /* Interval */
} Storage;

typedef struct Interval {
    int32_t months, days;
    int64_t micros;
} Interval;

#define MICROS_PER_SECOND INT64_C(1000000)
#define MICROS_PER_DAY (86400 * MICROS_PER_SECOND)

/* Intervals compare by this length, in which a month is 30 days. */
static inline Int128 interval_length(Interval interval)
{
    return ((Int128)interval.months * 30 + interval.days) * MICROS_PER_DAY + interval.micros;
}

static inline Storage type_storage(Type type)
{
    switch ((TypeId)type.id) {
    case TYPE_NULL:
    case TYPE_BOOL:
        return STORAGE_BYTE;
    case TYPE_DECIMAL:
        return type.precision > DECIMAL_NARROW_DIGITS ? STORAGE_INT128 : STORAGE_INT64;
    case TYPE_DOUBLE:
        return STORAGE_DOUBLE;
    case TYPE_TEXT:
    case TYPE_LIST:
        return STORAGE_TEXT;
    case TYPE_INTERVAL:
        return STORAGE_INTERVAL;
    default:
        return STORAGE_INT64;
    }
}

/* Bytes for each value: 1, 8 or 16. */
static inline size_t type_width(Type type)
{
    Storage storage = type_storage(type);
    if (storage == STORAGE_BYTE)
        return 1;
    return storage == STORAGE_INT64 || storage == STORAGE_DOUBLE ? 8 : 16;
}

static inline Type type_decimal(unsigned precision, unsigned scale)
{
    return (Type){ .id = TYPE_DECIMAL, .precision = (uint8_t)precision, .scale = (uint8_t)scale };
}

static inline bool type_equal(Type a, Type b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static inline bool type_is_number(Type type)
{
    return type.id == TYPE_BIGINT || type.id == TYPE_DECIMAL || type.id == TYPE_DOUBLE;
}

Type type_list_of(Type element);
Type type_element(Type list);

/* Returned by value, so that `type_name(type).text` can be an argument of printf. */
typedef struct TypeName {
    char text[64];
} TypeName;

TypeName type_name(Type type);

/* The columns of a stream of rows. Names are for people: headers and EXPLAIN. */
typedef struct Schema {
    uint32_t count;
    const Type *types;
    const char *const *names;
} Schema;
