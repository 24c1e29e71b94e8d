-- One row per request and item: its weights from the sources, averaged by how each is liked, and
-- lifted. SQLite would work out the divisor again for each item, and scan all the lifts for each.
-- So both come along as rows of their own, and windows share them out.
SELECT user_id, model_key, item_key, average * coalesce(lift, 1) AS score, support
FROM (
    SELECT
        user_id,
        model_key,
        item_key,
        total / sum(liking) OVER request AS average,
        max(lift) OVER (request ORDER BY item_key RANGE CURRENT ROW) AS lift,
        support
    FROM (
        SELECT user_id, model_key, item_key, total, support, NULL AS liking, NULL AS lift
        FROM affinity_sums
        UNION ALL
        SELECT user_id, model_key, NULL, NULL, NULL, liking, NULL
        FROM sources WHERE shape = 'affinity'
        UNION ALL
        SELECT user_id, model_key, item_key, NULL, NULL, NULL, lift
        FROM requests CROSS JOIN lifts WHERE shape = 'affinity'
    )
    WINDOW request AS (PARTITION BY user_id, model_key)
)
WHERE support IS NOT NULL;
