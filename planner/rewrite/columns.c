/* planner/rewrite/columns.c: sets are sorted arrays, so that their cost follows their size and not the number
 * of columns in the statement. */
#include "planner/rewrite/columns.h"

#include <stdlib.h>

#define ARRAY_UNSHARE(arena, array)                                                                          \
    ((array).capacity = (array).count,                                                                       \
     (array).items =                                                                                         \
         (array).count ? arena_copy(arena, (array).items, (array).count * sizeof *(array).items) : NULL)

static void ids_append(Arena *arena, ColumnIds *ids, ColumnIds more)
{
    for (uint32_t i = 0; i < more.count; i++)
        ARRAY_PUSH(arena, *ids, more.items[i]);
}

ColumnIds ids_concat(Arena *arena, ColumnIds a, ColumnIds b)
{
    ARRAY_UNSHARE(arena, a);
    ids_append(arena, &a, b);
    return a;
}

static int compare_ids(const void *a, const void *b)
{
    ColumnId left = *(const ColumnId *)a, right = *(const ColumnId *)b;
    return (left > right) - (left < right);
}

static ColumnSet sort_in_place(ColumnIds ids)
{
    if (ids.count > 1)
        qsort(ids.items, ids.count, sizeof *ids.items, compare_ids);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < ids.count; i++)
        if (!kept || ids.items[kept - 1] != ids.items[i])
            ids.items[kept++] = ids.items[i];
    ids.count = ids.capacity = kept;
    return ids;
}

ColumnSet set_of(Arena *arena, ColumnIds ids)
{
    ARRAY_UNSHARE(arena, ids);
    return sort_in_place(ids);
}

ColumnSet set_union(Arena *arena, ColumnIds a, ColumnIds b)
{
    return sort_in_place(ids_concat(arena, a, b));
}

ColumnIds ids_within(Arena *arena, ColumnIds ids, ColumnSet set)
{
    ColumnIds kept = { 0 };
    for (uint32_t i = 0; i < ids.count; i++)
        if (set_has(set, ids.items[i]))
            ARRAY_PUSH(arena, kept, ids.items[i]);
    return kept;
}

uint32_t set_index(ColumnSet set, ColumnId id)
{
    const ColumnId *found = set.count ? bsearch(&id, set.items, set.count, sizeof id, compare_ids) : NULL;
    return found ? (uint32_t)(found - set.items) : NO_COLUMN;
}

ExprList exprs_concat(Arena *arena, ExprList a, ExprList b)
{
    ARRAY_UNSHARE(arena, a);
    for (uint32_t i = 0; i < b.count; i++)
        ARRAY_PUSH(arena, a, b.items[i]);
    return a;
}

void expr_add_columns(Arena *arena, const Expr *expr, ColumnIds *ids)
{
    if (expr->kind == EXPR_COLUMN)
        ARRAY_PUSH(arena, *ids, expr->column);
    for (uint32_t i = 0; i < expr->arg_count; i++)
        if (expr->args[i]->reads_column)
            expr_add_columns(arena, expr->args[i], ids);
}

ColumnSet expr_columns(Arena *arena, const Expr *expr)
{
    ColumnIds ids = { 0 };
    expr_add_columns(arena, expr, &ids);
    return sort_in_place(ids);
}

static bool reads_a_column(const Expr *expr, ColumnSet set, bool inside)
{
    if (expr->kind == EXPR_COLUMN)
        return set_has(set, expr->column) == inside;
    for (uint32_t i = 0; i < expr->arg_count; i++)
        if (expr->args[i]->reads_column && reads_a_column(expr->args[i], set, inside))
            return true;
    return false;
}

bool expr_reads_any(const Expr *expr, ColumnSet set)
{
    return reads_a_column(expr, set, true);
}

bool expr_reads_only(const Expr *expr, ColumnSet set)
{
    return !reads_a_column(expr, set, false);
}

const Expr *expr_replace(Arena *arena, const Expr *expr, ColumnReplacer replacer, const void *context)
{
    if (!expr->reads_column)
        return expr;
    if (expr->kind == EXPR_COLUMN) {
        const Expr *replacement = replacer(context, expr);
        return replacement ? replacement : expr;
    }
    const Expr **args = NULL;
    for (uint32_t i = 0; i < expr->arg_count; i++) {
        const Expr *arg = expr_replace(arena, expr->args[i], replacer, context);
        if (!args && arg != expr->args[i])
            args = arena_copy(arena, expr->args, expr->arg_count * sizeof(const Expr *));
        if (args)
            args[i] = arg;
    }
    return args ? expr_with_args(arena, expr, args) : expr;
}

Substitution substitution_new(Arena *arena, ColumnIds columns, const Expr *const *values)
{
    Substitution substitution = { set_of(arena, columns), ARENA_NEW(arena, const Expr *, columns.count) };
    for (uint32_t i = 0; i < columns.count; i++)
        substitution.values[set_index(substitution.columns, columns.items[i])] = values[i];
    return substitution;
}

static const Expr *substituted(const void *context, const Expr *column)
{
    const Substitution *substitution = context;
    uint32_t index = set_index(substitution->columns, column->column);
    return index == NO_COLUMN ? NULL : substitution->values[index];
}

const Expr *expr_substitute(Arena *arena, const Expr *expr, const Substitution *substitution)
{
    return expr_replace(arena, expr, substituted, substitution);
}

uint32_t relation_child_count(const Relation *relation)
{
    if (relation->kind == REL_SET)
        return relation->branches.count;
    return (relation->input != NULL) + (relation->right != NULL);
}

Relation **relation_child(Relation *relation, uint32_t index)
{
    if (relation->kind == REL_SET)
        return &relation->branches.items[index].relation;
    return index ? &relation->right : &relation->input;
}

static void add_slot(Arena *arena, ExprSlots *slots, const Expr **slot)
{
    if (*slot)
        ARRAY_PUSH(arena, *slots, slot);
}

static void add_list_slots(Arena *arena, ExprSlots *slots, ExprList exprs, Orderings order)
{
    for (uint32_t i = 0; i < exprs.count; i++)
        add_slot(arena, slots, &exprs.items[i]);
    for (uint32_t i = 0; i < order.count; i++)
        add_slot(arena, slots, &order.items[i].expr);
}

ExprSlots relation_expr_slots(Arena *arena, Relation *relation)
{
    ExprSlots slots = { 0 };
    add_list_slots(arena, &slots, relation->exprs, relation->order);
    add_slot(arena, &slots, &relation->any);
    add_slot(arena, &slots, &relation->guard);
    for (uint32_t i = 0; i < relation->aggregates.count; i++) {
        BoundAggregate *aggregate = &relation->aggregates.items[i];
        add_list_slots(arena, &slots, aggregate->args, aggregate->order);
        add_slot(arena, &slots, &aggregate->filter);
    }
    for (uint32_t i = 0; i < relation->windows.count; i++) {
        BoundWindow *window = &relation->windows.items[i];
        add_list_slots(arena, &slots, window->partition, window->order);
        add_list_slots(arena, &slots, window->args, (Orderings){ 0 });
        add_slot(arena, &slots, &window->filter);
        add_slot(arena, &slots, &window->start);
        add_slot(arena, &slots, &window->end);
    }
    return slots;
}

void relation_unshare(Arena *arena, Relation *relation)
{
    ARRAY_UNSHARE(arena, relation->defines);
    ARRAY_UNSHARE(arena, relation->exprs);
    ARRAY_UNSHARE(arena, relation->scan_columns);
    ARRAY_UNSHARE(arena, relation->order);
    ARRAY_UNSHARE(arena, relation->branches);
    for (uint32_t i = 0; i < relation->branches.count; i++)
        ARRAY_UNSHARE(arena, relation->branches.items[i].columns);
    ARRAY_UNSHARE(arena, relation->aggregates);
    for (uint32_t i = 0; i < relation->aggregates.count; i++) {
        ARRAY_UNSHARE(arena, relation->aggregates.items[i].args);
        ARRAY_UNSHARE(arena, relation->aggregates.items[i].order);
    }
    ARRAY_UNSHARE(arena, relation->windows);
    for (uint32_t i = 0; i < relation->windows.count; i++) {
        ARRAY_UNSHARE(arena, relation->windows.items[i].args);
        ARRAY_UNSHARE(arena, relation->windows.items[i].partition);
        ARRAY_UNSHARE(arena, relation->windows.items[i].order);
    }
}

bool join_yields_right(JoinKind kind)
{
    return kind != JOIN_SEMI && kind != JOIN_ANTI && kind != JOIN_MARK;
}

bool relation_passes_input(const Relation *relation)
{
    return relation->input && relation->kind != REL_AGGREGATE && relation->kind != REL_TRANSFORM &&
           relation->kind != REL_SET;
}

static void add_yielded(Arena *arena, const Relation *relation, ColumnIds *ids)
{
    if (relation_passes_input(relation))
        add_yielded(arena, relation->input, ids);
    if (relation->kind == REL_JOIN && join_yields_right(relation->join))
        add_yielded(arena, relation->right, ids);
    ids_append(arena, ids, relation->defines);
}

ColumnSet relation_columns(Arena *arena, const Relation *relation)
{
    ColumnIds ids = { 0 };
    add_yielded(arena, relation, &ids);
    return sort_in_place(ids);
}

static void add_read(Arena *arena, Relation *relation, bool whole_tree, ColumnIds *ids)
{
    ExprSlots slots = relation_expr_slots(arena, relation);
    for (uint32_t i = 0; i < slots.count; i++)
        expr_add_columns(arena, *slots.items[i], ids);
    for (uint32_t i = 0; i < relation->keys.count; i++) {
        ARRAY_PUSH(arena, *ids, relation->keys.items[i].left);
        ARRAY_PUSH(arena, *ids, relation->keys.items[i].right);
    }
    for (uint32_t i = 0; whole_tree && i < relation_child_count(relation); i++)
        add_read(arena, *relation_child(relation, i), true, ids);
}

ColumnSet node_reads(Arena *arena, Relation *relation)
{
    ColumnIds ids = { 0 };
    add_read(arena, relation, false, &ids);
    return sort_in_place(ids);
}

ColumnSet tree_reads(Arena *arena, Relation *relation)
{
    ColumnIds ids = { 0 };
    add_read(arena, relation, true, &ids);
    return sort_in_place(ids);
}

bool tree_reads_any(Arena *arena, Relation *relation, ColumnSet set)
{
    ExprSlots slots = relation_expr_slots(arena, relation);
    for (uint32_t i = 0; i < slots.count; i++)
        if (expr_reads_any(*slots.items[i], set))
            return true;
    for (uint32_t i = 0; i < relation_child_count(relation); i++)
        if (tree_reads_any(arena, *relation_child(relation, i), set))
            return true;
    return false;
}
