/* cli/engine.h: hands a plan to the engine that --engine names.
 *
 *     engine_start; (engine_begin_statement; engine_run or engine_write ...; engine_keep_statement) ...;
 *     engine_stop */
#pragma once

#include "cli/options.h"
#include "cluster/cluster.h"
#include "planner/catalog.h"

/* Refuses options that the engine does not take. Borrows its arguments; `data_paths` are the DATA tables. */
MUST_CHECK bool engine_start(const Options *options, Catalog *catalog, NameList data_paths, Error *err);
void engine_stop(void); /* Also after a failure. */

void engine_begin_statement(const AstStatement *statement);
/* The statement has changed the catalog. If it stored a table, that now has so many rows. */
void engine_keep_statement(StoredFacts stored);

/* `planned` is what the plan was made with. */
MUST_CHECK bool engine_run(const PlanOptions *planned, Run *run, Error *err);
/* Whether the engine's tasks write to the destination themselves, through engine_write(), and not a sink. */
bool engine_writes(const Destination *destination);
MUST_CHECK bool engine_write(const PlanOptions *planned, Run *run, Arena *arena, PartList *parts, Error *err);
