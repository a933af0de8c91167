-- The two most played tracks of each genre. A combiner drops the rows that cannot be among them.
SELECT genre, track, plays
FROM 'plays.csv'
QUALIFY row_number() OVER (PARTITION BY genre ORDER BY plays DESC) <= 2
ORDER BY genre, plays DESC;
