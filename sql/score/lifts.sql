-- On a log with times, one row per item: how much more recent activity it has than its share of
-- the ratings would give it. The less has happened lately, the nearer that is to 1.
SELECT
    item_key,
    (recent + 1 + 1000 / all_recent)
        / (rating_count * all_recent / (SELECT ratings FROM totals) + 1 + 1000 / all_recent) AS lift
FROM (
    SELECT *, sum(recent) OVER () AS all_recent
    FROM (
        SELECT * FROM trends
        LIMIT iif('affinity' IN shapes_in_use AND (SELECT * FROM timed_log), -1, 0)
    )
);
