/* cli/recipe.h: how a task in another process comes by the submitter's plan.
 *
 * A plan is full of pointers, so it is not sent. The task binds each statement that has changed the catalog,
 * and then the running one, with the settings, the time and the open sources that the submitter had. It reads
 * no table and runs no query to do so. If its plan's EXPLAIN differs from the submitter's, it fails. */
#pragma once

#include "cluster/cluster.h"
#include "planner/catalog.h"

typedef struct Recipe Recipe;

/* Borrows its arguments, and watches which sources the catalog opens. */
Recipe *recipe_new(Catalog *catalog, const Settings *settings, NameList data_paths);
void recipe_free(Recipe *recipe); /* Accepts NULL. */

void recipe_begin_statement(Recipe *recipe, const AstStatement *statement); /* Fixes its now(). */
void recipe_keep_statement(Recipe *recipe, StoredFacts stored);
/* For the running statement. Valid until the next call. */
ClusterStatement recipe_for_plan(Recipe *recipe, const PlanOptions *planned, const Plan *plan);

/* In a task. What it makes lasts as long as the process. */
MUST_CHECK bool recipe_replay(ClusterStatement *statement, Error *err);
