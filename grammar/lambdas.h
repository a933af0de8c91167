/* grammar/lambdas.h: a function over a list's elements is shorthand for a subquery over them:
 *
 *     list_transform(l, x -> e)  =  ARRAY(SELECT e FROM unnest(l) AS t(x))
 *     list_filter(l, x -> p)     =  ARRAY(SELECT x FROM unnest(l) AS t(x) WHERE p)
 *
 * A NULL list gives NULL. A second parameter is the element's position. */
#pragma once

#include "grammar/build.h"

/* `parameters` is a column, or a row of them. */
AstExpr *ast_lambda(Builder *builder, AstExpr *parameters, AstExpr *body);
/* [item FOR parameters IN list IF condition]; the condition may be NULL. */
AstExpr *ast_comprehension(Builder *builder, AstExpr *item, AstExprs parameters, AstExpr *list,
                           AstExpr *condition, Span span);
/* A call whose closing parenthesis has been read, or what it is shorthand for. */
AstExpr *ast_close_call(Builder *builder, AstExpr *call);
