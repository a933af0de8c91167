/* planner/explain/dot.c: a Graphviz graph with a row of boxes for each job, and a box for each stage. */
#include "planner/explain/layouts.h"

#define BOX_COLUMNS 20

static bool starts_box(const JobText *job, uint32_t line)
{
    return line == 0 || strcmp(job->stages.items[line - 1].stage, job->stages.items[line].stage) != 0;
}

/* A job may have several inputs, each with its mapper. They all lead to the combiner. */
static uint32_t next_box(const JobText *job, uint32_t box)
{
    uint32_t next = box + 1;
    bool is_mapper = strcmp(job->stages.items[box].stage, "mapper") == 0;
    while (next < job->stages.count &&
           (is_mapper ? strcmp(job->stages.items[next].stage, "combiner") != 0 : !starts_box(job, next)))
        next++;
    return next;
}

static const char *colour_of(const char *stage)
{
    if (!strcmp(stage, "mapper") || !strcmp(stage, "combiner"))
        return "#dbeafe";
    if (!strcmp(stage, "partitioner") || !strcmp(stage, "comparator"))
        return "#fef3c7";
    return !strcmp(stage, "reducer") ? "#dcfce7" : "#f3f4f6";
}

static void write_wrapped(Buffer *out, const char *text)
{
    while (*text) {
        size_t length = strlen(text);
        if (length > BOX_COLUMNS) {
            const char *space = memrchr(text + 1, ' ', BOX_COLUMNS);
            length = space ? (size_t)(space - text) : 1 + strcspn(text + 1, " ");
        }
        write_escaped(out, text, length, EXPLAIN_DOT);
        buffer_append_string(out, "<br/>");
        text += length + (text[length] == ' ');
    }
}

static void write_box(Buffer *out, const JobText *job, uint32_t index, uint32_t box)
{
    const char *stage = job->stages.items[box].stage;
    buffer_printf(out, "    job%u_%u [fillcolor=\"%s\", label=<<b>%s</b><br/>", index + 1, box,
                  colour_of(stage), stage);
    uint32_t line = box;
    do
        write_wrapped(out, job->stages.items[line++].text);
    while (line < job->stages.count && !starts_box(job, line));
    for (uint32_t i = 0; ends_stage(job, line - 1) && i < job->counters.count; i++) {
        if (strcmp(job->counters.items[i].stage, stage) != 0)
            continue;
        buffer_append_string(out, "<i>");
        write_counter(out, &job->counters.items[i]);
        buffer_append_string(out, "</i><br/>");
    }
    buffer_append_string(out, ">];\n");
    if (next_box(job, box) < job->stages.count)
        buffer_printf(out, "    job%u_%u -> job%u_%u;\n", index + 1, box, index + 1, next_box(job, box));
}

static uint32_t last_box(const JobText *job)
{
    uint32_t line = job->stages.count - 1;
    while (!starts_box(job, line))
        line--;
    return line;
}

void explain_as_dot(Buffer *out, const JobText *jobs, uint32_t count)
{
    buffer_append_string(
        out, "digraph plan {\n"
             "  graph [rankdir=LR, ranksep=0.2, compound=true, fontname=Helvetica, labeljust=l];\n"
             "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=11];\n"
             "  edge [arrowsize=0.6];\n");
    for (uint32_t j = 0; j < count; j++) {
        buffer_printf(out, "  subgraph cluster_job%u {\n    color=gray;\n    label=\"", j + 1);
        write_job_title(out, jobs, j, count);
        buffer_append_string(out, "\";\n");
        for (uint32_t line = 0; line < jobs[j].stages.count; line++)
            if (starts_box(&jobs[j], line))
                write_box(out, &jobs[j], j, line);
        buffer_append_string(out, "  }\n");
        for (const uint32_t *source = jobs[j].sources.items;
             source < jobs[j].sources.items + jobs[j].sources.count; source++)
            buffer_printf(out, "  job%u_%u -> job%u_0 [lhead=cluster_job%u, constraint=false];\n",
                          *source + 1, last_box(&jobs[*source]), j + 1, j + 1);
    }
    buffer_append_string(out, "}\n");
}
