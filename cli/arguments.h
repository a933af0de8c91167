/* cli/arguments.h: what the command line asks for. Parsing it runs nothing and reads no script. */
#pragma once

#include "cli/options.h"
#include "cli/sql_text.h"
#include "formats/source.h"

typedef struct Arguments {
    SqlTexts scripts; /* In order. A file's text is still NULL. */
    NameList data_paths;
    bool help, version;
} Arguments;

/* The lists live in the options' arena and borrow from `argv`. Every error is ERR_USAGE. */
MUST_CHECK bool arguments_parse(int argc, char **argv, Arguments *arguments, Options *options, Error *err);
