/* formats/scan/bytes.h: questions about a stretch of text that starts at the start of a line. */
#pragma once

#include "base/common.h"

size_t count_line_ends(const char *text, size_t size);
/* The offset of the first byte that shows the text not to be UTF-8, which may be `size` if the last character
 * is cut short; or SIZE_MAX. */
size_t find_invalid_utf8(const char *text, size_t size);
