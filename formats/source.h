/* formats/source.h: a table of text files: which files, how each is laid out, and the columns' types.
 *
 * A source is opened once for a statement and outlives its restarts, so that a widened type stays widened and
 * a pipe can be read again. It is read-only while tasks run. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/file.h"
#include "base/settings.h"
#include "base/time_pattern.h"
#include "base/vector.h"

typedef enum SourceKind { SOURCE_DELIMITED, SOURCE_LINES, SOURCE_REGEX } SourceKind;

typedef ARRAY(const char *) NameList;

typedef struct DeclaredColumn {
    const char *name; /* NULL to go by position. */
    Type type;
} DeclaredColumn;

typedef ARRAY(DeclaredColumn) DeclaredColumns;

/* What the query says about a table. NULL, 0 and CHOICE_AUTO leave a matter to the settings, then to
 * detection. */
typedef struct SourceRequest {
    SourceKind kind;
    Span span;
    NameList paths;             /* Files, globs and folders; "-" is standard input. */
    const char *may_be_missing; /* The one of those that is then an empty folder, or NULL. */
    const char *pattern;        /* SOURCE_REGEX */
    const char *delimiter, *quote, *escape, *comment, *encoding; /* An empty quote means none. */
    const char *date_format, *timestamp_format, *decimal_separator, *thousands;
    const TimePattern *date_pattern, *timestamp_pattern; /* Those two formats: source_open() compiles them. */
    NameList null_texts;
    Choice header;
    uint64_t skip, skip_footer;
    bool all_text, null_padding, union_by_name, skip_bad_rows;
    NameList names;          /* AS t(a, b), or names = [...] */
    DeclaredColumns types;   /* types = ...: for some columns */
    DeclaredColumns columns; /* columns = ..., or CREATE TABLE: for all of them */
    NameList used_names;     /* Every column name in the statement: evidence for a header. */
    /* A Hive table: nothing is detected, rows are padded or cut, and a bad value is NULL. */
    bool hive;
    const char *item_delimiter;     /* Between the elements of a list. */
    DeclaredColumns folder_columns; /* PARTITIONED BY */
} SourceRequest;

/* Which comes first in a date such as 03/04/2024. Dates that start with the year or name the month
 * need none. */
typedef enum DateOrder { DATE_ORDER_UNKNOWN, DATE_DAY_FIRST, DATE_MONTH_FIRST } DateOrder;

/* How a column's numbers or dates are written; formats/spelling.h reads them. */
typedef struct Spelling {
    char decimal_mark, group_mark;  /* '.' and 0 in the standard spelling. */
    const TimePattern *date_format; /* The user's, or NULL. ISO 8601 is read without one. */
    DateOrder date_order;
    bool declared; /* The user chose the type: a misfit is an error, not a reason to widen. */
} Spelling;

typedef enum ColumnOrigin { COLUMN_FIELD, COLUMN_FOLDER, COLUMN_FILENAME, COLUMN_LINE_NUMBER } ColumnOrigin;

/* Why the order of a TEXT column is probably not what a query wants. */
typedef enum Doubt {
    DOUBT_NONE,
    DOUBT_STRAYS, /* It holds numbers, but not only plain ones. */
    DOUBT_NUMBER, /* Its numbers read in two ways, as 1.234 does; converting them would guess. */
    DOUBT_DATE,   /* Likewise its dates. */
} Doubt;

typedef struct SourceColumn {
    const char *name;
    Type type;
    ColumnOrigin origin; /* Fields come first, then folders; the last two kinds are hidden from `*`. */
    Spelling spelling;
    const char *remark; /* For DESCRIBE: why it is text, or how it is spelled. May be NULL. */
    Doubt doubt;
    const char *problem, *remedy; /* Of a doubt: what follows the column's name in an error, and the hint. */
    double distinct;              /* An estimate of its distinct values, from the sample. */
} SourceColumn;

static inline bool column_is_inferred(const SourceColumn *column)
{
    return column->origin == COLUMN_FIELD && !column->spelling.declared;
}

/* Its values print as they are written, but for a plus sign or blanks. */
static inline bool column_is_plain_integer(const SourceColumn *column)
{
    return column->type.id == TYPE_BIGINT && !column->spelling.group_mark;
}

/* How records and fields are told apart. */
typedef struct Layout {
    const char *delimiter; /* One or more bytes; NULL if a line is one field. */
    bool whitespace;       /* Runs of blanks separate fields. */
    char quote, escape;    /* 0 for no quoting; the escape is the quote itself or a backslash. */
    const char *comment;   /* Lines that start with this are skipped anywhere. May be NULL. */
    uint32_t field_count;  /* Not counting the empty one after a trailing delimiter. */
    bool trailing_delimiter, space_after_delimiter;
    bool blank_lines_are_rows;
    bool quoting_in_doubt; /* The sample did not settle it: see source_doubts_quoting(). */
} Layout;

typedef struct SourceFile {
    const char *path;
    FileInfo info;
    const Value *folder_values; /* One for each COLUMN_FOLDER, in order. */
} SourceFile;

typedef struct SourceState SourceState;

typedef struct Source {
    SourceRequest request; /* With the settings' defaults filled in. */
    SourceColumn *columns;
    uint32_t column_count;
    SourceFile *files;
    uint32_t file_count;
    double rows, bytes;  /* Estimates. The bytes are those of the text, after decompression. */
    const void *regex;   /* SOURCE_REGEX: the compiled pcre2_code. A column's field is its group's number. */
    const char *summary; /* For DESCRIBE and EXPLAIN: the layout in words. */
    SourceState *state;
} Source;

/* Lists the files, and detects layout, header and types from a sample. Borrows what `request` points to. */
Source *source_open(const SourceRequest *request, const Settings *settings, Error *err);
/* Says that the plan about to run reads the source this many times, so that a pipe is spooled if need be. */
void source_expect_scans(Source *source, uint32_t count);
/* False once a pipe has been read past what is kept of it. */
bool source_can_restart(const Source *source);
/* Reads on past the sample, to the end, and widens the columns that the statement names. For a statement that
 * failed, perhaps over a type that was only a guess: if *changed, bind it again. */
MUST_CHECK bool source_verify_types(Source *source, bool *changed, Error *err);
/* For a query that could not convert err->unconverted: if err->span names one of this source's columns, adds
 * the value's file and line and a remedy, and returns true. */
bool source_explain_conversion(Source *source, Error *err);
/* For a task in another process. With the same request and settings, the copy has the same files and types.
 * It does no I/O until it is scanned, and is never widened. */
void source_save(const Source *source, Buffer *out);
Source *source_restore(const SourceRequest *request, const Settings *settings, const char *bytes, size_t size,
                       Error *err);
void source_close(Source *source); /* Accepts NULL. */

typedef struct ScanColumn {
    uint32_t index; /* In Source.columns. */
    bool verbatim;  /* As TEXT, spelled as in the file, whatever its type. */
} ScanColumn;
