-- Cuts each user's page views into visits: a pause of more than 20 minutes starts a new one.
WITH gaps AS (
  SELECT *, seen - lag(seen) OVER (PARTITION BY who ORDER BY seen) AS pause FROM 'views.csv'
), visits AS (
  SELECT *, 1 + count(*) FILTER (WHERE pause > INTERVAL 20 MINUTE) OVER (PARTITION BY who ORDER BY seen) AS visit
  FROM gaps
)
SELECT who, visit, min(seen) AS start, string_agg(page, ' ' ORDER BY seen) AS pages
FROM visits
GROUP BY who, visit
ORDER BY who, visit;
