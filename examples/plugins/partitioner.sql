-- A custom partitioner is an integer function in PARTITION BY. Run with -o FOLDER/ for a file for each issuer.
LOAD 'plugin.so';
SELECT loan, card FROM 'loans.csv' PARTITION BY issuer_part(card::TEXT) INTO 3;
