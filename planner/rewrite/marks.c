/* planner/rewrite/marks.c: builds the three-valued result of IN and ANY from marks that are never NULL.
 *
 *     x op ANY (r)  =  true if some row makes the comparison true, else NULL if some row makes it NULL
 *
 * A comparison is NULL only if an operand is, so the second question is put to a summary of r: its distinct
 * values of "the operand is NULL" and of what the join's other conditions read. */
#include "planner/rewrite/conjuncts.h"
#include "planner/rewrite/rewrite.h"

/* It is NULL exactly if an operand is: not so for rows or lists. */
static bool is_plain_comparison(const Expr *comparison)
{
    return expr_is_strict(comparison) && comparison->args[0]->type.id != TYPE_LIST;
}

static const Expr *add_mark(Planner *planner, Relation *join, const char *name)
{
    ColumnId mark = column_add(planner->columns, name, TYPE(TYPE_BOOL));
    join->defines = (ColumnIds){ 0 };
    ARRAY_PUSH(planner->arena, join->defines, mark);
    return build_column(planner, mark);
}

/* Whether some operand of a comparison of rows is NULL: among those that read `right`, or among the others.
 * NULL if `any` is not such a comparison. */
static const Expr *has_null_field(Planner *planner, const Expr *any, ColumnSet right, bool of_right)
{
    ExprList tests = { 0 };
    for (uint32_t i = 0; any->kind == EXPR_AND && i < any->arg_count; i++) {
        const Expr *field = any->args[i];
        int operand = is_plain_comparison(field) ? operand_from(field, right) : -1;
        if (operand < 0)
            return NULL;
        ARRAY_PUSH(planner->arena, tests, build_unary(planner, "is_null", field->args[operand == of_right]));
    }
    return tests.count ? build_lazy(planner, EXPR_OR, tests) : NULL;
}

/* Two rows without a NULL need not be compared. So each right row is listed under true, for the left rows
 * that hold a NULL, and if it holds one itself also under false, for the others. */
static void pair_only_with_nulls(Planner *planner, Relation *join, const Expr *left_has,
                                 const Expr *right_has)
{
    Relation *listed = join->right = build_node(planner, REL_EXPAND, join->right);
    ColumnId tag = column_add(planner->columns, "left has a NULL", TYPE(TYPE_BOOL));
    project_define(planner, listed, tag, expr_boolean(planner->arena, true));
    ARRAY_PUSH(planner->arena, listed->exprs,
               build_if(planner, right_has, expr_boolean(planner->arena, false),
                        build_null(planner, TYPE(TYPE_BOOL))));
    ARRAY_PUSH(planner->arena, join->exprs, build_binary(planner, "=", left_has, build_column(planner, tag)));
}

/* A mark join of `left` that finds whether `any` is NULL for some row of `right` that meets `conditions`. */
static Relation *join_unknowns(Planner *planner, Relation *left, Relation *right, ExprList conditions,
                               const Expr *any)
{
    Arena *arena = planner->arena;
    ColumnSet columns = relation_columns(arena, right);
    int operand = is_plain_comparison(any) ? operand_from(any, columns) : -1;
    ColumnIds read = { 0 };
    for (uint32_t i = 0; i < conditions.count; i++)
        expr_add_columns(arena, conditions.items[i], &read);
    if (operand < 0)
        expr_add_columns(arena, any, &read);
    read = ids_within(arena, set_of(arena, read), columns);

    ExprList keys = build_columns(planner, read);
    if (operand >= 0)
        ARRAY_PUSH(arena, keys, build_unary(planner, "is_null", any->args[operand]));
    if (!keys.count) /* A grouping without keys would have a row even if `right` has none. */
        ARRAY_PUSH(arena, keys, expr_boolean(arena, true));
    Relation *summary = build_grouping(planner, right, keys);
    ExprList summarised = build_columns(planner, summary->defines), tests = { 0 };
    const Expr *unknown = operand < 0 ? build_unary(planner, "is_null", any)
                                      : build_pair(planner, EXPR_OR, summarised.items[read.count],
                                                   build_unary(planner, "is_null", any->args[!operand]));
    Substitution renamed = substitution_new(arena, read, summarised.items);
    for (uint32_t i = 0; i <= conditions.count; i++)
        ARRAY_PUSH(arena, tests,
                   expr_substitute(arena, i < conditions.count ? conditions.items[i] : unknown, &renamed));
    Relation *join = build_join(planner, JOIN_MARK, left, summary, tests);
    const Expr *right_has_null = has_null_field(planner, any, columns, true);
    if (right_has_null)
        pair_only_with_nulls(planner, join, has_null_field(planner, any, columns, false),
                             expr_substitute(arena, right_has_null, &renamed));
    return join;
}

Relation *expand_marks(Planner *planner, Relation *relation)
{
    rewrite_children(planner, relation, expand_marks);
    const Expr *any = relation->any;
    if (!any)
        return relation;
    ColumnId result = relation->defines.items[0];
    Relation *unknowns =
        join_unknowns(planner, relation, relation_twice(planner, &relation->right), relation->exprs, any);
    const Expr *found = add_mark(planner, relation, "found"),
               *unknown = add_mark(planner, unknowns, "unknown");
    relation->any = NULL;
    conjuncts_add(planner, &relation->exprs, any);

    Relation *project = build_node(planner, REL_PROJECT, unknowns);
    const Expr *maybe = build_pair(planner, EXPR_AND, unknown, build_null(planner, TYPE(TYPE_BOOL)));
    project_define(planner, project, result, build_pair(planner, EXPR_OR, found, maybe));
    return project;
}
