/* cli/summary.c: --stats, and the listing of a job folder. */
#include "cli/summary.h"

#include <ctype.h>

#include "cli/report.h"
#include "cli/terminal.h"
#include "planner/explain/describe.h"

#define LISTED_PARTS 12
#define LABEL_COLUMNS 60
#define SKEW_LEAST_ROWS 10000 /* Below this an uneven share costs nothing. */

static void append_skew_hint(Buffer *out, const Job *job, uint32_t number, const JobCounters *counters)
{
    uint64_t rows = job->combiner == COMBINE_NONE ? counters->map_output_rows : counters->combine_output_rows;
    bool has_keys = job->comparator.count || job->partitioner == PARTITION_HASH;
    if (!has_keys || counters->reduce_tasks < 2 || rows < SKEW_LEAST_ROWS ||
        counters->largest_reduce_rows <= rows / 3 * 2)
        return;
    append_coloured(out, COLOUR_CYAN, "hint: ");
    buffer_printf(out,
                  "One reducer got %.0f%% of job %u's records, so the others had little to do. "
                  "Look for a key that most rows share.\n",
                  100 * (double)counters->largest_reduce_rows / (double)rows, number);
}

void report_skew(const Plan *plan, const JobCounters *counters)
{
    Buffer out = { 0 };
    for (uint32_t i = 0; i < plan->jobs.count; i++)
        append_skew_hint(&out, &plan->jobs.items[i], i + 1, &counters[i]);
    report_lines(&out);
}

static void append_counter(Buffer *out, const Counter *counter)
{
    buffer_printf(out, "  %c%-23s", toupper(counter->name[0]), counter->name + 1);
    if (counter->is_time)
        buffer_printf(out, "%13.3f s\n", counter->value);
    else
        buffer_printf(out, "%15s\n", count_in_words((uint64_t)counter->value).text);
}

void report_counters(const Plan *plan, const JobCounters *counters)
{
    Arena arena = { 0 };
    Buffer out = { 0 };
    for (uint32_t job = 0; job < plan->jobs.count; job++) {
        buffer_printf(&out, "Job %u of %u\n", job + 1, plan->jobs.count);
        Counters described = describe_counters(&arena, &plan->jobs.items[job], &counters[job]);
        for (uint32_t i = 0; i < described.count; i++)
            append_counter(&out, &described.items[i]);
    }
    report_lines(&out);
    arena_free(&arena);
    report_skew(plan, counters);
}

static void append_label(Buffer *out, const char *label)
{
    size_t length = 0;
    for (unsigned characters = 0; label[length] && characters < LABEL_COLUMNS;)
        characters += !continues_character(label[++length]);
    buffer_append_string(out, "  ");
    append_visible(out, label, length);
    buffer_append_string(out, label[length] ? "..." : "");
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

void report_parts(const PartSummary *parts, uint32_t count, const char *folder, const char *const *labels)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += parts[i].rows;
    Words all_rows = count_in_words(total);

    Buffer out = { 0 };
    append_visible(&out, folder, strlen(folder));
    buffer_printf(&out, ": %s row%s in %s part%s\n", all_rows.text, plural(total), count_in_words(count).text,
                  plural(count));
    for (uint32_t i = 0; i < MIN(count, LISTED_PARTS); i++) {
        buffer_printf(&out, "  %*s  ", (int)strlen(all_rows.text), count_in_words(parts[i].rows).text);
        append_visible(&out, parts[i].name, strlen(parts[i].name));
        if (labels && labels[i])
            append_label(&out, labels[i]);
        buffer_append_char(&out, '\n');
    }
    if (count > LISTED_PARTS)
        buffer_printf(&out, "  and %s more\n", count_in_words(count - LISTED_PARTS).text);
    report_lines(&out);
}
