/* planner/bind/from.c: the FROM clause and its joins. The right side of a join may read the left's columns,
 * with or without LATERAL. */
#include "planner/bind/binder.h"

static bool apply_alias(const Context *context, const AstTable *ast, const char *own_name, Rows *rows)
{
    const char *name = ast->alias.name.text ? ast->alias.name.text : own_name;
    if (!rows_rename(context, rows, &ast->alias.columns))
        return false;
    if (ast->kind == AST_TABLE_QUERY || ast->kind == AST_TABLE_JOIN || ast->kind == AST_TABLE_PIVOT)
        rows_make_unique(context, rows);
    for (uint32_t i = 0; i < rows->columns.count; i++)
        rows->columns.items[i].table = name;
    return true;
}

static bool is_generator(const AstTable *ast)
{
    return ast->kind == AST_TABLE_CALL && !is_file_function(ast->expr->text);
}

static void append_columns(const Context *context, Rows *rows, const Rows *more)
{
    for (uint32_t i = 0; i < more->columns.count; i++)
        PUSH(context, rows->columns, more->columns.items[i]);
}

static bool find_shared_column(const Context *context, const Rows *rows, const char *side,
                               const AstExpr *name, uint32_t *index)
{
    uint32_t found[2], count = rows_find(rows, NULL, name->text, found);
    *index = found[0];
    if (count == 1)
        return true;
    if (count)
        return bind_error(context, name->span, "column \"%s\" is ambiguous on the %s of the join", name->text,
                          side);
    NearestName nearest = { .wanted = name->text };
    for (uint32_t i = 0; i < rows->columns.count; i++)
        nearest_name_offer(&nearest, rows->columns.items[i].name);
    bind_error(context, name->span, "column \"%s\" does not exist on the %s of the join", name->text, side);
    return bind_suggest(context, nearest.best);
}

static bool list_shared_names(const Context *context, const AstTable *ast, const Rows *left,
                              const Rows *right, AstExprs *names)
{
    *names = ast->using;
    for (uint32_t i = 0; ast->natural && i < left->columns.count; i++) {
        const ScopeColumn *column = &left->columns.items[i];
        uint32_t found[2];
        if (column->hidden || column->only_qualified || !rows_find(right, NULL, column->name, found) ||
            right->columns.items[found[0]].hidden)
            continue;
        AstExpr name = { .kind = AST_COLUMN, .text = column->name, .span = ast->span };
        PUSH(context, *names, arena_copy(context->binder->arena, &name, sizeof name));
    }
    return names->count ||
           bind_error(context, ast->span, "the tables of this NATURAL JOIN have no column in common");
}

/* Puts the column that a RIGHT or FULL join makes of a pair in the place of the left one. */
static void insert_merged(const Context *context, Rows *left, uint32_t at, ColumnId id)
{
    ScopeColumn merged = left->columns.items[at];
    left->columns.items[at].only_qualified = true;
    PUSH(context, left->columns, merged);
    memmove(&left->columns.items[at + 1], &left->columns.items[at],
            (left->columns.count - at - 1) * sizeof merged);
    merged.table = NULL;
    merged.id = id;
    left->columns.items[at] = merged;
}

/* USING and NATURAL. left->relation is the join already. */
static bool match_names(const Context *context, const AstTable *ast, Rows *left, Rows *right)
{
    Relation *join = left->relation;
    AstExprs names;
    if (!list_shared_names(context, ast, left, right, &names))
        return false;
    for (uint32_t i = 0; i < names.count; i++) {
        Span span = names.items[i]->span;
        uint32_t l, r;
        if (!find_shared_column(context, left, "left", names.items[i], &l) ||
            !find_shared_column(context, right, "right", names.items[i], &r))
            return false;
        const Expr *a = column_at(context, left->columns.items[l].id, span),
                   *b = column_at(context, right->columns.items[r].id, span);
        const Expr *equal = make_binary(context, ast->asof && i + 1 == names.count ? ">=" : "=", a, b, span);
        const Expr *merged = ast->join == AST_FULL ? make_pair(context, EXPR_COALESCE, a, b, span) : b;
        if (!equal || !merged)
            return false;
        PUSH(context, join->exprs, equal);
        right->columns.items[r].only_qualified = true;
        if (ast->join == AST_FULL || ast->join == AST_RIGHT)
            insert_merged(context, left, l,
                          add_columns(context, &left->relation, (ExprList){ &merged, 1, 1 }).items[0]);
    }
    return true;
}

/* An outer join's subqueries must be computed before it, on the side that they read. `right_ids` is the range
 * of the right side's columns. */
static bool add_steps_to_side(const Context *context, Relation *join, Steps steps,
                              const ColumnId right_ids[2])
{
    bool reads_left = steps_read(&steps, 0, right_ids[0]);
    if (!steps_read(&steps, right_ids[0], right_ids[1])) {
        join->input = add_steps(context, join->input, steps);
        return true;
    }
    if (reads_left && (join->join == JOIN_RIGHT || join->join == JOIN_FULL))
        return bind_error(
            context, steps.items[0].relation->span,
            "subqueries that read both sides of a RIGHT or FULL join are not supported in its condition");
    join->dependent = join->dependent || reads_left;
    join->right = add_steps(context, join->right, steps);
    return true;
}

/* Binds ON over `both`, whose relation is the join, or a table function's rows beside its left side. */
static bool add_on(const Context *context, const AstExpr *ast, const ColumnId right_ids[2], Rows *both)
{
    Relation *join = both->relation;
    Steps steps = { 0 };
    Context on = context_for(context, "a join's condition", &steps, 0);
    on.scope = both;
    const Expr *condition = bind_condition(&on, ast);
    if (!condition)
        return false;
    if (join->kind != REL_JOIN || (join->join == JOIN_INNER && steps.count)) {
        both->relation = add_filter(context, add_steps(context, join, steps), condition);
        return true;
    }
    add_conditions(context, join, condition);
    return add_steps_to_side(context, join, steps, right_ids);
}

/* A function on the right of an inner join adds its columns to each left row. So does an unnest on the right
 * of a left join that has no condition, as LATERAL VIEW OUTER is. */
static bool extends_left(const AstTable *ast)
{
    if (!is_generator(ast->right) || ast->natural || ast->using.count || ast->asof)
        return false;
    if (!is_unnest(ast->right->expr->text) && !names_equal(ast->right->expr->text, "posexplode"))
        return false;
    return ast->join == AST_INNER || (ast->join == AST_LEFT && (!ast->on || ast->on->kind == AST_TRUE));
}

static bool extend_left(const Context *context, const AstTable *ast, Rows *rows)
{
    Rows right;
    if (!bind_table_function(context, ast->right, rows, ast->join == AST_LEFT, &right) ||
        !apply_alias(context, ast->right, ast->right->expr->text, &right))
        return false;
    rows->relation = right.relation;
    append_columns(context, rows, &right);
    return !ast->on || add_on(context, ast->on, (ColumnId[]){ 0, 0 }, rows);
}

/* Joins `rows`, which is the left side, with ast->right. */
static bool join_right(const Context *context, const AstTable *ast, Rows *rows)
{
    static const JoinKind kinds[] = {
        [AST_INNER] = JOIN_INNER, [AST_LEFT] = JOIN_LEFT, [AST_RIGHT] = JOIN_RIGHT,
        [AST_FULL] = JOIN_FULL,   [AST_SEMI] = JOIN_SEMI, [AST_ANTI] = JOIN_ANTI
    };
    if (extends_left(ast))
        return extend_left(context, ast, rows);
    Context left = *context;
    left.scope = rows;
    Outer lateral = { .context = &left, .next = context->outer };
    Context beside = context_within(context, &lateral);
    ColumnId right_ids[2] = { context->binder->facts.count };
    Rows right;
    if (!bind_from(&beside, ast->right, &right))
        return false;
    right_ids[1] = context->binder->facts.count;
    Relation *join = rows->relation = new_relation(context, REL_JOIN, rows->relation, ast->span);
    join->right = right.relation;
    join->join = kinds[ast->join];
    join->asof = ast->asof;
    join->dependent = lateral.imports.ids.count > 0;
    if (join->dependent && (ast->join == AST_RIGHT || ast->join == AST_FULL))
        return bind_error(context, ast->span,
                          "the right side of a RIGHT or FULL join cannot read the left's columns");
    if ((ast->natural || ast->using.count) && !match_names(context, ast, rows, &right))
        return false;
    uint32_t left_width = rows->columns.count;
    append_columns(context, rows, &right);
    if (ast->on && !add_on(context, ast->on, right_ids, rows))
        return false;
    if (ast->join == AST_SEMI || ast->join == AST_ANTI)
        rows->columns.count = left_width;
    return true;
}

static bool bind_join(const Context *context, const AstTable *ast, Rows *rows)
{
    if (!bind_enter(context, ast->span, 1))
        return false;
    bool ok = bind_from(context, ast->left, rows) && join_right(context, ast, rows);
    bind_leave(context);
    if (!ok || !ast->alias.name.text)
        return ok;
    rows_drop_hidden(rows);
    return apply_alias(context, ast, NULL, rows);
}

bool bind_from(const Context *context, const AstTable *ast, Rows *rows)
{
    const char *name = NULL;
    bool ok;
    if (ast->ordinality && !is_generator(ast))
        return bind_error(context, ast->span,
                          "WITH ORDINALITY is not supported here; a file has the column line_number");
    switch (ast->kind) {
    case AST_TABLE_JOIN:
        return bind_join(context, ast, rows);
    case AST_TABLE_QUERY:
        ok = bind_query(context, ast->query, NULL, rows);
        break;
    case AST_TABLE_PIVOT:
        ok = bind_pivot(context, ast, rows);
        break;
    case AST_TABLE_NAME:
        ok = bind_table_name(context, ast, rows, &name);
        break;
    default:
        if (is_generator(ast)) {
            name = ast->expr->text;
            ok = bind_table_function(context, ast, &(Rows){ .relation = one_row(context, ast->span) }, false,
                                     rows);
        } else {
            ok = bind_file_table(context, ast, rows, &name);
        }
    }
    return ok && apply_alias(context, ast, name, rows);
}
