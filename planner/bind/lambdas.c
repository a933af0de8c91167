/* planner/bind/lambdas.c: binds a call that takes a lambda. Its parameters are columns that no relation
 * defines, and udf/lambda.h takes them out of the expression again. So nothing that becomes a relation, such
 * as a subquery or an aggregate, may read them. */
#include "planner/bind/binder.h"
#include "udf/lambda.h"

struct LambdaScope {
    const LambdaScope *enclosing;
    const Frame *frame; /* The body of another SQL function does not see it. */
    const Steps *steps;
    AstExprs names;
    const LambdaColumn *roles; /* Of each name. */
    ColumnId first_column;
};

static void *refuse_outside_use(const Context *context, Span span)
{
    return bind_error(context, span,
                      "a lambda's parameter cannot be used in a subquery, an aggregate or a window");
}

bool bind_lambda_parameter(const Context *context, const AstExpr *ast, const Expr **expr)
{
    for (const LambdaScope *scope = context->lambda; scope && !ast->table; scope = scope->enclosing) {
        for (uint32_t i = 0; scope->frame == context->frame && i < scope->names.count; i++) {
            if (!names_equal(scope->names.items[i]->text, ast->text))
                continue;
            *expr = scope->steps == context->steps
                        ? column_at(context, scope->first_column + scope->roles[i], ast->span)
                        : refuse_outside_use(context, ast->span);
            return true;
        }
    }
    return false;
}

/* `total` is NULL but for list_reduce. */
static bool bind_body(const Context *context, const AstExpr *ast, Type element, const Type *total,
                      Lambda *lambda)
{
    static const LambdaColumn roles[] = { LAMBDA_TOTAL, LAMBDA_ELEMENT, LAMBDA_INDEX };
    AstExprs names = { ast->args.items + 1, ast->args.count - 1, 0 };
    uint32_t required = total ? 2 : 1;
    if (names.count < required || names.count > required + 1) {
        bind_error(context, ast->span, "this lambda names %san element, and perhaps its position",
                   total ? "a total, " : "");
        return false;
    }
    ColumnId first = new_column(context, "element", element);
    new_column(context, "position", TYPE(TYPE_BIGINT));
    new_column(context, "total", total ? *total : TYPE(TYPE_NULL));
    Context inside = *context;
    inside.lambda =
        &(LambdaScope){ context->lambda, context->frame, context->steps, names, roles + !total, first };
    inside.allowed &= ~(unsigned)ALLOW_UNNEST;
    inside.clause = "a lambda";
    *lambda = (Lambda){ first, bind_expr(&inside, ast->args.items[0]) };
    if (lambda->body && steps_read(context->steps, first, first + LAMBDA_PARAMETERS))
        lambda->body = refuse_outside_use(context, ast->span);
    return lambda->body;
}

/* A type for a total that has been `total` and became `next`. Sums need digits, and products no
 * fixed scale. */
static bool widen_total(Type *total, Type next, bool again)
{
    Type before = *total;
    if (!type_common(before, next, total))
        return false;
    if (total->id == TYPE_DECIMAL)
        *total = again && total->scale > before.scale ? TYPE(TYPE_DOUBLE)
                                                      : type_decimal(DECIMAL_MAX_DIGITS, total->scale);
    return !type_equal(before, *total);
}

/* The total's type depends on the body's and the reverse, so the body is bound until that settles. */
static bool bind_reduction(const Context *context, const AstExpr *ast, ExprList args, Lambda *lambda)
{
    const int most_rounds = 4;
    Type element = type_element(args.items[0]->type), total = args.count > 1 ? args.items[1]->type : element;
    for (int round = 0;; round++) {
        if (!bind_body(context, ast, element, &total, lambda))
            return false;
        if (round == most_rounds || !widen_total(&total, lambda->body->type, round > 0))
            break;
    }
    Binder *binder = context->binder;
    total = column_at(context, lambda->first_column + LAMBDA_TOTAL, ast->span)->type;
    lambda->body = expr_cast(binder->arena, lambda->body, total, CAST_EXACT, ast->span, binder->err);
    return lambda->body;
}

bool takes_lambda(const char *name, const AstExpr *call)
{
    LambdaKind kind = lambda_kind(name);
    return kind && call->args.count >= 2 && call->args.count <= (kind == LAMBDA_REDUCE ? 3 : 2) &&
           call->args.items[1]->kind == AST_LAMBDA;
}

const Expr *bind_lambda_call(const Context *context, const char *name, const AstExpr *call)
{
    ExprList args = { 0 };
    PUSH(context, args, bind_list(context, call->args.items[0], call->text));
    if (args.items[0] && call->args.count > 2)
        PUSH(context, args, bind_expr(context, call->args.items[2]));
    if (!args.items[args.count - 1])
        return NULL;
    const AstExpr *ast = call->args.items[1];
    Lambda lambda = { 0 };
    if (lambda_kind(name) == LAMBDA_REDUCE
            ? !bind_reduction(context, ast, args, &lambda)
            : !bind_body(context, ast, type_element(args.items[0]->type), NULL, &lambda))
        return NULL;
    Binder *binder = context->binder;
    return expr_lambda_call(binder->arena, name, args, lambda, blamed(context, call->span), binder->err);
}
