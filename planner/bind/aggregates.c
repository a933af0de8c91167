/* planner/bind/aggregates.c: binds a call of an aggregate, and gives it a column of its block. Equal calls
 * share one. */
#include "planner/bind/binder.h"

SortOrder sort_order(const Context *context, const AstOrdering *ast)
{
    bool by_default = context->dialect == DIALECT_HIVE && !ast->descending;
    return (SortOrder){ ast->descending,
                        ast->nulls_first == CHOICE_AUTO ? by_default : ast->nulls_first == CHOICE_YES };
}

bool bind_orderings(const Context *context, const AstOrderings *asts, Orderings *order)
{
    for (uint32_t i = 0; i < asts->count; i++) {
        const Expr *expr = bind_expr(context, asts->items[i].expr);
        if (!expr || !check_orderable(context, expr))
            return false;
        PUSH(context, *order, (Ordering){ expr, sort_order(context, &asts->items[i]) });
    }
    return true;
}

/* A negative fraction counts from the other end. Only a DOUBLE has a negative zero. */
static const Expr *negate_fractions(const Context *context, const AstExpr *ast, const Expr *fractions)
{
    if (fractions->type.id != TYPE_LIST)
        return make_unary(context, "-", make_cast(context, fractions, TYPE(TYPE_DOUBLE), ast->span),
                          ast->span);
    ExprList each = { 0 };
    if (ast->kind != AST_OPERATOR || strcmp(ast->text, "list_value") != 0)
        return bind_error(context, ast->span, "with DESC the fractions must be written as a list");
    if (!bind_exprs(context, &ast->args, &each))
        return NULL;
    for (uint32_t i = 0; i < each.count; i++)
        each.items[i] = negate_fractions(context, ast->args.items[i], each.items[i]);
    return make_call(context, "list_value", each, ast->span);
}

/* percentile_cont(p) WITHIN GROUP (ORDER BY x) is percentile_cont(x, p). For others it is their ORDER BY. */
static bool bind_within_group(const Context *context, const AstExpr *call, BoundAggregate *parts)
{
    if (!bind_orderings(context, &call->modifiers->within_group, &parts->order))
        return false;
    bool is_quantile = strcasestr(call->text, "percentile_") || strcasestr(call->text, "quantile");
    if (!is_quantile && !names_equal(call->text, "mode"))
        return true;
    if (parts->order.count != 1 || parts->args.count != is_quantile)
        return bind_error(context, call->span, "%s WITHIN GROUP takes %s and one ORDER BY key", call->text,
                          is_quantile ? "one fraction" : "no argument");
    Ordering key = parts->order.items[0];
    const Expr *fraction = is_quantile ? parts->args.items[0] : NULL;
    if (fraction && key.order.descending &&
        !(fraction = negate_fractions(context, call->args.items[0], fraction)))
        return false;
    /* Of several modes the first in this order wins; a quantile needs no order. */
    parts->order.count = !is_quantile;
    parts->args.count = 0;
    PUSH(context, parts->args, key.expr);
    if (fraction)
        PUSH(context, parts->args, fraction);
    return true;
}

static bool counts_rows(const char *name, const AstExpr *call)
{
    return call->modifiers && call->modifiers->distinct && names_equal(name, "count") &&
           (call->args.count > 1 || call->args.items[0]->kind == AST_ROW);
}

/* count(DISTINCT a, b) skips rows with a NULL, and count(DISTINCT (a, b)) does not. The first argument says
 * whether a row counts, and the fields follow it. */
static bool bind_counted_rows(const Context *context, const AstExpr *call, ExprList *args)
{
    const AstExpr *row = call->args.count == 1 ? call->args.items[0] : call;
    ExprList present = { 0 };
    PUSH(context, *args, expr_boolean(context->binder->arena, true));
    if (!bind_exprs(context, &row->args, args))
        return false;
    for (uint32_t i = 1; row == call && i < args->count; i++)
        PUSH(context, present, make_unary(context, "is_not_null", args->items[i], call->span));
    const Expr *choice[] = { make_lazy(context, EXPR_AND, present, call->span), args->items[0],
                             null_constant(context, TYPE(TYPE_NULL)) };
    return (args->items[0] = make_lazy(context, EXPR_CASE, (ExprList){ choice, 3, 3 }, call->span));
}

bool bind_function(const Context *context, const char *name, const AstExpr *call, ExprList *args,
                   WindowFunction *function)
{
    Binder *binder = context->binder;
    uint32_t field_count = counts_rows(name, call) ? args->count - 1 : 0;
    args->count -= field_count;
    if (!window_bind(binder->arena, name, args, blamed(context, call->span), function, binder->err))
        return false;
    if (field_count) { /* count itself reads only the first argument, and DISTINCT reads them all. */
        Aggregate *wider = arena_copy(binder->arena, function->aggregate, sizeof *wider);
        wider->arg_count = args->count += field_count;
        function->aggregate = wider;
    }
    return true;
}

/* Everything but the function itself. */
bool bind_aggregate_parts(const Context *context, const char *name, const AstExpr *call,
                          BoundAggregate *parts)
{
    const AstModifiers *modifiers = call->modifiers ? call->modifiers : &(AstModifiers){ 0 };
    *parts = (BoundAggregate){ .distinct = modifiers->distinct };
    if (!(counts_rows(name, call) ? bind_counted_rows(context, call, &parts->args)
                                  : bind_arguments(context, call, &parts->args)))
        return false;
    if (modifiers->distinct && parts->args.count == 0)
        return bind_error(context, call->span, "DISTINCT needs a value, not *");
    if (modifiers->filter && !(parts->filter = bind_condition(context, modifiers->filter)))
        return false;
    if (modifiers->within_group.count ? !bind_within_group(context, call, parts)
                                      : !bind_orderings(context, &modifiers->order, &parts->order))
        return false;
    if (parts->args.count && (names_equal(name, "min") || names_equal(name, "max")) &&
        !check_orderable(context, parts->args.items[0]))
        return false;
    bool is_arg_extreme = strcasestr(name, "arg_m") || strcasestr(name, "argm") || strcasestr(name, "_by");
    if (is_arg_extreme && parts->args.count > 1 && !check_orderable(context, parts->args.items[1]))
        return false;
    return context->dialect != DIALECT_HIVE || hive_coerce(context, name, parts->args, call->span);
}

ExprList copy_exprs(const Context *context, ExprList exprs)
{
    ExprList copy = { 0 };
    for (uint32_t i = 0; i < exprs.count; i++)
        PUSH(context, copy, exprs.items[i]);
    return copy;
}

static const Expr *add_to_block(const Context *context, const char *name, const AstExpr *call,
                                BoundAggregate bound)
{
    Block *block = context->block;
    block->aggregate_uses++;
    for (uint32_t i = 0; i < block->aggregate_calls.count; i++) {
        const BoundAggregate *other = &block->aggregate.aggregates.items[i];
        const BoundCall *written = &block->aggregate_calls.items[i];
        if (same_values(written->args, bound.args) && names_equal(written->name, name) &&
            other->distinct == bound.distinct && same_value(other->filter, bound.filter) &&
            same_order(other->order, bound.order))
            return column_at(context, written->column, call->span);
    }
    BoundCall written = { name, copy_exprs(context, bound.args), 0 };
    WindowFunction function;
    if (!bind_function(context, name, call, &bound.args, &function) ||
        !check_conversions(context, written.args, bound.args))
        return NULL;
    bound.aggregate = function.aggregate;
    written.column = new_column(context, span_text(context, call->span), bound.aggregate->type);
    PUSH(context, block->aggregate.aggregates, bound);
    PUSH(context, block->aggregate_calls, written);
    return column_at(context, written.column, call->span);
}

/* Counts the columns in `ast` that `context` has, and those that it lacks. */
static void count_names(const Context *context, const AstExpr *ast, uint32_t depth, uint32_t counts[2])
{
    if (ast->kind == AST_COLUMN)
        counts[is_local_name(context, ast)]++;
    for (uint32_t i = 0; depth < MAX_NESTING && i < ast->args.count; i++)
        count_names(context, ast->args.items[i], depth + 1, counts);
}

/* An aggregate of nothing but an enclosing query's columns is that query's. */
static Outer *find_owner(const Context *context, const AstExpr *call)
{
    uint32_t counts[2] = { 0 };
    if (!context->outer || context->frame)
        return NULL;
    count_names(context, call, 0, counts);
    for (Outer *link = context->outer; link && counts[false] && !counts[true]; link = link->next) {
        if (link->context)
            count_names(link->context, call, 0, counts);
        if (counts[true])
            return link;
    }
    return NULL;
}

static bool narrow_filter(const Context *context, BoundAggregate *bound, const Expr *condition)
{
    bound->filter = bound->filter && condition
                        ? make_pair(context, EXPR_AND, condition, bound->filter, condition->span)
                        : condition;
    return bound->filter;
}

const Expr *bind_aggregate(const Context *context, const char *name, const AstExpr *call)
{
    Outer *owner = find_owner(context, call);
    if (owner)
        return import_from(owner, context, bind_aggregate(owner->context, name, call));
    if (!check_allowed(context, ALLOW_AGGREGATES, call))
        return NULL;
    Context inside = context_for(context, "an aggregate", &context->block->input_steps, 0);
    BoundAggregate bound;
    if (!bind_aggregate_parts(&inside, name, call, &bound))
        return NULL;
    if (call->modifiers && call->modifiers->ignore_nulls && bound.args.count &&
        !narrow_filter(context, &bound, make_unary(context, "is_not_null", bound.args.items[0], call->span)))
        return NULL;
    if (context->only_rows && !narrow_filter(context, &bound, context->only_rows))
        return NULL;
    return add_to_block(context, name, call, bound);
}

const Expr *add_aggregate(const Context *context, Relation *relation, const char *name, ExprList args)
{
    Binder *binder = context->binder;
    args = copy_exprs(context, args);
    const Aggregate *aggregate = aggregate_bind(binder->arena, name, &args, relation->span, binder->err);
    if (!aggregate)
        return NULL;
    ColumnId id = new_column(context, name, aggregate->type);
    PUSH(context, relation->aggregates, (BoundAggregate){ .aggregate = aggregate, .args = args });
    PUSH(context, relation->defines, id);
    return column_at(context, id, relation->span);
}
