"""Results as terminal lines, Markdown tables and an SVG chart."""

import math
import os
import platform
import re
import statistics
from html import escape
from pathlib import Path

from suite import Result, Run, is_ours

NAMES = {"duckdb": "DuckDB", "clickhouse": "ClickHouse", "polars": "Polars"}


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, {memory:.0f} GiB"


def heading(title: str, engines: list[str]) -> str:
    names = "".join(f"{engine.removeprefix('mrsql '):>15}" for engine in engines)
    return f"\n{title + ': s, peak MB':26}{names}  speed-up (goal)"


def line(result: Result, engines: list[str]) -> str:
    runs = [result.runs.get(engine) for engine in engines]
    cells = "".join(f"{run.seconds:9.3f}{run.megabytes:6.0f}" if run else f"{'-':>15}" for run in runs)
    faults = "".join(f"\n    {engine}: {fault}" for engine, fault in result.faults.items())
    return f"{result.name:26}{cells}{result.ratio():9.2f}x ({result.goal:g}){faults}"


def entrants(results: list[Result]) -> list[str]:
    return list(dict.fromkeys(["mrsql", *(engine for result in results for engine in result.runs)]))


def mean_ratio(results: list[Result], engine: str) -> float:
    return statistics.geometric_mean([result.ratio(engine) for result in results if result.ratio(engine)] or [1])


def call_lines(results: list[Result]) -> str:
    """From the best speed-up down, so that the losses come last. First come the calls that DuckDB lacks."""
    lines = [f"\n{'mrsql ms':>9}{'DuckDB ms':>10}{'speed-up':>10}  call"]
    for result in sorted(results, key=lambda result: result.ratio() or math.inf, reverse=True):
        rival = "".join(f"{run.seconds * 1e3:10.1f}{result.ratio():9.2f}x" for run in result.rivals())
        lines.append(f"{result.runs['mrsql'].seconds * 1e3:9.1f}{rival:20}  {result.name}")
    return "\n".join(lines)


def summary(results: list[Result]) -> str:
    right = sum(bool(result.ratio()) for result in results)
    misses = ", ".join(miss for result in results for miss in result.misses()) or "none"
    means = [f"{mean_ratio(results, engine):.2f}x{engine.replace('mrsql ', ' with ').removeprefix('mrsql')}"
             for engine in entrants(results) if is_ours(engine) and right]
    return f"{right} of {len(results)} right; geometric mean {', '.join(means) or 'none'}; under goal: {misses}."


def markdown_cell(engine: str, run: Run | None) -> str:
    if not run:
        return ""
    if engine.startswith("mrsql "):
        return f"{run.seconds:.3f} s"
    return f"{run.seconds:.3f} s, {run.megabytes:.0f} MB"


def markdown_table(results: list[Result]) -> str:
    engines = entrants(results)
    rows = [["Query", "Speed-up", "Goal", *(NAMES.get(engine, engine) for engine in engines)],
            ["---", *["---:"] * (len(engines) + 2)]]
    for result in results:
        rows.append([result.name, f"{result.ratio():.1f}x" if result.ratio() else "failed", f"{result.goal:g}x",
                     *(markdown_cell(engine, result.runs.get(engine)) for engine in engines)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def markdown(sets: dict[str, list[Result]], conditions: str) -> str:
    return conditions + "\n" + "".join(f"\n## {name.capitalize()}\n\n{summary(results)}\n\n{markdown_table(results)}"
                                       for name, results in sets.items())


def chart(results: list[Result], conditions: str) -> str:
    """One bar for each query, from the best speed-up down. A failed query has none, and says so."""
    left, top, width, pitch = 130, 60, 760, 20
    bottom = top + pitch * len(results)
    longest = max(2, math.ceil(max(result.ratio() for result in results)))
    unit = (width - left - 60) / longest

    def label(x: float, y: float, text: str, style: str = "") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(text)}</text>'

    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 30}" width="{width}" '
             'font-family="sans-serif" font-size="12" fill="#1f2328">',
             '<rect width="100%" height="100%" fill="#fff"/>',
             label(12, 24, "Times as fast as the fastest of DuckDB, ClickHouse and Polars", 'font-size="16"'),
             label(12, 43, conditions, 'font-size="11" fill="#59636e"')]
    for number, result in enumerate(sorted(results, key=Result.ratio, reverse=True)):
        y, ratio = top + pitch * number, result.ratio()
        parts += [label(left - 8, y + 14, result.name, 'text-anchor="end"'),
                  f'<rect x="{left}" y="{y + 3}" width="{ratio * unit:.1f}" height="{pitch - 6}" '
                  f'fill="{"#2f7bbf" if ratio >= 1 else "#c9510c"}"/>',
                  label(left + max(ratio, 1) * unit + 6, y + 14, f"{ratio:.1f}x" if ratio else "failed")]
    parts += [f'<path d="M{left + unit:.1f} {top}V{bottom + 4}" stroke="#1f2328" stroke-dasharray="3"/>',
              label(left + unit, bottom + 18, "the fastest peer", 'text-anchor="middle"'), "</svg>\n"]
    return "\n".join(parts)
