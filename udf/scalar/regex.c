/* udf/scalar/regex.c: the functions of regular expressions. Each takes the text, then the pattern, and may
 * end with a constant text of option letters. */
#include "udf/scalar/families.h"
#include "udf/scalar/list_builder.h"
#include "udf/scalar/pattern.h"
#include "udf/scalar/plain_split.h"

/* Beside the REGEX_ options: the replacement is spelled as in Java. */
#define DOLLAR_GROUPS (1 << 8)

static unsigned options_of(const ScalarCall *call)
{
    return *(const unsigned *)call->bound;
}

/* Starts on a row. `matches` holds the row before, or zeros. */
static ALWAYS_INLINE bool start_row(ScalarCall *call, uint32_t row, Matches *matches)
{
    if (!matches->regex || !call->args[1].constant) {
        matches->regex = regex_for(call, &call_texts(call, 1)[row], options_of(call));
        if (!matches->regex)
            return false;
        matches->candidates = call->args[1].constant ? regex_candidates(call, matches->regex) : NULL;
    }
    matches->text = bytes_of(&call_texts(call, 0)[row]);
    matches->has_matched = false;
    matches->resume = !matches->candidates || matches->candidates[row] ? 0 : NOT_FOUND;
    return true;
}

/* Walks a list of the candidates, since a branch on each row's flag would mispredict. */
static bool run_matches(ScalarCall *call)
{
    uint8_t *results = memset(call->result.values, 0, call->count);
    Matches matches = { 0 };
    if (!start_row(call, 0, &matches))
        return false;
    uint32_t listed[BATCH_ROWS + MEMORY_SLACK / sizeof(uint32_t)];
    uint32_t count = matches.candidates ? rows_where(matches.candidates, call->count, listed) : call->count;
    const uint32_t *rows = matches.candidates ? listed : every_row;
    for (uint32_t i = 0; i < count; i++) {
        Search search = start_row(call, rows[i], &matches) ? regex_next(call, &matches) : SEARCH_FAILED;
        if (search == SEARCH_FAILED)
            return false;
        results[rows[i]] = search == SEARCH_FOUND;
    }
    return true;
}

static bool run_count(ScalarCall *call)
{
    int64_t *results = call->result.values;
    Matches matches = { 0 };
    for (uint32_t i = 0; i < call->count; i++) {
        if (!start_row(call, i, &matches))
            return false;
        Search search;
        for (results[i] = 0; (search = regex_next(call, &matches)) == SEARCH_FOUND;)
            results[i]++;
        if (search == SEARCH_FAILED)
            return false;
    }
    return true;
}

static bool check_group(ScalarCall *call, const Matches *matches, int64_t group)
{
    uint32_t groups = regex_group_count(matches->regex);
    return (group >= 0 && group <= groups) ||
           call_fail(call, "the regular expression has no group %lld; it has %u", (long long)group, groups);
}

static int64_t group_at(const ScalarCall *call, uint32_t row)
{
    return call->arg_count > 2 ? call_integers(call, 2)[row] : 0;
}

static bool run_extract(ScalarCall *call)
{
    Text *results = call->result.values;
    Matches matches = { 0 };
    for (uint32_t i = 0; i < call->count; i++) {
        int64_t group = group_at(call, i);
        if (!start_row(call, i, &matches) || (group < 0 && !check_group(call, &matches, group)))
            return false;
        Search search = regex_next(call, &matches);
        if (search == SEARCH_FAILED)
            return false;
        Bytes found = search == SEARCH_FOUND ? regex_group(&matches, (uint64_t)group) : (Bytes){ NULL, 0 };
        results[i] = found.data ? text_of(found) : (Text){ 0 };
    }
    return true;
}

static void add_piece(ListBuilder *pieces, Bytes piece)
{
    list_add_text(pieces, piece.data ? text_of(piece) : (Text){ 0 }, !piece.data);
}

static bool run_extract_all(ScalarCall *call)
{
    Matches matches = { 0 };
    ListBuilder pieces = list_builder(call);
    for (uint32_t i = 0; i < call->count; i++) {
        if (!start_row(call, i, &matches) || !check_group(call, &matches, group_at(call, i)))
            return false;
        Search search;
        while ((search = regex_next(call, &matches)) == SEARCH_FOUND)
            add_piece(&pieces, regex_group(&matches, (uint64_t)group_at(call, i)));
        if (search == SEARCH_FAILED)
            return false;
        if (!list_finish(&pieces, i))
            return false;
    }
    return true;
}

static bool run_split(ScalarCall *call)
{
    Matches matches = { 0 };
    ListBuilder pieces = list_builder(call);
    for (uint32_t i = 0; i < call->count; i++) {
        if (!start_row(call, i, &matches))
            return false;
        size_t start = 0;
        Search search;
        while ((search = regex_next(call, &matches)) == SEARCH_FOUND) {
            if (matches.end == 0 || matches.start == matches.text.size)
                continue; /* An empty match at either end separates nothing. */
            add_piece(&pieces, (Bytes){ matches.text.data + start, matches.start - start });
            start = matches.end;
        }
        if (search == SEARCH_FAILED)
            return false;
        add_piece(&pieces, bytes_from(matches.text, start));
        if (!list_finish(&pieces, i))
            return false;
    }
    return true;
}

static bool append_replacement(ScalarCall *call, Buffer *out, const Matches *matches, Bytes replacement)
{
    bool java = options_of(call) & DOLLAR_GROUPS;
    for (size_t at = 0; at < replacement.size; at++) {
        char c = replacement.data[at], next = at + 1 < replacement.size ? replacement.data[at + 1] : '\0';
        if (c == (java ? '$' : '\\') && is_digit(next)) {
            int64_t group = replacement.data[++at] - '0';
            /* Java takes further digits for as long as they name a group. */
            while (java && at + 1 < replacement.size && is_digit(replacement.data[at + 1]) &&
                   group * 10 + replacement.data[at + 1] - '0' <= regex_group_count(matches->regex))
                group = group * 10 + replacement.data[++at] - '0';
            if (!check_group(call, matches, group))
                return false;
            Bytes text = regex_group(matches, (uint64_t)group);
            buffer_append(out, text.data, text.size);
        } else {
            at += c == '\\' && (next == '\\' || (java && next));
            buffer_append_char(out, replacement.data[at]);
        }
    }
    return call_check_length(call, out->size);
}

static bool replace_row(ScalarCall *call, Matches *matches, Bytes replacement, Buffer *out, Text *result)
{
    size_t copied = 0;
    Search search;
    out->size = 0;
    while ((search = regex_next(call, matches)) == SEARCH_FOUND) {
        buffer_append(out, matches->text.data + copied, matches->start - copied);
        if (!append_replacement(call, out, matches, replacement))
            return false;
        copied = matches->end;
        if (!(options_of(call) & REGEX_GLOBAL))
            break;
    }
    Bytes rest = bytes_from(matches->text, copied);
    if (out->size)
        buffer_append(out, rest.data, rest.size);
    *result = out->size ? text_copy(call->arena, out->data, out->size) : text_of(rest);
    return search != SEARCH_FAILED;
}

static bool run_replace(ScalarCall *call)
{
    Text *results = call->result.values;
    Matches matches = { 0 };
    Buffer out = { 0 };
    bool ok = true;
    for (uint32_t i = 0; ok && i < call->count; i++)
        ok = start_row(call, i, &matches) &&
             replace_row(call, &matches, bytes_of(&call_texts(call, 2)[i]), &out, &results[i]);
    buffer_free(&out);
    return ok;
}

/* The row's variant is its options. If it has optional parameters, the last of them gives more. */
static bool bind_regex(ScalarBinding *binding)
{
    const ScalarFunction *function = binding->function;
    unsigned *options = ARENA_NEW(binding->arena, unsigned, 1);
    *options = (unsigned)function->variant;
    binding->bound = options;
    if (function->optional && binding->arg_count == scalar_parameter_count(function)) {
        const Value *letters = binding_constant(binding, binding->arg_count - 1);
        if (!letters)
            return binding_fail(binding, "the options of %s must be a constant text", function->name);
        if (!regex_read_options(bytes_of(&letters->text), options, binding->span, binding->err))
            return false;
        binding->absorbed = 1;
    }
    const Value *pattern = binding_constant(binding, 1);
    if (!pattern)
        return true;
    Span span = binding->args[1]->span.source ? binding->args[1]->span : binding->span;
    return regex_check(bytes_of(&pattern->text), *options, span, binding->err) &&
           (function->run != run_split || bind_plain_split(binding));
}

static bool write_escaped(ScalarCall *call, uint32_t row, Buffer *out)
{
    Bytes text = bytes_of(&call_texts(call, 0)[row]);
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if ((uint8_t)c < 0x80 && !is_ascii_letter(c) && !is_digit(c) && c != '_')
            buffer_append_char(out, '\\');
        buffer_append_char(out, c);
    }
    return true;
}

/* The end of the set that opens at `at`, or NOT_FOUND. A `]` may be its first member. */
static size_t set_end(Bytes glob, size_t at)
{
    at += 2 + (at + 1 < glob.size && glob.data[at + 1] == '!');
    const char *end = at < glob.size ? memchr(glob.data + at, ']', glob.size - at) : NULL;
    return end ? (size_t)(end - glob.data) : NOT_FOUND;
}

static bool write_glob_pattern(ScalarCall *call, uint32_t row, Buffer *out)
{
    Bytes glob = bytes_of(&call_texts(call, 0)[row]);
    size_t end = NOT_FOUND; /* Of the set that we are in. */
    for (size_t at = 0; at < glob.size; at++) {
        char c = glob.data[at];
        bool in_set = end != NOT_FOUND;
        if (!in_set && (c == '*' || c == '?')) {
            buffer_append_string(out, c == '*' ? ".*" : ".");
        } else if (!in_set && c == '[' && (end = set_end(glob, at)) != NOT_FOUND) {
            buffer_append_string(out, glob.data[at + 1] == '!' ? "[^" : "[");
            at += glob.data[at + 1] == '!';
        } else if (in_set && (at == end || c == '-')) {
            buffer_append_char(out, c);
            end = at == end ? NOT_FOUND : end;
        } else {
            if (c == '\\' && !in_set && at + 1 < glob.size)
                c = glob.data[++at];
            if ((uint8_t)c < 0x80 && !is_ascii_letter(c) && !is_digit(c))
                buffer_append_char(out, '\\');
            buffer_append_char(out, c);
        }
    }
    return true;
}

static bool bind_glob(ScalarBinding *binding)
{
    const Expr *args[] = { binding->args[0], binding_unary(binding, "regexp_from_glob", binding->args[1]),
                           expr_literal(binding->arena, "s", 1, binding->span) };
    return binding_call(binding, "regexp_full_match", args, 3);
}

#define REGEX .flags = FN_CAN_FAIL, .bind = bind_regex, .release = regex_release
#define SEARCH .args = { TYPE_TEXT, TYPE_TEXT, TYPE_TEXT }, .optional = 1, REGEX
#define EXTRACT .args = { TYPE_TEXT, TYPE_TEXT, TYPE_BIGINT, TYPE_TEXT }, .optional = 2, REGEX

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "regexp_matches", .aliases = "regexp_like", SEARCH, .result = TYPE_BOOL, .run = run_matches,
      .help = { "text, pattern, options", "Whether the pattern matches somewhere in the text.",
                "regexp_matches('Error 42', 'error \\d+', 'i')", "true" } },
    { .name = "regexp_full_match", SEARCH, .result = TYPE_BOOL, .run = run_matches, .variant = REGEX_WHOLE,
      .help = { "text, pattern, options", "Whether the pattern matches all of the text.",
                "regexp_full_match('42a', '\\d+')", "false" } },
    { .name = "regexp_count", SEARCH, .result = TYPE_BIGINT, .run = run_count,
      .variant = REGEX_EMPTY_AFTER_MATCH,
      .help = { "text, pattern, options", "The number of matches.", "regexp_count('a1b22', '\\d+')", "2" } },
    { .name = "regexp_extract", EXTRACT, .result = TYPE_TEXT, .run = run_extract,
      .help = { "text, pattern, group, options", "The first match or one of its groups; '' if there is none.",
                "regexp_extract('GET /a.html', '/(\\w+)', 1)", "a" } },
    { .name = "regexp_extract_all", EXTRACT, .result = TYPE_TEXT_LIST, .run = run_extract_all,
      .variant = REGEX_EMPTY_AFTER_MATCH,
      .help = { "text, pattern, group, options", "The list of all matches, or of one group of each.",
                "regexp_extract_all('a1b22', '\\d+')", "[1, 22]" } },
    { .name = "regexp_split_to_array", .aliases = "string_split_regex str_split_regex", SEARCH,
      .result = TYPE_TEXT_LIST, .run = run_split,
      .help = { "text, pattern, options", "The list of the pieces between matches.",
                "regexp_split_to_array('a, b;c', '[,;] *')", "[a, b, c]" } },
    { .name = "regexp_replace", .args = { TYPE_TEXT, TYPE_TEXT, TYPE_TEXT, TYPE_TEXT }, .optional = 1, REGEX,
      .result = TYPE_TEXT, .run = run_replace,
      .help = { "text, pattern, new, options",
                "Replaces the first match, or with option g every match. \\1 in new is group 1.",
                "regexp_replace('Ada King', '(\\w+) (\\w+)', '\\2, \\1')", "King, Ada" } },
    { .name = "regexp_replace_java", .args = { TYPE_TEXT, TYPE_TEXT, TYPE_TEXT }, REGEX, .result = TYPE_TEXT,
      .run = run_replace, .variant = REGEX_GLOBAL | REGEX_EMPTY_AFTER_MATCH | DOLLAR_GROUPS,
      .help = { "text, pattern, new", "Replaces every match, as Java and Hive do. $1 in new is group 1.",
                "regexp_replace_java('a1b2', '(\\d)', '<$1>')", "a<1>b<2>" } },
    { .name = "regexp_escape", .args = { TYPE_TEXT }, .result = TYPE_TEXT, .run = run_writer,
      .write = write_escaped,
      .help = { "text", "A pattern that matches exactly this text.", "regexp_escape('1+1')", "1\\+1" } },
    { .name = "regexp_from_glob", .args = { TYPE_TEXT }, .result = TYPE_TEXT, .run = run_writer,
      .write = write_glob_pattern,
      .help = { "glob", "A pattern that matches what the glob does.", "regexp_from_glob('a*.c')", "a.*\\.c" } },
    { .name = "glob", .args = { TYPE_TEXT, TYPE_TEXT }, .result = TYPE_BOOL, .bind = bind_glob,
      .help = { "text, glob", "Whether the text fits a pattern of *, ? and [...].",
                "glob('part-07.csv', 'part-[0-9]?.*')", "true" } },
};
/* clang-format on */

const ScalarFamily regex_functions = { "patterns", rows, COUNT_OF(rows) };
