/* formats/source.c: opens a table: lists its files, detects the lead, makes the columns, and samples their
 * types. */
#include <stdlib.h>

#include "formats/source/listing.h"
#include "formats/source/state.h"
#include "formats/spelling.h"

typedef enum PartKind {
    PART_NONE,
    PART_HEADERLESS, /* Hive's 000000_0, or part-r-00000.txt: with any delimiter. */
    PART_OF_JOB,     /* part-r-00000, part-m-00001 or part-00002. */
} PartKind;

static size_t take_digits(Word *word)
{
    size_t count = strspn(word->text, "0123456789");
    *word = word_from(*word, count);
    return count;
}

static PartKind part_kind(const char *name)
{
    static const char *const compressions[] = { ".gz", ".zst", ".bz2", ".xz" };
    Word rest = word_of(name);
    PartKind kind = PART_NONE;
    if (word_take(&rest, "part-r-") || word_take(&rest, "part-m-") || word_take(&rest, "part-")) {
        if (take_digits(&rest) >= 5)
            kind = word_take(&rest, ".txt") ? PART_HEADERLESS : PART_OF_JOB;
    } else if (take_digits(&rest) == 6 && word_take(&rest, "_") && take_digits(&rest) == 1) {
        kind = PART_HEADERLESS;
    }
    word_take_any(&rest, compressions, COUNT_OF(compressions));
    return rest.length ? PART_NONE : kind;
}

/* The least that can be said of all the files. */
static PartKind common_part_kind(const Source *source)
{
    PartKind kind = source->file_count ? PART_OF_JOB : PART_NONE;
    for (uint32_t i = 0; kind != PART_NONE && i < source->file_count; i++) {
        PartKind own = part_kind(path_base_name(source->files[i].path));
        kind = MIN(kind, own);
    }
    return kind;
}

static bool list_paths(Source *source, const Settings *settings, Error *err)
{
    const SourceRequest *request = &source->request;
    FileList files = { 0 };
    for (uint32_t i = 0; i < request->paths.count; i++) {
        const char *path = request->paths.items[i];
        FileInfo info;
        if (path == request->may_be_missing && file_info(path, &info, err) && info.kind == FILE_MISSING)
            continue;
        if (!list_files(&source->state->arena, path, settings->threads, &files, err))
            return false;
    }
    source->files = files.items;
    source->file_count = files.count;
    return true;
}

static bool prepare_files(Source *source, const Settings *settings, Error *err)
{
    SourceState *state = source->state;
    state->pipes = ARENA_NEW(&state->arena, Pipe *, source->file_count);
    for (uint32_t i = 0; i < source->file_count; i++) {
        SourceFile *file = &source->files[i];
        if (file->info.kind == FILE_STREAM &&
            !(state->pipes[i] = pipe_open(file->path, file->info.identity, settings, err)))
            return false;
    }
    return true;
}

static void gather_clues(Source *source)
{
    SourceState *state = source->state;
    const SourceRequest *request = &source->request;
    Clues *clues = &state->clues;
    clues->request = request;
    PartKind parts = common_part_kind(source);
    clues->is_job_output = parts == PART_OF_JOB;
    clues->header = request->header == CHOICE_AUTO && parts != PART_NONE ? CHOICE_NO : request->header;
    name_set_add_all(&clues->used, request->used_names, &state->arena);
    for (uint32_t i = 0; i < request->columns.count; i++)
        name_set_add_unique(&clues->supplied, request->columns.items[i].name, &state->arena);
    for (uint32_t i = 0; !request->columns.count && i < request->names.count; i++)
        name_set_add_unique(&clues->supplied, request->names.items[i], &state->arena);
    for (uint32_t i = 0; !clues->supplied.names.count && i < request->types.count; i++)
        if (request->types.items[i].name)
            name_set_add(&clues->used, request->types.items[i].name, &state->arena);
}

/* Leaves state->lead at the file count if no file holds a row. */
static bool find_lead(Source *source, Head *head, Arena *scratch, Table *table, Error *err)
{
    SourceState *state = source->state;
    for (state->lead = 0; state->lead < source->file_count; state->lead++) {
        head_close(head);
        *head = (Head){ .source = source, .file = state->lead };
        state->clues.path = source->files[state->lead].path;
        if (!head_detect(head, &state->clues, scratch, table, err))
            return false;
        if (table->layout.field_count)
            break;
    }
    return true;
}

/* A guessed header that the next file does not repeat was a row. */
static bool check_guessed_header(Source *source, Head *lead, Arena *scratch, Table *table, Error *err)
{
    SourceState *state = source->state;
    if (table->verdict != VERDICT_GUESSED || state->lead + 1 == source->file_count ||
        source->request.union_by_name)
        return true;
    Head next = { .source = source, .file = state->lead + 1 };
    Clues clues = { .request = &source->request,
                    .path = source->files[next.file].path,
                    .used = table->names };
    Table other;
    bool ok = head_detect(&next, &clues, scratch, &other, err);
    head_close(&next);
    if (!ok || !other.layout.field_count)
        return ok || err->kind == ERR_DATA;
    if (other.verdict == VERDICT_NAMED) {
        table->verdict = VERDICT_NAMED;
        return true;
    }
    state->clues.header = CHOICE_NO;
    return detect_table(&state->clues, lead->text, scratch, table, err);
}

/* A README that sorts first would make one column of every line of the files beside it. */
static bool check_single_column(const Source *source, const Table *table, Arena *scratch, Error *err)
{
    const SourceState *state = source->state;
    if (table->layout.delimiter || source->request.kind != SOURCE_DELIMITED ||
        source->request.union_by_name || state->clues.supplied.names.count ||
        state->lead + 1 >= source->file_count)
        return true;
    Head last = { .source = source, .file = source->file_count - 1 };
    Clues clues = state->clues;
    clues.path = source->files[last.file].path;
    Table other;
    Error ignored; /* The scan reports what is wrong with that file. */
    bool differs = !state->pipes[last.file] && head_detect(&last, &clues, scratch, &other, &ignored) &&
                   other.layout.field_count > 1 && other.verdict >= VERDICT_MISFIT;
    head_close(&last);
    if (!differs)
        return true;
    error_set(err, ERR_DATA, NO_SPAN, "'%s' has one column, but '%s' has %u", state->clues.path, clues.path,
              other.layout.field_count);
    return error_hint(err, "A glob, such as 'folder/*.csv', leaves other files out.");
}

static void add_fields(SourceState *state, NameList names)
{
    for (uint32_t i = 0; i < names.count; i++)
        if (name_set_find(&state->fields, names.items[i]) == NAME_ABSENT)
            name_set_add(&state->fields, arena_strdup(&state->arena, names.items[i]), &state->arena);
}

/* Where no file says which fields there are, the query does. */
static void add_stated_fields(Source *source)
{
    SourceState *state = source->state;
    if (source->request.kind == SOURCE_LINES) {
        name_set_add(&state->fields, "line", &state->arena);
        return;
    }
    uint32_t count = MAX(1, state->clues.supplied.names.count);
    for (uint32_t i = 0; !state->clues.supplied.names.count && i < state->clues.used.names.count; i++) {
        const char *name = state->clues.used.names.items[i];
        if (is_positional_name(name) && strlen(name) <= 5)
            count = MAX(count, (uint32_t)strtoul(name + 1, NULL, 10));
    }
    for (uint32_t i = 0; i < count; i++)
        name_set_add(&state->fields, positional_name(i, &state->arena), &state->arena);
}

static void adopt_lead(Source *source, const Head *head, const Table *table)
{
    SourceState *state = source->state;
    FileShape *shape = &state->lead_shape;
    shape->layout = table->layout;
    if (table->layout.delimiter)
        shape->layout.delimiter = arena_strdup(&state->arena, table->layout.delimiter);
    shape->is_plain = head_is_plain(head);
    shape->data_start = table->data_start;
    shape->first_line = table->first_line;
    state->lead_top = arena_strndup(&state->arena, head->text.text, table->data_start);
    state->has_header = table->verdict != VERDICT_DATA;
    add_fields(state, table->names.names);
}

/* Adds the fields of every file, and lists the files that brought new ones. */
static bool unite_fields(Source *source, Arena *scratch, FileNumbers *bringers, Error *err)
{
    SourceState *state = source->state;
    Arena arena = { 0 };
    bool ok = true;
    for (uint32_t file = state->lead + 1; ok && file < source->file_count; file++) {
        Head head = { .source = source, .file = file };
        Clues clues = clues_for_follower(source, file, &arena);
        uint32_t known = state->fields.names.count;
        Table table;
        ok = head_detect(&head, &clues, &arena, &table, err);
        if (ok)
            add_fields(state, table.names.names);
        if (state->fields.names.count > known)
            ARRAY_PUSH(scratch, *bringers, file);
        head_close(&head);
        arena_reset(&arena);
    }
    arena_free(&arena);
    return ok && (state->fields.names.count <= MAX_COLUMNS ||
                  error_set(err, ERR_DATA, NO_SPAN,
                            "together the files have more than the limit of %d columns", MAX_COLUMNS));
}

static void number_fields(SourceState *state)
{
    uint32_t *field_of = ARENA_RAW(&state->arena, uint32_t, state->fields.names.count);
    for (uint32_t i = 0; i < state->fields.names.count; i++)
        field_of[i] = i < state->lead_shape.layout.field_count ? i : FIELD_ABSENT;
    state->lead_shape.field_of = field_of;
}

static const char *describe_delimiter(const Layout *layout, Arena *arena)
{
    if (!layout->delimiter)
        return "one field in each line";
    if (layout->whitespace)
        return "separated by blanks";
    if (strcmp(layout->delimiter, "\t") == 0)
        return "separated by tabs";
    if (strcmp(layout->delimiter, "\001") == 0)
        return "separated by Ctrl-A";
    return arena_printf(arena, "separated by \"%s%s\"", layout->delimiter,
                        layout->space_after_delimiter ? " " : "");
}

static const char *describe(const Source *source, const Head *lead, Arena *arena)
{
    const SourceState *state = source->state;
    const Layout *layout = &state->lead_shape.layout;
    if (state->lead == source->file_count)
        return "no rows";
    const char *compressed = head_is_compressed(lead) ? ", compressed" : "";
    if (source->request.kind != SOURCE_DELIMITED)
        return arena_printf(arena, "%s%s", source->regex ? "lines matched by a pattern" : "lines",
                            compressed);
    const char *header =
        state->has_header
            ? arena_printf(arena, "header on line %llu", (unsigned long long)state->lead_shape.first_line - 1)
            : "no header";
    const char *quoting = !layout->quote           ? ", no quoting"
                          : layout->escape == '\\' ? ", backslash escapes"
                                                   : "";
    return arena_printf(arena, "%s, %s%s%s", describe_delimiter(layout, arena), header, quoting, compressed);
}

static bool detect(Source *source, Head *head, Arena *scratch, Error *err)
{
    SourceState *state = source->state;
    Table table = { 0 };
    FileNumbers bringers = { 0 };
    if (!find_lead(source, head, scratch, &table, err) ||
        !check_single_column(source, &table, scratch, err) ||
        !check_guessed_header(source, head, scratch, &table, err))
        return false;
    bool has_lead = state->lead < source->file_count;
    if (has_lead) {
        adopt_lead(source, head, &table);
        note_table(&state->clues, &table, scratch);
    }
    if (!has_lead && source->file_count && source->request.kind == SOURCE_DELIMITED &&
        !state->clues.supplied.names.count)
        note("'%s' holds no rows and no header", source->request.paths.items[0]);
    if (!state->fields.names.count)
        add_stated_fields(source);
    if (!has_lead)
        state->lead_shape.layout = (Layout){ .delimiter = "\t", .field_count = state->fields.names.count };
    if (source->request.union_by_name && !unite_fields(source, scratch, &bringers, err))
        return false;
    if (!source->regex)
        number_fields(state);
    if (state->lead_shape.is_plain &&
        !find_data_end(source, state->lead, head->text, source->files[state->lead].info.size, scratch,
                       &state->lead_shape, err))
        return false;
    source->summary = describe(source, head, &state->arena);
    return make_columns(source, err) && (!has_lead || sample_source(source, head, &table, bringers, err));
}

static bool settle_types(Source *source, Error *err)
{
    conclude_types(source);
    bool ok = survey_open_columns(source, err);
    conclude_types(source);
    return ok;
}

Source *source_new(const SourceRequest *request, const Settings *settings, Error *err)
{
    Source *source = MEMORY_NEW(Source, 1);
    source->request = *request;
    source->state = MEMORY_NEW(SourceState, 1);
    if (resolve_options(&source->request, settings, &source->state->arena, err) &&
        (request->kind != SOURCE_REGEX || regex_open(source, err)))
        return source;
    source_close(source);
    return NULL;
}

static bool open_source(Source *source, const Settings *settings, Error *err)
{
    if (!list_paths(source, settings, err) || !prepare_files(source, settings, err))
        return false;
    gather_clues(source);
    Arena scratch = { 0 };
    Head head = { 0 };
    bool ok = detect(source, &head, &scratch, err);
    head_close(&head);
    arena_free(&scratch);
    if (!ok || !settle_types(source, err))
        return false;
    note_padded_columns(source);
    return true;
}

Source *source_open(const SourceRequest *request, const Settings *settings, Error *err)
{
    Source *source = source_new(request, settings, err);
    Error fault = { 0 }; /* Some faults are left for the scan, and must not linger in `err`. */
    if (!source || open_source(source, settings, &fault))
        return source;
    *err = fault;
    if (!err->span.source && err->kind == ERR_IO)
        err->span = request->span;
    source_close(source);
    return NULL;
}

void source_widen(Source *source, uint32_t column, const char *text, size_t length)
{
    SourceState *state = source->state;
    Word word = { text, length };
    Error ignored; /* The next scan meets the same fault. */
    Value value;
    evidence_add(&state->evidence[column], &source->request, word, &state->arena);
    (void)settle_types(source, &ignored);
    /* Whatever the rules above come to, the same value must never stop the statement twice. */
    if (source->columns[column].type.id != TYPE_TEXT &&
        !spelling_read(source, &source->columns[column], text, length, &state->arena, &value)) {
        evidence_force_text(&state->evidence[column], word, &state->arena);
        conclude_types(source);
    }
}

bool source_verify_types(Source *source, bool *changed, Error *err)
{
    *changed = false;
    if (source->state->is_verified || !source_can_restart(source))
        return true;
    source->state->is_verified = true;
    Error fault = { 0 };
    if (!survey_named_columns(source, &fault)) {
        *err = fault;
        return false;
    }
    *changed = conclude_types(source);
    return true;
}

bool source_can_restart(const Source *source)
{
    for (uint32_t i = 0; i < source->file_count; i++)
        if (source->state->pipes[i] && !pipe_can_rewind(source->state->pipes[i]))
            return false;
    return true;
}

void source_expect_scans(Source *source, uint32_t count)
{
    SourceState *state = source->state;
    for (uint32_t i = 0; state->pipes && i < source->file_count; i++)
        if (state->pipes[i])
            pipe_expect_scans(state->pipes[i], (int)count - state->expected_scans);
    state->expected_scans = (int)count;
}

void source_close(Source *source)
{
    if (!source)
        return;
    source_expect_scans(source, 0);
    regex_close(source);
    arena_free(&source->state->arena);
    memory_free(source->state);
    memory_free(source);
}
