#!/usr/bin/env python3
"""Compares every scalar function that DuckDB has too with DuckDB's, on all combinations of edge values.

$DUCKDB names DuckDB's command line. Arguments, if any, pick the expressions that contain them.
An answer is the value as text, NULL, or an error. Where mrsql differs on purpose, docs/expressions.md
says so, and a condition after `where` leaves those arguments out.
"""

import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from cli.harness import run_mrsql  # noqa: E402
from compare.function_cases import CASES, CONSTANTS, NOT_COMPARED, VALUES  # noqa: E402

PLACEHOLDER = re.compile(r"<(\w+)>")
DUCKDB = os.environ.get("DUCKDB", "duckdb")


def with_constants(case):
    """The case once for each choice of its constant arguments."""
    for name in PLACEHOLDER.findall(case):
        if name in CONSTANTS:
            return [each for value in CONSTANTS[name]
                    for each in with_constants(case.replace(f"<{name}>", value, 1))]
    return [case]


def query_for(case, catch="", only=None):
    """The placeholders become the columns a, b, ... of a cross product, or of one row of it."""
    pools = PLACEHOLDER.findall(case)
    columns = iter("abcdef")
    expression, _, condition = PLACEHOLDER.sub(lambda _: next(columns), case).partition(" where ")
    tables, labels = [], []
    for place, (column, pool) in enumerate(zip("abcdef", pools)):
        kind, values = VALUES[pool]
        rows = ", ".join(f"({i}, CAST({value} AS {kind}))" for i, value in enumerate([*values, "NULL"])
                         if only is None or only[place] == i)
        tables.append(f"(VALUES {rows}) AS t{column}(i{column}, {column})")
        labels.append(f"i{column}")
    return (f"SELECT [{', '.join(labels)}] AS args, "
            f"{catch}(coalesce(CAST({expression} AS VARCHAR), 'NULL')) AS answer FROM {', '.join(tables)} "
            f"WHERE coalesce({condition or 'true'}, true);\n")


def answers_in(output):
    return {tuple(row["args"]): row["answer"] for row in map(json.loads, filter(None, output.split("\n")))}


def duckdb(sql):
    return subprocess.run([DUCKDB, "-jsonlines", "-cmd", "SET threads = 1"], input=".bail off\n" + sql,
                          capture_output=True, text=True)


def reference_answers(case, rows):
    """DuckDB 1.5's TRY corrupts its heap, so when any row fails, each is asked for alone."""
    done = duckdb(query_for(case))
    if "Binder Error" in done.stderr or not done.stderr:
        return answers_in(done.stdout)
    alone = duckdb("".join(query_for(case, only=args) for args in rows))
    return {**dict.fromkeys(rows), **answers_in(alone.stdout)}


def agree(ours, theirs, slack=0):
    """Doubles may differ in their last digits, or by `slack`."""
    if ours == theirs or None in (ours, theirs):
        return ours == theirs
    if re.fullmatch(r"-?\d+", ours) and re.fullmatch(r"-?\d+", theirs):
        return False
    try:
        a, b = float(ours), float(theirs)
    except ValueError:
        return False
    is_double = any(re.search(r"[.en]", text) for text in (ours, theirs))
    close = math.isclose(a, b, rel_tol=max(slack, 1e-14), abs_tol=slack)
    return is_double and (close or (math.isnan(a) and math.isnan(b)))


def differences(case, ours, theirs):
    pools = [[*VALUES[name][1], "NULL"] for name in PLACEHOLDER.findall(case)]
    for args in sorted(ours.keys() | theirs.keys()):
        if args not in ours or args not in theirs or not agree(ours[args], theirs[args]):
            shown = ", ".join(pool[i] for pool, i in zip(pools, args))
            yield f"({shown}): mrsql {ours.get(args, 'no row')!r}, DuckDB {theirs.get(args, 'no row')!r}"


def uncovered(kinds, called):
    """Prints and returns the functions of these kinds that both programs have and no case calls."""
    listed = run_mrsql(["-O", "jsonl", "-e", "SHOW FUNCTIONS"], ".").stdout
    ours = {row["name"] for row in map(json.loads, listed.splitlines())
            if row["kind"] in kinds and not row["summary"].startswith("Another name")}
    known = duckdb("SELECT lower(function_name) AS name FROM duckdb_functions()").stdout
    theirs = {json.loads(line)["name"] for line in known.splitlines()}
    assert ours and theirs
    missing = sorted(name for name in ours & theirs if name[0].isalpha() and name not in called)
    if missing:
        print("not compared:", *missing)
    return missing


def main(words):
    cases = [each for case in CASES for each in with_constants(case) if all(word in each for word in words)]
    failures = compared = 0
    for case in cases:
        done = run_mrsql(["-O", "jsonl"], ".", stdin=query_for(case, catch="try"))
        ours = answers_in(done.stdout)  # An error is None.
        faults = list(differences(case, ours, reference_answers(case, ours))) if ours else [done.stderr]
        compared += len(ours)
        failures += bool(faults)
        if faults:
            print(f"{case}: {len(faults)} differ", *faults[:4], sep="\n    ")
    missing = uncovered(("scalar",), set(re.findall(r"\w+(?=\()", " ".join(CASES).lower())) | NOT_COMPARED)
    print(f"{len(cases)} expressions, {compared} answers, {failures} expressions differ")
    return 1 if failures or missing else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
