/* cli/statement.c: carries out what the catalog makes of a statement.
 *
 * A run may learn that its plan was wrong: a column needs a wider type, or a table is too large to broadcast.
 * While the user has seen no row, the statement is then bound and planned afresh. That ends, since types only
 * widen and lessons are never forgotten. */
#include "cli/statement.h"

#include <unistd.h>

#include "base/cancel.h"
#include "cli/engine.h"
#include "cli/part_labels.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/summary.h"
#include "cli/watcher.h"
#include "runtime/dataset.h"
#include "udf/registry.h"

typedef struct Execution {
    Catalog *catalog;
    Options *options;
    Arena arena; /* Outlives every attempt, since the sources do. */
    PlanLessons lessons;
    bool rows_were_shown;
    Action action;
    Destination destination;
    PlanOptions planned;
    Run run;
} Execution;

bool print_to_stdout(const char *text, Error *err)
{
    return file_write(&(File){ STDOUT_FILENO, "standard output" }, text, strlen(text), err);
}

static bool plan_action(Execution *execution, Error *err)
{
    const Options *options = execution->options;
    const Action *action = &execution->action;
    execution->destination = action->kind == ACTION_COPY ? action->destination : options->destination;
    execution->destination.overwrite |= options->destination.overwrite;
    execution->destination.lists_as_json = options->settings.dialect == DIALECT_HIVE;
    execution->planned = (PlanOptions){
        .settings = &options->settings,
        .destination =
            action->kind == ACTION_STORE || action->kind == ACTION_ASK ? NULL : &execution->destination,
        .has_sequel = action->kind == ACTION_ASK,
        .lessons = execution->lessons,
    };
    const Plan *plan = plan_query(action->query, &execution->planned, err);
    if (!plan)
        return false;
    execution->run = (Run){
        .plan = plan,
        .settings = &options->settings,
        .lessons = &execution->lessons,
        .counters = ARENA_NEW(&execution->arena, JobCounters, plan->jobs.count),
    };
    return true;
}

static bool run_jobs(Execution *execution, Error *err)
{
    if (!execution->options->quiet)
        progress_start(&execution->run);
    bool ran = engine_run(&execution->planned, &execution->run, err);
    progress_stop();
    return ran;
}

static bool explain(Execution *execution, Error *err)
{
    const Action *action = &execution->action;
    if (action->analyze && !run_jobs(execution, err))
        return false;
    Buffer text = { 0 };
    plan_explain(&text, execution->run.plan, action->analyze ? execution->run.counters : NULL,
                 action->explain_format);
    bool printed = print_to_stdout(buffer_string(&text), err);
    buffer_free(&text);
    if (action->analyze)
        report_skew(execution->run.plan, execution->run.counters);
    return printed;
}

static bool store_rows(Execution *execution, Error *err)
{
    const Action *action = &execution->action;
    execution->run.keep_rows = true;
    if (!run_jobs(execution, err))
        return false;
    Dataset *rows = execution->run.rows;
    if (action->append_to) {
        dataset_absorb(action->append_to, rows);
        rows = action->append_to;
    }
    StoredFacts facts = { dataset_rows(rows), execution->run.plan->distinct };
    catalog_store(execution->catalog, action, rows, facts);
    engine_keep_statement(facts);
    return true;
}

static bool read_texts(Execution *execution, NameList *texts, Error *err)
{
    const Run *run = &execution->run;
    for (size_t i = 0; i < run->rows->count; i++) {
        Batch batch;
        if (!block_read(&run->rows->blocks[i], &run->plan->result.columns, &execution->arena, &batch, err))
            return false;
        for (uint32_t row = 0; row < batch.count; row++) {
            Text text = vector_get(&batch.columns[0], row).text;
            if (memchr(text_data(&text), '\0', text_length(&text)))
                return error_set(err, ERR_DATA, execution->action.span,
                                 "a value of the PIVOT holds a NUL byte, and cannot name a column");
            ARRAY_PUSH(&execution->arena, *texts,
                       arena_strndup(&execution->arena, text_data(&text), text_length(&text)));
        }
    }
    return true;
}

/* Always fails: with ERR_RESTART once the catalog has its answer. */
static bool answer_question(Execution *execution, Error *err)
{
    if (execution->options->engine != ENGINE_LOCAL) /* A cluster's tasks bind the statement by themselves. */
        return error_set(err, ERR_BIND, execution->action.span, "on a cluster, %s must be written out",
                         execution->action.name);
    execution->run.keep_rows = true;
    if (!run_jobs(execution, err))
        return false;
    NameList texts = { 0 };
    bool read = read_texts(execution, &texts, err);
    dataset_free(execution->run.rows);
    if (!read)
        return false;
    catalog_answer(execution->catalog, texts);
    return error_set(err, ERR_RESTART, NO_SPAN, "a question of the binder's is now answered");
}

static void list_parts(Execution *execution, const PartSummary *parts, uint32_t count)
{
    const Run *run = &execution->run;
    if (!count || execution->options->quiet)
        return;
    const char *const *labels = run->shown_job
                                    ? label_parts(&execution->arena, run->shown_job, run->shown_rows, count)
                                    : execution->action.query->part_labels;
    report_parts(parts, count, execution->destination.path, labels);
}

static bool have_tasks_write(Execution *execution, Error *err)
{
    PartList parts;
    if (!execution->options->quiet)
        progress_start(&execution->run);
    bool written = engine_write(&execution->planned, &execution->run, &execution->arena, &parts, err);
    progress_stop();
    if (written)
        list_parts(execution, parts.items, parts.count);
    return written;
}

static bool write_rows(Execution *execution, Error *err)
{
    const Destination *destination = &execution->destination;
    if (engine_writes(destination))
        return have_tasks_write(execution, err);
    Run *run = &execution->run;
    run->sink = sink_open(destination, &run->plan->result, run->settings, err);
    if (!run->sink)
        return false;
    Dataset part_values = { 0 };
    run->shown_job = plan_ranking_job(run->plan);
    run->shown_rows = &part_values;
    bool ran = run_jobs(execution, err);
    watcher_set_activity(ACTIVITY_RUNNING);
    bool written = ran && cancel_check(err) && sink_commit(run->sink, err);
    const PartSummary *parts = NULL;
    uint32_t part_count = written ? sink_parts(run->sink, &parts) : 0;
    list_parts(execution, parts, part_count);
    dataset_clear(&part_values);
    execution->rows_were_shown = !written && !sink_can_restart(run->sink);
    sink_close(run->sink);
    return written;
}

static bool attempt(Execution *execution, const AstStatement *statement, Error *err)
{
    Action *action = &execution->action;
    *action = (Action){ 0 };
    /* Binding may already wait for a pipe. */
    bool prints = statement_has_result(statement) && !execution->options->destination.path;
    watcher_set_activity(prints ? ACTIVITY_PRINTING : ACTIVITY_RUNNING);
    if (!cancel_check(err) || !catalog_bind(execution->catalog, statement, &execution->arena, action, err))
        return false;
    if (action->kind == ACTION_NONE) {
        engine_keep_statement((StoredFacts){ 0 });
        return true;
    }
    if (action->kind == ACTION_SET)
        return options_set(execution->options, action->name, action->value, action->span, err);
    if (!plan_action(execution, err))
        return false;
    if (action->kind == ACTION_ASK)
        return answer_question(execution, err);
    if (action->explain)
        return explain(execution, err);
    if (!(action->kind == ACTION_STORE ? store_rows(execution, err) : write_rows(execution, err)))
        return false;
    if (execution->options->stats)
        report_counters(execution->run.plan, execution->run.counters);
    return true;
}

static void report_time(double seconds)
{
    Buffer line = { 0 };
    buffer_printf(&line, "Time: %.3f s\n", seconds);
    report_lines(&line);
}

bool statement_run(const AstStatement *statement, Catalog *catalog, Options *options, Error *err)
{
    double started = clock_seconds();
    memory_set_budget(options->settings.memory);
    notes_forget();
    registry_set_time(0);
    engine_begin_statement(statement);

    Execution execution = { .catalog = catalog, .options = options };
    bool done;
    do
        done = attempt(&execution, statement, err);
    while (!done && !execution.rows_were_shown &&
           (err->kind == ERR_RESTART || catalog_revise_types(catalog, err)));
    if (!done)
        catalog_explain_failure(catalog, err);
    catalog_end_statement(catalog);
    arena_free(&execution.arena);

    watcher_set_activity(ACTIVITY_WAITING);
    if (!done && watcher_saw_closed_pipe())
        err->kind = ERR_CLOSED_PIPE;
    if (done && options->timer && execution.action.kind != ACTION_SET)
        report_time(clock_seconds() - started);
    return done;
}
