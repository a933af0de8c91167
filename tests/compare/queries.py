#!/usr/bin/env python3
"""Compares mrsql with DuckDB on random queries, including LATERAL, ANY, grouping sets and the ALL set operations.

    DUCKDB=path/to/duckdb tests/compare/queries.py [FIRST_SEED [SEEDS]]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))

import random_queries as generated  # noqa: E402

QUERIES_PER_SEED = 200
SETTINGS = ([], ["-j", "3", "--split-size", "40"], ["--memory", "1K"])


def duckdb_answers(tables, queries):
    """None for a query that DuckDB refuses."""
    script = "".join(statement + ";\n" for statement in generated.table_statements(tables))
    for query in queries:
        script += f"SELECT 'answered' FROM ({query.sql}) HAVING count(*) >= 0;\n{query.sql};\n"
        script += f"SELECT '{generated.SEPARATOR}';\n"
    command = [os.environ["DUCKDB"], "-list", "-noheader", "-separator", "\t", "-nullvalue", "",
               "-cmd", "SET threads=1"]
    output = subprocess.run(command, input=script, capture_output=True, text=True).stdout
    answers = [answer[1:] if answer[:1] == ["answered"] else None for answer in generated.split_answers(output)]
    return answers + [None] * (len(queries) - len(answers))


def main(first_seed=1, seeds=9):
    compared = failed = 0
    for seed in range(first_seed, first_seed + seeds):
        tables = generated.random_tables(seed)
        queries = generated.random_queries(seed, QUERIES_PER_SEED, extended=True)
        expected = duckdb_answers(tables, queries)
        with tempfile.TemporaryDirectory() as folder:
            actual = generated.mrsql_answers(Path(folder), tables, queries, SETTINGS[seed % len(SETTINGS)])
        compared += sum(answer is not None for answer in expected)
        for report in generated.differences(queries, actual, expected):
            print(f"seed {seed}: {report}")
            failed += 1
    print(f"{compared - failed} passed, {failed} failed")
    return 1 if failed or compared < 0.8 * seeds * QUERIES_PER_SEED else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
