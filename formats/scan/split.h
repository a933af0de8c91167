/* formats/scan/split.h: what the scan, which makes splits, shares with their readers. */
#pragma once

#include <pthread.h>

#include "formats/scan.h"
#include "formats/scan/chunker.h"
#include "formats/scan/outcome.h"

typedef enum SplitKind {
    SPLIT_RANGE, /* The records that start in a byte range of a plain file. */
    SPLIT_CHUNK, /* Text that the split carries. */
    SPLIT_FILES, /* Whole files, which the reader opens. */
} SplitKind;

/* One of the scan's files. The scan fills it in before it makes the file's first split. */
typedef struct ScanFile {
    uint32_t index; /* In Source.files. */
    FileVersion version;
    const FileShape *shape; /* NULL for a file that is read whole. */
} ScanFile;

struct Split {
    SplitKind kind;
    uint32_t file, file_count; /* In Scan.files. */
    uint64_t start, end;       /* SPLIT_RANGE */
    Chunk chunk;               /* SPLIT_CHUNK, until it has been read. */
    uint64_t first_line;       /* 0 if unknown. A range that knows it starts with a record. */
    SplitFacts facts;
    SplitOutcome outcome;
    Buffer misfit; /* The text of FAILURE_MISFIT. */
};

/* Chunks' buffers, kept so that their pages are paid for once. */
typedef struct ChunkPool {
    pthread_mutex_t lock;
    ARRAY(Buffer) buffers;
    Arena arena;
} ChunkPool;

/* Where the next split starts, or where the last confirmed one ended. */
typedef struct ScanPosition {
    uint32_t file;
    uint64_t offset, line;
} ScanPosition;

struct Scan {
    Source *source;
    ScanFile *files;
    uint32_t file_count;
    /* The caller's columns, then those that are read only to find bad rows. */
    ScanColumn *columns;
    uint32_t column_count;
    ChunkPool *pool;
    atomic_bool interrupted;

    /* For making splits. */
    size_t split_size, chunk_size;
    uint32_t threads;
    uint64_t largest_whole_file; /* A compressed file below one thread's share may be one split. */
    bool counts_lines, exact, ships;
    ScanPosition next;
    bool file_begun;
    Chunker *chunker;
    Arena arena;

    /* For confirming them. */
    ScanPosition confirmed;
    bool failed;
    uint64_t failure_line_base;
    Tally tallies[TALLY_KINDS];
};

/* Whether a value that does not fit the column makes its row a bad one. */
static inline bool column_can_reject_rows(const Source *source, const SourceColumn *column)
{
    return column->origin == COLUMN_FIELD && column->spelling.declared && column->type.id != TYPE_TEXT &&
           !source->request.hive;
}

void split_release_chunk(const Scan *scan, Split *split);
