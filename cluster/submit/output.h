/* cluster/submit/output.h: has tasks write a result, whole or not at all.
 *
 * The committer gathers the tasks' files in a private hidden folder near the destination. Only then, and
 * under the local engine's rule for what may be replaced, does the result take the destination's path. */
#pragma once

#include "cluster/submit/submission.h"
#include "formats/output/staging.h"

typedef struct ClusterOutput {
    Arena arena;
    Destination destination;
    bool is_folder;
    Staging staging;    /* For a path on this machine. */
    const char *hidden; /* A name that nothing else uses. */
    const char *holder; /* The private folder, once it is made. */
} ClusterOutput;

/* Refuses at once a destination that may not be replaced. Close it even after a failure. */
MUST_CHECK bool cluster_output_open(ClusterOutput *output, const Destination *destination,
                                    const ResultShape *shape, Error *err);
/* Lists a job folder's parts in `arena`. */
MUST_CHECK bool cluster_output_write(ClusterOutput *output, Submission *submission, Segments rows,
                                     Arena *arena, PartList *parts, Error *err);
void cluster_output_close(ClusterOutput *output);
