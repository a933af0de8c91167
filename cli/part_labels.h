/* cli/part_labels.h: which values PARTITION BY ... INTO sent to each part, where only the data could tell. */
#pragma once

#include "planner/plan.h"

/* `rows` is the output of the job that plan_ranking_job() names. Returns a label such as "a" or "a to f" for
 * each part, NULL for a part without values; or NULL if the rows cannot be read. */
const char *const *label_parts(Arena *arena, const Job *ranking, const Dataset *rows, uint32_t part_count);
