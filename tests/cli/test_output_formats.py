"""Each output format's bytes, and that other programs read back what was meant."""

import bz2
import csv
import fcntl
import gzip
import io
import json
import lzma
import os
import pty
import random
import struct
import termios

from harness import MrsqlTest, instruction_sets

ODD_PIECES = ["\t", "\n", "\r", '"', ",", "\\", "\\N", "|", " ", "é", "数", "\x1b", "\x00", "x" * 14, "y" * 16]
LONG_RESULT = "SELECT range AS n, 'row ' || range * 7919 AS label FROM range(100000)"
LONG_TSV = "".join(f"{n}\trow {n * 7919}\n" for n in range(100000))


def tsv_field(text):
    quoted = any(c in text for c in "\t\r\n") or text.startswith('"') or text == "\\N"
    return '"' + text.replace('"', '""') + '"' if quoted else text


class DelimitedTest(MrsqlTest):
    def test_csv_tells_null_from_empty_text(self):
        sql = """SELECT NULL AS a, '' AS "b,c", '\\N' AS d, 'say "hi"' AS e, [1, 2] AS f"""
        self.assertEqual(self.query(sql, "-O", "csv"), 'a,"b,c",d,e,f\n,"","\\N","say ""hi""","[1, 2]"\n')

    def test_header_defaults(self):
        sql = "SELECT 1 AS a WHERE false"
        self.assertEqual(self.query(sql), "")
        self.assertEqual(self.query(sql, "-H"), "a\n")
        self.assertEqual(self.query(sql, "-O", "csv"), "a\n")
        self.assertEqual(self.query(sql, "-O", "csv", "--no-print-header"), "")

    def test_a_delimiter_inside_any_type_is_quoted(self):
        for delimiter, expected in [(".", '"1.5".2020-01-02.a|\n'), ("-", '1.5-"2020-01-02"-a|\n'),
                                    ("||", '1.5||2020-01-02||"a|"\n')]:
            self.query("COPY (SELECT 1.5, DATE '2020-01-02', 'a|') TO 'out.csv' "
                       f"(HEADER false, DELIMITER '{delimiter}')")
            self.assertEqual(self.read("out.csv"), expected)

    def test_excel_text_is_never_a_formula(self):
        sql = """SELECT '=1+1' AS "@a", ' -2' AS b, -2 AS c, 'x;=1' AS d, '＋1' AS e, 'plain' AS f"""
        self.assertEqual(self.query(sql, "-O", "excel"),
                         '\ufeff"\'@a",b,c,d,e,f\r\n"\'=1+1","\' -2",-2,"x;=1","\'＋1",plain\r\n')

    def test_excel_guards_long_text_under_any_delimiter(self):
        filler = "x" * 20
        texts = [f"={filler}", f"{filler};=1", f"{filler},=1", f"{filler}\t=1", f"é{filler}"]
        for delimiter in ",;|":
            self.query(f"COPY (SELECT unnest({texts!r})) TO 'out' (FORMAT excel, DELIMITER '{delimiter}')"
                       .replace("\\t", "\t"))
            self.assertEqual(self.read("out").split("\r\n")[1:-1],
                             [f"\"'{texts[0]}\"", *(f'"{text}"' for text in texts[1:4]), texts[4]])

    def test_excel_guards_text_from_a_file_but_not_its_numbers(self):
        self.write("in.csv", "name,amount\n=cmd(),-5\nbob,-7\n")
        self.assertEqual(self.query("SELECT * FROM 'in.csv'", "-O", "excel"),
                         '\ufeffname,amount\r\n"\'=cmd()",-5\r\nbob,-7\r\n')

    def test_hive_text_refuses_what_would_shift_a_row(self):
        start = "INSERT OVERWRITE DIRECTORY 'out' SELECT "
        self.query(start + "'a\"b', NULL, '', split('x,y', ',')", "--dialect", "hive")
        self.assertEqual(sorted(self.files("out").values()), ["", 'a"b\x01\\N\x01\x01x\x02y\n'])
        self.assertRegex(self.error(start + "'a\\nb' AS v", "--dialect", "hive"), 'column "v" holds')

    def test_random_text_reads_back(self):
        chance = random.Random(1)

        def text(odds):
            return "".join(chance.choice(ODD_PIECES if chance.random() < odds else "abc")
                           for _ in range(chance.randrange(1, 6)))

        # Rare odd values test the screen that clears a whole column; common ones test the escapes.
        rows = [[text(0.0005), text(0.01), text(0.5)] for _ in range(5000)]
        alphabet = sorted(set("".join(ODD_PIECES) + "abc"))
        letters = "".join(chr(ord("A") + i) for i in range(len(alphabet)))
        disguise = str.maketrans("".join(alphabet), letters)
        self.write("in.csv", "".join(",".join("_" + v.translate(disguise) for v in row) + "\n" for row in rows))
        codes = " || ".join(f"chr({ord(c)})" for c in alphabet)
        items = ", ".join(f"translate(substr({c}, 2), '{letters}', {codes}) AS {c}" for c in "abc")
        sql = f"SELECT {items} FROM 'in.csv' AS t(a, b, c)"

        for simd in instruction_sets():
            self.assertEqual(self.query(sql, "--simd", simd),
                             "".join("\t".join(map(tsv_field, row)) + "\n" for row in rows))
        written = self.query(sql, "-O", "csv", "--no-print-header").replace("\0", "<NUL>")
        self.assertEqual(list(csv.reader(io.StringIO(written, newline=""))),
                         [[v.replace("\0", "<NUL>") for v in row] for row in rows])
        objects = [dict(zip("abc", row)) for row in rows]
        self.assertEqual(json.loads(self.query(sql, "-O", "json", "--split-size", "999")), objects)
        self.assertEqual([json.loads(line) for line in self.query(sql, "-O", "jsonl").split("\n")[:-1]], objects)
        self.assertNotRegex(self.query(sql, "-O", "table"), "[\0\t\r\x1b]")


class DoubleTest(MrsqlTest):
    def test_the_fewest_digits_that_read_back(self):
        pick = random.Random(1)
        values = [struct.unpack("d", pick.randbytes(8))[0] for _ in range(2000)]
        values += [round(pick.random() * 10.0 ** pick.randint(-7, 18), pick.randint(-3, 20)) for _ in range(4000)]
        values += [-1.5 * 10.0 ** power for power in range(-323, 308)] + [5e-324, 0.0, -0.0, -float("inf")]
        lines = "".join(f"{value!r}\n" for value in values)
        for printed in ("line::DOUBLE", "trim([line::DOUBLE]::TEXT, '[]')"):
            self.assertEqual(self.query(f"SELECT {printed} FROM lines('-')", stdin=lines), lines)


class JsonTest(MrsqlTest):
    def test_every_type(self):
        sql = """SELECT 1 AS a, 1.50 AS b, 'nan'::DOUBLE AS c, true AS d, NULL::TEXT AS e, DATE '2020-01-02' AS f,
                 [['x"', NULL], []] AS g, [DATE '2020-01-02'] AS h, '' AS "i\"\"" """
        self.assertEqual(self.query(sql, "-O", "jsonl"),
                         '{"a":1,"b":1.50,"c":"NaN","d":true,"e":null,"f":"2020-01-02",'
                         '"g":[["x\\"",null],[]],"h":["2020-01-02"],"i\\"":""}\n')

    def test_repeated_names_lose_no_value(self):
        self.assertEqual(list(json.loads(self.query("SELECT 1 AS a, 2 AS a, 3 AS a_1", "-O", "jsonl")).values()),
                         [1, 2, 3])

    def test_no_rows(self):
        self.assertEqual(json.loads(self.query("SELECT 1 WHERE false", "-O", "json")), [])
        self.assertEqual(self.query("SELECT 1 WHERE false", "-O", "jsonl"), "")


class MarkdownTest(MrsqlTest):
    def test_text_cannot_become_markup(self):
        sql = "SELECT 1 AS row_id, '<b>a|*b*' || chr(10) || '[c](d) _e_' AS \"x|y\", NULL::TEXT AS z"
        self.assertEqual(self.query(sql, "-O", "markdown"),
                         "| row_id | x\\|y | z |\n| ---: | --- | --- |\n"
                         "| 1 | \\<b\\>a\\|\\*b\\*<br>\\[c\\](d) \\_e\\_ |  |\n")


class TableTest(MrsqlTest):
    def on_terminal(self, sql, columns=80):
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        process = self.start("-e", sql, stdout=theirs)
        os.close(theirs)
        shown = b""
        try:
            while more := os.read(ours, 65536):
                shown += more
        except OSError:  # How Linux ends a terminal's output.
            pass
        os.close(ours)
        self.assertEqual(process.wait(), 0)
        return shown.decode().splitlines()

    def test_aligns_by_display_width_and_escapes_controls(self):
        sql = "SELECT * FROM (VALUES ('数据', 5), ('a' || chr(27) || chr(8238), 1234), (NULL, NULL)) AS t(name, n)"
        self.assertEqual(self.query(sql, "-O", "table"),
                         "┌─────────────┬──────┐\n"
                         "│ name        │    n │\n"
                         "├─────────────┼──────┤\n"
                         "│ 数据        │    5 │\n"
                         "│ a\\x1B\\u202E │ 1234 │\n"
                         "│ NULL        │ NULL │\n"
                         "└─────────────┴──────┘\n")

    def test_a_pipe_gets_every_row_whatever_the_memory(self):
        drawn = self.query(LONG_RESULT, "-O", "table", "--memory", "16M")
        rows = ["\t".join(cell.strip() for cell in line.split("│")[1:3]) + "\n" for line in drawn.splitlines()[3:-1]]
        self.assertTrue("".join(rows) == LONG_TSV)
        self.assertEqual(len({len(line) for line in drawn.splitlines()}), 1)

    def test_a_terminal_gets_both_ends_of_a_long_result(self):
        lines = self.on_terminal(LONG_RESULT)
        self.assertEqual([line.split()[1] for line in lines[3:-2]],
                         [*map(str, range(20)), "…", *map(str, range(99980, 100000))])
        self.assertIn("100000 rows, 40 shown", lines[-1])

    def test_a_terminal_cuts_wide_text_but_not_numbers(self):
        lines = self.on_terminal("SELECT repeat('ab', 99) AS t, 12345678901234567890123456.5 AS n", columns=60)
        self.assertEqual({len(line) for line in lines}, {60})
        self.assertIn("… │ 12345678901234567890123456.5 │", lines[3])


class CompressionTest(MrsqlTest):
    def test_the_ending_picks_format_and_compression(self):
        for ending, library in [("gz", gzip), ("bz2", bz2), ("xz", lzma)]:
            self.query(LONG_RESULT, "-o", f"out.CSV.{ending}")
            text = library.decompress((self.folder / f"out.CSV.{ending}").read_bytes()).decode()
            self.assertTrue(text == "n,label\n" + LONG_TSV.replace("\t", ","))

    def test_no_rows_is_still_a_stream(self):
        for ending, magic in [("gz", b"\x1f\x8b"), ("zst", b"\x28\xb5"), ("bz2", b"BZ"), ("xz", b"\xfd7")]:
            self.query("SELECT 1 WHERE false", "-o", f"out.{ending}")
            self.assertEqual((self.folder / f"out.{ending}").read_bytes()[:2], magic)
            self.assertEqual(self.query(f"SELECT count(*) FROM lines('out.{ending}')"), "0\n")

    def test_compressed_bytes_do_not_depend_on_tasks(self):
        self.write("in.tsv", LONG_TSV)
        for ending in ("gz", "zst"):
            self.query("SELECT * FROM 'in.tsv'", "-j", 1, "-o", f"a.{ending}")
            self.query("SELECT * FROM 'in.tsv'", "-j", 5, "--split-size", 40001, "-o", f"b.{ending}")
            self.assertTrue(self.read(f"a.{ending}") == self.read(f"b.{ending}"))
            self.assertTrue(self.query(f"SELECT * FROM 'b.{ending}'") == LONG_TSV)

    def test_each_part_is_compressed(self):
        self.query(LONG_RESULT + " PARTITION BY n INTO 2", "-o", "out.gz")
        for part in (0, 1):
            lines = gzip.decompress((self.folder / f"out.gz/part-r-0000{part}.gz").read_bytes()).decode()
            self.assertTrue(lines.splitlines() == LONG_TSV.splitlines()[part::2])

    def test_an_ending_that_would_mislead_is_refused(self):
        done = self.mrsql("-e", "SELECT 1", "-o", "out.parquet", status=None)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(".parquet files are not supported", done.stderr)
        self.assertEqual(self.files(), {})
