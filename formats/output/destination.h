/* formats/output/destination.h: what a path's ending says. Implements the Destination calls of sink.h too. */
#pragma once

#include "formats/output/codec.h"
#include "formats/sink.h"

const Codec *destination_codec(const Destination *destination); /* NULL if it is not compressed. */
bool destination_has_header(const Destination *destination);
/* Refuses a path or a mix of options that cannot mean what it seems to. Touches no file. */
MUST_CHECK bool destination_check(const Destination *destination, bool is_folder, Error *err);

/* What follows "part-r-00000": nothing for plain headerless TSV, or such as ".csv.gz". */
const char *destination_part_ending(Arena *arena, const Destination *destination);
bool is_part_ending(const char *ending, size_t length); /* Whether some destination gives it. */
