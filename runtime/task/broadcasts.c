#include "runtime/task/broadcasts.h"

#define TABLE_BYTES_PER_ROW 16 /* Beside the rows themselves. */

const JoinTable *broadcasts_find(const Broadcasts *broadcasts, const Operator *probe)
{
    for (uint32_t i = 0; i < broadcasts->built.count; i++)
        if (broadcasts->built.items[i].probe == probe)
            return broadcasts->built.items[i].table;
    return NULL;
}

bool broadcasts_prepare(Broadcasts *broadcasts, const Job *job, const Dataset *datasets,
                        const Settings *settings, PlanLessons *lessons, Error *err)
{
    uint64_t size = 0;
    for (uint32_t index = 0; index <= job->inputs.count; index++) {
        const Pipeline *pipeline = job_pipeline(job, index);
        for (uint32_t i = 0; i < pipeline->count; i++) {
            const Operator *op = &pipeline->items[i];
            if (op->kind != OP_PROBE || broadcasts_find(broadcasts, op))
                continue;
            const Dataset *rows = &datasets[op->dataset];
            size += decoded_size(&op->join->right, rows->rows, rows->long_bytes) +
                    rows->rows * TABLE_BYTES_PER_ROW;
            if (size > settings->memory / 2 && !lessons->avoid_broadcast) {
                lessons->avoid_broadcast = true;
                return error_set(err, ERR_RESTART, op->join->span,
                                 "one side of a join does not fit in memory");
            }
            JoinTable *table = join_table_build(op->join, rows->blocks, rows->count, settings->threads, err);
            if (!table)
                return false;
            ARRAY_PUSH(&broadcasts->arena, broadcasts->built, (Broadcast){ op, table });
        }
    }
    return true;
}

void broadcasts_forget(Broadcasts *broadcasts, DatasetId dataset)
{
    for (uint32_t i = broadcasts->built.count; i-- > 0;) {
        Broadcast *broadcast = &broadcasts->built.items[i];
        if (broadcast->probe->dataset != dataset)
            continue;
        join_table_free(broadcast->table);
        *broadcast = broadcasts->built.items[--broadcasts->built.count];
    }
}

void broadcasts_free(Broadcasts *broadcasts)
{
    for (uint32_t i = 0; i < broadcasts->built.count; i++)
        join_table_free(broadcasts->built.items[i].table);
    arena_free(&broadcasts->arena);
}
