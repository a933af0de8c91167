/* udf/scalar/encoding.h: the encodings that other functions build on. */
#pragma once

#include "udf/scalar/characters.h"

void append_hex(Buffer *out, const void *bytes, size_t size, bool upper);
