/* udf/aggregates/sliding.c: moves an aggregate's slider from frame to frame, over the rows that count. */
#include "udf/aggregates/function.h"

struct SlidingFrame {
    Type type;
    Slider *slider;
    const uint32_t *counted_before; /* For each row and the end; NULL if all rows count. */
    uint32_t start, end;            /* Among the rows that count. */
};

bool aggregate_can_slide(const Aggregate *aggregate)
{
    return aggregate->kernels->slider_new != NULL;
}

SlidingFrame *sliding_frame_new(Arena *arena, const Aggregate *aggregate, const Vector *args,
                                const uint8_t *filter, uint32_t count)
{
    SlidingFrame *frame = ARENA_NEW(arena, SlidingFrame, 1);
    const uint8_t *counted = aggregate_counted_rows(arena, aggregate, args, filter, count);
    if (counted) {
        uint32_t *before = ARENA_NEW(arena, uint32_t, count + 1), *rows = ARENA_RAW(arena, uint32_t, count);
        for (size_t row = 0; row < count; row++)
            before[row + 1] = before[row] + counted[row];
        count = rows_where(counted, count, rows);
        args = aggregate_gather_args(arena, aggregate, args, rows, count);
        frame->counted_before = before;
    }
    frame->type = aggregate->type;
    frame->slider = aggregate->kernels->slider_new((GroupRows){ aggregate, args, count, arena, false });
    return frame;
}

bool sliding_frame_value(SlidingFrame *frame, uint32_t start, uint32_t end, Arena *scratch, Value *value,
                         Error *err)
{
    Slider *slider = frame->slider;
    if (frame->counted_before) {
        start = frame->counted_before[start];
        end = frame->counted_before[end];
    }
    bool afresh = start < frame->start || end < frame->end || start >= frame->end;
    for (uint32_t row = frame->start; row < (afresh ? frame->end : start); row++)
        slider->remove(slider, row);
    for (uint32_t row = afresh ? start : frame->end; row < end; row++)
        slider->add(slider, row);
    frame->start = start;
    frame->end = end;
    *value = value_null(frame->type);
    return slider->value(slider, scratch, value, err);
}
