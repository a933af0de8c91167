#include "base/names.h"

#include <utf8proc.h>

#include "base/compare.h"

#define LONGEST_COMPARED 64

/* The next character of a name in lower case; 0 at the end. A byte that is not UTF-8 stands for itself. */
static int32_t next_folded(const char **name)
{
    int32_t character = (uint8_t) * *name;
    if (character < 0x80) {
        *name += character != 0;
        return character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character;
    }
    int32_t decoded;
    utf8proc_ssize_t size =
        utf8proc_iterate((const uint8_t *)*name, (utf8proc_ssize_t)strnlen(*name, 4), &decoded);
    *name += size > 0 ? size : 1;
    return size > 0 ? utf8proc_tolower(decoded) : -character;
}

bool names_equal(const char *a, const char *b)
{
    while (*a && *b)
        if (next_folded(&a) != next_folded(&b))
            return false;
    return *a == *b;
}

uint64_t name_hash(const char *name)
{
    uint64_t hash = HASH_SEED;
    while (*name)
        hash = hash_mix(hash, (uint64_t)next_folded(&name));
    return hash;
}

static size_t fold_name(const char *name, int32_t *characters)
{
    size_t count = 0;
    while (*name && count < LONGEST_COMPARED)
        characters[count++] = next_folded(&name);
    return count;
}

/* Insertions, deletions, changes and swaps of neighbours that turn a into b. */
static size_t edit_distance(const int32_t *a, size_t a_count, const int32_t *b, size_t b_count)
{
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a_count; i++) {
        for (size_t j = 0; j <= b_count; j++) {
            size_t best = i + j;
            if (i && j) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1U;
                best = MIN(best, cost[i - 1][j - 1] + (size_t)(a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_count][b_count];
}

void nearest_name_offer(NearestName *nearest, const char *candidate)
{
    int32_t wanted[LONGEST_COMPARED], offered[LONGEST_COMPARED];
    size_t wanted_count = fold_name(nearest->wanted, wanted);
    size_t offered_count = fold_name(candidate, offered);
    size_t distance = edit_distance(wanted, wanted_count, offered, offered_count);
    bool is_close = 2 * distance <= MAX(wanted_count, offered_count);
    if (is_close && (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
