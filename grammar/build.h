/* grammar/build.h: what the grammar's actions build nodes with. A builder that refuses something records the
 * first error and still returns a usable node; parsing stops after the current token. */
#pragma once

#include "grammar/ast.h"
#include "grammar/tokens.h"

typedef struct Builder {
    Arena *arena;
    Dialect dialect;
    Error *err;
    bool failed, syntax_error;
    Span current, previous; /* Of the token being parsed, and of the one before it. */
    AstExprs mentions;
    AstStatement *statement;
} Builder;

void build_error(Builder *builder, Span span, const char *format, ...) PRINTF_LIKE(3, 4);
void build_refusal(Builder *builder, Span span, const char *feature); /* "... is not supported" */

static inline Span span_join(Span first, Span last)
{
    return (Span){ first.source, first.start, last.end };
}

/* From `first` to the last token shifted. */
static inline Span span_so_far(const Builder *builder, Span first)
{
    return span_join(first, builder->previous);
}

static inline AstName token_name(Token token)
{
    return (AstName){ token.text, token.span };
}

AstExpr *build_node(Builder *builder, AstKind kind, Span span);
AstExpr *build_leaf(Builder *builder, AstKind kind, Token token);
AstExpr *build_column(Builder *builder, const char *table, Token name, Span span);
AstExpr *build_list(Builder *builder, AstKind kind, AstExprs args, Span span);
/* Any of the operands may be NULL, and is then left out. */
AstExpr *build_operator(Builder *builder, const char *name, Span span, AstExpr *a, AstExpr *b, AstExpr *c);
AstExpr *build_binary(Builder *builder, const char *name, AstExpr *a, AstExpr *b);
AstExpr *build_not(Builder *builder, bool negate, AstExpr *expr);
AstExpr *build_negative(Builder *builder, Span span, AstExpr *expr);
AstExpr *build_logic(Builder *builder, AstKind kind, AstExpr *a, AstExpr *b);
AstExpr *build_like(Builder *builder, Token like, AstExpr *text, AstExpr *pattern, AstExpr *escape);
AstExpr *build_prefixed(Builder *builder, AstKind kind, AstExpr *first, AstExprs rest, Span span);
AstExpr *build_cast(Builder *builder, AstKind kind, AstExpr *expr, AstType type, Span span);
AstExpr *build_subquery(Builder *builder, AstKind kind, AstQuery *query, Span span);
AstExpr *build_quantified(Builder *builder, AstExpr *value, const char *comparison, bool all,
                          AstQuery *query);
AstExpr *build_named(Builder *builder, Token name, AstExpr *value);
AstExpr *build_call(Builder *builder, const char *name, AstExprs args, Span span);
AstModifiers *build_modifiers(Builder *builder, AstExpr *call);
AstExpr *build_star(Builder *builder, const char *table, Span span);
AstExprs build_one(Builder *builder, AstExpr *expr);
AstOrderings build_ascending(Builder *builder, AstExprs keys);

AstTable *build_table(Builder *builder, AstTableKind kind, Span span);
AstTable *build_table_call(Builder *builder, Token name, AstExprs args, Span span);
AstTable *build_join(Builder *builder, AstJoinKind kind, AstTable *left, AstTable *right);
AstQuery *build_query(Builder *builder, AstQueryKind kind, AstQuery *branch, Span span);
AstQuery *build_select(Builder *builder, AstSelect *head, AstTable *from, const AstSelect *rest, Span span);
AstQuery *build_select_all(Builder *builder, AstTable *from);
void build_transform(Builder *builder, AstSelect *select, AstTransform *transform);
AstQuery *build_parenthesized(Builder *builder, AstQuery *query, Span span);
AstQuery *build_set(Builder *builder, AstQueryKind kind, bool all, bool by_name, AstQuery *a, AstQuery *b);
AstQuery *build_with(Builder *builder, AstWith with, AstQuery *query);
void build_tail(Builder *builder, AstTail *tail, const AstTail *clause);
AstStatement *build_statement(Builder *builder, AstStatementKind kind, AstName name);
AstStatement *build_create(Builder *builder, AstStatementKind kind, AstName name, bool replace, bool lenient);
void build_stored_as(Builder *builder, Token format);
