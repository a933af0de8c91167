/* runtime/window/navigation.c: the window functions that fetch another row's value. Each finds the number of
 * that row, or NO_ROW, for the whole slice, and then gathers. */
#include "runtime/window/functions.h"

static const Vector *argument(const Window *window, const Slice *slice, uint32_t arg)
{
    return &slice->columns[window->call->args.items[arg]];
}

static int64_t distance_at(const Vector *distances, size_t i)
{
    int64_t distance = ((const int64_t *)distances->values)[i];
    return MAX(MIN(distance, FARTHEST), -FARTHEST);
}

static ALWAYS_INLINE int64_t row_if_within(int64_t row, int64_t start, int64_t end)
{
    return row | -(int64_t)((uint64_t)(row - start) >= (uint64_t)(end - start));
}

/* Counts values that are not NULL: `steps` of them forward from `origin`, which is step 0, or back
 * from it. */
static int64_t step_over_values(Window *window, Slice *slice, size_t i, int64_t origin, int64_t steps)
{
    Flags values = { slice->pages, window->call->args.items[0], false,
                     slice_starts(slice, BOUNDARY_PARTITION)[i], slice_ends(slice, BOUNDARY_PARTITION)[i] };
    int64_t index = flags_count_before(&values, &window->counted, origin) + steps;
    return index < 0 ? NO_ROW : flags_find(&values, &window->wanted, index);
}

static void find_shifted(Window *window, Slice *slice, int64_t *rows)
{
    const int64_t *starts = slice_starts(slice, BOUNDARY_PARTITION),
                  *ends = slice_ends(slice, BOUNDARY_PARTITION);
    Vector offsets = *argument(window, slice, 1);
    int64_t sign = window->call->function.kind == WINDOW_LAG ? -1 : 1, first = slice->first;
    bool ignore_nulls = window->call->function.ignore_nulls;
    for (size_t i = 0, count = slice->count; i < count; i++) {
        int64_t row = first + (int64_t)i,
                shift = vector_is_null(&offsets, i) ? 0 : sign * distance_at(&offsets, i);
        int64_t found = row + shift;
        if (ignore_nulls && shift)
            found = shift > 0 ? step_over_values(window, slice, i, row + 1, shift - 1)
                              : step_over_values(window, slice, i, row, shift);
        rows[i] = row_if_within(found, starts[i], ends[i]);
    }
}

/* A row with none to fetch takes the default, and one whose offset is NULL is NULL. */
static void apply_defaults(const Window *window, Slice *slice, const int64_t *rows, Vector *result)
{
    const Vector *offsets = argument(window, slice, 1), *defaults = argument(window, slice, 2);
    if (!defaults->nulls || memchr(defaults->nulls, 0, slice->count)) {
        uint32_t missing[BATCH_ROWS + 1], count = 0;
        for (uint32_t i = 0; i < slice->count; i++) {
            missing[count] = i;
            count += rows[i] == NO_ROW;
        }
        Vector taken = vector_gather(&slice->scratch, defaults, missing, count);
        vector_scatter(&slice->scratch, result, slice->count, &taken, missing, count);
    }
    for (size_t i = 0; offsets->nulls && i < slice->count; i++)
        result->nulls[i] |= offsets->nulls[i];
}

static void find_in_frames(Window *window, Slice *slice, Frames frames, int64_t *rows)
{
    const WindowFunction *function = &window->call->function;
    const Vector *places = function->kind == WINDOW_NTH_VALUE ? argument(window, slice, 1) : NULL;
    bool from_end = function->kind == WINDOW_LAST_VALUE, ignore_nulls = function->ignore_nulls;
    for (size_t i = 0; i < frames.count; i++) {
        int64_t origin = from_end ? frames.ends[i] : frames.starts[i], steps = -(int64_t)from_end;
        if (places)
            steps = vector_is_null(places, i) ? -1 : distance_at(places, i) - 1;
        int64_t found =
            ignore_nulls ? step_over_values(window, slice, i, origin, MAX(steps, -1)) : origin + steps;
        rows[i] = row_if_within(found, frames.starts[i], frames.ends[i]);
    }
}

bool window_navigate(Window *window, Slice *slice, Vector *result, Error *err)
{
    WindowKind kind = window->call->function.kind;
    bool shifts = kind == WINDOW_LAG || kind == WINDOW_LEAD;
    int64_t *rows = slice_new_rows(slice);
    Frames frames;
    if (shifts)
        find_shifted(window, slice, rows);
    else if (frames_find(&window->finder, slice, &frames, err))
        find_in_frames(window, slice, frames, rows);
    else
        return false;
    *result = pages_gather(slice->pages, window->call->args.items[0], rows, slice->count, &slice->scratch);
    if (shifts)
        apply_defaults(window, slice, rows, result);
    if (!memchr(result->nulls, 1, slice->count))
        result->nulls = NULL;
    return true;
}
