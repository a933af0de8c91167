/* cluster/submit/cluster.c: the life of the cluster, and of each statement on it. */
#include "cluster/cluster.h"

#include <limits.h>
#include <unistd.h>

#include "base/convert.h"
#include "base/names.h"
#include "cluster/submit/output.h"
#include "cluster/submit/shipping.h"
#include "cluster/whole_file.h"

static struct {
    Arena arena;
    ClusterOptions options;
    uint32_t reducers, statements;
    Broker broker;
    ShippedProgram program;
    Submission submission;
} cluster;

/* A name with a dot belongs to the engine. */
static bool check_names(const ClusterOptions *options, Error *err)
{
    static const char *const own_names[] = { "files", "log", "reducers", "staging", "master" };
    size_t count = COUNT_OF(own_names) - (options->engine != CLUSTER_SPARK);
    for (uint32_t i = 0; i < options->keys.count; i++) {
        NearestName nearest = { .wanted = options->keys.items[i].name };
        bool is_known = strchr(nearest.wanted, '.');
        for (size_t at = 0; at < count; at++) {
            is_known |= !strcmp(nearest.wanted, own_names[at]);
            nearest_name_offer(&nearest, own_names[at]);
        }
        if (is_known)
            continue;
        error_set(err, ERR_USAGE, NO_SPAN, "this engine has no option \"%s\"", nearest.wanted);
        return nearest.best && error_hint(err, "Did you mean \"%s\"?", nearest.best);
    }
    return true;
}

static bool read_reducers(const ClusterOptions *options, uint32_t *reducers, Error *err)
{
    const char *text = cluster_option(options, "reducers");
    if (!text)
        text = cluster_option(options, "mapreduce.job.reduces");
    int64_t count = 0;
    if (text && !(parse_int64(text, strlen(text), &count) && count >= 1 && count <= MOST_REDUCERS))
        return error_set(err, ERR_USAGE, NO_SPAN,
                         "the engine's reducers must be a number from 1 to %d, not '%s'", MOST_REDUCERS,
                         text);
    *reducers = (uint32_t)count;
    return true;
}

bool cluster_start(const ClusterOptions *options, Error *err)
{
    cluster.options = *options;
    return check_names(options, err) && read_reducers(options, &cluster.reducers, err) &&
           broker_start(&cluster.broker, options, &cluster.arena, err);
}

void cluster_stop(void)
{
    broker_stop();
    arena_free(&cluster.program.arena);
    arena_free(&cluster.arena);
    memset(&cluster, 0, sizeof cluster);
}

static const char *statement_folder(Submission *submission)
{
    return arena_printf(&submission->arena, "%s/%u", cluster.broker.staging, submission->next.statement);
}

static bool ship_statement(Submission *submission, Error *err)
{
    Arena *arena = &submission->arena;
    Shipment shipment = { .recipe = submission->statement->recipe };
    if (!ship_program(&cluster.program, &cluster.broker, err) ||
        !ship_files(&shipment, submission->statement->plan, cluster_option(&cluster.options, "files"), arena,
                    err))
        return false;
    shipment.plugins = cluster.program.plugins;
    if (!path_is_remote(cluster.broker.staging))
        shipment.folder = getcwd(arena_bytes(arena, PATH_MAX), PATH_MAX);
    Buffer bytes = { 0 };
    shipment_wire(&(Wire){ .out = &bytes }, &shipment);
    const char *path = arena_printf(arena, "%s/statement", statement_folder(submission));
    bool ok = broker_put(&cluster.broker, path, bytes_of(&bytes), err);
    buffer_free(&bytes);
    return ok;
}

static bool run_job(const JobRun *run, Error *err)
{
    return submission_run_job(&cluster.submission, run, err);
}

/* Leaves the result in run->rows. Call end_statement() afterwards in any case. */
static bool run_statement(const ClusterStatement *statement, Run *run, Segments *result, Error *err)
{
    uint32_t reducers = cluster.reducers ? cluster.reducers : run->settings->reducers;
    cluster.submission = (Submission){ .broker = &cluster.broker,
                                       .statement = statement,
                                       .settings = run->settings,
                                       .progress = &run->progress,
                                       .chosen_reducers = MIN(reducers, MOST_REDUCERS),
                                       .next.statement = cluster.statements++ };
    run->keep_rows = true;
    run->run_job = run_job;
    return ship_statement(&cluster.submission, err) && run_plan(run, err) &&
           segments_of_dataset(run->rows, &cluster.submission.arena, result, err);
}

/* The files of a table stay until the cluster stops. */
static void end_statement(Run *run, bool made_table)
{
    if (!made_table) {
        dataset_free(run->rows);
        run->rows = NULL;
        broker_discard(statement_folder(&cluster.submission));
    }
    arena_free(&cluster.submission.arena);
}

/* As for DESCRIBE and SHOW, whose rows the binder has made. */
static bool only_prints_values(const Run *run)
{
    const Job *job = run->plan->jobs.items;
    return !run->keep_rows && run->plan->jobs.count == 1 && job->partitioner == PARTITION_NONE &&
           job->inputs.count == 1 && job->inputs.items->kind == INPUT_VALUES &&
           scanned_steps(job->inputs.items) == job->inputs.items->mapper.count;
}

bool cluster_run(const ClusterStatement *statement, Run *run, Error *err)
{
    if (only_prints_values(run))
        return run_plan(run, err);
    bool makes_table = run->keep_rows;
    const Schema *schema = &run->plan->jobs.items[run->plan->jobs.count - 1].output;
    Segments result;
    bool ok = run_statement(statement, run, &result, err) &&
              (!run->sink || rows_to_sink(&cluster.submission, schema, result, run->sink, err));
    end_statement(run, ok && makes_table);
    return ok;
}

bool cluster_can_write(const Destination *destination)
{
    const char *path = destination->path;
    return path &&
           (path_is_remote(path) || (!path_is_remote(cluster.broker.staging) && !path_is_stream(path)));
}

bool cluster_write(const ClusterStatement *statement, Run *run, const Destination *destination, Arena *arena,
                   PartList *parts, Error *err)
{
    ClusterOutput output;
    bool ok = cluster_output_open(&output, destination, &run->plan->result, err);
    if (ok) {
        Segments result;
        ok = run_statement(statement, run, &result, err) &&
             cluster_output_write(&output, &cluster.submission, result, arena, parts, err);
        end_statement(run, false);
    }
    cluster_output_close(&output);
    return ok;
}
