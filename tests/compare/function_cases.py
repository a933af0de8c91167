"""The expressions that functions.py compares. <name> stands for each of that name's values, and NULL."""


def quoted(*texts):
    return ["'" + text.replace("'", "''") + "'" for text in texts]


def words(text):
    return quoted(*text.split())


VALUES = {
    "bool": ("BOOLEAN", ["true", "false"]),
    "int": ("BIGINT", words("0 1 -1 2 7 -7 15 255 -1000 4294967296 3037000500 9223372036854775807 "
                            "-9223372036854775807 -9223372036854775808")),
    "small": ("INTEGER", words("0 1 2 3 5 17 40 -1 -2 -5 -40")),
    "dec": ("DECIMAL(12,3)", words("0 1 -1 0.5 -0.5 2.5 1.005 -2.675 0.001 149.999 999999999.999")),
    "wide": ("DECIMAL(38,0)", words("0 7 -7 9223372036854775808 -18446744073709551617 " + "9" * 38)),
    "double": ("DOUBLE", words("0 -0.0 1 -1 0.5 -0.5 2.5 3.5 0.1 2.675 0.49999999999999994 100 -123.456 1e-7 "
                               "1e15 1e300 9.3e18 inf -inf nan")),
    "factor": ("DOUBLE", words("0 1 -1 0.5 1.5 -2.25 3 10")),
    "text": ("VARCHAR", quoted("", "a", "A", "ab", " a b ", "banana", "a,b,,c", "é", "Éa\u00a0", "日本語テキスト", "%_",
                               "fifteen bytes..", "sixteen bytes...", "a much longer text, with ab in it, née a",
                               "e\u0301x👍🏽", "line\nbreak")),
    "ascii": ("VARCHAR", quoted("a", "ab", "ba", "ca", "abc", "kitten", "sitting", "martha", "marhta", "dwayne",
                                "duane", "abcab" * 30, "bacab" * 29)),
    "part": ("VARCHAR", quoted("", "a", "an", ",", " ", "é", "本", "ab", "bytes", "xyz")),
    "like": ("VARCHAR", quoted("", "%", "_", "a", "a%", "%a", "%a%", "_a%", "%a_", "%a%a", "b%n_", "%_%_", "__", "é%",
                               "%本_テ%", "$%$_", "%an%na", "%b%", "A%")),
    "regex": ("VARCHAR", quoted("a", "a*", "(a)(n)?", "^.", ".$", r"\s+", r"(\w)\w", "[é本]", "a|b", "(?i)A", "(")),
    "glob": ("VARCHAR", quoted("*", "a*", "?", "[a-b]*", "[!a]*", "*,*", "ba?a*")),
    "number_text": ("VARCHAR", quoted("", "0", " 12 ", "+5", "-12.5", "12.49", "1e3", ".5", "5.", "0x1F", "abc", "1 2",
                                      "9223372036854775808", "nan", "-inf", "true", "F", "1,5")),
    "time_text": ("VARCHAR", quoted("2024-02-29", "2023-02-29", " 2024-3-5 ", "2024-03-05 07:08:09", "x",
                                    "2023-02-29 07:08:09", "2024-03-05 24:00:00", "2024-03-05 07:60:09",
                                    "2024-03-05 07:08:0x", "2024-03-05 01:02:03+09:00",
                                    "2024-03-05T07:08:09.5", "2024-03-05 07:08", "2024/03/05", "5 Mar 24",
                                    "05/03/2024 11:59 PM", "2024-065", "2024-10-2", "20240305")),
    "list_text": ("VARCHAR", quoted("[]", "[1]", " [1, 2 ,3] ", "[1, NULL]", "['1', \"2\"]", "[x]", "1", "[1")),
    "path": ("VARCHAR", quoted("", "a", "a.b.c", "/", "/a", "a/", "a/b/c.csv", "/a/b.gz", "a\\b")),
    "encoded": ("VARCHAR", quoted("", "a%20b", "%C3%A9", "%zz", "100%", "a+b", "%ff")),
    "date": ("DATE", words("1970-01-01 1969-12-31 2000-01-01 2000-02-29 2021-01-03 2023-01-31 2023-02-28 "
                           "2024-12-30 1900-03-01 0001-01-08 9999-12-31")),
    "time": ("TIMESTAMP", quoted("1970-01-01", "1969-12-31 23:59:59.5", "2000-02-29 12:00:00", "2021-01-03 00:30:01",
                                 "2023-01-31 13:45:30.123456", "2023-02-28 09:00:00", "2024-12-30 23:59:59",
                                 "0001-01-01 00:00:01", "9999-12-31 23:59:59.999999")),
    "interval": ("INTERVAL", quoted("0 seconds", "1 day", "-1 month", "14 months 3 days 04:05:06.7", "36 hours",
                                    "30 days", "-90 minutes", "250 years")),
    "width": ("INTERVAL", quoted("15 minutes", "1 day", "1 week", "5 months", "1 year", "0 days", "1 month 1 day")),
    "list": ("BIGINT[]", ["[]", "[1]", "[NULL]", "[3, 1, 2]", "[2, NULL, 2, 1]", str(list(range(40, 0, -2)) * 2)]),
    "texts": ("VARCHAR[]", ["[]", "['a']", "['b', NULL, '', 'a']", "['a much longer text than fits inline', 'é']"]),
    "lists": ("BIGINT[][]", ["[]", "[[1]]", "[[2, 1], NULL, [], [3]]"]),
}

LENGTHS = "millennium century decade year quarter month week day hour minute second millisecond microsecond"
PARTS = LENGTHS + " isoyear yearweek dayofyear dayofweek isodow era epoch julian"

CONSTANTS = {
    "compare": ["=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"],
    "arithmetic": ["+", "-", "*", "/", "//", "%"],
    "unit": words(LENGTHS),
    "date_field": words(PARTS),
    "places": ["0", "1", "2", "5", "-1", "-2"],
    "fields": quoted("%Y-%m-%d %H:%M:%S.%f", "%a %A %b %B %-d %-m %y", "%j %U %W %V %G %u %w", "%I %-I %p %g %z %%",
                     "%c"),
    "layout": quoted("%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%d %b %y", "%d/%m/%Y %I:%M %p", "%Y-%j", "%G-%V-%u", "%Y%m%d",
                     "%Y-%U-%w", "%Y-%W-%w", "%Y-%m-%dT%H:%M:%S.%f"),
}


def each(names, arguments):
    return [f"{name}{arguments}" for name in names.split()]


CASES = [
    # Operators and casts.
    *[f"<{a}> <compare> <{b}>" for a, b in [
        ("int", "int"), ("int", "dec"), ("dec", "dec"), ("wide", "int"), ("double", "double"), ("dec", "double"),
        ("text", "text"), ("date", "time"), ("interval", "interval"), ("bool", "bool"), ("list", "list")]],
    "<int> <arithmetic> <int> where NOT (a = -9223372036854775808 AND b = -1)",
    "<double> <arithmetic> <double>", "<dec> <arithmetic> <small>",
    "<dec> + <dec>", "<dec> - <dec>", "<dec> * <dec> where abs(a) < 1000", "<dec> / <dec>", "<dec> % <dec>",
    "<wide> + <wide>", "<wide> * <small>", "-<int>", "-<dec>", "-<double>", "<double> ^ <double>",
    "<int> & <int>", "<int> | <int>", "xor(<int>, <int>)", "~<int>", "<int> >> <small>",
    "<int> << <small> where a >= 0", "<text> || <int>", "<list> || <list>",
    "<bool> AND <bool>", "<bool> OR <bool>", "NOT <bool>", "<int> IS NULL", "<int> IN (1, 7, NULL)",
    "<text> IN ('a', 'b', 'c', 'd', 'e', 'f', 'é', 'sixteen bytes...')", "<small> NOT IN (<small>, 3)",
    "CASE WHEN <bool> THEN <dec> WHEN <bool> THEN 1 END", "coalesce(<text>, <part>)", "nullif(<small>, <small>)",
    "if(<bool>, <date>, <time>)", *each("greatest least", "(<double>, <small>, <dec>)"), "least(<text>, <part>)",
    *[f"CAST(<{source}> AS {target})" for source in ("bool", "int", "dec", "wide", "double", "number_text")
      for target in ("BOOLEAN", "BIGINT", "DOUBLE", "DECIMAL(6,2)", "DECIMAL(30,2)", "VARCHAR")],
    # DuckDB does not look at the time when it wants a date.
    "CAST(<time_text> AS DATE) where NOT regexp_matches(a, ':60|0x')",
    "CAST(<time_text> AS TIMESTAMP) where a = trim(a) AND a NOT LIKE '%+%'", "CAST(<time> AS DATE)",
    "CAST(<list_text> AS BIGINT[])", "CAST(<list> AS DOUBLE[])", "TRY_CAST(<texts> AS BIGINT[])",
    # Numbers.
    *each("abs sign sqrt cbrt exp ln log log10 log2 sin cos tan cot asin acos atan sinh cosh tanh asinh acosh "
          "degrees radians gamma lgamma isnan isinf isfinite floor ceil trunc round even", "(<double>)"),
    "atanh(<double>) where a <> -1",  # DuckDB loses the sign.
    *each("abs sign floor ceil trunc round", "(<dec>)"), *each("abs sign bit_count hex bin", "(<int>)"),
    *each("round trunc", "(<dec>, <places>)"), *each("round trunc", "(<double>, <small>) where isfinite(a)"),
    "round(<small>, <places>)", "round_even(<factor>, <places>)", "pi() * <small>",
    *each("atan2 log nextafter", "(<double>, <double>)"), *each("gcd lcm", "(<int>, <small>)"),
    "factorial(<small>) where a >= 0", "to_base(<int>, <small>, <small>)",
    # Text.
    *each("length strlen bit_length lower upper trim ltrim rtrim ascii unicode reverse strip_accents nfc_normalize "
          "md5 sha1 sha256 hex url_encode regexp_escape", "(<text>)"),
    "url_decode(<encoded>)", "chr(<small> * 1400)",
    *each("substring left right repeat list_extract", "(<text>, <small>)"),
    *each("substring list_slice", "(<text>, <small>, <small>)"), *each("lpad rpad", "(<text>, <small>, <part>)"),
    *each("trim ltrim rtrim contains starts_with ends_with strpos concat", "(<text>, <part>)"),
    "split(<text>, <part>) where (b IS NOT NULL)", "split(<text>, ' ')",
    "split_part(<text>, <part>, <small>)", *each("replace translate", "(<text>, <part>, <part>)"),
    "concat_ws(<part>, <text>, <small>)", "<text> LIKE <like>", "<text> ILIKE <like>", "<text> LIKE <like> ESCAPE '$'",
    "<text> GLOB <glob> where length(a) = strlen(a)",
    *each("regexp_matches regexp_full_match", "(<text>, <regex>)"),
    # DuckDB takes an invalid pattern for one that never matches, and matches each piece of a split afresh.
    *each("regexp_extract regexp_extract_all", "(<text>, <regex>) where b <> '('"),
    "regexp_split_to_array(<text>, <regex>) where coalesce(b, '(') NOT IN ('(', 'a*', '^.')",
    "regexp_extract(<text>, <regex>, 1) where b <> '('", "regexp_matches(<text>, <regex>, 'is')",
    r"regexp_replace(<text>, <regex>, '[\0]')", r"regexp_replace(<text>, <regex>, '\\-', 'g')",
    *each("levenshtein damerau_levenshtein hamming jaccard jaro_similarity jaro_winkler_similarity",
          "(<ascii>, <ascii>)"),
    "parse_filename(<path>)", "parse_filename(<path>, true)", "parse_dirpath(<path>)",
    *each("format_bytes formatReadableDecimalSize", "(<int>)"), "bar(<dec>, <small>, 200, <small>)",
    "printf('%d|%5d|%-5d|%05d|%+d|%,d', <int>, a, a, a, a, a)", "printf('%x|%#X|%o', <small>, a, a)",
    # DuckDB makes up the digits of a huge number, and pads inf with zeros.
    "printf('%f|%.2f|%10.0f|%-+9.1f|%e|%.3g', <double>, a, a, a, a, a) where a <> 1e300",
    "printf('%s|%6s|%-6.2s|', <ascii>, a, a)",
    "format('{}|{:>7}|{:*^9}|{:,}|{{}}', <int>, a, a, a)",
    "format('{1}|{0:.3f}|{0:08.1f}|{0}', <double>, <text>) where abs(a) < 1e300",
    # Dates.
    *each(PARTS + " dayname monthname last_day epoch_ms epoch_us", "(<time>)"), "date_part(<date_field>, <date>)",
    *each("century decade year quarter month day hour minute second millisecond microsecond epoch", "(<interval>)"),
    "date_trunc(<unit>, <time>)", "date_trunc(<unit>, <date>)", "date_diff(<unit>, <time>, <time>)",
    *each("epoch_ms epoch_us", "(<interval>)"), "time_bucket(<width>, <time>, <interval>)",
    "date_trunc(<unit>, <interval>)", "make_timestamp_ms(<small>)", "days_in_month(<date>)", "epoch_ns(<time>)",
    "date_diff(<unit>, <date>, <date>)", "date_sub(<unit>, <time>, <time>)", "age(<time>, <time>)",
    "<date> + <small>", "<date> - <small>", "<date> - <date>", "<time> - <time>", "<date> + <interval>",
    "<time> - <interval>", "date_add(<time>, <interval>)", "<interval> + <interval>", "<interval> - <interval>",
    "-<interval>", "<interval> * <small>", "<interval> * <factor>", "<interval> / 2",
    "time_bucket(<width>, <time>)", "time_bucket(<width>, <date>)", "time_bucket(<width>, <time>, <time>)",
    *each("to_millennia to_centuries to_decades to_years to_quarters to_months to_weeks to_days to_hours to_minutes "
          "to_microseconds make_date epoch_ms", "(<small>)"), *each("to_seconds to_milliseconds", "(<factor>)"),
    "make_date(2024, <small>, <small>)", "make_timestamp(2024, 2, 29, <small>, <small>, <factor>)",
    "epoch(to_timestamp(<factor>))", "strftime(<time>, <fields>)", "strptime(<time_text>, <layout>)",
    "try_strptime(<time_text>, ['%Y%m%d', '%d %b %y'])",
    # Lists.
    *each("length list_first list_last list_reverse list_sort list_reverse_sort list_unique list_sum list_avg list_min "
          "list_max list_count list_median list_product list_any_value list_stddev_samp list_stddev_pop list_var_samp "
          "list_var_pop array_pop_back array_pop_front", "(<list>)"),
    "list_sort(<texts>, 'DESC', 'NULLS FIRST')", "list_sort(list_distinct(<list>))", "flatten(<lists>)",
    "list_value(<small>, <dec>)", "list_slice(<list>, <small>, <small>)", "list_aggregate(<texts>, 'max')",
    *each("list_extract list_contains contains list_position list_append", "(<list>, <small>)"),
    "list_extract(<texts>, <small>)", "list_prepend(<part>, <texts>)", "array_to_string(<texts>, '-')",
    *each("list_concat list_has_any list_has_all", "(<list>, <list>)"),
    "list_mode(<list>) where a <> [3, 1, 2] AND length(a) < 9",
    *each("list_bool_and list_bool_or", "([<bool>, <bool>])"),
    "array_length(<list>, 1)", "array_push_front(<list>, <small>)", "length_grapheme(<text>)",
    "signbit(<double>) where NOT isnan(a)", "fdiv(<double>, <factor>)",
    "list_transform(<list>, lambda x, i: x * i + <small>)", "list_filter(<texts>, lambda x: x > <part>)",
    "[x + i FOR x, i IN <list> IF x > <small>]", "list_transform(<lists>, lambda l: [x + length(l) FOR x IN l])",
    "list_reduce(<list>, lambda total, x, i: total - x * i) where a <> []",
    "list_reduce(<list>, lambda total, x, i: total - x * i, <small>::BIGINT)",
    "range(<small>, <small>, <small>) where c <> 0", "generate_series(<small>)",
    "list_sort(list_intersect(<list>, <list>)) where a IS NOT NULL AND b IS NOT NULL",
]

# Their values are not fixed, DuckDB's take or give a BLOB, or DuckDB's namesake is something else.
NOT_COMPARED = set("random uuid now current_date hash typeof error base64 from_base64 unhex encode glob".split())
