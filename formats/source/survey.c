/* formats/source/survey.c: reads on past the sample, for as long as some column's type depends on it. */
#include "base/compare.h"
#include "formats/source/preview.h"
#include "formats/source/state.h"

#define SURVEY_STEP (128 * KIB)
#define GLANCE_STEPS 2 /* How far to look for a column that the statement does not name. */
#define REMEMBERED_VALUES 1024

typedef struct Survey {
    Source *source;
    bool only_open;
    ARRAY(uint32_t) columns;
    /* A column that stays open repeats its values, and a value that was added once tells nothing new. */
    struct Remembered {
        Text text;
        uint32_t column;
    } remembered[REMEMBERED_VALUES];
} Survey;

/* Keeps the columns that more rows could change. */
static void drop_settled_columns(Survey *survey, bool is_glance)
{
    const SourceState *state = survey->source->state;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < survey->columns.count; i++) {
        uint32_t column = survey->columns.items[i];
        const Evidence *evidence = &state->evidence[column];
        bool may_change = survey->only_open ? evidence_is_open(evidence, state->decimal_mark)
                                            : evidence->readings && !evidence->is_declared;
        if (may_change && ((survey->only_open && is_glance) || is_named(survey->source, column)))
            survey->columns.items[kept++] = column;
    }
    survey->columns.count = kept;
}

static void add_values(Survey *survey, uint32_t column, const Vector *vector, uint32_t count)
{
    Source *source = survey->source;
    for (uint32_t row = 0; row < (vector->constant ? 1 : count); row++) {
        const Text *text = (const Text *)vector->values + row;
        if (vector_is_null(vector, row))
            continue;
        if (!text_is_long(text)) {
            struct Remembered *slot =
                &survey->remembered[(hash_bytes(text->bytes, sizeof *text) + column) % REMEMBERED_VALUES];
            if (slot->column == column && text_equal(&slot->text, text))
                continue;
            *slot = (struct Remembered){ *text, column };
        }
        evidence_add(&source->state->evidence[column], &source->request, word_at(vector, row),
                     &source->state->arena);
    }
}

static bool read_on(Survey *survey, Error *err)
{
    Source *source = survey->source;
    Preview preview;
    preview_open(&preview, source, source->state->lead, source->file_count, SURVEY_STEP, false);
    bool ok = true;
    while (survey->columns.count && (ok = preview_next(&preview, err)) && preview.count) {
        for (uint32_t i = 0; i < survey->columns.count; i++) {
            Vector texts = preview_column(&preview, survey->columns.items[i]);
            add_values(survey, survey->columns.items[i], &texts, preview.count);
        }
        drop_settled_columns(survey, preview.steps <= GLANCE_STEPS);
    }
    preview_close(&preview);
    return ok;
}

static bool survey_columns(Source *source, bool only_open, Error *err)
{
    if (source->state->saw_every_row || source->request.hive)
        return true;
    Arena arena = { 0 };
    Survey *survey = ARENA_NEW(&arena, Survey, 1);
    survey->source = source;
    survey->only_open = only_open;
    for (uint32_t i = 0; i < source->state->fields.names.count; i++)
        ARRAY_PUSH(&arena, survey->columns, i);
    drop_settled_columns(survey, true);
    bool ok = !survey->columns.count || read_on(survey, err);
    arena_free(&arena);
    return ok;
}

bool survey_open_columns(Source *source, Error *err)
{
    return survey_columns(source, true, err);
}

bool survey_named_columns(Source *source, Error *err)
{
    return survey_columns(source, false, err);
}
