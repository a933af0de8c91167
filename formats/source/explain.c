/* formats/source/explain.c: says where a text came from that a query could not convert. Rows do not carry
 * their place, so the files are searched for the value once the query has failed. */
#include <inttypes.h>

#include "formats/source/state.h"

#define SEARCH_STEP (256 * KIB)
#define LONGEST_SEARCH (512 * MIB)

/* The line of the file's first row with this value in the column, or 0. */
static uint64_t find_line(FileRows *reader, uint32_t column, Word value, size_t *budget)
{
    Error ignored; /* The user has an error to mend already. */
    uint64_t lines = 0;
    for (Rows rows; *budget && file_rows_next(reader, SEARCH_STEP, &rows, &ignored) && rows.count;) {
        uint32_t field = reader->shape.field_of[column];
        for (const Row *row = rows.items; row < rows.items + rows.count; lines += row++->lines) {
            if (field < row->count && words_are_equal(row_word(row, field), value))
                return reader->shape.first_line + lines;
            *budget -= MIN(*budget, row->size);
        }
    }
    return 0;
}

static void locate_value(const Source *source, uint32_t column, Error *err)
{
    size_t budget = source->regex || !source_can_restart(source) ? 0 : LONGEST_SEARCH;
    for (uint32_t file = source->state->lead; budget && file < source->file_count; file++) {
        FileRows reader = { .source = source, .file = file };
        uint64_t line = find_line(&reader, column, word_trim(word_of(err->unconverted)), &budget);
        file_rows_close(&reader);
        if (line) {
            error_set(err, err->kind, err->span, "'%s' line %" PRIu64 ", column \"%s\": %s",
                      source->files[file].path, line, source->columns[column].name, err->message);
            return;
        }
    }
}

bool source_explain_conversion(const Source *source, Error *err)
{
    Arena arena = { 0 };
    const char *blamed =
        arena_strndup(&arena, err->span.source + err->span.start, err->span.end - err->span.start);
    const SourceColumn *found = NULL;
    for (uint32_t i = 0; source->request.kind != SOURCE_LINES && i < source->state->fields.names.count; i++) {
        const SourceColumn *column = &source->columns[i];
        if (column->type.id == TYPE_TEXT && is_named(source, i) && strcasestr(blamed, column->name) &&
            (!found || strlen(column->name) > strlen(found->name)))
            found = column;
    }
    if (found) {
        const char *hint = arena_strdup(&arena, err->hint);
        locate_value(source, (uint32_t)(found - source->columns), err);
        error_hint(err, "%s%s%s", found->remedy ? found->remedy : "", found->remedy ? " " : "", hint);
    }
    arena_free(&arena);
    return found;
}
