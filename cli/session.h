/* cli/session.h: the scripts of one run, and the tables, views and functions that they define. */
#pragma once

#include "cli/options.h"
#include "cli/sql_text.h"
#include "planner/catalog.h"

typedef struct Session {
    Options *options;
    Catalog *catalog;
    NameList data_paths;
    Arena arena;      /* Texts and trees, which the catalog may keep. */
    SqlTexts scripts; /* Every one so far. */
    uint32_t current; /* The script that is running, or the next to run. */
    Script reader;    /* Where in it. */
    bool output_written;
} Session;

void session_open(Session *session, Options *options);
void session_close(Session *session);
/* Makes a table of each DATA argument. Borrows the list. */
MUST_CHECK bool session_add_data(Session *session, NameList paths, Error *err);
void session_hear_notes(const Session *session); /* Shows them from now on, unless it is to be quiet. */
/* Queues a script, whose texts must last as long as the session. */
void session_add(Session *session, SqlText script);
/* Runs the queued scripts up to the first error. */
MUST_CHECK bool session_run(Session *session, Error *err);
/* After an error: whether statements were left that did not run. */
bool session_has_more(const Session *session);
void session_skip_rest(Session *session);
void session_report(const Session *session, const Error *err);
