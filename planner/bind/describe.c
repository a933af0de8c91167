/* planner/bind/describe.c: DESCRIBE, SHOW and SUMMARIZE. Each is an ordinary query, so it can be a subquery
 * and be written in any format. */
#include "planner/bind/binder.h"

static Rows text_table(const Context *context, const char *const *names, uint32_t width, Span span)
{
    Rows rows = { .relation = new_relation(context, REL_VALUES, NULL, span) };
    for (uint32_t i = 0; i < width; i++) {
        PUSH(context, rows.relation->defines, new_column(context, names[i], TYPE(TYPE_TEXT)));
        rows_add(context, &rows, names[i], rows.relation->defines.items[i]);
    }
    return rows;
}

static void add_text_row(const Context *context, Rows *rows, const char *const *texts)
{
    for (uint32_t i = 0; i < rows->columns.count; i++)
        PUSH(context, rows->relation->exprs, text_constant(context, texts[i]));
    rows->relation->row_count++;
}

static void describe(const Context *context, const Rows *described, Span span, Rows *rows)
{
    static const char *const names[] = { "column_name", "column_type", "remark" };
    const Catalog *catalog = context->binder->catalog;
    ExprList columns = rows_exprs(context, described);
    *rows = text_table(context, names, COUNT_OF(names), span);
    for (uint32_t i = 0; i < columns.count; i++) {
        const SourceColumn *origin = origin_of(context, columns.items[i]);
        add_text_row(context, rows,
                     (const char *[]){ described->columns.items[i].name,
                                       type_name(columns.items[i]->type).text,
                                       origin ? origin->remark : NULL });
    }
    for (uint32_t i = 0; i < catalog->sources.count; i++) {
        const Source *source = catalog->sources.items[i].source;
        if (source->summary)
            note("%s: %s", source->request.paths.items[0], source->summary);
    }
}

static void show_tables(const Context *context, Span span, Rows *rows)
{
    const Catalog *catalog = context->binder->catalog;
    *rows = text_table(context, (const char *[]){ "name" }, 1, span);
    for (uint32_t i = 0; i < catalog->tables.count; i++)
        add_text_row(context, rows, &catalog->tables.items[i]->name);
}

static void add_sql_functions(const Context *context, const SqlFunctions *functions,
                              const SqlFunctions *overrides, Rows *rows)
{
    for (uint32_t i = 0; i < functions->count; i++) {
        const SqlFunction *function = &functions->items[i];
        const AstFields *parameters = &function->overload->parameters;
        if (overrides && find_function(overrides, function->name, parameters->count))
            continue;
        Buffer signature = { 0 };
        buffer_printf(&signature, "%s(", function->name);
        for (uint32_t k = 0; k < parameters->count; k++)
            buffer_printf(&signature, "%s%s", k ? ", " : "", parameters->items[k].name.text);
        buffer_append_char(&signature, ')');
        add_text_row(context, rows,
                     (const char *[]){ function->name, "sql", buffer_string(&signature),
                                       span_text(context, function->overload->body->span), NULL, NULL,
                                       NULL });
        buffer_free(&signature);
    }
}

static void show_functions(const Context *context, Span span, Rows *rows)
{
    static const char *const names[] = {
        "name", "kind", "signature", "summary", "example", "result", "topic"
    };
    static const char *const kinds[] = { [FUNCTION_SCALAR] = "scalar",
                                         [FUNCTION_AGGREGATE] = "aggregate",
                                         [FUNCTION_WINDOW] = "window",
                                         [FUNCTION_TABLE] = "table" };
    Catalog *catalog = context->binder->catalog;
    FunctionHelpList help = registry_help(context->binder->arena);
    *rows = text_table(context, names, COUNT_OF(names), span);
    for (uint32_t i = 0; i < help.count; i++) {
        const FunctionHelp *f = &help.items[i];
        add_text_row(context, rows,
                     (const char *[]){ f->name, kinds[f->kind], f->signature, f->summary, f->example,
                                       f->example_result, f->topic });
    }
    add_sql_functions(context, catalog_prelude(catalog, DIALECT_MRSQL), &catalog->functions, rows);
    add_sql_functions(context, &catalog->functions, NULL, rows);
}

static bool filter_and_sort(const Context *context, const AstQuery *query, Rows *rows)
{
    const Expr *name = column_at(context, rows->columns.items[0].id, query->span);
    if (query->pattern) {
        const Expr *matches =
            make_binary(context, "ilike", name, bind_constant(context, query->pattern, "the pattern"),
                        query->pattern->span);
        if (!matches)
            return false;
        rows->relation = add_filter(context, rows->relation, matches);
    }
    rows->relation = new_relation(context, REL_SORT, rows->relation, query->span);
    PUSH(context, rows->relation->order, (Ordering){ .expr = name });
    return true;
}

static const struct Statistic {
    const char *name, *aggregate;
    TypeId type;
    bool needs_number;
    double fraction;
} statistics[] = {
    { "min", "min", TYPE_TEXT, false, 0 },
    { "max", "max", TYPE_TEXT, false, 0 },
    { "approx_unique", "approx_count_distinct", TYPE_BIGINT, false, 0 },
    { "avg", "avg", TYPE_DOUBLE, true, 0 },
    { "std", "stddev_samp", TYPE_DOUBLE, true, 0 },
    { "q25", "quantile_cont", TYPE_DOUBLE, true, 0.25 },
    { "q50", "quantile_cont", TYPE_DOUBLE, true, 0.5 },
    { "q75", "quantile_cont", TYPE_DOUBLE, true, 0.75 },
};

static const Expr *measure(const Context *context, Relation *aggregate, const struct Statistic *statistic,
                           const Expr *column)
{
    if (statistic->needs_number && !type_is_number(column->type))
        return null_constant(context, TYPE(statistic->type));
    Value fraction = { .type = TYPE(TYPE_DOUBLE), .real = statistic->fraction };
    const Expr *args[] = { column, expr_constant(context->binder->arena, fraction, NO_SPAN) };
    const Expr *result = add_aggregate(context, aggregate, statistic->aggregate,
                                       (ExprList){ args, statistic->fraction > 0 ? 2 : 1, 2 });
    return make_cast(context, result, TYPE(statistic->type), aggregate->span);
}

static const Expr *null_percentage(const Context *context, Relation *aggregate, const Expr *column)
{
    Arena *arena = context->binder->arena;
    Span span = aggregate->span;
    const Expr *missing =
        make_cast(context, make_unary(context, "is_null", column, span), TYPE(TYPE_BIGINT), span);
    const Expr *share =
        missing ? add_aggregate(context, aggregate, "avg", (ExprList){ &missing, 1, 1 }) : NULL;
    return make_cast(context, make_binary(context, "*", share, expr_integer(arena, 100), span),
                     type_decimal(9, 2), span);
}

/* One aggregate measures every column. Each statistic becomes a list with an element for each column, and the
 * lists are unnested side by side. */
static bool summarize(const Context *context, const Rows *input, Span span, Rows *rows)
{
    enum { NAME, TYPE_NAME, MEASURED, ROW_COUNT = MEASURED + COUNT_OF(statistics), NULL_SHARE, WIDTH };
    const char *names[WIDTH] = { "column_name", "column_type", [ROW_COUNT] = "count", "null_percentage" };
    ExprList lists[WIDTH] = { 0 }, columns = rows_exprs(context, input);
    Relation *aggregate = new_relation(context, REL_AGGREGATE, input->relation, span);
    const Expr *row_count = add_aggregate(context, aggregate, "count", (ExprList){ 0 });
    for (uint32_t i = 0; i < columns.count; i++) {
        PUSH(context, lists[NAME], text_constant(context, input->columns.items[i].name));
        PUSH(context, lists[TYPE_NAME], text_constant(context, type_name(columns.items[i]->type).text));
        for (size_t s = 0; s < COUNT_OF(statistics); s++) {
            names[MEASURED + s] = statistics[s].name;
            PUSH(context, lists[MEASURED + s], measure(context, aggregate, &statistics[s], columns.items[i]));
        }
        PUSH(context, lists[ROW_COUNT], row_count);
        PUSH(context, lists[NULL_SHARE], null_percentage(context, aggregate, columns.items[i]));
    }
    *rows = (Rows){ .relation = new_relation(context, REL_UNNEST, aggregate, span) };
    for (uint32_t i = 0; i < WIDTH; i++) {
        const Expr *list = make_call(context, "list_value", lists[i], span);
        if (!list)
            return false;
        PUSH(context, rows->relation->exprs, list);
        PUSH(context, rows->relation->defines, new_column(context, names[i], type_element(list->type)));
        rows_add(context, rows, names[i], rows->relation->defines.items[i]);
    }
    return true;
}

bool bind_description(const Context *context, const AstQuery *query, Rows *rows)
{
    Rows input;
    if (query->branches.count && !bind_query(context, query->branches.items[0], NULL, &input))
        return false;
    switch (query->kind) {
    case AST_DESCRIBE:
        describe(context, &input, query->span, rows);
        return true;
    case AST_SUMMARIZE:
        return summarize(context, &input, query->span, rows);
    case AST_SHOW_TABLES:
        show_tables(context, query->span, rows);
        return filter_and_sort(context, query, rows);
    default:
        show_functions(context, query->span, rows);
        return filter_and_sort(context, query, rows);
    }
}
