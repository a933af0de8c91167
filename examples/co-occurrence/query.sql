-- The pairs of products that are bought together more than once: a self-join on the basket.
SELECT a.product, b.product AS other, count(*) AS baskets
FROM 'baskets.csv' AS a JOIN 'baskets.csv' AS b ON a.basket = b.basket AND a.product < b.product
GROUP BY ALL
HAVING baskets > 1
ORDER BY baskets DESC, a.product, other;
