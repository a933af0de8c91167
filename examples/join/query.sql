-- What each customer has spent, those without an order included. The planner broadcasts the smaller table
-- to the mappers, and falls back to a reduce-side join if it does not fit in memory.
SELECT c.name, count(o.id) AS orders, sum(o.amount) AS spent
FROM 'customers.csv' AS c LEFT JOIN 'orders.csv' AS o ON o.customer = c.id
GROUP BY c.name;
