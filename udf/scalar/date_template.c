/* udf/scalar/date_template.c: PostgreSQL's to_char, to_date and to_timestamp. Binding turns a template such
 * as 'DD Mon YYYY' into patterns for strftime and strptime. */
#include <strings.h>

#include "udf/scalar/characters.h"
#include "udf/scalar/families.h"

#define LONGEST_NAME 9 /* September and Wednesday. */

typedef struct Field {
    const char *spelling;
    char letter; /* Of strftime's field; 0 for a field that is not supported, and q for the quarter. */
} Field;

/* A spelling comes before those that it starts with. */
static const Field fields[] = {
    { "YYYY", 'Y' }, { "YYY", 0 },  { "YY", 'y' },    { "IYYY", 'G' }, { "IDDD", 0 },
    { "IW", 'V' },   { "ID", 'u' }, { "MONTH", 'B' }, { "MON", 'b' },  { "MM", 'm' },
    { "MI", 'M' },   { "MS", 'g' }, { "US", 'f' },    { "DDD", 'j' },  { "DD", 'd' },
    { "DAY", 'A' },  { "DY", 'a' }, { "HH24", 'H' },  { "HH12", 'I' }, { "HH", 'I' },
    { "SSSS", 0 },   { "SS", 'S' }, { "AM", 'p' },    { "PM", 'p' },   { "Q", 'q' },
};

typedef struct Translation {
    ScalarBinding *binding;
    bool parses;
    Buffer pattern;  /* For strftime or strptime, since the last piece. */
    ExprList pieces; /* Of to_char's result. */
} Translation;

static const Expr *take_pattern(Translation *translation)
{
    ScalarBinding *binding = translation->binding;
    size_t size = translation->pattern.size;
    const Expr *pattern =
        expr_literal(binding->arena, buffer_string(&translation->pattern), size, binding->span);
    translation->pattern.size = 0;
    return pattern;
}

static const Expr *formatted(Translation *translation)
{
    return binding_binary(translation->binding, "strftime", translation->binding->args[0],
                          take_pattern(translation));
}

/* A field that strftime cannot write alone: the quarter, or a word, which takes the case of its spelling. */
static void add_piece(Translation *translation, char letter, const char *spelled, bool is_padded)
{
    ScalarBinding *binding = translation->binding;
    ARRAY_PUSH(binding->arena, translation->pieces, formatted(translation));
    if (letter == 'q') {
        ARRAY_PUSH(binding->arena, translation->pieces, binding_unary(binding, "quarter", binding->args[0]));
        return;
    }
    buffer_printf(&translation->pattern, "%%%c", letter);
    const Expr *word = formatted(translation);
    if (spelled[0] >= 'a' || spelled[1] < 'a')
        word = binding_unary(binding, spelled[0] >= 'a' ? "lower" : "upper", word);
    if (is_padded && (letter == 'A' || letter == 'B'))
        word = binding_binary(binding, "rpad", word, expr_integer(binding->arena, LONGEST_NAME));
    ARRAY_PUSH(binding->arena, translation->pieces, word);
}

static bool starts_with_word(Bytes text, const char *word)
{
    return text.size >= strlen(word) && strncasecmp(text.data, word, strlen(word)) == 0;
}

/* Takes the field that `rest` starts with. FM before it turns off padding. */
static bool take_field(Translation *translation, Bytes *rest)
{
    bool is_padded = !starts_with_word(*rest, "FM");
    Bytes text = bytes_from(*rest, is_padded ? 0 : 2);
    const Field *field = fields;
    while (field < fields + COUNT_OF(fields) && !starts_with_word(text, field->spelling))
        field++;
    if (field == fields + COUNT_OF(fields) || !field->letter ||
        (field->letter == 'q' && translation->parses)) {
        binding_fail(translation->binding, "the template has no supported field at '%.*s'",
                     (int)utf8_skip(*rest, 20), rest->data);
        return error_hint(translation->binding->err, "Letters that are text go in double quotes.");
    }
    if (!translation->parses && strchr("qaAbBp", field->letter))
        add_piece(translation, field->letter, text.data, is_padded);
    else
        buffer_printf(&translation->pattern, is_padded ? "%%%c" : "%%-%c", field->letter);
    *rest = bytes_from(text, strlen(field->spelling));
    return true;
}

static bool translate(Translation *translation)
{
    const Value *template = binding_constant(translation->binding, 1);
    if (!template)
        return binding_fail(translation->binding, "the template of %s must be a constant text",
                            translation->binding->function->name);
    bool quoted = false;
    for (Bytes rest = bytes_of(&template->text); rest.size;) {
        char c = rest.data[0];
        if (!quoted && is_ascii_letter(c)) {
            if (!take_field(translation, &rest))
                return false;
            continue;
        }
        if (c == '"')
            quoted = !quoted;
        else
            buffer_append(&translation->pattern, c == '%' ? "%%" : rest.data, c == '%' ? 2 : 1);
        rest = bytes_from(rest, 1);
    }
    return true;
}

static bool bind_to_char(ScalarBinding *binding)
{
    Translation translation = { .binding = binding };
    bool ok = translate(&translation);
    if (ok)
        ARRAY_PUSH(binding->arena, translation.pieces, formatted(&translation));
    buffer_free(&translation.pattern);
    if (ok && translation.pieces.count == 1)
        return binding_replace(binding, translation.pieces.items[0]);
    return ok && binding_call(binding, "concat_strict", translation.pieces.items, translation.pieces.count);
}

static bool bind_from_text(ScalarBinding *binding)
{
    Translation translation = { .binding = binding, .parses = true };
    const Expr *pattern = translate(&translation) ? take_pattern(&translation) : NULL;
    buffer_free(&translation.pattern);
    if (!pattern)
        return false;
    binding->args[0] = binding_binary(binding, "strptime", binding->args[0], pattern);
    return binding->args[0] && binding_cast(binding, 0, binding->result) && bind_identity(binding);
}

#define PARSES(type) .args = { TYPE_ANY, TYPE_TEXT }, .result = (type), .bind = bind_from_text

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "to_char", .args = { TYPE_TIMESTAMP, TYPE_TEXT }, .result = TYPE_TEXT, .bind = bind_to_char,
      .help = { "moment, template", "The moment as text, by a PostgreSQL template.",
                "to_char(DATE '2024-03-05', 'FMDD MON YYYY, \"Q\"Q')", "5 MAR 2024, Q1" } },
    { .name = "to_date", PARSES(TYPE_DATE),
      .help = { "text, template", "Reads a date by a PostgreSQL template.", "to_date('5 Mar 24', 'DD Mon YY')",
                "2024-03-05" } },
    { .name = "to_timestamp", PARSES(TYPE_TIMESTAMP),
      .help = { "text, template", "Reads a timestamp by a PostgreSQL template.",
                "to_timestamp('20240305 1345', 'YYYYMMDD HH24MI')", "2024-03-05 13:45:00" } },
};
/* clang-format on */

const ScalarFamily date_template_functions = { "dates", rows, COUNT_OF(rows) };
