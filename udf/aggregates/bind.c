/* udf/aggregates/bind.c: finds an aggregate function by name, and helps it to check its arguments. */
#include "udf/aggregates/function.h"
#include "udf/catalogue.h"

static const AggregateFamily *const families[] = {
    &count_aggregates, &sum_aggregates,      &extreme_aggregates,   &pick_aggregates,
    &bit_aggregates,   &moment_aggregates,   &sketch_aggregates,    &concat_aggregates,
    &list_aggregates,  &quantile_aggregates, &frequency_aggregates, &real_aggregates,
};

static Arena added_arena;
static ARRAY(const AggregateFunction *) added;

/* The built-in functions, then the added ones, then NULL. */
static const AggregateFunction *function_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (index < families[i]->count)
            return &families[i]->rows[index];
        index -= families[i]->count;
    }
    return index < added.count ? added.items[index] : NULL;
}

static const AggregateFunction *aggregate_find(const char *name)
{
    for (size_t i = 0;; i++) {
        const AggregateFunction *function = function_at(i);
        if (!function || heading_has_name(&function->heading, name))
            return function;
    }
}

bool aggregate_exists(const char *name)
{
    return aggregate_find(name) != NULL;
}

void aggregates_help(Arena *arena, FunctionHelpList *list)
{
    for (size_t i = 0; function_at(i); i++)
        heading_add_help(&function_at(i)->heading, FUNCTION_AGGREGATE, arena, list);
}

bool registry_add_aggregate(const AggregateFunction *function, Error *err)
{
    if (!heading_check_unused(&function->heading, err))
        return false;
    ARRAY_PUSH(&added_arena, added, function);
    return true;
}

const Aggregate *aggregate_bind(Arena *arena, const char *name, ExprList *args, Span span, Error *err)
{
    const AggregateFunction *function = aggregate_find(name);
    if (!function) {
        error_set(err, ERR_BIND, span, "aggregate function \"%s\" does not exist", name);
        return NULL;
    }
    Aggregate *aggregate = ARENA_NEW(arena, Aggregate, 1);
    *aggregate = (Aggregate){
        .function = function, .name = function->heading.name, .span = span, .strict_args = UINT32_MAX
    };
    AggregateBinding binding = { arena, aggregate, args, err };
    bool ok = heading_check_count(&function->heading, args->count, span, err) && function->bind(&binding);
    return ok ? aggregate : NULL;
}

bool aggregate_use(AggregateBinding *binding, const AggregateKernels *kernels, Type result)
{
    Aggregate *aggregate = binding->aggregate;
    aggregate->kernels = kernels;
    aggregate->type = result;
    aggregate->arg_count = binding->args->count;
    aggregate->input = aggregate->arg_count ? aggregate_arg_type(binding, 0) : TYPE(TYPE_NULL);
    aggregate->state_size = kernels->state_size;
    aggregate->combinable = kernels->merge != NULL;
    return true;
}

bool aggregate_cast(AggregateBinding *binding, uint32_t arg, Type type)
{
    return argument_cast(binding->arena, binding->args, arg, type, binding->err);
}

bool aggregate_convert_text(AggregateBinding *binding, uint32_t arg)
{
    TypeId id = aggregate_arg_type(binding, arg).id;
    if (id != TYPE_TEXT && id != TYPE_NULL)
        return true;
    return aggregate_cast(binding, arg, TYPE(id == TYPE_TEXT ? TYPE_DOUBLE : TYPE_BIGINT));
}

bool aggregate_cast_to_doubles(AggregateBinding *binding)
{
    for (uint32_t arg = 0; arg < binding->args->count; arg++) {
        if (!aggregate_convert_text(binding, arg))
            return false;
        if (!type_is_number(aggregate_arg_type(binding, arg)))
            return aggregate_refuse_type(binding, arg);
        if (!aggregate_cast(binding, arg, TYPE(TYPE_DOUBLE)))
            return false;
    }
    return true;
}

bool aggregate_take_constant(AggregateBinding *binding, const char *what, Value *value)
{
    const Expr *expr = binding->args->items[--binding->args->count];
    if (expr->reads_column)
        return error_set(binding->err, ERR_BIND, expr->span, "the %s of %s must be a constant", what,
                         binding->aggregate->name);
    return expr_value(binding->arena, expr, value, binding->err);
}

bool aggregate_take_count(AggregateBinding *binding, int64_t *count)
{
    Value given = { 0 };
    if (!aggregate_cast(binding, binding->args->count - 1, TYPE(TYPE_BIGINT)) ||
        !aggregate_take_constant(binding, "count", &given))
        return false;
    *count = given.integer;
    return (!given.is_null && given.integer >= 1) ||
           error_set(binding->err, ERR_BIND, binding->aggregate->span, "the count of %s must be at least 1",
                     binding->aggregate->name);
}

bool aggregate_refuse_type(AggregateBinding *binding, uint32_t arg)
{
    return error_set(binding->err, ERR_BIND, binding->aggregate->span, "function %s does not take %s",
                     binding->aggregate->name, type_name(aggregate_arg_type(binding, arg)).text);
}
