/* formats/scan/parse.inc: turns fields into values, LANES rows at a time and without a branch for any row.
 * Each parser takes one plain spelling exactly, and flags every other field as odd. */

/* LANES fields. */
typedef struct Fields {
    Lanes start, length;
    const Spans *spans;
    const uint32_t *bounds;
    bool any_long; /* A constant. If false, each fits a word. */
} Fields;

typedef struct Parsed {
    Lanes value;
    Lanes odd; /* Any bit. */
} Parsed;

/* The last step overlaps the one before it, so that nothing is read beyond the last row. */
static ALWAYS_INLINE size_t step_row(const Spans *spans, size_t row)
{
    return MIN(row, (size_t)spans->count - LANES);
}

TARGET static ALWAYS_INLINE Fields fields_at(const Spans *spans, size_t row)
{
    const uint32_t *bounds = spans->bounds + row * spans->stride;
    Lanes both = lanes_load_strided(bounds, spans->stride);
    Lanes start = (both & UINT32_MAX) + (int64_t)spans->lead;
    return (Fields){ start, shifted_down(both, 32) - start, spans, bounds, true };
}

TARGET static ALWAYS_INLINE WordPair words_from_start(const Fields *fields, int offset)
{
    const Spans *spans = fields->spans;
    return lanes_load_pairs(spans->text + spans->lead + offset, fields->bounds, spans->stride);
}

TARGET static ALWAYS_INLINE WordPair words_before_end(const Fields *fields, int offset)
{
    return lanes_load_pairs(fields->spans->text - offset, fields->bounds + 1, fields->spans->stride);
}

/* Masks that keep `count` bytes of a word, or all of it. The count is not negative. */
TARGET static ALWAYS_INLINE Lanes first_bytes(Lanes count)
{
    return ~lanes_shift_up(lanes_of(-1), shifted_up(count, 3));
}

TARGET static ALWAYS_INLINE Lanes last_bytes(Lanes count)
{
    return ~lanes_shift_down(lanes_of(-1), shifted_up(count, 3));
}

TARGET static ALWAYS_INLINE Lanes at_least_zero(Lanes lanes)
{
    return lanes & (lanes > 0);
}

TARGET static ALWAYS_INLINE Lanes times(Lanes small, uint32_t factor)
{
    return lanes_multiply_32(small, lanes_of(factor));
}

/* These two give some bit, not a mask: comparisons chain through AVX-512's mask registers, at twice
 * the cost. */
TARGET static ALWAYS_INLINE Lanes non_digits(Lanes digits)
{
    return (wrapping_sum(digits, lanes_of(EVERY_BYTE(0x7F - 9))) | digits) & EVERY_BYTE(0x80);
}

TARGET static ALWAYS_INLINE Lanes if_negative(Lanes lanes)
{
    return shifted_down(lanes, 63);
}

TARGET static ALWAYS_INLINE Lanes eight_digits(Lanes digits)
{
    Lanes halves = lanes_join_pairs(lanes_join_digits(digits));
    return times(halves, 10000) + shifted_down(halves, 32);
}

#include "formats/scan/parse_numbers.inc"
#include "formats/scan/parse_times.inc"

TARGET static ALWAYS_INLINE Parsed read_bools(const Fields *fields)
{
    Lanes lower = (words_from_start(fields, 0).first | EVERY_BYTE(0x20)) & first_bytes(fields->length);
    Lanes is_true = lower == (int64_t)load_word("true\0\0\0");
    Lanes is_false = lower == (int64_t)load_word("false\0\0");
    return (Parsed){ is_true & 1, ~(is_true | is_false) };
}

TARGET static ALWAYS_INLINE unsigned union_of_lanes(Lanes statuses)
{
    unsigned all = 0;
    for (int i = 0; i < LANES; i++)
        all |= (unsigned)statuses[i];
    return all;
}

/* Returns the statuses. `type` is a constant. */
TARGET static ALWAYS_INLINE Lanes parse_step(TypeId type, const Fields *fields, const ParseRules *rules,
                                             int64_t *values, uint8_t *status)
{
    Parsed parsed = type == TYPE_BIGINT    ? read_integers(fields, rules)
                    : type == TYPE_DECIMAL ? read_decimals(fields, rules)
                    : type == TYPE_DOUBLE  ? read_doubles(fields, rules)
                    : type == TYPE_DATE    ? read_dates(fields, rules)
                    : type == TYPE_BOOL    ? read_bools(fields)
                                           : read_timestamps(fields, rules);
    Lanes fits = parsed.odd == 0; /* An empty field never does. */
    Lanes statuses = ~fits & (FIELD_ODD + (fields->length == 0));
    Lanes kept = parsed.value & fits;
    memcpy(values, &kept, sizeof kept);
    lanes_store_bytes(status, statuses);
    return statuses;
}

/* The loop of every type that fits a word. Numbers are taken to be short until one is not. */
TARGET static ALWAYS_INLINE unsigned parse_words(TypeId type, Spans spans, ParseRules rules, int64_t *values,
                                                 uint8_t *status)
{
    Lanes seen = { 0 };
    size_t next = 0;
    for (; type_is_number(TYPE(type)) && next + LANES <= spans.count; next += LANES) {
        Fields fields = fields_at(&spans, next);
        if (lanes_any(fields.length > 8))
            break;
        fields.any_long = false;
        seen |= parse_step(type, &fields, &rules, values + next, status + next);
    }
    for (; next < spans.count; next += LANES) {
        size_t row = step_row(&spans, next);
        Fields fields = fields_at(&spans, row);
        seen |= parse_step(type, &fields, &rules, values + row, status + row);
    }
    return union_of_lanes(seen);
}

TARGET static unsigned parse_integers(const Spans *spans, const ParseRules *rules, void *values,
                                      uint8_t *status)
{
    return parse_words(TYPE_BIGINT, *spans, *rules, values, status);
}

TARGET static unsigned parse_decimals(const Spans *spans, const ParseRules *rules, void *values,
                                      uint8_t *status)
{
    return parse_words(TYPE_DECIMAL, *spans, *rules, values, status);
}

TARGET static unsigned parse_doubles(const Spans *spans, const ParseRules *rules, void *values,
                                     uint8_t *status)
{
    return parse_words(TYPE_DOUBLE, *spans, *rules, values, status);
}

TARGET static unsigned parse_dates(const Spans *spans, const ParseRules *rules, void *values, uint8_t *status)
{
    return parse_words(TYPE_DATE, *spans, *rules, values, status);
}

TARGET static unsigned parse_timestamps(const Spans *spans, const ParseRules *rules, void *values,
                                        uint8_t *status)
{
    return parse_words(TYPE_TIMESTAMP, *spans, *rules, values, status);
}

TARGET static unsigned parse_bools(const Spans *spans, const ParseRules *rules, void *values, uint8_t *status)
{
    return parse_words(TYPE_BOOL, *spans, *rules, values, status);
}

/* Sixteen bytes less the opening quote are just enough for the longest inline text. */
TARGET static ALWAYS_INLINE Lanes strip_quotes(Fields *fields, WordPair *words, char quote)
{
    Lanes quoted = (words->first & 0xFF) == (uint8_t)quote;
    words->first =
        choose(quoted, shifted_down(words->first, 8) | shifted_up(words->second, 56), words->first);
    words->second = choose(quoted, shifted_down(words->second, 8), words->second);
    fields->start -= quoted;
    fields->length += quoted + quoted;
    return quoted;
}

TARGET static unsigned parse_texts(const Spans *shared_spans, const ParseRules *shared_rules, void *values,
                                   uint8_t *status)
{
    const Spans spans = *shared_spans;
    const ParseRules rules = *shared_rules;
    const int64_t null_length = rules.empty_is_null ? 0 : -1, marker_length = rules.marker_is_null ? 2 : -1;
    Lanes seen = { 0 };
    for (size_t next = 0; next < spans.count; next += LANES) {
        size_t row = step_row(&spans, next);
        Fields fields = fields_at(&spans, row);
        WordPair words = words_from_start(&fields, 0);
        Lanes is_null = (fields.length == marker_length) & ((words.first & 0xFFFF) == ('N' << 8 | '\\'));
        if (rules.quote)
            seen |= strip_quotes(&fields, &words, rules.quote) & FIELD_QUOTED;
        Lanes length = fields.length & ~is_null;
        is_null |= length == null_length;

        Lanes is_long = length > TEXT_INLINE_MAX;
        WordPair text = {
            choose(is_long, fields.start + (intptr_t)spans.text, words.first & first_bytes(length)),
            choose(is_long, length | (int64_t)((uint64_t)TEXT_LONG_TAG << 56),
                   (words.second & first_bytes(at_least_zero(length - 8))) | shifted_up(length, 56)),
        };
        lanes_store_pairs((int64_t *)values + 2 * row, text);
        lanes_store_bytes(status + row, is_null & FIELD_NULL);
        seen |= is_null & FIELD_NULL;
    }
    return union_of_lanes(seen);
}
