/* planner/rewrite/parts.c: turns PARTITION BY into ordinary relations.
 *
 * The result gains the columns that choose each row's file, and is sorted by them before its own ORDER BY. A
 * sink that routes rows needs no such sort, since routing keeps the order within each part; but LIMIT counts
 * over the parts in order, so it does. */
#include "planner/rewrite/rewrite.h"

static const char rank_name[] = "part of the value"; /* Its address marks the column. */

/* The distinct values of `keys` but NULL, in *values, each with its part: the i-th of d goes to part i if
 * d <= n, else to i * n // d. */
static Relation *rank_values(Planner *planner, Relation *rows, ExprList keys, ColumnIds *values,
                             ColumnId *part)
{
    Arena *arena = planner->arena;
    ExprList present = { 0 };
    Orderings ascending = { 0 };
    Relation *ranks = build_grouping(planner, rows, keys);
    *values = ranks->defines;
    for (uint32_t i = 0; i < keys.count; i++) {
        const Expr *value = build_column(planner, values->items[i]);
        ARRAY_PUSH(arena, present, build_unary(planner, "is_not_null", value));
        ARRAY_PUSH(arena, ascending, (Ordering){ .expr = value });
    }
    ranks = build_filter(planner, ranks, present);
    ExprList whole = { 0 };
    ColumnId number = relation_add_window(planner, &ranks, "row_number", NULL, whole, ascending);
    ColumnId total = relation_add_window(planner, &ranks, "count", NULL, whole, (Orderings){ 0 });

    const Expr *i = build_binary(planner, "-", build_column(planner, number), expr_integer(arena, 1));
    const Expr *d = build_column(planner, total), *n = expr_integer(arena, planner->query->part_count);
    const Expr *spread = build_binary(planner, "//", build_binary(planner, "*", i, n), d);
    ranks = build_node(planner, REL_PROJECT, ranks);
    *part = project_add(planner, ranks, rank_name,
                        build_if(planner, build_binary(planner, "<=", d, n), i, spread));
    return ranks;
}

/* Joins each row to its value's part. Only a broadcast join keeps the rows' order, so for any other they are
 * numbered first and the number becomes the last key of `order`. */
static const Expr *ranked_part(Planner *planner, Relation **rows, ColumnIds keys, Orderings *order)
{
    ColumnIds values;
    ColumnId part;
    Relation *ranks =
        rank_values(planner, relation_twice(planner, rows), build_columns(planner, keys), &values, &part);
    bool broadcast = !planner->options->lessons.avoid_broadcast;
    if (!broadcast) {
        ColumnId number =
            relation_add_window(planner, rows, "row_number", NULL, (ExprList){ 0 }, (Orderings){ 0 });
        ARRAY_PUSH(planner->arena, *order, (Ordering){ .expr = build_column(planner, number) });
    }
    ExprList equal = { 0 };
    for (uint32_t i = 0; i < keys.count; i++) {
        const Expr *key = build_column(planner, keys.items[i]),
                   *value = build_column(planner, values.items[i]);
        ARRAY_PUSH(planner->arena, equal, build_binary(planner, "=", key, value));
    }
    *rows = build_join(planner, JOIN_LEFT, *rows, ranks, equal);
    (*rows)->broadcast = broadcast;
    const Expr *last = expr_integer(planner->arena, planner->query->part_count - 1);
    return build_pair(planner, EXPR_COALESCE, build_column(planner, part), last);
}

static bool is_limited(const BoundQuery *query)
{
    return query->offset || query->limit != NO_LIMIT;
}

static bool sink_routes_rows(const Planner *planner)
{
    const BoundQuery *query = planner->query;
    const Destination *destination = planner->options->destination;
    return destination && destination_is_folder(destination, true) && !destination->merge &&
           query->form != PARTS_FOLDERS && query->part_count <= SINK_ROUTED_PARTS && !is_limited(query);
}

static Relation *sort_and_limit(Planner *planner, Relation *rows, ColumnIds part, Orderings within)
{
    Orderings order = { 0 };
    for (uint32_t i = 0; i < part.count && !sink_routes_rows(planner); i++)
        ARRAY_PUSH(planner->arena, order, (Ordering){ .expr = build_column(planner, part.items[i]) });
    for (uint32_t i = 0; i < within.count; i++)
        ARRAY_PUSH(planner->arena, order, within.items[i]);
    if (order.count) {
        rows = build_node(planner, REL_SORT, rows);
        rows->order = order;
    }
    if (is_limited(planner->query)) {
        rows = build_node(planner, REL_LIMIT, rows);
        rows->offset = planner->query->offset;
        rows->limit = planner->query->limit;
    }
    return rows;
}

void plan_parts(Planner *planner, ResultShape *shape)
{
    BoundQuery *query = planner->query;
    if (query->form == PARTS_NONE)
        return;
    Relation *rows = query->result.relation;
    Orderings order = query->order;
    ColumnIds keys = { 0 };
    Type *types = ARENA_NEW(planner->arena, Type, query->part_keys.count);
    for (uint32_t i = 0; i < query->part_keys.count; i++) {
        if (query->form != PARTS_NUMBERED)
            ARRAY_PUSH(planner->arena, keys, relation_compute(planner, &rows, query->part_keys.items[i]));
        types[i] = query->part_keys.items[i]->type;
    }
    if (query->form != PARTS_FOLDERS) {
        const Expr *part = query->form == PARTS_RANKED ? ranked_part(planner, &rows, keys, &order)
                                                       : query->part_keys.items[0];
        rows = build_node(planner, REL_PROJECT, rows);
        project_add(planner, rows, "part", part);
        keys = rows->defines;
    }
    if (query->form == PARTS_FOLDERS)
        shape->folder_keys = (Schema){ keys.count, types, query->folder_names };
    else
        shape->part_count = query->part_count;
    query->result.relation = sort_and_limit(planner, rows, keys, order);
    query->result.columns = ids_concat(planner->arena, query->result.columns, keys);
}

const Job *plan_ranking_job(const Plan *plan)
{
    for (const Job *job = plan->jobs.items; job < plan->jobs.items + plan->jobs.count; job++)
        if (job->is_broadcast && job->output.count && job->output.names[job->output.count - 1] == rank_name)
            return job;
    return NULL;
}
