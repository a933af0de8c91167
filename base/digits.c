#include "base/digits.h"

#include "base/simd.h"

/* Each step works in the narrowest lanes that hold it: AVX2 cannot multiply whole words. */
SIMD_KERNEL(void, spread_in_steps, (uint64_t * numbers, size_t count), (numbers, count))
{
    uint32_t *quads = (uint32_t *)numbers;
    uint16_t *pairs = (uint16_t *)numbers;
    for (size_t i = 0; i < count; i++) {
        uint32_t number = (uint32_t)numbers[i], high = number / 10000;
        numbers[i] = high | (uint64_t)(number - high * 10000) << 32;
    }
    for (size_t i = 0; i < 2 * count; i++) {
        uint32_t hundreds = quads[i] * 10486 >> 20;
        quads[i] = hundreds | (quads[i] - hundreds * 100) << 16;
    }
    for (size_t i = 0; i < 4 * count; i++) {
        uint16_t tens = (uint16_t)(pairs[i] * 103) >> 10;
        pairs[i] = (uint16_t)(tens | (pairs[i] - tens * 10) << 8);
    }
}

void digits_spread(uint64_t *numbers, size_t count)
{
    spread_in_steps(numbers, count);
}
