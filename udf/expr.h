/* udf/expr.h: typed expressions, and the constructors that check them.
 *
 * An Expr never changes once built, so trees may share nodes. The constructors resolve overloads and insert
 * the casts that SQL implies; those that take an Error return NULL on failure. Aggregates, windows and
 * subqueries are not expressions: the binder gives each a column. A call or cast of constants becomes a
 * constant at once, unless it fails. Make nodes only through these functions, which keep their summaries. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"
#include "udf/registry.h"

typedef enum ExprKind {
    EXPR_COLUMN,
    EXPR_CONSTANT,
    EXPR_CALL,     /* A function, operator or cast. */
    EXPR_AND,      /* These four take any number of arguments, and raise no error from one that a row */
    EXPR_OR,       /* does not need. */
    EXPR_COALESCE, /* */
    EXPR_CASE,     /* when, then, when, then, ..., else */
} ExprKind;

typedef struct Expr Expr;
typedef struct ScalarCall ScalarCall;
typedef ARRAY(const Expr *) ExprList;

struct Expr {
    ExprKind kind;
    Type type;
    bool is_literal; /* A quoted literal or parameter: TEXT that takes whatever type it meets. */
    uint32_t column; /* A ColumnId in a relational plan; a position in the batch in a job. */
    Span span;
    Value value;
    const ScalarFunction *function;
    const void *bound; /* What the function worked out from its constant arguments. */
    const Expr *const *args;
    uint32_t arg_count;
    /* The rest of a call's binding: see udf/scalar.h. */
    uint32_t absorbed;
    uint8_t flags;
    bool (*run)(ScalarCall *call);
    const Expr *body; /* Of its lambda, over columns of its own: see udf/lambda.h. */
    /* Summaries of the whole tree, so that no question walks a shared node twice. */
    uint32_t depth;
    bool reads_column, is_volatile, can_fail, may_fold;
    uint64_t hash;
};

const Expr *expr_column(Arena *arena, uint32_t column, Type type, Span span);
const Expr *expr_constant(Arena *arena, Value value, Span span); /* Copies long text. */
const Expr *expr_literal(Arena *arena, const char *text, size_t length, Span span);
const Expr *expr_integer(Arena *arena, int64_t value);
const Expr *expr_boolean(Arena *arena, bool value);

/* Operators are functions with these names:
 *
 *     + - * / // % ^ || & | << >> xor     of two arguments; "-", "+" and "~" also of one
 *     = <> < <= > >=  is_distinct_from  is_not_distinct_from  not  is_null  is_not_null
 *     like  ilike                         (text, pattern [, escape])
 *     in                                  (value, item, ...); hashed when the items are constants
 *     list_value  list_extract  list_slice     [a, b], l[i] and l[i:j], on text too
 *     to_years ... to_microseconds        INTERVAL n unit
 *     error                               raises its text
 *
 * coalesce, ifnull, nvl, nullif and if are accepted here too, and built from the lazy kinds. */
const Expr *expr_call(Arena *arena, const char *name, const Expr *const *args, uint32_t count, Span span,
                      Error *err);
const Expr *expr_unary(Arena *arena, const char *name, const Expr *a, Span span, Error *err);
const Expr *expr_binary(Arena *arena, const char *name, const Expr *a, const Expr *b, Span span, Error *err);
/* For the four lazy kinds. Flattens nested ANDs and ORs; an AND of nothing is true. */
const Expr *expr_lazy(Arena *arena, ExprKind kind, const Expr *const *args, uint32_t count, Span span,
                      Error *err);

typedef enum CastMode {
    CAST_STRICT, /* A value that will not convert is an error. */
    CAST_TRY,    /* It is NULL. */
    CAST_HIVE,   /* It is NULL, and fractions are cut, not rounded. */
    CAST_EXACT,  /* It is an error, as is a fraction that an integer cannot hold. */
    CAST_ORDER,  /* To a DECIMAL that is only compared: what does not fit keeps its place in the order. */
} CastMode;

/* Returns `expr` itself if it has the type already. */
const Expr *expr_cast(Arena *arena, const Expr *expr, Type type, CastMode mode, Span span, Error *err);
/* The type that holds the values of both; false if there is none. Text takes the other's kind of type. */
bool type_common(Type a, Type b, Type *common);
/* Replaces each of `exprs` by its cast to the type that they have in common. */
MUST_CHECK bool exprs_unify(Arena *arena, const Expr **exprs, uint32_t count, Span span, Error *err);
/* The same for values that are only compared, which is then exact. The casts are not fit for output. */
MUST_CHECK bool exprs_unify_compared(Arena *arena, const Expr **exprs, uint32_t count, Span span, Error *err);
/* The same for values that are only listed together, as by CASE or UNION: beside text, all become text. */
MUST_CHECK bool exprs_unify_listed(Arena *arena, const Expr **exprs, uint32_t count, Span span, Error *err);

/* The same node over other arguments of the same types. */
const Expr *expr_with_args(Arena *arena, const Expr *expr, const Expr *const *args);
bool expr_equal(const Expr *a, const Expr *b);
bool expr_is_call(const Expr *expr, const char *name); /* Casts are named "cast". */
bool expr_is_volatile(const Expr *expr);               /* Anywhere in the tree. */
bool expr_can_fail(const Expr *expr);                  /* Anywhere in the tree. */
bool expr_is_strict(const Expr *expr);                 /* This node is NULL whenever an argument is. */
/* Evaluates the parts that read no column. One that fails is left for a row to reach. */
const Expr *expr_fold(Arena *arena, const Expr *expr);
/* The value of an expression that reads no column. */
MUST_CHECK bool expr_value(Arena *arena, const Expr *expr, Value *value, Error *err);
/* As SQL, for EXPLAIN. `names` is indexed by Expr.column. */
void expr_print(Buffer *out, const Expr *expr, const char *const *names);
