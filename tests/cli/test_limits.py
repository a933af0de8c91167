"""What lies within the stated limits works, and what lies beyond is refused, under a cap on memory."""

import resource

from harness import INSTRUMENTED, MrsqlTest

NESTINGS = {
    "parentheses": lambda depth: "SELECT " + "(" * depth + "1" + ")" * depth,
    "calls": lambda depth: "SELECT " + "abs(" * depth + "i" + ")" * depth + " FROM range(1, 2) t(i)",
    "negations": lambda depth: "SELECT " + "- " * depth + "i FROM range(1, 2) t(i)",
    "cases": lambda depth: "SELECT " + "CASE WHEN i = 1 THEN " * depth + "i" + " END" * depth +
                           " FROM range(1, 2) t(i)",
    "subqueries": lambda depth: "SELECT i FROM (" * depth + "SELECT 1 AS i" + ")" * depth,
    "scalar subqueries": lambda depth: "SELECT (" * depth + "SELECT 1" + ")" * depth,
    "views": lambda depth: "CREATE VIEW v0 AS SELECT 1;" +
                           "".join(f"CREATE VIEW v{i + 1} AS FROM v{i};" for i in range(depth)) + f"FROM v{depth}",
}


def small_machine():
    resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    if not INSTRUMENTED:
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


class LimitTest(MrsqlTest):
    def script(self, sql, *arguments, status=0):
        self.write("script.sql", sql)
        return self.mrsql("-j", "2", "script.sql", *arguments, status=status, preexec_fn=small_machine)

    def test_deep_sql_works(self):
        for name, nest in NESTINGS.items():
            with self.subTest(name):
                self.assertEqual(self.script(nest(990)).stdout, "1\n")

    def test_deeper_sql_is_refused(self):
        for name, nest in NESTINGS.items():
            with self.subTest(name):
                stderr = self.script(nest(1100 if name == "views" else 100000), status=1).stderr
                self.assertRegex(stderr, "1,?000")
                self.assertLess(len(stderr), 1000)

    def test_long_flat_lists_work(self):
        items = ", ".join(map(str, range(100000)))
        choices = " OR ".join(f"i = {n}" for n in range(10000))
        branches = " UNION ALL ".join(f"SELECT {n} AS n" for n in range(10000))
        sql = (f"SELECT count(*) FROM range(99990, 100010) t(i) WHERE i IN ({items});"
               f"SELECT count(*) FROM range(9990, 10010) t(i) WHERE {choices};"
               f"SELECT count(*), sum(n) FROM ({branches})")
        self.assertEqual(self.script(sql).stdout, "10\n10\n10000\t49995000\n")

    def test_columns(self):
        def write_table(width):
            self.write("wide.csv", ",".join(f"c{i}" for i in range(width)) + "\n" + ",".join("7" * width) + "\n")

        write_table(65536)
        self.assertEqual(self.script("FROM 'wide.csv'").stdout, "\t".join("7" * 65536) + "\n")
        write_table(65537)
        self.assertRegex(self.script("FROM 'wide.csv'", status=1).stderr, "65,?536")
        self.assertRegex(self.script("SELECT " + ", ".join("1" * 65537), status=1).stderr, "65,?536")

    def test_parts(self):
        for clause in ("i INTO 100001", "i"):
            done = self.script(f"SELECT i, 1 FROM range(100001) t(i) PARTITION BY {clause}", "-o", "out", status=1)
            self.assertRegex(done.stderr, "100,?000")
            self.assertEqual([path.name for path in self.folder.iterdir()], ["script.sql"])

    def test_hundreds_of_folders_keep_their_rows(self):
        for memory in ("1G", "64K"):
            self.script("SELECT i, i % 400 AS k FROM range(1200) t(i) PARTITION BY k", "-o", "out", "--memory", memory)
            files = self.files("out")
            self.assertEqual(len(files), 401)
            for k in range(400):
                self.assertEqual([int(line.split()[0]) for line in files[f"k={k}/part-r-00000"].splitlines()],
                                 [k, k + 400, k + 800])

    def test_an_endless_record_is_refused(self):
        self.assertRegex(self.script("SELECT count(*) FROM lines('/dev/zero')", status=1).stderr, "256 MiB|NUL")

    def test_more_files_than_may_be_open(self):
        self.script("FROM range(6000) t(i) PARTITION BY i INTO 600", "-o", "out", "--memory", "64K")
        self.assertEqual(len(self.files("out")), 601)
        self.assertEqual(self.script("SELECT count(*), sum(c1) FROM 'out'").stdout, "6000\t17997000\n")

    def test_the_default_budget_fits_a_cap_on_address_space(self):
        if INSTRUMENTED:
            self.skipTest("caps the address space")

        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))

        sql = "SELECT count(*) FROM (SELECT DISTINCT repeat('x', 500) || i FROM range(800000) t(i))"
        self.assertEqual(self.query(sql, "-j", "2", preexec_fn=cap), "800000\n")
