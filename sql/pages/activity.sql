-- One row per day since 1970 with any event or star rating, in order, and how many it had.
SELECT day, actions
FROM active_days
WHERE actions > 0 AND day <= (SELECT * FROM horizon)
ORDER BY day;
