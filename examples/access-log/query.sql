-- Requests, failures and bytes for each path of a web server's log. Each named group becomes a column.
SELECT path, count(*) AS requests, count(*) FILTER (WHERE CAST(status AS INT) >= 400) AS failures,
       sum(CAST(size AS INT)) AS bytes
FROM read_regex('access.log', '"[A-Z]+ (?<path>[^ ?]+)[^"]*" (?<status>\d+) (?<size>\d+)')
GROUP BY path;
