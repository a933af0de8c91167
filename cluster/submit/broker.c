/* cluster/submit/broker.c: the broker has pipes of its own, since launch scripts and loggers write where they
 * like. All that they print goes to a log, of which the user sees only the end, and only if the JVM dies. */
#include "cluster/submit/broker.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cancel.h"
#include "cluster/channel.h"
#include "cluster/whole_file.h"
#include "formats/output/remove_tree.h"

/* High enough to be clear of the descriptors that shell scripts use. */
#define REQUESTS_DESCRIPTOR 40
#define REPLIES_DESCRIPTOR 41
#define LOG_TAIL_BYTES (64 * KIB)
#define LOG_ADVICE "--engine-option log=FILE keeps all that the engine prints."

typedef struct Launcher {
    const char *command, *home;
} Launcher;

static const Launcher launchers[] = {
    [CLUSTER_HADOOP] = { "hadoop", "HADOOP_HOME" },
    [CLUSTER_SPARK] = { "spark-submit", "SPARK_HOME" },
};

static struct {
    pid_t process;
    const char *command, *log, *scratch;
} jvm;

const char *cluster_option(const ClusterOptions *options, const char *name)
{
    for (uint32_t i = 0; i < options->keys.count; i++)
        if (!strcmp(options->keys.items[i].name, name))
            return options->keys.items[i].text;
    return NULL;
}

static const char *find_jar(Arena *arena, Error *err)
{
    static const char *const beside_program[] = { "build", ".", "../share/mrsql" };
    const char *chosen = getenv("MRSQL_JAR");
    char *program = realpath("/proc/self/exe", arena_bytes(arena, PATH_MAX));
    for (size_t i = 0; program && !chosen && i < COUNT_OF(beside_program); i++) {
        const char *path = arena_printf(arena, "%.*s/%s/mrsql.jar", (int)(strrchr(program, '/') - program),
                                        program, beside_program[i]);
        chosen = access(path, R_OK) == 0 ? path : NULL;
    }
    if (chosen && access(chosen, R_OK) == 0)
        return chosen;
    error_set(err, ERR_IO, NO_SPAN, "cannot find %s, through which jobs are submitted",
              chosen ? chosen : "mrsql.jar");
    error_hint(err, "Build it with `make cluster`, before `make install`; or name it in MRSQL_JAR.");
    return NULL;
}

static void add_words(Arena *arena, NameList *list, const char *first, const char *second)
{
    ARRAY_PUSH(arena, *list, first);
    ARRAY_PUSH(arena, *list, second);
}

/* Spark's own keys must be known before its JVM starts. */
static void add_spark_words(Arena *arena, NameList *words, const ClusterOptions *options, const char *jar)
{
    add_words(arena, words, "--deploy-mode", "client");
    add_words(arena, words, "--name", "mrsql");
    for (uint32_t i = 0; i < options->keys.count; i++) {
        NamedText key = options->keys.items[i];
        if (!strcmp(key.name, "master"))
            add_words(arena, words, "--master", key.text);
        else if (!strncmp(key.name, "spark.", strlen("spark.")))
            add_words(arena, words, "--conf", arena_printf(arena, "%s=%s", key.name, key.text));
    }
    add_words(arena, words, "--class", "mrsql.SparkBroker");
    ARRAY_PUSH(arena, *words, jar);
}

static NameList command_line(Arena *arena, const ClusterOptions *options, const char *jar)
{
    const Launcher *launcher = &launchers[options->engine];
    const char *home = getenv(launcher->home);
    const char *at_home = home && *home ? arena_printf(arena, "%s/bin/%s", home, launcher->command) : NULL;
    jvm.command = at_home && access(at_home, F_OK) == 0 ? at_home : launcher->command;
    NameList words = { 0 };
    ARRAY_PUSH(arena, words, jvm.command);
    if (options->engine == CLUSTER_SPARK) {
        add_spark_words(arena, &words, options, jar);
    } else {
        add_words(arena, &words, "jar", jar);
        ARRAY_PUSH(arena, words, "mrsql.HadoopBroker");
    }
    add_words(arena, &words, arena_printf(arena, "/dev/fd/%d", REQUESTS_DESCRIPTOR),
              arena_printf(arena, "/dev/fd/%d", REPLIES_DESCRIPTOR));
    add_words(arena, &words, jvm.scratch, NULL);
    return words;
}

/* In a session of its own, Ctrl-C reaches only mrsql, which then has the broker kill the job. */
static int spawn(NameList words, int requests, int replies)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, jvm.log, O_WRONLY | O_CREAT | O_APPEND, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, requests, REQUESTS_DESCRIPTOR);
    posix_spawn_file_actions_adddup2(&actions, replies, REPLIES_DESCRIPTOR);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    int failure =
        posix_spawnp(&jvm.process, jvm.command, &actions, &attributes, (char **)words.items, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* The last line that is neither routine nor part of a stack trace. */
static const char *last_words(Arena *arena)
{
    const char *said = "it said nothing";
    Bytes log;
    Error ignored;
    if (!whole_file_read(jvm.log, arena, &log, &ignored))
        return said;
    for (char *rest = arena_strdup(arena, log.data + log.size - MIN(log.size, LOG_TAIL_BYTES)); rest;) {
        const char *line = strsep(&rest, "\n");
        if (*line && !strchr(" \t", *line) && !strstr(line, " INFO "))
            said = line;
    }
    return said;
}

static bool explain_death(Error *err)
{
    Arena arena = { 0 };
    error_set(err, ERR_IO, NO_SPAN, "%s has ended: %s", jvm.command, last_words(&arena));
    arena_free(&arena);
    return error_hint(err, LOG_ADVICE);
}

static bool launch(const ClusterOptions *options, const char *jar, Arena *arena, Error *err)
{
    int requests[2], replies[2];
    if (pipe2(requests, O_CLOEXEC) != 0 || pipe2(replies, O_CLOEXEC) != 0)
        fatal("cannot start the engine: too many open files");
    setenv("LC_ALL", "C.UTF-8", true); /* A JVM spells the names of files as its locale does. */
    errno = spawn(command_line(arena, options, jar), requests[0], replies[1]);
    bool started = !errno || error_from_errno(err, "run", jvm.command);
    close(requests[0]);
    close(replies[1]);
    channel_open(requests[1], replies[0], explain_death);
    if (started)
        return true;
    jvm.process = 0;
    const Launcher *launcher = &launchers[options->engine];
    return error_hint(err, "This engine needs %s on PATH, or in $%s/bin.", launcher->command, launcher->home);
}

static bool make_scratch(const char *temp_dir, Arena *arena, Error *err)
{
    const char *parent = realpath(temp_dir, arena_bytes(arena, PATH_MAX));
    jvm.scratch = parent ? mkdtemp(arena_printf(arena, "%s/mrsql-XXXXXX", parent)) : NULL;
    return jvm.scratch || error_from_errno(err, "make a temporary folder in", temp_dir);
}

/* Empty if the broker is to choose. Hadoop would take a relative path to be on its own file system. */
static const char *staging_parent(const ClusterOptions *options, Arena *arena)
{
    const char *path = cluster_option(options, "staging");
    if (!path || *path == '/' || path_is_remote(path))
        return path ? path : "";
    const char *here = getcwd(arena_bytes(arena, PATH_MAX), PATH_MAX);
    return arena_printf(arena, "%s/%s", here ? here : "", path);
}

bool broker_start(Broker *broker, const ClusterOptions *options, Arena *arena, Error *err)
{
    const char *jar = find_jar(arena, err);
    if (!jar || !make_scratch(options->settings->temp_dir, arena, err))
        return false;
    jvm.log = cluster_option(options, "log");
    if (!jvm.log)
        jvm.log = arena_printf(arena, "%s/log", jvm.scratch);
    if (!launch(options, jar, arena, err))
        return false;

    NameList request = { 0 }, reply;
    add_words(arena, &request, "open", arena_printf(arena, "%zu", options->settings->memory / MIB + 1));
    ARRAY_PUSH(arena, request, staging_parent(options, arena));
    for (uint32_t i = 0; i < options->keys.count; i++)
        if (strchr(options->keys.items[i].name, '.'))
            add_words(arena, &request, options->keys.items[i].name, options->keys.items[i].text);
    ARRAY_PUSH(arena, request, NULL);
    if (!channel_ask(request.items, arena, &reply, err))
        return false;
    *broker = (Broker){ .staging = reply.items[0], .scratch = jvm.scratch };
    return true;
}

void broker_stop(void)
{
    if (!jvm.scratch)
        return;
    channel_close();
    if (jvm.process)
        waitpid(jvm.process, NULL, 0);
    remove_tree(AT_FDCWD, jvm.scratch);
    memset(&jvm, 0, sizeof jvm);
}

bool broker_put(const Broker *broker, const char *path, Bytes bytes, Error *err)
{
    Arena arena = { 0 };
    const char *local = arena_printf(&arena, "%s/outgoing", broker->scratch);
    bool ok = whole_file_write(local, bytes, err) && CHANNEL_TELL(err, "put", local, path);
    arena_free(&arena);
    return ok;
}

void broker_discard(const char *path)
{
    Error ignored;
    bool removed = CHANNEL_TELL(&ignored, "remove", path);
    (void)removed;
}

/* A task that failed has left its own words, which say more than the engine's. */
static bool explain_failure(const EngineJob *job, Arena *arena, Error *err)
{
    Bytes said;
    Error ignored;
    if (whole_file_read(arena_printf(arena, "%s/failure", job->pass), arena, &said, &ignored)) {
        error_set(err, ERR_IO, NO_SPAN, "%s", said.data);
        return error_hint(err, "%s", said.data + MIN(strlen(said.data) + 1, said.size));
    }
    error_set(err, ERR_IO, NO_SPAN, "the engine could not run a job: %s", arena_strdup(arena, err->message));
    return error_hint(
        err, "%s" LOG_ADVICE,
        path_is_remote(job->pass)
            ? ""
            : "If the nodes do not share this machine's files, add --engine-option staging=URI. ");
}

static bool await(const EngineJob *job, Arena *arena, Error *err)
{
    while (!cancel_requested()) {
        arena_reset(arena);
        NameList done;
        if (!channel_ask((const char *[]){ "poll", NULL }, arena, &done, err))
            return explain_failure(job, arena, err);
        if (!done.count)
            return true;
        job->on_progress(job->context, strtod(done.items[0], NULL), strtod(done.items[1], NULL));
    }
    return CHANNEL_TELL(err, "kill") && cancel_check(err);
}

bool broker_run(const EngineJob *job, Error *err)
{
    Arena arena = { 0 };
    const char *reducers = arena_printf(&arena, "%u", job->reducers);
    bool ok = CHANNEL_TELL(err, "submit", job->name, job->pass, job->output, reducers)
                  ? await(job, &arena, err)
                  : explain_failure(job, &arena, err);
    arena_free(&arena);
    return ok;
}
