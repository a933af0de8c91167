/* grammar/parser.y: one statement of either dialect. Actions only build nodes.
 *
 * Lemon must run with -c. Without default actions a keyword is taken as one wherever it can be, and falls back
 * to a name everywhere else; and a rule is reduced only once the next token is seen, as span_so_far() needs. */

%include {
#include "base/names.h"
#include "grammar/hive.h"
#include "grammar/lambdas.h"

#define YYMALLOCARGTYPE size_t
#define NEW(T) ARENA_NEW(builder->arena, T, 1)
#define PUSH(array, ...) ARRAY_PUSH(builder->arena, array, __VA_ARGS__)
#define SINCE(first) span_so_far(builder, (first).span)
#define NO_NAME ((AstName){ 0 })
}

%name sql_parser
%token_prefix TK_
%token_type { Token }
%extra_context { Builder *builder }
%start_symbol input
/* Room for MAX_NESTING levels of the longest rules. Pages that are not reached cost nothing. */
%stack_size 16000

%syntax_error { builder->syntax_error = true; }
%stack_overflow {
    error_too_deep(builder->err, builder->current);
    builder->failed = true;
}

%token SEMICOLON UNSUPPORTED NEEDLESS.

%fallback ID
    ALL ANALYZE ANTI ANY ARRAY ASC BETWEEN BOUNDS CASCADE COMMENT COPY CREATE CROSS CUBE DATABASE DELIMITED DESC DESCRIBE
    DIRECTORY DIV DROP END ESCAPE EXCEPT EXCLUDE EXPLAIN EXTERNAL FILTER FOLLOWING FOR FULL FUNCTION FUNCTIONS
    GROUPS HAVING IF IN INNER INPATH INSERT INTERSECT INTO IS ISNULL JOIN LATERAL LEFT LIKE LIMIT LOAD LOCAL LOCATION
    MAP MATERIALIZED NATURAL NOTNULL OFFSET ONLY ORDINALITY OUTER OVER OVERWRITE PARTITION PIVOT PRECEDING QUALIFY RANGE
    RECURSIVE RENAME REPLACE RIGHT ROLLUP ROWS SEMI SEPARATOR SHOW SIDE STORED SUMMARIZE TABLE TABLES TBLPROPERTIES
    TEMPORARY TO UNION UNIT UNKNOWN UNPIVOT USE VALUES VIEW WINDOW WITH.

%nonassoc LOWEST.
%left COMMA.
%left UNION EXCEPT.
%left INTERSECT.
%left OR.
%left AND.
%right NOT.
%left IS ISNULL NOTNULL.
%left EQ LT GT COMPARE.
%left BETWEEN NOT_BETWEEN IN NOT_IN LIKE NOT_LIKE.
%right ESCAPE.
%left HIVE_OR.
%left OPERATOR SHIFT_RIGHT TILDE WITHIN_LIST.
%left PLUS MINUS.
%left STAR DIVIDE DIV.
%left POWER.
%right SIGN.
%left LBRACKET BRACKETS.
%left DOUBLE_COLON DOT.
%left LP RP UNIT.

input ::= statement(S). { builder->statement = S; }

/* Names and types. */

%type table_name { AstName }
table_name(A) ::= ID(N). { A = token_name(N); }
table_name(A) ::= ID(D) DOT ID(N). { A = (AstName){ arena_printf(builder->arena, "%s.%s", D.text, N.text), SINCE(D) }; }

%type label { AstName }
label(A) ::= ID|STRING|FROM|SELECT|WHERE|CASE|WHEN|THEN|ELSE|ON|AND|OR|NOT|NULL|TRUE|FALSE|DISTINCT|USING(N). { A = token_name(N); }

%type names { AstNames }
names(A) ::= ID|STRING(N). { A = (AstNames){ 0 }; PUSH(A, token_name(N)); }
names(A) ::= names(A) COMMA ID|STRING(N). { PUSH(A, token_name(N)); }

%type names_opt { AstNames }
names_opt(A) ::= . { A = (AstNames){ 0 }; }
names_opt(A) ::= LP names(L) RP. { A = L; }

%type string { AstExpr * }
string(A) ::= STRING(T). { A = ast_leaf(builder, AST_STRING, T); }
string(A) ::= PARAMETER(T). { A = ast_leaf(builder, AST_PARAMETER, T); }

%type type { AstType }
type(A) ::= ID(N). { A = (AstType){ N.text, 0, N.span }; }
type(A) ::= ID(N) LP NUMBER(P) RP. { A = (AstType){ arena_printf(builder->arena, "%s(%s)", N.text, P.text), 0, SINCE(N) }; }
type(A) ::= ID(N) LP NUMBER(P) COMMA NUMBER(S) RP. {
    A = (AstType){ arena_printf(builder->arena, "%s(%s,%s)", N.text, P.text, S.text), 0, SINCE(N) };
}
type(A) ::= type(A) BRACKETS. { A.list_depth++; }
type(A) ::= ARRAY LT full_type(T) GT. { A = T; A.list_depth++; }
type(A) ::= ARRAY LT ARRAY LT full_type(T) SHIFT_RIGHT. { A = T; A.list_depth += 2; }

/* Where `<` cannot be a comparison, map<...> and struct<...> can be refused by name. */
%type full_type { AstType }
full_type(A) ::= type(A).
full_type(A) ::= other_type(N) ID. { A = (AstType){ N.text, 0, N.span }; }
other_type(A) ::= ID(A) LT. { ast_error(builder, A.span, "the type %.40s is not supported", A.text); }

%type field { AstField }
field(A) ::= ID(N). { A = (AstField){ .name = token_name(N) }; }
field(A) ::= typed_field(A).
%type typed_field { AstField }
typed_field(A) ::= ID(N) full_type(T). { A = (AstField){ .name = token_name(N), .type = T }; }
typed_field(A) ::= typed_field(A) COMMENT STRING.
typed_field(A) ::= typed_field(A) NULL.
typed_field(A) ::= typed_field(A) NOT NULL. { A.not_null = true; }
/* As in Hive, a key is a promise that is not checked. */
typed_field(A) ::= typed_field(A) PRIMARY_KEY.

%type fields { AstFields }
fields(A) ::= field(F). { A = (AstFields){ 0 }; PUSH(A, F); }
fields(A) ::= fields(A) COMMA field(F). { PUSH(A, F); }
fields(A) ::= fields(A) COMMA PRIMARY_KEY LP names RP.

/* Statements. */

%type statement { AstStatement * }
statement(A) ::= command(A).
statement(A) ::= EXPLAIN command(C). { A = C; A->explain = true; }
statement(A) ::= EXPLAIN ANALYZE(T) command(C). {
    A = C;
    A->explain = true;
    PUSH(A->explain_options, (AstItem){ .name = token_name(T) });
}
statement(A) ::= EXPLAIN LP options(O) RP command(C). { A = C; A->explain = true; A->explain_options = O; }
statement(A) ::= EXPLAIN ANALYZE(T) LP options(O) RP command(C). {
    A = C;
    A->explain = true;
    A->explain_options = O;
    PUSH(A->explain_options, (AstItem){ .name = token_name(T) });
}

%type command { AstStatement * }
command(A) ::= query(Q). { A = ast_statement(builder, STATEMENT_QUERY, NO_NAME); A->query = Q; }

%type replace_opt { bool }
replace_opt(A) ::= . { A = false; }
replace_opt(A) ::= OR REPLACE. { A = true; }
lifetime ::= .
lifetime ::= TEMPORARY.
lifetime ::= EXTERNAL.
lifetime ::= TEMPORARY EXTERNAL.

%type lenient_opt { bool }
lenient_opt(A) ::= . { A = false; }
lenient_opt(A) ::= IF_NOT_EXISTS|IF_EXISTS. { A = true; }

%type object { AstStatementKind }
%type create_view { AstStatement * }
%type create_table { AstStatement * }
%type create_function { AstStatement * }
create_view(A) ::= CREATE replace_opt(R) lifetime VIEW lenient_opt(L) table_name(N). {
    A = ast_create(builder, STATEMENT_CREATE_VIEW, N, R, L);
}
create_table(A) ::= CREATE replace_opt(R) lifetime TABLE lenient_opt(L) table_name(N). {
    A = ast_create(builder, STATEMENT_CREATE_TABLE, N, R, L);
}
create_function(A) ::= CREATE replace_opt(R) lifetime FUNCTION lenient_opt(L) table_name(N). {
    A = ast_create(builder, STATEMENT_CREATE_FUNCTION, N, R, L);
}

view_notes ::= .
view_notes ::= view_notes COMMENT STRING.
command(A) ::= create_view(A) names_opt(C) view_notes AS query(Q). { A->column_names = C; A->query = Q; }
command(A) ::= create_table(A) fields_opt(F) storage(S). { A->fields = F; A->storage = *S; }
command(A) ::= create_table(A) fields_opt(F) storage(S) AS query(Q). { A->fields = F; A->storage = *S; A->query = Q; }
command(A) ::= create_table(A) LIKE table_name(M) storage(S). { A->model = M; A->storage = *S; }
command(A) ::= create_function(A) overloads(O). { A->overloads = O; }
/* Hive's macros have no AS, and declare their parameters' types. */
command(A) ::= create_function(A) parameters(P) expr(E). { PUSH(A->overloads, (AstOverload){ P, E }); }
command(A) ::= create_function(A) parameters AS TABLE(T) query. { ast_refusal(builder, T.span, "a table macro"); }
command(A) ::= create_function(A) AS STRING(T). { ast_refusal(builder, T.span, "a Java UDF"); }
command(A) ::= USE ID(N). { A = ast_statement(builder, STATEMENT_USE, token_name(N)); }

%type fields_opt { AstFields }
fields_opt(A) ::= . { A = (AstFields){ 0 }; }
fields_opt(A) ::= LP fields(F) RP. { A = F; }

%type parameters { AstFields }
parameters(A) ::= LP RP. { A = (AstFields){ 0 }; }
parameters(A) ::= LP fields(F) RP. { A = F; }

%type overloads { AstOverloads }
overloads(A) ::= parameters(P) AS expr(E). { A = (AstOverloads){ 0 }; PUSH(A, (AstOverload){ P, E }); }
overloads(A) ::= overloads(A) COMMA parameters(P) AS expr(E). { PUSH(A, (AstOverload){ P, E }); }

%type storage { AstStorage * }
storage(A) ::= . { A = NEW(AstStorage); }
storage(A) ::= storage(A) COMMENT STRING.
storage(A) ::= storage(A) LOCATION string(S). { A->location = S; }
storage(A) ::= storage(A) PARTITIONED_BY LP fields(F) RP. { A->partition_columns = F; }
storage(A) ::= storage(A) ROW_FORMAT DELIMITED. { A->is_hive = true; }
storage(A) ::= storage(A) FIELDS_BY string(S). { A->field_delimiter = S; }
storage(A) ::= storage(A) ITEMS_BY string(S). { A->item_delimiter = S; }
storage(A) ::= storage(A) KEYS_BY string.
storage(A) ::= storage(A) LINES_BY string(S). { A->line_delimiter = S; }
storage(A) ::= storage(A) NULL_DEFINED_AS string(S). { A->null_text = S; }
storage(A) ::= storage(A) STORED AS ID(F). { A->is_hive = true; ast_stored_as(builder, F); }
storage(A) ::= storage(A) STORED_AS_INPUTFORMAT STRING(F) ID STRING. { A->is_hive = true; ast_stored_as(builder, F); }
storage(A) ::= storage(A) ROW_FORMAT_SERDE STRING(S). { ast_serde(builder, A, S); }
storage(A) ::= storage(A) TBLPROPERTIES LP options(O) RP. { ast_properties(builder, A, O); }
/* Buckets change no answer. */
storage(A) ::= storage(A) CLUSTERED_BY LP names RP sorted_opt INTO NUMBER ID.
sorted_opt ::= .
sorted_opt ::= SORTED_BY LP orderings RP.

object(A) ::= TABLE. { A = STATEMENT_DROP_TABLE; }
object(A) ::= VIEW. { A = STATEMENT_DROP_VIEW; }
object(A) ::= FUNCTION. { A = STATEMENT_DROP_FUNCTION; }
object(A) ::= DATABASE. { A = STATEMENT_DROP_DATABASE; }
cascade_opt ::= .
cascade_opt ::= CASCADE.
command(A) ::= DROP lifetime object(K) lenient_opt(L) table_name(N) cascade_opt. { A = ast_create(builder, K, N, false, L); }

%type options { AstItems }
options(A) ::= option(O). { A = (AstItems){ 0 }; PUSH(A, O); }
options(A) ::= options(A) COMMA option(O). { PUSH(A, O); }
%type option { AstItem }
option(A) ::= option_name(N). { A = (AstItem){ NULL, token_name(N) }; }
option(A) ::= option_name(N) option_value(V). { A = (AstItem){ V, token_name(N) }; }
option(A) ::= option_name(N) EQ option_value(V). { A = (AstItem){ V, token_name(N) }; }
option_name(A) ::= ID|STRING|NULL(A).
%type option_value { AstExpr * }
option_value(A) ::= string(A).
option_value(A) ::= ID|TRUE|FALSE|NUMBER(T). { A = ast_leaf(builder, AST_STRING, T); }
option_value(A) ::= LP(L) exprs(E) RP. { A = ast_list(builder, AST_ROW, E, SINCE(L)); }

%type copy_options { AstItems }
copy_options(A) ::= . { A = (AstItems){ 0 }; }
copy_options(A) ::= LP options(O) RP. { A = O; }
copy_options(A) ::= WITH LP options(O) RP. { A = O; }
%type copied { AstQuery * }
copied(A) ::= paren_query(A).
copied(A) ::= named_table(T). { A = ast_select_all(builder, T); }
command(A) ::= COPY copied(Q) TO string(P) copy_options(O). {
    A = ast_statement(builder, STATEMENT_COPY_TO, NO_NAME);
    A->query = Q;
    A->value = P;
    A->options = O;
}
command(A) ::= COPY table_name(N) FROM string(P) copy_options(O). {
    A = ast_statement(builder, STATEMENT_COPY_FROM, N);
    A->value = P;
    A->options = O;
}

local_opt ::= .
local_opt ::= LOCAL.
%type overwrite_opt { bool }
overwrite_opt(A) ::= . { A = false; }
overwrite_opt(A) ::= OVERWRITE. { A = true; }
%type partition_opt { AstItems }
partition_opt(A) ::= . { A = (AstItems){ 0 }; }
partition_opt(A) ::= PARTITION LP options(O) RP. { A = O; }

%type insert { AstStatement * }
%type insert_table { AstStatement * }
%type insert_mode { bool }
insert_mode(A) ::= INTO. { A = false; }
insert_mode(A) ::= INTO TABLE. { A = false; }
insert_mode(A) ::= OVERWRITE TABLE. { A = true; }
insert_table(A) ::= INSERT insert_mode(M) table_name(N) partition_opt(P). {
    A = ast_create(builder, STATEMENT_INSERT, N, M, false);
    A->options = P;
}
insert(A) ::= insert_table(A). [LOWEST]
insert(A) ::= insert_table(A) LP names(C) RP. { A->column_names = C; }
insert(A) ::= INSERT OVERWRITE local_opt DIRECTORY string(P) storage(S). {
    A = ast_statement(builder, STATEMENT_INSERT_DIRECTORY, NO_NAME);
    A->value = P;
    A->storage = *S;
}
%type insertion { AstStatement * }
insertion(A) ::= insert(A) query(Q). { A->query = Q; }
insertion(A) ::= insert_table(A) LP bare_query(Q) RP. { A->query = Q; }
insertion(A) ::= FROM from(F) inserts(I). {
    A = I;
    for (AstStatement *each = A; each; each = each->next)
        each->query->select->from = each->query->select->from ? ast_join(builder, AST_INNER, F, each->query->select->from) : F;
}
command(A) ::= insertion(A).
command(A) ::= with(W) insertion(I). {
    A = I;
    for (AstStatement *each = A; each; each = each->next)
        each->query = ast_with(builder, W, each->query);
}
%type inserts { AstStatement * }
inserts(A) ::= insert_select(A).
inserts(A) ::= insert_select(A) inserts(N). { A->next = N; }
%type insert_select { AstStatement * }
insert_select(A) ::= insert(A) hive_head(H) clauses(R) tail_opt(T). {
    A->query = ast_select(builder, H, NULL, R, builder->previous);
    A->query->tail = *T;
}

command(A) ::= LOAD string(P). { A = ast_statement(builder, STATEMENT_LOAD_PLUGIN, NO_NAME); A->value = P; }
command(A) ::= LOAD_DATA local_opt INPATH string(P) overwrite_opt(O) INTO TABLE table_name(N) partition_opt(K). {
    A = ast_create(builder, STATEMENT_LOAD_DATA, N, O, false);
    A->value = P;
    A->options = K;
}
command(A) ::= MSCK_REPAIR TABLE table_name(N). { A = ast_statement(builder, STATEMENT_REPAIR, N); }
command(A) ::= TRUNCATE_TABLE table_name(N) partition_opt(K). { A = ast_statement(builder, STATEMENT_TRUNCATE, N); A->options = K; }
command(A) ::= ALTER_TABLE table_name(N) ADD_PARTITION partitions(P). { A = ast_for_each_partition(P, STATEMENT_ADD_PARTITION, N); }
command(A) ::= ALTER_TABLE table_name(N) DROP lenient_opt PARTITION partitions(P). {
    A = ast_for_each_partition(P, STATEMENT_DROP_PARTITION, N);
}
command(A) ::= ALTER_TABLE table_name(N) SET_PROPERTIES LP options(O) RP. {
    A = ast_statement(builder, STATEMENT_SET_PROPERTIES, N);
    A->options = O;
}
%type partitions { AstStatement * }
partitions(A) ::= partition(A).
partitions(A) ::= partition(A) comma_opt PARTITION partitions(N). { A->next = N; }
%type partition { AstStatement * }
partition(A) ::= LP options(O) RP. { A = ast_statement(builder, STATEMENT_NOTHING, NO_NAME); A->options = O; }
partition(A) ::= partition(A) LOCATION string(P). { A->value = P; }
comma_opt ::= .
comma_opt ::= COMMA.

/* Queries. */

%type query { AstQuery * }
query(A) ::= bare_query(A).
query(A) ::= paren_query(A).

%type paren_query { AstQuery * }
paren_query(A) ::= LP(L) bare_query(Q) RP. { A = ast_parenthesized(builder, Q, SINCE(L)); }
paren_query(A) ::= LP(L) paren_query(Q) RP. { A = Q; A->span = SINCE(L); }

%type bare_query { AstQuery * }
bare_query(A) ::= simple(A).
bare_query(A) ::= operand(A) tail(T). { A->tail = *T; }
bare_query(A) ::= with(W) operand(Q) tail_opt(T). { Q->tail = *T; A = ast_with(builder, W, Q); }
bare_query(A) ::= DESCRIBE|DESC(K) described(Q). { A = ast_query(builder, AST_DESCRIBE, Q, SINCE(K)); }
bare_query(A) ::= SUMMARIZE(K) described(Q). { A = ast_query(builder, AST_SUMMARIZE, Q, SINCE(K)); }
bare_query(A) ::= SHOW(K) TABLES pattern_opt(P). { A = ast_query(builder, AST_SHOW_TABLES, NULL, SINCE(K)); A->pattern = P; }
bare_query(A) ::= SHOW(K) FUNCTIONS pattern_opt(P). { A = ast_query(builder, AST_SHOW_FUNCTIONS, NULL, SINCE(K)); A->pattern = P; }

%type pattern_opt { AstExpr * }
pattern_opt(A) ::= . { A = NULL; }
pattern_opt(A) ::= string(A).
pattern_opt(A) ::= LIKE string(S). { A = S; }

%type described { AstQuery * }
described(A) ::= query(A).
described(A) ::= leaf_table(T) alias(N). { T->alias = N; A = ast_select_all(builder, T); }

%type with { AstWith }
with(A) ::= WITH cte(C). { A = (AstWith){ 0 }; PUSH(A.tables, C); }
with(A) ::= WITH RECURSIVE cte(C). { A = (AstWith){ .recursive = true }; PUSH(A.tables, C); }
with(A) ::= with(A) COMMA cte(C). { PUSH(A.tables, C); }
%type cte { AstCte }
cte(A) ::= ID(N) names_opt(C) AS materialized LP query(Q) RP. { A = (AstCte){ { token_name(N), C }, Q }; }
materialized ::= .
materialized ::= MATERIALIZED.
materialized ::= NOT MATERIALIZED.

%type operand { AstQuery * }
operand(A) ::= simple(A).
operand(A) ::= paren_query(A).

%type all_opt { bool }
all_opt(A) ::= . { A = false; }
all_opt(A) ::= DISTINCT. { A = false; }
all_opt(A) ::= ALL. { A = true; }

%type simple { AstQuery * }
simple(A) ::= operand(L) UNION all_opt(K) operand(R). { A = ast_set(builder, AST_UNION, K, false, L, R); }
simple(A) ::= operand(L) UNION all_opt(K) BY_NAME operand(R). { A = ast_set(builder, AST_UNION, K, true, L, R); }
simple(A) ::= operand(L) EXCEPT all_opt(K) operand(R). { A = ast_set(builder, AST_EXCEPT, K, false, L, R); }
simple(A) ::= operand(L) INTERSECT all_opt(K) operand(R). { A = ast_set(builder, AST_INTERSECT, K, false, L, R); }
simple(A) ::= values(A).
simple(A) ::= TABLE named_table(T). { A = ast_select_all(builder, T); }
simple(A) ::= head(H) clauses(R). { A = ast_select(builder, H, NULL, R, span_so_far(builder, H->items.items[0].expr->span)); }
simple(A) ::= head(H) FROM from(F) clauses(R). { A = ast_select(builder, H, F, R, span_so_far(builder, H->items.items[0].expr->span)); }
simple(A) ::= FROM(K) from(F) clauses(R). { A = ast_select(builder, NULL, F, R, SINCE(K)); }
simple(A) ::= FROM(K) from(F) hive_head(H) clauses(R). { A = ast_select(builder, H, F, R, SINCE(K)); }

%type values { AstQuery * }
values(A) ::= VALUES(K) row(R). { A = ast_query(builder, AST_VALUES, NULL, SINCE(K)); PUSH(A->rows, R); }
values(A) ::= values(A) COMMA row(R). { PUSH(A->rows, R); }
%type row { AstExpr * }
row(A) ::= LP(L) exprs(E) RP. { A = ast_list(builder, AST_ROW, E, SINCE(L)); }

%type head { AstSelect * }
head(A) ::= SELECT distinct(D) items(I). { A = D; A->items = I; }
head(A) ::= SELECT distinct(D) items(I) transform(T). { A = D; A->items = I; ast_transform(builder, A, T); }
%type hive_head { AstSelect * }
hive_head(A) ::= head(A).
hive_head(A) ::= MAP items(I) transform(T). { A = NEW(AstSelect); A->items = I; A->transform = T; }

%type distinct { AstSelect * }
distinct(A) ::= all_word. { A = NEW(AstSelect); }
distinct(A) ::= DISTINCT. { A = NEW(AstSelect); A->distinct = true; }
distinct(A) ::= DISTINCT ON LP exprs(E) RP. { A = NEW(AstSelect); A->distinct_on = ast_without_rows(builder, E); }
all_word ::= .
all_word ::= ALL.

%type transform { AstTransform * }
transform(A) ::= tabs USING string(C) outputs(F) tabs. { A = NEW(AstTransform); *A = (AstTransform){ C, F }; }
tabs ::= .
tabs ::= ROW_FORMAT DELIMITED FIELDS_BY STRING(T). {
    if (strcmp(T.text, "\t") != 0)
        ast_refusal(builder, T.span, "TRANSFORM with another delimiter than tab");
}
%type outputs { AstFields }
outputs(A) ::= . { A = (AstFields){ 0 }; }
outputs(A) ::= AS fields(F). { A = F; }
outputs(A) ::= AS LP fields(F) RP. { A = F; }

%type items { AstItems }
items(A) ::= item(I). { A = (AstItems){ 0 }; PUSH(A, I); }
items(A) ::= items(A) COMMA item(I). { PUSH(A, I); }
%type item { AstItem }
item(A) ::= expr(E). { A = (AstItem){ .expr = E }; }
item(A) ::= expr(E) ID(N). { A = (AstItem){ E, token_name(N) }; }
item(A) ::= expr(E) AS label(N). { A = (AstItem){ E, N }; }
item(A) ::= expr(E) AS LP names(N) RP. { A = (AstItem){ .expr = ast_name_columns(builder, E, N) }; }
item(A) ::= ID(N) COLON expr(E). { A = (AstItem){ E, token_name(N) }; }
item(A) ::= star(S). { A = (AstItem){ .expr = S }; }

%type star { AstExpr * }
star(A) ::= STAR(T). { A = ast_star(builder, NULL, T.span); }
star(A) ::= ID(T) DOT STAR. { A = ast_star(builder, T.text, SINCE(T)); }
star(A) ::= star(A) EXCLUDE column(C). { A->star->exclude = ast_one(builder, C); }
star(A) ::= star(A) EXCLUDE LP columns(C) RP. { A->star->exclude = C; }
star(A) ::= star(A) REPLACE LP items(I) RP. { A->star->replace = I; }
star(A) ::= star(A) RENAME LP items(I) RP. { A->star->rename = I; }
star(A) ::= star(A) LIKE|NOT_LIKE(T) string. { ast_refusal(builder, T.span, "LIKE after *"); }

%type column { AstExpr * }
column(A) ::= ID(N). [LOWEST] { A = ast_column(builder, NULL, N, N.span); }
column(A) ::= ID(T) DOT ID(N). [LOWEST] { A = ast_column(builder, T.text, N, SINCE(T)); }
column(A) ::= ID(D) DOT ID(T) DOT ID(N). [LOWEST] { A = ast_column(builder, T.text, N, SINCE(D)); }
%type columns { AstExprs }
columns(A) ::= column(C). { A = ast_one(builder, C); }
columns(A) ::= columns(A) COMMA column(C). { PUSH(A, C); }

%type clauses { AstSelect * }
clauses(A) ::= where(W) group_by(G) having(H) windows(N) qualify(Q). {
    A = G;
    A->where = W;
    A->having = H;
    A->windows = N;
    A->qualify = Q;
}
%type where { AstExpr * }
where(A) ::= . { A = NULL; }
where(A) ::= WHERE expr(E). { A = E; }
%type having { AstExpr * }
having(A) ::= . { A = NULL; }
having(A) ::= HAVING expr(E). { A = E; }
%type qualify { AstExpr * }
qualify(A) ::= . { A = NULL; }
qualify(A) ::= QUALIFY expr(E). { A = E; }

%type group_by { AstSelect * }
group_by(A) ::= . { A = NEW(AstSelect); }
group_by(A) ::= GROUP_BY ALL. { A = NEW(AstSelect); A->group_by_all = true; }
group_by(A) ::= GROUP_BY groups(G). { A = NEW(AstSelect); A->group_by = G; }
group_by(A) ::= GROUP_BY(K) groups(G) WITH_ROLLUP|WITH_CUBE(W). {
    A = NEW(AstSelect);
    A->group_by = ast_one(builder, ast_list(builder, W.kind == TK_WITH_CUBE ? AST_CUBE : AST_ROLLUP, G, SINCE(K)));
}
/* Hive lists the keys first. Those that no set holds are still keys, and are always NULL. */
group_by(A) ::= GROUP_BY groups(G) grouping_sets(S). { A = NEW(AstSelect); A->group_by = ast_one(builder, S); A->listed_keys = G; }
%type groups { AstExprs }
groups(A) ::= group(G). { A = ast_one(builder, G); }
groups(A) ::= groups(A) COMMA group(G). { PUSH(A, G); }
%type group { AstExpr * }
group(A) ::= expr(A).
group(A) ::= LP(L) RP. { A = ast_node(builder, AST_ROW, SINCE(L)); }
group(A) ::= ROLLUP(K) LP exprs(E) RP. { A = ast_list(builder, AST_ROLLUP, E, SINCE(K)); }
group(A) ::= CUBE(K) LP exprs(E) RP. { A = ast_list(builder, AST_CUBE, E, SINCE(K)); }
group(A) ::= grouping_sets(A).
%type grouping_sets { AstExpr * }
grouping_sets(A) ::= GROUPING_SETS(K) LP groups(G) RP. { A = ast_list(builder, AST_GROUPING_SETS, G, SINCE(K)); }

%type windows { AstWindows }
%type window_list { AstWindows }
windows(A) ::= . { A = (AstWindows){ 0 }; }
windows(A) ::= WINDOW window_list(L). { A = L; }
window_list(A) ::= named_window(W). { A = (AstWindows){ 0 }; PUSH(A, W); }
window_list(A) ::= window_list(A) COMMA named_window(W). { PUSH(A, W); }
%type named_window { AstWindow * }
named_window(A) ::= ID(N) AS window(W). { A = W; A->name = token_name(N); }
%type window { AstWindow * }
window(A) ::= ID(B). { A = NEW(AstWindow); A->base = token_name(B); }
window(A) ::= LP base(B) window_keys(P) window_order(O) frame(F) RP. {
    A = NEW(AstWindow);
    *A = (AstWindow){ .base = B, .partition = P, .order = O, .frame = F };
}
%type base { AstName }
base(A) ::= . { A = NO_NAME; }
base(A) ::= ID(N). { A = token_name(N); }
%type window_keys { AstExprs }
window_keys(A) ::= . { A = (AstExprs){ 0 }; }
window_keys(A) ::= PARTITION_BY|DISTRIBUTE_BY|CLUSTER_BY exprs(E). { A = ast_without_rows(builder, E); }
%type window_order { AstOrderings }
window_order(A) ::= order_opt(A).
window_order(A) ::= SORT_BY orderings(O). { A = O; }
%type frame { AstFrame }
frame(A) ::= . { A = (AstFrame){ 0 }; }
frame(A) ::= frame_unit(U) edge(S) exclusion(X). { A = (AstFrame){ U, S, { AST_CURRENT_ROW, NULL }, X }; }
frame(A) ::= frame_unit(U) BETWEEN edge(S) AND edge(E) exclusion(X). { A = (AstFrame){ U, S, E, X }; }
%type exclusion { AstExclusion }
exclusion(A) ::= . { A = AST_EXCLUDE_NOTHING; }
exclusion(A) ::= NO_EXCLUSION. { A = AST_EXCLUDE_NOTHING; }
exclusion(A) ::= EXCLUDE_CURRENT_ROW. { A = AST_EXCLUDE_CURRENT_ROW; }
exclusion(A) ::= EXCLUDE_GROUP. { A = AST_EXCLUDE_GROUP; }
exclusion(A) ::= EXCLUDE_TIES. { A = AST_EXCLUDE_TIES; }
%type frame_unit { AstFrameUnit }
frame_unit(A) ::= ROWS. { A = AST_ROWS; }
frame_unit(A) ::= RANGE. { A = AST_RANGE; }
frame_unit(A) ::= GROUPS. { A = AST_GROUPS; }
%type edge { AstEdge }
edge(A) ::= UNBOUNDED_PRECEDING. { A = (AstEdge){ AST_UNBOUNDED_PRECEDING, NULL }; }
edge(A) ::= expr(E) PRECEDING. { A = (AstEdge){ AST_PRECEDING, E }; }
edge(A) ::= CURRENT_ROW. { A = (AstEdge){ AST_CURRENT_ROW, NULL }; }
edge(A) ::= expr(E) FOLLOWING. { A = (AstEdge){ AST_FOLLOWING, E }; }
edge(A) ::= UNBOUNDED_FOLLOWING. { A = (AstEdge){ AST_UNBOUNDED_FOLLOWING, NULL }; }

%type order_opt { AstOrderings }
order_opt(A) ::= . { A = (AstOrderings){ 0 }; }
order_opt(A) ::= ORDER_BY orderings(O). { A = O; }
%type orderings { AstOrderings }
orderings(A) ::= ordering(O). { A = (AstOrderings){ 0 }; ast_order_by(builder, &A, O); }
orderings(A) ::= orderings(A) COMMA ordering(O). { ast_order_by(builder, &A, O); }
%type ordering { AstOrdering }
ordering(A) ::= expr(E) descending(D) nulls(N). { A = (AstOrdering){ E, D, N }; }
ordering(A) ::= ALL|STAR(T) descending(D) nulls(N). { A = (AstOrdering){ ast_star(builder, NULL, T.span), D, N }; }
%type descending { bool }
descending(A) ::= . { A = false; }
descending(A) ::= ASC. { A = false; }
descending(A) ::= DESC. { A = true; }
%type nulls { Choice }
nulls(A) ::= . { A = CHOICE_AUTO; }
nulls(A) ::= NULLS_FIRST. { A = CHOICE_YES; }
nulls(A) ::= NULLS_LAST. { A = CHOICE_NO; }

%type tail_opt { AstTail * }
tail_opt(A) ::= . { A = NEW(AstTail); }
tail_opt(A) ::= tail(A).
%type tail { AstTail * }
tail(A) ::= clause(A).
tail(A) ::= tail(A) clause(C). { ast_tail(builder, A, C); }
%type clause { AstTail * }
clause(A) ::= ORDER_BY orderings(O). { A = NEW(AstTail); A->order = O; }
clause(A) ::= SORT_BY orderings(O). { A = NEW(AstTail); A->sort = O; }
clause(A) ::= DISTRIBUTE_BY exprs(E). { A = NEW(AstTail); A->distribute = E; }
clause(A) ::= CLUSTER_BY exprs(E). { A = NEW(AstTail); A->distribute = E; A->sort = ast_ascending(builder, E); }
clause(A) ::= PARTITION_BY(K) partitioning(P). { A = NEW(AstTail); A->partitioning = P; P->span = SINCE(K); }
clause(A) ::= LIMIT expr(E). { A = NEW(AstTail); A->limit = E; }
clause(A) ::= LIMIT expr(O) COMMA expr(E). { A = NEW(AstTail); A->offset = O; A->limit = E; }
clause(A) ::= LIMIT ALL(T). { A = NEW(AstTail); A->limit = ast_node(builder, AST_NULL, T.span); }
clause(A) ::= OFFSET expr(E) rows_opt. { A = NEW(AstTail); A->offset = E; }
clause(A) ::= FETCH_FIRST expr(E) ROWS ONLY. { A = NEW(AstTail); A->limit = E; }
clause(A) ::= FETCH_FIRST(K) ROWS ONLY. {
    A = NEW(AstTail);
    A->limit = ast_leaf(builder, AST_NUMBER, (Token){ .text = "1", .length = 1, .span = K.span });
}
rows_opt ::= .
rows_opt ::= ROWS.

/* HASH(...) and RANGE(...) are read as calls. */
%type partitioning { AstPartitioning * }
partitioning(A) ::= exprs(K). { A = NEW(AstPartitioning); A->keys = K; }
partitioning(A) ::= exprs(K) INTO expr(N). { A = NEW(AstPartitioning); A->keys = K; A->count = N; }
partitioning(A) ::= exprs(K) BOUNDS LP exprs(B) RP. { A = NEW(AstPartitioning); A->keys = K; A->bounds = B; }

/* Tables. */

%type from { AstTable * }
from(A) ::= joined(A).
from(A) ::= from(L) COMMA joined(R). { A = ast_join(builder, AST_INNER, L, R); }

%type joined { AstTable * }
joined(A) ::= table(A).
joined(A) ::= join(A).

%type join { AstTable * }
join(A) ::= joined(L) CROSS JOIN table(R). { A = ast_join(builder, AST_INNER, L, R); }
join(A) ::= joined(L) CROSS JOIN table(R) ON expr(E). { A = ast_join(builder, AST_INNER, L, R); A->on = E; }
join(A) ::= joined(L) NATURAL join_kind(K) table(R). { A = ast_join(builder, K, L, R); A->natural = true; }
join(A) ::= joined(L) join_kind(K) table(R) ON expr(E). { A = ast_join(builder, K, L, R); A->on = E; }
join(A) ::= joined(L) join_kind(K) table(R) USING LP columns(C) RP. { A = ast_join(builder, K, L, R); A->using = C; }
join(A) ::= asof_join(A) ON expr(E). { A->on = E; }
join(A) ::= asof_join(A) USING LP columns(C) RP. { A->using = C; }
%type asof_join { AstTable * }
asof_join(A) ::= joined(L) ASOF_JOIN|ASOF_LEFT_JOIN(K) table(R). {
    A = ast_join(builder, K.kind == TK_ASOF_JOIN ? AST_INNER : AST_LEFT, L, R);
    A->asof = true;
}
join(A) ::= joined(L) join_kind(K) table(R). {
    A = ast_join(builder, K, L, R);
    if (builder->dialect != DIALECT_HIVE)
        ast_error(builder, R->span, "this JOIN needs ON or USING; CROSS JOIN pairs all rows, and a nested join takes parentheses");
}
join(A) ::= joined(L) LATERAL_VIEW outer_opt(K) table_call(R) view_alias(N). { R->alias = N; A = ast_lateral_view(builder, K, L, R); }

%type outer_opt { AstJoinKind }
outer_opt(A) ::= . { A = AST_INNER; }
outer_opt(A) ::= OUTER. { A = AST_LEFT; }
%type view_alias { AstAlias }
view_alias(A) ::= base(N). { A = (AstAlias){ .name = N }; }
view_alias(A) ::= base(N) AS names(C). [LOWEST] { A = (AstAlias){ N, C }; }

%type join_kind { AstJoinKind }
join_kind(A) ::= JOIN. { A = AST_INNER; }
join_kind(A) ::= INNER JOIN. { A = AST_INNER; }
join_kind(A) ::= LEFT outer_opt JOIN. { A = AST_LEFT; }
join_kind(A) ::= RIGHT outer_opt JOIN. { A = AST_RIGHT; }
join_kind(A) ::= FULL outer_opt JOIN. { A = AST_FULL; }
join_kind(A) ::= left_opt SEMI JOIN. { A = AST_SEMI; }
join_kind(A) ::= left_opt ANTI JOIN. { A = AST_ANTI; }
left_opt ::= .
left_opt ::= LEFT.

/* Any table may read those on its left, so LATERAL changes nothing. */
%type table { AstTable * }
table(A) ::= primary(A) alias(N). { A->alias = N; }
table(A) ::= LATERAL primary(T) alias(N). { A = T; A->alias = N; }
table(A) ::= paren_join(A) alias(N). { A->alias = N; }
%type paren_join { AstTable * }
paren_join(A) ::= LP join(J) RP. { A = J; }
paren_join(A) ::= LP paren_join(J) RP. { A = J; }

%type primary { AstTable * }
primary(A) ::= leaf_table(A).
primary(A) ::= paren_query(Q). { A = ast_table(builder, AST_TABLE_QUERY, Q->span); A->query = Q; }

%type leaf_table { AstTable * }
leaf_table(A) ::= named_table(A).
leaf_table(A) ::= table_call(A).
leaf_table(A) ::= table_call(A) WITH ORDINALITY. { A->ordinality = true; }
%type named_table { AstTable * }
named_table(A) ::= table_name(N). { A = ast_table(builder, AST_TABLE_NAME, N.span); A->name = N; }
named_table(A) ::= string(P). { A = ast_table(builder, AST_TABLE_PATH, P->span); A->expr = P; }
%type table_call { AstTable * }
table_call(A) ::= ID(N) LP args_opt(L) RP. { A = ast_table_call(builder, N, L, SINCE(N)); }

%type alias { AstAlias }
alias(A) ::= . { A = (AstAlias){ 0 }; }
alias(A) ::= ID(N) names_opt(C). { A = (AstAlias){ token_name(N), C }; }
alias(A) ::= AS ID|STRING(N) names_opt(C). { A = (AstAlias){ token_name(N), C }; }

/* PIVOT and UNPIVOT, as DuckDB's statements and as the standard's clauses. */

simple(A) ::= PIVOT(K) table(T) pivot_on(O) pivot_using(U) pivot_keys(G). {
    A = ast_select_all(builder, ast_pivot(builder, T, (AstPivot){ .on = O, .aggregates = U, .group_by = G }, SINCE(K)));
}
simple(A) ::= UNPIVOT(K) table(T) ON items(O) unpivot_into(N). {
    A = ast_select_all(builder, ast_pivot(builder, T, (AstPivot){ .unpivots = true, .on = O, .into = N }, SINCE(K)));
}
table(A) ::= table(T) PIVOT(K) LP items(U) FOR pivot_for(O) pivot_keys(G) RP alias(N). {
    A = ast_pivot(builder, T, (AstPivot){ .on = O, .aggregates = U, .group_by = G }, K.span);
    A->alias = N;
}
table(A) ::= table(T) UNPIVOT|UNPIVOT_WITH_NULLS(K) LP value_names(V) FOR ID(C) IN LP items(O) RP RP alias(N). {
    AstPivot pivot = { .unpivots = true, .on = O, .into = ast_names(builder, C, V), .keeps_nulls = K.kind != TK_UNPIVOT };
    A = ast_pivot(builder, T, pivot, K.span);
    A->alias = N;
}

%type pivot_on { AstItems }
pivot_on(A) ::= . { A = (AstItems){ 0 }; }
pivot_on(A) ::= ON pivot_exprs(L). { A = L; }
%type pivot_exprs { AstItems }
pivot_exprs(A) ::= expr(E). { A = (AstItems){ 0 }; PUSH(A, (AstItem){ .expr = E }); }
pivot_exprs(A) ::= pivot_exprs(A) COMMA expr(E). { PUSH(A, (AstItem){ .expr = E }); }
%type pivot_using { AstItems }
pivot_using(A) ::= . { A = (AstItems){ 0 }; }
pivot_using(A) ::= USING items(L). { A = L; }
%type pivot_keys { AstExprs }
pivot_keys(A) ::= . { A = (AstExprs){ 0 }; }
pivot_keys(A) ::= GROUP_BY exprs(L). { A = L; }
%type pivot_for { AstItems }
pivot_for(A) ::= pivot_in(E). { A = (AstItems){ 0 }; PUSH(A, (AstItem){ .expr = E }); }
pivot_for(A) ::= pivot_for(A) pivot_in(E). { PUSH(A, (AstItem){ .expr = E }); }
%type pivot_in { AstExpr * }
pivot_in(A) ::= column(C) IN LP candidates(L) RP. { A = ast_prefixed(builder, AST_IN, C, L, SINCE(*C)); }
pivot_in(A) ::= LP(P) columns(C) RP IN LP candidates(L) RP. {
    A = ast_prefixed(builder, AST_IN, ast_list(builder, AST_ROW, C, P.span), L, SINCE(P));
}
%type unpivot_into { AstNames }
unpivot_into(A) ::= . { A = (AstNames){ 0 }; }
unpivot_into(A) ::= INTO ID(K) ID|STRING(N) ID(L) names(V). {
    if (!names_equal(K.text, "name") || !(names_equal(L.text, "value") || names_equal(L.text, "values")))
        ast_error(builder, SINCE(K), "this must read NAME column VALUE column");
    A = ast_names(builder, N, V);
}
%type value_names { AstNames }
value_names(A) ::= ID(N). { A = ast_names(builder, N, (AstNames){ 0 }); }
value_names(A) ::= LP names(L) RP. { A = L; }

/* Expressions. */

%type exprs { AstExprs }
exprs(A) ::= expr(E). { A = ast_one(builder, E); }
exprs(A) ::= exprs(A) COMMA expr(E). { PUSH(A, E); }

%type expr { AstExpr * }
expr(A) ::= NULL(T). { A = ast_node(builder, AST_NULL, T.span); }
expr(A) ::= TRUE(T). { A = ast_node(builder, AST_TRUE, T.span); }
expr(A) ::= FALSE(T). { A = ast_node(builder, AST_FALSE, T.span); }
expr(A) ::= number(A).
expr(A) ::= string(A).
expr(A) ::= column(A).
expr(A) ::= call(A).
expr(A) ::= ID(T) string(S). { A = ast_cast(builder, AST_CAST, S, (AstType){ T.text, 0, T.span }, SINCE(T)); }
expr(A) ::= parenthesized(A).
expr(A) ::= LP(L) exprs(R) COMMA expr(E) RP. { PUSH(R, E); A = ast_list(builder, AST_ROW, R, SINCE(L)); }
expr(A) ::= EXISTS(K) paren_query(Q). { A = ast_subquery(builder, AST_EXISTS, Q, SINCE(K)); }
expr(A) ::= list(A).
expr(A) ::= ARRAY(K) list(L). { A = L; A->span = SINCE(K); }
expr(A) ::= ARRAY(K) LP args_opt(L) RP. { A = ast_call(builder, "list_value", L, SINCE(K)); }
expr(A) ::= ARRAY(K) LP bare_query(Q) RP. { A = ast_subquery(builder, AST_LIST_QUERY, Q, SINCE(K)); }
expr(A) ::= ARRAY(K). [LOWEST] { A = ast_column(builder, NULL, K, K.span); }
expr(A) ::= LBRACE(L) members(M) RBRACE. { A = ast_list(builder, AST_STRUCT, M, SINCE(L)); }

%type number { AstExpr * }
number(A) ::= NUMBER(T). { A = ast_leaf(builder, AST_NUMBER, T); }
%type parenthesized { AstExpr * }
parenthesized(A) ::= LP(L) expr(E) RP. { A = E; A->span = SINCE(L); }
parenthesized(A) ::= paren_query(Q). [LOWEST] { A = ast_subquery(builder, AST_SUBQUERY, Q, Q->span); }
%type list { AstExpr * }
list(A) ::= BRACKETS(T). { A = ast_operator(builder, "list_value", T.span, NULL, NULL, NULL); }
list(A) ::= LBRACKET(L) exprs(E) RBRACKET. { A = ast_operator(builder, "list_value", SINCE(L), NULL, NULL, NULL); A->args = E; }
list(A) ::= LBRACKET(K) expr(E) FOR columns(P) IN expr(L) if_opt(C) RBRACKET. { A = ast_comprehension(builder, E, P, L, C, SINCE(K)); }
%type if_opt { AstExpr * }
if_opt(A) ::= . { A = NULL; }
if_opt(A) ::= IF expr(E). { A = E; }
%type members { AstExprs }
members(A) ::= ID|STRING(N) COLON expr(V). { A = ast_one(builder, ast_named(builder, N, V)); }
members(A) ::= members(A) COMMA ID|STRING(N) COLON expr(V). { PUSH(A, ast_named(builder, N, V)); }

expr(A) ::= expr(L) OR expr(R). { A = ast_logic(builder, AST_OR, L, R); }
expr(A) ::= expr(L) AND expr(R). { A = ast_logic(builder, AST_AND, L, R); }
expr(A) ::= NOT(T) expr(E). { A = ast_operator(builder, "not", SINCE(T), E, NULL, NULL); }
expr(A) ::= expr(L) EQ|LT|GT|COMPARE(O) expr(R). { A = ast_binary(builder, O.operator_name, L, R); }
expr(A) ::= expr(L) HIVE_OR(O) expr(R). { A = ast_binary(builder, O.operator_name, L, R); }
expr(A) ::= expr(L) OPERATOR|SHIFT_RIGHT|TILDE(O) expr(R). { A = ast_binary(builder, O.operator_name, L, R); }
expr(A) ::= expr(L) WITHIN_LIST(O) expr(R). { A = ast_operator(builder, O.operator_name, SINCE(*L), R, L, NULL); }
expr(A) ::= expr(L) PLUS|MINUS(O) expr(R). { A = ast_binary(builder, O.operator_name, L, R); }
expr(A) ::= expr(L) STAR|DIVIDE|DIV(O) expr(R). { A = ast_binary(builder, O.operator_name, L, R); }
expr(A) ::= expr(L) POWER(O) expr(R). { A = ast_binary(builder, O.operator_name, L, R); }
expr(A) ::= MINUS(T) expr(E). [SIGN] { A = ast_negative(builder, SINCE(T), E); }
expr(A) ::= PLUS(T) expr(E). [SIGN] { A = ast_operator(builder, "+", SINCE(T), E, NULL, NULL); }
expr(A) ::= TILDE(T) expr(E). [SIGN] { A = ast_operator(builder, "~", SINCE(T), E, NULL, NULL); }

%type is { const char * }
is(A) ::= IS. { A = "is_not_distinct_from"; }
is(A) ::= IS NOT. { A = "is_distinct_from"; }
expr(A) ::= expr(E) ISNULL. { A = ast_operator(builder, "is_null", SINCE(*E), E, NULL, NULL); }
expr(A) ::= expr(E) IS NULL|UNKNOWN. { A = ast_operator(builder, "is_null", SINCE(*E), E, NULL, NULL); }
expr(A) ::= expr(E) NOTNULL. { A = ast_operator(builder, "is_not_null", SINCE(*E), E, NULL, NULL); }
expr(A) ::= expr(E) NOT NULL. [IS] { A = ast_operator(builder, "is_not_null", SINCE(*E), E, NULL, NULL); }
expr(A) ::= expr(E) IS NOT NULL|UNKNOWN. { A = ast_operator(builder, "is_not_null", SINCE(*E), E, NULL, NULL); }
expr(A) ::= expr(E) is(O) TRUE|FALSE(T). {
    AstExpr *truth = ast_cast(builder, AST_CAST, E, (AstType){ "boolean", 0, E->span }, E->span);
    A = ast_binary(builder, O, truth, ast_node(builder, T.kind == TK_TRUE ? AST_TRUE : AST_FALSE, T.span));
}
expr(A) ::= expr(L) IS DISTINCT FROM expr(R). { A = ast_binary(builder, "is_distinct_from", L, R); }
expr(A) ::= expr(L) IS NOT DISTINCT FROM expr(R). { A = ast_binary(builder, "is_not_distinct_from", L, R); }

expr(A) ::= expr(E) LIKE|NOT_LIKE(O) expr(P). { A = ast_like(builder, O, E, P, NULL); }
expr(A) ::= expr(E) LIKE|NOT_LIKE(O) expr(P) ESCAPE expr(X). { A = ast_like(builder, O, E, P, X); }
expr(A) ::= expr(E) BETWEEN|NOT_BETWEEN(O) expr(L) AND expr(H). {
    A = ast_operator(builder, NULL, SINCE(*E), E, L, H);
    A->kind = AST_BETWEEN;
    A = ast_not(builder, O.kind == TK_NOT_BETWEEN, A);
}
%type candidates { AstExprs }
candidates(A) ::= candidate(E). { A = ast_one(builder, E); }
candidates(A) ::= candidates(A) COMMA candidate(E). { PUSH(A, E); }
%type candidate { AstExpr * }
candidate(A) ::= expr(A).
candidate(A) ::= expr(E) AS ID|STRING(N). { A = ast_named(builder, N, E); } /* For PIVOT. */
expr(A) ::= expr(E) IN|NOT_IN(O) LP candidates(L) RP. {
    A = ast_not(builder, O.kind == TK_NOT_IN, ast_prefixed(builder, AST_IN, E, L, SINCE(*E)));
}
expr(A) ::= expr(E) IN|NOT_IN(O) paren_query(Q). {
    A = ast_not(builder, O.kind == TK_NOT_IN, ast_quantified(builder, E, "=", false, Q));
}
expr(A) ::= expr(E) IN|NOT_IN(O) container(L). {
    A = ast_not(builder, O.kind == TK_NOT_IN, ast_operator(builder, "contains", SINCE(*E), L, E, NULL));
}
%type container { AstExpr * }
container(A) ::= list(A).
container(A) ::= column(A).
container(A) ::= call(A).
expr(A) ::= expr(E) EQ|LT|GT|COMPARE(O) ANY|ALL(K) paren_query(Q). {
    A = ast_quantified(builder, E, O.operator_name, K.kind == TK_ALL, Q);
}
expr(A) ::= expr(E) EQ|LT|GT|COMPARE(O) ANY|ALL(K) LP(P) expr(L) RP. {
    AstTable *elements = ast_table_call(builder, (Token){ .text = "unnest" }, ast_one(builder, L), SINCE(P));
    A = ast_quantified(builder, E, O.operator_name, K.kind == TK_ALL, ast_select_all(builder, elements));
}

expr(A) ::= expr(E) LBRACKET expr(I) RBRACKET. { A = ast_operator(builder, "list_extract", SINCE(*E), E, I, NULL); }
expr(A) ::= expr(E) LBRACKET slice_start(F) COLON slice_end(L) RBRACKET. { A = ast_operator(builder, "list_slice", SINCE(*E), E, F, L); }
%type slice_start { AstExpr * }
slice_start(A) ::= expr(A).
slice_start(A) ::= . { A = ast_leaf(builder, AST_NUMBER, (Token){ .text = "1", .length = 1, .span = builder->current }); }
%type slice_end { AstExpr * }
slice_end(A) ::= expr(A).
slice_end(A) ::= . { A = ast_leaf(builder, AST_NUMBER, (Token){ .text = "-1", .length = 2, .span = builder->current }); }

expr(A) ::= expr(E) DOUBLE_COLON type(T). { A = ast_cast(builder, AST_CAST, E, T, SINCE(*E)); }
expr(A) ::= CAST(K) LP expr(E) AS full_type(T) RP. { A = ast_cast(builder, AST_CAST, E, T, SINCE(K)); }
expr(A) ::= TRY_CAST(K) LP expr(E) AS full_type(T) RP. { A = ast_cast(builder, AST_TRY_CAST, E, T, SINCE(K)); }

expr(A) ::= INTERVAL(K) string(S). [LOWEST] { A = ast_cast(builder, AST_CAST, S, (AstType){ K.text, 0, K.span }, SINCE(K)); }
expr(A) ::= INTERVAL(K) string(N) UNIT(U). { A = ast_operator(builder, U.operator_name, SINCE(K), N, NULL, NULL); }
expr(A) ::= INTERVAL(K) amount(N) UNIT(U). { A = ast_operator(builder, U.operator_name, SINCE(K), N, NULL, NULL); }
%type amount { AstExpr * }
amount(A) ::= number(A).
amount(A) ::= MINUS(T) number(N). { A = ast_negative(builder, SINCE(T), N); }
amount(A) ::= parenthesized(A).

expr(A) ::= CASE(K) whens(W) else(E) END. { PUSH(W, E); A = ast_list(builder, AST_CASE, W, SINCE(K)); }
expr(A) ::= CASE(K) expr(O) whens(W) else(E) END. { PUSH(W, E); A = ast_prefixed(builder, AST_CASE_OF, O, W, SINCE(K)); }
%type whens { AstExprs }
whens(A) ::= WHEN expr(W) THEN expr(T). { A = ast_one(builder, W); PUSH(A, T); }
whens(A) ::= whens(A) WHEN expr(W) THEN expr(T). { PUSH(A, W); PUSH(A, T); }
%type else { AstExpr * }
else(A) ::= . { A = ast_node(builder, AST_NULL, builder->current); }
else(A) ::= ELSE expr(E). { A = E; }

expr(A) ::= EXTRACT(K) LP ID|STRING(F) FROM expr(E) RP. {
    A = ast_operator(builder, "date_part", SINCE(K), ast_leaf(builder, AST_STRING, F), E, NULL);
}
expr(A) ::= POSITION(K) LP expr(N) POSITION_IN|COMMA expr(H) RP. { A = ast_operator(builder, "strpos", SINCE(K), H, N, NULL); }
expr(A) ::= TRIM(K) LP exprs(E) RP. { A = ast_call(builder, K.text, E, SINCE(K)); }
expr(A) ::= TRIM(K) LP expr_opt(C) FROM expr(E) RP. { A = ast_operator(builder, "trim", SINCE(K), E, C, NULL); }
expr(A) ::= TRIM(K) LP SIDE(S) expr_opt(C) FROM expr(E) RP. { A = ast_operator(builder, S.operator_name, SINCE(K), E, C, NULL); }
%type expr_opt { AstExpr * }
expr_opt(A) ::= . { A = NULL; }
expr_opt(A) ::= expr(A).

%type args_opt { AstExprs }
args_opt(A) ::= . { A = (AstExprs){ 0 }; }
args_opt(A) ::= args(A).
%type args { AstExprs }
args(A) ::= arg(E). { A = ast_one(builder, E); }
args(A) ::= args(A) COMMA arg(E). { PUSH(A, E); }
%type arg { AstExpr * }
arg(A) ::= expr(A).
arg(A) ::= star(A).
arg(A) ::= expr(P) ARROW expr(B). { A = ast_lambda(builder, P, B); }
arg(A) ::= LAMBDA(K) columns(P) COLON expr(B). { A = ast_lambda(builder, ast_list(builder, AST_ROW, P, K.span), B); }
arg(A) ::= ID(N) ASSIGN expr(V). { A = ast_named(builder, N, V); }

/* A call up to its closing parenthesis. */
%type open_call { AstExpr * }
open_call(A) ::= ID(N) LP args_opt(L). { A = ast_call(builder, N.text, L, N.span); }
open_call(A) ::= ID(N) LP ALL args(L). { A = ast_call(builder, N.text, L, N.span); }
open_call(A) ::= ID(N) LP DISTINCT args(L). { A = ast_call(builder, N.text, L, N.span); ast_modifiers(builder, A)->distinct = true; }
open_call(A) ::= open_call(A) ORDER_BY orderings(O). { ast_modifiers(builder, A)->order = O; }
open_call(A) ::= open_call(A) IGNORE_NULLS. { ast_modifiers(builder, A)->ignore_nulls = true; }
open_call(A) ::= open_call(A) RESPECT_NULLS.
open_call(A) ::= open_call(A) SEPARATOR string(S). { PUSH(A->args, S); }
/* x.f(a) is f(x, a). */
open_call(A) ::= ID(X) DOT ID(N) LP args_opt(L). { A = ast_method(builder, ast_column(builder, NULL, X, X.span), N, L); }
open_call(A) ::= ID(T) DOT ID(X) DOT ID(N) LP args_opt(L). {
    A = ast_method(builder, ast_column(builder, T.text, X, span_join(T.span, X.span)), N, L);
}
open_call(A) ::= call(X) DOT ID(N) LP args_opt(L). { A = ast_method(builder, X, N, L); }
/* SUBSTRING(text FROM start FOR length) */
open_call(A) ::= ID(N) LP expr(E) FROM expr(S). { A = ast_call(builder, N.text, ast_one(builder, E), N.span); PUSH(A->args, S); }
open_call(A) ::= open_call(A) FOR(K) expr(L). {
    if (A->args.count == 1)
        PUSH(A->args, ast_leaf(builder, AST_NUMBER, (Token){ .text = "1", .length = 1, .span = K.span }));
    PUSH(A->args, L);
}

%type call { AstExpr * }
call(A) ::= open_call(C) RP. { A = ast_close_call(builder, C); }
call(A) ::= call(A) WITHIN_GROUP LP ORDER_BY orderings(O) RP. { ast_modifiers(builder, A)->within_group = O; }
call(A) ::= call(A) FILTER LP where_word expr(E) RP. { ast_modifiers(builder, A)->filter = E; }
call(A) ::= call(A) OVER window(W). { ast_modifiers(builder, A)->window = W; }
call(A) ::= call(A) IGNORE_NULLS_OVER window(W). { ast_modifiers(builder, A)->window = W; A->modifiers->ignore_nulls = true; }
where_word ::= .
where_word ::= WHERE.
