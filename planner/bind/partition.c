/* planner/bind/partition.c: PARTITION BY. Where a row's part follows from the row alone, it becomes an
 * expression, so the runtime has one direct partitioner for all of these forms. */
#include <stdlib.h>

#include "base/compare.h"
#include "base/convert.h"
#include "planner/bind/binder.h"

static bool is_form(const AstPartitioning *ast, const char *name)
{
    const AstExpr *only = ast->keys.items[0];
    return ast->keys.count == 1 && only->kind == AST_CALL && !only->modifiers && only->args.count &&
           names_equal(only->text, name);
}

AstExprs partition_terms(const AstPartitioning *ast)
{
    return is_form(ast, "hash") || is_form(ast, "range") ? ast->keys.items[0]->args : ast->keys;
}

static const Expr *number(const Context *context, uint64_t value)
{
    return expr_integer(context->binder->arena, (int64_t)value);
}

static bool set_numbered(const Context *context, const Expr *part, uint32_t count, BoundQuery *top)
{
    top->form = PARTS_NUMBERED;
    top->part_count = count;
    PUSH(context, top->part_keys, part);
    return part;
}

static bool partition_by_hash(const Context *context, const Expr *hash, uint32_t count, Span span,
                              BoundQuery *top)
{
    return set_numbered(context, make_binary(context, "%", hash, number(context, count), span), count, top);
}

/* Hive hashes text and several keys otherwise than Hadoop does. */
bool distribute_by_hash(const Context *context, ExprList keys, uint32_t count, Span span, BoundQuery *top)
{
    const Expr *hash = context->dialect == DIALECT_HIVE
                           ? make_binary(context, "&", make_call(context, "hive_hash", keys, span),
                                         number(context, INT32_MAX), span)
                           : make_call(context, "hadoop_hash", keys, span);
    return partition_by_hash(context, hash, count, span, top);
}

static const char *value_text(const Context *context, const char *prefix, const Value *value)
{
    Buffer text = { 0 };
    buffer_append_string(&text, prefix);
    format_value(&text, value);
    const char *kept = arena_strdup(context->binder->arena, buffer_string(&text));
    buffer_free(&text);
    return kept;
}

static bool check_ascending(const Context *context, const Expr *key, const Expr *low, const Expr *high,
                            Span span)
{
    /* With the key among them, quoted bounds take its type. */
    const Expr *exprs[] = { low, high, key };
    Binder *binder = context->binder;
    if (!exprs_unify(binder->arena, exprs, COUNT_OF(exprs), span, binder->err))
        return false;
    const Expr *ascends = make_binary(context, "<", exprs[0], exprs[1], span);
    Value value;
    return ascends && expr_value(binder->arena, ascends, &value, binder->err) &&
           (value.boolean || bind_error(context, span, "each bound must be greater than the one before it"));
}

static bool partition_by_range(const Context *context, const AstPartitioning *ast, ExprList keys,
                               BoundQuery *top)
{
    uint32_t count = ast->bounds.count + 1;
    if (!is_form(ast, "range") || keys.count != 1 || count == 1)
        return bind_error(context, ast->span,
                          "a range is written PARTITION BY RANGE(value) BOUNDS (bound, ...)");
    if (count > MAX_PARTS)
        return bind_error(context, ast->span, "there can be at most %d parts", MAX_PARTS);
    Context constants = context_within(context, NULL);
    const char **labels = ARENA_NEW(context->binder->arena, const char *, count);
    const Expr *key = keys.items[0], *previous = NULL;
    ExprList choices = { 0 };
    for (uint32_t i = 0; i < ast->bounds.count; i++) {
        Span span = ast->bounds.items[i]->span;
        const Expr *bound = bind_constant(&constants, ast->bounds.items[i], "a bound");
        if (bound && bound->value.is_null)
            return bind_error(context, span, "a bound cannot be NULL");
        if (!bound || (previous && !check_ascending(context, key, previous, bound, span)))
            return false;
        PUSH(context, choices, make_binary(context, "<=", key, bound, span));
        PUSH(context, choices, number(context, i));
        labels[i] = value_text(context, "<= ", &bound->value);
        previous = bound;
    }
    PUSH(context, choices, number(context, count - 1));
    labels[count - 1] = value_text(context, "> ", &previous->value);
    top->part_labels = labels;
    return set_numbered(context, make_lazy(context, EXPR_CASE, choices, ast->span), count, top);
}

/* Gathers the results of a CASE of constants; false if `expr` is anything else. */
static bool list_results(const Context *context, const Expr *expr, ExprList *results)
{
    if (expr->kind == EXPR_CONSTANT && !expr->value.is_null)
        PUSH(context, *results, expr);
    if (expr->kind != EXPR_CASE)
        return expr->kind == EXPR_CONSTANT;
    for (uint32_t i = 1; i < expr->arg_count; i += 2) {
        if (!list_results(context, expr->args[i], results))
            return false;
    }
    return list_results(context, expr->args[expr->arg_count - 1], results);
}

static int compare_constants(const void *a, const void *b)
{
    const Expr *left = *(const Expr *const *)a, *right = *(const Expr *const *)b;
    return compare_values(left->type, &left->value.integer, &right->value.integer);
}

/* The values are known, so each has its file whether or not a row has it. */
static bool partition_by_values(const Context *context, const Expr *key, ExprList values, uint32_t count,
                                Span span, BoundQuery *top)
{
    Arena *arena = context->binder->arena;
    qsort(values.items, values.count, sizeof(const Expr *), compare_constants);
    uint64_t distinct = 0;
    for (uint32_t i = 0; i < values.count; i++) {
        if (distinct == 0 || compare_constants(&values.items[distinct - 1], &values.items[i]) != 0)
            values.items[distinct++] = values.items[i];
    }
    const char **labels = ARENA_NEW(arena, const char *, count);
    ExprList choices = { 0 };
    for (uint64_t i = 0; i < distinct; i++) {
        uint64_t part = distinct <= count ? i : i * count / distinct;
        PUSH(context, choices, make_binary(context, "=", key, values.items[i], span));
        PUSH(context, choices, number(context, part));
        labels[part] = value_text(context, labels[part] ? arena_printf(arena, "%.200s, ", labels[part]) : "",
                                  &values.items[i]->value);
    }
    PUSH(context, choices, number(context, count - 1));
    top->part_labels = labels;
    return set_numbered(context, make_lazy(context, EXPR_CASE, choices, span), count, top);
}

/* NULL goes last. */
static bool partition_by_number(const Context *context, const Expr *key, uint32_t count, Span span,
                                BoundQuery *top)
{
    if (key->type.id == TYPE_BOOL) {
        const char **labels = ARENA_NEW(context->binder->arena, const char *, count + 1);
        labels[0] = count > 1 ? "false" : NULL;
        labels[1] = "true";
        top->part_labels = labels;
        key = make_cast(context, key, TYPE(TYPE_BIGINT), span);
    }
    const Expr *part = make_cast(context, make_binary(context, "pmod", key, number(context, count), span),
                                 TYPE(TYPE_BIGINT), span);
    return set_numbered(context, make_pair(context, EXPR_COALESCE, part, number(context, count - 1), span),
                        count, top);
}

static bool partition_into(const Context *context, const AstPartitioning *ast, ExprList keys, BoundQuery *top)
{
    Context constants = context_within(context, NULL);
    uint64_t wanted = 0;
    if (!constant_count(&constants, ast->count, "the number of parts", &wanted))
        return false;
    if (wanted < 1 || wanted > MAX_PARTS)
        return bind_error(context, ast->count->span, "the number of parts must be from 1 to %d", MAX_PARTS);
    uint32_t count = (uint32_t)wanted;
    if (is_form(ast, "hash"))
        return partition_by_hash(context, make_call(context, "hadoop_hash", keys, ast->span), count,
                                 ast->span, top);
    const Expr *key = keys.items[0], *definition = context->binder->facts.items[key->column].definition;
    Type type = key->type;
    if (keys.count == 1 &&
        (type.id == TYPE_BOOL || type.id == TYPE_BIGINT || (type.id == TYPE_DECIMAL && type.scale == 0)))
        return partition_by_number(context, key, count, ast->span, top);
    ExprList values = { 0 };
    if (keys.count == 1 && definition && definition->kind == EXPR_CASE &&
        list_results(context, definition, &values) && values.count)
        return partition_by_values(context, key, values, count, ast->span, top);
    top->form = PARTS_RANKED;
    top->part_count = count;
    top->part_keys = keys;
    return true;
}

/* keys[i] is the column of the block's item items[i]. */
bool bind_partitioning(const Context *context, const AstPartitioning *ast, Positions items, ExprList keys,
                       BoundQuery *top)
{
    top->partitioning = span_text(context, ast->span);
    if (ast->bounds.count || is_form(ast, "range"))
        return partition_by_range(context, ast, keys, top);
    if (ast->count)
        return partition_into(context, ast, keys, top);
    if (is_form(ast, "hash"))
        return bind_error(context, ast->span, "PARTITION BY HASH needs INTO and the number of parts");
    const char **names = ARENA_NEW(context->binder->arena, const char *, keys.count);
    for (uint32_t i = 0; i < keys.count; i++) {
        const Item *item = &context->block->items.items[items.items[i]];
        /* An unnamed call gives its function's name, as it does in GROUP BY. */
        names[i] =
            !item->has_alias && item->ast && item->ast->kind == AST_CALL ? item->ast->text : item->name;
        for (uint32_t k = 0; k < i; k++) {
            if (names_equal(names[k], names[i]))
                return bind_error(context, ast->keys.items[i]->span,
                                  "two levels of folders would be named \"%s\"", names[i]);
        }
    }
    top->form = PARTS_FOLDERS;
    top->part_keys = keys;
    top->folder_names = names;
    return true;
}
