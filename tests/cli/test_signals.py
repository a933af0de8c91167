"""However a run ends, the destination is the old one or the new one, and nothing else is left."""

import os
import signal
import subprocess
import threading
from pathlib import Path

from harness import INSTRUMENTED, TIMEOUT, MrsqlTest

ENDLESS = "range(1000000000000000) t(i)"
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def with_default_signals():
    """A test runner that was started in the background passes SIGINT on as ignored."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)


def process_figure(process, file, name):
    lines = Path(f"/proc/{process.pid}/{file}").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name + ":"))


def cpu_ticks(process):
    return sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]))


class SignalTest(MrsqlTest):
    def start_busy(self, sql, *arguments):
        process = self.start("-e", "COPY (SELECT 1) TO '/dev/stderr'", "-e", sql, *arguments,
                             preexec_fn=with_default_signals)
        process.stderr.read(1)
        ticks = cpu_ticks(process)
        self.wait_until(lambda: process.poll() is not None or cpu_ticks(process) > ticks + 3)
        return process

    def assert_dies_of(self, process, number):
        process.send_signal(number)
        self.assertEqual(process.wait(TIMEOUT), -number)
        self.assertNotIn(b"error", process.stderr.read())

    def entries(self):
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*"))

    def test_a_stop_signal_leaves_the_old_output_and_nothing_else(self):
        self.write("out.tsv", "old\n")
        self.query("SELECT 1 AS i PARTITION BY i INTO 2", "-o", "parts")
        before = (self.entries(), self.files())
        runs = [(f"FROM {ENDLESS} WHERE i % 1000 = 0", "out.tsv"),
                (f"FROM {ENDLESS} WHERE i % 1000 = 0 PARTITION BY i INTO 3", "parts"),
                (f"FROM {ENDLESS} ORDER BY -i", "new.tsv")]
        for number in STOP_SIGNALS:
            for sql, path in runs:
                with self.subTest(signal=number, sql=sql):
                    process = self.start_busy(sql, "-o", path, "--memory", "8M", "--temp-dir", ".")
                    self.assert_dies_of(process, number)
                    self.assertEqual((self.entries(), self.files()), before)

    def test_sigkill_leaves_the_old_output_and_no_spill_file(self):
        self.write("out.tsv", "old\n")
        (self.folder / "spill").mkdir()
        for sql in (f"FROM {ENDLESS} WHERE i % 1000 = 0", f"FROM {ENDLESS} ORDER BY -i"):
            process = self.start_busy(sql, "-o", "out.tsv", "--memory", "1M", "--temp-dir", "spill")
            self.assert_dies_of(process, signal.SIGKILL)
            self.assertEqual((self.read("out.tsv"), self.files("spill")), ("old\n", {}))

    def test_a_signal_ends_a_wait_for_input(self):
        process = self.start("-e", "SELECT 1", "-e", "COPY (FROM stdin) TO 'out.tsv'")
        process.stdin.write(b"a,b\n1,2\n")
        process.stdout.readline()
        self.assert_dies_of(process, signal.SIGTERM)
        self.assertEqual(self.entries(), [])

    def test_a_signal_ends_a_wait_for_the_reader(self):
        process = self.start("-e", f"FROM {ENDLESS}")
        process.stdout.read(1)
        self.assert_dies_of(process, signal.SIGTERM)

    def test_an_ignored_signal_stays_ignored(self):
        process = self.start("-e", "SELECT 1", "-e", "SELECT sum(a) FROM stdin",
                             preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        process.stdout.readline()
        process.send_signal(signal.SIGHUP)
        self.assertEqual(process.communicate(b"a\n2\n3\n", TIMEOUT)[0], b"5\n")


class PipeTest(MrsqlTest):
    def close_after_one_line(self, sql):
        process = self.start("-e", sql)
        process.stdout.readline()
        process.stdout.close()
        return process.wait(TIMEOUT), process.stderr.read()

    def feed_forever(self, process, block):
        def feed():
            try:
                while True:
                    os.write(descriptor, block)
            except BrokenPipeError:
                os.close(descriptor)

        descriptor = os.dup(process.stdin.fileno())
        threading.Thread(target=feed, daemon=True).start()

    def test_a_closed_pipe_ends_the_run_quietly(self):
        self.assertEqual(self.close_after_one_line(f"FROM {ENDLESS}"), (0, b""))

    def test_it_is_noticed_without_writing(self):
        self.assertEqual(self.close_after_one_line(f"SELECT 1; SELECT sum(i) FROM {ENDLESS}"), (0, b""))

    def test_it_is_noticed_while_waiting_for_input(self):
        self.assertEqual(self.close_after_one_line("SELECT 1; FROM stdin"), (0, b""))

    def test_statements_that_never_ran_are_no_success(self):
        outcome = self.close_after_one_line(f"FROM {ENDLESS}; COPY (SELECT 1) TO 'out.tsv'")
        self.assertEqual(outcome, (-signal.SIGPIPE, b""))

    def test_a_file_is_written_though_nobody_reads_standard_output(self):
        process = self.start("-e", "SELECT sum(a) FROM stdin", "-o", "out.tsv")
        process.stdout.close()
        process.stdin.write(b"a\n2\n3\n")
        process.stdin.close()
        self.assertEqual((process.wait(TIMEOUT), self.files()), (0, {"out.tsv": "5\n"}))

    def test_a_limit_ends_an_endless_pipe(self):
        process = self.start("-e", "SELECT a FROM stdin AS t(a, b) LIMIT 2")
        self.feed_forever(process, b"1,x\n" * 1024)
        self.assertEqual((process.stdout.read(), process.wait(TIMEOUT)), (b"1\n1\n", 0))

    def test_rows_flow_when_a_pipe_pauses(self):
        process = self.start("-e", "SELECT a + 1 FROM stdin")
        process.stdin.write(b"a,b\n1,x\n")
        self.assertEqual(process.stdout.readline(), b"2\n")
        process.stdin.write(b"5,y\n")
        self.assertEqual(process.stdout.readline(), b"6\n")

    def test_a_filter_over_an_endless_pipe_takes_constant_memory(self):
        if INSTRUMENTED:
            self.skipTest("measures resident memory")
        process = self.start("-j", "2", "--memory", "64M", "-e", "SELECT * FROM stdin AS t(a, b) WHERE a > 0",
                             stdout=subprocess.DEVNULL)
        self.feed_forever(process, (b"1," + b"x" * 61 + b"\n") * 1024)
        self.wait_until(lambda: process_figure(process, "io", "rchar") > 500 << 20)
        self.assertLess(process_figure(process, "status", "VmHWM"), 96 << 10)

    def test_a_slow_reader_holds_the_query_back(self):
        if INSTRUMENTED:
            self.skipTest("measures resident memory")
        process = self.start("-j", "2", "--memory", "64M", "-e", f"SELECT i, i + 1 FROM {ENDLESS}")
        received = 0
        while received < 200 << 20:
            received += len(process.stdout.read(4096))
            self.assertIsNone(process.poll())
        self.assertLess(process_figure(process, "status", "VmHWM"), 96 << 10)
