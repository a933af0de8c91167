/* formats/spelling.h: what one field means in a column of a given type. This is the full rule; the scan's
 * fast parsers take the commonest spellings and bring every other field here. */
#pragma once

#include "formats/source.h"

/* Reads an unquoted, unescaped field as a value of a column that is not TEXT, or as NULL. Returns false if it
 * does not fit: reading it would lose something. Lists are built in `arena`. */
bool spelling_read(const Source *source, const SourceColumn *column, const char *text, size_t length,
                   Arena *arena, Value *value);
