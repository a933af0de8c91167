/* planner/rewrite/build.c: constructors for the expressions and relations that rewrites add. */
#include "planner/rewrite/build.h"

#define LABEL_BYTES 60

static void collect_shared(Planner *planner, Relation *relation, SharedList *list)
{
    for (uint32_t i = 0; i < relation_child_count(relation); i++)
        collect_shared(planner, *relation_child(relation, i), list);
    Shared *shared = relation->shared;
    if (relation->kind != REL_SHARED || shared->visit == planner->visit)
        return;
    shared->visit = planner->visit;
    collect_shared(planner, shared->body.relation, list);
    if (shared->step.relation)
        collect_shared(planner, shared->step.relation, list);
    ARRAY_PUSH(planner->arena, *list, shared);
}

SharedList planner_shared(Planner *planner)
{
    SharedList list = { 0 };
    planner->visit++;
    collect_shared(planner, planner->query->result.relation, &list);
    return list;
}

void rewrite_trees(Planner *planner, Rewrite rewrite)
{
    SharedList list = planner_shared(planner);
    for (uint32_t i = 0; i < list.count; i++) {
        Shared *shared = list.items[i];
        shared->body.relation = rewrite(planner, shared->body.relation);
        if (shared->step.relation)
            shared->step.relation = rewrite(planner, shared->step.relation);
    }
    planner->query->result.relation = rewrite(planner, planner->query->result.relation);
}

void rewrite_children(Planner *planner, Relation *relation, Rewrite rewrite)
{
    for (uint32_t i = 0; i < relation_child_count(relation); i++) {
        Relation **child = relation_child(relation, i);
        *child = rewrite(planner, *child);
    }
}

/* A rewrite that builds something ill-typed is our mistake, and there is no plan to go on with. */
static const void *built(const Planner *planner, const void *result)
{
    if (!result)
        fatal(planner->err->message);
    return result;
}

const Expr *build_column(Planner *planner, ColumnId id)
{
    return column_expr(planner->columns, id);
}

ExprList build_columns(Planner *planner, ColumnIds ids)
{
    ExprList exprs = { 0 };
    for (uint32_t i = 0; i < ids.count; i++)
        ARRAY_PUSH(planner->arena, exprs, build_column(planner, ids.items[i]));
    return exprs;
}

const Expr *build_null(Planner *planner, Type type)
{
    return expr_constant(planner->arena, value_null(type), NO_SPAN);
}

const Expr *build_unary(Planner *planner, const char *name, const Expr *a)
{
    return built(planner, expr_unary(planner->arena, name, a, a->span, planner->err));
}

const Expr *build_binary(Planner *planner, const char *name, const Expr *a, const Expr *b)
{
    return built(planner, expr_binary(planner->arena, name, a, b, a->span, planner->err));
}

const Expr *build_lazy(Planner *planner, ExprKind kind, ExprList args)
{
    if (args.count == 1)
        return args.items[0];
    return built(planner, expr_lazy(planner->arena, kind, args.items, args.count, NO_SPAN, planner->err));
}

const Expr *build_pair(Planner *planner, ExprKind kind, const Expr *a, const Expr *b)
{
    const Expr *args[] = { a, b };
    return build_lazy(planner, kind, (ExprList){ .items = args, .count = COUNT_OF(args) });
}

const Expr *build_if(Planner *planner, const Expr *condition, const Expr *then, const Expr *otherwise)
{
    const Expr *args[] = { condition, then, otherwise };
    return build_lazy(planner, EXPR_CASE, (ExprList){ .items = args, .count = COUNT_OF(args) });
}

const Expr *build_cast(Planner *planner, const Expr *expr, Type type)
{
    return built(planner, expr_cast(planner->arena, expr, type, CAST_STRICT, expr->span, planner->err));
}

ExprList build_list(Planner *planner, const Expr *only)
{
    ExprList list = { 0 };
    if (only)
        ARRAY_PUSH(planner->arena, list, only);
    return list;
}

ExprList build_same(Planner *planner, ColumnIds a, ColumnIds b)
{
    ExprList conditions = { 0 };
    for (uint32_t i = 0; i < a.count; i++) {
        const Expr *left = build_column(planner, a.items[i]), *right = build_column(planner, b.items[i]);
        ARRAY_PUSH(planner->arena, conditions, build_binary(planner, "is_not_distinct_from", left, right));
    }
    return conditions;
}

ColumnId column_like(Planner *planner, ColumnId id)
{
    return column_add(planner->columns, planner->columns->names.items[id], planner->columns->types.items[id]);
}

ColumnIds columns_like(Planner *planner, ColumnIds ids)
{
    ColumnIds fresh = { 0 };
    for (uint32_t i = 0; i < ids.count; i++)
        ARRAY_PUSH(planner->arena, fresh, column_like(planner, ids.items[i]));
    return fresh;
}

const char *expr_label(Planner *planner, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return planner->columns->names.items[expr->column];
    Buffer text = { 0 };
    expr_print(&text, expr, planner->columns->names.items);
    if (text.size > LABEL_BYTES) {
        text.size = LABEL_BYTES;
        while (((uint8_t)text.data[text.size] & 0xC0) == 0x80) /* Do not cut a character. */
            text.size--;
        buffer_append_string(&text, "...");
    }
    const char *label = arena_strdup(planner->arena, buffer_string(&text));
    buffer_free(&text);
    return label;
}

BoundAggregate build_aggregate(Planner *planner, const char *name, const Expr *arg)
{
    BoundAggregate bound = { .args = build_list(planner, arg) };
    bound.aggregate =
        built(planner, aggregate_bind(planner->arena, name, &bound.args, NO_SPAN, planner->err));
    return bound;
}

const Expr *aggregate_of_nothing(Planner *planner, const Aggregate *aggregate)
{
    Vector result;
    void *state = arena_zalloc(planner->arena, aggregate->state_size);
    if (aggregate_finish(aggregate, state, 1, planner->arena, &result, planner->err))
        return expr_constant(planner->arena, vector_get(&result, 0), NO_SPAN);
    planner->failed = true;
    return build_null(planner, aggregate->type);
}

Relation *build_node(Planner *planner, RelationKind kind, Relation *input)
{
    Relation *relation = relation_new(planner->arena, kind, input, input ? input->span : NO_SPAN);
    relation->rows = input ? input->rows : 0;
    return relation;
}

Relation *build_filter(Planner *planner, Relation *input, ExprList conjuncts)
{
    if (!conjuncts.count)
        return input;
    Relation *filter = build_node(planner, REL_FILTER, input);
    filter->exprs = conjuncts;
    return filter;
}

Relation *build_join(Planner *planner, JoinKind kind, Relation *left, Relation *right, ExprList conditions)
{
    Relation *join = build_node(planner, REL_JOIN, left);
    join->join = kind;
    join->right = right;
    join->exprs = conditions;
    return join;
}

Relation *build_grouping(Planner *planner, Relation *input, ExprList keys)
{
    Relation *grouping = build_node(planner, REL_AGGREGATE, input);
    for (uint32_t i = 0; i < keys.count; i++) {
        ColumnId id = column_add(planner->columns, expr_label(planner, keys.items[i]), keys.items[i]->type);
        aggregate_insert_key(planner, grouping, i, id, keys.items[i]);
    }
    return grouping;
}

void project_define(Planner *planner, Relation *project, ColumnId id, const Expr *expr)
{
    ARRAY_PUSH(planner->arena, project->defines, id);
    ARRAY_PUSH(planner->arena, project->exprs, expr);
}

ColumnId project_add(Planner *planner, Relation *project, const char *name, const Expr *expr)
{
    ColumnId id = column_add(planner->columns, name, expr->type);
    project_define(planner, project, id, expr);
    return id;
}

ColumnId aggregate_add(Planner *planner, Relation *grouping, BoundAggregate aggregate)
{
    const char *arg = aggregate.args.count ? expr_label(planner, aggregate.args.items[0]) : "*";
    const char *name = arena_printf(planner->arena, "%s(%s)", aggregate.aggregate->name, arg);
    ColumnId id = column_add(planner->columns, name, aggregate.aggregate->type);
    ARRAY_PUSH(planner->arena, grouping->aggregates, aggregate);
    ARRAY_PUSH(planner->arena, grouping->defines, id);
    return id;
}

void aggregate_insert_key(Planner *planner, Relation *grouping, uint32_t at, ColumnId id, const Expr *key)
{
    project_define(planner, grouping, id, key);
    for (uint32_t i = grouping->defines.count - 1; i > at; i--)
        grouping->defines.items[i] = grouping->defines.items[i - 1];
    for (uint32_t i = grouping->exprs.count - 1; i > at; i--)
        grouping->exprs.items[i] = grouping->exprs.items[i - 1];
    grouping->defines.items[at] = id;
    grouping->exprs.items[at] = key;
}

ColumnId relation_compute(Planner *planner, Relation **relation, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return expr->column;
    *relation = build_node(planner, REL_PROJECT, *relation);
    return project_add(planner, *relation, expr_label(planner, expr), expr);
}

ColumnId relation_add_window(Planner *planner, Relation **relation, const char *name, const Expr *arg,
                             ExprList partition, Orderings order)
{
    BoundWindow window = { .args = build_list(planner, arg), .partition = partition, .order = order };
    if (!window_bind(planner->arena, name, &window.args, NO_SPAN, &window.function, planner->err))
        fatal(planner->err->message);
    ColumnId id = column_add(planner->columns, name, window.function.type);
    *relation = build_node(planner, REL_WINDOW, *relation);
    ARRAY_PUSH(planner->arena, (*relation)->windows, window);
    ARRAY_PUSH(planner->arena, (*relation)->defines, id);
    relation_unshare(planner->arena, *relation);
    return id;
}

Shared *build_shared(Planner *planner, const char *name, Relation *body)
{
    Shared *shared = ARENA_NEW(planner->arena, Shared, 1);
    shared->name = name;
    shared->body = (Branch){ body, relation_columns(planner->arena, body) };
    return shared;
}

Relation *build_reader(Planner *planner, Shared *shared, ColumnIds defines)
{
    Relation *reader = build_node(planner, REL_SHARED, NULL);
    reader->shared = shared;
    reader->name = shared->name;
    reader->defines = defines;
    relation_unshare(planner->arena, reader);
    return reader;
}

/* Reading a file again costs less than keeping its rows, unless a filter has dropped most of them. */
static bool is_plain_scan(const Relation *relation)
{
    for (; relation->kind == REL_PROJECT; relation = relation->input)
        for (uint32_t i = 0; i < relation->exprs.count; i++)
            if (expr_is_volatile(relation->exprs.items[i]))
                return false;
    return relation->kind == REL_FILES || relation->kind == REL_STORED || relation->kind == REL_RANGE ||
           relation->kind == REL_SHARED || relation->kind == REL_WORKING;
}

static Relation *copy_scan(Planner *planner, const Relation *relation)
{
    Relation *copy = arena_copy(planner->arena, relation, sizeof *relation);
    relation_unshare(planner->arena, copy);
    if (copy->input)
        copy->input = copy_scan(planner, copy->input);
    return copy;
}

Relation *relation_twice(Planner *planner, Relation **relation)
{
    if (!is_plain_scan(*relation)) {
        Shared *shared = build_shared(planner, NULL, *relation);
        *relation = build_reader(planner, shared, shared->body.columns);
        (*relation)->rows = shared->body.relation->rows;
    }
    return copy_scan(planner, *relation);
}

bool at_most_one_row(const Relation *relation)
{
    switch (relation->kind) {
    case REL_VALUES:
    case REL_RANGE:
    case REL_STORED:
        return relation->row_count <= 1;
    case REL_SHARED:
        return !relation->shared->step.relation && at_most_one_row(relation->shared->body.relation);
    case REL_AGGREGATE:
        return !relation->exprs.count || at_most_one_row(relation->input);
    case REL_LIMIT:
        return relation->limit <= 1 || at_most_one_row(relation->input);
    case REL_FILTER:
    case REL_PROJECT:
    case REL_WINDOW:
    case REL_SORT:
        return at_most_one_row(relation->input);
    default:
        return false;
    }
}
