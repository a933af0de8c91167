/* formats/output/escape.h: how each format spells text and lists, so that a value is only ever read as
 * itself.
 */
#pragma once

#include "formats/output/row_format.h"

EscapeFunction escape_delimited;   /* Quotes, as CSV does. */
EscapeFunction escape_spreadsheet; /* That, and an apostrophe before what would be a formula. */
EscapeFunction escape_hive;        /* Has no way to: it only finds what cannot be written. */
EscapeFunction escape_for_terminal;
EscapeFunction escape_markdown;
EscapeFunction escape_json; /* Without the surrounding quotes. */

bool json_quotes(Type type); /* Whether a value of this scalar type is a JSON string. */
void append_json_string(Buffer *out, const char *text, size_t length);
void append_json_value(Buffer *out, const Value *value);
/* Elements between Ctrl-B, those of an inner list between Ctrl-C, and so on. False if it cannot
 * be written. */
MUST_CHECK bool append_hive_value(const RowFormat *format, Buffer *out, const Value *value);
