/* formats/scan/window.c: reads pieces, and finds where a range's records begin. */
#include "formats/scan/window.h"

#include "formats/scan/boundary.h"
#include "formats/scan/kernels.h"

#define PIECE_SIZE_MIN (256 * KIB)
#define PIECE_SIZE_MAX (2 * MIB)
#define RECORDS_PER_PIECE 256
#define OVERSHOOT KIB /* Read past a range's end, for the record that straddles it. */
#define LOOK_BACK_MIN (2 * KIB)
#define LOOK_BACK_MAX (64 * KIB)
#define REOPEN_FROM (64 * KIB) /* Opening again shows a replaced file, but would dominate smaller ranges. */

/* Room for `size` bytes and their margins. The buffer keeps its contents, but may move. */
static char *make_room(Window *window, size_t size)
{
    Buffer *buffer = &window->chunk.buffer;
    size_t needed = size + 2 * (size_t)TEXT_MARGIN + BLOCK_BYTES;
    if (needed > buffer->capacity) {
        buffer->data = memory_resize(buffer->data, needed);
        buffer->capacity = needed;
    }
    return buffer->data + TEXT_MARGIN;
}

static void hold(Window *window, const char *text, size_t size, bool is_last)
{
    window->at = text;
    window->end = text + size;
    window->is_last = is_last;
}

void window_open_chunk(Window *window, const Chunk *chunk)
{
    hold(window, chunk->text, chunk->size, true);
    window->offset = 0;
    window->stop = UINT64_MAX;
}

/* Starts on a plain file with nothing in hand. */
static void aim(Window *window, uint64_t offset, uint64_t stop, uint64_t data_end)
{
    hold(window, make_room(window, 0), 0, offset >= data_end);
    window->offset = offset;
    window->stop = stop;
    window->data_end = data_end;
}

/* Leaves *first at the range's end if no record seems to start in it. */
static bool guess_first(Window *window, const FileShape *shape, const Split *split, uint64_t *first,
                        Error *err)
{
    uint64_t length = split->end - split->start;
    uint64_t look_back = shape->layout.quote ? MIN(MAX(length, LOOK_BACK_MIN), LOOK_BACK_MAX) : 1;
    uint64_t from = split->start - MIN(look_back, split->start - shape->data_start);
    for (uint64_t ahead = OVERSHOOT;; ahead *= 8) {
        size_t size = (size_t)(split->start + MIN(ahead, length) - from);
        char *text = make_room(window, size);
        if (!plain_file_read(&window->file, text, size, from, err))
            return false;
        size_t found = guess_record_start(&shape->layout, text, (size_t)(split->start - from), size);
        *first = found == SIZE_MAX ? split->end : from + found;
        if (found != SIZE_MAX || ahead >= length)
            return true;
    }
}

bool window_open_range(Window *window, const Scan *scan, const Split *split, Error *err)
{
    const ScanFile *file = &scan->files[split->file];
    const char *path = scan->source->files[file->index].path;
    if (window->file.path != path || split->end - split->start >= REOPEN_FROM) {
        file_close(&window->file);
        if (!plain_file_open(&window->file, path, &file->version, err)) {
            window->file = WINDOW_CLOSED.file;
            return false;
        }
    }
    uint64_t first = split->start;
    if (!split->first_line && !guess_first(window, file->shape, split, &first, err))
        return false;
    aim(window, first, split->end, file->shape->data_end);
    return true;
}

/* Reads the first piece, which for a small file is all of it, and finds the shape from that. */
static bool open_head(Window *window, const Scan *scan, const ScanFile *file, Arena *arena, FileShape *shape,
                      Error *err)
{
    const char *path = scan->source->files[file->index].path;
    size_t size = (size_t)MIN(file->version.info.size, PIECE_SIZE_MIN);
    char *head = make_room(window, size);
    if (!plain_file_open(&window->file, path, &file->version, err) ||
        !plain_file_read(&window->file, head, size, 0, err) ||
        !source_file_shape(scan->source, file->index, head, size, file->version.info.size, arena, shape, err))
        return false;
    if (!shape->is_plain)
        return true;
    aim(window, shape->data_start, shape->data_end, shape->data_end);
    if (shape->data_start < MIN(size, shape->data_end))
        hold(window, head + shape->data_start, MIN(size, shape->data_end) - shape->data_start,
             size >= shape->data_end);
    return true;
}

bool window_open_file(Window *window, const Scan *scan, const ScanFile *file, Arena *arena, FileShape *shape,
                      Error *err)
{
    file_close(&window->file);
    window->file = WINDOW_CLOSED.file;
    if (file->shape && !file->shape->is_plain)
        *shape = *file->shape;
    else if (!open_head(window, scan, file, arena, shape, err))
        return false;
    if (shape->is_plain)
        return true;
    aim(window, 0, UINT64_MAX, 0);
    window->chunker = chunker_open(scan->source, file->index, &file->version, shape, shape->data_start, 1,
                                   &scan->interrupted, err);
    return window->chunker != NULL;
}

static bool next_chunk(Window *window, size_t size, Error *err)
{
    if (!chunker_next(window->chunker, size, &window->chunk, err))
        return false;
    hold(window, window->chunk.text, window->chunk.size, true);
    if (window->chunk.is_last)
        window_close(window);
    return true;
}

bool window_refill(Window *window, Error *err)
{
    size_t piece_size = MAX(window->piece_size, PIECE_SIZE_MIN);
    if (window->chunker)
        return next_chunk(window, piece_size, err);
    size_t kept = window_size(window), kept_at = (size_t)(window->at - window->chunk.buffer.data);
    uint64_t from = window->offset + kept;
    uint64_t size = MIN(piece_size, window->stop - MIN(from, window->stop) + OVERSHOOT);
    /* Doubling keeps the work on a long record linear. */
    size = MAX(size, MIN(kept, MAX_RECORD_BYTES + 1 - kept));
    size = MIN(size, window->data_end - from);
    char *text = make_room(window, kept + size);
    /* The kernel copies fastest between addresses that are aligned alike. */
    text += (window->offset - (uintptr_t)text) % BLOCK_BYTES;
    memmove(text, window->chunk.buffer.data + kept_at, kept);
    hold(window, text, kept + size, from + size == window->data_end);
    return plain_file_read(&window->file, text + kept, size, from, err);
}

void window_expect_records(Window *window, size_t record_size)
{
    window->piece_size = MIN(record_size * RECORDS_PER_PIECE, PIECE_SIZE_MAX);
}

void window_close(Window *window)
{
    chunker_close(window->chunker);
    window->chunker = NULL;
}

void window_free(Window *window)
{
    window_close(window);
    file_close(&window->file);
    buffer_free(&window->chunk.buffer);
}
