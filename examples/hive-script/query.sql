-- A Hive script, unchanged: each user's longest run of days with a login, and the devices of that run.
CREATE EXTERNAL TABLE logins (name STRING, devices ARRAY<STRING>)
PARTITIONED BY (dt STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' COLLECTION ITEMS TERMINATED BY ','
LOCATION 'logins';
MSCK REPAIR TABLE logins;

WITH runs AS (
  SELECT name, min(dt) AS since, count(DISTINCT dt) AS days, concat_ws('+', sort_array(collect_set(device))) AS used
  FROM (SELECT *, date_sub(dt, row_number() OVER (PARTITION BY name ORDER BY dt)) AS run FROM logins) l
  LATERAL VIEW explode(devices) d AS device
  GROUP BY name, run
)
SELECT name, since, days, used
FROM (SELECT *, row_number() OVER (DISTRIBUTE BY name SORT BY days DESC, since) AS place FROM runs) r
WHERE place = 1
ORDER BY days DESC;
