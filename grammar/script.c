/* grammar/script.c: feeds the parser one statement's tokens, and reads the few statements that are
 * not SQL. */
#include "grammar/script.h"

#include <strings.h>

#include "base/names.h"
#include "grammar/build.h"
#include "grammar/keywords.h"
#include "grammar/syntax_error.h"

void *sql_parserAlloc(void *(*allocate)(size_t), Builder *builder);
void sql_parser(void *parser, int kind, Token token);
void sql_parserFree(void *parser, void (*release)(void *));

static const char *const hive_formats[] = {
    "TEXTFILE", "ORC", "PARQUET", "SEQUENCEFILE", "RCFILE", "AVRO", NULL,
};

static bool lexeme_is(Lexeme lexeme, const char *word)
{
    size_t length = (size_t)(lexeme.end - lexeme.start);
    return strlen(word) == length && strncasecmp(lexeme.start, word, length) == 0;
}

static const char *find_word(Lexeme lexeme, const char *const *words)
{
    while (*words && !lexeme_is(lexeme, *words))
        words++;
    return *words;
}

static bool parse_tokens(Tokens *tokens, Builder *builder, Error *err)
{
    void *parser = sql_parserAlloc(memory_alloc, builder);
    Token token = { 0 };
    bool ok, at_end = false;
    do {
        Token before = token;
        if (!(ok = tokens_next(tokens, &token, err)))
            break;
        at_end = token.kind == LEX_END || token.kind == TK_SEMICOLON;
        builder->previous = before.span;
        builder->current = token.span;
        if (token.kind == LEX_STRAY)
            builder->syntax_error = true;
        else
            sql_parser(parser, at_end ? 0 : token.kind, token);
        ok = !builder->failed &&
             (!builder->syntax_error || explain_syntax_error(builder->arena, &token, &before, err));
    } while (ok && !at_end);
    sql_parserFree(parser, memory_free);
    return ok;
}

/* Moves to the end of the statement, and returns the end of its last lexeme. */
static const char *skip_statement(Tokens *tokens)
{
    for (;;) {
        const char *end = tokens->cursor;
        Lexeme lexeme = lex(end, tokens->dialect);
        if (lexeme.kind ==
            LEX_UNCLOSED) /* An apostrophe in a job's name, or a glob that looks like a comment. */
            lexeme.end = lexeme.start + 1;
        tokens->cursor = lexeme.end;
        if (lexeme.kind == LEX_END || lexeme.kind == TK_SEMICOLON)
            return end;
    }
}

/* SET name = value. Neither is SQL: `SET mapred.job.name = daily totals` and `SET memory = 2G` are both
 * right. */
static bool parse_set(Tokens *tokens, Lexeme set, Builder *builder, Error *err)
{
    Lexeme first = lex(set.end, tokens->dialect), sign = first;
    const char *name_end = first.start;
    for (; sign.kind != TK_EQ && !(lexeme_is(sign, "to") && sign.start > name_end);
         sign = lex(sign.end, tokens->dialect)) {
        if (sign.kind == LEX_END || sign.kind == TK_SEMICOLON) {
            Span span = { tokens->source, (uint32_t)(set.start - tokens->source),
                          (uint32_t)(name_end - tokens->source) };
            return error_set(err, ERR_SYNTAX, span, "SET needs a name, then =, then a value");
        }
        name_end = sign.end;
    }
    Token name, value;
    Lexeme only = lex(sign.end, tokens->dialect);
    tokens->cursor = sign.end;
    const char *end = skip_statement(tokens), *next = tokens->cursor;
    if (!tokens_verbatim(tokens, first.start, name_end, &name, err))
        return false;
    /* A variable keeps its quotes, as in Hive: they are part of what ${name} stands for. */
    bool is_string = (only.kind == TK_STRING || only.kind == LEX_ESCAPED_STRING) && only.end == end &&
                     (tokens->dialect != DIALECT_HIVE || names_equal(name.text, "temp_dir") ||
                      names_equal(name.text, "memory"));
    tokens->cursor = only.start;
    if (!(is_string ? tokens_next(tokens, &value, err)
                    : tokens_verbatim(tokens, MIN(only.start, end), end, &value, err)))
        return false;
    tokens->cursor = next;
    builder->statement = ast_statement(builder, STATEMENT_SET, token_name(name));
    builder->statement->value = ast_leaf(builder, AST_STRING, value);
    builder->previous = value.span;
    return true;
}

static bool parse_statement(Tokens *tokens, Lexeme first, Builder *builder, Error *err)
{
    if (lexeme_is(first, "set"))
        return parse_set(tokens, first, builder, err);
    int opening = first.kind == LEX_WORD ? keyword_match(first, tokens->dialect).kind : first.kind;
    if (opening == TK_NEEDLESS) {
        /* A TRANSFORM command finds its files where they lie, there is no metastore to tell anything, and an
         * index changes no answer. */
        builder->previous.end = (uint32_t)(skip_statement(tokens) - tokens->source);
        builder->statement = ast_statement(builder, STATEMENT_NOTHING, (AstName){ 0 });
        return true;
    }
    if (parse_tokens(tokens, builder, err))
        return true;
    if (opening != TK_ALTER_TABLE || !builder->syntax_error)
        return false;
    error_set(err, ERR_SYNTAX, builder->current, "this kind of ALTER TABLE is not supported");
    return error_hint(err, "It can ADD PARTITION, DROP PARTITION and SET TBLPROPERTIES.");
}

static const char *skip_shebang(const char *text)
{
    return text[0] == '#' && text[1] == '!' ? text + strcspn(text, "\n") : text;
}

bool script_next(Script *script, Arena *arena, const AstStatement **statement, Error *err)
{
    if ((*statement = script->pending)) {
        script->pending = script->pending->next;
        return true;
    }
    Dialect dialect = script->settings->dialect;
    Lexeme first =
        lex(script->position ? script->text + script->position : skip_shebang(script->text), dialect);
    while (first.kind == TK_SEMICOLON)
        first = lex(first.end, dialect);
    if (first.kind == LEX_END)
        return true;
    Tokens tokens = { .source = script->text,
                      .cursor = first.start,
                      .dialect = dialect,
                      .variables = &script->settings->parameters,
                      .arena = arena };
    Builder builder = { .arena = arena, .dialect = dialect, .err = err };
    if (!parse_statement(&tokens, first, &builder, err))
        return false;
    script->position = (size_t)(tokens.cursor - script->text);
    for (AstStatement *each = builder.statement; each; each = each->next) {
        each->span = (Span){ script->text, (uint32_t)(first.start - script->text), builder.previous.end };
        each->dialect = dialect;
        each->mentions = builder.mentions;
    }
    *statement = builder.statement;
    script->pending = builder.statement->next;
    return true;
}

static const char *hive_phrase(Lexeme word, Dialect dialect)
{
    Lexeme next = lex(word.end, dialect);
    switch (keyword_match(word, dialect).kind) {
    case TK_ROW_FORMAT:
    case TK_ROW_FORMAT_SERDE:
        return "ROW FORMAT";
    case TK_STORED_AS_INPUTFORMAT:
        return "STORED AS";
    case TK_LOAD_DATA:
        return "LOAD DATA";
    case TK_LATERAL_VIEW:
        return "LATERAL VIEW";
    case TK_EXTERNAL:
        return lexeme_is(next, "table") ? "CREATE EXTERNAL TABLE" : NULL;
    case TK_STORED:
        return lexeme_is(next, "as") && find_word(lex(next.end, dialect), hive_formats) ? "STORED AS" : NULL;
    default:
        return NULL;
    }
}

/* Sets *last to the kind of the last lexeme that was looked at. */
static const char *find_hive_phrase(const char *text, Dialect dialect, int *last)
{
    for (Lexeme lexeme = lex(text, dialect); lexeme.kind != LEX_END; lexeme = lex(lexeme.end, dialect)) {
        const char *phrase = lexeme.kind == LEX_WORD ? hive_phrase(lexeme, dialect) : NULL;
        *last = lexeme.kind;
        if (phrase)
            return phrase;
    }
    return NULL;
}

const char *script_hive_evidence(const char *text)
{
    int last = LEX_END;
    const char *phrase = find_hive_phrase(skip_shebang(text), DIALECT_MRSQL, &last);
    /* A quote escaped with a backslash hides the rest of the script from the default dialect. */
    return !phrase && last == LEX_UNCLOSED ? find_hive_phrase(skip_shebang(text), DIALECT_HIVE, &last)
                                           : phrase;
}

bool statement_has_result(const AstStatement *statement)
{
    return statement->kind == STATEMENT_QUERY && !statement->explain;
}

bool statement_is_load(const AstStatement *statement)
{
    return statement->kind == STATEMENT_LOAD_PLUGIN;
}

bool script_is_complete(const char *text, Dialect dialect)
{
    int last = LEX_END;
    for (Lexeme lexeme = lex(text, dialect); lexeme.kind != LEX_END; lexeme = lex(lexeme.end, dialect))
        last = lexeme.kind;
    return last == TK_SEMICOLON;
}

const char *const *script_keywords(void)
{
    return keyword_list();
}
