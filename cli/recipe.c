#include "cli/recipe.h"

#include <time.h>

#include "base/compare.h"
#include "base/wire.h"
#include "grammar/ast.h"
#include "runtime/dataset.h"
#include "udf/registry.h"

/* One statement, and all that binding it depends on beside the catalog. */
typedef struct Step {
    uint32_t script, start;
    uint32_t followers; /* A Hive statement with several INSERTs is a chain of statements. */
    int64_t time;
    Settings settings;
    BytesList sources; /* In the order in which they were opened. */
    StoredFacts stored;
} Step;

typedef struct Contents {
    NameList data_paths, scripts;
    ARRAY(Step) steps; /* The last is the one to plan. */
    bool has_destination;
    Destination destination;
    PlanLessons lessons;
    uint64_t fingerprint;
} Contents;

struct Recipe {
    Arena arena, statement_arena;
    const Settings *settings;
    Contents contents;
    const AstStatement *statement;
    int64_t time;
    ARRAY(Source *) opened;
    Buffer bytes;
};

static void wire_names(Wire *wire, NameList *names)
{
    WIRE_ARRAY(wire, *names);
    for (uint32_t i = 0; i < names->count; i++)
        wire_string(wire, &names->items[i]);
}

static void wire_step(Wire *wire, Step *step)
{
    Settings *settings = &step->settings;
    _Static_assert(sizeof(Settings) == 104, "wire each of the settings' pointers");
    wire_string(wire, &settings->temp_dir);
    wire_string(wire, &settings->reading.delimiter);
    wire_string(wire, &settings->reading.null_text);
    wire_string(wire, &settings->reading.encoding);
    WIRE_ARRAY(wire, settings->parameters);
    for (uint32_t i = 0; i < settings->parameters.count; i++) {
        wire_string(wire, &settings->parameters.items[i].name);
        wire_string(wire, &settings->parameters.items[i].text);
    }
    WIRE_ARRAY(wire, step->stored.distinct);
    WIRE_ARRAY(wire, step->sources);
    for (uint32_t i = 0; i < step->sources.count; i++)
        wire_bytes(wire, &step->sources.items[i].data, &step->sources.items[i].size);
}

static void wire_contents(Wire *wire, Contents *contents)
{
    WIRE(wire, *contents);
    wire_names(wire, &contents->data_paths);
    wire_names(wire, &contents->scripts);
    WIRE_ARRAY(wire, contents->steps);
    for (uint32_t i = 0; i < contents->steps.count; i++)
        wire_step(wire, &contents->steps.items[i]);
    wire_string(wire, &contents->destination.path);
    wire_string(wire, &contents->destination.delimiter);
}

static uint64_t fingerprint_of(const Plan *plan)
{
    Buffer text = { 0 };
    plan_explain(&text, plan, NULL, EXPLAIN_JSON);
    /* Blocks carry no types of their own. */
    for (const Job *job = plan->jobs.items; job < plan->jobs.items + plan->jobs.count; job++)
        for (uint32_t i = 0; i < job->output.count; i++)
            buffer_append_string(&text, type_name(job->output.types[i]).text);
    uint64_t hash = hash_bytes(text.data, text.size);
    buffer_free(&text);
    return hash;
}

static uint32_t followers_of(const AstStatement *statement)
{
    uint32_t count = 0;
    while ((statement = statement->next))
        count++;
    return count;
}

static Source *open_and_watch(void *context, const SourceRequest *request, const Settings *settings,
                              Error *err)
{
    Recipe *recipe = context;
    Source *source = source_open(request, settings, err);
    if (source)
        ARRAY_PUSH(&recipe->statement_arena, recipe->opened, source);
    return source;
}

Recipe *recipe_new(Catalog *catalog, const Settings *settings, NameList data_paths)
{
    Recipe *recipe = MEMORY_NEW(Recipe, 1);
    recipe->settings = settings;
    recipe->contents.data_paths = data_paths;
    catalog_set_source_opener(catalog, open_and_watch, recipe);
    return recipe;
}

void recipe_free(Recipe *recipe)
{
    if (!recipe)
        return;
    arena_free(&recipe->arena);
    arena_free(&recipe->statement_arena);
    buffer_free(&recipe->bytes);
    memory_free(recipe);
}

void recipe_begin_statement(Recipe *recipe, const AstStatement *statement)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    recipe->time = now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000;
    registry_set_time(recipe->time);
    recipe->statement = statement;
    arena_reset(&recipe->statement_arena);
    memset(&recipe->opened, 0, sizeof recipe->opened);
}

/* Adds the running statement as it stands, with its copies in `arena`. */
static Step *add_step(Recipe *recipe, Arena *arena)
{
    const AstStatement *statement = recipe->statement;
    NameList *scripts = &recipe->contents.scripts;
    if (!scripts->count || scripts->items[scripts->count - 1] != statement->span.source)
        ARRAY_PUSH(&recipe->arena, *scripts, statement->span.source);
    Step step = { .script = scripts->count - 1,
                  .start = statement->span.start,
                  .followers = followers_of(statement),
                  .time = recipe->time,
                  .settings = *recipe->settings };
    step.settings.parameters = (NamedTexts){ 0 };
    for (uint32_t i = 0; i < recipe->settings->parameters.count; i++)
        ARRAY_PUSH(arena, step.settings.parameters, recipe->settings->parameters.items[i]);
    for (uint32_t i = 0; i < recipe->opened.count; i++) {
        Buffer image = { 0 };
        source_save(recipe->opened.items[i], &image);
        ARRAY_PUSH(arena, step.sources, (Bytes){ arena_copy(arena, image.data, image.size), image.size });
        buffer_free(&image);
    }
    ARRAY_PUSH(&recipe->arena, recipe->contents.steps, step);
    return &recipe->contents.steps.items[recipe->contents.steps.count - 1];
}

void recipe_keep_statement(Recipe *recipe, StoredFacts stored)
{
    if (statement_is_load(recipe->statement)) /* A task loads the copies that were shipped. */
        return;
    stored.distinct.items =
        arena_copy(&recipe->arena, stored.distinct.items, stored.distinct.count * sizeof(double));
    add_step(recipe, &recipe->arena)->stored = stored;
}

/* What the planner would ask of the terminal or the path is settled here, since a node has neither. */
static Destination as_planned(const Destination *destination)
{
    Destination settled = *destination;
    settled.format = destination_format(destination);
    settled.path = destination_is_folder(destination, true) ? "folder/" : NULL;
    return settled;
}

ClusterStatement recipe_for_plan(Recipe *recipe, const PlanOptions *planned, const Plan *plan)
{
    Contents *contents = &recipe->contents;
    contents->has_destination = planned->destination != NULL;
    contents->destination = planned->destination ? as_planned(planned->destination) : (Destination){ 0 };
    contents->lessons = planned->lessons;
    contents->fingerprint = fingerprint_of(plan);
    add_step(recipe, &recipe->statement_arena);
    recipe->bytes.size = 0;
    wire_contents(&(Wire){ .out = &recipe->bytes }, contents);
    contents->steps.count--;
    return (ClusterStatement){ .plan = plan,
                               .settings = recipe->settings,
                               .scripts = contents->scripts,
                               .recipe = { recipe->bytes.data, recipe->bytes.size } };
}

typedef struct Replaying {
    Arena arena;
    Contents contents;
    Catalog *catalog;
    Settings settings;
    const Step *step;
    uint32_t next_source;
} Replaying;

static bool fail_differently(Error *err)
{
    return error_set(err, ERR_IO, NO_SPAN, "a task planned the statement differently from the submitter");
}

static Source *restore(void *context, const SourceRequest *request, const Settings *settings, Error *err)
{
    Replaying *replaying = context;
    if (replaying->next_source == replaying->step->sources.count) {
        fail_differently(err);
        return NULL;
    }
    Bytes image = replaying->step->sources.items[replaying->next_source++];
    return source_restore(request, settings, image.data, image.size, err);
}

static bool bind_step(Replaying *replaying, const Step *step, Action *action, Error *err)
{
    replaying->step = step;
    replaying->next_source = 0;
    replaying->settings = step->settings;
    registry_set_time(step->time);
    Script script = { .text = replaying->contents.scripts.items[step->script],
                      .settings = &replaying->settings,
                      .position = step->start };
    const AstStatement *statement;
    if (!script_next(&script, &replaying->arena, &statement, err))
        return false;
    while (followers_of(statement) > step->followers)
        statement = statement->next;
    return catalog_bind(replaying->catalog, statement, &replaying->arena, action, err) &&
           (replaying->next_source == step->sources.count || fail_differently(err));
}

/* A task never reads a stored table through the catalog: it is told where its share of the rows lies. */
static void keep_nothing(Dataset *rows)
{
    (void)rows;
}

bool recipe_replay(ClusterStatement *statement, Error *err)
{
    Replaying *replaying = MEMORY_NEW(Replaying, 1);
    Contents *contents = &replaying->contents;
    Wire wire = wire_reader(statement->recipe.data, statement->recipe.size, &replaying->arena);
    wire_contents(&wire, contents);
    Catalog *catalog = replaying->catalog = catalog_new(&replaying->settings, keep_nothing);
    catalog_set_source_opener(catalog, restore, replaying);
    for (uint32_t i = 0; i < contents->data_paths.count; i++)
        if (!catalog_add_file(catalog, contents->data_paths.items[i], err))
            return false;

    Action action;
    const Step *last = &contents->steps.items[contents->steps.count - 1];
    for (const Step *step = contents->steps.items; step < last; step++) {
        if (!bind_step(replaying, step, &action, err))
            return false;
        if (action.kind == ACTION_STORE)
            catalog_store(catalog, &action, ARENA_NEW(&replaying->arena, Dataset, 1), step->stored);
        catalog_end_statement(catalog);
    }
    PlanOptions options = { .settings = &replaying->settings,
                            .destination = contents->has_destination ? &contents->destination : NULL,
                            .lessons = contents->lessons };
    if (!bind_step(replaying, last, &action, err) ||
        !(statement->plan = plan_query(action.query, &options, err)))
        return false;
    statement->settings = &replaying->settings;
    statement->scripts = contents->scripts;
    return fingerprint_of(statement->plan) == contents->fingerprint || fail_differently(err);
}
