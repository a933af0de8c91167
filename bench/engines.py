"""The command line with which each engine runs a query and writes its result to a file."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from install import CHDB, DUCKDB, PYTHON
from suite import Query, Table

# A peer sits out a format that it has nothing like.
DUCKDB_FORMATS = {"tsv": "FORMAT csv, DELIMITER '\t', HEADER false", "csv": "FORMAT csv", "excel": "FORMAT csv",
                  "json": "FORMAT json, ARRAY true", "jsonl": "FORMAT json"}
DUCKDB_MODES = {"markdown": "-markdown", "table": "-box"}
CLICKHOUSE_FORMATS = {"tsv": "TSV", "csv": "CSVWithNames", "excel": "CSVWithNames", "json": "JSON",
                      "jsonl": "JSONEachRow", "markdown": "Markdown"}
POLARS_SINKS = {"tsv": "sink_csv({}, separator='\\t', include_header=False)", "csv": "sink_csv({})",
                "excel": "sink_csv({}, include_bom=True, line_terminator='\\r\\n')",
                "json": "collect().write_json({})", "jsonl": "sink_ndjson({})"}
POLARS_COMPRESSIONS = {"gz": "gzip", "zst": "zstd"}


@dataclass
class Command:
    argv: list[str]
    prints_time: bool = False  # It times itself, so as not to be charged for starting its interpreter.
    piped_file: str = ""


def mrsql_table(name: str, table: Table) -> str:
    if table.lines:
        return f"lines('{table.file}')"
    names = f"({', '.join(table.names())})" if table.columns else ""
    return f"'{'-' if table.stdin else table.file}' AS {name}{names}"


# The peers are told the layout of a headerless file. mrsql is told only its names.
def duckdb_table(name: str, table: Table) -> str:
    options = "hive_partitioning=false"
    if table.lines:
        options = "columns={'line': 'VARCHAR'}, delim=chr(1), quote='', auto_detect=false"
    elif table.columns:
        options = f"header=false, delim='{table.delim}', names={table.names()}"
    return f"read_csv('{'/dev/stdin' if table.stdin else table.file}', {options}) AS {name}"


def clickhouse_table(name: str, table: Table) -> str:
    layout = "LineAsString" if table.lines else "CSVWithNames"
    if table.columns:
        layout = f"{'TSV' if table.delim == chr(9) else 'CSV'}, '{table.columns}'"
    return f"file({0 if table.stdin else repr(table.file)}, {layout}) AS {name}"


def polars_table(table: Table) -> str:
    options = ""
    if table.lines:
        options = "has_header=False, new_columns=['line'], separator='\\x01', quote_char=None"
    elif table.columns:
        options = f"has_header=False, separator={table.delim!r}, new_columns={table.names()}"
    return f"pl.scan_csv({'sys.stdin.buffer.read()' if table.stdin else repr(table.file)}, {options})"


def mrsql_argv(query: Query, sql: str, out: Path, binary: list[str]) -> list[str]:
    if query.partition:
        sql += " PARTITION BY " + " INTO ".join(map(str, query.partition))
    return [*binary, "-e", sql, "-O", query.format, "-o", str(out)]


def duckdb_argv(query: Query, sql: str, out: Path) -> list[str]:
    if query.format in DUCKDB_MODES:
        return [str(DUCKDB), DUCKDB_MODES[query.format], "-c", f".output '{out}'", "-c", sql]
    by = f", PARTITION_BY {query.partition[0]}, WRITE_PARTITION_COLUMNS true" if query.partition else ""
    return [str(DUCKDB), "-c", f"COPY ({sql}) TO '{out}' ({DUCKDB_FORMATS[query.format]}{by})"]


def clickhouse_argv(query: Query, sql: str, out: Path) -> list[str]:
    target = f"file('{out}', {CLICKHOUSE_FORMATS[query.format]})"
    if query.partition:
        target = f"file('{out}-{{_partition_id}}', TSV) PARTITION BY {query.partition[0]}"
    delimiter = next((table.delim for table in query.tables.values() if table.delim != "\t"), ",")
    script = (f"const s = new (require({json.dumps(str(CHDB))}).Session)(); s.query('SELECT 1');"
              "const t = performance.now(); s.query(process.argv[1]);"
              "console.log((performance.now() - t) / 1e3); s.cleanup()")
    return ["node", "-e", script, f"INSERT INTO FUNCTION {target} {sql} SETTINGS format_csv_delimiter='{delimiter}'"]


def polars_argv(query: Query, sql: str, out: Path) -> list[str]:
    frame = f"({sql.removeprefix('py:')})" if sql.startswith("py:") else f"pl.sql({sql!r})"
    target = repr(str(out))
    if query.partition:
        target = f"pl.PartitionBy({target}, key='{query.partition[0]}'), mkdir=True"
    if query.compression:
        target += f", compression='{POLARS_COMPRESSIONS[query.compression]}'"
    lines = ["import polars as pl, sys, time", "t = time.perf_counter()",
             *(f"{name} = {polars_table(table)}" for name, table in query.tables.items()),
             f"{frame}.{POLARS_SINKS[query.format].format(target)}", "print(time.perf_counter() - t)"]
    return [str(PYTHON), "-W", "ignore", "-c", "\n".join(lines)]


def command(engine: str, query: Query, folder: Path, binary: list[str]) -> Command | None:
    """None if the engine sits the query out."""
    sql = query.spellings.get(engine, query.sql)
    formats = {"clickhouse": CLICKHOUSE_FORMATS, "polars": POLARS_SINKS}.get(engine)
    if not sql or (formats and query.format not in formats):
        return None
    spell = {"mrsql": mrsql_table, "duckdb": duckdb_table, "clickhouse": clickhouse_table}.get(engine)
    for name, table in query.tables.items():
        sql = sql.replace(f"{{{name}}}", spell(name, table) if spell else name)
    out = folder / (f"out.{query.compression}" if query.compression else "out")
    piped = next((table.file for table in query.tables.values() if table.stdin), "")
    if engine == "mrsql":
        return Command(mrsql_argv(query, sql, out, binary), piped_file=piped)
    argv = {"duckdb": duckdb_argv, "clickhouse": clickhouse_argv, "polars": polars_argv}[engine](query, sql, out)
    return Command(argv, engine != "duckdb" and not query.whole_process, piped)


def versions(binary: str) -> str:
    def output(*argv: str | Path) -> str:
        return subprocess.run(argv, capture_output=True, text=True, check=True).stdout.strip()

    clickhouse = output("node", "-p", f"require({json.dumps(str(CHDB))}).query('SELECT version()', 'TSV')")
    polars = output(PYTHON, "-c", "import polars; print(polars.__version__)")
    duckdb = output(DUCKDB, "--version").split()[0].lstrip("v")
    return f"{output(binary, '--version').splitlines()[0]}, DuckDB {duckdb}, ClickHouse {clickhouse}, Polars {polars}"
