-- An aggregate in C. It is combined, spilled and used over windows as a built-in one is.
LOAD 'plugin.so';
SELECT months > 1 AS spread, weighted_mean(rate, cents) AS rate FROM 'loans.csv' GROUP BY spread;
