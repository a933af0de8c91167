-- Multiplies two sparse matrices, each stored as (row, column, value): a join, then a sum.
SELECT a.i, b.j, sum(a.v * b.v) AS v
FROM 'a.txt' AS a(i, k, v) JOIN 'b.txt' AS b(k, j, v) USING (k)
GROUP BY a.i, b.j;
