/* planner/bind/query.c: binds a query of any kind, and itself does VALUES and the set operations. */
#include "planner/bind/binder.h"

#define QUERY_WORK 20 /* A query's relations cost about as much as this many expressions. */

/* Casts column `column` of a table of `count` rows, laid out row by row, to the type that they share. */
static bool unify_column(const Context *context, const Expr **cells, uint32_t width, uint32_t count,
                         uint32_t column, Span span)
{
    Binder *binder = context->binder;
    const Expr **each = ARENA_RAW(binder->arena, const Expr *, count);
    for (size_t row = 0; row < count; row++)
        each[row] = cells[row * width + column];
    if (!exprs_unify_listed(binder->arena, each, count, blamed(context, span), binder->err))
        return false;
    for (size_t row = 0; row < count; row++)
        cells[row * width + column] = each[row];
    return true;
}

/* A row that holds a subquery or an outer column is a branch of its own. */
static Relation *unite_rows(const Context *context, const Relation *values, const Steps *steps)
{
    uint32_t width = values->defines.count;
    Relation *set = new_relation(context, REL_SET, NULL, values->span);
    set->all = true;
    set->defines = values->defines;
    for (size_t row = 0; row < values->row_count; row++) {
        Relation *project =
            new_relation(context, REL_PROJECT, add_steps(context, one_row(context, values->span), steps[row]),
                         values->span);
        for (uint32_t i = 0; i < width; i++) {
            const Expr *cell = values->exprs.items[row * width + i];
            PUSH(context, project->exprs, cell);
            PUSH(context, project->defines,
                 values->row_count == 1 ? values->defines.items[i] : new_column_for(context, NULL, cell));
        }
        if (values->row_count == 1)
            return project;
        Branch branch = { .relation = project };
        for (uint32_t i = 0; i < width; i++)
            PUSH(context, branch.columns, project->defines.items[i]);
        PUSH(context, set->branches, branch);
    }
    return set;
}

/* With `types`, as for INSERT, each value is cast to its column's type without regard to the other rows. */
bool bind_values(const Context *context, const AstQuery *query, const DeclaredColumns *types, Rows *rows)
{
    Arena *arena = context->binder->arena;
    Relation *values = new_relation(context, REL_VALUES, NULL, query->span);
    Steps *steps = ARENA_NEW(arena, Steps, query->rows.count);
    uint32_t width = query->rows.items[0]->args.count;
    for (uint32_t i = 0; i < query->rows.count; i++) {
        const AstExpr *row = query->rows.items[i];
        Context cells = context_for(context, "VALUES", &steps[i], 0);
        if (row->args.count != width)
            return bind_error(context, row->span, "this row has %u values, but the first has %u",
                              row->args.count, width);
        if (!bind_exprs(&cells, &row->args, &values->exprs))
            return false;
    }
    values->row_count = query->rows.count;
    bool is_plain = true;
    for (uint32_t i = 0; i < values->exprs.count; i++) {
        const Expr **cell = &values->exprs.items[i];
        if (types && types->count == width &&
            !(*cell = make_cast(context, *cell, types->items[i % width].type, (*cell)->span)))
            return false;
        is_plain = is_plain && !(*cell)->reads_column && !steps[i / width].count;
    }
    *rows = (Rows){ 0 };
    for (uint32_t i = 0; i < width; i++) {
        if (!unify_column(context, values->exprs.items, width, query->rows.count, i, query->span))
            return false;
        const char *name = arena_printf(arena, "col%u", i);
        PUSH(context, values->defines, new_column(context, name, values->exprs.items[i]->type));
        rows_add(context, rows, name, values->defines.items[i]);
    }
    rows->relation = is_plain ? values : unite_rows(context, values, steps);
    return true;
}

/* UNION BY NAME: gives every branch every column, NULL where it has none. */
static void align_by_name(const Context *context, Rows *branches, uint32_t count)
{
    Rows all = { 0 };
    uint32_t found[2];
    for (uint32_t b = 0; b < count; b++) {
        rows_make_unique(context, &branches[b]);
        for (uint32_t i = 0; i < branches[b].columns.count; i++) {
            if (!rows_find(&all, NULL, branches[b].columns.items[i].name, found))
                rows_add(context, &all, branches[b].columns.items[i].name, 0);
        }
    }
    for (uint32_t b = 0; b < count; b++) {
        Rows aligned = { .relation = branches[b].relation };
        ExprList own = rows_exprs(context, &branches[b]), exprs = { 0 };
        for (uint32_t i = 0; i < all.columns.count; i++) {
            bool has = rows_find(&branches[b], NULL, all.columns.items[i].name, found);
            PUSH(context, exprs, has ? own.items[found[0]] : null_constant(context, TYPE(TYPE_NULL)));
            PUSH(context, aligned.columns, all.columns.items[i]);
        }
        rows_replace(context, &aligned, exprs);
        branches[b] = aligned;
    }
}

/* Of `set`, only the operation and the span are used. */
bool combine_rows(const Context *context, const AstQuery *set, Rows *branches, uint32_t count, Rows *rows)
{
    if (set->by_name)
        align_by_name(context, branches, count);
    uint32_t width = branches[0].columns.count;
    ExprList cells = { 0 };
    for (uint32_t b = 0; b < count; b++) {
        if (branches[b].columns.count != width)
            return bind_error(context, b < set->branches.count ? set->branches.items[b]->span : set->span,
                              "this query has %u columns, but the first of the set operation has %u",
                              branches[b].columns.count, width);
        for (uint32_t i = 0; i < width; i++)
            PUSH(context, cells, column_at(context, branches[b].columns.items[i].id, set->span));
    }
    Relation *relation = new_relation(context, REL_SET, NULL, set->span);
    relation->set = set->kind == AST_UNION       ? SET_UNION
                    : set->kind == AST_INTERSECT ? SET_INTERSECT
                                                 : SET_EXCEPT;
    relation->all = set->all;
    Rows result = { .relation = relation };
    for (uint32_t i = 0; i < width; i++) {
        const SourceColumn *doubtful = NULL;
        for (size_t b = 0; b < count && !doubtful; b++)
            doubtful = doubt_of(context, cells.items[b * width + i]);
        if (!unify_column(context, cells.items, width, count, i, set->span))
            return false;
        const char *name = branches[0].columns.items[i].name;
        ColumnId id = new_column(context, name, cells.items[i]->type);
        context->binder->facts.items[id].origin = doubtful ? doubtful : origin_of(context, cells.items[i]);
        PUSH(context, relation->defines, id);
        rows_add(context, &result, name, id);
    }
    for (size_t b = 0; b < count; b++) {
        rows_replace(context, &branches[b], (ExprList){ cells.items + b * width, width, width });
        PUSH(context, relation->branches, rows_branch(context, &branches[b]));
    }
    *rows = result;
    return true;
}

static bool bind_set(const Context *context, const AstQuery *query, Rows *rows)
{
    Rows *branches = ARENA_NEW(context->binder->arena, Rows, query->branches.count);
    for (uint32_t i = 0; i < query->branches.count; i++) {
        if (!bind_query(context, query->branches.items[i], NULL, &branches[i]))
            return false;
    }
    return combine_rows(context, query, branches, query->branches.count, rows);
}

static bool bind_body(const Context *context, const AstQuery *query, BoundQuery *top, Rows *rows)
{
    bool ok;
    switch (query->kind) {
    case AST_SELECT:
        return bind_select(context, query, top, rows);
    case AST_VALUES:
        ok = bind_values(context, query, NULL, rows);
        break;
    case AST_UNION:
    case AST_INTERSECT:
    case AST_EXCEPT:
        ok = bind_set(context, query, rows);
        break;
    case AST_NESTED:
        ok =
            bind_query(context, query->branches.items[0], ast_tail_is_empty(&query->tail) ? top : NULL, rows);
        break;
    default:
        ok = bind_description(context, query, rows);
    }
    return ok && bind_tail(context, &query->tail, top, rows);
}

bool bind_query(const Context *context, const AstQuery *query, BoundQuery *top, Rows *rows)
{
    if (!bind_enter(context, query->span, QUERY_WORK))
        return false;
    Context inner = *context;
    bool ok = declare_ctes(&inner, &query->with) && bind_body(&inner, query, top, rows);
    bind_leave(context);
    return ok;
}
