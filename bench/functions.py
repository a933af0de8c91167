"""Times each function in mrsql and in DuckDB, on one thread, over a table in memory.

Both engines run one generated script. Each query prints the time at which it began, and so does the statement
after it. A query that DuckDB refuses prints nothing.
"""

import subprocess
import sys
from collections.abc import Iterator

from function_calls import queries, table_definition
from install import DUCKDB
from suite import Result, Run

ROWS = 3_000_000
GOAL = 1


def script(rows: int, chosen: list[str], runs: int) -> str:
    """Runs go round by round, so that a burst of other work cannot spoil all those of one query."""
    timed = [f"SELECT {number}, epoch_us(now()), v IS NULL FROM ({query}) AS timed; SELECT -1, epoch_us(now()), true"
             for _ in range(runs) for number, query in enumerate(chosen)]
    return ";\n".join(["SET threads = 1", table_definition(rows), *timed, ""])


def best_seconds(output: str) -> dict[int, float]:
    stamps = [[int(field) for field in line.split(",")[:2]] for line in output.splitlines()]
    best: dict[int, float] = {}
    for (number, start), (_, end) in zip(stamps, stamps[1:]):
        if number >= 0:
            best[number] = min(best.get(number, float("inf")), (end - start) / 1e6)
    return best


def race(binary: list[str], words: list[str], scale: float, runs: int) -> Iterator[Result]:
    """Those of the calls that hold one of the words, or all. One that DuckDB lacks has only mrsql's time."""
    chosen = {name: query for name, query in queries(binary) if not words or any(word in name for word in words)}
    sql = script(int(ROWS * scale), list(chosen.values()), runs)
    ours = subprocess.run([*binary, "-O", "csv", "--no-print-header"], input=sql, capture_output=True, text=True)
    if ours.returncode:
        sys.exit(ours.stderr)
    theirs = subprocess.run([DUCKDB, "-csv", "-noheader"], input=".bail off\n" + sql, capture_output=True, text=True)
    times = {"mrsql": best_seconds(ours.stdout), "duckdb": best_seconds(theirs.stdout)}
    for number, name in enumerate(chosen):
        best = {engine: Run(seconds[number], 0) for engine, seconds in times.items() if number in seconds}
        yield Result(name, GOAL, best, checks_memory=False)
