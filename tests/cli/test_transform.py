"""TRANSFORM as a process: volume, failure and cleaning up."""

import signal
import unittest
from pathlib import Path

from harness import TIMEOUT, MrsqlTest


def through(command, rows=3):
    return f"SELECT TRANSFORM(n) USING '{command}' AS (x) FROM range({rows}) t(n)"


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class TransformTest(MrsqlTest):
    def test_far_more_than_a_pipe_holds(self):
        for command, lines in (("cat", 400000), ("tac", 400000), ("sed p", 800000), ("tee /dev/stderr", 400000)):
            with self.subTest(command):
                sql = f"SELECT count(*), max(x::BIGINT) FROM ({through(command, 400000)})"
                self.assertEqual(self.rows(sql), [[str(lines), "399999"]])

    def test_command_writes_a_lot_before_it_reads(self):
        sql = f"SELECT count(*) FROM ({through('seq 300000; cat', 300000)})"
        self.assertEqual(self.query(sql, "-j", "1"), "600000\n")

    def test_command_may_ignore_its_input(self):
        self.assertEqual(self.query(through("echo done", 1000000), "-j", "1"), "done\n")

    def test_small_splits_share_a_process(self):
        self.write("t.csv", "n\n" + "".join(f"{n}\n" for n in range(2000)))
        sql = "SELECT count(*), sum(x::BIGINT) FROM (SELECT TRANSFORM(n) USING 'wc -l' AS (x) FROM 't.csv')"
        [[processes, lines]] = self.rows(sql, "-j", "2", "--split-size", "50")
        self.assertEqual(lines, "2000")
        self.assertLessEqual(int(processes), 8)

    def test_reducer_sees_each_key_together(self):
        sql = """SELECT count(*), count(DISTINCT k) FROM (SELECT TRANSFORM(k) USING 'uniq' AS (k)
                 FROM (SELECT n % 1000 AS k FROM range(200000) t(n) CLUSTER BY k))"""
        self.assertEqual(self.rows(sql, "-j", "4", "--memory", "1M"), [["1000", "1000"]])

    def test_failure_gives_status_and_the_end_of_stderr(self):
        message = self.error(through("seq 100000 >&2; echo no such model >&2; exit 3"))
        self.assertRegex(message, r"(?s)failed with status 3: .*no such model")
        self.assertIn("killed by signal 9", self.error(through("kill -9 $$")))

    def test_failure_leaves_no_output(self):
        self.error(through("cat; exit 1"), "-o", "out.tsv")
        self.assertEqual(self.files(), {})

    def test_stderr_of_a_success_is_a_note_without_hadoop_reports(self):
        done = self.mrsql("-e", through("echo reporter:counter:a,b,1 >&2; echo careful >&2; cat"))
        self.assertEqual(done.stdout, "0\n1\n2\n")
        self.assertIn("careful", done.stderr)
        self.assertNotIn("reporter", done.stderr)

    def test_command_inherits_no_descriptor_and_a_default_sigpipe(self):
        self.write("t.csv", "n\n1\n")
        self.write("probe.sh", "yes | head -1; ls -l /proc/$$/fd | grep -c -e t.csv -e out.tsv; true")
        done = self.mrsql("-e", "SELECT TRANSFORM(n) USING 'sh probe.sh' AS (x) FROM 't.csv'", "-o", "out.tsv")
        self.assertEqual((self.read("out.tsv"), done.stderr), ("y\n0\n", ""))

    def test_interrupt_ends_every_process_of_the_command(self):
        process = self.start("-e", through("sleep 1000 & echo $! > pid.new; mv pid.new pid; wait"))
        self.wait_until((self.folder / "pid").exists)
        process.send_signal(signal.SIGTERM)
        self.assertNotEqual(process.wait(TIMEOUT), 0)
        self.wait_until(lambda: not is_running(int(self.read("pid"))))

    def test_error_further_on_ends_the_command(self):
        self.assertIn("'y'", self.error(f"SELECT x::BIGINT FROM ({through('echo $$ > pid; exec yes')})"))
        self.assertFalse(is_running(int(self.read("pid"))))

    def test_limit_ends_an_endless_command(self):
        self.assertEqual(self.query(f"SELECT x FROM ({through('yes')}) LIMIT 2"), "y\ny\n")


if __name__ == "__main__":
    unittest.main()
