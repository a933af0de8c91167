#include "cluster/submit/inputs.h"

#include "cluster/whole_file.h"

#define MOST_LISTED_TASKS 4096
#define MOST_CORRECTIONS 2 /* Each costs a job. After these, one task reads the rest of the file. */

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* A path without a scheme is this machine's. Nodes share such paths only if the staging folder is one. */
static bool nodes_can_read(const Broker *broker, const SourceFile *file)
{
    if (path_is_remote(file->path))
        return true;
    bool is_descriptor = starts_with(file->path, "/dev/stdin") || starts_with(file->path, "/dev/fd/") ||
                         starts_with(file->path, "/proc/");
    return !path_is_remote(broker->staging) && file->info.kind != FILE_STREAM && !is_descriptor;
}

static bool must_scan_here(const Broker *broker, const JobInput *input)
{
    for (uint32_t i = 0; input->kind == INPUT_FILES && i < input->files.count; i++)
        if (!nodes_can_read(broker, &input->source->files[input->files.items[i]]))
            return true;
    return false;
}

static bool scan_here(Inputs *inputs, const JobInput *input, Segments *rows, Error *err)
{
    const Job *job = inputs->run->job;
    JobInput scanned = *input;
    scanned.mapper.count = scanned_steps(input);
    scanned.is_right = false;
    bool is_all = job->partitioner == PARTITION_NONE && scanned.mapper.count == input->mapper.count;
    Job scan = { .inputs = { .items = &scanned, .count = 1 },
                 .mapped = *scanned_schema(input),
                 .output = *scanned_schema(input),
                 .limit = is_all ? rows_wanted(job) : NO_LIMIT,
                 .output_kind = OUTPUT_RESULT };
    JobCounters counters = { 0 }, *total = &inputs->run->context->counters;
    Run run = { .plan = &(Plan){ .jobs = { .items = &scan, .count = 1 } },
                .settings = inputs->submission->settings,
                .keep_rows = true,
                .lessons = &(PlanLessons){ 0 },
                .counters = &counters };
    bool ok = run_plan(&run, err) && rows_upload(inputs->submission, run.rows, rows, err);
    dataset_free(run.rows);
    total->input_bytes += counters.input_bytes;
    total->map_input_rows += counters.map_input_rows - counters.output_rows; /* The tasks count the rest. */
    return ok;
}

bool inputs_open(Inputs *inputs, Error *err)
{
    Submission *submission = inputs->submission;
    const Job *job = inputs->run->job;
    inputs->each = ARENA_NEW(&submission->arena, ClusterInput, job->inputs.count);
    for (uint32_t i = 0; i < job->inputs.count; i++) {
        const JobInput *input = &job->inputs.items[i];
        ClusterInput *opened = &inputs->each[i];
        opened->is_scanned = must_scan_here(submission->broker, input);
        if (opened->is_scanned && !scan_here(inputs, input, &opened->rows, err))
            return false;
        const Dataset *held = input->kind == INPUT_STORED    ? input->stored
                              : input->kind == INPUT_DATASET ? &inputs->run->datasets[input->dataset]
                                                             : NULL;
        if (held && !segments_of_dataset(held, &submission->arena, &opened->rows, err))
            return false;
        inputs->bytes += segments_size(opened->rows) + input->row_count * sizeof(int64_t);
        if (input->kind == INPUT_FILES && !opened->is_scanned && input->files.count)
            inputs->bytes +=
                (uint64_t)(input->source->bytes * input->files.count / input->source->file_count);
    }
    return true;
}

static void describe_split(Inputs *inputs, Scan *scan, Split *split, PlannedTask *task)
{
    Buffer bytes = { 0 };
    split_wire(scan, &split, &(Wire){ .out = &bytes });
    task->spec.split = (Bytes){ arena_copy(&inputs->submission->arena, bytes.data, bytes.size), bytes.size };
    task->place = split_place(scan, split);
    buffer_free(&bytes);
}

static bool split_files(Inputs *inputs, uint32_t index, Error *err)
{
    Settings settings = *inputs->submission->settings;
    settings.split_size = split_bytes(inputs->submission);
    Scan *scan = inputs->each[index].scan =
        shipped_scan_open(&inputs->run->job->inputs.items[index], &settings);
    while (inputs->tasks.count <= MOST_TASKS) {
        Split *split;
        if (!cancel_check(err) || !scan_next_split(scan, &split, err))
            return false;
        if (!split)
            break;
        PlannedTask task = { .spec.input = index };
        describe_split(inputs, scan, split, &task);
        ARRAY_PUSH(&inputs->submission->arena, inputs->tasks, task);
        split_free(scan, split);
    }
    return true;
}

static void split_listed(Inputs *inputs, uint32_t index)
{
    uint64_t rows = inputs->run->job->inputs.items[index].row_count;
    uint64_t each =
        MAX(MAX(split_bytes(inputs->submission) / sizeof(int64_t), BATCH_ROWS), rows / MOST_LISTED_TASKS);
    for (uint64_t first = 0, count; first < rows; first += count) {
        count = MIN(each, rows - first);
        ARRAY_PUSH(&inputs->submission->arena, inputs->tasks,
                   (PlannedTask){ .spec = { .input = index, .first = first, .count = count } });
    }
}

bool inputs_split(Inputs *inputs, Error *err)
{
    const Job *job = inputs->run->job;
    inputs_close(inputs);
    inputs->tasks = (PlannedTasks){ 0 };
    for (uint32_t i = 0; i < job->inputs.count; i++) {
        InputKind kind = job->inputs.items[i].kind;
        const ClusterInput *input = &inputs->each[i];
        if (kind == INPUT_VALUES || kind == INPUT_RANGE)
            split_listed(inputs, i);
        else if (kind != INPUT_FILES || input->is_scanned)
            deal_segments(inputs->submission, (TaskSpec){ .input = i, .is_scanned = input->is_scanned },
                          input->rows, 0, &inputs->tasks);
        else if (!split_files(inputs, i, err))
            return false;
    }
    for (uint32_t i = 0; i < inputs->tasks.count; i++)
        inputs->tasks.items[i].spec.split_number = i;
    return true;
}

static Confirmation correct(Inputs *inputs, ClusterInput *input, Split *split, PlannedTask *task)
{
    if (input->corrected_path != task->place.path)
        input->corrections = 0;
    input->corrected_path = task->place.path;
    if (!scan_correct(input->scan, split, input->corrections >= MOST_CORRECTIONS))
        return SPLIT_EMPTY;
    input->corrections++;
    describe_split(inputs, input->scan, split, task);
    return SPLIT_MISSED;
}

Confirmation inputs_confirm(Inputs *inputs, PlannedTask *task, const TaskReport *report, bool is_enough,
                            Error *err)
{
    ClusterInput *input = &inputs->each[task->spec.input];
    Split *split = NULL;
    if (report->split.size) {
        Wire wire = wire_reader(report->split.data, report->split.size, &inputs->submission->arena);
        split_wire(input->scan, &split, &wire);
    }
    Confirmation outcome = SPLIT_CONFIRMED;
    if (split && !scan_confirm(input->scan, split)) {
        outcome = correct(inputs, input, split, task);
    } else {
        report_absorb(report, inputs->run->context);
        if (!is_enough && !report_check(inputs->submission, report, err))
            outcome = SPLIT_FAILED;
    }
    if (split && outcome == SPLIT_FAILED)
        scan_explain_failure(input->scan, split, err);
    split_free(input->scan, split);
    return outcome;
}

void inputs_finish(Inputs *inputs)
{
    for (uint32_t i = 0; i < inputs->run->job->inputs.count; i++)
        if (inputs->each[i].scan)
            scan_finish(inputs->each[i].scan);
}

void inputs_close(Inputs *inputs)
{
    for (uint32_t i = 0; i < inputs->run->job->inputs.count; i++) {
        ClusterInput *input = &inputs->each[i];
        scan_close(input->scan);
        *input = (ClusterInput){ .rows = input->rows, .is_scanned = input->is_scanned };
    }
}
