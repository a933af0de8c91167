/* cli/session.c: reads each script in its dialect, a statement at a time. */
#include "cli/session.h"

#include "cli/report.h"
#include "cli/statement.h"
#include "runtime/driver.h"

void session_open(Session *session, Options *options)
{
    *session = (Session){ .options = options, .catalog = catalog_new(&options->settings, dataset_free) };
}

void session_close(Session *session)
{
    catalog_free(session->catalog);
    arena_free(&session->arena);
}

bool session_add_data(Session *session, NameList paths, Error *err)
{
    session->data_paths = paths;
    for (uint32_t i = 0; i < paths.count; i++)
        if (!catalog_add_file(session->catalog, paths.items[i], err))
            return false;
    return true;
}

void session_hear_notes(const Session *session)
{
    notes_set_handler(session->options->quiet ? NULL : report_note);
}

void session_add(Session *session, SqlText script)
{
    ARRAY_PUSH(&session->arena, session->scripts, script);
}

/* If the script rather than --dialect decides for Hive, *evidence says how. */
static Dialect dialect_of(const SqlText *script, const Options *options, const char **evidence)
{
    *evidence = NULL;
    if (options->hive == CHOICE_AUTO)
        *evidence = script->path && path_is_hive_script(script->path) ? "the ending .hql"
                                                                      : script_hive_evidence(script->text);
    return options->hive == CHOICE_YES || *evidence ? DIALECT_HIVE : DIALECT_MRSQL;
}

/* Whether any statement after the current one is wanted. One that does not parse ends the search: it may use
 * a variable that is yet to be set. */
static bool later_statement(const Session *session, bool (*wanted)(const AstStatement *statement))
{
    Arena arena = { 0 };
    Settings settings = session->options->settings;
    bool found = false, parsed = true;
    for (uint32_t i = session->current; parsed && !found && i < session->scripts.count; i++) {
        const char *evidence;
        settings.dialect = dialect_of(&session->scripts.items[i], session->options, &evidence);
        Script reader =
            i == session->current ? session->reader : (Script){ .text = session->scripts.items[i].text };
        reader.settings = &settings;
        const AstStatement *statement;
        Error ignored;
        while (!found && (parsed = script_next(&reader, &arena, &statement, &ignored)) && statement) {
            found = wanted(statement);
            arena_reset(&arena);
        }
    }
    arena_free(&arena);
    return found;
}

/* A second result would replace the first, so that is refused before either is written. */
static bool claim_output(Session *session, Error *err)
{
    if (session->output_written || later_statement(session, statement_has_result)) {
        error_set(err, ERR_USAGE, NO_SPAN, "-o takes the result of one query, but there are several");
        return error_hint(err,
                          "Give each its own path with COPY (query) TO 'path', or redirect standard output.");
    }
    session->output_written = true;
    return true;
}

static bool run_script(Session *session, const SqlText *script, Error *err)
{
    Options *options = session->options;
    const char *evidence;
    options->settings.dialect = dialect_of(script, options, &evidence);
    if (evidence)
        note("%s is read as Hive because of %s", script->path ? script->path : "the SQL", evidence);

    session->reader = (Script){ .text = script->text, .settings = &options->settings };
    for (;;) {
        const AstStatement *statement;
        if (!script_next(&session->reader, &session->arena, &statement, err))
            return false;
        if (!statement)
            return true;
        if (options->destination.path && statement_has_result(statement) && !claim_output(session, err))
            return false;
        if (!statement_run(statement, session->catalog, options, err))
            return false;
        session_hear_notes(session); /* SET may have changed that. */
    }
}

bool session_run(Session *session, Error *err)
{
    session_hear_notes(session);
    for (; session->current < session->scripts.count; session->current++)
        if (!run_script(session, &session->scripts.items[session->current], err))
            return false;
    return true;
}

static bool any_statement(const AstStatement *statement)
{
    return statement != NULL;
}

bool session_has_more(const Session *session)
{
    return later_statement(session, any_statement);
}

void session_skip_rest(Session *session)
{
    session->current = session->scripts.count;
}

void session_report(const Session *session, const Error *err)
{
    const char *path = NULL;
    for (uint32_t i = 0; i < session->scripts.count; i++)
        if (session->scripts.items[i].text == err->span.source)
            path = session->scripts.items[i].path;
    report_error(err, path);
}
