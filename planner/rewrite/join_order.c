/* planner/rewrite/join_order.c: orders inner joins, which commute and associate, and estimates every node.
 *
 * The inputs of adjacent inner joins start as one tree each. The two trees that a condition links and whose
 * join is estimated to be smallest are joined, until one is left; a cross product is formed only when nothing
 * links any two. A condition that can fail waits for the last join, unless it is an equality that is needed
 * as a link. Semi and anti joins are filters, and sink to where the fewest rows meet them. */
#include <stdlib.h>

#include "planner/rewrite/conjuncts.h"
#include "planner/rewrite/estimate.h"
#include "planner/rewrite/rewrite.h"

/* Larger sets of equal columns get no implied equalities, of which there are quadratically many. */
#define MAX_EQUAL_COLUMNS 8

typedef struct Condition {
    const Expr *expr;
    Positions inputs[2]; /* Those that it reads; for an equality, on each side. */
    uint32_t equal_set;  /* Names the set of equal columns that it links two of, or NO_COLUMN. */
    bool placed;
} Condition;

typedef struct Region {
    Planner *planner;
    ARRAY(Relation *) trees; /* NULL once joined to an earlier one. */
    ARRAY(Condition) conditions;
    ColumnSet columns;
    uint32_t *input_of; /* For each of `columns`. */
    uint32_t *tree_of;  /* For each input. */
} Region;

/* A condition that the join of two trees could test. */
typedef struct Link {
    uint32_t first, second, condition;
} Link;

static bool is_inner_join(const Relation *relation)
{
    return relation->kind == REL_JOIN && relation->join == JOIN_INNER;
}

static void add_condition(Region *region, const Expr *expr)
{
    ARRAY_PUSH(region->planner->arena, region->conditions,
               (Condition){ .expr = expr, .equal_set = NO_COLUMN });
}

static void gather(Region *region, Relation *relation)
{
    if (!is_inner_join(relation)) {
        ARRAY_PUSH(region->planner->arena, region->trees, order_joins(region->planner, relation));
        return;
    }
    gather(region, relation->input);
    gather(region, relation->right);
    for (uint32_t i = 0; i < relation->exprs.count; i++)
        add_condition(region, relation->exprs.items[i]);
}

static void index_columns(Region *region)
{
    Arena *arena = region->planner->arena;
    ColumnIds ids = { 0 };
    Positions owners = { 0 };
    region->tree_of = ARENA_NEW(arena, uint32_t, region->trees.count);
    for (uint32_t input = 0; input < region->trees.count; input++) {
        region->tree_of[input] = input;
        ColumnSet columns = relation_columns(arena, region->trees.items[input]);
        for (uint32_t i = 0; i < columns.count; i++) {
            ARRAY_PUSH(arena, ids, columns.items[i]);
            ARRAY_PUSH(arena, owners, input);
        }
    }
    region->columns = set_of(arena, ids);
    region->input_of = ARENA_NEW(arena, uint32_t, ids.count);
    for (uint32_t i = 0; i < ids.count; i++)
        region->input_of[set_index(region->columns, ids.items[i])] = owners.items[i];
}

static uint32_t find_root(uint32_t *parent, uint32_t item)
{
    while (parent[item] != item)
        item = parent[item] = parent[parent[item]];
    return item;
}

/* Replaces the equalities within each small set of equal columns by those of all its pairs. */
static void close_equalities(Region *region)
{
    Planner *planner = region->planner;
    uint32_t *parent = ARENA_NEW(planner->arena, uint32_t, region->columns.count);
    ColumnIds *members = ARENA_NEW(planner->arena, ColumnIds, region->columns.count);
    for (uint32_t i = 0; i < region->columns.count; i++)
        parent[i] = i;
    for (uint32_t c = 0; c < region->conditions.count; c++) {
        Condition *condition = &region->conditions.items[c];
        if (!equates_columns(condition->expr))
            continue;
        condition->equal_set = set_index(region->columns, condition->expr->args[0]->column);
        uint32_t other = find_root(parent, set_index(region->columns, condition->expr->args[1]->column));
        parent[other] = find_root(parent, condition->equal_set);
    }
    for (uint32_t i = 0; i < region->columns.count; i++)
        ARRAY_PUSH(planner->arena, members[find_root(parent, i)], region->columns.items[i]);
    for (uint32_t c = 0; c < region->conditions.count; c++) {
        Condition *condition = &region->conditions.items[c];
        uint32_t size =
            condition->equal_set == NO_COLUMN ? 0 : members[find_root(parent, condition->equal_set)].count;
        condition->placed = size > 2 && size <= MAX_EQUAL_COLUMNS;
        condition->equal_set = NO_COLUMN;
    }
    for (uint32_t set = 0; set < region->columns.count; set++) {
        ExprList equal = build_columns(planner, members[set].count > 2 ? members[set] : (ColumnIds){ 0 });
        for (uint32_t a = 0; a < equal.count && equal.count <= MAX_EQUAL_COLUMNS; a++)
            for (uint32_t b = a + 1; b < equal.count; b++) {
                add_condition(region, build_binary(planner, "=", equal.items[a], equal.items[b]));
                region->conditions.items[region->conditions.count - 1].equal_set = set;
            }
    }
}

static Positions inputs_read(const Region *region, const Expr *expr)
{
    Arena *arena = region->planner->arena;
    ColumnSet columns = expr_columns(arena, expr);
    ColumnIds inputs = { 0 };
    for (uint32_t i = 0; i < columns.count; i++)
        ARRAY_PUSH(arena, inputs, region->input_of[set_index(region->columns, columns.items[i])]);
    inputs = set_of(arena, inputs);
    return (Positions){ inputs.items, inputs.count, inputs.capacity };
}

/* Lists up to three of the trees that hold `inputs`, after the `count` that are listed. */
static uint32_t list_trees(const Region *region, Positions inputs, uint32_t trees[3], uint32_t count)
{
    for (uint32_t i = 0; i < inputs.count && count < 3; i++) {
        uint32_t tree = find_root(region->tree_of, inputs.items[i]);
        if ((count < 1 || trees[0] != tree) && (count < 2 || trees[1] != tree))
            trees[count++] = tree;
    }
    return count;
}

/* Notes what each condition reads, and makes a filter of a safe one that reads a single input. */
static void locate_conditions(Region *region)
{
    Planner *planner = region->planner;
    for (uint32_t c = 0; c < region->conditions.count; c++) {
        Condition *condition = &region->conditions.items[c];
        const Expr *expr = condition->expr;
        condition->inputs[0] = inputs_read(region, is_equality(expr) ? expr->args[0] : expr);
        if (is_equality(expr))
            condition->inputs[1] = inputs_read(region, expr->args[1]);
        uint32_t trees[3], count = list_trees(region, condition->inputs[0], trees, 0);
        if (condition->placed || !conjunct_is_safe(expr) ||
            list_trees(region, condition->inputs[1], trees, count) != 1)
            continue;
        condition->placed = true;
        region->trees.items[trees[0]] =
            build_filter(planner, region->trees.items[trees[0]], build_list(planner, expr));
        estimate_node(planner, region->trees.items[trees[0]]);
    }
}

/* How good a reason a condition is to join two trees now. */
typedef enum Reason { REASON_NONE, REASON_TEST, REASON_RISKY_KEY, REASON_KEY } Reason;

static Reason link_of(const Region *region, uint32_t index, Link *link)
{
    const Condition *condition = &region->conditions.items[index];
    uint32_t trees[3], other[3];
    uint32_t first_side = list_trees(region, condition->inputs[0], trees, 0);
    if (condition->placed || list_trees(region, condition->inputs[1], trees, first_side) != 2)
        return REASON_NONE;
    *link = (Link){ MIN(trees[0], trees[1]), MAX(trees[0], trees[1]), index };
    if (first_side == 1 && list_trees(region, condition->inputs[1], other, 0) == 1)
        return can_only_overflow(condition->expr) ? REASON_KEY : REASON_RISKY_KEY;
    return can_only_overflow(condition->expr) && !expr_is_volatile(condition->expr) ? REASON_TEST
                                                                                    : REASON_NONE;
}

static int compare_links(const void *a, const void *b)
{
    const Link *left = a, *right = b;
    if (left->first != right->first)
        return left->first < right->first ? -1 : 1;
    if (left->second != right->second)
        return left->second < right->second ? -1 : 1;
    return left->condition < right->condition ? -1 : 1;
}

/* A join that could be made next. */
typedef struct Candidate {
    const Link *links;
    uint32_t count;
    Reason reason;
    double rows;
} Candidate;

/* Fills in the conditions of the candidate's join, and with `place` takes them from the region. Of a set of
 * equal columns, one pair speaks for all. */
static void take_conditions(Region *region, const Candidate *candidate, Relation *join, bool place)
{
    for (uint32_t i = 0; i < candidate->count; i++) {
        Link link;
        Condition *condition = &region->conditions.items[candidate->links[i].condition];
        if (link_of(region, candidate->links[i].condition, &link) == REASON_RISKY_KEY &&
            candidate->reason == REASON_KEY)
            continue;
        condition->placed = place;
        bool implied =
            i && condition->equal_set != NO_COLUMN &&
            condition->equal_set == region->conditions.items[candidate->links[i - 1].condition].equal_set;
        if (!implied)
            ARRAY_PUSH(region->planner->arena, join->exprs, condition->expr);
    }
}

static Candidate best_candidate(Region *region, Link *links)
{
    uint32_t count = 0;
    for (uint32_t c = 0; c < region->conditions.count; c++)
        count += link_of(region, c, &links[count]) != REASON_NONE;
    qsort(links, count, sizeof *links, compare_links);
    Candidate best = { 0 };
    Relation trial = { .kind = REL_JOIN };
    for (uint32_t start = 0, end = 0; start < count; start = end) {
        Candidate candidate = { .links = &links[start] };
        for (; end < count && links[end].first == links[start].first &&
               links[end].second == links[start].second;
             end++) {
            Reason reason = link_of(region, links[end].condition, &links[end]);
            candidate.reason = MAX(candidate.reason, reason);
        }
        candidate.count = end - start;
        trial.input = region->trees.items[links[start].first];
        trial.right = region->trees.items[links[start].second];
        trial.exprs.count = 0;
        take_conditions(region, &candidate, &trial, false);
        estimate_node(region->planner, &trial);
        candidate.rows = trial.rows;
        if (candidate.reason > best.reason || (candidate.reason == best.reason && candidate.rows < best.rows))
            best = candidate;
    }
    return best;
}

static uint32_t smallest_tree(const Region *region, uint32_t except)
{
    uint32_t best = NO_COLUMN;
    for (uint32_t i = 0; i < region->trees.count; i++)
        if (i != except && region->trees.items[i] &&
            (best == NO_COLUMN || region->trees.items[i]->rows < region->trees.items[best]->rows))
            best = i;
    return best;
}

static void join_best_pair(Region *region, Link *links)
{
    Candidate best = best_candidate(region, links);
    uint32_t a = best.count ? best.links->first : smallest_tree(region, NO_COLUMN);
    uint32_t b = best.count ? best.links->second : smallest_tree(region, a);
    uint32_t first = MIN(a, b), second = MAX(a, b);
    Relation **trees = region->trees.items;
    Relation *join = build_join(region->planner, JOIN_INNER, trees[first], trees[second], (ExprList){ 0 });
    take_conditions(region, &best, join, true);
    estimate_node(region->planner, join);
    trees[first] = join;
    trees[second] = NULL;
    region->tree_of[second] = first;
}

static Relation *order_region(Planner *planner, Relation *top)
{
    Region region = { .planner = planner };
    gather(&region, top);
    index_columns(&region);
    close_equalities(&region);
    locate_conditions(&region);
    Link *links = ARENA_NEW(planner->arena, Link, region.conditions.count + 1);
    for (uint32_t left = region.trees.count; left > 1; left--)
        join_best_pair(&region, links);
    Relation *join = region.trees.items[0];
    for (uint32_t c = 0; c < region.conditions.count; c++)
        if (!region.conditions.items[c].placed)
            ARRAY_PUSH(planner->arena, join->exprs, region.conditions.items[c].expr);
    return join;
}

/* (a JOIN b) SEMI JOIN c  =  (a SEMI JOIN c) JOIN b, if the conditions are safe and do not read b. */
static Relation *sink_existence_test(Planner *planner, Relation *test)
{
    Relation *join = test->input;
    bool movable = is_inner_join(join);
    for (uint32_t i = 0; i < test->exprs.count; i++)
        movable &= conjunct_is_safe(test->exprs.items[i]);
    for (uint32_t side = 0; movable && side < 2; side++) {
        Relation **slot = relation_child(join, side);
        ColumnSet other = relation_columns(planner->arena, *relation_child(join, !side));
        if ((*slot)->rows > join->rows ||
            ids_within(planner->arena, node_reads(planner->arena, test), other).count)
            continue;
        test->input = *slot;
        *slot = sink_existence_test(planner, test);
        estimate_node(planner, join);
        return join;
    }
    estimate_node(planner, test);
    return test;
}

Relation *order_joins(Planner *planner, Relation *relation)
{
    if (is_inner_join(relation))
        return order_region(planner, relation);
    rewrite_children(planner, relation, order_joins);
    if (relation->kind == REL_JOIN && (relation->join == JOIN_SEMI || relation->join == JOIN_ANTI))
        return sink_existence_test(planner, relation);
    estimate_node(planner, relation);
    return relation;
}
