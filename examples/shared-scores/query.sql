-- The scores that several students of a course share. The names are listed in the order of the file.
SELECT course, score, COUNT(*), GROUP_CONCAT(name)
FROM 'score.txt' AS scores(course, name, score)
GROUP BY course, score
HAVING COUNT(*)>1;
