-- Hive's meaning for the names that mean something else here. This file is in the default dialect, and a name in
-- a body is always the built-in function. Names that only map to another name are in planner/bind/hive.c.

-- Patterns are regular expressions, and the first group is what is extracted.
CREATE FUNCTION split(s, pattern) AS regexp_split_to_array(s::text, pattern);
CREATE FUNCTION regexp_extract(s, pattern) AS regexp_extract(s::text, pattern, 1);

-- Position 0 is position 1, and a start before the beginning or a negative length gives nothing.
CREATE FUNCTION substr(s, start) AS
        CASE WHEN start < 0 AND -start > length(s::text) THEN ''
             ELSE substr(s::text, CASE WHEN start = 0 THEN 1 ELSE start END) END,
    (s, start, n) AS
        CASE WHEN start < 0 AND -start > length(s::text) THEN ''
             ELSE substr(s::text, CASE WHEN start = 0 THEN 1 ELSE start END, CASE WHEN n < 0 THEN 0 ELSE n END) END;

-- Outside its domain a function is NULL.
CREATE FUNCTION ln(x) AS CASE WHEN try_cast(x AS double) > 0 THEN ln(try_cast(x AS double)) END;
CREATE FUNCTION log10(x) AS CASE WHEN try_cast(x AS double) > 0 THEN log10(try_cast(x AS double)) END;
CREATE FUNCTION log2(x) AS CASE WHEN try_cast(x AS double) > 0 THEN log2(try_cast(x AS double)) END;
CREATE FUNCTION log(x) AS CASE WHEN try_cast(x AS double) > 0 THEN ln(try_cast(x AS double)) END,
    (base, x) AS CASE WHEN try_cast(base AS double) > 1 AND try_cast(x AS double) > 0
                      THEN ln(try_cast(x AS double)) / ln(try_cast(base AS double)) END;
CREATE FUNCTION sqrt(x) AS CASE WHEN try_cast(x AS double) >= 0 THEN sqrt(try_cast(x AS double)) END;

-- These give integers.
CREATE FUNCTION floor(x) AS floor(x)::bigint;
CREATE FUNCTION ceil(x) AS ceil(x)::bigint;

-- Sunday is 1.
CREATE FUNCTION dayofweek(d) AS dayofweek(try_cast(d AS timestamp)) + 1;

-- Names that only Hive has.
CREATE FUNCTION locate(part, s) AS strpos(s::text, part),
    (part, s, start) AS CASE WHEN start < 1 OR strpos(substr(s::text, start), part) = 0 THEN 0
                             ELSE strpos(substr(s::text, start), part) + start - 1 END;
CREATE FUNCTION find_in_set(item, items) AS
    CASE WHEN item IS NOT NULL AND items IS NOT NULL THEN coalesce(list_position(split(items, ','), item), 0) END;
CREATE FUNCTION substring_index(s, mark, n) AS
    CASE WHEN n > 0 THEN array_to_string(split(s, mark)[1:n], mark)
         WHEN n < 0 THEN array_to_string(split(s, mark)[greatest(n, -len(split(s, mark))):], mark)
         WHEN n = 0 AND s IS NOT NULL THEN '' END;
CREATE FUNCTION space(n) AS repeat(' ', n);
CREATE FUNCTION isnull(x) AS x IS NULL;
CREATE FUNCTION isnotnull(x) AS x IS NOT NULL;
CREATE FUNCTION next_day(d, name) AS
    try_cast(d AS date) +
    (list_position(['SU', 'MO', 'TU', 'WE', 'TH', 'FR', 'SA'], upper(left(name, 2))) + 5 -
     dayofweek(try_cast(d AS date))) % 7 + 1;
CREATE FUNCTION trunc(d, unit) AS
    CASE WHEN upper(unit) IN ('MM', 'MON', 'MONTH') THEN date_trunc('month', try_cast(d AS date))::date
         WHEN upper(unit) IN ('Q', 'QUARTER') THEN date_trunc('quarter', try_cast(d AS date))::date
         WHEN upper(unit) IN ('YY', 'YYYY', 'YEAR') THEN date_trunc('year', try_cast(d AS date))::date END;
