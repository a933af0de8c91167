/* formats/source_file.h: what a scan needs from a source: one file's text, where its rows start, and what to
 * do about a value that does not fit. */
#pragma once

#include "formats/source.h"
#include "formats/stream.h"

#define FIELD_ABSENT UINT32_MAX

/* Offsets and lines count in the file's text: after decompression and conversion to UTF-8. */
typedef struct FileShape {
    Layout layout;
    bool is_plain;            /* The text is the file's own bytes, so it can be read at any offset. */
    uint64_t data_start;      /* Past the byte order mark, titles and header. */
    uint64_t first_line;      /* The number of the line there, from 1. */
    uint64_t data_end;        /* Of a plain file: before its footnotes. */
    const uint32_t *field_of; /* For each COLUMN_FIELD its field in this file, or FIELD_ABSENT. */
} FileShape;

/* Finds a file's shape, matching its header to the table's. `head` is the start of the file as it lies on
 * disk, and may be all of its `file_size` bytes: a small file is then read only once. With no head, it
 * ignores both sizes and reads what it needs. Allocates in `arena`. Safe on any thread. */
MUST_CHECK bool source_file_shape(const Source *source, uint32_t file, const char *head, size_t head_size,
                                  uint64_t file_size, Arena *arena, FileShape *shape, Error *err);
/* The file's text from offset 0, again if it is a pipe that was kept. With several `threads`, it may be
 * decompressed ahead on them. Safe on any thread. */
Stream *source_file_stream(const Source *source, uint32_t file, uint32_t threads, Error *err);
/* source_trim_tail() wants this much of a stream's end, and request.skip_footer lines before that. */
#define SOURCE_TAIL_BYTES (8 * KIB)
/* How much of `tail`, the last whole records of a file, is rows and not footnotes. Notes what it drops, and a
 * last row that looks like a total. For streams; a plain file's shape has its end already. */
size_t source_trim_tail(const Source *source, uint32_t file, const Layout *layout, const char *tail,
                        size_t size);
/* Changes a column's type or spelling so that `text` fits too. Call it when no task is running. */
void source_widen(Source *source, uint32_t column, const char *text, size_t length);
/* For a layout whose quoting is in doubt, and a record that is not well quoted within one line: whether the
 * text, which starts with that record and holds its first two lines, shows that the quoting was guessed
 * wrong. If so, fail with ERR_RESTART and call source_change_quoting() when no task is running. */
bool source_doubts_quoting(const Layout *layout, const char *text, size_t size);
void source_change_quoting(Source *source);
