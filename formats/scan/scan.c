/* formats/scan/scan.c: makes splits, and joins their outcomes in order.
 *
 * Small files are grouped and left unopened. A larger one is cut into ranges if it is plain. A stream is cut
 * into chunks as it is read, and so is a plain file once guessing has failed or when lines are numbered. */
#include "formats/scan/split.h"

#include "formats/scan/bytes.h"

#define SPLIT_SIZE_MIN (256 * KIB)
#define SPLIT_SIZE_MAX (4 * MIB)
#define SPLITS_PER_THREAD 8
#define CHUNK_SIZE_USUAL MIB
#define CHUNK_SIZE_MAX (64 * MIB)
#define FILE_COST (16 * KIB) /* Opening a file takes about as long as reading this much. */

static void choose_columns(Scan *scan, const ScanColumn *columns, uint32_t count)
{
    const Source *source = scan->source;
    scan->columns = ARENA_NEW(&scan->arena, ScanColumn, count + source->column_count);
    bool *parsed = ARENA_NEW(&scan->arena, bool, source->column_count);
    for (uint32_t i = 0; i < count; i++) {
        scan->columns[scan->column_count++] = columns[i];
        parsed[columns[i].index] |= !columns[i].verbatim;
        scan->counts_lines |= source->columns[columns[i].index].origin == COLUMN_LINE_NUMBER;
    }
    /* Which rows are skipped must not depend on which columns a query names. */
    for (uint32_t i = 0; source->request.skip_bad_rows && i < source->column_count; i++) {
        if (!parsed[i] && column_can_reject_rows(source, &source->columns[i]))
            scan->columns[scan->column_count++] = (ScanColumn){ .index = i };
    }
}

Scan *scan_open(Source *source, const uint32_t *files, uint32_t file_count, const ScanColumn *columns,
                uint32_t column_count, const Settings *settings)
{
    Scan *scan = MEMORY_NEW(Scan, 1);
    scan->source = source;
    scan->threads = MAX(settings->threads, 1);
    choose_columns(scan, columns, column_count);
    scan->exact = scan->counts_lines;
    scan->file_count = file_count;
    scan->files = ARENA_NEW(&scan->arena, ScanFile, file_count);
    for (uint32_t i = 0; i < file_count; i++) {
        scan->files[i] = (ScanFile){ .index = files[i], .version.info = source->files[files[i]].info };
        /* A pipe that has been read on could not go back to a missed guess. */
        scan->exact |= scan->files[i].version.info.kind == FILE_STREAM;
    }
    double share =
        source->bytes * file_count / MAX(source->file_count, 1) / scan->threads / SPLITS_PER_THREAD;
    size_t default_size = (size_t)MAX(MIN(share, (double)SPLIT_SIZE_MAX), (double)SPLIT_SIZE_MIN);
    scan->split_size = settings->split_size ? settings->split_size : default_size;
    scan->chunk_size = MIN(scan->split_size, settings->split_size ? CHUNK_SIZE_MAX : CHUNK_SIZE_USUAL);
    scan->pool = MEMORY_NEW(ChunkPool, 1);
    pthread_mutex_init(&scan->pool->lock, NULL);
    return scan;
}

void scan_allow_large_splits(Scan *scan)
{
    for (uint32_t i = 0; scan->threads > 1 && i < scan->file_count; i++)
        scan->largest_whole_file += scan->files[i].version.info.size / scan->threads;
}

static Split *split_new(SplitKind kind, uint32_t file)
{
    Split *split = MEMORY_NEW(Split, 1);
    split->kind = kind;
    split->file = file;
    split->file_count = 1;
    return split;
}

void split_release_chunk(const Scan *scan, Split *split)
{
    if (!split->chunk.buffer.data)
        return;
    ChunkPool *pool = scan->pool;
    pthread_mutex_lock(&pool->lock);
    ARRAY_PUSH(&pool->arena, pool->buffers, split->chunk.buffer);
    pthread_mutex_unlock(&pool->lock);
    split->chunk = (Chunk){ 0 };
}

static Buffer take_chunk_buffer(ChunkPool *pool)
{
    pthread_mutex_lock(&pool->lock);
    Buffer buffer = pool->buffers.count ? pool->buffers.items[--pool->buffers.count] : (Buffer){ 0 };
    pthread_mutex_unlock(&pool->lock);
    return buffer;
}

void split_free(Scan *scan, Split *split)
{
    if (!split)
        return;
    split_release_chunk(scan, split);
    buffer_free(&split->misfit);
    memory_free(split);
}

SplitFacts split_facts(const Split *split)
{
    return split->facts;
}

static void move_to(Scan *scan, ScanPosition position, bool file_begun)
{
    chunker_close(scan->chunker);
    scan->chunker = NULL;
    scan->next = position;
    scan->file_begun = file_begun;
}

static void finish_file(Scan *scan)
{
    move_to(scan, (ScanPosition){ .file = scan->next.file + 1 }, false);
}

/* Leaves *split NULL if the next file is not small. */
static void group_small_files(Scan *scan, Split **split)
{
    uint32_t first = scan->next.file;
    uint64_t bytes = 0, cost = 0;
    for (; scan->next.file < scan->file_count && cost < scan->split_size; finish_file(scan)) {
        const FileInfo *info = &scan->files[scan->next.file].version.info;
        if (info->kind == FILE_STREAM || info->size > scan->split_size)
            break;
        bytes += info->size;
        cost += info->size + FILE_COST;
    }
    if (scan->next.file > first) {
        *split = split_new(SPLIT_FILES, first);
        (*split)->file_count = scan->next.file - first;
        (*split)->facts.bytes = bytes;
    }
}

static bool begin_file(Scan *scan, ScanFile *file, Error *err)
{
    FileShape *shape = ARENA_NEW(&scan->arena, FileShape, 1);
    if (!source_file_shape(scan->source, file->index, NULL, 0, 0, &scan->arena, shape, err))
        return false;
    if (shape->is_plain &&
        !plain_file_take_ending(scan->source->files[file->index].path, &file->version, err))
        return false;
    file->shape = shape;
    move_to(scan, (ScanPosition){ scan->next.file, shape->data_start, shape->first_line }, true);
    return true;
}

static Split *next_range(Scan *scan, const FileShape *shape)
{
    Split *split = split_new(SPLIT_RANGE, scan->next.file);
    uint64_t left = shape->data_end - MIN(scan->next.offset, shape->data_end);
    split->facts.bytes = MIN(left, scan->split_size);
    split->start = scan->next.offset;
    split->end = split->start + split->facts.bytes;
    split->first_line = scan->next.line;
    scan->next = (ScanPosition){ .file = split->file, .offset = split->end };
    if (split->facts.bytes == left)
        finish_file(scan);
    return split;
}

static Split *next_chunk(Scan *scan, const ScanFile *file, Error *err)
{
    if (!scan->chunker) {
        scan->chunker = chunker_open(scan->source, file->index, &file->version, file->shape,
                                     scan->next.offset, scan->threads, &scan->interrupted, err);
        if (!scan->chunker)
            return NULL;
    }
    Split *split = split_new(SPLIT_CHUNK, scan->next.file);
    Chunk *chunk = &split->chunk;
    chunk->buffer = take_chunk_buffer(scan->pool);
    if (!chunker_next(scan->chunker, scan->chunk_size, chunk, err)) {
        split_free(scan, split);
        return NULL;
    }
    split->facts = (SplitFacts){ .bytes = chunk->size, .paused = chunk->paused };
    split->first_line = scan->next.line;
    scan->next.line = scan->counts_lines ? scan->next.line + count_line_ends(chunk->text, chunk->size) : 0;
    if (chunk->is_last)
        finish_file(scan);
    return split;
}

/* Several compressed files decompress side by side only if each is one split. */
static bool is_best_read_whole(const Scan *scan, const ScanFile *file)
{
    if (scan->ships)
        return !file->shape->is_plain || scan->counts_lines;
    const FileInfo *info = &file->version.info;
    return !file->shape->is_plain && info->kind == FILE_REGULAR && info->size < scan->largest_whole_file;
}

bool scan_next_split(Scan *scan, Split **split, Error *err)
{
    *split = NULL;
    if (scan->next.file == scan->file_count || atomic_load(&scan->interrupted))
        return true;
    ScanFile *file = &scan->files[scan->next.file];
    if (!scan->file_begun) {
        group_small_files(scan, split);
        if (*split)
            return true;
        if (!begin_file(scan, file, err))
            return false;
    }
    if (is_best_read_whole(scan, file)) {
        *split = split_new(SPLIT_FILES, scan->next.file);
        (*split)->facts.bytes = file->version.info.size;
        finish_file(scan);
    } else if (file->shape->is_plain && !scan->exact) {
        *split = next_range(scan, file->shape);
    } else {
        *split = next_chunk(scan, file, err);
    }
    return *split != NULL;
}

void scan_interrupt(Scan *scan)
{
    atomic_store(&scan->interrupted, true);
}

bool scan_starts_right(const Scan *scan, const Split *split)
{
    if (split->kind != SPLIT_RANGE || split->first_line || !split->outcome.was_located)
        return true;
    const SplitOutcome *outcome = &split->outcome;
    return outcome->has_records ? outcome->first == scan->confirmed.offset
                                : scan->confirmed.offset >= split->end;
}

bool scan_confirm(Scan *scan, const Split *split)
{
    if (scan->failed)
        return true;
    if (!scan_starts_right(scan, split))
        return false;
    const SplitOutcome *outcome = &split->outcome;
    uint64_t line_base = split->first_line || split->kind == SPLIT_FILES ? 0 : scan->confirmed.line;
    for (int kind = 0; kind < TALLY_KINDS; kind++)
        tally_merge(&scan->tallies[kind], &outcome->tallies[kind], line_base);
    scan->failed = outcome->failure.kind != FAILURE_NONE;
    scan->failure_line_base = line_base;
    if (outcome->has_records)
        scan->confirmed = (ScanPosition){ split->file, outcome->end, line_base + outcome->end_line };
    return true;
}

void scan_stop_guessing(Scan *scan, bool from_start)
{
    scan->exact = true;
    atomic_store(&scan->interrupted, false);
    if (from_start) {
        scan->confirmed = (ScanPosition){ 0 };
        memset(scan->tallies, 0, sizeof scan->tallies);
    }
    move_to(scan, scan->confirmed, !from_start);
}

void scan_explain_failure(Scan *scan, const Split *split, Error *err)
{
    const Failure *failure = &split->outcome.failure;
    if (failure->kind == FAILURE_NONE)
        return;
    locate_error(scan->source, (Place){ failure->place.file, scan->failure_line_base + failure->place.line },
                 err);
    if (failure->kind == FAILURE_MISFIT)
        source_widen(scan->source, failure->column, split->misfit.data, split->misfit.size);
    else if (failure->kind == FAILURE_QUOTING)
        source_change_quoting(scan->source);
}

void scan_finish(Scan *scan)
{
    note_tallies(scan->source, scan->tallies);
}

void scan_close(Scan *scan)
{
    if (!scan)
        return;
    chunker_close(scan->chunker);
    for (uint32_t i = 0; i < scan->pool->buffers.count; i++)
        buffer_free(&scan->pool->buffers.items[i]);
    arena_free(&scan->pool->arena);
    pthread_mutex_destroy(&scan->pool->lock);
    memory_free(scan->pool);
    arena_free(&scan->arena);
    memory_free(scan);
}
