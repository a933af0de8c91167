/* formats/source/sample.c: chooses the rows that types and estimates come from.
 *
 * The sample is the lead's first rows, pieces from its middle and end, and the first rows of a few other
 * files. It depends on the files alone, never on threads or splits. */
#include "base/compare.h"
#include "formats/source/preview.h"
#include "formats/source/state.h"

#define PIECE_BYTES (3 * KIB)
#define PIECES 3
#define OTHER_FILE_BYTES (4 * KIB)
#define OTHER_FILE_VALUES 512
#define OTHER_FILES 2
#define SMALL_TABLE_FILES 16
#define ENOUGH_ROWS 200
#define MOST_HASHES 1024
#define LONGEST_USUAL_RUN 100 /* Beyond it, a sample has too few runs to tell how many values follow. */
#define USUAL_COMPRESSION 4
#define ASSUMED_PIPE_BYTES 1e10 /* Too large to be broadcast. */

typedef ARRAY(uint32_t) Hashes;

typedef struct Sampler {
    Source *source;
    const Row *second_header;
    Hashes *hashes;       /* For each field column. */
    uint64_t rows, bytes; /* Of the lead. */
    uint64_t other_rows;
    Arena arena;
} Sampler;

static bool is_usable(const Source *source, const Layout *layout, const Row *row)
{
    if (row->is_broken || !row->count)
        return false;
    return source->regex || row_is_full(layout, row) || source->request.hive ||
           (source->request.null_padding && row->count < layout->field_count);
}

static void add_value(Sampler *sampler, uint32_t column, Word word)
{
    Source *source = sampler->source;
    evidence_add(&source->state->evidence[column], &source->request, word, &source->state->arena);
    if (sampler->hashes[column].count < MOST_HASHES)
        ARRAY_PUSH(&sampler->arena, sampler->hashes[column], (uint32_t)hash_bytes(word.text, word.length));
}

static void add_lead_rows(Sampler *sampler, Rows rows)
{
    const Source *source = sampler->source;
    const FileShape *shape = &source->state->lead_shape;
    for (uint32_t i = 0; i < rows.count; i++) {
        sampler->rows += rows.items[i].count > 0;
        sampler->bytes += rows.items[i].size;
    }
    if (source->regex)
        rows = regex_match_rows(source, rows, &sampler->arena);
    for (uint32_t column = 0; column < source->state->fields.names.count; column++) {
        uint32_t field = shape->field_of[column];
        for (uint32_t i = 0; i < rows.count; i++) {
            const Row *row = &rows.items[i];
            if (field >= row->count || !is_usable(source, &shape->layout, row))
                continue;
            add_value(sampler, column, (Word){ row->fields[field].text, row->fields[field].length });
            source->state->evidence[column].has_label |= row == sampler->second_header;
        }
    }
}

static bool has_quoted_line_break(Rows rows)
{
    for (uint32_t i = 0; i < rows.count; i++)
        if (rows.items[i].lines > 1)
            return true;
    return false;
}

/* A piece may start inside a quoted field, so one odd row discredits all of it. */
static bool add_piece(Sampler *sampler, uint64_t offset, size_t size, Error *err)
{
    const Source *source = sampler->source;
    const FileShape *shape = &source->state->lead_shape;
    Excerpt piece;
    if (!read_excerpt(source->files[source->state->lead].path, offset, size, &sampler->arena, &piece, err))
        return false;
    piece.is_last = offset + size == shape->data_end;
    size_t cut_line = line_size(piece);
    Rows rows = rows_split(&shape->layout, excerpt_from(piece, piece.text + cut_line),
                           cut_line ? SAMPLE_ROWS : 0, &sampler->arena);
    bool is_sound = !has_quoted_line_break(rows);
    for (uint32_t i = 0; is_sound && shape->layout.quote && i < rows.count; i++) {
        const Row *row = &rows.items[i];
        const Field *last = row->count ? &row->fields[row->count - 1] : NULL;
        is_sound =
            !last || (is_usable(source, &shape->layout, row) &&
                      (last->quoted || !last->length || last->text[last->length - 1] != shape->layout.quote));
    }
    if (is_sound)
        add_lead_rows(sampler, rows);
    return true;
}

static bool add_pieces(Sampler *sampler, uint64_t start, Error *err)
{
    uint64_t end = sampler->source->state->lead_shape.data_end;
    for (uint64_t i = 1; i <= PIECES && start < end; i++) {
        uint64_t piece_end = start + (end - start) / PIECES * i + (end - start) % PIECES;
        size_t size = MIN(PIECE_BYTES, piece_end - start);
        if (!add_piece(sampler, piece_end - size, size, err))
            return false;
    }
    return true;
}

static bool add_file_start(Sampler *sampler, uint32_t file, Error *err)
{
    Source *source = sampler->source;
    if (source->state->pipes[file])
        return true;
    Preview preview;
    preview_open(&preview, source, file, file + 1, OTHER_FILE_BYTES, false);
    bool ok = true;
    uint32_t wanted = MAX(1, OTHER_FILE_VALUES / source->state->fields.names.count);
    for (uint32_t count; wanted && (ok = preview_next(&preview, err)) && preview.count; wanted -= count) {
        count = MIN(wanted, preview.count);
        for (uint32_t column = 0; column < source->state->fields.names.count; column++) {
            Vector texts = preview_column(&preview, column);
            for (uint32_t row = 0; row < count; row++)
                add_value(sampler, column, word_at(&texts, row));
        }
        sampler->other_rows += count;
    }
    preview_close(&preview);
    return ok;
}

static bool add_other_files(Sampler *sampler, FileNumbers extra, Error *err)
{
    uint32_t first = sampler->source->state->lead + 1, end = sampler->source->file_count;
    for (uint32_t i = 0; i < extra.count; i++)
        if (!add_file_start(sampler, extra.items[i], err))
            return false;
    for (uint32_t i = 0;
         i < SMALL_TABLE_FILES && first < end && sampler->rows + sampler->other_rows < ENOUGH_ROWS; i++)
        if (!add_file_start(sampler, first++, err))
            return false;
    for (uint32_t i = 1, count = MIN(OTHER_FILES, end - first); i <= count; i++)
        if (!add_file_start(sampler, first + (end - first) / count * i - 1, err))
            return false;
    return true;
}

/* Chao's estimate: the more values were seen once rather than twice, the more were not seen at all. A run of
 * equal values counts as one sighting, since a file in order of a key holds each key in one place. */
static double estimate_distinct(Hashes hashes, double rows)
{
    uint32_t keys[2 * MOST_HASHES], seen[3] = { 0 }, distinct = 0, runs = 0;
    uint16_t counts[2 * MOST_HASHES];
    uint32_t mask = (2U << bit_width(MAX(hashes.count, 2) - 1)) - 1;
    memset(counts, 0, (mask + 1) * sizeof *counts);
    for (uint32_t i = 0; i < hashes.count; i++) {
        if (i && hashes.items[i] == hashes.items[i - 1])
            continue;
        runs++;
        uint32_t slot = hashes.items[i] & mask;
        while (counts[slot] && keys[slot] != hashes.items[i])
            slot = (slot + 1) & mask;
        keys[slot] = hashes.items[i];
        counts[slot]++;
    }
    for (uint32_t slot = 0; slot <= mask; slot++) {
        distinct += counts[slot] > 0;
        seen[counts[slot] > 2 ? 0 : counts[slot]]++;
    }
    if (seen[1] == runs && runs * LONGEST_USUAL_RUN >= hashes.count)
        return runs ? rows * runs / hashes.count : rows;
    return MAX(1, MIN(rows, distinct + seen[1] * (seen[1] - 1.0) / (2 * (seen[2] + 1.0))));
}

static double estimate_bytes(const Source *source, const Head *lead)
{
    double bytes = 0;
    for (uint32_t i = 0; i < source->file_count; i++) {
        if (i == source->state->lead && lead->text.is_last)
            bytes += (double)lead->text.size;
        else if (source->state->pipes[i])
            bytes += ASSUMED_PIPE_BYTES;
        else
            bytes += (double)source->files[i].info.size * (head_is_compressed(lead) ? USUAL_COMPRESSION : 1);
    }
    return bytes;
}

static void estimate(Sampler *sampler, const Head *lead)
{
    Source *source = sampler->source;
    source->bytes = estimate_bytes(source, lead);
    source->rows = source->state->saw_every_row
                       ? (double)sampler->rows
                       : source->bytes * (double)MAX(1, sampler->rows) /
                             (double)(sampler->bytes ? sampler->bytes : MAX(1, lead->text.size));
    for (uint32_t i = 0; i < source->column_count; i++) {
        if (source->columns[i].origin == COLUMN_FIELD)
            source->columns[i].distinct = estimate_distinct(sampler->hashes[i], source->rows);
        else if (source->columns[i].origin == COLUMN_LINE_NUMBER)
            source->columns[i].distinct = source->rows;
    }
}

static Rows rows_above(Rows rows, const char *end)
{
    while (rows.count && rows.items[rows.count - 1].text >= end)
        rows.count--;
    return rows;
}

bool sample_source(Source *source, const Head *lead, const Table *table, FileNumbers extra, Error *err)
{
    SourceState *state = source->state;
    const FileShape *shape = &state->lead_shape;
    const char *text = lead->text.text;
    size_t end = MIN(lead->text.size, shape->is_plain ? shape->data_end : SIZE_MAX);
    Sampler sampler = { .source = source, .second_header = table->second_header };
    if (!shape->is_plain) { /* For all that is known yet, a stream ends here. */
        Excerpt rows = excerpt_from(lead->text, text + shape->data_start);
        end = shape->data_start +
              detect_footer(&source->request, &shape->layout, rows, true, &sampler.arena).start;
    }
    Rows body = rows_above(table->body, text + end);
    const Row *last = body.count ? &body.items[body.count - 1] : NULL;
    size_t sampled = last ? (size_t)(last->text - text) + last->size : shape->data_start;
    state->saw_every_row = lead->text.is_last && sampled >= end && state->lead + 1 == source->file_count;

    sampler.hashes = ARENA_NEW(&sampler.arena, Hashes, state->fields.names.count);
    add_lead_rows(&sampler, body);
    conclude_types(source); /* A preview needs those that are declared. */
    bool ok = (!shape->is_plain || has_quoted_line_break(body) || add_pieces(&sampler, sampled, err)) &&
              add_other_files(&sampler, extra, err);
    if (ok)
        estimate(&sampler, lead);
    arena_free(&sampler.arena);
    return ok;
}
