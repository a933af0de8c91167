/* grammar/tokens.c: decodes lexemes, and settles the few whose meaning depends on their neighbours. */
#include "grammar/tokens.h"

#include <ctype.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "base/buffer.h"
#include "base/names.h"
#include "grammar/keywords.h"

static Span span_of(const Tokens *tokens, const char *start, const char *end)
{
    return (Span){ tokens->source, (uint32_t)(start - tokens->source), (uint32_t)(end - tokens->source) };
}

/* Appends the value of the ${name} that starts at *at, and moves past it. */
static bool append_variable(const Tokens *tokens, const char **at, const char *close, Buffer *out, Error *err)
{
    const char *name = *at + 2;
    if (strncmp(name, "hivevar:", 8) == 0 || strncmp(name, "hiveconf:", 9) == 0)
        name = strchr(name, ':') + 1;
    name = arena_strndup(tokens->arena, name, (size_t)(close - name));
    for (uint32_t i = tokens->variables->count; i-- > 0;) {
        if (names_equal(tokens->variables->items[i].name, name)) {
            buffer_append_string(out, tokens->variables->items[i].text);
            *at = close + 1;
            return true;
        }
    }
    error_set(err, ERR_SYNTAX, span_of(tokens, *at, close + 1), "variable \"%s\" has no value", name);
    return error_hint(err, "Give it one with --hivevar %s=VALUE.", name);
}

static bool read_digits(const char *at, const char *end, size_t count, int base, int32_t *value)
{
    char digits[5] = { 0 };
    if ((size_t)(end - at) < count)
        return false;
    memcpy(digits, at, count);
    *value = (int32_t)strtol(digits, NULL, base);
    return strspn(digits, base == 8 ? "01234567" : "0123456789abcdefABCDEF") == count;
}

/* Decodes what follows a backslash, and returns where it ends. */
static const char *append_escape(const char *at, const char *end, Dialect dialect, Buffer *out)
{
    int32_t code, low;
    if (*at == 'u' && read_digits(at + 1, end, 4, 16, &code)) {
        at += 5;
        if (code >> 10 == 0x36 && at[0] == '\\' && at[1] == 'u' && read_digits(at + 2, end, 4, 16, &low) &&
            low >> 10 == 0x37) { /* A surrogate pair. */
            code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
            at += 6;
        }
        out->size += (size_t)utf8proc_encode_char(code, (utf8proc_uint8_t *)buffer_reserve(out, 4));
        return at;
    }
    if (read_digits(at, end, 3, 8, &code) ||
        (dialect != DIALECT_HIVE && *at == 'x' && read_digits(at + 1, end, 2, 16, &code))) {
        buffer_append_char(out, (char)code);
        return at + 3;
    }
    if (dialect == DIALECT_HIVE && (*at == '%' || *at == '_'))
        buffer_append_char(out, '\\'); /* Kept for LIKE. */
    const char *letters = dialect == DIALECT_HIVE ? "nrtb0Z" : "nrtbf";
    const char *bytes = dialect == DIALECT_HIVE ? "\n\r\t\b\0\x1A" : "\n\r\t\b\f";
    const char *letter = strchr(letters, *at);
    buffer_append_char(out, *(letter ? &bytes[letter - letters] : at));
    return at + 1;
}

typedef struct Decoding {
    char quote; /* Doubled, it stands for itself. */
    bool escapes, variables;
} Decoding;

static bool append_decoded(const Tokens *tokens, const char *at, const char *end, Decoding how, Buffer *out,
                           Error *err)
{
    while (at < end) {
        const char *close = NULL;
        if (how.variables && at[0] == '$' && at[1] == '{')
            close = memchr(at, '}', (size_t)(end - at));
        if (close) {
            if (!append_variable(tokens, &at, close, out, err))
                return false;
        } else if (how.escapes && *at == '\\') {
            at = append_escape(at + 1, end, tokens->dialect, out);
        } else {
            buffer_append_char(out, *at);
            at += *at == how.quote ? 2 : 1;
        }
    }
    return true;
}

static bool append_lexeme(const Tokens *tokens, Lexeme lexeme, Buffer *out, Error *err)
{
    Decoding how = { .variables = tokens->dialect == DIALECT_HIVE || lexeme.kind == LEX_VARIABLE,
                     .escapes = lexeme.kind == LEX_ESCAPED_STRING };
    const char *start = lexeme.start, *end = lexeme.end;
    if (lexeme.kind == LEX_DOLLAR_STRING) {
        start += 2;
        end -= 2;
    } else if (lexeme.kind != LEX_VARIABLE) {
        how.quote = *--end;
        start = strchr(start, how.quote) + 1;
    }
    return append_decoded(tokens, start, end, how, out, err);
}

/* Moves decoded text into the token. */
static bool keep_text(const Tokens *tokens, Buffer *text, Token *token, Error *err)
{
    token->length = (uint32_t)text->size;
    token->text = arena_strndup(tokens->arena, buffer_string(text), text->size);
    for (size_t at = 0; at < token->length;) {
        int32_t code;
        utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)token->text + at,
                                                 (ssize_t)(token->length - at), &code);
        if (size < 0)
            return error_set(err, ERR_SYNTAX, token->span, "this text is not valid UTF-8");
        at += (size_t)size;
    }
    return true;
}

bool tokens_verbatim(Tokens *tokens, const char *start, const char *end, Token *token, Error *err)
{
    Buffer text = { 0 };
    *token = (Token){ .kind = TK_STRING, .span = span_of(tokens, start, end) };
    Decoding how = { .variables = tokens->dialect == DIALECT_HIVE };
    bool ok = append_decoded(tokens, start, end, how, &text, err) && keep_text(tokens, &text, token, err);
    buffer_free(&text);
    return ok;
}

static bool decode(Tokens *tokens, Lexeme lexeme, Token *token, Error *err)
{
    Buffer text = { 0 };
    bool ok = append_lexeme(tokens, lexeme, &text, err);
    /* Hive joins strings that follow one another. */
    while (ok && tokens->dialect == DIALECT_HIVE && lexeme.kind == LEX_ESCAPED_STRING &&
           (lexeme = lex(tokens->cursor, DIALECT_HIVE)).kind == LEX_ESCAPED_STRING) {
        ok = append_lexeme(tokens, lexeme, &text, err);
        tokens->cursor = lexeme.end;
        token->span.end = span_of(tokens, lexeme.start, lexeme.end).end;
    }
    ok = ok && keep_text(tokens, &text, token, err);
    buffer_free(&text);
    return ok;
}

/* Gives a kind to the filled-in text of a variable that stands outside quotes. */
static bool classify_variable(const Tokens *tokens, Token *token, Error *err)
{
    const char *start = token->text + (token->text[0] == '-');
    Lexeme value = lex(start, DIALECT_HIVE);
    bool is_whole = value.start == start && !*value.end, is_signed = start != token->text;
    if (is_whole && value.kind == TK_NUMBER) {
        token->kind = TK_NUMBER;
    } else if (is_whole && !is_signed && value.kind == LEX_WORD) {
        token->kind = TK_ID;
    } else if (is_whole && !is_signed && value.kind == LEX_ESCAPED_STRING) {
        Buffer text = { 0 };
        bool ok =
            append_decoded(tokens, start + 1, value.end - 1, (Decoding){ .escapes = true }, &text, err) &&
            keep_text(tokens, &text, token, err);
        buffer_free(&text);
        token->kind = TK_STRING;
        return ok;
    } else {
        error_set(err, ERR_SYNTAX, token->span, "the variable's value \"%s\" is not one number or name",
                  token->text);
        return error_hint(err, "Put the variable within quotes to use it as text.");
    }
    return true;
}

static bool make_token(Tokens *tokens, Lexeme lexeme, Token *token, Error *err)
{
    *token = (Token){ .kind = lexeme.kind,
                      .span = span_of(tokens, lexeme.start, lexeme.end),
                      .operator_name = lexeme.operator_name };
    switch (lexeme.kind) {
    case LEX_UNCLOSED:
        token->span.end = token->span.start + 1;
        return error_set(err, ERR_SYNTAX, token->span, "this %s is never closed",
                         *lexeme.start == '/' ? "comment" : "quote");
    case LEX_VARIABLE:
        return decode(tokens, lexeme, token, err) && classify_variable(tokens, token, err);
    case LEX_QUOTED_NAME:
        token->kind = TK_ID;
        return decode(tokens, lexeme, token, err);
    case TK_STRING:
    case LEX_ESCAPED_STRING:
    case LEX_DOLLAR_STRING:
        token->kind = TK_STRING;
        return decode(tokens, lexeme, token, err);
    default:
        token->length = (uint32_t)(lexeme.end - lexeme.start);
        token->text = arena_strndup(tokens->arena, lexeme.start, token->length);
        return true;
    }
}

static Lexeme next_lexeme(const Tokens *tokens, const char *text, int previous)
{
    Lexeme lexeme = lex(text, tokens->dialect);
    if (lexeme.kind != LEX_WORD)
        return lexeme;
    if (previous == TK_DOT || (*lexeme.end == '.' && !isdigit((unsigned char)lexeme.end[1]))) {
        lexeme.kind = TK_ID;
        return lexeme;
    }
    return keyword_match(lexeme, tokens->dialect);
}

/* A list may end with a comma. The grammar could allow that only by reserving the words that may follow. */
static bool ends_list(int kind)
{
    return kind == TK_FROM || kind == TK_RP || kind == TK_RBRACKET || kind == TK_RBRACE ||
           kind == TK_ORDER_BY || kind == TK_SEMICOLON || kind == LEX_END;
}

static bool may_open_query(int kind)
{
    return kind == TK_DESC || kind == TK_DESCRIBE || kind == TK_SHOW || kind == TK_SUMMARIZE ||
           kind == TK_TABLE || kind == TK_WITH || kind == TK_PIVOT || kind == TK_UNPIVOT;
}

static bool follows_operand(Lexeme lexeme)
{
    int kind = lexeme.kind;
    return (lexeme.operator_name && kind != TK_UNIT && kind != TK_SIDE) || kind == TK_RP ||
           kind == TK_COMMA || kind == TK_IS || kind == TK_IN || kind == TK_NOT_IN || kind == TK_BETWEEN ||
           kind == TK_NOT_BETWEEN || kind == TK_AND || kind == TK_OR || kind == TK_DOUBLE_COLON ||
           kind == TK_LBRACKET;
}

bool tokens_next(Tokens *tokens, Token *token, Error *err)
{
    Lexeme lexeme = next_lexeme(tokens, tokens->cursor, tokens->previous);
    if (lexeme.kind == TK_COMMA && tokens->previous != TK_LP) {
        Lexeme after = next_lexeme(tokens, lexeme.end, TK_COMMA);
        if (ends_list(after.kind))
            lexeme = after;
    }
    /* `(show = 1)` tests a column, and `(SHOW TABLES)` is a query. */
    if (tokens->previous == TK_LP && may_open_query(lexeme.kind) &&
        follows_operand(next_lexeme(tokens, lexeme.end, lexeme.kind)))
        lexeme.kind = TK_ID;
    tokens->cursor = lexeme.end;
    if (!make_token(tokens, lexeme, token, err))
        return false;
    if (token->kind == TK_LP) {
        if (tokens->depth == MAX_NESTING)
            return error_too_deep(err, token->span);
        tokens->in_position[++tokens->depth] = tokens->previous == TK_POSITION;
    } else if (token->kind == TK_RP && tokens->depth > 0) {
        tokens->depth--;
    } else if (token->kind == TK_IN && tokens->in_position[tokens->depth]) {
        token->kind = TK_POSITION_IN;
    }
    tokens->previous = token->kind;
    return true;
}
