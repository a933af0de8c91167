#include "formats/output/document.h"

#include <fcntl.h>

#define WORTH_FLUSHING (256 * KIB)

static bool write_text(Document *document, const Text *text, Error *err)
{
    return outlet_write(&document->outlet, text_data(text), text_length(text), err);
}

bool document_add(Document *document, const PieceRun *run, Error *err)
{
    const Text *before = document->rows ? &document->format->joint : &document->format->header;
    document->rows += run->rows;
    return write_text(document, before, err) && outlet_write(&document->outlet, run->bytes, run->size, err);
}

bool document_finish(Document *document, Error *err)
{
    bool has_header = document->rows > 0;
    document->rows = 0;
    return (has_header || write_text(document, &document->format->header, err)) &&
           write_text(document, &document->format->footer, err) && outlet_finish(&document->outlet, err);
}

bool put_in_file(void *target, const char *bytes, size_t size, Error *err)
{
    const File *file = target;
    if (!file_write(file, bytes, size, err))
        return false;
    /* Lets the disk work while the query does, so that the final flush has little to wait for. */
    if (size >= WORTH_FLUSHING)
        sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    return true;
}
