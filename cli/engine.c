/* cli/engine.c: chooses where the jobs run. */
#include "cli/engine.h"

#include "cli/recipe.h"

static Recipe *recipe; /* NULL for the local engine. */

bool engine_start(const Options *options, Catalog *catalog, NameList data_paths, Error *err)
{
    if (options->engine == ENGINE_LOCAL)
        return !options->engine_options.count ||
               error_set(err, ERR_USAGE, NO_SPAN, "the local engine has no option \"%s\"",
                         options->engine_options.items[0].name);
    recipe = recipe_new(catalog, &options->settings, data_paths);
    ClusterOptions cluster = { .engine = options->engine == ENGINE_SPARK ? CLUSTER_SPARK : CLUSTER_HADOOP,
                               .keys = options->engine_options,
                               .settings = &options->settings };
    return cluster_start(&cluster, err);
}

void engine_stop(void)
{
    cluster_stop();
    recipe_free(recipe);
    recipe = NULL;
}

void engine_begin_statement(const AstStatement *statement)
{
    if (recipe)
        recipe_begin_statement(recipe, statement);
}

void engine_keep_statement(StoredFacts stored)
{
    if (recipe)
        recipe_keep_statement(recipe, stored);
}

bool engine_run(const PlanOptions *planned, Run *run, Error *err)
{
    if (!recipe)
        return run_plan(run, err);
    ClusterStatement statement = recipe_for_plan(recipe, planned, run->plan);
    return cluster_run(&statement, run, err);
}

bool engine_writes(const Destination *destination)
{
    return recipe && cluster_can_write(destination);
}

bool engine_write(const PlanOptions *planned, Run *run, Arena *arena, PartList *parts, Error *err)
{
    ClusterStatement statement = recipe_for_plan(recipe, planned, run->plan);
    return cluster_write(&statement, run, planned->destination, arena, parts, err);
}
