"""A set of queries and tables, as its queries.toml states it, and the result of timing one."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PEERS = ["duckdb", "clickhouse", "polars"]


def is_ours(engine: str) -> bool:
    """mrsql may also enter under other options, as "mrsql -j 1"."""
    return engine.split()[0] == "mrsql"


@dataclass
class Table:
    file: str
    columns: str = ""  # Of a headerless file, as ClickHouse declares them.
    delim: str = ","
    lines: bool = False
    stdin: bool = False

    def names(self) -> list[str]:
        return [column.split()[0] for column in self.columns.split(", ")]


@dataclass
class Query:
    sql: str
    goal: float
    spellings: dict[str, str] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    partition: list[Any] = field(default_factory=list)
    format: str = "tsv"
    compression: str = ""
    any_list_order: bool = False
    whole_process: bool = False
    unchecked_rows: str = ""


@dataclass
class Duel:
    """Two command lines that must write the same file."""

    ours: str
    theirs: str
    rival: str
    goal: float
    unchecked_rows: str = ""


@dataclass
class Run:
    seconds: float
    megabytes: float


@dataclass
class Result:
    name: str
    goal: float
    runs: dict[str, Run] = field(default_factory=dict)  # The best of each engine that succeeded.
    faults: dict[str, str] = field(default_factory=dict)
    checks_memory: bool = True

    def rivals(self) -> list[Run]:
        return [run for engine, run in self.runs.items() if not is_ours(engine)]

    def ratio(self, engine: str = "mrsql") -> float:
        """The speed-up over the fastest rival; 0 if there is none, or mrsql failed."""
        if engine not in self.runs or not self.rivals():
            return 0
        return min(run.seconds for run in self.rivals()) / self.runs[engine].seconds

    def misses(self) -> list[str]:
        if not self.ratio():
            return [f"{self.name} (failed)"]
        heavy = self.runs["mrsql"].megabytes > min(run.megabytes for run in self.rivals())
        return [self.name] * (self.ratio() < self.goal) + [f"{self.name} (memory)"] * (heavy and self.checks_memory)


def load(name: str) -> tuple[dict[str, Query], dict[str, Duel]]:
    stated = tomllib.loads((HERE / name / "queries.toml").read_text())
    tables = {table: Table(**keys) for table, keys in stated["tables"].items()}
    queries = {}
    for query, keys in stated["queries"].items():
        spellings = {peer: keys.pop(peer) for peer in PEERS if peer in keys}
        used = {table: tables[table] for table in re.findall(r"\{(\w+)\}", keys["sql"])}
        queries[query] = Query(**{"goal": stated["goal"], **keys}, spellings=spellings, tables=used)
    return queries, {duel: Duel(**keys) for duel, keys in stated.get("duels", {}).items()}
