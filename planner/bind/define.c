/* planner/bind/define.c: CREATE, DROP, USE and LOAD DATA. A statement that fails leaves the catalog as it
 * was. */
#include "base/convert.h"
#include "planner/bind/binder.h"

static const char *keep(const Context *context, const char *text)
{
    return text ? arena_strdup(&context->binder->catalog->arena, text) : NULL;
}

static const char *kept_text(const Context *context, const AstExpr *ast, const char *what)
{
    return keep(context, constant_text(context, ast, what));
}

static bool set_property(const Context *context, const AstItem *property, SourceRequest *layout)
{
    const char *name = property->name.text;
    if (!property->expr)
        return bind_error(context, property->name.span, "the property \"%s\" needs a value", name);
    if (names_equal(name, "skip.header.line.count"))
        return constant_count(context, property->expr, name, &layout->skip);
    if (names_equal(name, "skip.footer.line.count"))
        return constant_count(context, property->expr, name, &layout->skip_footer);
    if (names_equal(name, "serialization.encoding"))
        return (layout->encoding = kept_text(context, property->expr, name));
    if (names_equal(name, "field.delim"))
        return (layout->delimiter = kept_text(context, property->expr, name));
    if (names_equal(name, "serialization.null.format")) {
        ARRAY_PUSH(&context->binder->catalog->arena, layout->null_texts,
                   kept_text(context, property->expr, name));
        return layout->null_texts.items[layout->null_texts.count - 1];
    }
    return true; /* The rest are for Hive's metastore. */
}

/* In Hive a delimiter written as a number is that byte: '1' is Ctrl-A. */
static const char *bind_delimiter(const Context *context, const AstExpr *ast)
{
    const char *text = kept_text(context, ast, "a delimiter");
    int64_t code;
    if (text && parse_int64(text, strlen(text), &code) && code > 0 && code < 128)
        return keep(context, (char[]){ (char)code, 0 });
    return !text || *text ? text : bind_error(context, ast->span, "a delimiter cannot be empty");
}

bool bind_layout(const Context *context, const AstStorage *storage, SourceRequest *layout)
{
    layout->hive = storage->is_hive || context->dialect == DIALECT_HIVE;
    if (layout->hive) {
        layout->delimiter = "\001";
        layout->item_delimiter = "\002";
        layout->header = CHOICE_NO;
    }
    if ((storage->field_delimiter &&
         !(layout->delimiter = bind_delimiter(context, storage->field_delimiter))) ||
        (storage->item_delimiter &&
         !(layout->item_delimiter = bind_delimiter(context, storage->item_delimiter))))
        return false;
    const char *line_end = storage->line_delimiter ? bind_delimiter(context, storage->line_delimiter) : "\n";
    if (!line_end)
        return false;
    if (strcmp(line_end, "\n") != 0)
        return bind_error(context, storage->line_delimiter->span,
                          "LINES TERMINATED BY anything but '\\n' is not supported");
    if (storage->null_text &&
        !set_property(context, &(AstItem){ storage->null_text, { "serialization.null.format", NO_SPAN } },
                      layout))
        return false;
    for (uint32_t i = 0; i < storage->properties.count; i++) {
        if (!set_property(context, &storage->properties.items[i], layout))
            return false;
    }
    return true;
}

static bool declare_columns(const Context *context, const AstFields *fields, Table *table, Rows *names)
{
    for (uint32_t i = 0; i < fields->count; i++) {
        const AstField *field = &fields->items[i];
        DeclaredColumn column = { .name = field->name.text };
        uint32_t found[2];
        if (names->columns.count == MAX_COLUMNS)
            return bind_error(context, field->name.span, "a table can have at most %d columns", MAX_COLUMNS);
        if (rows_find(names, NULL, column.name, found))
            return bind_error(context, field->name.span, "column \"%s\" is declared twice", column.name);
        if (!field->type.text)
            return bind_error(context, field->name.span, "column \"%s\" needs a type", column.name);
        if (!bind_type(context, &field->type, &column.type))
            return false;
        rows_add(context, names, column.name, 0);
        ARRAY_PUSH(&context->binder->catalog->arena, table->columns, column);
    }
    return true;
}

static bool create_from_query(const Context *context, const AstStatement *statement, Table *table,
                              Action *action)
{
    const AstStorage *storage = &statement->storage;
    if (storage->location || storage->partition_columns.count)
        return bind_error(context, statement->name.span,
                          "CREATE TABLE ... AS with LOCATION or PARTITIONED BY is not supported");
    Rows rows;
    AstNames names = { 0 };
    for (uint32_t i = 0; i < statement->fields.count; i++)
        PUSH(context, names, statement->fields.items[i].name);
    if (!bind_query(context, statement->query, NULL, &rows) || !rows_rename(context, &rows, &names))
        return false;
    rows_make_unique(context, &rows);
    ExprList exprs = rows_exprs(context, &rows);
    for (uint32_t i = 0; i < exprs.count; i++) {
        DeclaredColumn column = { keep(context, rows.columns.items[i].name), exprs.items[i]->type };
        const AstType *declared = i < names.count ? &statement->fields.items[i].type : NULL;
        if (declared && declared->text && !bind_type(context, declared, &column.type))
            return false;
        if (column.type.id == TYPE_NULL)
            column.type = TYPE(TYPE_BIGINT);
        ARRAY_PUSH(&context->binder->catalog->arena, table->columns, column);
    }
    if (!conform_rows(context, table, &rows, statement->name.span))
        return false;
    store_rows(context, table, &rows, true, action);
    return true;
}

static void add_path(const Context *context, Table *table, const char *path, NameList partition)
{
    Arena *arena = &context->binder->catalog->arena;
    if (!table->locations.count || partition.count ||
        table->locations.items[table->locations.count - 1].partition.count)
        ARRAY_PUSH(arena, table->locations, (Location){ .partition = partition });
    ARRAY_PUSH(arena, table->locations.items[table->locations.count - 1].paths, path);
}

static bool create_table(const Context *context, const AstStatement *statement, Table *table)
{
    const AstStorage *storage = &statement->storage;
    Rows names = { 0 };
    if (!statement->fields.count &&
        (!storage->location || storage->partition_columns.count || table->layout.hive))
        return bind_error(context, statement->name.span,
                          "table \"%s\" needs a list of columns, or AS and a query", table->name);
    if (!declare_columns(context, &statement->fields, table, &names) ||
        !declare_columns(context, &storage->partition_columns, table, &names))
        return false;
    table->partition_count = storage->partition_columns.count;
    if (storage->location) {
        const char *path = kept_text(context, storage->location, "LOCATION");
        if (!path)
            return false;
        table->location = path;
        add_path(context, table, path, (NameList){ 0 });
    }
    return true;
}

static bool create(const Context *context, const AstStatement *statement, Action *action)
{
    Catalog *catalog = context->binder->catalog;
    const char *name = catalog_full_name(catalog, statement->name.text);
    if (catalog_find_table(catalog, statement->name.text) && !statement->replace) {
        if (statement->lenient)
            return true;
        bind_error(context, statement->name.span, "a table or view named \"%s\" already exists", name);
        return bind_hint(context, "CREATE OR REPLACE takes its place.");
    }
    Table *table = ARENA_NEW(&catalog->arena, Table, 1);
    *table =
        (Table){ .name = keep(context, name), .database = catalog->database, .fields = statement->fields };
    if (statement->kind == STATEMENT_CREATE_VIEW)
        table->view = statement;
    else if (!bind_layout(context, &statement->storage, &table->layout))
        return false;
    else if (statement->query)
        return create_from_query(context, statement, table, action);
    else if (!create_table(context, statement, table))
        return false;
    catalog_put_table(catalog, table);
    return true;
}

static bool drop(const Context *context, const AstStatement *statement)
{
    Catalog *catalog = context->binder->catalog;
    Table *table = catalog_find_table(catalog, statement->name.text);
    if (!table)
        return statement->lenient || no_such_table(context, statement->name);
    if ((table->view != NULL) != (statement->kind == STATEMENT_DROP_VIEW))
        return bind_error(context, statement->name.span, "\"%s\" is a %s", table->name,
                          table->view ? "view, not a table" : "table, not a view");
    catalog_drop_table(catalog, table);
    return true;
}

#define ANY_COUNT UINT32_MAX

static bool remove_functions(SqlFunctions *functions, const char *name, uint32_t parameter_count)
{
    uint32_t kept = 0, count = functions->count;
    for (uint32_t i = 0; i < count; i++) {
        const SqlFunction *function = &functions->items[i];
        if (!names_equal(function->name, name) ||
            (parameter_count != ANY_COUNT && function->overload->parameters.count != parameter_count))
            functions->items[kept++] = *function;
    }
    functions->count = kept;
    return kept < count;
}

static bool check_parameters(const Context *context, const AstFields *parameters)
{
    for (uint32_t i = 0; i < parameters->count; i++) {
        const AstField *parameter = &parameters->items[i];
        Type type;
        if (parameter->type.text && !bind_type(context, &parameter->type, &type))
            return false;
        for (uint32_t k = 0; k < i; k++) {
            if (names_equal(parameters->items[k].name.text, parameter->name.text))
                return bind_error(context, parameter->name.span, "parameter \"%s\" is named twice",
                                  parameter->name.text);
        }
    }
    return true;
}

/* A definition replaces only the one with as many parameters. */
static bool create_function(const Context *context, const AstStatement *statement)
{
    Catalog *catalog = context->binder->catalog;
    const char *name = statement->name.text;
    for (uint32_t i = 0; i < statement->overloads.count; i++) {
        const AstFields *parameters = &statement->overloads.items[i].parameters;
        if (!check_parameters(context, parameters))
            return false;
        if (!statement->replace && find_function(&catalog->functions, name, parameters->count)) {
            if (statement->lenient)
                return true;
            bind_error(context, statement->name.span,
                       "function \"%s\" with that many parameters already exists", name);
            return bind_hint(context, "CREATE OR REPLACE takes its place.");
        }
    }
    for (uint32_t i = 0; i < statement->overloads.count; i++) {
        const AstOverload *overload = &statement->overloads.items[i];
        remove_functions(&catalog->functions, name, overload->parameters.count);
        ARRAY_PUSH(&catalog->arena, catalog->functions, (SqlFunction){ .name = name, .overload = overload });
    }
    return true;
}

static bool same_partition(NameList a, NameList b)
{
    for (uint32_t i = 0; i < a.count && a.count == b.count; i++) {
        if (strcmp(a.items[i], b.items[i]) != 0)
            return false;
    }
    return a.count == b.count;
}

/* Forgets the files of one partition, or of the whole table. */
static bool forget_files(const Context *context, Table *table, NameList partition, Span span)
{
    if (partition.count && (table->rows || table->location))
        return bind_error(context, span,
                          "LOAD DATA ... OVERWRITE of one partition is not supported once the table has "
                          "other rows than loaded ones");
    uint32_t kept = 0;
    for (uint32_t i = 0; i < table->locations.count; i++) {
        if (partition.count && !same_partition(table->locations.items[i].partition, partition))
            table->locations.items[kept++] = table->locations.items[i];
    }
    table->locations.count = kept;
    context->binder->catalog->release(table->rows);
    table->rows = NULL;
    table->row_count = 0;
    return true;
}

static bool load_data(const Context *context, const AstStatement *statement)
{
    Binder *binder = context->binder;
    Table *table = find_writable_table(context, statement->name);
    const char *path = table ? kept_text(context, statement->value, "the path") : NULL;
    const AstExpr **values = path ? partition_values(context, statement, table) : NULL;
    if (!values)
        return false;
    NameList partition = { 0 };
    for (uint32_t i = 0; i < table->partition_count; i++) {
        const char *column = table->columns.items[table->columns.count - table->partition_count + i].name;
        if (!values[i])
            return bind_error(context, statement->name.span,
                              "LOAD DATA needs PARTITION (%s = value) for this table", column);
        ARRAY_PUSH(&binder->catalog->arena, partition, kept_text(context, values[i], column));
        if (!partition.items[i])
            return false;
    }
    if (statement->replace && !forget_files(context, table, partition, statement->name.span))
        return false;
    add_path(context, table, path, partition);
    return true;
}

bool bind_definition(const Context *context, const AstStatement *statement, Action *action)
{
    Catalog *catalog = context->binder->catalog;
    switch (statement->kind) {
    case STATEMENT_CREATE_VIEW:
    case STATEMENT_CREATE_TABLE:
        return create(context, statement, action);
    case STATEMENT_DROP_VIEW:
    case STATEMENT_DROP_TABLE:
        return drop(context, statement);
    case STATEMENT_CREATE_FUNCTION:
        return create_function(context, statement);
    case STATEMENT_DROP_FUNCTION:
        return remove_functions(&catalog->functions, statement->name.text, ANY_COUNT) || statement->lenient ||
               bind_error(context, statement->name.span, "no function \"%s\" has been created",
                          statement->name.text);
    case STATEMENT_LOAD_DATA:
        return load_data(context, statement);
    case STATEMENT_REPAIR: /* Folders are listed anew for each query. */
        return catalog_find_table(catalog, statement->name.text) || no_such_table(context, statement->name);
    case STATEMENT_USE:
        catalog->database = statement->name.text;
        return true;
    default:
        return true;
    }
}
