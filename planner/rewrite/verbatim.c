/* planner/rewrite/verbatim.c: a column of inferred type that is only copied to text output is written as it
 * was read, and as_written(column) is that text too.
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
    bool has_readers;   /* Some expression calls as_written(). */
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
        if (!column_is_inferred(column) || !awaits_twin(copier, id) ||
            (column_is_plain_integer(column) && copy_of(copier, id)->is_sort_key))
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

static void add_own_twins(Copier *copier, Relation *relation)
{
    if (relation->kind == REL_FILES)
        add_scan_twins(copier, relation);
    if (relation->kind == REL_SET && relation->set == SET_UNION && relation->all)
        add_union_twins(copier, relation);
    if (relation->kind == REL_SHARED && !relation->shared->step.relation)
        add_shared_twins(copier, relation);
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
    add_own_twins(copier, relation);
}

/* The column in as_written(CAST(column AS TEXT)), or NULL for any other expression. */
static const Expr *written_column(const Expr *expr)
{
    if (!expr_is_call(expr, "as_written") || !expr_is_call(expr->args[0], "cast"))
        return NULL;
    const Expr *column = expr->args[0]->args[0];
    return column->kind == EXPR_COLUMN ? column : NULL;
}

/* A field may be padded, or spell NULL as NA. */
static const Expr *read_twin(Planner *planner, const Expr *column, const Expr *twin)
{
    return build_if(planner, build_unary(planner, "is_not_null", column), build_unary(planner, "trim", twin),
                    build_null(planner, TYPE(TYPE_TEXT)));
}

/* Puts in the twins that exist, and asks for the others. */
static const Expr *use_twins(Copier *copier, const Expr *expr)
{
    Planner *planner = copier->planner;
    const Expr *column = written_column(expr);
    if (column) {
        Copy *copy = copy_of(copier, column->column);
        copy->wanted = copier->has_readers = true;
        return copy->twin ? read_twin(planner, column, copy->twin) : expr;
    }
    const Expr **args = NULL;
    for (uint32_t i = 0; expr->reads_column && i < expr->arg_count; i++) {
        const Expr *arg = use_twins(copier, expr->args[i]);
        if (!args && arg != expr->args[i])
            args = arena_copy(planner->arena, expr->args, expr->arg_count * sizeof(const Expr *));
        if (args)
            args[i] = arg;
    }
    return args ? expr_with_args(planner->arena, expr, args) : expr;
}

static void use_twins_within(Copier *copier, Relation *relation)
{
    ExprSlots slots = relation_expr_slots(copier->planner->arena, relation);
    for (uint32_t i = 0; i < slots.count; i++)
        *slots.items[i] = use_twins(copier, *slots.items[i]);
}

static void visit_tree(Copier *copier, Relation *relation, void (*visit)(Copier *, Relation *))
{
    for (uint32_t i = 0; i < relation_child_count(relation); i++)
        visit_tree(copier, *relation_child(relation, i), visit);
    visit(copier, relation);
}

static void visit_query(Copier *copier, void (*visit)(Copier *, Relation *))
{
    SharedList list = planner_shared(copier->planner);
    for (uint32_t i = 0; i < list.count; i++) {
        visit_tree(copier, list.items[i]->body.relation, visit);
        if (list.items[i]->step.relation)
            visit_tree(copier, list.items[i]->step.relation, visit);
    }
    visit_tree(copier, copier->planner->query->result.relation, visit);
}

void read_as_written(Planner *planner)
{
    Copier copier = { .planner = planner };
    visit_query(&copier, use_twins_within);
    if (!copier.has_readers)
        return;
    visit_query(&copier, add_own_twins);
    visit_query(&copier, use_twins_within);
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
