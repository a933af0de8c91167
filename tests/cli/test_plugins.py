"""Plug-ins: the examples, the corners of the interface, and faulty libraries."""

import os
import shlex
import shutil
import subprocess
import unittest

from harness import ROOT, MrsqlTest

EXAMPLES = ROOT / "examples" / "plugins"
LOAD = "LOAD 'plugin.so'; "


class PluginTest(MrsqlTest):
    def build(self, *flags, source=ROOT / "tests" / "cli" / "probe_plugin.c"):
        compiler = shlex.split(os.environ.get("CC", "cc"))
        subprocess.run([*compiler, "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-shared", "-fPIC",
                        f"-I{ROOT / 'udf'}", *flags, "-o", self.folder / "plugin.so", source], check=True)

    def test_examples(self):
        self.build(source=EXAMPLES / "plugin.c")
        shutil.copy(EXAMPLES / "loans.csv", self.folder)
        self.assertEqual(self.mrsql(EXAMPLES / "scalar.sql").stdout, "3\t4111111111111112\n")
        self.assertEqual(self.mrsql(EXAMPLES / "aggregate.sql").stdout,
                         f"false\t{250000 / 35000}\ntrue\t{70000 / 15000}\n")
        self.assertEqual(self.mrsql(EXAMPLES / "table.sql").stdout,
                         "1\t1\t3334\n1\t2\t3333\n1\t3\t3333\n2\t1\t2500\n2\t2\t2500\n")
        self.mrsql(EXAMPLES / "partitioner.sql", "-o", "out/")
        self.assertEqual(self.files("out"), {"part-r-00000": "1\t4111111111111111\n3\t4111111111111112\n",
                                             "part-r-00001": "2\t5555555555554444\n",
                                             "part-r-00002": "4\t378282246310005\n", "_SUCCESS": ""})
        self.assertIn("luhn_valid: '12x' is not all digits", self.error(LOAD + "SELECT luhn_valid('12x')"))
        self.assertIn("instalments: the sum is negative", self.error(LOAD + "SELECT * FROM instalments(-1, 1)"))
        self.assertIn("each counted by its weight", self.query(LOAD + "SHOW FUNCTIONS"))

    def test_scalars(self):
        self.build()
        self.assertEqual(self.rows(LOAD + LOAD + """SELECT kind_of(n), kind_of(n::TEXT) IS NULL, as_date(n)
                                                    FROM (VALUES (1), (NULL)) t(n)"""),
                         [["an integer, and not a NULL", "true", "1970-01-02"], ["null", "true", ""]])
        self.assertIn("out of range for DATE", self.error(LOAD + "SELECT as_date(1 << 40)"))
        self.assertIn("give_up: the plug-in failed without saying why", self.error(LOAD + "SELECT give_up()"))

    def test_aggregate_is_combined_spilled_and_windowed(self):
        self.build()
        sql = """SELECT count(*), count_if(least = k + 5) FROM
                 (SELECT n % 60000 AS k, least_natural(n + 5) AS least FROM range(180000) t(n) GROUP BY k)"""
        self.assertEqual(self.rows(LOAD + sql, "-j", "4", "--memory", "1M"), [["60000", "60000"]])
        sql = "SELECT least_natural(n) OVER (ROWS 1 PRECEDING) FROM (VALUES (5), (9), (NULL), (NULL), (2)) t(n)"
        self.assertEqual(self.query(LOAD + sql), f"5\n5\n9\n{2**63 - 1}\n2\n")
        sql = "SELECT least_natural(DISTINCT n), least_natural(n) FILTER (WHERE n > 1) FROM range(3) t(n)"
        self.assertEqual(self.query(LOAD + sql), "0\t2\n")
        self.assertIn("-4 is negative", self.error(LOAD + "SELECT least_natural(n) FROM range(-4, 0) t(n)"))

    def test_table_function_yields_many_batches(self):
        self.build()
        sql = """SELECT n, count(*), count_if(starts_with(s, prefix)), sum(length(prefix))
                 FROM (VALUES (1, repeat('ab', 1500)), (2, NULL), (3, ''), (4, 'xy')) t(n, s), prefixes(s) GROUP BY n"""
        self.assertEqual(self.rows(LOAD + sql), [["1", "3000", "3000", "4501500"], ["4", "2", "2", "3"]])
        self.assertEqual(self.query(LOAD + "SELECT * FROM prefixes(repeat('z', 5000)) LIMIT 1"), "z\n")

    def test_faulty_plugins_are_refused(self):
        faults = {"-DVERSION=99": "is for version 99 of the interface",
                  "-Dmrsql_plugin=other": "does not define the symbol mrsql_plugin",
                  '-DTABLE_NAME="upper"': "a function that already exists",
                  '-DTABLE_NAME="as_date"': "is defined twice",
                  '-DTABLE_NAME="Two Words"': "needs a name of lower-case letters",
                  "-DSTATE_SIZE=0": "needs a `state_size`",
                  "-DPREFIX_TYPE=77": "unknown type"}
        for flag, message in faults.items():
            with self.subTest(flag):
                self.build(flag)
                self.assertIn(message, self.error(LOAD))

    def test_a_name_is_a_path_and_is_never_searched_for(self):
        self.assertRegex(self.error("LOAD 'libm.so.6'"), r"cannot load plug-in \./libm\.so\.6: .*No such file")


if __name__ == "__main__":
    unittest.main()
