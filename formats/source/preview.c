#include "formats/source/preview.h"

#include "formats/stream/pipe.h"

void preview_open(Preview *preview, Source *source, uint32_t first, uint32_t end, size_t step,
                  bool counts_lines)
{
    *preview = (Preview){ 0 };
    uint32_t *files = ARENA_RAW(&preview->arena, uint32_t, end - first);
    for (uint32_t file = first; file < end; file++) {
        files[file - first] = file;
        preview->has_pipe |= source->files[file].info.kind == FILE_STREAM;
    }
    ScanColumn *columns = ARENA_RAW(&preview->arena, ScanColumn, source->column_count);
    uint32_t count = 0;
    for (; count < source->column_count && (counts_lines || source->columns[count].origin == COLUMN_FIELD);
         count++)
        columns[count] = (ScanColumn){ .index = count, .verbatim = true };
    preview->scan = scan_open(source, files, end - first, columns, count,
                              &(Settings){ .threads = 1, .split_size = step });
    scan_stop_guessing(preview->scan, true);
    preview->reader = reader_new(preview->scan);
}

static void drop_split(Preview *preview)
{
    if (preview->split)
        reader_stop(preview->reader);
    split_free(preview->scan, preview->split);
    preview->split = NULL;
}

static bool start_split(Preview *preview, Error *err)
{
    /* Reading further would cost a pipe its restart. */
    bool has_spared_all = preview->has_pipe && preview->bytes >= PIPE_RESTART_BYTES / 2;
    bool has_paused = preview->split && split_facts(preview->split).paused;
    drop_split(preview);
    if (!has_spared_all && !has_paused && !scan_next_split(preview->scan, &preview->split, err))
        return false;
    preview->has_ended = !preview->split;
    if (preview->has_ended)
        return true;
    preview->steps++;
    preview->bytes += split_facts(preview->split).bytes;
    return reader_start(preview->reader, preview->split, err);
}

bool preview_next(Preview *preview, Error *err)
{
    arena_reset(&preview->batch_arena);
    preview->count = 0;
    bool ok = true;
    while (ok && !preview->count && !preview->has_ended) {
        ok = !preview->split || reader_next(preview->reader, &preview->count, err);
        ok = ok && (preview->count || start_split(preview, err));
    }
    if (!ok) {
        preview->count = 0;
        preview->has_ended = true;
    }
    return ok || err->kind == ERR_DATA || err->kind == ERR_RESTART;
}

Vector preview_column(Preview *preview, uint32_t column)
{
    Vector texts;
    Error ignored;
    if (reader_column(preview->reader, column, NULL, preview->count, &preview->batch_arena, &texts, &ignored))
        return texts;
    Value null = value_null(TYPE(TYPE_TEXT));
    return vector_repeat(&preview->batch_arena, &null, preview->count);
}

void preview_close(Preview *preview)
{
    drop_split(preview);
    reader_free(preview->reader);
    scan_close(preview->scan);
    arena_free(&preview->arena);
    arena_free(&preview->batch_arena);
}
