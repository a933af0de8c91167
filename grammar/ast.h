/* grammar/ast.h: a statement as it was written, in either dialect.
 *
 * Nothing is resolved here, and a tree does not change once parsed, so a view or a function can be bound any
 * number of times. Long lists (IN, AND, OR, UNION) are flat; whoever recurses counts its own depth. */
#pragma once

#include "base/error.h"
#include "base/settings.h"

typedef struct AstExpr AstExpr;
typedef struct AstQuery AstQuery;
typedef struct AstTable AstTable;
typedef ARRAY(AstExpr *) AstExprs;

typedef struct AstName {
    const char *text; /* NULL where a name is optional and absent. */
    Span span;
} AstName;

typedef ARRAY(AstName) AstNames;

typedef struct AstType {
    const char *text; /* Such as "decimal(8,2)"; NULL if none was given. */
    uint32_t list_depth;
    Span span;
} AstType;

/* A column of a table, or a parameter of a function. */
typedef struct AstField {
    AstName name;
    AstType type;
    bool not_null;
} AstField;

typedef ARRAY(AstField) AstFields;

/* `expr AS name`, and also `name = expr` in lists of options. */
typedef struct AstItem {
    AstExpr *expr;
    AstName name;
} AstItem;

typedef ARRAY(AstItem) AstItems;

typedef struct AstOrdering {
    AstExpr *expr; /* AST_STAR for ORDER BY ALL. */
    bool descending;
    Choice nulls_first;
} AstOrdering;

typedef ARRAY(AstOrdering) AstOrderings;

typedef enum AstEdgeKind {
    AST_UNBOUNDED_PRECEDING,
    AST_PRECEDING,
    AST_CURRENT_ROW,
    AST_FOLLOWING,
    AST_UNBOUNDED_FOLLOWING,
} AstEdgeKind;

typedef struct AstEdge {
    AstEdgeKind kind;
    AstExpr *distance;
} AstEdge;

typedef enum AstFrameUnit { AST_NO_FRAME, AST_ROWS, AST_RANGE, AST_GROUPS } AstFrameUnit;

typedef enum AstExclusion {
    AST_EXCLUDE_NOTHING,
    AST_EXCLUDE_CURRENT_ROW,
    AST_EXCLUDE_GROUP,
    AST_EXCLUDE_TIES
} AstExclusion;

typedef struct AstFrame {
    AstFrameUnit unit;
    AstEdge start, end;
    AstExclusion exclusion;
} AstFrame;

typedef struct AstWindow {
    AstName name, base; /* WINDOW name AS (base ...) */
    AstExprs partition;
    AstOrderings order;
    AstFrame frame;
} AstWindow;

typedef ARRAY(AstWindow *) AstWindows;

/* What may surround the arguments of an aggregate or a window function. */
typedef struct AstModifiers {
    bool distinct, ignore_nulls;
    AstOrderings order, within_group;
    AstExpr *filter;
    AstWindow *window;
    AstNames columns; /* Hive's `call AS (a, b)`. */
} AstModifiers;

typedef struct AstStar {
    AstExprs exclude; /* Columns. */
    AstItems replace, rename;
} AstStar;

typedef enum AstKind {
    AST_NULL,
    AST_TRUE,
    AST_FALSE,
    AST_NUMBER,    /* `text`, perhaps with a minus sign. */
    AST_STRING,    /* `text` and `length` */
    AST_PARAMETER, /* $text */
    AST_COLUMN,    /* [table.]text */
    AST_STAR,      /* [table.]* */
    AST_CALL,      /* text(args), which may be a user's function. */
    AST_OPERATOR,  /* `text` is its name in udf/expr.h. */
    AST_AND,
    AST_OR,
    AST_CASE,     /* when, then, ..., else */
    AST_CASE_OF,  /* operand, when, then, ..., else */
    AST_CAST,     /* The one argument, to `type`. */
    AST_TRY_CAST, /* Likewise. */
    AST_BETWEEN,  /* value, low, high */
    AST_IN,       /* value, item, ... */
    AST_ROW,      /* (a, b) */
    AST_SUBQUERY,
    AST_EXISTS,
    AST_LIST_QUERY, /* ARRAY(query) */
    AST_ANY,        /* args[0] text ANY (query) */
    AST_NAMED,      /* text = args[0], as an argument, within AST_STRUCT or among a PIVOT's values. */
    AST_LAMBDA,     /* body, parameter, ... */
    AST_STRUCT,     /* {name: value, ...} */
    AST_ROLLUP,     /* These three only in GROUP BY. */
    AST_CUBE,
    AST_GROUPING_SETS,
    AST_PIVOT_CELL, /* Made by the binder: a value, and the condition that the rows of its aggregates meet. */
} AstKind;

struct AstExpr {
    AstKind kind;
    uint32_t length;
    Span span;
    const char *text, *table;
    AstExprs args;
    union {
        AstQuery *query;
        const AstType *type;
        AstModifiers *modifiers; /* NULL for a plain call. */
        AstStar *star;
    };
};

typedef enum AstTableKind {
    AST_TABLE_NAME,
    AST_TABLE_PATH,
    AST_TABLE_CALL,
    AST_TABLE_QUERY,
    AST_TABLE_JOIN,
    AST_TABLE_PIVOT, /* Of `left`. */
} AstTableKind;

typedef enum AstJoinKind { AST_INNER, AST_LEFT, AST_RIGHT, AST_FULL, AST_SEMI, AST_ANTI } AstJoinKind;

typedef struct AstAlias {
    AstName name;
    AstNames columns;
} AstAlias;

typedef struct AstPivot {
    bool unpivots;
    AstItems on;
    AstItems aggregates; /* These two only for PIVOT. */
    AstExprs group_by;
    AstNames into; /* These two only for UNPIVOT: the column of names, then those of values. */
    bool keeps_nulls;
} AstPivot;

struct AstTable {
    AstTableKind kind;
    Span span;
    AstAlias alias;
    AstName name;  /* "table" or "database.table" */
    AstExpr *expr; /* The path, or the call. */
    bool ordinality;
    AstQuery *query;
    AstJoinKind join;
    AstTable *left, *right;
    bool natural, asof;
    AstExpr *on;
    AstExprs using; /* Columns. */
    const AstPivot *pivot;
};

typedef struct AstTransform {
    AstExpr *command;
    AstFields columns;
} AstTransform;

typedef struct AstSelect {
    bool distinct, group_by_all;
    AstExprs distinct_on;
    AstItems items;
    AstTransform *transform; /* The items are then its input. */
    AstTable *from;
    AstExpr *where, *having, *qualify;
    AstExprs group_by;
    AstExprs listed_keys; /* Those that Hive names before GROUPING SETS. */
    AstWindows windows;
} AstSelect;

typedef struct AstPartitioning {
    Span span;
    AstExprs keys, bounds;
    AstExpr *count;
} AstPartitioning;

/* The clauses that may follow any query. */
typedef struct AstTail {
    AstOrderings order, sort; /* ORDER BY; SORT BY */
    AstExprs distribute;
    AstPartitioning *partitioning;
    AstExpr *limit, *offset;
} AstTail;

static inline bool ast_tail_is_empty(const AstTail *tail)
{
    return !(tail->order.count || tail->sort.count || tail->distribute.count || tail->partitioning ||
             tail->limit || tail->offset);
}

typedef struct AstCte {
    AstAlias alias;
    AstQuery *query;
} AstCte;

typedef struct AstWith {
    ARRAY(AstCte) tables;
    bool recursive;
} AstWith;

typedef enum AstQueryKind {
    AST_SELECT,
    AST_VALUES,
    AST_UNION,
    AST_INTERSECT,
    AST_EXCEPT,
    AST_NESTED, /* The rest have one branch. */
    AST_DESCRIBE,
    AST_SUMMARIZE,
    AST_SHOW_TABLES, /* These two have none. */
    AST_SHOW_FUNCTIONS,
} AstQueryKind;

struct AstQuery {
    AstQueryKind kind;
    Span span;
    AstWith with;
    AstSelect *select;
    AstExprs rows; /* Each is an AST_ROW. */
    ARRAY(AstQuery *) branches;
    bool all, by_name;
    AstExpr *pattern; /* SHOW ... LIKE */
    AstTail tail;
};

/* Hive's clauses on where a table lies and how it is laid out. */
typedef struct AstStorage {
    bool is_hive, is_csv; /* The second is OpenCSVSerde. */
    AstExpr *location, *field_delimiter, *item_delimiter, *line_delimiter, *null_text;
    AstFields partition_columns;
    AstItems properties;
} AstStorage;

typedef enum AstStatementKind {
    STATEMENT_NOTHING, /* Accepted and needless here, as CREATE DATABASE is. */
    STATEMENT_QUERY,
    STATEMENT_CREATE_VIEW,
    STATEMENT_CREATE_TABLE,
    STATEMENT_CREATE_FUNCTION,
    STATEMENT_DROP_TABLE,
    STATEMENT_DROP_VIEW,
    STATEMENT_DROP_FUNCTION,
    STATEMENT_DROP_DATABASE,
    STATEMENT_INSERT,
    STATEMENT_INSERT_DIRECTORY,
    STATEMENT_COPY_TO,
    STATEMENT_COPY_FROM,
    STATEMENT_LOAD_DATA,
    STATEMENT_LOAD_PLUGIN,
    STATEMENT_REPAIR,
    STATEMENT_ADD_PARTITION,
    STATEMENT_DROP_PARTITION,
    STATEMENT_TRUNCATE,
    STATEMENT_SET_PROPERTIES,
    STATEMENT_USE,
    STATEMENT_SET,
} AstStatementKind;

typedef struct AstOverload {
    AstFields parameters;
    AstExpr *body;
} AstOverload;

typedef ARRAY(AstOverload) AstOverloads;

typedef struct AstStatement {
    AstStatementKind kind;
    Span span;
    Dialect dialect;
    AstName name;
    AstName model; /* CREATE TABLE ... LIKE */
    AstQuery *query;
    AstExpr *value; /* A path, or what SET assigns. */
    AstNames column_names;
    AstFields fields;
    AstOverloads overloads;
    AstStorage storage;
    AstItems options; /* Of COPY; or PARTITION (...). An option may have no value. */
    bool replace;     /* OR REPLACE, OVERWRITE */
    bool lenient;     /* IF EXISTS, IF NOT EXISTS */
    bool explain;
    AstItems explain_options;
    AstExprs mentions;         /* Every node that was first read as a column. */
    struct AstStatement *next; /* Hive's FROM ... INSERT ... INSERT ... is several statements. */
} AstStatement;
