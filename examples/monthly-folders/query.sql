-- Writes a folder for each month, as a partitioned Hive table has them. mrsql reads such a tree back as one
-- table, and skips the folders that a WHERE clause rules out.
SELECT id, product, amount
FROM (SELECT *, strftime(day, '%Y-%m') AS month FROM 'orders.csv')
PARTITION BY month;
