/* udf/scalar/encoding.h: the encodings that other functions build on. */
#pragma once

#include "udf/scalar/characters.h"

/* The eight digits of four bytes, the lowest byte's first. */
static inline uint64_t hex_of_four(uint32_t four, bool upper)
{
    uint64_t spread = (four | (uint64_t)four << 16) & UINT64_C(0x0000FFFF0000FFFF);
    spread = (spread | spread << 8) & UINT64_C(0x00FF00FF00FF00FF);
    uint64_t digits = (spread >> 4 | spread << 8) & 15 * EACH_BYTE,
             letters = (digits + 6 * EACH_BYTE) >> 4 & EACH_BYTE;
    return digits + ASCII_ZEROS + letters * ((upper ? 'A' : 'a') - '9' - 1);
}

/* Reads up to a multiple of four bytes. */
void append_hex(Buffer *out, const void *bytes, size_t size, bool upper);
