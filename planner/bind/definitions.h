/* planner/bind/definitions.h: the inside of the catalog, for the binder. */
#pragma once

#include "grammar/ast.h"
#include "planner/catalog.h"

/* Files that hold some of a table's rows. */
typedef struct Location {
    NameList paths;
    NameList partition; /* A value for each partition column; none if the folders' names give them. */
} Location;

/* A view; or a table, whose rows are those of its locations, then those that are stored. */
typedef struct Table {
    const char *name;
    const char *database; /* The one in use when it was made. */
    const AstStatement *view;
    bool is_expanding; /* Of a view, while it is being bound. */

    DeclaredColumns columns; /* The partition columns come last. None if they are to be detected. */
    uint32_t partition_count;
    AstFields fields;     /* As declared. */
    SourceRequest layout; /* Without paths or columns. */
    const char *location; /* If it was declared with one. */
    bool root_is_known;   /* MSCK REPAIR or INSERT has vouched for all that lies there. */
    ARRAY(Location) locations;
    Dataset *rows;
    StoredFacts stored;
} Table;

typedef struct SqlFunction {
    const char *name;
    const AstOverload *overload;
    bool is_prelude;
} SqlFunction;

typedef ARRAY(SqlFunction) SqlFunctions;

typedef struct OpenSource {
    const char *key; /* The request in words. */
    Source *source;
} OpenSource;

struct Catalog {
    const Settings *settings;
    void (*release)(Dataset *rows);
    SourceOpener open;
    void *open_context;
    Arena arena;
    const char *database; /* From USE; NULL for the default. */
    ARRAY(Table *) tables;
    SqlFunctions functions;
    SqlFunctions preludes[2]; /* By dialect; parsed when first needed. */
    NameList seen_columns;

    Arena statement_arena; /* Survives restarts. */
    ARRAY(OpenSource) sources;
    ARRAY(NameList) answers; /* To the statement's ACTION_ASK, in turn. */
    Table *pending;          /* What catalog_store() completes. */
    bool pending_replaces;   /* Its files too give way to the new rows. */
};

/* The name under which "table" or "database.table" is kept. */
const char *catalog_full_name(Catalog *catalog, const char *name);
Table *catalog_find_table(Catalog *catalog, const char *name);
void catalog_put_table(Catalog *catalog, Table *table); /* Replaces one of that name. */
void catalog_drop_table(Catalog *catalog, Table *table);
const SqlFunctions *catalog_prelude(Catalog *catalog, Dialect dialect);
const char *path_stem(Arena *arena, const char *path);
