"""Runs every function's example, and checks the tuned scalar kernels against plain Python on seeded data."""

import base64
import csv
import datetime
import decimal
import functools
import hashlib
import json
import math
import operator
import random
import re
import subprocess
import sys
from fractions import Fraction

from harness import MRSQL, ROOT, MrsqlTest, instruction_sets

ROWS = 1500
COMPARISONS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
               ">=": operator.ge}


def like(text, pattern):
    return bool(re.fullmatch("".join({"%": ".*", "_": "."}.get(c, re.escape(c)) for c in pattern), text, re.S))


def levenshtein(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for k, y in enumerate(b):
            row.append(min(above[k] + (x != y), above[k + 1] + 1, row[k] + 1))
    return row[-1]


class FunctionTest(MrsqlTest):
    def setUp(self):
        super().setUp()
        self.random = random.Random(1)

    def text(self, alphabet, longest):
        return "".join(self.random.choices(alphabet, k=self.random.randint(0, longest)))

    def check(self, columns, rows, models):
        """Each expression of `models` must give, for every row, what its Python function does."""
        with open(self.folder / "t.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([["@" if value is None else f"={value}" for value in row] for row in rows])
        names = ", ".join(columns)
        typed = ", ".join(f"CAST(substr(nullif({name}, '@'), 2) AS {kind}) AS {name}" for name, kind in columns.items())
        items = ", ".join(f"{expression} AS e{i}" for i, expression in enumerate(models))
        sql = f"SELECT {items} FROM (SELECT {typed} FROM read_csv('t.csv', delim = ',', header = false) AS t({names}))"
        wanted = [[model(*row) for row in rows] for model in models.values()]
        for simd in instruction_sets():
            lines = self.query(sql, "-O", "jsonl", "--simd", simd).split("\n")[:-1]
            answers = [json.loads(line, parse_float=decimal.Decimal) for line in lines]
            self.assertEqual(len(answers), len(rows))
            for i, expression in enumerate(models):
                for row, answer, value in zip(rows, answers, wanted[i]):
                    if answer[f"e{i}"] != value:
                        self.fail(f"{expression} of {row} with {simd}: {answer[f'e{i}']!r}, not {value!r}")

    def test_every_example(self):
        listed = [json.loads(line) for line in self.query("SHOW FUNCTIONS", "-O", "jsonl").splitlines()]
        examples = {row["example"]: row["result"] for row in listed if row["example"]}
        self.assertGreater(len(examples), 200)
        printed = self.query("".join(f"SELECT {example};\n" for example in examples)).splitlines()
        self.assertEqual(dict(zip(examples, printed)), examples)

    def test_the_reference_is_current(self):
        made = subprocess.run([sys.executable, ROOT / "docs/generate_functions.py", MRSQL], check=True,
                              capture_output=True, encoding="utf-8").stdout
        self.assertTrue(made == (ROOT / "docs/functions.md").read_text(encoding="utf-8"),
                        "run: docs/generate_functions.py ./mrsql > docs/functions.md")

    def test_integer_comparisons(self):
        edges = [-2**63, -2**63 + 1, -1, 0, 5, 2**63 - 2, 2**63 - 1]
        models = {}
        for sign, holds in COMPARISONS.items():
            models[f"a {sign} b"] = holds
            for edge in edges:
                models[f"a {sign} CAST('{edge}' AS BIGINT)"] = lambda a, b, holds=holds, edge=edge: holds(a, edge)
        self.check({"a": "BIGINT", "b": "BIGINT"}, [(a, b) for a in edges for b in edges], models)

    def test_exact_arithmetic(self):
        def number(digits, scale):
            size = 10 ** self.random.randint(1, digits) - 1
            return decimal.Decimal(self.random.randint(-size, size)).scaleb(-scale)

        with decimal.localcontext() as context:
            context.prec, context.rounding = 80, decimal.ROUND_HALF_UP
            rows = [(number(18, 2), number(9, 4), number(28, 3), int(number(9, 0))) for _ in range(ROWS)]
            self.check({"a": "DECIMAL(18,2)", "b": "DECIMAL(9,4)", "w": "DECIMAL(28,3)", "n": "BIGINT"}, rows, {
                "a + b - w": lambda a, b, w, n: a + b - w,
                "a * n": lambda a, b, w, n: a * n,
                "b * b": lambda a, b, w, n: b * b,
                "w * b": lambda a, b, w, n: w * b,
                "n * n - n": lambda a, b, w, n: n * n - n,
                "w % b": lambda a, b, w, n: w % b if b else None,
                "round(w, 1)": lambda a, b, w, n: w.quantize(decimal.Decimal("0.1")),
                "a < b": lambda a, b, w, n: a < b,
                "CAST(w AS DOUBLE)": lambda a, b, w, n: decimal.Decimal(repr(float(w))),
                "printf('%.2f', CAST(b AS DOUBLE) / 8)": lambda a, b, w, n: f"{float(b) / 8:.2f}",
            })

    def test_branches_with_nulls(self):
        rows = [[self.random.choice([None, *range(-3, 40)]) for _ in range(3)] for _ in range(ROWS)]
        items = list(range(0, 400, 3))
        self.check({"a": "BIGINT", "b": "BIGINT", "c": "BIGINT"}, rows, {
            "coalesce(a, b + c, -9)": lambda a, b, c: a if a is not None else -9 if None in (b, c) else b + c,
            "CASE WHEN a > 20 THEN chr(a + 50) WHEN b > 0 AND ln(b) > 3 THEN 'b' ELSE c::TEXT END":
                lambda a, b, c: chr(a + 50) if (a or 0) > 20 else "b" if (b or 0) > 20 else c if c is None else str(c),
            f"a IN {tuple(items)}": lambda a, b, c: a if a is None else a in items,
            " OR ".join(f"b = {item}" for item in items): lambda a, b, c: b if b is None else b in items,
            "greatest(a, b, c)": lambda *row: max((value for value in row if value is not None), default=None),
            "a IS DISTINCT FROM b": lambda a, b, c: a != b,
        })

    def test_searching_and_splitting(self):
        rows = [(self.text(self.random.choice(["ab ", "aaaabé日 ", " "]), self.random.choice([6, 20, 200])),
                 self.text("abé ", 3) or "b") for _ in range(ROWS)]
        self.check({"s": "TEXT", "p": "TEXT"}, rows, {
            "split(s, ' ')": lambda s, p: s.split(" "),
            "split(s, p)": lambda s, p: s.split(p),
            "strpos(s, p)": lambda s, p: s.find(p) + 1,
            "contains(s, 'aab a')": lambda s, p: "aab a" in s,
            "starts_with(s, p)": lambda s, p: s.startswith(p),
            "ends_with(s, p)": lambda s, p: s.endswith(p),
            "replace(s, p, '€')": lambda s, p: s.replace(p, "€"),
            "substr(s, 10, 12)": lambda s, p: s[9:21],
            "length(s)": lambda s, p: len(s),
            "upper(s) || p": lambda s, p: s.upper() + p,
            "trim(s, p)": lambda s, p: s.strip(p),
            "s < p": lambda s, p: s < p,
        })

    def test_unnest_of_a_split(self):
        texts = [self.text(self.random.choice(["ab ", "a" * 30 + "é ", " "]), self.random.choice([3, 70, 3000]))
                 for _ in range(300)]
        self.write("t.txt", "".join(f"={text}\n" for text in texts))
        wanted = [[str(line), f"<{word}>"] for line, text in enumerate(texts, 1) for word in text.split(" ")]
        for simd in instruction_sets():
            found = self.rows("SELECT n, '<' || word || '>' FROM (SELECT line_number AS n, "
                              "unnest(split(line[2:], ' ')) AS word FROM lines('t.txt'))", "--simd", simd)
            self.assertTrue(found == wanted, simd)

    def test_patterns_match_the_same_texts_with_and_without_their_sieve(self):
        items = ["a", "b", "ab", "ba", "é", "aé", "1", "-", r"\d", r"\-", r"\w", r"\b", ".", "[ab]", "[a-b]", "[^a]",
                 "[0-9-a]", "[a-]", "[]a]", r"[\d]", r"[\w]", "[aé]", "(a|b1)", "(?:ab)", "(?=a)", "(?i)", "(?<n>[)])"]
        patterns = {"".join(self.random.choice(items) + self.random.choice(["", "", "", "", "", *"?*+|", "{0,2}"])
                            for _ in range(self.random.randint(2, 5))) for _ in range(500)}
        self.write("t.txt", "".join(self.text("aaabbé1-A]", self.random.choice([8, 90])) + "a\n" for _ in range(200)))
        # A comment changes no match, but is more than the sieve reads.
        differences = [f"count_if(regexp_count(line, '{pattern}') <> regexp_count(line, '(?#){pattern}'))"
                       for pattern in sorted(patterns)
                       if not re.search(r"(\\b|\(\?i\))[?*+{]", pattern) and pattern.count("<n>") < 2]
        for simd in instruction_sets():
            counts, = self.rows(f"SELECT {', '.join(differences)} FROM lines('t.txt')", "--simd", simd)
            self.assertEqual([sql for sql, count in zip(differences, counts) if count != "0"], [])

    def test_division_and_rounding_of_columns(self):
        for largest in (10**6, 2**52 - 1, 10**18 - 1):
            rows = [(self.random.randint(-largest, largest) // 5 * 5, self.random.choice([-7, -1, 3, 60, largest]))
                    for _ in range(ROWS)]
            models = {"a // b": lambda a, b: int(Fraction(a, b)), "a % b": lambda a, b: a - b * int(Fraction(a, b)),
                      "pmod(a, b)": operator.mod,
                      "(a::DOUBLE % 0.37e0)::TEXT::DOUBLE": lambda a, b: decimal.Decimal(repr(math.fmod(a, 0.37))),
                      "hour(make_timestamp(a))": lambda a, b: a // 3600_000_000 % 24,
                      "epoch_ms(make_timestamp(a))": lambda a, b: a // 1000}
            for name, function in (("floor", math.floor), ("ceil", math.ceil), ("trunc", int), ("round_even", round),
                                   ("round", lambda x: int(x + Fraction(1 if x > 0 else -1, 2)))):
                models[f"{name}((a * 0.1)::DECIMAL(18,1))"] = lambda a, b, function=function: function(Fraction(a, 10))
            self.check({"a": "BIGINT", "b": "BIGINT"}, rows, models)

    def test_lists_of_any_length(self):
        rows = [(self.text("aaaaaaaaaab,", self.random.choice([3, 300])), self.text("b,", 9)) for _ in range(ROWS)]
        self.check({"s": "TEXT", "t": "TEXT"}, rows, {
            "split(s, ',') || split(t, ',')": lambda s, t: s.split(",") + t.split(","),
            "flatten([split(t, ','), NULL, [], split(s, ',')[2:-2]])": lambda s, t: t.split(",") + s.split(",")[1:-1],
            "list_reverse(split(s, ','))": lambda s, t: s.split(",")[::-1],
            "list_position(split(s, ','), 'b')":
                lambda s, t: s.split(",").index("b") + 1 if "b" in s.split(",") else None,
            "(range(length(s)) || [NULL, length(t)])[3:]::TEXT[]":
                lambda s, t: [*map(str, range(len(s))), None, str(len(t))][2:],
            "list_sum(range(length(s)))": lambda s, t: sum(range(len(s))) if s else None,
        })

    def test_short_ascii_texts(self):
        def hadoop(text):
            return functools.reduce(lambda h, byte: 31 * h + (byte ^ 128) - 128, text.encode(), 1) % 2**31

        for alphabet, longest in (("@AZ[`az{", 7), ("aZ", 15), ("aé", 20)):
            rows = [(self.text(alphabet, longest), self.random.choice([None, self.text("xy", 7)])) for _ in range(ROWS)]
            self.check({"s": "TEXT", "t": "TEXT"}, rows, {
                "[substr(s, 3, 4), substr(s, 9), substr(s, 20), left(s, 2), right(s, -1), right(s, 3)]":
                    lambda s, t: [s[2:6], s[8:], s[19:], s[:2], s[1:], s[-3:]],
                "[upper(s), lower(s), concat(s, '-', t)]": lambda s, t: [s.upper(), s.lower(), f"{s}-{t or ''}"],
                "s || t": lambda s, t: t if t is None else s + t,
                "[length(s), hadoop_hash(s), hadoop_hash(t, s)]":
                    lambda s, t: [len(s), hadoop(s), hadoop(f"{t or ''}\t{s}")],
            })

    def test_digests_at_every_length_of_padding(self):
        self.check({"s": "TEXT"}, [("".join(self.random.choices("abc", k=size)),) for size in range(300)], {
            f"{name}(s)": lambda s, name=name: hashlib.new(name, s.encode()).hexdigest()
            for name in ("md5", "sha1", "sha256", "sha512")})

    def test_base64(self):
        rows = [("".join(map(chr, self.random.choices(range(32, 2048), k=size % 40))),) for size in range(ROWS)]
        self.check({"s": "TEXT"}, rows, {"base64(s)": lambda s: base64.b64encode(s.encode()).decode(),
                                         "from_base64(base64(s))": lambda s: s})

    def test_like(self):
        rows = [(self.text("abé", 7), self.text("abé%%_", 5)) for _ in range(4 * ROWS)]
        constants = {f"s LIKE '{pattern}'": lambda s, p, pattern=pattern: like(s, pattern)
                     for pattern in ("", "%", "ab", "a%", "%é", "%%ab%", "a%b", "_%a_")}
        self.check({"s": "TEXT", "p": "TEXT"}, rows, {"s LIKE p": like, **constants})

    def test_levenshtein_across_words_of_64_characters(self):
        rows = [(self.text("abé", 150), self.text("abé日", 70)) for _ in range(60)]
        self.check({"a": "TEXT", "b": "TEXT"}, rows, {"levenshtein(a, b)": levenshtein})

    def test_calendar(self):
        fields = "%Y %m %d %j %a %U %W %G %V %u"
        rows = [(datetime.date.fromordinal(self.random.randint(400000, 3000000)),) for _ in range(ROWS)]
        self.check({"d": "DATE"}, rows, {
            "[year(d), month(d), day(d)]": lambda d: [d.year, d.month, d.day],
            "[isoyear(d), week(d), isodow(d)]": lambda d: list(d.isocalendar()),
            f"strftime(d, '{fields}')": lambda d: d.strftime(fields),
            **{f"strptime(strftime(d, '{each}'), '{each}') = d": lambda d: True
               for each in ("%Y%m%d", "%Y %j", "%G %V %u", "%Y %U %w", "%Y %W %a")},
        })
