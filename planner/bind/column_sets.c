/* planner/bind/column_sets.c: COLUMNS(...), which repeats the expression around it for each column chosen.
 *
 *     max(COLUMNS('^q'))  =  max(q1), max(q2), ...
 *
 * A parsed tree never changes, so each repeat copies the nodes on the way to COLUMNS. */
#include "grammar/build.h"
#include "planner/bind/binder.h"

static bool is_column_set(const AstExpr *ast)
{
    return ast->kind == AST_CALL && ast->args.count == 1 && names_equal(ast->text, "columns");
}

static const AstExpr *find_column_set(const AstExpr *ast, uint32_t depth)
{
    if (is_column_set(ast))
        return ast;
    const AstExpr *found = NULL;
    for (uint32_t i = 0; !found && depth < MAX_NESTING && i < ast->args.count; i++)
        found = find_column_set(ast->args.items[i], depth + 1);
    return found;
}

/* `ast` with `column` in the place of every COLUMNS that is spelt as `set`. Any other is refused when it
 * is bound. */
static AstExpr *with_column(const Context *context, AstExpr *ast, const char *set, AstExpr *column,
                            uint32_t depth)
{
    if (is_column_set(ast) && names_equal(span_text(context, ast->span), set))
        return column;
    if (!find_column_set(ast, depth))
        return ast;
    AstExpr *copy = arena_copy(context->binder->arena, ast, sizeof *ast);
    copy->args = (AstExprs){ 0 };
    for (uint32_t i = 0; i < ast->args.count; i++)
        PUSH(context, copy->args, with_column(context, ast->args.items[i], set, column, depth + 1));
    return copy;
}

/* A function of a column's name, a regular expression and perhaps a replacement. */
static bool apply_pattern(const Context *context, const char *function, const char *const texts[3], Span span,
                          Value *value)
{
    ExprList args = { 0 };
    for (size_t i = 0; i < 3 && texts[i]; i++)
        PUSH(context, args, text_constant(context, texts[i]));
    const Expr *call = make_call(context, function, args, span);
    return call && expr_value(context->binder->arena, call, value, context->binder->err);
}

static bool is_listed(NameList names, const char *name)
{
    for (uint32_t i = 0; i < names.count; i++) {
        if (names_equal(names.items[i], name))
            return true;
    }
    return false;
}

/* Which columns COLUMNS takes: those of `star` that match `pattern`, and that are among `names` if it has
 * any. */
typedef struct Chooser {
    const AstExpr *star;
    const char *pattern;
    NameList names;
} Chooser;

static bool bind_chooser(const Context *context, const AstExpr *ast, Chooser *chooser)
{
    Builder builder = { .arena = context->binder->arena };
    Context constants = context_within(context, NULL);
    *chooser = (Chooser){ .star = ast, .pattern = "" };
    if (ast->kind == AST_STAR)
        return true;
    chooser->star = ast_star(&builder, NULL, ast->span);
    const Expr *value = bind_constant(&constants, ast, "the argument of COLUMNS");
    if (!value || value->type.id != TYPE_LIST)
        return value && (chooser->pattern = constant_text(&constants, ast, "the argument of COLUMNS"));
    if (!constant_texts(&constants, ast, "a name in COLUMNS", &chooser->names))
        return false;
    for (uint32_t i = 0; i < chooser->names.count; i++) {
        AstExpr column = { .kind = AST_COLUMN, .text = chooser->names.items[i], .span = ast->span };
        if (!check_in_star(context, chooser->star, &column))
            return false;
    }
    return chooser->names.count || bind_error(context, ast->span, "this chooses no column");
}

static bool choose_columns(const Context *context, const Chooser *chooser, AstItems *columns)
{
    Span span = chooser->star->span;
    AstItems all = { 0 };
    if (!star_columns(context, chooser->star, &all))
        return false;
    for (uint32_t i = 0; i < all.count; i++) {
        const char *name = all.items[i].name.text;
        Value matches = { .boolean = !chooser->names.count || is_listed(chooser->names, name) };
        if (*chooser->pattern && !apply_pattern(context, "regexp_matches",
                                                (const char *[3]){ name, chooser->pattern }, span, &matches))
            return false;
        if (matches.boolean)
            PUSH(context, *columns, all.items[i]);
    }
    return columns->count || bind_error(context, span, "this chooses no column");
}

/* In `alias`, \0 stands for the column's name, and \1 onwards for the pattern's groups. */
static bool apply_alias(const Context *context, const Chooser *chooser, AstName alias, AstName *name)
{
    Arena *arena = context->binder->arena;
    const char *whole = arena_printf(arena, "(?s)^.*?(?:%s).*", chooser->pattern);
    Value value;
    if (!apply_pattern(context, "regexp_replace", (const char *[3]){ name->text, whole, alias.text },
                       alias.span, &value))
        return false;
    name->text = arena_strndup(arena, text_data(&value.text), text_length(&value.text));
    return true;
}

bool expand_columns(const Context *context, AstItem item, AstItems *items)
{
    const AstExpr *set = item.expr->kind == AST_STAR ? item.expr : find_column_set(item.expr, 0);
    if (!set) {
        PUSH(context, *items, item);
        return true;
    }
    Chooser chooser;
    AstItems columns = { 0 };
    if (!bind_chooser(context, set->kind == AST_STAR ? set : set->args.items[0], &chooser) ||
        !choose_columns(context, &chooser, &columns))
        return false;
    const char *spelling = span_text(context, set->span);
    for (uint32_t i = 0; i < columns.count; i++) {
        AstItem repeat = columns.items[i];
        if (set->kind != AST_STAR)
            repeat.expr = with_column(context, item.expr, spelling, repeat.expr, 0);
        if (item.name.text && !apply_alias(context, &chooser, item.name, &repeat.name))
            return false;
        PUSH(context, *items, repeat);
    }
    return true;
}
