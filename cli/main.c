/* cli/main.c: from the command line to an exit status. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/fault.h"
#include "cli/arguments.h"
#include "cli/engine.h"
#include "cli/help.h"
#include "cli/progress.h"
#include "cli/recipe.h"
#include "cli/report.h"
#include "cli/shell.h"
#include "cli/statement.h"
#include "cli/watcher.h"

enum { STATUS_DONE, STATUS_FAULT, STATUS_USAGE };

typedef struct Invocation {
    Arguments arguments;
    Options options;
} Invocation;

/* Otherwise the next file to be opened would take a closed stream's place. Each is opened the wrong way
 * round, so that using it still fails. */
static void hold_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            fatal("a standard stream is closed");
}

/* Every script is read first, so that a mistyped name is found before anything runs. */
static bool load_scripts(Session *session, const SqlTexts *scripts, Error *err)
{
    for (uint32_t i = 0; i < scripts->count; i++) {
        SqlText script = scripts->items[i];
        if (!script.text && !sql_text_load(&script, script.path, &session->arena, err))
            return false;
        session_add(session, script);
    }
    return true;
}

static bool run_session(Session *session, Arguments *arguments, Error *err)
{
    Options *options = session->options;
    if (!session_add_data(session, arguments->data_paths, err))
        return false;
    if (!arguments->scripts.count && isatty(STDIN_FILENO)) {
        if (options->destination.path) {
            error_set(err, ERR_USAGE, NO_SPAN, "-o needs a query, from -e or a script");
            return error_hint(err, "In the shell, use COPY (query) TO 'path'.");
        }
        shell_run(session);
        return true;
    }
    if (!arguments->scripts.count)
        ARRAY_PUSH(&options->arena, arguments->scripts, (SqlText){ .path = "-" });
    if (!load_scripts(session, &arguments->scripts, err) || !session_run(session, err))
        return false;
    if (options->destination.path && !session->output_written)
        note("no query gave a result, so nothing was written to '%s'", options->destination.path);
    return true;
}

static int status_after(const Session *session, const Error *err)
{
    if (watcher_saw_fatal_signal())
        return STATUS_FAULT;
    if (err->kind == ERR_CLOSED_PIPE) {
        /* The reader has all that it wanted, but statements that never ran are no success. */
        if (session_has_more(session))
            die_of_signal(SIGPIPE);
        return STATUS_DONE;
    }
    session_report(session, err);
    return err->kind == ERR_USAGE ? STATUS_USAGE : STATUS_FAULT;
}

static int run_invocation(void *context)
{
    Invocation *invocation = context;
    Session session;
    Error err;
    sink_set_stdout_handler(progress_stop);
    session_open(&session, &invocation->options);
    bool done = engine_start(&invocation->options, session.catalog, invocation->arguments.data_paths, &err) &&
                run_session(&session, &invocation->arguments, &err);
    int status = done ? STATUS_DONE : status_after(&session, &err);
    session_close(&session);
    engine_stop();
    return status;
}

static int run_cluster_task(void *arguments)
{
    watcher_set_activity(ACTIVITY_RUNNING);
    cluster_task_main(arguments, recipe_replay);
}

static int print_text(const char *text)
{
    Error err;
    if (print_to_stdout(text, &err))
        return STATUS_DONE;
    report_error(&err, NULL);
    return STATUS_FAULT;
}

static int dispatch(Invocation *invocation, int argc, char **argv)
{
    Error err;
    if (!arguments_parse(argc, argv, &invocation->arguments, &invocation->options, &err)) {
        report_error(&err, NULL);
        return STATUS_USAGE;
    }
    if (invocation->arguments.help)
        return print_text(help_text);
    if (invocation->arguments.version)
        return print_text("mrsql " MRSQL_VERSION "\n");
    options_fit_machine(&invocation->options);
    return watcher_run(run_invocation, invocation);
}

int main(int argc, char **argv)
{
    hold_closed_streams();
    if (argc == 2 + CLUSTER_TASK_ARGUMENTS && !strcmp(argv[1], CLUSTER_TASK_OPTION))
        return watcher_run(run_cluster_task, argv + 2);
    faults_arm();
    Invocation invocation = { 0 };
    options_init(&invocation.options);
    int status = dispatch(&invocation, argc, argv);
    options_free(&invocation.options);
    return status;
}
