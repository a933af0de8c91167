/* planner/explain/layouts.h: what the forms of EXPLAIN share. Names come from users and their files, so each
 * form escapes them. */
#pragma once

#include "planner/explain/describe.h"
#include "planner/planner.h"

void explain_as_dot(Buffer *out, const JobText *jobs, uint32_t count);
void explain_as_json(Buffer *out, const JobText *jobs, uint32_t count);

void write_escaped(Buffer *out, const char *text, size_t length, ExplainFormat format);
void write_counter(Buffer *out, const Counter *counter); /* "map tasks 4" */
void write_job_title(Buffer *out, const JobText *jobs, uint32_t index, uint32_t count);
/* Counters belong to the whole job, so they follow the last line of their stage. */
bool ends_stage(const JobText *job, uint32_t line);
