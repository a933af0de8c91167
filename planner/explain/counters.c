/* planner/explain/counters.c: a job's counters under Hadoop's names, for EXPLAIN ANALYZE and --stats. */
#include "planner/explain/describe.h"

Counters describe_counters(Arena *arena, const Job *job, const JobCounters *counted)
{
    bool shuffles = job->partitioner != PARTITION_NONE, combines = job->combiner != COMBINE_NONE;
    bool groups = shuffles && (job->reducer == REDUCE_AGGREGATE || job->reducer == REDUCE_WINDOW);
    const struct {
        bool applies;
        Counter counter;
    } all[] = {
        { true, { "input", "map tasks", (double)counted->map_tasks, false } },
        { true, { "input", "map input bytes", (double)counted->input_bytes, false } },
        { true, { "input", "map input records", (double)counted->map_input_rows, false } },
        { true, { "mapper", "map output records", (double)counted->map_output_rows, false } },
        { true, { "mapper", "map time", counted->map_seconds, true } },
        { combines, { "combiner", "combine output records", (double)counted->combine_output_rows, false } },
        { shuffles, { "partitioner", "shuffled bytes", (double)counted->shuffled_bytes, false } },
        { true,
          { shuffles ? "partitioner" : "mapper", "spilled bytes", (double)counted->spilled_bytes, false } },
        { shuffles, { "partitioner", "shuffle time", counted->shuffle_seconds, true } },
        { shuffles, { "reducer", "reduce tasks", (double)counted->reduce_tasks, false } },
        { groups, { "reducer", "reduce input groups", (double)counted->reduce_groups, false } },
        { shuffles, { "reducer", "records in largest task", (double)counted->largest_reduce_rows, false } },
        { shuffles, { "reducer", "reduce time", counted->reduce_seconds, true } },
        { true, { "output", "output records", (double)counted->output_rows, false } },
        { counted->write_seconds > 0, { "output", "write time", counted->write_seconds, true } },
    };
    Counters counters = { 0 };
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].applies)
            ARRAY_PUSH(arena, counters, all[i].counter);
    return counters;
}
