#include "grammar/lambdas.h"

AstExpr *ast_lambda(Builder *builder, AstExpr *parameters, AstExpr *body)
{
    AstExprs names = parameters->kind == AST_ROW ? parameters->args : ast_one(builder, parameters);
    for (uint32_t i = 0; i < names.count; i++) {
        if (names.items[i]->kind != AST_COLUMN || names.items[i]->table)
            ast_error(builder, names.items[i]->span, "a lambda's parameter must be a plain name");
    }
    return ast_prefixed(builder, AST_LAMBDA, body, names, span_join(parameters->span, body->span));
}

/* With a condition, each element gives a list of one item or none, so that positions stay those of `list`. */
AstExpr *ast_comprehension(Builder *builder, AstExpr *item, AstExprs parameters, AstExpr *list,
                           AstExpr *condition, Span span)
{
    if (condition) {
        item = ast_operator(builder, NULL, span, condition,
                            ast_operator(builder, "list_value", span, item, NULL, NULL),
                            ast_operator(builder, "list_value", span, NULL, NULL, NULL));
        item->kind = AST_CASE;
    }
    AstExpr *lambda = ast_lambda(builder, ast_list(builder, AST_ROW, parameters, span), item);
    AstExpr *each = ast_operator(builder, "list_transform", span, list, lambda, NULL);
    return condition ? ast_operator(builder, "flatten", span, each, NULL, NULL) : each;
}
