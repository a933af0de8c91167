#include "base/set_bits.h"

/* The nth set bit has as many places below it as there are shorter prefixes with at most n bits set. */
#define PASSES(byte, n, length) (__builtin_popcount((byte) & ((1 << (length)) - 1)) <= (n))
#define NTH(byte, n)                                                                                         \
    (PASSES(byte, n, 1) + PASSES(byte, n, 2) + PASSES(byte, n, 3) + PASSES(byte, n, 4) +                     \
     PASSES(byte, n, 5) + PASSES(byte, n, 6) + PASSES(byte, n, 7))
#define BITS_1(byte)                                                                                         \
    {                                                                                                        \
        NTH(byte, 0), NTH(byte, 1), NTH(byte, 2), NTH(byte, 3), NTH(byte, 4), NTH(byte, 5), NTH(byte, 6),    \
            NTH(byte, 7)                                                                                     \
    }
#define BITS_4(byte) BITS_1(byte), BITS_1((byte) + 1), BITS_1((byte) + 2), BITS_1((byte) + 3)
#define BITS_16(byte) BITS_4(byte), BITS_4((byte) + 4), BITS_4((byte) + 8), BITS_4((byte) + 12)
#define BITS_64(byte) BITS_16(byte), BITS_16((byte) + 16), BITS_16((byte) + 32), BITS_16((byte) + 48)

_Alignas(32) const uint32_t set_bits[256][8] = { BITS_64(0), BITS_64(64), BITS_64(128), BITS_64(192) };
