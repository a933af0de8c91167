/* planner/rewrite/rewrite.h: the rewrites, in the order in which planner.c applies them. Each file opens with
 * the identity that it relies on. */
#pragma once

#include "planner/rewrite/build.h"

/* normalize.c. False if the plan is too deep to walk. */
MUST_CHECK bool normalize_query(Planner *planner);
/* parts.c. Leaves the columns that choose a row's file at the end of the result. */
void plan_parts(Planner *planner, ResultShape *shape);
/* verbatim.c. These put a file's text in place of as_written(), and of some of the result's first `count`
 * columns. */
void read_as_written(Planner *planner);
void copy_verbatim(Planner *planner, uint32_t count);

Relation *expand_asof_joins(Planner *planner, Relation *relation);       /* asof.c */
Relation *expand_set_operations(Planner *planner, Relation *relation);   /* sets.c */
void expand_recursive_unions(Planner *planner);                          /* sets.c */
Relation *expand_grouping_sets(Planner *planner, Relation *relation);    /* grouping_sets.c */
Relation *group_windows(Planner *planner, Relation *relation);           /* windows.c */
Relation *push_filters(Planner *planner, Relation *relation);            /* pushdown.c */
void prune_columns(Planner *planner);                                    /* prune.c */
Relation *decorrelate(Planner *planner, Relation *relation);             /* decorrelate.c */
Relation *expand_marks(Planner *planner, Relation *relation);            /* marks.c */
Relation *expand_aggregates(Planner *planner, Relation *relation);       /* aggregates.c */
Relation *bound_large_states(Planner *planner, Relation *relation);      /* large_states.c */
Relation *aggregate_whole_windows(Planner *planner, Relation *relation); /* windows.c */
Relation *order_joins(Planner *planner, Relation *relation);             /* join_order.c */
Relation *group_before_joins(Planner *planner, Relation *relation);      /* partials.c */
Relation *hash_alternatives(Planner *planner, Relation *relation);       /* alternatives.c */
Relation *shrink_join_sides(Planner *planner, Relation *relation);       /* join_sides.c */
Relation *choose_join_methods(Planner *planner, Relation *relation);     /* join_method.c */
Relation *simplify_sorts(Planner *planner, Relation *relation);          /* sorts.c */
void sort_as_lines(Planner *planner, ResultShape *shape);                /* lines.c */

/* Steps that one rewrite takes from another. */

/* files.c. Drops the files that `conjuncts` rule out, and returns the conjuncts that rows must still pass. */
ExprList prune_files(Planner *planner, Relation *scan, ExprList conjuncts);
/* windows.c. Records on `window` how many rows of each partition `conjunct` can keep. */
void limit_window(Relation *window, const Expr *conjunct);
/* domain.c. Makes a dependent join, whose right side reads the columns `outer`, an ordinary one. That side is
 * computed only for the left rows that pass `guards`. */
void join_over_domain(Planner *planner, Relation *join, ColumnSet outer, ExprList guards);
/* partials.c. Makes an aggregate of the grouping beneath the projection `result` from its
 * `partial` values. */
bool aggregate_has_partials(const BoundAggregate *bound);
void aggregate_from_partials(Planner *planner, Relation *result, uint32_t index, const Expr *partial);
/* partials.c. Has `grouping` read the groups of its own keys, if its aggregates allow. Returns what stands
 * for it. */
Relation *group_finely_first(Planner *planner, Relation *grouping);
/* running.c. `left` with the aggregates, which must be able to run, of the rows that meet `conditions`: any
 * equalities and one inequality, each of a value that reads only `outer` with one that reads none of it. */
bool aggregates_can_run(const Relation *grouping);
Relation *join_running(Planner *planner, Relation *left, const Relation *grouping, ExprList conditions,
                       ColumnSet outer);
/* domain.c. `left` with the aggregates of the group whose leading keys match it, as `conditions` say, or with
 * their values over no rows. */
Relation *join_groups(Planner *planner, Relation *left, Relation *grouping, ExprList conditions);
