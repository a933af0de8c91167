"""Results as terminal lines, Markdown tables and an SVG chart."""

import math
import os
import platform
import re
import statistics
from html import escape
from pathlib import Path

from suite import Result

NAMES = {"duckdb": "DuckDB", "clickhouse": "ClickHouse", "polars": "Polars"}


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, {memory:.0f} GiB"


def heading(title: str, engines: list[str]) -> str:
    return f"\n{title + ': s, peak MB':26}" + "".join(f"{engine:>15}" for engine in engines) + "  speed-up (goal)"


def line(result: Result, engines: list[str]) -> str:
    runs = [result.runs.get(engine) for engine in engines]
    cells = "".join(f"{run.seconds:9.3f}{run.megabytes:6.0f}" if run else f"{'-':>15}" for run in runs)
    faults = "".join(f"\n    {engine}: {fault}" for engine, fault in result.faults.items())
    return f"{result.name:26}{cells}{result.ratio():9.2f}x ({result.goal:g}){faults}"


def summary(results: list[Result]) -> str:
    ratios = [result.ratio() for result in results if result.ratio()]
    misses = ", ".join(miss for result in results for miss in result.misses()) or "none"
    mean = statistics.geometric_mean(ratios) if ratios else 0
    return f"{len(ratios)} of {len(results)} right; geometric mean {mean:.2f}x; under goal: {misses}."


def markdown_table(results: list[Result]) -> str:
    engines = list(dict.fromkeys(["mrsql", *(engine for result in results for engine in result.runs)]))
    rows = [["Query", *(NAMES.get(engine, engine) for engine in engines), "Speed-up", "Goal"],
            ["---", *["---:"] * (len(engines) + 2)]]
    for result in results:
        runs = [result.runs.get(engine) for engine in engines]
        rows.append([result.name, *(f"{run.seconds:.3f} s, {run.megabytes:.0f} MB" if run else "" for run in runs),
                     f"{result.ratio():.1f}x" if result.ratio() else "failed", f"{result.goal:g}x"])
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
