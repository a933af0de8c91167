/* formats/spelling/word.h: a stretch of a field, and the few words that have a meaning of their own. */
#pragma once

#include <strings.h>

#include "base/digits.h"
#include "formats/source.h"

typedef struct Word {
    const char *text;
    size_t length;
} Word;

static inline Word word_of(const char *text)
{
    return (Word){ text, strlen(text) };
}

static inline Word word_trim(Word word)
{
    while (word.length && (*word.text == ' ' || *word.text == '\t')) {
        word.text++;
        word.length--;
    }
    while (word.length && (word.text[word.length - 1] == ' ' || word.text[word.length - 1] == '\t'))
        word.length--;
    return word;
}

static inline bool words_are_equal(Word a, Word b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

/* These two ignore the case of ASCII letters. */
static inline bool word_starts_with(Word word, const char *prefix)
{
    size_t length = strlen(prefix);
    return word.length >= length && (*word.text | 0x20) == (*prefix | 0x20) &&
           strncasecmp(word.text, prefix, length) == 0;
}

static inline bool word_is(Word word, const char *text)
{
    return word.length == strlen(text) && word_starts_with(word, text);
}

static inline Word word_from(Word word, size_t start)
{
    return (Word){ word.text + start, word.length - start };
}

/* Steps over `prefix` if the word starts with it. */
static inline bool word_take(Word *word, const char *prefix)
{
    bool found = word_starts_with(*word, prefix);
    if (found)
        *word = word_from(*word, strlen(prefix));
    return found;
}

static inline bool word_take_any(Word *word, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (word_take(word, prefixes[i]))
            return true;
    return false;
}

static inline bool word_take_ending(Word *word, const char *ending)
{
    size_t length = strlen(ending);
    bool found = word->length >= length && word_starts_with(word_from(*word, word->length - length), ending);
    word->length -= found ? length : 0;
    return found;
}

static inline bool word_is_boolean(Word word)
{
    return word_is(word, "true") || word_is(word, "false");
}

/* NULL among numbers or dates, but a value among text. */
static inline bool word_is_missing(Word word)
{
    return word_is(word, "NA") || word_is(word, "n/a") || word_is(word, "null");
}

/* Whether a field is NULL in a column that is not text: blank, \N, or what the user named. */
bool word_is_null(const SourceRequest *request, Word field);
/* The start of a word, cut between characters, for a message. */
const char *word_excerpt(Arena *arena, Word word);
