/* formats/sink.h: where a result goes: standard output, a file, or a job folder, whole or not at all.
 *
 * Tasks format rows into pieces, in parallel; the driver writes the pieces in order. Nothing replaces the
 * destination before sink_commit(). */
#pragma once

#include "base/error.h"
#include "base/settings.h"
#include "base/vector.h"

typedef enum OutputFormat {
    FORMAT_AUTO, /* By the path's ending; else a table on a terminal and TSV elsewhere. */
    FORMAT_TABLE,
    FORMAT_TSV,
    FORMAT_CSV,
    FORMAT_EXCEL,
    FORMAT_JSON,
    FORMAT_JSONL,
    FORMAT_MARKDOWN,
    FORMAT_HIVE, /* Ctrl-A unless stated, no quoting, and \N for NULL. */
} OutputFormat;

/* What the user asked for, with -o or COPY. */
typedef struct Destination {
    const char *path; /* NULL for standard output. */
    OutputFormat format;
    Choice header;
    const char *delimiter; /* NULL for the format's own. */
    bool overwrite, merge;
    bool lists_as_json; /* In any format but FORMAT_HIVE, as Hive prints them. */
} Destination;

bool output_format_named(const char *name, OutputFormat *format);
OutputFormat destination_format(const Destination *destination); /* Never FORMAT_AUTO. */
bool destination_is_folder(const Destination *destination, bool partitioned);

/* A folder of this many numbered parts or fewer takes its rows in any order. Otherwise, and for one file, the
 * rows must come sorted by part. */
#define SINK_ROUTED_PARTS 64

/* The rows that a sink is given: `columns`, then the columns that choose a row's file. */
typedef struct ResultShape {
    Schema columns;
    bool as_lines;       /* One TEXT stands for those: what lines_of_batch() makes of them. */
    uint32_t part_count; /* If not 0, one BIGINT follows: the part, from 0. */
    Schema folder_keys;  /* Or these follow: a name=value folder for each. */
} ResultShape;

static inline uint32_t shape_first_key(const ResultShape *shape)
{
    return shape->as_lines ? 1 : shape->columns.count;
}

typedef struct Sink Sink;
typedef struct Piece Piece;

/* Borrows its arguments. Refuses at once a destination that may not be replaced. */
Sink *sink_open(const Destination *destination, const ResultShape *shape, const Settings *settings,
                Error *err);

/* A piece belongs to one thread at a time, and keeps its memory when it is emptied. */
Piece *piece_new(const Sink *sink);
MUST_CHECK bool piece_add(Piece *piece, const Batch *batch, Error *err);
size_t piece_size(const Piece *piece);
void piece_clear(Piece *piece);
void piece_free(Piece *piece); /* Accepts NULL. */

/* Writes a piece and empties it. One thread at a time. */
MUST_CHECK bool sink_write(Sink *sink, Piece *piece, Error *err);
/* What cannot be taken back, such as standard output, is held until this is called. From then on
 * rows flow. */
MUST_CHECK bool sink_release(Sink *sink, Error *err);
bool sink_can_restart(const Sink *sink); /* The user has seen no row. */
MUST_CHECK bool sink_commit(Sink *sink, Error *err);
void sink_close(Sink *sink); /* Discards what was not committed. Accepts NULL. */
/* Removes the open sink's unfinished files, for a process that is about to die. Safe in a signal handler. */
void sink_abandon_all(void);
/* The handler is called once for each sink, on any thread, before its first byte goes to standard output. */
void sink_set_stdout_handler(void (*handler)(void));

typedef struct PartSummary {
    const char *name;
    uint64_t rows;
} PartSummary;

/* After a job folder is committed: its parts, until sink_close(). */
uint32_t sink_parts(const Sink *sink, const PartSummary **parts);
