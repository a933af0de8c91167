/* planner/bind/define.c: CREATE, DROP and USE. A statement that fails leaves the catalog as it was. */
#include "planner/bind/binder.h"

static const char *keep(const Context *context, const char *text)
{
    return text ? arena_strdup(&context->binder->catalog->arena, text) : NULL;
}

const char *lasting_text(const Context *context, const AstExpr *ast, const char *what)
{
    return keep(context, constant_text(context, ast, what));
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

static bool declare_table(const Context *context, const AstStatement *statement, Table *table)
{
    const AstStorage *storage = &statement->storage;
    Rows names = { 0 };
    if (!table->fields.count &&
        (!storage->location || storage->partition_columns.count || table->layout.hive))
        return bind_error(context, statement->name.span,
                          "table \"%s\" needs a list of columns, or AS and a query", table->name);
    if (!declare_columns(context, &table->fields, table, &names))
        return false;
    for (uint32_t i = 0; storage->is_csv && i < table->columns.count; i++)
        table->columns.items[i].type = TYPE(TYPE_TEXT); /* OpenCSVSerde ignores the declared types. */
    table->partition_count = storage->partition_columns.count;
    return declare_columns(context, &storage->partition_columns, table, &names);
}

static bool copy_definition(const Context *context, AstName name, Table *table)
{
    const Table *model = find_writable_table(context, name);
    if (!model)
        return false;
    table->columns = model->columns;
    table->partition_count = model->partition_count;
    table->fields = model->fields;
    table->layout = model->layout;
    return true;
}

static bool create_table(const Context *context, const AstStatement *statement, Table *table)
{
    const AstStorage *storage = &statement->storage;
    if (!(statement->model.text ? copy_definition(context, statement->model, table)
                                : declare_table(context, statement, table)))
        return false;
    if (!storage->location)
        return true;
    if (!(table->location = bind_location(context, storage->location, "LOCATION")))
        return false;
    add_location(context, table, table->location, (NameList){ 0 });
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

static void drop_database(Catalog *catalog, const char *database)
{
    size_t length = strlen(database);
    for (uint32_t i = catalog->tables.count; i-- > 0;) {
        Table *table = catalog->tables.items[i];
        if (strncasecmp(table->name, database, length) == 0 && table->name[length] == '.')
            catalog_drop_table(catalog, table);
    }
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
    case STATEMENT_DROP_DATABASE:
        drop_database(catalog, statement->name.text);
        return true;
    case STATEMENT_USE:
        catalog->database = statement->name.text;
        return true;
    case STATEMENT_NOTHING:
        return true;
    default:
        return alter_table(context, statement);
    }
}
