/* formats/scan/reader.c: walks a split batch by batch, and decides what a value that does not fit leads to.
 *
 * In an inferred column it restarts the statement, and in a Hive table it is NULL. In a declared column it
 * makes a bad row. Those columns are parsed for every row, before any filter, so that the bad row which is
 * reported is the file's first however the batches fall. */
#include "formats/scan/verdict.h"

SplitReader *reader_new(const Scan *scan)
{
    SplitReader *reader = MEMORY_NEW(SplitReader, 1);
    reader->scan = scan;
    reader->window = WINDOW_CLOSED;
    reader->checked = ARENA_NEW(&reader->arena, Vector, scan->column_count);
    return reader;
}

static void begin_text(SplitReader *reader, uint32_t file, uint64_t line)
{
    reader->file = reader->scan->files[file].index;
    reader->next_file = file + 1;
    reader->line = line;
    reader->pace = (Pace){ .reach = BATCH_ROWS };
}

static bool open_whole_file(SplitReader *reader, uint32_t file, Error *err)
{
    arena_reset(&reader->file_arena);
    if (!window_open_file(&reader->window, reader->scan, &reader->scan->files[file], &reader->file_arena,
                          &reader->shape, err))
        return false;
    begin_text(reader, file, reader->shape.first_line);
    return true;
}

bool reader_start(SplitReader *reader, Split *split, Error *err)
{
    reader->split = split;
    reader->has_bad_value = false;
    split->outcome = (SplitOutcome){ 0 };
    if (split->kind == SPLIT_FILES)
        return open_whole_file(reader, split->file, err);
    reader->shape = *reader->scan->files[split->file].shape;
    begin_text(reader, split->file, split->first_line);
    if (split->kind == SPLIT_CHUNK)
        window_open_chunk(&reader->window, &split->chunk);
    else if (!window_open_range(&reader->window, reader->scan, split, err))
        return false;
    split->outcome.was_located = true;
    split->outcome.has_records = split->first_line || !window_is_done(&reader->window);
    split->outcome.first = reader->window.offset;
    return true;
}

static bool fail_value(SplitReader *reader, uint32_t column, uint32_t row, Error *err)
{
    uint32_t index = reader->scan->columns[column].index;
    const SourceColumn *described = &reader->scan->source->columns[index];
    Field field = rows_field(reader, column, reader_field_of(reader, column), row);
    Text text = field_text(&reader->shape.layout, &field, &reader->batch_arena);
    bool declared = described->spelling.declared;
    error_set(err, declared ? ERR_DATA : ERR_RESTART, NO_SPAN, "column \"%s\" is %s, which cannot hold '%s'",
              described->name, type_name(described->type).text,
              snippet_of(text_data(&text), text_length(&text)).text);
    if (declared)
        error_hint(err, "Declare a type that can, such as TEXT; or --on-error skip drops such rows.");
    else
        error_hint(err,
                   "The type was inferred from earlier rows. Declare one with read_csv(..., types = ...), "
                   "or read every column as text with all_varchar = true.");
    Split *split = reader->split;
    split->misfit.size = 0;
    buffer_append(&split->misfit, text_data(&text), text_length(&text));
    buffer_string(&split->misfit);
    reader_fail(reader, declared ? FAILURE_DATA : FAILURE_MISFIT, rows_lines(&reader->rows)[row]);
    split->outcome.failure.column = index;
    return false;
}

static bool is_checked(const SplitReader *reader, uint32_t column)
{
    const Source *source = reader->scan->source;
    ScanColumn wanted = reader->scan->columns[column];
    return !wanted.verbatim && column_can_reject_rows(source, &source->columns[wanted.index]);
}

static void drop_rows(SplitReader *reader, const uint8_t *is_bad)
{
    uint32_t *kept = ARENA_RAW(&reader->batch_arena, uint32_t, reader->rows.count);
    reader->kept = kept;
    reader->count = 0;
    for (uint32_t row = 0; row < reader->rows.count; row++) {
        if (is_bad[row])
            reader_tally(reader, TALLY_SKIPPED, rows_lines(&reader->rows)[row], 1);
        else
            kept[reader->count++] = row;
    }
}

/* Drops the batch's bad rows, or ends it before the first. */
static void check_declared_columns(SplitReader *reader)
{
    uint8_t *is_bad = NULL;
    for (uint32_t column = 0; column < reader->scan->column_count; column++) {
        if (!is_checked(reader, column))
            continue;
        Misfits misfits = { 0 };
        reader->checked[column] =
            column_read(reader, column, NULL, reader->count, &reader->batch_arena, &misfits);
        if (!misfits.count)
            continue;
        if (reader->scan->source->request.skip_bad_rows) {
            if (!is_bad)
                is_bad = ARENA_NEW(&reader->batch_arena, uint8_t, reader->count);
            for (uint32_t i = 0; i < misfits.count; i++)
                is_bad[misfits.items[i]] = true;
        } else {
            reader->has_bad_value = true;
            reader->bad_column = column;
            reader->count = reader->bad_row = misfits.items[0];
        }
    }
    if (is_bad)
        drop_rows(reader, is_bad);
}

bool reader_next(SplitReader *reader, uint32_t *count, Error *err)
{
    Split *split = reader->split;
    for (*count = 0; !*count; *count = reader->count) {
        if (reader->has_bad_value)
            return fail_value(reader, reader->bad_column, reader->bad_row, err);
        arena_reset(&reader->batch_arena);
        if (!rows_next(reader, err))
            return false;
        reader->kept = NULL;
        reader->count = reader->rows.count;
        if (reader->count)
            check_declared_columns(reader);
        else if (reader->next_file == split->file + split->file_count)
            return true;
        else if (!open_whole_file(reader, reader->next_file, err))
            return false;
    }
    return true;
}

bool reader_column(SplitReader *reader, uint32_t column, const uint32_t *rows, uint32_t count, Arena *scratch,
                   Vector *vector, Error *err)
{
    if (!rows) {
        rows = reader->kept;
        count = reader->count;
    } else if (reader->kept) {
        uint32_t *selected = ARENA_RAW(scratch, uint32_t, count);
        for (uint32_t i = 0; i < count; i++)
            selected[i] = reader->kept[rows[i]];
        rows = selected;
    }
    if (is_checked(reader, column)) {
        *vector =
            rows ? vector_gather(scratch, &reader->checked[column], rows, count) : reader->checked[column];
        return true;
    }
    Misfits misfits = { 0 };
    *vector = column_read(reader, column, rows, count, scratch, &misfits);
    if (misfits.count && !reader->scan->source->request.hive)
        return fail_value(reader, column, misfits.items[0], err);
    for (uint32_t i = 0; i < misfits.count; i++)
        reader_tally(reader, TALLY_NULLED, rows_lines(&reader->rows)[misfits.items[i]], 1);
    return true;
}

void reader_stop(SplitReader *reader)
{
    Split *split = reader->split;
    if (!split)
        return;
    split->outcome.end = reader->window.offset;
    split->outcome.end_line = reader->line;
    window_close(&reader->window);
    split_release_chunk(reader->scan, split);
    reader->split = NULL;
}

void reader_free(SplitReader *reader)
{
    if (!reader)
        return;
    window_free(&reader->window);
    free_match(reader);
    buffer_free(&reader->rows.run.memory);
    arena_free(&reader->batch_arena);
    arena_free(&reader->file_arena);
    arena_free(&reader->arena);
    memory_free(reader);
}
