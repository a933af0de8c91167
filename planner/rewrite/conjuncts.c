/* planner/rewrite/conjuncts.c: splits, factors and orders conditions.
 *
 *     (a AND b) OR (a AND c)  =  a AND (b OR c)         if a is safe
 *     x = 1 OR x = 2 OR ...   =  x IN (1, 2, ...)
 *     x = y OR (x IS NULL AND y IS NULL)  is true where  x IS NOT DISTINCT FROM y, which can be hashed
 *     (a AND b) OR (c AND d)  implies  a OR c              which is tested first if it is a long IN list
 *     p  implies  coalesce(try(p IS TRUE), true)        which cannot fail, and keeps the rows where p would
 */
#include "planner/rewrite/conjuncts.h"

#include <stdlib.h>

#include "planner/rewrite/estimate.h"

/* Longer lists are not searched for repeats, which takes quadratic time. */
#define MAX_COMPARED_CONJUNCTS 256
#define LONG_OR 8
#define MOST_IMPLIED_LISTS 3

bool conjunct_is_safe(const Expr *conjunct)
{
    return !expr_can_fail(conjunct) && !expr_is_volatile(conjunct);
}

bool conjunct_is_never_true(const Expr *conjunct)
{
    return conjunct->kind == EXPR_CONSTANT && (conjunct->value.is_null || !conjunct->value.boolean);
}

static ExprList terms_of(const Expr *const *branch)
{
    bool is_and = (*branch)->kind == EXPR_AND;
    return (ExprList){ .items = (const Expr **)(is_and ? (*branch)->args : branch),
                       .count = is_and ? (*branch)->arg_count : 1 };
}

static bool list_has(ExprList list, const Expr *wanted)
{
    for (uint32_t i = 0; i < list.count; i++)
        if (expr_equal(list.items[i], wanted))
            return true;
    return false;
}

static ExprList common_terms(Planner *planner, const Expr *any)
{
    ExprList common = { 0 }, first = terms_of(&any->args[0]);
    for (uint32_t t = 0; t < MIN(first.count, MAX_COMPARED_CONJUNCTS); t++) {
        bool everywhere = conjunct_is_safe(first.items[t]);
        for (uint32_t b = 1; everywhere && b < any->arg_count; b++)
            everywhere = list_has(terms_of(&any->args[b]), first.items[t]);
        if (everywhere)
            ARRAY_PUSH(planner->arena, common, first.items[t]);
    }
    return common;
}

/* NULL if some branch has nothing else, which makes the whole true. */
static const Expr *without_terms(Planner *planner, const Expr *any, ExprList dropped)
{
    ExprList branches = { 0 };
    for (uint32_t b = 0; b < any->arg_count; b++) {
        ExprList terms = terms_of(&any->args[b]), rest = { 0 };
        for (uint32_t t = 0; t < terms.count; t++)
            if (!list_has(dropped, terms.items[t]))
                ARRAY_PUSH(planner->arena, rest, terms.items[t]);
        if (!rest.count)
            return NULL;
        ARRAY_PUSH(planner->arena, branches, build_lazy(planner, EXPR_AND, rest));
    }
    return build_lazy(planner, EXPR_OR, branches);
}

static const Expr *as_in_list(Planner *planner, const Expr *any)
{
    ExprList args = { 0 };
    for (uint32_t b = 0; b < any->arg_count; b++) {
        const Expr *branch = any->args[b];
        if (!expr_is_call(branch, "=") || expr_is_volatile(branch) || branch->args[1]->kind != EXPR_CONSTANT)
            return any;
        if (!b)
            ARRAY_PUSH(planner->arena, args, branch->args[0]);
        if (!expr_equal(args.items[0], branch->args[0]))
            return any;
        ARRAY_PUSH(planner->arena, args, branch->args[1]);
    }
    const Expr *in = expr_call(planner->arena, "in", args.items, args.count, any->span, planner->err);
    return in ? in : any;
}

/* The branch's term that equates `value` with a constant, or NULL. */
static const Expr *term_that_fixes(const Expr *const *branch, const Expr *value)
{
    ExprList terms = terms_of(branch);
    for (uint32_t t = 0; t < terms.count; t++)
        if (expr_is_call(terms.items[t], "=") && terms.items[t]->args[1]->kind == EXPR_CONSTANT &&
            expr_equal(terms.items[t]->args[0], value))
            return terms.items[t];
    return NULL;
}

/* `(a, b) IN ((1, 2), ...)` is such an OR. Few rows get past `a IN (1, ...)`, which is hashed. */
static void add_implied_lists(Planner *planner, ExprList *conjuncts, const Expr *any)
{
    ExprList first = terms_of(&any->args[0]);
    for (uint32_t t = 0; any->arg_count >= LONG_OR && t < MIN(first.count, MOST_IMPLIED_LISTS); t++) {
        if (!expr_is_call(first.items[t], "=") || !conjunct_is_safe(any))
            continue;
        ExprList terms = { 0 };
        for (const Expr *term; terms.count < any->arg_count &&
                               (term = term_that_fixes(&any->args[terms.count], first.items[t]->args[0]));)
            ARRAY_PUSH(planner->arena, terms, term);
        if (terms.count == any->arg_count)
            ARRAY_PUSH(planner->arena, *conjuncts, as_in_list(planner, build_lazy(planner, EXPR_OR, terms)));
    }
}

static const Expr *as_not_distinct(Planner *planner, const Expr *any)
{
    for (uint32_t first = 0; any->arg_count == 2 && first < 2; first++) {
        const Expr *equal = any->args[first];
        ExprList nulls = terms_of(&any->args[!first]);
        if (nulls.count == 2 && is_equality(equal) && !expr_equal(equal->args[0], equal->args[1]) &&
            list_has(nulls, build_unary(planner, "is_null", equal->args[0])) &&
            list_has(nulls, build_unary(planner, "is_null", equal->args[1])))
            return build_binary(planner, "is_not_distinct_from", equal->args[0], equal->args[1]);
    }
    return any;
}

void conjuncts_add(Planner *planner, ExprList *conjuncts, const Expr *condition)
{
    if (condition->kind == EXPR_AND) {
        for (uint32_t i = 0; i < condition->arg_count; i++)
            conjuncts_add(planner, conjuncts, condition->args[i]);
        return;
    }
    if (condition->kind == EXPR_OR && condition->arg_count) {
        ExprList common = common_terms(planner, condition);
        for (uint32_t i = 0; i < common.count; i++)
            conjuncts_add(planner, conjuncts, common.items[i]);
        if (common.count)
            condition = without_terms(planner, condition, common);
        if (condition && condition->kind == EXPR_OR)
            condition = as_in_list(planner, condition);
        if (condition && condition->kind == EXPR_OR)
            condition = as_not_distinct(planner, condition);
        if (condition && condition->kind == EXPR_OR)
            add_implied_lists(planner, conjuncts, condition);
    }
    if (condition && (condition->kind != EXPR_CONSTANT || conjunct_is_never_true(condition)))
        ARRAY_PUSH(planner->arena, *conjuncts, condition);
}

/* In units of one comparison of numbers. */
static double expr_cost(const Expr *expr)
{
    double cost = expr->kind != EXPR_CONSTANT;
    bool compares = is_equality(expr) || expr_is_call(expr, "<>") || expr_is_call(expr, "in");
    if (expr->kind == EXPR_CALL && expr->arg_count && expr->args[0]->type.id == TYPE_TEXT && !compares)
        cost = 8;
    for (uint32_t i = 0; i < expr->arg_count; i++)
        cost += expr_cost(expr->args[i]);
    return cost;
}

typedef struct RankedConjunct {
    const Expr *expr;
    double rank;
    uint32_t index;
} RankedConjunct;

static int compare_ranks(const void *a, const void *b)
{
    const RankedConjunct *left = a, *right = b;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    return left->index < right->index ? -1 : 1;
}

ExprList conjuncts_arrange(Planner *planner, ExprList conjuncts)
{
    RankedConjunct *ranked = ARENA_NEW(planner->arena, RankedConjunct, conjuncts.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < conjuncts.count; i++) {
        const Expr *expr = conjuncts.items[i];
        ExprList earlier = { .items = conjuncts.items, .count = MIN(i, MAX_COMPARED_CONJUNCTS) };
        if (!expr_is_volatile(expr) && list_has(earlier, expr))
            continue;
        /* The rows dropped for each unit of work, negated. The others keep their order, behind the safe. */
        double rank = conjunct_is_safe(expr) ? (selectivity(planner, expr) - 1) / (1 + expr_cost(expr)) : 1;
        ranked[count++] = (RankedConjunct){ expr, rank, i };
    }
    qsort(ranked, count, sizeof *ranked, compare_ranks);
    ExprList arranged = { 0 };
    for (uint32_t i = 0; i < count; i++)
        ARRAY_PUSH(planner->arena, arranged, ranked[i].expr);
    return arranged;
}

static bool is_null_with(const Expr *expr, ColumnSet columns)
{
    if (expr->kind == EXPR_COLUMN)
        return set_has(columns, expr->column);
    if (expr_is_call(expr, "in"))
        return is_null_with(expr->args[0], columns);
    for (uint32_t i = 0; i < expr->arg_count && expr_is_strict(expr); i++)
        if (is_null_with(expr->args[i], columns))
            return true;
    return false;
}

bool conjunct_rejects_nulls(const Expr *conjunct, ColumnSet columns)
{
    if (conjunct->kind != EXPR_AND && conjunct->kind != EXPR_OR)
        return is_null_with(expr_is_call(conjunct, "is_not_null") ? conjunct->args[0] : conjunct, columns);
    uint32_t rejecting = 0;
    for (uint32_t i = 0; i < conjunct->arg_count; i++)
        rejecting += conjunct_rejects_nulls(conjunct->args[i], columns);
    return rejecting >= (conjunct->kind == EXPR_AND ? 1 : conjunct->arg_count);
}

const Expr *conjunct_tried(Planner *planner, const Expr *conjunct)
{
    if (!expr_can_fail(conjunct))
        return conjunct;
    const Expr *no = expr_boolean(planner->arena, false);
    const Expr *tried = build_unary(planner, "try", build_pair(planner, EXPR_COALESCE, conjunct, no));
    return build_pair(planner, EXPR_COALESCE, tried, expr_boolean(planner->arena, true));
}

const Expr *conjunct_implied(Planner *planner, const Expr *conjunct, ColumnSet columns)
{
    if (expr_can_fail(conjunct) && !expr_is_volatile(conjunct) && expr_reads_only(conjunct, columns))
        return conjunct_tried(planner, conjunct);
    if (conjunct->kind != EXPR_OR)
        return NULL;
    ExprList branches = { 0 };
    for (uint32_t b = 0; b < conjunct->arg_count; b++) {
        ExprList terms = terms_of(&conjunct->args[b]), own = { 0 };
        for (uint32_t t = 0; t < terms.count; t++)
            if (conjunct_is_safe(terms.items[t]) && expr_reads_only(terms.items[t], columns))
                ARRAY_PUSH(planner->arena, own, terms.items[t]);
        if (!own.count)
            return NULL;
        ARRAY_PUSH(planner->arena, branches, build_lazy(planner, EXPR_AND, own));
    }
    return build_lazy(planner, EXPR_OR, branches);
}

int operand_from(const Expr *comparison, ColumnSet side)
{
    for (int i = 0; i < 2 && comparison->kind == EXPR_CALL && comparison->arg_count == 2; i++) {
        const Expr *own = comparison->args[i], *other = comparison->args[!i];
        if (own->reads_column && expr_reads_only(own, side) && !expr_reads_any(other, side))
            return i;
    }
    return -1;
}

const Expr *with_operand(Planner *planner, const Expr *comparison, int index, ColumnId column)
{
    const Expr *args[2] = { comparison->args[0], comparison->args[1] };
    args[index] = build_column(planner, column);
    return expr_with_args(planner->arena, comparison, arena_copy(planner->arena, args, sizeof args));
}

bool is_equality(const Expr *conjunct)
{
    return (expr_is_call(conjunct, "=") || expr_is_call(conjunct, "is_not_distinct_from")) &&
           !expr_is_volatile(conjunct) && type_equal(conjunct->args[0]->type, conjunct->args[1]->type);
}

bool is_less(const Expr *conjunct)
{
    return expr_is_call(conjunct, "<") || expr_is_call(conjunct, "<=");
}

bool is_inequality(const Expr *conjunct)
{
    return (is_less(conjunct) || expr_is_call(conjunct, ">") || expr_is_call(conjunct, ">=")) &&
           !expr_is_volatile(conjunct) && type_equal(conjunct->args[0]->type, conjunct->args[1]->type) &&
           conjunct->args[0]->type.id != TYPE_LIST;
}

bool equals_are_alike(Type type)
{
    return type.id != TYPE_DOUBLE && type.id != TYPE_INTERVAL && type.id != TYPE_LIST;
}

bool equates_columns(const Expr *conjunct)
{
    if (!is_equality(conjunct) || !expr_is_call(conjunct, "="))
        return false;
    const Expr *a = conjunct->args[0], *b = conjunct->args[1];
    return a->kind == EXPR_COLUMN && b->kind == EXPR_COLUMN && equals_are_alike(a->type);
}

static bool is_arithmetic(const Expr *expr)
{
    static const char *const names[] = { "+", "-", "*", "/", "//", "%", "abs", "<>", "not", "is_null" };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (expr_is_call(expr, names[i]))
            return true;
    return expr->kind != EXPR_CALL || is_equality(expr) || is_inequality(expr) ||
           (expr_is_call(expr, "cast") && type_storage(expr->args[0]->type) != STORAGE_TEXT);
}

bool can_only_overflow(const Expr *expr)
{
    if (!expr_can_fail(expr))
        return true;
    for (uint32_t i = 0; i < expr->arg_count; i++)
        if (!can_only_overflow(expr->args[i]))
            return false;
    return is_arithmetic(expr);
}
