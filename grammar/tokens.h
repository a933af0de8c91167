/* grammar/tokens.h: the tokens that the parser is given: lexemes with their keywords matched, their quotes
 * and escapes decoded, and Hive's ${variables} filled in. A variable's value is always exactly one token, or
 * part of one string, so it cannot change what the statement does. */
#pragma once

#include "base/error.h"
#include "grammar/lexer.h"
#include "grammar/nesting.h"

typedef struct Token {
    int kind;
    uint32_t length; /* Of `text`, which may hold a NUL if it is a string. */
    Span span;
    const char *text;
    const char *operator_name;
} Token;

typedef struct Tokens {
    const char *source, *cursor;
    Dialect dialect;
    const NamedTexts *variables;
    Arena *arena;
    int previous;                      /* The kind of the last token. */
    uint32_t depth;                    /* Of parentheses. */
    bool in_position[MAX_NESTING + 1]; /* For each depth: these are the arguments of POSITION. */
} Tokens;

/* The kind is LEX_END at the end of the text. */
MUST_CHECK bool tokens_next(Tokens *tokens, Token *token, Error *err);
/* The text [start, end) as one string with its variables filled in, and no other decoding. */
MUST_CHECK bool tokens_verbatim(Tokens *tokens, const char *start, const char *end, Token *token, Error *err);
