/* planner/rewrite/prune.c: drops the columns that nothing reads, and the nodes that then do nothing, and
 * leaves in each node's `needed` the columns that it must yield. Group keys and unnested lists always stay,
 * since they decide how many rows there are. */
#include "planner/rewrite/rewrite.h"

/* Keeps the definitions in `wanted` of a node whose lists run beside `defines`, from `first` on. */
static void keep_definitions(Relation *relation, uint32_t first, ColumnSet wanted)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; first + i < relation->defines.count; i++) {
        if (!set_has(wanted, relation->defines.items[first + i]))
            continue;
        relation->defines.items[first + kept] = relation->defines.items[first + i];
        if (relation->kind == REL_PROJECT)
            relation->exprs.items[kept] = relation->exprs.items[i];
        if (relation->kind == REL_FILES)
            relation->scan_columns.items[kept] = relation->scan_columns.items[i];
        if (relation->kind == REL_AGGREGATE)
            relation->aggregates.items[kept] = relation->aggregates.items[i];
        if (relation->kind == REL_WINDOW)
            relation->windows.items[kept] = relation->windows.items[i];
        for (uint32_t b = 0; b < relation->branches.count; b++)
            relation->branches.items[b].columns.items[kept] = relation->branches.items[b].columns.items[i];
        kept++;
    }
    relation->defines.count = first + kept;
    if (relation->kind == REL_PROJECT)
        relation->exprs.count = kept;
    relation->scan_columns.count = MIN(relation->scan_columns.count, kept);
    relation->aggregates.count = MIN(relation->aggregates.count, kept);
    relation->windows.count = MIN(relation->windows.count, kept);
    for (uint32_t b = 0; b < relation->branches.count; b++)
        relation->branches.items[b].columns.count = kept;
}

/* Returns whether the node can go. */
static bool drop_unwanted(Planner *planner, Relation *relation, ColumnSet wanted)
{
    switch (relation->kind) {
    case REL_PROJECT:
    case REL_WINDOW:
        keep_definitions(relation, 0, wanted);
        return !relation->defines.count;
    case REL_FILES:
    case REL_SET:
        keep_definitions(relation, 0, wanted);
        return false;
    case REL_AGGREGATE:
        keep_definitions(relation, relation->exprs.count, wanted);
        if (!relation->defines.count)
            *relation = (Relation){ .kind = REL_VALUES, .row_count = 1, .rows = 1 };
        return false;
    case REL_JOIN:
        return relation->join == JOIN_MARK && !set_has(wanted, relation->defines.items[0]);
    case REL_SHARED:
        for (uint32_t i = 0; i < relation->defines.count; i++)
            if (set_has(wanted, relation->defines.items[i]))
                ARRAY_PUSH(planner->arena, relation->shared->needed, relation->shared->body.columns.items[i]);
        return false;
    default:
        return false;
    }
}

/* `wanted` may also hold columns that the relation does not have. */
static Relation *prune(Planner *planner, Relation *relation, ColumnSet wanted)
{
    Arena *arena = planner->arena;
    while (drop_unwanted(planner, relation, wanted))
        relation = relation->input;
    for (uint32_t b = 0; b < relation->branches.count; b++) {
        Branch *branch = &relation->branches.items[b];
        branch->relation = prune(planner, branch->relation, set_of(arena, branch->columns));
    }
    ColumnSet read = node_reads(arena, relation);
    ColumnIds yielded = relation->defines;
    if (relation->right) {
        bool yields = join_yields_right(relation->join);
        relation->right = prune(planner, relation->right, yields ? set_union(arena, wanted, read) : read);
        if (yields)
            yielded = relation->right->needed;
        if (relation->dependent)
            read = set_union(arena, read, tree_reads(arena, relation->right));
    }
    if (relation->input) {
        bool passes = relation_passes_input(relation);
        relation->input = prune(planner, relation->input, passes ? set_union(arena, wanted, read) : read);
        if (passes)
            yielded = ids_concat(arena, yielded, relation->input->needed);
    }
    relation->needed = set_of(arena, ids_within(arena, yielded, wanted));
    return relation;
}

void prune_columns(Planner *planner)
{
    Arena *arena = planner->arena;
    SharedList list = planner_shared(planner);
    for (uint32_t i = 0; i < list.count; i++)
        list.items[i]->needed = (ColumnSet){ 0 };
    Branch *result = &planner->query->result;
    result->relation = prune(planner, result->relation, set_of(arena, result->columns));
    for (uint32_t i = list.count; i-- > 0;) { /* Readers come first. */
        Shared *shared = list.items[i];
        shared->needed = set_of(arena, shared->step.relation ? shared->body.columns : shared->needed);
        if (shared->step.relation)
            shared->step.relation =
                prune(planner, shared->step.relation, set_of(arena, shared->step.columns));
        shared->body.relation = prune(planner, shared->body.relation, shared->needed);
    }
}
