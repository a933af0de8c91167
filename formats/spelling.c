/* formats/spelling.c: reads a field as a value of its column.
 *
 * An inferred type takes only what detection would have given that type. A declared type takes whatever it
 * can hold exactly. A Hive table rounds and cuts as Hive does. */
#include "formats/spelling.h"

#include "base/calendar.h"
#include "base/convert.h"
#include "base/list.h"
#include "formats/spelling/date.h"
#include "formats/spelling/number.h"

#define HIVE_ITEM_DELIMITER "\002"

typedef struct Reading {
    const SourceRequest *request;
    const Spelling *spelling;
    Arena *arena;
} Reading;

static bool read_integer(const Reading *reading, const Number *number, int64_t *value)
{
    if (!number->has_point && !number->has_exponent)
        return parse_int64(number->standard, number->length, value);
    if (reading->request->hive) {
        const char *point = memchr(number->standard, '.', number->length);
        return !number->has_exponent &&
               parse_int64(number->standard, (size_t)(point - number->standard), value);
    }
    Int128 wide;
    bool rounded;
    if (!reading->spelling->declared || !parse_decimal(number->standard, number->length,
                                                       type_decimal(DECIMAL_MAX_DIGITS, 0), &wide, &rounded))
        return false;
    *value = (int64_t)wide;
    return !rounded && *value == wide;
}

static bool read_decimal(const Reading *reading, const Number *number, Value *value)
{
    Int128 wide;
    bool rounded;
    if ((!reading->spelling->declared && number->places > value->type.scale) ||
        !parse_decimal(number->standard, number->length, value->type, &wide, &rounded))
        return false;
    if (type_storage(value->type) == STORAGE_INT128)
        value->wide = wide;
    else
        value->integer = (int64_t)wide;
    return !rounded || reading->request->hive;
}

static bool read_number(const Reading *reading, Word word, Value *value)
{
    const Spelling *spelling = reading->spelling;
    Number number;
    if (!number_scan(word, spelling->decimal_mark, &number) ||
        (number.group_mark && number.group_mark != spelling->group_mark) ||
        (number.is_code && !spelling->declared))
        return false;
    if (value->type.id == TYPE_BIGINT)
        return read_integer(reading, &number, &value->integer);
    if (value->type.id == TYPE_DECIMAL)
        return read_decimal(reading, &number, value);
    return (spelling->declared || !number.is_precise) &&
           parse_double(number.standard, number.length, &value->real);
}

static bool read_moment(const Reading *reading, Word word, Value *value)
{
    const Spelling *spelling = reading->spelling;
    Moment moment = { .has_time = true };
    if (reading->request->hive && word.length > 4 && word.text[4] != '-')
        return false;
    bool is_read = spelling->date_format ? date_scan_pattern(word, spelling->date_format, &moment)
                                         : date_scan(word, spelling->date_order, &moment);
    if (!is_read && !(spelling->declared && parse_timestamp(word.text, word.length, &moment.micros)))
        return false;
    if (value->type.id == TYPE_TIMESTAMP) {
        value->integer = moment.micros;
        return spelling->declared || !moment.is_cut;
    }
    value->integer = timestamp_date(moment.micros);
    return !moment.has_time || reading->request->hive ||
           (spelling->declared && moment.micros % MICROS_PER_DAY == 0);
}

static bool read_scalar(const Reading *reading, Word field, Value *value)
{
    Word word = word_trim(field);
    bool may_be_missing = value->type.id != TYPE_BOOL || reading->spelling->declared;
    value->is_null = word_is_null(reading->request, field) || (may_be_missing && word_is_missing(word));
    if (value->is_null)
        return true;
    switch ((TypeId)value->type.id) {
    case TYPE_BOOL:
        return (word_is_boolean(word) || (reading->spelling->declared && !reading->request->hive)) &&
               parse_bool(word.text, word.length, &value->boolean);
    case TYPE_BIGINT: /* Hive allows no blanks around an integer. */
        return (!reading->request->hive || word.length == field.length) && read_number(reading, word, value);
    case TYPE_DECIMAL:
    case TYPE_DOUBLE:
        return read_number(reading, word, value);
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
        return read_moment(reading, word, value);
    case TYPE_INTERVAL:
        return parse_interval(word.text, word.length, &value->interval);
    default:
        return false;
    }
}

typedef ARRAY(Word) Words;

static Words split_at(Arena *arena, Word text, const char *delimiter)
{
    Words items = { 0 };
    for (const char *end; (end = memmem(text.text, text.length, delimiter, strlen(delimiter)));) {
        ARRAY_PUSH(arena, items, (Word){ text.text, (size_t)(end - text.text) });
        text = word_from(text, (size_t)(end - text.text) + strlen(delimiter));
    }
    ARRAY_PUSH(arena, items, text);
    return items;
}

/* Splits what lies between a list's brackets at the commas that no quotes or inner brackets hide. */
static bool split_bracketed(Arena *arena, Word list, Words *items)
{
    if (list.length < 2 || list.text[0] != '[' || list.text[list.length - 1] != ']')
        return false;
    size_t start = 1, depth = 0;
    char quote = 0, previous = '[';
    for (size_t i = 1; i < list.length - 1; i++) {
        char c = list.text[i];
        if (quote) {
            i += c == '\\';
            quote = c == quote ? 0 : quote;
        } else if ((c == '"' || c == '\'') && (previous == '[' || previous == ',')) {
            quote = c;
        } else if (c == ',' && !depth) {
            ARRAY_PUSH(arena, *items, word_trim((Word){ list.text + start, i - start }));
            start = i + 1;
        } else {
            depth += (size_t)((c == '[') - (c == ']' && depth));
        }
        previous = c == ' ' ? previous : c;
    }
    Word last = word_trim((Word){ list.text + start, list.length - 1 - start });
    if (last.length || items->count)
        ARRAY_PUSH(arena, *items, last);
    return !quote && !depth;
}

static void read_text_item(const Reading *reading, Word item, Value *value)
{
    bool hive = reading->request->hive;
    value->is_null = hive ? item.length && word_is_null(reading->request, item) : word_is(item, "null");
    if (hive || item.length < 2 || (*item.text != '"' && *item.text != '\'') ||
        item.text[item.length - 1] != *item.text) {
        value->text = text_copy(reading->arena, item.text, item.length);
        return;
    }
    char *text = arena_bytes(reading->arena, item.length);
    size_t length = 0;
    for (size_t i = 1; i < item.length - 1; i++) {
        i += item.text[i] == '\\';
        text[length++] = item.text[i];
    }
    value->text = text_view(text, length);
}

static bool read_list(const Reading *reading, Word field, uint32_t level, Value *value);

static bool read_item(const Reading *reading, Word item, uint32_t level, Value *value)
{
    if (value->type.id == TYPE_LIST)
        return read_list(reading, item, level + 1, value);
    if (value->type.id != TYPE_TEXT)
        return read_scalar(reading, item, value);
    read_text_item(reading, item, value);
    return true;
}

/* Recurses once for each level of the column's type. Hive parts each level with the next
 * control character. */
static bool read_list(const Reading *reading, Word field, uint32_t level, Value *value)
{
    const SourceRequest *request = reading->request;
    value->is_null = request->hive ? field.length && word_is_null(request, field)
                                   : word_is_null(request, field) || word_is(field, "null");
    if (value->is_null)
        return true;
    Words items = { 0 };
    const char *outermost =
        request->item_delimiter && *request->item_delimiter ? request->item_delimiter : HIVE_ITEM_DELIMITER;
    const char inner[] = { (char)(*HIVE_ITEM_DELIMITER + MIN(level, 100)), '\0' };
    if (request->hive && field.length)
        items = split_at(reading->arena, field, level ? inner : outermost);
    else if (!request->hive && !split_bracketed(reading->arena, word_trim(field), &items))
        return false;
    Type type = type_element(value->type);
    Vector elements = vector_new(reading->arena, type, items.count);
    for (uint32_t i = 0; i < items.count; i++) {
        Value element = { .type = type };
        if (!read_item(reading, items.items[i], level, &element)) {
            if (!request->hive)
                return false;
            element = value_null(type);
        }
        vector_set(reading->arena, &elements, items.count, i, &element);
    }
    value->text = list_pack(reading->arena, &elements, 0, items.count);
    return true;
}

bool spelling_read(const Source *source, const SourceColumn *column, const char *text, size_t length,
                   Arena *arena, Value *value)
{
    Reading reading = { &source->request, &column->spelling, arena };
    Word field = { text, length };
    *value = (Value){ .type = column->type };
    return column->type.id == TYPE_LIST ? read_list(&reading, field, 0, value)
                                        : read_scalar(&reading, field, value);
}
