-- A table function in C: a row for each payment of each loan.
LOAD 'plugin.so';
SELECT loan, number, due FROM 'loans.csv', instalments(cents, months) WHERE months > 1;
