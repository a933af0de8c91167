"""Seeded random windows, against a plain row-by-row reading of their definitions."""

import random
import statistics
import unittest
from collections import Counter
from itertools import groupby

from harness import MrsqlTest

COLUMNS = "{'id': 'BIGINT', 'p': 'BIGINT', 'k': 'BIGINT', 'n': 'BIGINT', 's': 'TEXT', 'd': 'BIGINT'}"
TABLE = f"read_csv('t.csv', header = false, columns = {COLUMNS})"
SETTINGS = (["-j", "1"], ["-j", "3", "--split-size", "4000", "--memory", "1M"])


def present(values):
    return [value for value in values if value is not None]


def or_null(function):
    return lambda values: function(present(values)) if present(values) else None


def nth(index):
    return lambda values: values[index] if -len(values) <= index < len(values) else None


def distinct(values):
    return list(dict.fromkeys(values))


def deviation(values):
    centre = statistics.median(values)
    return statistics.median(abs(value - centre) for value in values)


# SQL, the column that it reads, and its meaning over a frame's values.
FRAMED = [
    ("count(*)", "n", len),
    ("count(s)", "s", lambda values: len(present(values))),
    ("sum(n)", "n", or_null(sum)),
    ("sum(n) FILTER (WHERE n > 0)", "n", lambda values: sum(v for v in present(values) if v > 0) or None),
    ("avg(n)", "n", or_null(lambda values: sum(values) / len(values))),
    ("min(n)", "n", or_null(min)),
    ("max(s)", "s", or_null(max)),
    ("first(s)", "s", nth(0)),
    ("last(n) FILTER (WHERE n > 0)", "n", lambda values: nth(-1)([v for v in present(values) if v > 0])),
    ("any_value(s)", "s", or_null(nth(0))),
    ("arg_max(s, length(s))", "s", or_null(lambda values: max(values, key=len))),
    ("approx_count_distinct(n)", "n", lambda values: len(set(present(values)))),
    ("median(n)", "n", or_null(lambda values: float(statistics.median(values)))),
    ("quantile_disc(s, 0.5)", "s", or_null(statistics.median_low)),
    ("mad(n)", "n", or_null(lambda values: float(deviation(values)))),
    ("mode(s)", "s", or_null(lambda values: Counter(values).most_common(1)[0][0])),
    ("count(DISTINCT s)", "s", lambda values: len(set(present(values)))),
    ("sum(DISTINCT n)", "n", or_null(lambda values: sum(set(values)))),
    ("group_concat(DISTINCT n % 3)", "n",
     or_null(lambda values: ",".join(distinct(str(v % 3 if v >= 0 else -(-v % 3)) for v in values)))),
    ("first_value(s)", "s", nth(0)),
    ("last_value(n)", "n", nth(-1)),
    ("nth_value(s, 3)", "s", nth(2)),
    ("first_value(n IGNORE NULLS)", "n", or_null(nth(0))),
    ("last_value(s IGNORE NULLS)", "s", or_null(nth(-1))),
    ("nth_value(n, 2 IGNORE NULLS)", "n", or_null(nth(1))),
]


def spelled(value):
    return "" if value is None else str(value)


def random_rows(rng, sizes):
    def sometimes(value):
        return None if rng.random() < 0.25 else value

    rows = [{"p": p, "k": None if rng.random() < 0.05 else rng.randrange(size // 2 + 1),
             "n": sometimes(rng.randrange(-20, 20)), "d": rng.randrange(6),
             "s": sometimes(rng.choice("abc") * rng.choice((1, 2, 20)))}
            for p, size in enumerate(sizes) for _ in range(size)]
    rng.shuffle(rows)
    return [{"id": i, **row} for i, row in enumerate(rows)]


class Partition:
    """One partition's rows in order. `places` holds, for each unit, where each row lies along the order."""

    def __init__(self, rows, descending, nulls_first):
        far = -1e9 if nulls_first else 1e9
        sign = -1 if descending else 1

        def key(row):
            return far if row["k"] is None else sign * row["k"]

        self.rows = sorted(rows, key=key)
        keys = [key(row) for row in self.rows]
        groups = [number for number, (_, peers) in enumerate(groupby(keys)) for _ in peers]
        self.places = {"ROWS": range(len(keys)), "RANGE": keys, "GROUPS": groups}

    def frame(self, i, unit, start, end):
        def reach(edge):
            if edge == "CURRENT ROW":
                return 0
            distance, direction = edge.split()
            distance = {"UNBOUNDED": 1e10, "d": self.rows[i]["d"]}.get(distance, distance)
            if unit == "RANGE" and self.rows[i]["k"] is None and not edge.startswith("UNBOUNDED"):
                return 0
            return float(distance) * (-1 if direction == "PRECEDING" else 1)

        places = self.places[unit]
        low, high = places[i] + reach(start), places[i] + reach(end)
        return [row for row, place in zip(self.rows, places) if low <= place <= high]


def random_frame(rng, distances):
    edges = ["UNBOUNDED PRECEDING", "{} PRECEDING", "CURRENT ROW", "{} FOLLOWING", "UNBOUNDED FOLLOWING"]
    start = rng.randrange(4)
    end = rng.randrange(max(start, 1), 5)
    return (rng.choice(("ROWS", "RANGE", "GROUPS")),
            edges[start].format(rng.choice(distances)), edges[end].format(rng.choice(distances)))


class WindowTest(MrsqlTest):
    def prepare(self, rng, sizes):
        """Writes a table, and returns a window over it and its partitions."""
        rows = random_rows(rng, sizes)
        self.write("t.csv", "".join(",".join(spelled(row[c]) for c in ("id", "p", "k", "n", "s", "d")) + "\n"
                                    for row in rows))
        descending, nulls_first = rng.random() < 0.5, rng.random() < 0.5
        order = f"{'DESC' if descending else 'ASC'} NULLS {'FIRST' if nulls_first else 'LAST'}"
        rows.sort(key=lambda row: row["p"])
        return (f"PARTITION BY p ORDER BY k {order}",
                [Partition(list(some), descending, nulls_first) for _, some in groupby(rows, lambda r: r["p"])])

    def check(self, calls, window, expected):
        """`expected` maps some of the ids to a value for each call."""
        sql = f"SELECT {', '.join(call + ' OVER w' for call in calls)} FROM {TABLE} WINDOW w AS ({window}) ORDER BY id"
        for settings in SETTINGS:
            found = self.rows(sql, *settings)
            for row, values in expected.items():
                self.assertEqual(dict(zip(calls, found[row])), dict(zip(calls, map(spelled, values))),
                                 f"id {row} over {window} with {settings}")

    def check_frames(self, seed, sizes, distances, frames):
        rng = random.Random(seed)
        window, partitions = self.prepare(rng, sizes)
        places = [(partition, i) for partition in partitions for i in range(len(partition.rows))]
        for _ in range(frames):
            unit, start, end = random_frame(rng, distances)
            expected = {}
            for partition, i in rng.sample(places, 100 if max(sizes) < 100 else 8):
                frame = partition.frame(i, unit, start, end)
                expected[partition.rows[i]["id"]] = [meaning([row[column] for row in frame])
                                                     for _, column, meaning in FRAMED]
            self.check([call for call, _, _ in FRAMED], f"{window} {unit} BETWEEN {start} AND {end}", expected)

    def test_frames_of_small_partitions(self):
        for seed in range(4):
            self.check_frames(seed, [1, 2, 3, 5, 30] * 30, (0, 1, 2, 7, "d"), frames=8)

    def test_frames_of_partitions_that_span_pages(self):
        for seed in range(2):
            self.check_frames(seed, [3, 5200, 1, 2048], (1, 40, 1500, 3500), frames=5)

    def test_ranks_and_shifts(self):
        calls = ["row_number()", "rank()", "dense_rank()", "percent_rank()", "cume_dist()", "ntile(7)", "lag(s)",
                 "lead(n, d, 99)", "lag(s, 1100)", "lag(n, 2 IGNORE NULLS)", "lead(s IGNORE NULLS)"]
        rng = random.Random(7)
        window, partitions = self.prepare(rng, [1, 2, 9] * 100 + [6000, 4])
        expected = {}
        for partition in partitions:
            size, groups = len(partition.rows), partition.places["GROUPS"]
            texts, numbers = [row["s"] for row in partition.rows], [row["n"] for row in partition.rows]
            tiles = sorted(i % 7 + 1 for i in range(size))
            for i in rng.sample(range(size), min(size, 300)):
                before, ahead = groups.index(groups[i]), i + partition.rows[i]["d"]
                expected[partition.rows[i]["id"]] = [
                    i + 1, before + 1, groups[i] + 1, before / max(size - 1, 1),
                    (before + groups.count(groups[i])) / size, tiles[i], nth(-1)(texts[:i]),
                    numbers[ahead] if ahead < size else 99, nth(-1100)(texts[:i]),
                    nth(-2)(present(numbers[:i])), nth(0)(present(texts[i + 1:]))]
        self.check(calls, window, expected)

    def test_one_partition_larger_than_memory(self):
        rows = self.rows("""
            SELECT count(*), count_if(running = n * (n + 1) // 2), count_if(total = 44999850000),
                   count_if(back = repeat('x', 20) || (n - 5000)), count_if(highest = least(n + 9000, 299999))
            FROM (SELECT n, sum(n) OVER w AS running, sum(n) OVER (w ROWS BETWEEN UNBOUNDED PRECEDING
                                                                   AND UNBOUNDED FOLLOWING) AS total,
                         lag(repeat('x', 20) || n, 5000) OVER w AS back,
                         max(n) OVER (w RANGE BETWEEN 3 PRECEDING AND 9000 FOLLOWING) AS highest
                  FROM range(300000) t(n) WINDOW w AS (ORDER BY n))""", "--memory", "1M")
        self.assertEqual(rows, [["300000", "300000", "300000", "295000", "300000"]])


if __name__ == "__main__":
    unittest.main()
