-- On a log with times, one row per item: how much more recent activity it has than its share of
-- the ratings would give it. The less has happened lately, the nearer that is to 1.
SELECT
    item_key,
    (coalesce(recent, 0) / 224.0 + prior) / (rating_count * per_rating + prior) AS lift
FROM (
    SELECT recent / 224.0 / ratings AS per_rating, 1 + 1000 * 224.0 / recent AS prior
    FROM timed_log, trend_state, totals
)
CROSS JOIN item_keys
LEFT JOIN recent_items USING (item_id);
