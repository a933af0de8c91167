-- Keeps the newest version of each record from a log of changes.
SELECT sku, arg_max(stock, changed) AS stock, max(changed) AS changed
FROM 'changes.csv'
GROUP BY sku
ORDER BY sku;
