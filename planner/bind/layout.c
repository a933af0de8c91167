/* planner/bind/layout.c: Hive's clauses on how a table's text is laid out, for reading it and for
 * writing it. */
#include "base/convert.h"
#include "planner/bind/binder.h"

/* In Hive a delimiter written as a number is that byte: '1' is Ctrl-A. */
static const char *bind_delimiter(const Context *context, const AstExpr *ast)
{
    const char *text = lasting_text(context, ast, "a delimiter");
    int64_t code;
    if (text && parse_int64(text, strlen(text), &code) && code > 0 && code < 128)
        return arena_printf(&context->binder->catalog->arena, "%c", (char)code);
    return !text || *text ? text : bind_error(context, ast->span, "a delimiter cannot be empty");
}

/* A line break between fields makes the whole line the first one, as does a byte that no UTF-8 text holds. */
static bool set_field_delimiter(const Context *context, const AstExpr *ast, SourceRequest *layout)
{
    const char *delimiter = bind_delimiter(context, ast);
    layout->delimiter = delimiter && strcmp(delimiter, "\n") == 0 ? "\xFF" : delimiter;
    return delimiter;
}

static bool check_line_end(const Context *context, const AstExpr *ast)
{
    const char *line_end = bind_delimiter(context, ast);
    return line_end &&
           (strcmp(line_end, "\n") == 0 ||
            bind_error(context, ast->span, "LINES TERMINATED BY anything but '\\n' is not supported"));
}

static bool set_null_text(const Context *context, const AstExpr *ast, SourceRequest *layout)
{
    layout->null_texts = (NameList){ 0 };
    ARRAY_PUSH(&context->binder->catalog->arena, layout->null_texts,
               lasting_text(context, ast, "NULL's text"));
    return layout->null_texts.items[0];
}

static bool set_property(const Context *context, const AstItem *property, SourceRequest *layout)
{
    const char *name = property->name.text;
    const AstExpr *value = property->expr;
    if (!value)
        return bind_error(context, property->name.span, "the property \"%s\" needs a value", name);
    if (names_equal(name, "skip.header.line.count"))
        return constant_count(context, value, name, &layout->skip);
    if (names_equal(name, "skip.footer.line.count"))
        return constant_count(context, value, name, &layout->skip_footer);
    if (names_equal(name, "serialization.encoding"))
        return (layout->encoding = lasting_text(context, value, name));
    if (names_equal(name, "serialization.null.format"))
        return set_null_text(context, value, layout);
    if (names_equal(name, layout->quote ? "separatorChar" : "field.delim"))
        return set_field_delimiter(context, value, layout);
    if (names_equal(name, "collection.delim") ||
        names_equal(name, "colelction.delim")) /* As Hive 2 spells it. */
        return (layout->item_delimiter = bind_delimiter(context, value));
    if (names_equal(name, "quoteChar") && layout->quote)
        return (layout->quote = bind_delimiter(context, value));
    if (names_equal(name, "line.delim"))
        return check_line_end(context, value);
    if (names_equal(name, "escape.delim") || names_equal(name, "timestamp.formats"))
        return bind_error(context, property->name.span, "the property \"%s\" is not supported", name);
    return true; /* The rest are for Hive's metastore. */
}

bool bind_properties(const Context *context, const AstItems *properties, SourceRequest *layout)
{
    for (uint32_t i = 0; i < properties->count; i++) {
        if (!set_property(context, &properties->items[i], layout))
            return false;
    }
    return true;
}

bool bind_layout(const Context *context, const AstStorage *storage, SourceRequest *layout)
{
    layout->hive = storage->is_hive || context->dialect == DIALECT_HIVE;
    if (layout->hive) {
        layout->delimiter = storage->is_csv ? "," : "\001";
        layout->quote = storage->is_csv ? "\"" : NULL;
        layout->item_delimiter = "\002";
        layout->header = CHOICE_NO;
    }
    return (!storage->field_delimiter || set_field_delimiter(context, storage->field_delimiter, layout)) &&
           (!storage->item_delimiter ||
            (layout->item_delimiter = bind_delimiter(context, storage->item_delimiter))) &&
           (!storage->line_delimiter || check_line_end(context, storage->line_delimiter)) &&
           (!storage->null_text || set_null_text(context, storage->null_text, layout)) &&
           bind_properties(context, &storage->properties, layout);
}

/* Hive writes a list as its elements between the item delimiter, and NULL as the table's text for it. */
static const Expr *spell_for_hive(const Context *context, const Expr *value, const SourceRequest *layout)
{
    Span span = value->span;
    if (value->type.id == TYPE_LIST) {
        if (value->type.depth > 1)
            return bind_error(context, span, "writing a list of lists as a Hive file is not supported");
        value = make_binary(context, "array_to_string",
                            make_cast(context, value, type_list_of(TYPE(TYPE_TEXT)), span),
                            text_constant(context, layout->item_delimiter), span);
    }
    if (!layout->null_texts.count)
        return value;
    return make_pair(context, EXPR_COALESCE, make_cast(context, value, TYPE(TYPE_TEXT), span),
                     text_constant(context, layout->null_texts.items[0]), span);
}

Destination hive_destination(const char *path, const SourceRequest *layout)
{
    return (Destination){
        .path = path, .format = FORMAT_HIVE, .header = CHOICE_NO, .delimiter = layout->delimiter
    };
}

bool write_hive_text(const Context *context, const char *path, const SourceRequest *layout, Rows *rows,
                     Action *action)
{
    ExprList exprs = rows_exprs(context, rows);
    for (uint32_t i = 0; i < exprs.count; i++) {
        if (!(exprs.items[i] = spell_for_hive(context, exprs.items[i], layout)))
            return false;
    }
    rows_replace(context, rows, exprs);
    finish_query(context, rows, action->query);
    action->kind = ACTION_COPY;
    action->destination = hive_destination(path, layout);
    return true;
}
