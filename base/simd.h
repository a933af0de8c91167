/* base/simd.h: which instruction set the kernels use, chosen at run time. */
#pragma once

#include "base/common.h"

typedef enum SimdLevel { SIMD_SCALAR, SIMD_NEON, SIMD_AVX2, SIMD_AVX512 } SimdLevel;

/* Starts as the best that this CPU has. Change it only between statements. */
extern SimdLevel simd_level;

bool simd_supported(SimdLevel level);
const char *simd_name(SimdLevel level);

/* Defines a static function whose plain C body the compiler vectorises once for each instruction set:
 *
 *     SIMD_KERNEL(void, negate, (int64_t *values, uint32_t count), (values, count))
 *     {
 *         for (uint32_t i = 0; i < count; i++) ...
 *     }
 */
#if defined(__x86_64__)
#define TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt,movbe")))
#define TARGET_AVX512                                                                                        \
    __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt,movbe,avx512f,avx512bw,avx512cd,avx512dq,"             \
                          "avx512vl,avx512vbmi,avx512vbmi2")))
#define SIMD_KERNEL(Result, name, parameters, arguments)                                                     \
    static ALWAYS_INLINE Result name##_body parameters;                                                      \
    TARGET_AVX512 static Result name##_avx512 parameters                                                     \
    {                                                                                                        \
        return name##_body arguments;                                                                        \
    }                                                                                                        \
    TARGET_AVX2 static Result name##_avx2 parameters                                                         \
    {                                                                                                        \
        return name##_body arguments;                                                                        \
    }                                                                                                        \
    static Result name parameters                                                                            \
    {                                                                                                        \
        return simd_level == SIMD_AVX512 ? name##_avx512 arguments                                           \
               : simd_level == SIMD_AVX2 ? name##_avx2 arguments                                             \
                                         : name##_body arguments;                                            \
    }                                                                                                        \
    static ALWAYS_INLINE Result name##_body parameters
#else
#define SIMD_KERNEL(Result, name, parameters, arguments) static Result name parameters
#endif
