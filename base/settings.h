/* base/settings.h: what options and SET statements choose. Read-only while a statement runs. */
#pragma once

#include "base/arena.h"

typedef enum Dialect { DIALECT_MRSQL, DIALECT_HIVE } Dialect;
typedef enum Choice { CHOICE_AUTO, CHOICE_YES, CHOICE_NO } Choice;

typedef struct NamedText {
    const char *name, *text;
} NamedText;

typedef ARRAY(NamedText) NamedTexts;

/* The command line's defaults for reading. NULL and 0 leave a matter to detection. */
typedef struct ReadDefaults {
    const char *delimiter; /* As typed: may be "\t" in two characters, or "whitespace". */
    const char *null_text, *encoding;
    Choice header;
    uint64_t skip;
    bool skip_bad_rows;
} ReadDefaults;

typedef struct Settings {
    uint32_t threads;
    size_t memory;
    const char *temp_dir;
    size_t split_size; /* 0 lets each input choose. */
    Dialect dialect;
    uint32_t reducers; /* Files for DISTRIBUTE BY: mapreduce.job.reduces, or 0. */
    ReadDefaults reading;
    NamedTexts parameters; /* -D and --hivevar */
} Settings;
