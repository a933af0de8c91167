/* udf/expr_print.c: an expression as SQL, for EXPLAIN. Very long lists and texts are shortened. */
#include "base/convert.h"
#include "udf/lambda.h"
#include "udf/scalar.h"

#define SHOWN_ITEMS 24
#define SHOWN_BYTES 4096 /* Shared nodes print once for each use, so the text could grow exponentially. */

typedef enum Precedence {
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_NOT,
    PRECEDENCE_COMPARISON,
    PRECEDENCE_OTHER,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_POWER,
    PRECEDENCE_SIGN,
    PRECEDENCE_ATOM,
} Precedence;

typedef struct Operator {
    const char *name;
    uint32_t arg_count;
    Precedence precedence;
    const char *prefix, *suffix; /* Around the first argument. */
} Operator;

static const Operator operators[] = {
    { "not", 1, PRECEDENCE_NOT, "NOT ", "" },
    { "is_null", 1, PRECEDENCE_COMPARISON, "", " IS NULL" },
    { "is_not_null", 1, PRECEDENCE_COMPARISON, "", " IS NOT NULL" },
    { "is_distinct_from", 2, PRECEDENCE_COMPARISON, "", " IS DISTINCT FROM " },
    { "is_not_distinct_from", 2, PRECEDENCE_COMPARISON, "", " IS NOT DISTINCT FROM " },
    { "like", 2, PRECEDENCE_COMPARISON, "", " LIKE " },
    { "ilike", 2, PRECEDENCE_COMPARISON, "", " ILIKE " },
    { "=", 2, PRECEDENCE_COMPARISON, "", " = " },
    { "<>", 2, PRECEDENCE_COMPARISON, "", " <> " },
    { "<", 2, PRECEDENCE_COMPARISON, "", " < " },
    { "<=", 2, PRECEDENCE_COMPARISON, "", " <= " },
    { ">", 2, PRECEDENCE_COMPARISON, "", " > " },
    { ">=", 2, PRECEDENCE_COMPARISON, "", " >= " },
    { "||", 2, PRECEDENCE_OTHER, "", " || " },
    { "&", 2, PRECEDENCE_OTHER, "", " & " },
    { "|", 2, PRECEDENCE_OTHER, "", " | " },
    { "<<", 2, PRECEDENCE_OTHER, "", " << " },
    { ">>", 2, PRECEDENCE_OTHER, "", " >> " },
    { "+", 2, PRECEDENCE_SUM, "", " + " },
    { "-", 2, PRECEDENCE_SUM, "", " - " },
    { "*", 2, PRECEDENCE_PRODUCT, "", " * " },
    { "/", 2, PRECEDENCE_PRODUCT, "", " / " },
    { "//", 2, PRECEDENCE_PRODUCT, "", " // " },
    { "%", 2, PRECEDENCE_PRODUCT, "", " % " },
    { "^", 2, PRECEDENCE_POWER, "", " ^ " },
    { "-", 1, PRECEDENCE_SIGN, "-", "" },
    { "~", 1, PRECEDENCE_SIGN, "~", "" },
};

typedef struct Printer {
    Buffer *out;
    size_t limit;
    const char *const *names;
} Printer;

static void print(Printer *printer, const Expr *expr, Precedence context);

static const Operator *find_operator(const Expr *expr)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (expr->arg_count == operators[i].arg_count && expr_is_call(expr, operators[i].name))
            return &operators[i];
    return NULL;
}

static Precedence precedence_of(const Expr *expr)
{
    if (expr->kind == EXPR_OR || expr->kind == EXPR_AND)
        return expr->kind == EXPR_OR ? PRECEDENCE_OR : PRECEDENCE_AND;
    const Operator *spelling = find_operator(expr);
    if (spelling)
        return spelling->precedence;
    return expr_is_call(expr, "in") ? PRECEDENCE_COMPARISON : PRECEDENCE_ATOM;
}

static void print_constant(Buffer *out, const Value *value)
{
    if (value->is_null || type_is_number(value->type) || value->type.id == TYPE_BOOL ||
        value->type.id == TYPE_LIST) {
        format_value(out, value);
        return;
    }
    if (value->type.id != TYPE_TEXT)
        buffer_printf(out, "%s ", type_name(value->type).text);
    Buffer text = { 0 };
    format_value(&text, value);
    buffer_append_char(out, '\'');
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '\'')
            buffer_append_char(out, '\'');
        buffer_append_char(out, text.data[i]);
    }
    buffer_append_char(out, '\'');
    buffer_free(&text);
}

static void print_list(Printer *printer, const Expr *expr, uint32_t first, const char *separator,
                       Precedence context)
{
    for (uint32_t i = first; i < expr->arg_count; i++) {
        if (i > first)
            buffer_append_string(printer->out, separator);
        if (i - first == SHOWN_ITEMS) {
            buffer_printf(printer->out, "... %u more", expr->arg_count - i);
            break;
        }
        print(printer, expr->args[i], context);
    }
}

static void print_case(Printer *printer, const Expr *expr)
{
    buffer_append_string(printer->out, "CASE");
    for (uint32_t i = 0; i < expr->arg_count; i++) {
        bool is_else = i + 1 == expr->arg_count;
        if (is_else && expr->args[i]->kind == EXPR_CONSTANT && expr->args[i]->value.is_null)
            break;
        buffer_append_string(printer->out, is_else ? " ELSE " : i % 2 ? " THEN " : " WHEN ");
        print(printer, expr->args[i], PRECEDENCE_OR);
    }
    buffer_append_string(printer->out, " END");
}

/* Prints what the lambda has captured in the place where it is used. */
static void print_lambda_call(Printer *printer, const Expr *expr)
{
    Arena arena = { 0 };
    const char **names = ARENA_NEW(&arena, const char *, LAMBDA_PARAMETERS + expr->arg_count);
    memcpy(names, (const char *[]){ [LAMBDA_ELEMENT] = "x", [LAMBDA_INDEX] = "i", [LAMBDA_TOTAL] = "total" },
           LAMBDA_PARAMETERS * sizeof *names);
    for (uint32_t arg = 1; arg < expr->arg_count; arg++) {
        Buffer text = { 0 };
        print(&(Printer){ &text, SHOWN_BYTES, printer->names }, expr->args[arg], PRECEDENCE_ATOM);
        names[LAMBDA_PARAMETERS + arg - 1] = arena_strdup(&arena, buffer_string(&text));
        buffer_free(&text);
    }
    bool reduces = expr->function->variant == LAMBDA_REDUCE;
    buffer_printf(printer->out, "%s(", expr->function->name);
    print(printer, expr->args[0], PRECEDENCE_OR);
    buffer_printf(printer->out, ", lambda %sx, i: ", reduces ? "total, " : "");
    print(&(Printer){ printer->out, printer->limit, names }, expr->body, PRECEDENCE_OR);
    if (lambda_has_initial(expr))
        buffer_printf(printer->out, ", %s", names[LAMBDA_PARAMETERS]);
    arena_free(&arena);
}

static void print_call(Printer *printer, const Expr *expr)
{
    Buffer *out = printer->out;
    const Operator *spelling = find_operator(expr);
    if (spelling) {
        bool chains = expr->arg_count == 2 && spelling->precedence > PRECEDENCE_COMPARISON;
        buffer_append_string(out, spelling->prefix);
        print(printer, expr->args[0], spelling->precedence + !chains);
        buffer_append_string(out, spelling->suffix);
        if (expr->arg_count == 2)
            print(printer, expr->args[1], spelling->precedence + 1);
        return;
    }
    if (expr_is_call(expr, "cast")) {
        CastMode mode = expr->function->variant;
        buffer_append_string(out, mode == CAST_TRY || mode == CAST_HIVE ? "TRY_CAST(" : "CAST(");
        print(printer, expr->args[0], PRECEDENCE_OR);
        buffer_printf(out, " AS %s", type_name(expr->type).text);
    } else if (expr->body) {
        print_lambda_call(printer, expr);
    } else if (expr_is_call(expr, "in")) {
        print(printer, expr->args[0], PRECEDENCE_OTHER);
        buffer_append_string(out, " IN (");
        print_list(printer, expr, 1, ", ", PRECEDENCE_OR);
    } else {
        buffer_printf(out, "%s(", expr->kind == EXPR_CALL ? expr->function->name : "coalesce");
        print_list(printer, expr, 0, ", ", PRECEDENCE_OR);
    }
    buffer_append_char(out, ')');
}

static void print(Printer *printer, const Expr *expr, Precedence context)
{
    if (printer->out->size > printer->limit) {
        buffer_append_string(printer->out, "...");
        return;
    }
    Precedence precedence = precedence_of(expr);
    if (precedence < context)
        buffer_append_char(printer->out, '(');
    switch (expr->kind) {
    case EXPR_COLUMN:
        buffer_append_string(printer->out, printer->names[expr->column]);
        break;
    case EXPR_CONSTANT:
        print_constant(printer->out, &expr->value);
        break;
    case EXPR_AND:
    case EXPR_OR:
        print_list(printer, expr, 0, expr->kind == EXPR_AND ? " AND " : " OR ", precedence + 1);
        break;
    case EXPR_CASE:
        print_case(printer, expr);
        break;
    case EXPR_COALESCE:
    case EXPR_CALL:
        print_call(printer, expr);
        break;
    }
    if (precedence < context)
        buffer_append_char(printer->out, ')');
}

void expr_print(Buffer *out, const Expr *expr, const char *const *names)
{
    print(&(Printer){ .out = out, .limit = out->size + SHOWN_BYTES, .names = names }, expr, PRECEDENCE_OR);
}
