/* formats/scan/rows.c: finds the next batch of rows in the window.
 *
 * The first record sets a pattern, and runs are taken for as long as it holds. Where one ends early, the
 * plain state machine makes a detour past the odd record. Detours lengthen while runs stay short, so a file
 * that is odd throughout still comes in full batches. A bad record fails only after the rows before it were
 * given. */
#include "formats/scan/verdict.h"

#define SHORT_RUN_ROWS 32
#define PLAIN_FIELDS_MAX (128 * KIB)

const uint64_t *rows_lines(Rows *rows)
{
    if (rows->lines_known)
        return rows->lines;
    const Run *run = &rows->run;
    if (run->has_quoted_breaks) {
        for (uint32_t row = 0; row < rows->count; row++)
            rows->lines[row + 1] = rows->lines[row] + run_count_lines(run, row, row + 1);
    } else {
        for (uint64_t row = 1, first = rows->lines[0]; row <= rows->count; row++)
            rows->lines[row] = first + row;
    }
    rows->lines_known = true;
    return rows->lines;
}

static RecordStatus split_record(SplitReader *reader)
{
    const Window *window = &reader->window;
    return record_split(&reader->shape.layout, window->at, window_size(window), window->is_last,
                        &reader->arena, &reader->record);
}

static TallyKind tally_of(Verdict verdict)
{
    switch (verdict) {
    case VERDICT_ROW:
    case VERDICT_BLANK:
        return TALLY_KINDS;
    case VERDICT_BARE:
        return TALLY_BARE;
    case VERDICT_PADDED:
        return TALLY_PADDED;
    case VERDICT_CUT:
        return TALLY_CUT;
    default:
        return TALLY_SKIPPED;
    }
}

static bool is_kept(Verdict verdict)
{
    return verdict == VERDICT_ROW || verdict == VERDICT_PADDED || verdict == VERDICT_CUT;
}

static bool is_fatal(const SplitReader *reader, Verdict verdict)
{
    return verdict >= (reader->scan->source->request.skip_bad_rows ? VERDICT_TOO_LONG : VERDICT_WRONG_WIDTH);
}

static bool find_pattern(SplitReader *reader)
{
    const Layout *layout = &reader->shape.layout;
    if (reader->scan->source->regex || split_record(reader) != RECORD_WHOLE)
        return false;
    Verdict verdict = judge_record(reader, RECORD_WHOLE);
    uint32_t width = record_width(reader);
    /* Without its trailing delimiter, the pattern would also fit a short row that has one. */
    if (!is_kept(verdict) || (layout->trailing_delimiter && width == reader->record.fields.count))
        return false;
    /* Where a row of one field is padded, a line of blanks is still no row. */
    if (width == 1 && layout->field_count > 1 && !keeps_empty_rows(reader))
        return false;
    reader->pace.repair = tally_of(verdict);
    return run_pattern_of(layout, reader->window.at, &reader->record, width, keeps_empty_rows(reader),
                          &reader->pace.pattern);
}

static void start_detour(Pace *pace)
{
    pace->has_pattern = false;
    pace->owed = MAX(pace->detour, 1);
    pace->detour = MIN(2 * pace->owed, BATCH_ROWS);
}

static void adjust_pace(Pace *pace, const Run *run)
{
    if (run->rows >= SHORT_RUN_ROWS)
        pace->detour = 0;
    /* What a run indexes beyond an odd record is wasted. */
    uint32_t reach = run->met_odd ? run->rows : pace->reach;
    pace->reach = MIN(2 * MAX(reach, SHORT_RUN_ROWS), BATCH_ROWS);
    if (run->met_odd)
        start_detour(pace);
}

static void take_run(SplitReader *reader)
{
    Window *window = &reader->window;
    Pace *pace = &reader->pace;
    Rows *rows = &reader->rows;
    Run *run = &rows->run;
    run_find(run, &pace->pattern, window->at, window_size(window), window->stop - window->offset,
             pace->reach);
    adjust_pace(pace, run);
    rows->count = run->rows;
    rows->is_run = true;
    rows->lines_known = false;
    rows->lines[0] = reader->line;
    for (uint32_t row = 0; pace->repair != TALLY_KINDS && row < run->rows; row++)
        reader_tally(reader, pace->repair, rows_lines(rows)[row], 1);
    reader->line += run_count_lines(run, 0, run->rows);
    window_consume(window, run->size);
    if (run->rows)
        window_expect_records(window, run->size / run->rows);
}

static void keep_record(SplitReader *reader)
{
    Rows *rows = &reader->rows;
    const Record *record = &reader->record;
    uint32_t width = record_width(reader);
    for (uint32_t column = 0; column < reader->scan->column_count; column++) {
        uint32_t field = reader_field_of(reader, column);
        rows->fields[(size_t)column * rows->capacity + rows->count] =
            field < width ? record->fields.items[field] : (Field){ 0 };
    }
    rows->lines[rows->count++] = reader->line;
}

/* An unclosed quote would take the rest of the file with it: only its own line is dropped. */
static void shorten_to_first_line(SplitReader *reader)
{
    const Window *window = &reader->window;
    record_split(&(Layout){ 0 }, window->at, window_size(window), true, &reader->arena, &reader->record);
}

static void start_plain_batch(SplitReader *reader)
{
    Rows *rows = &reader->rows;
    if (!rows->fields) {
        size_t columns = MAX(reader->scan->column_count, 1);
        rows->capacity = (uint32_t)MIN(MAX(PLAIN_FIELDS_MAX / columns, 1), BATCH_ROWS);
        rows->fields = ARENA_RAW(&reader->arena, Field, columns * rows->capacity);
    }
    rows->is_run = false;
    rows->text = reader->window.at - TEXT_MARGIN;
    rows->lines_known = true;
}

/* Stops at the end of the detour, of the batch, or of the whole records in hand. */
static bool take_detour(SplitReader *reader, bool *needs_text, Error *err)
{
    Window *window = &reader->window;
    Rows *rows = &reader->rows;
    start_plain_batch(reader);
    for (; reader->pace.owed && rows->count < rows->capacity && !window_is_done(window);
         reader->pace.owed--) {
        RecordStatus status = split_record(reader);
        *needs_text =
            !window_size(window) || (status == RECORD_INCOMPLETE && window_size(window) <= MAX_RECORD_BYTES);
        if (*needs_text)
            break;
        Verdict verdict = judge_record(reader, status);
        if (is_fatal(reader, verdict))
            return rows->count || fail_record(reader, verdict, err);
        if (verdict == VERDICT_UNCLOSED_QUOTE)
            shorten_to_first_line(reader);
        if (is_kept(verdict))
            keep_record(reader);
        if (tally_of(verdict) != TALLY_KINDS)
            reader_tally(reader, tally_of(verdict), reader->line, reader->record.lines);
        reader->line += reader->record.lines;
        window_consume(window, reader->record.size);
    }
    return true;
}

bool rows_next(SplitReader *reader, Error *err)
{
    Window *window = &reader->window;
    Pace *pace = &reader->pace;
    bool needs_text = false, refilled = false;
    for (reader->rows.count = 0; !reader->rows.count && !window_is_done(window);) {
        if (needs_text || !window_size(window)) {
            if (!window_refill(window, err))
                return false;
            needs_text = false;
            refilled = true;
        } else if (pace->owed) {
            if (!take_detour(reader, &needs_text, err))
                return false;
        } else if (pace->has_pattern) {
            take_run(reader);
            /* No row and nothing odd: the record is cut by the piece's end, very long, or lacks a
             * line end. */
            bool is_stuck = !reader->rows.count && !pace->owed;
            needs_text = is_stuck && !refilled && !window->is_last && window_size(window) < RUN_BYTES_MAX;
            if (is_stuck && !needs_text)
                start_detour(pace);
        } else {
            pace->has_pattern = find_pattern(reader);
            if (!pace->has_pattern)
                start_detour(pace);
        }
    }
    return true;
}
