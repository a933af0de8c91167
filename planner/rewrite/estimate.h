/* planner/rewrite/estimate.h: guesses at numbers of rows, from the files' sizes and samples alone, so that a
 * plan does not depend on threads or splits. */
#pragma once

#include "planner/rewrite/build.h"

/* A join's side of fewer rows costs less to hash than another job does. */
#define LARGE_ROWS 20000
/* A side must be estimated to shrink to this share. */
#define WORTHWHILE_SHARE 0.3

/* Sets `rows`, and the facts of the columns that the node defines, from those of its inputs. */
void estimate_node(Planner *planner, Relation *relation);
double selectivity(Planner *planner, const Expr *conjunct); /* The share of rows that pass. */
double distinct_values(Planner *planner, const Expr *expr);
double repeated_values(Planner *planner, ColumnId column);               /* An item of DistinctCounts. */
double estimate_bytes(const Planner *planner, const Relation *relation); /* Of its needed columns, hashed. */
bool fits_broadcast(const Planner *planner, const Relation *side);
