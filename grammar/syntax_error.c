/* grammar/syntax_error.c: a word of another dialect, or a misspelt keyword, often passes for an alias. The
 * parser then objects only to the token after it, so both are looked at. */
#include "grammar/syntax_error.h"

#include <ctype.h>

#include "base/names.h"
#include "grammar/keywords.h"

static const char *const unsupported_statements[] = {
    "ADD",      "ALTER",  "ANALYZE",  "ATTACH",  "BEGIN",   "CALL",   "CHECKPOINT", "COMMIT",
    "DELETE",   "DETACH", "DFS",      "EXECUTE", "EXIT",    "EXPORT", "GRANT",      "IMPORT",
    "INSTALL",  "LOCK",   "MERGE",    "PRAGMA",  "PREPARE", "QUIT",   "RESET",      "REVOKE",
    "ROLLBACK", "SOURCE", "TRUNCATE", "UPDATE",  "VACUUM",
};

#define PERCENTAGE "a percentage of rows"
#define SAMPLE_HINT "WHERE random() < 0.1 keeps about a tenth of the rows."

static const struct Refusal {
    const char *word;
    const char *feature; /* If that is not the word itself. */
    const char *hint;
} refusals[] = {
    { "!", .feature = "the operator !", .hint = "factorial(n) and NOT do what it may mean." },
    { "#", .feature = "a column's number after #" },
    { "->", .feature = "a JSON path" },
    { "->>", .feature = "a JSON path" },
    { ":=", .feature = "a default value for a parameter",
      .hint = "Define the function once for each number of arguments." },
    { "?", .feature = "the placeholder ?", .hint = "Write $name, and give it a value with -D name=VALUE." },
    { "@", .feature = "the operator @", .hint = "Use abs(x)." },
    { "~*", .feature = "the operator ~*", .hint = "Use regexp_matches(text, pattern, 'i')." },
    { "APPLY", .hint = "A subquery in FROM may read the tables on its left." },
    { "BY NAME", .feature = "BY NAME, other than after UNION,", .hint = "List the columns in order." },
    { .word = "CHECK" },
    { "COLLATE", .hint = "Compare or order by lower(text)." },
    { .word = "CONSTRAINT" },
    { .word = "DEFAULT" },
    { .word = "GENERATED" },
    { .word = "MAP" },
    { "PERCENT", .feature = PERCENTAGE, .hint = SAMPLE_HINT },
    { "PLACING", .feature = "OVERLAY" },
    { .word = "REFERENCES" },
    { .word = "RETURNING" },
    { "TABLESAMPLE", .hint = SAMPLE_HINT },
    { "TOP", .hint = "End the query with LIMIT." },
    { .word = "UNIQUE" },
    { "USING SAMPLE", .hint = SAMPLE_HINT },
    { "WITH TIES", .hint = "Use QUALIFY rank() OVER (ORDER BY ...) <= n." },
};

static bool is_word(const Token *token, const char *word)
{
    return token->text && token->span.end - token->span.start == token->length &&
           names_equal(token->text, word);
}

static bool refuse(Arena *arena, const Token *token, const struct Refusal *refusal, Error *err)
{
    char *capitals = arena_strdup(arena, token->text);
    for (char *c = capitals; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    error_set(err, ERR_SYNTAX, token->span, "%s is not supported",
              refusal->feature ? refusal->feature : capitals);
    return refusal->hint && error_hint(err, "%s", refusal->hint);
}

static const struct Refusal *find_refusal(const Token *token, bool is_first)
{
    static const struct Refusal by_its_name;
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        if (is_word(token, refusals[i].word))
            return &refusals[i];
    }
    for (size_t i = 0; is_first && i < COUNT_OF(unsupported_statements); i++) {
        if (is_word(token, unsupported_statements[i]))
            return &by_its_name;
    }
    return token->kind == TK_UNSUPPORTED ? &by_its_name : NULL;
}

/* Only a near miss counts, since there is a keyword within a few letters of any short name. */
static const char *nearest_keyword(const Token *token)
{
    if (token->kind != TK_ID || token->length < 3)
        return NULL;
    NearestName nearest = { .wanted = token->text };
    for (const char *const *keyword = keyword_list(); *keyword; keyword++) {
        if (**keyword == toupper((unsigned char)*token->text) && strlen(*keyword) > 3)
            nearest_name_offer(&nearest, *keyword);
    }
    return nearest.distance && nearest.distance <= 1 + token->length / 6 ? nearest.best : NULL;
}

/* GROUP and ORDER are names unless BY follows. */
static bool hint_keyword(const Token *token, Error *err)
{
    const char *keyword = is_word(token, "group")   ? "GROUP BY"
                          : is_word(token, "order") ? "ORDER BY"
                                                    : nearest_keyword(token);
    if (keyword)
        error_hint(err, "Did you mean %s instead of \"%s\"?", keyword, token->text);
    return keyword;
}

bool explain_syntax_error(Arena *arena, const Token *refused, const Token *before, Error *err)
{
    const struct Refusal *refusal = find_refusal(refused, !before->text);
    if (refusal)
        return refuse(arena, refused, refusal, err);
    if (before->kind == TK_ID && (refusal = find_refusal(before, false)))
        return refuse(arena, before, refusal, err);
    static const struct Refusal percentage = { "%", PERCENTAGE, SAMPLE_HINT };
    bool ends = refused->kind == LEX_END || refused->kind == TK_SEMICOLON;
    if (is_word(before, "%") && (ends || refused->kind == TK_RP))
        return refuse(arena, before, &percentage, err);
    if (ends)
        return error_set(err, ERR_SYNTAX, before->span, "syntax error: the statement ends too early");
    error_set(err, ERR_SYNTAX, refused->span, "syntax error at \"%.60s\"", refused->text);
    if (refused->kind == TK_DOT &&
        (before->kind == TK_RP || before->kind == TK_STRING || before->kind == TK_RBRACE))
        return error_hint(err,
                          "Structs are not supported, and only a column or a call can precede .function().");
    if (refused->kind == TK_DIVIDE || refused->kind == TK_DOT)
        return error_hint(err, "A path goes within single quotes.");
    if (refused->kind == TK_UNION || refused->kind == TK_EXCEPT || refused->kind == TK_INTERSECT)
        return error_hint(err, "A query with ORDER BY or LIMIT goes within parentheses before %s.",
                          refused->text);
    if (!hint_keyword(refused, err))
        hint_keyword(before, err);
    return false;
}
