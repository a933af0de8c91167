/* planner/explain/describe.c: reads the words from the plan itself, so that they say what will run. */
#include "planner/explain/describe.h"

#include <inttypes.h>

typedef struct Describer {
    Arena *arena;
    const Plan *plan;
    const char **dataset_names;
    uint32_t *producers; /* For each dataset, the job that fills it last. */
    JobText *job;
    Buffer line;
} Describer;

static void end_line(Describer *describer, const char *stage)
{
    const char *text = arena_strdup(describer->arena, buffer_string(&describer->line));
    ARRAY_PUSH(describer->arena, describer->job->stages, (StageText){ stage, text });
    describer->line.size = 0;
}

static void add_line(Describer *describer, const char *stage, const char *text)
{
    buffer_append_string(&describer->line, text);
    end_line(describer, stage);
}

static const char *comma(uint32_t index)
{
    return index ? ", " : "";
}

static void write_names(Buffer *out, Schema schema, uint32_t first)
{
    for (uint32_t i = first; i < schema.count; i++)
        buffer_printf(out, "%s%s", comma(i - first), schema.names[i]);
    if (first == schema.count)
        buffer_append_string(out, "no columns");
}

static void write_columns(Buffer *out, Schema schema, Positions positions)
{
    for (uint32_t i = 0; i < positions.count; i++)
        buffer_printf(out, "%s%s", comma(i), schema.names[positions.items[i]]);
}

static void write_exprs(Buffer *out, Schema schema, const Expr *const *exprs, uint32_t count,
                        const char *between)
{
    for (uint32_t i = 0; i < count; i++) {
        bool enclose = count > 1 && exprs[i]->kind == EXPR_OR;
        buffer_printf(out, "%s%s", i ? between : "", enclose ? "(" : "");
        expr_print(out, exprs[i], schema.names);
        buffer_append_string(out, enclose ? ")" : "");
    }
}

static void write_keys(Buffer *out, const Job *job, uint32_t count, bool with_order)
{
    for (uint32_t i = 0; i < count; i++) {
        const SortKey *key = &job->comparator.items[i];
        buffer_printf(out, "%s%s%s%s", comma(i), job->mapped.names[key->column],
                      with_order && key->order.descending ? " DESC" : "",
                      with_order && key->order.nulls_first ? " NULLS FIRST" : "");
    }
}

static void write_dataset(Describer *describer, DatasetId dataset)
{
    buffer_append_string(&describer->line, describer->dataset_names[dataset]);
    Positions *sources = &describer->job->sources;
    for (uint32_t i = 0; i < sources->count; i++)
        if (sources->items[i] == describer->producers[dataset])
            return;
    ARRAY_PUSH(describer->arena, *sources, describer->producers[dataset]);
}

static void write_join_condition(Describer *describer, const Join *join)
{
    Buffer *out = &describer->line;
    for (uint32_t i = 0; i < join->keys.count; i++) {
        const JoinKey *key = &join->keys.items[i];
        buffer_printf(out, "%s%s %s %s", i ? " AND " : " on ", join->left.names[key->left],
                      key->nulls_match ? "IS NOT DISTINCT FROM" : "=", join->right.names[key->right]);
    }
    if (!join->residual)
        return;
    const char **names = ARENA_NEW(describer->arena, const char *, join->left.count + join->right.count);
    for (uint32_t i = 0; i < join->left.count + join->right.count; i++)
        names[i] = i < join->left.count ? join->left.names[i] : join->right.names[i - join->left.count];
    buffer_append_string(out, " where ");
    expr_print(out, join->residual, names);
}

static const char *join_name(const Join *join)
{
    static const char *const names[] = {
        [JOIN_INNER] = "inner", [JOIN_LEFT] = "left", [JOIN_RIGHT] = "right", [JOIN_FULL] = "full",
        [JOIN_SEMI] = "semi",   [JOIN_ANTI] = "anti", [JOIN_MARK] = "mark",   [JOIN_SINGLE] = "single",
    };
    return join->kind == JOIN_INNER && !join->keys.count && !join->residual ? "cross" : names[join->kind];
}

/* A computed column is followed by its name, unless the name is the start of its text. */
static void write_projection(Buffer *out, const Operator *op, Schema input)
{
    buffer_append_string(out, op->exprs.count ? "project " : "project no columns");
    for (uint32_t i = 0; i < op->exprs.count; i++) {
        buffer_append_string(out, comma(i));
        size_t start = out->size, length = strlen(op->output.names[i]);
        expr_print(out, op->exprs.items[i], input.names);
        if (length > 3 && !strcmp(op->output.names[i] + length - 3, "..."))
            length -= 3;
        if (strncmp(buffer_string(out) + start, op->output.names[i], length) != 0 ||
            (out->size - start > length && !op->output.names[i][length]))
            buffer_printf(out, " AS %s", op->output.names[i]);
    }
}

static void write_operator(Describer *describer, const Operator *op, Schema input)
{
    Buffer *out = &describer->line;
    switch (op->kind) {
    case OP_FILTER:
        buffer_append_string(out, "filter ");
        write_exprs(out, input, op->exprs.items, op->exprs.count, " AND ");
        break;
    case OP_PROJECT:
        write_projection(out, op, input);
        break;
    case OP_EXPAND:
        buffer_append_string(out, "expand ");
        for (uint32_t i = 0; i < op->exprs.count; i += op->output.count) {
            buffer_printf(out, "%s(", comma(i));
            write_exprs(out, input, op->exprs.items + i, op->output.count, ", ");
            buffer_append_char(out, ')');
        }
        break;
    case OP_UNNEST:
    case OP_TABLE_FUNCTION:
        buffer_printf(out, "%s%s(", op->outer ? "outer " : "",
                      op->kind == OP_UNNEST ? "unnest" : op->call->name);
        write_exprs(out, input, op->exprs.items, op->exprs.count, ", ");
        buffer_append_string(out, ") AS ");
        write_names(out, op->output, op->kept.count);
        break;
    case OP_PROBE:
        buffer_printf(out, "%s join with broadcast ", join_name(op->join));
        write_dataset(describer, op->dataset);
        write_join_condition(describer, op->join);
        break;
    case OP_TRANSFORM:
        buffer_printf(out, "transform using '%s' AS ", op->command);
        write_names(out, op->output, 0);
    }
}

static void describe_pipeline(Describer *describer, const char *stage, Pipeline pipeline, Schema input)
{
    for (uint32_t i = 0; i < pipeline.count; i++) {
        write_operator(describer, &pipeline.items[i], i ? pipeline.items[i - 1].output : input);
        end_line(describer, stage);
    }
}

static void write_files(Buffer *out, const JobInput *input)
{
    const Source *source = input->source;
    NameList paths = source->request.paths;
    for (uint32_t i = 0; i < paths.count; i++)
        buffer_printf(out, "%s'%s'", comma(i), paths.items[i]);
    if (input->files.count < source->file_count)
        buffer_printf(out, ", %u of %u files", input->files.count, source->file_count);
    else if (source->file_count > 1)
        buffer_printf(out, ", %u files", source->file_count);
    if (source->summary)
        buffer_printf(out, " (%s)", source->summary);
    buffer_append_string(out, input->schema.count ? ": " : ": no columns");
    for (uint32_t i = 0; i < input->schema.count; i++)
        buffer_printf(out, "%s%s%s", comma(i), input->schema.names[i],
                      input->scan_columns.items[i].verbatim ? " (as read)" : "");
}

static void describe_input(Describer *describer, const Job *job, const JobInput *input)
{
    Buffer *out = &describer->line;
    if (job->reducer == REDUCE_JOIN)
        buffer_append_string(out, input->is_right ? "right: " : "left: ");
    if (input->kind == INPUT_FILES)
        write_files(out, input);
    else if (input->kind == INPUT_DATASET)
        write_dataset(describer, input->dataset);
    else if (input->kind == INPUT_STORED)
        buffer_append_string(out, "table");
    else
        buffer_printf(out, "%s of %" PRIu64 " row%s", input->kind == INPUT_RANGE ? "range" : "values",
                      input->row_count, input->row_count == 1 ? "" : "s");
    if (input->name && (input->kind == INPUT_DATASET || input->kind == INPUT_STORED))
        buffer_printf(out, " (%s)", input->name);
    if (input->kind != INPUT_FILES) {
        buffer_append_string(out, ": ");
        write_names(out, input->schema, 0);
    }
    end_line(describer, "input");
    describe_pipeline(describer, "mapper", input->mapper, input->schema);
    if (!input->mapper.count)
        add_line(describer, "mapper", "identity");
}

static void write_call(Buffer *out, const Job *job, const char *name, Positions args, uint32_t filter)
{
    buffer_printf(out, "%s(%s", name, args.count || strcmp(name, "count") != 0 ? "" : "*");
    write_columns(out, job->mapped, args);
    buffer_append_char(out, ')');
    if (filter != NO_COLUMN)
        buffer_printf(out, " FILTER (%s)", job->mapped.names[filter]);
}

static void write_grouping(Buffer *out, const Job *job)
{
    buffer_append_string(out, job->group_keys ? " by " : "");
    write_keys(out, job, job->group_keys, false);
}

static void write_aggregates(Buffer *out, const Job *job)
{
    for (uint32_t i = 0; i < job->aggregates.count; i++) {
        const AggregateCall *call = &job->aggregates.items[i];
        buffer_append_string(out, comma(i));
        write_call(out, job, call->aggregate->name, call->args, call->filter);
    }
    buffer_append_string(out, job->aggregates.count ? "" : "distinct");
    write_grouping(out, job);
}

static void describe_combiner(Describer *describer, const Job *job)
{
    Buffer *out = &describer->line;
    if (job->combiner == COMBINE_AGGREGATE) {
        write_aggregates(out, job);
    } else if (job->combiner == COMBINE_BUNDLE) {
        buffer_append_string(out, "bundle rows");
        write_grouping(out, job);
    } else if (job->combiner == COMBINE_TOP) {
        buffer_printf(out, "top %" PRIu64, job->top_count);
        write_grouping(out, job);
    } else {
        buffer_append_string(out, "none");
    }
    end_line(describer, "combiner");
}

static void describe_shuffle(Describer *describer, const Job *job)
{
    Buffer *out = &describer->line;
    uint32_t range_keys =
        job->reducer == REDUCE_IDENTITY && !job->group_keys ? job->comparator.count : job->group_keys;
    if (job->partitioner == PARTITION_HASH && job->join->keys.count) {
        buffer_append_string(out, "hash of ");
        for (uint32_t i = 0; i < job->join->keys.count; i++)
            buffer_printf(out, "%s%s", comma(i), job->join->left.names[job->join->keys.items[i].left]);
    } else if (job->partitioner == PARTITION_RANGE && range_keys) {
        buffer_append_string(out, "ranges of ");
        write_keys(out, job, range_keys, false);
    } else {
        buffer_append_string(out, job->partitioner == PARTITION_NONE ? "none" : "one reducer");
    }
    end_line(describer, "partitioner");
    write_keys(out, job, job->comparator.count, true);
    add_line(describer, "comparator", job->comparator.count ? "" : "none");
}

static void describe_reducer(Describer *describer, const Job *job)
{
    Buffer *out = &describer->line;
    if (job->reducer == REDUCE_AGGREGATE) {
        write_aggregates(out, job);
    } else if (job->reducer == REDUCE_WINDOW) {
        buffer_append_string(out, "window ");
        for (uint32_t i = 0; i < job->windows.count; i++) {
            const WindowCall *call = &job->windows.items[i];
            buffer_append_string(out, comma(i));
            write_call(out, job, call->function.name, call->args, call->filter);
        }
        write_grouping(out, job);
    } else if (job->reducer == REDUCE_JOIN) {
        buffer_printf(out, "%s join", join_name(job->join));
        write_join_condition(describer, job->join);
    } else {
        buffer_append_string(out, job->partitioner == PARTITION_NONE ? "none" : "identity");
    }
    end_line(describer, "reducer");
    describe_pipeline(describer, "reducer", job->finisher, job->reduced);
}

static void describe_output(Describer *describer, const Job *job)
{
    Buffer *out = &describer->line;
    bool is_result = job->output_kind == OUTPUT_RESULT;
    buffer_append_string(out, is_result ? "result: " : job->is_broadcast ? "broadcast: " : "intermediate: ");
    write_names(out, is_result ? describer->plan->result.columns : job->output, 0);
    if (job->limit != NO_LIMIT)
        buffer_printf(out, "; limit %" PRIu64, job->limit);
    if (job->offset)
        buffer_printf(out, "; offset %" PRIu64, job->offset);
    if (is_result && describer->plan->partitioning)
        buffer_printf(out, "; %s", describer->plan->partitioning);
    end_line(describer, "output");
}

static void name_datasets(Describer *describer, JobText *texts)
{
    const Plan *plan = describer->plan;
    Arena *arena = describer->arena;
    for (uint32_t j = 0; j + 1 < plan->jobs.count; j++) {
        describer->dataset_names[plan->jobs.items[j].dataset] = arena_printf(arena, "job %u", j + 1);
        describer->producers[plan->jobs.items[j].dataset] = j;
    }
    for (uint32_t i = 0; i < plan->loops.count; i++) {
        const Loop *loop = &plan->loops.items[i];
        const char *seed = describer->dataset_names[loop->working];
        describer->dataset_names[loop->working] =
            arena_printf(arena, "%s, then the last round of job %u", seed, loop->end_job);
        describer->dataset_names[loop->all] =
            arena_printf(arena, "%s and all rounds of job %u", seed, loop->end_job);
        describer->producers[loop->all] = loop->end_job - 1;
        for (uint32_t j = loop->first_job; j < loop->end_job; j++)
            if (!texts[j].loop)
                texts[j].loop = arena_printf(arena, "repeats until job %u yields no rows", loop->end_job);
    }
}

const JobText *describe_jobs(Arena *arena, const Plan *plan, const JobCounters *counters)
{
    JobText *texts = ARENA_NEW(arena, JobText, plan->jobs.count);
    Describer describer = { .arena = arena,
                            .plan = plan,
                            .dataset_names = ARENA_NEW(arena, const char *, plan->dataset_count),
                            .producers = ARENA_NEW(arena, uint32_t, plan->dataset_count) };
    name_datasets(&describer, texts);
    for (uint32_t j = 0; j < plan->jobs.count; j++) {
        const Job *job = &plan->jobs.items[j];
        describer.job = &texts[j];
        for (uint32_t i = 0; i < job->inputs.count; i++)
            describe_input(&describer, job, &job->inputs.items[i]);
        describe_combiner(&describer, job);
        describe_shuffle(&describer, job);
        describe_reducer(&describer, job);
        describe_output(&describer, job);
        if (counters)
            texts[j].counters = describe_counters(arena, job, &counters[j]);
    }
    buffer_free(&describer.line);
    return texts;
}
