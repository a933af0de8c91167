/* cli/summary.c: --stats, and the listing of a job folder. */
#include "cli/summary.h"

#include "cli/report.h"
#include "cli/terminal.h"

#define LISTED_PARTS 12
#define SKEW_LEAST_ROWS 10000 /* Below this an uneven share costs nothing. */

static void append_counter(Buffer *out, const char *name, Words value)
{
    buffer_printf(out, "  %-24s%15s\n", name, value.text);
}

static void append_skew_hint(Buffer *out, const Job *job, const JobCounters *counters)
{
    uint64_t rows = job->combiner == COMBINE_NONE ? counters->map_output_rows : counters->combine_output_rows;
    bool has_keys = job->comparator.count || job->partitioner == PARTITION_HASH;
    if (!has_keys || counters->reduce_tasks < 2 || rows < SKEW_LEAST_ROWS ||
        counters->largest_reduce_rows <= rows / 3 * 2)
        return;
    append_coloured(out, COLOUR_CYAN, "hint: ");
    buffer_printf(out,
                  "One reducer got %.0f%% of this job's records, so the others had little to do. "
                  "Look for a key that most rows share.\n",
                  100 * (double)counters->largest_reduce_rows / (double)rows);
}

static void append_job(Buffer *out, const Job *job, const JobCounters *counters)
{
    append_counter(out, "Map tasks", count_in_words(counters->map_tasks));
    append_counter(out, "Map input bytes", count_in_words(counters->input_bytes));
    append_counter(out, "Map input records", count_in_words(counters->map_input_rows));
    append_counter(out, "Map output records", count_in_words(counters->map_output_rows));
    if (job->combiner != COMBINE_NONE)
        append_counter(out, "Combine output records", count_in_words(counters->combine_output_rows));
    append_counter(out, "Spilled bytes", count_in_words(counters->spilled_bytes));
    if (job->partitioner != PARTITION_NONE) {
        append_counter(out, "Shuffled bytes", count_in_words(counters->shuffled_bytes));
        append_counter(out, "Reduce tasks", count_in_words(counters->reduce_tasks));
        append_counter(out, "Reduce input groups", count_in_words(counters->reduce_groups));
    }
    append_counter(out, "Output records", count_in_words(counters->output_rows));
    append_skew_hint(out, job, counters);
}

void report_counters(const Plan *plan, const JobCounters *counters)
{
    Buffer out = { 0 };
    for (uint32_t i = 0; i < plan->jobs.count; i++) {
        buffer_printf(&out, "Job %u of %u: map %.3f s, shuffle %.3f s, reduce %.3f s\n", i + 1,
                      plan->jobs.count, counters[i].map_seconds, counters[i].shuffle_seconds,
                      counters[i].reduce_seconds);
        append_job(&out, &plan->jobs.items[i], &counters[i]);
    }
    report_lines(&out);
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
        if (labels && labels[i]) {
            buffer_append_string(&out, "  ");
            append_visible(&out, labels[i], strlen(labels[i]));
        }
        buffer_append_char(&out, '\n');
    }
    if (count > LISTED_PARTS)
        buffer_printf(&out, "  and %s more\n", count_in_words(count - LISTED_PARTS).text);
    report_lines(&out);
}
