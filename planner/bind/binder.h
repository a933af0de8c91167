/* planner/bind/binder.h: from a syntax tree to a relational plan. Private to this folder.
 *
 * An expression is bound over the columns of its FROM clause. What cannot be an Expr (an aggregate, a window,
 * a subquery, an unnest) is set aside and stands in the Expr as a new column. The SELECT then stacks those in
 * SQL's order, and rewrites whatever lies above the aggregate in terms of its keys:
 *
 *     FROM -> WHERE -> aggregate -> HAVING -> windows -> QUALIFY -> items -> DISTINCT -> ORDER BY -> LIMIT
 *
 * Functions return NULL or false once they have filled the binder's error. */
#pragma once

#include "base/names.h"
#include "planner/bind/definitions.h"

typedef struct Context Context;
typedef struct Cte Cte;
typedef struct Frame Frame;
typedef struct LambdaScope LambdaScope;

typedef struct ColumnFacts {
    const SourceColumn *origin; /* If it is a file's column, unchanged. */
    const Expr *definition;     /* If it is computed. */
} ColumnFacts;

typedef struct Binder {
    Catalog *catalog;
    Arena *arena;
    Error *err;
    ColumnTable *columns;
    ARRAY(ColumnFacts) facts; /* By ColumnId. */
    NameList used_names;
    uint32_t depth;
    uint64_t work, work_limit; /* Views and functions that use each other twice grow exponentially. */
    uint32_t working_reads;    /* Of recursive tables whose step is being bound. */
    uint32_t answers_used;     /* Of the catalog's. */
    BoundQuery *question;      /* What binding stopped for, in place of an error: see questions.c. */
    const char *question_subject;
} Binder;

typedef struct ScopeColumn {
    const char *table, *name;
    uint64_t hash; /* Of the name. */
    ColumnId id;
    bool hidden;         /* From `*`. */
    bool only_qualified; /* USING has merged it into another. */
} ScopeColumn;

/* A relation, and the names of its columns. */
typedef struct Rows {
    Relation *relation;
    ARRAY(ScopeColumn) columns;
} Rows;

/* What a subquery reads of the query around it: ids[i] stands for exprs[i], and is often just that column. */
typedef struct Imports {
    ColumnIds ids;
    ExprList exprs;
} Imports;

/* A link from a subquery to what surrounds it. */
typedef struct Outer {
    const Context *context; /* NULL for a link that only records being crossed. */
    struct Outer *next;
    Imports imports;
    bool crossed; /* A name was found here or further out. */
} Outer;

/* A join, projection or unnest that defines a column for an expression, and still lacks its input. */
typedef struct Step {
    Relation *relation;
    Imports imports;
    ColumnId column;
} Step;

typedef ARRAY(Step) Steps;

typedef struct Item {
    const AstExpr *ast; /* NULL for a column that `*` stands for. */
    const char *name;
    uint64_t hash; /* Of the name. */
    bool has_alias, has_aggregate;
    const ScopeColumn *column; /* That column, */
    const Expr *source;        /* and its value. */
    const Expr *expr;
    const Expr *key; /* The column of the group key that it is, if GROUP BY names it. */
} Item;

typedef ARRAY(Item) Items;

/* An aggregate or a window function with its arguments as written, by which a repeated one is known. */
typedef struct BoundCall {
    const char *name;
    ExprList args;
    ColumnId column;
} BoundCall;

/* One SELECT while it is being bound. */
typedef struct Block {
    const AstSelect *ast;
    ColumnId input_end; /* Its FROM clause has only lower ids. */
    Items items;        /* Those of the select list, then what only ORDER BY and its like need. */
    uint32_t visible_count;
    bool has_keys; /* GROUP BY or HAVING is written. */
    Relation aggregate, window;
    ColumnIds key_columns;
    ARRAY(BoundCall) aggregate_calls, window_calls;
    ColumnId set_column;
    uint32_t aggregate_uses, window_uses;
    Steps input_steps, window_steps, item_steps;
} Block;

enum { ALLOW_AGGREGATES = 1, ALLOW_WINDOWS = 2, ALLOW_UNNEST = 4 };

/* Where an expression or a query stands. Copy it to vary it. */
struct Context {
    Binder *binder;
    Outer *outer;
    Cte *ctes;
    Dialect dialect;
    Frame *frame;      /* The call of the SQL function that this text is part of. */
    const Span *blame; /* Within a prelude: the user's call, which errors point at. */

    const Rows *scope;         /* NULL where no column may be read. */
    const LambdaScope *lambda; /* The innermost one whose body this is in. */
    Block *block;
    Steps *steps;
    const char *clause; /* For errors. */
    unsigned allowed;
    const Expr *only_rows; /* In a cell of PIVOT: a filter for every aggregate. */
    uint32_t alias_count;  /* How many of the block's items may be named. */
    bool in_body;          /* Directly in the body of `frame`, which does not see `scope`. */
};

#define PUSH(context, array, ...) ARRAY_PUSH((context)->binder->arena, array, __VA_ARGS__)

/* binder.c */
void *bind_error(const Context *context, Span span, const char *format, ...) PRINTF_LIKE(3, 4); /* NULL */
void *bind_hint(const Context *context, const char *format, ...) PRINTF_LIKE(2, 3);             /* NULL */
void *bind_suggest(const Context *context, const char *nearest);                                /* NULL */
Span blamed(const Context *context, Span span);
const char *span_text(const Context *context, Span span);
MUST_CHECK bool bind_enter(const Context *context, Span span, unsigned work);
void bind_leave(const Context *context);
/* For a query within `context`: the same definitions, and no columns but through `outer`. */
Context context_within(const Context *context, Outer *outer);
Context context_for(const Context *context, const char *clause, Steps *steps, unsigned allowed);
ColumnId new_column(const Context *context, const char *name, Type type);
ColumnId new_column_for(const Context *context, const char *name, const Expr *expr);
const Expr *column_at(const Context *context, ColumnId id, Span span);
const SourceColumn *origin_of(const Context *context, const Expr *expr);
bool expr_reads_range(const Expr *expr, ColumnId first, ColumnId end);
Relation *new_relation(const Context *context, RelationKind kind, Relation *input, Span span);
Relation *one_row(const Context *context, Span span);
Relation *add_filter(const Context *context, Relation *input, const Expr *condition);
void add_conditions(const Context *context, Relation *relation, const Expr *condition);
/* Columns for `exprs`: the same for those that are columns, else those of one new projection. */
ColumnIds add_columns(const Context *context, Relation **relation, ExprList exprs);

/* scope.c */
void rows_add(const Context *context, Rows *rows, const char *name, ColumnId id);
ExprList rows_exprs(const Context *context, const Rows *rows);
Branch rows_branch(const Context *context, const Rows *rows);
void rows_drop_hidden(Rows *rows);
void rows_replace(const Context *context, Rows *rows, ExprList exprs); /* One for each column. */
MUST_CHECK bool rows_rename(const Context *context, Rows *rows, const AstNames *names);
void rows_make_unique(const Context *context, Rows *rows);
/* Counts the columns that [table.]name could mean, up to 2, and gives the first ones' indexes. */
uint32_t rows_find(const Rows *rows, const char *table, const char *name, uint32_t found[2]);

/* names.c */
const Expr *bind_column(const Context *context, const AstExpr *ast);
Item *find_alias(const Context *context, const char *name);
Item *find_item(const Context *context, const AstExpr *column); /* By alias, or by the function it calls. */
bool is_imported(const Context *context, ColumnId id);          /* From an enclosing query. */
bool is_local_name(const Context *context, const AstExpr *column);
const Expr *import_from(Outer *outer, const Context *inner, const Expr *expr);
void *no_such_column(const Context *context, const AstExpr *ast);

/* constants.c */
const Expr *bind_number(const Context *context, const AstExpr *ast);
const Expr *bind_parameter(const Context *context, const AstExpr *ast);
MUST_CHECK bool bind_type(const Context *context, const AstType *ast, Type *type);
/* `what` names the value in errors. Text lives as long as the statement, through restarts. */
const Expr *bind_constant(const Context *context, const AstExpr *ast, const char *what);
const char *constant_text(const Context *context, const AstExpr *ast, const char *what);
MUST_CHECK bool constant_texts(const Context *context, const AstExpr *ast, const char *what, NameList *texts);
MUST_CHECK bool constant_count(const Context *context, const AstExpr *ast, const char *what, uint64_t *count);
MUST_CHECK bool constant_flag(const Context *context, const AstExpr *ast, const char *what, bool *flag);
const Expr *text_constant(const Context *context, const char *text); /* NULL gives a NULL. */
const Expr *null_constant(const Context *context, Type type);

/* expression.c. The make_ functions pass a NULL argument on as their result. */
const Expr *bind_expr(const Context *context, const AstExpr *ast);
MUST_CHECK bool bind_exprs(const Context *context, const AstExprs *asts, ExprList *exprs);
const Expr *bind_condition(const Context *context, const AstExpr *ast);
MUST_CHECK bool bind_fields(const Context *context, const AstExpr *ast, uint32_t uses, ExprList *fields);
const Expr *make_call(const Context *context, const char *name, ExprList args, Span span);
const Expr *make_unary(const Context *context, const char *name, const Expr *a, Span span);
const Expr *make_binary(const Context *context, const char *name, const Expr *a, const Expr *b, Span span);
const Expr *make_lazy(const Context *context, ExprKind kind, ExprList args, Span span);
const Expr *make_pair(const Context *context, ExprKind kind, const Expr *a, const Expr *b, Span span);
const Expr *make_cast(const Context *context, const Expr *expr, Type type, Span span);
const Expr *compare_rows(const Context *context, const char *comparison, ExprList a, ExprList b, Span span);

/* doubts.c: columns that are text only because detection could not be sure. */
const SourceColumn *doubt_of(const Context *context, const Expr *expr); /* NULL if it is no such column. */
MUST_CHECK bool check_orderable(const Context *context, const Expr *expr);
MUST_CHECK bool check_conversions(const Context *context, ExprList given, ExprList converted);
MUST_CHECK bool check_doubtful_uses(const Context *context, const char *name, ExprList given,
                                    const Expr *result);
const Expr *vouch_for_text(const Context *context, const Expr *expr);

/* written.c */
const Expr *as_written(const Context *context, const Expr *expr); /* `expr`, if that prints the same. */
void pass_as_written(const Context *context, const char *name, ExprList args); /* Replaces some of `args`. */
const Expr *keep_computed(const Context *context, const AstExpr *ast, const Expr *expr); /* Accepts NULLs. */

/* calls.c */
const Expr *bind_call(const Context *context, const AstExpr *ast);
MUST_CHECK bool bind_arguments(const Context *context, const AstExpr *call, ExprList *args);
MUST_CHECK bool check_allowed(const Context *context, unsigned what, const AstExpr *call);
void *no_such_function(const Context *context, const AstExpr *call);

/* lambdas.c */
bool takes_lambda(const char *name, const AstExpr *call);
const Expr *bind_lambda_call(const Context *context, const char *name, const AstExpr *call);
/* Whether the column `ast` is a lambda's parameter. If so it sets *expr, to NULL after an error. */
bool bind_lambda_parameter(const Context *context, const AstExpr *ast, const Expr **expr);

/* sql_functions.c */
const SqlFunction *find_function(const SqlFunctions *functions, const char *name, uint32_t arg_count);
const Expr *inline_function(const Context *context, const SqlFunction *function, const AstExpr *call);
bool frame_has_parameter(const Frame *frame, const char *name);
const Expr *bind_argument(const Context *context, const char *name);
void frame_offer_names(const Frame *frame, NearestName *nearest);

/* hive.c */
const char *hive_name(const char *name);
MUST_CHECK bool hive_coerce(const Context *context, const char *name, ExprList args, Span span);
const char *hive_item_name(const Context *context, const AstExpr *ast); /* Of the block's next item. */
const Expr *hive_before_cast(const Context *context, const Expr *expr, Type type, Span span);
void hive_keep_text(const Context *context, ExprList args);
Relation *hive_order_groups(const Context *context, Relation *groups, ColumnIds keys);
const Expr *hive_call(const Context *context, const char *name, ExprList args, Span span);

/* aggregates.c and windows.c */
const Expr *bind_aggregate(const Context *context, const char *name, const AstExpr *call);
MUST_CHECK bool bind_aggregate_parts(const Context *context, const char *name, const AstExpr *call,
                                     BoundAggregate *parts);
/* The aggregate or window function of a call, for the arguments among its parts, which this may convert. */
MUST_CHECK bool bind_function(const Context *context, const char *name, const AstExpr *call, ExprList *args,
                              WindowFunction *function);
SortOrder sort_order(const Context *context, const AstOrdering *ast);
MUST_CHECK bool bind_orderings(const Context *context, const AstOrderings *asts, Orderings *order);
ExprList copy_exprs(const Context *context, ExprList exprs);
const Expr *add_aggregate(const Context *context, Relation *relation, const char *name, ExprList args);
const Expr *bind_window(const Context *context, const char *name, const AstExpr *call);
MUST_CHECK bool add_windows(const Context *context, Relation **relation);

/* grouping.c */
MUST_CHECK bool bind_group_by(const Context *context);
const Expr *bind_grouping(const Context *context, const AstExpr *call);
bool block_is_grouped(const Block *block);
/* The same value, above the block's aggregate if it has one. Passes NULL on. */
const Expr *regroup(const Context *context, const Expr *expr);
MUST_CHECK bool regroup_all(const Context *context, ExprList exprs);
Relation *add_grouping(const Context *context, Relation *input);
MUST_CHECK bool add_distinct(const Context *context, Relation **relation, ColumnIds columns,
                             uint32_t key_count);

/* steps.c */
const Expr *bind_subquery(const Context *context, const AstExpr *ast);
const Expr *bind_unnest(const Context *context, const AstExpr *call);
const Expr *evaluate_once(const Context *context, const Expr *expr);
/* Tells the subqueries in `expr`, which are the steps from `first_step` on, which rows reach them. */
void guard_subqueries(const Context *context, const Expr *expr, uint32_t first_step);
bool steps_read(const Steps *steps, ColumnId first, ColumnId end);
const Expr *bind_list(const Context *context, const AstExpr *ast, const char *function);
MUST_CHECK bool add_grouped_steps(const Context *context, Relation **relation, Steps steps);
Relation *add_steps(const Context *context, Relation *input, Steps steps);

/* items.c */
MUST_CHECK bool list_items(const Context *context);
const char *item_name(const Context *context, const AstExpr *ast);
MUST_CHECK bool check_in_star(const Context *context, const AstExpr *star, const AstExpr *name);
/* Each named. */
MUST_CHECK bool star_columns(const Context *context, const AstExpr *star, AstItems *columns);
const Expr *bind_item(const Context *context, const Item *item);
/* Sets *item to the one that a position such as the 2 of ORDER BY 2 means; to NULL if it is no position. */
MUST_CHECK bool find_position(const Context *context, const AstExpr *ast, Item **item);
/* The index of the item that a term of ORDER BY or its like means, added as a hidden one if need be. */
MUST_CHECK bool bind_term(const Context *context, const AstExpr *ast, uint32_t *index);

/* column_sets.c. Adds `item` to `items`: once for each column if it is a star or holds COLUMNS(...). */
MUST_CHECK bool expand_columns(const Context *context, AstItem item, AstItems *items);

/* questions.c. The values of the one column of `query`, as texts and without NULLs. `what` names them. */
MUST_CHECK bool ask_first(const Context *context, const AstQuery *query, const char *what, NameList *texts);
MUST_CHECK bool bind_row_count(const Context *context, AstExpr *ast, const char *what, uint64_t *count);

/* pivot.c */
MUST_CHECK bool bind_pivot(const Context *context, const AstTable *ast, Rows *rows);
const Expr *bind_pivot_cell(const Context *context, const AstExpr *ast);

/* select.c, partition.c, query.c, ctes.c and describe.c. `top` is NULL but for a query that is
 * written out. */
MUST_CHECK bool bind_select(const Context *context, const AstQuery *query, BoundQuery *top, Rows *rows);
/* `rows` holds the input, in place of ast->from, and receives the result. */
MUST_CHECK bool bind_block(const Context *around, const AstSelect *ast, const AstTail *tail, BoundQuery *top,
                           Rows *rows);
MUST_CHECK bool bind_tail(const Context *context, const AstTail *tail, BoundQuery *top, Rows *rows);
AstExprs partition_terms(const AstPartitioning *ast);
MUST_CHECK bool bind_partitioning(const Context *context, const AstPartitioning *ast, Positions items,
                                  ExprList keys, BoundQuery *top);
MUST_CHECK bool distribute_by_hash(const Context *context, ExprList keys, uint32_t count, Span span,
                                   BoundQuery *top);
MUST_CHECK bool bind_query(const Context *context, const AstQuery *query, BoundQuery *top, Rows *rows);
MUST_CHECK bool bind_values(const Context *context, const AstQuery *query, const DeclaredColumns *types,
                            Rows *rows);
MUST_CHECK bool combine_rows(const Context *context, const AstQuery *set, Rows *branches, uint32_t count,
                             Rows *rows);
MUST_CHECK bool declare_ctes(Context *context, const AstWith *with);
Cte *find_cte(const Context *context, const char *name, NearestName *nearest);
MUST_CHECK bool read_cte(const Context *context, Cte *cte, Span span, Rows *rows);
MUST_CHECK bool bind_description(const Context *context, const AstQuery *query, Rows *rows);

/* from.c, table_functions.c, tables.c and files.c */
MUST_CHECK bool bind_from(const Context *context, const AstTable *ast, Rows *rows);
bool is_file_function(const char *name);
void *no_such_table_function(const Context *context, const AstExpr *call);
/* The call's columns beside those of `left`, which its arguments may read. Fills in only the call's names. */
MUST_CHECK bool bind_table_function(const Context *context, const AstTable *ast, const Rows *left, bool outer,
                                    Rows *rows);
bool is_unnest(const char *name);
MUST_CHECK bool bind_table_name(const Context *context, const AstTable *ast, Rows *rows, const char **name);
MUST_CHECK bool read_table(const Context *context, Table *table, const AstTable *ast, Rows *rows);
void *no_such_table(const Context *context, AstName name);
void use_names(Binder *binder, const AstStatement *statement);
MUST_CHECK bool bind_file_table(const Context *context, const AstTable *ast, Rows *rows, const char **name);
MUST_CHECK bool set_read_option(const Context *context, AstName name, const AstExpr *value,
                                SourceRequest *request);
/* `names` may be NULL. */
MUST_CHECK bool read_files(const Context *context, SourceRequest request, const AstNames *names, Rows *rows);

/* statement.c, define.c and insert.c */
BoundQuery *new_query(const Context *context);
void finish_query(const Context *context, const Rows *rows, BoundQuery *query);
/* As constant_text(), but it lives as long as the catalog. */
const char *lasting_text(const Context *context, const AstExpr *ast, const char *what);
MUST_CHECK bool bind_definition(const Context *context, const AstStatement *statement, Action *action);
Table *find_writable_table(const Context *context, AstName name);
/* What PARTITION (...) gives each of the table's partition columns, or NULL for one that it leaves open. */
const AstExpr **partition_values(const Context *context, const AstStatement *statement, const Table *table);
/* To its types. */
MUST_CHECK bool conform_rows(const Context *context, const Table *table, Rows *rows, Span span);
MUST_CHECK bool bind_insert(const Context *context, const AstStatement *statement, Action *action);
/* Makes the action that adds `rows` to the table, or replaces its rows with them. */
void store_rows(const Context *context, Table *table, Rows *rows, bool replace, Action *action);

/* layout.c and locations.c */
MUST_CHECK bool bind_layout(const Context *context, const AstStorage *storage, SourceRequest *layout);
MUST_CHECK bool bind_properties(const Context *context, const AstItems *properties, SourceRequest *layout);
Destination hive_destination(const char *path, const SourceRequest *layout);
/* Finishes action->query, and sends it to a file, or to a job folder if `path` ends in a slash. */
MUST_CHECK bool write_hive_text(const Context *context, const char *path, const SourceRequest *layout,
                                Rows *rows, Action *action);
const char *bind_location(const Context *context, const AstExpr *ast, const char *what); /* Never empty. */
void add_location(const Context *context, Table *table, const char *path, NameList partition);
MUST_CHECK bool alter_table(const Context *context, const AstStatement *statement);
MUST_CHECK bool write_location(const Context *context, const AstStatement *statement, Table *table,
                               Rows *rows, Action *action);
