/* formats/output/sink.c: sends pieces to a job folder, a staged file or a stream. */
#include "formats/sink.h"

#include <unistd.h>

#include "base/cancel.h"
#include "formats/output/destination.h"
#include "formats/output/folder_writer.h"
#include "formats/output/grid.h"
#include "formats/output/staging.h"
#include "formats/output/stream.h"

struct Sink {
    Arena arena;
    const ResultShape *shape;
    RowFormat format;
    Routing routing;
    Compressor *compressor;

    FolderWriter *folder; /* If NULL, the rest serves. */
    Grid *grid;           /* If NULL, rows go straight to the document. */
    Document document;
    bool is_stream;
    OutputStream stream;
    Staging staging;
};

static bool open_document(Sink *sink, const char *path, const Settings *settings, Error *err)
{
    if (sink->format.kind == FORMAT_TABLE)
        sink->grid = grid_new(&sink->format, settings, !path && isatty(STDOUT_FILENO));
    sink->is_stream = !path || path_is_stream(path);
    sink->document.format = &sink->format;
    sink->document.outlet = sink->is_stream ? (Outlet){ output_stream_put, .target = &sink->stream }
                                            : (Outlet){ put_in_file, .target = &sink->staging.file };
    sink->document.outlet.compressor = sink->compressor;
    return sink->is_stream || staging_open_file(&sink->staging, path, err);
}

static bool open_destination(Sink *sink, const Destination *destination, const Settings *settings, Error *err)
{
    const ResultShape *shape = sink->shape;
    if (destination->path && path_is_remote(destination->path)) {
        error_set(err, ERR_IO, NO_SPAN, "cannot write '%s' with the local engine", destination->path);
        return error_hint(err, "Add --engine hadoop or --engine spark, or give a local path.");
    }
    bool is_folder = destination_is_folder(destination, shape->part_count || shape->folder_keys.count);
    if (!destination_check(destination, is_folder, err) ||
        !row_format_init(&sink->format, &sink->arena, destination, &shape->columns, err))
        return false;
    sink->routing = routing_for(shape, is_folder);
    const Codec *codec = destination_codec(destination);
    if (codec)
        sink->compressor =
            compressor_new(codec, sink->routing == ROUTE_ANY_ORDER ? shape->part_count : 1, settings);
    if (!is_folder)
        return open_document(sink, destination->path, settings, err);
    sink->folder = folder_writer_open(destination, shape, &sink->format, sink->compressor, err);
    return sink->folder != NULL;
}

Sink *sink_open(const Destination *destination, const ResultShape *shape, const Settings *settings,
                Error *err)
{
    Sink *sink = MEMORY_NEW(Sink, 1);
    sink->shape = shape;
    sink->staging = NO_STAGING;
    sink->stream = output_stream_new(destination->path, settings);
    if (open_destination(sink, destination, settings, err))
        return sink;
    sink_close(sink);
    return NULL;
}

Piece *piece_new(const Sink *sink)
{
    return piece_create(&sink->format, sink->shape, sink->routing);
}

bool sink_write(Sink *sink, Piece *piece, Error *err)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < piece_run_count(piece); i++) {
        PieceRun run = piece_run(piece, i);
        if (sink->folder)
            ok = folder_writer_add(sink->folder, &run, err);
        else if (sink->grid)
            ok = grid_add(sink->grid, run.bytes, run.size, run.rows, err);
        else
            ok = document_add(&sink->document, &run, err);
    }
    piece_clear(piece);
    return ok;
}

bool sink_release(Sink *sink, Error *err)
{
    return !sink->is_stream || output_stream_release(&sink->stream, err);
}

bool sink_can_restart(const Sink *sink)
{
    return !sink->stream.has_started;
}

bool sink_commit(Sink *sink, Error *err)
{
    if (sink->folder)
        return folder_writer_commit(sink->folder, err);
    Outlet *outlet = &sink->document.outlet;
    bool ok = sink_release(sink, err) &&
              (sink->grid ? grid_draw(sink->grid, outlet, err) && outlet_finish(outlet, err)
                          : document_finish(&sink->document, err));
    return ok && (sink->is_stream ? output_stream_finish(&sink->stream, err)
                                  : cancel_check(err) && staging_commit(&sink->staging, err));
}

void sink_close(Sink *sink)
{
    if (!sink)
        return;
    compressor_free(sink->compressor);
    folder_writer_close(sink->folder);
    grid_free(sink->grid);
    outlet_free(&sink->document.outlet);
    output_stream_free(&sink->stream);
    staging_close(&sink->staging);
    arena_free(&sink->arena);
    memory_free(sink);
}

void sink_abandon_all(void)
{
    staging_abandon_all();
}

uint32_t sink_parts(const Sink *sink, const PartSummary **parts)
{
    *parts = NULL;
    return sink->folder ? folder_writer_parts(sink->folder, parts) : 0;
}
