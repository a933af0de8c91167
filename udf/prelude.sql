-- Functions that every script has. A script's own definition takes the place of one of these.

-- The age band: '0-20', '21-30' or '31~'; NULL for NULL.
CREATE FUNCTION ageband(age) AS
    CASE WHEN age <= 20 THEN '0-20' WHEN age <= 30 THEN '21-30' WHEN age > 30 THEN '31~' END;

-- The rest are DuckDB's or PostgreSQL's names for what the built-in functions can say in a line.

CREATE FUNCTION fdiv(a, b) AS floor(a / b);
CREATE FUNCTION signbit(x) AS x::DOUBLE < 0 OR 1 / x::DOUBLE < 0;
CREATE FUNCTION weighted_avg(x, weight) AS sum(x * weight) / sum(CASE WHEN x IS NOT NULL THEN weight ELSE 0 END);
CREATE FUNCTION wavg(x, weight) AS weighted_avg(x, weight);

CREATE FUNCTION regexp_substr(s, pattern) AS CASE WHEN regexp_matches(s, pattern) THEN regexp_extract(s, pattern) END;
CREATE FUNCTION regexp_split_to_table(s, pattern) AS unnest(regexp_split_to_array(s, pattern));
CREATE FUNCTION quote_literal(s) AS '''' || replace(s, '''', '''''') || '''';

CREATE FUNCTION ago(span) AS now() - span::INTERVAL;
CREATE FUNCTION days_in_month(moment) AS day(last_day(moment));
CREATE FUNCTION epoch_ns(moment) AS epoch_us(moment) * 1000;
CREATE FUNCTION convert_timezone(source, target, moment) AS from_utc_timestamp(to_utc_timestamp(moment, source), target);

CREATE FUNCTION generate_subscripts(l, dimension) AS unnest(generate_series(1, length(l, dimension)));
CREATE FUNCTION array_pop_back(l) AS l[:-2];
CREATE FUNCTION array_pop_front(l) AS l[2:];
CREATE FUNCTION array_push_front(l, element) AS list_prepend(element, l);
