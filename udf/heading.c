#include "udf/heading.h"

#include <strings.h>

#include "udf/catalogue.h"

static const char *after_word(const char *words)
{
    words += strcspn(words, " ");
    return words + (*words == ' ');
}

bool heading_has_name(const FunctionHeading *heading, const char *name)
{
    size_t length = strlen(name);
    for (const char *alias = heading->aliases; alias && *alias; alias = after_word(alias))
        if (strcspn(alias, " ") == length && strncasecmp(alias, name, length) == 0)
            return true;
    return strcasecmp(heading->name, name) == 0;
}

void heading_add_help(const FunctionHeading *heading, FunctionKind kind, Arena *arena, FunctionHelpList *list)
{
    const char *names = arena_printf(arena, "%s %s", heading->name, heading->aliases ? heading->aliases : "");
    for (; *names; names = after_word(names)) {
        const char *name = arena_strndup(arena, names, strcspn(names, " "));
        FunctionHelp help = { .kind = kind,
                              .name = name,
                              .signature = arena_printf(arena, "%s(%s)", name, heading->parameters),
                              .summary = strcmp(name, heading->name) == 0
                                             ? heading->summary
                                             : alias_summary(arena, heading->name),
                              .example = heading->example,
                              .example_result = heading->example_result };
        ARRAY_PUSH(arena, *list, help);
    }
}

bool heading_check_count(const FunctionHeading *heading, uint32_t count, Span span, Error *err)
{
    if (count >= heading->min_args && count <= heading->max_args)
        return true;
    error_set(err, ERR_BIND, span, "function %s does not take %u argument%s", heading->name, count,
              count == 1 ? "" : "s");
    return error_hint(err, "Write %s(%s).", heading->name, heading->parameters);
}

bool heading_check_unused(const FunctionHeading *heading, Error *err)
{
    return registry_kind(heading->name) == FUNCTION_UNKNOWN ||
           error_set(err, ERR_BIND, NO_SPAN, "function \"%s\" already exists", heading->name);
}

bool argument_cast(Arena *arena, ExprList *args, uint32_t arg, Type type, Error *err)
{
    const Expr *expr = args->items[arg];
    expr = expr_cast(arena, expr, type, type.id == TYPE_BIGINT ? CAST_EXACT : CAST_STRICT, expr->span, err);
    if (expr)
        args->items[arg] = expr;
    return expr != NULL;
}
