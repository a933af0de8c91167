/* planner/bind/sql_functions.c: inlines a function made by CREATE FUNCTION.
 *
 * An argument is bound where the body first uses it, with the caller's names. So in `total(x) AS sum(x)` it
 * lands below the aggregate, and neither side captures the other's names. Later uses share the result, and a
 * volatile one becomes a column so that it is evaluated once. */
#include "planner/bind/binder.h"

typedef struct Argument {
    const Expr *expr;
    const Steps *steps; /* Where it was bound: it holds only at that stage of the query. */
    uint64_t work;
} Argument;

struct Frame {
    const SqlFunction *function;
    const AstExpr *call;
    const Context *caller;
    Argument *arguments;
};

const SqlFunction *find_function(const SqlFunctions *functions, const char *name, uint32_t arg_count)
{
    for (uint32_t i = 0; i < functions->count; i++) {
        const SqlFunction *function = &functions->items[i];
        if (function->overload->parameters.count == arg_count && names_equal(function->name, name))
            return function;
    }
    return NULL;
}

static uint32_t parameter_index(const Frame *frame, const char *name)
{
    const AstFields *parameters = &frame->function->overload->parameters;
    uint32_t index = 0;
    while (index < parameters->count && !names_equal(parameters->items[index].name.text, name))
        index++;
    return index;
}

bool frame_has_parameter(const Frame *frame, const char *name)
{
    return parameter_index(frame, name) < frame->call->args.count;
}

void frame_offer_names(const Frame *frame, NearestName *nearest)
{
    for (uint32_t i = 0; i < frame->call->args.count; i++)
        nearest_name_offer(nearest, frame->function->overload->parameters.items[i].name.text);
}

const Expr *bind_argument(const Context *context, const char *name)
{
    const Frame *frame = context->frame;
    Binder *binder = context->binder;
    uint32_t index = parameter_index(frame, name);
    Argument *argument = &frame->arguments[index];
    if (argument->expr && argument->steps == context->steps) {
        binder->work += argument->work;
        return argument->expr;
    }
    Context caller = context_for(frame->caller, context->clause, context->steps, context->allowed);
    const AstExpr *ast = frame->call->args.items[index];
    const AstType *declared = &frame->function->overload->parameters.items[index].type;
    uint64_t before = binder->work;
    const Expr *expr = bind_expr(&caller, ast);
    if (expr && declared->text) {
        Type type;
        expr = bind_type(context, declared, &type) ? make_cast(&caller, expr, type, ast->span) : NULL;
    }
    if (expr && expr->is_volatile)
        expr = evaluate_once(&caller, expr);
    *argument = (Argument){ expr, context->steps, expr && expr->arg_count ? binder->work - before : 0 };
    return expr;
}

const Expr *inline_function(const Context *context, const SqlFunction *function, const AstExpr *call)
{
    for (const Frame *active = context->frame; active; active = active->caller->frame) {
        if (active->function == function)
            return bind_error(context, call->span,
                              "function \"%s\" calls itself, and recursion is not supported", call->text);
    }
    Frame frame = { function, call, context,
                    ARENA_NEW(context->binder->arena, Argument, call->args.count + 1) };
    Context body = *context;
    body.frame = &frame;
    body.in_body = true;
    body.ctes = NULL;
    if (function->is_prelude) {
        body.dialect = DIALECT_MRSQL;
        body.blame = &call->span;
    }
    return bind_expr(&body, function->overload->body);
}
