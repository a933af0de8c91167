#include "udf/table_function.h"

#include "udf/catalogue.h"
#include "udf/scalar.h"

static const TableFunction *const built_in[] = { &range_function, &generate_series_function,
                                                 &string_to_table_function };

static Arena added_arena;
static ARRAY(const TableFunction *) added;

/* The built-in functions, then the added ones, then NULL. */
static const TableFunction *function_at(size_t index)
{
    if (index < COUNT_OF(built_in))
        return built_in[index];
    index -= COUNT_OF(built_in);
    return index < added.count ? added.items[index] : NULL;
}

static const TableFunction *find_function(const char *name)
{
    for (size_t i = 0;; i++) {
        const TableFunction *function = function_at(i);
        if (!function || heading_has_name(&function->heading, name))
            return function;
    }
}

bool table_function_exists(const char *name)
{
    return find_function(name) != NULL;
}

void table_functions_help(Arena *arena, FunctionHelpList *list)
{
    for (size_t i = 0; function_at(i); i++)
        heading_add_help(&function_at(i)->heading, FUNCTION_TABLE, arena, list);
}

bool registry_add_table(const TableFunction *function, Error *err)
{
    if (!heading_check_unused(&function->heading, err))
        return false;
    ARRAY_PUSH(&added_arena, added, function);
    return true;
}

const TableCall *table_function_bind(Arena *arena, const char *name, ExprList *args, Span span, Error *err)
{
    const TableFunction *function = find_function(name);
    if (!function) {
        error_set(err, ERR_BIND, span, "table function \"%s\" does not exist", name);
        return NULL;
    }
    TableCall *call = ARENA_NEW(arena, TableCall, 1);
    *call = (TableCall){ .function = function, .name = function->heading.name, .span = span };
    bool ok = heading_check_count(&function->heading, args->count, span, err) &&
              function->bind(arena, call, args, err);
    return ok ? call : NULL;
}

const TableCall *table_function_for_list(Arena *arena, const Expr *list, ExprList *args)
{
    if (!(list->flags & FN_HAS_ROWS))
        return NULL;
    *args = (ExprList){ 0 };
    for (uint32_t i = 0; i < list->arg_count; i++)
        ARRAY_PUSH(arena, *args, list->args[i]);
    const TableFunction *function = list->function->data;
    Error ignored;
    return table_function_bind(arena, function->heading.name, args, list->span, &ignored);
}

bool table_function_run(const TableCall *call, const Batch *args, TableEmit emit, void *receiver, Error *err)
{
    return call->function->run(call, args, emit, receiver, err);
}

Batch table_rows_without_nulls(Arena *arena, const Batch *args, const uint32_t **rows)
{
    uint8_t *whole = memset(arena_alloc(arena, args->count), 1, args->count);
    for (const Vector *column = args->columns; column < args->columns + args->width; column++)
        for (size_t i = 0; column->nulls && i < args->count; i++)
            whole[i] &= !column->nulls[i];
    uint32_t *kept = ARENA_RAW(arena, uint32_t, args->count), count = rows_where(whole, args->count, kept);
    *rows = kept;
    return count == args->count ? *args : batch_gather(arena, args, kept, count);
}
