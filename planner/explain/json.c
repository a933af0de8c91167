/* planner/explain/json.c: the jobs as one JSON document, for other tools. */
#include "planner/explain/layouts.h"

static void write_json_job(Buffer *out, const JobText *job, uint32_t index)
{
    buffer_printf(out, "    {\n      \"job\": %u,\n      \"reads\": [", index + 1);
    for (uint32_t i = 0; i < job->sources.count; i++)
        buffer_printf(out, "%s%u", i ? ", " : "", job->sources.items[i] + 1);
    buffer_printf(out, "],\n      \"repeats\": %s,\n      \"stages\": [", job->loop ? "true" : "false");
    for (uint32_t i = 0; i < job->stages.count; i++) {
        buffer_printf(out, "%s\n        {\"stage\": \"%s\", \"step\": \"", i ? "," : "",
                      job->stages.items[i].stage);
        write_escaped(out, job->stages.items[i].text, strlen(job->stages.items[i].text), EXPLAIN_JSON);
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

void explain_as_json(Buffer *out, const JobText *jobs, uint32_t count)
{
    buffer_append_string(out, "{\n  \"jobs\": [\n");
    for (uint32_t j = 0; j < count; j++) {
        write_json_job(out, &jobs[j], j);
        buffer_append_string(out, j + 1 < count ? ",\n" : "\n");
    }
    buffer_append_string(out, "  ]\n}\n");
}
