/* base/common.h: the vocabulary that every file shares. */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef __int128 Int128;
typedef unsigned __int128 Uint128;

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NO_INLINE __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* The limits that the manual states. */
#define MAX_RECORD_BYTES (256 * MIB)
#define MAX_COLUMNS 65536
#define MAX_PARTS 100000
#define MAX_NESTING 1000

static inline size_t round_up(size_t size, size_t power_of_two)
{
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

/* The number of bits needed to hold `value`; 0 for 0. */
static inline unsigned bit_width(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static ALWAYS_INLINE void prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile(""); /* Else GCC deletes a function that does nothing but this. */
}

static inline uint64_t load_word(const void *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline void store_word(void *bytes, uint64_t word)
{
    memcpy(bytes, &word, sizeof word);
}

static ALWAYS_INLINE uint64_t bits_of(double value)
{
    return load_word(&value);
}

static ALWAYS_INLINE double double_with_bits(uint64_t bits)
{
    double value;
    store_word(&value, bits);
    return value;
}
