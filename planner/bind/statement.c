/* planner/bind/statement.c: catalog_bind(), and the statements that write a query's rows out. */
#include "planner/bind/binder.h"

/* Nodes that may be bound: a fixed allowance, and more for each byte of the script. */
#define WORK_ALLOWANCE 2000000
#define WORK_PER_BYTE 16

BoundQuery *new_query(const Context *context)
{
    BoundQuery *query = ARENA_NEW(context->binder->arena, BoundQuery, 1);
    query->columns = context->binder->columns;
    query->limit = NO_LIMIT;
    return query;
}

void finish_query(const Context *context, const Rows *rows, BoundQuery *query)
{
    const char **names = ARENA_NEW(context->binder->arena, const char *, rows->columns.count + 1);
    for (uint32_t i = 0; i < rows->columns.count; i++)
        names[i] = rows->columns.items[i].name;
    query->result = rows_branch(context, rows);
    query->names = names;
}

static bool bind_result(const Context *context, const AstStatement *statement, Action *action, Rows *rows)
{
    action->query = new_query(context);
    return bind_query(context, statement->query, action->query, rows);
}

static const char *bind_output_path(const Context *context, const AstExpr *ast)
{
    const char *path = constant_text(context, ast, "the path");
    return !path || *path ? path : bind_error(context, ast->span, "the path is empty");
}

static bool insert_directory(const Context *context, const AstStatement *statement, Action *action)
{
    AstStorage storage = statement->storage;
    SourceRequest layout = { 0 };
    Rows rows;
    storage.is_hive = true;
    if (storage.is_csv)
        return bind_error(context, statement->value->span, "writing with OpenCSVSerde is not supported");
    const char *path = bind_location(context, statement->value, "the path");
    if (!path || !bind_layout(context, &storage, &layout) || !bind_result(context, statement, action, &rows))
        return false;
    if (strchr(path, '\0')[-1] != '/')
        path = arena_printf(context->binder->arena, "%s/", path);
    return write_hive_text(context, path, &layout, &rows, action);
}

static bool set_copy_option(const Context *context, const AstItem *option, Destination *destination)
{
    const char *name = option->name.text;
    bool header;
    if (names_equal(name, "header")) {
        if (!constant_flag(context, option->expr, name, &header))
            return false;
        destination->header = header ? CHOICE_YES : CHOICE_NO;
        return true;
    }
    if (names_equal(name, "overwrite"))
        return constant_flag(context, option->expr, name, &destination->overwrite);
    if (names_equal(name, "merge"))
        return constant_flag(context, option->expr, name, &destination->merge);
    bool is_format = names_equal(name, "format");
    if (!is_format && !names_equal(name, "delimiter") && !names_equal(name, "delim") &&
        !names_equal(name, "sep")) {
        bind_error(context, option->name.span, "the COPY option %s is not supported", name);
        return bind_hint(context, names_equal(name, "partition_by")
                                      ? "Put PARTITION BY in the query."
                                      : "The options are FORMAT, HEADER, DELIMITER, OVERWRITE and MERGE.");
    }
    if (!option->expr)
        return bind_error(context, option->name.span, "the option %s needs a value", name);
    const char *value = constant_text(context, option->expr, name);
    if (value && is_format && !output_format_named(value, &destination->format)) {
        bind_error(context, option->expr->span, "the format %s is not supported", value);
        return bind_hint(context, "The formats are tsv, csv, excel, json, jsonl, markdown and table.");
    }
    if (value && !is_format)
        destination->delimiter = strcmp(value, "\\t") == 0 ? "\t" : value;
    return value;
}

static bool copy_to(const Context *context, const AstStatement *statement, Action *action)
{
    const char *path = bind_output_path(context, statement->value);
    Rows rows;
    if (!path)
        return false;
    action->kind = ACTION_COPY;
    action->destination.path = strcmp(path, "-") == 0 ? NULL : path;
    for (uint32_t i = 0; i < statement->options.count; i++) {
        if (!set_copy_option(context, &statement->options.items[i], &action->destination))
            return false;
    }
    if (!bind_result(context, statement, action, &rows))
        return false;
    finish_query(context, &rows, action->query);
    return true;
}

static bool set_explain_option(const Context *context, const AstItem *option, Action *action)
{
    static const char *const formats[] = {
        [EXPLAIN_TEXT] = "text", [EXPLAIN_DOT] = "dot", [EXPLAIN_JSON] = "json"
    };
    if (names_equal(option->name.text, "analyze"))
        return constant_flag(context, option->expr, "ANALYZE", &action->analyze);
    if (!names_equal(option->name.text, "format") || !option->expr)
        return bind_error(context, option->name.span,
                          "the options of EXPLAIN are ANALYZE, and FORMAT text, dot or json");
    const char *format = constant_text(context, option->expr, "FORMAT");
    for (size_t i = 0; format && i < COUNT_OF(formats); i++) {
        action->explain_format = (ExplainFormat)i;
        if (names_equal(format, formats[i]))
            return true;
    }
    return format &&
           bind_error(context, option->expr->span, "the format of EXPLAIN must be text, dot or json");
}

static bool bind_explain(const Context *context, const AstStatement *statement, Action *action)
{
    action->explain = true;
    if (!statement->query || statement->kind == STATEMENT_CREATE_VIEW)
        return bind_error(context, statement->span, "EXPLAIN needs a statement that runs a query");
    for (uint32_t i = 0; i < statement->explain_options.count; i++) {
        if (!set_explain_option(context, &statement->explain_options.items[i], action))
            return false;
    }
    return true;
}

static bool bind_statement(const Context *context, const AstStatement *statement, Action *action)
{
    Rows rows;
    const char *path;
    if (statement->explain && !bind_explain(context, statement, action))
        return false;
    switch (statement->kind) {
    case STATEMENT_QUERY:
        action->kind = ACTION_QUERY;
        if (!bind_result(context, statement, action, &rows))
            return false;
        finish_query(context, &rows, action->query);
        return true;
    case STATEMENT_COPY_TO:
        return copy_to(context, statement, action);
    case STATEMENT_INSERT_DIRECTORY:
        return insert_directory(context, statement, action);
    case STATEMENT_INSERT:
    case STATEMENT_COPY_FROM:
        return bind_insert(context, statement, action);
    case STATEMENT_SET:
        *action = (Action){ .kind = ACTION_SET,
                            .span = action->span,
                            .name = statement->name.text,
                            .value = statement->value->text };
        return true;
    case STATEMENT_LOAD_PLUGIN:
        path = constant_text(context, statement->value, "the path");
        return path && registry_load_plugin(path, statement->value->span, context->binder->err);
    default:
        return bind_definition(context, statement, action);
    }
}

bool catalog_bind(Catalog *catalog, const AstStatement *statement, Arena *arena, Action *action, Error *err)
{
    Binder binder = { .catalog = catalog,
                      .arena = arena,
                      .err = err,
                      .columns = ARENA_NEW(arena, ColumnTable, 1),
                      .work_limit = WORK_ALLOWANCE + (uint64_t)WORK_PER_BYTE * statement->span.end };
    binder.columns->arena = arena;
    use_names(&binder, statement);
    *action = (Action){ .span = statement->span };
    if (bind_statement(&(Context){ .binder = &binder, .dialect = statement->dialect }, statement, action))
        return true;
    if (binder.question)
        *action = (Action){ .kind = ACTION_ASK,
                            .span = statement->span,
                            .query = binder.question,
                            .name = binder.question_subject };
    return binder.question;
}

/* Reading on is worth it only for an error that names a type, or blames a constant. */
static bool may_stem_from_a_guess(const Error *err)
{
    static const char *const guessed[] = { "BIGINT", "DECIMAL", "DOUBLE", "DATE", "TIMESTAMP", "BOOLEAN" };
    if (!err->span.source)
        return false;
    bool names_type = false;
    for (size_t i = 0; err->kind == ERR_BIND && i < COUNT_OF(guessed); i++)
        names_type = names_type || strstr(err->message, guessed[i]);
    return names_type || (err->kind == ERR_DATA && strchr("'$", err->span.source[err->span.start]));
}

bool catalog_revise_types(Catalog *catalog, const Error *err)
{
    bool revised = false;
    for (uint32_t i = 0; may_stem_from_a_guess(err) && i < catalog->sources.count; i++) {
        bool changed = false;
        Error ignored; /* The user has an error to mend already. */
        if (source_verify_types(catalog->sources.items[i].source, &changed, &ignored))
            revised = revised || changed;
    }
    return revised;
}

void catalog_explain_failure(const Catalog *catalog, Error *err)
{
    for (uint32_t i = 0; *err->unconverted && err->span.source && i < catalog->sources.count; i++) {
        if (source_explain_conversion(catalog->sources.items[i].source, err))
            return;
    }
}
