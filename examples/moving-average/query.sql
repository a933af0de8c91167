-- Each day's electricity use beside the mean of the last three days. A missing day narrows the window.
SELECT day, kwh, round(avg(kwh) OVER (ORDER BY day RANGE INTERVAL 2 DAY PRECEDING), 1) AS smoothed
FROM 'meter.csv'
ORDER BY day;
