/* formats/source/state.h: what a source remembers, and the steps that open one.
 *
 * The lead is the first file that holds a row. It gives the table its layout and names; the other files are
 * matched to it when a task opens them. */
#pragma once

#include "formats/detect/detect.h"
#include "formats/detect/types.h"
#include "formats/source_file.h"
#include "formats/stream/pipe.h"

struct SourceState {
    Arena arena;
    Clues clues;
    Pipe **pipes; /* One for each file, NULL if it is not a pipe. */
    int expected_scans;

    uint32_t lead; /* The file count if no file holds a row. */
    FileShape lead_shape;
    const char *lead_top; /* Its text up to the first row. A file that starts with the same has its shape. */
    bool has_header;
    bool quoting_changed;

    NameSet fields;     /* The COLUMN_FIELD columns, as the files name them. */
    Evidence *evidence; /* One for each of those. */
    TableMark decimal_mark;
    bool saw_every_row, is_verified;
};

/* source.c: a source with its options resolved, and no files yet. */
Source *source_new(const SourceRequest *request, const Settings *settings, Error *err);

/* options.c: checks the request, and fills it in from the settings. */
MUST_CHECK bool resolve_options(SourceRequest *request, const Settings *settings, Arena *arena, Error *err);

/* head.c: the start of a file's text, read in growing steps. Zeroed but for `source` and `file` is ready. */
typedef struct Head {
    const Source *source;
    uint32_t file;
    Stream *stream;
    Buffer buffer;
    Excerpt text;
    bool is_paused;
} Head;

/* Detects with more and more text, until it has seen enough rows or a pipe pauses. */
MUST_CHECK bool head_detect(Head *head, const Clues *clues, Arena *arena, Table *table, Error *err);
MUST_CHECK bool head_grow(Head *head, Error *err);
bool head_is_plain(const Head *head);
bool head_is_compressed(const Head *head);
void head_close(Head *head);

/* shape.c */
/* The clues for a file other than the lead. */
Clues clues_for_follower(const Source *source, uint32_t file, Arena *arena);
/* Sets shape->data_end. `head` is the start of the plain file, which has `size` bytes. */
MUST_CHECK bool find_data_end(const Source *source, uint32_t file, Excerpt head, uint64_t size, Arena *arena,
                              FileShape *shape, Error *err);
/* A piece of a plain file. */
MUST_CHECK bool read_excerpt(const char *path, uint64_t offset, size_t size, Arena *arena, Excerpt *excerpt,
                             Error *err);

/* regex.c */
/* Sets source->regex, the fields, and the lead shape's field_of. */
MUST_CHECK bool regex_open(Source *source, Error *err);
/* Turns lines into rows whose fields are the pattern's groups, and drops those that do not match. */
Rows regex_match_rows(const Source *source, Rows lines, Arena *arena);
void regex_close(Source *source);

/* columns.c: builds source->columns from the fields, the folders and the request. */
MUST_CHECK bool make_columns(Source *source, Error *err);
/* Gives the fields the types that their evidence now calls for. True if one changed. */
bool conclude_types(Source *source);
bool is_named(const Source *source, uint32_t column); /* By the statement. */
void note_padded_columns(const Source *source);

/* folders.c: the key=value folders in the files' paths. */
typedef ARRAY(SourceColumn) ColumnList;

/* Adds a column for each key, and gives every file its values. `columns` holds the fields so far. */
MUST_CHECK bool add_folder_columns(Source *source, ColumnList *columns, Error *err);

/* sample.c: gathers the evidence, and estimates sizes. `extra` are further files that must be looked at. */
typedef ARRAY(uint32_t) FileNumbers;

MUST_CHECK bool sample_source(Source *source, const Head *lead, const Table *table, FileNumbers extra,
                              Error *err);

/* survey.c */
/* Reads on for the columns that the sample leaves open. */
MUST_CHECK bool survey_open_columns(Source *source, Error *err);
/* Reads to the end for the columns that the statement names. */
MUST_CHECK bool survey_named_columns(Source *source, Error *err);
