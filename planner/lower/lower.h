/* planner/lower/lower.h: turns rewritten relations into jobs. Each function returns a flow that holds at
 * least the relation's `needed` columns. */
#pragma once

#include "planner/lower/flow.h"

Flow *lower(Lowering *lowering, Relation *relation);
Flow *lower_branch(Lowering *lowering, const Branch *branch); /* Holds exactly the branch's columns. */

Flow *lower_table(Lowering *lowering, const Relation *relation); /* inputs.c */
Flow *lower_shared(Lowering *lowering, const Relation *reader);  /* shared.c */
Flow *lower_join(Lowering *lowering, const Relation *relation);  /* joins.c */

/* shuffles.c. Each takes the flow of the relation's input. */
void lower_aggregate(Lowering *lowering, Flow *flow, const Relation *relation);
void lower_window(Lowering *lowering, Flow *flow, const Relation *relation);
void lower_sort(Lowering *lowering, Flow *flow, const Relation *relation);
void lower_limit(Lowering *lowering, Flow *flow, const Relation *relation);
