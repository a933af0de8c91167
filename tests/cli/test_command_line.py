"""Arguments, scripts, messages and exit statuses."""

import json
import os
import re
import subprocess

from harness import MRSQL, ROOT, MrsqlTest


class ScriptTest(MrsqlTest):
    def test_statements_run_in_the_order_given(self):
        self.write("b.txt", "SELECT 2")
        self.write("c.sql", "SELECT 3; SELECT 4;")
        done = self.mrsql("-e", "SELECT 1", "-f", "b.txt", "c.sql", "-e", "SELECT 5")
        self.assertEqual((done.stdout, done.stderr), ("1\n2\n3\n4\n5\n", ""))

    def test_the_first_error_stops_the_run(self):
        done = self.mrsql("-e", "SELECT 1; SELECT nothing; SELECT 3", "-e", "SELECT 4", status=1)
        self.assertEqual(done.stdout, "1\n")

    def test_a_missing_script_is_found_before_anything_runs(self):
        done = self.mrsql("-e", "SELECT 1", "absent.sql", status=1)
        self.assertEqual(done.stdout, "")
        self.assertIn("absent.sql", done.stderr)

    def test_sql_comes_from_standard_input(self):
        self.write("scores.csv", "n\n4\n5\n")
        self.assertEqual(self.mrsql("scores.csv", stdin="\ufeffSELECT sum(n)\r\nFROM scores;\r\n").stdout, "9\n")

    def test_standard_input_is_not_both_script_and_table(self):
        self.assertIn("read as the script", self.mrsql(stdin="SELECT count(*) FROM stdin", status=1).stderr)

    def test_an_executable_script_takes_arguments(self):
        self.write("report", f"#!{MRSQL}\nSELECT $who;\n").chmod(0o755)
        done = subprocess.run(["./report", "-D", "who=Ann"], cwd=self.folder, capture_output=True, check=True)
        self.assertEqual(done.stdout, b"Ann\n")

    def test_a_script_must_be_text(self):
        self.write("wide.sql", "SELECT 1".encode("utf-16"))
        self.assertIn("NUL byte", self.mrsql("wide.sql", status=1).stderr)
        self.assertIn("NUL byte", self.mrsql("-f", "/dev/zero", status=1).stderr)

    def test_data_may_follow_a_double_dash(self):
        self.write("-n.csv", "n\n7\n")
        self.assertEqual(self.mrsql("-e", 'SELECT n FROM "-n"', "--", "-n.csv").stdout, "7\n")

    def test_each_script_has_its_own_dialect(self):
        self.write("old.hql", "SELECT 2^3")
        done = self.mrsql("old.hql", "-e", "SELECT 2^3 = 8")
        self.assertEqual(done.stdout, "1\ntrue\n")
        self.assertRegex(done.stderr, r"^mrsql: note: old.hql is read as Hive.*\n$")

    def test_hive_is_known_by_its_words(self):
        sql = 'SELECT x FROM (SELECT 1) t LATERAL VIEW explode(split("a", " ")) w AS x'
        self.assertIn("LATERAL VIEW", self.mrsql("-e", sql).stderr)
        self.assertEqual(self.mrsql("-q", "-e", sql).stderr, "")
        self.assertEqual(self.mrsql("--dialect", "hive", "-e", sql).stderr, "")
        self.assertEqual(self.mrsql("-e", "SELECT 'LATERAL VIEW'").stderr, "")

    def test_a_stated_dialect_wins(self):
        self.write("old.hql", "SELECT 2^3 = 8")
        self.assertEqual(self.mrsql("--dialect", "mrsql", "old.hql").stdout, "true\n")


class UsageTest(MrsqlTest):
    def test_wrong_usage_is_status_2_and_runs_nothing(self):
        cases = {
            ("--thraeds", "2"): "Did you mean --threads",
            ("-Z",): "unknown option -Z",
            ("--memory",): "--memory needs a value",
            ("--stats=yes",): "--stats takes no value",
            ("-j", "0"): "from 1 to 1024",
            ("-j", "2x"): "'2x'",
            ("--memory", "12Q"): "a size",
            ("--memory", "99999999T"): "a size",
            ("--split-size", "0"): "a size",
            ("--skip", "-1"): "a number of lines",
            ("-O", "xml"): "markdown",
            ("-d", ""): "--delimiter",
            ("-o", ""): "a path",
            ("-D", "name"): "NAME=VALUE",
            ("-D", b"name=\xff".decode(errors="surrogateescape")): "UTF-8",
            ("--on-error", "ignore"): "fail or skip",
            ("--simd", "mmx"): "this CPU",
            ("--dialect", "oracle"): "mrsql or hive",
            ("--engine", "flink"): "local, hadoop or spark",
            ("--engine-option", "a=b"): "local engine",
        }
        for arguments, expected in cases.items():
            with self.subTest(arguments):
                done = self.mrsql("-e", "SELECT 1", *arguments, status=2)
                self.assertEqual(done.stdout, "")
                self.assertIn(expected, done.stderr)

    def test_sql_without_e_is_not_taken_for_a_file(self):
        self.assertIn("put -e before it", self.mrsql("select 1", status=2).stderr)

    def test_version(self):
        self.assertRegex(self.mrsql("--version").stdout, r"^mrsql \d+\.\d+\.\d+\n$")

    def test_help_fits_a_terminal(self):
        lines = self.mrsql("--help").stdout.splitlines()
        self.assertLessEqual(len(lines), 60)
        self.assertLessEqual(max(map(len, lines)), 80)

    def test_every_option_is_documented_and_completed(self):
        table = (ROOT / "cli/options.c").read_text().partition("option_rows[] = {")[2].partition("\n};")[0]
        names = re.findall(r'^    \{ "([a-z-]+)"', table, re.M)
        self.assertGreater(len(names), 20)
        pages = {name: (ROOT / name).read_text().replace("\\-", "-")
                 for name in ("docs/command-line.md", "packaging/mrsql.1", "packaging/completion.zsh")}
        pages["--help"] = self.mrsql("--help").stdout
        for page, text in pages.items():
            self.assertEqual([name for name in names if not re.search(f"--{name}(?![a-z-])", text)], [], page)

    def test_bash_completes_options_and_their_values(self):
        def complete(word, previous):
            script = '. "$0"; _mrsql "$@"; echo "${COMPREPLY[*]}"'
            command = ["bash", "-c", script, ROOT / "packaging/completion.bash", MRSQL, word, previous]
            return set(subprocess.check_output(command, text=True).split())

        self.assertEqual(complete("--me", "mrsql"), {"--merge", "--memory"})
        self.assertEqual(complete("js", "-O"), {"json", "jsonl"})


class MessageTest(MrsqlTest):
    def test_an_error_shows_its_place(self):
        self.write("bad.sql", "SELECT 1;\r\nSELECT '数',\tcty\r\nFROM (SELECT 1 AS city);\r\n")
        self.assertEqual(self.mrsql("bad.sql", status=1).stderr.splitlines(), [
            'mrsql: error: column "cty" does not exist',
            "  --> bad.sql:2:13",
            "   2 | SELECT '数', cty",
            "     |              ^^^",
            'hint: Did you mean "city"?',
        ])

    def test_an_error_in_a_view_points_into_the_script_that_made_it(self):
        self.write("view.sql", "CREATE VIEW v AS SELECT CAST(x AS INT) FROM (VALUES ('a')) t(x)")
        self.assertIn("--> view.sql:1:", self.error("FROM v", "view.sql"))

    def test_a_long_line_is_cut_around_the_fault(self):
        stderr = self.mrsql("-e", "SELECT " + "'é', " * 500 + "oops" + ", 'é'" * 500, status=1).stderr
        excerpt, carets = stderr.splitlines()[1:3]
        self.assertLess(len(excerpt), 200)
        self.assertEqual(excerpt.index("oops"), carets.index("^^^^"))

    def test_an_error_at_the_end_has_a_caret(self):
        self.assertRegex(self.mrsql("-e", "SELECT 1 +", status=1).stderr, r"\| SELECT 1 \+\n +\| +\^")

    def test_control_characters_never_reach_the_terminal(self):
        self.write("in.csv", "a\n\x1b[2J\x07\x9b\n")
        self.write("\x1b[2J.sql", "SELECT \"\x1b]0;title\x07\"")
        for arguments in (["-e", "SELECT CAST(a AS INT) FROM 'in.csv'"], ["\x1b[2J.sql"], ["--\x1b[2J"],
                          ["-e", "FROM 'no\x1b[2Jfile'"], ["-e", "EXPLAIN SELECT a || '\x1b[2J' FROM 'in.csv'"],
                          ["-e", "SELECT 1, '\x9b' AS k PARTITION BY k", "-o", "out\x1b[2J"]):
            with self.subTest(arguments):
                done = self.mrsql(*arguments, status=None)
                self.assertRegex(done.stdout + done.stderr, r"\A[^\x00-\x09\x0b-\x1f\x7f-\x9f]+\Z")

    def test_stats_count_each_stage(self):
        self.write("in.csv", "k\n" + "".join(f"{i % 3}\n" for i in range(30)))
        done = self.mrsql("--stats", "-e", "SELECT k, count(*) FROM 'in.csv' WHERE k > 0 GROUP BY k")
        self.assertEqual(done.stdout, "1\t10\n2\t10\n")
        for counter in ("Map input records +30", "Map output records +20", "Reduce input groups +2"):
            self.assertRegex(done.stderr, counter + "\n")
        self.assertNotIn("hint", done.stderr)

    def test_stats_point_out_one_busy_reducer(self):
        sql = "SELECT TRANSFORM(i) USING 'wc -l' FROM (FROM range(300000) t(i) DISTRIBUTE BY {})"
        skewed, even = (self.mrsql("--stats", "-j", "4", "-e", sql.format(key)).stderr
                        for key in ("greatest(i, 270000)", "i % 1000"))
        self.assertRegex(skewed, r"hint: One reducer got 9\d%")
        self.assertNotIn("hint", even)

    def test_explain_runs_nothing_unless_it_analyzes(self):
        self.mrsql("-e", "EXPLAIN SELECT CAST('x' || i AS INT) FROM range(3) t(i)", "-o", "out.tsv")
        self.error("EXPLAIN ANALYZE SELECT CAST('x' || i AS INT) FROM range(3) t(i)")
        self.assertTrue(json.loads(self.query("EXPLAIN (FORMAT json) SELECT 1")))
        self.assertEqual(self.files(), {})


class OutputTest(MrsqlTest):
    def test_a_second_result_is_refused_before_the_first_is_written(self):
        self.write("out.tsv", "old\n")
        for scripts in (["-e", "SELECT 1; SELECT 2"], ["-e", "SELECT 1", "-e", "SET threads = 1; SELECT 2"]):
            self.assertIn("COPY", self.mrsql(*scripts, "-o", "out.tsv", status=2).stderr)
            self.assertEqual(self.files(), {"out.tsv": "old\n"})

    def test_other_statements_may_surround_the_one_result(self):
        sql = "CREATE TABLE t AS SELECT 1 AS a; SELECT a FROM t; COPY (SELECT 2 AS b) TO 'side.csv'"
        self.mrsql("-e", sql, "-o", "out.tsv")
        self.assertEqual(self.files(), {"out.tsv": "1\n", "side.csv": "b\n2\n"})

    def test_an_unused_output_is_mentioned(self):
        self.assertIn("nothing was written", self.mrsql("-e", "CREATE VIEW v AS SELECT 1", "-o", "out").stderr)

    def test_a_dash_is_standard_output(self):
        self.assertEqual(self.query("SELECT 1", "-o", "-"), "1\n")

    def test_a_job_folder_is_summarised(self):
        sql = "SELECT i, ageband(i) AS band FROM range(25) t(i) PARTITION BY band INTO 3"
        self.assertEqual(self.mrsql("-e", sql, "-o", "out").stderr.splitlines(), [
            "out: 25 rows in 3 parts",
            "  21  part-r-00000  0-20",
            "   4  part-r-00001  21-30",
            "   0  part-r-00002  31~",
        ])
        self.assertEqual(self.mrsql("-q", "-e", sql, "-o", "out").stderr, "")

    def test_the_summary_names_the_values_of_every_form(self):
        forms = {
            "'v' || i % 2 INTO 3": ["v0", "v1", ""],
            "lpad(i::TEXT, 4, '0') INTO 2": ["0000 to 1499", "1500 to 2999"],
            "i % 2, i < 0 INTO 2": ["0, false", "1, false"],
            "i > 5 INTO 2": ["false", "true"],
            "RANGE(i) BOUNDS (7)": ["<= 7", "> 7"],
            "ageband(i) INTO 2": ["0-20, 21-30", "31~"],
        }
        for form, labels in forms.items():
            lines = self.mrsql("-e", f"FROM range(3000) t(i) PARTITION BY {form}", "-o", "out").stderr.splitlines()
            self.assertEqual([re.sub(r".*part-r-\d+ *", "", line) for line in lines[1:]], labels, form)

    def test_a_long_summary_is_cut(self):
        stderr = self.mrsql("-e", "FROM range(2000) t(i) PARTITION BY i INTO 50", "-o", "out").stderr
        self.assertRegex(stderr, r"^out: 2,000 rows in 50 parts\n(.*\n){12}  and 38 more\n$")

    def test_a_closed_standard_output_is_an_error_and_harms_no_file(self):
        self.write("in.csv", "a\n1\n")
        self.assertIn("standard output", self.error("FROM 'in.csv'", preexec_fn=lambda: os.close(1)))
        self.assertEqual(self.files(), {"in.csv": "a\n1\n"})
