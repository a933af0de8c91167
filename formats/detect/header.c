/* formats/detect/header.c: whether a row holds names, and which row to ask that of.
 *
 * Where the query supplies names, a row is data unless it spells them or misfits every typed column.
 * Otherwise the first of these decides:
 *
 *     1. it holds a name that the query uses: header;
 *     2. it holds a run of years, or more misfits than fits in the typed columns: header; any fit: data;
 *     3. the query says c1, c2, ..., or one of its values comes again in its column: data;
 *     4. a column of few distinct values never repeats it: header;
 *     5. header, as a guess.
 *
 * Titles, `#` lines and blocks of details are passed over only if a header is found below them. */
#include "base/convert.h"
#include "formats/detect/detect.h"

#define TYPING_ROWS 20
#define RECURRENCE_ROWS 200
#define LONGEST_DETAILS 100

/* A row on trial, over the rows below it. */
typedef struct Candidate {
    const Clues *clues;
    const Row *row, *end;
    uint32_t width;
    uint32_t shift; /* 1 if the rows below start with a row name. */
} Candidate;

typedef struct Votes {
    uint32_t fits, misfits;
    uint32_t blanks; /* Over a typed column other than the first, which exports often leave unnamed. */
} Votes;

static bool is_table_row(const Candidate *candidate, const Row *row, uint32_t field)
{
    return field + candidate->shift < row->count && row->filled > (candidate->width > 1) &&
           (row->count == candidate->width || row->count == candidate->row->count);
}

static WordKind declared_kind(const SourceRequest *request, uint32_t field)
{
    if (field >= request->columns.count)
        return WORD_NULL;
    Type type = request->columns.items[field].type;
    if (type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP)
        return WORD_DATE;
    return type_is_number(type) ? WORD_NUMBER : WORD_TEXT;
}

/* The kind of at least four fifths of the column's values, else text. */
static WordKind column_kind(const Candidate *candidate, uint32_t field)
{
    const SourceRequest *request = candidate->clues->request;
    if (declared_kind(request, field) != WORD_NULL)
        return declared_kind(request, field);
    uint32_t counts[WORD_TEXT + 1] = { 0 }, values = 0;
    const Row *end = candidate->row + MIN(candidate->end - candidate->row, RECURRENCE_ROWS);
    for (const Row *row = candidate->row + 1; row < end && values < TYPING_ROWS; row++) {
        if (!is_table_row(candidate, row, field))
            continue;
        WordKind kind = word_kind(request, row_word(row, field + candidate->shift));
        counts[kind]++;
        values += kind != WORD_NULL;
    }
    for (WordKind kind = WORD_NUMBER; values && kind < WORD_TEXT; kind++)
        if (5 * counts[kind] >= 4 * values)
            return kind;
    return values ? WORD_TEXT : WORD_NULL;
}

static Votes take_votes(const Candidate *candidate)
{
    Votes votes = { 0 };
    for (uint32_t i = 0; i < candidate->row->count; i++) {
        WordKind own = word_kind(candidate->clues->request, row_word(candidate->row, i));
        WordKind below = column_kind(candidate, i);
        if (below == WORD_NULL)
            votes.fits += kind_is_typed(own);
        else if (below != WORD_TEXT && own == WORD_NULL)
            votes.blanks += i > 0;
        else if (below != WORD_TEXT)
            *(own == below ? &votes.fits : &votes.misfits) += 1;
    }
    return votes;
}

static bool read_year(const Row *row, uint32_t field, int64_t *year)
{
    if (field >= row->count)
        return false;
    Word word = row_word(row, field);
    return word.length == 4 && parse_int64(word.text, word.length, year) && *year >= 1700 && *year <= 2200;
}

/* Two or more years side by side, evenly spaced, with no other number beside them and no year below. */
static bool holds_run_of_years(const Candidate *candidate)
{
    const Row *row = candidate->row;
    int64_t year, previous = 0, step = 0, ignored;
    for (uint32_t i = 0; i < row->count; i++) {
        if (!read_year(row, i, &year)) {
            if (kind_is_typed(word_kind(candidate->clues->request, row_word(row, i))))
                return false;
            continue;
        }
        if (previous && (year == previous || (step && (year > previous) != (step > 0))))
            return false;
        step = previous ? year - previous : 0;
        previous = year;
    }
    uint32_t below = 0, years_below = 0;
    for (const Row *other = row + 1; other < candidate->end && below < RECURRENCE_ROWS; other++) {
        for (uint32_t i = 0; i < row->count; i++) {
            below += read_year(row, i, &ignored);
            years_below += read_year(row, i, &ignored) && read_year(other, i + candidate->shift, &ignored);
        }
    }
    return step != 0 && step >= -10 && step <= 10 && 4 * years_below < below;
}

static bool same_word(Word a, Word b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

/* How often the value of `start` in this field comes again in the rows below it. */
static uint32_t count_repeats(const Candidate *candidate, Word word, const Row *start, uint32_t field)
{
    uint32_t repeats = 0;
    const Row *end = start + MIN(candidate->end - start, RECURRENCE_ROWS);
    for (const Row *row = start + 1; word.length && row < end; row++)
        repeats +=
            is_table_row(candidate, row, field) && same_word(word, row_word(row, field + candidate->shift));
    return repeats;
}

/* Whether each of the next rows has a value that comes again. */
static bool has_few_values(const Candidate *candidate, uint32_t field)
{
    const uint32_t wanted = 3;
    uint32_t recurring = 0;
    for (const Row *row = candidate->row + 1; row < candidate->end && recurring < wanted; row++, recurring++)
        if (!is_table_row(candidate, row, field) ||
            !count_repeats(candidate, row_word(row, field + candidate->shift), row, field))
            return false;
    return recurring == wanted;
}

static Verdict judge_by_recurrence(const Candidate *candidate)
{
    Verdict verdict = VERDICT_GUESSED;
    for (uint32_t i = 0; i < candidate->row->count; i++) {
        if (count_repeats(candidate, row_word(candidate->row, i), candidate->row, i))
            return VERDICT_DATA;
        if (row_word(candidate->row, i).length && has_few_values(candidate, i))
            verdict = VERDICT_CONTRAST;
    }
    return verdict;
}

static bool uses_positions(const Clues *clues, const Row *row)
{
    bool uses = false;
    for (uint32_t i = 0; i < clues->used.names.count; i++)
        uses |= is_positional_name(clues->used.names.items[i]);
    for (uint32_t i = 0; uses && i < row->count; i++) {
        uint32_t found = name_set_find_word(&clues->used, row_word(row, i));
        uses = found == NAME_ABSENT || !is_positional_name(clues->used.names.items[found]);
    }
    return uses;
}

static Verdict judge_against_supplied_names(const Candidate *candidate, Votes votes)
{
    const NameSet *supplied = &candidate->clues->supplied;
    uint32_t spelled = name_set_count_in(supplied, candidate->row);
    uint32_t possible = MIN(supplied->names.count, candidate->row->count);
    if (!votes.fits && 2 * spelled > possible && (spelled > 1 || supplied->names.count == 1))
        return VERDICT_NAMED;
    if (spelled >= supplied->names.count)
        return VERDICT_NAMED;
    return votes.misfits && !votes.fits && !votes.blanks ? VERDICT_CONTRAST : VERDICT_DATA;
}

static Verdict judge(const Clues *clues, Rows rows, uint32_t index, uint32_t width)
{
    Candidate candidate = { clues, &rows.items[index], rows.items + rows.count, width,
                            lacks_row_name(rows, index) };
    bool is_named = name_set_count_in(&clues->used, candidate.row) > 0;
    bool is_positional = uses_positions(clues, candidate.row);
    if (is_named && !is_positional && !clues->supplied.names.count)
        return VERDICT_NAMED;
    Votes votes = take_votes(&candidate);
    if (clues->supplied.names.count)
        return MAX(judge_against_supplied_names(&candidate, votes),
                   candidate.shift ? VERDICT_CONTRAST : VERDICT_DATA);
    if (votes.misfits > votes.fits || candidate.shift || holds_run_of_years(&candidate))
        return is_named ? VERDICT_NAMED : VERDICT_CONTRAST;
    if (votes.fits)
        return votes.misfits == votes.fits && !is_positional ? VERDICT_GUESSED : VERDICT_DATA;
    if (is_named)
        return VERDICT_NAMED;
    return is_positional ? VERDICT_DATA : judge_by_recurrence(&candidate);
}

static uint32_t count_typed(const Clues *clues, const Row *row)
{
    uint32_t typed = 0;
    for (uint32_t i = 0; i < row->count; i++)
        typed += kind_is_typed(word_kind(clues->request, row_word(row, i)));
    return typed;
}

bool misfits_rows_below(const Clues *clues, Rows rows, uint32_t width)
{
    if (count_typed(clues, rows.items))
        return false;
    return take_votes(&(Candidate){ clues, rows.items, rows.items + rows.count, width, 0 }).misfits > 1;
}

bool lacks_row_name(Rows rows, uint32_t index)
{
    const Row *header = &rows.items[index];
    for (uint32_t i = 0; i < header->count; i++)
        if (!header->fields[i].quoted)
            return false;
    uint32_t named_rows = 0, open_ends = 0;
    for (const Row *row = header + 1; row < rows.items + rows.count; row++) {
        if (!row->filled)
            continue;
        if (row->count == header->count || !row->fields[0].quoted)
            return false;
        if (row->count == header->count + 1) {
            named_rows++;
            open_ends += !row->fields[header->count].length && !row->fields[header->count].quoted;
        }
    }
    return named_rows > open_ends;
}

static uint32_t skip_titles(Rows rows, uint32_t at, uint32_t width)
{
    while (at < rows.count && !(rows.items[at].is_broken && !rows.items[at].filled) &&
           (rows.items[at].filled <= (width > 1) || row_is_comment(&rows.items[at])))
        at++;
    return at;
}

static uint32_t count_known_names(const Clues *clues, const Row *row)
{
    return name_set_count_in(clues->supplied.names.count ? &clues->supplied : &clues->used, row);
}

/* Whether rows[first..end) are details about the table whose header is rows[below], rather than its own
 * start. */
static bool is_block_of_details(const Clues *clues, Rows rows, uint32_t first, uint32_t end, uint32_t below,
                                uint32_t width)
{
    const Row *top = &rows.items[first], *header = &rows.items[below];
    Verdict verdict = judge(clues, rows, below, width);
    if (verdict == VERDICT_DATA)
        return false;
    if (verdict == VERDICT_NAMED && count_known_names(clues, header) > count_known_names(clues, top))
        return true;
    if (top->count == width && count_known_names(clues, top))
        return false;
    uint32_t most_filled = 0, as_wide = 0;
    for (uint32_t i = first; i < end; i++) {
        most_filled = MAX(most_filled, rows.items[i].filled);
        as_wide += rows.items[i].count == header->count;
    }
    if (most_filled < header->filled || (!as_wide && header->count == width))
        return true;
    /* Pairs of a label and a value above a table of two columns: they must not form a table themselves. */
    return width == 2 && end - first > 1 && verdict == VERDICT_CONTRAST && !count_typed(clues, header) &&
           judge(clues, (Rows){ rows.items, end, end }, first, width) == VERDICT_GUESSED;
}

/* The first row below all that could be titles, comments and details. */
static uint32_t skip_preamble(const Clues *clues, Rows rows, uint32_t width)
{
    uint32_t start = skip_titles(rows, 0, width);
    for (uint32_t end = start; end < MIN(rows.count, start + LONGEST_DETAILS); end++) {
        if (rows.items[end].filled)
            continue;
        uint32_t below = skip_titles(rows, end, width);
        if (below >= rows.count)
            break;
        if (is_block_of_details(clues, rows, start, end, below, width))
            start = below;
        else if (rows.items[start].filled == width)
            break;
        end = below;
    }
    return start;
}

/* A header may itself look like a title or a comment, as ",value" and "#id,name" do. */
static bool outranks(const Row *above, Verdict its_verdict, Verdict verdict_below)
{
    if (its_verdict == VERDICT_GUESSED)
        return verdict_below <= VERDICT_GUESSED && row_is_comment(above) && above->filled > 1 &&
               above->text[1] != ' ';
    return its_verdict > verdict_below && (verdict_below == VERDICT_DATA || its_verdict == VERDICT_NAMED);
}

Verdict detect_header(const Clues *clues, Rows rows, uint32_t width, uint32_t *index)
{
    uint32_t first = 0;
    while (first + 1 < rows.count && !rows.items[first].filled)
        first++;
    *index = skip_preamble(clues, rows, width);
    if (*index == first || *index >= rows.count) {
        *index = first;
        return judge(clues, rows, first, width);
    }
    Verdict verdict = judge(clues, rows, *index, width);
    uint32_t above = *index - 1;
    while (above > first && !rows.items[above].filled)
        above--;
    if (rows.items[above].count == width) {
        Verdict verdict_above = judge(clues, rows, above, width);
        if (outranks(&rows.items[above], verdict_above, verdict)) {
            *index = above;
            return verdict_above;
        }
    }
    /* In one column, nothing but evidence tells a comment from a value. */
    if (width == 1 && verdict < VERDICT_CONTRAST) {
        *index = first;
        return judge(clues, rows, first, width);
    }
    if (verdict == VERDICT_DATA && rows.items[first].count == width)
        *index = first;
    return verdict;
}
