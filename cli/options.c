/* cli/options.c: checks each option's value and stores it. A value that is refused changes nothing. */
#include "cli/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>
#include <utf8proc.h>

#include "base/convert.h"
#include "base/names.h"
#include "base/simd.h"
#include "cli/machine.h"
#include "cluster/cluster.h"

#define MAX_THREADS 1024
#define MAX_SIZE 1e18

/* The position of `value` among `words`, which end with NULL; or -1. */
static int find_word(const char *value, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (!strcasecmp(value, words[i]))
            return i;
    return -1;
}

#define FIND_WORD(value, ...) find_word(value, (const char *const[]){ __VA_ARGS__, NULL })

static bool read_flag(const char *value, bool *flag)
{
    int found = FIND_WORD(value, "false", "true", "off", "on", "no", "yes", "0", "1");
    if (found >= 0)
        *flag = found % 2;
    return found >= 0;
}

static bool read_choice(const char *value, Choice *choice)
{
    bool flag;
    if (!strcasecmp(value, "auto"))
        *choice = CHOICE_AUTO;
    else if (read_flag(value, &flag))
        *choice = flag ? CHOICE_YES : CHOICE_NO;
    else
        return false;
    return true;
}

static bool read_count(const char *value, int64_t least, int64_t most, int64_t *count)
{
    return parse_int64(value, strlen(value), count) && *count >= least && *count <= most;
}

/* "64M", "1.5 GB" and "2GiB" all count in powers of 1,024. */
static bool read_size(const char *value, size_t *size)
{
    static const char units[] = "KMGT";
    size_t digits = strspn(value, "0123456789.");
    double bytes;
    if (!parse_double(value, digits, &bytes))
        return false;
    const char *suffix = value + digits + strspn(value + digits, " ");
    const char *unit = *suffix ? strchr(units, toupper((unsigned char)*suffix)) : NULL;
    if (unit) {
        bytes *= (double)(KIB << (10 * (unit - units)));
        suffix += 1 + !strcasecmp(suffix + 1, "iB");
    }
    if (FIND_WORD(suffix, "", "B") < 0 || bytes < 1 || bytes > MAX_SIZE)
        return false;
    *size = (size_t)bytes;
    return true;
}

static bool read_filled_text(const char *value, const char **text)
{
    if (*value)
        *text = value;
    return *value;
}

static void define(Arena *arena, NamedTexts *texts, const char *name, const char *text)
{
    for (uint32_t i = 0; i < texts->count; i++) {
        if (!strcmp(texts->items[i].name, name)) {
            texts->items[i].text = text;
            return;
        }
    }
    ARRAY_PUSH(arena, *texts, (NamedText){ name, text });
}

static bool read_pair(const char *value, Arena *arena, NamedTexts *texts)
{
    const char *equals = strchr(value, '=');
    if (!equals || equals == value)
        return false;
    define(arena, texts, arena_strndup(arena, value, (size_t)(equals - value)), equals + 1);
    return true;
}

static bool set_format(Options *options, const char *value)
{
    return output_format_named(value, &options->destination.format);
}

static bool set_print_header(Options *options, const char *value)
{
    return read_choice(value, &options->destination.header);
}

static bool set_output(Options *options, const char *value)
{
    if (strcmp(value, "-") != 0)
        return read_filled_text(value, &options->destination.path);
    options->destination.path = NULL;
    return true;
}

static bool set_overwrite(Options *options, const char *value)
{
    return read_flag(value, &options->destination.overwrite);
}

static bool set_merge(Options *options, const char *value)
{
    return read_flag(value, &options->destination.merge);
}

static bool set_delimiter(Options *options, const char *value)
{
    return read_filled_text(value, &options->settings.reading.delimiter);
}

static bool set_header(Options *options, const char *value)
{
    return read_choice(value, &options->settings.reading.header);
}

static bool set_skip(Options *options, const char *value)
{
    int64_t count;
    if (!read_count(value, 0, INT64_MAX, &count))
        return false;
    options->settings.reading.skip = (uint64_t)count;
    return true;
}

static bool set_null(Options *options, const char *value)
{
    options->settings.reading.null_text = value;
    return true;
}

static bool set_encoding(Options *options, const char *value)
{
    return read_filled_text(value, &options->settings.reading.encoding);
}

static bool set_on_error(Options *options, const char *value)
{
    int found = FIND_WORD(value, "fail", "skip");
    if (found >= 0)
        options->settings.reading.skip_bad_rows = found;
    return found >= 0;
}

static bool is_utf8(const char *text)
{
    return utf8proc_decompose((const uint8_t *)text, 0, NULL, 0, UTF8PROC_NULLTERM) >= 0;
}

static bool set_parameter(Options *options, const char *value)
{
    return is_utf8(value) && read_pair(value, &options->arena, &options->settings.parameters);
}

static bool set_threads(Options *options, const char *value)
{
    int64_t count;
    if (!read_count(value, 1, MAX_THREADS, &count))
        return false;
    options->settings.threads = (uint32_t)count;
    return true;
}

static bool set_memory(Options *options, const char *value)
{
    return read_size(value, &options->settings.memory);
}

static bool set_temp_dir(Options *options, const char *value)
{
    return read_filled_text(value, &options->settings.temp_dir);
}

static bool set_split_size(Options *options, const char *value)
{
    return read_size(value, &options->settings.split_size);
}

static bool set_simd(Options *options, const char *value)
{
    (void)options;
    for (SimdLevel level = SIMD_SCALAR; level <= SIMD_AVX512; level++) {
        if (!strcasecmp(value, simd_name(level)) && simd_supported(level)) {
            simd_level = level;
            return true;
        }
    }
    return false;
}

/* Hive's -1 leaves the number to the engine. */
static bool set_reducers(Options *options, const char *value)
{
    int64_t count;
    if (!read_count(value, -1, MAX_PARTS, &count))
        return false;
    options->settings.reducers = (uint32_t)MAX(count, 0);
    return true;
}

static bool set_engine(Options *options, const char *value)
{
    int found =
        FIND_WORD(value, [ENGINE_LOCAL] = "local", [ENGINE_HADOOP] = "hadoop", [ENGINE_SPARK] = "spark");
    if (found >= 0)
        options->engine = (EngineKind)found;
    return found >= 0;
}

static bool set_engine_option(Options *options, const char *value)
{
    return read_pair(value, &options->arena, &options->engine_options);
}

static bool set_dialect(Options *options, const char *value)
{
    int found = FIND_WORD(value, [CHOICE_AUTO] = "auto", [CHOICE_YES] = "hive", [CHOICE_NO] = "mrsql");
    if (found >= 0)
        options->hive = (Choice)found;
    return found >= 0;
}

static bool set_stats(Options *options, const char *value)
{
    return read_flag(value, &options->stats);
}

static bool set_quiet(Options *options, const char *value)
{
    return read_flag(value, &options->quiet);
}

static bool set_timer(Options *options, const char *value)
{
    return read_flag(value, &options->timer);
}

/* --hiveconf is SET in another spelling. */
static bool set_hive_key(Options *options, const char *value);

#define A_FLAG "true or false"
#define A_CHOICE "true, false or auto"
#define A_SIZE "a size such as 512M or 4G"

const OptionRow option_rows[] = {
    { "format", 'O', "table, tsv, csv, excel, json, jsonl or markdown", .apply = set_format },
    { "print-header", 'H', A_CHOICE, .implied = "true", .apply = set_print_header },
    { "no-print-header", .implied = "false", .command_line_only = true, .apply = set_print_header },
    { "output", 'o', "a path", .command_line_only = true, .apply = set_output },
    { "overwrite", .expected = A_FLAG, .implied = "true", .apply = set_overwrite },
    { "merge", .expected = A_FLAG, .implied = "true", .apply = set_merge },
    { "delimiter", 'd', "some text, \\t or whitespace", .apply = set_delimiter },
    { "header", .expected = A_CHOICE, .implied = "true", .apply = set_header },
    { "no-header", .implied = "false", .command_line_only = true, .apply = set_header },
    { "skip", .expected = "a number of lines", .apply = set_skip },
    { "null", .expected = "text", .apply = set_null },
    { "encoding", .expected = "a name such as latin1 or gbk", .apply = set_encoding },
    { "on-error", .expected = "fail or skip", .apply = set_on_error },
    { "define", 'D', "NAME=VALUE in UTF-8", .command_line_only = true, .apply = set_parameter },
    { "hivevar", .expected = "NAME=VALUE in UTF-8", .command_line_only = true, .apply = set_parameter },
    { "hiveconf", .expected = "KEY=VALUE with a value that suits the key", .command_line_only = true,
      .apply = set_hive_key },
    { "threads", 'j', "a number from 1 to 1024", .apply = set_threads },
    { "memory", .expected = A_SIZE, .apply = set_memory },
    { "temp-dir", .expected = "a folder", .apply = set_temp_dir },
    { "split-size", .expected = A_SIZE, .apply = set_split_size },
    { "simd", .expected = "one of scalar, avx2, avx512 and neon that this CPU has", .apply = set_simd },
    { "reducers", .expected = "a number up to 100000", .apply = set_reducers },
    { "engine", .expected = "local, hadoop or spark", .command_line_only = true, .apply = set_engine },
    { "engine-option", .expected = "KEY=VALUE", .command_line_only = true, .apply = set_engine_option },
    { "dialect", .expected = "mrsql or hive", .command_line_only = true, .apply = set_dialect },
    { "stats", .expected = A_FLAG, .implied = "true", .apply = set_stats },
    { "timer", .expected = A_FLAG, .implied = "true", .apply = set_timer },
    { "quiet", 'q', A_FLAG, .implied = "true", .apply = set_quiet },
};

const size_t option_row_count = COUNT_OF(option_rows);

/* What DuckDB, Hadoop and Hive call the same settings. */
static const NamedText aliases[] = {
    { "memory_limit", "memory" },
    { "temp_directory", "temp_dir" },
    { "mapreduce.job.reduces", "reducers" },
    { "mapred.reduce.tasks", "reducers" },
    { "hive.cli.print.header", "print_header" },
};

void options_init(Options *options)
{
    const char *temp_dir = getenv("TMPDIR");
    *options = (Options){ .settings.temp_dir = temp_dir && *temp_dir ? temp_dir : "/tmp" };
}

void options_fit_machine(Options *options)
{
    if (!options->settings.threads) {
        uint32_t cores = usable_cores();
        options->settings.threads = MIN(cores, MAX_THREADS);
    }
    if (!options->settings.memory)
        options->settings.memory =
            options->engine == ENGINE_LOCAL ? usable_memory() / 2 : CLUSTER_TASK_MEMORY;
}

void options_free(Options *options)
{
    arena_free(&options->arena);
}

const OptionRow *option_named(const char *name)
{
    const OptionRow *row = option_rows;
    while (strcmp(row->name, name) != 0)
        row++;
    return row;
}

/* SET spells a name with underscores where the command line has dashes. */
static const char *name_for_set(Arena *arena, const OptionRow *row)
{
    char *name = arena_strdup(arena, row->name);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

bool option_apply(Options *options, const OptionRow *row, const char *value, Span span, Error *err)
{
    if (row->apply(options, arena_strdup(&options->arena, value)))
        return true;
    if (!span.source)
        return error_set(err, ERR_USAGE, span, "--%s must be %s, not '%s'", row->name, row->expected, value);
    return error_set(err, ERR_BIND, span, "%s must be %s, not '%s'", name_for_set(&options->arena, row),
                     row->expected, value);
}

static const OptionRow *find_setting(Arena *arena, const char *name, NearestName *nearest)
{
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (!strcasecmp(name, aliases[i].name))
            name = aliases[i].text;
    for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++) {
        if (row->command_line_only)
            continue;
        const char *candidate = name_for_set(arena, row);
        if (!strcasecmp(name, candidate))
            return row;
        nearest_name_offer(nearest, candidate);
    }
    return NULL;
}

/* As in Hive, any key is also a variable. Its tuning keys mean nothing more here. */
static bool set_as_in_hive(Options *options, const char *name, const char *value, Span span, Error *err)
{
    Arena *arena = &options->arena;
    const char *colon = strchr(name, ':');
    const char *key = colon ? colon + 1 : name;
    define(arena, &options->settings.parameters, arena_strdup(arena, key), arena_strdup(arena, value));
    const OptionRow *row =
        strchr(key, '.') ? find_setting(arena, key, &(NearestName){ .wanted = key }) : NULL;
    return !row || option_apply(options, row, value, span, err);
}

static bool set_hive_key(Options *options, const char *value)
{
    NamedTexts pair = { 0 };
    Error err;
    return read_pair(value, &options->arena, &pair) &&
           set_as_in_hive(options, pair.items->name, pair.items->text, NO_SPAN, &err);
}

bool options_set(Options *options, const char *name, const char *value, Span span, Error *err)
{
    if (strpbrk(name, ".:") || options->settings.dialect == DIALECT_HIVE)
        return set_as_in_hive(options, name, value, span, err);
    NearestName nearest = { .wanted = name };
    const OptionRow *row = find_setting(&options->arena, name, &nearest);
    if (row)
        return option_apply(options, row, value, span, err);
    error_set(err, ERR_BIND, span, "setting \"%s\" does not exist", name);
    if (nearest.best)
        error_hint(err, "Did you mean \"%s\"?", nearest.best);
    return false;
}
