/* cluster/task/route.c: deals a task's rows among the reducers, as records for the engine's shuffle.
 *
 * A record is a 64-bit key and a word of packed blocks, as TaskInput.java reads them. The key is the reducer,
 * then this task, then a sequence number: sorted by it, a reducer's rows are in input order. */
#include "cluster/task/task.h"

#include <fcntl.h>

#include "cluster/channel.h"
#include "runtime/shuffle/shuffle.h"

#define RECORD_BYTES MIB
#define REDUCER_SHIFT 48
#define END_OF_RECORDS UINT64_MAX

typedef struct Router {
    File file;
    uint64_t next_key; /* Without the reducer. */
    Buffer blocks, record;
} Router;

bool task_partitioner(Task *task, uint32_t side, Partitioner *partitioner, Error *err)
{
    *partitioner = pass_partitioner(&task->pass, task->statement.plan, side, &task->arena);
    partitioner->count = task->pass.reducers;
    if (partitioner->by_hash)
        return true;
    Dataset sample = { 0 };
    bool ok = task_fetch(task, task->pass.sample, &sample, err) &&
              partitioner_sample(partitioner, &sample, task->pass.reducers, false, err);
    dataset_clear(&sample);
    return ok;
}

static bool send_blocks(Router *router, uint32_t reducer, Error *err)
{
    if (!router->blocks.size)
        return true;
    router->record.size = 0;
    append_java_long(&router->record, (uint64_t)reducer << REDUCER_SHIFT | router->next_key++);
    append_java_word(&router->record, router->blocks.data, router->blocks.size);
    router->blocks.size = 0;
    return file_write(&router->file, router->record.data, router->record.size, err);
}

static bool send_rows(Router *router, uint32_t reducer, const Dataset *rows, Lane lane, Error *err)
{
    for (size_t i = 0; i < rows->count; i++)
        if (!block_pack(&router->blocks, &rows->blocks[i], lane, err) ||
            (router->blocks.size >= RECORD_BYTES && !send_blocks(router, reducer, err)))
            return false;
    return send_blocks(router, reducer, err);
}

static bool route_side(Task *task, Router *router, Dataset *rows, Lane lane, Error *err)
{
    if (!rows->count)
        return true;
    Partitioner partitioner;
    Shuffled shuffled = { 0 };
    bool ok = task_partitioner(task, lane, &partitioner, err) &&
              shuffle(rows, &partitioner, &task->context, 1, &shuffled, err);
    /* A bound that has a partition to itself stays with the keys below it. */
    for (uint32_t i = 0; ok && i < shuffled.count; i++)
        ok = send_rows(router, partitioner.by_hash ? i : i / 2, &shuffled.partitions[i], lane, err);
    shuffled_free(&shuffled);
    partitioner_free(&partitioner);
    return ok;
}

bool task_route(Task *task, Dataset sides[2], Bytes report, Error *err)
{
    Router router = { .next_key = (uint64_t)task->spec.number << (REDUCER_SHIFT - TASK_BITS) };
    bool ok = file_open_output(&router.file, task_path(task, "out"), O_CREAT | O_EXCL, err) &&
              route_side(task, &router, &sides[0], LANE_ROWS, err) &&
              route_side(task, &router, &sides[1], LANE_RIGHT, err);
    uint32_t told = !report.size ? 0 : task->report.ok ? 1 : task->pass.reducers;
    for (uint32_t reducer = 0; ok && reducer < told; reducer++) {
        bytes_pack(&router.blocks, report, LANE_REPORTS);
        ok = send_blocks(&router, reducer, err);
    }
    return ok && file_write(&router.file, &(uint64_t){ END_OF_RECORDS }, sizeof(uint64_t), err) &&
           file_close_output(&router.file, err);
}
