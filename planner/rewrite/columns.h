/* planner/rewrite/columns.h: sets of columns, and the columns that expressions and relations read and yield.
 * A set never changes once made. */
#pragma once

#include "planner/relation.h"

ColumnIds ids_concat(Arena *arena, ColumnIds a, ColumnIds b);
ColumnSet set_of(Arena *arena, ColumnIds ids);
ColumnSet set_union(Arena *arena, ColumnIds a, ColumnIds b);
ColumnIds ids_within(Arena *arena, ColumnIds ids, ColumnSet set); /* Keeps their order. */
uint32_t set_index(ColumnSet set, ColumnId id);                   /* NO_COLUMN if it is absent. */

static inline bool set_has(ColumnSet set, ColumnId id)
{
    return set_index(set, id) != NO_COLUMN;
}

ExprList exprs_concat(Arena *arena, ExprList a, ExprList b);
void expr_add_columns(Arena *arena, const Expr *expr, ColumnIds *ids);
ColumnSet expr_columns(Arena *arena, const Expr *expr);
bool expr_reads_any(const Expr *expr, ColumnSet set);
bool expr_reads_only(const Expr *expr, ColumnSet set);

/* Gives what a column is to become, or NULL to leave it. */
typedef const Expr *(*ColumnReplacer)(const void *context, const Expr *column);

const Expr *expr_replace(Arena *arena, const Expr *expr, ColumnReplacer replacer, const void *context);

/* columns.items[i] stands for values[i]. */
typedef struct Substitution {
    ColumnSet columns;
    const Expr **values;
} Substitution;

Substitution substitution_new(Arena *arena, ColumnIds columns, const Expr *const *values);
const Expr *expr_substitute(Arena *arena, const Expr *expr, const Substitution *substitution);

/* A node's inputs. The body of a Shared is a tree of its own, and no node's child. */
uint32_t relation_child_count(const Relation *relation);
Relation **relation_child(Relation *relation, uint32_t index);

typedef ARRAY(const Expr **) ExprSlots;

/* Where the node keeps each of its expressions, so that they can be read or replaced. */
ExprSlots relation_expr_slots(Arena *arena, Relation *relation);
/* Gives the node lists of its own, so that changing it changes no other. */
void relation_unshare(Arena *arena, Relation *relation);

bool join_yields_right(JoinKind kind);
bool relation_passes_input(const Relation *relation); /* It yields its input's columns too. */
ColumnSet relation_columns(Arena *arena, const Relation *relation);
ColumnSet node_reads(Arena *arena, Relation *relation); /* In its own expressions and keys. */
ColumnSet tree_reads(Arena *arena, Relation *relation);
bool tree_reads_any(Arena *arena, Relation *relation, ColumnSet set);
