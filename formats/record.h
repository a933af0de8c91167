/* formats/record.h: the plain state machine that splits one record into fields. It defines what a layout
 * means: detection uses it, and the vector scanner hands it whatever is odd and must otherwise agree
 * with it. */
#pragma once

#include "formats/source.h"

typedef struct Field {
    const char *text; /* Inside its quotes, with escapes as written. */
    uint32_t length;
    bool quoted, has_escapes;
} Field;

typedef enum RecordStatus {
    RECORD_WHOLE,
    RECORD_INCOMPLETE,     /* More text is needed to tell where it ends. */
    RECORD_UNCLOSED_QUOTE, /* The text ended inside quotes. */
} RecordStatus;

typedef struct Record {
    /* None for a comment, or for a blank line unless those are rows. A trailing delimiter adds an
     * empty one. */
    ARRAY(Field) fields;
    size_t size; /* With its line end. */
    uint32_t lines;
    bool text_after_quote; /* A closing quote was followed by more text; that field is given as written. */
} Record;

static inline bool is_line_break(char c)
{
    return c == '\n' || c == '\r';
}

/* Splits the record at the start of `text`. `is_last` says that no more text follows.
 * Reuses record->fields. */
RecordStatus record_split(const Layout *layout, const char *text, size_t size, bool is_last, Arena *arena,
                          Record *record);
/* The field's value. Borrows from `arena`, or from the record's text, which needs 16 bytes of slack. */
Text field_text(const Layout *layout, const Field *field, Arena *arena);
