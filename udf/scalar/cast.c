/* udf/scalar/cast.c: conversions between types.
 *
 * choose_conversion() says which kernel a pair of types takes and whether it can fail. A kernel passes each
 * value that it cannot convert to refuse(), which is an error or a NULL as the CastMode says. */
#include <math.h>

#include "base/calendar.h"
#include "base/list.h"
#include "base/simd.h"
#include "base/whole_doubles.h"
#include "udf/expr_private.h"
#include "udf/scalar/characters.h"
#include "udf/scalar/division.h"
#include "udf/scalar/families.h"
#include "udf/scalar/list_text.h"

#define EXACT_IN_DOUBLE (INT64_C(1) << 53)
#define EXACT_POWERS_IN_DOUBLE 22

typedef struct Conversion {
    bool (*run)(ScalarCall *call);
    uint8_t flags;
} Conversion;

static CastMode mode_of(const ScalarCall *call)
{
    return (CastMode)call->function->variant;
}

static NO_INLINE bool refuse(ScalarCall *call, uint32_t row)
{
    if (mode_of(call) == CAST_TRY || mode_of(call) == CAST_HIVE) {
        call_set_null(call, row);
        return true;
    }
    const char *target = mode_of(call) == CAST_ORDER
                             ? "a number"
                             : arena_strdup(call->arena, type_name(call->result.type).text);
    call_fail(call, "cannot convert %s to %s", call_quoted(call, 0, row), target);
    if (call->args[0].type.id != TYPE_TEXT)
        return error_hint(call->err, "The value does not fit that type.");
    const Text *text = vector_at(&call->args[0], call->args[0].constant ? 0 : row);
    if (text_length(text) < sizeof call->err->unconverted)
        *(char *)mempcpy(call->err->unconverted, text_data(text), text_length(text)) = '\0';
    return error_hint(call->err, "TRY_CAST gives NULL for a value that does not convert.");
}

/* Stores a value that is too large for its DECIMAL, if all that matters is its order. */
static bool saturate(ScalarCall *call, uint32_t row, bool negative)
{
    if (mode_of(call) != CAST_ORDER)
        return refuse(call, row);
    Int128 beyond = powers_of_ten[call->result.type.precision];
    exact_store(&call->result, row, negative ? -beyond : beyond);
    return true;
}

static bool cast_null(ScalarCall *call)
{
    Value null = value_null(call->result.type);
    call->result = vector_repeat(call->arena, &null, call->count);
    return true;
}

static bool cast_same_bits(ScalarCall *call)
{
    call->result.values = call->args[0].values;
    return true;
}

static bool cast_to_text(ScalarCall *call)
{
    call->result = format_vector(call->arena, &call->args[0], call->count);
    return true;
}

static bool cast_bool_to_integer(ScalarCall *call)
{
    const uint8_t *values = call->args[0].values;
    int64_t *results = call->result.values;
    for (uint32_t i = 0, count = call->count; i < count; i++)
        results[i] = values[i];
    return true;
}

static bool cast_number_to_bool(ScalarCall *call)
{
    uint8_t *results = call->result.values;
    bool is_double = call->args[0].type.id == TYPE_DOUBLE;
    for (uint32_t i = 0; i < call->count; i++)
        results[i] = is_double ? call_doubles(call, 0)[i] != 0 : exact_at(&call->args[0], i) != 0;
    return true;
}

/* From 64 bits, to a type that holds every result. The arithmetic wraps only on what lies under a NULL. */
static bool cast_exact_widening(ScalarCall *call)
{
    const int64_t *values = call_integers(call, 0);
    int64_t factor = (int64_t)powers_of_ten[call->result.type.scale - call->args[0].type.scale];
    uint32_t count = call->count;
    if (type_is_wide(call->result.type)) {
        Int128 *results = call->result.values;
        for (uint32_t i = 0; i < count; i++)
            results[i] = (Int128)values[i] * factor;
    } else {
        uint64_t *results = call->result.values;
        for (uint32_t i = 0; i < count; i++)
            results[i] = (uint64_t)values[i] * (uint64_t)factor;
    }
    return true;
}

SIMD_KERNEL(bool, all_below, (const int64_t *values, int64_t limit, uint32_t count), (values, limit, count))
{
    uint64_t largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = MAX(largest, magnitude_of(values[i]));
    return largest < (uint64_t)limit;
}

/* Between 64-bit types. False if some row needs a closer look. */
static bool rescale_narrow(ScalarCall *call, int shift, Rounding rounding)
{
    Type to = call->result.type;
    int digits = to.id == TYPE_DECIMAL ? to.precision : DECIMAL_NARROW_DIGITS;
    if (shift >= 0)
        return all_below(call_integers(call, 0), (int64_t)powers_of_ten[digits - shift], call->count) &&
               cast_exact_widening(call);
    divide_column(call_integers(call, 0), (int64_t)powers_of_ten[-shift], rounding, call->result.values,
                  call->count);
    return mode_of(call) != CAST_EXACT &&
           all_below(call->result.values, (int64_t)powers_of_ten[digits], call->count);
}

static bool cast_exact(ScalarCall *call)
{
    Vector source = call->args[0], result = call->result;
    int shift = result.type.scale - source.type.scale;
    Int128 factor = powers_of_ten[shift < 0 ? -shift : shift];
    Rounding rounding =
        mode_of(call) == CAST_HIVE && result.type.id == TYPE_BIGINT ? ROUND_TO_ZERO : ROUND_HALF_AWAY;
    if (!type_is_wide(source.type) && !type_is_wide(result.type) && rescale_narrow(call, shift, rounding))
        return true;
    for (uint32_t i = 0; i < call->count; i++) {
        Int128 value = exact_at(&source, i), scaled = value;
        bool fits = true;
        if (shift < 0) {
            scaled = divide_rounding(value, factor, rounding);
            fits = mode_of(call) != CAST_EXACT || value % factor == 0;
        } else if (shift > 0) {
            fits = !__builtin_mul_overflow(value, factor, &scaled);
        }
        if (fits && exact_fits(scaled, result.type))
            exact_store(&result, i, scaled);
        else if (!saturate(call, i, value < 0))
            return false;
    }
    return true;
}

/* False if some value has too many bits for one division to round correctly. */
SIMD_KERNEL(bool, divide_as_doubles, (const int64_t *values, double divisor, double *results, uint32_t count),
            (values, divisor, results, count))
{
    uint64_t bits = 0;
    if (divisor == 1) {
        for (uint32_t i = 0; i < count; i++)
            results[i] = integer_as_double(values[i]);
        return true;
    }
    for (uint32_t i = 0; i < count; i++) {
        results[i] = integer_as_double(values[i]) / divisor;
        bits |= (uint64_t)values[i] + EXACT_IN_DOUBLE;
    }
    return bits < 2 * EXACT_IN_DOUBLE;
}

static bool cast_exact_to_double(ScalarCall *call)
{
    Vector source = call->args[0];
    unsigned scale = source.type.scale;
    double *results = call->result.values, divisor = (double)powers_of_ten[scale];
    if (!type_is_wide(source.type) && divide_as_doubles(source.values, divisor, results, call->count))
        return true;
    for (uint32_t i = 0; i < call->count; i++) {
        Int128 value = exact_at(&source, i);
        char digits[FORMAT_ROOM];
        if (value >= -EXACT_IN_DOUBLE && value <= EXACT_IN_DOUBLE && scale <= EXACT_POWERS_IN_DOUBLE)
            results[i] = (double)(int64_t)value / divisor;
        else if (scale == 0 || !fits_digits(value, DECIMAL_MAX_DIGITS))
            results[i] = (double)value / divisor;
        else
            parse_double(digits, (size_t)(format_decimal(digits, value, scale) - digits), &results[i]);
    }
    return true;
}

static bool cast_double_to_integer(ScalarCall *call)
{
    const double *values = call_doubles(call, 0);
    int64_t *results = call->result.values;
    CastMode mode = mode_of(call);
    for (uint32_t i = 0; i < call->count; i++) {
        double value = values[i];
        bool fits = value >= -0x1p63 && value < 0x1p63;
        if (fits)
            results[i] = mode == CAST_HIVE ? (int64_t)value : llrint(value);
        if ((!fits || (mode == CAST_EXACT && (double)results[i] != value)) && !refuse(call, i))
            return false;
    }
    return true;
}

static bool cast_double_to_decimal(ScalarCall *call)
{
    const double *values = call_doubles(call, 0);
    Type type = call->result.type;
    double factor = (double)powers_of_ten[type.scale];
    for (uint32_t i = 0; i < call->count; i++) {
        double scaled = round(values[i] * factor);
        Int128 value = 0;
        bool fits, rounded;
        if (fabs(scaled) < (double)EXACT_IN_DOUBLE && type.scale <= EXACT_POWERS_IN_DOUBLE) {
            value = (int64_t)scaled;
            fits = fits_digits(value, type.precision);
        } else { /* The product has digits that the double never had. */
            char digits[FORMAT_ROOM];
            fits = parse_decimal(digits, (size_t)(format_double(digits, values[i]) - digits), type, &value,
                                 &rounded);
        }
        exact_store(&call->result, i, value);
        if (!fits && !refuse(call, i))
            return false;
    }
    return true;
}

static bool cast_date_to_timestamp(ScalarCall *call)
{
    const uint64_t *dates = call->args[0].values;
    uint64_t *results = call->result.values;
    for (uint32_t i = 0, count = call->count; i < count; i++)
        results[i] = dates[i] * MICROS_PER_DAY;
    return true;
}

/* To whole days, or for Hive to whole seconds. */
static bool cast_from_timestamp(ScalarCall *call)
{
    int64_t unit = call->result.type.id == TYPE_DATE ? MICROS_PER_DAY : MICROS_PER_SECOND;
    divide_column(call_integers(call, 0), unit, ROUND_DOWN, call->result.values, call->count);
    return true;
}

static bool read_hexadecimal(Bytes text, int64_t *value)
{
    *value = 0;
    for (size_t i = 2; i < text.size; i++) {
        int digit = hex_digit_value(text.data[i]);
        if (digit < 0 || *value > INT64_MAX / 16)
            return false;
        *value = *value * 16 + digit;
    }
    return true;
}

static NO_INLINE bool read_unusual_integer(Bytes text, CastMode mode, int64_t *value)
{
    if (mode != CAST_HIVE && text.size > 2 && text.data[0] == '0' && ascii_lower(text.data[1]) == 'x')
        return read_hexadecimal(text, value);
    Int128 wide;
    bool rounded;
    if (!parse_decimal(text.data, text.size, type_decimal(DECIMAL_MAX_DIGITS, 0), &wide, &rounded))
        return false;
    if (mode == CAST_HIVE) {
        const char *point = memchr(text.data, '.', text.size);
        if (memchr(text.data, 'e', text.size) || memchr(text.data, 'E', text.size))
            return false;
        if (rounded && point && point[1] >= '5')
            wide -= wide < 0 ? -1 : 1;
    }
    *value = (int64_t)wide;
    return fits_int64(wide) && !(rounded && mode == CAST_EXACT);
}

static bool read_decimal(ScalarCall *call, uint32_t row, Bytes text)
{
    Int128 value;
    bool rounded, only_ordered = mode_of(call) == CAST_ORDER;
    if (parse_decimal(text.data, text.size, call->result.type, &value, &rounded)) {
        /* What lost digits must not equal a value with fewer places, which ends in a zero here. */
        exact_store(&call->result, row,
                    value + (only_ordered && rounded && value % 10 == 0 ? 1 - 2 * (text.data[0] == '-') : 0));
        return true;
    }
    double real;
    return only_ordered && parse_double(text.data, text.size, &real) && saturate(call, row, real < 0);
}

static ALWAYS_INLINE bool read_value(ScalarCall *call, TypeId type, uint32_t row, Bytes text)
{
    void *results = call->result.values;
    if ((type == TYPE_DATE || type == TYPE_TIMESTAMP) && mode_of(call) == CAST_HIVE && text.size > 4 &&
        text.data[4] != '-')
        return false;
    switch (type) {
    case TYPE_BOOL:
        return parse_bool(text.data, text.size, (uint8_t *)results + row);
    case TYPE_BIGINT:
        return parse_int64(text.data, text.size, (int64_t *)results + row) ||
               read_unusual_integer(text, mode_of(call), (int64_t *)results + row);
    case TYPE_DECIMAL:
        return read_decimal(call, row, text);
    case TYPE_DOUBLE:
        return parse_double(text.data, text.size, (double *)results + row);
    case TYPE_DATE:
        return parse_written_date(text.data, text.size, (int64_t *)results + row);
    case TYPE_TIMESTAMP:
        return parse_timestamp(text.data, text.size, (int64_t *)results + row);
    default:
        return parse_interval(text.data, text.size, (Interval *)results + row);
    }
}

static bool cast_from_text(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    TypeId type = call->result.type.id;
    for (uint32_t i = 0; i < call->count; i++)
        if (!read_value(call, type, i, bytes_trim_blanks(bytes_of(&texts[i]))) && !refuse(call, i))
            return false;
    return true;
}

/* The elements of all the lists go through one cast of their own, which `bound` holds. */
static bool cast_to_list(ScalarCall *call)
{
    const Expr *element_cast = call->bound;
    Text *lists = memcpy(call->result.values, call->args[0].values, call->count * sizeof(Text));
    for (uint32_t i = 0; call->args[0].type.id == TYPE_TEXT && i < call->count; i++)
        if (!list_from_text(call->arena, bytes_of(&call_texts(call, 0)[i]), &lists[i]) && !refuse(call, i))
            return false;
    if (!element_cast)
        return true;
    FlatLists flat = lists_flatten(call->arena, element_cast->args[0]->type, lists, call->count);
    Vector elements = flat.elements;
    if (flat.total &&
        !scalar_apply(element_cast, &elements, flat.total, call->arena, NULL, &flat.elements, call->err))
        return false;
    lists_pack(call->arena, &flat, call->count, lists);
    return true;
}

static Conversion choose_exact(Type from, Type to)
{
    unsigned from_digits = from.id == TYPE_DECIMAL ? from.precision : DECIMAL_NARROW_DIGITS + 1;
    unsigned to_digits = to.id == TYPE_DECIMAL ? to.precision : DECIMAL_NARROW_DIGITS;
    if (to.scale < from.scale || to_digits - to.scale < from_digits - from.scale)
        return (Conversion){ cast_exact, FN_CHEAP | FN_CAN_FAIL };
    if (to.scale == from.scale && type_storage(from) == type_storage(to))
        return (Conversion){ cast_same_bits, FN_CHEAP };
    if (!type_is_wide(from) && to.scale - from.scale <= DECIMAL_NARROW_DIGITS)
        return (Conversion){ cast_exact_widening, FN_CHEAP };
    return (Conversion){ cast_exact, 0 };
}

static Conversion choose_conversion(Type from, Type to, CastMode mode)
{
    if (from.id == TYPE_NULL || to.id == TYPE_NULL)
        return (Conversion){ from.id == TYPE_NULL ? cast_null : NULL, FN_CHEAP };
    if (to.id == TYPE_TEXT)
        return (Conversion){ cast_to_text, 0 };
    if (to.id == TYPE_LIST && (from.id == TYPE_TEXT || from.id == TYPE_LIST))
        return (Conversion){ cast_to_list, FN_CAN_FAIL };
    if (from.id == TYPE_TEXT)
        return (Conversion){ cast_from_text, FN_CAN_FAIL };
    if (from.id == TYPE_BOOL && to.id == TYPE_BIGINT)
        return (Conversion){ cast_bool_to_integer, FN_CHEAP };
    if (type_is_number(from) && to.id == TYPE_BOOL)
        return (Conversion){ cast_number_to_bool, FN_CHEAP };
    if (type_is_exact(from) && type_is_exact(to))
        return choose_exact(from, to);
    if (type_is_exact(from) && to.id == TYPE_DOUBLE)
        return (Conversion){ cast_exact_to_double, FN_CHEAP };
    if (from.id == TYPE_DOUBLE && type_is_exact(to))
        return (Conversion){ to.id == TYPE_BIGINT ? cast_double_to_integer : cast_double_to_decimal,
                             FN_CAN_FAIL };
    if (from.id == TYPE_DATE && to.id == TYPE_TIMESTAMP)
        return (Conversion){ cast_date_to_timestamp, FN_CHEAP };
    if (from.id == TYPE_TIMESTAMP && (to.id == TYPE_DATE || (to.id == TYPE_BIGINT && mode == CAST_HIVE)))
        return (Conversion){ cast_from_timestamp, FN_CHEAP };
    return (Conversion){ NULL, 0 };
}

static const ScalarFunction casts[] = {
    [CAST_STRICT] = { .name = "cast", .variant = CAST_STRICT },
    [CAST_TRY] = { .name = "cast", .variant = CAST_TRY },
    [CAST_HIVE] = { .name = "cast", .variant = CAST_HIVE },
    [CAST_EXACT] = { .name = "cast", .variant = CAST_EXACT },
    [CAST_ORDER] = { .name = "cast", .variant = CAST_ORDER },
};

static bool bind_elements(ScalarBinding *binding, Type from, CastMode mode)
{
    Type element = from.id == TYPE_LIST ? type_element(from) : from, target = type_element(binding->result);
    if (type_equal(element, target))
        return true;
    const Expr *column = expr_column(binding->arena, 0, element, binding->span);
    binding->bound = expr_cast(binding->arena, column, target, mode, binding->span, binding->err);
    return binding->bound != NULL;
}

const Expr *expr_cast(Arena *arena, const Expr *expr, Type type, CastMode mode, Span span, Error *err)
{
    if (type_equal(expr->type, type))
        return expr;
    if (expr->type.id == TYPE_BOOL && type_is_number(type) && type.id != TYPE_BIGINT)
        expr = expr_cast(arena, expr, TYPE(TYPE_BIGINT), mode, span, err);
    if (!expr)
        return NULL;
    Conversion conversion = choose_conversion(expr->type, type, mode);
    if (!conversion.run) {
        error_set(err, ERR_BIND, span, "cannot convert %s to %s", type_name(expr->type).text,
                  type_name(type).text);
        return NULL;
    }
    /* Casts that cannot fail are one and the same, whatever mode was asked for. */
    bool can_fail = conversion.flags & FN_CAN_FAIL;
    ScalarBinding binding = binding_new(arena, &casts[can_fail ? mode : CAST_STRICT], &expr, 1, span, err);
    binding.result = type;
    binding.run = conversion.run;
    binding.flags = conversion.flags;
    if (mode == CAST_TRY || mode == CAST_HIVE || (mode == CAST_ORDER && expr->type.id != TYPE_TEXT))
        binding.flags &= ~FN_CAN_FAIL;
    if (conversion.run == cast_to_list && !bind_elements(&binding, expr->type, mode))
        return NULL;
    return expr_from_binding(&binding);
}
