/* planner/catalog.h: the views, tables and SQL functions of one run, and the binding of statements against
 * them.
 *
 *     catalog_bind; plan and run the action; on ERR_RESTART catalog_bind again; catalog_end_statement */
#pragma once

#include "grammar/script.h"
#include "planner/planner.h"

typedef struct Catalog Catalog;

/* Borrows `settings`. `release` frees a stored table's rows once they are dropped. */
Catalog *catalog_new(const Settings *settings, void (*release)(Dataset *rows));
void catalog_free(Catalog *catalog);
/* Has tables of files opened by `open` instead of source_open(). Binding does no other file I/O. */
typedef Source *(*SourceOpener)(void *context, const SourceRequest *request, const Settings *settings,
                                Error *err);
void catalog_set_source_opener(Catalog *catalog, SourceOpener open, void *context);
/* A DATA argument: a table named after the path's stem. */
MUST_CHECK bool catalog_add_file(Catalog *catalog, const char *path, Error *err);

typedef enum ActionKind {
    ACTION_NONE,  /* Binding did it all, as for CREATE VIEW, DROP and LOAD. */
    ACTION_QUERY, /* Also DESCRIBE, SHOW and SUMMARIZE. */
    ACTION_COPY,  /* A query with a destination of its own. */
    ACTION_STORE, /* Run the query and hand its rows to catalog_store(). */
    ACTION_SET,
    /* The plan depends on the data, as the columns of a PIVOT do. Run the query, hand its one column of text
     * to catalog_answer(), and bind the statement again. */
    ACTION_ASK,
} ActionKind;

typedef struct Action {
    ActionKind kind;
    Span span;
    BoundQuery *query;
    bool explain, analyze; /* Show the query's plan; run it first. */
    ExplainFormat explain_format;
    Destination destination;  /* ACTION_COPY */
    const char *name, *value; /* ACTION_SET; the table for ACTION_STORE; the subject of ACTION_ASK. */
    Dataset *append_to;       /* ACTION_STORE for INSERT: the rows so far, or NULL. */
} Action;

/* The action lives in `arena`. The catalog may keep `statement`, whose tree must outlive it. */
MUST_CHECK bool catalog_bind(Catalog *catalog, const AstStatement *statement, Arena *arena, Action *action,
                             Error *err);
/* A statement may fail over a type that a sample suggested, as `ref = 'K77'` does where the first million
 * refs are numbers. This reads on, and is true if a type changed: bind the statement again. */
bool catalog_revise_types(Catalog *catalog, const Error *err);
/* If a file's text would not convert, adds its file and line to the error. */
void catalog_explain_failure(const Catalog *catalog, Error *err);

/* All that later plans know of stored rows. It is the same on every engine, so it never comes from a sample.
 */
typedef struct StoredFacts {
    uint64_t row_count;      /* Of the whole table. */
    DistinctCounts distinct; /* As the statement's plan has them. */
} StoredFacts;

/* Completes ACTION_STORE, taking `rows`: all of the table's, which is `append_to` itself if there was one. */
void catalog_store(Catalog *catalog, const Action *action, Dataset *rows, StoredFacts facts);
void catalog_answer(Catalog *catalog, NameList texts); /* Which must last until the statement ends. */
/* Closes the files that the statement opened, and remembers their columns for catalog_names(). */
void catalog_end_statement(Catalog *catalog);
/* For completion: tables and views; unless `only_tables`, also SQL functions and the columns seen so far. */
NameList catalog_names(const Catalog *catalog, bool only_tables, Arena *arena);
