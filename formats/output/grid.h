/* formats/output/grid.h: the table format. Nothing can be drawn until every column's width is known, so rows
 * wait in a spool. For a terminal only the first and last rows of a long result are kept, wide cells are
 * cut to fit, and columns that still do not are drawn in bands, one below the other. */
#pragma once

#include "formats/output/outlet.h"
#include "formats/output/row_format.h"

typedef struct Grid Grid;

Grid *grid_new(const RowFormat *format, const Settings *settings, bool for_terminal); /* Borrows both. */
/* Takes whole rows, as the format spells them. */
MUST_CHECK bool grid_add(Grid *grid, const char *bytes, size_t size, uint64_t rows, Error *err);
MUST_CHECK bool grid_draw(Grid *grid, Outlet *outlet, Error *err);
void grid_free(Grid *grid); /* Accepts NULL. */
