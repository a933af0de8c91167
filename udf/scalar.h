/* udf/scalar.h: the row that describes a scalar function, and what its two callbacks are given.
 *
 * The rows of one name are its overloads. expr_call() picks the one that the arguments reach most cheaply,
 * casts them to its parameters, and calls `bind` if there is one. The evaluator then calls `run` for each
 * batch. Unless a flag says otherwise, a row with a NULL argument is NULL and `run` never sees it. */
#pragma once

#include "udf/expr.h"

#define SCALAR_MAX_PARAMETERS 16

/* A parameter is a TypeId or one of these. TYPE_DECIMAL takes any DECIMAL or BIGINT as it is, and TYPE_LIST
 * any list. */
enum { TYPE_ANY = TYPE_LIST + 1, TYPE_TEXT_LIST };

typedef enum ScalarFlag {
    FN_VARIADIC = 1 << 0,   /* The last parameter repeats. */
    FN_SEES_NULLS = 1 << 1, /* `run` is given NULL rows too, and sets the result's NULLs itself. */
    FN_VOLATILE = 1 << 2,
    FN_CAN_FAIL = 1 << 3,
    /* Costs about as much as skipping a row, and is safe on any value: it may be run on NULLs and on rows
     * that a CASE does not send it. If it fails there, it is run again on the right rows alone. */
    FN_CHEAP = 1 << 4,
    FN_SINGLE_CONSTANT = 1 << 5, /* Of a last argument marked constant, `run` reads only the first row. */
    FN_CATCHES = 1 << 6,  /* Is its one argument, or NULL where that fails. The evaluator does the work. */
    FN_HAS_ROWS = 1 << 7, /* Makes a list, whose elements the TableFunction in `data` yields as rows. */
} ScalarFlag;

typedef struct ScalarBinding {
    Arena *arena;
    const ScalarFunction *function;
    const Expr **args; /* May be replaced by casts. */
    uint32_t arg_count;
    Span span;
    Error *err;
    /* What `bind` may change. The first three start as the row has them. */
    Type result;
    uint8_t flags;
    bool (*run)(ScalarCall *call);
    const void *bound;
    uint32_t absorbed; /* Trailing constant arguments that `bound` stands for: `run` does not get them. */
    const Expr *body;
    const Expr *replacement; /* Stands for the whole call. */
} ScalarBinding;

struct ScalarCall {
    const ScalarFunction *function;
    const void *bound;
    Span span;
    const Vector *args;
    uint32_t arg_count;
    uint32_t count; /* Rows: 1 to BATCH_ROWS. */
    Vector result;  /* Has its type, room for the values and no NULLs. May be replaced. */
    Arena *arena;   /* Lives as long as the result. */
    void **state;   /* Starts as NULL, and is kept between this thread's batches until `release`. */
    Error *err;
};

typedef struct ScalarHelp {
    const char *parameters; /* Their names, as in "text, start, length". */
    const char *summary, *example, *example_result;
} ScalarHelp;

struct ScalarFunction {
    const char *name;                    /* In lower case. */
    const char *aliases;                 /* Other names for all of this name's rows, between spaces. */
    uint8_t args[SCALAR_MAX_PARAMETERS]; /* Ended by the first 0. */
    uint8_t optional;                    /* How many of the last parameters may be left out. */
    uint8_t result;                      /* TYPE_ANY, TYPE_DECIMAL and TYPE_LIST mean the first argument's. */
    uint8_t flags;
    int variant; /* This and the union below are for callbacks that serve several rows. */
    bool (*bind)(ScalarBinding *binding);
    bool (*run)(ScalarCall *call);
    void (*release)(void *state);
    union {
        const void *data;
        double (*real)(double);
        bool (*write)(ScalarCall *call, uint32_t row, Buffer *out); /* For run_writer(). */
    };
    ScalarHelp help;
};

typedef struct ScalarFamily {
    const char *topic; /* The part of the manual that lists them. */
    const ScalarFunction *rows;
    size_t count;
} ScalarFamily;

/* The overloads of a name or alias, as a chain. */
typedef struct ScalarOverload {
    const ScalarFunction *function;
    const char *topic;
    const struct ScalarOverload *next;
} ScalarOverload;

const ScalarOverload *registry_find_scalar(const char *name); /* NULL if there is none. */
uint32_t scalar_parameter_count(const ScalarFunction *function);
/* As in "substring(text TEXT, start BIGINT [, length BIGINT])". */
const char *scalar_signature(Arena *arena, const ScalarFunction *function);

ScalarBinding binding_new(Arena *arena, const ScalarFunction *function, const Expr *const *args,
                          uint32_t count, Span span, Error *err);
/* The node for a bound call, or its value if that is known already. NULL if it nests too deeply. */
const Expr *expr_from_binding(const ScalarBinding *binding);
/* Runs the call `expr` under its NULL rule. `args` leaves out the absorbed ones. */
MUST_CHECK bool scalar_apply(const Expr *expr, const Vector *args, uint32_t count, Arena *arena, void **state,
                             Vector *result, Error *err);

/* These return false. */
bool call_fail(ScalarCall *call, const char *format, ...) PRINTF_LIKE(2, 3);
bool binding_fail(ScalarBinding *binding, const char *format, ...) PRINTF_LIKE(2, 3);

/* A value as a message shows it: text in quotes, and cut if long. */
const char *value_quoted(Arena *arena, const Value *value);
const char *call_quoted(ScalarCall *call, uint32_t arg, uint32_t row);

MUST_CHECK bool binding_cast(ScalarBinding *binding, uint32_t arg, Type type);
MUST_CHECK bool binding_replace(ScalarBinding *binding, const Expr *replacement); /* False for NULL. */
/* Replaces the call by one to the function `name`. False if that fails, or if an argument is NULL. */
MUST_CHECK bool binding_call(ScalarBinding *binding, const char *name, const Expr *const *args,
                             uint32_t count);
/* Parts of such a replacement. They give NULL if the call fails, or if an argument is NULL. */
const Expr *binding_unary(ScalarBinding *binding, const char *name, const Expr *a);
const Expr *binding_binary(ScalarBinding *binding, const char *name, const Expr *a, const Expr *b);
/* The value of an argument that is present, constant and not NULL; otherwise NULL. */
const Value *binding_constant(const ScalarBinding *binding, uint32_t arg);

/* A `bind` for a function that is its first argument. */
MUST_CHECK bool bind_identity(ScalarBinding *binding);
/* A `run` for a TEXT result, which has the row's `write` append each value to an empty buffer. */
MUST_CHECK bool run_writer(ScalarCall *call);

void release_evaluator(void *state); /* A `release` for a state that is an Evaluator. */

void call_set_null(ScalarCall *call, uint32_t row);
/* Refuses a result that would be longer than a record may be. */
MUST_CHECK bool call_check_length(ScalarCall *call, Int128 bytes);

static inline const Text *call_texts(const ScalarCall *call, uint32_t arg)
{
    return call->args[arg].values;
}

static inline const int64_t *call_integers(const ScalarCall *call, uint32_t arg)
{
    return call->args[arg].values;
}

static inline const double *call_doubles(const ScalarCall *call, uint32_t arg)
{
    return call->args[arg].values;
}
