/* planner/bind/constants.c: literals, parameters, type names, and expressions that must be constant. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/convert.h"
#include "base/list.h"
#include "planner/bind/binder.h"

#define MAX_LIST_DEPTH 16

const Expr *null_constant(const Context *context, Type type)
{
    return expr_constant(context->binder->arena, value_null(type), NO_SPAN);
}

const Expr *text_constant(const Context *context, const char *text)
{
    Arena *arena = context->binder->arena;
    if (!text)
        return null_constant(context, TYPE(TYPE_TEXT));
    return expr_constant(
        arena, (Value){ .type = TYPE(TYPE_TEXT), .text = text_copy(arena, text, strlen(text)) }, NO_SPAN);
}

static bool read_hex(const char *text, Value *value)
{
    errno = 0;
    *value = (Value){ .type = TYPE(TYPE_BIGINT), .integer = strtoll(text, NULL, 16) };
    return errno == 0;
}

/* A number without an exponent is exact if 38 digits hold it. */
static bool read_exact(const char *text, size_t length, Value *value)
{
    const char *point = memchr(text, '.', length), *start = text + (text[0] == '-');
    *value = (Value){ .type = TYPE(TYPE_BIGINT) };
    if (!point && parse_int64(text, length, &value->integer))
        return true;
    size_t digits = (size_t)(text + length - start) - (point != NULL);
    size_t scale = point ? (size_t)(text + length - point) - 1 : 0;
    if (digits > DECIMAL_MAX_DIGITS || strpbrk(text, "eE"))
        return false;
    Int128 units;
    bool rounded;
    value->type = type_decimal((unsigned)digits, (unsigned)scale);
    if (!parse_decimal(text, length, value->type, &units, &rounded))
        return false;
    if (type_storage(value->type) == STORAGE_INT128)
        value->wide = units;
    else
        value->integer = (int64_t)units;
    return true;
}

static bool read_number(char *text, size_t length, Value *value)
{
    if (strpbrk(text, "xX"))
        return read_hex(text, value);
    const char *suffix = text + length; /* Hive's: 1L, 1S, 1Y, 1.5BD, 1.5D. */
    while (isalpha((unsigned char)suffix[-1]))
        suffix--;
    length = (size_t)(suffix - text);
    if (!names_equal(suffix, "d") && read_exact(text, length, value))
        return true;
    *value = (Value){ .type = TYPE(TYPE_DOUBLE) };
    return parse_double(text, length, &value->real) && isfinite(value->real);
}

const Expr *bind_number(const Context *context, const AstExpr *ast)
{
    char *digits = arena_bytes(context->binder->arena, ast->length + 1);
    size_t length = 0;
    for (const char *c = ast->text; *c; c++) {
        if (*c != '_')
            digits[length++] = *c;
    }
    digits[length] = 0;
    Value value;
    if (!read_number(digits, length, &value))
        return bind_error(context, ast->span, "the number %.60s is out of range", ast->text);
    return expr_constant(context->binder->arena, value, blamed(context, ast->span));
}

const Expr *bind_parameter(const Context *context, const AstExpr *ast)
{
    const NamedTexts *parameters = &context->binder->catalog->settings->parameters;
    for (uint32_t i = parameters->count; i-- > 0;) {
        const NamedText *parameter = &parameters->items[i];
        if (names_equal(parameter->name, ast->text))
            return expr_literal(context->binder->arena, parameter->text, strlen(parameter->text), ast->span);
    }
    bind_error(context, ast->span, "parameter $%s has no value", ast->text);
    return bind_hint(context, "Give it one with -D %s=VALUE.", ast->text);
}

static const struct {
    TypeId id;
    const char *names[20];
} type_names[] = {
    { TYPE_BOOL, { "boolean", "bool", "logical" } },
    { TYPE_BIGINT,
      { "bigint", "integer", "int", "smallint", "tinyint", "long", "short", "signed", "int1", "int2", "int4",
        "int8", "int16", "int32", "int64", "utinyint", "usmallint", "uinteger" } },
    { TYPE_DECIMAL, { "decimal", "numeric", "dec", "hugeint", "int128", "ubigint" } },
    { TYPE_DOUBLE, { "double", "double precision", "float", "real", "float4", "float8" } },
    { TYPE_TEXT,
      { "text", "varchar", "string", "char", "character", "character varying", "bpchar", "nvarchar" } },
    { TYPE_DATE, { "date" } },
    { TYPE_TIMESTAMP,
      { "timestamp", "datetime", "timestamptz", "timestamp with time zone", "timestamp without time zone" } },
    { TYPE_INTERVAL, { "interval" } },
    { TYPE_NULL, /* Known elsewhere. */
      { "time", "timetz", "blob", "bytea", "binary", "bit", "uuid", "json", "map", "struct", "enum",
        "union" } },
};

static bool find_type(const Context *context, const char *name, Span span, TypeId *id)
{
    NearestName nearest = { .wanted = name };
    for (size_t i = 0; i < COUNT_OF(type_names); i++) {
        for (const char *const *each = type_names[i].names; *each; each++) {
            *id = type_names[i].id;
            if (names_equal(*each, name))
                return *id != TYPE_NULL || bind_error(context, span, "the type %s is not supported", name);
            if (*id != TYPE_NULL)
                nearest_name_offer(&nearest, *each);
        }
    }
    bind_error(context, span, "type \"%s\" does not exist", name);
    return bind_suggest(context, nearest.best);
}

/* Reads "(precision[, scale])", if that is what `text` starts with. Returns what follows. */
static const char *read_sizes(const char *text, unsigned long sizes[2])
{
    char *end;
    if (*text != '(')
        return text;
    sizes[0] = strtoul(text + 1, &end, 10);
    sizes[1] = *end == ',' ? strtoul(end + 1, &end, 10) : 0;
    return *end == ')' ? end + 1 : text;
}

/* The text may also come from a string, as in types = {'a': 'DECIMAL(8, 2)[]'}. */
bool bind_type(const Context *context, const AstType *ast, Type *type)
{
    size_t length = strcspn(ast->text, "([");
    const char *rest = ast->text + length;
    while (length && ast->text[length - 1] == ' ')
        length--;
    const char *name = arena_strndup(context->binder->arena, ast->text, length);
    TypeId id = TYPE_NULL;
    if (!find_type(context, name, ast->span, &id))
        return false;
    unsigned long sizes[2] = { 18, 3 };
    if (strcasestr(name, "int") || context->dialect == DIALECT_HIVE) {
        sizes[0] = strcasestr(name, "int") ? DECIMAL_MAX_DIGITS : 10;
        sizes[1] = 0;
    }
    uint32_t depth = ast->list_depth;
    for (rest = read_sizes(rest, sizes); strncmp(rest, "[]", 2) == 0; rest += 2)
        depth++;
    if (*rest || depth > MAX_LIST_DEPTH)
        return bind_error(context, ast->span, "the type %.60s is not supported", ast->text);
    if (id == TYPE_DECIMAL && (sizes[0] < 1 || sizes[0] > DECIMAL_MAX_DIGITS || sizes[1] > sizes[0]))
        return bind_error(context, ast->span, "a DECIMAL has 1 to %d digits, and no more places than digits",
                          DECIMAL_MAX_DIGITS);
    *type = id == TYPE_DECIMAL ? type_decimal((unsigned)sizes[0], (unsigned)sizes[1]) : TYPE(id);
    while (depth--)
        *type = type_list_of(*type);
    return true;
}

const Expr *bind_constant(const Context *context, const AstExpr *ast, const char *what)
{
    Binder *binder = context->binder;
    Steps steps = { 0 };
    Context inner = context_for(context, what, &steps, 0);
    const Expr *expr = bind_expr(&inner, ast);
    if (expr && expr->reads_column)
        return bind_error(context, ast->span, "%s must be a constant", what);
    if (!expr || expr->kind == EXPR_CONSTANT)
        return expr;
    Value value;
    return expr_value(binder->arena, expr, &value, binder->err)
               ? expr_constant(binder->arena, value, expr->span)
               : NULL;
}

static bool constant_as(const Context *context, const AstExpr *ast, const char *what, Type type, Value *value)
{
    Binder *binder = context->binder;
    const Expr *expr = bind_constant(context, ast, what);
    if (expr)
        expr = expr_cast(binder->arena, expr, type, CAST_EXACT, blamed(context, ast->span), binder->err);
    return expr && expr_value(binder->arena, expr, value, binder->err);
}

static const char *keep_text(const Context *context, const Value *value, const char *what, Span span)
{
    if (value->is_null)
        return bind_error(context, span, "%s cannot be NULL", what);
    const char *bytes = text_data(&value->text);
    if (memchr(bytes, 0, text_length(&value->text)))
        return bind_error(context, span, "%s cannot hold a NUL character", what);
    return arena_strndup(&context->binder->catalog->statement_arena, bytes, text_length(&value->text));
}

const char *constant_text(const Context *context, const AstExpr *ast, const char *what)
{
    Value value;
    return constant_as(context, ast, what, TYPE(TYPE_TEXT), &value)
               ? keep_text(context, &value, what, ast->span)
               : NULL;
}

/* One text, or a list of them. */
bool constant_texts(const Context *context, const AstExpr *ast, const char *what, NameList *texts)
{
    const Expr *expr = bind_constant(context, ast, what);
    if (!expr)
        return false;
    bool is_list = expr->type.id == TYPE_LIST;
    Value value;
    if (!constant_as(context, ast, what, is_list ? type_list_of(TYPE(TYPE_TEXT)) : TYPE(TYPE_TEXT), &value))
        return false;
    if (is_list && (value.is_null || list_count(&value.text) == 0))
        return bind_error(context, ast->span, "%s cannot be an empty list", what);
    for (uint32_t i = 0; i < (is_list ? list_count(&value.text) : 1); i++) {
        Value element = is_list ? list_get(&value.text, TYPE(TYPE_TEXT), i) : value;
        const char *text = keep_text(context, &element, what, ast->span);
        if (!text)
            return false;
        ARRAY_PUSH(&context->binder->catalog->statement_arena, *texts, text);
    }
    return true;
}

/* NULL leaves *count as it is. */
bool constant_count(const Context *context, const AstExpr *ast, const char *what, uint64_t *count)
{
    Value value;
    if (!constant_as(context, ast, what, TYPE(TYPE_BIGINT), &value))
        return false;
    if (!value.is_null && value.integer < 0)
        return bind_error(context, ast->span, "%s cannot be negative", what);
    if (!value.is_null)
        *count = (uint64_t)value.integer;
    return true;
}

/* An option without a value is true. */
bool constant_flag(const Context *context, const AstExpr *ast, const char *what, bool *flag)
{
    Value value = { .boolean = true };
    if (ast && !constant_as(context, ast, what, TYPE(TYPE_BOOL), &value))
        return false;
    *flag = !value.is_null && value.boolean;
    return true;
}
