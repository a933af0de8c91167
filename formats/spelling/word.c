#include "formats/spelling/word.h"

#define EXCERPT_BYTES 60

static bool is_exactly(Word word, const char *text)
{
    return word.length == strlen(text) && memcmp(word.text, text, word.length) == 0;
}

bool word_is_null(const SourceRequest *request, Word field)
{
    Word word = word_trim(field);
    for (uint32_t i = 0; i < request->null_texts.count; i++)
        if (is_exactly(field, request->null_texts.items[i]) || is_exactly(word, request->null_texts.items[i]))
            return true;
    return word.length == 0 || is_exactly(word, "\\N");
}

const char *word_excerpt(Arena *arena, Word word)
{
    size_t length = MIN(word.length, EXCERPT_BYTES);
    while (length && length < word.length && (word.text[length] & 0xC0) == 0x80)
        length--;
    return arena_printf(arena, "%.*s%s", (int)length, word.text, length < word.length ? "..." : "");
}
