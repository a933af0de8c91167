"""Fails the first, second, ... nth allocation or I/O call of a run. Each such run gives the right answer, or
one clear error with status 1 and the old output untouched."""

import gzip
import itertools
import resource
import shutil
import signal

from harness import MrsqlTest, obeying_permissions, without_excerpt

ROWS = "k,name,n\n" + "".join(f"{i % 5},name {i * 7 % 50} of some length,{i}\n" for i in range(200))
SPILLING = ["--memory", "1K", "--split-size", "2K", "--temp-dir", "."]
RUNS = {
    "filter": ["-e", "SELECT name FROM 'in.csv' WHERE n > 5", "-o", "old.tsv"],
    "compressed": ["-e", "SELECT k, sum(n) FROM 'in.csv.gz' GROUP BY k", "-o", "new.csv.zst"],
    "pipe": ["-e", "SELECT count(DISTINCT name) FROM stdin"],
    "job folder": ["-e", "FROM 'in.csv' PARTITION BY k INTO 2 ORDER BY name", "-o", "parts"],
    "value folders": ["-e", "SELECT n, k % 2 AS odd FROM 'in.csv' PARTITION BY odd", "-o", "tree"],
    "spilled sort": ["-e", "FROM 'in.csv' ORDER BY name", *SPILLING],
    "spilled join": ["-e", "SELECT a.k, max(b.name) FROM 'in.csv' a JOIN 'in.csv' b USING (n) GROUP BY 1",
                     *SPILLING],
    "stored window": ["-e", "CREATE TABLE t AS SELECT rank() OVER (PARTITION BY k ORDER BY name) AS r "
                      "FROM 'in.csv'; SELECT max(r) FROM t", *SPILLING],
}
# A run that survives this many faults in a row has made fewer calls than that.
SURVIVALS = 5
# Beyond this many calls, only a sample of them is failed.
EVERY_CALL_UP_TO = 120


def call_numbers():
    number = 1
    while True:
        yield number
        number += 1 if number < EVERY_CALL_UP_TO else number // 25


class FaultTest(MrsqlTest):
    def lay_out(self):
        shutil.rmtree(self.folder)
        self.write("in.csv", ROWS)
        self.write("in.csv.gz", gzip.compress(ROWS.encode(), mtime=0))
        for name in ("old.tsv", "parts/part-r-00000"):
            self.write(name, "old\n")
        self.write("parts/_SUCCESS", "")

    def state(self):
        return self.files(), sorted(self.folder.rglob("*"))

    def run_afresh(self, arguments, env):
        self.lay_out()
        return self.mrsql("-q", "-j", "2", *arguments, stdin=ROWS, env=env, status=None)

    def sweep(self, variable, arguments):
        self.lay_out()
        before = self.state()
        answer = self.run_afresh(arguments, {})
        self.assertEqual(answer.returncode, 0, answer.stderr)
        after = self.state()
        outcomes = []
        for number in itertools.takewhile(lambda _: outcomes[-SURVIVALS:] != [0] * SURVIVALS, call_numbers()):
            done = self.run_afresh(arguments, {variable: str(number)})
            context = f"{variable}={number}: {done.stderr}"
            outcomes.append(done.returncode)
            if done.returncode == 0:
                self.assertEqual((done.stdout, self.state()), (answer.stdout, after), context)
                continue
            self.assertEqual(done.returncode, 1, context)
            self.assertRegex(without_excerpt(done.stderr),
                             r"\Amrsql: error: .*(out of memory|Input/output error).*\n(hint: .*\n)?\Z", context)
            self.assertTrue(answer.stdout.startswith(done.stdout), context)
            self.assertIn(self.state(), (before, after), context)
        self.assertIn(1, outcomes)

    def test_each_allocation_may_fail(self):
        for name, arguments in RUNS.items():
            with self.subTest(name):
                self.sweep("MRSQL_FAIL_ALLOC", arguments)

    def test_each_io_call_may_fail(self):
        for name, arguments in RUNS.items():
            with self.subTest(name):
                self.sweep("MRSQL_FAIL_IO", arguments)

    def sweep_signal(self, number, arguments):
        """The states that the signal leaves at each I/O call, the one before and the one after a whole run."""
        self.lay_out()
        before, states = self.state(), []
        for call in call_numbers():
            done = self.run_afresh(arguments, {"MRSQL_FAIL_IO": str(call), "MRSQL_FAIL_SIGNAL": str(number.value)})
            if done.returncode == 0:
                self.assertTrue(states)
                return states, (before, self.state())
            self.assertEqual((done.returncode, done.stderr), (-number, ""))
            states.append(self.state())

    def test_a_stop_signal_may_come_at_each_io_call(self):
        for name, arguments in RUNS.items():
            with self.subTest(name):
                states, whole = self.sweep_signal(signal.SIGTERM, arguments)
                self.assertEqual([state for state in states if state not in whole], [])

    def test_a_kill_may_come_at_each_io_call(self):
        def visible(state):
            return {name: text for name, text in state[0].items() if not name.startswith(".")}

        for name, arguments in RUNS.items():
            with self.subTest(name):
                states, whole = self.sweep_signal(signal.SIGKILL, arguments)
                for state in states:
                    self.assertIn(visible(state), list(map(visible, whole)))
                    self.assertTrue("-o" in arguments or state == whole[0])

    def test_an_unreadable_file_is_an_error(self):
        self.lay_out()
        for name in ("in.csv", "parts/part-r-00000"):
            (self.folder / name).chmod(0)
        for table, named in (("in.csv", "in.csv"), ("parts", "parts/part-r-00000")):
            self.assertRegex(self.error(f"FROM '{table}'", preexec_fn=obeying_permissions),
                             f"'{named}': Permission denied")

    def test_a_full_device_is_an_error(self):
        self.assertIn("No space left", self.error("SELECT 1", "-o", "/dev/full"))
        with open("/dev/full", "wb") as full:
            process = self.start("-e", "SELECT 1", stdout=full)
        self.assertIn(b"No space left", process.communicate()[1])
        self.assertEqual(process.returncode, 1)

    def test_a_file_size_limit_is_an_error(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000))

        self.write("old.tsv", "old\n")
        for arguments in (["-o", "old.tsv"], ["--memory", "64K", "--temp-dir", "."]):
            message = self.error("FROM range(300000) t(i) ORDER BY -i", *arguments, preexec_fn=limit)
            self.assertIn("File too large", message)
            self.assertEqual(self.files(), {"old.tsv": "old\n"})

    def test_a_missing_temporary_folder_is_named(self):
        message = self.error("FROM range(300000) t(i) ORDER BY -i", "--memory", "64K", env={"TMPDIR": "absent"})
        self.assertRegex(message, "(?s)'absent'.*--temp-dir")
