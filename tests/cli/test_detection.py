"""What a sample misses, what is announced, and random tables in random layouts."""

import datetime
import gzip
import json
import os
import random
from decimal import Decimal

from harness import MrsqlTest, instruction_sets

ROWS = 30000


class LateValueTest(MrsqlTest):
    def write_with(self, usual, *late, delimiter=","):
        """A table whose `late` values lie where no sample looks."""
        values = [usual] * ROWS
        values[ROWS // 6:ROWS // 6 + len(late)] = late
        self.write("in", "".join(f"{i}{delimiter}{value}\n" for i, value in [("id", "v"), *enumerate(values)]))

    def test_widening(self):
        cases = [
            ("1", ["2.25"], "DECIMAL(18,2)", "2.25"),
            ("1.5", ["2.25", "3.125", "4.00001"], "DOUBLE", "4.00001"),
            ("1", ["123456789012345678901"], "DECIMAL(38,0)", "123456789012345678901"),
            ("0.00001", ["1.234567890123456789"], "DECIMAL(38,18)", "1.234567890123456789"),
            ("1", ['"1,234.5"'], "DECIMAL(18,1)", "1234.5"),
            ("1", ["007"], "TEXT", "1"),
            ("true", ["unknown"], "TEXT", "unknown"),
            ("2024-01-01", ["2024-01-01 10:00"], "TIMESTAMP", "2024-01-01 10:00:00"),
            ("", ["9", "10"], "BIGINT", "10"),
            ("01/02/2024", ["13/01/2024"], "DATE", "2024-02-01"),
            ("01/02/2024", ["01/13/2024"], "DATE", "2024-01-13"),
        ]
        for usual, late, type_name, largest in cases:
            with self.subTest(usual=usual, late=late):
                self.write_with(usual, *late)
                self.assertEqual(self.rows("SELECT typeof(max(v)), max(v) FROM 'in'"), [[type_name, largest]])

    def test_a_query_for_the_late_value(self):
        self.write_with("1", "K77")
        self.assertEqual(self.query("SELECT id FROM 'in' WHERE v = 'K77'"), f"{ROWS // 6}\n")

    def test_late_stray_quotes_join_no_rows(self):
        self.write_with("plain", '"cut off', "plain", 'pipe 12"', delimiter="\t")
        self.assertEqual(self.query("SELECT count(*) FROM 'in'"), f"{ROWS}\n")

    def test_late_backslash_escapes(self):
        self.write_with('"plain"', r'"a \"b\", c"')
        self.assertEqual(self.query("SELECT min(v) FROM 'in'"), 'a "b", c\n')

    def test_a_late_word_is_found_for_the_message(self):
        self.write_with("1", "oops")
        self.assertIn(f"""'in' line {ROWS // 6 + 2}, column "v": cannot convert 'oops'""",
                      self.error("SELECT sum(v) FROM 'in'"))

    def test_a_late_value_after_the_last_delimiter(self):
        self.write("in", "1,\n" * ROWS + "2,x\n" + "1,\n" * 4 * ROWS)
        self.assertIn("name all 2", self.error("SELECT count(*) FROM 'in'"))
        self.assertEqual(self.query("SELECT count(b) FROM 'in' AS t(a, b)"), "1\n")

    def test_thousands_of_comments_above_the_header(self):
        comments = "".join(f"##contig=<ID={i},length=5,assembly=x>\n" for i in range(9000))
        self.write("in", comments + "#chrom\tpos\nx\t10\ny\t20\n")
        done = self.mrsql("-e", "SELECT sum(pos), min(line_number) FROM 'in'")
        self.assertEqual(done.stdout, "30\t9002\n")
        self.assertIn("skipped 9000 lines", done.stderr)

    def test_rows_that_start_like_comments_are_kept(self):
        self.write("in", "".join(f"#{i:06x},{i}\n" for i in range(5000)) + "red,1\nblue,2\n")
        self.assertEqual(self.query("SELECT count(*) FROM 'in'"), "5002\n")

    def test_footnotes_below_very_wide_rows(self):
        self.write("in", ("1," * 6000 + "1\n") * 3 + "\nCounts are rounded.\n")
        self.assertEqual(self.query("SELECT count(*) FROM 'in'"), "3\n")

    def test_a_long_footer(self):
        content = "n\n1\n2\n" + "a line of the footer\n" * 2000
        for stored in (content, gzip.compress(content.encode())):
            self.write("in", stored)
            self.assertEqual(self.query("SELECT sum(n), max(n) FROM read_csv('in', skip_footer = 2000)"), "3\t2\n")


class NoteTest(MrsqlTest):
    def notes(self, content, sql="SELECT * FROM 'in'"):
        self.write("in", content)
        return self.mrsql("-e", sql).stderr

    def test_what_is_skipped_or_guessed_is_announced(self):
        self.assertIn('2 lines above the header', self.notes("Stock\n# raw\n\na,b\n1,2\n"))
        self.assertIn('footnotes', self.notes("a,b\n1,2\n\nCounts are rounded.\n"))
        self.assertIn('looks like a total', self.notes("a,b\nx,2\nTotal,2\n"))
        self.assertIn('second header', self.notes("a,b\nkg,m\n1,2\n3,4\n"))
        self.assertIn('line 3, "\ufeffa,b", looks like a second header', self.notes("\ufeffa,b\n1,2\n" * 2))
        self.assertIn('looks like a footnote', self.notes("a|b|c\nx|y|1\nFile made at: noon||\n"))
        self.assertIn('guessed that "Stock," is the header', self.notes("Stock,\n1,2\n3,4\n"))
        self.assertIn('looks like a title', self.notes("Stock,\n,\nx,2\ny,4\n", "SELECT c2 FROM 'in'"))
        self.assertIn('guessed', self.notes("a,b\nx,y\n"))
        self.assertIn('does not fit', self.notes("a,b\nx,1\n", "SELECT * FROM 'in' AS t(p, q)"))

    def test_what_is_kept_but_likely_to_surprise_is_announced(self):
        self.assertIn('line 4, "a,b", looks like a second header', self.notes("a,b\nx,1\ny,2\na,b\nz,3\n"))
        self.assertIn('line 4, "x,y", looks like a second header', self.notes("a,b\n1,2\n\nx,y\n5,6\n"))
        self.assertIn('holds no rows', self.notes(""))
        self.assertIn('looks like a footnote', self.notes("a,b\nx,2\nSource: the depot,\n"))
        self.assertIn('skip_footer = 3', self.notes("a,b\nx,2\nTotal,2\n\nCounts are rounded.\n"))
        self.assertIn('"land,2023" is a row', self.notes("land,2023\nA,5\nB,7\n"))
        self.assertIn('-d names a delimiter', self.notes("ann 5\nbob 7\n"))
        self.assertIn('trim()', self.notes("a,b\nx ,1\ny,2\n", "SELECT b FROM 'in' WHERE a = 'x'"))

    def test_evidence_needs_no_note(self):
        self.assertEqual(self.notes("a,b\n1,2\n"), "")
        self.assertEqual(self.notes("a,b\nx,y\n", "SELECT b FROM 'in'"), "")
        self.assertEqual(self.notes("1,2\n3,4\n"), "")


class FolderTest(MrsqlTest):
    def test_many_folders_keep_their_order(self):
        for i in range(400):
            self.write(f"t/k={i:03}/x.csv", f"n,m\n{i},0\n")
        self.assertEqual(self.query("SELECT n FROM 't/*/*.csv'", "-j", 3), "".join(f"{i}\n" for i in range(400)))

    def test_a_link_to_a_folder_above_is_refused(self):
        self.write("t/x.csv", "1,2\n")
        os.symlink(".", self.folder / "t/loop")
        self.assertIn("leads back", self.error("SELECT count(*) FROM 't'"))

    def test_a_literal_name_wins_over_its_glob(self):
        self.write("a[1].csv", "1\n")
        self.write("a1.csv", "2\n")
        self.assertEqual(self.query("SELECT * FROM 'a[1].csv'"), "1\n")


class RandomTable:
    """Random values, each with a spelling, saved in a random layout."""

    def __init__(self, seed):
        self.random = pick = random.Random(seed)
        self.delimiter = pick.choice(",;|\t\x01")
        self.decimal_comma = self.delimiter == ";" and pick.random() < 0.5
        self.date_format = pick.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"])
        self.has_header = pick.random() < 0.7
        self.quote_all = pick.random() < 0.2
        self.padding = " " if self.delimiter in ",;" and pick.random() < 0.15 else ""
        self.backslashes = self.delimiter == "," and pick.random() < 0.2
        kinds = [self.integer, self.money, self.text, self.date, self.boolean]
        self.kinds = [self.integer, *pick.choices(kinds, k=pick.randint(1, 6))]
        self.names = [f"col{i}" for i in range(len(self.kinds))]
        self.rows = [self.row(i) for i in range(pick.choice([3, 10, 200, 2500]))]

    def row(self, number):
        # The first column is never empty, and the first two rows show what every column holds.
        return [(None, "") if column and number > 1 and self.random.random() < 0.1 else kind(number)
                for column, kind in enumerate(self.kinds)]

    def integer(self, _):
        value = self.random.randint(-9, 10 ** self.random.randint(0, 18))
        return value, str(value)

    def money(self, _):
        value = Decimal(self.random.randint(-10 ** 6, 10 ** 8)).scaleb(-2)
        return value, str(value).replace(".", "," if self.decimal_comma else ".")

    def date(self, number):
        value = datetime.date(2000, 1, 20) + datetime.timedelta(number and self.random.randint(0, 9000))
        return value.isoformat(), value.strftime(self.date_format)

    def boolean(self, _):
        value = self.random.random() < 0.5
        return value, self.random.choice([str(value), str(value).upper()])

    def text(self, _):
        pieces = ["word", "é", "東", " ", ",", ";", '"', "'", "7", "\n", "\r\n", "a much longer stretch of text"]
        value = "x" + "".join(self.random.choices(pieces, k=self.random.randint(0, 4)))
        return value, value

    def field(self, text):
        if text and (self.quote_all or any(c in text for c in self.delimiter + '"\r\n')):
            return '"' + text.replace('"', '\\"' if self.backslashes else '""') + '"'
        return text

    def content(self):
        pick = self.random
        ending = self.delimiter if pick.random() < 0.15 else ""
        join = (self.delimiter + self.padding).join
        lines = [join(self.field(text) for _, text in row) + ending for row in self.rows]
        if pick.random() < 0.3:
            lines.insert(pick.randint(1, len(lines)), "")
        if self.has_header:
            above = pick.choice([[], [], ["A title"], ["# a, comment", "#"], [join(["Made", "today"]), ""]])
            lines = [*above, join(map(self.field, self.names)), *lines]
        lines += pick.choice([[], [], ["", ""], ["", "A note about the table."]])
        line_end = pick.choice(["\n", "\r\n", "\r"])
        text = line_end.join(lines) + pick.choice([line_end, ""])
        content = text.encode(pick.choice(["utf-8", "utf-8", "utf-8", "utf-8-sig", "utf-16"]))
        return gzip.compress(content, 1) if pick.random() < 0.2 else content


class RoundTripTest(MrsqlTest):
    def test_random_tables(self):
        sets = instruction_sets()
        for seed in range(int(os.environ.get("MRSQL_ROUNDS", 100))):
            table = RandomTable(seed)
            content = self.write("in", table.content()).read_bytes()
            names = ", ".join(table.names)
            expected = [dict(zip(table.names, (value for value, _ in row))) for row in table.rows]
            for simd in sets:
                place = table.random.choice(["'in'", "'in'", "stdin"])
                split = table.random.randint(1 + len(content) // 300, 1 + len(content) // 2)
                with self.subTest(seed=seed, simd=simd, split=split, place=place):
                    sql = f"SELECT {names} FROM {place}" + ("" if table.has_header else f" AS t({names})")
                    got = self.query(sql, "-O", "json", "--simd", simd, "--split-size", split, "-j", 3, stdin=content)
                    self.assertTrue(json.loads(got, parse_float=Decimal) == expected, got[:300])
