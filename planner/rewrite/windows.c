/* planner/rewrite/windows.c: leaves one window node for each shuffle, and finds where a combiner can drop
 * rows.
 *
 * Windows share a shuffle if they have the same partition and order. An aggregate over whole partitions that
 * does not mind their order can share any shuffle with its partition. */
#include "planner/rewrite/rewrite.h"

static bool contains_all(ExprList list, ExprList wanted)
{
    for (uint32_t w = 0; w < wanted.count; w++) {
        uint32_t i = 0;
        while (i < list.count && !expr_equal(list.items[i], wanted.items[w]))
            i++;
        if (i == list.count)
            return false;
    }
    return true;
}

static bool takes_any_order(const BoundWindow *window)
{
    const WindowFunction *function = &window->function;
    bool all_peers = function->unit != FRAME_ROWS && !window->start && !window->end;
    bool unbounded = function->start == EDGE_UNBOUNDED && function->end == EDGE_UNBOUNDED;
    return function->kind == WINDOW_AGGREGATE && !function->aggregate->order_matters &&
           !window->order.count && !function->exclusion && (all_peers || unbounded);
}

/* Adds `window` to `node` if they can share a shuffle. */
static bool try_sharing(Planner *planner, Relation *node, BoundWindow window, ColumnId id)
{
    const BoundWindow *first = node->windows.count ? &node->windows.items[0] : &window;
    if (!contains_all(first->partition, window.partition) ||
        !contains_all(window.partition, first->partition))
        return false;
    if (takes_any_order(&window)) {
        window.function.start = window.function.end = EDGE_UNBOUNDED;
        window.order = first->order;
    }
    if (node->windows.count && !same_order(first->order, window.order))
        return false;
    ARRAY_PUSH(planner->arena, node->windows, window);
    ARRAY_PUSH(planner->arena, node->defines, id);
    return true;
}

static bool reads_own_window(Planner *planner, Relation *upper, const Relation *lower)
{
    return ids_within(planner->arena, lower->defines, node_reads(planner->arena, upper)).count != 0;
}

Relation *group_windows(Planner *planner, Relation *relation)
{
    while (relation->kind == REL_WINDOW && relation->input->kind == REL_WINDOW &&
           !reads_own_window(planner, relation, relation->input)) {
        Relation *lower = relation->input;
        for (uint32_t i = 0; i < relation->windows.count; i++)
            ARRAY_PUSH(planner->arena, lower->windows, relation->windows.items[i]);
        lower->defines = ids_concat(planner->arena, lower->defines, relation->defines);
        relation = lower;
    }
    rewrite_children(planner, relation, group_windows);
    if (relation->kind != REL_WINDOW)
        return relation;

    Relation *top = relation->input;
    for (int flexible = 0; flexible <= 1; flexible++)
        for (uint32_t i = 0; i < relation->windows.count; i++) {
            const BoundWindow *window = &relation->windows.items[i];
            if (takes_any_order(window) != flexible)
                continue;
            Relation *node = top;
            while (node != relation->input &&
                   !try_sharing(planner, node, *window, relation->defines.items[i]))
                node = node->input;
            if (node != relation->input)
                continue;
            top = build_node(planner, REL_WINDOW, top);
            try_sharing(planner, top, *window, relation->defines.items[i]);
        }
    for (Relation *node = top; node != relation->input; node = node->input)
        relation_unshare(planner->arena, node);
    return top;
}

/* f(x) OVER () is the same for every row. As an aggregate that is joined back, it needs no task that sees all
 * the rows. */
Relation *aggregate_whole_windows(Planner *planner, Relation *relation)
{
    rewrite_children(planner, relation, aggregate_whole_windows);
    bool whole = relation->kind == REL_WINDOW;
    for (uint32_t i = 0; i < relation->windows.count; i++) {
        const BoundWindow *window = &relation->windows.items[i];
        whole = whole && !window->partition.count && takes_any_order(window) &&
                window->function.aggregate->combinable;
    }
    if (!whole)
        return relation;
    Relation *totals = build_node(planner, REL_AGGREGATE, relation_twice(planner, &relation->input));
    totals->defines = relation->defines;
    for (uint32_t i = 0; i < relation->windows.count; i++) {
        const BoundWindow *window = &relation->windows.items[i];
        ARRAY_PUSH(planner->arena, totals->aggregates,
                   (BoundAggregate){ window->function.aggregate, window->args, .filter = window->filter });
    }
    return build_join(planner, JOIN_SINGLE, relation->input, totals, (ExprList){ 0 });
}

/* A row's row_number and rank depend only on the rows before it, and exceed n once n rows precede it. This
 * would be wrong beside count(*) OVER (), which sees the dropped rows. */
void limit_window(Relation *window, const Expr *conjunct)
{
    if (conjunct->kind != EXPR_CALL || conjunct->arg_count != 2)
        return;
    bool flipped = conjunct->args[0]->kind == EXPR_CONSTANT;
    const Expr *rank = conjunct->args[flipped], *bound = conjunct->args[!flipped];
    bool strict = expr_is_call(conjunct, flipped ? ">" : "<");
    if (!strict && !expr_is_call(conjunct, flipped ? ">=" : "<=") && !expr_is_call(conjunct, "="))
        return;
    if (rank->kind != EXPR_COLUMN || bound->kind != EXPR_CONSTANT || bound->type.id != TYPE_BIGINT ||
        bound->value.is_null || bound->value.integer <= strict)
        return;
    bool is_rank = false;
    for (uint32_t i = 0; i < window->windows.count; i++) {
        WindowKind kind = window->windows.items[i].function.kind;
        if (kind != WINDOW_ROW_NUMBER && kind != WINDOW_RANK)
            return;
        is_rank |= window->defines.items[i] == rank->column;
    }
    if (is_rank)
        window->limit = MIN(window->limit, (uint64_t)bound->value.integer - strict);
}
