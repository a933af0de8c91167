/* udf/window.h: the window functions' names, types and frames. The runtime's window reducer computes them. */
#pragma once

#include "udf/aggregate.h"

typedef enum WindowKind {
    WINDOW_AGGREGATE,
    WINDOW_ROW_NUMBER,
    WINDOW_RANK,
    WINDOW_DENSE_RANK,
    WINDOW_PERCENT_RANK,
    WINDOW_CUME_DIST,
    WINDOW_NTILE,
    WINDOW_LAG, /* Always (value, offset, default) once bound. */
    WINDOW_LEAD,
    WINDOW_FIRST_VALUE,
    WINDOW_LAST_VALUE,
    WINDOW_NTH_VALUE,
} WindowKind;

typedef enum FrameUnit { FRAME_ROWS, FRAME_RANGE, FRAME_GROUPS } FrameUnit;

typedef enum FrameEdge {
    EDGE_UNBOUNDED, /* Preceding at the start, following at the end. */
    EDGE_PRECEDING,
    EDGE_CURRENT_ROW,
    EDGE_FOLLOWING,
} FrameEdge;

/* What a frame leaves out. A row's ties are its peers, and its group is those and itself. */
typedef enum FrameExclusion {
    EXCLUDE_NOTHING,
    EXCLUDE_CURRENT_ROW,
    EXCLUDE_GROUP,
    EXCLUDE_TIES
} FrameExclusion;

typedef struct WindowFunction {
    WindowKind kind;
    const char *name;
    Type type;
    Span span;
    const Aggregate *aggregate;
    bool ignore_nulls;
    FrameUnit unit;
    FrameEdge start, end;
    FrameExclusion exclusion; /* Only for an aggregate that is combinable. */
} WindowFunction;

/* Resolves a window function or an aggregate, as aggregate_bind() does. Sets the default frame: RANGE from
 * the unbounded start to the current row. */
MUST_CHECK bool window_bind(Arena *arena, const char *name, ExprList *args, Span span,
                            WindowFunction *function, Error *err);
