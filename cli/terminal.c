/* cli/terminal.c: colour, escapes and readable figures. */
#include "cli/terminal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/display.h"

bool terminal_takes_escapes(void)
{
    const char *name = getenv("TERM");
    return !(name && !strcmp(name, "dumb")) && isatty(STDERR_FILENO);
}

void append_coloured(Buffer *out, Colour colour, const char *text)
{
    const char *no_colour = getenv("NO_COLOR");
    if (terminal_takes_escapes() && !(no_colour && *no_colour))
        buffer_printf(out, "\x1b[1;%dm%s\x1b[0m", colour, text);
    else
        buffer_append_string(out, text);
}

size_t append_visible(Buffer *out, const char *text, size_t length)
{
    size_t start = out->size;
    display_escape(out, text, length);
    return display_width(buffer_string(out) + start, out->size - start);
}

Words size_in_words(uint64_t bytes)
{
    static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
    unsigned unit = bytes ? (bit_width(bytes) - 1) / 10 : 0;
    double amount = (double)bytes / (double)(UINT64_C(1) << (10 * unit));
    Words words;
    snprintf(words.text, sizeof words.text, "%.*f %s", unit && amount < 100, amount, units[unit]);
    return words;
}

Words count_in_words(uint64_t count)
{
    char digits[21];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    Words words = { 0 };
    char *next = words.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return words;
}
