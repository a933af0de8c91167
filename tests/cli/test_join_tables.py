"""Every kind of join over seeded random tables, against nested loops in Python.

The key shapes reach the direct and the hashed index, with and without chains. A small --memory moves the join
to the reducers, and a hot key there makes them take the right side in lots.
"""

import random
from collections import defaultdict

from harness import MrsqlTest

SMALL_MEMORY = ("--memory", "2M")
KEY_SHAPES = {
    "dense": ("BIGINT", lambda k: k - 50),
    "sparse": ("BIGINT", lambda k: (k - 50) * 92233720368547),
    "double": ("DOUBLE", lambda k: k + 0.5),
    "text": ("TEXT", lambda k: f"key-{k}" * (1 + k % 4)),
}


def spell(*values):
    return ["" if v is None else str(v).lower() if isinstance(v, bool) else str(v) for v in values]


def expected_rows(kind, left, right, nulls_match, residual):
    by_key = defaultdict(list)
    for row in right:
        if row[1] is not None or nulls_match:
            by_key[row[1]].append(row)
    unmatched = {row[0] for row in right}
    for left_id, key, limit in left:
        matches = [r[0] for r in by_key[key] if not residual or (None not in (limit, r[2]) and r[2] < limit)]
        unmatched.difference_update(matches)
        if kind == "MARK":
            yield spell(left_id, bool(matches))
        elif kind in ("SEMI", "ANTI"):
            yield from [spell(left_id)] * (bool(matches) == (kind == "SEMI"))
        else:
            yield from (spell(left_id, match) for match in matches or [None] * (kind in ("LEFT", "FULL")))
    if kind in ("RIGHT", "FULL"):
        yield from (spell(None, right_id) for right_id in unmatched)


class JoinTest(MrsqlTest):
    def declare(self, name, rows, key_type):
        self.write(f"{name}.csv", "id,k,v\n" + "".join(",".join(spell(*row)) + "\n" for row in rows))
        return f"CREATE TABLE {name} (id BIGINT, k {key_type}, v BIGINT) LOCATION '{name}.csv';"

    def check_all_kinds(self, left, right, key_type, nulls_match, residual, *options):
        script = self.declare("l", left, key_type) + self.declare("r", right, key_type)
        condition = f"l.k {'IS NOT DISTINCT FROM' if nulls_match else '='} r.k{' AND r.v < l.v' * residual}"
        for kind in ("INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "MARK"):
            items = "l.id" if kind in ("SEMI", "ANTI") else "l.id, r.id"
            sql = (f"SELECT id, EXISTS (SELECT 1 FROM r WHERE {condition}) FROM l" if kind == "MARK" else
                   f"SELECT {items} FROM l {kind} JOIN r ON {condition}")
            got = sorted(self.rows(script + sql, *options))
            expected = sorted(expected_rows(kind, left, right, nulls_match, residual))
            self.assertTrue(got == expected, f"{sql} {options}: {len(got)} rows, not {len(expected)}")

    def test_each_key_shape(self):
        chance = random.Random(1)

        def table(keys, spelling):
            return [(i, None if chance.random() < 0.01 else spelling(k), chance.choice([None, *range(9)]))
                    for i, k in enumerate(keys)]

        for number, (name, (key_type, spelling)) in enumerate(KEY_SHAPES.items()):
            for unique in (True, False):
                keys = chance.sample(range(1500), 1100) if unique else chance.choices(range(700), k=1100)
                left, right = table(chance.choices(range(-20, 1600), k=2500), spelling), table(keys, spelling)
                with self.subTest(name, unique=unique):
                    self.check_all_kinds(left, right, key_type, (number + unique) % 2, not unique and number < 2)

    def test_an_empty_side(self):
        rows = [(0, 1, 1), (1, None, 1)]
        self.check_all_kinds(rows, [], "BIGINT", False, False)
        self.check_all_kinds([], rows, "BIGINT", False, False, *SMALL_MEMORY)

    def test_a_hot_key_larger_than_memory(self):
        # Whichever side is built, one of its keys fills many lots, and only late rows pass the residual.
        key = "a key that is too long to be inline: number {}".format
        left = [(i, key(0), 0) for i in range(30000)] + [(30000 + i, key(1 + i % 3), 40 * i) for i in range(9)]
        right = [(i, key(1), 30000 - i) for i in range(30000)] + [(30000 + i, key(i % 3), i - 1) for i in range(6)]
        self.check_all_kinds(left, right, "TEXT", False, True, *SMALL_MEMORY)

    def test_a_second_match_in_another_lot_is_an_error(self):
        sql = ("SELECT (SELECT r.range FROM range(200000) r WHERE r.range % 199999 + l.range = l.range * {}) "
               "FROM range(2, 4) l")
        self.assertEqual(sorted(self.rows(sql.format(2), *SMALL_MEMORY)), [["2"], ["3"]])
        self.assertIn("more than one row", self.error(sql.format(1), *SMALL_MEMORY))

    def test_order_does_not_depend_on_threads(self):
        # The right side is large enough to be built by several threads.
        for scale in (1, 1000003):
            sql = (f"SELECT l.range, r.range FROM range(300000) l LEFT JOIN range(140000) r "
                   f"ON l.range * {scale} = r.range % 50000 * {scale}")
            expected = "".join(f"{a}\t{b}\n" for a in range(300000)
                               for b in (range(a, 140000, 50000) if a < 50000 else [""]))
            for threads in (1, 5):
                self.assertTrue(self.query(sql, "-j", threads) == expected)

    def test_alternatives_find_what_trying_every_pair_finds(self):
        rng = random.Random(2)
        for name in "lr":
            rows = [[i, *(rng.randrange(300) if rng.random() < 0.9 else "" for _ in "xy")] for i in range(600)]
            self.write(f"{name}.csv", "id,x,y\n" + "".join(f"{i},{x},{y}\n" for i, x, y in rows))
        every_kind = ("INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI")
        hashed_kinds = {"l.x = r.x OR (r.x IS NULL AND l.x IS NULL)": every_kind,
                        "l.x IN (r.x, r.y, r.id)": ("INNER", "LEFT", "SEMI", "ANTI"),
                        "(r.x = l.x OR r.x = l.y) AND l.id <> r.id": ("INNER", "RIGHT"),
                        "l.x = r.x AND l.id < r.id OR l.y = r.y OR l.y = r.x AND r.y IS NULL": ("INNER",),
                        "l.x = r.x OR l.y > r.y + 280": (), "l.x = r.x OR (l.x IS NULL AND r.y IS NULL)": ()}
        for condition, hashed in hashed_kinds.items():
            for kind in every_kind:
                sql = (f"SELECT {'l.id' if kind in ('SEMI', 'ANTI') else 'l.id, r.id'} "
                       f"FROM l.csv l {kind} JOIN r.csv r ON {{}} ORDER BY ALL")
                with self.subTest(condition=condition, kind=kind):
                    self.assertEqual(self.query(sql.format(condition)),
                                     self.query(sql.format(f"coalesce({condition}, false)")))
                    if kind in hashed:
                        self.assertRegex(self.query("EXPLAIN " + sql.format(condition)), r" join .*\bon ")

    def test_ranges_find_what_trying_every_pair_finds(self):
        # Within coalesce a condition gives the table no bound.
        spellings = ("{}", "{} * 0.5e0", "'prefix' || lpad(CAST({} + 9 AS TEXT), 3, '0')", "DATE '2020-01-01' + {}",
                     "CAST({} AS HUGEINT) * 100000000000000000")
        conditions = ("l.x BETWEEN r.x AND r.y", "r.x > l.x AND r.x < l.y AND l.k = r.k", "l.y < r.x AND l.id < 9",
                      "l.id < r.id AND l.x < r.y AND l.y >= r.x", "l.x >= r.x AND (r.y IS NULL OR l.x < r.y)",
                      "(l.x < r.y OR r.y IS NULL) AND l.k IS NOT DISTINCT FROM r.k AND r.x <= l.x",
                      "r.x >= l.x AND (l.y IS NULL OR r.x < l.y)", "(l.x IS NULL OR l.x <= r.y) AND l.y > r.x")
        rng = random.Random(1)
        for spelling in spellings:
            script = ""
            for name, count in (("l", 70), ("r", 250)):
                starts = [rng.randint(-9, 200) for _ in range(count)]
                rows = [(i, i % 2, x, x + rng.choice((-1, 0, 3, 9, 150))) for i, x in enumerate(starts)]
                values = ", ".join(str((row[0], *(v if rng.random() < 0.9 else None for v in row[1:]))) for row in rows)
                script += (f"CREATE TABLE {name} AS SELECT id, k, {spelling.format('a')} AS x, {spelling.format('b')} "
                           f"AS y FROM (VALUES {values.replace('None', 'NULL')}) v(id, k, a, b);")
            script += "".join(f"SELECT {'l.id' if kind in ('SEMI', 'ANTI') else 'l.id, r.id'} FROM l {kind} JOIN r "
                              f"ON {{0}}({condition}{{1}}) ORDER BY ALL;"
                              for condition in conditions for kind in ("INNER", "LEFT", "FULL", "SEMI", "ANTI"))
            expected = self.query(script.format("coalesce", ", false"))
            for options in ([], ["--memory", "1K"]):
                self.assertTrue(self.query(script.format("", ""), *options) == expected, f"{spelling} {options}")
