#!/usr/bin/env python3
"""Times mrsql's Spark engine beside Spark SQL, on one standalone cluster and one file, start-up aside.

Each side runs a query once to warm its JVMs, and then its best run counts. The answers must agree.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from standalone import Standalone, standalone

MRSQL = os.environ.get("MRSQL", str(Path(__file__).resolve().parents[2] / "mrsql"))
RUNS = 3
DATA = """SELECT range AS id, 'region ' || hash(range) % 50 AS region, 'product ' || hash(-range) % 200 AS product,
                 hash(range * 3) % 1000000 AS customer, hash(range * 5) % 20 AS quantity,
                 (hash(range * 7) % 100000 / 100)::DECIMAL(8, 2) AS price
          FROM range(10000000)"""
SCHEMA = "id BIGINT, region STRING, product STRING, customer BIGINT, quantity BIGINT, price DECIMAL(8, 2)"
QUERIES = {
    "50 groups": "SELECT region, count(*), sum(price) FROM sales GROUP BY region ORDER BY region",
    "a filter, 10,000 groups": "SELECT region, product, sum(quantity), max(price) FROM sales WHERE quantity > 4 "
                               "GROUP BY region, product ORDER BY region, product",
    "1,000,000 groups, top 10": "SELECT customer, sum(price) AS spent FROM sales GROUP BY customer "
                                "ORDER BY spent DESC, customer LIMIT 10",
}
SETTINGS = ["spark.executor.memory=1g", "spark.cores.max=2", "spark.scheduler.minRegisteredResourcesRatio=1"]


def time_mrsql(cluster: Standalone, folder: Path, sql: str) -> tuple[float, str]:
    keys = [word for key in [f"master={cluster.url}", *SETTINGS] for word in ("--engine-option", key)]
    done = subprocess.run([MRSQL, "--engine", "spark", *keys, "--timer", "sales.csv", *["-e", sql] * (1 + RUNS)],
                          cwd=folder, env={**os.environ, **cluster.environment}, text=True, capture_output=True)
    if done.returncode:
        sys.exit(done.stderr)
    seconds = [float(text) for text in re.findall(r"Time: (\S+) s", done.stderr)]
    return min(seconds[1:]), done.stdout[:len(done.stdout) // (1 + RUNS)]


def ask_spark_sql(shell: "subprocess.Popen[str]", sql: str) -> tuple[float, str]:
    assert shell.stdin and shell.stdout
    print(f"{sql};", file=shell.stdin, flush=True)
    rows = ""
    for line in shell.stdout:
        if taken := re.search(r"Time taken: (\S+) seconds", line):
            return float(taken[1]), rows
        if re.fullmatch(r"[\w .]+(\t[\w .]+)+\n", line):
            rows += line
    sys.exit("spark-sql has ended")


def time_spark_sql(cluster: Standalone, folder: Path) -> dict[str, tuple[float, str]]:
    """It is told the types, and has as many reducers as cores, which is faster here than its default."""
    settings = [*SETTINGS, "spark.sql.shuffle.partitions=2", "spark.ui.showConsoleProgress=false"]
    command = [f"{os.environ['SPARK_HOME']}/bin/spark-sql", "--master", cluster.url,
               *(word for setting in settings for word in ("--conf", setting))]
    with subprocess.Popen(command, cwd=folder, env={**os.environ, **cluster.environment}, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as shell:
        ask_spark_sql(shell, f"CREATE TEMPORARY VIEW sales ({SCHEMA}) USING csv "
                             f"OPTIONS (path '{folder}/sales.csv', header true)")
        results = {name: min([ask_spark_sql(shell, sql) for _ in range(1 + RUNS)][1:]) for name, sql in QUERIES.items()}
        shell.communicate("exit;\n")
    return results


def main() -> bool:
    with tempfile.TemporaryDirectory() as name, standalone() as cluster:
        folder = Path(name)
        subprocess.run([MRSQL, "-o", folder / "sales.csv", "-e", DATA], check=True)
        print(f"sales.csv: {(folder / 'sales.csv').stat().st_size / 1e6:.0f} MB\n")
        ours = {name: time_mrsql(cluster, folder, sql) for name, sql in QUERIES.items()}
        theirs = time_spark_sql(cluster, folder)
    print("| Query | mrsql | Spark SQL | Speed-up |\n|---|--:|--:|--:|")
    for name in QUERIES:
        verdict = f"{theirs[name][0] / ours[name][0]:.1f}x" if ours[name][1] == theirs[name][1] else "answers differ"
        print(f"| {name} | {ours[name][0]:.2f} s | {theirs[name][0]:.2f} s | {verdict} |")
    return any(ours[name][1] != theirs[name][1] for name in QUERIES)


if __name__ == "__main__":
    sys.exit(main())
