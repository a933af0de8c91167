-- A scalar function in C: the loans whose card number has a typing mistake.
LOAD 'plugin.so';
SELECT loan, card FROM 'loans.csv' WHERE NOT luhn_valid(card::TEXT);
