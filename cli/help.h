/* cli/help.h: the texts of --help and --version. */
#pragma once

#define MRSQL_VERSION "0.1.0"

extern const char help_text[];
