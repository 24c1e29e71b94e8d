-- One row per request and item: its weights from the sources, averaged by how each is liked.
-- The divisor is the same for all of a request's items. A subquery would work it out for each,
-- so the sources come along as rows with no item, and a window shares out their sum.
SELECT user_id, model_key, item_key, average * coalesce(lift, 1) AS score, support
FROM (
    SELECT
        user_id,
        model_key,
        item_key,
        total / sum(liking) OVER (PARTITION BY user_id, model_key) AS average,
        support
    FROM (
        SELECT user_id, model_key, item_key, total, support, NULL AS liking FROM affinity_sums
        UNION ALL
        SELECT user_id, model_key, NULL, NULL, NULL, liking FROM sources WHERE shape = 'affinity'
    )
)
LEFT JOIN lifts USING (item_key)
WHERE item_key IS NOT NULL;
