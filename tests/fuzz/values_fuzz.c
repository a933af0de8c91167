/* tests/fuzz/values_fuzz.c: each line is a value of one column. The type inferred from them must not depend
 * on their order and must read every one, and what is read must survive being written and read again. */
#include "base/compare.h"
#include "base/convert.h"
#include "formats/detect/types.h"
#include "formats/spelling.h"

typedef ARRAY(Word) Words;

static const Source source;

static SourceColumn infer(Words words, bool backwards, char table_mark, Arena *arena)
{
    Evidence evidence = evidence_new(&source.request, NULL);
    for (uint32_t i = 0; i < words.count; i++)
        evidence_add(&evidence, &source.request, words.items[backwards ? words.count - 1 - i : i], arena);
    SourceColumn column = { .name = "x" };
    evidence_conclude(&evidence, &source.request, table_mark, arena, &column);
    return column;
}

static void check_round_trip(const Value *value, Arena *arena)
{
    if (value->is_null || value->type.id == TYPE_LIST)
        return;
    Buffer text = { 0 };
    format_value(&text, value);
    SourceColumn column = { .type = value->type, .spelling = { .decimal_mark = '.', .declared = true } };
    Value again;
    bool is_read = spelling_read(&source, &column, text.data, text.size, arena, &again);
    assert(is_read && compare_values(value->type, &value->integer, &again.integer) == 0);
    buffer_free(&text);
}

static void check_inference(Words words, char table_mark, Arena *arena)
{
    SourceColumn column = infer(words, false, table_mark, arena);
    assert(type_equal(column.type, infer(words, true, table_mark, arena).type));
    for (uint32_t i = 0; column.type.id != TYPE_TEXT && i < words.count; i++) {
        Value value;
        bool is_read =
            spelling_read(&source, &column, words.items[i].text, words.items[i].length, arena, &value);
        assert(is_read);
        check_round_trip(&value, arena);
    }
}

static void check_declared_types(Word word, Arena *arena)
{
    const Type types[] = { TYPE(TYPE_BOOL),
                           TYPE(TYPE_BIGINT),
                           type_decimal(9, 2),
                           type_decimal(38, 10),
                           TYPE(TYPE_DOUBLE),
                           TYPE(TYPE_DATE),
                           TYPE(TYPE_TIMESTAMP),
                           TYPE(TYPE_INTERVAL),
                           type_list_of(TYPE(TYPE_TEXT)),
                           type_list_of(type_list_of(TYPE(TYPE_BIGINT))) };
    for (size_t i = 0; i < 2 * COUNT_OF(types); i++) {
        Source table = { .request.hive = i % 2 };
        SourceColumn column = { .type = types[i / 2], .spelling = { .decimal_mark = '.', .declared = true } };
        Value value;
        if (spelling_read(&table, &column, word.text, word.length, arena, &value))
            check_round_trip(&value, arena);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = { 0 };
    Words words = { 0 };
    const char *text = arena_strndup(&arena, (const char *)data, size), *end = text + size;
    for (const char *stop; text < end; text = stop + 1) {
        stop = memchr(text, '\n', (size_t)(end - text));
        stop = stop ? stop : end;
        ARRAY_PUSH(&arena, words, (Word){ text, (size_t)(stop - text) });
    }
    for (const char *mark = ".,"; *mark; mark++)
        check_inference(words, *mark, &arena);
    check_inference(words, 0, &arena);
    if (words.count)
        check_declared_types(words.items[0], &arena);
    arena_free(&arena);
    return 0;
}
