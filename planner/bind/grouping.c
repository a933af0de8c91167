/* planner/bind/grouping.c: GROUP BY in all its forms, and the rewriting of what lies above it in terms of its
 * keys: with the key `a + b`, the item `(a + b) * 2` reads the key's column, and the item `a` is an error. */
#include "planner/bind/binder.h"

#define MAX_GROUPING_SETS 4096

typedef ARRAY(Positions) Sets;

bool block_is_grouped(const Block *block)
{
    return block->has_keys || block->aggregate.aggregates.count;
}

static uint32_t find_key(const Block *block, const Expr *expr)
{
    const ExprList *keys = &block->aggregate.exprs;
    for (uint32_t i = 0; i < keys->count; i++) {
        if (keys->items[i]->hash == expr->hash && expr_equal(keys->items[i], expr))
            return i;
    }
    return NO_COLUMN;
}

static void add_position(const Context *context, Positions *set, uint32_t key)
{
    for (uint32_t i = 0; i < set->count; i++) {
        if (set->items[i] == key)
            return;
    }
    PUSH(context, *set, key);
}

/* A column of FROM comes before an alias here. */
static bool find_named_item(const Context *context, const AstExpr *ast, Item **item)
{
    uint32_t found[2];
    if (!find_position(context, ast, item))
        return false;
    if (ast->kind == AST_COLUMN && !rows_find(context->scope, ast->table, ast->text, found))
        *item = find_item(context, ast);
    return true;
}

/* A subquery or a volatile call gives a new value each time it is bound, so the item is known by its text. */
static Item *find_same_text(const Context *context, const AstExpr *ast)
{
    size_t length = ast->span.end - ast->span.start;
    for (uint32_t i = 0; i < context->block->visible_count; i++) {
        Item *item = &context->block->items.items[i];
        const Span *span = item->ast ? &item->ast->span : NULL;
        if (span && span->end - span->start == length &&
            memcmp(span->source + span->start, ast->span.source + ast->span.start, length) == 0)
            return item;
    }
    return NULL;
}

static uint32_t key_index(const Block *block, const Expr *column)
{
    uint32_t index = 0;
    while (block->key_columns.items[index] != column->column)
        index++;
    return index;
}

/* The key is `item`, or else `ast`. */
static bool add_key(const Context *context, const AstExpr *ast, Item *item, Positions *set)
{
    Block *block = context->block;
    if (item && item->key) {
        add_position(context, set, key_index(block, item->key));
        return true;
    }
    uint32_t steps_before = block->input_steps.count;
    const Expr *expr = item ? bind_item(context, item) : bind_expr(context, ast);
    if (!expr)
        return false;
    uint32_t key = find_key(block, expr);
    if (key == NO_COLUMN) {
        key = block->key_columns.count;
        PUSH(context, block->aggregate.exprs, expr);
        PUSH(context, block->key_columns, new_column_for(context, item ? item->name : NULL, expr));
    }
    if (!item && (expr->is_volatile || block->input_steps.count > steps_before))
        item = find_same_text(context, ast);
    if (item)
        item->key = column_at(context, block->key_columns.items[key], expr->span);
    add_position(context, set, key);
    return true;
}

/* One key, or several within parentheses. */
static bool add_keys(const Context *context, const AstExpr *ast, Positions *set)
{
    bool is_row = ast->kind == AST_ROW;
    for (uint32_t i = 0; i < (is_row ? ast->args.count : 1); i++) {
        const AstExpr *key = is_row ? ast->args.items[i] : ast;
        Item *item;
        if (!find_named_item(context, key, &item) || !add_key(context, key, item, set))
            return false;
    }
    return true;
}

static Positions unite(const Context *context, Positions a, Positions b)
{
    Positions both = { 0 };
    for (uint32_t i = 0; i < a.count; i++)
        PUSH(context, both, a.items[i]);
    for (uint32_t i = 0; i < b.count; i++)
        add_position(context, &both, b.items[i]);
    return both;
}

static bool check_set_count(const Context *context, uint64_t count, Span span)
{
    return count <= MAX_GROUPING_SETS ||
           bind_error(context, span, "there are more than %d grouping sets", MAX_GROUPING_SETS);
}

/* ROLLUP has every prefix of its elements, and CUBE every subset; the largest first. */
static bool expand_shorthand(const Context *context, const AstExpr *ast, Sets *sets)
{
    uint32_t count = ast->args.count;
    uint64_t set_count = ast->kind == AST_ROLLUP ? count + 1 : UINT64_C(1) << MIN(count, 32);
    if (!check_set_count(context, set_count, ast->span))
        return false;
    Positions *elements = ARENA_NEW(context->binder->arena, Positions, count);
    for (uint32_t i = 0; i < count; i++) {
        if (!add_keys(context, ast->args.items[i], &elements[i]))
            return false;
    }
    for (uint32_t number = 0; number < set_count; number++) {
        Positions set = { 0 };
        for (uint32_t i = 0; i < count; i++) {
            bool included = ast->kind == AST_ROLLUP ? i + number < count : !(number >> (count - 1 - i) & 1);
            for (uint32_t k = 0; included && k < elements[i].count; k++)
                add_position(context, &set, elements[i].items[k]);
        }
        PUSH(context, *sets, set);
    }
    return true;
}

/* Parentheses bound the depth. */
static bool expand_element(const Context *context, const AstExpr *ast, Sets *sets)
{
    if (ast->kind == AST_ROLLUP || ast->kind == AST_CUBE)
        return expand_shorthand(context, ast, sets);
    if (ast->kind != AST_GROUPING_SETS) {
        PUSH(context, *sets, (Positions){ 0 });
        return add_keys(context, ast, &sets->items[sets->count - 1]);
    }
    for (uint32_t i = 0; i < ast->args.count; i++) {
        if (!expand_element(context, ast->args.items[i], sets) ||
            !check_set_count(context, sets->count, ast->span))
            return false;
    }
    return true;
}

/* Every element's sets are crossed with every other's. */
static bool bind_elements(const Context *context, const AstExprs *elements, Sets *sets)
{
    PUSH(context, *sets, (Positions){ 0 });
    for (uint32_t i = 0; i < elements->count; i++) {
        Sets own = { 0 }, product = { 0 };
        if (!expand_element(context, elements->items[i], &own) ||
            !check_set_count(context, (uint64_t)sets->count * own.count, elements->items[i]->span))
            return false;
        if (sets->count == 1 && own.count == 1) {
            for (uint32_t k = 0; k < own.items[0].count; k++)
                add_position(context, &sets->items[0], own.items[0].items[k]);
            continue;
        }
        for (uint32_t a = 0; a < sets->count; a++) {
            for (uint32_t b = 0; b < own.count; b++)
                PUSH(context, product, unite(context, sets->items[a], own.items[b]));
        }
        *sets = product;
    }
    return true;
}

/* The keys of GROUP BY ALL are the items that read a column and use no aggregate or window. Each is tried on
 * a copy of the block to find out. */
static bool add_all_keys(const Context *context)
{
    Block *block = context->block;
    for (uint32_t i = 0; i < block->visible_count; i++) {
        Block trial = { .ast = block->ast, .items = block->items, .visible_count = block->visible_count };
        Steps steps = { 0 };
        Context anywhere =
            context_for(context, "SELECT", &steps, ALLOW_AGGREGATES | ALLOW_WINDOWS | ALLOW_UNNEST);
        anywhere.block = &trial;
        Item *item = &block->items.items[i];
        const Expr *expr = bind_item(&anywhere, item);
        Positions set = { 0 };
        if (!expr)
            return false;
        if (expr->reads_column && !trial.aggregate_uses && !trial.window_uses &&
            !add_key(context, NULL, item, &set))
            return false;
    }
    return true;
}

bool bind_group_by(const Context *select)
{
    Block *block = select->block;
    const AstSelect *ast = block->ast;
    Context context = context_for(select, "GROUP BY", &block->input_steps, ALLOW_UNNEST);
    block->has_keys = ast->group_by.count || ast->group_by_all || ast->having;
    if (ast->group_by_all)
        return add_all_keys(&context);
    Sets listed = { 0 }, sets = { 0 };
    if (!bind_elements(&context, &ast->listed_keys, &listed) ||
        !bind_elements(&context, &ast->group_by, &sets))
        return false;
    if (sets.count == 1 && sets.items[0].count == block->key_columns.count)
        return true;
    for (uint32_t i = 0; i < sets.count; i++)
        PUSH(select, block->aggregate.grouping_sets, sets.items[i]);
    block->set_column = new_column(select, "grouping set", TYPE(TYPE_BIGINT));
    return true;
}

static bool find_grouping_key(const Context *context, const AstExpr *ast, Positions *keys)
{
    Block *block = context->block;
    Steps steps = { 0 };
    Context below = context_for(context, "grouping()", &steps, 0);
    const Expr *expr = bind_expr(&below, ast);
    if (!expr)
        return false;
    uint32_t key = find_key(block, expr);
    const Item *item = key == NO_COLUMN && !context->in_body ? find_item(context, ast) : NULL;
    if (item && item->key)
        key = key_index(block, item->key);
    PUSH(context, *keys, key);
    return key != NO_COLUMN ||
           bind_error(context, ast->span, "an argument of grouping() must be a key of GROUP BY");
}

/* A bit for each key named, or for all of them, that is set where the row's grouping set lacks the key. */
const Expr *bind_grouping(const Context *context, const AstExpr *call)
{
    Arena *arena = context->binder->arena;
    Block *block = context->block;
    Positions keys = { 0 };
    if (!check_allowed(context, ALLOW_AGGREGATES, call))
        return NULL;
    block->aggregate_uses++;
    for (uint32_t i = 0; i < call->args.count; i++) {
        if (!find_grouping_key(context, call->args.items[i], &keys))
            return NULL;
    }
    for (uint32_t i = 0; call->args.count == 0 && i < block->key_columns.count; i++)
        PUSH(context, keys, i);
    if (keys.count == 0 || keys.count > 63)
        return bind_error(context, call->span, "grouping() takes 1 to 63 keys of GROUP BY");
    ExprList masks = { 0 };
    for (uint32_t s = 0; s < block->aggregate.grouping_sets.count; s++) {
        const Positions *set = &block->aggregate.grouping_sets.items[s];
        int64_t mask = 0;
        for (uint32_t i = 0; i < keys.count; i++) {
            uint32_t at = 0;
            while (at < set->count && set->items[at] != keys.items[i])
                at++;
            mask = mask * 2 + (at == set->count);
        }
        PUSH(context, masks, expr_integer(arena, mask));
    }
    if (masks.count == 0)
        return expr_integer(arena, 0);
    return make_binary(context, "list_at", make_call(context, "list_value", masks, call->span),
                       column_at(context, block->set_column, call->span), call->span);
}

static void *refuse_ungrouped(const Context *context, const Expr *column)
{
    const Block *block = context->block;
    const char *name = context->binder->columns->names.items[column->column];
    for (uint32_t i = 0; i < context->scope->columns.count; i++) {
        if (context->scope->columns.items[i].id == column->column)
            name = context->scope->columns.items[i].name;
    }
    bind_error(context, column->span, "column \"%s\" must appear in GROUP BY or be used in an aggregate",
               name);
    if (block->key_columns.count)
        return bind_hint(context, "Add it to GROUP BY, or use any_value(%s) if any row's will do.", name);
    Buffer keys = { 0 };
    for (uint32_t i = 0; i < block->visible_count; i++) {
        const Item *item = &block->items.items[i];
        if (!item->has_aggregate && item->expr && item->expr->reads_column)
            buffer_printf(&keys, "%s%s", keys.size ? ", " : "",
                          item->ast ? span_text(context, item->ast->span) : item->name);
    }
    bind_hint(context, "Add GROUP BY %s.", keys.size ? buffer_string(&keys) : name);
    buffer_free(&keys);
    return NULL;
}

static bool is_input(const Context *context, ColumnId id)
{
    return id < context->block->input_end && !is_imported(context, id);
}

/* In `SELECT lower(w) AS w ... GROUP BY lower(w) HAVING w <> 'a'`, only now is it known that this w is no
 * part of a key, and so means the alias. What is bound around it holds only if the two have one type. */
static const Expr *regroup_as_alias(const Context *context, const Expr *column)
{
    const Item *item = find_alias(context, span_text(context, column->span));
    if (!item || !item->ast || !item->expr || item->ast->span.source != column->span.source ||
        item->ast->span.end > column->span.start || !type_equal(item->expr->type, column->type))
        return refuse_ungrouped(context, column);
    return regroup(context, item->expr);
}

const Expr *regroup(const Context *context, const Expr *expr)
{
    const Block *block = context->block;
    if (!expr || !expr->reads_column || !block_is_grouped(block))
        return expr;
    uint32_t key = find_key(block, expr);
    if (key != NO_COLUMN)
        return column_at(context, block->key_columns.items[key], expr->span);
    if (expr->kind == EXPR_COLUMN)
        return is_input(context, expr->column) ? regroup_as_alias(context, expr) : expr;
    ExprList args = copy_exprs(context, (ExprList){ (const Expr **)expr->args, expr->arg_count, 0 });
    return regroup_all(context, args) ? expr_with_args(context->binder->arena, expr, args.items) : NULL;
}

bool regroup_all(const Context *context, ExprList exprs)
{
    for (uint32_t i = 0; i < exprs.count; i++) {
        const Expr *regrouped = regroup(context, exprs.items[i]);
        if (!regrouped)
            return false;
        exprs.items[i] = regrouped;
    }
    return true;
}

Relation *add_grouping(const Context *context, Relation *input)
{
    const Block *block = context->block;
    if (!block_is_grouped(block))
        return input;
    Relation *relation =
        new_relation(context, REL_AGGREGATE, add_steps(context, input, block->input_steps), input->span);
    relation->exprs = copy_exprs(context, block->aggregate.exprs);
    relation->aggregates = block->aggregate.aggregates;
    relation->grouping_sets = block->aggregate.grouping_sets;
    for (uint32_t i = 0; i < block->key_columns.count; i++)
        PUSH(context, relation->defines, block->key_columns.items[i]);
    for (uint32_t i = 0; i < block->aggregate_calls.count; i++)
        PUSH(context, relation->defines, block->aggregate_calls.items[i].column);
    if (relation->grouping_sets.count)
        PUSH(context, relation->defines, block->set_column);
    return relation;
}

/* Keeps one row for each value of the first `key_count` columns. The others are those of its first row. */
bool add_distinct(const Context *context, Relation **relation, ColumnIds columns, uint32_t key_count)
{
    Relation *distinct = *relation = new_relation(context, REL_AGGREGATE, *relation, (*relation)->span);
    for (uint32_t i = 0; i < columns.count; i++) {
        const Expr *column = column_at(context, columns.items[i], distinct->span);
        if (i < key_count) {
            PUSH(context, distinct->exprs, column);
            PUSH(context, distinct->defines, new_column_for(context, NULL, column));
        } else if (!add_aggregate(context, distinct, "first", (ExprList){ &column, 1, 1 })) {
            return false;
        }
        columns.items[i] = distinct->defines.items[i];
    }
    return true;
}
