/* mrsql_plugin.h: all that a plug-in needs to add scalar, aggregate and table functions to mrsql.
 *
 * A plug-in is a shared library that defines `mrsql_plugin`, and links against nothing of mrsql's:
 *
 *     cc -O2 -shared -fPIC -o mine.so mine.c          LOAD 'mine.so';
 *
 * Functions work on batches of up to MRSQL_BATCH_ROWS rows, column by column, and are called on many threads
 * at once. Whatever a call is given lasts until it returns. A function returns true, or call->fail(). */
#ifndef MRSQL_PLUGIN_H
#define MRSQL_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MRSQL_PLUGIN_VERSION 1
#define MRSQL_BATCH_ROWS 1024
#define MRSQL_MAX_COLUMNS 16 /* Arguments of a function, or columns of a table function. */
#define MRSQL_MAX_STATE_SIZE 65536

/* Arguments are converted to the declared types. A list of types ends at the first 0. */
typedef enum MrsqlType {
    MRSQL_BOOLEAN = 1, /* uint8_t, 0 or 1 */
    MRSQL_BIGINT,      /* int64_t */
    MRSQL_DOUBLE,      /* double */
    MRSQL_TEXT,        /* MrsqlText */
    MRSQL_DATE,        /* int64_t: days since 1970-01-01 */
    MRSQL_TIMESTAMP    /* int64_t: microseconds since then */
} MrsqlType;

/* UTF-8, not ended by a NUL. Read it with the two functions below, and make it with call->make_text(). */
typedef union MrsqlText {
    uint8_t bytes[16]; /* A short text, with its length in the last byte; or 0xFF there for a long one. */
    struct {
        const char *data;
        uint32_t length;
    } far;
} MrsqlText;

static inline size_t mrsql_text_length(const MrsqlText *text)
{
    return text->bytes[15] == 0xFF ? text->far.length : text->bytes[15];
}

/* For a short text this points into *text itself. */
static inline const char *mrsql_text_data(const MrsqlText *text)
{
    return text->bytes[15] == 0xFF ? text->far.data : (const char *)text->bytes;
}

typedef struct MrsqlColumn {
    void *values;   /* An array of the type's values. Never write to an argument's. */
    uint8_t *nulls; /* 1 for a NULL row, else 0. An argument without NULLs may have no array. */
} MrsqlColumn;

typedef struct MrsqlCall MrsqlCall;

struct MrsqlCall {
    uint32_t count; /* Rows in each argument. */
    const MrsqlColumn *args;
    const MrsqlColumn *results; /* They start as zeros and empty texts, none of them NULL. */
    MrsqlText (*make_text)(MrsqlCall *call, const char *bytes, size_t length); /* Copies, for a result. */
    /* Fails the query with a message, given as to printf. Returns false. */
    bool (*fail)(MrsqlCall *call, const char *format, ...) __attribute__((format(printf, 2, 3)));
    /* For a table function: starts a result row that stems from argument row `origin`, and sets *row to its
     * place in `results`. Fill it before starting the next. If this returns false, return false at once. */
    bool (*add_row)(MrsqlCall *call, uint32_t origin, uint32_t *row);
    /* For an aggregate's update: see mrsql_state(). */
    char *states;
    size_t state_stride;
    const uint32_t *groups;
};

/* The state of the group that an update's row belongs to. */
static inline void *mrsql_state(const MrsqlCall *call, uint32_t row)
{
    return call->states + call->groups[row] * call->state_stride;
}

typedef enum MrsqlFlag {
    /* Without this, a function is never given a row with a NULL argument: its scalar result is NULL, it is
     * left out of an aggregate, and it yields no rows of a table. */
    MRSQL_SEES_NULLS = 1 << 0,
    MRSQL_VOLATILE = 1 << 1 /* A scalar function may give another result for the same arguments. */
} MrsqlFlag;

/* Names are lower-case letters, digits and underscores. Scalar functions may share one, if their arguments
 * differ. A summary is for SHOW FUNCTIONS, and may be NULL. */
typedef struct MrsqlScalar {
    const char *name, *summary;
    MrsqlType args[MRSQL_MAX_COLUMNS], result;
    unsigned flags;
    bool (*run)(MrsqlCall *call); /* Fills call->count rows of results[0]. */
} MrsqlScalar;

/* A state is `state_size` bytes aligned to 8. It must hold no pointer and no MrsqlText, since mrsql copies it
 * to other threads, to disk and to other machines. Rows and states may arrive in any order. */
typedef struct MrsqlAggregate {
    const char *name, *summary;
    MrsqlType args[MRSQL_MAX_COLUMNS], result;
    unsigned flags;
    size_t state_size;
    void (*init)(void *state); /* Is given zeros. May be NULL if those will do, which is faster. */
    bool (*update)(MrsqlCall *call);
    bool (*merge)(MrsqlCall *call, void *state, const void *other);
    /* Fills that row of results[0]. The state may have seen no rows. */
    bool (*finish)(MrsqlCall *call, const void *state, uint32_t row);
} MrsqlAggregate;

typedef struct MrsqlTable {
    const char *name, *summary;
    MrsqlType args[MRSQL_MAX_COLUMNS];
    struct {
        const char *name;
        MrsqlType type;
    } columns[MRSQL_MAX_COLUMNS];
    unsigned flags;
    bool (*run)(MrsqlCall *call); /* Goes through the argument rows in order, calling add_row(). */
} MrsqlTable;

/* Each list may be NULL, and otherwise ends with an entry that has no name. */
typedef struct MrsqlPlugin {
    uint32_t version; /* MRSQL_PLUGIN_VERSION */
    const MrsqlScalar *scalars;
    const MrsqlAggregate *aggregates;
    const MrsqlTable *tables;
} MrsqlPlugin;

extern __attribute__((visibility("default"))) const MrsqlPlugin mrsql_plugin;

#ifdef __cplusplus
}
#endif

#endif
