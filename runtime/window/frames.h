/* runtime/window/frames.h: the frame of each row in a slice. */
#pragma once

#include "runtime/window/slice.h"

#define FARTHEST (INT64_C(1) << 60) /* A longer distance is cut to this, so that sums cannot overflow. */

typedef struct Frames {
    const int64_t *starts, *ends; /* No frame ends before it starts. */
    uint32_t count;
} Frames;

/* Where the search for one edge last stood. */
typedef struct EdgeCursor {
    int64_t found;
    FlagCursor current_group, wanted_group;
} EdgeCursor;

typedef struct FrameFinder {
    const WindowCall *call;
    const SortKey *key; /* The last of the window's order; NULL if it has none. */
    EdgeCursor start, end;
} FrameFinder;

bool frames_are_partitions(const FrameFinder *finder);
MUST_CHECK bool frames_find(FrameFinder *finder, Slice *slice, Frames *frames, Error *err);
