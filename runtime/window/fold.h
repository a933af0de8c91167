/* runtime/window/fold.h: adds stretches of rows to an aggregate's states.
 *
 * Many short stretches in one page take one update. A long one takes its whole pages from a segment tree of
 * page totals, if states can be combined, and so costs two part pages however long it is. */
#pragma once

#include "runtime/window/frames.h"

/* Zero it, and set the first three members. */
typedef struct Folder {
    const WindowCall *call;
    Pages *pages;
    Vector *args; /* Room for the arguments of one update. */
    Arena arena;  /* Of the tree. */
    char *tree;   /* Node n merges nodes 2n and 2n + 1. The pages are the second half. */
    int64_t first_page, page_count;
} Folder;

/* One zeroed state for each stretch, which it is given the rows of, and a last one that is only a dump for
 * unwanted rows. With `reversed`, the first stretch has the last state but one. Returns NULL on failure. */
char *fold_stretches(Folder *folder, Frames stretches, bool reversed, AggregateContext *context);

/* A flag for each row that passes the call's FILTER and IGNORE NULLS, or NULL if it has neither. `filter`
 * may be NULL. */
const uint8_t *fold_filter(const WindowCall *call, const Vector *filter, const Vector *args, uint32_t count,
                           uint8_t *flags);
