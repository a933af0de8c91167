-- Hive's meaning for the names that mean something else here. This file is in the default dialect, and a name in
-- a body is always the built-in function. A typed parameter converts as the caller's CAST does, so text that does not
-- fit is NULL. What SQL cannot spell is in planner/bind/hive.c.

-- Patterns are Java's regular expressions. The empty one also matches at the end, and group 1 is what is extracted.
CREATE FUNCTION split(s text, pattern) AS
    CASE WHEN pattern = '' AND s <> '' THEN list_append(regexp_split_to_array(s, ''), '')
         ELSE regexp_split_to_array(s, regexp_from_java(pattern)) END;
CREATE FUNCTION regexp_extract(s text, pattern) AS regexp_extract(s, regexp_from_java(pattern), 1),
    (s text, pattern, n) AS regexp_extract(s, regexp_from_java(pattern), n);
CREATE FUNCTION regexp_replace(s text, pattern, new) AS regexp_replace_java(s, regexp_from_java(pattern), new);

-- Position 0 is position 1, and a start before the beginning or a negative length gives nothing.
CREATE FUNCTION substr(s text, start) AS
        CASE WHEN start < 0 AND -start > length(s) THEN ''
             ELSE substr(s, CASE WHEN start = 0 THEN 1 ELSE start END) END,
    (s text, start, n) AS
        CASE WHEN start < 0 AND -start > length(s) THEN ''
             ELSE substr(s, CASE WHEN start = 0 THEN 1 ELSE start END, CASE WHEN n < 0 THEN 0 ELSE n END) END;

-- Outside its domain a function is NULL.
CREATE FUNCTION ln(x double) AS CASE WHEN x > 0 THEN ln(x) END;
CREATE FUNCTION log10(x double) AS CASE WHEN x > 0 THEN log10(x) END;
CREATE FUNCTION log2(x double) AS CASE WHEN x > 0 THEN log2(x) END;
CREATE FUNCTION log(x double) AS CASE WHEN x > 0 THEN ln(x) END,
    (base double, x double) AS CASE WHEN base > 1 AND x > 0 THEN ln(x) / ln(base) END;
CREATE FUNCTION sqrt(x double) AS CASE WHEN x >= 0 THEN sqrt(x) END;
CREATE FUNCTION asin(x double) AS CASE WHEN abs(x) > 1 THEN 'nan'::double ELSE asin(x) END;
CREATE FUNCTION acos(x double) AS CASE WHEN abs(x) > 1 THEN 'nan'::double ELSE acos(x) END;

-- These give integers.
CREATE FUNCTION floor(x) AS try_cast(try(floor(x)) AS bigint);
CREATE FUNCTION ceil(x) AS try_cast(try(ceil(x)) AS bigint);

-- The seed is not kept to, since rows are not computed in one order.
CREATE FUNCTION rand(seed) AS random();

-- Conversions.
CREATE FUNCTION to_date(d date) AS d;
CREATE FUNCTION date(d date) AS d;
CREATE FUNCTION timestamp(t timestamp) AS t;
CREATE FUNCTION int(x bigint) AS x;
CREATE FUNCTION bigint(x bigint) AS x;
CREATE FUNCTION float(x double) AS x;
CREATE FUNCTION double(x double) AS x;
CREATE FUNCTION string(x text) AS x;

-- Sunday is 1.
CREATE FUNCTION dayofweek(d date) AS dayofweek(d) + 1;

-- These also read a time of day without a date.
CREATE FUNCTION hour(t) AS hour(coalesce(try_cast(t AS timestamp), try_cast('1970-01-01 ' || t AS timestamp)));
CREATE FUNCTION minute(t) AS minute(coalesce(try_cast(t AS timestamp), try_cast('1970-01-01 ' || t AS timestamp)));
CREATE FUNCTION second(t) AS second(coalesce(try_cast(t AS timestamp), try_cast('1970-01-01 ' || t AS timestamp)));

-- Names that only Hive has.
CREATE FUNCTION negative(x) AS -x;
CREATE FUNCTION positive(x) AS x;
CREATE FUNCTION sha2(s text, bits) AS
    CASE WHEN bits IN (0, 256) THEN sha256(s) ELSE error('sha2() is supported only with 256 bits') END;
CREATE FUNCTION assert_true(condition) AS CASE WHEN NOT coalesce(condition, false) THEN error('assertion failed') END;
CREATE FUNCTION e() AS exp(1);
CREATE FUNCTION next_day(d date, name) AS
    d + (list_position(['SU', 'MO', 'TU', 'WE', 'TH', 'FR', 'SA'], upper(left(name, 2))) + 5 - dayofweek(d)) % 7 + 1;
CREATE FUNCTION trunc(d date, unit) AS
    CASE WHEN upper(unit) IN ('MM', 'MON', 'MONTH') THEN date_trunc('month', d)::date
         WHEN upper(unit) IN ('Q', 'QUARTER') THEN date_trunc('quarter', d)::date
         WHEN upper(unit) IN ('YY', 'YYYY', 'YEAR') THEN date_trunc('year', d)::date END;
