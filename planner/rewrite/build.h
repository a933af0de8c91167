/* planner/rewrite/build.h: the state that the rewrites share, and constructors for what they build.
 *
 * A rewrite may give two separate subtrees the same column ids, as long as no node sees both. */
#pragma once

#include "planner/planner.h"
#include "planner/rewrite/columns.h"

/* Estimates for a column, from where it is defined. Zero if unknown. */
typedef struct ColumnFacts {
    double distinct, table_rows;
} ColumnFacts;

typedef struct Planner {
    Arena *arena;
    ColumnTable *columns;
    BoundQuery *query;
    const PlanOptions *options;
    Error *err;
    bool failed; /* With `err` filled in. The tree stays well formed, so a pass runs to its end. */
    uint32_t visit;
    ARRAY(ColumnFacts) facts;
} Planner;

typedef ARRAY(Shared *) SharedList;
typedef Relation *(*Rewrite)(Planner *planner, Relation *relation);

SharedList planner_shared(Planner *planner); /* Each after those that it reads. */
/* Rewrites the tree of each Shared, and then the query's. */
void rewrite_trees(Planner *planner, Rewrite rewrite);
void rewrite_children(Planner *planner, Relation *relation, Rewrite rewrite);

/* These are for arguments that are known to have the right types. */
const Expr *build_column(Planner *planner, ColumnId id);
ExprList build_columns(Planner *planner, ColumnIds ids);
const Expr *build_null(Planner *planner, Type type);
const Expr *build_unary(Planner *planner, const char *name, const Expr *a);
const Expr *build_binary(Planner *planner, const char *name, const Expr *a, const Expr *b);
const Expr *build_lazy(Planner *planner, ExprKind kind, ExprList args);
const Expr *build_pair(Planner *planner, ExprKind kind, const Expr *a, const Expr *b);
const Expr *build_if(Planner *planner, const Expr *condition, const Expr *then, const Expr *otherwise);
const Expr *build_cast(Planner *planner, const Expr *expr, Type type);
ExprList build_list(Planner *planner, const Expr *only);
/* That the columns are pairwise equal, NULLs too. */
ExprList build_same(Planner *planner, ColumnIds a, ColumnIds b);

ColumnId column_like(Planner *planner, ColumnId id); /* A new column of the same name and type. */
ColumnIds columns_like(Planner *planner, ColumnIds ids);
const char *expr_label(Planner *planner, const Expr *expr); /* Its SQL, shortened to serve as a name. */

/* An aggregate of at most one argument; `arg` is NULL for count(*). */
BoundAggregate build_aggregate(Planner *planner, const char *name, const Expr *arg);
const Expr *aggregate_of_nothing(Planner *planner, const Aggregate *aggregate);

Relation *build_node(Planner *planner, RelationKind kind, Relation *input);
/* `input` if there are none. */
Relation *build_filter(Planner *planner, Relation *input, ExprList conjuncts);
Relation *build_join(Planner *planner, JoinKind kind, Relation *left, Relation *right, ExprList conditions);
/* Groups by `keys`, for which it defines new columns. */
Relation *build_grouping(Planner *planner, Relation *input, ExprList keys);

/* Each adds a column to a node of its kind. */
void project_define(Planner *planner, Relation *project, ColumnId id, const Expr *expr);
ColumnId project_add(Planner *planner, Relation *project, const char *name, const Expr *expr);
ColumnId aggregate_add(Planner *planner, Relation *grouping, BoundAggregate aggregate);
void aggregate_insert_key(Planner *planner, Relation *grouping, uint32_t at, ColumnId id, const Expr *key);
/* A column that holds `expr`, for which a projection is put on top of *relation if need be. */
ColumnId relation_compute(Planner *planner, Relation **relation, const Expr *expr);
/* Puts a window function of at most one argument on top of *relation. */
ColumnId relation_add_window(Planner *planner, Relation **relation, const char *name, const Expr *arg,
                             ExprList partition, Orderings order);

Shared *build_shared(Planner *planner, const char *name, Relation *body);
Relation *build_reader(Planner *planner, Shared *shared, ColumnIds defines);
/* A second relation with the rows and column ids of *relation, which reads no outer column. A plain scan is
 * repeated; anything else is computed once, and *relation becomes its other reader. */
Relation *relation_twice(Planner *planner, Relation **relation);
bool at_most_one_row(const Relation *relation);
