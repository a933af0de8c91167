/* cluster/task/fetch.c: brings other tasks' rows into this one's memory or spill file. */
#include "cluster/task/task.h"

#include <unistd.h>

bool task_fetch(const Task *task, Segments segments, Dataset *rows, Error *err)
{
    SegmentReader reader = { .staging = task->staging, .settings = &task->settings };
    return segments_read(reader, segments.items, segments.count, rows, err);
}

bool task_fetch_lanes(Task *task, Dataset lanes[LANE_COUNT], Error *err)
{
    if (!task->pass.reducers)
        return task_fetch(task, task->spec.sides[0], &lanes[LANE_ROWS], err) &&
               task_fetch(task, task->spec.sides[1], &lanes[LANE_RIGHT], err);
    const char *path = task_path(task, "in");
    BlockWriter writer = { .settings = &task->settings };
    FileInfo info;
    bool ok = file_info(path, &info, err) &&
              blocks_load((BlockRange){ .path = path, .size = info.size }, lanes, &writer, err);
    unlink(path);
    return blocks_finish(&writer, ok, err);
}

static bool probes(const Pipeline *pipeline, DatasetId dataset)
{
    for (uint32_t i = 0; i < pipeline->count; i++)
        if (pipeline->items[i].kind == OP_PROBE && pipeline->items[i].dataset == dataset)
            return true;
    return false;
}

bool task_fetch_broadcasts(Task *task, const Pipeline *pipeline, Broadcasts *tables, Error *err)
{
    Dataset *datasets = ARENA_NEW(&task->arena, Dataset, task->statement.plan->dataset_count);
    for (uint32_t i = 0; i < task->pass.broadcasts.count; i++) {
        const Broadcasted *side = &task->pass.broadcasts.items[i];
        if (probes(pipeline, side->dataset) && !task_fetch(task, side->rows, &datasets[side->dataset], err))
            return false;
    }
    return broadcasts_prepare(tables, &(Job){ .finisher = *pipeline }, datasets, &task->settings,
                              &task->context.lessons, err);
}
