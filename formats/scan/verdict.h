/* formats/scan/verdict.h: what a record that the plain state machine split is to its table. */
#pragma once

#include "formats/scan/reader.h"

typedef enum Verdict {
    VERDICT_ROW,
    VERDICT_BLANK,
    VERDICT_BARE,
    VERDICT_PADDED,
    VERDICT_CUT,
    /* The rest are bad rows. */
    VERDICT_WRONG_WIDTH,
    VERDICT_UNCLOSED_QUOTE,
    VERDICT_RUNAWAY_QUOTE,
    VERDICT_INVALID_UTF8,
    VERDICT_UNMATCHED,
    /* These stop a scan that skips bad rows too. */
    VERDICT_TOO_LONG,
    VERDICT_MATCH_GAVE_UP,
    VERDICT_OTHER_QUOTING,
} Verdict;

/* The fields of reader->record, less the empty one after a trailing delimiter. */
uint32_t record_width(const SplitReader *reader);
bool keeps_empty_rows(const SplitReader *reader);

/* Judges reader->record, which is at the start of the window. For read_regex, the fields of a VERDICT_ROW
 * become the pattern's groups. */
Verdict judge_record(SplitReader *reader, RecordStatus status);
/* Fails the reader over that record. Returns false. */
bool fail_record(SplitReader *reader, Verdict verdict, Error *err);
void free_match(SplitReader *reader);
