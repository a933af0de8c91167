"""The C half of the cluster engines, on a mock that needs no Java. `make test-cluster` runs the real ones."""

import os
import re
import stat

from cluster_cases import ClusterTest, EngineCases, engine_options
from harness import ROOT

MOCK = ROOT / "tests" / "cluster" / "mock"


class MockEngineTest(EngineCases, ClusterTest):
    engine = ["--engine", "hadoop"]
    environment = {"HADOOP_HOME": str(MOCK), "MRSQL_JAR": os.devnull}

    def remote_root(self):
        return f"mock://host{self.folder}/", []

    def passes(self):
        """The kind of each job that the engine was given, with its tasks and reducers."""
        passes = re.findall(r"(?m)^mrsql job \d+ of \d+: (.*)$", self.log.read_text())
        self.log.unlink()
        return passes

    def test_a_job_is_one_pass_unless_it_needs_bounds(self):
        self.write_sales()
        self.compare("SELECT shop, count(*) FROM 'sales.csv' GROUP BY shop", "--split-size", "60K")
        self.assertEqual(self.passes(), ["map and reduce 3 1"])
        self.compare("FROM 'sales.csv' ORDER BY price", "--split-size", "60K", keys=engine_options("reducers=5"))
        self.assertRegex(", ".join(self.passes()), r"^map 3 0, reduce \d 5$")
        self.compare("SET reducers = 2; SELECT 1 FROM 'sales.csv' a FULL JOIN 'sales.csv' USING (id)")
        self.assertEqual(self.passes(), ["map and reduce 2 2"])
        self.compare("DESCRIBE 'sales.csv'; SELECT 1")
        self.assertEqual(self.passes(), [])

    def test_bounds_share_the_rows_out(self):
        for key in ("range", "range * 7919 % 100003"):
            done = self.submit("--stats", "--split-size", "40K", *engine_options("reducers=4"), "-e",
                               f"SELECT count(*) FROM (SELECT DISTINCT {key} FROM range(100000))")
            self.assertEqual(done.stdout, "100000\n")
            self.assertNotIn("One reducer got", done.stderr)

    def test_a_limit_reads_few_splits(self):
        self.compare("FROM range(1000000000000) LIMIT 3")
        self.assertEqual(self.passes(), ["map 4 0"])

    def test_a_query_that_needs_a_first_answer_is_refused(self):
        done = self.submit("-e", "FROM range(9) LIMIT (SELECT 2)", status=1)
        self.assertIn("on a cluster, LIMIT must be written out", done.stderr)

    def test_a_split_that_guessed_wrongly_runs_again(self):
        impostor = '"' + "1,inside\n" * 700 + '"'
        self.write("t.csv", "n,text\n" + "".join(f"{n},{'a' if n % 300 != 299 else impostor}\n" for n in range(2000)))
        self.compare("SELECT count(*), sum(n) FROM 't.csv'", "--split-size", "3K")
        self.assertEqual([kind.split()[-2:] for kind in self.passes()][2:], [["1", "0"]] * 4)

    def test_a_late_type_plans_again(self):
        self.write("t.csv", "n\n" + "".join(f"{'x' if n == 77777 else n}\n" for n in range(90000)))
        self.assertEqual(self.compare("SELECT max(n::TEXT), count(n) FROM 't.csv'").stdout, "x\t90000\n")
        self.assertEqual(len(self.passes()), 2)

    def test_pipes_are_read_by_the_submitter(self):
        text = "k,v\n" + "".join(f"{n % 5},{n}\n" for n in range(3000))
        self.compare("SELECT k, sum(v) FROM stdin JOIN range(4) ON k = range WHERE v > 9 GROUP BY k", stdin=text)
        self.compare("SELECT v + 1 FROM stdin LIMIT 2 OFFSET 1500", stdin=text)

    def test_tasks_know_what_earlier_statements_defined(self):
        self.write("pets.csv", "name,legs\nrex,4\npolly,2\n")
        self.compare("""
            CREATE FUNCTION f(x) AS x + 1;
            CREATE TABLE t AS SELECT name, f(legs) AS n FROM pets;
            CREATE OR REPLACE FUNCTION f(x) AS x * $by::INT;
            INSERT INTO t SELECT name, f(legs) FROM pets;
            CREATE TABLE stamp AS SELECT now() AS at FROM range(3000);
            SET header = false;
            SELECT *, (SELECT count(DISTINCT at) FROM stamp), (SELECT count(*) FROM 'pets.csv') FROM t""",
                     "pets.csv", "-D", "by=10", "--split-size", "1K")

    def test_an_error_in_a_task_points_into_the_script(self):
        done = self.compare("SELECT 1;\nSELECT (range || 'x')::INT FROM range(3)", status=1)
        self.assertIn("^", done.stderr)
        done = self.compare("SELECT TRANSFORM(range) USING 'echo oops >&2; exit 3' FROM range(3)", status=1)
        self.assertIn("oops", done.stderr)

    def test_null_and_empty_text_share_a_folder(self):
        self.compare("""COPY (SELECT range, CASE WHEN range < 300 THEN '' WHEN range < 600 THEN 'a' END AS k
                              FROM range(900) PARTITION BY k) TO 'out'""", keys=engine_options("reducers=4"))
        self.assertEqual(len(self.written()), 4)

    def test_replacing_keeps_the_rule_and_the_permissions(self):
        sql = "SELECT range AS k, 1 FROM range({}) PARTITION BY k"
        self.submit("-o", "out", "-e", sql.format(3))
        (self.folder / "out").chmod(0o750)
        before = self.written()
        refused = self.submit("-o", "out", "-e", sql.format(2), status=1)
        self.assertIn("does not write its partition 'k=2/'", refused.stderr)
        self.assertEqual(self.written(), before)
        self.submit("-o", f"file://{self.folder}/out", "--overwrite", "-e", sql.format(2))
        self.assertEqual(sorted(os.listdir(self.folder / "out")), ["_SUCCESS", "k=0", "k=1"])
        self.assertEqual(stat.S_IMODE((self.folder / "out").stat().st_mode), 0o750)

    def test_other_files_are_shipped_on_request(self):
        self.write("run.sh", "cat lib/word.txt\n")
        self.write("lib/word.txt", "shipped\n")
        keys = engine_options(f"staging={self.remote_root()[0]}staging")
        sql = "SELECT TRANSFORM(range) USING 'cat >/dev/null; sh run.sh' AS (word) FROM range(1)"
        self.assertIn("word.txt", self.submit(*keys, "-e", sql, status=1).stderr)
        self.assertEqual(self.submit(*keys, *engine_options("files=lib/word.txt"), "-e", sql).stdout, "shipped\n")

    def test_what_is_missing_is_named(self):
        def message(*arguments, status=1, **env):
            return self.mrsql(*arguments, "--temp-dir", self.temporary, "-e", "SELECT 1", status=status,
                              env={**self.environment, **env}).stderr

        self.assertIn("make cluster", message(*self.engine, MRSQL_JAR="missing.jar"))
        self.assertIn("hadoop on PATH, or in $HADOOP_HOME/bin", message(*self.engine, HADOOP_HOME="nowhere", PATH="."))
        self.assertIn("spark-submit on PATH", message("--engine", "spark", SPARK_HOME="nowhere", PATH="."))
        self.write("broken/bin/hadoop", "#!/bin/sh\necho 'JAVA_HOME is not set' >&2\nexit 1\n").chmod(0o755)
        self.assertIn("has ended: JAVA_HOME is not set", message(*self.engine, HADOOP_HOME="broken"))
        self.assertIn("JAVA_HOME is not set", message(*self.engine, HADOOP_HOME="nowhere", PATH="broken/bin"))
        self.assertIn('Did you mean "staging"?', message(*self.engine, *engine_options("stagin=x"), status=2))
        self.assertIn("from 1 to 4096", message(*self.engine, *engine_options("reducers=0"), status=2))
        self.assertEqual(os.listdir(self.temporary), [])
