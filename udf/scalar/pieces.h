/* udf/scalar/pieces.h: cuts text at a literal separator. An empty separator cuts out each character. */
#pragma once

#include "udf/scalar/characters.h"

/* Takes the next piece off `rest`, and says whether another follows. */
static ALWAYS_INLINE bool next_piece(Bytes *rest, Bytes separator, Bytes *piece)
{
    size_t end = separator.size ? bytes_find(*rest, separator) : utf8_skip(*rest, 1);
    bool more = end < rest->size;
    *piece = (Bytes){ rest->data, MIN(end, rest->size) };
    if (more)
        *rest = bytes_from(*rest, end + separator.size);
    return more;
}

#define PIECES_LEAST_ROOM 72

/* Takes pieces off `rest` for as long as PIECES_LEAST_ROOM of the `room` is left, and returns how many.
 * `rest` has no data once its last piece is taken. */
uint32_t cut_pieces(Bytes *rest, Bytes separator, Text *pieces, uint32_t room);
