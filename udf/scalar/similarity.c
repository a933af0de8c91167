/* udf/scalar/similarity.c: how alike two texts are, character by character. */
#include "base/cancel.h"
#include "udf/scalar/characters.h"
#include "udf/scalar/families.h"

#define LARGEST_TABLE (64 * MIB) /* Cells, for the one measure that keeps them all. */

/* A text as small numbers: an ASCII character is itself, and any other is numbered among those of
 * the pair. */
typedef struct Symbols {
    uint32_t *items, count;
} Symbols;

typedef struct Pair {
    ScalarCall *call;
    Arena work; /* Reset for each row. */
    Symbols a, b;
    uint32_t alphabet;
    double score;
} Pair;

typedef bool (*Measure)(Pair *pair);

/* Works in whole blocks, so both sides need their slack. */
static uint32_t widen(Bytes ascii, uint32_t *restrict items)
{
    for (size_t at = 0; at < ascii.size; at += sizeof(Text))
        for (size_t k = 0; k < sizeof(Text); k++)
            items[at + k] = (uint8_t)ascii.data[at + k];
    return (uint32_t)ascii.size;
}

static void load_pair(Pair *pair, const Text *a, const Text *b)
{
    size_t bytes = (size_t)text_length(a) + text_length(b);
    uint32_t *items = ARENA_RAW(&pair->work, uint32_t, bytes), mask = (1U << bit_width(bytes)) - 1;
    struct {
        uint32_t code_point, symbol;
    } *slots = NULL;
    pair->alphabet = ASCII_CHARACTERS;
    for (int side = 0; side < 2; side++) {
        Bytes text = bytes_of(side ? b : a);
        uint32_t count = text_is_ascii(side ? b : a) ? widen(text, items) : 0;
        for (size_t at = count; at < text.size;) {
            if ((uint8_t)text.data[at] < ASCII_CHARACTERS) {
                items[count++] = (uint8_t)text.data[at++];
                continue;
            }
            slots = slots ? slots : arena_zalloc(&pair->work, ((size_t)mask + 1) * sizeof *slots);
            uint32_t code_point = (uint32_t)utf8_decode(text, &at), slot = code_point * 40503 & mask;
            while (slots[slot].code_point && slots[slot].code_point != code_point)
                slot = (slot + 1) & mask;
            if (!slots[slot].code_point)
                slots[slot].symbol = pair->alphabet++;
            slots[slot].code_point = code_point;
            items[count++] = slots[slot].symbol;
        }
        *(side ? &pair->b : &pair->a) = (Symbols){ items, count };
        items += count;
    }
}

/* Myers's bit-parallel algorithm. A strip of 64 characters of `a` is one word that holds a column of the
 * usual table as steps up and down; `carries` hands each column's step from one strip to the next. */
static bool levenshtein(Pair *pair)
{
    Symbols a = pair->a, b = pair->b;
    uint64_t *places = ARENA_NEW(&pair->work, uint64_t, pair->alphabet);
    int8_t *carries = memset(ARENA_RAW(&pair->work, int8_t, b.count), 1, b.count);
    for (uint32_t first = 0; first < a.count; first += 64) {
        if (first && !cancel_check(pair->call->err))
            return false;
        uint32_t height = MIN(a.count - first, 64U);
        for (uint32_t i = 0; i < height; i++)
            places[a.items[first + i]] |= UINT64_C(1) << i;
        uint64_t up = UINT64_MAX, down = 0;
        for (uint32_t k = 0; k < b.count; k++) {
            uint64_t carry_up = carries[k] > 0, carry_down = carries[k] < 0, equal = places[b.items[k]];
            uint64_t vertical = equal | down, matched = equal | carry_down;
            uint64_t horizontal = (((matched & up) + up) ^ up) | matched;
            uint64_t rises = down | ~(horizontal | up), falls = up & horizontal;
            carries[k] = (int8_t)((int)(rises >> (height - 1) & 1) - (int)(falls >> (height - 1) & 1));
            rises = rises << 1 | carry_up;
            up = (falls << 1 | carry_down) | ~(vertical | rises);
            down = rises & vertical;
        }
        for (uint32_t i = 0; i < height; i++)
            places[a.items[first + i]] = 0;
    }
    int64_t distance = a.count;
    for (uint32_t k = 0; k < b.count; k++)
        distance += carries[k];
    pair->score = (double)distance;
    return true;
}

/* Lowrance and Wagner's table, in which a swap may have other edits between its two characters. */
static bool damerau_levenshtein(Pair *pair)
{
    Symbols a = pair->a, b = pair->b;
    size_t width = b.count + 1;
    if (width * (a.count + 1) > LARGEST_TABLE)
        return call_fail(pair->call, "texts of %u and %u characters are too long for damerau_levenshtein",
                         a.count, b.count);
    uint32_t *table = ARENA_RAW(&pair->work, uint32_t, width * (a.count + 1));
    uint32_t *last_rows = ARENA_NEW(&pair->work, uint32_t, pair->alphabet);
    for (uint32_t k = 0; k <= b.count; k++)
        table[k] = k;
    for (uint32_t i = 1; i <= a.count; i++) {
        uint32_t *row = table + i * width, last_column = 0;
        const uint32_t *above = row - width;
        row[0] = i;
        for (uint32_t k = 1; k <= b.count; k++) {
            bool same = a.items[i - 1] == b.items[k - 1];
            uint32_t best = MIN(above[k - 1] + !same, MIN(above[k], row[k - 1]) + 1),
                     last_row = last_rows[b.items[k - 1]];
            if (last_row && last_column)
                best = MIN(best, table[(last_row - 1) * width + last_column - 1] + (i - last_row) +
                                     (k - last_column) - 1);
            row[k] = best;
            last_column = same ? k : last_column;
        }
        last_rows[a.items[i - 1]] = i;
    }
    pair->score = table[width * (a.count + 1) - 1];
    return true;
}

static bool hamming(Pair *pair)
{
    if (pair->a.count != pair->b.count)
        return call_fail(pair->call, "hamming needs texts of one length, not %u and %u characters",
                         pair->a.count, pair->b.count);
    uint32_t differences = 0;
    for (uint32_t i = 0; i < pair->a.count; i++)
        differences += pair->a.items[i] != pair->b.items[i];
    pair->score = differences;
    return true;
}

static bool jaccard(Pair *pair)
{
    uint8_t *seen = ARENA_NEW(&pair->work, uint8_t, pair->alphabet);
    uint32_t both = 0, either = 0;
    for (uint32_t i = 0; i < pair->a.count; i++) {
        either += !seen[pair->a.items[i]];
        seen[pair->a.items[i]] = 1;
    }
    for (uint32_t i = 0; i < pair->b.count; i++) {
        uint8_t *by = &seen[pair->b.items[i]];
        either += *by == 0;
        both += *by == 1;
        *by = 2;
    }
    pair->score = either ? (double)both / either : 1;
    return true;
}

/* Each character of `b` takes the earliest equal one of `a` that is free and near enough. Both versions flag
 * those of `a` in `taken`, list those of `b` in `matched`, and return their number. Chains of the equal
 * characters find them without a search. */
static uint32_t match_by_chains(Pair *pair, uint32_t reach, uint64_t *taken, uint32_t *matched)
{
    Symbols a = pair->a, b = pair->b;
    /* Positions count from 1, and 0 ends a chain. */
    uint32_t *heads = ARENA_NEW(&pair->work, uint32_t, pair->alphabet), matches = 0;
    uint32_t *links = ARENA_RAW(&pair->work, uint32_t, a.count + 1);
    for (uint32_t i = a.count; i > 0; i--) {
        links[i] = heads[a.items[i - 1]];
        heads[a.items[i - 1]] = i;
    }
    for (uint32_t k = 1; k <= b.count; k++) {
        uint32_t *head = &heads[b.items[k - 1]];
        while (*head && *head + reach < k)
            *head = links[*head];
        if (*head && *head <= k + reach) {
            taken[(*head - 1) / 64] |= UINT64_C(1) << (*head - 1) % 64;
            *head = links[*head];
            matched[matches++] = b.items[k - 1];
        }
    }
    return matches;
}

/* For texts that fit a word. It has no branch on a character, and takes half the time on names. */
static uint32_t match_by_bits(Pair *pair, uint32_t reach, uint64_t *taken, uint32_t *matched)
{
    Symbols a = pair->a, b = pair->b;
    uint64_t places[ASCII_CHARACTERS + 2 * 64], near = (UINT64_C(2) << reach) - 1, used = 0;
    for (uint32_t k = 0; k < b.count; k++)
        places[b.items[k]] = 0;
    for (uint32_t i = 0; i < a.count; i++)
        places[a.items[i]] = 0;
    for (uint32_t i = 0; i < a.count; i++)
        places[a.items[i]] |= UINT64_C(1) << i;
    uint32_t matches = 0;
    for (uint32_t k = 0; k < b.count; k++) {
        uint64_t free = places[b.items[k]] & near & ~used;
        used |= free & -free;
        matched[matches] = b.items[k];
        matches += free != 0;
        near = near << 1 | (k < reach);
    }
    *taken = used;
    return matches;
}

static bool jaro(Pair *pair)
{
    Symbols a = pair->a, b = pair->b;
    uint32_t longest = MAX(a.count, b.count), reach = MAX(longest / 2, 1U) - 1, swapped = 0;
    uint64_t *taken = ARENA_NEW(&pair->work, uint64_t, a.count / 64 + 1);
    uint32_t *matched = ARENA_RAW(&pair->work, uint32_t, b.count + 1);
    uint32_t matches = (longest <= 64 ? match_by_bits : match_by_chains)(pair, reach, taken, matched);
    for (size_t word = 0; word <= a.count / 64; word++)
        for (uint64_t bits = taken[word]; bits; bits &= bits - 1)
            swapped += a.items[64 * word + (size_t)__builtin_ctzll(bits)] != *matched++;
    uint32_t in_order = matches - swapped / 2;
    pair->score =
        matches ? ((double)matches / a.count + (double)matches / b.count + (double)in_order / matches) / 3
                : 0;
    return true;
}

static bool jaro_winkler(Pair *pair)
{
    jaro(pair);
    uint32_t prefix = 0;
    while (prefix < MIN(MIN(pair->a.count, pair->b.count), 4U) &&
           pair->a.items[prefix] == pair->b.items[prefix])
        prefix++;
    if (pair->score > 0.7)
        pair->score += prefix * 0.1 * (1 - pair->score);
    return true;
}

typedef enum MeasureKind { LEVENSHTEIN, DAMERAU, HAMMING, JACCARD, JARO, JARO_WINKLER } MeasureKind;

static bool run_measure(ScalarCall *call)
{
    static const Measure measures[] = {
        levenshtein, damerau_levenshtein, hamming, jaccard, jaro, jaro_winkler
    };
    Pair pair = { .call = call };
    bool ok = true;
    for (uint32_t i = 0; ok && i < call->count; i++) {
        arena_reset(&pair.work);
        load_pair(&pair, &call_texts(call, 0)[i], &call_texts(call, 1)[i]);
        ok = measures[call->function->variant](&pair);
        if (call->result.type.id == TYPE_DOUBLE)
            ((double *)call->result.values)[i] = pair.score;
        else
            ((int64_t *)call->result.values)[i] = (int64_t)pair.score;
    }
    arena_free(&pair.work);
    return ok;
}

static bool write_soundex(ScalarCall *call, uint32_t row, Buffer *out)
{
    static const char codes[] = "0123012-02245501262301-202"; /* 0 for a vowel, - for H and W. */
    Bytes text = bytes_of(&call_texts(call, 0)[row]);
    char last = 0;
    for (size_t i = 0; i < text.size && out->size < 4; i++) {
        if (!is_ascii_letter(text.data[i]))
            continue;
        char code = codes[ascii_lower(text.data[i]) - 'a'];
        if (!out->size)
            buffer_append_char(out, (char)(text.data[i] & ~0x20));
        else if (code > '0' && code != last)
            buffer_append_char(out, code);
        last = code == '-' ? last : code;
    }
    while (out->size && out->size < 4)
        buffer_append_char(out, '0');
    return true;
}

#define MEASURE(kind, type)                                                                                  \
    .args = { TYPE_TEXT, TYPE_TEXT }, .result = (type), .run = run_measure, .variant = (kind)

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "levenshtein", .aliases = "editdist3", MEASURE(LEVENSHTEIN, TYPE_BIGINT),
      .help = { "a, b", "The fewest insertions, deletions and replacements from a to b.",
                "levenshtein('kitten', 'sitting')", "3" } },
    { .name = "damerau_levenshtein", MEASURE(DAMERAU, TYPE_BIGINT), .flags = FN_CAN_FAIL,
      .help = { "a, b", "levenshtein, with a swap of neighbours as one edit.",
                "damerau_levenshtein('form', 'from')", "1" } },
    { .name = "hamming", .aliases = "mismatches", MEASURE(HAMMING, TYPE_BIGINT), .flags = FN_CAN_FAIL,
      .help = { "a, b", "At how many positions two texts of one length differ.", "hamming('map', 'mop')", "1" } },
    { .name = "jaccard", MEASURE(JACCARD, TYPE_DOUBLE),
      .help = { "a, b", "The share of their distinct characters that both have.", "jaccard('map', 'mop')",
                "0.5" } },
    { .name = "jaro_similarity", MEASURE(JARO, TYPE_DOUBLE),
      .help = { "a, b", "Jaro's similarity, from 0 to 1.", "round(jaro_similarity('martha', 'marhta'), 3)",
                "0.944" } },
    { .name = "jaro_winkler_similarity", MEASURE(JARO_WINKLER, TYPE_DOUBLE),
      .help = { "a, b", "Jaro's similarity, raised by a common start.",
                "round(jaro_winkler_similarity('martha', 'marhta'), 3)", "0.961" } },
    { .name = "soundex", .args = { TYPE_TEXT }, .result = TYPE_TEXT, .run = run_writer, .write = write_soundex,
      .help = { "name", "A code that English names which sound alike share.", "soundex('Ashcraft')", "A261" } },
};
/* clang-format on */

const ScalarFamily similarity_functions = { "text", rows, COUNT_OF(rows) };
