-- A sample of every operator, over the files of tests/cli/cluster_cases.py. A join's rows are put in order,
-- since theirs may change with the engine.
CREATE VIEW sales AS FROM 'sales.csv';
CREATE FUNCTION twice(x) AS 2 * x;

SELECT id, twice(price), shop FROM sales WHERE id % 97 = 0;
SELECT id, note FROM sales LIMIT 700 OFFSET 1500;
SELECT count(*), sum(price), min(day), count(DISTINCT shop), median(id) FROM sales;
SELECT count(*), max(id) FROM sales WHERE id < 0;
SELECT shop, count(*), sum(price), first(id), last(note), string_agg(id % 10, '') FROM sales GROUP BY shop;
SELECT shop % 3 AS kind, year(day), sum(price) FROM sales GROUP BY ROLLUP (kind, year(day));
SELECT id, price FROM sales ORDER BY price DESC, shop NULLS FIRST;
SELECT id FROM sales ORDER BY shop % 2;
SELECT id, note FROM sales ORDER BY note DESC LIMIT 15 OFFSET 5;
SELECT id, rank() OVER w, sum(price) OVER (w ROWS 2 PRECEDING) FROM sales WINDOW w AS (PARTITION BY shop ORDER BY day);
SELECT id, lag(id) OVER (ORDER BY price) FROM sales WHERE shop = 3;
SELECT shop FROM sales EXCEPT SELECT shop FROM 'shops.tsv';
SELECT id FROM sales WHERE id < 5 UNION ALL SELECT range FROM range(5000) WHERE range % 999 = 0 UNION ALL VALUES (-1);
SELECT word, count(*) FROM sales, unnest(split(note, ' ')) AS w(word) GROUP BY word;

-- A broadcast join, then reduce-side ones.
SELECT id, city FROM sales JOIN 'shops.tsv' USING (shop) WHERE id % 11 = 0 ORDER BY id;
SELECT id, city FROM sales FULL JOIN 'shops.tsv' USING (shop) ORDER BY ALL;
SELECT id FROM sales AS s WHERE price = (SELECT max(price) FROM sales WHERE shop = s.shop) ORDER BY id;
WITH RECURSIVE chain(id) AS (SELECT 1 UNION ALL SELECT s.id FROM chain JOIN 'sales.csv' AS s ON s.id = 40 * chain.id)
SELECT * FROM chain;

CREATE TABLE kept AS SELECT id, shop, note FROM sales WHERE price > 90;
SELECT shop, max(note) FROM kept GROUP BY shop;

COPY (FROM sales) TO 'out/all.csv.gz';
COPY (SELECT shop, count(*) FROM sales GROUP BY shop) TO 'out/deep/er/counts.json';
COPY (SELECT id, note FROM sales PARTITION BY HASH(note) INTO 20) TO 'out/hashed.csv.zst/';
COPY (SELECT id FROM sales PARTITION BY shop * 4 INTO 200 ORDER BY price) TO 'out/many';
COPY (SELECT id, price FROM sales PARTITION BY shop) TO 'out/shops';

-- With little memory, tasks spill and a join cannot be broadcast.
SET memory = '64K';
SELECT a.id, b.note FROM sales AS a JOIN sales AS b ON a.id = b.id + 1 ORDER BY b.note, a.id;
