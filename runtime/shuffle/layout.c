#include "runtime/shuffle/layout.h"

#include "runtime/group/bundles.h"

static ShuffleLayout join_layout(Arena *arena, const Join *join, bool is_right)
{
    SortKey *keys = ARENA_NEW(arena, SortKey, join->keys.count);
    for (uint32_t i = 0; i < join->keys.count; i++)
        keys[i].column = is_right ? join->keys.items[i].right : join->keys.items[i].left;
    return (ShuffleLayout){ is_right ? join->right : join->left, keys, join->keys.count, join->keys.count };
}

ShuffleLayout shuffle_layout(Arena *arena, const Job *job, bool is_right)
{
    if (job->reducer == REDUCE_JOIN)
        return join_layout(arena, job->join, is_right);
    if (job->reducer == REDUCE_AGGREGATE && job->combiner != COMBINE_NONE) {
        SortKey *keys = ARENA_NEW(arena, SortKey, job->group_keys);
        for (uint32_t i = 0; i < job->group_keys; i++)
            keys[i] = (SortKey){ i, job->comparator.items[i].order };
        Schema schema =
            job->combiner == COMBINE_BUNDLE ? bundled_schema(arena, job) : combined_schema(arena, job);
        return (ShuffleLayout){ schema, keys, job->group_keys, job->group_keys };
    }
    bool is_plain_sort = job->reducer == REDUCE_IDENTITY && job->group_keys == 0;
    return (ShuffleLayout){ job->mapped, job->comparator.items, job->comparator.count,
                            is_plain_sort ? job->comparator.count : job->group_keys };
}
