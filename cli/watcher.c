/* cli/watcher.c: signals are caught rather than blocked or ignored, since a TRANSFORM command would inherit
 * either. */
#include "cli/watcher.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/cancel.h"
#include "cli/progress.h"

/* Holds the deepest SQL that is allowed, even in a sanitizer's large frames. Untouched pages cost nothing. */
#define STATEMENT_STACK (32 * MIB)
#define TICK_MILLISECONDS 100
#define GRACE_SECONDS 0.4

static int wake_up; /* An eventfd that ends the watcher's wait. */
static _Atomic Activity activity;
static atomic_int fatal_signal;
static atomic_bool finished, survives_interrupts, closed_pipe;

typedef struct Body {
    int (*run)(void *context);
    void *context;
    int status;
} Body;

static void on_stop_signal(int number)
{
    int saved_errno = errno;
    if (number != SIGINT || !survives_interrupts)
        fatal_signal = number;
    cancel_request();
    eventfd_write(wake_up, 1);
    errno = saved_errno;
}

/* The write that raised it fails instead, and says why. */
static void on_write_signal(int number)
{
    (void)number;
}

/* A signal that nohup or a shell has set to be ignored stays so. */
static void catch_signal(int number, void (*handler)(int))
{
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_RESTART }, NULL);
}

static void tidy_up(void)
{
    sink_abandon_all();
    progress_stop();
}

void die_of_signal(int number)
{
    tidy_up();
    signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number);
}

static void *run_body(void *argument)
{
    Body *body = argument;
    body->status = body->run(body->context);
    finished = true;
    eventfd_write(wake_up, 1);
    return NULL;
}

static void wait_a_tick(void)
{
    /* Asking for no events still reports that a pipe's reader has gone. */
    struct pollfd watched[] = { { .fd = wake_up, .events = POLLIN }, { .fd = STDOUT_FILENO } };
    nfds_t count = activity == ACTIVITY_PRINTING && !closed_pipe ? 2 : 1;
    if (poll(watched, count, TICK_MILLISECONDS) <= 0)
        return;
    eventfd_t ignored;
    if (watched[0].revents)
        eventfd_read(wake_up, &ignored);
    if (watched[1].revents && activity == ACTIVITY_PRINTING) {
        closed_pipe = true;
        cancel_request();
    }
}

static void watch(void)
{
    while (!finished && !fatal_signal) {
        wait_a_tick();
        progress_draw();
    }
    if (!fatal_signal)
        return;
    double deadline = clock_seconds() + GRACE_SECONDS;
    while (!finished && activity != ACTIVITY_WAITING && clock_seconds() < deadline)
        wait_a_tick();
    if (!finished)
        die_of_signal(fatal_signal);
}

int watcher_run(int (*run)(void *context), void *context)
{
    wake_up = eventfd(0, EFD_CLOEXEC);
    if (wake_up < 0)
        fatal("cannot start: too many open files");
    fatal_set_handler(tidy_up);
    catch_signal(SIGINT, on_stop_signal);
    catch_signal(SIGTERM, on_stop_signal);
    catch_signal(SIGHUP, on_stop_signal);
    catch_signal(SIGPIPE, on_write_signal);
    catch_signal(SIGXFSZ, on_write_signal);

    Body body = { .run = run, .context = context };
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STATEMENT_STACK);
    if (pthread_create(&thread, &attributes, run_body, &body) != 0)
        fatal("cannot start a thread: out of memory or processes");
    pthread_attr_destroy(&attributes);
    watch();
    pthread_join(thread, NULL);
    if (fatal_signal)
        die_of_signal(fatal_signal);
    return body.status;
}

void watcher_set_activity(Activity now)
{
    activity = now;
}

void watcher_survive_interrupts(void)
{
    survives_interrupts = true;
}

bool watcher_saw_closed_pipe(void)
{
    return closed_pipe;
}

bool watcher_saw_fatal_signal(void)
{
    return fatal_signal;
}
