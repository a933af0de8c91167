/* planner/bind/select.c: binds one SELECT and the clauses that follow it, and stacks their relations in the
 * order that binder.h shows. */
#include "planner/bind/binder.h"

/* A condition, and the steps that must come before it. */
typedef struct Condition {
    const Expr *expr;
    Steps steps;
} Condition;

typedef struct SortTerm {
    uint32_t item;
    SortOrder order;
} SortTerm;

/* The clauses that go by the block's items. */
typedef struct Terms {
    ARRAY(SortTerm) order;
    Positions distinct_on, distribute, parts;
} Terms;

/* A condition that holds COLUMNS(...) must be true of every column. */
static bool bind_clause(const Context *select, const char *name, AstExpr *ast, unsigned allowed,
                        Condition *condition)
{
    Context context = context_for(select, name, &condition->steps, allowed);
    AstItems repeats = { 0 };
    AstExpr all = { .kind = AST_AND };
    if (!ast || !expand_columns(&context, (AstItem){ .expr = ast }, &repeats))
        return !ast;
    all.span = ast->span;
    for (uint32_t i = 0; i < repeats.count; i++)
        PUSH(select, all.args, repeats.items[i].expr);
    return (condition->expr = bind_condition(&context, repeats.count == 1 ? all.args.items[0] : &all));
}

static bool add_grouped_condition(const Context *context, Relation **relation, const Condition *condition)
{
    if (!condition->expr)
        return true;
    const Expr *expr = regroup(context, condition->expr);
    if (!expr || !add_grouped_steps(context, relation, condition->steps))
        return false;
    *relation = add_filter(context, *relation, expr);
    return true;
}

static bool bind_items(const Context *context)
{
    Block *block = context->block;
    for (uint32_t i = 0; i < block->items.count; i++) {
        Item *item = &block->items.items[i];
        uint32_t before = block->aggregate_uses + block->window_uses;
        item->expr = item->key ? item->key : keep_computed(context, item->ast, bind_item(context, item));
        if (!item->expr)
            return false;
        item->has_aggregate = block->aggregate_uses + block->window_uses > before;
    }
    return true;
}

static bool bind_term_list(const Context *select, const char *clause, AstExprs asts, Positions *items)
{
    Context context = context_for(select, clause, select->steps, select->allowed);
    for (uint32_t i = 0; i < asts.count; i++) {
        uint32_t item;
        if (!bind_term(&context, asts.items[i], &item))
            return false;
        PUSH(select, *items, item);
    }
    return true;
}

static bool bind_order(const Context *select, const AstOrderings *asts, Terms *terms)
{
    const Block *block = select->block;
    Context context = context_for(select, "ORDER BY", select->steps, select->allowed);
    for (uint32_t i = 0; i < asts->count; i++) {
        const AstOrdering *ast = &asts->items[i];
        bool is_all = ast->expr->kind == AST_STAR;
        uint32_t first = 0;
        if (!is_all && !bind_term(&context, ast->expr, &first))
            return false;
        for (uint32_t item = first; item < (is_all ? block->visible_count : first + 1); item++) {
            if (!check_orderable(select, block->items.items[item].expr))
                return false;
            PUSH(select, terms->order, (SortTerm){ item, sort_order(select, ast) });
        }
    }
    return true;
}

static bool bind_terms(const Context *context, const AstTail *tail, const BoundQuery *top, Terms *terms)
{
    if (tail->partitioning && !top)
        return bind_error(
            context, tail->partitioning->span,
            "PARTITION BY belongs to the outermost query, and only if its result is written out");
    return bind_term_list(context, "DISTINCT ON", context->block->ast->distinct_on, &terms->distinct_on) &&
           bind_order(context, tail->order.count ? &tail->order : &tail->sort, terms) &&
           bind_term_list(context, "DISTRIBUTE BY", tail->distribute, &terms->distribute) &&
           (!tail->partitioning ||
            bind_term_list(context, "PARTITION BY", partition_terms(tail->partitioning), &terms->parts));
}

/* Gives every item a column of `relation`. One that belongs to an enclosing query is copied. */
static bool add_items(const Context *context, Relation **relation, ColumnIds *columns)
{
    Block *block = context->block;
    if (!add_grouped_steps(context, relation, block->item_steps))
        return false;
    Relation *project = new_relation(context, REL_PROJECT, *relation, (*relation)->span);
    for (uint32_t i = 0; i < block->items.count; i++) {
        const Expr *expr = regroup(context, block->items.items[i].expr);
        if (!expr)
            return false;
        if (expr->kind == EXPR_COLUMN && !is_imported(context, expr->column)) {
            PUSH(context, *columns, expr->column);
            continue;
        }
        PUSH(context, *columns, new_column_for(context, block->items.items[i].name, expr));
        PUSH(context, project->defines, columns->items[i]);
        PUSH(context, project->exprs, expr);
        *relation = project;
    }
    return true;
}

static ExprList item_columns(const Context *context, ColumnIds columns, Positions items)
{
    ExprList exprs = { 0 };
    for (uint32_t i = 0; i < items.count; i++)
        PUSH(context, exprs,
             column_at(context, columns.items[items.items[i]],
                       context->block->items.items[items.items[i]].expr->span));
    return exprs;
}

static void append_order(const Context *context, ColumnIds columns, const Terms *terms, Orderings *order)
{
    for (uint32_t i = 0; i < terms->order.count; i++) {
        const SortTerm *term = &terms->order.items[i];
        const Expr *column =
            column_at(context, columns.items[term->item], context->block->items.items[term->item].expr->span);
        bool repeated = false;
        for (uint32_t k = 0; k < order->count && !repeated; k++)
            repeated = order->items[k].expr->column == column->column;
        if (!repeated)
            PUSH(context, *order, (Ordering){ column, term->order });
    }
}

/* DISTINCT ON keeps the first row of each group in the query's order. */
static bool add_distinct_on(const Context *context, Relation **relation, ColumnIds columns,
                            const Terms *terms)
{
    Binder *binder = context->binder;
    Span span = context->block->ast->distinct_on.items[0]->span;
    BoundWindow numbering = { .partition = item_columns(context, columns, terms->distinct_on) };
    append_order(context, columns, terms, &numbering.order);
    if (!window_bind(binder->arena, "row_number", &numbering.args, span, &numbering.function, binder->err))
        return false;
    Relation *window = new_relation(context, REL_WINDOW, *relation, span);
    PUSH(context, window->windows, numbering);
    PUSH(context, window->defines, new_column(context, "row_number", TYPE(TYPE_BIGINT)));
    const Expr *is_first = make_binary(context, "=", column_at(context, window->defines.items[0], span),
                                       expr_integer(binder->arena, 1), span);
    *relation = add_filter(context, window, is_first);
    return is_first;
}

/* DISTRIBUTE BY brings each key's rows together by sorting on the keys first, in the direction that SORT BY
 * gives them. */
static Relation *add_sort(const Context *context, Relation *input, ColumnIds columns, const Terms *terms)
{
    Relation *sort = new_relation(context, REL_SORT, input, input->span);
    Terms keys = { 0 };
    for (uint32_t i = 0; i < terms->order.count; i++) {
        uint32_t at = 0;
        while (at < terms->distribute.count && terms->distribute.items[at] != terms->order.items[i].item)
            at++;
        if (at == terms->distribute.count)
            break;
        PUSH(context, keys.order, terms->order.items[i]);
    }
    for (uint32_t i = 0; i < terms->distribute.count; i++)
        PUSH(context, keys.order,
             (SortTerm){ terms->distribute.items[i], sort_order(context, &(AstOrdering){ 0 }) });
    append_order(context, columns, &keys, &sort->order);
    sort->group_keys = sort->order.count;
    append_order(context, columns, terms, &sort->order);
    return sort->order.count ? sort : input;
}

static bool add_tail(const Context *context, const AstTail *tail, Terms *terms, ColumnIds columns,
                     BoundQuery *top, Relation **relation)
{
    Context constants = context_within(context, context->outer);
    uint64_t offset = 0, limit = NO_LIMIT;
    if ((tail->offset && !bind_row_count(&constants, tail->offset, "OFFSET", &offset)) ||
        (tail->limit && !bind_row_count(&constants, tail->limit, "LIMIT", &limit)))
        return false;
    uint32_t reducers = top && tail->distribute.count ? context->binder->catalog->settings->reducers : 0;
    bool as_hive_result = top && context->dialect == DIALECT_HIVE;
    if (tail->order.count || reducers == 1 || (as_hive_result && !reducers && tail->sort.count))
        terms->distribute.count = 0; /* One reducer sorts it all. */
    if (tail->partitioning || (terms->distribute.count && reducers > 1)) {
        append_order(context, columns, terms, &top->order);
        top->offset = offset;
        top->limit = limit;
        if (tail->partitioning)
            return bind_partitioning(context, tail->partitioning, terms->parts,
                                     item_columns(context, columns, terms->parts), top);
        top->partitioning = "DISTRIBUTE BY";
        return distribute_by_hash(context, item_columns(context, columns, terms->distribute), reducers,
                                  tail->distribute.items[0]->span, top);
    }
    if (as_hive_result && !terms->order.count && !context->block->window.windows.count)
        *relation = hive_order_groups(context, *relation,
                                      context->block->ast->distinct ? columns : context->block->key_columns);
    *relation = add_sort(context, *relation, columns, terms);
    if (offset || limit != NO_LIMIT) {
        *relation =
            new_relation(context, REL_LIMIT, *relation, (tail->limit ? tail->limit : tail->offset)->span);
        (*relation)->offset = offset;
        (*relation)->limit = limit;
    }
    return true;
}

/* Not inlined, so that a deep nest of subqueries in FROM does not hold its large frame. */
NO_INLINE bool bind_block(const Context *around, const AstSelect *ast, const AstTail *tail, BoundQuery *top,
                          Rows *rows)
{
    Block block = { .ast = ast, .input_end = around->binder->facts.count };
    Rows input = *rows;
    Context context =
        context_for(around, "SELECT", &block.item_steps, ALLOW_AGGREGATES | ALLOW_WINDOWS | ALLOW_UNNEST);
    context.scope = &input;
    context.block = &block;
    if (!list_items(&context))
        return false;
    context.alias_count = block.visible_count;
    Condition where = { 0 }, having = { 0 }, qualify = { 0 };
    Terms terms = { 0 };
    if (!bind_clause(&context, "WHERE", ast->where, 0, &where) || !bind_group_by(&context) ||
        !bind_items(&context) || !bind_clause(&context, "HAVING", ast->having, ALLOW_AGGREGATES, &having) ||
        !bind_clause(&context, "QUALIFY", ast->qualify, ALLOW_AGGREGATES | ALLOW_WINDOWS, &qualify) ||
        !bind_terms(&context, tail, top, &terms))
        return false;
    if (ast->qualify && !block.window.windows.count)
        return bind_error(around, ast->qualify->span,
                          "QUALIFY needs a window function, in itself or in the select list");

    Relation *relation = add_filter(&context, add_steps(&context, input.relation, where.steps), where.expr);
    relation = add_grouping(&context, relation);
    ColumnIds columns = { 0 };
    if (!add_grouped_condition(&context, &relation, &having) || !add_windows(&context, &relation) ||
        !add_grouped_condition(&context, &relation, &qualify) || !add_items(&context, &relation, &columns) ||
        (ast->distinct && !add_distinct(&context, &relation, columns, block.visible_count)) ||
        (ast->distinct_on.count && !add_distinct_on(&context, &relation, columns, &terms)) ||
        !add_tail(&context, tail, &terms, columns, top, &relation))
        return false;
    *rows = (Rows){ .relation = relation };
    for (uint32_t i = 0; i < block.visible_count; i++)
        rows_add(&context, rows, block.items.items[i].name, columns.items[i]);
    return true;
}

bool bind_tail(const Context *context, const AstTail *tail, BoundQuery *top, Rows *rows)
{
    if (ast_tail_is_empty(tail))
        return true;
    AstStar plain = { 0 };
    AstExpr star = { .kind = AST_STAR, .span = rows->relation->span, .star = &plain };
    AstSelect all = { .items = { &(AstItem){ .expr = &star }, 1, 1 } };
    return bind_block(context, &all, tail, top, rows);
}

/* Without AS, the command's first field is `key` and the rest `value`, as in Hadoop Streaming. */
static bool add_transform(const Context *context, const AstTransform *ast, Rows *rows)
{
    AstField pair[] = { { .name.text = "key" }, { .name.text = "value" } };
    AstFields fields = ast->columns.count ? ast->columns : (AstFields){ pair, 2, 2 };
    Relation *transform = new_relation(context, REL_TRANSFORM, rows->relation, ast->command->span);
    transform->exprs = rows_exprs(context, rows);
    for (uint32_t i = 0; i < transform->exprs.count; i++)
        transform->exprs.items[i] = as_written(context, transform->exprs.items[i]);
    if (!(transform->command = constant_text(context, ast->command, "the command")))
        return false;
    *rows = (Rows){ .relation = transform };
    ExprList typed = { 0 };
    for (uint32_t i = 0; i < fields.count; i++) {
        const AstField *field = &fields.items[i];
        Type type = TYPE(TYPE_TEXT);
        ColumnId id = new_column(context, field->name.text, type);
        PUSH(context, transform->defines, id);
        rows_add(context, rows, field->name.text, id);
        if (field->type.text && !bind_type(context, &field->type, &type))
            return false;
        PUSH(context, typed,
             make_cast(context, column_at(context, id, field->name.span), type, field->name.span));
        if (!typed.items[i])
            return false;
    }
    rows_replace(context, rows, typed);
    return true;
}

bool bind_select(const Context *context, const AstQuery *query, BoundQuery *top, Rows *rows)
{
    static const AstTail no_tail;
    const AstSelect *ast = query->select;
    if (!ast->from)
        *rows = (Rows){ .relation = one_row(context, query->span) };
    else if (!bind_from(context, ast->from, rows))
        return false;
    if (!ast->transform)
        return bind_block(context, ast, &query->tail, top, rows);
    return bind_block(context, ast, &no_tail, NULL, rows) && add_transform(context, ast->transform, rows) &&
           bind_tail(context, &query->tail, top, rows);
}
