#include "runtime/window/pages.h"

#include "runtime/store/block.h"
#include "runtime/store/extent.h"

struct PageBuffer {
    PageBuffer *next_spare;
    Arena arena; /* Holds the columns and their long text. */
    Vector *columns;
    size_t charged;
};

static Page *page_at(const Pages *pages, int64_t number)
{
    return (Page *)pages->directory.data + (number - pages->first_page);
}

static int64_t page_limit(const Pages *pages)
{
    return pages->first_page + (int64_t)(pages->directory.size / sizeof(Page));
}

void pages_open(Pages *pages, const Schema *schema, TaskContext *task)
{
    *pages = (Pages){ .task = task, .writer.settings = task->settings };
    Type *types = ARENA_NEW(&pages->arena, Type, schema->count + BOUNDARY_KINDS);
    for (uint32_t i = 0; i < schema->count + BOUNDARY_KINDS; i++)
        types[i] = i < schema->count ? schema->types[i] : TYPE(TYPE_BOOL);
    pages->schema = (Schema){ .count = schema->count + BOUNDARY_KINDS, .types = types };
    for (size_t i = 0; i < LOADED_PAGES; i++)
        pages->loaded[i].number = NO_ROW;
}

void pages_close(Pages *pages)
{
    pages_restart(pages);
    for (PageBuffer *buffer = pages->spare; buffer; buffer = buffer->next_spare)
        arena_free(&buffer->arena);
    for (size_t i = 0; i < LOADED_PAGES; i++)
        arena_free(&pages->loaded[i].arena);
    buffer_free(&pages->directory);
    arena_free(&pages->arena);
}

static Vector *new_columns(const Schema *schema, Arena *arena)
{
    Vector *columns = ARENA_RAW(arena, Vector, schema->count);
    size_t row_bytes = 0;
    for (uint32_t i = 0; i < schema->count; i++)
        row_bytes += type_width(schema->types[i]);
    char *values = arena_alloc(arena, row_bytes * BATCH_ROWS);
    for (uint32_t i = 0; i < schema->count; i++) {
        columns[i] = (Vector){ .type = schema->types[i], .values = values };
        values += type_width(schema->types[i]) * BATCH_ROWS;
    }
    return columns;
}

static void start_page(Pages *pages)
{
    PageBuffer *buffer = pages->spare ? pages->spare : ARENA_NEW(&pages->arena, PageBuffer, 1);
    pages->spare = buffer->next_spare;
    buffer->columns = new_columns(&pages->schema, &buffer->arena);
    buffer->charged = 0;
    buffer_append(&pages->directory, &(Page){ .columns = buffer->columns, .buffer = buffer }, sizeof(Page));
}

static void release_buffer(Pages *pages, Page *page)
{
    PageBuffer *buffer = page->buffer;
    if (!buffer)
        return;
    pages->held_bytes -= buffer->charged;
    arena_reset(&buffer->arena);
    buffer->next_spare = pages->spare;
    pages->spare = buffer;
    page->buffer = NULL;
    page->columns = NULL;
}

/* Copies `count` rows of `source` to row `at` of a vector of `capacity` rows. */
static void copy_rows(Arena *arena, Vector *target, size_t capacity, size_t at, Vector source, size_t count)
{
    memcpy(vector_at(target, at), source.values, count * type_width(source.type));
    if (source.nulls)
        memcpy(vector_make_nulls(arena, target, (uint32_t)capacity) + at, source.nulls, count);
    if (type_storage(source.type) != STORAGE_TEXT)
        return;
    Text *texts = vector_at(target, at);
    for (size_t i = 0; i < count; i++)
        if (text_is_long(&texts[i]))
            texts[i] = text_keep(arena, &texts[i]);
}

void pages_append(Pages *pages, const Batch *batch, const uint8_t *const marks[BOUNDARY_KINDS],
                  uint32_t first, uint32_t count)
{
    uint32_t at = place_in_page(pages->end);
    if (at == 0)
        start_page(pages);
    Page *page = page_at(pages, page_of(pages->end));
    PageBuffer *buffer = page->buffer;
    for (uint32_t i = 0; i < pages_mark_column(pages, 0); i++)
        copy_rows(&buffer->arena, &buffer->columns[i], BATCH_ROWS, at,
                  vector_slice(&batch->columns[i], first), count);
    for (Boundary boundary = 0; boundary < BOUNDARY_KINDS; boundary++) {
        memcpy(vector_at(&buffer->columns[pages_mark_column(pages, boundary)], at), marks[boundary] + first,
               count);
        page->marks[boundary] += rows_flagged(marks[boundary] + first, count);
    }
    const uint8_t *starts = marks[BOUNDARY_PARTITION] + first, *latest = memrchr(starts, 1, count);
    if (latest)
        pages->complete = pages->end + (latest - starts);
    pages->end += count;
    pages->held_bytes += buffer->arena.size - buffer->charged;
    buffer->charged = buffer->arena.size;
}

bool pages_spill(Pages *pages, Error *err)
{
    Page *page = page_at(pages, page_of(pages->end - 1));
    Batch rows = { BATCH_ROWS, pages->schema.count, page->buffer->columns };
    page->first_block = (uint32_t)pages->spilled.count;
    if (!dataset_append(&pages->spilled, &pages->writer, &rows, err))
        return false;
    release_buffer(pages, page);
    return true;
}

bool pages_spill_if_short(Pages *pages, Error *err)
{
    return pages->held_bytes <= pages->task->memory / 2 ||
           page_limit(pages) - pages->first_page <= PAGES_ALWAYS_HELD || pages_spill(pages, err);
}

void pages_borrow(Pages *pages, const Dataset *rows, const Pages *lender)
{
    pages->lender = lender;
    pages->complete = pages->end = lender->end;
    dataset_share(&pages->spilled, rows);
    buffer_append(&pages->directory, lender->directory.data, lender->directory.size);
    uint32_t block = 0, row = 0;
    for (int64_t number = 0; number < page_limit(pages); number++, row += BATCH_ROWS) {
        while (row >= rows->blocks[block].rows)
            row -= rows->blocks[block++].rows;
        Page *page = page_at(pages, number);
        page->columns = NULL;
        page->buffer = NULL;
        page->first_block = block;
        page->first_row = row;
    }
}

static void clear_spilled(Pages *pages)
{
    block_writer_close(&pages->writer);
    pages->task->counters.spilled_bytes += pages->writer.spilled_bytes;
    pages->writer = (BlockWriter){ .settings = pages->task->settings };
    dataset_clear(&pages->spilled);
}

void pages_drop_before(Pages *pages, int64_t row)
{
    int64_t first = page_of(row), limit = page_limit(pages);
    if (first <= pages->first_page)
        return;
    bool any_spilled = false;
    for (int64_t number = pages->first_page; number < limit; number++) {
        if (number < first)
            release_buffer(pages, page_at(pages, number));
        else
            any_spilled |= !page_at(pages, number)->buffer;
    }
    pages->directory.size = (size_t)(limit - first) * sizeof(Page);
    memmove(pages->directory.data, page_at(pages, first), pages->directory.size);
    pages->first_page = first;
    if (pages->spilled.count && !any_spilled)
        clear_spilled(pages);
}

void pages_restart(Pages *pages)
{
    pages->complete = pages->end = page_limit(pages) * BATCH_ROWS;
    pages_drop_before(pages, pages->end);
}

static const Vector *blank_columns(const Schema *schema, Arena *arena)
{
    Vector *columns = new_columns(schema, arena);
    for (uint32_t i = 0; i < schema->count; i++)
        memset(columns[i].values, 0, type_width(columns[i].type) * BATCH_ROWS);
    return columns;
}

/* Decodes the first `width` columns of one of the pages in the dataset. */
static bool decode_page(const Pages *pages, int64_t number, uint32_t width, Vector *columns, Arena *arena,
                        Error *err)
{
    const Page *page = page_at(pages, number);
    Batch rows = { 0, width, columns };
    for (uint32_t i = 0; i < width; i++)
        columns[i] = vector_new(arena, pages->schema.types[i], BATCH_ROWS);
    uint32_t count = (uint32_t)MIN(pages->end - number * BATCH_ROWS, BATCH_ROWS), first = page->first_row;
    for (const Block *block = &pages->spilled.blocks[page->first_block]; rows.count < count;
         block++, first = 0) {
        const char *bytes = block_bytes(block, arena, err);
        if (!bytes)
            return false;
        uint32_t taken = MIN(block->rows - first, count - rows.count);
        block_decode((BlockRows){ bytes, block->rows, first, taken, NULL }, &rows, BATCH_ROWS, arena);
    }
    return true;
}

/* Returns NULL on failure. */
static const Vector *read_page(Pages *pages, int64_t number, Arena *arena)
{
    const Pages *lender = pages->lender;
    Vector *columns = ARENA_RAW(arena, Vector, pages->schema.count);
    uint32_t own = lender ? pages_mark_column(pages, 0) : pages->schema.count;
    bool ok = decode_page(pages, number, own, columns, arena, &pages->fault);
    if (lender && page_at(lender, number)->columns)
        memcpy(columns + own, page_at(lender, number)->columns, BOUNDARY_KINDS * sizeof(Vector));
    else if (lender)
        ok = ok && decode_page(lender, number, BOUNDARY_KINDS, columns + own, arena, &pages->fault);
    return ok ? columns : NULL;
}

const Vector *pages_load(Pages *pages, int64_t number)
{
    LoadedPage *slot = &pages->loaded[pages->next_loaded++ % LOADED_PAGES];
    if (slot->number == pages->pinned)
        slot = &pages->loaded[pages->next_loaded++ % LOADED_PAGES];
    if (slot->number >= pages->first_page)
        page_at(pages, slot->number)->columns = NULL;
    slot->number = number;
    arena_reset(&slot->arena);
    Page *page = page_at(pages, number);
    const Vector *columns = pages->fault.kind == ERR_NONE ? read_page(pages, number, &slot->arena) : NULL;
    page->columns = columns ? columns : blank_columns(&pages->schema, &slot->arena);
    return page->columns;
}

static const uint8_t *marks_from(Pages *pages, Boundary boundary, int64_t row)
{
    return vector_at(&pages_columns(pages, row)[pages_mark_column(pages, boundary)], place_in_page(row));
}

int64_t pages_next_mark(Pages *pages, Boundary boundary, int64_t row)
{
    for (; row < pages->complete; row = page_end(row)) {
        if (!page_at(pages, page_of(row))->marks[boundary])
            continue;
        const uint8_t *marks = marks_from(pages, boundary, row);
        const uint8_t *found = memchr(marks, 1, (size_t)(MIN(page_end(row), pages->complete) - row));
        if (found)
            return row + (found - marks);
    }
    return pages->complete;
}

int64_t pages_previous_mark(Pages *pages, Boundary boundary, int64_t row)
{
    for (int64_t start; row > 0; row = start) {
        start = page_of(row - 1) * BATCH_ROWS;
        if (!page_at(pages, page_of(start))->marks[boundary])
            continue;
        const uint8_t *marks = marks_from(pages, boundary, start);
        const uint8_t *found = memrchr(marks, 1, (size_t)(row - start));
        if (found)
            return start + (found - marks);
    }
    return 0;
}

int64_t pages_count_marks(Pages *pages, Boundary boundary, int64_t start, int64_t end)
{
    int64_t count = rows_flagged(marks_from(pages, boundary, start), (uint32_t)(page_end(start) - start));
    for (int64_t number = page_of(start) + 1; number < page_of(end); number++)
        count += page_at(pages, number)->marks[boundary];
    return count;
}

static ALWAYS_INLINE void gather_as(size_t width, Pages *pages, uint32_t column, const int64_t *rows,
                                    uint32_t count, Vector *result, Arena *text_arena)
{
    int64_t stand_in = pages->pinned * BATCH_ROWS; /* Read in place of NO_ROW, to spare a branch. */
    char *values = result->values;
    uint8_t *nulls = result->nulls;
    for (size_t i = 0; i < count; i++) {
        int64_t row = rows[i] + ((stand_in - NO_ROW) & -(int64_t)(rows[i] == NO_ROW));
        const Vector *source = &pages_columns(pages, row)[column];
        memcpy(values + i * width, (const char *)source->values + place_in_page(row) * width, width);
        nulls[i] = (rows[i] == NO_ROW) | vector_is_null(source, place_in_page(row));
        if (text_arena)
            ((Text *)values)[i] = text_keep(text_arena, (Text *)values + i);
    }
}

Vector pages_gather(Pages *pages, uint32_t column, const int64_t *rows, uint32_t count, Arena *scratch)
{
    Vector result = vector_new(scratch, pages->schema.types[column], count);
    result.nulls = arena_alloc(scratch, count);
    bool text_may_vanish = pages->spilled.count && type_storage(result.type) == STORAGE_TEXT;
    if (type_width(result.type) == 8)
        gather_as(8, pages, column, rows, count, &result, NULL);
    else if (type_width(result.type) == 16)
        gather_as(16, pages, column, rows, count, &result, text_may_vanish ? scratch : NULL);
    else
        gather_as(1, pages, column, rows, count, &result, NULL);
    return result;
}

Vector pages_copy(Pages *pages, uint32_t column, int64_t start, int64_t end, Arena *arena)
{
    Vector copy = vector_new(arena, pages->schema.types[column], (uint32_t)(end - start));
    for (int64_t row = start; row < end; row = page_end(row))
        copy_rows(arena, &copy, (size_t)(end - start), (size_t)(row - start),
                  vector_slice(&pages_columns(pages, row)[column], place_in_page(row)),
                  (size_t)(MIN(page_end(row), end) - row));
    return copy;
}
