/* planner/bind/windows.c: binds a call with OVER, and gives it a column of its block. Equal calls
 * share one. */
#include "planner/bind/binder.h"

/* Fills in what `window` takes from the named windows that it builds on. Each may name only an
 * earlier one. */
static bool resolve_window(const Context *context, AstWindow *window)
{
    const AstWindows *named = &context->block->ast->windows;
    for (uint32_t at = named->count; window->base.text;) {
        while (at > 0 && !names_equal(named->items[at - 1]->name.text, window->base.text))
            at--;
        if (at == 0)
            return bind_error(context, window->base.span, "window \"%s\" does not exist", window->base.text);
        const AstWindow *base = named->items[--at];
        if ((window->partition.count && base->partition.count) || (window->order.count && base->order.count))
            return bind_error(context, window->base.span, "cannot override the %s of window \"%s\"",
                              window->order.count && base->order.count ? "ORDER BY" : "PARTITION BY",
                              window->base.text);
        window->partition = window->partition.count ? window->partition : base->partition;
        window->order = window->order.count ? window->order : base->order;
        window->frame = window->frame.unit ? window->frame : base->frame;
        window->base = base->base;
    }
    return true;
}

static const Expr *bind_distance(const Context *context, const AstExpr *ast)
{
    const Expr *distance = bind_expr(context, ast);
    if (!distance || distance->kind != EXPR_CONSTANT)
        return distance;
    const Value *value = &distance->value;
    Storage storage = type_storage(value->type);
    if (value->is_null || (storage == STORAGE_INT64 && value->integer < 0) ||
        (storage == STORAGE_INT128 && value->wide < 0) || (storage == STORAGE_DOUBLE && value->real < 0) ||
        (storage == STORAGE_INTERVAL && interval_length(value->interval) < 0))
        return bind_error(context, ast->span, "a frame's offset cannot be negative or NULL");
    return distance;
}

/* A count of rows or groups; under RANGE, the sort key's value at the edge. */
static const Expr *bind_edge(const Context *context, const AstEdge *edge, const BoundWindow *window)
{
    Span span = edge->distance->span;
    const Expr *distance = bind_distance(context, edge->distance);
    if (window->function.unit != FRAME_RANGE)
        return make_cast(context, distance, TYPE(TYPE_BIGINT), span);
    if (window->order.count != 1)
        return bind_error(context, span, "RANGE with an offset needs exactly one ORDER BY key");
    const Ordering *key = &window->order.items[0];
    if (key->expr->type.id == TYPE_TEXT)
        return bind_error(context, span,
                          "RANGE with an offset needs a number or a date to order by, not TEXT");
    return make_binary(context, (edge->kind == AST_PRECEDING) != key->order.descending ? "-" : "+", key->expr,
                       distance, span);
}

/* The key and the edges of a RANGE frame take one type: a DATE less an INTERVAL is a TIMESTAMP. */
static bool unify_range(const Context *context, BoundWindow *window, Span span)
{
    const Expr **key = &window->order.items[0].expr;
    const Expr *exprs[] = { *key, window->start ? window->start : *key, window->end ? window->end : *key };
    if (!exprs_unify(context->binder->arena, exprs, COUNT_OF(exprs), span, context->binder->err))
        return false;
    *key = exprs[0];
    window->start = window->start ? exprs[1] : NULL;
    window->end = window->end ? exprs[2] : NULL;
    return true;
}

static bool bind_frame(const Context *context, const AstFrame *frame, Span span, BoundWindow *window)
{
    static const FrameUnit units[] = {
        [AST_ROWS] = FRAME_ROWS, [AST_RANGE] = FRAME_RANGE, [AST_GROUPS] = FRAME_GROUPS
    };
    static const FrameEdge edges[] = {
        [AST_UNBOUNDED_PRECEDING] = EDGE_UNBOUNDED, [AST_PRECEDING] = EDGE_PRECEDING,
        [AST_CURRENT_ROW] = EDGE_CURRENT_ROW,       [AST_FOLLOWING] = EDGE_FOLLOWING,
        [AST_UNBOUNDED_FOLLOWING] = EDGE_UNBOUNDED,
    };
    if (frame->unit == AST_NO_FRAME)
        return true;
    if (frame->start.kind == AST_UNBOUNDED_FOLLOWING || frame->end.kind == AST_UNBOUNDED_PRECEDING ||
        frame->start.kind > frame->end.kind)
        return bind_error(context, span, "the frame starts after it ends");
    window->function.unit = units[frame->unit];
    window->function.start = edges[frame->start.kind];
    window->function.end = edges[frame->end.kind];
    if (frame->start.distance && !(window->start = bind_edge(context, &frame->start, window)))
        return false;
    if (frame->end.distance && !(window->end = bind_edge(context, &frame->end, window)))
        return false;
    return frame->unit != AST_RANGE || !(window->start || window->end) || unify_range(context, window, span);
}

/* DISTINCT or ORDER BY among the arguments. */
static bool collect_rows(const Context *context, BoundAggregate parts, BoundWindow *window)
{
    WindowFunction *function = &window->function;
    if (function->kind != WINDOW_AGGREGATE)
        return bind_error(context, function->span, "DISTINCT and ORDER BY are not supported within %s()",
                          function->name);
    parts.aggregate = function->aggregate;
    parts.args = window->args;
    aggregate_collect_rows(context->binder->arena, &parts);
    function->aggregate = parts.aggregate;
    window->args = parts.args;
    return true;
}

/* Ranks, lag and lead have no frame, and so nothing to leave out. */
static bool bind_exclusion(const Context *context, AstExclusion ast, WindowFunction *function)
{
    static const FrameExclusion exclusions[] = { [AST_EXCLUDE_CURRENT_ROW] = EXCLUDE_CURRENT_ROW,
                                                 [AST_EXCLUDE_GROUP] = EXCLUDE_GROUP,
                                                 [AST_EXCLUDE_TIES] = EXCLUDE_TIES };
    bool is_aggregate = function->kind == WINDOW_AGGREGATE;
    if (ast == AST_EXCLUDE_NOTHING || (!is_aggregate && function->kind <= WINDOW_LEAD))
        return true;
    function->exclusion = exclusions[ast];
    return (is_aggregate && function->aggregate->combinable) ||
           bind_error(context, function->span, "a frame's EXCLUDE is not supported with this call of %s()",
                      function->name);
}

static bool windows_equal(const BoundWindow *a, const BoundWindow *b)
{
    const WindowFunction *f = &a->function, *g = &b->function;
    return f->unit == g->unit && f->start == g->start && f->end == g->end && f->exclusion == g->exclusion &&
           f->ignore_nulls == g->ignore_nulls && same_values(a->partition, b->partition) &&
           same_order(a->order, b->order) && same_value(a->filter, b->filter) &&
           same_value(a->start, b->start) && same_value(a->end, b->end);
}

/* `written` has no name if the call is not to be shared. */
static const Expr *add_to_block(const Context *context, BoundCall written, BoundWindow window,
                                const AstExpr *call)
{
    Block *block = context->block;
    block->window_uses++;
    for (uint32_t i = 0; written.name && i < block->window_calls.count; i++) {
        const BoundCall *other = &block->window_calls.items[i];
        if (other->name && same_values(other->args, written.args) && names_equal(other->name, written.name) &&
            windows_equal(&block->window.windows.items[i], &window))
            return column_at(context, other->column, call->span);
    }
    written.column = new_column(context, span_text(context, call->span), window.function.type);
    PUSH(context, block->window.windows, window);
    PUSH(context, block->window.defines, written.column);
    PUSH(context, block->window_calls, written);
    return column_at(context, written.column, call->span);
}

const Expr *bind_window(const Context *context, const char *name, const AstExpr *call)
{
    AstWindow over = *call->modifiers->window;
    if (!check_allowed(context, ALLOW_WINDOWS, call) || !resolve_window(context, &over))
        return NULL;
    Context inside =
        context_for(context, "a window function", &context->block->window_steps, ALLOW_AGGREGATES);
    BoundAggregate parts;
    if (!bind_aggregate_parts(&inside, name, call, &parts))
        return NULL;
    BoundWindow window = { .args = parts.args, .filter = parts.filter };
    bool ignore_nulls = call->modifiers->ignore_nulls, collects = parts.distinct || parts.order.count;
    if (parts.args.count == 2 && (names_equal(name, "first_value") || names_equal(name, "last_value"))) {
        window.args.count = 1; /* Hive's way to say IGNORE NULLS. */
        if (!constant_flag(&inside, call->args.items[1], "the second argument", &ignore_nulls))
            return NULL;
    }
    BoundCall written = { collects ? NULL : name, copy_exprs(context, window.args), 0 };
    if (!bind_function(context, name, call, &window.args, &window.function))
        return NULL;
    window.function.ignore_nulls = ignore_nulls;
    if (window.filter && window.function.kind != WINDOW_AGGREGATE)
        return bind_error(context, call->span, "FILTER goes only with an aggregate");
    if (!bind_exprs(&inside, &over.partition, &window.partition) ||
        !bind_orderings(&inside, &over.order, &window.order) ||
        !bind_frame(&inside, &over.frame, call->span, &window) ||
        (collects && !collect_rows(context, parts, &window)) ||
        !bind_exclusion(context, over.frame.exclusion, &window.function))
        return NULL;
    return add_to_block(context, written, window, call);
}

static bool regroup_window(const Context *context, BoundWindow *window)
{
    const Expr **optional[] = { &window->filter, &window->start, &window->end };
    for (size_t i = 0; i < COUNT_OF(optional); i++) {
        if (*optional[i] && !(*optional[i] = regroup(context, *optional[i])))
            return false;
    }
    for (uint32_t i = 0; i < window->order.count; i++) {
        if (!(window->order.items[i].expr = regroup(context, window->order.items[i].expr)))
            return false;
    }
    return regroup_all(context, window->args) && regroup_all(context, window->partition);
}

bool add_windows(const Context *context, Relation **relation)
{
    Block *block = context->block;
    if (block->window.windows.count == 0)
        return true;
    if (!add_grouped_steps(context, relation, block->window_steps))
        return false;
    *relation = new_relation(context, REL_WINDOW, *relation, block->window.windows.items[0].function.span);
    (*relation)->windows = block->window.windows;
    (*relation)->defines = block->window.defines;
    for (uint32_t i = 0; i < block->window.windows.count; i++) {
        if (!regroup_window(context, &block->window.windows.items[i]))
            return false;
    }
    return true;
}
