/* formats/source/image.c: an open source as bytes, so that a task in another process reads the same table
 * without listing or sampling it again. */
#include "base/wire.h"
#include "formats/source/state.h"

static void wire_column(Wire *wire, const SourceRequest *request, SourceColumn *column)
{
    const TimePattern *format = column->spelling.date_format;
    bool is_date_pattern = format == request->date_pattern;
    WIRE(wire, is_date_pattern);
    if (!wire->out && format)
        column->spelling.date_format = is_date_pattern ? request->date_pattern : request->timestamp_pattern;
    wire_string(wire, &column->name);
    wire_string(wire, &column->remark);
    wire_string(wire, &column->problem);
    wire_string(wire, &column->remedy);
}

static void wire_long_text(Wire *wire, Text *text)
{
    const char *bytes = text->pointer;
    size_t size = text->long_length;
    wire_bytes(wire, &bytes, &size);
    if (!wire->out)
        *text = text_copy(wire->arena, bytes, size);
}

static void wire_file(Wire *wire, uint32_t folder_columns, SourceFile *file)
{
    wire_string(wire, &file->path);
    WIRE_ITEMS(wire, file->folder_values, folder_columns);
    for (uint32_t i = 0; i < folder_columns; i++) {
        Value *value = (Value *)&file->folder_values[i];
        if (!value->is_null && type_storage(value->type) == STORAGE_TEXT && text_is_long(&value->text))
            wire_long_text(wire, &value->text);
    }
}

static void wire_name_set(Wire *wire, NameSet *set)
{
    WIRE_ARRAY(wire, set->names);
    for (uint32_t i = 0; i < set->names.count; i++)
        wire_string(wire, &set->names.items[i]);
    WIRE(wire, set->slot_count);
    WIRE_ITEMS(wire, set->slots, set->slot_count);
}

/* All that matching a file to the lead needs. */
static void wire_state(Wire *wire, SourceState *state)
{
    FileShape *shape = &state->lead_shape;
    WIRE(wire, state->lead);
    WIRE(wire, state->has_header);
    WIRE(wire, state->quoting_changed);
    WIRE(wire, state->clues.header);
    WIRE(wire, state->clues.is_job_output);
    wire_name_set(wire, &state->fields);
    WIRE(wire, *shape);
    wire_string(wire, &shape->layout.delimiter);
    wire_string(wire, &shape->layout.comment);
    WIRE_ITEMS(wire, shape->field_of, state->fields.names.count);
    WIRE_ITEMS(wire, state->lead_top, shape->data_start);
}

static void wire_source(Wire *wire, Source *source)
{
    uint32_t folder_columns = 0;
    WIRE(wire, source->rows);
    WIRE(wire, source->bytes);
    wire_string(wire, &source->summary);
    WIRE(wire, source->column_count);
    WIRE_ITEMS(wire, source->columns, source->column_count);
    for (uint32_t i = 0; i < source->column_count; i++) {
        wire_column(wire, &source->request, &source->columns[i]);
        folder_columns += source->columns[i].origin == COLUMN_FOLDER;
    }
    WIRE(wire, source->file_count);
    WIRE_ITEMS(wire, source->files, source->file_count);
    for (uint32_t i = 0; i < source->file_count; i++)
        wire_file(wire, folder_columns, &source->files[i]);
    wire_state(wire, source->state);
}

void source_save(const Source *source, Buffer *out)
{
    wire_source(&(Wire){ .out = out }, (Source *)source);
}

Source *source_restore(const SourceRequest *request, const Settings *settings, const char *bytes, size_t size,
                       Error *err)
{
    Source *source = source_new(request, settings, err);
    if (!source)
        return NULL;
    SourceState *state = source->state;
    Wire wire = wire_reader(bytes, size, &state->arena);
    wire_source(&wire, source);
    state->pipes = ARENA_NEW(&state->arena, Pipe *, source->file_count);
    state->is_verified = true;
    return source;
}
