/* udf/expr_types.c: the type in which values of different types meet.
 *
 * Exact numbers meet in a DECIMAL that holds them all, and anything exact meets a DOUBLE as a DOUBLE. Quoted
 * text counts as what it spells, so that `age < '20.5'` compares with 20.5 and not with a rounded integer. */
#include "base/convert.h"
#include "udf/expr_private.h"
#include "udf/scalar/characters.h"

#define BIGINT_DIGITS 19

typedef enum Purpose { PURPOSE_CONVERT, PURPOSE_COMPARE, PURPOSE_LIST } Purpose;

static Type as_decimal(Type exact)
{
    return exact.id == TYPE_DECIMAL ? exact : type_decimal(BIGINT_DIGITS, 0);
}

static unsigned whole_digits(Type decimal)
{
    return (unsigned)(decimal.precision - decimal.scale);
}

Type expr_decimal_type(const Expr *expr)
{
    if (expr->kind != EXPR_CONSTANT || expr->type.id != TYPE_BIGINT)
        return as_decimal(expr->type);
    Int128 size = expr->value.integer < 0 ? -(Int128)expr->value.integer : expr->value.integer;
    unsigned digits = 1;
    while (size >= powers_of_ten[digits])
        digits++;
    return type_decimal(digits, 0);
}

const Expr *expr_spelled_number(Arena *arena, const Expr *text)
{
    Bytes bytes = bytes_trim_blanks(bytes_of(&text->value.text));
    Value value = { .type = TYPE(TYPE_BIGINT) };
    if (parse_int64(bytes.data, bytes.size, &value.integer))
        return expr_constant(arena, value, text->span);
    value.type = TYPE(TYPE_DOUBLE);
    if (!parse_double(bytes.data, bytes.size, &value.real))
        return NULL;

    unsigned digits = 0, places = 0;
    bool past_point = false, plain = true;
    for (size_t i = 0; i < bytes.size; i++) {
        char c = bytes.data[i];
        digits += is_digit(c);
        places += is_digit(c) && past_point;
        past_point |= c == '.';
        plain &= !is_ascii_letter(c);
    }
    const Expr *number = expr_constant(arena, value, text->span);
    if (!plain || digits > DECIMAL_MAX_DIGITS)
        return number;
    Error ignored;
    return expr_cast(arena, text, type_decimal(digits, places), CAST_STRICT, text->span, &ignored);
}

const Expr *expr_spelled_moment(Arena *arena, const Expr *text)
{
    Bytes bytes = bytes_trim_blanks(bytes_of(&text->value.text));
    Value value = { .type = TYPE(TYPE_DATE) };
    if (!parse_date(bytes.data, bytes.size, &value.integer)) {
        value.type = TYPE(TYPE_TIMESTAMP);
        if (!parse_timestamp(bytes.data, bytes.size, &value.integer))
            return NULL;
    }
    return expr_constant(arena, value, text->span);
}

static bool type_is_moment(Type type)
{
    return type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP;
}

static Type common_number(Type a, Type b)
{
    if (a.id == TYPE_DOUBLE || b.id == TYPE_DOUBLE)
        return TYPE(TYPE_DOUBLE);
    if (a.id != TYPE_DECIMAL && b.id != TYPE_DECIMAL)
        return TYPE(TYPE_BIGINT);
    a = as_decimal(a);
    b = as_decimal(b);
    unsigned scale = MAX(a.scale, b.scale);
    unsigned precision = MAX(whole_digits(a), whole_digits(b)) + scale;
    return type_decimal(MIN(precision, DECIMAL_MAX_DIGITS), scale);
}

/* Text that is compared with exact numbers is read with every digit that they have, and more places. */
static Type text_meets(Type other, Purpose purpose)
{
    enum { MOST_WHOLE_DIGITS = 32 };
    if (purpose == PURPOSE_LIST)
        return TYPE(TYPE_TEXT);
    if (purpose == PURPOSE_COMPARE && type_is_exact(other)) {
        unsigned whole = MIN(whole_digits(as_decimal(other)), MOST_WHOLE_DIGITS);
        unsigned places = MIN(DECIMAL_MAX_DIGITS - whole, DECIMAL_NARROW_DIGITS);
        return type_decimal(DECIMAL_MAX_DIGITS, MAX(places, other.scale));
    }
    if (purpose == PURPOSE_COMPARE && other.id == TYPE_DATE)
        return TYPE(TYPE_TIMESTAMP);
    return type_is_number(other) ? TYPE(TYPE_DOUBLE) : other;
}

static bool types_meet(Type a, Type b, Purpose purpose, Type *common)
{
    if (a.id > b.id)
        return types_meet(b, a, purpose, common);
    if (a.id == TYPE_NULL || type_equal(a, b)) {
        *common = b;
    } else if (a.id == TYPE_LIST) {
        if (!types_meet(type_element(a), type_element(b), MAX(purpose, PURPOSE_COMPARE), common))
            return false;
        *common = type_list_of(*common);
    } else if (a.id == TYPE_TEXT || b.id == TYPE_TEXT) {
        *common = text_meets(a.id == TYPE_TEXT ? b : a, purpose);
    } else if (type_is_number(b)) {
        *common = common_number(a.id == TYPE_BOOL ? TYPE(TYPE_BIGINT) : a, b);
    } else if (type_is_moment(a) && type_is_moment(b)) {
        *common = TYPE(TYPE_TIMESTAMP);
    } else {
        return false;
    }
    return true;
}

bool type_common(Type a, Type b, Type *common)
{
    return types_meet(a, b, PURPOSE_CONVERT, common);
}

/* The common type of those of `exprs` that are not text, or of all of them. */
static bool exprs_meet(const Expr **exprs, uint32_t count, Purpose purpose, bool with_text, Span span,
                       Type *common, Error *err)
{
    bool has_decimal = false, has_text = false;
    for (uint32_t i = 0; i < count; i++)
        has_decimal |= exprs[i]->type.id == TYPE_DECIMAL;
    *common = TYPE(TYPE_NULL);
    for (uint32_t i = 0; i < count; i++) {
        Type type =
            has_decimal && type_is_exact(exprs[i]->type) ? expr_decimal_type(exprs[i]) : exprs[i]->type;
        Type before = *common;
        has_text |= type.id == TYPE_TEXT;
        if (type.id != TYPE_TEXT && !types_meet(before, type, purpose, common))
            return error_set(err, ERR_BIND, span, "cannot %s %s with %s",
                             purpose == PURPOSE_COMPARE ? "compare" : "mix", type_name(before).text,
                             type_name(exprs[i]->type).text);
    }
    return !(with_text && has_text) || types_meet(*common, TYPE(TYPE_TEXT), purpose, common);
}

/* A constant text as a value of the kind of `other`, or NULL if it spells none. */
static const Expr *adopt_type(Arena *arena, const Expr *text, Type other)
{
    if (type_is_number(other))
        return expr_spelled_number(arena, text);
    if (type_is_moment(other))
        return expr_spelled_moment(arena, text);
    Error ignored;
    const Expr *cast = expr_cast(arena, text, other, CAST_STRICT, text->span, &ignored);
    return cast && cast->kind == EXPR_CONSTANT ? cast : NULL;
}

/* Gives the literals the kind of type that the others have, unless some value has to stay text. */
static void adopt_literals(Arena *arena, const Expr **exprs, uint32_t count, Type other, Purpose purpose)
{
    const Expr **adopted = arena_copy(arena, exprs, count * sizeof(const Expr *));
    for (uint32_t i = 0; i < count; i++) {
        if (exprs[i]->type.id != TYPE_TEXT)
            continue;
        bool may_adopt = purpose == PURPOSE_LIST ? exprs[i]->is_literal : expr_is_text_constant(exprs[i]);
        const Expr *value = may_adopt ? adopt_type(arena, exprs[i], other) : NULL;
        if (value)
            adopted[i] = value;
        else if (purpose == PURPOSE_LIST)
            return;
    }
    memcpy(exprs, adopted, count * sizeof(const Expr *));
}

static bool unify(Arena *arena, const Expr **exprs, uint32_t count, Purpose purpose, Span span, Error *err)
{
    Type common;
    if (!exprs_meet(exprs, count, purpose, false, span, &common, err))
        return false;
    if (common.id != TYPE_NULL)
        adopt_literals(arena, exprs, count, common, purpose);
    if (!exprs_meet(exprs, count, purpose, true, span, &common, err))
        return false;

    /* Of two values, one may run off the end of the type and still compare rightly with the other. */
    bool may_saturate = purpose == PURPOSE_COMPARE && common.id == TYPE_DECIMAL;
    bool has_text = false;
    for (uint32_t i = 0; i < count; i++)
        has_text |= exprs[i]->type.id == TYPE_TEXT;
    for (uint32_t i = 0; i < count; i++) {
        bool saturates = may_saturate && (has_text ? exprs[i]->type.id == TYPE_TEXT : count == 2);
        Span where = exprs[i]->span.source ? exprs[i]->span : span;
        exprs[i] = expr_cast(arena, exprs[i], common, saturates ? CAST_ORDER : CAST_STRICT, where, err);
        if (!exprs[i])
            return false;
    }
    return true;
}

bool exprs_unify(Arena *arena, const Expr **exprs, uint32_t count, Span span, Error *err)
{
    return unify(arena, exprs, count, PURPOSE_CONVERT, span, err);
}

bool exprs_unify_compared(Arena *arena, const Expr **exprs, uint32_t count, Span span, Error *err)
{
    return unify(arena, exprs, count, PURPOSE_COMPARE, span, err);
}

bool exprs_unify_listed(Arena *arena, const Expr **exprs, uint32_t count, Span span, Error *err)
{
    return unify(arena, exprs, count, PURPOSE_LIST, span, err);
}
