/* formats/scan/columns.c: turns one field of a batch's rows into a vector. A kernel parses the plain
 * spellings; each field that it finds odd goes to spelling_read(). */
#include "formats/scan/reader.h"

#include "base/convert.h"
#include "formats/spelling.h"

/* One column of some rows, while it is being read. */
typedef struct Reading {
    const SplitReader *reader;
    const SourceColumn *column;
    uint32_t scan_column, field;
    const uint32_t *rows;
    uint32_t count;
    Arena *arena;
    Vector vector;
    uint8_t *status; /* Becomes the NULL flags. */
    unsigned seen;   /* The union of the statuses. */
} Reading;

static Field field_at(const Reading *reading, uint32_t i)
{
    return rows_field(reading->reader, reading->scan_column, reading->field, reading->rows[i]);
}

/* Spans of their own, padded with empty fields. The caller fills in the bounds. */
static Spans new_spans(const Reading *reading, const char *text, uint32_t lead, uint32_t **bounds)
{
    uint32_t count = MAX(reading->count, SPANS_MIN);
    *bounds = ARENA_RAW(reading->arena, uint32_t, 2 * (size_t)count);
    for (size_t i = reading->count; i < count; i++) {
        (*bounds)[2 * i] = TEXT_MARGIN - lead;
        (*bounds)[2 * i + 1] = TEXT_MARGIN;
    }
    return (Spans){ .text = text, .bounds = *bounds, .stride = 2, .lead = lead, .count = count };
}

/* The fields of a run, with any quotes. For all of its rows, that is the run's own table. */
static Spans spans_of_run(const Reading *reading)
{
    const Run *run = &reading->reader->rows.run;
    Spans table = { run->text, run->positions + reading->field, run->pattern->stride,
                    run_lead(run, reading->field), reading->count };
    if (reading->rows == every_row && reading->count >= SPANS_MIN)
        return table;
    uint32_t *bounds;
    Spans spans = new_spans(reading, run->text, table.lead, &bounds);
    const uint32_t *rows = reading->rows;
    for (size_t i = 0; i < table.count; i++)
        store_word(bounds + 2 * i, load_word(table.bounds + (size_t)rows[i] * table.stride));
    return spans;
}

/* Looks at three rows. A wrong answer costs only time, since a quoted field is odd. */
static bool seems_quoted(const Reading *reading)
{
    return reading->reader->rows.run.has_quotes &&
           (field_at(reading, 0).quoted || field_at(reading, reading->count / 2).quoted ||
            field_at(reading, reading->count - 1).quoted);
}

static Spans without_quotes(const Reading *reading, Spans quoted)
{
    char quote = reading->reader->shape.layout.quote;
    uint32_t *bounds;
    Spans spans = new_spans(reading, quoted.text, quoted.lead, &bounds);
    const char *text = quoted.text + quoted.lead;
    for (size_t i = 0, count = reading->count; i < count; i++, quoted.bounds += quoted.stride) {
        const uint64_t narrowing = 1 - (UINT64_C(1) << 32); /* One more to start, one less to end. */
        uint64_t both = load_word(quoted.bounds);
        store_word(bounds + 2 * i, both + (text[(uint32_t)both] == quote ? narrowing : 0));
    }
    return spans;
}

/* Of plainly split records. A missing field is empty. */
static Spans spans_of_fields(const Reading *reading)
{
    const char *text = reading->reader->rows.text;
    uint32_t *bounds;
    Spans spans = new_spans(reading, text, 0, &bounds);
    for (uint32_t i = 0; i < reading->count; i++, bounds += 2) {
        Field field = field_at(reading, i);
        bounds[0] = field.text ? (uint32_t)(field.text - text) : TEXT_MARGIN;
        bounds[1] = bounds[0] + field.length;
    }
    return spans;
}

static void set_status(Reading *reading, uint32_t i, FieldStatus status)
{
    reading->status[i] = (uint8_t)status;
    reading->seen |= status;
}

static void unescape(Reading *reading, uint32_t i)
{
    Field field = field_at(reading, i);
    ((Text *)reading->vector.values)[i] = field_text(&reading->reader->shape.layout, &field, reading->arena);
}

static void unescape_run(Reading *reading, const Spans *spans)
{
    const Run run = reading->reader->rows.run;
    const uint32_t count = reading->count, stride = spans->stride, *bounds = spans->bounds;
    uint8_t *has_escapes = ARENA_RAW(reading->arena, uint8_t, count);
    for (uint32_t i = 0; i < count; i++, bounds += stride)
        has_escapes[i] = run_has_escapes_in(&run, bounds[0] + 1, bounds[1]);
    uint32_t *escaped = ARENA_RAW(reading->arena, uint32_t, count);
    for (uint32_t i = 0, found = rows_where(has_escapes, count, escaped); i < found; i++)
        unescape(reading, escaped[i]);
}

/* Where the kernel, which saw the fields without their quotes, may have misjudged them. */
static void correct_split_texts(Reading *reading, const ParseRules *rules)
{
    for (uint32_t i = 0; i < reading->count; i++) {
        Field field = field_at(reading, i);
        bool is_quoted_marker = field.quoted && field.length && reading->status[i] == FIELD_NULL;
        if (field.has_escapes || is_quoted_marker) {
            unescape(reading, i);
            set_status(reading, i, FIELD_VALUE);
        } else if (!field.text && !rules->empty_is_null) {
            set_status(reading, i, FIELD_NULL);
        }
    }
}

static void read_texts(Reading *reading)
{
    const Rows *rows = &reading->reader->rows;
    const SourceRequest *request = &reading->reader->scan->source->request;
    bool is_lines = request->kind == SOURCE_LINES;
    ParseRules rules = { .empty_is_null = !is_lines && !request->hive, .marker_is_null = !is_lines };
    if (rows->is_run && rows->run.has_quotes)
        rules.quote = reading->reader->shape.layout.quote;
    Spans spans = rows->is_run ? spans_of_run(reading) : spans_of_fields(reading);
    reading->seen = kernels_in_use()->parse_text(&spans, &rules, reading->vector.values, reading->status);
    if (!rows->is_run)
        correct_split_texts(reading, &rules);
    else if (rows->run.has_escapes && (reading->seen & FIELD_QUOTED))
        unescape_run(reading, &spans);
}

/* NULL if every field needs the full rule. */
static Parser *parser_of(const SourceColumn *column)
{
    const Kernels *kernels = kernels_in_use();
    switch (column->type.id) {
    case TYPE_BOOL:
        return kernels->parse_bool;
    case TYPE_BIGINT:
        return kernels->parse_integer;
    case TYPE_DECIMAL:
        return column->type.scale < DECIMAL_NARROW_DIGITS ? kernels->parse_decimal : NULL;
    case TYPE_DOUBLE:
        return kernels->parse_double;
    case TYPE_DATE:
        return column->spelling.date_format ? NULL : kernels->parse_date;
    case TYPE_TIMESTAMP:
        return column->spelling.date_format ? NULL : kernels->parse_timestamp;
    default:
        return NULL;
    }
}

static void store_words(Vector *vector, const int64_t *words, uint32_t count)
{
    if (type_storage(vector->type) == STORAGE_BYTE) {
        for (uint32_t i = 0; i < count; i++)
            ((uint8_t *)vector->values)[i] = (uint8_t)words[i];
    } else {
        for (uint32_t i = 0; i < count; i++)
            ((Int128 *)vector->values)[i] = words[i];
    }
}

/* Nothing records how a column writes dates that start with the year, so its first value has to show. */
static DateStyle date_style_of(const Reading *reading, DateStyle recorded)
{
    for (uint32_t i = 0; recorded == STYLE_ISO && i < reading->count; i++) {
        Field field = field_at(reading, i);
        if (field.length >= sizeof "2024/3/9" - 1)
            return field.text[4] == '-' ? STYLE_ISO : STYLE_YEAR_FIRST;
    }
    return recorded;
}

static void read_plain_spellings(Reading *reading)
{
    const SourceColumn *column = reading->column;
    Parser *parser = parser_of(column);
    if (!parser) {
        memset(reading->vector.values, 0, reading->count * type_width(column->type));
        memset(reading->status, FIELD_ODD, reading->count);
        reading->seen = FIELD_ODD;
        return;
    }
    bool is_run = reading->reader->rows.is_run, is_word = type_width(column->type) == sizeof(int64_t);
    Spans spans = is_run ? spans_of_run(reading) : spans_of_fields(reading);
    if (is_run && seems_quoted(reading))
        spans = without_quotes(reading, spans);
    ParseRules rules = parse_rules_of(column);
    if (column->type.id == TYPE_DATE || column->type.id == TYPE_TIMESTAMP)
        rules.date_style = date_style_of(reading, rules.date_style);
    void *words = is_word ? reading->vector.values : ARENA_RAW(reading->arena, int64_t, spans.count);
    reading->seen = parser(&spans, &rules, words, reading->status);
    if (!is_word)
        store_words(&reading->vector, words, reading->count);
}

/* False if the field does not fit. */
static bool read_by_full_rule(const Reading *reading, Field field, Value *value)
{
    const SplitReader *reader = reading->reader;
    if (field.has_escapes) {
        Text *text = ARENA_RAW(reading->arena, Text, 1);
        *text = field_text(&reader->shape.layout, &field, reading->arena);
        field = (Field){ .text = text_data(text), .length = text_length(text) };
    }
    *value = value_null(reading->column->type);
    return !field.text || spelling_read(reader->scan->source, reading->column, field.text, field.length,
                                        reading->arena, value);
}

/* The odd fields of a column are often all alike, such as NA: a repeat takes the value before. */
static void read_odd_spellings(Reading *reading, Misfits *misfits)
{
    size_t width = type_width(reading->vector.type);
    uint32_t *odd = ARENA_RAW(reading->arena, uint32_t, reading->count), found = 0;
    for (uint32_t i = 0, count = reading->count; i < count; i++) {
        odd[found] = i;
        found += reading->status[i] == FIELD_ODD;
    }
    Text last = text_long(NULL, 0);
    Value value = { 0 };
    bool fits = true;
    for (const uint32_t *i = odd; i < odd + found; i++) {
        Field field = field_at(reading, *i);
        bool is_plain = field.text && !field.has_escapes && field.length <= TEXT_INLINE_MAX;
        Text text = is_plain ? text_view(field.text, field.length) : text_long(NULL, 0);
        if (!is_plain || !text_equal(&text, &last))
            fits = read_by_full_rule(reading, field, &value);
        last = text;
        if (!fits)
            ARRAY_PUSH(reading->arena, *misfits, reading->rows[*i]);
        else if (!value.is_null)
            memcpy((char *)reading->vector.values + *i * width, &value.wide, width);
        set_status(reading, *i, fits && !value.is_null ? FIELD_VALUE : FIELD_NULL);
    }
}

/* The user's own spellings of NULL, which may look like values. */
static void find_null_texts(Reading *reading)
{
    const NameList *texts = &reading->reader->scan->source->request.null_texts;
    for (uint32_t t = 0; t < texts->count; t++) {
        size_t length = strlen(texts->items[t]);
        for (uint32_t i = 0; i < reading->count; i++) {
            Field field = field_at(reading, i);
            if (field.text && field.length == length && !memcmp(field.text, texts->items[t], length))
                set_status(reading, i, FIELD_NULL);
        }
    }
}

static Vector read_fields(Reading *reading, Type type, Misfits *misfits)
{
    uint32_t room = MAX(reading->count, SPANS_MIN);
    reading->vector = vector_new(reading->arena, type, room);
    reading->status = ARENA_RAW(reading->arena, uint8_t, room);
    if (type.id == TYPE_TEXT)
        read_texts(reading);
    else
        read_plain_spellings(reading);
    find_null_texts(reading);
    if (reading->seen & FIELD_ODD)
        read_odd_spellings(reading, misfits);
    if (reading->seen & FIELD_NULL)
        reading->vector.nulls = reading->status;
    return reading->vector;
}

static Vector read_line_numbers(SplitReader *reader, const uint32_t *rows, uint32_t count, Arena *arena)
{
    Vector lines = { .type = TYPE(TYPE_BIGINT), .values = (void *)rows_lines(&reader->rows) };
    return vector_gather(arena, &lines, rows, count);
}

/* What a column holds for every row of the current file. */
static Value file_value(const SplitReader *reader, uint32_t index, Arena *arena)
{
    const Source *source = reader->scan->source;
    const SourceFile *file = &source->files[reader->file];
    const SourceColumn *column = &source->columns[index];
    if (column->origin == COLUMN_FIELD)
        return value_null(column->type);
    if (column->origin == COLUMN_FILENAME)
        return (Value){ .type = column->type, .text = text_copy(arena, file->path, strlen(file->path)) };
    uint32_t first_folder = index;
    while (first_folder && source->columns[first_folder - 1].origin == COLUMN_FOLDER)
        first_folder--;
    return file->folder_values[index - first_folder];
}

Vector column_read(SplitReader *reader, uint32_t column, const uint32_t *rows, uint32_t count, Arena *arena,
                   Misfits *misfits)
{
    ScanColumn wanted = reader->scan->columns[column];
    Reading reading = { .reader = reader,
                        .column = &reader->scan->source->columns[wanted.index],
                        .scan_column = column,
                        .field = reader_field_of(reader, column),
                        .rows = rows ? rows : every_row,
                        .count = count,
                        .arena = arena };
    Type type = wanted.verbatim ? TYPE(TYPE_TEXT) : reading.column->type;
    if (!count)
        return vector_new(arena, type, 1);
    if (reading.field < (reader->rows.is_run ? reader->rows.run.pattern->fields : FIELD_ABSENT))
        return read_fields(&reading, type, misfits);
    Vector vector;
    if (reading.column->origin == COLUMN_LINE_NUMBER) {
        vector = read_line_numbers(reader, reading.rows, count, arena);
    } else {
        Value value = file_value(reader, wanted.index, arena);
        vector = vector_repeat(arena, &value, count);
    }
    return wanted.verbatim ? format_vector(arena, &vector, count) : vector;
}
