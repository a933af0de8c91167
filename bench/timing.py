"""Times engines in turn, keeps each one's best run, and checks mrsql's answer."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from answers import first_difference
from engines import Command
from suite import Query, Result, Run, is_ours


class Failure(Exception):
    pass


def time_once(command: Command, folder: Path) -> Run:
    # GNU time gives the peak memory: a child of this process would report at least this process's own.
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        feeder = None
        if command.piped_file:
            feeder = subprocess.Popen(["cat", command.piped_file], cwd=folder, stdout=subprocess.PIPE)
        done = subprocess.run(["/usr/bin/time", "-f%M", "-o", usage.name, *command.argv], cwd=folder, text=True,
                              stdin=feeder.stdout if feeder else subprocess.DEVNULL, capture_output=True)
        seconds = time.perf_counter() - start
        if feeder and feeder.stdout:
            feeder.stdout.close()
            feeder.wait()
        if done.returncode:
            raise Failure(" ".join(done.stderr.split())[-200:] or f"exit status {done.returncode}")
        return Run(float(done.stdout.split()[-1]) if command.prints_time else seconds,
                   int(usage.read().split()[-1]) / 1024)


def contest(result: Result, engines: list[str], command_for: Callable[[str, Path], Command | None], query: Query,
            data: Path, runs: int) -> Result:
    """Fills in `result`. The engines start with mrsql, and then the one whose answer is the reference."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        for engine in engines * runs:
            folder = Path(scratch, engine)
            command = command_for(engine, folder)
            if not command or engine in result.faults:
                continue
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            try:
                run = time_once(command, data)
                result.runs[engine] = min(run, result.runs.get(engine, run), key=lambda r: r.seconds)
            except Failure as failure:
                result.faults[engine] = str(failure)
        for engine in filter(is_ours, result.runs):
            if wrong := first_difference(Path(scratch, engine), Path(scratch, engines[1]), query):
                result.faults[engine] = f"WRONG: {wrong}"
    result.runs = {engine: run for engine, run in result.runs.items() if engine not in result.faults}
    return result
