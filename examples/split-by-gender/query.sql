-- One file for each gender, in the order of the values, and each file sorted by name.
SELECT name, gender
FROM 'words.txt' AS people(name, gender)
PARTITION BY gender INTO 2
ORDER BY name;
