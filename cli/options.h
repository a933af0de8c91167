/* cli/options.h: everything that the user can choose. One table serves the command line and SET. */
#pragma once

#include "formats/sink.h"

typedef enum EngineKind { ENGINE_LOCAL, ENGINE_HADOOP, ENGINE_SPARK } EngineKind;

typedef struct Options {
    Arena arena; /* Holds the texts below. */
    Settings settings;
    Destination destination;
    Choice hive; /* CHOICE_AUTO lets each script show its dialect. */
    EngineKind engine;
    NamedTexts engine_options;
    bool stats, quiet, timer;
} Options;

typedef struct OptionRow {
    const char *name;
    char letter;          /* 0 for none. */
    const char *expected; /* What a value must be, in words. */
    /* Set for a flag, which takes no value on the command line: the value that it stands for. */
    const char *implied;
    bool command_line_only;
    bool (*apply)(Options *options, const char *value); /* False if the value is not what is expected. */
} OptionRow;

extern const OptionRow option_rows[];
extern const size_t option_row_count;

/* The defaults, but for those that options_fit_machine() gives. */
void options_init(Options *options);
/* Chooses the threads and memory that the user did not. */
void options_fit_machine(Options *options);
void options_free(Options *options);

const OptionRow *option_named(const char *name); /* There must be one. */
/* These copy the value. */
MUST_CHECK bool option_apply(Options *options, const OptionRow *row, const char *value, Span span,
                             Error *err);
MUST_CHECK bool options_set(Options *options, const char *name, const char *value, Span span, Error *err);
