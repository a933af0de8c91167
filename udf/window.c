/* udf/window.c: the window functions' rows, and the checking of their arguments. */
#include "udf/window.h"

#include "udf/catalogue.h"
#include "udf/heading.h"

typedef struct WindowRow {
    FunctionHeading heading;
    WindowKind kind;
    TypeId result; /* TYPE_NULL stands for the first argument's type. */
} WindowRow;

#define OVER_FOUR(call)                                                                                      \
    "list(w) FROM (SELECT " call " OVER (ORDER BY n) AS w FROM (VALUES (1), (2), (2), (5)) t(n))"

static const WindowRow rows[] = {
    { { .name = "row_number",
        .parameters = "",
        .summary = "The row's number in its partition, from 1.",
        .example = OVER_FOUR("row_number()"),
        .example_result = "[1, 2, 3, 4]" },
      WINDOW_ROW_NUMBER,
      TYPE_BIGINT },
    { { .name = "rank",
        .parameters = "",
        .summary = "The row number of the first row that ties with this one.",
        .example = OVER_FOUR("rank()"),
        .example_result = "[1, 2, 2, 4]" },
      WINDOW_RANK,
      TYPE_BIGINT },
    { { .name = "dense_rank",
        .aliases = "rank_dense",
        .parameters = "",
        .summary = "The rank, without gaps after ties.",
        .example = OVER_FOUR("dense_rank()"),
        .example_result = "[1, 2, 2, 3]" },
      WINDOW_DENSE_RANK,
      TYPE_BIGINT },
    { { .name = "percent_rank",
        .parameters = "",
        .summary = "The rank, scaled to lie from 0 to 1.",
        .example = OVER_FOUR("percent_rank()"),
        .example_result = "[0.0, 0.3333333333333333, 0.3333333333333333, 1.0]" },
      WINDOW_PERCENT_RANK,
      TYPE_DOUBLE },
    { { .name = "cume_dist",
        .parameters = "",
        .summary = "The share of the partition that precedes this row or ties with it.",
        .example = OVER_FOUR("cume_dist()"),
        .example_result = "[0.25, 0.75, 0.75, 1.0]" },
      WINDOW_CUME_DIST,
      TYPE_DOUBLE },
    { { .name = "ntile",
        .parameters = "count",
        .min_args = 1,
        .max_args = 1,
        .summary = "The row's part, from 1, when the partition is cut into that many even parts.",
        .example = OVER_FOUR("ntile(3)"),
        .example_result = "[1, 1, 2, 3]" },
      WINDOW_NTILE,
      TYPE_BIGINT },
    { { .name = "lag",
        .parameters = "value [, offset [, default]]",
        .min_args = 1,
        .max_args = 3,
        .summary = "The value one row back, or that many; the default if there is no such row.",
        .example = OVER_FOUR("lag(n)"),
        .example_result = "[NULL, 1, 2, 2]" },
      WINDOW_LAG,
      TYPE_NULL },
    { { .name = "lead",
        .parameters = "value [, offset [, default]]",
        .min_args = 1,
        .max_args = 3,
        .summary = "The value one row ahead, or that many; the default if there is no such row.",
        .example = OVER_FOUR("lead(n, 2, 0)"),
        .example_result = "[2, 5, 0, 0]" },
      WINDOW_LEAD,
      TYPE_NULL },
    { { .name = "first_value",
        .parameters = "value",
        .min_args = 1,
        .max_args = 1,
        .summary = "The value in the frame's first row.",
        .example = OVER_FOUR("first_value(n)"),
        .example_result = "[1, 1, 1, 1]" },
      WINDOW_FIRST_VALUE,
      TYPE_NULL },
    { { .name = "last_value",
        .parameters = "value",
        .min_args = 1,
        .max_args = 1,
        .summary = "The value in the frame's last row.",
        .example = OVER_FOUR("last_value(n)"),
        .example_result = "[1, 2, 2, 5]" },
      WINDOW_LAST_VALUE,
      TYPE_NULL },
    { { .name = "nth_value",
        .parameters = "value, n",
        .min_args = 2,
        .max_args = 2,
        .summary = "The value in the frame's nth row, from 1.",
        .example = OVER_FOUR("nth_value(n, 3)"),
        .example_result = "[NULL, 2, 2, 2]" },
      WINDOW_NTH_VALUE,
      TYPE_NULL },
};

static const WindowRow *find_row(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (heading_has_name(&rows[i].heading, name))
            return &rows[i];
    return NULL;
}

bool window_exists(const char *name)
{
    return find_row(name) != NULL;
}

void windows_help(Arena *arena, FunctionHelpList *list)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        heading_add_help(&rows[i].heading, FUNCTION_WINDOW, arena, list);
}

/* The value and the default take a type that holds both, so that neither is rounded. */
static bool bind_shift(Arena *arena, ExprList *args, Span span, Error *err)
{
    if (args->count < 2)
        ARRAY_PUSH(arena, *args, expr_integer(arena, 1));
    if (args->count < 3)
        ARRAY_PUSH(arena, *args, expr_constant(arena, value_null(args->items[0]->type), span));
    const Expr *values[] = { args->items[0], args->items[2] };
    if (!exprs_unify_listed(arena, values, COUNT_OF(values), span, err))
        return false;
    args->items[0] = values[0];
    args->items[2] = values[1];
    return argument_cast(arena, args, 1, TYPE(TYPE_BIGINT), err);
}

static bool bind_arguments(Arena *arena, WindowKind kind, ExprList *args, Span span, Error *err)
{
    if (kind == WINDOW_LAG || kind == WINDOW_LEAD)
        return bind_shift(arena, args, span, err);
    if (kind == WINDOW_NTILE || kind == WINDOW_NTH_VALUE)
        return argument_cast(arena, args, args->count - 1, TYPE(TYPE_BIGINT), err);
    return true;
}

bool window_bind(Arena *arena, const char *name, ExprList *args, Span span, WindowFunction *function,
                 Error *err)
{
    *function = (WindowFunction){
        .span = span, .unit = FRAME_RANGE, .start = EDGE_UNBOUNDED, .end = EDGE_CURRENT_ROW
    };
    const WindowRow *row = find_row(name);
    if (!row) {
        const Aggregate *aggregate = aggregate_bind(arena, name, args, span, err);
        if (!aggregate)
            return false;
        function->kind = WINDOW_AGGREGATE;
        function->aggregate = aggregate;
        function->name = aggregate->name;
        function->type = aggregate->type;
        return true;
    }
    if (!heading_check_count(&row->heading, args->count, span, err) ||
        !bind_arguments(arena, row->kind, args, span, err))
        return false;
    function->kind = row->kind;
    function->name = row->heading.name;
    function->type = row->result == TYPE_NULL ? args->items[0]->type : TYPE(row->result);
    return true;
}
