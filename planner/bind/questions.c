/* planner/bind/questions.c: what a plan needs to know of the data: a PIVOT's columns, or LIMIT (subquery).
 *
 * Binding stops at the first question that has no answer yet, and the statement becomes an ACTION_ASK. Once
 * that has run, binding starts again and takes the answers in turn. A question is bound even when it has been
 * answered, so that the questions within it keep their turns. */
#include "grammar/build.h"
#include "planner/bind/binder.h"

bool ask_first(const Context *context, const AstQuery *query, const char *what, NameList *texts)
{
    Binder *binder = context->binder;
    uint32_t working_reads = binder->working_reads;
    Rows rows;
    if (!bind_query(context, query, NULL, &rows))
        return false;
    if (binder->answers_used < binder->catalog->answers.count) {
        *texts = binder->catalog->answers.items[binder->answers_used++];
        return true;
    }
    bool varies = binder->working_reads > working_reads;
    for (const Outer *link = context->outer; link; link = link->next)
        varies = varies || link->crossed;
    if (varies)
        return bind_error(context, query->span,
                          "within a correlated or recursive query, %s must be written out", what);
    if (rows.columns.count != 1)
        return bind_error(context, query->span, "the query for %s must have one column", what);
    const Expr *text = make_cast(context, rows_exprs(context, &rows).items[0], TYPE(TYPE_TEXT), query->span);
    if (!text)
        return false;
    rows_replace(context, &rows, (ExprList){ &text, 1, 1 });
    rows.relation =
        add_filter(context, rows.relation,
                   make_unary(context, "is_not_null", rows_exprs(context, &rows).items[0], query->span));
    rows.relation = new_relation(context, REL_LIMIT, rows.relation, query->span);
    rows.relation->limit = MAX_COLUMNS + 1;
    binder->question_subject = what;
    binder->question = new_query(context);
    finish_query(context, &rows, binder->question);
    return false;
}

static bool holds_subquery(const AstExpr *ast, uint32_t depth)
{
    bool found = ast->kind == AST_SUBQUERY;
    for (uint32_t i = 0; !found && depth < MAX_NESTING && i < ast->args.count; i++)
        found = holds_subquery(ast->args.items[i], depth + 1);
    return found;
}

bool bind_row_count(const Context *context, AstExpr *ast, const char *what, uint64_t *count)
{
    if (!holds_subquery(ast, 0))
        return constant_count(context, ast, what, count);
    Builder builder = { .arena = context->binder->arena };
    AstSelect head = { 0 };
    PUSH(context, head.items,
         (AstItem){ .expr =
                        ast_cast(&builder, AST_CAST, ast, (AstType){ "bigint", 0, ast->span }, ast->span) });
    NameList answer = { 0 };
    if (!ask_first(context, ast_select(&builder, &head, NULL, &(AstSelect){ 0 }, ast->span), what, &answer))
        return false;
    AstExpr number = { .kind = AST_NULL, .span = ast->span };
    if (answer.count) {
        number.kind = AST_NUMBER;
        number.text = answer.items[0];
        number.length = (uint32_t)strlen(number.text);
    }
    return constant_count(context, &number, what, count);
}
