"""Sorting and grouping against Python, on enough rows to fill many partitions and to freeze a combiner."""

import random
import unittest
from itertools import groupby, zip_longest
from operator import itemgetter

from harness import MrsqlTest, instruction_sets

ROWS = 100000
SETTINGS = (["-j", "1"], ["-j", "3", "--memory", "2M", "--simd", instruction_sets()[0]])
TABLE = "read_csv('t.tsv', header = false, columns = {'id': 'BIGINT', 'k': '%s', 'j': 'BIGINT'})"


def letters(rng, length):
    return "".join(rng.choices("ab", k=length))


# Each gives the type of a key, and the key of row i.
KEYS = {
    "serial numbers, shuffled": ("BIGINT", lambda rng, i: i * 7919 % ROWS),
    "descending": ("BIGINT", lambda rng, i: -i),
    "outliers": ("BIGINT", lambda rng, i: rng.choice([-2**63, 2**63 - 1]) if i % 999 == 0 else rng.randrange(5000)),
    "one hot key among unique ones": ("BIGINT", lambda rng, i: rng.randrange(10**12) if i % 5 else 7),
    "a late NULL": ("BIGINT", lambda rng, i: None if i > ROWS // 2 and i % 50 == 0 else rng.randrange(9000)),
    "a late zero": ("BIGINT", lambda rng, i: int(i < ROWS // 2 or i % 50 > 0) * (1 + i % 2 * i)),
    "wide": ("DECIMAL(38, 0)", lambda rng, i: rng.randrange(-999, 999) * (1 if i < ROWS // 2 else 10**30)),
    "text that lengthens": ("TEXT", lambda rng, i: letters(rng, rng.randint(1, 4 + 16 * i // ROWS))),
    "long shared starts": ("TEXT", lambda rng, i: "x" * (44 + i % 3) + letters(rng, i % 5) + "y" * 30 * (i % 2)),
    "long, hot and unique": ("TEXT", lambda rng, i: f"{'key ' * 5}{rng.randrange(10**9 if i % 5 else 20)}"),
}


def spelled(value):
    return "" if value is None else value


def null_last(value):
    return (value is None, value)


def in_groups(rows):
    for (key, flag), group in groupby(rows, itemgetter(1, 2)):
        ids = [row[0] for row in group]
        yield f"{spelled(key)}\t{flag}\t{len(ids)}\t{sum(ids)}\t{ids[0]}\t{ids[-1]}"


def with_last_text(rows):
    for (key, flag), group in groupby(rows, itemgetter(1, 2)):
        ids = [row[0] for row in group]
        yield f"{spelled(key)}\t{flag}\t{len(ids)}\ta long text, {ids[-1] + 10 * ROWS}"


class ShuffleTest(MrsqlTest):
    def check(self, sql, expected):
        for settings in SETTINGS:
            found = self.query(sql, *settings).splitlines()
            self.assertIsNone(next(((a, b) for a, b in zip_longest(found, expected) if a != b), None), settings)

    def test_sorts_are_stable_and_groups_come_in_key_order(self):
        for seed, (name, (key_type, key_of)) in enumerate(KEYS.items()):
            rng = random.Random(seed)
            rows = [(i, key_of(rng, i), rng.getrandbits(1)) for i in range(ROWS)]
            lines = [f"{i}\t{spelled(key)}\t{flag}" for i, key, flag in rows]
            self.write("t.tsv", "\n".join(lines))
            rows.sort(key=lambda row: (null_last(row[1]), row[2]))
            table = TABLE % key_type
            with self.subTest(name):
                self.check(f"SELECT * FROM {table} ORDER BY k, j", [lines[row[0]] for row in rows])
                self.check(f"SELECT k, j, count(*), sum(id), first(id), last(id) FROM {table} GROUP BY k, j",
                           list(in_groups(rows)))
                # States this small lie in the slots of their keys.
                self.check(f"SELECT k, j, count(*), max('a long text, ' || (id + {10 * ROWS})) FROM {table} "
                           "GROUP BY k, j", list(with_last_text(rows)))


if __name__ == "__main__":
    unittest.main()
