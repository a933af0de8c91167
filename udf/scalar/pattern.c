#include "udf/scalar/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/compare.h"
#include "udf/scalar/sieve.h"

#define CACHED_PATTERNS 1024 /* Enough for a table of rules, each of which a join tries in turn. */
#define CACHE_SLOTS (2 * CACHED_PATTERNS)
#define FIRST_STACK (32 * KIB)
#define LARGEST_STACK (64 * MIB)
/* An honest pattern takes a few steps for each byte. */
#define LEAST_STEPS 10000000U
#define STEPS_PER_BYTE 100U

struct Regex {
    Buffer pattern;
    unsigned options;
    uint32_t groups;
    bool is_native; /* PCRE2 translates most patterns to machine code, where the system allows it. */
    Sieve sieve;
    pcre2_code *code;
    pcre2_match_data *match;
    const PCRE2_SIZE *offsets;
    pcre2_match_context *context;
};

typedef struct RegexCache {
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    uint32_t count;
    Regex *slots[CACHE_SLOTS];
} RegexCache;

bool regex_read_options(Bytes letters, unsigned *options, Span span, Error *err)
{
    for (size_t i = 0; i < letters.size; i++) {
        switch (letters.data[i]) {
        case 'c':
            *options &= ~(unsigned)REGEX_CASELESS;
            break;
        case 'i':
            *options |= REGEX_CASELESS;
            break;
        case 'l':
            *options |= REGEX_LITERAL;
            break;
        case 's':
            *options |= REGEX_DOT_ALL;
            break;
        case 'm':
        case 'n':
        case 'p':
            *options &= ~(unsigned)REGEX_DOT_ALL;
            break;
        case 'g':
            *options |= REGEX_GLOBAL;
            break;
        default:
            error_set(err, ERR_BIND, span, "unknown option for a regular expression: '%.*s'",
                      (int)(utf8_next(letters, i) - i), letters.data + i);
            return error_hint(err, "The options are i (ignore case), s (dot matches a line break), l "
                                   "(literal) and g (every match).");
        }
    }
    return true;
}

static pcre2_code *compile(Bytes pattern, unsigned options, Span span, Error *err)
{
    uint32_t flags = PCRE2_UTF | (options & REGEX_WHOLE ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0) |
                     (options & REGEX_CASELESS ? PCRE2_CASELESS : 0);
    if (options & REGEX_LITERAL)
        flags |= PCRE2_LITERAL;
    else /* \C would cut a character in two. */
        flags |=
            PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_BACKSLASH_C | (options & REGEX_DOT_ALL ? PCRE2_DOTALL : 0);
    int fault;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern.data, pattern.size, flags, &fault, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR reason[256];
        pcre2_get_error_message(fault, reason, sizeof reason);
        error_set(err, ERR_DATA, span, "invalid regular expression '%.*s': %s at offset %zu",
                  (int)utf8_skip(pattern, 100), pattern.data, (const char *)reason, offset);
    }
    return code;
}

bool regex_check(Bytes pattern, unsigned options, Span span, Error *err)
{
    pcre2_code *code = compile(pattern, options, span, err);
    bool valid = code != NULL;
    pcre2_code_free(code);
    return valid;
}

static void *allocated(void *memory)
{
    if (!memory)
        fatal("out of memory for a regular expression");
    return memory;
}

static RegexCache *cache_new(void)
{
    RegexCache *cache = MEMORY_NEW(RegexCache, 1);
    cache->context = allocated(pcre2_match_context_create(NULL));
    cache->stack = pcre2_jit_stack_create(FIRST_STACK, LARGEST_STACK, NULL);
    pcre2_jit_stack_assign(cache->context, NULL, cache->stack);
    pcre2_set_match_limit(cache->context, LEAST_STEPS);
    return cache;
}

static void cache_clear(RegexCache *cache)
{
    for (Regex **slot = cache->slots; cache->count; slot++) {
        if (!*slot)
            continue;
        pcre2_match_data_free((*slot)->match);
        pcre2_code_free((*slot)->code);
        buffer_free(&(*slot)->pattern);
        memory_free(*slot);
        *slot = NULL;
        cache->count--;
    }
}

/* The pattern's slot, or else the empty one where it belongs. */
static Regex **find_slot(RegexCache *cache, Bytes text, unsigned options)
{
    for (uint64_t at = hash_bytes(text.data, text.size);; at++) {
        Regex **slot = &cache->slots[at % CACHE_SLOTS];
        if (!*slot || ((*slot)->options == options && (*slot)->pattern.size == text.size &&
                       memcmp(buffer_string(&(*slot)->pattern), text.data, text.size) == 0))
            return slot;
    }
}

Regex *regex_for(ScalarCall *call, const Text *pattern, unsigned options)
{
    if (!*call->state)
        *call->state = cache_new();
    RegexCache *cache = *call->state;
    Bytes text = bytes_of(pattern);
    Regex *regex = *find_slot(cache, text, options);
    if (regex)
        return regex;

    pcre2_code *code = compile(text, options, call->span, call->err);
    if (!code)
        return NULL;
    if (cache->count == CACHED_PATTERNS)
        cache_clear(cache);
    regex = MEMORY_NEW(Regex, 1);
    *find_slot(cache, text, options) = regex;
    cache->count++;
    regex->code = code;
    buffer_append(&regex->pattern, text.data, text.size);
    regex->options = options;
    pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &regex->groups);
    if (!(options & (REGEX_CASELESS | REGEX_LITERAL | REGEX_WHOLE)))
        regex->sieve = sieve_for(text);
    size_t native_size = 0;
    pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
    pcre2_pattern_info(regex->code, PCRE2_INFO_JITSIZE, &native_size);
    regex->is_native = native_size > 0;
    regex->match = allocated(pcre2_match_data_create_from_pattern(regex->code, NULL));
    regex->offsets = pcre2_get_ovector_pointer(regex->match);
    regex->context = cache->context;
    return regex;
}

void regex_release(void *state)
{
    RegexCache *cache = state;
    cache_clear(cache);
    pcre2_jit_stack_free(cache->stack);
    pcre2_match_context_free(cache->context);
    memory_free(cache);
}

const uint8_t *regex_candidates(ScalarCall *call, const Regex *regex)
{
    if (!regex->sieve.width)
        return NULL;
    uint8_t *candidates = ARENA_RAW(call->arena, uint8_t, call->count);
    sieve_texts(&regex->sieve, call_texts(call, 0), call->count, candidates);
    return candidates;
}

static int match_from(const Regex *regex, Bytes text, size_t start)
{
    return (regex->is_native ? pcre2_jit_match : pcre2_match)(regex->code, (PCRE2_SPTR)text.data, text.size,
                                                              start, PCRE2_NO_UTF_CHECK, regex->match,
                                                              regex->context);
}

static NO_INLINE int match_long_text(const Regex *regex, Bytes text, size_t start)
{
    pcre2_set_match_limit(regex->context, (uint32_t)MIN(STEPS_PER_BYTE * text.size, (size_t)INT32_MAX));
    int outcome = match_from(regex, text, start);
    pcre2_set_match_limit(regex->context, LEAST_STEPS);
    return outcome;
}

static NO_INLINE Search ran_away(ScalarCall *call, Matches *matches, int outcome)
{
    PCRE2_UCHAR reason[256];
    pcre2_get_error_message(outcome, reason, sizeof reason);
    Bytes pattern = { matches->regex->pattern.data, matches->regex->pattern.size };
    Value text = { .type = TYPE(TYPE_TEXT), .text = text_of(matches->text) };
    call_fail(call, "regular expression '%.*s' backtracks too much on %s: %s", (int)utf8_skip(pattern, 100),
              pattern.data, value_quoted(call->arena, &text), (const char *)reason);
    error_hint(call->err,
               "Avoid a repeat inside a repeat, as in (a+)+, or make one possessive, as in (a++)+.");
    return SEARCH_FAILED;
}

Search regex_next(ScalarCall *call, Matches *matches)
{
    const Regex *regex = matches->regex;
    Bytes text = matches->text;
    while (matches->resume <= text.size) {
        bool is_long = text.size > LEAST_STEPS / STEPS_PER_BYTE;
        int outcome = is_long ? match_long_text(regex, text, matches->resume)
                              : match_from(regex, text, matches->resume);
        if (outcome < 0)
            return outcome == PCRE2_ERROR_NOMATCH ? SEARCH_MISSED : ran_away(call, matches, outcome);
        size_t start = regex->offsets[0], end = regex->offsets[1];
        matches->resume = end > start ? end : utf8_next(text, end);
        if (end > matches->end || !matches->has_matched || (regex->options & REGEX_EMPTY_AFTER_MATCH)) {
            matches->start = start;
            matches->end = end;
            matches->has_matched = true;
            return SEARCH_FOUND;
        }
    }
    return SEARCH_MISSED;
}

uint32_t regex_group_count(const Regex *regex)
{
    return regex->groups;
}

Bytes regex_group(const Matches *matches, uint64_t group)
{
    const PCRE2_SIZE *offsets = matches->regex->offsets;
    if (group > matches->regex->groups || offsets[2 * group] == PCRE2_UNSET)
        return (Bytes){ NULL, 0 };
    return (Bytes){ matches->text.data + offsets[2 * group], offsets[2 * group + 1] - offsets[2 * group] };
}
