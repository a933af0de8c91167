-- Each station's readings reach one reducer, in order of time.
-- In Hadoop this takes a composite key, a partitioner and a grouping comparator.
SELECT station, string_agg(level, ' ' ORDER BY taken) AS levels
FROM 'river.csv'
GROUP BY station;
