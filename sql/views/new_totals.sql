-- One row per user-item pair in `stale_totals`: its total, and the time of its latest event. It
-- gets a rating only if the total is over `threshold`. That is zero with a margin for rounding, or
-- minus infinity if a client has written this rating directly.
SELECT
    user_id,
    item_id,
    coalesce(adjustments.amount, 0) + (
        SELECT total(worth) FROM weighed_events
        WHERE user_id = stale.user_id AND item_id = stale.item_id
    ) AS total,
    iif(adjustments.rated, -1e999, 1e-9) AS threshold,
    (
        SELECT max(acted_at) FROM teaching_events
        WHERE user_id = stale.user_id AND item_id = stale.item_id
    ) AS rated_at
FROM stale_totals AS stale
LEFT JOIN adjustments USING (user_id, item_id)
WHERE user_id IS NOT NULL AND item_id IS NOT NULL;
