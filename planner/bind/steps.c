/* planner/bind/steps.c: the parts of an expression that need a relation of their own: subqueries, unnest, and
 * values that must be computed once. Each defines a column, and waits in a list until its input is known. */
#include "planner/bind/binder.h"

#define MAX_GUARDING_ARGUMENTS 256 /* The guards of one expression grow with the square of this. */

static const Expr *add_step(const Context *context, Relation *relation, Imports imports, ColumnId id,
                            Span span)
{
    PUSH(context, *context->steps, (Step){ relation, imports, id });
    return column_at(context, id, span);
}

const Expr *evaluate_once(const Context *context, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN || expr->kind == EXPR_CONSTANT)
        return expr;
    if (context->lambda)
        return bind_error(context, expr->span, "within a lambda, a random value cannot be used twice");
    Relation *project = new_relation(context, REL_PROJECT, NULL, expr->span);
    PUSH(context, project->exprs, expr);
    PUSH(context, project->defines, new_column_for(context, NULL, expr));
    return add_step(context, project, (Imports){ 0 }, project->defines.items[0], expr->span);
}

const Expr *bind_list(const Context *context, const AstExpr *ast, const char *function)
{
    const Expr *list = bind_expr(context, ast);
    if (list && list->type.id == TYPE_NULL)
        return null_constant(context, type_list_of(list->type));
    if (!list || list->type.id == TYPE_LIST)
        return list;
    bind_error(context, ast->span, "%s needs a list, not %s", function, type_name(list->type).text);
    return list->type.id == TYPE_TEXT ? bind_hint(context, "split(text, ',') makes one.") : NULL;
}

const Expr *bind_unnest(const Context *context, const AstExpr *call)
{
    if (!check_allowed(context, ALLOW_UNNEST, call))
        return NULL;
    if (call->args.count != 1)
        return bind_error(context, call->span, "%s takes one list here", call->text);
    const Expr *list = bind_list(context, call->args.items[0], call->text);
    if (!list)
        return NULL;
    for (uint32_t i = 0; i < context->steps->count; i++) {
        const Relation *other = context->steps->items[i].relation;
        if (other->kind == REL_UNNEST && same_value(other->exprs.items[0], list))
            return column_at(context, other->defines.items[0], call->span);
    }
    Relation *unnest = new_relation(context, REL_UNNEST, NULL, call->span);
    PUSH(context, unnest->exprs, list);
    PUSH(context, unnest->defines, new_column(context, call->text, type_element(list->type)));
    return add_step(context, unnest, (Imports){ 0 }, unnest->defines.items[0], call->span);
}

/* ARRAY(query): its one column as a list, which is empty if there is no row. */
static bool collect_into_list(const Context *context, Rows *rows)
{
    Span span = rows->relation->span;
    ExprList column = rows_exprs(context, rows), list = { 0 };
    rows->relation = new_relation(context, REL_AGGREGATE, rows->relation, span);
    const Expr *all = add_aggregate(context, rows->relation, "list", column);
    if (!all)
        return false;
    const Expr *none = expr_constant(context->binder->arena, (Value){ .type = all->type }, span);
    PUSH(context, list, make_pair(context, EXPR_COALESCE, all, none, span));
    if (list.items[0])
        rows_replace(context, rows, list);
    return list.items[0];
}

const Expr *bind_subquery(const Context *context, const AstExpr *ast)
{
    ExprList value = { 0 };
    if (ast->kind == AST_ANY && !bind_fields(context, ast->args.items[0], 2, &value))
        return NULL;
    Outer outer = { .context = context, .next = context->outer };
    Context inner = context_within(context, &outer);
    Rows rows;
    if (!bind_query(&inner, ast->query, NULL, &rows))
        return NULL;
    bool is_value = ast->kind == AST_SUBQUERY || ast->kind == AST_LIST_QUERY;
    if (is_value && rows.columns.count != 1)
        return bind_error(context, ast->span, "this subquery must have one column, but has %u",
                          rows.columns.count);
    if (ast->kind == AST_LIST_QUERY && !collect_into_list(context, &rows))
        return NULL;
    Relation *join = new_relation(context, REL_JOIN, NULL, ast->span);
    join->join = is_value ? JOIN_SINGLE : JOIN_MARK;
    join->right = rows.relation;
    join->dependent = outer.imports.ids.count > 0;
    if (is_value)
        return add_step(context, join, outer.imports, rows.columns.items[0].id, ast->span);
    if (ast->kind == AST_ANY &&
        !(join->any = compare_rows(context, ast->text, value, rows_exprs(context, &rows), ast->span)))
        return NULL;
    PUSH(context, join->defines,
         new_column(context, ast->kind == AST_ANY ? "in_subquery" : "exists", TYPE(TYPE_BOOL)));
    return add_step(context, join, outer.imports, join->defines.items[0], ast->span);
}

/* What holds for a row that goes on past argument `at` of a lazy expression to argument `wanted`; or NULL. */
static const Expr *passes(const Context *context, const Expr *lazy, uint32_t at, uint32_t wanted)
{
    const Expr *arg = lazy->args[at];
    if (lazy->kind == EXPR_COALESCE)
        return make_unary(context, "is_null", arg, arg->span);
    if (lazy->kind == EXPR_CASE && at % 2)
        return NULL;
    bool is_taken = lazy->kind == EXPR_CASE && wanted == at + 1;
    return make_binary(context, is_taken ? "is_not_distinct_from" : "is_distinct_from", arg,
                       expr_boolean(context->binder->arena, lazy->kind != EXPR_AND), arg->span);
}

static void guard_step(const Context *context, const Step *step, const Expr *lazy)
{
    uint32_t reader = 0;
    while (reader < lazy->arg_count && !expr_reads_range(lazy->args[reader], step->column, step->column + 1))
        reader++;
    ExprList guards = { 0 };
    for (uint32_t at = 0; at < reader && reader < lazy->arg_count; at++) {
        const Expr *guard = passes(context, lazy, at, reader);
        if (guard && !guard->is_volatile)
            PUSH(context, guards, guard);
    }
    if (!guards.count)
        return;
    if (step->relation->guard)
        PUSH(context, guards, step->relation->guard);
    step->relation->guard = make_lazy(context, EXPR_AND, guards, lazy->span);
}

/* Within a function's body a subquery may be an argument that is read again elsewhere. */
void guard_subqueries(const Context *context, const Expr *expr, uint32_t first_step)
{
    if (expr->kind == EXPR_CALL || context->frame || context->lambda ||
        expr->arg_count > MAX_GUARDING_ARGUMENTS)
        return;
    for (uint32_t i = first_step; i < context->steps->count; i++) {
        if (context->steps->items[i].relation->kind == REL_JOIN)
            guard_step(context, &context->steps->items[i], expr);
    }
}

static bool any_reads(ExprList exprs, ColumnId first, ColumnId end)
{
    for (uint32_t i = 0; i < exprs.count; i++) {
        if (expr_reads_range(exprs.items[i], first, end))
            return true;
    }
    return false;
}

static bool step_reads(const Step *step, ColumnId first, ColumnId end)
{
    const Relation *relation = step->relation;
    return any_reads(relation->exprs, first, end) || any_reads(step->imports.exprs, first, end) ||
           (relation->any && expr_reads_range(relation->any, first, end)) ||
           (relation->guard && expr_reads_range(relation->guard, first, end));
}

bool steps_read(const Steps *steps, ColumnId first, ColumnId end)
{
    for (uint32_t i = 0; i < steps->count; i++) {
        if (step_reads(&steps->items[i], first, end))
            return true;
    }
    return false;
}

static bool reads_result(const Step *step, const Steps *others)
{
    for (uint32_t i = 0; i < others->count; i++) {
        if (step_reads(step, others->items[i].column, others->items[i].column + 1))
            return true;
    }
    return false;
}

static Relation *add_one_step(const Context *context, Relation *input, const Step *step)
{
    for (uint32_t i = 0; i < step->imports.ids.count; i++) {
        const Expr *expr = step->imports.exprs.items[i];
        if (expr->kind == EXPR_COLUMN && expr->column == step->imports.ids.items[i])
            continue;
        input = new_relation(context, REL_PROJECT, input, expr->span);
        PUSH(context, input->exprs, expr);
        PUSH(context, input->defines, step->imports.ids.items[i]);
    }
    step->relation->input = input;
    return step->relation;
}

/* The lists of several unnests advance side by side. So each round takes all the unnests that wait for no
 * other, with the steps that they may need, and leaves what depends on them to the next. */
Relation *add_steps(const Context *context, Relation *input, Steps steps)
{
    while (steps.count) {
        Steps later = { 0 }, undefined = { 0 };
        Relation *unnest = NULL;
        for (uint32_t i = 0; i < steps.count; i++) {
            const Step *step = &steps.items[i];
            const Relation *relation = step->relation;
            bool per_element =
                unnest && relation->kind == REL_PROJECT && relation->exprs.items[0]->is_volatile;
            if (per_element || reads_result(step, &undefined)) {
                PUSH(context, later, *step);
            } else if (relation->kind == REL_UNNEST) {
                unnest = unnest ? unnest : new_relation(context, REL_UNNEST, NULL, relation->span);
                PUSH(context, unnest->exprs, relation->exprs.items[0]);
                PUSH(context, unnest->defines, step->column);
            } else {
                input = add_one_step(context, input, step);
                continue;
            }
            PUSH(context, undefined, *step);
        }
        if (unnest) {
            unnest->input = input;
            input = unnest;
        }
        steps = later;
    }
    return input;
}

bool add_grouped_steps(const Context *context, Relation **relation, Steps steps)
{
    for (uint32_t i = 0; i < steps.count; i++) {
        Relation *step = steps.items[i].relation;
        if (!regroup_all(context, step->exprs) || !regroup_all(context, steps.items[i].imports.exprs) ||
            (step->any && !(step->any = regroup(context, step->any))) ||
            (step->guard && !(step->guard = regroup(context, step->guard))))
            return false;
    }
    *relation = add_steps(context, *relation, steps);
    return true;
}
