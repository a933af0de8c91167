"""Random tables come back as they were written, and faults are placed alike, however a file is split and read."""

import gzip
import json
import os
import random

from harness import INSTRUMENTED, MrsqlTest, instruction_sets

WORDS = ["a", "bc", "fifteen letters", "sixteen  letters", "中文", "é", ",", ";", "||", '"', "\n", "\r\n", "\\"]
SPLITTINGS = [["-j", 1], ["-j", 3, "--split-size", 37], ["-j", 2, "--split-size", 4099]]


def random_row(rng, number):
    text = "w" + "".join(rng.choices(WORDS, k=rng.randrange(4)))
    amount = rng.choice([None, rng.randrange(-99, 99), rng.randrange(-2**63, 2**63)])
    return {"id": number, "text": rng.choice([None, text, text]), "n": amount, "x": rng.uniform(-1e3, 1e3)}


class RandomLayout:
    def __init__(self, rng):
        self.rng = rng
        self.delimiter = rng.choice([",", ";", "\t", "||"])
        self.escape = rng.choice('""\\')
        self.line_ends = rng.choice([["\n"], ["\r\n"], ["\r"], ["\n"] * 50 + ["\r\n", "\n\n"]])
        self.quotes_all = rng.random() < 0.3
        self.ending = self.delimiter if rng.random() < 0.2 else ""

    def field(self, value):
        text = "" if value is None else str(value)
        if not self.quotes_all and not any(c in text for c in '\r\n"' + self.delimiter):
            return text
        if self.escape == "\\":
            text = text.replace("\\", "\\\\")
        return '"' + text.replace('"', self.escape + '"') + '"'

    def text_of(self, rows):
        lines = (self.delimiter.join(map(self.field, row.values())) + self.ending for row in rows)
        header = self.delimiter.join(rows[0])
        return "".join(line + self.rng.choice(self.line_ends) for line in [header, *lines])

    def table(self, path):
        return f"read_csv('{path}', delim = '{self.delimiter}', escape = '{self.escape}', header = true)"


class RoundTripTest(MrsqlTest):
    def test_random_tables_in_random_layouts(self):
        sets = instruction_sets()
        for seed in range(24):
            rng = random.Random(seed)
            rows = [random_row(rng, number) for number in range(rng.choice([30, 300, 2500]))]
            layout = RandomLayout(rng)
            text = layout.text_of(rows).encode()
            self.write("t.csv", gzip.compress(text, 1) if seed % 4 == 0 else text)
            options = ["-j", rng.choice([1, 3]), "--split-size", rng.choice([13, 200, 5000, 1 << 20])]
            with self.subTest(seed=seed):
                output = self.query(f"SELECT * FROM {layout.table('t.csv')} WHERE id % 7 <> 3", "-O", "jsonl",
                                    "--simd", sets[seed % len(sets)], *options)
                self.assertEqual([json.loads(line) for line in output.split("\n")[:-1]],
                                 [row for row in rows if row["id"] % 7 != 3])

    def test_a_quoted_field_that_looks_like_rows_is_one_field(self):
        inner = "".join(f"{i},inner\n" for i in range(2000))
        self.write("t.csv", "id,body\n" + "".join(f"{i},plain\n" * 50 + f'{i},"{inner}"\n' for i in range(5)))
        for options in SPLITTINGS:
            self.assertEqual(self.rows("SELECT count(*), sum(id) FROM 't.csv'", *options), [["255", "510"]])
            self.assertEqual(self.query("SELECT id FROM 't.csv' WHERE body <> 'plain'", *options), "0\n1\n2\n3\n4\n")

    def test_wide_rows_and_records_longer_than_a_piece(self):
        names = [f"c{i}" for i in range(3000)]
        rows = [[str(row + i) for i in range(3000)] for row in range(40)]
        rows[20][1] = "x" * 5_000_000
        self.write("t.csv", "".join(",".join(row) + "\n" for row in [names, *rows]))
        self.assertEqual(self.rows("SELECT count(*), sum(c2999), max(length(c1::TEXT)) FROM 't.csv'"),
                         [["40", str(40 * 2999 + 780), "5000000"]])

    def test_small_plain_and_compressed_files_keep_their_order(self):
        for i in range(90):
            text = "".join(["k,v\n"] + [f"{i},{j}\n" for j in range(5000 if i == 70 else i % 4)]).encode()
            self.write(f"d/{i:02}.csv", gzip.compress(text, 1) if i % 5 == 0 else text)
        expected = [[str(i), "2"] for i in range(90) if i % 4]
        for options in SPLITTINGS:
            self.assertEqual(self.rows("SELECT k, line_number FROM 'd' WHERE v = 0", *options), expected)
            self.assertEqual(self.query("SELECT count(*) FROM 'd' WHERE k = 70", *options), "5000\n")


class FaultTest(MrsqlTest):
    def write_with(self, replaced):
        """Row i starts on line 2 * i + 2."""
        lines = (replaced.get(i, f'{i},"two\r\nlines"').encode(errors="surrogateescape") for i in range(30000))
        text = b"id,note\n" + b"".join(line + b"\n" for line in lines)
        self.write("t.csv", text)
        self.write("t.csv.gz", gzip.compress(text, 1))

    def test_the_first_fault_is_reported_with_its_line(self):
        self.write_with({25000: '1,"caf\udce9\n"', 25001: '1,"a\nb",c'})
        for options in SPLITTINGS:
            for path in ("t.csv", "t.csv.gz"):
                message = self.error(f"SELECT count(*) FROM '{path}'", *options)
                self.assertIn(f"'{path}' line 50002: column \"note\" is not valid UTF-8: caf\\xE9", message)

    def test_skipped_rows_are_counted_and_placed(self):
        self.write_with({i: '1,"a\nb",c' for i in range(20000, 30000, 1000)})
        for options in SPLITTINGS:
            done = self.mrsql("--on-error", "skip", "-e", "SELECT count(*) FROM 't.csv'", *options)
            self.assertEqual(done.stdout, "29990\n")
            self.assertIn("skipped 10 bad rows (20 lines): 't.csv' line 40002, 42002, 44002, 46002, 48002, ...",
                          done.stderr)

    def test_hive_repairs_are_counted(self):
        self.write("t/part", "1,2\n3\n4\n5,6,7\nx,8\n")
        sql = ("CREATE EXTERNAL TABLE t (a INT, b INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION 't';"
               "SELECT sum(a), count(b) FROM t")
        done = self.mrsql("-e", sql)
        self.assertEqual(done.stdout, "13\t3\n")
        for report in ("padded 2 short rows with NULL: 't/part' line 2, 3", "cut 1 long row: 't/part' line 4",
                       "read 1 bad value as NULL: 't/part' line 5"):
            self.assertIn(report, done.stderr)

    def test_a_record_over_the_limit_is_refused(self):
        if INSTRUMENTED:
            self.skipTest("too slow")
        path = self.write("t.txt", "short\n" * 500_000)
        os.truncate(path, 300 << 20)
        self.assertIn("line 500001: the record is longer than the limit of 256 MiB",
                      self.error("SELECT count(*) FROM lines('t.txt')"))

    def change_mid_run(self, change):
        """The second file changes while the first, a pipe, is being read."""
        path = self.write("b.csv", "n\n" + "1\n" * 400_000)
        process = self.start("-j", 1, "-e", "SELECT n FROM read_csv(['-', 'b.csv'])")
        process.stdin.write(b"n\n2\n")
        self.assertEqual(process.stdout.readline(), b"2\n")
        change(path)
        _, message = process.communicate()
        self.assertEqual(process.returncode, 1)
        return message.decode()

    def test_a_file_cut_mid_run_is_an_error(self):
        self.assertRegex(self.change_mid_run(lambda path: os.truncate(path, 1000)), "'b.csv' was cut short")

    def test_a_file_replaced_mid_run_is_an_error(self):
        other = self.write("other", "n\n" + "3\n" * 400_000)
        self.assertRegex(self.change_mid_run(other.replace), "'b.csv' was replaced")
