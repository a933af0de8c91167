/* planner/rewrite/verbatim.c: a column of inferred type that is only copied to text output is written as it
 * was read.
 *
 * Its scan defines a twin, the field's own text, which travels with the row and takes the column's place in
 * the result. Pruning then drops the parsed column unless something else reads it. Aggregates make new
 * values, so no twin passes one. An integer in the standard spelling that a shuffle carries as a key prints
 * as it was read, and gets no twin. */
#include "planner/rewrite/rewrite.h"

typedef struct Copy {
    bool wanted, is_sort_key;
    const Expr *twin;
} Copy;

typedef struct Copier {
    Planner *planner;
    ARRAY(Copy) copies; /* For each column. */
} Copier;

static Copy *copy_of(Copier *copier, ColumnId id)
{
    while (copier->copies.count < copier->planner->columns->types.count)
        ARRAY_PUSH(copier->planner->arena, copier->copies, (Copy){ 0 });
    return &copier->copies.items[id];
}

static bool awaits_twin(Copier *copier, ColumnId id)
{
    const Copy *copy = copy_of(copier, id);
    return copy->wanted && !copy->twin && copier->planner->columns->types.items[id].id != TYPE_TEXT;
}

static ColumnId define_twin(Copier *copier, Relation *relation, ColumnId id)
{
    Planner *planner = copier->planner;
    ColumnId twin = column_add(planner->columns, planner->columns->names.items[id], TYPE(TYPE_TEXT));
    ARRAY_PUSH(planner->arena, relation->defines, twin);
    copy_of(copier, id)->twin = build_column(planner, twin);
    return twin;
}

static void mark_sort_keys(Copier *copier, ExprList exprs, Orderings order)
{
    for (uint32_t i = 0; i < exprs.count + order.count; i++) {
        const Expr *key = i < exprs.count ? exprs.items[i] : order.items[i - exprs.count].expr;
        if (key->kind == EXPR_COLUMN)
            copy_of(copier, key->column)->is_sort_key = true;
    }
}

static void add_scan_twins(Copier *copier, Relation *scan)
{
    for (uint32_t i = 0, count = scan->defines.count; i < count; i++) {
        ColumnId id = scan->defines.items[i];
        uint32_t index = scan->scan_columns.items[i].index;
        const SourceColumn *column = &scan->source->columns[index];
        bool inferred =
            column->origin == COLUMN_FIELD && !column->spelling.declared && !scan->source->request.hive;
        bool plain_integer = column->type.id == TYPE_BIGINT && !column->spelling.group_mark;
        if (!inferred || !awaits_twin(copier, id) || (plain_integer && copy_of(copier, id)->is_sort_key))
            continue;
        define_twin(copier, scan, id);
        ARRAY_PUSH(copier->planner->arena, scan->scan_columns, (ScanColumn){ index, true });
    }
}

static void add_twins(Copier *copier, Relation *relation);

/* Asks a branch for the twins of the columns that `relation` defines for it. */
static void add_branch_twins(Copier *copier, const Relation *relation, const Branch *branch)
{
    bool any = false;
    for (uint32_t i = 0; i < relation->defines.count; i++) {
        ColumnId id = relation->defines.items[i], source = branch->columns.items[i];
        if (!awaits_twin(copier, id))
            continue;
        any |= !copy_of(copier, source)->wanted || source == id;
        copy_of(copier, source)->wanted = true;
        copy_of(copier, source)->is_sort_key |= copy_of(copier, id)->is_sort_key;
    }
    if (any)
        add_twins(copier, branch->relation);
}

static void add_union_twins(Copier *copier, Relation *set)
{
    Planner *planner = copier->planner;
    for (uint32_t b = 0; b < set->branches.count; b++)
        add_branch_twins(copier, set, &set->branches.items[b]);
    for (uint32_t i = 0, count = set->defines.count; i < count; i++) {
        bool any = false;
        for (uint32_t b = 0; b < set->branches.count; b++)
            any |= copy_of(copier, set->branches.items[b].columns.items[i])->twin != NULL;
        if (!any || !awaits_twin(copier, set->defines.items[i]))
            continue;
        define_twin(copier, set, set->defines.items[i]);
        for (uint32_t b = 0; b < set->branches.count; b++) {
            Branch *branch = &set->branches.items[b];
            const Expr *text = copy_of(copier, branch->columns.items[i])->twin;
            if (!text)
                text = build_cast(planner, build_column(planner, branch->columns.items[i]), TYPE(TYPE_TEXT));
            ARRAY_PUSH(planner->arena, branch->columns, relation_compute(planner, &branch->relation, text));
        }
    }
}

/* The body's other readers define columns for only the start of its list, which therefore only grows. */
static void add_shared_twins(Copier *copier, Relation *reader)
{
    Planner *planner = copier->planner;
    Branch *body = &reader->shared->body;
    uint32_t count = reader->defines.count;
    add_branch_twins(copier, reader, body);
    for (uint32_t i = count; i < body->columns.count; i++)
        ARRAY_PUSH(planner->arena, reader->defines, column_like(planner, body->columns.items[i]));
    for (uint32_t i = 0; i < count; i++) {
        const Expr *twin = copy_of(copier, body->columns.items[i])->twin;
        ColumnId id = reader->defines.items[i];
        if (!twin || !copy_of(copier, id)->wanted)
            continue;
        define_twin(copier, reader, id);
        ARRAY_PUSH(planner->arena, body->columns, twin->column);
    }
}

static void add_twins(Copier *copier, Relation *relation)
{
    mark_sort_keys(copier, (ExprList){ 0 }, relation->order);
    for (uint32_t i = 0; i < relation->windows.count; i++)
        mark_sort_keys(copier, relation->windows.items[i].partition, relation->windows.items[i].order);
    if (relation_passes_input(relation))
        add_twins(copier, relation->input);
    if (relation->kind == REL_JOIN && join_yields_right(relation->join))
        add_twins(copier, relation->right);
    if (relation->kind == REL_FILES)
        add_scan_twins(copier, relation);
    if (relation->kind == REL_SET && relation->set == SET_UNION && relation->all)
        add_union_twins(copier, relation);
    if (relation->kind == REL_SHARED && !relation->shared->step.relation)
        add_shared_twins(copier, relation);
}

void copy_verbatim(Planner *planner, uint32_t count)
{
    const Destination *destination = planner->options->destination;
    OutputFormat format = destination ? destination_format(destination) : FORMAT_AUTO;
    if (format != FORMAT_TSV && format != FORMAT_CSV && format != FORMAT_TABLE)
        return;
    Branch *result = &planner->query->result;
    Copier copier = { .planner = planner };
    for (uint32_t i = 0; i < count; i++)
        copy_of(&copier, result->columns.items[i])->wanted = true;
    add_twins(&copier, result->relation);
    for (uint32_t i = 0; i < count; i++) {
        const Expr *twin = copy_of(&copier, result->columns.items[i])->twin;
        if (twin)
            result->columns.items[i] = twin->column;
    }
}
