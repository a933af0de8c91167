/* cluster/task/main.c: from the arguments that TaskProcess.java gives to a report, or a failed attempt. */
#include "cluster/task/task.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cluster/channel.h"
#include "cluster/whole_file.h"

static Task self;

const char *task_path(Task *task, const char *name)
{
    return arena_printf(&task->arena, "%s/%s", task->scratch, name);
}

static void keep_note(const char *text)
{
    ARRAY_PUSH(&self.arena, self.report.notes, arena_strdup(&self.arena, text));
}

/* The channel leaves the standard streams, where a plug-in might print. */
static void open_channel(void)
{
    int requests = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0),
        replies = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    channel_open(requests, replies, NULL);
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

static bool open_wire(const char *folder, const char *name, Wire *wire, Error *err)
{
    Bytes file = { 0 };
    bool ok = whole_file_read(arena_printf(&self.arena, "%s/%s", folder, name), &self.arena, &file, err);
    *wire = wire_reader(file.data, file.size, &self.arena);
    return ok;
}

static const char *parent_of(const char *path)
{
    return arena_strndup(&self.arena, path, (size_t)(last_name(path) - 1 - path));
}

static bool plan_again(const char *statement_folder, Replay *replay, Error *err)
{
    Wire wire;
    if (!open_wire(statement_folder, "statement", &wire, err))
        return false;
    Shipment shipment = { 0 };
    shipment_wire(&wire, &shipment);
    self.statement.recipe = shipment.recipe;
    return unpack_shipment(&self, &shipment, err) && replay(&self.statement, err);
}

static bool prepare(const char *folder, Replay *replay, Error *err)
{
    self.staging = parent_of(parent_of(folder));
    Wire wire;
    if (!plan_again(parent_of(folder), replay, err) || !open_wire(folder, "pass", &wire, err))
        return false;
    pass_wire(&wire, &self.pass);
    self.job = &self.statement.plan->jobs.items[self.pass.job];
    self.settings = *self.statement.settings;
    self.settings.threads = 1;
    self.settings.temp_dir = self.scratch;
    memory_set_budget(self.settings.memory);
    /* Half the budget is for blocks, and a task has two large stages at most. */
    self.context = (TaskContext){ .settings = &self.settings,
                                  .memory = MAX(self.settings.memory / 4, 16 * KIB),
                                  .lessons = self.pass.lessons };
    notes_set_handler(keep_note);
    return true;
}

static bool read_spec(Error *err)
{
    Wire wire;
    if (!open_wire(self.scratch, "in", &wire, err))
        return false;
    task_spec_wire(&wire, &self.spec);
    return true;
}

/* A disk or a network may do better on the engine's next attempt. Any other fault is reported. */
static bool is_reportable(bool ok, Error *err)
{
    self.report.ok = ok;
    if (ok || (self.report.err.kind != ERR_IO && self.report.err.kind != ERR_CANCELLED))
        return true;
    *err = self.report.err;
    return false;
}

static Bytes report_as_bytes(void)
{
    TaskReport *report = &self.report;
    report->counters = self.context.counters;
    report->lessons = self.context.lessons;
    for (uint32_t i = 0; i < self.statement.scripts.count; i++)
        if (self.statement.scripts.items[i] == report->err.span.source)
            report->script = i + 1;
    Buffer bytes = { 0 };
    task_report_wire(&(Wire){ .out = &bytes }, report);
    return bytes_of(&bytes);
}

static bool route(Error *err)
{
    Dataset sides[2] = { 0 };
    if (self.pass.kind != PASS_WHOLE)
        return task_fetch(&self, self.spec.sides[0], &sides[0], err) &&
               task_fetch(&self, self.spec.sides[1], &sides[1], err) &&
               task_route(&self, sides, (Bytes){ 0 }, err);
    Dataset *rows = &sides[self.job->inputs.items[self.spec.input].is_right];
    if (!is_reportable(task_map(&self, rows, &self.report.err), err))
        return false;
    if (!self.report.ok)
        dataset_clear(rows);
    return task_route(&self, sides, report_as_bytes(), err);
}

static const char *numbered_output(const char *name)
{
    return arena_printf(&self.arena, "%s/out/%s-%u", self.scratch, name, self.spec.number);
}

static bool finish(Error *err)
{
    if (mkdir(task_path(&self, "out"), 0777) != 0)
        return error_from_errno(err, "make", task_path(&self, "out"));
    TaskReport *report = &self.report;
    Dataset rows = { 0 };
    bool ok = self.pass.kind == PASS_MAP     ? task_map(&self, &rows, &report->err)
              : self.pass.kind == PASS_WRITE ? task_write(&self, &report->err)
                                             : task_reduce(&self, &rows, &report->err);
    if (!is_reportable(ok, err))
        return false;
    if (rows.count && !segments_write(&rows, numbered_output("rows"), self.pass.id, self.spec.number,
                                      &self.arena, &report->rows, err))
        return false;
    return whole_file_write(numbered_output("report"), report_as_bytes(), err);
}

static bool run(char **arguments, Replay *replay, Error *err)
{
    bool routes = !strcmp(arguments[1], "route");
    self.spec.number = (uint32_t)strtoul(arguments[2], NULL, 10);
    if (!prepare(arguments[0], replay, err) || ((routes || !self.pass.reducers) && !read_spec(err)))
        return false;
    return routes ? route(err) : finish(err);
}

void cluster_task_main(char **arguments, Replay *replay)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    open_channel();
    self.scratch = getcwd(NULL, 0);
    if (!self.scratch)
        fatal("the task has no working folder");
    Error err;
    if (run(arguments, replay, &err))
        _exit(0);
    if (err.kind == ERR_CANCELLED)
        error_set(&err, ERR_IO, NO_SPAN, "a task was stopped by a signal on its node");
    Buffer failure = { 0 };
    buffer_printf(&failure, "%s%c%s", err.message, '\0', err.hint);
    _exit(whole_file_write(task_path(&self, "failure"), bytes_of(&failure), &err) ? 1 : 2);
}
