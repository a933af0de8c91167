/* formats/output/folder_writer.h: writes runs to the parts of a local job folder. Sorted runs need only one
 * open file, however many parts there are. */
#pragma once

#include "formats/output/document.h"

typedef struct FolderWriter FolderWriter;

/* Borrows its arguments. Returns NULL if the destination may not be replaced. */
FolderWriter *folder_writer_open(const Destination *destination, const ResultShape *shape,
                                 const RowFormat *format, Compressor *compressor, Error *err);
MUST_CHECK bool folder_writer_add(FolderWriter *writer, const PieceRun *run, Error *err);
MUST_CHECK bool folder_writer_commit(FolderWriter *writer, Error *err);
uint32_t folder_writer_parts(const FolderWriter *writer, const PartSummary **parts);
void folder_writer_close(FolderWriter *writer); /* Discards what was not committed. Accepts NULL. */
