/* grammar/hive.h: the builders that only Hive's rules need. */
#pragma once

#include "grammar/build.h"

/* These two refuse, by name, whatever is not delimited text. */
void ast_stored_as(Builder *builder, Token format);
void ast_serde(Builder *builder, AstStorage *storage, Token serde);
void ast_properties(Builder *builder, AstStorage *storage, AstItems properties);
/* Completes the chain that ALTER TABLE makes, of one statement for each partition. */
AstStatement *ast_for_each_partition(AstStatement *first, AstStatementKind kind, AstName table);

/* Joins a table function to the tables on its left, which may be NULL. */
AstTable *ast_lateral_view(Builder *builder, AstJoinKind kind, AstTable *left, AstTable *view);
AstExpr *ast_name_columns(Builder *builder, AstExpr *call, AstNames names); /* call AS (names) */
/* Turns `SELECT posexplode(x) FROM t` into `SELECT v.* FROM t LATERAL VIEW posexplode(x) v`. */
void ast_move_table_function(Builder *builder, AstSelect *select);
