/* udf/scalar/arithmetic.c: + - * / // % on numbers. Exact results are right or an error, never wrapped.
 *
 * A DECIMAL result gets as many digits as its operands can produce, up to 38, so it needs no check while it
 * fits 64 bits. Kernels run without branches and note an overflow as they go; only then is the row looked
 * for. */
#include <math.h>

#include "base/simd.h"
#include "udf/expr_private.h"
#include "udf/scalar/division.h"
#include "udf/scalar/families.h"

typedef enum Operation { ADD, SUBTRACT, MULTIPLY, QUOTIENT, REMAINDER, MODULO, DIVIDE } Operation;

static Operation operation_of(const ScalarFunction *function)
{
    return (Operation)function->variant;
}

static bool overflow(ScalarCall *call, uint32_t row)
{
    call_fail(call, "%s %s %s is out of range for %s", call_quoted(call, 0, row), call->function->name,
              call_quoted(call, 1, row), type_name(call->result.type).text);
    return error_hint(call->err, call->result.type.id == TYPE_BIGINT
                                     ? "Cast an operand to DECIMAL(38,0) or DOUBLE."
                                     : "Cast an operand to DOUBLE.");
}

/* False on overflow. */
static ALWAYS_INLINE bool combine_wide(Operation operation, Int128 a, Int128 b, Int128 *result)
{
    if (operation == ADD)
        return !__builtin_add_overflow(a, b, result);
    if (operation == SUBTRACT)
        return !__builtin_sub_overflow(a, b, result);
    if (UNLIKELY(!fits_int64(a) || !fits_int64(b)))
        return !__builtin_mul_overflow(a, b, result);
    *result = (Int128)(int64_t)a * (int64_t)b;
    return true;
}

static ALWAYS_INLINE bool combine_exact(ScalarCall *call, Operation operation)
{
    Vector left = call->args[0], right = call->args[1], result = call->result;
    for (uint32_t i = 0, count = call->count; i < count; i++) {
        Int128 value;
        if (!combine_wide(operation, exact_at(&left, i), exact_at(&right, i), &value) ||
            (UNLIKELY(!fits_int64(value)) && !exact_fits(value, result.type)))
            return overflow(call, i);
        exact_store(&result, i, value);
    }
    return true;
}

static bool run_exact(ScalarCall *call)
{
    switch (operation_of(call->function)) {
    case ADD:
        return combine_exact(call, ADD);
    case SUBTRACT:
        return combine_exact(call, SUBTRACT);
    default:
        return combine_exact(call, MULTIPLY);
    }
}

/* False if a row overflowed, or for a product, might have. */
SIMD_KERNEL(bool, combine_narrow,
            (Operation operation, const uint64_t *a, const uint64_t *b, uint64_t *restrict results,
             uint32_t count),
            (operation, a, b, results, count))
{
    uint64_t signs = 0, a_bits = 0, b_bits = 0;
    if (operation == ADD) {
        for (uint32_t i = 0; i < count; i++) {
            results[i] = a[i] + b[i];
            signs |= (a[i] ^ results[i]) & (b[i] ^ results[i]);
        }
    } else if (operation == SUBTRACT) {
        for (uint32_t i = 0; i < count; i++) {
            results[i] = a[i] - b[i];
            signs |= (a[i] ^ b[i]) & (a[i] ^ results[i]);
        }
    } else {
        for (uint32_t i = 0; i < count; i++) {
            results[i] = a[i] * b[i];
            a_bits |= a[i] ^ -(a[i] >> 63);
            b_bits |= b[i] ^ -(b[i] >> 63);
        }
    }
    return !(signs >> 63) && bit_width(a_bits) + bit_width(b_bits) < 63;
}

static bool run_narrow(ScalarCall *call)
{
    return combine_narrow(operation_of(call->function), call->args[0].values, call->args[1].values,
                          call->result.values, call->count) ||
           run_exact(call);
}

/* The product of two 64-bit numbers has at most 38 digits. */
static bool run_widening_product(ScalarCall *call)
{
    const int64_t *a = call_integers(call, 0), *b = call_integers(call, 1);
    Int128 *results = call->result.values;
    for (uint32_t i = 0, count = call->count; i < count; i++)
        results[i] = (Int128)a[i] * b[i];
    return true;
}

SIMD_KERNEL(void, quotients_to_remainders,
            (const int64_t *a, const int64_t *b, bool like_divisor, int64_t *restrict results,
             uint32_t count),
            (a, b, like_divisor, results, count))
{
    for (uint32_t i = 0; i < count; i++)
        results[i] = a[i] - results[i] * b[i];
    for (uint32_t i = 0; like_divisor && i < count; i++)
        results[i] += results[i] && (results[i] ^ b[i]) < 0 ? b[i] : 0;
}

/* Both operands have the same scale. A zero divisor gives NULL. */
static bool run_exact_division(ScalarCall *call)
{
    Vector left = call->args[0], right = call->args[1], result = call->result;
    Operation operation = operation_of(call->function);
    if (!type_is_wide(left.type) && !type_is_wide(right.type) && !type_is_wide(result.type) &&
        divide_columns_quickly(left.values, right.values, result.values, call->count)) {
        if (operation != QUOTIENT)
            quotients_to_remainders(left.values, right.values, operation == MODULO, result.values,
                                    call->count);
        return true;
    }
    for (uint32_t i = 0, count = call->count; i < count; i++) {
        Int128 a = exact_at(&left, i), b = exact_at(&right, i), quotient, rest;
        if (UNLIKELY(b == 0)) {
            call_set_null(call, i);
            continue;
        }
        if (LIKELY(fits_int64(a) && fits_int64(b) && b != -1)) {
            quotient = (int64_t)a / (int64_t)b;
            rest = (int64_t)a % (int64_t)b;
        } else {
            quotient = a / b;
            rest = a % b;
            if (operation == QUOTIENT && !exact_fits(quotient, result.type))
                return overflow(call, i);
        }
        if (operation == MODULO && rest && (rest < 0) != (b < 0))
            rest += b;
        exact_store(&result, i, operation == QUOTIENT ? quotient : rest);
    }
    return true;
}

SIMD_KERNEL(void, combine_doubles,
            (Operation operation, const double *a, const double *b, double *restrict results, uint32_t count),
            (operation, a, b, results, count))
{
    if (operation == ADD)
        for (uint32_t i = 0; i < count; i++)
            results[i] = a[i] + b[i];
    else if (operation == SUBTRACT)
        for (uint32_t i = 0; i < count; i++)
            results[i] = a[i] - b[i];
    else if (operation == MULTIPLY)
        for (uint32_t i = 0; i < count; i++)
            results[i] = a[i] * b[i];
    else
        for (uint32_t i = 0; i < count; i++)
            results[i] = a[i] / b[i];
}

static bool run_doubles(ScalarCall *call)
{
    Operation operation = operation_of(call->function);
    const double *b = call_doubles(call, 1);
    combine_doubles(operation, call_doubles(call, 0), b, call->result.values, call->count);
    for (uint32_t i = 0; operation == QUOTIENT && i < call->count; i++)
        if (b[i] == 0)
            call_set_null(call, i);
    return true;
}

/* The same as fmod(), which takes a step for each bit of the quotient, in a fifth of the time. The rounded
 * quotient is right or one too large, and either way fma() leaves an exact remainder. */
static double remainder_of(double a, double b)
{
    double size = fabs(b), quotient = fabs(a) / size;
    if (!(quotient < 0x1p52) || isinf(b))
        return fmod(a, b);
    double rest = fma(-(double)(int64_t)quotient, size, fabs(a));
    return copysign(rest < 0 ? rest + size : rest, a);
}

static bool run_double_remainder(ScalarCall *call)
{
    const double *a = call_doubles(call, 0), *b = call_doubles(call, 1);
    double *results = call->result.values;
    for (uint32_t i = 0; i < call->count; i++) {
        results[i] = remainder_of(a[i], b[i]);
        if (operation_of(call->function) == MODULO && results[i] != 0 && (results[i] < 0) != (b[i] < 0))
            results[i] += b[i];
    }
    return true;
}

static bool bind_as_doubles(ScalarBinding *binding)
{
    return binding_cast(binding, 0, TYPE(TYPE_DOUBLE)) && binding_cast(binding, 1, TYPE(TYPE_DOUBLE)) &&
           binding_call(binding, binding->function->name, binding->args, 2);
}

static void set_decimal_result(ScalarBinding *binding, unsigned precision, unsigned scale)
{
    binding->result = type_decimal(MIN(precision, DECIMAL_MAX_DIGITS), scale);
    if (precision <= DECIMAL_MAX_DIGITS)
        binding->flags &= ~FN_CAN_FAIL;
}

/* Brings both operands to the larger scale, each in the narrowest storage that holds it. */
static bool align_scales(ScalarBinding *binding, unsigned carry_digits)
{
    Type types[] = { expr_decimal_type(binding->args[0]), expr_decimal_type(binding->args[1]) };
    unsigned scale = MAX(types[0].scale, types[1].scale), most = 0;
    for (uint32_t i = 0; i < 2; i++) {
        unsigned precision = types[i].precision + scale - types[i].scale;
        most = MAX(most, precision);
        if (types[i].scale < scale &&
            !binding_cast(binding, i, type_decimal(MIN(precision, DECIMAL_MAX_DIGITS), scale)))
            return false;
    }
    set_decimal_result(binding, most + carry_digits, scale);
    return true;
}

static bool bind_decimal_sum(ScalarBinding *binding)
{
    if (!align_scales(binding, 1))
        return false;
    binding->run = type_is_wide(binding->result) ? run_exact : run_narrow;
    return true;
}

static bool bind_decimal_product(ScalarBinding *binding)
{
    Type a = expr_decimal_type(binding->args[0]), b = expr_decimal_type(binding->args[1]);
    if (a.scale + b.scale > DECIMAL_NARROW_DIGITS)
        return bind_as_doubles(binding);
    set_decimal_result(binding, a.precision + b.precision, a.scale + b.scale);
    bool wide_operand = type_is_wide(binding->args[0]->type) || type_is_wide(binding->args[1]->type);
    binding->run = wide_operand                    ? run_exact
                   : type_is_wide(binding->result) ? run_widening_product
                                                   : run_narrow;
    return true;
}

static bool bind_decimal_division(ScalarBinding *binding)
{
    bool whole = binding->args[0]->type.scale == 0 && binding->args[1]->type.scale == 0;
    if (operation_of(binding->function) == QUOTIENT && !whole)
        return bind_as_doubles(binding);
    return align_scales(binding, 0);
}

/* Only the least BIGINT divided by -1 overflows. */
static bool bind_integer_quotient(ScalarBinding *binding)
{
    const Value *divisor = binding_constant(binding, 1);
    if (divisor && divisor->integer != -1)
        binding->flags &= ~FN_CAN_FAIL;
    return true;
}

typedef enum SignChange { NEGATE, ABSOLUTE } SignChange;

/* False if a row overflowed. */
SIMD_KERNEL(bool, change_signs,
            (const uint64_t *values, bool always, uint64_t *restrict results, uint32_t count),
            (values, always, results, count))
{
    uint64_t signs = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t flip = -(values[i] >> 63 | always);
        results[i] = (values[i] ^ flip) - flip;
        signs |= values[i] & results[i];
    }
    return !(signs >> 63);
}

static bool run_exact_sign_change(ScalarCall *call)
{
    Vector source = call->args[0], result = call->result;
    bool always = call->function->variant == NEGATE, is_integer = source.type.id == TYPE_BIGINT;
    if (!type_is_wide(source.type) && change_signs(source.values, always, result.values, call->count))
        return true;
    for (uint32_t i = 0, count = call->count; i < count; i++) {
        Int128 value = exact_at(&source, i);
        if (UNLIKELY(is_integer && value == INT64_MIN))
            return call_fail(call, "%s(%s) is out of range for BIGINT", call->function->name,
                             call_quoted(call, 0, i));
        Uint128 flip = always ? ~(Uint128)0 : (Uint128)(value >> 127);
        exact_store(&result, i, (Int128)(((Uint128)value ^ flip) - flip));
    }
    return true;
}

SIMD_KERNEL(void, change_double_signs,
            (const uint64_t *values, bool always, uint64_t *restrict results, uint32_t count),
            (values, always, results, count))
{
    uint64_t sign = UINT64_C(1) << 63, kept = always ? UINT64_MAX : ~sign;
    for (size_t i = 0; i < count; i++)
        results[i] = (values[i] ^ sign) & kept;
}

static bool run_double_sign_change(ScalarCall *call)
{
    change_double_signs(call->args[0].values, call->function->variant == NEGATE, call->result.values,
                        call->count);
    return true;
}

#define INTEGERS .args = { TYPE_BIGINT, TYPE_BIGINT }, .result = TYPE_BIGINT
#define DECIMALS .args = { TYPE_DECIMAL, TYPE_DECIMAL }, .result = TYPE_DECIMAL
#define DOUBLES .args = { TYPE_DOUBLE, TYPE_DOUBLE }, .result = TYPE_DOUBLE
#define CHECKED .flags = FN_CHEAP | FN_CAN_FAIL

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "+", INTEGERS, CHECKED, .run = run_narrow, .variant = ADD,
      .help = { NULL, "Adds. Overflow is an error.", "2 + 3", "5" } },
    { .name = "+", DECIMALS, CHECKED, .bind = bind_decimal_sum, .variant = ADD,
      .help = { NULL, "Adds exactly.", "0.1 + 0.25", "0.35" } },
    { .name = "+", DOUBLES, .flags = FN_CHEAP, .run = run_doubles, .variant = ADD,
      .help = { NULL, "Adds.", "1e0 + 2", "3.0" } },
    { .name = "+", .args = { TYPE_DECIMAL }, .result = TYPE_DECIMAL, .bind = bind_identity,
      .help = { NULL, "The number itself.", "+(1.5)", "1.5" } },
    { .name = "+", .args = { TYPE_DOUBLE }, .result = TYPE_DOUBLE, .bind = bind_identity,
      .help = { NULL, "The number itself.", "+(1e0)", "1.0" } },
    { .name = "-", INTEGERS, CHECKED, .run = run_narrow, .variant = SUBTRACT,
      .help = { NULL, "Subtracts. Overflow is an error.", "2 - 3", "-1" } },
    { .name = "-", DECIMALS, CHECKED, .bind = bind_decimal_sum, .variant = SUBTRACT,
      .help = { NULL, "Subtracts exactly.", "1 - 0.25", "0.75" } },
    { .name = "-", DOUBLES, .flags = FN_CHEAP, .run = run_doubles, .variant = SUBTRACT,
      .help = { NULL, "Subtracts.", "1e0 - 2", "-1.0" } },
    { .name = "-", .args = { TYPE_BIGINT }, .result = TYPE_BIGINT, CHECKED, .run = run_exact_sign_change,
      .variant = NEGATE, .help = { NULL, "Negates.", "-(2 + 3)", "-5" } },
    { .name = "-", .args = { TYPE_DECIMAL }, .result = TYPE_DECIMAL, .flags = FN_CHEAP,
      .run = run_exact_sign_change, .variant = NEGATE, .help = { NULL, "Negates.", "-(1 + 0.5)", "-1.5" } },
    { .name = "-", .args = { TYPE_DOUBLE }, .result = TYPE_DOUBLE, .flags = FN_CHEAP,
      .run = run_double_sign_change, .variant = NEGATE, .help = { NULL, "Negates.", "-(1 / 2)", "-0.5" } },
    { .name = "*", INTEGERS, CHECKED, .run = run_narrow, .variant = MULTIPLY,
      .help = { NULL, "Multiplies. Overflow is an error.", "2 * 3", "6" } },
    { .name = "*", DECIMALS, CHECKED, .bind = bind_decimal_product, .variant = MULTIPLY,
      .help = { NULL, "Multiplies exactly. A product of more than 18 places is a DOUBLE.", "1.5 * 0.25",
                "0.375" } },
    { .name = "*", DOUBLES, .flags = FN_CHEAP, .run = run_doubles, .variant = MULTIPLY,
      .help = { NULL, "Multiplies.", "1e3 * 2", "2000.0" } },
    { .name = "/", DOUBLES, .flags = FN_CHEAP, .run = run_doubles, .variant = DIVIDE,
      .help = { NULL, "Divides. Division by zero gives inf or nan.", "7 / 2", "3.5" } },
    { .name = "//", .aliases = "div", INTEGERS, .flags = FN_CAN_FAIL, .bind = bind_integer_quotient,
      .run = run_exact_division, .variant = QUOTIENT,
      .help = { NULL, "Divides and drops the fraction. Division by zero gives NULL.", "7 // 2", "3" } },
    { .name = "//", DECIMALS, .bind = bind_decimal_division, .run = run_exact_division, .variant = QUOTIENT,
      .help = { NULL, "Drops the fraction only if both types have no places.", "7.5 // 2", "3.75" } },
    { .name = "//", DOUBLES, .run = run_doubles, .variant = QUOTIENT,
      .help = { NULL, "Divides. Division by zero gives NULL.", "7e0 // 2", "3.5" } },
    { .name = "%", .aliases = "mod", INTEGERS, .run = run_exact_division, .variant = REMAINDER,
      .help = { NULL, "The remainder, with the dividend's sign. NULL for a zero divisor.", "-7 % 3", "-1" } },
    { .name = "%", DECIMALS, .bind = bind_decimal_division, .run = run_exact_division, .variant = REMAINDER,
      .help = { NULL, "The exact remainder.", "7.5 % 2", "1.5" } },
    { .name = "%", DOUBLES, .run = run_double_remainder, .variant = REMAINDER,
      .help = { NULL, "The remainder.", "7.5e0 % 2", "1.5" } },
    { .name = "pmod", INTEGERS, .run = run_exact_division, .variant = MODULO,
      .help = { "a, b", "The remainder, with the divisor's sign.", "pmod(-7, 3)", "2" } },
    { .name = "pmod", DECIMALS, .bind = bind_decimal_division, .run = run_exact_division, .variant = MODULO,
      .help = { "a, b", "The remainder, with the divisor's sign.", "pmod(-7.5, 2)", "0.5" } },
    { .name = "pmod", .aliases = "fmod", DOUBLES, .run = run_double_remainder, .variant = MODULO,
      .help = { "a, b", "The remainder, with the divisor's sign.", "pmod(-7.5e0, 2)", "0.5" } },
    { .name = "abs", .args = { TYPE_BIGINT }, .result = TYPE_BIGINT, CHECKED, .run = run_exact_sign_change,
      .variant = ABSOLUTE, .help = { "x", "The absolute value.", "abs(-3)", "3" } },
    { .name = "abs", .args = { TYPE_DECIMAL }, .result = TYPE_DECIMAL, .flags = FN_CHEAP,
      .run = run_exact_sign_change, .variant = ABSOLUTE,
      .help = { "x", "The absolute value.", "abs(-1.50)", "1.50" } },
    { .name = "abs", .args = { TYPE_DOUBLE }, .result = TYPE_DOUBLE, .flags = FN_CHEAP,
      .run = run_double_sign_change, .variant = ABSOLUTE,
      .help = { "x", "The absolute value.", "abs(-2e0)", "2.0" } },
};
/* clang-format on */

const ScalarFamily arithmetic_functions = { "numbers", rows, COUNT_OF(rows) };
