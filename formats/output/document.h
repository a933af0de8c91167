/* formats/output/document.h: one output file's contents: the header, runs of rows, and the footer. */
#pragma once

#include "formats/output/outlet.h"
#include "formats/output/piece.h"

/* Set `format` and the outlet's target, and zero the rest. Nothing is put before the first row or the end. */
typedef struct Document {
    const RowFormat *format;
    Outlet outlet;
    uint64_t rows;
} Document;

MUST_CHECK bool document_add(Document *document, const PieceRun *run, Error *err);
MUST_CHECK bool document_finish(Document *document, Error *err); /* It may then start anew. */
/* An outlet's `put` for a File that will be flushed. */
MUST_CHECK bool put_in_file(void *file, const char *bytes, size_t size, Error *err);
