/* cli/machine.c: the least of what the hardware has and what each enclosing cgroup allows.
 *
 * These files are read outside the file seam: one that is missing or unreadable only means "no limit". */
#include "cli/machine.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static bool read_small_file(const char *path, char *text, size_t room)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t size = read(descriptor, text, room - 1);
    close(descriptor);
    text[MAX(size, 0)] = '\0';
    return size > 0;
}

/* The positive number that is a control file's nth word, or NAN, which fmin() ignores. */
static double control_value(const char *folder, const char *name, int word)
{
    char path[PATH_MAX + 64], text[64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (!read_small_file(path, text, sizeof text))
        return NAN;
    char *rest = text;
    double value = 0;
    for (int i = 0; i <= word; i++)
        value = strtod(rest, &rest);
    return value > 0 ? value : NAN;
}

static double core_quota(const char *folder, bool unified)
{
    double quota = control_value(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (isnan(quota))
        return quota;
    return quota / control_value(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
}

static double memory_quota(const char *folder, bool unified)
{
    return control_value(folder, unified ? "memory.max" : "memory.limit_in_bytes", 0);
}

static bool lists_controller(char *controllers, const char *wanted)
{
    while (controllers)
        if (!strcmp(strsep(&controllers, ","), wanted))
            return true;
    return false;
}

/* The tightest quota from this process's cgroup up to the root. Each line of /proc/self/cgroup reads
 * "id:controllers:/path", and that of the unified hierarchy names no controller. */
static double cgroup_quota(const char *controller, double (*quota)(const char *folder, bool unified))
{
    char membership[4096];
    if (!read_small_file("/proc/self/cgroup", membership, sizeof membership))
        return NAN;
    double least = NAN;
    for (char *rest = membership; rest;) {
        char *path = strsep(&rest, "\n");
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        if (!path)
            continue;
        bool unified = !*controllers;
        if (!unified && !lists_controller(controllers, controller))
            continue;
        for (char *cut = strchr(path, '\0'); cut; cut = strrchr(path, '/')) {
            *cut = '\0';
            char folder[PATH_MAX];
            snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s", unified ? "" : controller, path);
            if (strcmp(path, "/") != 0)
                least = fmin(least, quota(folder, unified));
        }
    }
    return least;
}

uint32_t usable_cores(void)
{
    cpu_set_t masks[8]; /* Room for the 8,192 cores that Linux can be built for. */
    int cores = sched_getaffinity(0, sizeof masks, masks) == 0 ? CPU_COUNT_S(sizeof masks, masks) : 1;
    return (uint32_t)fmin(cores, ceil(cgroup_quota("cpu", core_quota)));
}

static double resource_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? (double)limit.rlim_cur : NAN;
}

size_t usable_memory(void)
{
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    bytes = fmin(bytes, cgroup_quota("memory", memory_quota));
    /* Stacks, libraries and the allocator's reservations take address space too. */
    return (size_t)fmin(bytes, fmin(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA)) / 2);
}
