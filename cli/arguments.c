/* cli/arguments.c: getopt_long over the table of options. */
#include "cli/arguments.h"

#include <getopt.h>
#include <strings.h>
#include <unistd.h>

#include "base/names.h"

/* What getopt_long returns, beside letters. A row without a letter is FIRST_ROW plus its index. */
enum { OPERAND = 1, VERSION = 256, FIRST_ROW };

static const struct option actions[] = {
    { "execute", required_argument, NULL, 'e' },
    { "file", required_argument, NULL, 'f' },
    { "help", no_argument, NULL, 'h' },
    { "version", no_argument, NULL, VERSION },
};

static int row_code(size_t index)
{
    return option_rows[index].letter ? option_rows[index].letter : FIRST_ROW + (int)index;
}

static const struct option *long_options(Arena *arena)
{
    struct option *all = ARENA_NEW(arena, struct option, option_row_count + COUNT_OF(actions) + 1);
    for (size_t i = 0; i < option_row_count; i++) {
        int argument = option_rows[i].implied ? no_argument : required_argument;
        all[i] = (struct option){ option_rows[i].name, argument, NULL, row_code(i) };
    }
    memcpy(all + option_row_count, actions, sizeof actions);
    return all;
}

/* The leading "-:" keeps operands in order among the options, and leaves the messages to us. */
static const char *short_options(Arena *arena, const struct option *all)
{
    const char *letters = "-:";
    for (; all->name; all++)
        if (all->val < VERSION)
            letters = arena_printf(arena, "%s%c%s", letters, all->val, all->has_arg ? ":" : "");
    return letters;
}

static bool refuse_option(const char *word, const struct option *all, Arena *arena, Error *err)
{
    for (const struct option *known = all; optopt && known->name; known++)
        if (known->val == optopt)
            return error_set(err, ERR_USAGE, NO_SPAN, "--%s %s", known->name,
                             known->has_arg ? "needs a value" : "takes no value");
    if (optopt) {
        error_set(err, ERR_USAGE, NO_SPAN, "unknown option -%c", optopt);
    } else {
        NearestName nearest = { .wanted = arena_strndup(arena, word + 2, strcspn(word + 2, "=")) };
        for (; all->name; all++)
            nearest_name_offer(&nearest, all->name);
        error_set(err, ERR_USAGE, NO_SPAN, "unknown option --%s", nearest.wanted);
        if (nearest.best)
            return error_hint(err, "Did you mean --%s?", nearest.best);
    }
    return error_hint(err, "mrsql --help lists the options.");
}

static void add_operand(Arguments *arguments, Arena *arena, const char *path)
{
    if (path_is_script(path))
        ARRAY_PUSH(arena, arguments->scripts, (SqlText){ .path = path });
    else
        ARRAY_PUSH(arena, arguments->data_paths, path);
}

static bool apply_row(Options *options, int code, Error *err)
{
    size_t index = 0;
    while (row_code(index) != code)
        index++;
    const OptionRow *row = &option_rows[index];
    return option_apply(options, row, row->implied ? row->implied : optarg, NO_SPAN, err);
}

static bool starts_as_query(const char *text)
{
    static const char *const openings[] = {
        "SELECT ", "FROM ", "WITH ", "DESCRIBE ", "EXPLAIN ", "SUMMARIZE "
    };
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (!strncasecmp(text, openings[i], strlen(openings[i])))
            return true;
    return false;
}

/* `mrsql 'SELECT 1'` would otherwise wait for SQL on standard input. */
static bool check_operands_are_not_sql(const Arguments *arguments, Error *err)
{
    for (uint32_t i = 0; !arguments->scripts.count && i < arguments->data_paths.count; i++) {
        const char *path = arguments->data_paths.items[i];
        if (starts_as_query(path) && access(path, F_OK) != 0) {
            error_set(err, ERR_USAGE, NO_SPAN, "'%s' is not a file", path);
            return error_hint(err, "To run it as SQL, put -e before it.");
        }
    }
    return true;
}

bool arguments_parse(int argc, char **argv, Arguments *arguments, Options *options, Error *err)
{
    Arena *arena = &options->arena;
    const struct option *all = long_options(arena);
    const char *letters = short_options(arena, all);
    for (int code; (code = getopt_long(argc, argv, letters, all, NULL)) != -1;) {
        switch (code) {
        case OPERAND:
            add_operand(arguments, arena, optarg);
            break;
        case 'e':
            ARRAY_PUSH(arena, arguments->scripts, (SqlText){ .text = optarg });
            break;
        case 'f':
            ARRAY_PUSH(arena, arguments->scripts, (SqlText){ .path = optarg });
            break;
        case 'h':
            arguments->help = true;
            break;
        case VERSION:
            arguments->version = true;
            break;
        case ':':
        case '?':
            return refuse_option(argv[optind - 1], all, arena, err);
        default:
            if (!apply_row(options, code, err))
                return false;
        }
    }
    for (int i = optind; i < argc; i++)
        add_operand(arguments, arena, argv[i]);
    return check_operands_are_not_sql(arguments, err);
}
