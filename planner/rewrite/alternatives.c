/* planner/rewrite/alternatives.c: gives a key to a join on one of several equalities, which would otherwise
 * compare all pairs.
 *
 *     l JOIN r ON l.k = r.a OR l.k = r.b
 *       =  l JOIN (r CROSS JOIN range(2) AS i) ON l.k = CASE i WHEN 0 THEN r.a ELSE r.b END
 *                                             AND i = CASE WHEN l.k = r.a THEN 0 WHEN l.k = r.b THEN 1 END
 *
 * So a pair is found once, by the first alternative that it meets. A side is repeated only if its values
 * differ among the alternatives, and that must not be a side whose unmatched rows are kept. */
#include "planner/rewrite/conjuncts.h"
#include "planner/rewrite/estimate.h"
#include "planner/rewrite/rewrite.h"

#define MOST_ALTERNATIVES 8
#define PAIRS_PER_HASHED_ROW 16 /* Hashing a row costs about as much as comparing so many pairs. */
#define FEW_PAIRS 100000

typedef struct Alternatives {
    ExprList tests;
    ExprList keys[2]; /* For each test, what it equates on the left and on the right. */
} Alternatives;

static ExprList tests_of(Planner *planner, const Expr *condition)
{
    ExprList tests = { 0 };
    for (uint32_t i = 0; condition->kind == EXPR_OR && i < condition->arg_count; i++)
        ARRAY_PUSH(planner->arena, tests, condition->args[i]);
    for (uint32_t i = 1; expr_is_call(condition, "in") && i < condition->arg_count; i++)
        ARRAY_PUSH(planner->arena, tests, build_binary(planner, "=", condition->args[0], condition->args[i]));
    return tests;
}

/* False unless the test has an equality of the two sides, of the type of those before. */
static bool add_keys(Planner *planner, Alternatives *found, const Expr *test, ColumnSet right)
{
    ExprList terms = { 0 };
    conjuncts_add(planner, &terms, test);
    for (uint32_t i = 0; i < terms.count; i++) {
        const Expr *term = terms.items[i];
        int operand = is_equality(term) && expr_is_call(term, "=") ? operand_from(term, right) : -1;
        if (operand < 0 || !term->args[!operand]->reads_column ||
            (found->keys[0].count && !type_equal(found->keys[0].items[0]->type, term->args[0]->type)))
            continue;
        ARRAY_PUSH(planner->arena, found->keys[0], term->args[!operand]);
        ARRAY_PUSH(planner->arena, found->keys[1], term->args[operand]);
        return true;
    }
    return false;
}

static bool keys_differ(ExprList keys)
{
    for (uint32_t i = 1; i < keys.count; i++)
        if (!expr_equal(keys.items[0], keys.items[i]))
            return true;
    return false;
}

static bool read_alternatives(Planner *planner, const Relation *join, const Expr *condition, ColumnSet right,
                              Alternatives *found)
{
    if (condition->arg_count > MOST_ALTERNATIVES || !conjunct_is_safe(condition))
        return false;
    *found = (Alternatives){ .tests = tests_of(planner, condition) };
    for (uint32_t i = 0; i < found->tests.count; i++)
        if (!add_keys(planner, found, found->tests.items[i], right))
            return false;
    double pairs = join->input->rows * join->right->rows, rows = join->input->rows + join->right->rows;
    return found->tests.count && pairs > MAX(rows * found->tests.count * PAIRS_PER_HASHED_ROW, FEW_PAIRS) &&
           (!keys_differ(found->keys[0]) || join->join == JOIN_INNER) &&
           (!keys_differ(found->keys[1]) || (join->join != JOIN_RIGHT && join->join != JOIN_FULL));
}

/* Repeats each row of *side so many times, and returns the number of the copy, from 0. */
static const Expr *repeat_rows(Planner *planner, Relation **side, uint32_t times)
{
    Relation *numbers = build_node(planner, REL_RANGE, NULL);
    numbers->row_count = times;
    numbers->step = 1;
    ARRAY_PUSH(planner->arena, numbers->defines,
               column_add(planner->columns, "alternative", TYPE(TYPE_BIGINT)));
    estimate_node(planner, numbers);
    *side = build_join(planner, JOIN_INNER, *side, numbers, (ExprList){ 0 });
    estimate_node(planner, *side);
    return build_column(planner, numbers->defines.items[0]);
}

static const Expr *key_for(Planner *planner, ExprList keys, const Expr *number)
{
    const Expr *key = keys.items[0];
    for (uint32_t i = 1; number && i < keys.count; i++)
        key = build_if(planner, build_binary(planner, "=", number, expr_integer(planner->arena, i)),
                       keys.items[i], key);
    return key;
}

static const Expr *first_to_hold(Planner *planner, ExprList tests)
{
    const Expr *first = build_null(planner, TYPE(TYPE_BIGINT));
    for (uint32_t i = tests.count; i-- > 0;)
        first = build_if(planner, tests.items[i], expr_integer(planner->arena, i), first);
    return first;
}

static void join_by_alternatives(Planner *planner, Relation *join, const Expr **condition,
                                 const Alternatives *found)
{
    const Expr *numbers[2] = { 0 }, *keys[2];
    for (uint32_t side = 0; side < 2; side++) {
        if (keys_differ(found->keys[side]))
            numbers[side] = repeat_rows(planner, relation_child(join, side), found->tests.count);
        keys[side] = key_for(planner, found->keys[side], numbers[side]);
    }
    if (numbers[0] || numbers[1])
        *condition = build_binary(planner, "=", numbers[!numbers[0]], first_to_hold(planner, found->tests));
    ARRAY_PUSH(planner->arena, join->exprs, build_binary(planner, "=", keys[0], keys[1]));
    if (numbers[0] && numbers[1])
        ARRAY_PUSH(planner->arena, join->exprs, build_binary(planner, "=", numbers[0], numbers[1]));
}

Relation *hash_alternatives(Planner *planner, Relation *relation)
{
    rewrite_children(planner, relation, hash_alternatives);
    if (relation->kind != REL_JOIN)
        return relation;
    ColumnSet right = relation_columns(planner->arena, relation->right);
    const Expr **conditions = relation->exprs.items;
    for (uint32_t i = 0; i < relation->exprs.count; i++)
        if (is_equality(conditions[i]) && operand_from(conditions[i], right) >= 0)
            return relation;
    for (uint32_t i = 0; i < relation->exprs.count; i++) {
        Alternatives found;
        if (read_alternatives(planner, relation, conditions[i], right, &found)) {
            join_by_alternatives(planner, relation, &conditions[i], &found);
            break;
        }
    }
    return relation;
}
