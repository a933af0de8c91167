/* udf/scalar/like.c: LIKE and ILIKE.
 *
 * A pattern is a row of pieces, each some literal bytes after some `_` and perhaps a `%`. What lies between
 * two
 * `%` has a fixed number of characters, so its earliest match is always the best one and nothing is ever
 * retried from further back. A constant pattern with one literal becomes contains, starts_with, ends_with or
 * =. */
#include "udf/scalar/characters.h"
#include "udf/scalar/families.h"

typedef struct Piece {
    bool floats; /* Follows a `%`. */
    uint32_t skipped;
    Bytes literal;
} Piece;

typedef ARRAY(Piece) Pattern;

/* Returns what is wrong with the pattern, or NULL. `text` is already in lower case for ILIKE. */
static const char *compile_pattern(Arena *arena, Bytes text, Bytes escape, Pattern *pattern)
{
    if (utf8_count(escape) > 1)
        return "the escape of LIKE must be one character";
    char *literal = arena_bytes(arena, text.size);
    Piece piece = { .literal = { literal, 0 } };
    pattern->count = 0;
    for (size_t at = 0; at < text.size; at++) {
        bool escaped = escape.size && bytes_start_with(bytes_from(text, at), escape);
        if (escaped && (at += escape.size) == text.size)
            return "a LIKE pattern cannot end with its escape character";
        char c = text.data[at];
        if (escaped || (c != '%' && c != '_')) {
            *literal++ = c;
            piece.literal.size++;
            continue;
        }
        if (piece.literal.size) {
            ARRAY_PUSH(arena, *pattern, piece);
            piece = (Piece){ .literal = { literal, 0 } };
        }
        piece.floats |= c == '%'; /* `_%` and `%_` mean the same. */
        piece.skipped += c == '_';
    }
    ARRAY_PUSH(arena, *pattern, piece);
    return NULL;
}

static bool skip_characters(Bytes *text, uint32_t count)
{
    for (; count && text->size; count--)
        *text = bytes_from(*text, utf8_next(*text, 0));
    return count == 0;
}

/* Matches pieces that stand right where the text does, up to the next that floats. */
static bool match_fixed(Bytes *text, const Piece **piece, const Piece *end)
{
    for (; *piece < end && !(*piece)->floats; ++*piece) {
        if (!skip_characters(text, (*piece)->skipped) || !bytes_start_with(*text, (*piece)->literal))
            return false;
        *text = bytes_from(*text, (*piece)->literal.size);
    }
    return true;
}

/* Finds the floating piece and the fixed ones after it. If they are the last, they must end the text. */
static bool match_floating(Bytes *text, const Piece **piece, const Piece *end)
{
    Bytes literal = (*piece)->literal;
    if (!skip_characters(text, (*piece)->skipped))
        return false;
    if (*piece + 1 == end && text->size > literal.size)
        *text = bytes_from(*text, text->size - literal.size);
    for (size_t at; (at = bytes_find(*text, literal)) != NOT_FOUND; *text = bytes_from(*text, at + 1)) {
        Bytes rest = bytes_from(*text, at + literal.size);
        const Piece *next = *piece + 1;
        if (match_fixed(&rest, &next, end) && (next < end || !rest.size)) {
            *text = rest;
            *piece = next;
            return true;
        }
    }
    return false;
}

static bool matches(const Pattern *pattern, Bytes text)
{
    const Piece *piece = pattern->items, *end = piece + pattern->count;
    if (!match_fixed(&text, &piece, end))
        return false;
    while (piece < end)
        if (!match_floating(&text, &piece, end))
            return false;
    return text.size == 0;
}

/* Settles most rows of `text LIKE prefix || '%'` before their pattern is compiled. */
static bool starts_otherwise(const Text *text, const Text *pattern)
{
    char first = *text_data(pattern);
    return first != *text_data(text) && first != '%' && first != '_';
}

static bool run_like(ScalarCall *call)
{
    const Text *texts = call_texts(call, 0);
    uint8_t *results = call->result.values;
    Pattern own = { 0 };
    const Pattern *pattern = call->bound ? call->bound : &own;
    for (uint32_t i = 0; i < call->count; i++) {
        if (call->arg_count == 2 && starts_otherwise(&texts[i], &call_texts(call, 1)[i])) {
            results[i] = false;
            continue;
        }
        if (!call->bound) {
            Bytes escape = call->arg_count > 2 ? bytes_of(&call_texts(call, 2)[i]) : (Bytes){ "", 0 };
            const char *fault = compile_pattern(call->arena, bytes_of(&call_texts(call, 1)[i]), escape, &own);
            if (fault)
                return call_fail(call, "%s", fault);
        }
        results[i] = matches(pattern, bytes_of(&texts[i]));
    }
    return true;
}

/* The function that does what this pattern does, or NULL. */
static const char *simpler_function(const Pattern *pattern)
{
    const Piece *first = &pattern->items[0], *last = &pattern->items[pattern->count - 1];
    if (pattern->count > 2 || first->skipped || last->skipped || (pattern->count == 2 && last->literal.size))
        return NULL;
    if (pattern->count == 1)
        return first->floats ? "ends_with" : "=";
    return first->floats ? "contains" : "starts_with";
}

static bool bind_like(ScalarBinding *binding)
{
    const Value *text = binding_constant(binding, 1), *escape = binding_constant(binding, 2);
    if (binding->arg_count > 2 && !(text && escape))
        binding->flags |= FN_CAN_FAIL;
    if (!text || (binding->flags & FN_CAN_FAIL))
        return true;
    Pattern *pattern = ARENA_NEW(binding->arena, Pattern, 1);
    const char *fault = compile_pattern(binding->arena, bytes_of(&text->text),
                                        escape ? bytes_of(&escape->text) : (Bytes){ "", 0 }, pattern);
    if (fault)
        return binding_fail(binding, "%s", fault);
    const char *simpler = simpler_function(pattern);
    if (simpler) {
        Bytes literal = pattern->items[0].literal;
        binding->args[1] = expr_literal(binding->arena, literal.data, literal.size, binding->span);
        return binding_call(binding, simpler, binding->args, 2);
    }
    binding->bound = pattern;
    binding->absorbed = binding->arg_count - 1;
    return true;
}

static bool bind_ilike(ScalarBinding *binding)
{
    for (uint32_t i = 0; i < binding->arg_count; i++)
        binding->args[i] = binding_unary(binding, "lower", binding->args[i]);
    return binding_call(binding, "like", binding->args, binding->arg_count);
}

#define LIKE .args = { TYPE_TEXT, TYPE_TEXT, TYPE_TEXT }, .optional = 1, .result = TYPE_BOOL

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "like", .aliases = "like_escape", LIKE, .bind = bind_like, .run = run_like,
      .help = { "text, pattern, escape", "Whether the text fits a pattern: % is any text, _ any character.",
                "'mapper' LIKE 'm_p%'", "true" } },
    { .name = "ilike", .aliases = "ilike_escape", LIKE, .bind = bind_ilike,
      .help = { "text, pattern, escape", "LIKE without regard to case.", "'École' ILIKE 'é%LE'", "true" } },
};
/* clang-format on */

const ScalarFamily like_functions = { "patterns", rows, COUNT_OF(rows) };
