/* cli/progress.c: draws "job 1 of 2  map 63%  reduce 0%  850 MiB/s  0:04 left" over itself. */
#include "cli/progress.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "cli/terminal.h"

#define QUIET_SECONDS 0.5
#define ERASE_LINE "\r\x1b[K"

/* Nothing is allocated under the lock, since running out of memory erases the line. */
static struct {
    pthread_mutex_t lock;
    const Run *run;
    double started;
    bool drawn;
    /* When this phase of this job was first seen, and the fraction of it done by then. */
    uint32_t phase;
    double phase_started, first_fraction;
    uint64_t first_bytes;
} display = { .lock = PTHREAD_MUTEX_INITIALIZER };

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double fraction(uint64_t done, uint64_t total)
{
    return total ? (double)MIN(done, total) / (double)total : 0;
}

static void describe(char *line, size_t room, double now)
{
    const Progress *progress = &display.run->progress;
    uint32_t job = progress->job, reduce_total = progress->reduce_total;
    uint64_t bytes = progress->input_bytes, total = progress->input_total;
    double mapped = reduce_total ? 1 : fraction(bytes, total);
    double reduced = fraction(progress->reduced, reduce_total);
    double done = reduce_total ? reduced : mapped;

    uint32_t phase = 2 * job + (reduce_total != 0);
    if (phase != display.phase || bytes < display.first_bytes) {
        display.phase = phase;
        display.phase_started = now;
        display.first_fraction = done;
        display.first_bytes = bytes;
    }
    double seconds = now - display.phase_started;

    char map[32], rate[32] = "", left[32] = "";
    if (total || reduce_total)
        snprintf(map, sizeof map, "%.0f%%", 100 * mapped);
    else
        snprintf(map, sizeof map, "%s", size_in_words(bytes).text);
    if (bytes > display.first_bytes)
        snprintf(rate, sizeof rate, "  %s/s",
                 size_in_words((uint64_t)((double)(bytes - display.first_bytes) / seconds)).text);
    if (done > display.first_fraction) {
        unsigned long rest = (unsigned long)(seconds * (1 - done) / (done - display.first_fraction)) + 1;
        snprintf(left, sizeof left, "  %lu:%02lu left", rest / 60, rest % 60);
    }
    snprintf(line, room, "job %u of %u  map %s  reduce %.0f%%%s%s", job + 1, display.run->plan->jobs.count,
             map, 100 * reduced, rate, left);
}

/* A line that wrapped could not be erased. */
static int usable_width(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col - 1 : 79;
}

static bool in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

void progress_start(const Run *run)
{
    if (!terminal_takes_escapes())
        return;
    pthread_mutex_lock(&display.lock);
    display.run = run;
    display.started = clock_seconds();
    display.phase = UINT32_MAX;
    pthread_mutex_unlock(&display.lock);
}

void progress_draw(void)
{
    pthread_mutex_lock(&display.lock);
    if (display.run) {
        char line[160];
        double now = clock_seconds();
        describe(line, sizeof line, now);
        if (now - display.started >= QUIET_SECONDS && !in_background()) {
            fprintf(stderr, ERASE_LINE "%.*s", usable_width(), line);
            display.drawn = true;
        }
    }
    pthread_mutex_unlock(&display.lock);
}

static void erase(bool for_good)
{
    pthread_mutex_lock(&display.lock);
    if (display.drawn)
        fputs(ERASE_LINE, stderr);
    display.drawn = false;
    if (for_good)
        display.run = NULL;
    pthread_mutex_unlock(&display.lock);
}

void progress_erase(void)
{
    erase(false);
}

void progress_stop(void)
{
    erase(true);
}
