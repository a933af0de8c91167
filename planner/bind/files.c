/* planner/bind/files.c: tables that are files: a path, read_csv, lines and read_regex.
 *
 * Each distinct request is opened once for a statement, and serves its restarts and all who repeat it.
 * Whatever a request points to lives in the catalog's statement arena or longer. */
#include <inttypes.h>

#include "planner/bind/binder.h"

typedef enum OptionKind { TEXT, TEXTS, COUNT, FLAG, CHOICE, TYPES, IGNORED } OptionKind;

#define FIELD(name) offsetof(SourceRequest, name)

static const struct ReadOption {
    const char *name;
    OptionKind kind;
    size_t offset;
} read_options[] = {
    { "delim", TEXT, FIELD(delimiter) },
    { "delimiter", TEXT, FIELD(delimiter) },
    { "sep", TEXT, FIELD(delimiter) },
    { "quote", TEXT, FIELD(quote) },
    { "escape", TEXT, FIELD(escape) },
    { "comment", TEXT, FIELD(comment) },
    { "encoding", TEXT, FIELD(encoding) },
    { "dateformat", TEXT, FIELD(date_format) },
    { "timestampformat", TEXT, FIELD(timestamp_format) },
    { "decimal_separator", TEXT, FIELD(decimal_separator) },
    { "thousands", TEXT, FIELD(thousands) },
    { "nullstr", TEXTS, FIELD(null_texts) },
    { "null", TEXTS, FIELD(null_texts) },
    { "names", TEXTS, FIELD(names) },
    { "column_names", TEXTS, FIELD(names) },
    { "header", CHOICE, FIELD(header) },
    { "skip", COUNT, FIELD(skip) },
    { "skip_footer", COUNT, FIELD(skip_footer) },
    { "all_varchar", FLAG, FIELD(all_text) },
    { "null_padding", FLAG, FIELD(null_padding) },
    { "union_by_name", FLAG, FIELD(union_by_name) },
    { "ignore_errors", FLAG, FIELD(skip_bad_rows) },
    { "types", TYPES, FIELD(types) },
    { "dtypes", TYPES, FIELD(types) },
    { "column_types", TYPES, FIELD(types) },
    { "columns", TYPES, FIELD(columns) },
    /* DuckDB's switches for what is always done here. */
    { "auto_detect", IGNORED, 0 },
    { "sample_size", IGNORED, 0 },
    { "compression", IGNORED, 0 },
    { "hive_partitioning", IGNORED, 0 },
    { "parallel", IGNORED, 0 },
};

/* {'name': 'TYPE', ...}, or ['TYPE', ...] by position. */
static bool read_types(const Context *context, const char *option, const AstExpr *ast,
                       DeclaredColumns *columns)
{
    bool is_list = ast->kind == AST_OPERATOR && strcmp(ast->text, "list_value") == 0;
    if (ast->kind != AST_STRUCT && !(is_list && strcmp(option, "columns") != 0))
        return bind_error(context, ast->span, "%s must be written as {'name': 'TYPE', ...}", option);
    for (uint32_t i = 0; i < ast->args.count; i++) {
        const AstExpr *member = ast->args.items[i], *value = is_list ? member : member->args.items[0];
        DeclaredColumn column = { .name = is_list ? NULL : member->text };
        const char *type = value->kind == AST_COLUMN ? value->text : constant_text(context, value, "a type");
        if (!type || !bind_type(context, &(AstType){ type, 0, value->span }, &column.type))
            return false;
        ARRAY_PUSH(&context->binder->catalog->statement_arena, *columns, column);
    }
    return true;
}

static bool read_option(const Context *context, const struct ReadOption *option, const AstExpr *value,
                        void *field)
{
    bool flag = false;
    switch (option->kind) {
    case TEXT:
        return (*(const char **)field = constant_text(context, value, option->name));
    case TEXTS:
        return constant_texts(context, value, option->name, field);
    case COUNT:
        return constant_count(context, value, option->name, field);
    case FLAG:
        return constant_flag(context, value, option->name, field);
    case CHOICE:
        if (!constant_flag(context, value, option->name, &flag))
            return false;
        *(Choice *)field = flag ? CHOICE_YES : CHOICE_NO;
        return true;
    case TYPES:
        return read_types(context, option->name, value, field);
    default:
        return true;
    }
}

bool set_read_option(const Context *context, AstName name, const AstExpr *value, SourceRequest *request)
{
    NearestName nearest = { .wanted = name.text };
    for (size_t i = 0; i < COUNT_OF(read_options); i++) {
        const struct ReadOption *option = &read_options[i];
        nearest_name_offer(&nearest, option->name);
        if (!names_equal(option->name, name.text))
            continue;
        if (!value && option->kind != FLAG && option->kind != CHOICE)
            return bind_error(context, name.span, "the option %s needs a value", option->name);
        return read_option(context, option, value, (char *)request + option->offset);
    }
    bind_error(context, name.span, "there is no reading option named \"%s\"", name.text);
    return bind_suggest(context, nearest.best);
}

static void describe_text(Buffer *out, const char *text)
{
    buffer_printf(out, "%zu:%s,", text ? strlen(text) + 1 : 0, text ? text : "");
}

static void describe_texts(Buffer *out, const NameList *texts)
{
    for (uint32_t i = 0; i < texts->count; i++)
        describe_text(out, texts->items[i]);
    buffer_append_char(out, ';');
}

static void describe_columns(Buffer *out, const DeclaredColumns *columns)
{
    for (uint32_t i = 0; i < columns->count; i++) {
        describe_text(out, columns->items[i].name);
        describe_text(out, type_name(columns->items[i].type).text);
    }
    buffer_append_char(out, ';');
}

/* Equal for requests that read the same rows. */
static const char *request_key(Arena *arena, const SourceRequest *r)
{
    Buffer key = { 0 };
    const char *texts[] = { r->pattern,           r->delimiter, r->quote,         r->escape,
                            r->comment,           r->encoding,  r->date_format,   r->timestamp_format,
                            r->decimal_separator, r->thousands, r->item_delimiter };
    describe_texts(&key, &r->paths);
    describe_texts(&key, &(NameList){ texts, COUNT_OF(texts), 0 });
    describe_texts(&key, &r->null_texts);
    describe_texts(&key, &r->names);
    describe_columns(&key, &r->types);
    describe_columns(&key, &r->columns);
    describe_columns(&key, &r->folder_columns);
    buffer_printf(&key, "%d %d %" PRIu64 " %" PRIu64 " %d%d%d%d%d", r->kind, r->header, r->skip,
                  r->skip_footer, r->all_text, r->null_padding, r->union_by_name, r->skip_bad_rows, r->hive);
    const char *kept = arena_strdup(arena, buffer_string(&key));
    buffer_free(&key);
    return kept;
}

static Source *find_or_open(const Context *context, SourceRequest *request)
{
    Binder *binder = context->binder;
    Catalog *catalog = binder->catalog;
    Arena *arena = &catalog->statement_arena;
    const char *key = request_key(arena, request);
    for (uint32_t i = 0; i < catalog->sources.count; i++) {
        if (strcmp(catalog->sources.items[i].key, key) == 0)
            return catalog->sources.items[i].source;
    }
    request->used_names = (NameList){ 0 };
    for (uint32_t i = 0; i < binder->used_names.count; i++)
        ARRAY_PUSH(arena, request->used_names, binder->used_names.items[i]);
    Source *source = catalog->open(catalog->open_context, arena_copy(arena, request, sizeof *request),
                                   catalog->settings, binder->err);
    if (source)
        ARRAY_PUSH(arena, catalog->sources, (OpenSource){ key, source });
    return source;
}

bool read_files(const Context *context, SourceRequest request, const AstNames *names, Rows *rows)
{
    Binder *binder = context->binder;
    bool takes_names = request.kind == SOURCE_DELIMITED && !request.names.count && !request.columns.count &&
                       !request.types.count;
    for (uint32_t i = 0; takes_names && names && i < names->count; i++)
        ARRAY_PUSH(&binder->catalog->statement_arena, request.names, names->items[i].text);
    Source *source = find_or_open(context, &request);
    if (!source || !bind_enter(context, request.span, source->column_count))
        return false;
    bind_leave(context);
    Relation *scan = new_relation(context, REL_FILES, NULL, request.span);
    scan->source = source;
    scan->name = request.paths.items[0];
    *rows = (Rows){ .relation = scan };
    for (uint32_t i = 0; i < source->column_count; i++) {
        const SourceColumn *column = &source->columns[i];
        ColumnId id = new_column(context, column->name, column->type);
        binder->facts.items[id].origin = column;
        PUSH(context, scan->defines, id);
        PUSH(context, scan->scan_columns, (ScanColumn){ .index = i });
        rows_add(context, rows, column->name, id);
        rows->columns.items[i].hidden =
            column->origin == COLUMN_FILENAME || column->origin == COLUMN_LINE_NUMBER;
    }
    return true;
}

static const struct FileFunction {
    const char *name;
    SourceKind kind;
} file_functions[] = {
    { "read_csv", SOURCE_DELIMITED },
    { "read_csv_auto", SOURCE_DELIMITED },
    { "lines", SOURCE_LINES },
    { "read_regex", SOURCE_REGEX },
};

static const struct FileFunction *find_file_function(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(file_functions); i++) {
        if (names_equal(file_functions[i].name, name))
            return &file_functions[i];
    }
    return NULL;
}

bool is_file_function(const char *name)
{
    return find_file_function(name);
}

void *no_such_table_function(const Context *context, const AstExpr *call)
{
    no_such_function(context, call);
    NearestName nearest = { .wanted = call->text };
    for (size_t i = 0; i < COUNT_OF(file_functions); i++)
        nearest_name_offer(&nearest, file_functions[i].name);
    return bind_suggest(context, nearest.best);
}

static bool read_paths(const Context *context, const AstExpr *ast, NameList *paths)
{
    if (ast->kind != AST_COLUMN || !names_equal(ast->text, "stdin"))
        return constant_texts(context, ast, "a path", paths);
    ARRAY_PUSH(&context->binder->catalog->statement_arena, *paths, "-");
    return true;
}

static bool read_arguments(const Context *context, const AstExpr *call, SourceRequest *request,
                           bool *shows_filename)
{
    request->kind = find_file_function(call->text)->kind;
    uint32_t position = 0, needed = request->kind == SOURCE_REGEX ? 2 : 1;
    for (uint32_t i = 0; i < call->args.count; i++) {
        const AstExpr *arg = call->args.items[i];
        bool ok;
        if (arg->kind == AST_NAMED && names_equal(arg->text, "filename"))
            ok = constant_flag(context, arg->args.items[0], "filename", shows_filename);
        else if (arg->kind == AST_NAMED)
            ok = set_read_option(context, (AstName){ arg->text, arg->span }, arg->args.items[0], request);
        else if (++position > needed)
            ok = bind_error(context, arg->span, "an option of %s is written name = value", call->text);
        else if (position == 1)
            ok = read_paths(context, arg, &request->paths);
        else
            ok = (request->pattern = constant_text(context, arg, "the pattern"));
        if (!ok)
            return false;
    }
    return position == needed || bind_error(context, call->span, "%s needs %s", call->text,
                                            needed == 1 ? "a path" : "a path and a pattern");
}

bool bind_file_table(const Context *around, const AstTable *ast, Rows *rows, const char **name)
{
    Context context = context_within(around, around->outer);
    SourceRequest request = { .span = ast->span };
    bool shows_filename = false;
    if (!(ast->kind == AST_TABLE_PATH ? read_paths(&context, ast->expr, &request.paths)
                                      : read_arguments(&context, ast->expr, &request, &shows_filename)) ||
        !read_files(&context, request, &ast->alias.columns, rows))
        return false;
    for (uint32_t i = 0; shows_filename && i < rows->columns.count; i++)
        rows->columns.items[i].hidden = rows->relation->source->columns[i].origin == COLUMN_LINE_NUMBER;
    *name = path_stem(context.binder->arena, request.paths.items[0]);
    return true;
}
