/* base/display.h: text as a terminal shows it. */
#pragma once

#include "base/buffer.h"

/* Appends the text with whatever could steer a terminal spelt as an escape: \t, \n, \r, \x1B for other
 * controls and for bytes that are not UTF-8, and \u202E for marks that reorder or break a line. */
void display_escape(Buffer *out, const char *text, size_t length);
size_t display_width(const char *text, size_t length); /* In columns: a Chinese character takes two. */
/* The length of the longest start of the text that is at most `width` columns wide. */
size_t display_fit(const char *text, size_t length, size_t width);
