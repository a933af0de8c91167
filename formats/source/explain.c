/* formats/source/explain.c: says where a text came from that a query could not convert. Rows do not carry
 * their place, so the files are searched for the value once the query has failed. */
#include "formats/source/preview.h"
#include "formats/source/state.h"

#define SEARCH_STEP (256 * KIB)
#define LONGEST_SEARCH (1024 * MIB)

static uint32_t column_of(const Source *source, ColumnOrigin origin)
{
    uint32_t column = 0;
    while (column < source->column_count && source->columns[column].origin != origin)
        column++;
    return column;
}

static void add_place(const Source *source, Preview *preview, uint32_t column, uint32_t row, Error *err)
{
    uint32_t file_column = column_of(source, COLUMN_FILENAME),
             line_column = column_of(source, COLUMN_LINE_NUMBER);
    if (MAX(file_column, line_column) == source->column_count)
        return;
    Vector files = preview_column(preview, file_column), lines = preview_column(preview, line_column);
    Word file = word_at(&files, row), line = word_at(&lines, row);
    error_set(err, err->kind, err->span, "'%.*s' line %.*s, column \"%s\": %s", (int)file.length, file.text,
              (int)line.length, line.text, source->columns[column].name, err->message);
}

static void locate_value(Source *source, uint32_t column, Error *err)
{
    Error ignored; /* The user has an error to mend already. */
    Preview preview;
    preview_open(&preview, source, source->state->lead, source->file_count, SEARCH_STEP, true);
    Word value = word_of(err->unconverted);
    for (bool found = false;
         !found && preview.bytes < LONGEST_SEARCH && preview_next(&preview, &ignored) && preview.count;) {
        Vector texts = preview_column(&preview, column);
        for (uint32_t row = 0; !found && row < preview.count; row++)
            if ((found = words_are_equal(word_at(&texts, row), value)))
                add_place(source, &preview, column, row, err);
    }
    preview_close(&preview);
}

bool source_explain_conversion(Source *source, Error *err)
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
