/* cli/statement.h: binds, plans and runs one statement, again if the run asks for that. */
#pragma once

#include "cli/options.h"
#include "planner/catalog.h"

MUST_CHECK bool statement_run(const AstStatement *statement, Catalog *catalog, Options *options, Error *err);
MUST_CHECK bool print_to_stdout(const char *text, Error *err);
