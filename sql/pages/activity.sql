-- One row per day since 1970 with any event or star rating, in order, and how many it had.
SELECT CAST(acted_at / 86400 AS INTEGER) AS day, count(*)
FROM (SELECT acted_at FROM events UNION ALL SELECT acted_at FROM rating_activity)
WHERE acted_at BETWEEN 0 AND (SELECT * FROM horizon)
GROUP BY day
ORDER BY day;
