/* planner/bind/locations.c: which files hold a table's rows: LOAD DATA, partitions, and writing to a
 * LOCATION.
 *
 * There is no metastore, so a table starts with every name=value folder under its LOCATION. Once a script
 * adds or drops a partition, only those that it names count, as in Hive, until MSCK REPAIR. No statement here
 * moves or deletes a file. */
#include "formats/output/destination.h"
#include "formats/output/job_folder.h"
#include "planner/bind/binder.h"

static Arena *lasting_arena(const Context *context)
{
    return &context->binder->catalog->arena;
}

static const DeclaredColumn *partition_column(const Table *table, uint32_t index)
{
    return &table->columns.items[table->columns.count - table->partition_count + index];
}

const char *bind_location(const Context *context, const AstExpr *ast, const char *what)
{
    const char *path = lasting_text(context, ast, what), *scheme = "file://";
    if (path && !*path)
        return bind_error(context, ast->span, "%s is empty", what);
    return path && strncmp(path, scheme, strlen(scheme)) == 0 ? path + strlen(scheme) : path;
}

/* The files of an unpartitioned table are read as one source. */
void add_location(const Context *context, Table *table, const char *path, NameList partition)
{
    if (!table->locations.count || table->partition_count)
        ARRAY_PUSH(lasting_arena(context), table->locations, (Location){ .partition = partition });
    ARRAY_PUSH(lasting_arena(context), table->locations.items[table->locations.count - 1].paths, path);
}

/* The values that PARTITION (...) gives, up to the first column that it leaves open. */
static bool bind_partition(const Context *context, const AstStatement *statement, const Table *table,
                           NameList *partition)
{
    const AstExpr **values = partition_values(context, statement, table);
    for (uint32_t i = 0; values && i < table->partition_count && values[i]; i++) {
        const char *value = lasting_text(context, values[i], partition_column(table, i)->name);
        if (!value)
            return false;
        ARRAY_PUSH(lasting_arena(context), *partition, value);
    }
    return values;
}

static bool bind_whole_partition(const Context *context, const AstStatement *statement, const Table *table,
                                 NameList *partition)
{
    return bind_partition(context, statement, table, partition) &&
           (partition->count == table->partition_count ||
            bind_error(context, statement->name.span, "this needs PARTITION (%s = value)",
                       partition_column(table, partition->count)->name));
}

/* Where Hive keeps a partition unless told otherwise, ended by a slash. */
static const char *usual_folder(const Context *context, const Table *table, NameList partition)
{
    Buffer path = { 0 };
    buffer_printf(&path, "%s%s", table->location, strchr(table->location, '\0')[-1] == '/' ? "" : "/");
    for (uint32_t i = 0; i < partition.count; i++)
        job_folder_append_key(&path, partition_column(table, i)->name,
                              &text_constant(context, partition.items[i])->value);
    const char *kept = arena_strdup(lasting_arena(context), buffer_string(&path));
    buffer_free(&path);
    return kept;
}

static bool is_root(const Table *table, const Location *location)
{
    return location->paths.items[0] == table->location;
}

/* Whether reading the table's LOCATION reads this path too. */
static bool is_under_root(const Table *table, const char *path)
{
    size_t length = table->location ? strlen(table->location) : 0;
    return length && strncmp(path, table->location, length) == 0 &&
           (path[length] == '/' || path[length - 1] == '/' || !path[length]);
}

static bool is_within(const Location *location, NameList partition)
{
    for (uint32_t i = 0; i < partition.count; i++) {
        if (i == location->partition.count || strcmp(location->partition.items[i], partition.items[i]) != 0)
            return false;
    }
    return true;
}

static void remove_location(Table *table, uint32_t index)
{
    Location *location = &table->locations.items[index];
    memmove(location, location + 1, (--table->locations.count - index) * sizeof *location);
}

static bool reads_root(const Table *table)
{
    return table->locations.count && is_root(table, &table->locations.items[0]);
}

static bool has_partition(const Table *table, NameList partition)
{
    for (uint32_t i = 0; i < table->locations.count; i++) {
        if (is_within(&table->locations.items[i], partition))
            return true;
    }
    return false;
}

/* From here on, only the partitions that the script names count. */
static void forget_found_partitions(Table *table)
{
    if (reads_root(table) && !table->root_is_known)
        remove_location(table, 0);
}

/* Of the partitions that start with these values; with none, of the whole table. */
static bool forget_files(const Context *context, Table *table, NameList partition, Span span)
{
    if (partition.count && (table->rows || (reads_root(table) && table->root_is_known)))
        return bind_error(context, span,
                          "emptying one partition is not supported after INSERT or MSCK REPAIR on its table");
    forget_found_partitions(table);
    for (uint32_t i = table->locations.count; i-- > 0;) {
        if (is_within(&table->locations.items[i], partition))
            remove_location(table, i);
    }
    context->binder->catalog->release(table->rows);
    table->rows = NULL;
    table->stored.row_count = 0;
    return true;
}

static bool load_data(const Context *context, const AstStatement *statement, Table *table)
{
    NameList partition = { 0 };
    const char *path = bind_location(context, statement->value, "the path");
    if (!path || !bind_whole_partition(context, statement, table, &partition) ||
        (statement->replace && !forget_files(context, table, partition, statement->name.span)))
        return false;
    table->layout.may_be_missing = table->location; /* Hive would have made it. */
    add_location(context, table, path, partition);
    return true;
}

static bool add_partition(const Context *context, const AstStatement *statement, Table *table)
{
    NameList partition = { 0 };
    if (!bind_whole_partition(context, statement, table, &partition))
        return false;
    const char *path = table->location ? usual_folder(context, table, partition) : NULL;
    if (statement->value && !(path = bind_location(context, statement->value, "LOCATION")))
        return false;
    forget_found_partitions(table);
    if (path && !has_partition(table, partition) && !(reads_root(table) && is_under_root(table, path)))
        add_location(context, table, path, partition);
    return true;
}

/* The LOCATION is listed anew for each query. It takes the place of the partitions that lie in it. */
static void repair(const Context *context, Table *table)
{
    table->root_is_known = true;
    if (!table->location || !table->partition_count || reads_root(table))
        return;
    Table before = *table;
    memset(&table->locations, 0, sizeof table->locations);
    add_location(context, table, table->location, (NameList){ 0 });
    for (uint32_t i = 0; i < before.locations.count; i++) {
        if (!is_under_root(table, before.locations.items[i].paths.items[0]))
            ARRAY_PUSH(lasting_arena(context), table->locations, before.locations.items[i]);
    }
}

static bool set_properties(const Context *context, const AstStatement *statement, Table *table)
{
    SourceRequest layout = table->layout;
    if (!bind_properties(context, &statement->options, &layout))
        return false;
    table->layout = layout;
    return true;
}

bool alter_table(const Context *context, const AstStatement *statement)
{
    Table *table = find_writable_table(context, statement->name);
    NameList partition = { 0 };
    if (!table)
        return false;
    switch (statement->kind) {
    case STATEMENT_LOAD_DATA:
        return load_data(context, statement, table);
    case STATEMENT_ADD_PARTITION:
        return add_partition(context, statement, table);
    case STATEMENT_SET_PROPERTIES:
        return set_properties(context, statement, table);
    case STATEMENT_REPAIR:
        repair(context, table);
        return true;
    default:
        if (statement->kind == STATEMENT_TRUNCATE && table->location)
            return bind_error(context, statement->name.span,
                              "TRUNCATE of a table that has a LOCATION is not supported");
        return bind_partition(context, statement, table, &partition) &&
               (partition.count == statement->options.count ||
                bind_error(context, statement->name.span,
                           "PARTITION needs a value for each leading column")) &&
               forget_files(context, table, partition, statement->name.span);
    }
}

static bool check_writable(const Context *context, const Table *table, Span span)
{
    const SourceRequest *layout = &table->layout;
    bool is_plain =
        layout->hive && !layout->quote && !layout->skip && !layout->skip_footer && !layout->encoding;
    for (const Location *at = table->locations.items; at < table->locations.items + table->locations.count;
         at++)
        is_plain = is_plain && at->paths.count == 1 && is_under_root(table, at->paths.items[0]);
    if (is_plain)
        return true;
    bind_error(
        context, span,
        "INSERT is supported for a LOCATION only if all the table's files lie there, as plain Hive text");
    return bind_hint(context, "COPY (query) TO 'path' writes a file.");
}

static bool has_file(const Source *source, const char *path)
{
    for (uint32_t i = 0; i < source->file_count; i++) {
        const char *name = strrchr(source->files[i].path, '/');
        if (name && strcmp(name, strrchr(path, '/')) == 0)
            return true;
    }
    return false;
}

/* INSERT INTO adds a part after those that `folder` has. If it has none, *path stays the folder. */
static bool name_new_part(const Context *context, const Table *table, const char *folder, Span span,
                          const char **path)
{
    SourceRequest request = { .kind = SOURCE_LINES, .span = span, .may_be_missing = folder };
    ARRAY_PUSH(&context->binder->catalog->statement_arena, request.paths, folder);
    Rows rows;
    if (!read_files(context, request, NULL, &rows))
        return false;
    const Source *source = rows.relation->source;
    if (!source->file_count)
        return true;
    uint32_t part = source->file_count;
    Destination like_the_others = hive_destination(folder, &table->layout);
    const char *ending = destination_part_ending(context->binder->arena, &like_the_others);
    do
        *path = job_folder_part_name(context->binder->arena, folder, part++, ending);
    while (has_file(source, *path));
    return true;
}

bool write_location(const Context *context, const AstStatement *statement, Table *table, Rows *rows,
                    Action *action)
{
    Span span = statement->name.span;
    NameList partition = { 0 };
    if (!check_writable(context, table, span) || !bind_partition(context, statement, table, &partition))
        return false;
    const char *folder = usual_folder(context, table, partition), *path = folder;
    if (!statement->replace && !name_new_part(context, table, folder, span, &path))
        return false;
    uint32_t open_count = table->partition_count - partition.count;
    if (open_count && path != folder)
        return bind_error(
            context, span,
            "INSERT INTO with dynamic partitions is not supported once the LOCATION holds files");

    BoundQuery *query = action->query = new_query(context);
    const char **names = ARENA_NEW(context->binder->arena, const char *, open_count + 1);
    for (uint32_t i = 0; i < open_count; i++) {
        const ScopeColumn *column = &rows->columns.items[rows->columns.count - open_count + i];
        PUSH(context, query->part_keys, column_at(context, column->id, span));
        names[i] = column->name;
        query->form = PARTS_FOLDERS;
        query->folder_names = names;
        query->partitioning = "PARTITIONED BY";
    }
    rows->columns.count -= table->partition_count;
    if (open_count)
        repair(context, table);
    else if (!reads_root(table) && !has_partition(table, partition))
        add_location(context, table, folder, partition);
    table->root_is_known = true;
    return write_hive_text(context, path, &table->layout, rows, action);
}
