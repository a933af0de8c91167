/* udf/scalar/pattern.h: compiled regular expressions. Each thread compiles its own, so matching takes no
 * lock. */
#pragma once

#include "udf/scalar.h"
#include "udf/scalar/characters.h"

typedef struct Regex Regex;

enum {
    REGEX_WHOLE = 1 << 0, /* Must match all of the text. */
    REGEX_GLOBAL = 1 << 1,
    REGEX_CASELESS = 1 << 2,
    REGEX_LITERAL = 1 << 3,
    REGEX_DOT_ALL = 1 << 4,
    REGEX_EMPTY_AFTER_MATCH = 1 << 5, /* An empty match right after another counts too. */
};

/* Adds the options that `letters` names. */
MUST_CHECK bool regex_read_options(Bytes letters, unsigned *options, Span span, Error *err);
/* Checks a constant pattern while binding. */
MUST_CHECK bool regex_check(Bytes pattern, unsigned options, Span span, Error *err);

/* Compiles, or finds among those that call->state keeps. Valid until the next call. NULL on failure. */
Regex *regex_for(ScalarCall *call, const Text *pattern, unsigned options);
void regex_release(void *state);
/* A flag for each row whose first argument may hold a match, or NULL if any may. */
const uint8_t *regex_candidates(ScalarCall *call, const Regex *regex);

typedef enum Search { SEARCH_FAILED, SEARCH_MISSED, SEARCH_FOUND } Search;

/* Walks the matches in a text. Start it with a regex and a text, and zeros. */
typedef struct Matches {
    Regex *regex;
    const uint8_t *candidates; /* The caller's, for a constant pattern. */
    Bytes text;
    size_t start, end; /* Of the latest match. */
    size_t resume;
    bool has_matched;
} Matches;

/* Fails if the pattern runs away. */
Search regex_next(ScalarCall *call, Matches *matches);
uint32_t regex_group_count(const Regex *regex);
/* A group of the latest match. Its data is NULL if it took no part or does not exist. */
Bytes regex_group(const Matches *matches, uint64_t group);
