/* runtime/transform/stage.c: rows to and from the lines of Hadoop Streaming.
 *
 * Fields are separated by tabs, nothing is escaped, and NULL is \N. Both ways, the last field is the rest of
 * the line, tabs and all. A value that would shift fields or lines is an error. */
#include "runtime/transform.h"

#include "base/convert.h"
#include "formats/output/escape.h"
#include "formats/scan/bytes.h"
#include "runtime/transform/program.h"

typedef struct Transform {
    Stage stage;
    const Operator *op;
    bool drops_extra_fields, lists_as_json;
    Program program;
    bool has_ended; /* The command has finished before the task's rows did. */
    Buffer input;
    size_t searched; /* Bytes of output known to hold no line end. */
    Arena scratch;
} Transform;

static const Text null_spelling = { .bytes = "\\N", .tag = 2 };

static bool check_fields(const Transform *transform, const Vector *texts, uint32_t count, uint32_t column,
                         bool is_last, Error *err)
{
    for (uint32_t row = 0; row < count; row++) {
        const Text *text = (const Text *)texts->values + row;
        const char *bytes = text_data(text);
        size_t length = vector_is_null(texts, row) ? 0 : text_length(text);
        bool has_tab = !is_last && memchr(bytes, '\t', length);
        if (!has_tab && !memchr(bytes, '\n', length) && !memchr(bytes, '\r', length))
            continue;
        error_set(err, ERR_DATA, transform->op->span, "value %u of TRANSFORM holds a %s: '%.*s'", column + 1,
                  has_tab ? "tab" : "line break", (int)MIN(length, 60), bytes);
        return error_hint(err, "The command could not tell it from a separator. Take it out with replace().");
    }
    return true;
}

static size_t count_separators(const Buffer *lines)
{
    size_t count = 0;
    for (const char *c = lines->data, *end = c + lines->size; c < end; c++)
        count += (*c == '\t') | (*c == '\n') | (*c == '\r');
    return count;
}

static Vector texts_of(Transform *transform, const Vector *column, uint32_t count)
{
    Arena *arena = &transform->scratch;
    if (column->type.id != TYPE_LIST || !transform->lists_as_json)
        return format_vector(arena, column, count);
    Vector texts = vector_new(arena, TYPE(TYPE_TEXT), count);
    texts.nulls = column->nulls;
    Buffer json = { 0 };
    for (uint32_t row = 0; row < count; row++) {
        Value list = vector_get(column, row);
        json.size = 0;
        append_json_value(&json, &list);
        ((Text *)texts.values)[row] = text_copy(arena, json.data, json.size);
    }
    buffer_free(&json);
    return texts;
}

static bool write_lines(Transform *transform, const Batch *batch, Error *err)
{
    Buffer *lines = &transform->input;
    Vector *texts = ARENA_RAW(&transform->scratch, Vector, batch->width);
    for (uint32_t column = 0; column < batch->width; column++)
        texts[column] = texts_of(transform, &batch->columns[column], batch->count);
    lines->size = 0;
    for (uint32_t row = 0; row < batch->count; row++) {
        for (const Vector *column = texts; column < texts + batch->width; column++) {
            const Text *text =
                vector_is_null(column, row) ? &null_spelling : (const Text *)column->values + row;
            buffer_append(lines, text_data(text), text_length(text));
            buffer_append_char(lines, '\t');
        }
        lines->size -= batch->width > 0;
        buffer_append_char(lines, '\n');
    }
    if (count_separators(lines) == (size_t)batch->count * batch->width)
        return true;
    for (uint32_t column = 0; column < batch->width; column++)
        if (!check_fields(transform, &texts[column], batch->count, column, column + 1 == batch->width, err))
            return false;
    return true;
}

static void split_line(const Transform *transform, const char *line, const char *end, Batch *rows)
{
    uint32_t row = rows->count++;
    end -= end > line && end[-1] == '\r';
    for (uint32_t column = 0; column < rows->width; column++) {
        Vector *vector = &rows->columns[column];
        Text *text = (Text *)vector->values + row;
        bool takes_rest = column + 1 == rows->width && !transform->drops_extra_fields;
        const char *tab = line && !takes_rest ? memchr(line, '\t', (size_t)(end - line)) : NULL;
        *text = line ? text_view(line, (size_t)((tab ? tab : end) - line)) : null_spelling;
        vector->nulls[row] = text_equal(text, &null_spelling);
        line = tab ? tab + 1 : NULL;
    }
}

/* [line, end) is whole lines. */
static bool emit_lines(Transform *transform, const char *line, const char *end, Error *err)
{
    if (find_invalid_utf8(line, (size_t)(end - line)) != SIZE_MAX) {
        error_set(err, ERR_DATA, transform->op->span, "the TRANSFORM command wrote text that is not UTF-8");
        return error_hint(err, "Pipe its output through iconv.");
    }
    while (line < end) {
        arena_reset(&transform->scratch);
        Batch rows = batch_new(&transform->scratch, transform->op->output.count, 0);
        for (uint32_t column = 0; column < rows.width; column++) {
            rows.columns[column] = vector_new(&transform->scratch, TYPE(TYPE_TEXT), BATCH_ROWS);
            vector_make_nulls(&transform->scratch, &rows.columns[column], BATCH_ROWS);
        }
        while (line < end && rows.count < BATCH_ROWS) {
            const char *line_end = rawmemchr(line, '\n');
            split_line(transform, line, line_end, &rows);
            line = line_end + 1;
        }
        for (Vector *column = rows.columns; column < rows.columns + rows.width; column++)
            column->nulls = memchr(column->nulls, 1, rows.count) ? column->nulls : NULL;
        if (!stage_emit(&transform->stage, &rows, err))
            return false;
    }
    return true;
}

static bool take_output(Transform *transform, Error *err)
{
    Buffer *output = &transform->program.output;
    if (output->size == transform->searched)
        return true;
    const char *last = memrchr(output->data + transform->searched, '\n', output->size - transform->searched);
    if (last) {
        if (!emit_lines(transform, output->data, last + 1, err))
            return false;
        output->size -= (size_t)(last + 1 - output->data);
        memmove(output->data, last + 1, output->size);
    }
    transform->searched = output->size;
    return output->size <= MAX_RECORD_BYTES ||
           error_set(err, ERR_DATA, transform->op->span,
                     "the TRANSFORM command wrote a line longer than %zu MiB", MAX_RECORD_BYTES / MIB);
}

static bool finish_program(Transform *transform, Error *err)
{
    Program *program = &transform->program;
    program_close(program, PROGRAM_INPUT);
    while (program_is_open(program, PROGRAM_OUTPUT))
        if (!program_exchange(program, NULL, NULL, err) || !take_output(transform, err))
            return false;
    if (!program_wait(program, err))
        return false;
    if (program->output.size)
        buffer_append_char(&program->output, '\n');
    return take_output(transform, err);
}

static bool transform_push(Stage *stage, const Batch *batch, Error *err)
{
    Transform *transform = (Transform *)stage;
    Program *program = &transform->program;
    if (transform->has_ended)
        return true;
    arena_reset(&transform->scratch);
    if (!write_lines(transform, batch, err) || !(program->process || program_start(program, err)))
        return false;
    for (size_t sent = 0; sent < transform->input.size && program_is_open(program, PROGRAM_INPUT);)
        if (!program_exchange(program, &transform->input, &sent, err) || !take_output(transform, err))
            return false;
    transform->has_ended = !program_is_open(program, PROGRAM_INPUT);
    return !transform->has_ended || finish_program(transform, err);
}

static bool transform_flush(Stage *stage, Error *err)
{
    Transform *transform = (Transform *)stage;
    transform->has_ended = false;
    return !transform->program.process || finish_program(transform, err);
}

static void transform_free(Stage *stage)
{
    Transform *transform = (Transform *)stage;
    program_free(&transform->program);
    buffer_free(&transform->input);
    arena_free(&transform->scratch);
    memory_free(transform);
}

/* Hive drops the fields beyond those named by AS. Without AS, its `value` is the rest of the line. */
static bool hive_drops_extra_fields(const Schema *output)
{
    return !(output->count == 2 && strcmp(output->names[0], "key") == 0 &&
             strcmp(output->names[1], "value") == 0);
}

Stage *transform_stage_new(const Operator *op, TaskContext *task, Stage *next)
{
    Transform *transform = MEMORY_NEW(Transform, 1);
    transform->stage =
        (Stage){ .push = transform_push, .flush = transform_flush, .free = transform_free, .next = next };
    transform->op = op;
    bool as_in_hive = task->settings->dialect == DIALECT_HIVE;
    transform->lists_as_json = as_in_hive;
    transform->drops_extra_fields = as_in_hive && hive_drops_extra_fields(&op->output);
    transform->program = (Program){ .command = op->command, .span = op->span };
    return &transform->stage;
}
