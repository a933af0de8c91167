/* udf/scalar/sieve.c: reads only the plain part of PCRE2's syntax, and gives up on a pattern with more. */
#include "udf/scalar/sieve.h"

#include "base/simd.h"

#define WIDEST_STRETCH 32
#define LEAST_SCORE 12 /* About a literal byte and a digit. */

/* What an item of the pattern asks of the text. */
typedef enum Item { ITEM_UNKNOWN, ITEM_OTHER, ITEM_BYTE } Item;

typedef struct Reader {
    const char *at, *end;
    Probe stretch[WIDEST_STRETCH];
    uint32_t width, best_score;
    Sieve best;
} Reader;

static bool next_is(const Reader *reader, const char *choices)
{
    return reader->at < reader->end && *reader->at && strchr(choices, *reader->at);
}

static bool take_text(Reader *reader, const char *text)
{
    bool found = bytes_start_with((Bytes){ reader->at, (size_t)(reader->end - reader->at) },
                                  (Bytes){ text, strlen(text) });
    reader->at += found ? strlen(text) : 0;
    return found;
}

/* After the backslash. */
static Item read_escape(Reader *reader, Probe *probe)
{
    bool is_other = next_is(reader, "sSwWDbBtnr");
    char c = *reader->at++;
    *probe = c == 'd' ? (Probe){ .low = '0', .span = 9 } : (Probe){ .low = (uint8_t)c };
    if (c == 'd' || ((uint8_t)c < 0x80 && !is_ascii_letter(c) && !is_digit(c)))
        return ITEM_BYTE;
    return is_other ? ITEM_OTHER : ITEM_UNKNOWN;
}

/* After the bracket. A set of ASCII characters stands for all from its lowest to its highest. */
static Item read_set(Reader *reader, Probe *probe)
{
    Item item = take_text(reader, "^") ? ITEM_OTHER : ITEM_BYTE;
    uint8_t low = UINT8_MAX, high = 0;
    bool may_start_range = false;
    for (const char *first = reader->at; reader->at == first || !take_text(reader, "]");) {
        bool joins = may_start_range && reader->at[1] != ']' && take_text(reader, "-");
        Probe member = { .low = (uint8_t)*reader->at++ };
        Item kind = member.low == '\\'  ? read_escape(reader, &member)
                    : member.low == '[' ? ITEM_UNKNOWN
                                        : ITEM_BYTE;
        if (kind == ITEM_UNKNOWN)
            return kind;
        if (kind == ITEM_OTHER || member.low >= 0x80)
            item = ITEM_OTHER;
        may_start_range = !joins && kind == ITEM_BYTE && !member.span;
        low = MIN(low, member.low);
        high = MAX(high, member.low + member.span);
    }
    *probe = (Probe){ .low = low, .span = (uint8_t)(high - low) };
    return item;
}

static Item read_item(Reader *reader, Probe *probe);

/* After the parenthesis. Nothing inside a group is used, but all of it must be understood. */
static Item skip_group(Reader *reader)
{
    if (next_is(reader, "?*") && !take_text(reader, "?:") && !take_text(reader, "?P<") &&
        !take_text(reader, "?<") && !take_text(reader, "?=") && !take_text(reader, "?!"))
        return ITEM_UNKNOWN;
    Probe ignored;
    while (!take_text(reader, ")"))
        if (!take_text(reader, "|") && read_item(reader, &ignored) == ITEM_UNKNOWN)
            return ITEM_UNKNOWN;
    return ITEM_OTHER;
}

/* Recurses as deep as groups nest, which PCRE2 has limited to 250. */
static Item read_item(Reader *reader, Probe *probe)
{
    bool is_other = next_is(reader, ".^$?*+");
    char c = *reader->at++;
    *probe = (Probe){ .low = (uint8_t)c };
    switch (c) {
    case '\\':
        return read_escape(reader, probe);
    case '[':
        return read_set(reader, probe);
    case '(':
        return skip_group(reader);
    case '{':
        while (next_is(reader, "0123456789,"))
            reader->at++;
        return take_text(reader, "}") ? ITEM_OTHER : ITEM_UNKNOWN;
    case '|':
        return ITEM_UNKNOWN;
    default:
        return is_other ? ITEM_OTHER : ITEM_BYTE;
    }
}

/* Keeps the stretch if it is the best so far, and starts another. Spare probes repeat the first. */
static void end_stretch(Reader *reader)
{
    Probe *stretch = reader->stretch;
    Sieve sieve = { .width = reader->width };
    uint32_t score = 0;
    for (uint32_t chosen = 0; chosen < SIEVE_PROBES && chosen < sieve.width; chosen++) {
        uint32_t best = chosen;
        for (uint32_t k = chosen + 1; k < sieve.width; k++)
            best = stretch[k].span < stretch[best].span ? k : best;
        sieve.probes[chosen] = stretch[best];
        stretch[best] = stretch[chosen];
        score += 8 - bit_width(sieve.probes[chosen].span);
    }
    for (uint32_t spare = sieve.width; spare < SIEVE_PROBES; spare++)
        sieve.probes[spare] = sieve.probes[0];
    if (score >= LEAST_SCORE && score > reader->best_score) {
        reader->best = sieve;
        reader->best_score = score;
    }
    reader->width = 0;
}

Sieve sieve_for(Bytes pattern)
{
    Reader reader = { .at = pattern.data, .end = pattern.data + pattern.size };
    if (next_is(&reader, "^")) /* PCRE2 tries only one place. */
        return (Sieve){ 0 };
    while (reader.at < reader.end) {
        Probe probe;
        Item item = read_item(&reader, &probe);
        if (item == ITEM_UNKNOWN)
            return (Sieve){ 0 };
        if (item == ITEM_BYTE && next_is(&reader, "?*{")) {
            item = ITEM_OTHER;
            while (reader.width && utf8_continues((char)probe.low)) /* The whole character may be absent. */
                probe = reader.stretch[--reader.width];
        }
        if (item == ITEM_BYTE) {
            probe.offset = (uint8_t)reader.width;
            reader.stretch[reader.width++] = probe;
        }
        /* A stretch ends between characters, so that the last can still be taken back. */
        if (item != ITEM_BYTE ||
            (reader.width > WIDEST_STRETCH - 4 && reader.at < reader.end && !utf8_continues(*reader.at)))
            end_stretch(&reader);
    }
    end_stretch(&reader);
    return reader.best;
}

static ALWAYS_INLINE uint8_t fits(Probe probe, const uint8_t *place)
{
    return (uint8_t)(place[probe.offset] - probe.low) <= probe.span;
}

SIMD_KERNEL(void, sift, (Sieve sieve, const Text *texts, uint32_t count, uint8_t *restrict passed),
            (sieve, texts, count, passed))
{
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bytes = (const uint8_t *)text_data(&texts[i]);
        ptrdiff_t places = (ptrdiff_t)text_length(&texts[i]) + 1 - sieve.width;
        uint8_t hits[MEMORY_SLACK] = { 0 };
        for (; places > 0; places -= MEMORY_SLACK, bytes += MEMORY_SLACK) {
            uint8_t inside = (uint8_t)MIN(places, MEMORY_SLACK);
            for (uint8_t k = 0; k < MEMORY_SLACK; k++)
                hits[k] |= (k < inside) & fits(sieve.probes[0], bytes + k) &
                           fits(sieve.probes[1], bytes + k) & fits(sieve.probes[2], bytes + k) &
                           fits(sieve.probes[3], bytes + k);
        }
        uint64_t any = 0;
        for (size_t k = 0; k < MEMORY_SLACK; k += sizeof any)
            any |= load_word(hits + k);
        passed[i] = any != 0;
    }
}

void sieve_texts(const Sieve *sieve, const Text *texts, uint32_t count, uint8_t *passed)
{
    sift(*sieve, texts, count, passed);
}
