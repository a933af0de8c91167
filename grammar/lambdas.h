/* grammar/lambdas.h: lambdas, and the list comprehension, which is shorthand for a call that takes one. */
#pragma once

#include "grammar/build.h"

/* `parameters` is a column, or a row of them. */
AstExpr *ast_lambda(Builder *builder, AstExpr *parameters, AstExpr *body);
/* [item FOR parameters IN list IF condition]; the condition may be NULL. */
AstExpr *ast_comprehension(Builder *builder, AstExpr *item, AstExprs parameters, AstExpr *list,
                           AstExpr *condition, Span span);
