-- On a log with times, one row per item: its lift, the ratio of its recent activity to what its
-- share of all ratings would predict. A prior pulls it toward 1 when there is little recent
-- activity. `recent` is stored in 224ths of a person: see true_day_weights.sql.
SELECT
    item_key,
    (coalesce(recent, 0) / 224.0 + prior) / (rating_count * per_rating + prior) AS lift
FROM (
    SELECT recent / 224.0 / ratings AS per_rating, 1 + 1000 * 224.0 / recent AS prior
    FROM timed_log, trend_state, totals
)
CROSS JOIN item_keys
LEFT JOIN recent_items USING (item_id);
