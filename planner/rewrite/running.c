/* planner/rewrite/running.c: a subquery that aggregates the rows on one side of an outer value, as a running
 * aggregate. Joining would form all those pairs; this only sorts.
 *
 *     (SELECT f(v) FROM r WHERE r.k = l.k AND r.x < l.y)
 *
 * The distinct (l.k, l.y) are sorted in among the rows of r as questions, which f leaves out. Each question's
 * answer is f over the rows before it in its partition k. Under < it precedes the rows that it ties with, and
 * under <= it follows them. This would be wrong for an f that minds the order of its rows. */
#include "planner/rewrite/conjuncts.h"
#include "planner/rewrite/rewrite.h"

bool aggregates_can_run(const Relation *grouping)
{
    for (uint32_t i = 0; i < grouping->aggregates.count; i++) {
        const BoundAggregate *bound = &grouping->aggregates.items[i];
        if (bound->distinct || bound->aggregate->order_matters)
            return false;
    }
    return true;
}

/* The rows of r and the questions, each with the same columns, as the two branches of a union. */
typedef struct Mixture {
    Planner *planner;
    Relation *set;
} Mixture;

static const Expr *mix(Mixture *mixture, const Expr *in_row, const Expr *in_question)
{
    Planner *planner = mixture->planner;
    const Expr *values[] = { in_row, in_question ? in_question : build_null(planner, in_row->type) };
    for (uint32_t b = 0; b < COUNT_OF(values); b++) {
        Branch *branch = &mixture->set->branches.items[b];
        ARRAY_PUSH(planner->arena, branch->columns, relation_compute(planner, &branch->relation, values[b]));
    }
    ColumnId id = column_add(planner->columns, expr_label(planner, in_row), in_row->type);
    ARRAY_PUSH(planner->arena, mixture->set->defines, id);
    return build_column(planner, id);
}

static Mixture start_mixture(Planner *planner, Relation *rows, Relation *questions)
{
    Relation *set = build_node(planner, REL_SET, NULL);
    set->all = true;
    ARRAY_PUSH(planner->arena, set->branches, (Branch){ .relation = rows });
    ARRAY_PUSH(planner->arena, set->branches, (Branch){ .relation = questions });
    return (Mixture){ planner, set };
}

static Relation *run_aggregates(Mixture *mixture, const Relation *grouping, BoundWindow window)
{
    Planner *planner = mixture->planner;
    Relation *node = build_node(planner, REL_WINDOW, mixture->set);
    node->defines = grouping->defines;
    for (uint32_t i = 0; i < grouping->aggregates.count; i++) {
        const BoundAggregate *bound = &grouping->aggregates.items[i];
        const Aggregate *aggregate = bound->aggregate;
        BoundWindow own = window;
        own.function =
            (WindowFunction){ WINDOW_AGGREGATE, aggregate->name,    aggregate->type,        aggregate->span,
                              aggregate,        .unit = FRAME_ROWS, .end = EDGE_CURRENT_ROW };
        for (uint32_t a = 0; a < bound->args.count; a++)
            ARRAY_PUSH(planner->arena, own.args, mix(mixture, bound->args.items[a], NULL));
        if (bound->filter)
            own.filter = mix(mixture, bound->filter, NULL);
        ARRAY_PUSH(planner->arena, node->windows, own);
    }
    relation_unshare(planner->arena, node);
    return node;
}

Relation *join_running(Planner *planner, Relation *left, const Relation *grouping, ExprList conditions,
                       ColumnSet outer)
{
    Arena *arena = planner->arena;
    ExprList inner = { 0 }, asked = { 0 }, present = { 0 }, same = { 0 };
    for (uint32_t i = 0; i < conditions.count; i++) {
        const Expr *condition = conditions.items[i];
        int operand = operand_from(condition, outer);
        ARRAY_PUSH(arena, asked, condition->args[operand]);
        ARRAY_PUSH(arena, inner, condition->args[!operand]);
        if (expr_is_strict(condition))
            ARRAY_PUSH(arena, present, build_unary(planner, "is_not_null", inner.items[i]));
    }
    Relation *questions = build_grouping(planner, relation_twice(planner, &left), asked);
    Mixture mixture = start_mixture(planner, build_filter(planner, grouping->input, present), questions);
    const Expr *is_row = mix(&mixture, expr_boolean(arena, true), expr_boolean(arena, false));
    BoundWindow window = { .filter = is_row };
    for (uint32_t i = 0; i < conditions.count; i++) {
        const Expr *condition = conditions.items[i];
        const Expr *key = mix(&mixture, inner.items[i], build_column(planner, questions->defines.items[i]));
        ARRAY_PUSH(arena, same, build_binary(planner, "is_not_distinct_from", asked.items[i], key));
        if (is_equality(condition)) {
            ARRAY_PUSH(arena, window.partition, key);
            continue;
        }
        bool descending = is_less(condition) != operand_from(condition, outer);
        bool counts_ties = expr_is_call(condition, "<=") || expr_is_call(condition, ">=");
        ARRAY_PUSH(arena, window.order, (Ordering){ key, { descending, .nulls_first = true } });
        ARRAY_PUSH(arena, window.order, (Ordering){ is_row, { .descending = counts_ties } });
    }
    Relation *answers = build_filter(planner, run_aggregates(&mixture, grouping, window),
                                     build_list(planner, build_unary(planner, "not", is_row)));
    return build_join(planner, JOIN_LEFT, left, answers, same);
}
