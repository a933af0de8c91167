/* cli/terminal.h: text for a person who reads standard error. */
#pragma once

#include "base/buffer.h"

bool terminal_takes_escapes(void);

typedef enum Colour { COLOUR_RED = 31, COLOUR_YELLOW = 33, COLOUR_CYAN = 36 } Colour;

/* Plain if standard error is no terminal, or NO_COLOR is set. */
void append_coloured(Buffer *out, Colour colour, const char *text);
/* Shows control characters and invalid UTF-8 as escapes. Returns the columns that the result takes. */
size_t append_visible(Buffer *out, const char *text, size_t length);

static inline bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* Returned by value, so that `size_in_words(n).text` can be an argument of printf. */
typedef struct Words {
    char text[28];
} Words;

Words size_in_words(uint64_t bytes);  /* "1.5 MiB" */
Words count_in_words(uint64_t count); /* "1,234,567" */
