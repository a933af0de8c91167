/* planner/bind/binder.c: errors, limits, and the small builders that the whole binder uses. */
#include "planner/bind/binder.h"

#include <stdio.h>

#include "grammar/nesting.h"

void *bind_error(const Context *context, Span span, const char *format, ...)
{
    char message[sizeof context->binder->err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    error_set(context->binder->err, ERR_BIND, blamed(context, span), "%s", message);
    return NULL;
}

void *bind_hint(const Context *context, const char *format, ...)
{
    char hint[sizeof context->binder->err->hint];
    va_list args;
    va_start(args, format);
    vsnprintf(hint, sizeof hint, format, args);
    va_end(args);
    error_hint(context->binder->err, "%s", hint);
    return NULL;
}

void *bind_suggest(const Context *context, const char *nearest)
{
    return nearest ? bind_hint(context, "Did you mean \"%s\"?", nearest) : NULL;
}

Span blamed(const Context *context, Span span)
{
    return context->blame ? *context->blame : span;
}

const char *span_text(const Context *context, Span span)
{
    return arena_strndup(context->binder->arena, span.source ? span.source + span.start : "",
                         span.end - span.start);
}

bool bind_enter(const Context *context, Span span, unsigned work)
{
    Binder *binder = context->binder;
    binder->work += work;
    if (binder->work > binder->work_limit)
        return bind_error(context, span,
                          "the statement is too large once its views and functions are expanded");
    /* The statement's own query and the innermost value are not levels of nesting. */
    if (binder->depth > MAX_NESTING + 1)
        return error_too_deep(binder->err, blamed(context, span));
    binder->depth++;
    return true;
}

void bind_leave(const Context *context)
{
    context->binder->depth--;
}

Context context_within(const Context *context, Outer *outer)
{
    return (Context){ .binder = context->binder,
                      .outer = outer,
                      .ctes = context->ctes,
                      .dialect = context->dialect,
                      .frame = context->frame,
                      .blame = context->blame };
}

Context context_for(const Context *context, const char *clause, Steps *steps, unsigned allowed)
{
    Context varied = *context;
    varied.clause = clause;
    varied.steps = steps;
    varied.allowed = allowed;
    return varied;
}

ColumnId new_column(const Context *context, const char *name, Type type)
{
    PUSH(context, context->binder->facts, (ColumnFacts){ 0 });
    return column_add(context->binder->columns, name, type);
}

ColumnId new_column_for(const Context *context, const char *name, const Expr *expr)
{
    Binder *binder = context->binder;
    bool is_copy = expr->kind == EXPR_COLUMN;
    if (!name)
        name = is_copy ? binder->columns->names.items[expr->column] : span_text(context, expr->span);
    ColumnId id = new_column(context, *name ? name : "value", expr->type);
    binder->facts.items[id].origin = origin_of(context, expr);
    binder->facts.items[id].definition = is_copy ? binder->facts.items[expr->column].definition : expr;
    return id;
}

const Expr *column_at(const Context *context, ColumnId id, Span span)
{
    const Binder *binder = context->binder;
    return expr_column(binder->arena, id, binder->columns->types.items[id], blamed(context, span));
}

const SourceColumn *origin_of(const Context *context, const Expr *expr)
{
    return expr->kind == EXPR_COLUMN ? context->binder->facts.items[expr->column].origin : NULL;
}

bool expr_reads_range(const Expr *expr, ColumnId first, ColumnId end)
{
    if (expr->kind == EXPR_COLUMN)
        return expr->column >= first && expr->column < end;
    for (uint32_t i = 0; expr->reads_column && i < expr->arg_count; i++) {
        if (expr_reads_range(expr->args[i], first, end))
            return true;
    }
    return false;
}

Relation *new_relation(const Context *context, RelationKind kind, Relation *input, Span span)
{
    return relation_new(context->binder->arena, kind, input, blamed(context, span));
}

Relation *one_row(const Context *context, Span span)
{
    Relation *values = new_relation(context, REL_VALUES, NULL, span);
    values->row_count = 1;
    return values;
}

void add_conditions(const Context *context, Relation *relation, const Expr *condition)
{
    if (condition->kind != EXPR_AND) {
        PUSH(context, relation->exprs, condition);
        return;
    }
    for (uint32_t i = 0; i < condition->arg_count; i++)
        PUSH(context, relation->exprs, condition->args[i]);
}

Relation *add_filter(const Context *context, Relation *input, const Expr *condition)
{
    if (!condition)
        return input;
    Relation *filter = new_relation(context, REL_FILTER, input, condition->span);
    add_conditions(context, filter, condition);
    return filter;
}

ColumnIds add_columns(const Context *context, Relation **relation, ExprList exprs)
{
    Relation *project = NULL;
    ColumnIds ids = { 0 };
    for (uint32_t i = 0; i < exprs.count; i++) {
        const Expr *expr = exprs.items[i];
        if (expr->kind == EXPR_COLUMN) {
            PUSH(context, ids, expr->column);
            continue;
        }
        if (!project)
            *relation = project = new_relation(context, REL_PROJECT, *relation, expr->span);
        PUSH(context, ids, new_column_for(context, NULL, expr));
        PUSH(context, project->defines, ids.items[i]);
        PUSH(context, project->exprs, expr);
    }
    return ids;
}
