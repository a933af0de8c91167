/* formats/scan/outcome.h: what reading a split found, as plain data, and how the user is told. */
#pragma once

#include "formats/source.h"

/* In a split that does not know its first line, lines count from 0 until the split is confirmed. */
typedef struct Place {
    uint32_t file;
    uint64_t line;
} Place;

typedef enum TallyKind {
    TALLY_SKIPPED, /* Bad rows, on request. */
    TALLY_BARE,    /* Rows of bare separators. */
    TALLY_PADDED,  /* These three are Hive's repairs. */
    TALLY_CUT,
    TALLY_NULLED,
    TALLY_KINDS,
} TallyKind;

#define TALLY_PLACES 5

typedef struct Tally {
    uint64_t count, lines;
    Place places[TALLY_PLACES]; /* The earliest, in order. */
} Tally;

typedef enum FailureKind { FAILURE_NONE, FAILURE_DATA, FAILURE_MISFIT, FAILURE_QUOTING } FailureKind;

typedef struct Failure {
    FailureKind kind;
    Place place;
    uint32_t column; /* FAILURE_MISFIT: in Source.columns. */
} Failure;

typedef struct SplitOutcome {
    bool was_located;    /* The reader got as far as looking for the first record. */
    bool has_records;    /* One starts in the split. */
    uint64_t first, end; /* Of a range: where its first record starts and its last one ends. */
    uint64_t end_line;
    Failure failure;
    Tally tallies[TALLY_KINDS];
} SplitOutcome;

void tally_add(Tally *tally, Place place, uint64_t lines);
void tally_merge(Tally *tally, const Tally *more, uint64_t line_base);
void note_tallies(const Source *source, const Tally tallies[TALLY_KINDS]);

/* Text from a file, shortened for a message, with bytes that are not UTF-8 spelled out. */
typedef struct Snippet {
    char text[256];
} Snippet;

Snippet snippet_of(const char *text, size_t length);
void locate_error(const Source *source, Place place, Error *err); /* Puts file and line before the message. */
