/* udf/scalar/plain_split.c: most patterns that text is split at are a literal, such as \|, or one class of
 * characters, such as \s+ or [,;]. The first is split() itself. For the second, each match is first turned
 * into one member of the class: no piece can hold that, so split() then finds the same pieces. A word count
 * runs about three times as fast this way. */
#include "udf/scalar/plain_split.h"

#include <ctype.h>

#include "base/byte_match.h"
#include "udf/scalar/characters.h"

#define ASCII_END 128

typedef uint8_t Block __attribute__((vector_size(16)));

/* Each number is in every lane. */
typedef struct ByteRange {
    Block first, more;
} ByteRange;

typedef struct Separators {
    ByteRange ranges[ASCII_END / 2 + 1]; /* The bytes of the class. */
    uint32_t range_count;
    uint8_t mark;
    bool in_runs;
} Separators;

/* Leaves one mark of each run of them, and returns the new size. */
static size_t squeeze(char *text, size_t size, char mark)
{
    size_t kept = 0;
    bool follows_mark = false;
    for (size_t i = 0; i < size; i++) {
        bool is_mark = text[i] == mark;
        text[kept] = text[i];
        kept += !(is_mark & follows_mark);
        follows_mark = is_mark;
    }
    return kept;
}

/* Writes whole blocks. Returns whether one mark follows another. */
static bool mark_members(const Separators *separators, Bytes text, char *out)
{
    const Block marks = (Block){ 0 } + separators->mark;
    uint32_t pairs = 0, marked = 0;
    for (size_t at = 0; at < text.size; at += sizeof(Block)) {
        Block bytes, members = { 0 };
        memcpy(&bytes, text.data + at, sizeof bytes);
        for (uint32_t i = 0; i < separators->range_count; i++)
            members |= (Block)(bytes - separators->ranges[i].first <= separators->ranges[i].more);
        bytes = (bytes & ~members) | (marks & members);
        memcpy(out + at, &bytes, sizeof bytes);
        uint32_t carried = marked >> (sizeof(Block) - 1);
        marked = match_sixteen(out + at, (char)separators->mark) &
                 ((1U << MIN(text.size - at, sizeof(Block))) - 1);
        pairs |= marked & (marked << 1 | carried);
    }
    return pairs;
}

static bool run_mark(ScalarCall *call)
{
    const Separators *separators = call->bound;
    Text *results = call->result.values;
    for (uint32_t row = 0; row < call->count; row++) {
        Bytes text = bytes_of(&call_texts(call, 0)[row]);
        char *out = ARENA_RAW(call->arena, char, text.size + sizeof(Block));
        bool squeezes = mark_members(separators, text, out) && separators->in_runs;
        results[row] = text_view(out, squeezes ? squeeze(out, text.size, (char)separators->mark) : text.size);
    }
    return true;
}

static const ScalarFunction mark_separators = {
    .name = "mark_separators", .args = { TYPE_TEXT, TYPE_TEXT }, .result = TYPE_TEXT, .run = run_mark
};

/* The text that `pattern` alone matches, or NULL. */
static const Expr *as_literal(const ScalarBinding *binding, Bytes pattern)
{
    char *text = ARENA_RAW(binding->arena, char, pattern.size + 1);
    size_t size = 0;
    for (size_t i = 0; i < pattern.size; i++) {
        bool is_escaped =
            pattern.data[i] == '\\' && i + 1 < pattern.size && ispunct((uint8_t)pattern.data[i + 1]);
        if (!is_escaped && strchr("\\^$.|?*+()[]{}", pattern.data[i]))
            return NULL;
        i += is_escaped;
        text[size++] = pattern.data[i];
    }
    return size ? expr_literal(binding->arena, text, size, binding->span) : NULL;
}

/* The length of the character or escape that starts `rest`, if it treats all that is not ASCII alike;
 * else 0. */
static size_t member_length(Bytes rest)
{
    if (!rest.size || rest.data[0] & 0x80 || rest.data[0] == '[')
        return 0;
    if (rest.data[0] != '\\')
        return 1;
    return rest.size > 1 && (ispunct((uint8_t)rest.data[1]) || strchr("dDsSwWtnrf", rest.data[1])) ? 2 : 0;
}

/* The length of the class, or of the single character, that starts the pattern; 0 if there is none. */
static size_t class_length(Bytes pattern)
{
    if (!pattern.size || pattern.data[0] != '[')
        return pattern.size && !strchr("^$.|", pattern.data[0]) ? member_length(pattern) : 0;
    size_t at = 1;
    for (size_t length; at < pattern.size && pattern.data[at] != ']'; at += length)
        if (!(length = member_length(bytes_from(pattern, at))))
            return 0;
    return at < pattern.size ? at + 1 : 0;
}

/* Asks the pattern itself which characters it matches, by deleting them from a sample. */
static bool find_members(const ScalarBinding *binding, Separators *separators, bool *is_plain)
{
    Arena *arena = binding->arena;
    char sample[ASCII_END + 2] = { [ASCII_END] = '\xC3', '\xA9' };
    for (int byte = 0; byte < ASCII_END; byte++)
        sample[byte] = (char)byte;
    const Expr *args[] = { expr_literal(arena, sample, sizeof sample, binding->span), binding->args[1],
                           expr_literal(arena, "", 0, binding->span),
                           expr_literal(arena, "g", 1, binding->span) };
    const Expr *call = expr_call(arena, "regexp_replace", args, COUNT_OF(args), binding->span, binding->err);
    Value others;
    if (!call || !expr_value(arena, call, &others, binding->err))
        return false;
    bool is_member[256];
    for (int byte = 0; byte < 256; byte++) {
        is_member[byte] =
            !memchr(text_data(&others.text), sample[MIN(byte, ASCII_END)], text_length(&others.text));
        if (is_member[byte] && byte < ASCII_END)
            separators->mark = (uint8_t)byte;
    }
    for (int byte = 0; byte < 256; byte++) {
        if (is_member[byte] && byte && is_member[byte - 1])
            separators->ranges[separators->range_count - 1].more += 1;
        else if (is_member[byte])
            separators->ranges[separators->range_count++].first += (uint8_t)byte;
    }
    /* Each byte of a longer character would count as a match of its own, which only a run hides. */
    *is_plain = is_member[separators->mark] && (separators->in_runs || !is_member[ASCII_END]);
    return true;
}

bool bind_plain_split(ScalarBinding *binding)
{
    const Value *constant = binding->arg_count == 2 ? binding_constant(binding, 1) : NULL;
    if (!constant)
        return true;
    Bytes pattern = bytes_of(&constant->text);
    const Expr *args[] = { binding->args[0], as_literal(binding, pattern) };
    if (args[1])
        return binding_call(binding, "split", args, 2);

    size_t length = class_length(pattern);
    Separators *separators = ARENA_NEW(binding->arena, Separators, 1);
    separators->in_runs = length + 1 == pattern.size && pattern.data[length] == '+';
    bool is_plain = length && length + separators->in_runs == pattern.size;
    if (is_plain && !find_members(binding, separators, &is_plain))
        return false;
    if (!is_plain)
        return true;
    ScalarBinding marking =
        binding_new(binding->arena, &mark_separators, binding->args, 2, binding->span, binding->err);
    marking.result = TYPE(TYPE_TEXT);
    marking.bound = separators;
    marking.absorbed = 1;
    args[0] = expr_from_binding(&marking);
    args[1] = expr_literal(binding->arena, (const char *)&separators->mark, 1, binding->span);
    return binding_call(binding, "split", args, 2);
}
