/* formats/scan/parse_numbers.inc: numbers of the form -12.5, in up to three words. They are read from the
 * end, so that a digit's weight does not depend on the length. */

typedef struct Number {
    Lanes digits; /* All of them, as one integer below 2^63. */
    Lanes negative, has_point, places, whole_digits, odd;
} Number;

/* One word of a number, of which the last `count` bytes belong to it, and `later` bytes follow. Sets *point
 * where it holds the decimal mark. */
TARGET static ALWAYS_INLINE Lanes read_word(Number *number, Lanes word, Lanes count, int later, char mark,
                                            bool takes_point, Lanes *point)
{
    Lanes digits = (word ^ EVERY_BYTE('0')) & last_bytes(count);
    *point = lanes_of(0);
    if (takes_point) {
        Lanes unlike = digits ^ EVERY_BYTE(mark ^ '0');
        Lanes marks = wrapping_sum(unlike, lanes_of(-EVERY_BYTE(1))) & ~unlike & EVERY_BYTE(0x80);
        /* Only the first mark is taken out: a second stays, and is no digit. */
        Lanes through_mark = marks ^ wrapping_sum(marks, lanes_of(-1));
        *point = marks != 0;
        digits = choose(through_mark & *point, shifted_up(digits, 8), digits);
        number->odd |= number->has_point & *point;
        number->has_point |= *point;
        number->places |= lanes_sum_bytes(~through_mark & EVERY_BYTE(1)) + (later & *point);
    }
    number->odd |= non_digits(digits);
    return eight_digits(digits);
}

/* What a unit of the word before is worth. */
TARGET static ALWAYS_INLINE Lanes word_weight(Lanes point)
{
    return choose(point, lanes_of(10000000), lanes_of(100000000));
}

TARGET static ALWAYS_INLINE Number read_number(const Fields *fields, const ParseRules *rules,
                                               bool takes_point)
{
    char mark = rules->decimal_mark;
    WordPair tail = words_before_end(fields, 16);
    bool any_long = fields->any_long;
    Lanes head = any_long ? words_from_start(fields, 0).first
                          : lanes_shift_down(tail.second, 64 - shifted_up(fields->length, 3));

    Number number = { .negative = (head & 0xFF) == '-' };
    Lanes length = fields->length + number.negative, point;
    number.digits = read_word(&number, tail.second, length, 0, mark, takes_point, &point);
    if (any_long) {
        Lanes weight = word_weight(point);
        Lanes middle =
            read_word(&number, tail.first, at_least_zero(length - 8), 8, mark, takes_point, &point);
        number.digits += lanes_multiply_32(middle, weight);
        if (lanes_any(length > 16)) {
            weight = lanes_multiply_32(weight, word_weight(point));
            Lanes word = words_before_end(fields, 24).first;
            Lanes top = read_word(&number, word, at_least_zero(length - 16), 16, mark, takes_point, &point);
            number.odd |= if_negative((921 - top) | (24 - length));
            number.digits = wrapping_sum(number.digits, wrapping_product(top, weight));
        }
    }

    number.whole_digits = length - number.places + number.has_point;
    Lanes first = lanes_shift_down(head ^ EVERY_BYTE('0'), number.negative & 8) & 0xFF;
    Lanes leading_zero = (first - !rules->leading_zeros) & (1 - number.whole_digits);
    number.odd |= if_negative((number.whole_digits - 1) | (number.places + number.has_point) | leading_zero);
    return number;
}

TARGET static ALWAYS_INLINE Lanes with_sign(Lanes magnitude, Lanes negative)
{
    return wrapping_sum(magnitude ^ negative, negative & 1);
}

TARGET static ALWAYS_INLINE Parsed read_integers(const Fields *fields, const ParseRules *rules)
{
    Number number = read_number(fields, rules, false);
    return (Parsed){ with_sign(number.digits, number.negative), number.odd };
}

TARGET static ALWAYS_INLINE Parsed read_decimals(const Fields *fields, const ParseRules *rules)
{
    Number number = read_number(fields, rules, true);
    Lanes missing_places = rules->scale - number.places;
    Lanes odd = number.odd | (missing_places & ~7) | if_negative(rules->whole_digits - number.whole_digits);
    Lanes factor = lanes_power_of_ten(missing_places);
    Lanes scaled =
        fields->any_long ? wrapping_product(number.digits, factor) : lanes_multiply_32(number.digits, factor);
    return (Parsed){ with_sign(scaled, number.negative), odd };
}

/* Of integers below 2^52. AVX2 has no instruction for it. */
TARGET static ALWAYS_INLINE DoubleLanes to_doubles(Lanes integers)
{
    return (DoubleLanes)(integers | 0x4330000000000000) - 0x1p52;
}

/* The upper 26 bits of each significand: products of such halves are exact. */
TARGET static ALWAYS_INLINE DoubleLanes upper_half(DoubleLanes doubles)
{
    DoubleLanes spread = doubles * (0x1p27 + 1);
    return spread - (spread - doubles);
}

/* Divides digits that are too many for a double. The quotient of their upper bits is corrected by its exact
 * remainder (Dekker's product). The result is the nearest double, unless a slightly different correction
 * would round the other way; that is odd. */
TARGET static ALWAYS_INLINE DoubleLanes divide_long(Lanes digits, DoubleLanes divisor, Lanes *odd)
{
    DoubleLanes upper = to_doubles(shifted_down(digits, 8)) * 256.0;
    DoubleLanes quotient = upper / divisor, product = quotient * divisor;
    DoubleLanes q1 = upper_half(quotient), q2 = quotient - q1, d1 = upper_half(divisor), d2 = divisor - d1;
    DoubleLanes product_error = (((q1 * d1 - product) + q1 * d2) + q2 * d1) + q2 * d2;
    DoubleLanes correction = (((upper - product) - product_error) + to_doubles(digits & 0xFF)) / divisor;
    DoubleLanes result = quotient + correction * (1 + 0x1p-45);
    *odd = (Lanes)(result != quotient + correction * (1 - 0x1p-45));
    return result;
}

/* Powers of ten up to 10^22 are exact, so that one division rounds correctly. */
TARGET static ALWAYS_INLINE Parsed read_doubles(const Fields *fields, const ParseRules *rules)
{
    Number number = read_number(fields, rules, true);
    const Lanes one = (Lanes)((DoubleLanes){ 0 } + 1.0);
    DoubleLanes divisor = to_doubles(lanes_power_of_ten(number.places));
    divisor *= (DoubleLanes)choose((number.places & 8) != 0, (Lanes)((DoubleLanes){ 0 } + 1e8), one);
    divisor *= (DoubleLanes)choose((number.places & 16) != 0, (Lanes)((DoubleLanes){ 0 } + 1e16), one);
    Lanes value = (Lanes)(to_doubles(number.digits) / divisor);
    Lanes is_long = number.digits > 999999999999999;
    if (fields->any_long && lanes_any(is_long)) {
        Lanes near_tie;
        value = choose(is_long, (Lanes)divide_long(number.digits, divisor, &near_tie), value);
        /* Whether a double may stand for a long integer, or for over 17 digits, is for the full rule. */
        number.odd |= is_long & (near_tie | ~number.has_point | (number.digits > 99999999999999999));
    }
    return (Parsed){ value | shifted_up(number.negative, 63), number.odd };
}
