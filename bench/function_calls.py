"""A query over the table `t` for each row of mrsql's function registry, made from its signature."""

import json
import re
import subprocess
from collections.abc import Iterator

# The columns of `t`, over n = 0, 1, 2, ... and r, a scrambled n. Both engines compute the same values.
COLUMNS = {
    "n": "n",
    "g": "r % 1000",
    "whole": "r % 1000000 + 1",
    "small": "r % 12 + 1",
    "money": "CAST((r % 1000000) * 0.01 AS DECIMAL(12,2))",
    "price": "CAST((n % 997 + 1) * 0.01 AS DECIMAL(6,2))",
    "share": "(r % 99991 + 1) / 100000",
    "real": "(r % 9973 + 101) / 100",
    "flag": "r % 3 = 0",
    "maybe": "CASE WHEN r % 5 > 0 THEN r % 1000 END",
    "word": "'w' || (r % 900000 + 100000)",
    "code": "'w' || (n % 900000 + 100000)",
    "phrase": "'Item ' || (r % 9973) || ' of the ' || CASE WHEN r % 9 = 0 THEN 'café' ELSE 'big shop' END"
              " || '/aisle-' || (r % 97) || '.txt'",
    "digits": "CAST(r % 1000000 AS VARCHAR)",
    "dated": "DATE '2000-01-01' + CAST(r % 9000 AS INTEGER)",
    "moment": "make_timestamp(1500000000000000 + r * 99991)",
    "later": "make_timestamp(1700000000000000 + n * 9999991)",
    "spelled": "CAST(make_timestamp(1500000000000000 + r % 100000000 * 1000000) AS VARCHAR)",
    "span": "to_minutes(r % 5000)",
    "numbers": "[r % 7, r % 11, n % 5, r % 13, n % 3]",
    "others": "[n % 7, r % 5]",
    "nested": "[[r % 7, n % 5], [r % 11]]",
}

# The first and later arguments of each type. A parameter's name, if it is in BY_NAME, comes before its type.
BY_TYPE = {"BIGINT": ("whole", "small"), "DECIMAL": ("money", "price"), "DOUBLE": ("real", "share"),
           "TEXT": ("phrase", "word"), "DATE": ("dated", "dated - 1"), "TIMESTAMP": ("moment", "later"),
           "INTERVAL": ("span", "span"), "LIST": ("numbers", "others"), "BOOLEAN": ("flag", "flag"),
           "ANY": ("whole", "small"), "": ("real", "share")}
BY_NAME = {
    "moment ANY": "moment", "n ANY": "small", "n BIGINT": "small", "places BIGINT": "1", "start BIGINT": "small",
    "position BIGINT": "2", "first BIGINT": "2", "last BIGINT": "4", "width BIGINT": "small + 30",
    "days BIGINT": "CAST(small AS INTEGER)", "year BIGINT": "small + 2000", "month BIGINT": "small",
    "second DOUBLE": "share",
    "unit TEXT": "'month'", "part TEXT": "'shop'", "separator TEXT": "' '", "pattern TEXT": r"'(\d+) of (\w+)'",
    "a TEXT": "word", "b TEXT": "code", "old TEXT": "'shop'", "new TEXT": "'store'", "from TEXT": "'aeiou'",
    "to TEXT": "'AEIOU'", "glob TEXT": "'*shop*-?.txt'", "lists LIST": "nested", "width INTERVAL": "INTERVAL 7 DAY",
    "condition ANY": "flag", "condition": "flag", "integer": "whole", "value": "whole", "key": "real",
    "fraction | list": "0.9", "count": "10", "n": "3", "* | value": "maybe", "zone TEXT": "'Europe/Paris'",
}

# For the functions whose signature does not say enough. They stand for all of a name's rows.
CALLS = {
    **{name: [f"{name}([flag, small > 3])"] for name in ("list_bool_and", "list_bool_or")},
    **{name: [f"{name}(share)"] for name in ("acos", "asin", "atanh")},
    **{name: [f"{name}(whole, maybe)"] for name in ("greatest", "least", "hash")},
    **{name: [f"{name}(word, phrase)"] for name in ("concat", "concat_strict")},
    **{name: [f"{name}(spelled, '%Y-%m-%d %H:%M:%S')"] for name in ("strptime", "try_strptime")},
    **{name: [f"{name}(small)"] for name in ("range", "generate_series")},
    **{name: [f"{name}(numbers, others)"] for name in ("list_concat", "list_concat_strict")},
    **{name: [f"phrase {name} '%9 of%sh_p%'"] for name in ("like", "ilike")},
    **{name: [f"{name}(word, 12, '-')"] for name in ("lpad", "rpad")},
    **{name: [f"{name}(phrase)", f"{name}(word, 'w19')"] for name in ("trim", "ltrim", "rtrim")},
    **{name: [f"{name}(whole)", f"{name}(phrase)"] for name in ("min", "max", "mode", "approx_count_distinct")},
    **{name: [f"{name}({column})" for column in ("whole", "money", "real")] for name in ("sum", "avg")},
    "is_null": ["maybe IS NULL"], "is_not_null": ["maybe IS NOT NULL"], "not": ["NOT flag"],
    "is_distinct_from": ["maybe IS DISTINCT FROM small"], "is_not_distinct_from": ["maybe IS NOT DISTINCT FROM small"],
    "in": ["g IN (1, 20, 300)", "word IN ('w100001', 'w2', 'w3', 'w4', 'w5', 'w6', 'w7', 'w8', 'w9')"],
    "||": ["word || phrase", "numbers || others"], "coalesce": ["coalesce(maybe, small)"],
    "concat_ws": ["concat_ws('-', word, phrase)"], "glob": ["phrase GLOB '*shop*-?.txt'"],
    "bar": ["bar(real, 0, 100, 20)"], "chr": ["chr(CAST(g + 32 AS INTEGER))"], "log": ["log(real)", "log(2, real)"],
    "factorial": ["factorial(CAST(small AS INTEGER))"], "to_base": ["to_base(whole, 36)"],
    "unhex": ["unhex(hex(word))"], "base64": ["base64(encode(phrase))"],
    "from_base64": ["from_base64(base64(encode(word)))"], "try": ["try(ln(maybe))"],
    "printf": ["printf('%s: %05d %.2f', word, small, real)"], "format": ["format('{}: {:.2f}', word, real)"],
    "strftime": ["strftime(moment, '%d/%m/%Y %H:%M')"], "date_format": ["date_format(moment, 'dd/MM/yyyy HH:mm')"],
    "list_aggregate": ["list_aggregate(numbers, 'stddev')"], "list_value": ["[whole, small, g]"],
    **{name: [f"{name}(numbers, lambda x: x * small > 9)"] for name in ("list_transform", "list_filter")},
    "list_reduce": ["list_reduce(numbers, lambda total, x: total + x)"], "to_char": ["to_char(moment, 'DD/MM/YYYY')"],
    "to_date": ["to_date(moment)", "to_date(spelled, 'YYYY-MM-DD HH24:MI:SS')"],
    "to_timestamp": ["to_timestamp(real)"], "width_bucket": ["width_bucket(real, 0, 100, 20)"],
    "length": ["length(word)", "length(phrase)", "length(numbers)"],
    "parse_url": ["parse_url('http://example.org/' || word, 'PATH')"], "group_concat": ["group_concat(word)"],
    "regexp_full_match": [r"regexp_full_match(phrase, 'Item \d+ .*txt')"],
    # These do no work for a row.
    **{name: [] for name in ("error", "typeof", "encode", "pi", "now", "current_date", "unix_timestamp")},
}

CONVERSIONS = [("whole", "DOUBLE VARCHAR DECIMAL(18,2)"), ("money", "BIGINT DOUBLE VARCHAR DECIMAL(10,1)"),
               ("real", "BIGINT VARCHAR DECIMAL(12,2)"), ("digits", "BIGINT DOUBLE DECIMAL(12,2)"),
               ("spelled", "DATE TIMESTAMP"), ("dated", "TIMESTAMP VARCHAR"), ("moment", "DATE VARCHAR"),
               ("span", "VARCHAR"), ("numbers", "VARCHAR DOUBLE[]")]
OTHER_SCALARS = ["CASE WHEN small < 4 THEN 'low' WHEN small < 9 THEN word ELSE 'high' END", "flag AND maybe > 9",
                 "substr(word, 2, 3)", "upper(word)", "word || '-' || code", "phrase < word",
                 "money = price", "whole // 60", "whole % 60", "date_trunc('hour', moment)",
                 *(f"CAST({column} AS {target})" for column, targets in CONVERSIONS for target in targets.split())]
OTHER_AGGREGATES = ["count(DISTINCT whole)", "list(word ORDER BY real)", "sum(whole) FILTER (WHERE flag)"]
FRAMED = ["sum(whole)", "avg(real)", "max(whole)", "stddev(real)", "median(real)", "count(DISTINCT small)"]
FRAMES = ["ORDER BY n", "ORDER BY n ROWS 99 PRECEDING", "ORDER BY n RANGE BETWEEN 9000 PRECEDING AND 9000 FOLLOWING"]


def table_definition(rows: int) -> str:
    columns = ", ".join(f"{expression} AS {name}" for name, expression in COLUMNS.items())
    return (f"CREATE TABLE t AS SELECT {columns} "
            f"FROM (SELECT n, n * 2654435761 % 2147483647 AS r FROM range({rows}) AS numbered(n)) AS scrambled")


def arguments(parameters: list[str]) -> list[str]:
    kinds = [parameter.rpartition(" ")[2] if parameter[-1].isupper() else "" for parameter in parameters]
    later = [kind in kinds[:place] or (place > 0 and kind in ("BIGINT", "ANY")) for place, kind in enumerate(kinds)]
    return [BY_NAME.get(parameter) or BY_TYPE[kind][is_later]
            for parameter, kind, is_later in zip(parameters, kinds, later)]


def call_for(name: str, signature: str) -> str:
    """Leaves out the optional parameters."""
    if name[0].isalpha():
        parameters = re.sub(r" ?\[.*|, \.\.\.", "", signature[len(name) + 1:-1])
        return f"{name}({', '.join(arguments(parameters.split(', ') if parameters else []))})"
    operands = arguments(re.findall("[A-Z]+", signature))
    if "DATE" in signature:  # DuckDB adds only a 32-bit integer to a date.
        operands = [BY_NAME["days BIGINT"] if operand in BY_TYPE["BIGINT"] else operand for operand in operands]
    operands = [f"({operand})" if " - " in operand else operand for operand in operands]
    return f" {name} ".join(operands) if len(operands) > 1 else name + operands[0]


def registered_calls(binary: list[str], kind: str) -> list[str]:
    listing = subprocess.run([*binary, "-O", "jsonl", "-e", "SHOW FUNCTIONS"], check=True, capture_output=True)
    calls = []
    for row in map(json.loads, listing.stdout.splitlines()):
        if row["kind"] == kind and not row["summary"].startswith("Another name"):
            calls += CALLS[row["name"]] if row["name"] in CALLS else [call_for(row["name"], row["signature"])]
    return list(dict.fromkeys(calls))


def queries(binary: list[str]) -> Iterator[tuple[str, str]]:
    """Names, and queries of one row. Both engines evaluate first()'s argument for every row, and do no more."""
    for call in registered_calls(binary, "scalar") + OTHER_SCALARS:
        yield call, f"SELECT first({call}) AS v FROM t"
    for call in registered_calls(binary, "aggregate") + OTHER_AGGREGATES:
        yield call, f"SELECT {call} AS v FROM t"
        yield f"{call} GROUP BY g", f"SELECT first(v) AS v FROM (SELECT {call} AS v FROM t GROUP BY g) AS groups"
    windows = [(call, FRAMES[0]) for call in registered_calls(binary, "window")]
    for call, frame in windows + [(call, frame) for call in FRAMED for frame in FRAMES]:
        window = f"{call} OVER (PARTITION BY g {frame})"
        yield window, f"SELECT max(v) AS v FROM (SELECT {window} AS v FROM t) AS windows"
