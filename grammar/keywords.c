/* grammar/keywords.c: the keyword table.
 *
 * Three things keep words free to be column names. A phrase such as ORDER BY is one token, so `order` alone
 * is a name. Some words are keywords only before a certain lexeme. And the parser falls back to a name
 * wherever a keyword has no meaning. */
#include "grammar/keywords.h"

#include <strings.h>

typedef enum Condition {
    ALWAYS,
    BEFORE_PARENTHESIS,
    BEFORE_VALUE,
    BEFORE_PARAMETER,
    BEFORE_QUERY,
    NOT_BEFORE_AS,
    IN_HIVE
} Condition;

typedef struct Keyword {
    const char *words;
    int token;
    Condition when;
    const char *operator_name;
} Keyword;

/* In alphabetical order, so that a phrase follows the shorter ones that it starts with. */
static const Keyword keywords[] = {
    { "ADD FILE", .token = TK_NEEDLESS },
    { "ADD FILES", .token = TK_NEEDLESS },
    { "ADD IF NOT EXISTS PARTITION", .token = TK_ADD_PARTITION },
    { "ADD JAR", .token = TK_UNSUPPORTED },
    { "ADD PARTITION", .token = TK_ADD_PARTITION },
    { "ALL", .token = TK_ALL },
    { "ALTER TABLE", .token = TK_ALTER_TABLE },
    { "ALTER VIEW", .token = TK_UNSUPPORTED },
    { "ANALYZE", .token = TK_ANALYZE },
    { "ANALYZE TABLE", .token = TK_NEEDLESS },
    { "AND", .token = TK_AND },
    { "ANTI", .token = TK_ANTI },
    { "ANY", .token = TK_ANY, .when = BEFORE_PARENTHESIS },
    { "ARRAY", .token = TK_ARRAY },
    { "AS", .token = TK_AS },
    { "ASC", .token = TK_ASC },
    { "ASOF FULL", .token = TK_UNSUPPORTED },
    { "ASOF INNER JOIN", .token = TK_ASOF_JOIN },
    { "ASOF JOIN", .token = TK_ASOF_JOIN },
    { "ASOF LEFT JOIN", .token = TK_ASOF_LEFT_JOIN },
    { "ASOF LEFT OUTER JOIN", .token = TK_ASOF_LEFT_JOIN },
    { "ASOF RIGHT", .token = TK_UNSUPPORTED },
    { "AT TIME ZONE", .token = TK_UNSUPPORTED },
    { "BETWEEN", .token = TK_BETWEEN },
    { "BETWEEN SYMMETRIC", .token = TK_UNSUPPORTED },
    { "BOTH", .token = TK_SIDE, .operator_name = "trim" },
    { "BOUNDS", .token = TK_BOUNDS },
    { "BY NAME", .token = TK_BY_NAME },
    { "CASCADE", .token = TK_CASCADE },
    { "CASE", .token = TK_CASE },
    { "CAST", .token = TK_CAST, .when = BEFORE_PARENTHESIS },
    { "CHARACTER VARYING", .token = TK_ID },
    { "CLUSTER BY", .token = TK_CLUSTER_BY },
    { "CLUSTERED BY", .token = TK_CLUSTERED_BY },
    { "COLLECTION ITEMS TERMINATED BY", .token = TK_ITEMS_BY },
    { "COMMENT", .token = TK_COMMENT },
    { "COPY", .token = TK_COPY },
    { "CREATE", .token = TK_CREATE },
    { "CREATE DATABASE", .token = TK_NEEDLESS },
    { "CREATE INDEX", .token = TK_NEEDLESS },
    { "CREATE MATERIALIZED VIEW", .token = TK_UNSUPPORTED },
    { "CREATE SCHEMA", .token = TK_NEEDLESS },
    { "CREATE SEQUENCE", .token = TK_UNSUPPORTED },
    { "CREATE TRIGGER", .token = TK_UNSUPPORTED },
    { "CREATE TYPE", .token = TK_UNSUPPORTED },
    { "CREATE UNIQUE INDEX", .token = TK_UNSUPPORTED },
    { "CROSS", .token = TK_CROSS },
    { "CUBE", .token = TK_CUBE, .when = BEFORE_PARENTHESIS },
    { "CURRENT ROW", .token = TK_CURRENT_ROW },
    { "DATABASE", .token = TK_DATABASE },
    { "DAY", .token = TK_UNIT, .operator_name = "to_days" },
    { "DAYS", .token = TK_UNIT, .operator_name = "to_days" },
    { "DELIMITED", .token = TK_DELIMITED },
    { "DESC", .token = TK_DESC },
    { "DESC EXTENDED", .token = TK_DESCRIBE, .when = IN_HIVE },
    { "DESC FORMATTED", .token = TK_DESCRIBE, .when = IN_HIVE },
    { "DESCRIBE", .token = TK_DESCRIBE },
    { "DESCRIBE EXTENDED", .token = TK_DESCRIBE, .when = IN_HIVE },
    { "DESCRIBE FORMATTED", .token = TK_DESCRIBE, .when = IN_HIVE },
    { "DIRECTORY", .token = TK_DIRECTORY },
    { "DISTINCT", .token = TK_DISTINCT },
    { "DISTRIBUTE BY", .token = TK_DISTRIBUTE_BY },
    { "DIV", .token = TK_DIV, .operator_name = "//" },
    { "DOUBLE PRECISION", .token = TK_ID },
    { "DROP", .token = TK_DROP },
    { "DROP INDEX", .token = TK_NEEDLESS },
    { "ELSE", .token = TK_ELSE },
    { "END", .token = TK_END },
    { "ENUM", .token = TK_UNSUPPORTED, .when = BEFORE_PARENTHESIS },
    { "ESCAPE", .token = TK_ESCAPE },
    { "ESCAPED BY", .token = TK_UNSUPPORTED },
    { "EXCEPT", .token = TK_EXCEPT },
    { "EXCLUDE", .token = TK_EXCLUDE },
    { "EXCLUDE CURRENT ROW", .token = TK_EXCLUDE_CURRENT_ROW },
    { "EXCLUDE GROUP", .token = TK_EXCLUDE_GROUP },
    { "EXCLUDE NO OTHERS", .token = TK_NO_EXCLUSION },
    { "EXCLUDE TIES", .token = TK_EXCLUDE_TIES },
    { "EXISTS", .token = TK_EXISTS, .when = BEFORE_PARENTHESIS },
    { "EXPLAIN", .token = TK_EXPLAIN },
    { "EXPLAIN EXTENDED", .token = TK_EXPLAIN },
    { "EXTERNAL", .token = TK_EXTERNAL },
    { "EXTRACT", .token = TK_EXTRACT, .when = BEFORE_PARENTHESIS },
    { "FALSE", .token = TK_FALSE },
    { "FETCH FIRST", .token = TK_FETCH_FIRST },
    { "FETCH NEXT", .token = TK_FETCH_FIRST },
    { "FIELDS TERMINATED BY", .token = TK_FIELDS_BY },
    { "FILTER", .token = TK_FILTER, .when = BEFORE_PARENTHESIS },
    { "FOLLOWING", .token = TK_FOLLOWING },
    { "FOR", .token = TK_FOR },
    { "FOR UPDATE", .token = TK_UNSUPPORTED },
    { "FOREIGN KEY", .token = TK_UNSUPPORTED },
    { "FROM", .token = TK_FROM },
    { "FULL", .token = TK_FULL },
    { "FUNCTION", .token = TK_FUNCTION },
    { "FUNCTIONS", .token = TK_FUNCTIONS },
    { "GLOB", .token = TK_LIKE, .operator_name = "glob" },
    { "GROUP BY", .token = TK_GROUP_BY },
    { "GROUPING SETS", .token = TK_GROUPING_SETS },
    { "GROUPS", .token = TK_GROUPS },
    { "HAVING", .token = TK_HAVING },
    { "HOUR", .token = TK_UNIT, .operator_name = "to_hours" },
    { "HOURS", .token = TK_UNIT, .operator_name = "to_hours" },
    { "IF", .token = TK_IF },
    { "IF EXISTS", .token = TK_IF_EXISTS },
    { "IF NOT EXISTS", .token = TK_IF_NOT_EXISTS },
    { "IGNORE NULLS", .token = TK_IGNORE_NULLS },
    { "IGNORE NULLS OVER", .token = TK_IGNORE_NULLS_OVER },
    { "ILIKE", .token = TK_LIKE, .operator_name = "ilike" },
    { "IN", .token = TK_IN },
    { "INNER", .token = TK_INNER },
    { "INPATH", .token = TK_INPATH },
    { "INSERT", .token = TK_INSERT },
    { "INTERSECT", .token = TK_INTERSECT },
    { "INTERVAL", .token = TK_INTERVAL, .when = BEFORE_VALUE },
    { "INTO", .token = TK_INTO },
    { "IS", .token = TK_IS },
    { "ISNULL", .token = TK_ISNULL },
    { "JOIN", .token = TK_JOIN },
    { "LAMBDA", .token = TK_LAMBDA, .when = BEFORE_PARAMETER },
    { "LATERAL", .token = TK_LATERAL },
    { "LATERAL VIEW", .token = TK_LATERAL_VIEW },
    { "LEADING", .token = TK_SIDE, .operator_name = "ltrim" },
    { "LEFT", .token = TK_LEFT },
    { "LIKE", .token = TK_LIKE, .operator_name = "like" },
    { "LIMIT", .token = TK_LIMIT },
    { "LINES TERMINATED BY", .token = TK_LINES_BY },
    { "LOAD", .token = TK_LOAD },
    { "LOAD DATA", .token = TK_LOAD_DATA },
    { "LOCAL", .token = TK_LOCAL },
    { "LOCATION", .token = TK_LOCATION },
    { "MACRO", .token = TK_FUNCTION },
    { "MAP", .token = TK_MAP, .when = IN_HIVE },
    { "MAP KEYS TERMINATED BY", .token = TK_KEYS_BY },
    { "MATCH_RECOGNIZE", .token = TK_UNSUPPORTED, .when = BEFORE_PARENTHESIS },
    { "MATERIALIZED", .token = TK_MATERIALIZED },
    { "MICROSECOND", .token = TK_UNIT, .operator_name = "to_microseconds" },
    { "MICROSECONDS", .token = TK_UNIT, .operator_name = "to_microseconds" },
    { "MILLISECOND", .token = TK_UNIT, .operator_name = "to_milliseconds" },
    { "MILLISECONDS", .token = TK_UNIT, .operator_name = "to_milliseconds" },
    { "MINUS", .token = TK_EXCEPT, .when = BEFORE_QUERY },
    { "MINUTE", .token = TK_UNIT, .operator_name = "to_minutes" },
    { "MINUTES", .token = TK_UNIT, .operator_name = "to_minutes" },
    { "MONTH", .token = TK_UNIT, .operator_name = "to_months" },
    { "MONTHS", .token = TK_UNIT, .operator_name = "to_months" },
    { "MSCK REPAIR", .token = TK_MSCK_REPAIR },
    { "NATURAL", .token = TK_NATURAL },
    { "NOT", .token = TK_NOT },
    { "NOT BETWEEN", .token = TK_NOT_BETWEEN },
    { "NOT GLOB", .token = TK_NOT_LIKE, .operator_name = "glob" },
    { "NOT ILIKE", .token = TK_NOT_LIKE, .operator_name = "ilike" },
    { "NOT IN", .token = TK_NOT_IN },
    { "NOT LIKE", .token = TK_NOT_LIKE, .operator_name = "like" },
    { "NOT REGEXP", .token = TK_NOT_LIKE, .operator_name = "regexp_matches" },
    { "NOT RLIKE", .token = TK_NOT_LIKE, .operator_name = "regexp_matches" },
    { "NOT SIMILAR TO", .token = TK_NOT_LIKE, .operator_name = "regexp_full_match" },
    { "NOTNULL", .token = TK_NOTNULL },
    { "NULL", .token = TK_NULL },
    { "NULL DEFINED AS", .token = TK_NULL_DEFINED_AS },
    { "NULLS FIRST", .token = TK_NULLS_FIRST },
    { "NULLS LAST", .token = TK_NULLS_LAST },
    { "OFFSET", .token = TK_OFFSET },
    { "ON", .token = TK_ON },
    { "ON CONFLICT", .token = TK_UNSUPPORTED },
    { "ONLY", .token = TK_ONLY },
    { "OR", .token = TK_OR },
    { "ORDER BY", .token = TK_ORDER_BY },
    { "ORDINALITY", .token = TK_ORDINALITY },
    { "OUTER", .token = TK_OUTER },
    { "OVER", .token = TK_OVER },
    { "OVERWRITE", .token = TK_OVERWRITE },
    { "PARTITION", .token = TK_PARTITION },
    { "PARTITION BY", .token = TK_PARTITION_BY },
    { "PARTITIONED BY", .token = TK_PARTITIONED_BY },
    { "PIVOT", .token = TK_PIVOT },
    { "POSITION", .token = TK_POSITION, .when = BEFORE_PARENTHESIS },
    { "POSITIONAL JOIN", .token = TK_UNSUPPORTED },
    { "PRECEDING", .token = TK_PRECEDING },
    { "PRIMARY KEY", .token = TK_PRIMARY_KEY },
    { "PURGE", .token = TK_CASCADE },
    { "QUALIFY", .token = TK_QUALIFY },
    { "QUARTER", .token = TK_UNIT, .operator_name = "to_quarters" },
    { "QUARTERS", .token = TK_UNIT, .operator_name = "to_quarters" },
    { "RANGE", .token = TK_RANGE },
    { "RECURSIVE", .token = TK_RECURSIVE },
    { "REDUCE", .token = TK_MAP, .when = IN_HIVE },
    { "REGEXP", .token = TK_LIKE, .operator_name = "regexp_matches" },
    { "RENAME", .token = TK_RENAME },
    { "REPLACE", .token = TK_REPLACE },
    { "RESPECT NULLS", .token = TK_RESPECT_NULLS },
    { "RESPECT NULLS OVER", .token = TK_OVER },
    { "RIGHT", .token = TK_RIGHT },
    { "RLIKE", .token = TK_LIKE, .operator_name = "regexp_matches" },
    { "ROLLUP", .token = TK_ROLLUP, .when = BEFORE_PARENTHESIS },
    { "ROW", .token = TK_ROWS },
    { "ROW FORMAT", .token = TK_ROW_FORMAT },
    { "ROW FORMAT SERDE", .token = TK_ROW_FORMAT_SERDE },
    { "ROWS", .token = TK_ROWS },
    { "SCHEMA", .token = TK_DATABASE },
    { "SECOND", .token = TK_UNIT, .operator_name = "to_seconds" },
    { "SECONDS", .token = TK_UNIT, .operator_name = "to_seconds" },
    { "SELECT", .token = TK_SELECT },
    { "SEMI", .token = TK_SEMI },
    { "SEPARATOR", .token = TK_SEPARATOR, .when = BEFORE_VALUE },
    { "SET SERDEPROPERTIES", .token = TK_SET_PROPERTIES },
    { "SET TBLPROPERTIES", .token = TK_SET_PROPERTIES },
    { "SHOW", .token = TK_SHOW },
    { "SHOW CREATE TABLE", .token = TK_UNSUPPORTED },
    { "SHOW DATABASES", .token = TK_UNSUPPORTED },
    { "SHOW PARTITIONS", .token = TK_UNSUPPORTED },
    { "SIMILAR TO", .token = TK_LIKE, .operator_name = "regexp_full_match" },
    { "SKEWED BY", .token = TK_UNSUPPORTED },
    { "SOME", .token = TK_ANY, .when = BEFORE_PARENTHESIS },
    { "SORT BY", .token = TK_SORT_BY },
    { "SORTED BY", .token = TK_SORTED_BY },
    { "STORED", .token = TK_STORED },
    { "STORED AS INPUTFORMAT", .token = TK_STORED_AS_INPUTFORMAT },
    { "STORED BY", .token = TK_UNSUPPORTED },
    { "STRUCT", .token = TK_UNSUPPORTED, .when = BEFORE_PARENTHESIS },
    { "SUMMARIZE", .token = TK_SUMMARIZE },
    { "TABLE", .token = TK_TABLE },
    { "TABLES", .token = TK_TABLES },
    { "TABLESAMPLE", .token = TK_UNSUPPORTED, .when = BEFORE_PARENTHESIS },
    { "TBLPROPERTIES", .token = TK_TBLPROPERTIES },
    { "TEMP", .token = TK_TEMPORARY },
    { "TEMPORARY", .token = TK_TEMPORARY },
    { "THEN", .token = TK_THEN },
    { "TIMESTAMP WITH TIME ZONE", .token = TK_ID },
    { "TIMESTAMP WITHOUT TIME ZONE", .token = TK_ID },
    { "TO", .token = TK_TO },
    { "TRAILING", .token = TK_SIDE, .operator_name = "rtrim" },
    { "TRIM", .token = TK_TRIM, .when = BEFORE_PARENTHESIS },
    { "TRUE", .token = TK_TRUE },
    { "TRUNCATE TABLE", .token = TK_TRUNCATE_TABLE },
    { "TRY_CAST", .token = TK_TRY_CAST, .when = BEFORE_PARENTHESIS },
    { "UNBOUNDED FOLLOWING", .token = TK_UNBOUNDED_FOLLOWING },
    { "UNBOUNDED PRECEDING", .token = TK_UNBOUNDED_PRECEDING },
    { "UNION", .token = TK_UNION },
    { "UNKNOWN", .token = TK_UNKNOWN },
    { "UNPIVOT", .token = TK_UNPIVOT },
    { "UNPIVOT EXCLUDE NULLS", .token = TK_UNPIVOT },
    { "UNPIVOT INCLUDE NULLS", .token = TK_UNPIVOT_WITH_NULLS },
    { "USE", .token = TK_USE },
    { "USING", .token = TK_USING },
    { "USING KEY", .token = TK_UNSUPPORTED, .when = BEFORE_PARENTHESIS },
    { "USING SAMPLE", .token = TK_UNSUPPORTED },
    { "VALUES", .token = TK_VALUES, .when = BEFORE_PARENTHESIS },
    { "VIEW", .token = TK_VIEW },
    { "WEEK", .token = TK_UNIT, .operator_name = "to_weeks" },
    { "WEEKS", .token = TK_UNIT, .operator_name = "to_weeks" },
    { "WHEN", .token = TK_WHEN },
    { "WHERE", .token = TK_WHERE },
    { "WINDOW", .token = TK_WINDOW },
    { "WITH", .token = TK_WITH },
    { "WITH CUBE", .token = TK_WITH_CUBE, .when = NOT_BEFORE_AS },
    { "WITH ROLLUP", .token = TK_WITH_ROLLUP, .when = NOT_BEFORE_AS },
    { "WITH SERDEPROPERTIES", .token = TK_TBLPROPERTIES },
    { "WITH TIES", .token = TK_UNSUPPORTED },
    { "WITHIN GROUP", .token = TK_WITHIN_GROUP },
    { "YEAR", .token = TK_UNIT, .operator_name = "to_years" },
    { "YEARS", .token = TK_UNIT, .operator_name = "to_years" },
};

static bool is_word(Lexeme lexeme, const char *word, size_t length)
{
    return lexeme.kind == LEX_WORD && (size_t)(lexeme.end - lexeme.start) == length &&
           strncasecmp(lexeme.start, word, length) == 0;
}

/* The end of `words` in the text that starts with `lexeme`, or NULL if it says something else. */
static const char *match_words(const char *words, Lexeme lexeme, Dialect dialect)
{
    for (;;) {
        size_t length = strcspn(words, " ");
        if (!is_word(lexeme, words, length))
            return NULL;
        if (!words[length])
            return lexeme.end;
        words += length + 1;
        lexeme = lex(lexeme.end, dialect);
    }
}

static bool holds(Condition condition, const char *rest, Dialect dialect)
{
    if (condition == ALWAYS)
        return true;
    Lexeme next = lex(rest, dialect);
    switch (condition) {
    case BEFORE_PARENTHESIS:
        return next.kind == TK_LP;
    case BEFORE_VALUE:
        if (next.kind == TK_MINUS) { /* INTERVAL -1 DAY, or a subtraction from a column named interval. */
            next = lex(lex(next.end, dialect).end, dialect);
            return next.kind == LEX_WORD && !is_word(next, "interval", 8) &&
                   keyword_match(next, dialect).kind == TK_UNIT;
        }
        return next.kind == TK_LP || next.kind == TK_NUMBER || next.kind == TK_STRING ||
               next.kind == TK_PARAMETER || next.kind == LEX_ESCAPED_STRING || next.kind == LEX_VARIABLE;
    case BEFORE_PARAMETER: /* lambda x: ..., or lambda x, i: ... */
        while (next.kind == LEX_WORD && lex(next.end, dialect).kind == TK_COMMA)
            next = lex(lex(next.end, dialect).end, dialect);
        return next.kind == LEX_WORD && lex(next.end, dialect).kind == TK_COLON;
    case BEFORE_QUERY:
        while (next.kind == TK_LP || is_word(next, "all", 3) || is_word(next, "distinct", 8))
            next = lex(next.end, dialect);
        return is_word(next, "select", 6);
    case NOT_BEFORE_AS:
        return next.kind != TK_LP && !is_word(next, "as", 2);
    default:
        return dialect == DIALECT_HIVE;
    }
}

/* The first row that is not before the word. */
static size_t first_candidate(const char *word, size_t length)
{
    size_t low = 0, high = COUNT_OF(keywords);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strncasecmp(keywords[middle].words, word, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Lexeme keyword_match(Lexeme word, Dialect dialect)
{
    size_t length = (size_t)(word.end - word.start);
    Lexeme match = { TK_ID, word.start, word.end, NULL };
    for (size_t i = first_candidate(word.start, length);
         i < COUNT_OF(keywords) && strncasecmp(keywords[i].words, word.start, length) == 0; i++) {
        const char *end = match_words(keywords[i].words, word, dialect);
        if (end && holds(keywords[i].when, end, dialect))
            match = (Lexeme){ keywords[i].token, word.start, end, keywords[i].operator_name };
    }
    return match;
}

const char *const *keyword_list(void)
{
    static const char *list[COUNT_OF(keywords) + 2];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (keywords[i].token != TK_UNSUPPORTED)
            list[count++] = keywords[i].words;
    }
    list[count] = "SET"; /* Read before the parser starts. */
    return list;
}
