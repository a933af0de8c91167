/* planner/rewrite/normalize.c: gives the binder's tree the plain form that the other rewrites expect.
 *
 * A Shared with one reader is replaced by its body. A column that only renames another is replaced by that
 * one, unless the other comes from an outer query: in `a LEFT JOIN LATERAL (SELECT a.x AS y WHERE false)`, y
 * is NULL and a.x is not. Constants are folded, and a RIGHT join becomes the LEFT join of its
 * sides swapped. */
#include "planner/rewrite/rewrite.h"

/* Every pass recurses over the tree, and must fit the stack. */
#define MAX_PLAN_HEIGHT (6 * MAX_NESTING)

typedef struct Normalizer {
    Planner *planner;
    const Expr **original; /* For each column: the one that it renames, or NULL. */
    uint32_t *defined_at;  /* For each column: the clock when its node was done. */
    uint32_t clock;
    uint32_t scope_start; /* Columns defined up to this time are an outer query's. */
} Normalizer;

/* Returns the height of the tree, giving up below MAX_PLAN_HEIGHT, and counts each Shared's readers. */
static uint32_t measure(Relation *relation, uint32_t depth)
{
    if (depth > MAX_PLAN_HEIGHT)
        return 1;
    uint32_t height = 0;
    for (uint32_t i = 0; i < relation_child_count(relation); i++) {
        uint32_t child = measure(*relation_child(relation, i), depth + 1);
        height = MAX(height, child);
    }
    if (relation->kind != REL_SHARED)
        return height + 1;
    Shared *shared = relation->shared;
    if (!shared->readers++) {
        uint32_t body = measure(shared->body.relation, depth + 1);
        uint32_t step = shared->step.relation ? measure(shared->step.relation, depth + 1) : 0;
        shared->height = MAX(body, step);
    }
    return shared->height + 1;
}

static const Expr *original_column(const void *context, const Expr *column)
{
    const Normalizer *normalizer = context;
    const Expr *original = normalizer->original[column->column];
    return original ? expr_column(normalizer->planner->arena, original->column, column->type, column->span)
                    : NULL;
}

static const Expr *normalize_expr(const Normalizer *normalizer, const Expr *expr)
{
    Arena *arena = normalizer->planner->arena;
    return expr_fold(arena, expr_replace(arena, expr, original_column, normalizer));
}

static void drop_renames(Normalizer *normalizer, Relation *project)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < project->exprs.count; i++) {
        const Expr *expr = project->exprs.items[i];
        if (expr->kind == EXPR_COLUMN && normalizer->defined_at[expr->column] > normalizer->scope_start) {
            normalizer->original[project->defines.items[i]] = expr;
            continue;
        }
        project->defines.items[kept] = project->defines.items[i];
        project->exprs.items[kept++] = expr;
    }
    project->defines.count = project->exprs.count = kept;
}

/* A mapper computes an aggregate's arguments for every row, also for those that its FILTER leaves out. */
static void guard_arguments(Planner *planner, ExprList args, const Expr *filter)
{
    for (uint32_t i = 0; filter && i < args.count; i++)
        if (expr_can_fail(args.items[i]))
            args.items[i] =
                build_if(planner, filter, args.items[i], build_null(planner, args.items[i]->type));
}

static void normalize_exprs(Normalizer *normalizer, Relation *relation)
{
    Planner *planner = normalizer->planner;
    ExprSlots slots = relation_expr_slots(planner->arena, relation);
    for (uint32_t i = 0; i < slots.count; i++)
        *slots.items[i] = normalize_expr(normalizer, *slots.items[i]);
    for (uint32_t i = 0; i < relation->aggregates.count; i++)
        guard_arguments(planner, relation->aggregates.items[i].args, relation->aggregates.items[i].filter);
    for (uint32_t i = 0; i < relation->windows.count; i++)
        guard_arguments(planner, relation->windows.items[i].args, relation->windows.items[i].filter);
}

static Relation *normalize(Normalizer *normalizer, Relation *relation);

static void normalize_branch(Normalizer *normalizer, Branch *branch)
{
    branch->relation = normalize(normalizer, branch->relation);
    ColumnIds columns = { 0 };
    for (uint32_t i = 0; i < branch->columns.count; i++) {
        const Expr *original = normalizer->original[branch->columns.items[i]];
        ARRAY_PUSH(normalizer->planner->arena, columns,
                   original ? original->column : branch->columns.items[i]);
    }
    branch->columns = columns;
}

static void normalize_inputs(Normalizer *normalizer, Relation *relation)
{
    for (uint32_t i = 0; i < relation->branches.count; i++)
        normalize_branch(normalizer, &relation->branches.items[i]);
    if (relation->input)
        relation->input = normalize(normalizer, relation->input);
    if (!relation->right)
        return;
    uint32_t scope_start = normalizer->scope_start;
    if (relation->dependent)
        normalizer->scope_start = normalizer->clock;
    relation->right = normalize(normalizer, relation->right);
    normalizer->scope_start = scope_start;
}

static void inline_shared(Planner *planner, Relation *reader)
{
    const Shared *shared = reader->shared;
    if (shared->readers > 1 || shared->step.relation)
        return;
    reader->kind = REL_PROJECT;
    reader->input = shared->body.relation;
    reader->exprs = build_columns(planner, shared->body.columns);
    reader->shared = NULL;
}

/* A recursion without an end is ended by the LIMIT that reads it. */
static void limit_recursion(const Relation *limit)
{
    const Relation *reader = limit->input;
    while (reader->kind == REL_PROJECT)
        reader = reader->input;
    if (reader->kind == REL_SHARED && reader->shared->readers == 1 && limit->limit != NO_LIMIT)
        reader->shared->limit = MAX(limit->offset + limit->limit, 1);
}

static Relation *normalize(Normalizer *normalizer, Relation *relation)
{
    Arena *arena = normalizer->planner->arena;
    if (relation->kind == REL_SHARED)
        inline_shared(normalizer->planner, relation);
    relation_unshare(arena, relation);
    normalize_inputs(normalizer, relation);
    normalize_exprs(normalizer, relation);
    normalizer->clock++;
    for (uint32_t i = 0; i < relation->defines.count; i++)
        normalizer->defined_at[relation->defines.items[i]] = normalizer->clock;

    if (relation->kind == REL_FILES)
        for (uint32_t i = 0; i < relation->source->file_count; i++)
            ARRAY_PUSH(arena, relation->files, i);
    if (relation->kind == REL_JOIN && relation->join == JOIN_RIGHT) {
        Relation *left = relation->input;
        relation->input = relation->right;
        relation->right = left;
        relation->join = JOIN_LEFT;
    }
    if (relation->kind == REL_LIMIT)
        limit_recursion(relation);
    if (relation->kind == REL_PROJECT)
        drop_renames(normalizer, relation);
    return relation->kind == REL_PROJECT && !relation->exprs.count ? relation->input : relation;
}

bool normalize_query(Planner *planner)
{
    BoundQuery *query = planner->query;
    if (measure(query->result.relation, 0) > MAX_PLAN_HEIGHT)
        return error_set(planner->err, ERR_BIND, NO_SPAN,
                         "the query is nested too deeply: its plan has over %d levels", MAX_PLAN_HEIGHT);
    uint32_t column_count = planner->columns->types.count;
    Normalizer normalizer = { .planner = planner,
                              .original = ARENA_NEW(planner->arena, const Expr *, column_count),
                              .defined_at = ARENA_NEW(planner->arena, uint32_t, column_count) };
    SharedList list = planner_shared(planner);
    for (uint32_t i = 0; i < list.count; i++) {
        Shared *shared = list.items[i];
        if (shared->readers > 1 || shared->step.relation)
            normalize_branch(&normalizer, &shared->body);
        if (shared->step.relation)
            normalize_branch(&normalizer, &shared->step);
    }
    normalize_branch(&normalizer, &query->result);
    for (uint32_t i = 0; i < query->part_keys.count; i++)
        query->part_keys.items[i] = normalize_expr(&normalizer, query->part_keys.items[i]);
    for (uint32_t i = 0; i < query->order.count; i++)
        query->order.items[i].expr = normalize_expr(&normalizer, query->order.items[i].expr);
    return true;
}
