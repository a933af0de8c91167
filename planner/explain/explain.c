/* planner/explain/explain.c: lays the described jobs out as text, and holds what the other forms share. */
#include "planner/explain/layouts.h"

#define STAGE_WIDTH 13

void write_escaped(Buffer *out, const char *text, size_t length, ExplainFormat format)
{
    for (const uint8_t *at = (const uint8_t *)text, *end = at + length; at < end; at++) {
        bool is_c1_control = at[0] == 0xC2 && at + 1 < end && at[1] >= 0x80 && at[1] < 0xA0;
        at += is_c1_control;
        if (*at < ' ' || *at == 0x7F || *at == 0xFF || is_c1_control)
            buffer_printf(out, format == EXPLAIN_JSON ? "\\u%04x" : "\\x%02x", *at);
        else if (format == EXPLAIN_DOT && strchr("&<>", *at))
            buffer_printf(out, "&#%d;", *at);
        else if ((format == EXPLAIN_JSON && *at == '"') || (format != EXPLAIN_TEXT && *at == '\\'))
            buffer_printf(out, "\\%c", *at);
        else
            buffer_append_char(out, (char)*at);
    }
}

void write_counter(Buffer *out, const Counter *counter)
{
    buffer_printf(out, counter->is_time ? "%s %.3f s" : "%s %.0f", counter->name, counter->value);
}

void write_job_title(Buffer *out, const JobText *jobs, uint32_t index, uint32_t count)
{
    const char *loop = jobs[index].loop;
    buffer_printf(out, "job %u of %u%s%s", index + 1, count, loop ? ", " : "", loop ? loop : "");
}

bool ends_stage(const JobText *job, uint32_t line)
{
    for (uint32_t i = line + 1; i < job->stages.count; i++)
        if (!strcmp(job->stages.items[i].stage, job->stages.items[line].stage))
            return false;
    return true;
}

static void write_counters(Buffer *out, const JobText *job, const char *stage)
{
    bool any = false;
    for (uint32_t i = 0; i < job->counters.count; i++) {
        if (strcmp(job->counters.items[i].stage, stage) != 0)
            continue;
        buffer_printf(out, "%*s%s", any ? 0 : STAGE_WIDTH + 2, "", any ? ", " : "[");
        write_counter(out, &job->counters.items[i]);
        any = true;
    }
    buffer_append_string(out, any ? "]\n" : "");
}

static void write_stages(Buffer *out, const JobText *job)
{
    for (uint32_t i = 0; i < job->stages.count; i++) {
        const StageText *line = &job->stages.items[i];
        bool continues = i && !strcmp(job->stages.items[i - 1].stage, line->stage);
        buffer_printf(out, "  %-*s", STAGE_WIDTH, continues ? "" : line->stage);
        write_escaped(out, line->text, strlen(line->text), EXPLAIN_TEXT);
        buffer_append_char(out, '\n');
        if (job->counters.count && ends_stage(job, i))
            write_counters(out, job, line->stage);
    }
}

static void explain_as_text(Buffer *out, const JobText *jobs, uint32_t count)
{
    for (uint32_t j = 0; j < count; j++) {
        write_job_title(out, jobs, j, count);
        buffer_append_char(out, '\n');
        write_stages(out, &jobs[j]);
    }
}

void plan_explain(Buffer *out, const Plan *plan, const JobCounters *counters, ExplainFormat format)
{
    Arena arena = { 0 };
    const JobText *jobs = describe_jobs(&arena, plan, counters);
    if (format == EXPLAIN_DOT)
        explain_as_dot(out, jobs, plan->jobs.count);
    else if (format == EXPLAIN_JSON)
        explain_as_json(out, jobs, plan->jobs.count);
    else
        explain_as_text(out, jobs, plan->jobs.count);
    arena_free(&arena);
}
