/* planner/bind/scope.c: the named columns of a table or a query. */
#include "planner/bind/binder.h"

void rows_add(const Context *context, Rows *rows, const char *name, ColumnId id)
{
    PUSH(context, rows->columns, (ScopeColumn){ .name = name, .hash = name_hash(name), .id = id });
}

ExprList rows_exprs(const Context *context, const Rows *rows)
{
    ExprList exprs = { 0 };
    for (uint32_t i = 0; i < rows->columns.count; i++)
        PUSH(context, exprs, column_at(context, rows->columns.items[i].id, rows->relation->span));
    return exprs;
}

Branch rows_branch(const Context *context, const Rows *rows)
{
    Branch branch = { .relation = rows->relation };
    for (uint32_t i = 0; i < rows->columns.count; i++)
        PUSH(context, branch.columns, rows->columns.items[i].id);
    return branch;
}

static bool is_visible(const ScopeColumn *column)
{
    return !column->hidden && !column->only_qualified;
}

void rows_drop_hidden(Rows *rows)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < rows->columns.count; i++) {
        if (is_visible(&rows->columns.items[i]))
            rows->columns.items[kept++] = rows->columns.items[i];
    }
    rows->columns.count = kept;
}

void rows_replace(const Context *context, Rows *rows, ExprList exprs)
{
    ColumnIds ids = add_columns(context, &rows->relation, exprs);
    for (uint32_t i = 0; i < ids.count; i++)
        rows->columns.items[i].id = ids.items[i];
}

static void set_name(ScopeColumn *column, const char *name)
{
    column->name = name;
    column->hash = name_hash(name);
}

bool rows_rename(const Context *context, Rows *rows, const AstNames *names)
{
    uint32_t named = 0;
    for (uint32_t i = 0; i < rows->columns.count && named < names->count; i++) {
        if (is_visible(&rows->columns.items[i]))
            set_name(&rows->columns.items[i], names->items[named++].text);
    }
    if (named < names->count)
        return bind_error(context, names->items[named].span,
                          "%u column names are given, but the table has only %u", names->count, named);
    return true;
}

typedef struct NameSlot {
    const ScopeColumn *column;
    uint32_t repeats;
} NameSlot;

static NameSlot *find_slot(NameSlot *slots, size_t mask, const ScopeColumn *column)
{
    size_t at = column->hash & mask;
    while (slots[at].column && !names_equal(slots[at].column->name, column->name))
        at = (at + 1) & mask;
    return &slots[at];
}

/* A second `a` becomes `a_1`. */
void rows_make_unique(const Context *context, Rows *rows)
{
    Arena *arena = context->binder->arena;
    size_t mask = ((size_t)2 << bit_width(rows->columns.count)) - 1;
    NameSlot *slots = ARENA_NEW(arena, NameSlot, mask + 1);
    for (uint32_t i = 0; i < rows->columns.count; i++) {
        ScopeColumn *column = &rows->columns.items[i];
        if (!is_visible(column))
            continue;
        const char *name = column->name;
        NameSlot *first = find_slot(slots, mask, column), *slot = first;
        while (slot->column) {
            set_name(column, arena_printf(arena, "%s_%u", name, ++first->repeats));
            slot = find_slot(slots, mask, column);
        }
        slot->column = column;
    }
}

static uint32_t find_among(const Rows *rows, const char *table, const char *name, bool hidden,
                           uint32_t found[2])
{
    uint64_t hash = name_hash(name);
    uint32_t count = 0;
    for (uint32_t i = 0; i < rows->columns.count && count < 2; i++) {
        const ScopeColumn *column = &rows->columns.items[i];
        if (column->hash != hash || column->hidden != hidden || !names_equal(column->name, name))
            continue;
        if (table ? column->table && names_equal(column->table, table) : !column->only_qualified)
            found[count++] = i;
    }
    return count;
}

uint32_t rows_find(const Rows *rows, const char *table, const char *name, uint32_t found[2])
{
    uint32_t count = rows ? find_among(rows, table, name, false, found) : 0;
    return count || !rows ? count : find_among(rows, table, name, true, found);
}
