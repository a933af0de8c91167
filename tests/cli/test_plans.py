"""The shape of plans, as EXPLAIN shows it: how many jobs there are, and what each stage does."""

import json

from harness import MrsqlTest


class PlanTest(MrsqlTest):
    def setUp(self):
        super().setUp()
        self.write("big.csv", "id,k,v,name\n" + "".join(f"{i},{i % 50},{i % 7}.5,n{i % 900}\n" for i in range(30000)))
        self.write("small.csv", "k,label\n" + "".join(f"{i},l{i % 5}\n" for i in range(50)))

    def plan(self, sql, *options):
        """For each job, {stage: its steps as one text}."""
        jobs = json.loads(self.query(f"EXPLAIN (FORMAT json) {sql}", *options, "big.csv", "small.csv"))["jobs"]
        return [{line["stage"]: "\n".join(other["step"] for other in job["stages"] if other["stage"] == line["stage"])
                 for line in job["stages"]} for job in jobs]

    def test_a_filter_is_map_only_and_reads_only_its_columns(self):
        [job] = self.plan("SELECT v FROM (SELECT *, k + 1 AS unread FROM big) WHERE name LIKE '%1_' AND k = 3")
        self.assertRegex(job["input"], r": k, name, v \(as read\)$")
        self.assertRegex(job["mapper"], r"^filter k = 3 AND ")
        self.assertEqual(job["partitioner"], "none")

    def test_a_stored_table_remembers_how_its_values_repeat(self):
        def combiner(filling):
            script = f"CREATE TABLE t (k BIGINT, v BIGINT); {filling}; EXPLAIN SELECT median(v) FROM t GROUP BY k"
            return self.query(script, "big.csv").partition("combiner")[2].splitlines()[0]

        few, many = "INSERT INTO t SELECT k, id FROM big", "INSERT INTO t SELECT id, k FROM big"
        self.assertIn("bundle", combiner(few))
        self.assertIn("bundle", combiner(f"{few}; INSERT INTO t SELECT id % 70, id FROM big"))
        self.assertIn("none", combiner(many))
        self.assertIn("none", combiner(f"{many}; {few}"))

    def test_groups_ordered_by_their_keys_take_one_job(self):
        [job] = self.plan("SELECT k, name, sum(v) FROM big GROUP BY k, name HAVING count(*) > 1 ORDER BY name DESC")
        self.assertEqual(job["comparator"], "name DESC, k")
        self.assertRegex(job["combiner"], r"sum\(v\)")

    def test_a_sort_that_nothing_observes_is_dropped(self):
        self.assertEqual(len(self.plan("SELECT sum(v) FROM (SELECT * FROM big ORDER BY name)")), 1)
        self.assertEqual(len(self.plan("SELECT list(v) FROM (SELECT * FROM big ORDER BY name)")), 2)

    def test_limits_become_combiners(self):
        self.assertEqual(self.plan("SELECT id FROM big ORDER BY v LIMIT 5 OFFSET 2")[0]["combiner"], "top 7")
        ranked = "SELECT id FROM big QUALIFY row_number() OVER (PARTITION BY k ORDER BY v) < 3"
        self.assertEqual(self.plan(ranked)[0]["combiner"], "top 2 by k")

    def test_windows_share_a_shuffle(self):
        self.assertEqual(len(self.plan("SELECT count(*) OVER (PARTITION BY k), rank() OVER w, lag(v) OVER w FROM big "
                                       "WINDOW w AS (PARTITION BY k ORDER BY id)")), 1)

    def test_the_smaller_side_is_broadcast_if_it_fits(self):
        table, probe = self.plan("SELECT label, v FROM small JOIN big USING (k)")
        self.assertRegex(table["input"], "small.csv")
        self.assertRegex(probe["mapper"], "inner join with broadcast job 1")
        [job] = self.plan("SELECT a.name, b.name FROM big a JOIN big b USING (id)", "--memory", "1M")
        self.assertEqual(job["partitioner"], "hash of id")

    def test_filters_reach_both_sides_of_a_join(self):
        table, probe = self.plan("SELECT label, v FROM big LEFT JOIN small ON big.k = small.k WHERE small.k < 9")
        self.assertRegex(table["mapper"], "^filter k < 9")
        self.assertRegex(probe["mapper"], "^filter k < 9\ninner join")

    def test_an_or_yields_its_key_and_a_filter_for_each_side(self):
        table, probe = self.plan("SELECT id FROM big b, small s WHERE (b.k = s.k AND label = 'l1' AND id < 20000) "
                                 "OR (b.k = s.k AND label = 'l2' AND v > 3)")
        self.assertRegex(table["mapper"], "^filter label IN")
        self.assertRegex(probe["mapper"], "^filter .*id < 20000 OR v > 3.*\ninner join .* on k = k")

    def test_sixty_tables_form_no_cross_product(self):
        tables = ", ".join(f"small t{i * 7 % 60}" for i in range(60))
        links = " AND ".join(f"t{i}.k = t{i + 1}.k + 1" if i % 2 else f"t{i}.k = t{i + 1}.k" for i in range(59))
        sql = f"SELECT count(*) FROM {tables} WHERE {links}"
        self.assertEqual(str(self.plan(sql)).count(" on k"), 59)
        self.assertEqual(self.query(sql, "small.csv"), "21\n")

    def test_a_plan_does_not_depend_on_threads_or_splits(self):
        sql = "SELECT * FROM big a, small, big b WHERE a.k = small.k AND a.id = b.id AND b.v > 2"
        self.assertEqual(self.plan(sql, "-j", "1"), self.plan(sql, "-j", "7", "--split-size", "100"))

    def test_a_tested_subquery_is_a_semi_join(self):
        jobs = self.plan("SELECT id FROM big WHERE k IN (SELECT k FROM small) "
                         "AND NOT EXISTS (SELECT 1 FROM small WHERE label = name)")
        self.assertRegex(jobs[-1]["mapper"], "semi join.*\nanti join")

    def test_a_filter_on_a_folder_skips_its_files(self):
        self.write("logs/day=1/a.csv", "n\n1\n")
        self.write("logs/day=2/a.csv", "n\n2\n")
        self.write("logs/day=3/a.csv", 'n\n"never closed\n')
        self.assertRegex(self.plan("SELECT n FROM 'logs' WHERE day + 1 < 4")[0]["input"], "2 of 3 files")
        self.assertEqual(self.query("SELECT n FROM 'logs' WHERE day = 2 OR day = 1"), "1\n2\n")
        self.assertEqual(self.query("SELECT count(*) FROM 'logs' WHERE day = 9"), "0\n")

    def test_a_folder_of_few_parts_needs_no_sort_by_part(self):
        [job] = self.plan("SELECT name FROM big PARTITION BY k INTO 3", "-o", "out")
        self.assertEqual(job["partitioner"], "none")
        self.assertEqual(len(self.plan("SELECT k, max(v) FROM big GROUP BY k PARTITION BY k INTO 3", "-o", "out")), 1)

    def test_a_recursion_reads_its_files_before_the_loop(self):
        sql = ("EXPLAIN (FORMAT json) "
               "WITH RECURSIVE r(n) AS (SELECT 40 UNION ALL SELECT k - 1 FROM small, r WHERE k = n) "
               "SELECT * FROM r")
        repeated = [job for job in json.loads(self.query(sql, "small.csv"))["jobs"] if job["repeats"]]
        self.assertEqual(len(repeated), 1)
        self.assertNotIn("small.csv", str(repeated))

    def test_analyze_counts_rows(self):
        text = self.query("EXPLAIN ANALYZE SELECT k, count(*) FROM big WHERE id < 100 GROUP BY k", "big.csv")
        for counter in ("map input records 30000", "map output records 100", "output records 50"):
            self.assertIn(counter, text)

    def test_names_are_escaped_in_every_form(self):
        sql = 'SELECT k AS "a""\\\x1b\x9b" FROM small ORDER BY label'
        self.assertEqual(self.plan(sql)[0]["output"], 'result: a"\\\x1b\x9b')
        self.assertIn('result: a"\\\\x1b\\x9b\n', self.query(f"EXPLAIN {sql}", "small.csv"))
        self.assertIn(r'result: a"\\\x1b\x9b<br/>', self.query(f"EXPLAIN (FORMAT dot) {sql}", "small.csv"))

    def test_dot_links_the_jobs(self):
        graph = self.query("EXPLAIN ANALYZE (FORMAT dot) SELECT count(DISTINCT k < 5) FROM big", "big.csv")
        self.assertRegex(graph, r"job1_\d+ -> job2_0 ")
        self.assertIn("k &#60; 5", graph)
        self.assertIn("<i>map input records 30000</i>", graph)

    def test_one_huge_group_has_the_same_quantiles_in_little_memory(self):
        sql = ("SELECT median(x), quantile_disc(x, 0.9) FILTER (WHERE x > 5), mode(x % 1000), first(x), count(*) "
               "FROM (SELECT n * 7919 % 400009 AS x FROM range(3, 400000) r(n))")
        self.assertEqual(self.query(sql, "--memory", "1M"), self.query(sql))
