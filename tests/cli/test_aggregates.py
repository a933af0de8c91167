"""Seeded random groups, against Python's arithmetic, however the rows are split, combined and spilled."""

import math
import random
import statistics
import unittest
from collections import Counter, defaultdict
from functools import reduce

from harness import MrsqlTest

TABLE = "read_csv('t.csv', header = false, columns = {'g': 'BIGINT', 'n': 'BIGINT', 'x': 'DOUBLE', 's': 'TEXT'})"
SETTINGS = (["-j", "1"], ["-j", "4", "--split-size", "3000"], ["-j", "2", "--memory", "1M", "--simd", "scalar"])


def column(index, function):
    def apply(rows):
        values = [row[index] for row in rows if row[index] is not None]
        return function(values) if values else None
    return apply


def best(value, key, choose):
    def apply(rows):
        rows = [row for row in rows if row[value] is not None and row[key] is not None]
        return choose(rows, key=lambda row: row[key])[value] if rows else None
    return apply


def interpolated(values, fraction):
    values, place = sorted(values), (len(values) - 1) * fraction
    low, high = values[math.floor(place)], values[math.ceil(place)]
    return float(low + (high - low) * (place % 1))


def covariance(rows):
    pairs = [(row[X], row[N] % 100 if row[N] >= 0 else -(-row[N] % 100))
             for row in rows if row[X] is not None and row[N] is not None]
    if len(pairs) < 2:
        return None
    x_mean, y_mean = (statistics.fmean(values) for values in zip(*pairs))
    return math.fsum((x - x_mean) * (y - y_mean) for x, y in pairs) / (len(pairs) - 1)


N, X, S = 1, 2, 3
COMBINABLE = {
    "count(*)": len,
    "count_if(x > 1e6)": column(X, lambda values: sum(value > 1e6 for value in values)),
    "sum(n)": column(N, sum),
    "sum(n::DECIMAL(30, 0))": column(N, sum),
    "avg(n)": column(N, lambda values: sum(values) / len(values)),
    "sum(x)": column(X, math.fsum),
    "min(n)": column(N, min),
    "max(x)": column(X, max),
    "min(s)": column(S, min),
    "max(n::DECIMAL(30, 0))": column(N, max),
    "bit_xor(n)": column(N, lambda values: reduce(int.__xor__, values)),
    "first(s)": lambda rows: rows[0][S],
    "last(n)": lambda rows: rows[-1][N],
    "any_value(s)": column(S, lambda values: values[0]),
    "arg_min(n, s)": best(N, S, min),
    "arg_max(s, x)": best(S, X, max),
    "stddev_pop(x)": column(X, statistics.pstdev),
    "covar_samp(x, n % 100)": covariance,
}
KEPT = {
    "median(x)": column(X, statistics.median),
    "quantile_cont(x, 0.9)": column(X, lambda values: interpolated(values, 0.9)),
    "quantile_disc(n, 0.5)": column(N, statistics.median_low),
    "quantile_disc(s, -0.5)": column(S, statistics.median_high),
    "mode(s)": column(S, lambda values: Counter(values).most_common(1)[0][0]),
    "group_concat(s, '--')": column(S, "--".join),
    "group_concat(DISTINCT s ORDER BY s DESC)": column(S, lambda values: ",".join(sorted(set(values))[::-1])),
    "last(n ORDER BY s NULLS FIRST)": lambda rows: sorted(rows, key=lambda row: row[S] or "")[-1][N],
    "max(n, 3)": column(N, lambda values: str(sorted(values)[::-1][:3])),
}


class AggregateTest(MrsqlTest):
    def check(self, calls, groups_of_rows, combiner=""):
        rng = random.Random(len(groups_of_rows))

        def sometimes(value):
            return None if rng.random() < 0.1 else value

        rows = [(group, sometimes(rng.choice((rng.randrange(-9, 9), rng.randrange(-2**63, 2**63)))),
                 sometimes(1e6 + round(rng.gauss(0, 3), rng.choice((0, 5)))),
                 sometimes(rng.choice("pq") * rng.choice((1, 14, 30)) + str(rng.randrange(9))))
                for group in groups_of_rows]
        self.write("t.csv", "".join(",".join("" if v is None else str(v) for v in row) + "\n" for row in rows))
        groups = defaultdict(list)
        for row in rows:
            groups[row[0]].append(row)
        expected = [[meaning(groups[key]) for meaning in calls.values()] for key in sorted(groups)]
        grouping = "GROUP BY g" if len(groups) > 1 else ""
        sql = f"SELECT {', '.join(calls)} FROM {TABLE} {grouping}"
        self.assertRegex(self.query(f"EXPLAIN {sql}"), f"combiner +{combiner}")
        for settings in SETTINGS:
            found = self.rows(sql, *settings)
            self.assertEqual(len(found), len(expected))
            for texts, values in zip(found, expected):
                for call, text, value in zip(calls, texts, values):
                    if isinstance(value, float):
                        self.assertTrue(math.isclose(float(text), value, rel_tol=1e-7, abs_tol=1e-7),
                                        f"{call} with {settings}: {text}, not {value}")
                    else:
                        self.assertEqual(text, "" if value is None else str(value), f"{call} with {settings}")

    def test_mixed_groups(self):
        rng = random.Random(1)
        groups = [int(rng.paretovariate(0.6)) for _ in range(6000)]
        self.check(COMBINABLE, groups)
        self.check(KEPT, groups)

    def test_groups_in_long_runs(self):
        groups = [i // 333 for i in range(5000)]
        self.check(COMBINABLE, groups)
        self.check(KEPT, groups)

    def test_rows_of_few_groups_travel_in_bundles(self):
        rng = random.Random(2)
        calls = {**COMBINABLE, **KEPT, "list(g) FILTER (WHERE n > 0)":
                 lambda rows: str([row[0] for row in rows if (row[N] or 0) > 0])}
        self.check(calls, rng.choices(range(12), [2**-size + 0.01 for size in range(12)], k=7000), "bundle")

    def test_one_group(self):
        self.check(COMBINABLE, [0] * 4000)
        self.check(KEPT, [0] * 4000)

    def test_distinct_estimate_is_close_and_repeatable(self):
        for count in (500, 513, 3000, 20000, 300000):
            sql = f"SELECT approx_count_distinct(n), approx_count_distinct('k' || n) FROM range({count}) t(n)"
            answers = [self.rows(sql, *settings) for settings in SETTINGS]
            self.assertEqual(answers, answers[:1] * len(SETTINGS))
            for estimate in answers[0][0]:
                self.assertAlmostEqual(int(estimate) / count, 1, delta=0.05)

    def test_quantiles_of_a_group_larger_than_memory(self):
        sql = "SELECT median(n), quantile_disc(n, [0.1, 1]), quantile_disc('k' || n, 0) FROM range(400000) t(n)"
        self.assertEqual(self.rows(sql, "--memory", "1M"), [["199999.5", "[39999, 399999]", "k0"]])


if __name__ == "__main__":
    unittest.main()
