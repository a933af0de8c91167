/* udf/scalar/format.c: text from a template (printf and format), and numbers spelled for people. */
#include <math.h>

#include "udf/scalar/families.h"
#include "udf/scalar/format_spec.h"

#define WIDEST_BAR 1000

/* One row's template while it is being filled. */
typedef struct Template {
    ScalarCall *call;
    uint32_t row;
    const char *at, *end;
    int64_t next_arg;
} Template;

static char peek(const Template *template)
{
    return template->at < template->end ? *template->at : '\0';
}

static bool take(Template *template, char wanted)
{
    bool found = peek(template) == wanted;
    template->at += found;
    return found;
}

/* Takes a character if it is one of `choices`, and returns it or 0. */
static char take_any(Template *template, const char *choices)
{
    for (; *choices; choices++)
        if (take(template, *choices))
            return *choices;
    return '\0';
}

static int64_t take_number(Template *template)
{
    int64_t number = 0;
    for (; is_digit(peek(template)); template->at++)
        number = MIN(number * 10 + (*template->at - '0'), INT32_MAX);
    return number;
}

static bool refuse_template(Template *template, const char *fault)
{
    return call_fail(template->call, "invalid template %s: %s", call_quoted(template->call, 0, template->row),
                     fault);
}

static bool take_argument(Template *template, Value *value)
{
    if (++template->next_arg >= template->call->arg_count || template->next_arg < 1)
        return refuse_template(template, "it has more fields than there are values");
    *value = vector_get(&template->call->args[template->next_arg], template->row);
    return true;
}

/* A width or precision of printf: digits, or * for the next argument. */
static bool take_size(Template *template, int64_t *size)
{
    Value value = { 0 };
    if (!take(template, '*')) {
        *size = take_number(template);
        return true;
    }
    if (!take_argument(template, &value))
        return false;
    *size = MAX(value.integer, -INT32_MAX);
    return value.type.id == TYPE_BIGINT || refuse_template(template, "a * needs an integer");
}

/* After the %: [position$][flags][width][.precision]conversion */
static bool read_printf_field(Template *template, FormatSpec *spec)
{
    const char *start = template->at;
    int64_t position = take_number(template);
    if (take(template, '$'))
        template->next_arg = position - 1;
    else
        template->at = start;
    spec->align = '>';
    spec->like_c = true;
    for (char flag; !is_ascii_letter(peek(template)) && (flag = take_any(template, "-+ #0,_'"));) {
        if (flag == '-')
            spec->align = '<';
        else if (flag == '+' || flag == ' ')
            spec->sign = MAX(spec->sign, flag);
        else if (flag == '#' || flag == '0')
            *(flag == '#' ? &spec->alternate : &spec->zeros) = true;
        else
            spec->separator = flag;
    }
    if (!take_size(template, &spec->width) || (take(template, '.') && !take_size(template, &spec->precision)))
        return false;
    if (spec->width < 0) {
        spec->align = '<';
        spec->width = -spec->width;
    }
    while (take_any(template, "lh"))
        ;
    spec->conversion = peek(template);
    template->at++;
    return is_ascii_letter(spec->conversion) ||
           refuse_template(template, "a % needs a conversion such as s, d or f");
}

/* After the brace: [index][:[[fill]align][sign][#][0][width][,][.precision][conversion]]} */
static bool read_brace_field(Template *template, FormatSpec *spec)
{
    if (is_digit(peek(template)))
        template->next_arg = take_number(template);
    if (take(template, ':') && template->at < template->end && *template->at != '}') {
        Bytes fill = { template->at,
                       utf8_next((Bytes){ template->at, (size_t)(template->end - template->at) }, 0) };
        template->at += fill.size;
        if ((spec->align = take_any(template, "<>^"))) {
            spec->fill = fill;
        } else {
            template->at = fill.data;
            spec->align = take_any(template, "<>^");
        }
        spec->sign = take(template, '-') ? '\0' : take_any(template, "+ ");
        spec->alternate = take(template, '#');
        spec->zeros = take(template, '0');
        spec->width = take_number(template);
        spec->separator = take_any(template, ",_'");
        if (take(template, '.'))
            spec->precision = take_number(template);
        if (is_ascii_letter(peek(template)))
            spec->conversion = *template->at++;
    }
    return take(template, '}') || refuse_template(template, "a field is not like {}, {0} or {:>8.2f}");
}

/* The variant is the character that opens a field. Doubled, it stands for itself. */
static bool write_template(ScalarCall *call, uint32_t row, Buffer *out)
{
    Bytes text = bytes_of(&call_texts(call, 0)[row]);
    Template template = { .call = call, .row = row, .at = text.data, .end = text.data + text.size };
    char opener = (char)call->function->variant;
    while (template.at < template.end) {
        char c = *template.at++;
        if (c != opener || take(&template, opener)) {
            buffer_append_char(out, c);
            if (c == '}' && opener == '{')
                take(&template, '}');
            continue;
        }
        FormatSpec spec = FORMAT_SPEC_DEFAULT;
        Value value;
        if (!(opener == '%' ? read_printf_field(&template, &spec) : read_brace_field(&template, &spec)) ||
            !take_argument(&template, &value) || !format_by_spec(call, out, &spec, &value))
            return false;
    }
    return true;
}

static bool bind_format_number(ScalarBinding *binding)
{
    const char *template = "%,.*f";
    const Expr *args[] = { expr_literal(binding->arena, template, strlen(template), binding->span),
                           binding->args[1], binding->args[0] };
    return binding_call(binding, "printf", args, 3);
}

/* The variant is how many of one unit make the next. */
static bool write_size(ScalarCall *call, uint32_t row, Buffer *out)
{
    int64_t value = call_integers(call, 0)[row];
    uint64_t step = (uint64_t)call->function->variant, whole = magnitude_of(value), rest = 0;
    unsigned power = 0;
    for (; whole >= step && power < 5; power++) {
        rest = whole % step;
        whole /= step;
    }
    char *start = buffer_reserve(out, 32), *at = start;
    if (value < 0)
        *at++ = '-';
    at = digits_write(at, whole, 1);
    if (power) {
        *at++ = '.';
        *at++ = (char)('0' + rest * 10 / step);
        *at++ = ' ';
        *at++ = (step == 1024 ? "KMGTP" : "kMGTP")[power - 1];
    }
    at = stpcpy(at, power ? (step == 1024 ? "iB" : "B") : whole == 1 ? " byte" : " bytes");
    out->size = (size_t)(at - start);
    return true;
}

static bool write_bar(ScalarCall *call, uint32_t row, Buffer *out)
{
    static const char blocks[8][4] = { "█", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
    double x = call_doubles(call, 0)[row], low = call_doubles(call, 1)[row],
           high = call_doubles(call, 2)[row];
    double width = call->arg_count > 3 ? call_doubles(call, 3)[row] : 80;
    if (!(width >= 1 && width <= WIDEST_BAR))
        return call_fail(call, "the width of a bar must be 1 to %d, not %g", WIDEST_BAR, width);
    double filled = x <= low ? 0 : x >= high ? width : width * (x - low) / (high - low);
    size_t eighths = isfinite(filled) ? (size_t)(filled * 8) : 0, cells = (eighths + 7) / 8;
    char *at = buffer_reserve(out, 3 * (size_t)WIDEST_BAR + 4);
    for (size_t i = 0; i < cells; i++)
        memcpy(at + 3 * i, blocks[i < eighths / 8 ? 0 : eighths % 8], 4);
    size_t blanks = MAX((size_t)width, cells) - cells;
    memset(at + 3 * cells, ' ', blanks);
    out->size = 3 * cells + blanks;
    return true;
}

#define TEMPLATE                                                                                             \
    .args = { TYPE_TEXT, TYPE_ANY }, .optional = 1, .flags = FN_VARIADIC | FN_CAN_FAIL, WRITES(write_template)

/* clang-format off */
static const ScalarFunction rows[] = {
    { .name = "printf", TEMPLATE, .variant = '%',
      .help = { "template, x", "Fills the % fields of a template, as C does. The flag , groups digits.",
                "printf('%s: %05.1f%%', 'done', 7.25e0)", "done: 007.2%" } },
    { .name = "format", TEMPLATE, .variant = '{',
      .help = { "template, x", "Fills the {} fields of a template, as Python does.",
                "format('{} rows in {:.2f} s', 1200, 1 / 3)", "1200 rows in 0.33 s" } },
    { .name = "format_number", .args = { TYPE_ANY, TYPE_BIGINT }, .result = TYPE_TEXT, .bind = bind_format_number,
      .help = { "x, places", "The number with commas between thousands.", "format_number(1234567.891, 2)",
                "1,234,567.89" } },
    { .name = "format_bytes", .aliases = "formatreadablesize", .args = { TYPE_BIGINT }, WRITES(write_size),
      .variant = 1024, .help = { "bytes", "A size in powers of 1024.", "format_bytes(1536)", "1.5 KiB" } },
    { .name = "formatreadabledecimalsize", .args = { TYPE_BIGINT }, WRITES(write_size), .variant = 1000,
      .help = { "bytes", "A size in powers of 1000.", "formatReadableDecimalSize(2500000)", "2.5 MB" } },
    { .name = "bar", .args = { TYPE_DOUBLE, TYPE_DOUBLE, TYPE_DOUBLE, TYPE_DOUBLE }, .optional = 1,
      .flags = FN_CAN_FAIL, WRITES(write_bar),
      .help = { "x, min, max, width", "A bar for a histogram, padded to the width, which is 80 if not given.",
                "bar(9, 0, 10, 5)", "████▌" } },
};
/* clang-format on */

const ScalarFamily format_functions = { "formatting", rows, COUNT_OF(rows) };
