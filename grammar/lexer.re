/* grammar/lexer.re: the lexemes of both dialects. NUL is the sentinel, and no rule reads past it. */
#include "grammar/lexer.h"

/*!re2c
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = cursor;
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;

    any      = [^\x00];
    blank    = [ \t\r\n\f\v] | "\xC2\xA0" | "\xEF\xBB\xBF" | "\xE3\x80\x80";
    tail     = [\x80-\xBF];
    letter   = [A-Za-z_] | [\xC3-\xDF] tail | "\xC2" [\xA1-\xBF] | [\xE0-\xEF] tail{2} | [\xF0-\xF4] tail{3};
    word     = letter (letter | [0-9$])*;
    digits   = [0-9]+ ("_" [0-9]+)*;
    number   = (digits ("." digits?)? | "." digits) ([eE] [+-]? [0-9]+)? | '0x' [0-9a-fA-F]+;
    variable = "${" [^}\x00\n]+ "}";
*/

#define FOUND(token) ((Lexeme){ (token), start, cursor, NULL })
#define OPERATOR(token, name) ((Lexeme){ (token), start, cursor, (name) })

/* Comments nest. If that would leave one open, as a glob within it does, it ends at `first_end`. */
static const char *comment_end(const char *start, const char *first_end)
{
    size_t depth = 0;
    for (const char *at = start; *at; at++) {
        bool opens = at[0] == '/' && at[1] == '*', closes = at[0] == '*' && at[1] == '/';
        at += opens || closes;
        depth = depth + opens - closes;
        if (!depth)
            return at + 1;
    }
    return first_end;
}

/* Returns the start of the next lexeme, which may be a comment that is never closed. */
static const char *skip_blanks(const char *cursor)
{
    for (;;) {
        const char *start = cursor, *marker;
        /*!re2c
            blank+                                        { continue; }
            "--" [^\r\n\x00]*                             { continue; }
            "/*" ([^*\x00] | "*"+ [^*/\x00])* "*"+ "/"    { cursor = comment_end(start, cursor); continue; }
            *                                             { return start; }
        */
    }
}

static Lexeme lex_common(const char *start)
{
    const char *cursor = start, *marker;
    /*!re2c
        "\x00"                          { cursor = start; return FOUND(LEX_END); }
        word                            { return FOUND(LEX_WORD); }
        number                          { return FOUND(TK_NUMBER); }
        "'" ([^'\x00] | "''")* "'"      { return FOUND(TK_STRING); }
        [eE] "'" ([^'\\\x00] | "\\" any | "''")* "'" { return FOUND(LEX_ESCAPED_STRING); }
        "$$" ([^$\x00] | "$" [^$\x00])* "$$" { return FOUND(LEX_DOLLAR_STRING); }
        ["] ([^"\x00] | ["]["])* ["]    { return FOUND(LEX_QUOTED_NAME); }
        "`" ([^`\x00] | "``")* "`"      { return FOUND(LEX_QUOTED_NAME); }
        ['"`] | "/*" | "$$"             { cursor += strlen(cursor); return FOUND(LEX_UNCLOSED); }
        "$" (word | [0-9]+)             { return FOUND(TK_PARAMETER); }
        variable                        { return FOUND(LEX_VARIABLE); }
        "("                             { return FOUND(TK_LP); }
        ")"                             { return FOUND(TK_RP); }
        "["                             { return FOUND(TK_LBRACKET); }
        "]"                             { return FOUND(TK_RBRACKET); }
        "[" blank* "]"                  { return FOUND(TK_BRACKETS); }
        "{"                             { return FOUND(TK_LBRACE); }
        "}"                             { return FOUND(TK_RBRACE); }
        ","                             { return FOUND(TK_COMMA); }
        ";"                             { return FOUND(TK_SEMICOLON); }
        "."                             { return FOUND(TK_DOT); }
        ":"                             { return FOUND(TK_COLON); }
        "::"                            { return FOUND(TK_DOUBLE_COLON); }
        ":=" | "=>"                     { return FOUND(TK_ASSIGN); }
        "->"                            { return FOUND(TK_ARROW); }
        "->>" | "~*"                    { return FOUND(TK_UNSUPPORTED); }
        "=" | "=="                      { return OPERATOR(TK_EQ, "="); }
        "<>" | "!="                     { return OPERATOR(TK_COMPARE, "<>"); }
        "<"                             { return OPERATOR(TK_LT, "<"); }
        "<="                            { return OPERATOR(TK_COMPARE, "<="); }
        ">"                             { return OPERATOR(TK_GT, ">"); }
        ">="                            { return OPERATOR(TK_COMPARE, ">="); }
        "<=>"                           { return OPERATOR(TK_COMPARE, "is_not_distinct_from"); }
        "+"                             { return OPERATOR(TK_PLUS, "+"); }
        "-"                             { return OPERATOR(TK_MINUS, "-"); }
        "*"                             { return OPERATOR(TK_STAR, "*"); }
        "/"                             { return OPERATOR(TK_DIVIDE, "/"); }
        "//"                            { return OPERATOR(TK_DIVIDE, "//"); }
        "%"                             { return OPERATOR(TK_DIVIDE, "%"); }
        "^" | "**"                      { return OPERATOR(TK_POWER, "^"); }
        "||"                            { return OPERATOR(TK_OPERATOR, "||"); }
        "&"                             { return OPERATOR(TK_OPERATOR, "&"); }
        "|"                             { return OPERATOR(TK_OPERATOR, "|"); }
        "<<"                            { return OPERATOR(TK_OPERATOR, "<<"); }
        ">>"                            { return OPERATOR(TK_SHIFT_RIGHT, ">>"); }
        "&&"                            { return OPERATOR(TK_OPERATOR, "list_has_any"); }
        "@>"                            { return OPERATOR(TK_OPERATOR, "list_has_all"); }
        "<@"                            { return OPERATOR(TK_WITHIN_LIST, "list_has_all"); }
        "^@"                            { return OPERATOR(TK_OPERATOR, "starts_with"); }
        "~"                             { return OPERATOR(TK_TILDE, "regexp_full_match"); }
        "!~"                            { return OPERATOR(TK_NOT_LIKE, "regexp_full_match"); }
        "~~"                            { return OPERATOR(TK_LIKE, "like"); }
        "!~~"                           { return OPERATOR(TK_NOT_LIKE, "like"); }
        "~~*"                           { return OPERATOR(TK_LIKE, "ilike"); }
        "!~~*"                          { return OPERATOR(TK_NOT_LIKE, "ilike"); }
        *                               { return FOUND(LEX_STRAY); }
    */
}

/* Only what Hive reads differently. */
static Lexeme lex_hive(const char *start)
{
    const char *cursor = start, *marker;
    /*!re2c
        "'" ([^'\\\x00] | "\\" any)* "'"        { return FOUND(LEX_ESCAPED_STRING); }
        ["] ([^"\\\x00] | "\\" any)* ["]        { return FOUND(LEX_ESCAPED_STRING); }
        ['"]                                    { cursor += strlen(cursor); return FOUND(LEX_UNCLOSED); }
        number ([LSYDlsyd] | 'BD')?             { return FOUND(TK_NUMBER); }
        [0-9]* letter (letter | [0-9])*         { return FOUND(LEX_WORD); }
        (letter | [0-9])* (variable (letter | [0-9])*)+ { return FOUND(LEX_VARIABLE); }
        "^"                                     { return OPERATOR(TK_POWER, "xor"); }
        "|"                                     { return OPERATOR(TK_HIVE_OR, "|"); }
        "!"                                     { return FOUND(TK_NOT); }
        "&&"                                    { return FOUND(TK_AND); }
        "!=" | "||"                             { return lex_common(start); }
        *                                       { return lex_common(start); }
    */
}

Lexeme lex(const char *text, Dialect dialect)
{
    const char *start = skip_blanks(text);
    return dialect == DIALECT_HIVE ? lex_hive(start) : lex_common(start);
}
