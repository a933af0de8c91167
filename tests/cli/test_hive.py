"""What Hive scripts write, and what they are told."""

import random

from harness import MrsqlTest

HIVE = ("--dialect", "hive")


class HiveTest(MrsqlTest):
    def parts(self, folder):
        return {name: text for name, text in self.files(folder).items() if not name.endswith("_SUCCESS")}

    def test_a_directory_holds_hives_text(self):
        self.query("INSERT OVERWRITE LOCAL DIRECTORY 'plain' SELECT 1, NULL, array('a', 'b'), ''", *HIVE)
        self.assertEqual(list(self.parts("plain").values()), ["1\x01\\N\x01a\x02b\x01\n"])
        self.query("INSERT OVERWRITE DIRECTORY 'tabs' ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' "
                   "COLLECTION ITEMS TERMINATED BY ',' NULL DEFINED AS '-' SELECT '\"', NULL, array(1, 2)")
        self.assertEqual(self.files("tabs"), {"_SUCCESS": "", "part-r-00000": '"\t-\t1,2\n'})

    def test_reducers_count_the_parts(self):
        self.query("SET mapreduce.job.reduces=3; INSERT OVERWRITE DIRECTORY 'out' "
                   "SELECT n FROM range(5) t(n) DISTRIBUTE BY n SORT BY n DESC", *HIVE)
        self.assertEqual([text for _, text in sorted(self.parts("out").items())], ["3\n0\n", "4\n1\n", "2\n"])

    def test_insert_touches_only_its_partition_of_a_location(self):
        self.write("t/d=old/000000_0", "kept\n")
        table = "CREATE EXTERNAL TABLE t (s STRING) PARTITIONED BY (d STRING) LOCATION 't';"
        self.query(table + "INSERT OVERWRITE TABLE t PARTITION (d='a/b') SELECT 'lost'")
        self.query(table + "INSERT OVERWRITE TABLE t PARTITION (d='a/b') SELECT 'first'")
        self.query(table + "INSERT INTO t PARTITION (d='a/b') SELECT 'second'")
        self.query(table + "INSERT INTO t PARTITION (d='old') SELECT 'added'")
        self.assertEqual(self.query(table + "SELECT * FROM t"), "first\ta/b\nsecond\ta/b\nkept\told\nadded\told\n")
        self.assertEqual(len(self.parts("t/d=a%2Fb")), 2)

    def test_insert_never_drops_files_that_it_did_not_write(self):
        self.write("t/d=old/000000_0", "kept\n")
        table = "CREATE EXTERNAL TABLE t (s STRING) PARTITIONED BY (d STRING) LOCATION 't';"
        for insert in ("OVERWRITE TABLE t PARTITION (d='old') SELECT 'x'", "OVERWRITE TABLE t SELECT 'x', 'new'",
                       "INTO t SELECT 'x', 'new'"):
            self.error(table + "INSERT " + insert)
            self.assertEqual(self.files(), {"t/d=old/000000_0": "kept\n"})

    def test_dynamic_partitions_follow_static_ones(self):
        sql = """CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (y INT, m INT) LOCATION 't';
                 INSERT OVERWRITE TABLE t PARTITION (y=1, m) SELECT n, n % 2 FROM range(3) r(n);
                 INSERT INTO t PARTITION (y=2, m) SELECT 7, 7;
                 SELECT * FROM t"""
        self.assertEqual(self.query(sql), "0\t1\t0\n2\t1\t0\n1\t1\t1\n7\t2\t7\n")

    def test_insert_refuses_a_table_that_has_loaded_files(self):
        self.write("more.txt", "a\n")
        self.assertIn("all the table's files lie there", self.error(
            "CREATE EXTERNAL TABLE t (s STRING) LOCATION 't'; LOAD DATA INPATH 'more.txt' INTO TABLE t;"
            "INSERT OVERWRITE TABLE t SELECT 'x'"))

    def test_load_data_and_drop_leave_the_file(self):
        self.write("in.txt", "a\n")
        sql = f"CREATE TABLE t (s STRING); LOAD DATA INPATH 'file://{self.folder}/in.txt' INTO TABLE t;"
        self.assertEqual(self.query(sql + "FROM t; DROP TABLE t"), "a\n")
        self.assertEqual(self.files(), {"in.txt": "a\n"})

    def test_repairs_are_counted_and_reported(self):
        self.write("t/rows", "1,2\n3\n4,5,6\n7,8,9\nx,1\n")
        done = self.mrsql("-e", "CREATE TABLE t (a INT, b INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' "
                                "LOCATION 't'; SELECT sum(a), sum(b) FROM t")
        self.assertEqual(done.stdout, "15\t16\n")
        for report in (r"\b1 .*(short|padded)", r"\b2 .*(long|cut)", r"\b1 .*NULL"):
            self.assertRegex(done.stderr, report)

    def test_a_delimiter_that_ends_the_row_cuts_nothing(self):
        self.write("t/rows", "1|a|\n" * 9000 + "2|\n")
        done = self.mrsql(*HIVE, "-e", "CREATE TABLE t (n INT, s STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' "
                          "LOCATION 't'; SELECT sum(n), count(s) FROM t")
        self.assertEqual((done.stdout, done.stderr), ("9002\t9001\n", ""))

    def test_a_variable_is_never_parsed_as_sql(self):
        def run(value, sql):
            return self.mrsql(*HIVE, "--hivevar", "v=" + value, "-e", sql, status=None)

        self.assertEqual(run("it's; --", "SELECT '<${v}>'").stdout, "<it's; -->\n")
        self.assertEqual(run("-2", "SELECT 1 -${v}").stdout, "3\n")
        self.assertIn("not one number or name", run("1; SELECT 2", "SELECT ${v}").stderr)

    def test_transform_is_given_lists_as_json(self):
        self.assertEqual(self.query("SELECT TRANSFORM(array('a', 'b'), NULL) USING 'tr \"\\t\" :' AS x", *HIVE),
                         '["a","b"]:\\N\n')

    def test_simple_patterns_split_as_any_other_does(self):
        draw = random.Random(5)
        lines = ["".join(draw.choices("ab1  \t,;|.^]-\\\\é語", k=draw.randrange(40))) for _ in range(300)]
        self.write("in.txt", "\n".join(lines) + "\n")
        for pattern in (" ", " +", r"\|", ", ", "é", "é+", "]", r"\s", r"\s+", r"\W", r"\W+", r"\S+", r"\d", "[,;]",
                        "[^a-z]+", "[^a]", r"[\]\\-]+", "[é ]", r"[^\s\S]", ".", "^", "a|b", r"\t", r"\b", "a++"):
            sql = ("SELECT count(*) FROM lines('in.txt') WHERE regexp_split_to_array(line, $p) = "
                   "regexp_split_to_array(line, '(?:' || $p || ')')")
            self.assertEqual(self.query(sql, "-D", "p=" + pattern), "300\n", pattern)
        self.assertNotIn("regexp", self.query(r"EXPLAIN SELECT split(line, '\\s+') FROM lines('in.txt')", *HIVE))
