-- The highest salary of each gender in each age band, with one output file for each band.
-- In Hadoop this takes a Mapper, a Reducer and a custom Partitioner.
SELECT gender, ageband(age), MAX(salary)
FROM 'input.txt' AS staff(id, name, age, gender, salary)
GROUP BY gender, ageband
PARTITION BY ageband INTO 3;
