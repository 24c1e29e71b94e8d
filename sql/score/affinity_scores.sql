-- One row per request to `affinity` and item: the average of its weights from the user's sources,
-- weighted by how much the user likes each source, and multiplied by the item's lift.
-- The divisor is the sum of `liking` over all sources. SQLite would run a subquery for it once per
-- item, so the sources are appended as extra rows, summed by a window, and then filtered out.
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
