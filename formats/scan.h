/* formats/scan.h: cuts a source into splits, and turns a split into columns.
 *
 * A split of a plain file is a byte range, and owns the records that start in it. Where quotes may hide line
 * breaks, its reader guesses the first record's start. The driver hands each outcome to scan_confirm() in
 * order; nothing that a split produced, not even its error, counts until then. A split of a stream carries
 * its own text, cut at record ends. Many small files may share a split, so that a task is worth starting.
 *
 *     driver:  scan_open; scan_next_split ...; scan_confirm ...; scan_finish; scan_close
 *     task:    reader_start; (reader_next; reader_column ...) ...; reader_stop */
#pragma once

#include "base/wire.h"
#include "formats/source.h"

typedef struct Scan Scan;
typedef struct Split Split; /* Also holds its outcome, once read. */
typedef struct SplitReader SplitReader;

/* Borrows everything. `files` are indexes into source->files: those left after pruning. */
Scan *scan_open(Source *source, const uint32_t *files, uint32_t file_count, const ScanColumn *columns,
                uint32_t column_count, const Settings *settings);
/* Says that what a task makes of its split can spill. Several large compressed files are then a split each,
 * and are decompressed side by side. Call it before the first split. */
void scan_allow_large_splits(Scan *scan);
/* The next split, or NULL at the end. May decompress, or wait for a pipe. One thread at a time, though it may
 * overlap with scan_confirm(). */
MUST_CHECK bool scan_next_split(Scan *scan, Split **split, Error *err);
/* Makes a scan_next_split() that waits for a pipe give up and report the end. Safe on any thread. */
void scan_interrupt(Scan *scan);

typedef struct SplitFacts {
    uint64_t bytes; /* Of input, as Source.bytes counts them. */
    bool paused;    /* A pipe paused after it: show the rows so far. */
} SplitFacts;

SplitFacts split_facts(const Split *split);
void split_free(Scan *scan, Split *split); /* Accepts NULL. Safe on any thread. */

/* False if the split did not start where its predecessor ended. Call it for each split in order, one thread
 * at a time, whether or not reading it failed. */
bool scan_confirm(Scan *scan, const Split *split);
/* What scan_confirm() will answer. For the split's reader, after reader_start(), once every earlier split is
 * confirmed. */
bool scan_starts_right(const Scan *scan, const Split *split);
/* After a miss, with no task running: the splits from here on are exact. They resume with the one that
 * missed, or with the very first if `from_start`. */
void scan_stop_guessing(Scan *scan, bool from_start);
/* With no task running, after a confirmed split failed to read with `err`: gives the message its line number,
 * and for ERR_RESTART widens the column. Leaves an error that did not come from the reader as it is. */
void scan_explain_failure(Scan *scan, const Split *split, Error *err);
/* Notes the rows that confirmed splits skipped or repaired. */
void scan_finish(Scan *scan);
void scan_close(Scan *scan); /* Accepts NULL. */

/* For an engine whose tasks run in other processes, each of which opens the same scan. Call it before the
 * first split, and never for a pipe. No split then carries text: a file that would be cut into chunks is read
 * whole. */
void scan_ship_splits(Scan *scan);
/* A split and its outcome, to a task or back. Reading makes a new one, ready for reader_start() or
 * scan_confirm(). Not while this process reads a split. */
void split_wire(Scan *scan, Split **wired, Wire *wire);

typedef struct SplitPlace {
    const char *path;
    uint64_t offset, size;
} SplitPlace;

SplitPlace split_place(const Scan *scan, const Split *split); /* Of its first file. */
/* After a miss, instead of scan_stop_guessing(): makes the split start where its predecessor ended, to be
 * read and confirmed again. False if nothing is left of it. Later splits keep their guesses. */
bool scan_correct(Scan *scan, Split *split, bool to_end_of_file);

/* One for each thread; it keeps its buffers from split to split. */
SplitReader *reader_new(const Scan *scan);
MUST_CHECK bool reader_start(SplitReader *reader, Split *split, Error *err);
/* Moves to the next 1 to BATCH_ROWS records; *count is 0 at the end of the split. */
MUST_CHECK bool reader_next(SplitReader *reader, uint32_t *count, Error *err);
/* Parses one of the scan's columns for the records `rows[0..count)`, ascending, or for all if `rows` is NULL.
 * The vector borrows from `scratch` and the reader, until reader_next(). */
MUST_CHECK bool reader_column(SplitReader *reader, uint32_t column, const uint32_t *rows, uint32_t count,
                              Arena *scratch, Vector *vector, Error *err);
void reader_stop(SplitReader *reader); /* Also after a failure, or before the end. */
void reader_free(SplitReader *reader); /* Accepts NULL. */
