/* cli/part_labels.c: the ranking lists each distinct value, in order, with its part in the last column. */
#include "cli/part_labels.h"

#include "base/convert.h"
#include "runtime/dataset.h"

static const char *values_in_words(Arena *arena, const Batch *batch, uint32_t row)
{
    Buffer text = { 0 };
    for (uint32_t column = 0; column + 1 < batch->width; column++) {
        Value value = vector_get(&batch->columns[column], row);
        buffer_append_string(&text, column ? ", " : "");
        format_value(&text, &value);
    }
    const char *words = arena_strdup(arena, buffer_string(&text));
    buffer_free(&text);
    return words;
}

static void note_ends(Arena *arena, const Batch *batch, const char **firsts, const char **labels)
{
    const int64_t *parts = batch->columns[batch->width - 1].values;
    for (uint32_t row = 0; row < batch->count; row++) {
        int64_t part = parts[row];
        if (!firsts[part])
            labels[part] = firsts[part] = values_in_words(arena, batch, row);
        else if (row + 1 == batch->count || parts[row + 1] != part)
            labels[part] = arena_printf(arena, "%s to %s", firsts[part], values_in_words(arena, batch, row));
    }
}

const char *const *label_parts(Arena *arena, const Job *ranking, const Dataset *rows, uint32_t part_count)
{
    const char **firsts = ARENA_NEW(arena, const char *, part_count);
    const char **labels = ARENA_NEW(arena, const char *, part_count);
    Arena scratch = { 0 };
    for (size_t i = 0; labels && i < rows->count; i++) {
        Batch batch;
        Error ignored; /* The output is in place by now, and only lacks its labels. */
        if (block_read(&rows->blocks[i], &ranking->output, &scratch, &batch, &ignored))
            note_ends(arena, &batch, firsts, labels);
        else
            labels = NULL;
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return labels;
}
