/* grammar/lexer.h: cuts SQL text into lexemes, without decoding them. */
#pragma once

#include "base/settings.h"
#include "grammar/parser.h"

/* Lexemes that the parser never sees. The others are its TK_ tokens. */
enum {
    LEX_END = 0,
    LEX_WORD = 1000, /* A keyword or a name. */
    LEX_QUOTED_NAME,
    LEX_ESCAPED_STRING, /* With backslash escapes. */
    LEX_DOLLAR_STRING,
    LEX_VARIABLE, /* A word with ${name} in it. */
    LEX_UNCLOSED, /* A quote or comment that reaches the end of the text. */
    LEX_STRAY,
};

typedef struct Lexeme {
    int kind;
    const char *start, *end;
    const char *operator_name; /* As in udf/expr.h. */
} Lexeme;

/* The first lexeme of NUL-ended `text`, after blanks and comments. */
Lexeme lex(const char *text, Dialect dialect);
