#include "formats/spelling/word.h"

#define EXCERPT_BYTES 60

bool word_is_null(const SourceRequest *request, Word field)
{
    Word word = word_trim(field);
    for (uint32_t i = 0; i < request->null_texts.count; i++) {
        Word null = word_of(request->null_texts.items[i]);
        if (words_are_equal(field, null) || words_are_equal(word, null))
            return true;
    }
    return word.length == 0 || words_are_equal(word, word_of("\\N"));
}

const char *word_excerpt(Arena *arena, Word word)
{
    size_t length = MIN(word.length, EXCERPT_BYTES);
    while (length && length < word.length && (word.text[length] & 0xC0) == 0x80)
        length--;
    return arena_printf(arena, "%.*s%s", (int)length, word.text, length < word.length ? "..." : "");
}
