/* udf/scalar/integer.c: bits, divisors and factorials. */
#include "base/digits.h"
#include "base/simd.h"
#include "udf/scalar/exact.h"
#include "udf/scalar/families.h"

#define LARGEST_FACTORIAL 33 /* The next has 39 digits. */

typedef enum BitOperation { BIT_AND, BIT_OR, BIT_XOR } BitOperation;

SIMD_KERNEL(void, combine_bits,
            (BitOperation operation, const int64_t *a, const int64_t *b, int64_t *restrict results,
             uint32_t count),
            (operation, a, b, results, count))
{
    int64_t both = operation == BIT_XOR ? 0 : -1, one = operation == BIT_AND ? 0 : -1;
    for (uint32_t i = 0; i < count; i++)
        results[i] = (a[i] & b[i] & both) | ((a[i] ^ b[i]) & one);
}

static bool run_bitwise(ScalarCall *call)
{
    combine_bits((BitOperation)call->function->variant, call_integers(call, 0), call_integers(call, 1),
                 call->result.values, call->count);
    return true;
}

static bool bind_complement(ScalarBinding *binding)
{
    return binding_call(binding, "xor",
                        (const Expr *[]){ binding->args[0], expr_integer(binding->arena, -1) }, 2);
}

static bool run_shift_left(ScalarCall *call)
{
    const int64_t *values = call_integers(call, 0), *shifts = call_integers(call, 1);
    int64_t *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        Int128 shifted = values[i] * (Int128)(UINT64_C(1) << (shifts[i] & 63));
        if (shifts[i] < 0 || (values[i] && shifts[i] > 63) || !fits_int64(shifted))
            return call_fail(call, "%s << %s is out of range for BIGINT", call_quoted(call, 0, i),
                             call_quoted(call, 1, i));
        results[i] = (int64_t)shifted;
    }
    return true;
}

/* AVX2 shifts only unsigned lanes, so the sign is taken off and put back. */
SIMD_KERNEL(void, shift_right,
            (const uint64_t *values, const uint64_t *shifts, uint64_t *restrict results, uint32_t count),
            (values, shifts, results, count))
{
    for (size_t i = 0; i < count; i++) {
        uint64_t sign = -(values[i] >> 63), in_range = -(uint64_t)(shifts[i] >> 6 == 0);
        results[i] = ((values[i] ^ sign) >> (shifts[i] & 63) ^ sign) & in_range;
    }
}

static bool run_shift_right(ScalarCall *call)
{
    shift_right(call->args[0].values, call->args[1].values, call->result.values, call->count);
    return true;
}

static bool run_bit_count(ScalarCall *call)
{
    int64_t *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++)
        results[i] = __builtin_popcountll((uint64_t)call_integers(call, 0)[i]);
    return true;
}

/* One step of Euclid's algorithm evens out the sizes. Stein's, which never divides, does the rest. */
static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    uint64_t larger = MAX(a, b);
    a = MIN(a, b);
    b = a ? larger % a : larger;
    if (!a || !b)
        return a | b;
    int twos = __builtin_ctzll(a | b);
    for (a >>= __builtin_ctzll(a); b;) {
        b >>= __builtin_ctzll(b);
        uint64_t smaller = MIN(a, b);
        b = MAX(a, b) - smaller;
        a = smaller;
    }
    return a << twos;
}

/* The variant is true for the least common multiple. */
static bool run_divisor(ScalarCall *call)
{
    int64_t *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        uint64_t a = magnitude_of(call_integers(call, 0)[i]), b = magnitude_of(call_integers(call, 1)[i]);
        uint64_t divisor = common_divisor(a, b);
        Uint128 result = call->function->variant && divisor ? (Uint128)(a / divisor) * b : divisor;
        if (result > INT64_MAX)
            return call_fail(call, "%s(%s, %s) is out of range for BIGINT", call->function->name,
                             call_quoted(call, 0, i), call_quoted(call, 1, i));
        results[i] = (int64_t)result;
    }
    return true;
}

static bool run_factorial(ScalarCall *call)
{
    Int128 factorials[LARGEST_FACTORIAL + 1] = { 1 }, *results = call->result.values;
    for (int n = 1; n <= LARGEST_FACTORIAL; n++)
        factorials[n] = factorials[n - 1] * n;
    for (uint32_t i = 0; i < call->count; i++) {
        int64_t n = call_integers(call, 0)[i];
        if (n < 0 || n > LARGEST_FACTORIAL)
            return call_fail(call, "factorial takes 0 to %d, not %lld", LARGEST_FACTORIAL, (long long)n);
        results[i] = factorials[n];
    }
    return true;
}

static bool bind_factorial(ScalarBinding *binding)
{
    binding->result = type_decimal(DECIMAL_MAX_DIGITS, 0);
    return true;
}

#define PAIR .args = { TYPE_BIGINT, TYPE_BIGINT }, .result = TYPE_BIGINT

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "&", PAIR, .flags = FN_CHEAP, .run = run_bitwise, .variant = BIT_AND,
      .help = { NULL, "The bits that both have.", "6 & 3", "2" } },
    { .name = "|", PAIR, .flags = FN_CHEAP, .run = run_bitwise, .variant = BIT_OR,
      .help = { NULL, "The bits that either has.", "6 | 3", "7" } },
    { .name = "xor", PAIR, .flags = FN_CHEAP, .run = run_bitwise, .variant = BIT_XOR,
      .help = { "a, b", "The bits that just one has.", "xor(6, 3)", "5" } },
    { .name = "~", .args = { TYPE_BIGINT }, .result = TYPE_BIGINT, .bind = bind_complement,
      .help = { NULL, "Flips every bit.", "~5", "-6" } },
    { .name = "<<", .aliases = "shiftleft", PAIR, .flags = FN_CHEAP | FN_CAN_FAIL, .run = run_shift_left,
      .help = { NULL, "Shifts left. Overflow is an error.", "1 << 10", "1024" } },
    { .name = ">>", .aliases = "shiftright", PAIR, .flags = FN_CHEAP, .run = run_shift_right,
      .help = { NULL, "Shifts right, keeping the sign.", "-16 >> 2", "-4" } },
    { .name = "bit_count", .args = { TYPE_BIGINT }, .result = TYPE_BIGINT, .run = run_bit_count,
      .help = { "x", "How many of the 64 bits are set.", "bit_count(7)", "3" } },
    { .name = "gcd", .aliases = "greatest_common_divisor", PAIR, .flags = FN_CAN_FAIL, .run = run_divisor,
      .help = { "a, b", "The greatest common divisor.", "gcd(12, 18)", "6" } },
    { .name = "lcm", .aliases = "least_common_multiple", PAIR, .flags = FN_CAN_FAIL, .run = run_divisor,
      .variant = true, .help = { "a, b", "The least common multiple.", "lcm(12, 18)", "36" } },
    { .name = "factorial", .args = { TYPE_BIGINT }, .result = TYPE_DECIMAL, .flags = FN_CAN_FAIL,
      .bind = bind_factorial, .run = run_factorial,
      .help = { "n", "The product of 1 to n.", "factorial(21)", "51090942171709440000" } },
};
/* clang-format on */

const ScalarFamily integer_functions = { "numbers", rows, COUNT_OF(rows) };
