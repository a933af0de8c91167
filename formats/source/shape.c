/* formats/source/shape.c: matches each file of a table to the lead, and finds where its rows end. */
#include "formats/scan/bytes.h"
#include "formats/source/state.h"
#include "formats/stream/layer.h"

Stream *source_file_stream(const Source *source, uint32_t file, uint32_t threads, Error *err)
{
    return stream_open(source->files[file].path, source->state->pipes[file], source->request.encoding,
                       threads, err);
}

bool read_excerpt(const char *path, uint64_t offset, size_t size, Arena *arena, Excerpt *excerpt, Error *err)
{
    File file;
    if (!file_open(&file, path, NULL, err))
        return false;
    char *text = arena_bytes(arena, size);
    *excerpt = (Excerpt){ .text = text };
    bool ok = file_read_at(&file, text, size, offset, &excerpt->size, err);
    file_close(&file);
    return ok && (excerpt->size == size ||
                  error_set(err, ERR_IO, NO_SPAN, "'%s' was cut short while it was being read", path));
}

bool find_data_end(const Source *source, uint32_t file, Excerpt head, uint64_t size, Arena *arena,
                   FileShape *shape, Error *err)
{
    const char *path = source->files[file].path;
    shape->data_end = size = MAX(size, shape->data_start);
    if (!source->request.skip_footer && shape->layout.blank_lines_are_rows)
        return true;
    for (uint64_t wanted = SOURCE_TAIL_BYTES;; wanted *= 4) {
        uint64_t offset = size - MIN(wanted, size - shape->data_start);
        Excerpt tail = { .size = (size_t)(size - offset) };
        if (size <= head.size)
            tail.text = head.text + offset;
        else if (!read_excerpt(path, offset, tail.size, arena, &tail, err))
            return false;
        Footer footer =
            detect_footer(&source->request, &shape->layout, tail, offset == shape->data_start, arena);
        if (!footer.wants_more) {
            note_footer(&footer, path, arena);
            shape->data_end = offset + footer.start;
            return true;
        }
    }
}

size_t source_trim_tail(const Source *source, uint32_t file, const Layout *layout, const char *tail,
                        size_t size)
{
    Arena arena = { 0 };
    Footer footer = detect_footer(&source->request, layout, (Excerpt){ tail, size, true }, true, &arena);
    note_footer(&footer, source->files[file].path, &arena);
    arena_free(&arena);
    return footer.start;
}

/* False if the text is too short to tell, or starts differently. */
static bool take_lead_shape(const Source *source, Excerpt text, Arena *arena, FileShape *shape)
{
    const SourceState *state = source->state;
    *shape = state->lead_shape;
    if (!state->has_header && !source->request.union_by_name) {
        Excerpt rest = text;
        skip_lead_in(&source->request, &rest, arena);
        shape->data_start = text.size - rest.size;
        shape->first_line = 1 + count_line_ends(text.text, shape->data_start);
        return line_size(rest) || text.is_last;
    }
    size_t size = shape->data_start;
    return state->has_header && text.size >= size + !text.is_last &&
           memcmp(text.text, state->lead_top, size) == 0 &&
           (text.size == size ||
            (is_line_break(text.text[size - 1]) && (text.text[size - 1] == '\n' || text.text[size] != '\n')));
}

Clues clues_for_follower(const Source *source, uint32_t file, Arena *arena)
{
    const SourceState *state = source->state;
    Clues clues = { .request = &source->request,
                    .path = source->files[file].path,
                    .header = source->request.union_by_name ? state->clues.header : CHOICE_YES,
                    .is_job_output = state->clues.is_job_output };
    /* With union_by_name the fields grow while the files are first read, and each must be read
     * alike later. */
    NameList lead_names = state->fields.names;
    lead_names.count = MIN(lead_names.count, state->lead_shape.layout.field_count);
    name_set_add_all(&clues.used, lead_names, arena);
    if (source->request.union_by_name)
        name_set_add_all(&clues.used, source->request.used_names, arena);
    return clues;
}

static bool report_mismatch(const Source *source, uint32_t file, const char *name, bool lead_has_it,
                            Error *err)
{
    const char *lead = source->files[source->state->lead].path, *path = source->files[file].path;
    error_set(err, ERR_DATA, NO_SPAN, "the header of '%s' has column \"%s\", but that of '%s' does not",
              lead_has_it ? lead : path, name, lead_has_it ? path : lead);
    return error_hint(
        err, "read_csv(..., union_by_name = true) fills missing columns with NULL. If the files have "
             "no header, say --no-header.");
}

static bool match_fields(const Source *source, uint32_t file, const Table *table, Arena *arena,
                         FileShape *shape, Error *err)
{
    const NameList *wanted = &source->state->fields.names, *present = &table->names.names;
    uint32_t *field_of = ARENA_RAW(arena, uint32_t, wanted->count);
    for (uint32_t i = 0; i < wanted->count; i++) {
        field_of[i] = name_set_find(&table->names, wanted->items[i]);
        if (field_of[i] == NAME_ABSENT && !source->request.union_by_name)
            return report_mismatch(source, file, wanted->items[i], true, err);
        if (field_of[i] == NAME_ABSENT)
            field_of[i] = FIELD_ABSENT;
    }
    for (uint32_t i = 0; i < present->count; i++)
        if (name_set_find(&source->state->fields, present->items[i]) == NAME_ABSENT)
            return report_mismatch(source, file, present->items[i], false, err);
    shape->field_of = field_of;
    return true;
}

static bool detect_shape(Head *head, Arena *arena, FileShape *shape, Error *err)
{
    const Source *source = head->source;
    Arena scratch = { 0 };
    Clues clues = clues_for_follower(source, head->file, &scratch);
    Table table;
    bool ok = head_detect(head, &clues, &scratch, &table, err);
    if (ok && table.layout.field_count) {
        *shape = (FileShape){ .layout = table.layout,
                              .data_start = table.data_start,
                              .first_line = table.first_line };
        if (table.layout.delimiter)
            shape->layout.delimiter = arena_strdup(arena, table.layout.delimiter);
        if (source->state->quoting_changed && table.layout.quoting_in_doubt)
            change_quoting(&shape->layout);
        ok = match_fields(source, head->file, &table, arena, shape, err);
        if (ok)
            note_table(&clues, &table, &scratch);
    } else if (ok) {
        *shape = source->state->lead_shape;
        shape->data_start = head->text.size;
    }
    arena_free(&scratch);
    return ok;
}

static bool read_shape(Head *head, Arena *arena, FileShape *shape, Error *err)
{
    const Source *source = head->source;
    bool has_own_header = source->state->has_header || source->request.union_by_name;
    do {
        if (!head_grow(head, err))
            return false;
        if (take_lead_shape(source, head->text, arena, shape))
            return true;
    } while (!has_own_header);
    head_close(head);
    return detect_shape(head, arena, shape, err);
}

bool source_file_shape(const Source *source, uint32_t file, const char *head, size_t head_size,
                       uint64_t file_size, Arena *arena, FileShape *shape, Error *err)
{
    const SourceState *state = source->state;
    if (file == state->lead &&
        (!head || file_size == source->files[file].info.size || !state->lead_shape.is_plain)) {
        *shape = state->lead_shape;
        return true;
    }
    Excerpt text = { head, head_size, head_size == file_size };
    if (head && stream_is_plain(head, head_size, source->request.encoding) &&
        take_lead_shape(source, text, arena, shape)) {
        shape->is_plain = true;
        return find_data_end(source, file, text, file_size, arena, shape, err);
    }
    Head reader = { .source = source, .file = file };
    FileInfo info = { .size = file_size };
    bool ok = read_shape(&reader, arena, shape, err);
    shape->is_plain = ok && head_is_plain(&reader);
    if (shape->is_plain)
        ok = (head || file_info(source->files[file].path, &info, err)) &&
             find_data_end(source, file, reader.text, info.size, arena, shape, err);
    head_close(&reader);
    return ok;
}

bool source_doubts_quoting(const Layout *layout, const char *text, size_t size)
{
    Arena arena = { 0 };
    bool is_refuted =
        layout->quoting_in_doubt && quoting_is_refuted(layout, (Excerpt){ text, size, true }, &arena);
    arena_free(&arena);
    return is_refuted;
}

void source_change_quoting(Source *source)
{
    source->state->quoting_changed = true;
    if (source->state->lead_shape.layout.quoting_in_doubt)
        change_quoting(&source->state->lead_shape.layout);
}
