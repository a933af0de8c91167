"""What the process tests share: the binary under test, and a test case that runs it in an empty folder.

    class PipeTest(MrsqlTest):
        def test_reads_a_pipe(self):
            self.assertEqual(self.query("SELECT a FROM stdin", stdin="a\\n1\\n"), "1\\n")

Run one file with `tests/run_cli.py tests/cli/test_NAME.py`.
"""

import ctypes
import os
import re
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MRSQL = str(Path(os.environ.get("MRSQL", ROOT / "mrsql")).resolve())
# Sanitizers and emulators need far more memory and address space than the program does.
INSTRUMENTED = bool(os.environ.get("MRSQL_INSTRUMENTED"))
# Only ends a test that hangs; nothing here measures time.
TIMEOUT = 300

# A sanitizer's report must not pass for mrsql's own status 1.
for _name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
    os.environ.setdefault(_name, "exitcode=99:halt_on_error=1:allocator_may_return_null=1")
os.environ["TSAN_OPTIONS"] += ":atexit_sleep_ms=0"  # Else each process that leaves a thread waits for a second.
os.environ.setdefault("LSAN_OPTIONS", f"suppressions={ROOT}/tests/library-leaks.txt:print_suppressions=0")
# A runner that was started in the background would pass SIGINT on as ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)


def instruction_sets():
    """The values of --simd that this CPU accepts, the best last."""
    def accepted(name):
        command = [MRSQL, "--simd", name, "-e", ""]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0

    return [name for name in ("scalar", "neon", "avx2", "avx512") if accepted(name)]


def obeying_permissions():
    """A preexec_fn that takes from root its right to read and write any file."""
    drop_capability, dac_override, dac_read_search = 24, 1, 2
    for capability in (dac_override, dac_read_search):
        ctypes.CDLL(None).prctl(drop_capability, ctypes.c_ulong(capability))


def without_excerpt(stderr):
    """Drops the quoted SQL from a message, so that a pattern cannot match the query itself."""
    return re.sub(r"(?m)^ +\d* \|.*\n", "", stderr)


def as_bytes(content):
    return content.encode(errors="surrogateescape") if isinstance(content, str) else content


def as_text(content):
    return content.decode(errors="surrogateescape")


def run_mrsql(arguments, folder, stdin=b"", env=None, **options):
    """Runs mrsql to its end. The result's stdout and stderr are text, with line ends untouched."""
    done = subprocess.run([MRSQL, *map(str, arguments)], cwd=folder, input=as_bytes(stdin), timeout=TIMEOUT,
                          capture_output=True, env={**os.environ, **(env or {})}, **options)
    done.stdout, done.stderr = as_text(done.stdout), as_text(done.stderr)
    return done


class MrsqlTest(unittest.TestCase):
    """Each test starts in its own empty folder, `self.folder`."""

    maxDiff = 4000

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="mrsql-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        """Writes text or bytes to a file, making its folders, and returns its path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        return path

    def read(self, name):
        return as_text((self.folder / name).read_bytes())

    def files(self, name="."):
        """Every file below a folder, hidden ones too, as {relative path: text}."""
        top = self.folder / name
        return {str(p.relative_to(top)): as_text(p.read_bytes()) for p in top.rglob("*") if p.is_file()}

    def mrsql(self, *arguments, status=0, **options):
        """Runs mrsql and checks its exit status, unless `status` is None. Takes stdin= and env=."""
        done = run_mrsql(arguments, self.folder, **options)
        if status is not None:
            self.assertEqual(done.returncode, status, f"mrsql {str(arguments)[:500]}\n{done.stderr}")
        return done

    def query(self, sql, *arguments, **options):
        """The standard output of SQL that must succeed."""
        return self.mrsql(*arguments, "-e", sql, **options).stdout

    def rows(self, sql, *arguments, **options):
        """The same, split at line ends and tabs."""
        return [line.split("\t") for line in self.query(sql, *arguments, **options).split("\n")[:-1]]

    def error(self, sql, *arguments, **options):
        """The message, less the quoted SQL, of SQL that must fail with status 1."""
        return without_excerpt(self.mrsql(*arguments, "-e", sql, status=1, **options).stderr)

    def start(self, *arguments, **options):
        """Starts mrsql on three binary pipes. It is killed, if need be, when the test ends."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen([MRSQL, *map(str, arguments)], cwd=self.folder, bufsize=0,
                                   **{**pipes, **options})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            self.assertLess(time.monotonic(), deadline, "the awaited condition never held")
            time.sleep(0.005)
