#!/usr/bin/env python3
"""Prints docs/functions.md from the function registry of the mrsql binary named on the command line."""

import json
import subprocess
import sys
from collections import defaultdict

SECTIONS = {
    "conditions": "Comparisons and conditions",
    "numbers": "Numbers",
    "text": "Text",
    "patterns": "Patterns",
    "formatting": "Formatting",
    "encoding": "Encodings, hashes and random values",
    "dates": "Dates, timestamps and intervals",
    "lists": "Lists",
    "aggregate": "Aggregates",
    "window": "Window functions",
    "table": "Table functions",
}
ALIAS = "Another name for "

Row = dict[str, str]


def code(text: str) -> str:
    return "`" + text.replace("|", "\\|") + "`"


def table(rows: list[Row], aliases: dict[str, list[str]]) -> str:
    lines = ["| Function | Meaning | Example | Result |", "|---|---|---|---|"]
    for row in rows:
        summary = "".join("\\" + c if c in "\\|*_[<" else c for c in row["summary"])
        others = aliases.pop(row["name"], [])
        if others:
            summary += " Also named " + ", ".join(map(code, others)) + "."
        lines.append(f"| {code(row['signature'])} | {summary} | {code(row['example'])} | {code(row['result'])} |")
    return "\n".join(lines)


def definitions(rows: list[Row]) -> str:
    lines = [f"| {code(row['signature'])} | {code(' '.join(row['summary'].split()))} |" for row in rows]
    return "\n".join(["| Function | Definition |", "|---|---|", *lines])


def main(mrsql: str) -> None:
    listing = subprocess.run([mrsql, "-O", "jsonl", "-e", "SHOW FUNCTIONS"], check=True, capture_output=True).stdout
    sections: dict[str, list[Row]] = defaultdict(list)
    aliases: dict[str, list[str]] = defaultdict(list)
    for row in map(json.loads, listing.splitlines()):
        if row["summary"].startswith(ALIAS):
            aliases[row["summary"][len(ALIAS):-1]].append(row["name"])
        else:
            sections[row["topic"] or row["kind"]].append(row)

    parts = ["# Functions",
             "`SHOW FUNCTIONS LIKE 'date%'` lists the same from a query. Parameters in brackets are optional. "
             "[Expressions](expressions.md) covers NULLs, conversions and the patterns that these functions take.",
             "<!-- Made by docs/generate_functions.py: edit a function's row in udf/ instead. -->"]
    for key, title in SECTIONS.items():
        parts += [f"## {title}", table(sections[key], aliases)]
    parts += ["## Shorthands", "These are defined in SQL, and a script's own definition takes the place of one.",
              definitions(sections["sql"])]
    sys.stdout.buffer.write(("\n\n".join(parts) + "\n").encode())


if __name__ == "__main__":
    main(sys.argv[1])
