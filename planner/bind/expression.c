/* planner/bind/expression.c: binds each kind of expression, in terms of udf/expr.h's constructors. */
#include "planner/bind/binder.h"

static bool all_bound(ExprList exprs)
{
    for (uint32_t i = 0; i < exprs.count; i++) {
        if (!exprs.items[i])
            return false;
    }
    return true;
}

const Expr *make_call(const Context *context, const char *name, ExprList args, Span span)
{
    Binder *binder = context->binder;
    if (!all_bound(args))
        return NULL;
    span = blamed(context, span);
    pass_as_written(context, name, args);
    const Expr *call = context->dialect == DIALECT_HIVE
                           ? hive_call(context, name, args, span)
                           : expr_call(binder->arena, name, args.items, args.count, span, binder->err);
    return check_doubtful_uses(context, name, args, call) ? call : NULL;
}

const Expr *make_unary(const Context *context, const char *name, const Expr *a, Span span)
{
    return make_call(context, name, (ExprList){ &a, 1, 1 }, span);
}

const Expr *make_binary(const Context *context, const char *name, const Expr *a, const Expr *b, Span span)
{
    return make_call(context, name, (ExprList){ (const Expr *[]){ a, b }, 2, 2 }, span);
}

const Expr *make_lazy(const Context *context, ExprKind kind, ExprList args, Span span)
{
    Binder *binder = context->binder;
    if (!all_bound(args))
        return NULL;
    if (context->dialect == DIALECT_HIVE)
        hive_keep_text(context, args);
    return expr_lazy(binder->arena, kind, args.items, args.count, blamed(context, span), binder->err);
}

const Expr *make_pair(const Context *context, ExprKind kind, const Expr *a, const Expr *b, Span span)
{
    return make_lazy(context, kind, (ExprList){ (const Expr *[]){ a, b }, 2, 2 }, span);
}

static const Expr *cast_in_mode(const Context *context, const Expr *expr, Type type, CastMode mode, Span span)
{
    if (!expr)
        return NULL;
    const Expr *cast =
        expr_cast(context->binder->arena, expr, type, mode, blamed(context, span), context->binder->err);
    return check_doubtful_uses(context, "cast", (ExprList){ &expr, 1, 1 }, cast) ? cast : NULL;
}

const Expr *make_cast(const Context *context, const Expr *expr, Type type, Span span)
{
    if (context->dialect == DIALECT_HIVE)
        return cast_in_mode(context, hive_before_cast(context, expr, type, span), type, CAST_HIVE, span);
    return cast_in_mode(context, expr, type, CAST_STRICT, span);
}

bool bind_exprs(const Context *context, const AstExprs *asts, ExprList *exprs)
{
    for (uint32_t i = 0; i < asts->count; i++) {
        const Expr *expr = bind_expr(context, asts->items[i]);
        if (!expr)
            return false;
        PUSH(context, *exprs, expr);
    }
    return true;
}

static const Expr *bind_lazy(const Context *context, ExprKind kind, const AstExpr *ast)
{
    ExprList args = { 0 };
    return bind_exprs(context, &ast->args, &args) ? make_lazy(context, kind, args, ast->span) : NULL;
}

/* A filter's conjuncts are tested in turn, so the subqueries among them need no guards. */
const Expr *bind_condition(const Context *context, const AstExpr *ast)
{
    const Expr *condition =
        ast->kind == AST_AND ? bind_lazy(context, EXPR_AND, ast) : bind_expr(context, ast);
    return make_cast(context, condition, TYPE(TYPE_BOOL), ast->span);
}

/* For a value that the caller puts in `uses` places, but that must be one value. */
static const Expr *bind_reused(const Context *context, const AstExpr *ast, uint32_t uses)
{
    Binder *binder = context->binder;
    uint64_t before = binder->work;
    const Expr *expr = bind_expr(context, ast);
    if (!expr || uses < 2)
        return expr;
    if (expr->is_volatile)
        return evaluate_once(context, expr);
    if (expr->arg_count)
        binder->work += (binder->work - before) * (uses - 1);
    return expr;
}

/* The fields of a row value; anything else is a row of one field. */
bool bind_fields(const Context *context, const AstExpr *ast, uint32_t uses, ExprList *fields)
{
    bool is_row = ast->kind == AST_ROW;
    for (uint32_t i = 0; i < (is_row ? ast->args.count : 1); i++) {
        const Expr *field = bind_reused(context, is_row ? ast->args.items[i] : ast, uses);
        if (!field)
            return false;
        PUSH(context, *fields, field);
    }
    return true;
}

static bool is_comparison(const char *name)
{
    return strchr("=<>", name[0]) || strstr(name, "distinct_from");
}

/* (a, b) < (x, y) is a < x OR (a = x AND b < y). */
static const Expr *order_rows(const Context *context, const char *comparison, ExprList a, ExprList b,
                              Span span)
{
    const char *strict = comparison[0] == '<' ? "<" : ">";
    const Expr *rest = make_binary(context, comparison, a.items[a.count - 1], b.items[a.count - 1], span);
    for (uint32_t i = a.count - 1; rest && i-- > 0;) {
        rest =
            make_pair(context, EXPR_AND, make_binary(context, "=", a.items[i], b.items[i], span), rest, span);
        rest = make_pair(context, EXPR_OR, make_binary(context, strict, a.items[i], b.items[i], span), rest,
                         span);
    }
    return rest;
}

const Expr *compare_rows(const Context *context, const char *comparison, ExprList a, ExprList b, Span span)
{
    if (a.count != b.count)
        return bind_error(context, span, "cannot compare %u %s with %u", a.count,
                          a.count == 1 ? "column" : "columns", b.count);
    bool needs_all = strcmp(comparison, "=") == 0 || strcmp(comparison, "is_not_distinct_from") == 0;
    if (a.count == 1 ||
        (!needs_all && strcmp(comparison, "<>") != 0 && strcmp(comparison, "is_distinct_from") != 0))
        return order_rows(context, comparison, a, b, span);
    ExprList fields = { 0 };
    for (uint32_t i = 0; i < a.count; i++)
        PUSH(context, fields, make_binary(context, comparison, a.items[i], b.items[i], span));
    return make_lazy(context, needs_all ? EXPR_AND : EXPR_OR, fields, span);
}

static const Expr *bind_operator(const Context *context, const AstExpr *ast)
{
    ExprList args = { 0 }, others = { 0 };
    if (ast->args.count == 2 && ast->args.items[1]->kind == AST_LAMBDA)
        return bind_lambda_call(context, ast->text, ast);
    if (ast->args.count == 2 && ast->args.items[0]->kind == AST_ROW && is_comparison(ast->text)) {
        if (!bind_fields(context, ast->args.items[0], 2, &args) ||
            !bind_fields(context, ast->args.items[1], 2, &others))
            return NULL;
        return compare_rows(context, ast->text, args, others, ast->span);
    }
    if (!bind_exprs(context, &ast->args, &args))
        return NULL;
    bool counts_from_zero = context->dialect == DIALECT_HIVE && strcmp(ast->text, "list_extract") == 0;
    return make_call(context, counts_from_zero ? "list_at" : ast->text, args, ast->span);
}

static const Expr *bind_in(const Context *context, const AstExpr *ast)
{
    ExprList value = { 0 }, matches = { 0 };
    if (ast->args.items[0]->kind != AST_ROW)
        return bind_exprs(context, &ast->args, &value) ? make_call(context, "in", value, ast->span) : NULL;
    if (!bind_fields(context, ast->args.items[0], ast->args.count - 1, &value))
        return NULL;
    for (uint32_t i = 1; i < ast->args.count; i++) {
        ExprList row = { 0 };
        if (!bind_fields(context, ast->args.items[i], 1, &row))
            return NULL;
        PUSH(context, matches, compare_rows(context, "=", value, row, ast->args.items[i]->span));
    }
    return make_lazy(context, EXPR_OR, matches, ast->span);
}

static const Expr *bind_between(const Context *context, const AstExpr *ast)
{
    const Expr *value = bind_reused(context, ast->args.items[0], 2);
    const Expr *low = value ? bind_expr(context, ast->args.items[1]) : NULL;
    const Expr *high = low ? bind_expr(context, ast->args.items[2]) : NULL;
    const Expr *above = high ? make_binary(context, ">=", value, low, ast->span) : NULL;
    return above ? make_pair(context, EXPR_AND, above, make_binary(context, "<=", value, high, ast->span),
                             ast->span)
                 : NULL;
}

static const Expr *bind_case_of(const Context *context, const AstExpr *ast)
{
    AstExprs rest = { ast->args.items + 1, ast->args.count - 1, 0 };
    const Expr *operand = bind_reused(context, ast->args.items[0], rest.count / 2);
    ExprList args = { 0 };
    if (!operand || !bind_exprs(context, &rest, &args))
        return NULL;
    for (uint32_t i = 0; i + 1 < args.count; i += 2)
        args.items[i] = make_binary(context, "=", operand, args.items[i], rest.items[i]->span);
    return make_lazy(context, EXPR_CASE, args, ast->span);
}

static const Expr *bind_cast(const Context *context, const AstExpr *ast)
{
    Type type;
    const Expr *expr = bind_expr(context, ast->args.items[0]);
    if (!expr || !bind_type(context, ast->type, &type))
        return NULL;
    if (type.id == TYPE_TEXT && expr->type.id == TYPE_TEXT)
        return vouch_for_text(context, expr);
    if (ast->kind == AST_TRY_CAST)
        return cast_in_mode(context, expr, type, CAST_TRY, ast->span);
    return make_cast(context, expr, type, ast->span);
}

static const Expr *bind_by_kind(const Context *context, const AstExpr *ast)
{
    Arena *arena = context->binder->arena;
    Span span = blamed(context, ast->span);
    switch (ast->kind) {
    case AST_NULL:
        return expr_constant(arena, value_null(TYPE(TYPE_NULL)), span);
    case AST_TRUE:
    case AST_FALSE:
        return expr_constant(arena, (Value){ .type = TYPE(TYPE_BOOL), .boolean = ast->kind == AST_TRUE },
                             span);
    case AST_NUMBER:
        return bind_number(context, ast);
    case AST_STRING:
        return expr_literal(arena, ast->text, ast->length, span);
    case AST_PARAMETER:
        return bind_parameter(context, ast);
    case AST_COLUMN:
        return bind_column(context, ast);
    case AST_CALL:
        return bind_call(context, ast);
    case AST_OPERATOR:
        return bind_operator(context, ast);
    case AST_AND:
        return bind_lazy(context, EXPR_AND, ast);
    case AST_OR:
        return bind_lazy(context, EXPR_OR, ast);
    case AST_CASE:
        return bind_lazy(context, EXPR_CASE, ast);
    case AST_CASE_OF:
        return bind_case_of(context, ast);
    case AST_CAST:
    case AST_TRY_CAST:
        return bind_cast(context, ast);
    case AST_BETWEEN:
        return bind_between(context, ast);
    case AST_IN:
        return bind_in(context, ast);
    case AST_PIVOT_CELL:
        return bind_pivot_cell(context, ast);
    case AST_ROW:
        return bind_error(context, span, "a row value is not supported here: it can only be compared");
    case AST_STRUCT:
        return bind_error(context, span, "structs are not supported");
    case AST_LAMBDA:
        bind_error(context, span, "a lambda or a JSON path is not supported here");
        return bind_hint(context, "list_transform, list_filter and list_reduce take a lambda.");
    case AST_NAMED:
        return bind_error(context, span, "no value named \"%s\" is allowed here", ast->text);
    default:
        return bind_error(context, span, "%s is not allowed here", span_text(context, ast->span));
    }
}

const Expr *bind_expr(const Context *context, const AstExpr *ast)
{
    if (ast->kind == AST_SUBQUERY || ast->kind == AST_EXISTS || ast->kind == AST_LIST_QUERY)
        return bind_subquery(context, ast); /* Its query counts as the level of nesting. */
    if (!bind_enter(context, ast->span, 1))
        return NULL;
    uint32_t first_step = context->steps->count;
    const Expr *expr = ast->kind == AST_ANY ? bind_subquery(context, ast) : bind_by_kind(context, ast);
    if (expr)
        guard_subqueries(context, expr, first_step);
    bind_leave(context);
    return expr;
}
