/* planner/explain/explain.c: lays the described jobs out as text, as a Graphviz graph or as JSON. Names come
 * from users and their files, so each form escapes them. */
#include "planner/explain/describe.h"
#include "planner/planner.h"

#define STAGE_WIDTH 13

static void write_escaped(Buffer *out, const char *text, ExplainFormat format)
{
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        bool is_c1_control = at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0;
        at += is_c1_control;
        if (*at < ' ' || *at == 0x7F || is_c1_control)
            buffer_printf(out,
                          format == EXPLAIN_JSON  ? "\\u%04x"
                          : format == EXPLAIN_DOT ? "\\\\x%02x"
                                                  : "\\x%02x",
                          *at);
        else if (format == EXPLAIN_DOT && *at == '&')
            buffer_append_string(out, "&amp;");
        else if (format != EXPLAIN_TEXT && (*at == '"' || *at == '\\'))
            buffer_printf(out, "\\%c", *at);
        else
            buffer_append_char(out, (char)*at);
    }
}

/* Counters belong to the whole job, so they follow the last line of their stage. */
static bool ends_stage(const JobText *job, uint32_t line)
{
    for (uint32_t i = line + 1; i < job->stages.count; i++)
        if (!strcmp(job->stages.items[i].stage, job->stages.items[line].stage))
            return false;
    return true;
}

static void write_counters(Buffer *out, const JobText *job, const char *stage, const char *line_end)
{
    bool any = false;
    for (uint32_t i = 0; i < job->counters.count; i++) {
        const Counter *counter = &job->counters.items[i];
        if (strcmp(counter->stage, stage) != 0)
            continue;
        buffer_printf(out, "%*s%s", any ? 0 : STAGE_WIDTH + 2, "", any ? ", " : "[");
        buffer_printf(out, counter->is_time ? "%s %.3f s" : "%s %.0f", counter->name, counter->value);
        any = true;
    }
    if (any)
        buffer_printf(out, "]%s", line_end);
}

static void write_job(Buffer *out, const JobText *job, uint32_t index, uint32_t count, ExplainFormat format)
{
    const char *line_end = format == EXPLAIN_DOT ? "\\l" : "\n";
    buffer_printf(out, "job %u of %u%s%s%s", index + 1, count, job->loop ? ", " : "",
                  job->loop ? job->loop : "", line_end);
    for (uint32_t i = 0; i < job->stages.count; i++) {
        const StageText *line = &job->stages.items[i];
        bool continues = i && !strcmp(job->stages.items[i - 1].stage, line->stage);
        buffer_printf(out, "  %-*s", STAGE_WIDTH, continues ? "" : line->stage);
        write_escaped(out, line->text, format);
        buffer_append_string(out, line_end);
        if (job->counters.count && ends_stage(job, i))
            write_counters(out, job, line->stage, line_end);
    }
}

static void write_dot(Buffer *out, const JobText *jobs, uint32_t count)
{
    buffer_append_string(out, "digraph plan {\n  node [shape=box, fontname=monospace];\n");
    for (uint32_t j = 0; j < count; j++) {
        buffer_printf(out, "  job%u [label=\"", j + 1);
        write_job(out, &jobs[j], j, count, EXPLAIN_DOT);
        buffer_append_string(out, "\"];\n");
        for (uint32_t i = 0; i < jobs[j].sources.count; i++)
            buffer_printf(out, "  job%u -> job%u;\n", jobs[j].sources.items[i] + 1, j + 1);
    }
    buffer_append_string(out, "}\n");
}

static void write_json_job(Buffer *out, const JobText *job, uint32_t index)
{
    buffer_printf(out, "    {\n      \"job\": %u,\n      \"reads\": [", index + 1);
    for (uint32_t i = 0; i < job->sources.count; i++)
        buffer_printf(out, "%s%u", i ? ", " : "", job->sources.items[i] + 1);
    buffer_printf(out, "],\n      \"repeats\": %s,\n      \"stages\": [", job->loop ? "true" : "false");
    for (uint32_t i = 0; i < job->stages.count; i++) {
        buffer_printf(out, "%s\n        {\"stage\": \"%s\", \"step\": \"", i ? "," : "",
                      job->stages.items[i].stage);
        write_escaped(out, job->stages.items[i].text, EXPLAIN_JSON);
        buffer_append_string(out, "\"}");
    }
    buffer_append_string(out, "\n      ]");
    for (uint32_t i = 0; i < job->counters.count; i++) {
        const Counter *counter = &job->counters.items[i];
        buffer_printf(out, "%s\n        \"%s\": %.*f", i ? "," : ",\n      \"counters\": {", counter->name,
                      counter->is_time ? 6 : 0, counter->value);
    }
    buffer_append_string(out, job->counters.count ? "\n      }\n    }" : "\n    }");
}

static void write_json(Buffer *out, const JobText *jobs, uint32_t count)
{
    buffer_append_string(out, "{\n  \"jobs\": [\n");
    for (uint32_t j = 0; j < count; j++) {
        write_json_job(out, &jobs[j], j);
        buffer_append_string(out, j + 1 < count ? ",\n" : "\n");
    }
    buffer_append_string(out, "  ]\n}\n");
}

void plan_explain(Buffer *out, const Plan *plan, const JobCounters *counters, ExplainFormat format)
{
    Arena arena = { 0 };
    const JobText *jobs = describe_jobs(&arena, plan, counters);
    if (format == EXPLAIN_DOT)
        write_dot(out, jobs, plan->jobs.count);
    else if (format == EXPLAIN_JSON)
        write_json(out, jobs, plan->jobs.count);
    else
        for (uint32_t j = 0; j < plan->jobs.count; j++)
            write_job(out, &jobs[j], j, plan->jobs.count, EXPLAIN_TEXT);
    arena_free(&arena);
}
