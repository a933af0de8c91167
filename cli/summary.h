/* cli/summary.h: what is said on standard error after a query. */
#pragma once

#include "planner/plan.h"

/* Each job's counters under Hadoop's names, and a hint where one reducer got most of the data. */
void report_counters(const Plan *plan, const JobCounters *counters);
void report_skew(const Plan *plan, const JobCounters *counters); /* The hint alone. */
/* The parts of a committed job folder. `labels` gives each part's values, or is NULL. */
void report_parts(const PartSummary *parts, uint32_t count, const char *folder, const char *const *labels);
