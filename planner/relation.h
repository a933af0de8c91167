/* planner/relation.h: the relational plan, which the binder builds and the rewrites change in place.
 *
 * Every column has an id that is unique in its statement, and an Expr names columns by id. A node passes its
 * input's columns on unless it says otherwise, and `defines` lists those that it adds. On the right of a
 * dependent join, expressions may name the left side's columns: that is all there is to correlation. Rows
 * keep their order through every node but an aggregate (key order), a sort, a window and a join. */
#pragma once

#include "planner/plan.h"

typedef uint32_t ColumnId;
typedef ARRAY(ColumnId) ColumnIds;
typedef ColumnIds ColumnSet; /* Ascending, each once. */

/* The statement's columns, indexed by ColumnId. */
typedef struct ColumnTable {
    Arena *arena;
    ARRAY(Type) types;
    ARRAY(const char *) names;
} ColumnTable;

static inline ColumnId column_add(ColumnTable *table, const char *name, Type type)
{
    ARRAY_PUSH(table->arena, table->types, type);
    ARRAY_PUSH(table->arena, table->names, name);
    return table->types.count - 1;
}

static inline const Expr *column_expr(const ColumnTable *table, ColumnId id)
{
    return expr_column(table->arena, id, table->types.items[id], NO_SPAN);
}

typedef enum RelationKind {
    REL_FILES,  /* Defines a column for each of `scan_columns`. */
    REL_STORED, /* Defines a column for each of the stored table's. */
    REL_VALUES, /* `row_count` rows of `exprs`, row by row, which read no column. May define none. */
    REL_RANGE,
    REL_SHARED,  /* Reads `shared`, defining a column for each of its own. */
    REL_WORKING, /* Within the step of the recursive `shared`: the last round's rows. */
    REL_FILTER,  /* All of `exprs` hold. */
    REL_PROJECT, /* Adds a column for each of `exprs`. Pruning drops those that nothing reads. */
    REL_UNNEST,  /* Adds an element of each of the lists `exprs`, then the ordinal if asked for. */
    REL_TABLE_FUNCTION,
    REL_TRANSFORM, /* Sends `exprs` to `command`. Yields only what it defines, all TEXT. */
    /* Yields only what it defines: a column for each key in `exprs`, one for each aggregate, and with
     * grouping sets a BIGINT: the index of the row's set. */
    REL_AGGREGATE,
    REL_WINDOW, /* Adds a column for each of `windows`. */
    REL_JOIN,   /* `exprs` are the conditions. JOIN_MARK defines the mark; it, SEMI and ANTI yield no right
                   column. */
    REL_SET,    /* Yields only what it defines. The branches have those types already. */
    REL_SORT,
    REL_LIMIT,
    REL_EXPAND, /* Made by the rewrites: yields each row once for every defines.count of `exprs`. */
} RelationKind;

typedef enum SetKind { SET_UNION, SET_INTERSECT, SET_EXCEPT } SetKind;

typedef struct Relation Relation;

typedef struct Ordering {
    const Expr *expr;
    SortOrder order;
} Ordering;

typedef ARRAY(Ordering) Orderings;

typedef struct BoundAggregate {
    const Aggregate *aggregate;
    ExprList args;
    const Expr *filter; /* May be NULL. */
    bool distinct;
    Orderings order;
} BoundAggregate;

/* Leaves `bound` without DISTINCT or ORDER BY, as an aggregate that keeps its group's rows to apply them. */
void aggregate_collect_rows(Arena *arena, BoundAggregate *bound);

/* A volatile expression is not even the same as itself. Either Expr may be NULL. */
bool same_value(const Expr *a, const Expr *b);
bool same_values(ExprList a, ExprList b);
bool same_order(Orderings a, Orderings b);

typedef struct BoundWindow {
    WindowFunction function;
    ExprList args, partition;
    Orderings order;
    const Expr *filter, *start, *end; /* As in WindowCall; NULL if there is none. */
} BoundWindow;

/* A relation, and which of its columns are meant, in order. One may be named twice. */
typedef struct Branch {
    Relation *relation;
    ColumnIds columns;
} Branch;

/* A common table expression that reads no outer column. The rewrites inline one that is read only once. */
typedef struct Shared {
    const char *name;
    Branch body;
    Branch step;   /* If it is recursive; `body` is then the seed. */
    bool distinct; /* UNION, not UNION ALL, joins the two. */

    /* The rest belongs to the rewrites and the lowering. */
    uint32_t readers, height, visit;
    uint64_t limit; /* If not 0, its only reader takes no more rows than this. */
    ColumnSet needed;
    bool is_lowered, varies;
    DatasetId dataset, working;
} Shared;

struct Relation {
    RelationKind kind;
    Span span;
    Relation *input, *right;
    ColumnIds defines;
    ExprList exprs;
    const char *name; /* Of a table, for EXPLAIN. */

    Source *source;
    ARRAY(ScanColumn) scan_columns;
    const Dataset *stored;
    DistinctCounts distinct; /* REL_STORED */
    uint64_t row_count;      /* REL_STORED, REL_VALUES, REL_RANGE */
    int64_t start, step;
    Shared *shared;

    bool outer, ordinal; /* REL_UNNEST */
    const TableCall *call;
    const char *command;

    ARRAY(BoundAggregate) aggregates;
    ARRAY(Positions) grouping_sets; /* Indexes into `exprs`; none for a plain GROUP BY. */
    ARRAY(BoundWindow) windows;

    JoinKind join;
    bool asof;      /* Only the nearest right row matches. */
    bool dependent; /* The right side may read the left's columns: a subquery, or LATERAL. */
    /* JOIN_MARK for `x IN (...)` and `x op ANY (...)`: the comparison of the two sides. The mark is then
     * SQL's three-valued OR of it over the matching rows. NULL for EXISTS. */
    const Expr *any;
    /* A subquery within CASE or its like: true for the left rows that read its result. The others must not
     * make it fail. May be NULL. */
    const Expr *guard;

    SetKind set;
    bool all;
    ARRAY(Branch) branches; /* Any number for a union; else two. */

    Orderings order;
    uint32_t group_keys; /* REL_SORT for DISTRIBUTE BY: rows equal on this many leading keys share a task. */
    uint64_t offset, limit; /* On REL_WINDOW, only the first `limit` rows of a partition are wanted. */

    /* The rest is filled in by the rewrites. */
    ColumnSet needed;      /* The columns that are read further up. */
    double rows;           /* An estimate. */
    Positions files;       /* REL_FILES: those left after pruning. */
    bool reads_all;        /* REL_WORKING: the rows of every round so far. */
    SortOrder *key_orders; /* REL_AGGREGATE, if not all ascending. Its `order` sorts each group's rows. */
    bool any_order;        /* REL_AGGREGATE: nothing depends on the order of its groups. */
    ARRAY(JoinKey) keys;   /* REL_JOIN: ids of equal columns, taken out of `exprs`. */
    JoinBounds bounds;     /* REL_JOIN: ids of columns that `exprs` compare. */
    bool broadcast;
};

static inline Relation *relation_new(Arena *arena, RelationKind kind, Relation *input, Span span)
{
    Relation *relation = ARENA_NEW(arena, Relation, 1);
    *relation = (Relation){ .kind = kind, .input = input, .span = span, .limit = NO_LIMIT };
    return relation;
}

typedef enum PartitionForm {
    PARTS_NONE,
    PARTS_NUMBERED, /* keys[0] is the part itself: a BIGINT from 0 to count - 1, never NULL. */
    PARTS_RANKED,   /* The part follows from the keys' rank among their distinct values. */
    PARTS_FOLDERS,
} PartitionForm;

/* A whole query. With PARTITION BY, the outermost ORDER BY and LIMIT are kept here, out of the tree, since
 * they apply within and across the parts. */
typedef struct BoundQuery {
    ColumnTable *columns;
    Branch result;
    const char *const *names;
    PartitionForm form;
    uint32_t part_count;
    ExprList part_keys;
    const char *const *folder_names;
    const char *partitioning;       /* The clause in words. */
    const char *const *part_labels; /* The values of each part in words, where the clause tells; else NULL. */
    Orderings order;
    uint64_t offset, limit;
} BoundQuery;
