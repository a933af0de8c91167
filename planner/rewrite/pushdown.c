/* planner/rewrite/pushdown.c: tests each conjunct as early as it can be.
 *
 *     filter(p, node(r))  =  node(filter(p, r))    if the node decides nothing from the rows that p drops
 *
 * A conjunct that can fail moves only with all those before it, and only past nodes that drop no row: in
 * `t JOIN numeric_kinds USING (kind) WHERE CAST(t.value AS INT) > 0` the join is its guard. On the way, an
 * outer join whose padded rows cannot pass becomes inner, and a mark that is only tested becomes a semi or
 * anti join. */
#include "planner/rewrite/conjuncts.h"
#include "planner/rewrite/rewrite.h"

/* Bounds the growth of a conjunct that is rewritten through layers of projections. */
#define MAX_INLINED_NODES 64

static Relation *push(Planner *planner, Relation *relation, ExprList conjuncts);

static Relation *filter_here(Planner *planner, Relation *relation, ExprList conjuncts)
{
    return build_filter(planner, relation, conjuncts_arrange(planner, conjuncts));
}

static bool fits_budget(const Expr *expr, int *budget)
{
    for (uint32_t i = 0; i < expr->arg_count && *budget >= 0; i++)
        if (expr->args[i]->reads_column)
            fits_budget(expr->args[i], budget);
    return --*budget >= 0;
}

/* What a conjunct may read to pass a node of one input, and what those columns are beneath it. */
typedef struct Passage {
    bool closed, drops_rows;
    ColumnSet blocked; /* It must read none of these. */
    Substitution beneath;
} Passage;

static void pass_definitions(Planner *planner, const Relation *relation, Passage *passage)
{
    ColumnIds inlined = { 0 }, blocked = { 0 };
    ExprList values = { 0 };
    for (uint32_t i = 0; i < relation->defines.count; i++) {
        const Expr *value = i < relation->exprs.count ? relation->exprs.items[i] : NULL;
        int budget = MAX_INLINED_NODES;
        bool stands_for_others = value && relation->kind == REL_AGGREGATE && !equals_are_alike(value->type);
        if (value && !stands_for_others && !expr_is_volatile(value) && fits_budget(value, &budget)) {
            ARRAY_PUSH(planner->arena, inlined, relation->defines.items[i]);
            ARRAY_PUSH(planner->arena, values, value);
        } else {
            ARRAY_PUSH(planner->arena, blocked, relation->defines.items[i]);
        }
    }
    passage->blocked = set_of(planner->arena, blocked);
    passage->beneath = substitution_new(planner->arena, inlined, values.items);
}

/* Whole partitions may be dropped, so only the partition's own columns may be read. */
static ColumnSet beside_partition(Planner *planner, const Relation *window)
{
    ColumnIds keys = { 0 }, others = { 0 };
    ExprList partition = window->windows.items[0].partition;
    for (uint32_t i = 0; i < partition.count; i++)
        if (partition.items[i]->kind == EXPR_COLUMN && equals_are_alike(partition.items[i]->type))
            ARRAY_PUSH(planner->arena, keys, partition.items[i]->column);
    ColumnSet key_set = set_of(planner->arena, keys), all = relation_columns(planner->arena, window);
    for (uint32_t i = 0; i < all.count; i++)
        if (!set_has(key_set, all.items[i]))
            ARRAY_PUSH(planner->arena, others, all.items[i]);
    return others;
}

static Passage passage_of(Planner *planner, const Relation *relation)
{
    Passage passage = { 0 };
    switch (relation->kind) {
    case REL_PROJECT:
    case REL_AGGREGATE:
        passage.closed = relation->kind == REL_AGGREGATE && !relation->exprs.count;
        pass_definitions(planner, relation, &passage);
        break;
    case REL_WINDOW:
        passage.blocked = beside_partition(planner, relation);
        break;
    case REL_UNNEST:
    case REL_TABLE_FUNCTION:
    case REL_EXPAND:
    case REL_SORT:
        passage.drops_rows = relation->kind == REL_UNNEST || relation->kind == REL_TABLE_FUNCTION;
        passage.blocked = set_of(planner->arena, relation->defines);
        break;
    default:
        passage.closed = true;
    }
    return passage;
}

/* A conjunct's form beneath the node, or NULL if it stays above. */
static const Expr *pass(Planner *planner, const Passage *passage, const Expr *conjunct, bool guarded)
{
    if (passage->closed || expr_is_volatile(conjunct) || expr_reads_any(conjunct, passage->blocked) ||
        (expr_can_fail(conjunct) && (guarded || passage->drops_rows)))
        return NULL;
    const Expr *beneath = expr_substitute(planner->arena, conjunct, &passage->beneath);
    int budget = 4 * MAX_INLINED_NODES;
    if (beneath != conjunct && beneath->depth > conjunct->depth && !fits_budget(beneath, &budget))
        return NULL;
    return beneath == conjunct ? conjunct : expr_fold(planner->arena, beneath);
}

static Relation *push_through(Planner *planner, Relation *relation, ExprList conjuncts)
{
    ExprList above = { 0 }, below = { 0 };
    Passage passage = conjuncts.count ? passage_of(planner, relation) : (Passage){ 0 };
    for (uint32_t i = 0; i < conjuncts.count; i++) {
        const Expr *beneath = pass(planner, &passage, conjuncts.items[i], above.count != 0);
        if (beneath)
            conjuncts_add(planner, &below, beneath);
        else
            ARRAY_PUSH(planner->arena, above, conjuncts.items[i]);
        if (!beneath && relation->kind == REL_WINDOW)
            limit_window(relation, conjuncts.items[i]);
    }
    relation->input = push(planner, relation->input, below);
    return filter_here(planner, relation, above);
}

static Relation *push_into_union(Planner *planner, Relation *set, ExprList conjuncts)
{
    for (uint32_t b = 0; b < set->branches.count; b++) {
        Branch *branch = &set->branches.items[b];
        ExprList own = { 0 };
        Substitution columns = { 0 };
        if (conjuncts.count)
            columns =
                substitution_new(planner->arena, set->defines, build_columns(planner, branch->columns).items);
        for (uint32_t i = 0; i < conjuncts.count; i++)
            ARRAY_PUSH(planner->arena, own, expr_substitute(planner->arena, conjuncts.items[i], &columns));
        branch->relation = push(planner, branch->relation, own);
    }
    return set;
}

/* One input of a join, and the conjuncts on their way into it. */
typedef struct Side {
    ColumnSet columns;
    ExprList conjuncts;
    bool takes_filters;    /* From above the join. */
    bool takes_conditions; /* From the join's own. */
} Side;

static bool any_rejects_nulls(ExprList conjuncts, ColumnSet columns)
{
    for (uint32_t i = 0; i < conjuncts.count; i++)
        if (conjunct_rejects_nulls(conjuncts.items[i], columns))
            return true;
    return false;
}

/* Drops the padding that `conjuncts` would drop anyway. */
static void tighten_outer_join(Planner *planner, Relation *join, ExprList conjuncts)
{
    if (join->kind != REL_JOIN || !conjuncts.count || !join_yields_right(join->join) ||
        join->join == JOIN_INNER)
        return;
    bool needs_right = any_rejects_nulls(conjuncts, relation_columns(planner->arena, join->right));
    if (join->join == JOIN_FULL) {
        if (any_rejects_nulls(conjuncts, relation_columns(planner->arena, join->input)))
            join->join = needs_right ? JOIN_INNER : JOIN_LEFT;
    } else if (needs_right && (join->join == JOIN_LEFT || at_most_one_row(join->right))) {
        join->join = JOIN_INNER;
    }
}

/* Turns a mark join into a semi or anti join if a conjunct is just its mark, and removes that conjunct.
 * Returns the mark's value in the rows that remain, or NULL. NOT IN stays: a NULL on either side makes it
 * unknown. */
static const Expr *absorb_mark(Planner *planner, Relation *join, ExprList *conjuncts)
{
    for (uint32_t i = 0; join->join == JOIN_MARK && i < conjuncts->count; i++) {
        bool negated = expr_is_call(conjuncts->items[i], "not");
        const Expr *mark = negated ? conjuncts->items[i]->args[0] : conjuncts->items[i];
        if (mark->kind != EXPR_COLUMN || mark->column != join->defines.items[0] || (negated && join->any))
            continue;
        const Expr *value = expr_boolean(planner->arena, !negated);
        Substitution known = substitution_new(planner->arena, join->defines, &value);
        ExprList rest = { 0 };
        for (uint32_t c = 0; c < conjuncts->count; c++)
            if (c != i)
                conjuncts_add(planner, &rest, expr_substitute(planner->arena, conjuncts->items[c], &known));
        *conjuncts = rest;
        join->join = negated ? JOIN_ANTI : JOIN_SEMI;
        join->exprs = exprs_concat(planner->arena, join->exprs, build_list(planner, join->any));
        join->any = NULL;
        return value;
    }
    return NULL;
}

/* If `a = b` holds for every match, then a safe test of a alone holds for b. */
static void copy_across_equalities(Planner *planner, ExprList conditions, ExprList known, Side *to)
{
    for (uint32_t e = 0; e < conditions.count; e++) {
        if (!equates_columns(conditions.items[e]))
            continue;
        const Expr *const *pair = conditions.items[e]->args;
        bool first_is_target = set_has(to->columns, pair[0]->column);
        ColumnId source = pair[first_is_target]->column;
        if (!set_has(to->columns, pair[!first_is_target]->column) || set_has(to->columns, source))
            continue;
        Substitution swap =
            substitution_new(planner->arena, (ColumnIds){ &source, 1, 1 }, &pair[!first_is_target]);
        for (uint32_t i = 0; i < known.count; i++)
            if (conjunct_is_safe(known.items[i]) && expr_reads_only(known.items[i], swap.columns))
                ARRAY_PUSH(planner->arena, to->conjuncts,
                           expr_substitute(planner->arena, known.items[i], &swap));
    }
}

/* Hands each conjunct to a side that is open to it, and returns the others. */
static ExprList distribute(Planner *planner, const Relation *join, ExprList conjuncts, Side sides[2],
                           bool own)
{
    bool keeps_left_rows = join->join == JOIN_LEFT || join->join == JOIN_MARK || join->join == JOIN_SINGLE;
    ColumnSet marks = set_of(planner->arena, join->defines);
    ExprList rest = { 0 };
    for (uint32_t i = 0; i < conjuncts.count; i++) {
        const Expr *conjunct = conjuncts.items[i];
        bool unguarded = !own && keeps_left_rows && !rest.count && !expr_is_volatile(conjunct);
        bool movable = (conjunct_is_safe(conjunct) || unguarded) && !expr_reads_any(conjunct, marks);
        bool moved = false;
        for (int s = 0; s < 2 && !moved; s++) {
            if (!(own ? sides[s].takes_conditions : sides[s].takes_filters))
                continue;
            moved = movable && !expr_reads_any(conjunct, sides[!s].columns);
            const Expr *pushed = moved ? conjunct : conjunct_implied(planner, conjunct, sides[s].columns);
            if (pushed)
                conjuncts_add(planner, &sides[s].conjuncts, pushed);
        }
        if (!moved)
            ARRAY_PUSH(planner->arena, rest, conjunct);
    }
    return rest;
}

static bool any_volatile(ExprList exprs)
{
    for (uint32_t i = 0; i < exprs.count; i++)
        if (expr_is_volatile(exprs.items[i]))
            return true;
    return false;
}

/* Leaves the conjuncts for each input in `sides`, and returns those that stay above the join. */
static ExprList split_at_join(Planner *planner, Relation *join, ExprList conjuncts, Side sides[2])
{
    ExprList conditions = { 0 };
    for (uint32_t i = 0; i < join->exprs.count; i++)
        conjuncts_add(planner, &conditions, join->exprs.items[i]);
    JoinKind kind = join->join;
    sides[0] = (Side){ .columns = relation_columns(planner->arena, join->input),
                       .takes_filters = kind != JOIN_FULL,
                       .takes_conditions = kind == JOIN_INNER || kind == JOIN_SEMI };
    sides[1] = (Side){ .columns = relation_columns(planner->arena, join->right),
                       .takes_filters = kind == JOIN_INNER,
                       .takes_conditions = kind != JOIN_FULL };
    conditions = distribute(planner, join, conditions, sides, true);
    ExprList above = distribute(planner, join, conjuncts, sides, false);
    if (kind == JOIN_INNER && !any_volatile(above)) {
        conditions = exprs_concat(planner->arena, conditions, above);
        above = (ExprList){ 0 };
    }
    ExprList known[2] = { sides[0].conjuncts, sides[1].conjuncts };
    Relation *inputs[2] = { join->input, join->right };
    for (int s = 0; s < 2; s++)
        if (sides[s].takes_conditions) {
            copy_across_equalities(planner, conditions, known[!s], &sides[s]);
            tighten_outer_join(planner, inputs[s], conditions);
        }
    join->exprs = conjuncts_arrange(planner, conditions);
    return above;
}

static Relation *push_into_join(Planner *planner, Relation *join, ExprList conjuncts)
{
    const Expr *mark_value = absorb_mark(planner, join, &conjuncts);
    ColumnId mark = mark_value ? join->defines.items[--join->defines.count] : NO_COLUMN;
    tighten_outer_join(planner, join, conjuncts);
    Side sides[2];
    ExprList above = split_at_join(planner, join, conjuncts, sides);
    join->input = push(planner, join->input, sides[0].conjuncts);
    join->right = push(planner, join->right, sides[1].conjuncts);
    Relation *result = filter_here(planner, join, above);
    if (mark_value) {
        result = build_node(planner, REL_PROJECT, result);
        project_define(planner, result, mark, mark_value);
    }
    return result;
}

static Relation *no_rows_like(Planner *planner, const Relation *relation)
{
    Relation *empty = build_node(planner, REL_VALUES, NULL);
    empty->defines = relation_columns(planner->arena, relation);
    return empty;
}

static Relation *push(Planner *planner, Relation *relation, ExprList conjuncts)
{
    for (uint32_t i = 0; i < conjuncts.count; i++)
        if (conjunct_is_never_true(conjuncts.items[i]))
            return no_rows_like(planner, relation);
    switch (relation->kind) {
    case REL_FILTER: {
        ExprList own = { 0 };
        for (uint32_t i = 0; i < relation->exprs.count; i++)
            conjuncts_add(planner, &own, relation->exprs.items[i]);
        return push(planner, relation->input, exprs_concat(planner->arena, own, conjuncts));
    }
    case REL_FILES:
        conjuncts = prune_files(planner, relation, conjuncts);
        return relation->files.count ? filter_here(planner, relation, conjuncts)
                                     : no_rows_like(planner, relation);
    case REL_JOIN:
        return push_into_join(planner, relation, conjuncts);
    case REL_SET:
        return push_into_union(planner, relation, conjuncts);
    default:
        return relation->input ? push_through(planner, relation, conjuncts)
                               : filter_here(planner, relation, conjuncts);
    }
}

Relation *push_filters(Planner *planner, Relation *relation)
{
    return push(planner, relation, (ExprList){ 0 });
}
