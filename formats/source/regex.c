/* formats/source/regex.c: read_regex, whose columns are the named groups of a pattern. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "formats/source/state.h"

static bool compile(Source *source, Error *err)
{
    int code;
    PCRE2_SIZE offset;
    pcre2_code *regex = pcre2_compile((PCRE2_SPTR)source->request.pattern, PCRE2_ZERO_TERMINATED,
                                      PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C, &code, &offset, NULL);
    if (!regex) {
        PCRE2_UCHAR cause[256];
        pcre2_get_error_message(code, cause, sizeof cause);
        return error_set(err, ERR_BIND, source->request.span, "invalid regular expression at offset %zu: %s",
                         offset, (const char *)cause);
    }
    pcre2_jit_compile(regex, PCRE2_JIT_COMPLETE);
    source->regex = regex;
    return true;
}

static uint32_t pattern_fact(const Source *source, uint32_t what)
{
    uint32_t fact = 0;
    pcre2_pattern_info(source->regex, what, &fact);
    return fact;
}

bool regex_open(Source *source, Error *err)
{
    SourceState *state = source->state;
    if (!compile(source, err))
        return false;
    uint32_t count = pattern_fact(source, PCRE2_INFO_NAMECOUNT),
             groups = pattern_fact(source, PCRE2_INFO_CAPTURECOUNT);
    if (!count) {
        error_set(err, ERR_BIND, source->request.span, "the pattern of read_regex has no named group");
        return error_hint(err, "Each group written (?<name>...) becomes a column.");
    }
    /* PCRE2 lists the names alphabetically, each after its group's number in two bytes. */
    const uint8_t *entry;
    pcre2_pattern_info(source->regex, PCRE2_INFO_NAMETABLE, (void *)&entry);
    const char **names = ARENA_NEW(&state->arena, const char *, groups + 1);
    for (uint32_t i = 0; i < count; i++, entry += pattern_fact(source, PCRE2_INFO_NAMEENTRYSIZE))
        names[entry[0] << 8 | entry[1]] = (const char *)entry + 2;
    uint32_t *field_of = ARENA_NEW(&state->arena, uint32_t, count);
    for (uint32_t group = 1; group <= groups; group++) {
        if (!names[group])
            continue;
        field_of[state->fields.names.count] = group;
        name_set_add_unique(&state->fields, names[group], &state->arena);
    }
    state->lead_shape.field_of = field_of;
    return true;
}

Rows regex_match_rows(const Source *source, Rows lines, Arena *arena)
{
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(source->regex, NULL);
    if (!match)
        fatal("out of memory");
    uint32_t count = pcre2_get_ovector_count(match);
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(match);
    Rows rows = { 0 };
    for (uint32_t i = 0; i < lines.count; i++) {
        Row row = lines.items[i];
        int matched = row.count ? pcre2_match(source->regex, (PCRE2_SPTR)row.text, row.fields[0].length, 0, 0,
                                              match, NULL)
                                : 0;
        if (matched <= 0)
            continue;
        Field *fields = ARENA_RAW(arena, Field, count);
        for (size_t group = 0; group < count; group++) {
            PCRE2_SIZE start = bounds[2 * group], end = bounds[2 * group + 1];
            bool is_set = group < (size_t)matched && start != PCRE2_UNSET && start <= end;
            fields[group] = is_set ? (Field){ .text = row.text + start, .length = (uint32_t)(end - start) }
                                   : (Field){ .text = row.text };
        }
        row.fields = fields;
        row.count = count;
        ARRAY_PUSH(arena, rows, row);
    }
    pcre2_match_data_free(match);
    return rows;
}

void regex_close(Source *source)
{
    pcre2_code_free((pcre2_code *)source->regex);
}
