/* planner/rewrite/estimate.c: the textbook estimates: values are spread evenly, conditions are independent,
 * and a join matches a foreign key with a key. */
#include "planner/rewrite/estimate.h"

#include <math.h>

#include "planner/rewrite/conjuncts.h"

#define UNKNOWN_DISTINCT 20.0
#define UNKNOWN_SELECTIVITY 0.3
#define PATTERN_SELECTIVITY 0.1
#define ROWS_PER_LIST 5.0
#define ROUNDS 10.0
#define MAX_ROWS 1e30
#define HASH_ENTRY_BYTES 12.0
#define BROADCAST_SHARE 4 /* A broadcast table may take one part in this many of the memory. */

static ColumnFacts *facts_of(Planner *planner, ColumnId id)
{
    while (planner->facts.count <= id)
        ARRAY_PUSH(planner->arena, planner->facts, (ColumnFacts){ 0 });
    return &planner->facts.items[id];
}

/* An expression is taken to have as many values as the richest column in it. */
static ColumnFacts expr_facts(Planner *planner, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return *facts_of(planner, expr->column);
    ColumnFacts facts = { .distinct = !expr->reads_column };
    for (uint32_t i = 0; i < expr->arg_count; i++) {
        ColumnFacts arg = expr->args[i]->reads_column ? expr_facts(planner, expr->args[i]) : facts;
        if (arg.distinct > facts.distinct)
            facts = arg;
    }
    if (expr->type.id == TYPE_BOOL)
        facts.distinct = 2;
    if (expr_is_call(expr, "%") && expr->type.id == TYPE_BIGINT && expr->args[1]->kind == EXPR_CONSTANT)
        facts.distinct = fmin(facts.distinct, fabs((double)expr->args[1]->value.integer));
    return facts;
}

double distinct_values(Planner *planner, const Expr *expr)
{
    double distinct = expr_facts(planner, expr).distinct;
    return distinct >= 1 ? distinct : UNKNOWN_DISTINCT;
}

double repeated_values(Planner *planner, ColumnId column)
{
    ColumnFacts facts = *facts_of(planner, column);
    return facts.distinct < facts.table_rows ? facts.distinct : 0;
}

/* Rows of the smaller table that an equality compares. However many columns match, a row is taken to find a
 * partner among that many. */
static double equality_domain(Planner *planner, const Expr *equality)
{
    double a = expr_facts(planner, equality->args[0]).table_rows,
           b = expr_facts(planner, equality->args[1]).table_rows;
    return a && b ? fmin(a, b) : MAX_ROWS;
}

double selectivity(Planner *planner, const Expr *conjunct)
{
    if (conjunct->kind == EXPR_AND || conjunct->kind == EXPR_OR) {
        bool is_or = conjunct->kind == EXPR_OR;
        double product = 1;
        for (uint32_t i = 0; i < conjunct->arg_count; i++) {
            double share = selectivity(planner, conjunct->args[i]);
            product *= is_or ? 1 - share : share;
        }
        return is_or ? 1 - product : product;
    }
    if (expr_is_call(conjunct, "not"))
        return fmax(1 - selectivity(planner, conjunct->args[0]), PATTERN_SELECTIVITY);
    if (is_equality(conjunct)) {
        double values =
            fmax(distinct_values(planner, conjunct->args[0]), distinct_values(planner, conjunct->args[1]));
        return 1 / fmin(values, equality_domain(planner, conjunct));
    }
    if (expr_is_call(conjunct, "in"))
        return fmin((conjunct->arg_count - 1) / distinct_values(planner, conjunct->args[0]), 0.9);
    if (expr_is_call(conjunct, "<>") || expr_is_call(conjunct, "is_not_null"))
        return 0.9;
    if (expr_is_call(conjunct, "like") || expr_is_call(conjunct, "contains") ||
        expr_is_call(conjunct, "is_null"))
        return PATTERN_SELECTIVITY;
    return UNKNOWN_SELECTIVITY;
}

static double joint_selectivity(Planner *planner, ExprList conjuncts)
{
    double equal = 1, others = 1, domain = 1;
    for (uint32_t i = 0; i < conjuncts.count; i++) {
        const Expr *conjunct = conjuncts.items[i];
        if (is_equality(conjunct)) {
            equal *= selectivity(planner, conjunct);
            domain = fmax(domain, equality_domain(planner, conjunct));
        } else {
            others *= selectivity(planner, conjunct);
        }
    }
    return fmax(equal, 1 / domain) * others;
}

static double join_rows(Planner *planner, const Relation *join)
{
    double left = join->input->rows, right = join->right->rows;
    double matches = left * right * joint_selectivity(planner, join->exprs);
    switch (join->join) {
    case JOIN_INNER:
        return matches;
    case JOIN_LEFT:
        return fmax(matches, left);
    case JOIN_RIGHT:
    case JOIN_FULL:
        return fmax(matches, fmax(left, right));
    case JOIN_SEMI:
        return fmin(matches, left);
    default:
        return left;
    }
}

static double node_rows(Planner *planner, const Relation *relation)
{
    double input = relation->input ? relation->input->rows : 0, rows = 0;
    switch (relation->kind) {
    case REL_FILES:
        return relation->source->rows * relation->files.count / fmax(relation->source->file_count, 1);
    case REL_STORED:
    case REL_VALUES:
    case REL_RANGE:
        return (double)relation->row_count;
    case REL_SHARED:
        if (relation->shared->step.relation)
            rows = ROUNDS * relation->shared->step.relation->rows;
        return rows + relation->shared->body.relation->rows;
    case REL_WORKING:
        return relation->shared->body.relation->rows * (relation->reads_all ? ROUNDS : 1);
    case REL_FILTER:
        return input * joint_selectivity(planner, relation->exprs);
    case REL_UNNEST:
    case REL_TABLE_FUNCTION:
        return input * ROWS_PER_LIST;
    case REL_EXPAND:
        return input * relation->exprs.count / relation->defines.count;
    case REL_AGGREGATE:
        rows = 1;
        for (uint32_t i = 0; i < relation->exprs.count; i++) {
            double distinct = expr_facts(planner, relation->exprs.items[i]).distinct;
            rows = fmin(rows * (distinct >= 1 ? distinct : input), input);
        }
        return rows;
    case REL_JOIN:
        return join_rows(planner, relation);
    case REL_SET:
        for (uint32_t b = 0; b < relation->branches.count; b++)
            rows += relation->branches.items[b].relation->rows;
        return rows;
    case REL_LIMIT:
        return fmin(input, (double)relation->limit);
    default:
        return input;
    }
}

static ColumnFacts defined_facts(Planner *planner, const Relation *relation, uint32_t index)
{
    ColumnFacts facts = { relation->rows, relation->rows };
    if (relation->kind == REL_FILES)
        facts.distinct = relation->source->columns[relation->scan_columns.items[index].index].distinct;
    if (relation->kind == REL_STORED && relation->distinct.items[index])
        facts.distinct = fmin(relation->distinct.items[index], relation->rows);
    if (relation->kind == REL_SHARED && !relation->shared->step.relation)
        facts = *facts_of(planner, relation->shared->body.columns.items[index]);
    if ((relation->kind == REL_PROJECT || relation->kind == REL_AGGREGATE) && index < relation->exprs.count)
        facts = expr_facts(planner, relation->exprs.items[index]);
    return facts;
}

void estimate_node(Planner *planner, Relation *relation)
{
    relation->rows = fmin(fmax(node_rows(planner, relation), 1), MAX_ROWS);
    for (uint32_t i = 0; i < relation->defines.count; i++) {
        ColumnFacts facts = defined_facts(planner, relation, i);
        *facts_of(planner, relation->defines.items[i]) = facts;
    }
}

double estimate_bytes(const Planner *planner, const Relation *relation)
{
    double width = HASH_ENTRY_BYTES;
    for (uint32_t i = 0; i < relation->needed.count; i++) {
        Type type = planner->columns->types.items[relation->needed.items[i]];
        width += (double)type_width(type) * (type_storage(type) == STORAGE_TEXT ? 1.5 : 1);
    }
    return relation->rows * width;
}

bool fits_broadcast(const Planner *planner, const Relation *side)
{
    const PlanOptions *options = planner->options;
    if (at_most_one_row(side))
        return true;
    return !options->lessons.avoid_broadcast &&
           estimate_bytes(planner, side) <= (double)options->settings->memory / BROADCAST_SHARE;
}
