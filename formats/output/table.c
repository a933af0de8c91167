#include "formats/output/table.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/digits.h"
#include "base/display.h"
#include "formats/output/spool.h"

#define MOST_ROWS_SHOWN 100
#define ROWS_AT_EACH_END 20
#define NARROWEST_CUT 20 /* A table that is too wide even so is left to wrap. */
#define CELL_MARGIN 3
#define DRAWN_BYTES (256 * KIB)
#define ELLIPSIS "…"

typedef struct TableColumn {
    size_t width;
    bool has_text; /* Otherwise it holds only numbers, and is aligned to the right. */
} TableColumn;

struct Table {
    const RowFormat *format;
    bool for_terminal;
    uint64_t rows;
    Spool spool;
    Buffer kept; /* For a terminal, the rows to show. For a spool, a row that its replay has cut. */
    Buffer drawn;
    Outlet *outlet;
    TableColumn columns[];
};

Table *table_new(const RowFormat *format, const Settings *settings, bool for_terminal)
{
    Table *table = memory_zalloc(sizeof(Table) + format->schema.count * sizeof(TableColumn));
    table->format = format;
    table->for_terminal = for_terminal;
    table->spool = spool_new(settings);
    buffer_reserve(&table->kept, 0);
    return table;
}

typedef struct Cell {
    const char *text;
    size_t length, width;
} Cell;

/* Takes a cell and the tab or line feed that ends it. */
static Cell take_cell(const char **at)
{
    const char *end = *at;
    unsigned char bits = 0;
    for (; (unsigned char)*end >= ' '; end++)
        bits |= (unsigned char)*end;
    Cell cell = { *at, (size_t)(end - *at), (size_t)(end - *at) };
    if (bits & 0x80)
        cell.width = display_width(cell.text, cell.length);
    *at = end + 1;
    return cell;
}

/* Going by looks, because a column that is copied as it was read has no type. */
static bool is_number_or_null(Cell cell)
{
    for (size_t i = 0; i < cell.length; i++) {
        char c = cell.text[i];
        if (!is_digit(c) && c != '.' && c != ',' && !(i == 0 && c == '-'))
            return cell.length == 4 && !memcmp(cell.text, "NULL", 4);
    }
    return true;
}

static void measure_rows(Table *table, const char *at, size_t size, bool is_header)
{
    const Schema *schema = &table->format->schema;
    for (const char *end = at + size; at < end;) {
        for (uint32_t i = 0; i < schema->count; i++) {
            TableColumn *column = &table->columns[i];
            Cell cell = take_cell(&at);
            column->width = MAX(column->width, cell.width);
            if (!is_header && !column->has_text && !type_is_number(schema->types[i]))
                column->has_text = !is_number_or_null(cell);
        }
    }
}

static size_t size_of_first_rows(const Buffer *rows)
{
    const char *at = rows->data;
    for (int i = 0; i < ROWS_AT_EACH_END; i++)
        at = (const char *)rawmemchr(at, '\n') + 1;
    return (size_t)(at - rows->data);
}

static void drop_middle_rows(Buffer *rows)
{
    size_t head = size_of_first_rows(rows), tail = rows->size;
    for (int i = 0; i < ROWS_AT_EACH_END; i++)
        tail = (size_t)((const char *)memrchr(rows->data, '\n', tail - 1) + 1 - rows->data);
    memmove(rows->data + head, rows->data + tail, rows->size - tail);
    rows->size -= tail - head;
}

bool table_add(Table *table, const char *bytes, size_t size, uint64_t rows, Error *err)
{
    table->rows += rows;
    if (!table->for_terminal) {
        measure_rows(table, bytes, size, false);
        return spool_add(&table->spool, bytes, size, err);
    }
    buffer_append(&table->kept, bytes, size);
    if (table->rows > MOST_ROWS_SHOWN)
        drop_middle_rows(&table->kept);
    return true;
}

static size_t cut_width(const TableColumn *column, size_t widest)
{
    return column->has_text ? MIN(column->width, widest) : column->width;
}

static size_t total_width(const Table *table, size_t widest)
{
    size_t total = 1;
    for (uint32_t i = 0; i < table->format->schema.count; i++)
        total += cut_width(&table->columns[i], widest) + CELL_MARGIN;
    return total;
}

/* Narrows the widest columns, if that makes the table fit. A number is never cut, nor is a lone column. */
static void fit_terminal(Table *table)
{
    struct winsize size;
    uint32_t count = table->format->schema.count;
    if (count < 2 || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 ||
        total_width(table, NARROWEST_CUT) > size.ws_col)
        return;
    size_t widest = size.ws_col;
    while (total_width(table, widest) > size.ws_col)
        widest--;
    for (uint32_t i = 0; i < count; i++)
        table->columns[i].width = cut_width(&table->columns[i], widest);
}

static void draw_rule(Table *table, const char *left, const char *cross, const char *right)
{
    for (uint32_t i = 0; i < table->format->schema.count; i++) {
        buffer_append_string(&table->drawn, i ? cross : left);
        for (size_t n = 0; n < table->columns[i].width + CELL_MARGIN - 1; n++)
            buffer_append_string(&table->drawn, "─");
    }
    buffer_printf(&table->drawn, "%s\n", right);
}

static void draw_cell(Buffer *out, const TableColumn *column, Cell cell)
{
    static const char edge[] = "│ ";
    bool is_cut = cell.width > column->width;
    if (is_cut) {
        cell.length = display_fit(cell.text, cell.length, column->width - 1);
        cell.width = display_width(cell.text, cell.length) + 1;
    }
    size_t padding = column->width - cell.width, size = cell.length + (is_cut ? strlen(ELLIPSIS) : 0);
    char *at = mempcpy(buffer_reserve(out, sizeof edge + size + padding), edge, strlen(edge));
    memset(at, ' ', size + padding + 1);
    at = mempcpy(at + (column->has_text ? 0 : padding), cell.text, cell.length);
    if (is_cut)
        memcpy(at, ELLIPSIS, size - cell.length);
    out->size += strlen(edge) + size + padding + 1;
}

static bool flush_drawn(Table *table, Error *err)
{
    size_t size = table->drawn.size;
    table->drawn.size = 0;
    return cancel_check(err) && outlet_write(table->outlet, table->drawn.data, size, err);
}

static void end_row(Table *table)
{
    buffer_append_string(&table->drawn, "│\n");
}

static bool draw_rows(Table *table, const char *at, size_t size, Error *err)
{
    for (const char *end = at + size; at < end;) {
        for (uint32_t i = 0; i < table->format->schema.count; i++)
            draw_cell(&table->drawn, &table->columns[i], take_cell(&at));
        end_row(table);
        if (table->drawn.size >= DRAWN_BYTES && !flush_drawn(table, err))
            return false;
    }
    return true;
}

static bool draw_spooled(void *context, const char *bytes, size_t size, Error *err)
{
    Table *table = context;
    const char *last = memrchr(bytes, '\n', size);
    size_t whole = last ? (size_t)(last + 1 - bytes) : 0;
    if (whole) {
        buffer_append(&table->kept, bytes, whole);
        if (!draw_rows(table, table->kept.data, table->kept.size, err))
            return false;
        table->kept.size = 0;
    }
    buffer_append(&table->kept, bytes + whole, size - whole);
    return true;
}

static bool draw_kept(Table *table, Error *err)
{
    const Buffer *kept = &table->kept;
    if (table->rows <= MOST_ROWS_SHOWN)
        return draw_rows(table, kept->data, kept->size, err);
    size_t head = size_of_first_rows(kept);
    if (!draw_rows(table, kept->data, head, err))
        return false;
    for (uint32_t i = 0; i < table->format->schema.count; i++)
        draw_cell(&table->drawn, &table->columns[i], (Cell){ ELLIPSIS, strlen(ELLIPSIS), 1 });
    end_row(table);
    return draw_rows(table, kept->data + head, kept->size - head, err);
}

bool table_draw(Table *table, Outlet *outlet, Error *err)
{
    const Text *header = &table->format->header;
    table->outlet = outlet;
    for (uint32_t i = 0; i < table->format->schema.count; i++)
        table->columns[i].width = MAX(table->columns[i].width, 1);
    measure_rows(table, text_data(header), text_length(header), true);
    measure_rows(table, table->kept.data, table->kept.size, false);
    if (table->for_terminal)
        fit_terminal(table);

    draw_rule(table, "┌", "┬", "┐");
    if (!draw_rows(table, text_data(header), text_length(header), err))
        return false;
    if (text_length(header) && table->rows)
        draw_rule(table, "├", "┼", "┤");
    if (!(table->for_terminal ? draw_kept(table, err)
                              : spool_replay(&table->spool, draw_spooled, table, err)))
        return false;
    draw_rule(table, "└", "┴", "┘");
    if (table->for_terminal && table->rows > MOST_ROWS_SHOWN)
        buffer_printf(&table->drawn,
                      "%" PRIu64 " rows, %d shown. For all of them, use -o FILE, -O tsv or a pipe.\n",
                      table->rows, 2 * ROWS_AT_EACH_END);
    return flush_drawn(table, err);
}

void table_free(Table *table)
{
    if (!table)
        return;
    spool_free(&table->spool);
    buffer_free(&table->kept);
    buffer_free(&table->drawn);
    memory_free(table);
}
