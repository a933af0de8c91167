/* planner/rewrite/files.c: skips the files that a filter rules out by their name or their key=value folders.
 * Such a conjunct has one value for a whole file, so the files for which it holds need no test of
 * their rows. */
#include "planner/rewrite/rewrite.h"

typedef struct FileContext {
    Planner *planner;
    const Relation *scan;
    const SourceFile *file;
} FileContext;

static const Expr *file_value(const void *context, const Expr *column)
{
    const FileContext *at = context;
    Arena *arena = at->planner->arena;
    const SourceColumn *columns = at->scan->source->columns;
    uint32_t defined = 0;
    while (at->scan->defines.items[defined] != column->column)
        defined++;
    uint32_t index = at->scan->scan_columns.items[defined].index, first_folder = index;
    if (columns[index].origin == COLUMN_FILENAME) {
        Value name = { .type = TYPE(TYPE_TEXT),
                       .text = text_copy(arena, at->file->path, strlen(at->file->path)) };
        return expr_constant(arena, name, column->span);
    }
    while (first_folder && columns[first_folder - 1].origin == COLUMN_FOLDER)
        first_folder--;
    return expr_constant(arena, at->file->folder_values[index - first_folder], column->span);
}

/* Returns whether the conjunct could be decided for every file. */
static bool keep_matching_files(Planner *planner, Relation *scan, const Expr *conjunct)
{
    bool decided = true;
    Positions kept = { 0 };
    for (uint32_t i = 0; i < scan->files.count; i++) {
        FileContext context = { planner, scan, &scan->source->files[scan->files.items[i]] };
        const Expr *test = expr_replace(planner->arena, conjunct, file_value, &context);
        Value holds;
        bool known = expr_value(planner->arena, test, &holds, planner->err);
        if (!known || (!holds.is_null && holds.boolean))
            ARRAY_PUSH(planner->arena, kept, scan->files.items[i]);
        decided &= known;
    }
    scan->files = kept;
    return decided;
}

ExprList prune_files(Planner *planner, Relation *scan, ExprList conjuncts)
{
    ColumnIds ids = { 0 };
    for (uint32_t i = 0; i < scan->defines.count; i++) {
        ColumnOrigin origin = scan->source->columns[scan->scan_columns.items[i].index].origin;
        if (origin == COLUMN_FOLDER || origin == COLUMN_FILENAME)
            ARRAY_PUSH(planner->arena, ids, scan->defines.items[i]);
    }
    ColumnSet per_file = set_of(planner->arena, ids);
    ExprList rest = { 0 };
    for (uint32_t i = 0; i < conjuncts.count; i++) {
        const Expr *conjunct = conjuncts.items[i];
        if (expr_is_volatile(conjunct) || !expr_reads_only(conjunct, per_file) ||
            !keep_matching_files(planner, scan, conjunct))
            ARRAY_PUSH(planner->arena, rest, conjunct);
    }
    return rest;
}
