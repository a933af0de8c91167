"""Compares two engines' results, allowing for how each spells a number."""

import csv
import io
import itertools
import json
import math
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from suite import Query


def read_text(path: Path) -> str:
    if path.suffix in (".gz", ".zst"):
        tool = "gzip" if path.suffix == ".gz" else "zstd"
        return subprocess.run([tool, "-dc", path], capture_output=True, check=True).stdout.decode()
    return path.read_bytes().decode("utf-8-sig")


def read_result(folder: Path, query: Query) -> str:
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.name[0] not in "._")
    text = "".join(map(read_text, files))
    if query.unchecked_rows:
        text = "\n".join(line for line in text.split("\n") if query.unchecked_rows not in line)
    return "\n".join(sorted(text.split("\n"))) if query.partition else text


def rows_of(text: str, form: str) -> Iterable[Sequence[str]]:
    if form in ("csv", "excel"):
        return csv.reader(io.StringIO(text, newline=""))
    if form in ("json", "jsonl"):
        objects = json.loads(text) if form == "json" else map(json.loads, text.splitlines())
        return ([str(part) for pair in row.items() for part in pair] for row in objects)
    if form in ("markdown", "table"):
        edge = "|" if form == "markdown" else "│"
        lines = (line for line in text.splitlines() if line.startswith(edge) and line.strip("|:- "))
        return ([cell.strip() for cell in line.split(edge)] for line in lines)
    return (line.split("\t") for line in text.split("\n"))


def same_field(ours: str, theirs: str, query: Query) -> bool:
    try:
        return ours == theirs or math.isclose(float(ours), float(theirs), rel_tol=1e-9, abs_tol=1e-9)
    except ValueError:
        return query.any_list_order and sorted(ours.split(",")) == sorted(theirs.split(","))


def first_difference(ours: Path, theirs: Path, query: Query) -> str | None:
    our_text, their_text = read_result(ours, query), read_result(theirs, query)
    if not their_text.strip():
        return "the reference wrote nothing"
    if our_text == their_text:
        return None
    pairs = itertools.zip_longest(rows_of(our_text, query.format), rows_of(their_text, query.format), fillvalue=())
    for a, b in pairs:
        if a != b and (len(a) != len(b) or not all(same_field(x, y, query) for x, y in zip(a, b))):
            return f"got {str(a)[:80]}, not {str(b)[:80]}"
    return None
