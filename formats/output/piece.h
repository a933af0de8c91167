/* formats/output/piece.h: one task's formatted rows, as runs that each belong in one file. Knows no file, so
 * any engine can write them. Implements the Piece calls of sink.h. */
#pragma once

#include "formats/output/row_format.h"

typedef enum Routing {
    ROUTE_ONE_FILE,
    ROUTE_ANY_ORDER, /* At most SINK_ROUTED_PARTS numbered parts, and at most one run for each. */
    ROUTE_SORTED_PARTS,
    ROUTE_SORTED_FOLDERS,
} Routing;

Routing routing_for(const ResultShape *shape, bool is_folder);

/* Rows with joints between them, but with no header, footer, or joint before the first. */
typedef struct PieceRun {
    uint32_t part;
    const char *folder; /* Such as "year=2024/month=1/", under ROUTE_SORTED_FOLDERS; else "". */
    const char *bytes;
    size_t size;
    uint64_t rows;
} PieceRun;

Piece *piece_create(const RowFormat *format, const ResultShape *shape, Routing routing); /* Borrows both. */
uint32_t piece_run_count(const Piece *piece);
PieceRun piece_run(const Piece *piece, uint32_t index); /* Valid until the piece changes. */
