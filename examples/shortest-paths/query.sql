-- The fewest ferry crossings from the harbour to each island. Every round of the recursion is a job.
WITH RECURSIVE reached(port, crossings) AS (
  SELECT 'harbour', 0
  UNION
  SELECT f.arrives, r.crossings + 1
  FROM reached AS r JOIN 'ferries.csv' AS f ON f.leaves = r.port
  WHERE r.crossings < 5
)
SELECT port, min(crossings) AS crossings FROM reached GROUP BY port ORDER BY crossings, port;
