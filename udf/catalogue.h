/* udf/catalogue.h: the registry's aggregate, window and table functions. */
#pragma once

#include "udf/registry.h"

bool aggregate_exists(const char *name);
bool window_exists(const char *name); /* Not counting aggregates. */
bool table_function_exists(const char *name);

/* Each adds a row for every name and alias. An example is what follows SELECT in a query of one value. */
void aggregates_help(Arena *arena, FunctionHelpList *list);
void windows_help(Arena *arena, FunctionHelpList *list);
void table_functions_help(Arena *arena, FunctionHelpList *list);

static inline const char *alias_summary(Arena *arena, const char *name)
{
    return arena_printf(arena, "Another name for %s.", name);
}
