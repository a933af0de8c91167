/* formats/detect/header.h: finds a table's header. `width` is the number of fields in its usual row. */
#pragma once

#include "formats/detect/detect.h"

/* How a row's fields compare with the columns of numbers, dates or booleans below them. */
typedef struct Votes {
    uint32_t fits, misfits;
    uint32_t blanks; /* Over a column other than the first, which exports often leave unnamed. */
} Votes;

Votes compare_with_rows(const Clues *clues, const Row *row, Rows body, uint32_t width);

/* These ask about the first of `rows`. */
Verdict judge_header(const Clues *clues, Rows rows, uint32_t width);
bool could_head_with_a_year(const Clues *clues, Rows rows, uint32_t width); /* As "country,2023" could. */
bool lacks_row_name(Rows rows); /* It is a header as R's write.table writes it. */

/* Units below the names, a second table, or files joined with cat. NULL if the body has no such row. */
const Row *find_second_header(const Clues *clues, const Table *table);

/* preamble.c: returns the verdict on the best row for a header, and that row's index. */
Verdict find_header(const Clues *clues, Rows rows, uint32_t width, uint32_t *index);
