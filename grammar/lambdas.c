#include "grammar/lambdas.h"

#include "base/names.h"

static const char *const transforming[] = { "list_transform", "array_transform", "list_apply",
                                            "array_apply",    "apply",           NULL };
static const char *const filtering[] = { "list_filter", "array_filter", "filter", NULL };

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names && !names_equal(*names, name))
        names++;
    return *names;
}

AstExpr *ast_lambda(Builder *builder, AstExpr *parameters, AstExpr *body)
{
    AstExprs names = parameters->kind == AST_ROW ? parameters->args : ast_one(builder, parameters);
    return ast_prefixed(builder, AST_LAMBDA, body, names, span_join(parameters->span, body->span));
}

/* Qualifies the mentions of the elements' columns within `scope`, so that they hide any other meaning of
 * their names, such as a SQL function's parameter. Those of an inner lambda are qualified already. */
static void claim_names(Builder *builder, const AstAlias *alias, const AstExpr *scope)
{
    for (uint32_t i = builder->mentions.count; scope && i-- > 0;) {
        AstExpr *mention = builder->mentions.items[i];
        if (mention->span.start < scope->span.start)
            break;
        for (uint32_t k = 0; k < alias->columns.count && mention->span.end <= scope->span.end; k++) {
            if (!mention->table && names_equal(mention->text, alias->columns.items[k].text))
                mention->table = alias->name.text;
        }
    }
}

AstExpr *ast_comprehension(Builder *builder, AstExpr *item, AstExprs parameters, AstExpr *list,
                           AstExpr *condition, Span span)
{
    AstTable *elements = ast_table_call(builder, (Token){ .text = "unnest" }, ast_one(builder, list), span);
    elements->alias.name = (AstName){ arena_printf(builder->arena, "lambda %u", span.end), span };
    elements->ordinality = parameters.count > 1;
    for (uint32_t i = 0; i < parameters.count; i++) {
        const AstExpr *name = parameters.items[i];
        if (name->kind != AST_COLUMN || name->table || i > 1)
            ast_error(builder, name->span, "a lambda names an element, and perhaps its position");
        ARRAY_PUSH(builder->arena, elements->alias.columns, (AstName){ name->text, name->span });
    }
    if (builder->failed)
        return item;
    claim_names(builder, &elements->alias, item);
    claim_names(builder, &elements->alias, condition);
    AstQuery *query = ast_select_all(builder, elements);
    query->select->items.items[0].expr = item;
    query->select->where = condition;
    AstExpr *choice =
        ast_operator(builder, NULL, span, ast_operator(builder, "is_null", span, list, NULL, NULL),
                     ast_node(builder, AST_NULL, span), ast_subquery(builder, AST_LIST_QUERY, query, span));
    choice->kind = AST_CASE;
    return choice;
}

AstExpr *ast_close_call(Builder *builder, AstExpr *call)
{
    call->span = span_so_far(builder, call->span);
    if (names_equal(call->text, "row") && call->args.count > 1 && !call->modifiers)
        return ast_list(builder, AST_ROW, call->args, call->span);
    const AstExpr *lambda = call->args.count == 2 ? call->args.items[1] : NULL;
    bool filters = is_one_of(call->text, filtering);
    if (!lambda || lambda->kind != AST_LAMBDA || call->modifiers ||
        !(filters || is_one_of(call->text, transforming)))
        return call;
    AstExprs parameters = { lambda->args.items + 1, lambda->args.count - 1, 0 };
    AstExpr *body = lambda->args.items[0];
    return ast_comprehension(builder, filters ? parameters.items[0] : body, parameters, call->args.items[0],
                             filters ? body : NULL, call->span);
}
