/* cli/engine.c: chooses where the jobs run. */
#include "cli/engine.h"

bool engine_start(const Options *options, Error *err)
{
    if (options->engine != ENGINE_LOCAL)
        return error_set(err, ERR_USAGE, NO_SPAN, "this build has only the local engine");
    if (options->engine_options.count)
        return error_set(err, ERR_USAGE, NO_SPAN, "the local engine has no option \"%s\"",
                         options->engine_options.items[0].name);
    return true;
}

bool engine_run(const Options *options, Run *run, Error *err)
{
    (void)options;
    return run_plan(run, err);
}
