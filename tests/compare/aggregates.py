#!/usr/bin/env python3
"""Compares every aggregate and window function that DuckDB has too with DuckDB's, on groups of edge values.

Each group is a few rows drawn from one pool of function_cases.py, NULLs among them. $DUCKDB names DuckDB's
command line. Arguments, if any, pick the calls that contain them.
"""

import json
import random
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from cli.harness import run_mrsql  # noqa: E402
from compare.function_cases import VALUES, each  # noqa: E402
from compare.functions import agree, duckdb, uncovered  # noqa: E402

ORDERED = "bool int dec wide text date time list"
NUMBERS = "small dec factor"
FRAMES = ["ORDER BY i", "ORDER BY y NULLS FIRST, i ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING",
          "ORDER BY i DESC ROWS BETWEEN 1 FOLLOWING AND 3 FOLLOWING"]
PEER_FRAMES = ["", "ORDER BY y DESC", "ORDER BY y RANGE BETWEEN 2 PRECEDING AND 1.5 FOLLOWING",
               "ORDER BY y DESC NULLS FIRST RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING",
               "ORDER BY y GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW"]


def over(calls, frames):
    return [f"{call} OVER (PARTITION BY g {frame})" for call in calls for frame in frames]


# The pools of x, and calls over x, a small integer y, and the row's number i.
CASES = [
    (ORDERED + " double interval",
     [*each("count min max first last any_value list mode", "(x)"), "count(*)", "count(DISTINCT x)",
      "list(x ORDER BY y DESC NULLS FIRST, i)", "first(x ORDER BY y, i)", "min(x) FILTER (WHERE y > 0)",
      *each("arg_min arg_max arg_min_null arg_max_null", "(x, i % 7)")]),
    # Here DuckDB tells -0.0 from 0.0, and puts 36 hours before one day.
    (ORDERED, ["entropy(x)", "list(DISTINCT x ORDER BY x)", "max(x, 2)", "first(x ORDER BY x DESC NULLS LAST, i)",
               "quantile_disc(x, [0, 0.3, 1])", "percentile_disc(0.25) WITHIN GROUP (ORDER BY x DESC)"]),
    ("int dec double", [*each("sum avg", "(x)"), "sum(DISTINCT x)"]),
    ("date", ["avg(x)", "median(x)", "quantile_cont(x, 0.25)"]),
    # DuckDB rounds these through a double.
    ("time", ["round(epoch(avg(x)), 2)", "round(epoch(median(x)), 2)"]), ("interval", ["round(epoch(avg(x)), 2)"]),
    ("bool", each("bool_and bool_or count_if sum", "(x)")), ("int", each("bit_and bit_or bit_xor", "(x)")),
    ("text", ["group_concat(x)", "string_agg(x, '; ' ORDER BY y, i)", "string_agg(DISTINCT x, '' ORDER BY x DESC)"]),
    (NUMBERS, [*each("fsum favg product var_samp var_pop stddev_samp stddev_pop sem kurtosis kurtosis_pop skewness",
                     "(x)"), "geomean(abs(x) + 1)", "weighted_avg(x, abs(y) + 1)",
               *each("covar_samp covar_pop corr regr_count regr_avgx regr_avgy regr_sxx regr_syy regr_sxy regr_slope "
                     "regr_intercept regr_r2", "(x, y)")]),
    # Those of a DECIMAL are a DECIMAL in DuckDB, and cut short.
    ("small factor", ["median(x)", "mad(x)", "quantile_cont(x, 0.9)", "quantile_cont(x, -0.25)"]),
    ("int text list", over(["row_number()", "ntile(3)", "lag(x)", "lead(x, 2)", "lag(x, y)", "lead(x IGNORE NULLS)",
                            "lag(x, 1, x)", "first_value(x)", "last_value(x IGNORE NULLS)", "nth_value(x, 2)",
                            "list(x)", "max(x)"], FRAMES)),
    ("small", over(["rank()", "dense_rank()", "percent_rank()", "cume_dist()", "count(*)", "sum(x)", "avg(x)", "min(x)",
                    "median(x)", "count(DISTINCT x)", "stddev(x)", "sum(x) FILTER (WHERE i % 2 = 0)"], PEER_FRAMES)),
]
# DuckDB's are estimates.
NOT_COMPARED = {"approx_count_distinct", "approx_quantile", "approx_top_k"}


def table(pool):
    rng = random.Random(1)
    kind, values = VALUES[pool]
    groups = [g for g, size in enumerate([1, 2, 3, 4, 5, 7] * 6) for _ in range(size)]
    rows = [f"({i}, {g}, CAST({'NULL' if rng.random() < 0.2 else rng.choice(values)} AS {kind}), "
            f"{rng.choice(['NULL', *range(-2, 5)])})" for i, g in enumerate(groups)]
    return f"CREATE TABLE t AS SELECT * FROM (VALUES {', '.join(rows)}) AS v(i, g, x, y);\n"


def query_for(number, call):
    key, grouping = ("i", "") if " OVER " in call else ("g", "GROUP BY g")
    return f"SELECT {number} AS call, {key} AS key, CAST({call} AS VARCHAR) AS answer FROM t {grouping};\n"


def answers_in(output):
    return {(row["call"], row["key"]): row["answer"] for row in map(json.loads, filter(None, output.split("\n")))}


def compare(pool, calls):
    """Returns how many answers there were, and in how many calls they differ."""
    script = table(pool) + "".join(query_for(number, call) for number, call in enumerate(calls))
    done, reference = run_mrsql(["-O", "jsonl"], ".", stdin=script), duckdb(script)
    ours, theirs = answers_in(done.stdout), answers_in(reference.stdout)
    print(done.stderr, reference.stderr, sep="", end="")
    failures = 0
    for number, call in enumerate(calls):
        keys = sorted(key for key in ours.keys() | theirs.keys() if key[0] == number)
        faults = [f"{key[1]}: mrsql {ours.get(key, 'no row')!r}, DuckDB {theirs.get(key, 'no row')!r}" for key in keys
                  if not agree(ours.get(key, "no row"), theirs.get(key, "no row"), slack=1e-9)]
        if faults or not keys:
            failures += 1
            print(f"{call} of {pool}: {len(faults)} differ", *faults[:3], sep="\n    ")
    return len(ours), failures


def main(words):
    chosen = [(pool, [call for call in calls if all(word in call for word in words)])
              for pools, calls in CASES for pool in pools.split()]
    results = [compare(pool, calls) for pool, calls in chosen if calls]
    compared, failures = map(sum, zip(*results))
    called = set(re.findall(r"\w+(?=\()", " ".join(call for _, calls in CASES for call in calls)))
    missing = uncovered(("aggregate", "window"), called | NOT_COMPARED)
    print(f"{sum(len(calls) for _, calls in chosen)} calls, {compared} answers, {failures} calls differ")
    return 1 if failures or missing else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
