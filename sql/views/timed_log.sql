-- One row if the ratings are the totals of a log with times, else none.
SELECT 1 AS timed
FROM state
WHERE totalled AND EXISTS (SELECT 1 FROM event_activity WHERE acted_at <= (SELECT * FROM horizon));
