/* runtime/window/functions.h: one window of a reducer, and the three families that compute a slice of it. */
#pragma once

#include "runtime/window/fold.h"

typedef struct Window {
    const WindowCall *call;
    FrameFinder finder;
    int64_t dense_rank;         /* Of the row before the slice. */
    FlagCursor counted, wanted; /* For IGNORE NULLS. */
    Folder folder;
    struct { /* The last frame of the slice before, and its aggregate. */
        int64_t start, end;
        Value value;
        Arena arena;
    } last;
    struct { /* The rows [start, end), copied for an aggregate that slides. */
        int64_t start, end;
        SlidingFrame *frame;
        Arena arena;
    } loaded;
} Window;

/* The result lasts as long as the slice. */
MUST_CHECK bool window_rank(Window *window, Slice *slice, Vector *result, Error *err);
MUST_CHECK bool window_navigate(Window *window, Slice *slice, Vector *result, Error *err);
MUST_CHECK bool window_aggregate(Window *window, Slice *slice, Vector *result, Error *err);
