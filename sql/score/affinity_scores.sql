-- One row per request and item: its weights from the sources, averaged by how each is liked, and
-- lifted. SQLite would work out the divisor again for each item, so it comes along as rows of its
-- own, and a window shares it out.
SELECT
    user_id,
    model_key,
    item_key,
    average * coalesce((SELECT lift FROM lifts WHERE item_key = averaged.item_key), 1) AS score,
    support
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
) AS averaged
WHERE support IS NOT NULL;
