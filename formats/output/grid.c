#include "formats/output/grid.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/digits.h"
#include "base/display.h"
#include "formats/output/spool.h"

#define MOST_ROWS_SHOWN 100
#define ROWS_AT_EACH_END 20
#define NARROWEST_CUT 20 /* A table that is too wide even so is drawn in bands. */
#define CELL_MARGIN 3
#define DRAWN_BYTES (256 * KIB)
#define ELLIPSIS "…"

typedef struct GridColumn {
    size_t width;
    bool has_text; /* Otherwise it holds only numbers, and is aligned to the right. */
} GridColumn;

struct Grid {
    const RowFormat *format;
    bool for_terminal;
    uint64_t rows;
    uint32_t band_start, band_end; /* The columns being drawn, beside the first. */
    Spool spool;
    Buffer kept; /* For a terminal, the rows to show. For a spool, a row that its replay has cut. */
    Buffer drawn;
    Outlet *outlet;
    GridColumn columns[];
};

Grid *grid_new(const RowFormat *format, const Settings *settings, bool for_terminal)
{
    Grid *grid = memory_zalloc(sizeof(Grid) + format->schema.count * sizeof(GridColumn));
    grid->format = format;
    grid->for_terminal = for_terminal;
    grid->spool = spool_new(settings);
    buffer_reserve(&grid->kept, 0);
    return grid;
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

static void measure_rows(Grid *grid, const char *at, size_t size, bool is_header)
{
    const Schema *schema = &grid->format->schema;
    for (const char *end = at + size; at < end;) {
        for (uint32_t i = 0; i < schema->count; i++) {
            GridColumn *column = &grid->columns[i];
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

bool grid_add(Grid *grid, const char *bytes, size_t size, uint64_t rows, Error *err)
{
    grid->rows += rows;
    if (!grid->for_terminal) {
        measure_rows(grid, bytes, size, false);
        return spool_add(&grid->spool, bytes, size, err);
    }
    buffer_append(&grid->kept, bytes, size);
    if (grid->rows > MOST_ROWS_SHOWN)
        drop_middle_rows(&grid->kept);
    return true;
}

static size_t cut_width(const GridColumn *column, size_t widest)
{
    return column->has_text ? MIN(column->width, widest) : column->width;
}

static size_t total_width(const Grid *grid, size_t widest)
{
    size_t total = 1;
    for (uint32_t i = 0; i < grid->format->schema.count; i++)
        total += cut_width(&grid->columns[i], widest) + CELL_MARGIN;
    return total;
}

/* Narrows the widest columns so that the table fits, or else so that each fits beside the first. A number is
 * never cut, nor is a lone column. Returns the window's width. */
static size_t fit_terminal(Grid *grid)
{
    struct winsize size;
    uint32_t count = grid->format->schema.count;
    if (count < 2 || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col < 3 * NARROWEST_CUT)
        return SIZE_MAX;
    size_t widest = size.ws_col;
    if (total_width(grid, NARROWEST_CUT) > size.ws_col) {
        grid->columns[0].width = cut_width(&grid->columns[0], size.ws_col / 3);
        widest -= MIN(grid->columns[0].width, size.ws_col / 2) + 2 * (size_t)CELL_MARGIN + 1;
    } else {
        while (total_width(grid, widest) > size.ws_col)
            widest--;
    }
    for (uint32_t i = 0; i < count; i++)
        grid->columns[i].width = cut_width(&grid->columns[i], widest);
    return size.ws_col;
}

/* Moves on to as many of the next columns as fit, and at least one. */
static void next_band(Grid *grid, size_t window)
{
    size_t used = grid->columns[0].width + CELL_MARGIN + 1;
    grid->band_start = grid->band_end = MAX(grid->band_end, 1);
    for (; grid->band_end < grid->format->schema.count; grid->band_end++) {
        used += grid->columns[grid->band_end].width + CELL_MARGIN;
        if (used > window && grid->band_end > grid->band_start)
            return;
    }
}

static bool is_in_band(const Grid *grid, uint32_t column)
{
    return column == 0 || (column >= grid->band_start && column < grid->band_end);
}

static void draw_rule(Grid *grid, const char *left, const char *cross, const char *right)
{
    for (uint32_t i = 0; i < grid->format->schema.count; i++) {
        if (!is_in_band(grid, i))
            continue;
        buffer_append_string(&grid->drawn, i ? cross : left);
        for (size_t n = 0; n < grid->columns[i].width + CELL_MARGIN - 1; n++)
            buffer_append_string(&grid->drawn, "─");
    }
    buffer_printf(&grid->drawn, "%s\n", right);
}

static void draw_cell(Buffer *out, const GridColumn *column, Cell cell)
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

static bool flush_drawn(Grid *grid, Error *err)
{
    size_t size = grid->drawn.size;
    grid->drawn.size = 0;
    return cancel_check(err) && outlet_write(grid->outlet, grid->drawn.data, size, err);
}

static void end_row(Grid *grid)
{
    buffer_append_string(&grid->drawn, "│\n");
}

static bool draw_rows(Grid *grid, const char *at, size_t size, Error *err)
{
    for (const char *end = at + size; at < end;) {
        for (uint32_t i = 0; i < grid->format->schema.count; i++) {
            Cell cell = take_cell(&at);
            if (is_in_band(grid, i))
                draw_cell(&grid->drawn, &grid->columns[i], cell);
        }
        end_row(grid);
        if (grid->drawn.size >= DRAWN_BYTES && !flush_drawn(grid, err))
            return false;
    }
    return true;
}

static bool draw_spooled(void *context, const char *bytes, size_t size, Error *err)
{
    Grid *grid = context;
    const char *last = memrchr(bytes, '\n', size);
    size_t whole = last ? (size_t)(last + 1 - bytes) : 0;
    if (whole) {
        buffer_append(&grid->kept, bytes, whole);
        if (!draw_rows(grid, grid->kept.data, grid->kept.size, err))
            return false;
        grid->kept.size = 0;
    }
    buffer_append(&grid->kept, bytes + whole, size - whole);
    return true;
}

static bool draw_kept(Grid *grid, Error *err)
{
    const Buffer *kept = &grid->kept;
    if (grid->rows <= MOST_ROWS_SHOWN)
        return draw_rows(grid, kept->data, kept->size, err);
    size_t head = size_of_first_rows(kept);
    if (!draw_rows(grid, kept->data, head, err))
        return false;
    for (uint32_t i = 0; i < grid->format->schema.count; i++)
        if (is_in_band(grid, i))
            draw_cell(&grid->drawn, &grid->columns[i], (Cell){ ELLIPSIS, strlen(ELLIPSIS), 1 });
    end_row(grid);
    return draw_rows(grid, kept->data + head, kept->size - head, err);
}

static bool draw_band(Grid *grid, Error *err)
{
    const Text *header = &grid->format->header;
    draw_rule(grid, "┌", "┬", "┐");
    if (!draw_rows(grid, text_data(header), text_length(header), err))
        return false;
    if (text_length(header) && grid->rows)
        draw_rule(grid, "├", "┼", "┤");
    if (!(grid->for_terminal ? draw_kept(grid, err) : spool_replay(&grid->spool, draw_spooled, grid, err)))
        return false;
    draw_rule(grid, "└", "┴", "┘");
    return true;
}

bool grid_draw(Grid *grid, Outlet *outlet, Error *err)
{
    const Text *header = &grid->format->header;
    grid->outlet = outlet;
    for (uint32_t i = 0; i < grid->format->schema.count; i++)
        grid->columns[i].width = MAX(grid->columns[i].width, 1);
    measure_rows(grid, text_data(header), text_length(header), true);
    measure_rows(grid, grid->kept.data, grid->kept.size, false);
    size_t window = grid->for_terminal ? fit_terminal(grid) : SIZE_MAX;
    do {
        next_band(grid, window);
        if (!draw_band(grid, err))
            return false;
    } while (grid->band_end < grid->format->schema.count);
    if (grid->for_terminal && grid->rows > MOST_ROWS_SHOWN)
        buffer_printf(&grid->drawn,
                      "%" PRIu64 " rows, %d shown. For all of them, use -o FILE, -O tsv or a pipe.\n",
                      grid->rows, 2 * ROWS_AT_EACH_END);
    return flush_drawn(grid, err);
}

void grid_free(Grid *grid)
{
    if (!grid)
        return;
    spool_free(&grid->spool);
    buffer_free(&grid->kept);
    buffer_free(&grid->drawn);
    memory_free(grid);
}
