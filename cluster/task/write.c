/* cluster/task/write.c: writes the result, or some of its parts, with the local engine's own sink.
 *
 * The sink writes in the scratch folder, and what it leaves there goes to the committer. It makes every
 * numbered part that it is told of, so a task that owns a range of parts has it count them from 0, and then
 * gives them their real names. */
#include "cluster/task/task.h"

#include <stdio.h>
#include <sys/stat.h>

#include "cluster/whole_file.h"
#include "formats/output/destination.h"
#include "formats/output/job_folder.h"

typedef struct Writing {
    Task *task;
    Destination destination;
    ResultShape shape;
    bool is_renumbered;
    uint32_t first_part, part_count; /* Its own, if renumbered. */
    Sink *sink;
    Piece *piece;
    Arena scratch;
} Writing;

/* Reducer r has the parts above bound r - 1, up to bound r. */
static bool claim_parts(Writing *writing, Error *err)
{
    Task *task = writing->task;
    Partitioner partitioner;
    if (!task_partitioner(task, 0, &partitioner, err))
        return false;
    uint32_t reducer = task->spec.number, count = partitioner.bounds.count, all = writing->shape.part_count;
    const int64_t *bounds =
        count ? partitioner.bounds.columns[shape_first_key(&writing->shape)].values : NULL;
    uint32_t first = reducer == 0 ? 0 : reducer <= count ? (uint32_t)bounds[reducer - 1] + 1 : all;
    uint32_t end = reducer < count ? (uint32_t)bounds[reducer] + 1 : all;
    writing->is_renumbered = true;
    writing->first_part = first;
    writing->part_count = end - first;
    /* Few parts and many are compressed in chunks of different sizes, so the count stays on its side. */
    if (all > SINK_ROUTED_PARTS)
        writing->shape.part_count = MAX(writing->part_count, SINK_ROUTED_PARTS + 1);
    return true;
}

static bool write_rows(Writing *writing, Dataset *rows, Error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < rows->count; i++) {
        arena_reset(&writing->scratch);
        Batch batch;
        if (!cancel_check(err) ||
            !block_read(&rows->blocks[i], &writing->task->job->output, &writing->scratch, &batch, err))
            return false;
        for (uint32_t row = 0; writing->first_part && row < batch.count; row++)
            ((int64_t *)batch.columns[shape_first_key(&writing->shape)].values)[row] -= writing->first_part;
        ok = piece_add(writing->piece, &batch, err) &&
             (piece_size(writing->piece) < MIB || sink_write(writing->sink, writing->piece, err));
    }
    dataset_clear(rows);
    return ok;
}

/* A lone writer takes a segment at a time, so that the result need not fit its disk twice. */
static bool write_all_rows(Writing *writing, Error *err)
{
    Task *task = writing->task;
    Dataset lanes[LANE_COUNT] = { 0 };
    if (task->pass.reducers)
        return task_fetch_lanes(task, lanes, err) && write_rows(writing, &lanes[LANE_ROWS], err);
    for (uint32_t i = 0; i < task->spec.sides[0].count; i++)
        if (!task_fetch(task, (Segments){ .items = &task->spec.sides[0].items[i], .count = 1 }, lanes, err) ||
            !write_rows(writing, lanes, err))
            return false;
    return true;
}

static bool move(const char *from, const char *to, Error *err)
{
    return rename(from, to) == 0 || error_from_errno(err, "write", to);
}

static bool move_within(Writing *writing, const char *name, const char *result, const char *new_name,
                        Error *err)
{
    Arena *arena = &writing->task->arena;
    return move(arena_printf(arena, "%s/%s", writing->destination.path, name),
                arena_printf(arena, "%s/%s", result, new_name), err);
}

static bool hand_over(Writing *writing, Error *err)
{
    Task *task = writing->task;
    const char *result = task_path(task, "out/" RESULT_NAME);
    const PartSummary *parts;
    uint32_t count = sink_parts(writing->sink, &parts);
    if (!writing->is_renumbered) {
        task->report.parts = (PartList){ .items = (PartSummary *)parts, .count = count };
        return move(writing->destination.path, result, err);
    }
    if (mkdir(result, 0777) != 0)
        return error_from_errno(err, "make", result);
    const char *ending = destination_part_ending(&task->arena, &writing->destination);
    for (uint32_t i = 0; i < writing->part_count; i++) {
        PartSummary part = parts[i];
        part.name = job_folder_part_name(&task->arena, "", writing->first_part + i, ending);
        ARRAY_PUSH(&task->arena, task->report.parts, part);
        if (!move_within(writing, parts[i].name, result, part.name, err))
            return false;
    }
    return move_within(writing, JOB_SUCCESS_NAME, result, JOB_SUCCESS_NAME, err);
}

bool task_write(Task *task, Error *err)
{
    Writing writing = { .task = task,
                        .destination = task->pass.destination,
                        .shape = task->statement.plan->result };
    /* The ending picks the format and the compression. */
    writing.destination.path =
        arena_printf(&task->arena, "%s/written/-%s", task->scratch, last_name(writing.destination.path));
    if (task->pass.reducers && writing.shape.part_count && !claim_parts(&writing, err))
        return false;
    writing.sink = sink_open(&writing.destination, &writing.shape, &task->settings, err);
    if (!writing.sink)
        return false;
    writing.piece = piece_new(writing.sink);
    return write_all_rows(&writing, err) && sink_write(writing.sink, writing.piece, err) &&
           sink_commit(writing.sink, err) && hand_over(&writing, err);
}
