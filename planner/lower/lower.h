/* planner/lower/lower.h: turns rewritten relations into jobs. Each function returns a stream that holds at
 * least the relation's `needed` columns. */
#pragma once

#include "planner/lower/stream.h"

Stream *lower(Lowering *lowering, Relation *relation);
Stream *lower_branch(Lowering *lowering, const Branch *branch); /* Holds exactly the branch's columns. */

Stream *lower_table(Lowering *lowering, const Relation *relation); /* inputs.c */
Stream *lower_shared(Lowering *lowering, const Relation *reader);  /* shared.c */
Stream *lower_join(Lowering *lowering, const Relation *relation);  /* joins.c */

/* shuffles.c. Each takes the stream of the relation's input. */
void lower_aggregate(Lowering *lowering, Stream *stream, const Relation *relation);
void lower_window(Lowering *lowering, Stream *stream, const Relation *relation);
void lower_sort(Lowering *lowering, Stream *stream, const Relation *relation);
void lower_limit(Lowering *lowering, Stream *stream, const Relation *relation);
