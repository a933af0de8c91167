"""Random joins, groups, windows, subqueries and set operations have the answers that SQLite gives."""

import sqlite3
from contextlib import closing

from harness import MrsqlTest
from random_queries import cell_text, differences, mrsql_answers, random_queries, random_tables, table_statements

QUERIES_PER_SEED = 150


def sqlite_answers(tables, queries):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(";".join(table_statements(tables)))
        return [["\t".join(map(cell_text, row)) for row in database.execute(query.sql)] for query in queries]


class RandomQueryTest(MrsqlTest):
    def compare(self, seed, *options):
        tables, queries = random_tables(seed), random_queries(seed, QUERIES_PER_SEED, extended=False)
        expected = sqlite_answers(tables, queries)
        self.assertGreater(sum(map(bool, expected)), len(queries) // 3, "many answers should have rows")
        found = list(differences(queries, mrsql_answers(self.folder, tables, queries, options), expected))
        self.assertFalse(found, min(found, key=len, default=""))

    def test_default_settings(self):
        self.compare(1)

    def test_many_splits(self):
        self.compare(2, "-j", "3", "--split-size", "40")

    def test_little_memory(self):
        self.compare(3, "--memory", "1K")
