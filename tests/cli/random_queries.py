"""Seeded random tables and queries, and the comparison of mrsql's answers with another engine's.

Every query has one right answer as a bag of rows: LIMIT and order-dependent windows sort by all the columns that
they can show. Values are small integers and short words with many NULLs, so that rows match, repeat and go missing.
"""

import random
from collections import namedtuple

from harness import run_mrsql

COLUMNS = (("a", "int"), ("b", "int"), ("c", "int"), ("s", "text"))
WORDS = ("ant", "bee", "cat", "a rather long word", "a rather long wore")
TABLE_ROWS = {"t1": 30, "t2": 9, "t3": 5, "t4": 1, "t5": 0}
COMPARISONS = ("=", "=", "=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM")
SEPARATOR = "end of answer"

# The columns that an expression may read, as (SQL, type): its own query's and those of the queries around it.
Scope = namedtuple("Scope", "own outer")
Query = namedtuple("Query", "sql ordered")


def random_tables(seed):
    """{name: rows}. Each first row has no NULL, so that the types can be inferred."""
    rng = random.Random(seed)

    def value(kind, may_be_null):
        if may_be_null and rng.random() < 0.2:
            return None
        return rng.randint(-1, 4) if kind == "int" else rng.choice(WORDS)

    def row(number):
        filled = rng.randrange(len(COLUMNS))  # A file's rows of bare separators are skipped.
        return [value(kind, number > 0 and at != filled) for at, (_, kind) in enumerate(COLUMNS)]

    return {name: [row(number) for number in range(count)] for name, count in TABLE_ROWS.items()}


def cell_text(value):
    return "" if value is None else str(value)


def table_statements(tables):
    """Standard SQL that makes the tables."""
    def literal(value):
        return "NULL" if value is None else repr(value)

    for name, rows in tables.items():
        yield f"CREATE TABLE {name} (a BIGINT, b BIGINT, c BIGINT, s TEXT)"
        for row in rows:
            yield f"INSERT INTO {name} VALUES ({', '.join(map(literal, row))})"


class Generator:
    """With `extended`, it also writes what SQLite lacks."""

    def __init__(self, seed, extended):
        self.rng = random.Random(seed)
        self.extended = extended
        self.names = 0
        self.constant_share = self.pick(0, 0, 0.1, 0.5)  # Folded constants leave keys and conditions with no column.
        self.tables = []

    def chance(self, share):
        return self.rng.random() < share

    def pick(self, *choices):
        return self.rng.choice(choices)

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def constant(self, kind):
        if self.chance(self.constant_share / 2):
            return f"CAST(NULL AS {'BIGINT' if kind == 'int' else 'TEXT'})"
        return f"({self.rng.randint(-1, 4)} + 0)" if kind == "int" else repr(self.rng.choice(WORDS))

    def column(self, scope, kind):
        columns = scope.outer if scope.outer and self.chance(0.25) else scope.own
        fitting = [sql for sql, own_kind in columns if own_kind == kind]
        return self.rng.choice(fitting) if fitting and not self.chance(self.constant_share) else self.constant(kind)

    def value(self, scope, kind, depth):
        roll = self.rng.random()
        if depth <= 0 or roll < 0.5:
            return self.column(scope, kind) if self.chance(0.85) else self.constant(kind)
        a, b = self.value(scope, kind, depth - 1), self.value(scope, kind, 0)
        if roll < 0.65:
            return f"({a} {self.pick('+', '-', '*') if kind == 'int' else '||'} {b})"
        if roll < 0.73:
            return f"{self.pick('coalesce', 'nullif')}({a}, {b})"
        if roll < 0.8:
            return f"CASE WHEN {self.condition(scope, depth - 1)} THEN {a} ELSE {b} END"
        if roll < 0.87 and kind == "int":
            return f"CAST(({self.condition(scope, depth)}) AS INTEGER)"
        return self.scalar_subquery(scope, kind, depth - 1)

    def link(self, left, right):
        """A comparison of a column of each list."""
        a, kind = self.rng.choice(left)
        fitting = [sql for sql, own_kind in right if own_kind == kind]
        if not fitting:
            return "1 = 1"
        if self.chance(0.1):
            return f"{a} BETWEEN {self.rng.choice(fitting)} AND {self.rng.choice(fitting)}"
        if kind == "int" and self.chance(0.1):
            return f"{a} * {self.pick('1.0', '1e0')} {self.pick('=', '<', '>=')} {self.rng.choice(fitting)}"
        offset = " + 1" if kind == "int" and self.chance(0.15) else ""
        return f"{a} {'=' if self.chance(0.6) else self.pick(*COMPARISONS)} {self.rng.choice(fitting)}{offset}"

    def condition(self, scope, depth):
        roll, kind = self.rng.random(), self.pick("int", "int", "int", "text")
        if depth > 0 and roll < 0.25:
            terms = [self.condition(scope, depth - 1) for _ in range(self.pick(2, 2, 3))]
            if self.chance(0.2):
                shared = self.condition(scope, 0)
                return "(" + " OR ".join(f"({shared} AND {term})" for term in terms) + ")"
            return "(" + self.pick(" AND ", " OR ").join(terms) + ")"
        if depth > 0 and roll < 0.3:
            return f"(NOT ({self.condition(scope, depth - 1)}))"
        if depth > 0 and roll < 0.6:
            return self.subquery_test(scope, kind, depth - 1)
        a = self.value(scope, kind, depth - 1)
        if roll < 0.68 and self.chance(0.3):
            return f"({a} IS {self.pick('', 'NOT ')}NULL)"
        if roll > 0.93:
            items = [self.pick(self.constant(kind), self.constant(kind), "NULL") for _ in range(3)]
            return f"({a} {self.pick('', 'NOT ')}IN ({', '.join(items)}))"
        b = self.constant(kind) if self.chance(0.4) else self.value(scope, kind, depth - 1)
        return f"({a} {self.pick(*COMPARISONS)} {b})"

    def subquery_test(self, scope, kind, depth):
        outer = scope.own + scope.outer if self.chance(0.7) else []
        if not self.extended and self.chance(0.2):  # DuckDB does not follow SQL's NULL rules for rows.
            row = f"({self.column(scope, kind)}, {self.column(scope, 'int')})"
            return f"({row} {self.pick('IN', 'NOT IN')} ({self.select(outer, [kind, 'int'], depth)}))"
        body = self.select(outer, [kind], depth)
        if self.chance(0.4):
            return f"({self.pick('', 'NOT ')}EXISTS ({body}))"
        tests = ["IN", "NOT IN"] + ["< ANY", ">= ALL", "<> ANY", "= ALL"] * self.extended
        return f"({self.value(scope, kind, 0)} {self.pick(*tests)} ({body}))"

    def scalar_subquery(self, scope, kind, depth):
        outer = scope.own + scope.outer if self.chance(0.8) else []
        if self.chance(0.3):
            return f"(SELECT * FROM ({self.select(outer, [kind], depth)}) ORDER BY 1 {self.direction()} LIMIT 1)"
        source, inner = self.source_and_filter(outer, depth)
        having = f" HAVING count(*) <> {self.pick(0, 1, 2)}" if self.chance(0.15) else ""
        result = self.aggregate(inner, kind)
        if self.chance(0.3):
            result = f"coalesce({result}, {self.column(Scope(outer, []), kind)})"
        return f"(SELECT {result} {source}{having})"

    def direction(self):
        return f"{self.pick('ASC', 'DESC')} NULLS {self.pick('FIRST', 'LAST')}"

    def aggregate(self, scope, kind, windowed=False):
        own = Scope(scope.own, [])
        name = self.pick("min", "max", *["sum", "count", "count"] * (kind == "int"))
        argument = self.column(own, self.pick("int", "text") if name == "count" else kind)
        if not windowed and self.chance(0.25):
            argument = "DISTINCT " + argument
        elif name == "count" and self.chance(0.5):
            argument = "*"
        elif self.extended and not windowed and self.chance(0.2):
            order = f"{argument} {self.direction()}"
            return self.pick(f"first({argument} ORDER BY {order})", f"quantile_disc({argument}, 0.5)") \
                if name != "count" else f"length(string_agg({argument}::TEXT, '-' ORDER BY {order}))"
        # SQLite ignores the FILTER of a min or max whose frame moves.
        may_filter = self.extended or not windowed or name not in ("min", "max")
        only = f" FILTER (WHERE {self.condition(own, 0)})" if may_filter and self.chance(0.15) else ""
        return f"{name}({argument}){only}"

    def window(self, scope, kind):
        own = Scope(scope.own, [])
        keys = [sql for sql, _ in self.rng.sample(scope.own, self.rng.randint(0, min(2, len(scope.own))))]
        partition = f"PARTITION BY {', '.join(keys)}" if keys else ""
        roll = self.rng.random()
        if roll < 0.25:
            return f"{self.aggregate(own, kind, True)} OVER ({partition})"
        key, key_kind = self.rng.choice(scope.own)
        order = f"{partition} ORDER BY {key} {self.direction()}"
        if roll < 0.5 and kind == "int":
            return f"{self.pick('rank', 'dense_rank')}() OVER ({order})"
        frame = self.pick("", "GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING",
                          "RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
                          *["RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING"] * (key_kind == "int"))
        if frame and self.chance(0.3):
            frame += f" EXCLUDE {self.pick('CURRENT ROW', 'GROUP', 'TIES')}"
        return f"{self.aggregate(own, kind, True)} OVER ({order} {frame})"

    def numbered(self, outer, depth):
        """A table of three columns, and a fourth from a window that sorts by all three."""
        call = self.pick("row_number()", "row_number()", "rank()", "ntile(3)", "lag(x0)", "lead(x1, 2, 7)", "sum(x1)")
        frame = " ROWS BETWEEN 2 PRECEDING AND CURRENT ROW" if call.startswith("sum") else ""
        order = ", ".join(f"x{i} {self.direction()}" for i in self.rng.sample(range(3), 3))
        window = f"{call} OVER ({self.pick('', 'PARTITION BY x0', 'PARTITION BY x2')} ORDER BY {order}{frame})"
        kinds = ["int", "int", "text"]
        sql = f"SELECT x0, x1, x2, {window} AS x3 FROM ({self.select(outer, kinds, depth)})"
        if self.extended and self.chance(0.3):
            top = self.pick(f"{sql} QUALIFY x3 <= 2", f"SELECT DISTINCT ON (x1) * FROM ({sql}) ORDER BY x1, x0, x2, x3")
            return top, kinds + ["int"]
        return (f"SELECT * FROM ({sql}) WHERE x3 {self.pick('<=', '<', '=')} 2" if self.chance(0.5) else sql,
                kinds + ["int"])

    def table(self, outer, depth):
        alias = self.fresh("r")
        if self.chance(self.constant_share / 4):
            cells = ", ".join(f"{self.column(Scope(outer, []), kind)} AS {column}" for column, kind in COLUMNS)
            return f"(SELECT {cells}) AS {alias}", [(f"{alias}.{column}", kind) for column, kind in COLUMNS]
        if depth <= 0 or self.chance(0.65):
            name = self.pick("t1", "t1", "t1", "t2", "t2", "t2", "t3", "t3", "t4", "t5", *self.tables * 5)
            return f"{name} AS {alias}", [(f"{alias}.{column}", kind) for column, kind in COLUMNS]
        kinds = ["int", self.pick("int", "text"), self.pick("int", "text")]
        if self.chance(0.2):
            sql, kinds = self.numbered(outer, depth - 1)
        else:
            sql = self.select(outer, kinds, depth - 1)
        return f"({sql}) AS {alias}", [(f"{alias}.x{i}", kind) for i, kind in enumerate(kinds)]

    def source_and_filter(self, outer, depth):
        sql, columns = self.table(outer, depth)
        conditions = []
        for _ in range(self.pick(0, 0, 0, 1, 1, 2) if depth > 0 else self.pick(0, 0, 0, 1)):
            kinds = ["JOIN", "JOIN", "CROSS JOIN", "LEFT JOIN", "LEFT JOIN"] + ["RIGHT JOIN", "FULL JOIN"] * (not outer)
            join = self.pick(*kinds, *["SEMI JOIN", "ANTI JOIN"] * self.extended)
            lateral = self.extended and join == "CROSS JOIN" and depth > 0 and self.chance(0.5)
            table, added = self.table(columns + outer if lateral else outer, depth)
            on = self.link(columns, added)
            if self.chance(0.25):
                on += f" AND {self.link(added, columns)}"
            if self.chance(0.25):
                nested = depth > 0 and join == "JOIN" and self.chance(0.3)
                on += f" {self.pick('AND', 'OR')} {self.condition(Scope(columns + added, []), nested)}"
            columns = columns + added * (join not in ("SEMI JOIN", "ANTI JOIN"))
            if join == "CROSS JOIN":
                conditions.append(f"({on})")
            sql += f" {join} {'LATERAL ' * (lateral and table[0] == '(')}{table}" + f" ON {on}" * (join != "CROSS JOIN")
        scope = Scope(columns, outer)
        if outer and self.chance(0.75):
            conditions.append(self.link(columns, outer))
        conditions += [self.condition(scope, depth) for _ in range(self.pick(0, 0, 0, 1, 1, 2))]
        self.rng.shuffle(conditions)
        return f"FROM {sql}" + (" WHERE " + " AND ".join(conditions) if conditions else ""), scope

    def grouped(self, scope, kinds):
        keys = self.rng.sample(scope.own, self.rng.randint(1, 2))
        items = [self.column(Scope(keys, []), kind) if self.chance(0.45) else self.aggregate(scope, kind)
                 for kind in kinds]
        names = ", ".join(sql for sql, _ in keys)
        if self.extended and not scope.outer and self.chance(0.35):
            names = self.pick(f"ROLLUP ({names})", f"CUBE ({names})", f"GROUPING SETS (({names}), ({keys[0][0]}))")
        groups = Scope(keys + [(self.aggregate(scope, "int"), "int")], [])
        having = f" HAVING {self.condition(groups, 0)}" if self.chance(0.3) else ""
        return items, f" GROUP BY {names}{having}"

    def totals_per_row(self, kinds):
        """Aggregates of a left join's right side, which may then be grouped before the join."""
        (left, keys), (right, values) = self.table([], 0), self.table([], 0)
        items = ", ".join(f"{self.aggregate(Scope(values, []), kind)} AS x{i}" for i, kind in enumerate(kinds))
        return f"SELECT {items} FROM {left} LEFT JOIN {right} ON {self.link(keys, values)} GROUP BY {keys[0][0]}"

    def simple_select(self, outer, kinds, depth):
        if self.chance(0.04):
            return self.totals_per_row(kinds)
        source, scope = self.source_and_filter(outer, depth)
        roll, tail = self.rng.random(), ""
        if roll < 0.22:
            items, tail = self.grouped(scope, kinds)
        elif roll < 0.3:
            items = [self.aggregate(scope, kind) for kind in kinds]
        elif roll < 0.4:
            items = [self.window(scope, kind) if self.chance(0.6) else self.column(scope, kind) for kind in kinds]
        else:
            items = [self.value(scope, kind, depth) for kind in kinds]
        listed = ", ".join(f"{item} AS x{i}" for i, item in enumerate(items))
        return f"SELECT {'DISTINCT ' * self.chance(0.12)}{listed} {source}{tail}"

    def total_order(self, width):
        return ", ".join(f"{i + 1} {self.direction()}" for i in self.rng.sample(range(width), width))

    def select(self, outer, kinds, depth):
        """A query whose columns, x0 onwards, have the types `kinds`."""
        sql = self.simple_select(outer, kinds, depth)
        if self.chance(0.12):
            operators = ["UNION", "UNION ALL", "INTERSECT", "EXCEPT"] + ["INTERSECT ALL", "EXCEPT ALL"] * self.extended
            sql += f" {self.pick(*operators)} {self.simple_select(outer, kinds, depth - 1)}"
        if self.chance(0.1):
            sql = (f"SELECT * FROM ({sql}) ORDER BY {self.total_order(len(kinds))} "
                   f"LIMIT {self.pick(0, 1, 2, 3, 5)} OFFSET {self.pick(0, 0, 1, 2)}")
        return sql

    def common_table(self):
        name = self.fresh("w")
        body = self.select([], [kind for _, kind in COLUMNS], 1)
        if self.chance(0.4):
            table = self.pick("t3", "t4", *self.tables)
            body = (f"SELECT x0, x1, 0, x3 FROM ({body}) {self.pick('UNION', 'UNION ALL')} "
                    f"SELECT t.b, w.b, w.c + 1, t.s FROM {name} AS w JOIN {table} AS t ON t.a = w.a WHERE w.c < 2")
        self.tables.append(name)
        return f"{name}(a, b, c, s) AS ({body})"

    def query(self):
        common = [self.common_table() for _ in range(self.pick(0, 0, 0, 0, 1, 2))]
        kinds = [self.pick("int", "int", "text") for _ in range(self.rng.randint(1, 4))]
        sql = self.select([], kinds, self.pick(1, 1, 2))
        ordered = self.chance(0.4)
        if ordered:
            sql = f"SELECT * FROM ({sql}) ORDER BY {self.total_order(len(kinds))}"
        return Query((f"WITH RECURSIVE {', '.join(common)} " if common else "") + sql, ordered)


def random_queries(seed, count, extended):
    return [Generator(f"{seed}/{index}", extended).query() for index in range(count)]


def split_answers(output):
    """The finished answers in the output of a script that selects SEPARATOR after each query."""
    return [answer.split("\n")[:-1] for answer in output.split(SEPARATOR + "\n")[:-1]]


def mrsql_answers(folder, tables, queries, options):
    """For each query its lines of TSV, or its error message. The tables are read from files."""
    prelude = ""
    for name, rows in tables.items():
        lines = [[column for column, _ in COLUMNS]] + rows
        (folder / f"{name}.csv").write_text("".join(",".join(map(cell_text, line)) + "\n" for line in lines))
        prelude += (f"CREATE VIEW {name} AS SELECT * FROM read_csv('{name}.csv', header = true);\n" if rows else
                    f"CREATE TABLE {name} AS SELECT * FROM t1 LIMIT 0;\n")
    answers = []
    while len(answers) < len(queries):
        script = prelude + "".join(f"{query.sql};\nSELECT '{SEPARATOR}';\n" for query in queries[len(answers):])
        done = run_mrsql(["-q", *options], folder, stdin=script)
        answers += split_answers(done.stdout)
        if done.returncode:
            answers.append(f"status {done.returncode}: {done.stderr[:500]}")
    return answers


def differences(queries, actual, expected):
    """A report on each query whose answers differ. An expected answer of None is not compared."""
    for query, got, wanted in zip(queries, actual, expected, strict=True):
        if wanted is None:
            continue
        if isinstance(got, str) or (got != wanted if query.ordered else sorted(got) != sorted(wanted)):
            yield f"{query.sql};\n  mrsql:    {str(got)[:700]}\n  expected: {str(wanted)[:700]}"
