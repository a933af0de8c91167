/* planner/rewrite/domain.c: the general way to decorrelate, after Neumann and Kemper's "Unnesting Arbitrary
 * Queries".
 *
 * The domain D is the distinct values of the outer columns that a subquery reads. Then
 *
 *     l JOIN LATERAL r  =  l JOIN (D JOIN LATERAL r) ON the outer columns are not distinct from D's
 *
 * and `D JOIN LATERAL` moves down through r until nothing beneath it is correlated, where it is a cross
 * product. On the way D's columns join the keys of aggregates and windows, and LIMIT becomes a row number. An
 * aggregate without keys is joined to D again, or count(*) would lose its zeros. */
#include "planner/rewrite/rewrite.h"

typedef struct Domain {
    Planner *planner;
    ColumnSet outer;
    Shared *values;
} Domain;

/* Each of these rewrites *slot to hold its rows for every value of the domain, and returns the columns that
 * tell which. */
static ColumnIds spread(Domain *domain, Relation **slot);

static Relation *read_domain(Domain *domain)
{
    return build_reader(domain->planner, domain->values, columns_like(domain->planner, domain->outer));
}

static bool is_correlated(const Domain *domain, Relation *relation)
{
    return tree_reads_any(domain->planner->arena, relation, domain->outer);
}

static void substitute(Arena *arena, Relation *relation, const Substitution *substitution, bool whole_tree)
{
    ExprSlots slots = relation_expr_slots(arena, relation);
    for (uint32_t i = 0; i < slots.count; i++)
        *slots.items[i] = expr_substitute(arena, *slots.items[i], substitution);
    for (uint32_t i = 0; whole_tree && i < relation_child_count(relation); i++)
        substitute(arena, *relation_child(relation, i), substitution, true);
}

static void read_instead_of_outer(const Domain *domain, Relation *relation, ColumnIds columns,
                                  bool whole_tree)
{
    Planner *planner = domain->planner;
    Substitution substitution =
        substitution_new(planner->arena, domain->outer, build_columns(planner, columns).items);
    substitute(planner->arena, relation, &substitution, whole_tree);
}

Relation *join_groups(Planner *planner, Relation *left, Relation *grouping, ExprList conditions)
{
    Relation *marked = build_node(planner, REL_PROJECT, grouping);
    const Expr *found =
        build_column(planner, project_add(planner, marked, "found", expr_boolean(planner->arena, true)));
    Relation *result =
        build_node(planner, REL_PROJECT, build_join(planner, JOIN_LEFT, left, marked, conditions));
    for (uint32_t i = 0; i < grouping->aggregates.count; i++) {
        const Expr *nothing = aggregate_of_nothing(planner, grouping->aggregates.items[i].aggregate);
        if (nothing->value.is_null)
            continue;
        ColumnId *defined = &grouping->defines.items[grouping->exprs.count + i], id = *defined;
        *defined = column_like(planner, id);
        project_define(planner, result, id,
                       build_if(planner, found, build_column(planner, *defined), nothing));
    }
    return result;
}

static ColumnIds spread_aggregate(Domain *domain, Relation **slot, ColumnIds below)
{
    Planner *planner = domain->planner;
    Relation *grouping = *slot;
    bool has_keys = grouping->exprs.count != 0;
    ColumnIds keys = columns_like(planner, below);
    for (uint32_t i = 0; i < keys.count; i++)
        aggregate_insert_key(planner, grouping, i, keys.items[i], build_column(planner, below.items[i]));
    if (has_keys)
        return keys;
    Relation *all = read_domain(domain);
    *slot = join_groups(planner, all, grouping, build_same(planner, all->defines, keys));
    return all->defines;
}

static void spread_limit(Planner *planner, Relation **slot, ColumnIds below)
{
    const Relation *limit = *slot;
    Relation *rows = limit->input, **sort = &rows;
    Orderings order = { 0 };
    while ((*sort)->kind == REL_PROJECT)
        sort = &(*sort)->input;
    if ((*sort)->kind == REL_SORT) {
        order = (*sort)->order;
        *sort = (*sort)->input;
    }
    const Expr *number = build_column(planner, relation_add_window(planner, &rows, "row_number", NULL,
                                                                   build_columns(planner, below), order));
    int64_t first = (int64_t)MIN(limit->offset, INT64_MAX);
    int64_t last = first + (int64_t)MIN(limit->limit, (uint64_t)(INT64_MAX - first));
    ExprList range =
        build_list(planner, build_binary(planner, ">", number, expr_integer(planner->arena, first)));
    if (last < INT64_MAX)
        ARRAY_PUSH(planner->arena, range,
                   build_binary(planner, "<=", number, expr_integer(planner->arena, last)));
    *slot = build_filter(planner, rows, range);
}

static ColumnIds spread_join(Domain *domain, Relation **slot)
{
    Planner *planner = domain->planner;
    Relation *join = *slot;
    bool both = !join->dependent && (join->join == JOIN_FULL || is_correlated(domain, join->right));
    if (both && join->join == JOIN_INNER && !is_correlated(domain, join->input)) {
        ColumnIds right = spread(domain, &join->right);
        read_instead_of_outer(domain, join, right, false);
        return right;
    }
    ColumnIds left = spread(domain, &join->input);
    read_instead_of_outer(domain, join, left, false);
    if (join->dependent)
        read_instead_of_outer(domain, join->right, left, true);
    if (!both)
        return left;
    ColumnIds right = spread(domain, &join->right), either = { 0 };
    join->exprs = exprs_concat(planner->arena, build_same(planner, left, right), join->exprs);
    if (join->join != JOIN_FULL)
        return left;
    *slot = build_node(planner, REL_PROJECT, join);
    for (uint32_t i = 0; i < left.count; i++) {
        const Expr *a = build_column(planner, left.items[i]), *b = build_column(planner, right.items[i]);
        ARRAY_PUSH(
            planner->arena, either,
            project_add(planner, *slot, expr_label(planner, a), build_pair(planner, EXPR_COALESCE, a, b)));
    }
    return either;
}

static ColumnIds spread_union(Domain *domain, Relation *set)
{
    Arena *arena = domain->planner->arena;
    for (uint32_t b = 0; b < set->branches.count; b++) {
        Branch *branch = &set->branches.items[b];
        branch->columns = ids_concat(arena, branch->columns, spread(domain, &branch->relation));
    }
    ColumnIds columns = columns_like(domain->planner, domain->outer);
    set->defines = ids_concat(arena, set->defines, columns);
    return columns;
}

static ColumnIds spread(Domain *domain, Relation **slot)
{
    Planner *planner = domain->planner;
    Relation *relation = *slot;
    bool correlated = is_correlated(domain, relation);
    if (correlated && relation->kind == REL_TRANSFORM) {
        error_set(planner->err, ERR_BIND, relation->span,
                  "TRANSFORM in a correlated subquery is not supported");
        planner->failed = true;
    }
    if (!correlated || relation->kind == REL_TRANSFORM) {
        Relation *values = read_domain(domain);
        *slot = build_join(planner, JOIN_INNER, relation, values, (ExprList){ 0 });
        return values->defines;
    }
    if (relation->kind == REL_JOIN)
        return spread_join(domain, slot);
    if (relation->kind == REL_SET)
        return spread_union(domain, relation);

    ColumnIds below = spread(domain, &relation->input);
    read_instead_of_outer(domain, relation, below, false);
    if (relation->kind == REL_AGGREGATE)
        return spread_aggregate(domain, slot, below);
    if (relation->kind == REL_LIMIT)
        spread_limit(planner, slot, below);
    for (uint32_t i = 0; i < relation->windows.count; i++) {
        BoundWindow *window = &relation->windows.items[i];
        window->partition = exprs_concat(planner->arena, build_columns(planner, below), window->partition);
    }
    return below;
}

/* A month equals 30 days and yet adds differently, so an interval's text joins the domain beside it. */
static ColumnSet tell_intervals_apart(Planner *planner, Relation **left, ColumnSet outer)
{
    ColumnIds texts = { 0 };
    for (uint32_t i = 0; i < outer.count; i++) {
        const Expr *column = build_column(planner, outer.items[i]);
        if (column->type.id == TYPE_INTERVAL)
            ARRAY_PUSH(planner->arena, texts,
                       relation_compute(planner, left, build_cast(planner, column, TYPE(TYPE_TEXT))));
    }
    return set_union(planner->arena, outer, texts);
}

void join_over_domain(Planner *planner, Relation *join, ColumnSet outer, ExprList guards)
{
    outer = tell_intervals_apart(planner, &join->input, outer);
    Relation *askers = build_filter(planner, relation_twice(planner, &join->input), guards);
    Relation *values = build_grouping(planner, askers, build_columns(planner, outer));
    Domain domain = { planner, outer, build_shared(planner, "outer values", values) };
    ColumnIds inner = spread(&domain, &join->right);
    join->exprs = exprs_concat(planner->arena, build_same(planner, outer, inner), join->exprs);
}
