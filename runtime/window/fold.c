#include "runtime/window/fold.h"

#include "base/cancel.h"

#define FEWEST_TREE_PAGES 2

const uint8_t *fold_filter(const WindowCall *call, const Vector *filter, const Vector *args, uint32_t count,
                           uint8_t *flags)
{
    const uint8_t *ignored = call->function.ignore_nulls && call->args.count ? args[0].nulls : NULL;
    if (!ignored && !(filter && filter->nulls))
        return filter ? filter->values : NULL;
    for (size_t i = 0; i < count; i++) {
        bool passes = !filter || (!vector_is_null(filter, i) & (((const uint8_t *)filter->values)[i] != 0));
        flags[i] = passes & !(ignored && ignored[i]);
    }
    return flags;
}

/* The rows [start, end) lie in one page. */
static bool fold_rows(const Folder *folder, void *states, const uint32_t *groups, int64_t start, int64_t end,
                      const AggregateContext *context)
{
    const WindowCall *call = folder->call;
    const Vector *columns = pages_columns(folder->pages, start);
    uint32_t at = place_in_page(start), count = (uint32_t)(end - start);
    Vector *args = folder->args, filter = { 0 };
    for (uint32_t arg = 0; arg < call->args.count; arg++)
        args[arg] = vector_slice(&columns[call->args.items[arg]], at);
    if (call->filter != NO_COLUMN)
        filter = vector_slice(&columns[call->filter], at);
    uint8_t flags[BATCH_ROWS + MEMORY_SLACK];
    AggregateContext rows = { .arena = context->arena,
                              .position = (uint64_t)start,
                              .err = context->err,
                              .filter =
                                  fold_filter(call, filter.values ? &filter : NULL, args, count, flags) };
    return aggregate_update(call->function.aggregate, states, groups, args, count, &rows);
}

static bool fold_page_by_page(const Folder *folder, void *state, int64_t start, int64_t end,
                              const AggregateContext *context)
{
    for (; start < end; start = page_end(start))
        if (!cancel_check(context->err) ||
            !fold_rows(folder, state, NULL, start, MIN(page_end(start), end), context))
            return false;
    return true;
}

static char *tree_node(const Folder *folder, int64_t node)
{
    return folder->tree + (size_t)node * folder->call->function.aggregate->state_size;
}

static bool build_tree(Folder *folder, Error *err)
{
    const Aggregate *aggregate = folder->call->function.aggregate;
    int64_t count = page_of(folder->pages->complete) - folder->pages->first_page;
    arena_reset(&folder->arena);
    folder->first_page = folder->pages->first_page;
    folder->page_count = count;
    folder->tree = arena_zalloc(&folder->arena, 2 * (size_t)count * aggregate->state_size);
    AggregateContext context = { .arena = &folder->arena, .err = err };
    for (int64_t page = 0; page < count; page++) {
        int64_t start = (folder->first_page + page) * BATCH_ROWS;
        if (!fold_page_by_page(folder, tree_node(folder, count + page), start, start + BATCH_ROWS, &context))
            return false;
    }
    for (int64_t node = count - 1; node > 0; node--)
        if (!aggregate_merge(aggregate, tree_node(folder, node), NULL, tree_node(folder, 2 * node), 2,
                             &context))
            return false;
    return true;
}

static bool fold_pages(Folder *folder, void *state, int64_t first, int64_t end, AggregateContext *context)
{
    const Aggregate *aggregate = folder->call->function.aggregate;
    if (end > folder->first_page + folder->page_count && !build_tree(folder, context->err))
        return false;
    int64_t to_node = folder->page_count - folder->first_page;
    for (int64_t low = first + to_node, high = end + to_node; low < high; low /= 2, high /= 2) {
        if (low % 2 && !aggregate_merge(aggregate, state, NULL, tree_node(folder, low++), 1, context))
            return false;
        if (high % 2 && !aggregate_merge(aggregate, state, NULL, tree_node(folder, --high), 1, context))
            return false;
    }
    return true;
}

static bool fold_one(Folder *folder, void *state, int64_t start, int64_t end, AggregateContext *context)
{
    int64_t first_whole = page_of(start + BATCH_ROWS - 1), end_whole = page_of(end);
    if (!folder->call->function.aggregate->combinable || end_whole - first_whole < FEWEST_TREE_PAGES)
        return fold_page_by_page(folder, state, start, end, context);
    return fold_page_by_page(folder, state, start, first_whole * BATCH_ROWS, context) &&
           fold_pages(folder, state, first_whole, end_whole, context) &&
           fold_page_by_page(folder, state, end_whole * BATCH_ROWS, end, context);
}

/* Gives each row of the stretches [first, end), which ascend within a page, the index of its state. */
static void assign_rows(Frames stretches, uint32_t first, uint32_t end, bool reversed, uint32_t *groups)
{
    const uint32_t untagged = UINT32_MAX, dump = stretches.count;
    int64_t base = stretches.starts[first];
    size_t count = (size_t)(stretches.ends[end - 1] - base);
    memset(groups, 0xFF, count * sizeof *groups);
    for (uint32_t i = first; i < end; i++) {
        groups[stretches.starts[i] - base] = reversed ? dump - 1 - i : i;
        groups[stretches.ends[i] - base] = dump;
    }
    uint32_t group = dump;
    for (size_t row = 0; row < count; row++) {
        uint32_t keep = -(uint32_t)(groups[row] == untagged);
        groups[row] = group = groups[row] & (group | ~keep);
    }
}

char *fold_stretches(Folder *folder, Frames stretches, bool reversed, AggregateContext *context)
{
    size_t state_size = folder->call->function.aggregate->state_size;
    char *states = arena_zalloc(context->arena, (stretches.count + 1) * state_size);
    const int64_t *starts = stretches.starts, *ends = stretches.ends;
    for (uint32_t first = 0, end; first < stretches.count; first = end) {
        int64_t limit = page_end(starts[first]);
        for (end = first + 1; end < stretches.count && starts[end] >= ends[end - 1] && ends[end] <= limit;)
            end++;
        bool ok = true;
        if (end == first + 1) {
            char *state = states + (reversed ? stretches.count - 1 - first : first) * state_size;
            ok = fold_one(folder, state, starts[first], ends[first], context);
        } else if (starts[first] < ends[end - 1]) {
            uint32_t groups[BATCH_ROWS + 1];
            assign_rows(stretches, first, end, reversed, groups);
            ok = fold_rows(folder, states, groups, starts[first], ends[end - 1], context);
        }
        if (!ok)
            return NULL;
    }
    return states;
}
