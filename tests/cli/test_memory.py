"""Each operator keeps to a budget far below the size of its rows, and gives the bytes that it gives in memory."""

import hashlib
import re
import subprocess
import tempfile
from pathlib import Path

from harness import INSTRUMENTED, MRSQL, TIMEOUT, MrsqlTest, run_mrsql

ROWS, BUDGET_MIB = (60_000, 2) if INSTRUMENTED else (800_000, 16)
# Half as much again as the budget, and the program itself.
MOST_RESIDENT_KIB = (BUDGET_MIB * 3 // 2 + 8) << 10
TABLE = f"""SELECT i AS id, i * 7919 % 100 AS few, 'a key longer than a word ' || i * 104729 % {ROWS // 2} AS name,
                   i * 15485863 % 1000003 AS n, CASE WHEN i % 9 = 0 THEN i ELSE 0 END AS hot
            FROM range({ROWS}) t(i)"""


class MemoryTest(MrsqlTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="mrsql-test-")
        cls.addClassCleanup(scratch.cleanup)
        cls.table = Path(scratch.name, "t.csv")
        run_mrsql(["-e", TABLE, "-o", cls.table], scratch.name).check_returncode()

    def measure(self, sql, *options):
        """The lines of the answer, the bytes spilled, and the peak resident size in KiB."""
        command = ["/usr/bin/time", "-f%M", MRSQL, "-j", "2", "--stats", "--temp-dir", ".", *options, "-e", sql]
        done = subprocess.run([*command, self.table], input=self.table.read_bytes() if "stdin" in sql else b"",
                              cwd=self.folder, capture_output=True, timeout=TIMEOUT)
        report = done.stderr.decode()
        self.assertEqual((done.returncode, self.files()), (0, {}), report)
        spilled = sum(int(n.replace(",", "")) for n in re.findall(r"Spilled bytes +([\d,]+)", report))
        return done.stdout.splitlines(), spilled, int(report.split()[-1])

    def check(self, sql, order=list, must_spill=True):
        def digest(lines):
            return len(lines), hashlib.sha256(b"\n".join(order(lines))).hexdigest()

        expected, spilled, _ = self.measure(sql, "--memory", "2G")
        self.assertTrue(expected and not spilled)
        lines, spilled, peak = self.measure(sql, "--memory", f"{BUDGET_MIB}M")
        self.assertEqual(digest(lines), digest(expected))
        self.assertTrue(spilled or not must_spill)
        if not INSTRUMENTED:
            self.assertLess(peak, MOST_RESIDENT_KIB)

    def test_sort(self):
        self.check("FROM t ORDER BY name DESC")

    def test_sort_by_one_hot_key(self):
        self.check("FROM t ORDER BY hot")

    def test_sort_under_a_large_limit(self):
        self.check(f"FROM t ORDER BY n, id LIMIT {ROWS - 1}")

    def test_group_by(self):
        self.check("SELECT name, few, count(*), sum(n), min(name || id), first(id) FROM t GROUP BY ALL")

    def test_distinct(self):
        self.check("SELECT DISTINCT name, n FROM t")

    def test_count_distinct(self):
        self.check("SELECT count(DISTINCT name || few), count(DISTINCT n) FROM t")

    def test_set_operation(self):
        self.check("SELECT name, n FROM t EXCEPT SELECT name, n FROM t WHERE few = 3")

    def test_median(self):
        self.check("SELECT few, median(n), median(id), quantile_disc(name, 0.9) FROM t GROUP BY few")

    def test_median_of_one_group(self):
        self.check("SELECT median(n) FROM t")
        self.check("SELECT quantile_disc(name, 0.9) FROM t")

    def test_mode(self):
        self.check("SELECT mode(name) FROM t")

    def test_group_concat(self):
        self.check("SELECT n % 1000, group_concat(name), list(id) FROM t GROUP BY 1")

    def test_window(self):
        self.check("SELECT name, rank() OVER (PARTITION BY few ORDER BY n) FROM t")

    def test_window_over_one_partition(self):
        self.check("SELECT id, lag(name, 5000) OVER w, sum(n) OVER w FROM t WINDOW w AS (ORDER BY n, id)")

    def test_join(self):
        self.check("SELECT a.name, b.name FROM t a JOIN t b ON a.id = b.n", sorted)

    def test_join_on_one_hot_key(self):
        self.check("SELECT a.name, b.name FROM t a FULL JOIN t b ON a.hot = b.id", sorted)

    def test_a_broadcast_side_that_turns_out_large(self):
        self.check(f"""SELECT a.id, b.name FROM t a JOIN
                       (SELECT i * 1000 + unnest(range(1000)) AS id, repeat('x', 50) || i AS name
                        FROM range({ROWS // 1000}) r(i)) b ON a.n = b.id""", sorted)

    def test_shared_cte(self):
        self.check("WITH c AS MATERIALIZED (SELECT id, upper(name) AS name FROM t) FROM c UNION ALL FROM c")

    def test_stored_table(self):
        self.check("CREATE TABLE kept AS FROM t; FROM kept")

    def test_pipe_read_twice(self):
        self.check("SELECT name FROM stdin WHERE n > (SELECT avg(n) FROM stdin)", must_spill=False)

    def test_median_of_a_pipe_longer_than_is_usually_kept(self):
        rows = "n,filler\n" + "".join(f"{n},{'x' * 1000}\n" for n in range(120_001))
        self.assertEqual(self.query("SELECT median(n) FROM stdin", "--memory", "1M", stdin=rows), "60000.0\n")

    def test_value_folders(self):
        self.check("FROM t PARTITION BY few")
