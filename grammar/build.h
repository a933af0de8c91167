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

void ast_error(Builder *builder, Span span, const char *format, ...) PRINTF_LIKE(3, 4);
void ast_refusal(Builder *builder, Span span, const char *feature); /* "... is not supported" */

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

AstExpr *ast_node(Builder *builder, AstKind kind, Span span);
AstExpr *ast_leaf(Builder *builder, AstKind kind, Token token);
AstExpr *ast_column(Builder *builder, const char *table, Token name, Span span);
AstExpr *ast_list(Builder *builder, AstKind kind, AstExprs args, Span span);
/* Any of the operands may be NULL, and is then left out. */
AstExpr *ast_operator(Builder *builder, const char *name, Span span, AstExpr *a, AstExpr *b, AstExpr *c);
AstExpr *ast_binary(Builder *builder, const char *name, AstExpr *a, AstExpr *b);
AstExpr *ast_not(Builder *builder, bool negate, AstExpr *expr);
AstExpr *ast_negative(Builder *builder, Span span, AstExpr *expr);
AstExpr *ast_logic(Builder *builder, AstKind kind, AstExpr *a, AstExpr *b);
AstExpr *ast_like(Builder *builder, Token like, AstExpr *text, AstExpr *pattern, AstExpr *escape);
AstExpr *ast_prefixed(Builder *builder, AstKind kind, AstExpr *first, AstExprs rest, Span span);
AstExpr *ast_cast(Builder *builder, AstKind kind, AstExpr *expr, AstType type, Span span);
AstExpr *ast_subquery(Builder *builder, AstKind kind, AstQuery *query, Span span);
AstExpr *ast_quantified(Builder *builder, AstExpr *value, const char *comparison, bool all, AstQuery *query);
AstExpr *ast_named(Builder *builder, Token name, AstExpr *value);
AstExpr *ast_call(Builder *builder, const char *name, AstExprs args, Span span);
AstExpr *ast_method(Builder *builder, AstExpr *receiver, Token name, AstExprs args);
/* A call whose closing parenthesis has been read, or what it is shorthand for. */
AstExpr *ast_close_call(Builder *builder, AstExpr *call);
AstModifiers *ast_modifiers(Builder *builder, AstExpr *call);
AstExpr *ast_star(Builder *builder, const char *table, Span span);
AstNames ast_names(Builder *builder, Token first, AstNames rest);
AstExprs ast_one(Builder *builder, AstExpr *expr);
void ast_order_by(Builder *builder, AstOrderings *order,
                  AstOrdering key);                         /* A row gives a key for each field. */
AstExprs ast_fields(Builder *builder, AstExpr *expr);       /* Anything but a row is its own one field. */
AstExprs ast_without_rows(Builder *builder, AstExprs keys); /* Each row gives way to its fields. */
AstOrderings ast_ascending(Builder *builder, AstExprs keys);

AstTable *ast_table(Builder *builder, AstTableKind kind, Span span);
AstTable *ast_table_call(Builder *builder, Token name, AstExprs args, Span span);
AstTable *ast_join(Builder *builder, AstJoinKind kind, AstTable *left, AstTable *right);
AstTable *ast_pivot(Builder *builder, AstTable *input, AstPivot pivot, Span span);
AstQuery *ast_query(Builder *builder, AstQueryKind kind, AstQuery *branch, Span span);
AstQuery *ast_select(Builder *builder, AstSelect *head, AstTable *from, const AstSelect *rest, Span span);
AstQuery *ast_select_all(Builder *builder, AstTable *from);
void ast_transform(Builder *builder, AstSelect *select, AstTransform *transform);
AstQuery *ast_parenthesized(Builder *builder, AstQuery *query, Span span);
AstQuery *ast_set(Builder *builder, AstQueryKind kind, bool all, bool by_name, AstQuery *a, AstQuery *b);
AstQuery *ast_with(Builder *builder, AstWith with, AstQuery *query);
void ast_tail(Builder *builder, AstTail *tail, const AstTail *clause);
AstStatement *ast_statement(Builder *builder, AstStatementKind kind, AstName name);
AstStatement *ast_create(Builder *builder, AstStatementKind kind, AstName name, bool replace, bool lenient);
