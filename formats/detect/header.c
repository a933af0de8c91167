/* formats/detect/header.c: whether a row holds names.
 *
 * Where the query supplies names, a row is data unless it spells them or misfits every typed column.
 * Otherwise the first of these decides:
 *
 *     1. it holds a name that the query uses: header;
 *     2. it numbers the columns, by years or from 0, or has more misfits than fits in the typed columns:
 *        header; any fit: data;
 *     3. the query says c1, c2, ...; a value comes again in its column or is an address as those below it
 * are; every row starts with a digit: data;
 *     4. a column of few distinct values never repeats it: header;
 *     5. header, as a guess. */
#include "formats/detect/header.h"

#include "base/convert.h"
#include "formats/spelling/lookalike.h"

#define TYPING_ROWS 20
#define COMPARED_ROWS 200
#define EXAMINED_GAPS 8

/* A row on trial, over the first rows of a table. */
typedef struct Candidate {
    const Clues *clues;
    const Row *row, *body, *end;
    uint32_t width;
    uint32_t shift; /* 1 if the rows below start with a row name. */
} Candidate;

static Candidate candidate_over(const Clues *clues, const Row *row, Rows body, uint32_t width)
{
    return (Candidate){ clues, row, body.items, body.items + MIN(body.count, COMPARED_ROWS), width, 0 };
}

/* What `row` holds below the candidate's field. Empty if it is no row of the table, as a title is not. */
static Word word_below(const Candidate *candidate, const Row *row, uint32_t field)
{
    field += candidate->shift;
    if (field >= row->count || (row->count != candidate->width && row->count != candidate->row->count))
        return (Word){ "", 0 };
    Word word = row_word(row, field);
    bool is_title =
        row->filled <= (candidate->width > 1) && !kind_is_typed(word_kind(candidate->clues->request, word));
    return is_title ? (Word){ "", 0 } : word;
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
    for (const Row *row = candidate->body; row < candidate->end && values < TYPING_ROWS; row++) {
        WordKind kind = word_kind(request, word_below(candidate, row, field));
        if (kind == WORD_TEXT && candidate->width > 1 && row_repeats(row, candidate->row))
            continue;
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
        else if (below != WORD_TEXT && is_placeholder(row_word(candidate->row, i)))
            votes.fits++;
        else if (below != WORD_TEXT && own == WORD_NULL)
            votes.blanks += i > 0;
        else if (below != WORD_TEXT)
            *(own == below ? &votes.fits : &votes.misfits) += 1;
    }
    return votes;
}

Votes compare_with_rows(const Clues *clues, const Row *row, Rows body, uint32_t width)
{
    Candidate candidate = candidate_over(clues, row, body, width);
    return take_votes(&candidate);
}

/* 0 if the word is no year. */
static int64_t year_of(Word word)
{
    int64_t year;
    return word.length == 4 && parse_int64(word.text, 4, &year) && year >= 1700 && year <= 2200 ? year : 0;
}

/* How many different years the row holds, if they rise or fall, it has no other number, and few years lie
 * below them. */
static uint32_t count_heading_years(const Candidate *candidate)
{
    uint32_t years = 0, rises = 0, falls = 0, years_below = 0;
    int64_t previous = 0;
    for (uint32_t i = 0; i < candidate->row->count; i++) {
        Word word = row_word(candidate->row, i);
        int64_t year = year_of(word);
        if (!year && kind_is_typed(word_kind(candidate->clues->request, word)))
            return 0;
        if (!year)
            continue;
        rises += previous && year > previous;
        falls += year < previous;
        previous = year;
        years++;
        for (const Row *row = candidate->body; row < candidate->end; row++)
            years_below += year_of(word_below(candidate, row, i)) != 0;
    }
    bool are_rare_below = 4 * years_below < years * (size_t)(candidate->end - candidate->body);
    return years && !(rises && falls) && are_rare_below ? rises + falls + 1 : 0;
}

bool could_head_with_a_year(const Clues *clues, Rows rows, uint32_t width)
{
    Candidate candidate = candidate_over(clues, rows.items, rows_from(rows, 1), width);
    return count_heading_years(&candidate) > 0;
}

/* As pandas heads unnamed columns: nothing above the index, then 0, 1, 2, ... */
static bool counts_from_zero(const Candidate *candidate)
{
    const Row *row = candidate->row;
    for (uint32_t i = 1; i < row->count; i++) {
        Word word = row_word(row, i);
        int64_t number;
        if (!parse_int64(word.text, word.length, &number) || number != i - 1)
            return false;
    }
    for (const Row *below = candidate->body; below < candidate->end; below++)
        if (below->filled && !row_word(below, 0).length)
            return false;
    return row->count > 1 && !row_word(row, 0).length && candidate->body < candidate->end;
}

static bool comes_again(const Candidate *candidate, Word word, const Row *from, uint32_t field)
{
    for (const Row *row = from; word.length && row < candidate->end; row++)
        if (words_are_equal(word, word_below(candidate, row, field)))
            return true;
    return false;
}

/* As keys and log lines do, and the name of a first column seldom does. */
static bool starts_like_number(Word word)
{
    word_take(&word, "-");
    return word.length && is_digit(*word.text);
}

/* Of mail, or on the web. */
static bool is_address(Word word)
{
    return word.length > 1 && !memchr(word.text, ' ', word.length) &&
           (memchr(word.text + 1, '@', word.length - 1) || memmem(word.text, word.length, "://", 3));
}

/* Whether the test holds for this field of the candidate, and of every row below it. */
static bool holds_throughout(const Candidate *candidate, uint32_t field, bool (*test)(Word))
{
    bool all = candidate->row->filled && candidate->body < candidate->end;
    for (const Row *row = candidate->row; all && row < candidate->end; row++)
        all = !row->filled || (field < row->count && test(row_word(row, field)));
    return all;
}

/* Whether each of the next rows has a value that comes again. */
static bool has_few_values(const Candidate *candidate, uint32_t field)
{
    const int wanted = 3;
    bool recurs = candidate->end - candidate->body > wanted;
    for (const Row *row = candidate->body; recurs && row < candidate->body + wanted; row++)
        recurs = comes_again(candidate, word_below(candidate, row, field), row + 1, field);
    return recurs;
}

static Verdict judge_text(const Candidate *candidate)
{
    Verdict verdict = VERDICT_GUESSED;
    if (holds_throughout(candidate, 0, starts_like_number))
        return VERDICT_DATA;
    for (uint32_t i = 0; i < candidate->row->count; i++) {
        Word word = row_word(candidate->row, i);
        if (comes_again(candidate, word, candidate->body, i) || holds_throughout(candidate, i, is_address))
            return VERDICT_DATA;
        if (word.length && has_few_values(candidate, i))
            verdict = VERDICT_UNREPEATED;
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
    return candidate->shift || (votes.misfits && !votes.fits && !votes.blanks) ? VERDICT_MISFIT
                                                                               : VERDICT_DATA;
}

Verdict judge_header(const Clues *clues, Rows rows, uint32_t width)
{
    Candidate candidate = candidate_over(clues, rows.items, rows_from(rows, 1), width);
    bool is_named = name_set_count_in(&clues->used, candidate.row) > 0;
    bool is_positional = uses_positions(clues, candidate.row);
    if (is_named && !is_positional && !clues->supplied.names.count)
        return VERDICT_NAMED;
    candidate.shift = lacks_row_name(rows);
    Votes votes = take_votes(&candidate);
    if (clues->supplied.names.count)
        return judge_against_supplied_names(&candidate, votes);
    if (votes.misfits > votes.fits || candidate.shift || count_heading_years(&candidate) > 1 ||
        counts_from_zero(&candidate))
        return is_named ? VERDICT_NAMED : VERDICT_MISFIT;
    if (votes.fits)
        return votes.misfits == votes.fits && !is_positional ? VERDICT_GUESSED : VERDICT_DATA;
    if (is_named)
        return VERDICT_NAMED;
    return is_positional ? VERDICT_DATA : judge_text(&candidate);
}

bool lacks_row_name(Rows rows)
{
    const Row *header = rows.items;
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

static bool looks_like_header(const Clues *clues, const Table *table, uint32_t index)
{
    const Row *row = &table->body.items[index];
    if (!row->filled || count_typed_fields(clues->request, row))
        return false;
    Votes votes = compare_with_rows(clues, row, rows_from(table->body, index + 1), table->layout.field_count);
    return votes.misfits > (index == 0 && row->filled == row->count);
}

const Row *find_second_header(const Clues *clues, const Table *table)
{
    uint32_t gaps = 0;
    for (uint32_t i = 0; i < table->body.count; i++) {
        const Row *row = &table->body.items[i];
        bool starts_block = i == 0 || (row->filled > 1 && !row[-1].filled && gaps++ < EXAMINED_GAPS);
        if ((row->count > 1 && row_repeats(row, &table->header)) ||
            (starts_block && looks_like_header(clues, table, i)))
            return row;
    }
    return NULL;
}
