/* cli/engine.h: hands a plan to the engine that --engine names. */
#pragma once

#include "cli/options.h"
#include "runtime/driver.h"

/* Called once, before the first statement. Refuses options that the engine does not take. */
MUST_CHECK bool engine_start(const Options *options, Error *err);
MUST_CHECK bool engine_run(const Options *options, Run *run, Error *err);
