#include "base/simd.h"

SimdLevel simd_level;

bool simd_supported(SimdLevel level)
{
#if defined(__x86_64__)
    __builtin_cpu_init();
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    if (level == SIMD_AVX2)
        return avx2;
    if (level == SIMD_AVX512) /* Every CPU with VBMI2 has the other extensions of TARGET_AVX512. */
        return avx2 && __builtin_cpu_supports("avx512vbmi2");
#elif defined(__aarch64__)
    if (level == SIMD_NEON)
        return true;
#endif
    return level == SIMD_SCALAR;
}

const char *simd_name(SimdLevel level)
{
    static const char *const names[] = { "scalar", "neon", "avx2", "avx512" };
    return names[level];
}

__attribute__((constructor)) static void choose_best_level(void)
{
    simd_level = SIMD_AVX512;
    while (!simd_supported(simd_level))
        simd_level--;
}
