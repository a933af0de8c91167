/* formats/source/columns.c: a table's columns: fields, folders and the two hidden ones, with the names and
 * types that the query gives them. */
#include "base/names.h"
#include "formats/source/state.h"

static const char *table_path(const Source *source)
{
    return source->state->lead < source->file_count ? source->files[source->state->lead].path
           : source->request.paths.count            ? source->request.paths.items[0]
                                                    : "";
}

static bool report_count(const Source *source, uint32_t given, uint32_t present, Error *err)
{
    error_set(err, ERR_BIND, source->request.span, "%u column%s named, but the rows of '%s' have %u", given,
              given == 1 ? " is" : "s are", table_path(source), present);
    if (present == 1)
        return error_hint(err, "Name the delimiter with -d, such as -d ' ' or -d whitespace.");
    return given > present &&
           error_hint(err, "read_csv(..., null_padding = true) fills short rows with NULL.");
}

static const char *field_name(const Source *source, uint32_t field)
{
    const SourceRequest *request = &source->request;
    if (field < request->names.count)
        return request->names.items[field];
    if (field < request->columns.count && request->columns.items[field].name)
        return request->columns.items[field].name;
    return source->state->fields.names.items[field];
}

static bool report_unknown_type_target(const Source *source, const NameSet *names, const char *name,
                                       Error *err)
{
    NearestName nearest = { .wanted = name };
    for (uint32_t i = 0; i < names->names.count; i++)
        nearest_name_offer(&nearest, names->names.items[i]);
    error_set(err, ERR_BIND, source->request.span, "types names column \"%s\", which '%s' does not have",
              name, table_path(source));
    return nearest.best && error_hint(err, "Did you mean \"%s\"?", nearest.best);
}

static bool start_evidence(Source *source, const NameSet *names, Error *err)
{
    SourceState *state = source->state;
    const SourceRequest *request = &source->request;
    uint32_t count = state->fields.names.count;
    state->evidence = ARENA_RAW(&state->arena, Evidence, count);
    for (uint32_t i = 0; i < count; i++) {
        const Type *declared = i < request->columns.count ? &request->columns.items[i].type : NULL;
        state->evidence[i] =
            evidence_new(request, request->kind == SOURCE_LINES ? &TYPE(TYPE_TEXT) : declared);
    }
    for (uint32_t i = 0; i < request->types.count; i++) {
        const DeclaredColumn *given = &request->types.items[i];
        uint32_t column = given->name ? name_set_find(names, given->name) : i;
        if (column == NAME_ABSENT)
            column = name_set_find(&state->fields, given->name);
        if (column == NAME_ABSENT)
            return report_unknown_type_target(source, names, given->name, err);
        if (column < count)
            state->evidence[column] = evidence_new(request, &given->type);
        else if (!given->name)
            return report_count(source, request->types.count, count, err);
    }
    return true;
}

static void add_hidden_column(Source *source, ColumnList *columns, const NameSet *names, SourceColumn column)
{
    column.spelling = (Spelling){ .decimal_mark = '.', .declared = true };
    if (name_set_find(names, column.name) == NAME_ABSENT)
        ARRAY_PUSH(&source->state->arena, *columns, column);
}

bool make_columns(Source *source, Error *err)
{
    SourceState *state = source->state;
    const SourceRequest *request = &source->request;
    uint32_t field_count = state->fields.names.count;
    ColumnList columns = { 0 };
    for (uint32_t i = 0; i < field_count; i++)
        ARRAY_PUSH(&state->arena, columns,
                   (SourceColumn){ .name = field_name(source, i), .origin = COLUMN_FIELD });
    if (!add_folder_columns(source, &columns, err))
        return false;
    if (request->names.count > columns.count)
        return report_count(source, request->names.count, field_count, err);
    if (request->columns.count &&
        (request->columns.count < field_count || request->columns.count > columns.count))
        return report_count(source, request->columns.count, field_count, err);
    NameSet names = { 0 };
    for (uint32_t i = 0; i < columns.count; i++) {
        const char *name = i < request->names.count ? request->names.items[i] : columns.items[i].name;
        columns.items[i].name = name_set_add_unique(&names, name, &state->arena);
    }
    add_hidden_column(source, &columns, &names,
                      (SourceColumn){ .name = "filename",
                                      .type = TYPE(TYPE_TEXT),
                                      .origin = COLUMN_FILENAME,
                                      .distinct = source->file_count });
    add_hidden_column(
        source, &columns, &names,
        (SourceColumn){ .name = "line_number", .type = TYPE(TYPE_BIGINT), .origin = COLUMN_LINE_NUMBER });
    source->columns = columns.items;
    source->column_count = columns.count;
    return start_evidence(source, &names, err);
}

/* What one column proves holds for those that read both ways. Failing that, the delimiter is a sign: commas
 * part the fields where points part the decimals, and semicolons mostly where commas do. */
static TableMark find_table_mark(const Source *source)
{
    const SourceState *state = source->state;
    bool shows_point = false, shows_comma = false;
    for (uint32_t i = 0; i < state->fields.names.count; i++) {
        char mark = evidence_decimal_mark(&state->evidence[i]);
        shows_point |= mark == '.';
        shows_comma |= mark == ',';
    }
    if (shows_point != shows_comma)
        return shows_point ? MARK_POINT : MARK_COMMA;
    const char *delimiter = state->lead_shape.layout.delimiter;
    if (shows_point || !delimiter)
        return MARK_LIKELY_POINT;
    return strcmp(delimiter, ",") == 0   ? MARK_POINT
           : strcmp(delimiter, ";") == 0 ? MARK_UNKNOWN
                                         : MARK_LIKELY_POINT;
}

static bool same_reading(const SourceColumn *a, const SourceColumn *b)
{
    return type_equal(a->type, b->type) && a->spelling.decimal_mark == b->spelling.decimal_mark &&
           a->spelling.group_mark == b->spelling.group_mark &&
           a->spelling.date_order == b->spelling.date_order && a->doubt == b->doubt;
}

bool conclude_types(Source *source)
{
    SourceState *state = source->state;
    bool changed = false;
    state->decimal_mark = find_table_mark(source);
    for (uint32_t i = 0; i < state->fields.names.count; i++) {
        SourceColumn before = source->columns[i];
        evidence_conclude(&state->evidence[i], &source->request, state->decimal_mark, &state->arena,
                          &source->columns[i]);
        changed |= !same_reading(&before, &source->columns[i]);
    }
    return changed;
}

bool is_named(const Source *source, uint32_t column)
{
    return name_set_find(&source->state->clues.used, source->columns[column].name) != NAME_ABSENT;
}

void note_padded_columns(const Source *source)
{
    for (uint32_t i = 0; i < source->state->fields.names.count; i++) {
        const SourceColumn *column = &source->columns[i];
        const char *padded = source->state->evidence[i].padded;
        if (padded && column->type.id == TYPE_TEXT && !column->doubt && is_named(source, i))
            note("column \"%s\" of '%s' keeps the spaces around values such as \"%s\"; trim() removes them",
                 column->name, table_path(source), padded);
    }
}
