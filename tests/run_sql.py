#!/usr/bin/env python3
r"""Runs the SQL tests in tests/sql against $MRSQL, or ./mrsql.

Each file runs in an empty folder, once under each of several settings that must not change an answer.
Blank lines separate its records, and # starts a comment between them.

    file NAME                 The lines that follow become this file. \t \r \n \xNN and \\ are unescaped,
                              and a line that ends in a lone backslash has no line end.
    options WORD...           Command-line options for the records that follow, in place of earlier ones.
    statement ok              SQL that must succeed. What it defines is kept for the later records.
    statement error PATTERN   SQL that must fail, with a message that matches this regular expression.
    query [rowsort]           SQL, a line of four dashes, and the TSV output. Trailing tabs may be left
                              out, and a row that would be blank is written as a lone full stop.
"""

import argparse
import difflib
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from cli.harness import ROOT, as_bytes, as_text, instruction_sets, run_mrsql, without_excerpt

ESCAPES = {b"t": b"\t", b"r": b"\r", b"n": b"\n", b"\\": b"\\", b"\n": b""}


@dataclass
class Record:
    line: int
    head: str
    body: list = field(default_factory=list)


def read_records(path):
    records = []
    between = True
    for number, line in enumerate(as_text(path.read_bytes()).split("\n"), 1):
        if not line:
            between = True
        elif not between:
            records[-1].body.append(line)
        elif not line.startswith("#"):
            records.append(Record(number, line))
            between = line.split()[:1] == ["options"]
    return records


def unescape(lines):
    def replacement(match):
        return ESCAPES.get(match[1]) if len(match[1]) == 1 else bytes([int(match[1][1:], 16)])

    text = as_bytes("".join(line + "\n" for line in lines))
    return re.sub(rb"\\(x[0-9a-fA-F]{2}|[trn\\\n])", replacement, text)


class FileRun:
    """One pass over a test file. Each check returns what went wrong, or None."""

    def __init__(self, folder, setting):
        self.folder = folder
        self.setting = setting
        self.options = []
        self.kept = []  # Every record is a new process, which first repeats the statements so far.
        self.kept_output = ""

    def execute(self, sql):
        scripts = [word for text in [*self.kept, sql] for word in ("-e", text)]
        return run_mrsql([*self.setting, *self.options, *scripts], self.folder)

    def check_statement(self, sql):
        done = self.execute(sql)
        if done.returncode:
            return f"exit status {done.returncode}\n{done.stderr}"
        if not re.fullmatch(r"(?is)COPY\b[^;]*;?", sql):  # Its file is still there.
            self.kept.append(sql)
            self.kept_output = done.stdout
        return None

    def check_error(self, sql, pattern):
        done = self.execute(sql)
        if done.returncode not in (1, 2):
            return f"exit status {done.returncode}, expected an error\n{done.stderr}"
        if not pattern or not re.search(pattern, without_excerpt(done.stderr)):
            return f"the message does not match /{pattern}/\n{done.stderr}"
        return None

    def check_query(self, body, sort):
        if "----" not in body:
            return "the query has no ---- line"
        rule = body.index("----")
        done = self.execute("\n".join(body[:rule]))
        if done.returncode:
            return f"exit status {done.returncode}\n{done.stderr}"
        *lines, unended = done.stdout.removeprefix(self.kept_output).split("\n")
        if unended:
            return "the output lacks its last line end"
        got, wanted = ([line.rstrip("\t") or "." for line in side] for side in (lines, body[rule + 1:]))
        if sort:
            got, wanted = sorted(got), sorted(wanted)
        if got == wanted:
            return None
        return "\n".join(list(difflib.unified_diff(wanted, got, "expected", "got", lineterm=""))[:40])

    def prepare(self, record):
        """Carries out a record that checks nothing; false for any other."""
        word, _, rest = record.head.partition(" ")
        if word == "file":
            path = Path(self.folder, rest)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(unescape(record.body))
        elif word == "options":
            self.options = shlex.split(rest)
        return word in ("file", "options")

    def check(self, record):
        sql = "\n".join(record.body)
        try:
            if record.head == "statement ok":
                return self.check_statement(sql)
            if record.head.startswith("statement error"):
                return self.check_error(sql, record.head.removeprefix("statement error").strip())
            if record.head in ("query", "query rowsort"):
                return self.check_query(record.body, record.head != "query")
        except subprocess.TimeoutExpired:
            return "no answer"
        return f"unknown record: {record.head}"


def run_file(path, settings):
    """Returns {line of each check: its first fault, or None}."""
    records = read_records(path)
    faults = {}
    for setting in settings:
        with tempfile.TemporaryDirectory(prefix="mrsql-test-") as folder:
            run = FileRun(folder, shlex.split(setting))
            for record in records:
                if not run.prepare(record):
                    fault = run.check(record)
                    report = fault and f"[{setting}] {' '.join(record.body[:1])}\n{fault}"
                    faults[record.line] = faults.get(record.line) or report
    return faults


def default_settings():
    lesser_sets = [f"-j 2 --simd {name}" for name in instruction_sets()[:-1]]
    return ["", "-j 3 --split-size 7", "-j 2 --memory 64K --split-size 100", *lesser_sets]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT / "tests/sql"], help="files or folders")
    parser.add_argument("--with", dest="settings", action="append", metavar="OPTIONS",
                        help="run under these options, as --with='-j 1', instead of the usual settings")
    arguments = parser.parse_args()
    files = [file for path in arguments.paths for file in sorted(path.rglob("*.test")) or [path]]
    settings = arguments.settings or default_settings()

    passed = failed = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for path, faults in zip(files, pool.map(lambda file: run_file(file, settings), files)):
            for line, fault in faults.items():
                passed += not fault
                failed += bool(fault)
                if fault:
                    sys.stdout.buffer.write(as_bytes(f"{os.path.relpath(path)}:{line}: {fault.rstrip()}\n\n"))
                    sys.stdout.flush()
    print(f"sql: {passed} passed, {failed} failed")
    return bool(failed or not passed)


if __name__ == "__main__":
    sys.exit(main())
