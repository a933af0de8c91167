#include "formats/output/destination.h"

#include <strings.h>
#include <unistd.h>

#include "formats/output/staging.h"

typedef struct FormatName {
    const char *name, *ending;
    OutputFormat format;
} FormatName;

/* The first row that fits is taken. */
static const FormatName format_names[] = {
    { "tsv", ".tsv", FORMAT_TSV },          { "csv", ".csv", FORMAT_CSV },
    { "excel", ".csv", FORMAT_EXCEL },      { "json", ".json", FORMAT_JSON },
    { "jsonl", ".jsonl", FORMAT_JSONL },    { "ndjson", ".ndjson", FORMAT_JSONL },
    { "markdown", ".md", FORMAT_MARKDOWN }, { "md", ".markdown", FORMAT_MARKDOWN },
    { "table", NULL, FORMAT_TABLE },
};

#define PLAIN_ENDING ".txt" /* Of a part with a delimiter of its own. */

/* Text under one of these endings would be a file that its usual reader cannot open. */
static const char *const foreign_endings[] = { ".parquet", ".orc", ".avro", ".arrow", ".feather", ".xlsx",
                                               ".xls",     ".ods", ".zip",  ".7z",    ".lz4",     ".snappy" };

/* If the first *length bytes end so, shortens *length to leave the ending out. */
static bool take_ending(const char *path, size_t *length, const char *ending)
{
    size_t size = ending ? strlen(ending) : 0;
    bool found = size && size <= *length && !strncasecmp(path + *length - size, ending, size);
    *length -= found ? size : 0;
    return found;
}

static const Codec *take_codec(const char *path, size_t *length)
{
    for (const Codec *codec = codecs; codec->ending; codec++)
        if (take_ending(path, length, codec->ending))
            return codec;
    return NULL;
}

static OutputFormat take_format(const char *path, size_t *length)
{
    for (size_t i = 0; i < COUNT_OF(format_names); i++)
        if (take_ending(path, length, format_names[i].ending))
            return format_names[i].format;
    return FORMAT_TSV;
}

static size_t length_without_slashes(const char *path)
{
    size_t length = strlen(path);
    while (length && path[length - 1] == '/')
        length--;
    return length;
}

bool output_format_named(const char *name, OutputFormat *format)
{
    for (size_t i = 0; i < COUNT_OF(format_names); i++) {
        if (!strcasecmp(name, format_names[i].name)) {
            *format = format_names[i].format;
            return true;
        }
    }
    return false;
}

OutputFormat destination_format(const Destination *destination)
{
    if (destination->format != FORMAT_AUTO)
        return destination->format;
    if (!destination->path)
        return isatty(STDOUT_FILENO) ? FORMAT_TABLE : FORMAT_TSV;
    size_t length = length_without_slashes(destination->path);
    take_codec(destination->path, &length);
    return take_format(destination->path, &length);
}

const Codec *destination_codec(const Destination *destination)
{
    if (!destination->path)
        return NULL;
    size_t length = length_without_slashes(destination->path);
    return take_codec(destination->path, &length);
}

bool destination_has_header(const Destination *destination)
{
    OutputFormat format = destination_format(destination);
    if (destination->header != CHOICE_AUTO)
        return destination->header == CHOICE_YES;
    return format != FORMAT_TSV && format != FORMAT_HIVE;
}

bool destination_is_folder(const Destination *destination, bool partitioned)
{
    const char *path = destination->path;
    if (!path || destination->merge)
        return false;
    if (path[length_without_slashes(path)])
        return true;
    return partitioned && (path_is_remote(path) || !path_is_stream(path));
}

bool destination_check(const Destination *destination, bool is_folder, Error *err)
{
    const char *path = destination->path;
    if (!path)
        return true;
    if (!*path)
        return error_set(err, ERR_USAGE, NO_SPAN, "the output path is empty");
    size_t length = length_without_slashes(path);
    if (destination->merge && path[length])
        return error_set(err, ERR_USAGE, NO_SPAN, "--merge writes one file, but '%s' names a folder", path);
    if (is_folder && destination->format == FORMAT_TABLE) {
        error_set(err, ERR_USAGE, NO_SPAN, "the parts of a job folder cannot be in the table format");
        return error_hint(err, "Choose another format, or add --merge for one file.");
    }
    for (size_t i = 0; i < COUNT_OF(foreign_endings) && destination->format == FORMAT_AUTO; i++) {
        if (take_ending(path, &length, foreign_endings[i])) {
            error_set(err, ERR_USAGE, NO_SPAN, "cannot write '%s': %s files are not supported", path,
                      foreign_endings[i]);
            return error_hint(err, "End the name in .tsv, .csv, .json, .jsonl or .md, and add .gz or .zst to "
                                   "compress it. For a spreadsheet, use .csv with -O excel.");
        }
    }
    return true;
}

static const char *format_ending(const Destination *destination)
{
    OutputFormat format = destination_format(destination);
    const char *delimiter = destination->delimiter;
    if (format == FORMAT_HIVE && delimiter && strcmp(delimiter, "\t") == 0)
        return "";
    if (format == FORMAT_TSV && delimiter && strcmp(delimiter, "\t") != 0)
        return PLAIN_ENDING;
    if (format == FORMAT_TSV && !destination_has_header(destination))
        return "";
    for (size_t i = 0; i < COUNT_OF(format_names); i++)
        if (format_names[i].format == format && format_names[i].ending)
            return format_names[i].ending;
    return PLAIN_ENDING;
}

const char *destination_part_ending(Arena *arena, const Destination *destination)
{
    const Codec *codec = destination_codec(destination);
    return arena_printf(arena, "%s%s", format_ending(destination), codec ? codec->ending : "");
}

bool is_part_ending(const char *ending, size_t length)
{
    take_codec(ending, &length);
    if (!take_ending(ending, &length, PLAIN_ENDING))
        take_format(ending, &length);
    return length == 0;
}
