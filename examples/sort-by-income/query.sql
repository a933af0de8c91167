-- Salary plus commission, highest first. In Hadoop this takes a comparator that reverses the key.
-- Equal totals keep the order of the file.
SELECT sal + coalesce(comm, 0) AS total, ename
FROM 'emp.csv' AS emp(empno, ename, job, mgr, hiredate, sal, comm, deptno)
ORDER BY total DESC;
